//! `scf.while` and `scf.condition`.

use foldcheck_ir::TypeConstraint::{Any, Bool};
use foldcheck_ir::{
    Attribute, Generating, LoopInterface, Module, Op, OpDef, RegionBranchInterface, RegionDef,
    RegionEdge, Trait, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Edge, Flow, IndexUse, Meaning, Step, Target, Unsupported};

use super::regions::{Edges, passing_all};
use super::{YIELD, syntax};
use crate::loops::verify_terminator;
use crate::{Ops, meaning, recipes};

/// `scf.while`: runs its first region, and then its second for as long as the first says so.
pub const WHILE: OpDef = OpDef::new("scf.while")
    .operand(ValueDef::variadic("inits", Any))
    .result(ValueDef::variadic("results", Any))
    .regions(&[
        RegionDef::single_block("before"),
        RegionDef::single_block("after"),
    ])
    .traits(&[Trait::RecursiveMemoryEffects])
    .verify(verify)
    .syntax(syntax::WHILE)
    .region_branch(RegionBranchInterface { edges })
    .loop_like(LoopInterface { regions: &[0, 1] })
    .recipe(generate);

/// `scf.condition`: ends the first region of an `scf.while`. A poison condition is UB.
pub const CONDITION: OpDef = OpDef::new("scf.condition")
    .operand(ValueDef::single("condition", Bool))
    .operand(ValueDef::variadic("args", Any))
    .traits(&[Trait::NoMemoryEffect, Trait::Terminator])
    .parents(&[WHILE.name])
    .syntax(assembly_format! {
        "(", OperandGroup(0), ")", AttrDict,
        IfOperands(&[OperandGroup(1), Token(":"), TypeOf(Operand(1))]),
    });

pub(super) const OPS: Ops = &[
    (
        &WHILE,
        Meaning::new(repeat)
            .looping(|_, _| Term::TRUE)
            .index_use(IndexUse::Neutral),
    ),
    (
        &CONDITION,
        Meaning::new(meaning::yield_operands).index_use(IndexUse::Neutral),
    ),
];

fn repeat(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let values = match step.resumed() {
        None => step.operands(),
        Some(after) if after.region == 1 => after.yielded,
        Some(before) => {
            let (condition, values) = (before.yielded[0].scalar(), &before.yielded[1..]);
            let again = Edge {
                when: condition.bits,
                to: Target::Region(1),
                values: values.into(),
            };
            return meaning::steer(
                step,
                &[condition],
                vec![again, Edge::always(Target::Exit, values.into())],
            );
        }
    };
    Ok(Flow::Branch(vec![Edge::always(
        Target::Region(0),
        values.into(),
    )]))
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    verify_terminator(module, module.regions(op)[0], &CONDITION)?;
    verify_terminator(module, module.regions(op)[1], &YIELD)
}

fn edges(module: &Module, _op: Op, from: Op, constants: &[Option<Attribute>]) -> Edges {
    if !module.is(from, &CONDITION) {
        return passing_all(module, from, Some(0));
    }
    let sides = [(Attribute::FALSE, Some(1)), (Attribute::TRUE, None)];
    let possible = sides
        .into_iter()
        .filter(|(excluding, _)| constants.first() != Some(&Some(*excluding)));
    possible
        .map(|(_, target)| RegionEdge {
            target,
            operands: 1..module.operands(from).len(),
            first_input: 0,
        })
        .collect()
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let (initial, limit) = recipes::first_trip(body);
    let types = body.module().types_of(&initial);
    let (before, block) = body.new_region(&types);
    let counter = body.module().block_arguments(block)[0];
    // A condition that comes first can steer the rest of the region too.
    let early = body.chance(40).then(|| {
        let outer = std::mem::replace(&mut body.cursor().block, block);
        let goes_on = recipes::goes_on(body, counter, limit);
        body.cursor().block = outer;
        goes_on
    });
    body.cursor().scope.extend(early);
    let passed = body.nested(block, false, |body, start| {
        let goes_on = early.unwrap_or_else(|| recipes::goes_on(body, counter, limit));
        let operands = [&[goes_on, counter], &body.outputs(start)[..]].concat();
        body.terminate(&CONDITION, &operands)
    });
    body.cursor().scope.pop_if(|&mut last| Some(last) == early);
    let (after, block) = body.new_region(&passed[1..]);
    body.nested(block, false, |body, start| {
        let counter = body.cursor().scope[start];
        let values = recipes::next_trip(body, counter, &types[1..]);
        body.terminate(&YIELD, &values);
    });
    let state = body.state(&WHILE).operands(&initial).results(&passed[1..]);
    body.define(state.region(before).region(after))
}
