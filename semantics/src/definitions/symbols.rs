//! The symbols of definitions.
//!
//! Each use of a definition has its own copy of them, under the same names, while events and
//! mutable globals are known only by name.

use foldcheck_ir::{Attribute, Module, Op, SymbolTables, Trait};

use crate::{Program, Unsupported};

/// The attribute that holds the constant globals which an op names.
const CONSTANTS: &str = "foldcheck.constants";

impl Program<'_> {
    /// The function that defines `op`.
    pub fn definition(&self, op: Op) -> Option<Op> {
        self.link(op)?.ok()?.function
    }

    /// Whether `op` came with a definition, and is not the program's own.
    pub fn is_of_definition(&self, op: Op) -> bool {
        let outermost = self.module().ancestors(op).last();
        outermost.is_some_and(|root| self.links().roots.contains(&root))
    }

    /// Whether `symbol` is a constant global that definitions know by its contents.
    pub fn is_known_constant(&self, symbol: Op) -> bool {
        is_known_constant(self.module(), symbol)
    }
}

fn is_known_constant(module: &Module, symbol: Op) -> bool {
    let has_value = |name| (module.attr(symbol, name)).is_some_and(|own| own != Attribute::UNIT);
    module.def(symbol).is_some()
        && module.attr(symbol, "constant").is_some()
        && (has_value("initial_value") || has_value("value"))
}

/// Copies each constant global under `root` into the ops that name it. Where those are events,
/// they then match only if the contents do.
pub(super) fn attach_constants(module: &mut Module, root: Op) {
    let mut tables = SymbolTables::default();
    for op in Vec::from_iter(module.walk(root)) {
        let references = module.symbol_references(op).into_iter();
        let constants: Vec<Attribute> = references
            .flat_map(|reference| tables.candidates(module, op, reference))
            .filter(|&symbol| is_known_constant(module, symbol))
            .map(|symbol| module.attr_dictionary(symbol))
            .collect();
        if !constants.is_empty() {
            module.set_attr(op, CONSTANTS, module.context().array_attr(&constants));
        }
    }
}

/// Refuses a definition of `op` whose private state would be taken for a symbol of the program.
pub(super) fn check_private_globals(
    program: &Module,
    op: Op,
    definition: &Module,
) -> Result<(), Unsupported> {
    let is_private_state = |&symbol: &Op| {
        !definition.has_trait(symbol, Trait::Function)
            && !definition.is_public(symbol)
            && !is_known_constant(definition, symbol)
    };
    let is_taken = |&name: &&str| {
        (program.walk(program.root())).any(|own| program.symbol_name(own) == Some(name))
    };
    let globals = definition
        .child_ops(definition.root())
        .filter(is_private_state);
    match globals
        .filter_map(|global| definition.symbol_name(global))
        .find(is_taken)
    {
        Some(name) => Err(Unsupported::new(format!(
            "the meaning of {} uses a private @{name}, and the program has a symbol of that name",
            program.op_name(op)
        ))),
        None => Ok(()),
    }
}
