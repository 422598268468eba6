//! `cf.br` and `cf.cond_br`.

use foldcheck_ir::TypeConstraint::{Any, Bool};
use foldcheck_ir::{
    AttrConstraint, Block, BranchInterface, Context, Generating, InsertPoint, Module,
    OPERAND_SEGMENT_SIZES, Op, OpDef, Pattern, PropertyDef, Rewriter, Trait, Type, Value, ValueDef,
    Values,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, IndexUse, Meaning, Step, Unsupported};

use super::recipes::{branch, converging, jump, new_block};
use super::successors::{Destination, SKIP_FORWARDING, edge};
use crate::arith::SELECT;
use crate::{Ops, meaning, recipes};

pub(super) const WEIGHTS: PropertyDef =
    PropertyDef::optional("branch_weights", AttrConstraint::DenseArray(Type::I32));

/// `cf.br`.
pub const BR: OpDef = OpDef::new("cf.br")
    .operand(ValueDef::variadic("destOperands", Any))
    .successors(1)
    .syntax(super::syntax::BR)
    .recipe(generate_jump)
    .traits(&[Trait::Pure, Trait::Terminator])
    .branch(BranchInterface {
        successor_operands: |module, op, _| 0..module.operands(op).len(),
        taken_successor: |_, _, _| Some(0),
        set_successor_operands: |module, op, passed| module.set_operands(op, &passed[0]),
    })
    .patterns(&[Pattern::new("merge-blocks", merge_blocks), SKIP_FORWARDING]);

/// `cf.cond_br`: a poison condition is UB.
pub const COND_BR: OpDef = OpDef::new("cf.cond_br")
    .operand(ValueDef::single("condition", Bool))
    .operand(ValueDef::variadic("trueDestOperands", Any))
    .operand(ValueDef::variadic("falseDestOperands", Any))
    .property(WEIGHTS)
    .successors(2)
    .traits(&[Trait::NoMemoryEffect, Trait::Terminator])
    .verify(verify_weights)
    .syntax(super::syntax::COND_BR)
    .recipe(generate_diamond_or_loop)
    .branch(BranchInterface {
        successor_operands: |module, op, successor| module.operand_range(op, successor + 1),
        taken_successor: |module, _, constants| {
            Some(
                module
                    .context()
                    .as_int((*constants.first()?)?)?
                    .is_zero()
                    .into(),
            )
        },
        set_successor_operands,
    })
    .patterns(&[
        Pattern::new("known-condition", known_condition),
        Pattern::new("repeated-condition", repeated_condition),
        Pattern::new("same-successor", same_successor),
        SKIP_FORWARDING,
    ]);

pub(super) const OPS: Ops = &[
    (
        &BR,
        Meaning::new(|step| Ok(Flow::Branch(vec![edge(step, 0, Term::TRUE)])))
            .index_use(IndexUse::Neutral),
    ),
    (
        &COND_BR,
        Meaning::new(branch_on_condition).index_use(IndexUse::Neutral),
    ),
];

pub(crate) fn branch_on_condition(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let condition = meaning::branch_condition(step, 0);
    Ok(Flow::Branch(vec![
        edge(step, 0, condition),
        edge(step, 1, Term::TRUE),
    ]))
}

fn verify_weights(module: &Module, op: Op) -> Result<(), String> {
    match module
        .attr_as(op, WEIGHTS.name, Context::as_int_array)
        .as_deref()
    {
        Some([0, 0]) => Err("needs a branch weight that is not zero".into()),
        None | Some([] | [_, _]) => Ok(()),
        Some(_) => Err("needs one branch weight for each successor".into()),
    }
}

fn set_successor_operands(module: &mut Module, op: Op, passed: &[Values]) {
    let groups = [module.operand_group(op, 0), &passed[0], &passed[1]];
    let (sizes, operands) = (groups.map(|group| group.len() as i64), groups.concat());
    module.set_operands(op, &operands);
    module.set_attr(
        op,
        OPERAND_SEGMENT_SIZES,
        module.context().int_array_attr(Type::I32, &sizes),
    );
}

/// Joins a block to the only block that leads to it.
fn merge_blocks(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (block, next) = (rewriter.parent_block(op)?, Destination::of(rewriter, op, 0));
    // Only an unreachable cycle can pass a block its own values.
    let is_cyclic = next.block == block
        || next
            .values
            .iter()
            .any(|&value| rewriter.value_block(value) == Some(next.block));
    if is_cyclic || rewriter.predecessors(next.block).len() != 1 {
        return None;
    }
    rewriter.erase(op);
    rewriter.inline_block(next.block, InsertPoint::End(block), &next.values);
    Some(())
}

fn known_condition(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let is_false = rewriter.view(op).operand(0).splat()?.is_zero();
    Destination::of(rewriter, op, is_false.into()).replace(rewriter, op)
}

/// The only way into this block has already tested the condition.
fn repeated_condition(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (block, condition) = (rewriter.parent_block(op)?, rewriter.operand(op, 0));
    let (earlier, side) = Some(rewriter.predecessors(block))
        .filter(|edges| edges.len() == 1)?
        .next()?;
    if earlier == op || !rewriter.is(earlier, &COND_BR) || rewriter.operand(earlier, 0) != condition
    {
        return None;
    }
    Destination::of(rewriter, op, side).replace(rewriter, op)
}

/// With one successor, the condition only chooses its arguments.
fn same_successor(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let [mut then, otherwise] = [0, 1].map(|successor| Destination::of(rewriter, op, successor));
    if then.block != otherwise.block {
        return None;
    }
    let condition = rewriter.operand(op, 0);
    for (value, &other) in then.values.iter_mut().zip(&otherwise.values) {
        if *value != other {
            *value = rewriter.build(&SELECT, &[condition, *value, other]);
        }
    }
    then.replace(rewriter, op)
}

fn generate_jump(body: &mut dyn Generating) -> Option<()> {
    let values = body.cursor().can_branch.then(|| body.carried(0))?;
    let destination = new_block(body, values);
    let next = jump(body, destination);
    body.enter(next);
    Some(())
}

fn generate_diamond_or_loop(body: &mut dyn Generating) -> Option<()> {
    let is_loop = body.chance(35);
    body.cursor().can_branch.then_some(())?;
    let (condition, (edges, next)) = match is_loop {
        true => generate_loop(body),
        false => (body.passed(Type::I1), converging(body, 2)),
    };
    let sizes = [
        1,
        edges[0].values.len() as i64,
        edges[1].values.len() as i64,
    ];
    let state = body
        .state(&COND_BR)
        .attributes(&[body.context().operand_segments(&sizes)]);
    branch(body, state, condition, &edges, next)
}

/// A loop but for the branch that ends its header: the condition, both edges, and the exit.
fn generate_loop(body: &mut dyn Generating) -> (Value, (Vec<Destination>, Block)) {
    let (initial, limit) = recipes::first_trip(body);
    let others = body.module().types_of(&initial[1..]);
    let entry = new_block(body, initial);
    let header = jump(body, entry);
    let counter = body.module().block_arguments(header)[0];
    body.enter(header);
    body.grow_nested();
    let goes_on = recipes::goes_on(body, counter, limit);
    let back_edge = |body: &mut dyn Generating| Destination {
        block: header,
        values: recipes::next_trip(body, counter, &others),
    };
    let again = if body.chance(60) {
        let latch = new_block(body, Values::new());
        body.nested(latch.block, true, |body, _| {
            let back = back_edge(body);
            jump(body, back)
        });
        latch
    } else {
        back_edge(body)
    };
    let results = body.carried(1);
    let exit = new_block(body, results);
    (goes_on, (vec![again, exit.clone()], exit.block))
}
