//! `scf.yield`, and what the ops with regions have in common.

use foldcheck_ir::{
    Fold, Generating, InsertPoint, Module, Op, OpDef, OpState, OpView, Region, RegionEdge,
    Replacement, Rewriter,
};
use foldcheck_semantics::{Flow, IndexUse, Meaning, Step};
use smallvec::{SmallVec, smallvec};

use crate::checks::require;
use crate::loops::verify_terminator;
use crate::{Ops, meaning};

/// `scf.yield`: ends a region.
pub const YIELD: OpDef = OpDef::return_like("scf.yield").parents(&[
    "scf.execute_region",
    "scf.for",
    "scf.if",
    "scf.index_switch",
    "scf.while",
]);

pub(super) const OPS: Ops = &[(
    &YIELD,
    Meaning::new(meaning::yield_operands).index_use(IndexUse::Neutral),
)];

pub(super) type Edges = SmallVec<[RegionEdge; 2]>;

/// The flow of an op whose results are what its region yielded, once one has.
pub(super) fn yielded_results(step: &Step<'_>) -> Option<Flow> {
    Some(Flow::Results(step.resumed()?.yielded.into()))
}

/// The edge into a region that has no arguments, or out of the op if `target` is `None`.
pub(super) fn plain_edge(target: Option<usize>) -> RegionEdge {
    RegionEdge {
        target,
        operands: 0..0,
        first_input: 0,
    }
}

/// The edge that passes on all the operands of `from`.
pub(super) fn passing_all(module: &Module, from: Op, target: Option<usize>) -> Edges {
    smallvec![RegionEdge {
        target,
        operands: 0..module.operands(from).len(),
        first_input: 0
    }]
}

/// Checks that each region of an op takes no arguments, and ends by yielding.
pub(super) fn verify_alternatives(module: &Module, op: Op, end: &OpDef) -> Result<(), String> {
    module.regions(op).iter().try_for_each(|&region| {
        verify_no_arguments(module, region)?;
        verify_terminator(module, region, end)
    })
}

pub(super) fn verify_no_arguments(module: &Module, region: Region) -> Result<(), String> {
    let has_none = module.entry_arguments(region).is_empty();
    require(has_none, "needs regions that take no arguments")
}

/// Replaces an op by the contents of one region, which is empty or has a block with no arguments.
pub(super) fn inline_region(rewriter: &mut Rewriter<'_>, op: Op, index: usize) -> Option<()> {
    let Some(block) = rewriter.entry_block(rewriter.regions(op)[index]) else {
        return rewriter.replace(op, &[]);
    };
    let end = rewriter
        .last_op(block)
        .filter(|&end| rewriter.is(end, &YIELD))?;
    let values = rewriter.operands(end).to_vec();
    if rewriter.defines_any(op, &values) {
        return None;
    }
    rewriter.erase(end);
    rewriter.inline_block(block, InsertPoint::Before(op), &[]);
    rewriter.replace(op, &values)
}

/// Generates an op with `count` regions that yield its results. The first decides their types.
pub(super) fn generate_alternatives(
    body: &mut dyn Generating,
    mut state: OpState,
    count: usize,
    can_branch: bool,
) -> Option<()> {
    for index in 0..count {
        let (region, block) = body.new_region(&[]);
        state.result_types = body.nested(block, can_branch, |body, start| {
            let mut values = match index {
                0 => body.outputs(start),
                _ => body.all_passed(&state.result_types),
            };
            if index == 0 && (values.is_empty() || body.chance(25)) {
                values.push(body.any_value());
            }
            body.terminate(&YIELD, &values)
        });
        state.regions.push(region);
    }
    body.define(state)
}

/// Folds the results of an op with regions. Replacing them all would erase the op, so one is kept
/// if the regions have effects.
pub(crate) fn keeping_effects(
    op: OpView<'_>,
    results: impl Iterator<Item = Replacement>,
) -> Option<Fold> {
    let mut results: Vec<Replacement> = results.collect();
    let is_full = !results
        .iter()
        .any(|result| matches!(result, Replacement::Keep));
    if is_full && !op.module().is_removable_if_unused(op.op()) {
        *results.last_mut()? = Replacement::Keep;
    }
    Some(Fold::results(results))
}
