//! IR in which ops use their own results, or each other's in a circle.

use arbitrary::Unstructured;
use foldcheck_dialects::ub;
use foldcheck_ir::{Block, CloneMap, InsertPoint, Module, Op, Value};

use crate::probe;

/// Copies the plain ops at the start of `function` to where dominance is not asked for, a graph
/// region or an unreachable block, and rewires their operands at random. Neither ever runs.
pub fn add(module: &mut Module, function: Op, bytes: &mut Unstructured<'_>) {
    let context = module.context().clone();
    let state = |def| context.state(def);
    let body = module.regions(function)[0];
    let entry = module.entry_block(body).expect("the function has a body");
    let originals: Vec<Op> = module
        .ops(entry)
        .filter(|&op| module.regions(op).is_empty() && module.next_op(op).is_some())
        .collect();
    let is_graph = bytes.arbitrary().unwrap_or(true);
    let region = if is_graph {
        module.create_region()
    } else {
        body
    };
    let block = module.append_new_block(region, &[]);
    let mut map = CloneMap::default();
    for op in originals {
        let copy = module.clone_op(op, &mut map);
        module.insert_op(copy, InsertPoint::End(block));
    }
    let mut results = rewire(module, block, bytes);
    results.retain(|_| bytes.ratio(1, 2).unwrap_or(true));
    module.create_op_at(
        InsertPoint::End(block),
        state(&probe::SINK).operands(&results),
    );
    if is_graph {
        let terminator = module.last_op(entry).expect("the block has a terminator");
        module.create_op_at(
            InsertPoint::Before(terminator),
            state(&probe::GRAPH).region(region),
        );
    } else {
        module.create_op_at(InsertPoint::End(block), state(&ub::UNREACHABLE));
    }
}

/// Points about half the operands in `block` at any of its results of that type, which it gives.
fn rewire(module: &mut Module, block: Block, bytes: &mut Unstructured<'_>) -> Vec<Value> {
    let results: Vec<Value> = module
        .ops(block)
        .flat_map(|op| module.results(op))
        .collect();
    for op in module.ops(block).collect::<Vec<_>>() {
        for (index, ty) in module.operand_types(op).into_iter().enumerate() {
            let fitting: Vec<Value> = results
                .iter()
                .copied()
                .filter(|&each| module.value_type(each) == ty)
                .collect();
            if let (Ok(true), Ok(&value)) = (bytes.ratio(1, 2), bytes.choose(&fitting)) {
                module.set_operand(op, index, value);
            }
        }
    }
    results
}
