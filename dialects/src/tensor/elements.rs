//! `tensor.extract` and `tensor.insert`.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{Module, Op, OpDef, Slot, Trait, TypeRelation, ValueDef, assembly_format};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Indices, Meaning, Shaped, Step, Unsupported};

use super::{TENSOR, operand_type, out_of_bounds, poisoned, tabulated};
use crate::checks::require;
use crate::{Ops, meaning, sizes};

const INDICES: ValueDef = ValueDef::variadic("indices", Index);

const EXTRACT: OpDef = OpDef::new("tensor.extract")
    .operand(ValueDef::single("tensor", TENSOR))
    .operand(INDICES)
    .result(ValueDef::single("result", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .traits(&[Trait::NoMemoryEffect])
    .verify(|module, op| verify_indices(module, op, 0))
    .result_name(|_, _, _| Some("extracted".into()))
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", AttrDict, ":", TypeOf(Operand(0)),
    });

const INSERT: OpDef = OpDef::new("tensor.insert")
    .operand(ValueDef::single("scalar", Any).related(TypeRelation::ElementOf(Slot::Operand(1))))
    .operand(ValueDef::single("dest", TENSOR))
    .operand(INDICES)
    .result(ValueDef::single("result", TENSOR).same_as(Slot::Operand(1)))
    .traits(&[Trait::NoMemoryEffect])
    .verify(|module, op| verify_indices(module, op, 1))
    .result_size(sizes::like_operand::<1>)
    .result_name(|_, _, _| Some("inserted".into()))
    .syntax(assembly_format! {
        OperandGroup(0), "into", OperandGroup(1), "[", OperandGroup(2), "]", AttrDict, ":",
        TypeOf(Operand(1)),
    });

pub(super) const OPS: Ops = &[
    (&EXTRACT, Meaning::new(extract)),
    (&INSERT, Meaning::new(insert)),
];

/// The indices follow the operand at `tensor`. MLIR 16 allows that to be unranked.
fn verify_indices(module: &Module, op: Op, tensor: usize) -> Result<(), String> {
    let shape = module.context().shape(operand_type(module, op, tensor));
    require(
        shape.is_none_or(|shape| shape.len() == module.operands(op).len() - tensor - 1),
        "needs an index for each dimension",
    )
}

/// The operand at `position`, the index that follows it, and when that poisons the result.
fn indexed(step: &mut Step<'_>, position: usize) -> Result<(Shaped, Indices, Term), Unsupported> {
    if step.context().shape(step.operand_type(position)).is_none() {
        return Err(Unsupported::no_model("indexes a tensor of unknown rank"));
    }
    let tensor = step.shaped(position)?;
    let lanes = step.operands()[position + 1..]
        .iter()
        .map(|index| index.scalar());
    let index: Indices = lanes.clone().map(|lane| lane.bits).collect();
    let is_within = step.is_within(&index, &tensor.sizes);
    let is_outside = step.negation(is_within);
    let fault = step.any(lanes.map(|lane| lane.poison).chain([is_outside]));
    Ok((
        tensor,
        index,
        out_of_bounds(step, fault, "an index is poison or out of bounds"),
    ))
}

fn extract(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (tensor, index, fault) = indexed(step, 0)?;
    let element = step.element(&tensor, &index)?;
    meaning::result(poisoned(step, element, fault))
}

fn insert(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (dest, target, fault) = indexed(step, 1)?;
    let value = step.operand(0).scalar();
    tabulated(step, &dest.sizes.clone(), move |step, index| {
        let is_target = step.are_equal(index, &target);
        let element = step.either(is_target, |_| Ok(value), |step| step.element(&dest, index))?;
        Ok(poisoned(step, element, fault))
    })
}
