//! What an op names outside itself: symbols and resources, wherever they stand in its attributes
//! and types.
//!
//! An attribute or type of an unknown dialect is kept as text, so that text is searched. The search
//! may find a name that the dialect does not mean as one, but it misses none.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::parser::{is_name_byte, symbol_references_in};
use crate::{AttrKind, Attribute, Ident, Location, Module, Op, TypeKind};

/// A part of an attribute or type that may name something.
enum Leaf<'a> {
    SymbolRef(Attribute),
    Text(&'a str),
}

impl Module {
    /// The symbol references among the attributes of `op` and the types of the values it defines.
    pub fn symbol_references(&self, op: Op) -> SmallVec<[Attribute; 2]> {
        let mut found = SmallVec::new();
        self.visit_leaves(op, |leaf| match leaf {
            Leaf::SymbolRef(reference) => found.push(reference),
            Leaf::Text(text) => found.extend(symbol_references_in(self.context(), text)),
        });
        found
    }

    /// Every name in the symbol references of `ops`.
    pub fn referenced_symbols(&self, ops: impl Iterator<Item = Op>) -> FxHashSet<&str> {
        let context = self.context();
        ops.flat_map(|op| self.symbol_references(op))
            .flat_map(|reference| context.symbol_path(reference))
            .map(|&name| context.ident_str(name))
            .collect()
    }

    /// Whether the key of a resource is a word in some attribute or type of `op` whose dialect is
    /// unknown. A plain `dense_resource` does not count, since that attribute holds its data.
    pub fn mentions_resource(&self, op: Op, key: &str) -> bool {
        let mut is_mentioned = false;
        self.visit_leaves(op, |leaf| {
            let Leaf::Text(text) = leaf else { return };
            let is_boundary = |byte: Option<u8>| !byte.is_some_and(is_name_byte);
            // A key with special characters is spelled with escapes, so any escape may be it.
            is_mentioned |= text.contains('\\') && !key.bytes().all(is_name_byte)
                || text.match_indices(key).any(|(at, _)| {
                    is_boundary(text[..at].bytes().next_back())
                        && is_boundary(text[at + key.len()..].bytes().next())
                });
        });
        is_mentioned
    }

    /// The dialect resources of the file, in the order in which they are written.
    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    fn visit_leaves<'a>(&'a self, op: Op, mut visit: impl FnMut(Leaf<'a>)) {
        let context = self.context();
        let blocks = self.regions(op).iter().flat_map(|&each| self.blocks(each));
        let values = blocks.flat_map(|block| self.block_arguments(block).iter().copied());
        let values = values.chain(self.results(op));
        let mut types: SmallVec<[_; 8]> = values.map(|value| self.value_type(value)).collect();
        let mut attributes: SmallVec<[_; 8]> = self.attrs(op).iter().map(|e| e.value).collect();
        attributes.extend(self.unknown_properties(op));
        // The parser's limit on the expansion of aliases bounds this walk.
        loop {
            if let Some(ty) = types.pop() {
                match context.type_kind(ty) {
                    TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) => {}
                    TypeKind::None | TypeKind::Token => {}
                    TypeKind::Function { inputs, results } => {
                        types.extend(inputs.iter().chain(results).copied())
                    }
                    TypeKind::Complex(element) | TypeKind::Vector { element, .. } => {
                        types.push(*element)
                    }
                    TypeKind::Tuple(elements) => types.extend_from_slice(elements),
                    TypeKind::Tensor {
                        element, encoding, ..
                    } => {
                        types.push(*element);
                        attributes.extend(*encoding);
                    }
                    TypeKind::MemRef {
                        element,
                        layout,
                        memory_space,
                        ..
                    } => {
                        types.push(*element);
                        attributes.extend(layout.iter().chain(memory_space).copied());
                    }
                    TypeKind::Dialect { parameters, .. } => {
                        attributes.extend_from_slice(parameters)
                    }
                    TypeKind::Opaque { body, .. } => visit(Leaf::Text(body)),
                }
            } else if let Some(attr) = attributes.pop() {
                types.extend(context.attr_type(attr));
                match context.attr_kind(attr) {
                    AttrKind::SymbolRef(_) => visit(Leaf::SymbolRef(attr)),
                    AttrKind::Opaque { body, .. } => visit(Leaf::Text(body)),
                    AttrKind::Type(ty) => types.push(*ty),
                    AttrKind::Dictionary(entries) => {
                        attributes.extend(entries.iter().map(|entry| entry.value))
                    }
                    AttrKind::Array(parameters) | AttrKind::Dialect { parameters, .. } => {
                        attributes.extend_from_slice(parameters)
                    }
                    AttrKind::Distinct { referenced, .. } => attributes.push(*referenced),
                    AttrKind::Location(Location::Fused { metadata, .. }) => {
                        attributes.extend(*metadata)
                    }
                    _ => {}
                }
            } else {
                return;
            }
        }
    }
}

/// An entry of a `dialect_resources` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub dialect: Ident,
    pub key: Ident,
    /// A string attribute, or a boolean.
    pub data: Attribute,
}
