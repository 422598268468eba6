//! What makes two ops do the same thing on the same operands.

use foldcheck_ir::{
    Attribute, Module, NamedAttrs, OPERAND_SEGMENT_SIZES, Op, OpKind, PropertyDef, Trait, Type,
    Types,
};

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
    /// What makes two elementwise ops do the same to each element, whatever their shapes. `op` counts
    /// as an `original`, of which it may be the lowering. Any other op has its whole signature.
    pub(crate) fn of_elements(module: &Module, op: Op, original: OpKind) -> Signature {
        let context = module.context();
        let elementwise = context
            .op_def(original)
            .filter(|def| def.has_trait(Trait::Elementwise));
        let (Some(def), Some(own)) = (elementwise, module.def(op)) else {
            return Signature::of(module, op);
        };
        let value = |wanted: &PropertyDef| {
            let has_keyword = wanted.keyword.is_some_and(|keyword| !keyword.is_empty());
            let is_same = |own: &&PropertyDef| {
                own.name == wanted.name || has_keyword && own.keyword == wanted.keyword
            };
            let own = own.properties.iter().find(is_same);
            match (wanted.enum_def(), own) {
                (Some(_), own) => {
                    context.i64_attr(Type::I64, own.map_or(0, |own| module.flags(op, own)) as i64)
                }
                (None, own) => {
                    context.array_attr(own.and_then(|own| module.attr(op, own.name)).as_slice())
                }
            }
        };
        let elements = |types: Types| {
            Some(
                types
                    .into_iter()
                    .map(|ty| context.element_type(ty))
                    .collect(),
            )
        };
        // Results whose types follow from the rest say nothing more, and a lowering may pack them.
        let follow = def.results.iter().all(|result| result.relation.is_some());
        let results = if follow {
            Types::new()
        } else {
            module.result_types(op)
        };
        Signature {
            name: Some(original),
            attributes: context.array_attr(&Vec::from_iter(def.properties.iter().map(value))),
            properties: None,
            types: vec![elements(module.operand_types(op)), elements(results)],
            regions: 0,
        }
    }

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

/// A call passes all its operands, so it does not matter how it groups them. Nor do the notes
/// that analyses leave under a leading `_`.
fn call_attributes(module: &Module, op: Op) -> Attribute {
    let mut entries = NamedAttrs::from_slice(module.attrs(op));
    entries.retain(|entry| {
        let name = module.context().ident_str(entry.name);
        name != OPERAND_SEGMENT_SIZES && !name.starts_with('_')
    });
    module.context().dictionary_attr(&entries)
}
