//! The families of programs on views and on allocations.

mod allocations;
mod views;

pub(crate) use allocations::{atomic_update, constant_global, temporary};
pub(crate) use views::{alias, used_view, view};

use crate::writing::{
    Family, Ty, Writer, buffer, buffer_beside, copy, index_within, size_of, statement,
};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "views",
        dialects: &["memref"],
        recipes: &[
            (14, used_view),
            (2, statement),
            (2, any_copy),
            (2, dimension),
            (3, views::metadata),
            (1, views::pointer_distance),
            (1, views::strided_argument),
            (1, views::bytes),
        ],
        length: (1, 3),
    },
    Family {
        name: "allocations",
        dialects: &["memref"],
        recipes: &[
            (3, temporary),
            (4, |w| crate::scf::recipes::around(w, &|| temporary(w))),
            (10, allocations::variable),
            (2, allocations::reallocation),
            (2, allocations::scope),
            (2, allocations::mapped_layout),
            (2, atomic_update),
            (1, allocations::generic_atomic_update),
            (3, allocations::branches),
            (3, crate::scf::recipes::chosen_buffer),
            (3, crate::scf::recipes::counted_loop),
            (1, crate::scf::recipes::conditional),
            (2, used_view),
            (2, statement),
            (1, any_copy),
        ],
        length: (1, 2),
    },
];

fn any_copy(w: &Writer) -> Option<()> {
    let one = alias(w, &buffer(w));
    let other = buffer_beside(w, &one);
    let (source, target) = w.one_of([(&one, &other), (&other, &one)]);
    copy(w, source, target);
    Some(())
}

/// A size or the rank of a memref, as a result.
fn dimension(w: &Writer) -> Option<()> {
    let source = view(w, &buffer(w)).filter(|view| view.ty.rank() > 0)?;
    let (ty, last) = (&source.ty, source.ty.rank() as i64 - 1);
    match w.below(6) {
        0 => w.value(&Ty::INDEX, format!("memref.rank {source} : {ty}")),
        1 => w.value(
            &Ty::INDEX,
            format!("memref.dim {source}, {} : {ty}", index_within(w, 0, last)),
        ),
        _ => size_of(w, &source, w.below(ty.rank())),
    };
    Some(())
}
