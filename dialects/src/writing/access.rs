//! Loads, stores and copies that stay in bounds.

use super::{Kind, Layout, Ty, Var, Writer, buffer, combine, indices, new_buffer, operand};

/// Reads any cell.
pub fn load(w: &Writer, source: &Var) -> Var {
    let text = format!(
        "memref.load {source}[{}] : {}",
        indices(w, &source.ty),
        source.ty
    );
    w.value(&source.ty.element_type(), text)
}

/// Writes any cell.
pub fn store(w: &Writer, value: &Var, target: &Var) {
    w.op(format!(
        "memref.store {value}, {target}[{}] : {}",
        indices(w, &target.ty),
        target.ty
    ));
}

/// A scalar of the program's usual element type.
pub fn scalar(w: &Writer) -> Var {
    operand(w, &Ty::scalar(w.settings.element))
}

/// A function of `inputs`, or any scalar if there are none.
pub fn computed(w: &Writer, inputs: &[Var]) -> Var {
    if inputs.is_empty() {
        scalar(w)
    } else {
        combine(w, inputs)
    }
}

/// The recipe that stores a function of up to two cells.
pub fn statement(w: &Writer) -> Option<()> {
    let loaded = Vec::from_iter((0..w.one_of([0, 1, 1, 1, 2])).map(|_| load(w, &buffer(w))));
    store(w, &computed(w, &loaded), &buffer(w));
    Some(())
}

/// Makes a scalar observable. In the function's body it is returned, and in a region stored.
pub fn keep(w: &Writer, value: &Var) {
    match w.depth() {
        0 => w.observe(value),
        _ => store(w, value, &buffer(w)),
    }
}

/// A memref with the sizes of `other` that shares no cell with it.
pub fn buffer_beside(w: &Writer, other: &Var) -> Var {
    let fits = |value: &Var| {
        let ty = &value.ty;
        ty.kind == Kind::MemRef
            && ty.element == other.ty.element
            && ty.shape() == other.ty.shape()
            && !value.may_alias(other)
    };
    let found = w.find(fits).filter(|_| w.chance(75));
    found.unwrap_or_else(|| {
        new_buffer(
            w,
            &Ty {
                layout: Layout::Identity,
                ..other.ty.clone()
            },
        )
    })
}

/// Copies between memrefs that have the same sizes and do not overlap.
pub fn copy(w: &Writer, source: &Var, target: &Var) {
    w.op(format!(
        "memref.copy {source}, {target} : {} to {}",
        source.ty, target.ty
    ));
}
