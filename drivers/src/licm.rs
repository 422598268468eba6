//! Loop-invariant code motion.

use foldcheck_ir::{InsertPoint, Module, Op, Rewriter, StepKind, Stopped, Trait, Value};

use crate::scope::{is_isolated, reachable_blocks};

/// Moves invariant ops out of the loops inside `root`, inner loops first.
///
/// A loop may run no times, so touching no memory is not enough: the op must also be speculatable.
/// A division that is safe only because the loop never reaches it stays where it is.
pub fn hoist_loop_invariants(rewriter: &mut Rewriter, root: Op) -> Result<(), Stopped> {
    let loops: Vec<_> = rewriter
        .walk_post_order(root)
        .filter(|&op| op != root && !is_isolated(rewriter, op))
        .filter_map(|op| Some((op, rewriter.def(op)?.loop_like?.regions)))
        .collect();
    for (looping, regions) in loops {
        for &index in regions {
            for block in reachable_blocks(rewriter, rewriter.regions(looping)[index]) {
                let mut next = rewriter.first_op(block);
                while let Some(op) = next {
                    next = rewriter.next_op(op);
                    if can_hoist(rewriter, op, looping) {
                        rewriter.move_op(op, InsertPoint::Before(looping));
                        rewriter.finish_step(StepKind::Driver, "hoist-invariant", op)?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn can_hoist(module: &Module, op: Op, looping: Op) -> bool {
    let is_invariant =
        |&value: &Value| !module.is_defined_in(looping, value) || module.is_defined_in(op, value);
    !module.has_trait(op, Trait::Terminator)
        && module.def(op).is_some_and(|def| def.parents.is_empty())
        && module
            .walk(op)
            .all(|inner| module.operands(inner).iter().all(is_invariant))
        && module.is_memory_effect_free(op)
        && module.is_speculatable(op)
}
