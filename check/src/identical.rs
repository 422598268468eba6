//! Tells whether two sides are the same code, which needs no knowledge of what it means.

use foldcheck_ir::{Block, Module, Op, Value};
use foldcheck_semantics::Signature;
use rustc_hash::FxHashMap;

use crate::checker::Sides;

/// Whether the functions, and all that they call, differ at most in their own two names.
pub(crate) fn are_identical([(before, old), (after, new)]: &Sides<'_>) -> bool {
    let (before, after) = (before.module(), after.module());
    let is_same_op = |(&old, &new)| Signature::of(before, old) == Signature::of(after, new);
    old.len() == new.len()
        && old.iter().zip(new).skip(1).all(is_same_op)
        && wiring(before, old) == wiring(after, new)
}

/// How `ops` are connected, with blocks and values numbered as they are first met.
fn wiring(module: &Module, ops: &[Op]) -> Vec<Vec<usize>> {
    #[derive(PartialEq, Eq, Hash)]
    enum Node {
        Block(Block),
        Value(Value),
    }
    let mut numbers = FxHashMap::default();
    let mut lists = Vec::new();
    let mut add = |nodes: &mut dyn Iterator<Item = Node>| {
        let number = |node| {
            let next = numbers.len();
            *numbers.entry(node).or_insert(next)
        };
        lists.push(nodes.map(number).collect());
    };
    for &op in ops {
        let blocks = module.successors(op).iter().copied();
        add(&mut blocks.chain(module.parent_block(op)).map(Node::Block));
        let values = module.operands(op).iter().copied();
        add(&mut values.chain(module.results(op)).map(Node::Value));
        for &region in module.regions(op) {
            add(&mut module.blocks(region).map(Node::Block));
            for block in module.blocks(region) {
                add(&mut module
                    .block_arguments(block)
                    .iter()
                    .copied()
                    .map(Node::Value));
            }
        }
    }
    lists
}
