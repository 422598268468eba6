//! `arith.select`.

use foldcheck_ir::TypeConstraint::{Any, BoolLike};
use foldcheck_ir::{Module, Op, OpDef, Slot, Syntax, Trait, Type, TypeKind, ValueDef};
use foldcheck_semantics::{Datum, Flow, IndexUse, Lane, Meaning, Step, Unsupported};

use crate::{Ops, meaning};

/// `arith.select`: poison if the condition or the chosen arm is. A shaped condition chooses for
/// each element.
pub const SELECT: OpDef = OpDef::new("arith.select")
    .operand(ValueDef::single("condition", BoolLike))
    .operand(ValueDef::single("true_value", Any))
    .operand(ValueDef::single("false_value", Any).same_as(Slot::Operand(1)))
    .result(ValueDef::single("result", Any).same_as(Slot::Operand(1)))
    .traits(&[Trait::Pure, Trait::Elementwise])
    .verify(verify)
    .syntax(Syntax::Generic);

pub(super) const OPS: Ops = &[(&SELECT, Meaning::new(select).index_use(IndexUse::Neutral))];

fn select(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if meaning::operand_type(step, 0) != Type::I1 {
        return step.lanewise(|step, [condition, then, otherwise]| {
            [Lane::select(step, condition.bits, then, otherwise).tainted_by(step, &[condition])]
        });
    }
    let (condition, then, otherwise) = (step.operand(0).scalar(), step.operand(1), step.operand(2));
    let chosen = Datum::select(step, condition.bits, then, otherwise);
    meaning::result(
        chosen
            .lanes()
            .iter()
            .map(|lane| lane.tainted_by(step, &[condition]))
            .collect::<Datum>(),
    )
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let [condition, arm] = [0, 1].map(|index| module.value_type(module.operand(op, index)));
    let is_elementwise = matches!(
        context.type_kind(arm),
        TypeKind::Vector { .. } | TypeKind::Tensor { .. }
    );
    if condition == Type::I1
        || is_elementwise && condition == context.with_element_type(arm, Type::I1)
    {
        return Ok(());
    }
    Err("needs a condition that is i1, or i1 in the shape of its result".into())
}
