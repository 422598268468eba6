//! Recipes that combine the elements of vectors, with and without masks.

use crate::writing::{Kind::Vector, *};

fn combining_kind(w: &Writer, ty: &Ty) -> &'static str {
    match ty.is_float() {
        _ if w.chance(25) => "add",
        true => w.one_of(["mul", "minnumf", "maxnumf", "minimumf", "maximumf"]),
        false => w.one_of([
            "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor",
        ]),
    }
}

/// Writes an op with one result, often under a `vector.mask` of this shape.
fn maskable(w: &Writer, ty: &Ty, sizes: &[Extent], op: String) -> Option<()> {
    if w.chance(65) {
        return link(w, ty, op);
    }
    let masks = Ty::new(Vector, sizes.to_vec(), "i1");
    let mask = match masks.is_static() {
        true => mask(w, &masks.shape()),
        false => operand(w, &masks),
    };
    link(
        w,
        ty,
        format!("vector.mask {mask} {{ {op} }} : {} -> {ty}", mask.ty),
    )
}

/// A vector of these sizes, or a scalar if there are none.
fn vector_or_scalar(shape: &[i64], element: &'static str) -> Ty {
    match shape {
        [] => Ty::scalar(element),
        _ => Ty::fixed(Vector, shape, element),
    }
}

pub(super) fn reduction(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=1)?;
    let (from, to) = (&source.ty, source.ty.element_type());
    let kind = combining_kind(w, from);
    let mut vector = source.clone();
    let mut start = w.chance(50).then(|| operand(w, &to));
    loop {
        let operands = list([&vector].into_iter().chain(&start));
        maskable(
            w,
            &to,
            &from.sizes,
            format!("vector.reduction <{kind}>, {operands} : {from} into {to}"),
        )?;
        if w.chance(85) {
            return Some(());
        }
        start = newest(w, Kind::Scalar);
        vector = operand(w, from);
    }
}

pub(super) fn multi_reduction(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=4)?;
    let (from, reduced) = (&source.ty, subset(w, source.ty.rank(), 60));
    (!reduced.is_empty() || w.chance(15)).then_some(())?;
    let to = vector_or_scalar(&without_positions(&from.shape(), &reduced), from.element);
    let (kind, start) = (combining_kind(w, from), operand(w, &to));
    maskable(
        w,
        &to,
        &from.sizes,
        format!(
            "vector.multi_reduction <{kind}>, {source}, {start} [{}] : {from} to {to}",
            list(&reduced)
        ),
    )
}

pub(super) fn scan(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=3)?;
    let (ty, axis) = (&source.ty, w.below(source.ty.rank()));
    let start = operand(w, &resized(ty, without_positions(&ty.sizes, &[axis])));
    let (kind, inclusive) = (combining_kind(w, ty), w.chance(50));
    let text = format!(
        "vector.scan <{kind}>, {source}, {start} {{inclusive = {inclusive}, reduction_dim = {axis} : i64}} : {ty}, {}",
        start.ty
    );
    w.values(&[ty.clone(), start.ty], text);
    Some(())
}

pub(super) fn outer_product(w: &Writer) -> Option<()> {
    let lhs = current(w, Vector, 1..=1)?;
    let ty = &lhs.ty;
    if ty.is_float() && w.chance(20) {
        return link(
            w,
            ty,
            format!(
                "vector.fma {lhs}, {}, {} : {ty}",
                operand(w, ty),
                operand(w, ty)
            ),
        );
    }
    let columns = Vec::from_iter(w.chance(75).then(|| size(w).min(3)));
    let rhs = operand(w, &vector_or_scalar(&columns, ty.element));
    let to = reshaped(ty, &[ty.shape(), columns].concat());
    let types = format!("{ty}, {}", rhs.ty);
    if w.chance(30) {
        return link(
            w,
            &to,
            format!("vector.outerproduct {lhs}, {rhs} : {types}"),
        );
    }
    let (start, kind) = (operand(w, &to), combining_kind(w, ty));
    maskable(
        w,
        &to,
        &to.sizes,
        format!(
            "vector.outerproduct {lhs}, {rhs}, {start} {{kind = #vector.kind<{kind}>}} : {types}"
        ),
    )
}

/// Each dimension of the current vector is reduced, a batch or its own, and the other operand may
/// have one of its own too.
pub(super) fn contract(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=3)?;
    let (rank, element) = (source.ty.rank(), source.ty.element);
    let mut sizes = source.ty.shape();
    sizes.extend(w.chance(60).then(|| size(w).min(3)));
    let certain = w.one_of([rank - 1, w.below(rank)]);
    let reduced = Vec::from_iter((0..rank).filter(|&dim| dim == certain || w.chance(12)));
    let is_shared = |&dim: &usize| dim >= rank || reduced.contains(&dim) || w.chance(20);
    let mut dims = [
        Vec::from_iter(0..rank),
        Vec::from_iter((0..sizes.len()).filter(is_shared)),
        without_positions(&Vec::from_iter(0..sizes.len()), &reduced),
    ];
    for dims in dims[1..].iter_mut().filter(|_| w.chance(40)) {
        *dims = at_positions(dims, &w.permutation(dims.len()));
    }
    let other = operand(w, &reshaped(&source.ty, &at_positions(&sizes, &dims[1])));
    let wide = wider(w, element)
        .filter(|_| w.chance(12))
        .map_or(element, |(wide, _)| wide);
    let start = operand(w, &vector_or_scalar(&at_positions(&sizes, &dims[2]), wide));
    let mut inputs = [source, other];
    if w.chance(30) {
        inputs.swap(0, 1);
        dims.swap(0, 1);
    }

    // Lowerings expect the reductions last.
    let mut loops = w.permutation(sizes.len());
    if w.chance(70) {
        loops.sort_by_key(|dim| {
            (
                reduced.contains(dim),
                dims[2].iter().position(|kept| kept == dim),
            )
        });
    }
    let name = |dim: &usize| {
        format!(
            "d{}",
            loops.iter().take_while(|&other| other != dim).count()
        )
    };
    let maps = list(
        dims.iter()
            .map(|dims| affine_map(loops.len(), dims.iter().map(name))),
    );
    let iterators = list(loops.iter().map(|dim| {
        if reduced.contains(dim) {
            "\"reduction\""
        } else {
            "\"parallel\""
        }
    }));
    let kind = if w.chance(60) {
        "add"
    } else {
        combining_kind(w, &start.ty)
    };
    let attributes = format!(
        "indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>"
    );
    let op = format!(
        "vector.contract {{{attributes}}} {}, {start} : {} into {}",
        list(&inputs),
        types_of(&inputs),
        start.ty
    );
    let space = reshaped(&inputs[0].ty, &at_positions(&sizes, &loops));
    maskable(w, &start.ty, &space.sizes, op)
}
