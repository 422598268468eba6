//! Which release of MLIR a file of patterns is written for.

use foldcheck_dialects::pdl;
use foldcheck_ir::{Module, Op, Release};

/// The op and the properties that a `pdl.operation` names, each with the first release to have it.
pub(crate) fn requirements(module: &Module, operation: Op) -> Vec<(String, Release)> {
    let context = module.context();
    let def =
        pdl::op_name(module, operation).and_then(|name| context.op_def(context.op_kind(name)));
    let Some(def) = def else {
        return Vec::new();
    };
    let properties = pdl::named_attributes(module, operation)
        .into_iter()
        .filter_map(|(name, _)| {
            Some((
                format!("`{name}` on {}", def.name),
                def.property_named(name)?.since,
            ))
        });
    [(def.name.to_owned(), def.since)]
        .into_iter()
        .chain(properties)
        .collect()
}

/// The first release that has all that the patterns name.
pub(crate) fn earliest(module: &Module) -> Release {
    let operations = module
        .walk(module.root())
        .filter(|&op| module.is(op, &pdl::OPERATION));
    let needed = operations.flat_map(|operation| requirements(module, operation));
    needed.map(|(_, since)| since).max().unwrap_or_default()
}
