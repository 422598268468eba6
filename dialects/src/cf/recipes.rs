//! What the recipes for branches share. Each ends the current block, and goes on in a new one.

use foldcheck_ir::{Block, Construct, Generating, OpState, Region, Value, Values};

use super::BR;
use super::successors::Destination;
use crate::ub::UNREACHABLE;

fn region(body: &mut dyn Generating) -> Region {
    let block = body.cursor().block;
    body.module()
        .block_region(block)
        .expect("it is in a region")
}

/// A new block that takes `values`.
pub(super) fn new_block(body: &mut dyn Generating, values: Values) -> Destination {
    let (region, types) = (region(body), body.module().types_of(&values));
    let block = body.module().append_new_block(region, &types);
    Destination { block, values }
}

fn existing_block(body: &mut dyn Generating, block: Block) -> Destination {
    let module = body.module();
    let types = module.argument_types(block);
    let values = body.all_passed(&types);
    Destination { block, values }
}

/// Ends the block with a `cf.br`, and gives the block that it leads to.
pub(super) fn jump(body: &mut dyn Generating, to: Destination) -> Block {
    let state = body.state(&BR).operands(&to.values);
    body.insert(state.successors(&[to.block]));
    to.block
}

/// Ends the block with a branch on `selector`, and goes on in `next`.
pub(super) fn branch(
    body: &mut dyn Generating,
    state: OpState,
    selector: Value,
    edges: &[Destination],
    next: Block,
) -> Option<()> {
    let add = |state: OpState, to: &Destination| state.operands(&to.values).successors(&[to.block]);
    body.insert(edges.iter().fold(state.operands(&[selector]), add));
    body.enter(next);
    Some(())
}

/// `count` ways to reach one new block, which is returned too. Some are direct, some go through
/// blocks of their own, and some share those.
pub(super) fn converging(body: &mut dyn Generating, count: usize) -> (Vec<Destination>, Block) {
    let sample = body.carried(1);
    let (join, mut edges) = (new_block(body, sample).block, Vec::<Destination>::new());
    for _ in 0..count {
        edges.push(match (body.below(8), edges.last()) {
            (0, _) => existing_block(body, join),
            (1, Some(other)) => existing_block(body, other.block),
            _ => detour(body, join),
        });
    }
    if body.chance(5) && body.has(Construct::UnreachableBlock) {
        // Nothing takes this edge, so its block is unreachable.
        detour(body, join);
    }
    // Blocks read best in the order that they run.
    let region = region(body);
    body.module().detach_block(join);
    body.module().insert_block_before(join, region, None);
    (edges, join)
}

/// A new block that goes on to `join`. Now and then it claims to be unreachable, or loops for ever.
fn detour(body: &mut dyn Generating, join: Block) -> Destination {
    let values = body.carried(0);
    let start = new_block(body, values);
    // If no edge gets to `join`, that is unreachable.
    let may_stop = body.has(Construct::UnreachableBlock);
    body.nested(start.block, true, |body, _| {
        if may_stop && body.allows(&UNREACHABLE) && body.chance(5) {
            body.terminate(&UNREACHABLE, &[]);
            return;
        }
        let loops = may_stop && body.chance(3);
        for _ in 0..if loops { body.below(3) } else { 0 } {
            let step = new_block(body, Values::new());
            let next = jump(body, step);
            body.enter(next);
        }
        let onward = existing_block(body, if loops { start.block } else { join });
        jump(body, onward);
    });
    start
}
