//! Merging blocks that do the same thing.

use foldcheck_ir::{
    Attribute, Block, Module, Op, OpKind, Region, Rewriter, StepKind, Stopped, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::scope::reachable_blocks;

/// A piece of a block's description. Equal descriptions mean equal behaviour.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind, Attribute, Option<Attribute>),
    Defines(Type),
    /// A value of the block itself, by the order of definition.
    Local(usize),
    Outer(Value),
    Successor(Block),
}

/// Describes a block that could be merged. One whose values are used outside it cannot be, since
/// those uses would see the values of the other block's runs too.
fn describe(module: &Module, block: Block) -> Option<Vec<Token>> {
    let results = module.ops(block).flat_map(|op| module.results(op));
    let defined = module.block_arguments(block).iter().copied().chain(results);
    let locals: FxHashMap<Value, usize> = defined.zip(0..).collect();
    let mut users = locals.keys().flat_map(|&value| module.users(value));
    if users.any(|user| module.parent_block(user) != Some(block))
        || module.ops(block).any(|op| !module.regions(op).is_empty())
    {
        return None;
    }
    let defines = |value| Token::Defines(module.value_type(value));
    let reads = |value: &Value| {
        locals
            .get(value)
            .map_or(Token::Outer(*value), |&index| Token::Local(index))
    };
    let mut tokens: Vec<Token> = module
        .block_arguments(block)
        .iter()
        .copied()
        .map(defines)
        .collect();
    for op in module.ops(block) {
        tokens.push(Token::Op(
            module.kind(op),
            module.attr_dictionary(op),
            module.unknown_properties(op),
        ));
        tokens.extend(module.operands(op).iter().map(reads));
        tokens.extend(module.successors(op).iter().copied().map(Token::Successor));
        tokens.extend(module.results(op).map(defines));
    }
    Some(tokens)
}

/// Goes from the exits backwards, since merging two blocks can make their predecessors equal.
pub(super) fn merge_identical_blocks(
    rewriter: &mut Rewriter,
    holder: Op,
    region: Region,
) -> Result<(), Stopped> {
    let mut seen: FxHashMap<Vec<Token>, Block> = FxHashMap::default();
    for &block in reachable_blocks(rewriter, region).iter().skip(1).rev() {
        let Some(description) = describe(rewriter, block) else {
            continue;
        };
        let twin = *seen.entry(description).or_insert(block);
        if twin == block {
            continue;
        }
        for (branch, successor) in rewriter.predecessors(block).collect::<Vec<_>>() {
            rewriter.set_successor(branch, successor, twin);
        }
        rewriter.erase_block(block);
        rewriter.finish_step(StepKind::Driver, "merge-identical-blocks", holder)?;
    }
    Ok(())
}
