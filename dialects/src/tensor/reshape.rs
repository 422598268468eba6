//! The ops that keep the elements in row-major order, and change the shape.

use foldcheck_ir::TypeConstraint::{IntegerOrIndex, Tensor};
use foldcheck_ir::{DYNAMIC, Module, Op, OpDef, Trait, ValueDef, assembly_format};
use foldcheck_semantics::{Flow, Indices, Meaning, Step, Unsupported};

use super::{TENSOR, operand_type, result_type, same_element_type, tabulated};
use crate::checks::require;
use crate::{Ops, reassociation};

const COLLAPSE_SHAPE: OpDef =
    reassociation::collapse("tensor.collapse_shape", TENSOR).traits(&[Trait::NoMemoryEffect]);
const EXPAND_SHAPE: OpDef =
    reassociation::expand("tensor.expand_shape", TENSOR).traits(&[Trait::NoMemoryEffect]);

const RESHAPE: OpDef = OpDef::new("tensor.reshape")
    .operand(ValueDef::single("source", TENSOR))
    .operand(ValueDef::single("shape", Tensor(&IntegerOrIndex)))
    .result(ValueDef::single("result", TENSOR))
    .traits(&[Trait::NoMemoryEffect])
    .verify(verify_reshape)
    .result_name(|_, _, _| Some("reshape".into()))
    .syntax(assembly_format! {
        OperandGroup(0), "(", OperandGroup(1), ")", AttrDict, ":", FunctionalType,
    });

pub(super) const OPS: Ops = &[
    (&COLLAPSE_SHAPE, Meaning::new(collapse)),
    (&EXPAND_SHAPE, Meaning::new(expand)),
    (&RESHAPE, Meaning::new(reshape)),
];

fn verify_reshape(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let (source, result) = (operand_type(module, op, 0), result_type(module, op));
    same_element_type(context, source, result)?;
    let Some(&[rank]) = context.shape(operand_type(module, op, 1)) else {
        return Err("needs a shape operand of rank 1".into());
    };
    require(
        context
            .shape(result)
            .is_none_or(|shape| shape.len() as i64 == rank),
        "needs an entry of its shape operand for each dimension of its result",
    )?;
    let counts = context
        .element_count(source)
        .zip(context.element_count(result));
    require(
        counts.is_none_or(|(before, after)| before == after),
        "needs as many elements in its result as in its source",
    )
}

fn collapse(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, groups) = (
        step.shaped(0)?,
        reassociation::groups(step.module(), step.op()),
    );
    let sizes = reassociation::collapsed_sizes(step, &source.sizes);
    tabulated(step, &sizes, move |step, index| {
        let mut expanded = Indices::new();
        for (group, &position) in groups.iter().zip(index) {
            expanded.extend(step.delinearize(position, &source.sizes[group.clone()]));
        }
        expanded.resize(source.sizes.len(), step.index(0));
        step.element(&source, &expanded)
    })
}

fn expand(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, groups) = (
        step.shaped(0)?,
        reassociation::groups(step.module(), step.op()),
    );
    let sizes = reassociation::expanded_sizes(step, &source.sizes);
    tabulated(step, &sizes.clone(), move |step, index| {
        let positions = groups
            .iter()
            .map(|group| step.linearize(&index[group.clone()], &sizes[group.clone()]));
        let collapsed: Indices = positions.collect();
        step.element(&source, &collapsed)
    })
}

fn reshape(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let rank = super::shape(step.context(), step.operand_type(1))[0];
    let is_ranked = step.context().shape(step.result_type(0)).is_some();
    if rank == DYNAMIC || !is_ranked && rank > foldcheck_semantics::limits::MAX_RANK as i64 {
        return Err(Unsupported::no_model("reshapes to an unknown rank"));
    }
    let (source, shape, width) = (step.shaped(0)?, step.shaped(1)?, step.index_width());
    let mut sizes = Indices::new();
    for dimension in 0..rank {
        let dimension = step.index(dimension);
        let size = step.element(&shape, &[dimension])?;
        step.ub_if(size.poison, "a size is poison");
        sizes.push(step.resize_signed(size.bits, width));
    }
    step.assume_count_fits(&source.sizes, 1);
    let (count, _) = reassociation::product(step, &source.sizes);
    let disagree = reassociation::is_other_count(step, &sizes, count);
    step.ub_if(disagree, "the sizes of a reshape disagree");
    let sizes = super::result_sizes(step, &sizes);
    tabulated(step, &sizes.clone(), move |step, index| {
        let position = step.linearize(index, &sizes);
        let index = step.delinearize(position, &source.sizes);
        step.element(&source, &index)
    })
}
