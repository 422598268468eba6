//! Block arguments, and the operands that branches pass to them.

use foldcheck_ir::{Block, Module, Op, Region, Rewriter, StepKind, Stopped, Value};

use crate::Values;

/// Whether the arguments of a block come from known branches alone, so that they can change.
pub(super) fn has_known_inputs(module: &Module, block: Block) -> bool {
    let count = module.block_arguments(block).len();
    let is_entry = module
        .block_region(block)
        .and_then(|region| module.entry_block(region))
        == Some(block);
    let passes_all = |(branch, successor)| {
        module
            .successor_operands(branch, successor)
            .is_some_and(|passed| passed.len() == count)
    };
    !is_entry && module.predecessors(block).all(passes_all)
}

/// What each branch passes to one argument of a block with known inputs.
pub(super) fn inputs(module: &Module, block: Block, index: usize) -> impl Iterator<Item = Value> {
    module
        .predecessors(block)
        .filter_map(move |(branch, successor)| {
            Some(module.successor_operands(branch, successor)?[index])
        })
}

/// Removes the arguments for which `keep` is false from a block with known inputs, and from the
/// branches to it.
pub(super) fn retain_arguments(rewriter: &mut Rewriter, block: Block, keep: &[bool]) {
    let kept = |values: &[Value]| -> Values {
        let flagged = values.iter().zip(keep);
        flagged
            .filter_map(|(&value, &keep)| keep.then_some(value))
            .collect()
    };
    for (branch, successor) in rewriter.predecessors(block).collect::<Vec<_>>() {
        let passed = kept(
            rewriter
                .successor_operands(branch, successor)
                .unwrap_or_default(),
        );
        rewriter.set_successor_operands(branch, successor, &passed);
    }
    rewriter.set_block_arguments(block, &kept(rewriter.block_arguments(block)));
}

/// Replaces each argument that only ever receives one value by that value. Every block must be
/// reachable, or the value might not dominate it.
pub(super) fn drop_uniform_arguments(
    rewriter: &mut Rewriter,
    holder: Op,
    region: Region,
) -> Result<(), Stopped> {
    for block in crate::scope::reachable_blocks(rewriter, region) {
        if !has_known_inputs(rewriter, block) {
            continue;
        }
        let mut keep = vec![true; rewriter.block_arguments(block).len()];
        for (index, keep) in keep.iter_mut().enumerate() {
            let argument = rewriter.block_arguments(block)[index];
            if let Some(value) = only_input(rewriter, block, index) {
                rewriter.replace_all_uses(argument, value);
                *keep = false;
            }
        }
        if keep.contains(&false) {
            retain_arguments(rewriter, block, &keep);
            rewriter.finish_step(StepKind::Driver, "drop-uniform-arguments", holder)?;
        }
    }
    Ok(())
}

fn only_input(module: &Module, block: Block, index: usize) -> Option<Value> {
    let argument = module.block_arguments(block)[index];
    let mut others = inputs(module, block, index).filter(|&input| input != argument);
    let first = others.next()?;
    let fits = module.value_type(first) == module.value_type(argument);
    (fits && others.all(|input| input == first)).then_some(first)
}
