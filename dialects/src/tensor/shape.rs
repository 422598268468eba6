//! The ops that ask for a tensor's shape, or change only its type.

use foldcheck_ir::TypeConstraint::{AnyInteger, AnyOf, Float, Index, Tensor};
use foldcheck_ir::{Module, Op, OpDef, Syntax, Trait, TypeConstraint, ValueDef, assembly_format};
use foldcheck_semantics::{Flow, Indices, Lane, Meaning, Step, Unsupported};

use super::{
    TENSOR, are_compatible, holding, operand_type, require_same_sizes, result_sizes, result_type,
    same_element_type,
};
use crate::checks::require;
use crate::{Ops, meaning, sizes};

const RANK: OpDef = OpDef::new("tensor.rank")
    .operand(ValueDef::single("tensor", TENSOR))
    .result(ValueDef::single("result", Index))
    .traits(&[Trait::Pure])
    .result_name(|_, _, _| Some("rank".into()))
    .syntax(Syntax::OPERAND_TYPE);

/// `tensor.dim`: one size. It is UB to ask for a dimension that is not there.
pub const DIM: OpDef = OpDef::new("tensor.dim")
    .operand(ValueDef::single("source", TENSOR))
    .operand(ValueDef::single("index", Index))
    .result(ValueDef::single("result", Index))
    .traits(&[Trait::NoMemoryEffect])
    .folds(sizes::DIM_FOLDS)
    .result_name(|_, _, _| Some("dim".into()))
    .syntax(assembly_format! { AttrDict, Operands, ":", TypeOf(Operand(0)) });

const fn cast(name: &'static str, types: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("source", types))
        .result(ValueDef::single("dest", types))
        .traits(&[Trait::NoMemoryEffect, Trait::Cast])
        .result_size(sizes::like_operand::<0>)
        .syntax(Syntax::CAST)
}

/// `tensor.cast`.
pub const CAST: OpDef = cast("tensor.cast", TENSOR)
    .verify(|module, op| {
        same_element_type(
            module.context(),
            operand_type(module, op, 0),
            result_type(module, op),
        )?;
        verify_shapes(module, op)
    })
    .result_name(|_, _, _| Some("cast".into()));

const BITCAST: OpDef =
    cast("tensor.bitcast", Tensor(&AnyOf(&[AnyInteger, Float]))).verify(|module, op| {
        let context = module.context();
        let [from, to] = [operand_type(module, op, 0), result_type(module, op)]
            .map(|ty| context.storage_width(context.element_type(ty)));
        require(from == to, "needs elements of one width")?;
        verify_shapes(module, op)
    });

pub(super) const OPS: Ops = &[
    (&RANK, Meaning::new(rank)),
    (&DIM, Meaning::new(dim)),
    (&CAST, Meaning::new(retype)),
    (&BITCAST, Meaning::new(retype)),
];

fn verify_shapes(module: &Module, op: Op) -> Result<(), String> {
    let [from, to] =
        [operand_type(module, op, 0), result_type(module, op)].map(|ty| module.context().shape(ty));
    require(
        from.zip(to)
            .is_none_or(|(from, to)| are_compatible(from, to)),
        "needs shapes that agree",
    )
}

/// The sizes of the first operand, and its rank.
fn shape_lanes(step: &mut Step<'_>) -> Result<(Vec<Lane>, Lane), Unsupported> {
    let ty = step.operand_type(0);
    let mut sizes = step.size_lanes(step.operand(0), ty)?.into_vec();
    let rank = match step.context().shape(ty) {
        Some(shape) => Lane::defined(step.index(shape.len() as i64)),
        None => sizes.pop().expect("the last lane is the rank"),
    };
    Ok((sizes, rank))
}

fn rank(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    meaning::result(shape_lanes(step)?.1)
}

fn dim(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ((sizes, rank), wanted) = (shape_lanes(step)?, step.operand(1).scalar());
    let is_within = step.is_within(&[wanted.bits], &[rank.bits]);
    let is_outside = step.negation(is_within);
    let fault = step.any([wanted.poison, rank.poison, is_outside]);
    step.ub_if(fault, "the tensor has no such dimension");
    if let Some(&size) = step
        .known(wanted.bits)
        .and_then(|known| sizes.get(known as usize))
    {
        return meaning::result(size);
    }
    let mut chosen = Lane::defined(step.index(0));
    for (dimension, size) in (0..).zip(sizes) {
        let is_wanted = step.eq_int(wanted.bits, dimension);
        chosen = Lane::select(step, is_wanted, size, chosen);
    }
    meaning::result(chosen)
}

/// The same bits under another type. It is UB for that to fix another rank or other sizes.
fn retype(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let mut source = step.shaped(0)?;
    source.element = step.result_layout(0)?.element;
    let Some(shape) = step.context().shape(step.result_type(0)) else {
        return holding(step, &source);
    };
    let Some(own) = source.sizes.get(..shape.len()).map(Indices::from) else {
        return Err(Unsupported::no_model(
            "has more dimensions than an unranked tensor may",
        ));
    };
    let rank = step.index(shape.len() as i64);
    require_same_sizes(step, &[source.rank], &[rank]);
    let sizes = result_sizes(step, &own);
    source.sizes[..shape.len()].copy_from_slice(&sizes);
    holding(step, &source)
}
