//! Chains of ops on tensors and vectors, in which each op takes the result of the one before.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{
    Extent, Kind, Layout, Recipe, Ty, Var, Writer, buffer, constant, dynamic_sizes, indices, list,
    mixed, operand, shape,
};

/// No op of a chain gives more elements than this, so that programs are quick to check.
const MAX_ELEMENTS: i64 = 72;

/// The value that the next op works on: mostly the newest one of its kind.
pub fn current(w: &Writer, kind: Kind, ranks: RangeInclusive<usize>) -> Option<Var> {
    let fits = |value: &Var| value.ty.kind == kind && ranks.contains(&value.ty.rank());
    if kind == Kind::MemRef {
        return Some(buffer(w)).filter(fits);
    }
    match newest(w, kind) {
        Some(value) if w.chance(85) => Some(value).filter(fits),
        Some(_) if w.chance(70) => w.find(fits),
        _ => {
            let rank = w.one_of([1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 0]);
            let mut ty = shape(w, kind, rank.clamp(*ranks.start(), *ranks.end()));
            // Many rewrites are about dimensions of size 1.
            for size in ty.sizes.iter_mut().filter(|_| w.chance(12)) {
                *size = Extent::fixed(1);
            }
            Some(input(w, &ty))
        }
    }
}

/// The last value of this kind that came into scope.
pub fn newest(w: &Writer, kind: Kind) -> Option<Var> {
    w.all(|value| value.ty.kind == kind).pop()
}

/// As [`operand`], but a tensor with dynamic sizes often comes from one whose sizes are static.
pub fn input(w: &Writer, ty: &Ty) -> Var {
    if ty.is_static() || ty.kind != Kind::Tensor || w.chance(30) {
        return operand(w, ty);
    }
    let whole = operand(w, &reshaped(ty, &ty.shape()));
    if w.chance(55) {
        return w.value(ty, format!("tensor.cast {whole} : {} to {ty}", whole.ty));
    }
    let [zeros, ones] = [0, 1].map(|number| list(vec![number; ty.rank()]));
    let sizes = mixed_list(w, &ty.sizes);
    let text = format!(
        "tensor.extract_slice {whole}[{zeros}] [{sizes}] [{ones}] : {} to {ty}",
        whole.ty
    );
    w.value(ty, text)
}

/// A tensor whose elements an op is about to replace.
pub fn destination(w: &Writer, ty: &Ty) -> Var {
    match w.chance(55) {
        true => w.value(ty, format!("tensor.empty({}) : {ty}", dynamic_sizes(w, ty))),
        false => input(w, ty),
    }
}

/// Writes an op with one result, or declines if that is too large.
pub fn link(w: &Writer, ty: &Ty, text: impl Display) -> Option<()> {
    is_small(ty).then(|| drop(w.value(ty, text)))
}

pub fn is_small(ty: &Ty) -> bool {
    element_count(ty) <= MAX_ELEMENTS
}

pub fn element_count(ty: &Ty) -> i64 {
    ty.sizes.iter().map(|size| size.value).product()
}

/// `ty` with other sizes, and the identity layout.
pub fn resized(ty: &Ty, sizes: impl IntoIterator<Item = Extent>) -> Ty {
    Ty::new(ty.kind, sizes, ty.element)
}

/// `ty` with other sizes, all static, and the identity layout.
pub fn reshaped(ty: &Ty, shape: &[i64]) -> Ty {
    Ty::fixed(ty.kind, shape, ty.element)
}

/// `ty` with another element, and the identity layout.
pub fn with_element(ty: &Ty, element: &'static str) -> Ty {
    Ty {
        element,
        layout: Layout::Identity,
        ..ty.clone()
    }
}

pub fn mixed_list(w: &Writer, extents: &[Extent]) -> String {
    list(extents.iter().map(|&extent| mixed(w, extent)))
}

/// `count` numbers whose product is `product`.
pub fn factors(w: &Writer, mut product: i64, count: usize) -> Vec<i64> {
    let mut factors = vec![1; count];
    while let Some(prime) = (2..=product).find(|divisor| product % divisor == 0) {
        factors[w.below(count)] *= prime;
        product /= prime;
    }
    factors
}

/// Some of the numbers below `count`, in order. Each is taken `percent` times in 100.
pub fn subset(w: &Writer, count: usize, percent: usize) -> Vec<usize> {
    (0..count).filter(|_| w.chance(percent)).collect()
}

/// The items at these positions.
pub fn at_positions<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions
        .iter()
        .map(|&position| items[position].clone())
        .collect()
}

/// The items at all other positions.
pub fn without_positions<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    let kept = (0..items.len()).filter(|position| !positions.contains(position));
    kept.map(|position| items[position].clone()).collect()
}

/// An affine map from `count` dimensions, which are called `d0` and so on.
pub fn affine_map(count: usize, results: impl IntoIterator<Item = impl Display>) -> String {
    let dims = list((0..count).map(|dim| format!("d{dim}")));
    format!("affine_map<({dims}) -> ({})>", list(results))
}

/// One element of a tensor, vector or memref.
pub fn element_of(w: &Writer, shaped: &Var) -> Var {
    let (ty, element) = (&shaped.ty, shaped.ty.element_type());
    let text = match ty.kind {
        Kind::Scalar => return shaped.clone(),
        Kind::Vector => {
            let position = list(ty.sizes.iter().map(|size| w.between(0, size.value - 1)));
            format!("vector.extract {shaped}[{position}] : {element} from {ty}")
        }
        Kind::Tensor => format!("tensor.extract {shaped}[{}] : {ty}", indices(w, ty)),
        Kind::MemRef => format!("memref.load {shaped}[{}] : {ty}", indices(w, ty)),
    };
    w.value(&element, text)
}

/// A wider element type, and the op that extends to it.
pub fn wider(w: &Writer, element: &str) -> Option<(&'static str, &'static str)> {
    let extend = w.one_of(["arith.extsi", "arith.extui"]);
    match element {
        "i1" | "i8" | "i16" => Some(("i32", extend)),
        "i32" => Some(("i64", extend)),
        "f16" => Some(("f32", "arith.extf")),
        "f32" => Some(("f64", "arith.extf")),
        _ => None,
    }
}

/// Runs recipes one after another, for a form that they would seldom make by chance.
pub fn in_turn(w: &Writer, recipes: &[Recipe]) -> Option<()> {
    recipes.iter().try_for_each(|recipe| recipe(w))
}

/// An elementwise op of `arith` on a tensor or vector.
pub fn elementwise(w: &Writer, kind: Kind) -> Option<()> {
    let source = current(w, kind, 0..=4)?;
    let ty = &source.ty;
    match w.below(8) {
        0 => {
            let (element, op) = wider(w, ty.element)?;
            let wide = with_element(ty, element);
            link(w, &wide, format!("{op} {source} : {ty} to {wide}"))
        }
        1 => {
            let choice = match w.chance(50) {
                true => Ty::BOOL,
                false => with_element(ty, "i1"),
            };
            let (condition, other) = (input(w, &choice), input(w, ty));
            link(
                w,
                ty,
                format!("arith.select {condition}, {source}, {other} : {choice}, {ty}"),
            )
        }
        _ => {
            let other = match ty.is_static() && w.chance(20) {
                true => constant(w, ty),
                false => input(w, ty),
            };
            super::combine(w, &[source, other]);
            Some(())
        }
    }
}
