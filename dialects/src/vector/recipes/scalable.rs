//! Recipes for scalable vectors, whose scalable sizes are dynamic extents.

use super::rearrange::{
    bitcast, broadcast, extract, extract_strided_slice, insert, interleave, shape_cast, transpose,
};
use super::reductions::reduction;
use crate::writing::{Kind::Vector, *};

/// The recipes that keep track of which sizes are scalable.
const LINKS: &[(u32, Recipe)] = &[
    (5, extract),
    (2, insert),
    (4, broadcast),
    (5, shape_cast),
    (4, transpose),
    (3, extract_strided_slice),
    (1, bitcast),
    (1, interleave),
    (2, part),
    (2, reduction),
    (2, |w| elementwise(w, Vector)),
];

/// A scalable vector or mask, and a few ops on it.
pub(super) fn chain(w: &Writer) -> Option<()> {
    let size = |_| Extent::fixed(w.one_of([1, 1, 2, 2, 4]));
    let mut ty = Ty::new(
        Vector,
        (0..w.one_of([1, 2, 2, 3])).map(size),
        w.settings.element,
    );
    let last = ty.rank() - 1;
    ty.sizes[w.one_of([last, last, w.below(last)])].is_dynamic = true;
    match w.below(5) {
        0 | 1 => scalable_mask(w, &with_element(&ty, "i1"))?,
        2 => link(
            w,
            &ty,
            format!(
                "vector.broadcast {} : {} to {ty}",
                operand(w, &ty.element_type()),
                ty.element
            ),
        )?,
        _ => drop(operand(w, &ty)),
    }
    (0..=w.below(3)).try_for_each(|_| w.draw(LINKS))
}

fn scalable_mask(w: &Writer, ty: &Ty) -> Option<()> {
    if w.chance(30) {
        let end = |size: &Extent| {
            if size.is_dynamic {
                size.value
            } else {
                w.between(1, size.value)
            }
        };
        return link(
            w,
            ty,
            format!(
                "vector.constant_mask [{}] : {ty}",
                list(ty.sizes.iter().map(end))
            ),
        );
    }
    let end = |size: &Extent| {
        let end = index(
            w,
            w.one_of([size.value, size.value, w.between(0, size.value + 1)]),
        );
        if !w.chance(if size.is_dynamic { 60 } else { 10 }) {
            return end;
        }
        let scale = w.value(&Ty::INDEX, "vector.vscale");
        w.value(&Ty::INDEX, format!("arith.muli {scale}, {end} : index"))
    };
    link(
        w,
        ty,
        format!(
            "vector.create_mask {} : {ty}",
            list(ty.sizes.iter().map(end))
        ),
    )
}

/// Takes or replaces one of the equal parts of a vector.
fn part(w: &Writer) -> Option<()> {
    let whole = current(w, Vector, 1..=1).filter(|whole| !whole.ty.is_static())?;
    let (ty, parts) = (&whole.ty, factors(w, element_count(&whole.ty), 2));
    let part = resized(
        ty,
        [Extent {
            value: parts[0],
            is_dynamic: w.chance(50),
        }],
    );
    let start = parts[0] * w.between(0, parts[1] - 1);
    match w.chance(50) {
        true => link(
            w,
            &part,
            format!("vector.scalable.extract {whole}[{start}] : {part} from {ty}"),
        ),
        false => link(
            w,
            ty,
            format!(
                "vector.scalable.insert {}, {whole}[{start}] : {part} into {ty}",
                operand(w, &part)
            ),
        ),
    }
}
