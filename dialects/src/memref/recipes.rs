//! Recipes for programs that read and write buffers.

use crate::writing::{Family, Writer, buffer, combine, indices};

pub(super) const FAMILIES: &[Family] = &[Family {
    name: "views",
    dialects: &["memref"],
    recipes: &[(1, statement)],
    length: (1, 3),
}];

/// Loads a cell, and stores a function of it.
fn statement(w: &Writer) -> Option<()> {
    let (source, target) = (buffer(w), buffer(w));
    let load = format!(
        "memref.load {source}[{}] : {}",
        indices(w, &source.ty),
        source.ty
    );
    let value = combine(w, &[w.value(&source.ty.element_type(), load)]);
    w.op(format!(
        "memref.store {value}, {target}[{}] : {}",
        indices(w, &target.ty),
        target.ty
    ));
    Some(())
}
