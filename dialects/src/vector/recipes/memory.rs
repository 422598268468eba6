//! Recipes for loads and stores of vectors, and for the views that they go through.

use super::transfers::base;
use crate::memref::recipes::view;
use crate::writing::{Kind::Vector, *};

/// A memref of the same type that may be `buffer`, without saying so.
pub(super) fn same_or_other(w: &Writer, buffer: &Var) -> Var {
    let ty = &buffer.ty;
    let other = match ty.layout {
        Layout::Identity => buffer_of(w, ty),
        _ => buffer.clone(),
    };
    if other != *buffer && w.chance(40) {
        return other;
    }
    let either = w.fresh(ty).viewing(&[buffer, &other]);
    w.define(
        either,
        format!("arith.select {}, {buffer}, {other} : {ty}", condition(w)),
    )
}

/// Another memref for the next recipes to use, which shares cells with an earlier one.
pub(super) fn alias(w: &Writer) -> Option<()> {
    view(w, &buffer(w)).map(drop)
}

/// A base whose rows are contiguous, a place in it, and a vector of at most this rank that fits there.
fn contiguous(w: &Writer, most_rank: usize) -> Option<(Var, String, Ty)> {
    let base = base(w, 1)?;
    let ty = &base.ty;
    (ty.kind == Kind::Tensor || *ty.strides()?.1.last()? == Extent::fixed(1)).then_some(())?;
    let skipped = ty.rank() - 1 - w.below(most_rank.min(ty.rank()));
    let count = |(axis, size): (usize, &Extent)| {
        if axis < skipped {
            1
        } else {
            w.one_of([size.value, w.between(1, size.value)])
        }
    };
    let counts = Vec::from_iter(ty.sizes.iter().enumerate().map(count));
    let starts = ty
        .sizes
        .iter()
        .zip(&counts)
        .map(|(size, count)| index_within(w, 0, size.value - count));
    let place = format!("{base}[{}]", list(starts));
    let vector = Ty::fixed(Vector, &counts[skipped..], ty.element);
    Some((base, place, vector))
}

pub(super) fn load_or_store(w: &Writer) -> Option<()> {
    let (base, place, ty) = contiguous(w, 2)?;
    for _ in 0..w.one_of([1, 1, 2]) {
        match w.chance(50) {
            true => link(w, &ty, format!("vector.load {place} : {}, {ty}", base.ty))?,
            false => w.op(format!(
                "vector.store {}, {place} : {}, {ty}",
                operand(w, &ty),
                base.ty
            )),
        }
    }
    Some(())
}

pub(super) fn masked_access(w: &Writer) -> Option<()> {
    let (base, place, mut ty) = contiguous(w, 1)?;
    // At the end of a row, only the mask keeps a longer vector in bounds.
    let (fitting, excess) = (element_count(&ty), w.one_of([0, 0, 0, 1, 2]));
    ty.sizes[0].value += excess;
    for _ in 0..w.one_of([1, 1, 2]) {
        let masks = with_element(&ty, "i1");
        let mask = match excess {
            0 => mask(w, &ty.shape()),
            _ => w.value(
                &masks,
                format!(
                    "vector.create_mask {} : {masks}",
                    index_within(w, 0, fitting)
                ),
            ),
        };
        let vector = operand(w, &ty);
        let rest = format!("{place}, {mask}, {vector} : {}, {}, {ty}", base.ty, mask.ty);
        match w.chance(50) {
            true => link(
                w,
                &ty,
                format!(
                    "vector.{} {rest} into {ty}",
                    w.one_of(["maskedload", "maskedload", "expandload"])
                ),
            )?,
            false => w.op(format!(
                "vector.{} {rest}",
                w.one_of(["maskedstore", "maskedstore", "compressstore"])
            )),
        }
    }
    Some(())
}

/// The offsets stay within one row, and those of a scatter differ.
pub(super) fn gather_or_scatter(w: &Writer) -> Option<()> {
    let (base, place, row) = contiguous(w, 1)?;
    let (length, is_scatter) = (
        element_count(&row),
        base.ty.kind == Kind::MemRef && w.chance(40),
    );
    let mut ty = row.clone();
    let offsets = match w.below(4) {
        0 => format!("[{}]", list(0..length)),
        1 | 2 if !is_scatter => {
            let draw = || format!("[{}]", list((0..length).map(|_| w.between(0, length - 1))));
            if w.chance(50) {
                draw()
            } else {
                ty = reshaped(&row, &[2, length]);
                format!("[{}, {}]", draw(), draw())
            }
        }
        _ => format!("[{}]", list(w.permutation(length as usize))),
    };
    let index = w.fresh(&with_element(&ty, w.one_of(["index", "i32"])));
    w.op(format!(
        "{index} = arith.constant dense<{offsets}> : {}",
        index.ty
    ));
    let (mask, vector) = (mask(w, &ty.shape()), operand(w, &ty));
    let rest = format!(
        "{place} [{index}], {mask}, {vector} : {}, {}, {}, {ty}",
        base.ty, index.ty, mask.ty
    );
    match is_scatter {
        true => w.op(format!("vector.scatter {rest}")),
        false => link(w, &ty, format!("vector.gather {rest} into {ty}"))?,
    }
    Some(())
}
