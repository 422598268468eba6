//! What makes two ops do the same thing on the same operands.

use foldcheck_ir::{Attribute, Module, NamedAttrs, OPERAND_SEGMENT_SIZES, Op, OpKind, Types};

/// An op's name, attributes and types.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    /// A call has none, since it does what its callee does, whatever its dialect.
    name: Option<OpKind>,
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
        let (name, attributes) = match module.callee(op) {
            Some(_) => (None, call_attributes(module, op)),
            None => (Some(module.kind(op)), module.attr_dictionary(op)),
        };
        Signature {
            name,
            attributes,
            properties: module.unknown_properties(op),
            types: values.into_iter().map(Some).chain(arguments).collect(),
            regions: module.regions(op).len(),
        }
    }
}

/// A call passes all its operands, so it does not matter how it groups them.
fn call_attributes(module: &Module, op: Op) -> Attribute {
    let mut entries = NamedAttrs::from_slice(module.attrs(op));
    entries.retain(|entry| module.context().ident_str(entry.name) != OPERAND_SEGMENT_SIZES);
    module.context().dictionary_attr(&entries)
}
