//! Dividing the work: nothing flows into an isolated op, so each one is a job of its own.
//!
//! One function at a time stays in the cache, and one that needs another sweep costs only itself.

use foldcheck_ir::{Block, DominatorTree, Module, Op, Region, Trait};
use smallvec::SmallVec;

pub(crate) fn is_isolated(module: &Module, op: Op) -> bool {
    module.has_trait(op, Trait::IsolatedFromAbove)
}

/// Whether the regions of `op` must not be given values from outside. An unknown op may say so.
pub(crate) fn may_be_isolated(module: &Module, op: Op) -> bool {
    module.def(op).is_none() || is_isolated(module, op)
}

/// The isolated ops inside `root`, inner ones first, and then `root`.
pub(crate) fn scopes(module: &Module, root: Op) -> Vec<Op> {
    let is_scope = |&op: &Op| op == root || is_isolated(module, op);
    module.walk_post_order(root).filter(is_scope).collect()
}

/// Whether an op comes before or after those inside it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nesting {
    OuterFirst,
    InnerFirst,
}

/// The ops inside `scope`, without those inside other isolated ops.
pub(crate) fn ops_of_scope(module: &Module, scope: Op, nesting: Nesting) -> Vec<Op> {
    fn collect(module: &Module, parent: Op, nesting: Nesting, ops: &mut Vec<Op>) {
        for op in module.child_ops(parent) {
            if nesting == Nesting::OuterFirst {
                ops.push(op);
            }
            if !module.regions(op).is_empty() && !is_isolated(module, op) {
                collect(module, op, nesting, ops);
            }
            if nesting == Nesting::InnerFirst {
                ops.push(op);
            }
        }
    }
    let mut ops = Vec::with_capacity(32);
    collect(module, scope, nesting, &mut ops);
    ops
}

/// The reachable blocks of a region, each after those that dominate it.
pub(crate) fn reachable_blocks(module: &Module, region: Region) -> SmallVec<[Block; 2]> {
    match module.single_block(region) {
        Some(block) => SmallVec::from_slice(&[block]),
        None => DominatorTree::new(module, region)
            .reverse_post_order()
            .into(),
    }
}
