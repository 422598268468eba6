//! What makes two ops do the same thing on the same operands.

use foldcheck_ir::{Attribute, Module, Op, OpKind, Types};

/// An op's name, attributes and types.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    name: OpKind,
    attributes: Attribute,
    properties: Option<Attribute>,
    /// Operands, results, then the arguments of each region and of each successor.
    types: Vec<Option<Types>>,
    regions: usize,
}

impl Signature {
    pub fn of(module: &Module, op: Op) -> Signature {
        let entries = module
            .regions(op)
            .iter()
            .map(|&region| module.entry_block(region));
        let blocks = entries.chain(module.successors(op).iter().copied().map(Some));
        let arguments = blocks.map(|block| Some(module.types_of(module.block_arguments(block?))));
        let values = [module.operand_types(op), module.result_types(op)];
        Signature {
            name: module.kind(op),
            attributes: module.attr_dictionary(op),
            properties: module.unknown_properties(op),
            types: values.into_iter().map(Some).chain(arguments).collect(),
            regions: module.regions(op).len(),
        }
    }
}
