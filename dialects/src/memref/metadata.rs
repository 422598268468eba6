//! The ops that read a memref's descriptor, or make a promise about it.

use foldcheck_ir::TypeConstraint::{Any, Index, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Module, Op, OpDef, PropertyDef, Slot, Syntax, Trait, Type, ValueDef,
    assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Flow, Lane, Meaning, Step, Unsupported, View};

use super::folds::METADATA_FOLDS;
use super::types::{MEMREF, RANKED, on_buffers, shape, verify_same_cells};
use crate::checks::require;
use crate::meaning::memory::{self, view_or_poison};
use crate::{Ops, meaning, sizes};

/// `memref.dim`: one size. It is UB to ask for a dimension that is not there.
pub const DIM: OpDef = on_buffers("memref.dim")
    .operand(ValueDef::single("source", MEMREF))
    .operand(ValueDef::single("index", Index))
    .result(ValueDef::single("result", Index))
    .traits(&[Trait::NoMemoryEffect])
    .folds(sizes::DIM_FOLDS)
    .speculatable_if(|module, op| {
        let (view, context) = (module.view(op), module.context());
        let rank = shape(context, view.lhs().ty()).len() as i64;
        view.rhs()
            .as_i64()
            .is_some_and(|dimension| (0..rank).contains(&dimension))
    })
    .result_name(super::named_after_op)
    .syntax(assembly_format! { AttrDict, Operands, ":", TypeOf(Operand(0)) });

/// `memref.rank`: the number of dimensions.
pub const RANK: OpDef = on_buffers("memref.rank")
    .operand(ValueDef::single("memref", MEMREF))
    .result(ValueDef::single("result", Index))
    .traits(&[Trait::Pure])
    .syntax(Syntax::OPERAND_TYPE);

/// `memref.extract_strided_metadata`: the base, the offset, the sizes and the strides.
pub const EXTRACT_STRIDED_METADATA: OpDef = on_buffers("memref.extract_strided_metadata")
    .operand(ValueDef::single("source", RANKED))
    .result(ValueDef::variadic("results", Any))
    .traits(&[Trait::Pure])
    .folds(METADATA_FOLDS)
    .verify(verify_metadata)
    .result_name(|module, op, result| {
        let first_stride = module.results(op).len() / 2 + 1;
        let names = [
            (0, "base_buffer"),
            (1, "offset"),
            (2, "sizes"),
            (first_stride, "strides"),
        ];
        Some(
            names
                .into_iter()
                .find(|&(first, _)| first == result)?
                .1
                .into(),
        )
    })
    .syntax(assembly_format! {
        OperandGroup(0), ":", TypeOf(Operand(0)), "->", TypeOf(Result(0)), AttrDict,
    });

/// `memref.extract_aligned_pointer_as_index`: the address of the base, without the offset.
pub const EXTRACT_ALIGNED_POINTER: OpDef = on_buffers("memref.extract_aligned_pointer_as_index")
    .operand(ValueDef::single("source", MEMREF))
    .result(ValueDef::single("aligned_pointer", Index))
    .traits(&[Trait::Pure])
    .result_name(|_, _, _| Some("intptr".into()))
    .syntax(EXTRACT_STRIDED_METADATA.syntax);

/// `memref.assume_alignment`: its operand. Up to MLIR 20 it has no result.
pub const ASSUME_ALIGNMENT: OpDef = on_buffers("memref.assume_alignment")
    .operand(ValueDef::single("memref", RANKED))
    .result(ValueDef::optional("result", RANKED))
    .property(PropertyDef::required(
        "alignment",
        AttrConstraint::Integer(IntegerOfWidth(32)),
    ))
    .traits(&[Trait::NoMemoryEffect])
    .infer(|_, operands, _| Some(operands.into()))
    .verify(|module, op| {
        let ty = module.value_type(module.operand(op, 0));
        let holds = module.result_types(op).iter().all(|&result| result == ty);
        require(holds, "needs a result of its operand's type")
    })
    .result_name(|_, _, _| Some("assume_align".into()))
    .syntax(
        assembly_format! { OperandGroup(0), ",", Property(0), AttrDict, ":", TypeOf(Operand(0)) },
    );

/// `memref.distinct_objects`: its operands, but for those that overlap another, which are poison.
pub const DISTINCT_OBJECTS: OpDef = on_buffers("memref.distinct_objects")
    .operand(ValueDef::variadic("operands", RANKED))
    .result(ValueDef::variadic("results", RANKED).same_as(Slot::Operand(0)))
    .traits(&[Trait::Pure])
    .verify(|module, op| require(!module.operands(op).is_empty(), "needs an operand"))
    .syntax(Syntax::OPERAND_TYPE);

pub(super) const OPS: Ops = &[
    (&DIM, Meaning::new(dimension)),
    (&RANK, Meaning::new(rank)),
    (&EXTRACT_STRIDED_METADATA, Meaning::new(strided_metadata)),
    (&EXTRACT_ALIGNED_POINTER, Meaning::new(aligned_pointer)),
    (&ASSUME_ALIGNMENT, Meaning::new(assume_alignment)),
    (&DISTINCT_OBJECTS, Meaning::new(distinct_objects)),
];

fn dimension(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ((view, poison), wanted) = (view_or_poison(step, 0)?, step.operand(1).scalar());
    let exists = step.is_within(&[wanted.bits], &[view.rank]);
    let is_unranked = step.context().shape(step.operand_type(0)).is_none();
    let faults = [
        step.negation(exists),
        wanted.poison,
        if is_unranked { poison } else { Term::FALSE },
    ];
    let is_missing = step.any(faults);
    step.ub_if(is_missing, "the memref has no such dimension");
    let mut bits = step.index(0);
    for (dimension, &size) in view.sizes.iter().enumerate() {
        let position = step.index(dimension as i64);
        bits = match step.equal(wanted.bits, position) {
            Term::TRUE => size,
            Term::FALSE => bits,
            is_wanted => step.ite(is_wanted, size, bits),
        };
    }
    meaning::result(Lane { bits, poison })
}

fn rank(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (view, poison) = view_or_poison(step, 0)?;
    meaning::result(Lane {
        bits: view.rank,
        poison,
    })
}

fn strided_metadata(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (view, poison) = view_or_poison(step, 0)?;
    // The base has rank 0, so it has an element even if the block is empty.
    if step.module().has_uses(step.module().result(step.op(), 0)) {
        step.reinterpret(view.base);
    }
    let base = step.contiguous_view(view.base, &[], view.element);
    let numbers = [view.offset]
        .into_iter()
        .chain(view.sizes)
        .chain(view.strides);
    let mut results: Data = numbers.map(|bits| Lane { bits, poison }.into()).collect();
    results.insert(0, memory::result_datum(step, 0, &base, poison)?);
    Ok(Flow::Results(results))
}

fn aligned_pointer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (view, poison) = view_or_poison(step, 0)?;
    let bits = step.expose(view.base)?;
    meaning::result(Lane { bits, poison })
}

fn assume_alignment(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (view, _) = view_or_poison(step, 0)?;
    let start = step.address(&view, &[]);
    let bytes = step.flags(&ASSUME_ALIGNMENT.properties[0]);
    let is_misaligned = step.is_misaligned(start, bytes, view.element.element.bytes().into())?;
    step.ub_if(is_misaligned, "the memref is not aligned as promised");
    let results = step.module().results(step.op()).len();
    Ok(Flow::Results(step.operands()[..results].into()))
}

fn distinct_objects(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operands = (0..step.operands().len()).map(|index| view_or_poison(step, index));
    let (views, mut poisons): (Vec<View>, Vec<Term>) = operands.collect::<Result<_, _>>()?;
    let any_poison = step.any(poisons.clone());
    for second in 1..views.len() {
        for first in 0..second {
            let overlap = step.overlap(&views[first], &views[second])?;
            for index in [first, second] {
                poisons[index] = step.any([poisons[index], overlap, any_poison]);
            }
        }
    }
    let results = views.iter().zip(poisons).enumerate();
    let results =
        results.map(|(index, (view, poison))| memory::result_datum(step, index, view, poison));
    results.collect::<Result<_, _>>().map(Flow::Results)
}

fn verify_metadata(module: &Module, op: Op) -> Result<(), String> {
    let (context, results) = (module.context(), module.result_types(op));
    let rank = shape(context, module.view(op).lhs().ty()).len();
    let holds = results.len() == 2 + 2 * rank
        && RANKED.accepts(context, results[0])
        && shape(context, results[0]).is_empty()
        && results[1..].iter().all(|&ty| ty == Type::INDEX);
    require(
        holds,
        "needs to give a memref of rank 0, an offset, and a size and a stride for each dimension",
    )?;
    verify_same_cells(module, op)
}
