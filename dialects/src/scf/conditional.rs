//! `scf.if`.

use foldcheck_ir::TypeConstraint::{Any, Bool};
use foldcheck_ir::{
    Attribute, Fold, FoldRule, Generating, Module, Op, OpDef, OpParser, OpPrinter, OpState, OpView,
    Operand, ParseResult, Pattern, RegionBranchInterface, RegionDef, Replacement, Rewriter, Trait,
    Type, Types, Value, ValueDef,
};
use foldcheck_semantics::{Data, Edge, Flow, IndexUse, Lane, Meaning, Step, Target, Unsupported};

use super::regions::{
    Edges, generate_alternatives, inline_region, keeping_effects, passing_all, plain_edge,
    verify_alternatives, yielded_results,
};
use super::{YIELD, syntax};
use crate::arith::{SELECT, complemented};
use crate::loops::{self, terminator};
use crate::{Ops, meaning};

/// `scf.if`. A poison condition is UB, so it is speculatable only on a constant.
pub const IF: OpDef = OpDef::new("scf.if")
    .operand(ValueDef::single("condition", Bool))
    .result(ValueDef::variadic("results", Any))
    .regions(&[
        RegionDef::single_block("thenRegion"),
        RegionDef::at_most_one_block("elseRegion"),
    ])
    .traits(&[
        Trait::RecursiveMemoryEffects,
        Trait::RecursivelySpeculatable,
    ])
    .speculatable_if(|module, op| module.view(op).operand(0).splat().is_some())
    .verify(|module, op| verify_branches(module, op, &YIELD))
    .syntax(syntax::IF)
    .region_branch(RegionBranchInterface { edges })
    .recipe(generate)
    .folds(&[
        FoldRule::new("negated-condition", negated_condition),
        FoldRule::new("known-results", known_results),
    ])
    .patterns(&[
        Pattern::new("known-condition", known_condition),
        Pattern::new("unused-results", unused_results),
        Pattern::new("select-outer-values", select_outer_values),
        Pattern::new("empty-else", empty_else),
    ]);

pub(super) const OPS: Ops = &[(&IF, Meaning::new(choose).index_use(IndexUse::Neutral))];

fn choose(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    branch(step, |step| step.operand(0).scalar())
}

/// The flow of an op that runs its first region if `condition` holds, and else any second one.
pub(crate) fn branch(
    step: &mut Step<'_>,
    condition: fn(&mut Step<'_>) -> Lane,
) -> Result<Flow, Unsupported> {
    if let Some(results) = yielded_results(step) {
        return Ok(results);
    }
    let condition = condition(step);
    let then = Edge {
        when: condition.bits,
        to: Target::Region(0),
        values: Data::new(),
    };
    let otherwise = if has_else(step.module(), step.op()) {
        Target::Region(1)
    } else {
        Target::Exit
    };
    meaning::steer(
        step,
        &[condition],
        vec![then, Edge::always(otherwise, Data::new())],
    )
}

fn has_else(module: &Module, op: Op) -> bool {
    module.entry_block(module.regions(op)[1]).is_some()
}

/// `-> (types) { then } else { otherwise } {attributes}`.
pub(crate) fn parse_branches(
    parser: &mut OpParser,
    state: &mut OpState,
    end: &OpDef,
) -> ParseResult<()> {
    state.result_types = parser.optional_arrow_types()?;
    state.regions.push(loops::parse_region(parser, &[], end)?);
    state.regions.push(if parser.eat("else") {
        loops::parse_region(parser, &[], end)?
    } else {
        parser.module().create_region()
    });
    parser.attr_dict(state)
}

pub(crate) fn print_branches(printer: &mut OpPrinter, module: &Module, op: Op, elided: &[&str]) {
    match module.is(op, &IF) {
        true => loops::print_result_types(printer, module, op),
        false => _ = printer.optional_arrow_types(&module.result_types(op)),
    }
    loops::print_region(printer, module, module.regions(op)[0]);
    if has_else(module, op) {
        loops::print_region(printer.write(" else"), module, module.regions(op)[1]);
    }
    printer.attr_dict(op, elided);
}

pub(crate) fn verify_branches(module: &Module, op: Op, end: &OpDef) -> Result<(), String> {
    if !module.results(op).is_empty() && !has_else(module, op) {
        return Err("needs an else region, since it has results".into());
    }
    verify_alternatives(module, op, end)
}

/// An op with no constant condition passes no `constants`.
pub(crate) fn edges(module: &Module, op: Op, from: Op, constants: &[Option<Attribute>]) -> Edges {
    if from != op {
        return passing_all(module, from, None);
    }
    let sides = [
        (Attribute::FALSE, Some(0)),
        (Attribute::TRUE, has_else(module, op).then_some(1)),
    ];
    let possible = sides
        .into_iter()
        .filter(|(excluding, _)| constants.first() != Some(&Some(*excluding)));
    possible.map(|(_, target)| plain_edge(target)).collect()
}

fn negated_condition(op: OpView<'_>) -> Option<Fold> {
    let original = complemented(op.operand(0)).filter(|_| has_else(op.module(), op.op()))?;
    Some(Fold::in_place().set_operand(0, original).swap_regions(0, 1))
}

/// For each result, what the two regions yield.
fn yields(module: &Module, op: Op) -> Option<impl Iterator<Item = (Operand<'_>, Operand<'_>)>> {
    let [then, otherwise] = [0, 1].map(|side| terminator(module, module.regions(op)[side]));
    Some(
        module
            .view(then?)
            .operands()
            .zip(module.view(otherwise?).operands()),
    )
}

/// A result that is the same on both sides, or that is true and false, needs no branch.
fn known_results(op: OpView<'_>) -> Option<Fold> {
    let known = |(then, otherwise): (Operand<'_>, Operand<'_>)| -> Replacement {
        if then == otherwise {
            return then.into();
        }
        (then.ty() == Type::I1 && then.is_one() && otherwise.is_zero())
            .then(|| op.operand(0))
            .into()
    };
    keeping_effects(op, yields(op.module(), op.op())?.map(known))
}

fn known_condition(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let is_false = rewriter.view(op).operand(0).splat()?.is_zero();
    inline_region(rewriter, op, is_false.into())
}

fn unused_results(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let used: Vec<(usize, Value)> = rewriter
        .results(op)
        .enumerate()
        .filter(|&(_, result)| rewriter.has_uses(result))
        .collect();
    if used.len() == rewriter.results(op).len() {
        return None;
    }
    let regions = [0, 1].map(|side| {
        let (old, new) = (rewriter.regions(op)[side], rewriter.create_region());
        let end = terminator(rewriter, old).expect("with results, both regions yield");
        let kept: Vec<Value> = used
            .iter()
            .map(|&(index, _)| rewriter.operand(end, index))
            .collect();
        rewriter.modify(end, |module| module.set_operands(end, &kept));
        rewriter.move_blocks(old, new, None);
        new
    });
    let (condition, types): (_, Types) = (
        rewriter.operand(op, 0),
        used.iter()
            .map(|&(_, result)| rewriter.value_type(result))
            .collect(),
    );
    let new = rewriter
        .new_op(&IF, &[condition])
        .results(&types)
        .attrs_of(op)
        .region(regions[0])
        .region(regions[1])
        .op();
    for (&(_, old), result) in used.iter().zip(rewriter.results(new)) {
        rewriter.replace_all_uses(old, result);
    }
    rewriter.erase(op);
    Some(())
}

/// A result that is computed in neither region is a `select`.
fn select_outer_values(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let module: &Module = rewriter;
    let is_outer = |value: Operand<'_>| {
        value
            .producer()
            .is_none_or(|producer| !module.is_ancestor(op, producer.op()))
    };
    let choices: Vec<[Value; 3]> = (module.results(op).zip(yields(module, op)?))
        .filter(|&(result, (then, otherwise))| {
            module.has_uses(result) && is_outer(then) && is_outer(otherwise)
        })
        .map(|(result, (then, otherwise))| [result, then.value(), otherwise.value()])
        .collect();
    let condition = rewriter.operand(op, 0);
    for &[result, then, otherwise] in &choices {
        let selected = rewriter.build(&SELECT, &[condition, then, otherwise]);
        rewriter.replace_all_uses(result, selected);
    }
    (!choices.is_empty()).then_some(())
}

fn empty_else(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let block = rewriter.entry_block(rewriter.regions(op)[1])?;
    (rewriter.results(op).is_empty() && rewriter.first_op(block) == rewriter.last_op(block))
        .then(|| rewriter.erase_block(block))
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let state = body.state(&IF).operands(&[body.passed(Type::I1)]);
    generate_alternatives(body, state, 2, false)
}
