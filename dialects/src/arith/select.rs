//! `arith.select`.

use foldcheck_ir::TypeConstraint::{Any, BoolLike, FixedIntegerLike};
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, OpParser, OpPrinter, OpState, OpView, ParseResult, Pattern,
    Rewriter, Slot, Syntax, Trait, Type, TypeKind, ValueDef,
};
use foldcheck_semantics::{Datum, Flow, IndexUse, Lane, Meaning, Step, Unsupported};

use super::compare::predicate;
use super::{CMPI, EXTUI, XORI, complemented};
use crate::folding::{on_constants, other_operand};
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
    .syntax(Syntax::custom(parse, print))
    .folds(&[
        FoldRule::new("same-arms", |op| {
            (op.operand(1) == op.operand(2)).then(|| Fold::to(op.operand(1)))
        }),
        FoldRule::new("known-condition", |op| {
            Some(Fold::to(op.operand(if op.operand(0).splat()?.is_one() {
                1
            } else {
                2
            })))
        }),
        FoldRule::new("poison-operand", avoid_poison),
        FoldRule::new("condition-itself", |op| {
            let is_identity =
                op.ty() == op.operand(0).ty() && op.operand(1).is_one() && op.operand(2).is_zero();
            is_identity.then(|| Fold::to(op.operand(0)))
        }),
        FoldRule::new("equal-arms", equal_arms),
        on_constants(fold_constants),
        FoldRule::new("negated-condition", |op| {
            Some(Fold::in_place().set_operands([
                complemented(op.operand(0))?,
                op.operand(2),
                op.operand(1),
            ]))
        }),
        FoldRule::new("repeated-condition", repeated_condition),
    ])
    .patterns(&[Pattern::new("zero-or-one", zero_or_one)]);

pub(super) const OPS: Ops = &[(&SELECT, Meaning::new(select).index_use(IndexUse::Neutral))];

pub(crate) fn select(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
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

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    let first = parser.colon_type()?;
    let (condition, arm) = if parser.eat(",") {
        (first, parser.ty()?)
    } else {
        (Type::I1, first)
    };
    state.operands = parser.resolve_all(&operands, &[condition, arm, arm])?;
    state.result_types.push(arm);
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let operands = module.operands(op);
    let first_typed = usize::from(module.value_type(operands[0]) == Type::I1);
    printer
        .write(" ")
        .operands(operands)
        .attr_dict(op, &[])
        .write(" : ")
        .types_of(&operands[first_typed..2]);
}

fn avoid_poison(op: OpView<'_>) -> Option<Fold> {
    Some(
        match op.operands().position(|operand| operand.is_poison())? {
            0 => op.to_poison(),
            1 => Fold::to(op.operand(2)),
            _ => Fold::to(op.operand(1)),
        },
    )
}

/// `a == b ? a : b` is `b`, and `a != b ? a : b` is `a`.
fn equal_arms(op: OpView<'_>) -> Option<Fold> {
    let comparison = op.operand(0).defined_by(&CMPI)?;
    if other_operand(comparison, op.operand(1))? != op.operand(2) {
        return None;
    }
    let predicate = predicate(comparison);
    predicate
        .is_equality()
        .then(|| Fold::to(op.operand(if predicate.equal { 2 } else { 1 })))
}

fn fold_constants(op: OpView<'_>) -> Option<Fold> {
    // A complex element is two numbers, and has no width.
    op.width()?;
    op.to_computed(|[condition, then, otherwise]| {
        Some(if condition.is_one() { then } else { otherwise }.clone())
    })
}

/// An arm that selects on the same condition can only give its own arm on that side.
fn repeated_condition(op: OpView<'_>) -> Option<Fold> {
    [1, 2].into_iter().find_map(|arm| {
        let inner = op
            .operand(arm)
            .defined_by(&SELECT)
            .filter(|inner| inner.operand(0) == op.operand(0))?;
        Some(Fold::in_place().set_operand(arm, inner.operand(arm)))
    })
}

/// Choosing between 1 and 0 is extending the condition, or its complement.
fn zero_or_one(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let select = rewriter.view(op);
    let (then, otherwise) = (select.operand(1), select.operand(2));
    let is_complement = then.is_zero() && otherwise.is_one();
    if !(is_complement || then.is_one() && otherwise.is_zero()) {
        return None;
    }
    let (context, ty, condition_type) = (select.context(), select.ty(), select.operand(0).ty());
    if !FixedIntegerLike.accepts(context, ty)
        || context.with_element_type(ty, Type::I1) != condition_type
    {
        return None;
    }
    let mut value = select.operand(0).value();
    if is_complement {
        let ones = rewriter.int(condition_type, -1)?;
        value = rewriter.build(&XORI, &[value, ones]);
    }
    if ty != condition_type {
        value = rewriter.cast(&EXTUI, value, ty);
    }
    rewriter.replace(op, &[value])
}
