//! Structural equality: whether two pieces of IR are the same but for the names of their values
//! and blocks. It needs no knowledge of what any op means.

use foldcheck_ir::{Block, Module, Op, Value};
use rustc_hash::FxHashMap;

/// Whether two ops have the same name, attributes and properties.
pub(crate) fn is_same_op([old, new]: [&Module; 2], [op, other]: [Op; 2]) -> bool {
    old.kind(op) == new.kind(other)
        && old.attr_dictionary(op) == new.attr_dictionary(other)
        && old.unknown_properties(op) == new.unknown_properties(other)
}

/// Whether two lists of ops, each in the order of a walk, are the same op for op and are connected
/// in the same way. The name and attributes of the first op are left to the caller. An op that uses
/// a value from outside its list equals nothing.
pub(crate) fn are_equivalent(
    modules: [&Module; 2],
    old: impl IntoIterator<Item = Op>,
    new: impl IntoIterator<Item = Op>,
) -> bool {
    let mut pairs = Vec::new();
    all_paired(old, new, |op, other| {
        pairs.push((op, other));
        pairs.len() == 1 || is_same_op(modules, [op, other])
    }) && are_connected_alike(modules, &pairs)
}

/// Whether paired ops sit in paired blocks, use paired values and branch to paired blocks.
fn are_connected_alike([old, new]: [&Module; 2], pairs: &[(Op, Op)]) -> bool {
    let mut values: FxHashMap<Value, Value> = FxHashMap::default();
    let mut blocks: FxHashMap<Block, Block> = FxHashMap::default();
    let mut pair_values = |own: Value, other: Value| {
        values.insert(own, other);
        old.value_type(own) == new.value_type(other)
    };
    let define_alike = pairs.iter().all(|&(op, other)| {
        all_paired(old.results(op), new.results(other), &mut pair_values)
            && all_paired(old.regions(op), new.regions(other), |&own, &other| {
                all_paired(old.blocks(own), new.blocks(other), |own, other| {
                    blocks.insert(own, other);
                    let arguments = (old.block_arguments(own), new.block_arguments(other));
                    all_paired(arguments.0, arguments.1, |&own, &other| {
                        pair_values(own, other)
                    })
                })
            })
    });
    define_alike
        && pairs.iter().all(|&(op, other)| {
            // The outermost ops sit in blocks that have no partner.
            let home = old.parent_block(op).and_then(|own| blocks.get(&own));
            home.is_none_or(|&home| new.parent_block(other) == Some(home))
                && all_paired(old.successors(op), new.successors(other), |own, other| {
                    blocks.get(own) == Some(other)
                })
                && all_paired(old.operands(op), new.operands(other), |own, other| {
                    values.get(own) == Some(other)
                })
        })
}

/// Whether two lists are equally long, and `holds` at each position.
fn all_paired<T>(
    first: impl IntoIterator<Item = T>,
    second: impl IntoIterator<Item = T>,
    mut holds: impl FnMut(T, T) -> bool,
) -> bool {
    let mut second = second.into_iter();
    let mut first = first.into_iter();
    first.all(|own| second.next().is_some_and(|other| holds(own, other))) && second.next().is_none()
}
