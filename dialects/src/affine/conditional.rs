//! `affine.if`.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AffineConstraint, AffineMap, AttrConstraint, AttrKind, Attribute, Context, Fold, FoldRule,
    IntegerSet, Module, Op, OpDef, OpParser, OpPrinter, OpState, OpView, ParseResult, PropertyDef,
    RegionBranchInterface, Syntax, Trait, ValueDef,
};
use foldcheck_semantics::{Lane, Meaning, Step};

use super::YIELD;
use super::arithmetic::evaluate;
use super::inputs::{SIMPLIFY_INPUTS, simplified};
use super::maps::{parse_inputs, print_inputs};
use crate::checks::require;
use crate::scf::conditional::{branch, edges, parse_branches, print_branches, verify_branches};
use crate::{Ops, scf};

const CONDITION: PropertyDef = PropertyDef::required(
    "condition",
    AttrConstraint::Where("an integer set", |context, attribute| {
        as_set(context, attribute).is_some()
    }),
);

/// `affine.if`: runs its first region if its operands are in a set, and else its second.
pub const IF: OpDef = OpDef::new("affine.if")
    .not_generated()
    .operand(ValueDef::variadic("operands", Index))
    .result(ValueDef::variadic("results", Any))
    .property(CONDITION)
    .regions(scf::IF.regions)
    .traits(&[Trait::RecursiveMemoryEffects])
    .folds(&[FoldRule::new(SIMPLIFY_INPUTS, simplify_condition)])
    .verify(verify)
    .region_branch(RegionBranchInterface {
        edges: |module, op, from, _| edges(module, op, from, &[]),
    })
    .syntax(Syntax::custom(parse, print));

pub(super) const OPS: Ops = &[(&IF, Meaning::new(|step| branch(step, is_in_set)))];

fn as_set(context: &Context, attribute: Attribute) -> Option<&IntegerSet> {
    match context.attr_kind(attribute) {
        AttrKind::IntegerSet(set) => Some(set),
        _ => None,
    }
}

fn set_of(module: &Module, op: Op) -> &IntegerSet {
    module
        .attr_as(op, CONDITION.name, as_set)
        .expect("a required property")
}

fn is_in_set(step: &mut Step<'_>) -> Lane {
    let set = set_of(step.module(), step.op());
    let (mut values, mut tests) = (Vec::new(), Vec::new());
    for constraint in &set.constraints {
        let value = evaluate(step, &constraint.expr, set.dims, step.operands());
        let zero = step.int_like(value.bits, 0);
        tests.push(match constraint.is_equality {
            true => step.eq(value.bits, zero),
            false => step.sle(zero, value.bits),
        });
        values.push(value);
    }
    Lane::defined(step.all(tests)).tainted_by(step, &values)
}

fn simplify_condition(op: OpView<'_>) -> Option<Fold> {
    let (module, set) = (op.module(), set_of(op.module(), op.op()));
    let sides = AffineMap {
        dims: set.dims,
        symbols: set.symbols,
        results: set
            .constraints
            .iter()
            .map(|each| each.expr.clone())
            .collect(),
    };
    let (sides, operands) = simplified(module, &sides, module.operands(op.op()))?;
    let constraints = sides.results.into_iter().zip(&set.constraints);
    let constraints = constraints.map(|(expr, old)| AffineConstraint {
        expr,
        is_equality: old.is_equality,
    });
    let set = op.context().intern_attr(AttrKind::IntegerSet(IntegerSet {
        dims: sides.dims,
        symbols: sides.symbols,
        constraints: constraints.collect(),
    }));
    Some(
        Fold::in_place()
            .set_operands(operands)
            .set_attr(CONDITION.name, set),
    )
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let set = set_of(module, op);
    require(
        module.operands(op).len() == set.dims as usize + set.symbols as usize,
        "needs one operand for each dimension and symbol of its set",
    )?;
    verify_branches(module, op, &YIELD)
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (start, attribute) = (parser.position(), parser.attribute()?);
    let set = as_set(parser.context(), attribute)
        .ok_or_else(|| parser.error_at(start, "expected an integer set"))?;
    parser.add_attribute(state, CONDITION.name, attribute)?;
    parse_inputs(parser, state, start, set.dims)?;
    parse_branches(parser, state, &YIELD)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let condition = module
        .property(op, &CONDITION)
        .expect("a required property");
    printer.write(" ").attribute(condition);
    print_inputs(printer, module.operands(op), set_of(module, op).dims);
    print_branches(printer, module, op, &[CONDITION.name]);
}
