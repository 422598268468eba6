//! Recipes that take parts of tensors, and put them together.

use super::elements::rule;
use crate::scf::carrying::updated;
use crate::writing::*;

/// The type of a slice with these sizes, which may lack some dimensions of size 1.
fn part_type(w: &Writer, whole: &Ty, sizes: &[Extent]) -> Ty {
    let is_kept = |size: &Extent| *size != Extent::fixed(1) || w.chance(50);
    resized(whole, sizes.iter().copied().filter(is_kept))
}

fn extracted(w: &Writer, source: &Var, slice: &str, part: &Ty) -> Var {
    w.value(
        part,
        format!(
            "tensor.extract_slice {source}{slice} : {} to {part}",
            source.ty
        ),
    )
}

fn inserted(w: &Writer, part: &Var, target: &Var, slice: &str) -> Var {
    let ty = &target.ty;
    w.value(
        ty,
        format!(
            "tensor.insert_slice {part} into {target}{slice} : {} into {ty}",
            part.ty
        ),
    )
}

pub(crate) fn extract_slice(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=5)?;
    let slice = Slice::of(w, &source.ty);
    extracted(
        w,
        &source,
        &slice.text(w),
        &part_type(w, &source.ty, &slice.sizes),
    );
    Some(())
}

/// Puts the current tensor into a larger one, or a smaller one into it.
pub(crate) fn insert_slice(w: &Writer) -> Option<()> {
    let tensor = current(w, Kind::Tensor, 0..=4)?;
    if tensor.ty.rank() > 0 && w.chance(35) {
        let slice = Slice::of(w, &tensor.ty);
        let part = input(w, &part_type(w, &tensor.ty, &slice.sizes));
        inserted(w, &part, &tensor, &slice.text(w));
        return Some(());
    }
    let mut sizes = tensor.ty.sizes.clone();
    while sizes.is_empty() || sizes.len() < 4 && w.chance(25) {
        sizes.insert(w.below(sizes.len() + 1), Extent::fixed(1));
    }
    let larger = |size: &Extent| extent(w, size.value + w.one_of([0, 0, 1, 2, size.value]));
    let whole = Some(resized(&tensor.ty, sizes.iter().map(larger))).filter(is_small)?;
    let target = if w.chance(25) {
        destination(w, &whole)
    } else {
        input(w, &whole)
    };
    inserted(
        w,
        &tensor,
        &target,
        &Slice::with_sizes(w, &whole, sizes).text(w),
    );
    Some(())
}

/// Two ops on the same slice, or on slices that differ only in where they lie.
pub(crate) fn slice_twice(w: &Writer) -> Option<()> {
    let whole = current(w, Kind::Tensor, 1..=3)?;
    let slice = Slice::of(w, &whole.ty);
    let (first, part) = (slice.text(w), part_type(w, &whole.ty, &slice.sizes));
    let second = match w.chance(65) {
        true => first.clone(),
        false => Slice::with_sizes(w, &whole.ty, slice.sizes.clone()).text(w),
    };
    if w.chance(50) {
        let mut taken = extracted(w, &whole, &first, &part);
        if w.chance(60) {
            w.grow(1);
            taken = updated(w, &taken, Kind::Tensor);
        }
        let target = if w.chance(75) {
            whole
        } else {
            input(w, &whole.ty)
        };
        inserted(w, &taken, &target, &second);
    } else {
        let changed = inserted(w, &input(w, &part), &whole, &first);
        let part = if w.chance(80) {
            part
        } else {
            part_type(w, &whole.ty, &slice.sizes)
        };
        match w.chance(50) {
            true => extracted(w, &changed, &second, &part),
            false => inserted(w, &input(w, &part), &changed, &second),
        };
    }
    Some(())
}

/// One pad, or two that may share their value and have a slice between them.
pub(crate) fn pad(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=4)?;
    let value = operand(w, &source.ty.element_type());
    pad_with(w, &source, &value)?;
    if w.chance(20) {
        if w.chance(40) {
            extract_slice(w)?;
        }
        let source = newest(w, Kind::Tensor)
            .filter(|next| next.ty.rank() > 0 && next.ty.element == value.ty.element)?;
        pad_with(
            w,
            &source,
            &if w.chance(75) {
                value
            } else {
                operand(w, &value.ty)
            },
        )?;
    }
    Some(())
}

fn pad_with(w: &Writer, source: &Var, value: &Var) -> Option<()> {
    let from = &source.ty;
    let amounts = |share| {
        let amount = |_| extent(w, if w.chance(share) { w.between(1, 2) } else { 0 });
        Vec::from_iter((0..from.rank()).map(amount))
    };
    let (low, high) = (amounts(w.one_of([0, 50])), amounts(60));
    let mut to = resized(
        from,
        (0..from.rank()).map(|axis| low[axis] + from.sizes[axis] + high[axis]),
    );
    if w.chance(25) {
        to = reshaped(&to, &to.shape());
    }
    let body = if w.chance(15) {
        rule(w, &to)?
    } else {
        let positions = list((0..from.rank()).map(|_| w.fresh(&Ty::INDEX).declaration()));
        format!(
            "{{\n^bb0({positions}):\ntensor.yield {value} : {}\n}}",
            value.ty
        )
    };
    let (low, high) = (mixed_list(w, &low), mixed_list(w, &high));
    let nofold = if w.chance(8) { "nofold " } else { "" };
    link(
        w,
        &to,
        format!("tensor.pad {source} {nofold}low[{low}] high[{high}] {body} : {from} to {to}"),
    )
}

pub(crate) fn concat(w: &Writer) -> Option<()> {
    let first = current(w, Kind::Tensor, 1..=4)?;
    let (axis, mut to) = (w.below(first.ty.rank()), first.ty.clone());
    let mut parts = vec![first];
    for _ in 0..w.one_of([0, 1, 1, 1, 1, 2]) {
        let mut ty = parts[0].ty.clone();
        if w.chance(60) {
            ty.sizes[axis] = extent(w, w.between(1, 3));
        }
        to.sizes[axis] = to.sizes[axis] + ty.sizes[axis];
        parts.insert(w.below(parts.len() + 1), input(w, &ty));
    }
    if w.chance(20) {
        to.sizes
            .iter_mut()
            .for_each(|size| *size = extent(w, size.value));
    }
    link(
        w,
        &to,
        format!(
            "tensor.concat dim({axis}) {} : ({}) -> {to}",
            list(&parts),
            types_of(&parts)
        ),
    )
}
