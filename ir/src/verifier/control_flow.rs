//! Whether control goes where it may, with values of the types that are expected there.

use super::Check;
use crate::{Module, Op, OpDef, Trait, Types, Value};

/// The rules that hold for the branches and regions of any op, known or not.
pub(super) fn check_edges(module: &Module, op: Op) -> Check {
    for &successor in module.successors(op) {
        if module.next_op(op).is_some() {
            return Err("has successors, so it must be last in its block".into());
        }
        if module.block_region(successor) != module.parent_region(op) {
            return Err("branches to a block that is not in its region".into());
        }
    }
    let mut entries = module
        .regions(op)
        .iter()
        .filter_map(|&region| module.entry_block(region));
    if entries.any(|entry| module.predecessors(entry).len() > 0) {
        return Err("has a region whose entry block is branched to".into());
    }
    Ok(())
}

fn check_passed(
    module: &Module,
    passed: &[Value],
    expected: &[crate::Type],
    target: impl FnOnce() -> String,
) -> Check {
    let (context, passed) = (module.context(), module.types_of(passed));
    if *passed == *expected {
        return Ok(());
    }
    Err(format!(
        "passes ({}) to {}, which must receive ({})",
        context.display_types(&passed),
        target(),
        context.display_types(expected)
    ))
}

pub(super) fn check_branch(module: &Module, op: Op, def: &OpDef) -> Check {
    if def.branch.is_none() {
        return Ok(());
    }
    for (index, &successor) in module.successors(op).iter().enumerate() {
        let passed = module
            .successor_operands(op, index)
            .ok_or_else(|| format!("lacks the operands of successor #{index}"))?;
        check_passed(module, passed, &module.argument_types(successor), || {
            format!("successor #{index}")
        })?;
    }
    Ok(())
}

pub(super) fn check_region_branch(module: &Module, op: Op, def: &OpDef) -> Check {
    let Some(interface) = def.region_branch else {
        return Ok(());
    };
    let last_ops = module
        .child_blocks(op)
        .flat_map(|block| module.last_op(block));
    let exits = last_ops.filter(|&last| {
        module.has_trait(last, Trait::Terminator) && module.successors(last).is_empty()
    });
    for from in std::iter::once(op).chain(exits) {
        for edge in (interface.edges)(module, op, from, &[]) {
            let inputs: Types = match edge.target {
                Some(index) => module.types_of(module.entry_arguments(module.regions(op)[index])),
                None => module.result_types(op),
            };
            let passed = module.operands(from).get(edge.operands).unwrap_or_default();
            let target = || {
                edge.target
                    .map_or_else(|| "its results".into(), |index| format!("region #{index}"))
            };
            check_passed(
                module,
                passed,
                inputs.get(edge.first_input..).unwrap_or_default(),
                target,
            )?;
        }
    }
    Ok(())
}
