//! Block arguments, and the operands that branches pass to them.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_ir::{Block, Module, Op, Region, Rewriter, StepKind, Stopped, Value, Values};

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

/// For some blocks with known inputs, whether each argument stays.
pub(super) type Kept = BTreeMap<Block, Vec<bool>>;

/// Removes the other arguments from those blocks, and from the branches to them.
pub(super) fn retain_arguments(rewriter: &mut Rewriter, kept: &Kept) {
    let retained = |values: &[Value], keep: &[bool]| -> Values {
        let flagged = values.iter().zip(keep);
        flagged
            .filter_map(|(&value, &keep)| keep.then_some(value))
            .collect()
    };
    let edges = kept.keys().flat_map(|&block| rewriter.predecessors(block));
    for branch in edges.map(|(branch, _)| branch).collect::<BTreeSet<_>>() {
        let mut passed = rewriter
            .passed_operands(branch)
            .expect("the inputs are known");
        for (values, block) in passed.iter_mut().zip(rewriter.successors(branch)) {
            if let Some(keep) = kept.get(block) {
                *values = retained(values, keep);
            }
        }
        rewriter.set_passed_operands(branch, &passed);
    }
    for (&block, keep) in kept {
        rewriter.set_block_arguments(block, &retained(rewriter.block_arguments(block), keep));
    }
}

/// Replaces each argument that only ever receives one value by that value. Every block must be
/// reachable, or the value might not dominate it.
pub(super) fn drop_uniform_arguments(
    rewriter: &mut Rewriter,
    holder: Op,
    region: Region,
) -> Result<(), Stopped> {
    let mut kept = Kept::new();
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
            kept.insert(block, keep);
        }
    }
    if kept.is_empty() {
        return Ok(());
    }
    retain_arguments(rewriter, &kept);
    rewriter.finish_step(StepKind::Driver, "drop-uniform-arguments", holder)
}

fn only_input(module: &Module, block: Block, index: usize) -> Option<Value> {
    let argument = module.block_arguments(block)[index];
    let mut others = inputs(module, block, index).filter(|&input| input != argument);
    let first = others.next()?;
    let fits = module.value_type(first) == module.value_type(argument);
    (fits && others.all(|input| input == first)).then_some(first)
}
