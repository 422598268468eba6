//! Cuts a run of ops out of a large function, in time that is linear in its size.

use std::ops::Range;

use foldcheck_ir::{Block, CloneMap, InsertPoint, Op, OpState, Rewriter, Trait, Value};

use crate::specimen::Specimen;

/// An op that holds more than one part in this many of the function gives way to the ops in it.
const LARGEST_PIECE: usize = 8;

/// The first, second and middle half of a function, each as a function of its own, where that is
/// valid. A few ops that stand together are whole in one of them.
pub fn halves(specimen: &Specimen) -> impl Iterator<Item = Specimen> {
    let pieces = pieces(specimen);
    let quarter = pieces.len().div_ceil(4);
    let ranges = [0..2, 2..4, 1..3].map(|Range { start, end }| {
        (start * quarter).min(pieces.len())..(end * quarter).min(pieces.len())
    });
    (ranges.into_iter()).filter_map(move |range| window(specimen, &pieces[range]))
}

/// The ops of `main` that are small enough to be taken whole, in printed order.
fn pieces(specimen: &Specimen) -> Vec<Op> {
    let module = &specimen.module;
    let limit = module.walk(specimen.main).count() / LARGEST_PIECE;
    let (mut pieces, mut pending) = (Vec::new(), vec![specimen.main]);
    while let Some(op) = pending.pop() {
        if module.walk(op).nth(limit.max(1)).is_some() {
            pending.extend(Vec::from_iter(module.child_ops(op)).into_iter().rev());
        } else if !module.has_trait(op, Trait::Terminator)
            && !module.has_trait(op, Trait::ConstantLike)
        {
            pieces.push(op);
        }
    }
    pieces
}

/// `main` as one block of `ops`. What they take from elsewhere is passed in, unless it is a constant,
/// and what is used elsewhere is returned.
fn window(original: &Specimen, ops: &[Op]) -> Option<Specimen> {
    let (old, mut specimen) = (&original.module, original.clone());
    let return_kind = old.kind(*original.returns().first()?);
    let module = &mut specimen.module;
    let body = module.regions(original.main)[0];
    let old_blocks: Vec<Block> = module.blocks(body).collect();
    let entry = module.append_new_block(body, &[]);
    let mut map = CloneMap::default();
    let inside = rustc_hash::FxHashSet::from_iter(ops.iter().flat_map(|&op| old.walk(op)));
    for &op in ops {
        for &used in old.walk(op).flat_map(|inner| old.operands(inner)) {
            if old.is_defined_in(op, used) || map.values.contains_key(&used) {
                continue;
            }
            match (old.defining_op(used)).filter(|&op| old.has_trait(op, Trait::ConstantLike)) {
                Some(constant) => {
                    let copy = module.clone_op(constant, &mut map);
                    module.insert_op(copy, InsertPoint::End(entry));
                }
                None => {
                    let argument = module.add_block_argument(entry, old.value_type(used));
                    map.values.insert(used, argument);
                }
            }
        }
        let copy = module.clone_op(op, &mut map);
        module.insert_op(copy, InsertPoint::End(entry));
    }
    let outside = old.walk(original.main).filter(|op| !inside.contains(op));
    let used_outside = rustc_hash::FxHashSet::from_iter(outside.flat_map(|op| old.operands(op)));
    let results = ops.iter().flat_map(|&op| old.results(op));
    let results: Vec<Value> = (results.filter(|result| used_outside.contains(result)))
        .map(|result| map.values[&result])
        .collect();
    let state = OpState::new(return_kind).operands(&results);
    module.create_op_at(InsertPoint::End(entry), state);
    for block in old_blocks {
        Rewriter::new(module).erase_block(block);
    }
    specimen.update_signature();
    specimen.is_valid().then(|| specimen.tidy())
}
