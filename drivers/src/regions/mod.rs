//! Simplifications that need a whole region in view.

mod arguments;
mod liveness;
mod merge;

use foldcheck_ir::{Block, Op, Region, Rewriter, StepKind, Stopped};
use rustc_hash::FxHashSet;

use crate::scope::{Nesting, is_isolated, ops_of_scope, reachable_blocks};

/// How far the greedy driver simplifies regions after each sweep.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionSimplification {
    Disabled,
    /// Erases unreachable blocks, and ops and block arguments that only feed each other.
    Normal,
    /// Also merges identical blocks, and drops arguments that every branch gives the same value.
    Aggressive,
}

/// Simplifies the regions of `scope`, and those inside it that are not isolated.
pub(crate) fn simplify(
    rewriter: &mut Rewriter,
    scope: Op,
    level: RegionSimplification,
) -> Result<(), Stopped> {
    // Without branches or graphs there are no cycles, and erasing unused ops has done it all.
    if level == RegionSimplification::Disabled || cfg_and_graph_regions(rewriter, scope).is_empty()
    {
        return Ok(());
    }
    for (holder, region) in cfg_and_graph_regions(rewriter, scope) {
        erase_unreachable_blocks(rewriter, holder, region)?;
    }
    liveness::erase_dead_code(rewriter, scope)?;
    if level == RegionSimplification::Aggressive {
        for (holder, region) in cfg_and_graph_regions(rewriter, scope) {
            merge::merge_identical_blocks(rewriter, holder, region)?;
            arguments::drop_uniform_arguments(rewriter, holder, region)?;
        }
    }
    Ok(())
}

/// The graph regions and those of several blocks, each with its op, inner ones first.
fn cfg_and_graph_regions(rewriter: &Rewriter, scope: Op) -> Vec<(Op, Region)> {
    let inner = ops_of_scope(rewriter, scope, Nesting::InnerFirst).into_iter();
    inner
        .filter(|&op| !is_isolated(rewriter, op))
        .chain([scope])
        .flat_map(|op| rewriter.regions(op).iter().map(move |&region| (op, region)))
        .filter(|&(_, region)| {
            rewriter.blocks(region).nth(1).is_some() || rewriter.is_graph_region(region)
        })
        .collect()
}

fn erase_unreachable_blocks(
    rewriter: &mut Rewriter,
    holder: Op,
    region: Region,
) -> Result<(), Stopped> {
    let reachable: FxHashSet<Block> = reachable_blocks(rewriter, region).into_iter().collect();
    let doomed: Vec<Block> = rewriter
        .blocks(region)
        .filter(|block| !reachable.contains(block))
        .collect();
    if doomed.is_empty() {
        return Ok(());
    }
    doomed
        .into_iter()
        .for_each(|block| rewriter.erase_block(block));
    rewriter.finish_step(StepKind::Driver, "erase-unreachable-blocks", holder)
}
