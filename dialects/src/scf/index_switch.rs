//! `scf.index_switch`.

use std::collections::HashSet;

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AttrConstraint, Attribute, Generating, Module, Op, OpDef, Pattern, PropertyDef,
    RegionBranchInterface, RegionDef, Rewriter, Trait, Type, ValueDef,
};
use foldcheck_semantics::{Data, Edge, Flow, Meaning, Step, Target, Unsupported};
use smallvec::smallvec;

use super::regions::{
    Edges, generate_alternatives, inline_region, passing_all, plain_edge, verify_alternatives,
    yielded_results,
};
use crate::{Ops, checks, meaning};

pub(super) const CASES: PropertyDef =
    PropertyDef::required("cases", AttrConstraint::DenseArray(Type::I64));

/// `scf.index_switch`: runs the case that equals its operand, or else the default, which is its
/// first region.
pub const INDEX_SWITCH: OpDef = OpDef::new("scf.index_switch")
    .operand(ValueDef::single("arg", Index))
    .result(ValueDef::variadic("results", Any))
    .property(CASES)
    .regions(&[
        RegionDef::single_block("defaultRegion"),
        RegionDef::single_block("caseRegions").variadic(),
    ])
    .traits(&[Trait::RecursiveMemoryEffects])
    .verify(verify)
    .syntax(super::syntax::INDEX_SWITCH)
    .region_branch(RegionBranchInterface { edges })
    .recipe(generate)
    .patterns(&[Pattern::new("known-case", known_case)]);

pub(super) const OPS: Ops = &[(&INDEX_SWITCH, Meaning::new(switch))];

fn switch(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if let Some(results) = yielded_results(step) {
        return Ok(results);
    }
    let key = step.operand(0).scalar();
    let cases = checks::integers(step.module(), step.op(), &CASES)
        .into_iter()
        .zip(1..);
    let case = |(value, region)| Edge {
        when: step.eq_int(key.bits, value),
        to: Target::Region(region),
        values: Data::new(),
    };
    let edges = cases
        .map(case)
        .chain([Edge::always(Target::Region(0), Data::new())])
        .collect();
    meaning::steer(step, &[key], edges)
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (cases, mut seen) = (checks::integers(module, op, &CASES), HashSet::new());
    if cases.len() + 1 != module.regions(op).len() {
        return Err(format!(
            "needs one region for each of its {} cases, and a default",
            cases.len()
        ));
    }
    if let Some(repeated) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(format!("has the case {repeated} twice"));
    }
    verify_alternatives(module, op, &super::YIELD)
}

fn taken_region(module: &Module, op: Op, key: Option<Attribute>) -> Option<usize> {
    let key = module.context().as_i64(key?)?;
    Some(
        checks::integers(module, op, &CASES)
            .iter()
            .position(|&case| case == key)
            .map_or(0, |case| case + 1),
    )
}

fn edges(module: &Module, op: Op, from: Op, constants: &[Option<Attribute>]) -> Edges {
    if from != op {
        return passing_all(module, from, None);
    }
    match taken_region(module, op, constants.first().copied().flatten()) {
        Some(region) => smallvec![plain_edge(Some(region))],
        None => (0..module.regions(op).len())
            .map(Some)
            .map(plain_edge)
            .collect(),
    }
}

fn known_case(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let region = taken_region(rewriter, op, rewriter.view(op).operand(0).constant())?;
    inline_region(rewriter, op, region)
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let (context, cases) = (body.context(), crate::recipes::cases(body, Type::INDEX));
    let values = context.named(CASES.name, context.int_array_attr(Type::I64, &cases));
    let state = body.state(&INDEX_SWITCH).attributes(&[values]);
    let state = state.operands(&[body.passed(Type::INDEX)]);
    generate_alternatives(body, state, cases.len() + 1, false)
}
