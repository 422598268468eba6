//! The recipe for a `linalg.generic` with any maps and body.

use foldcheck_ir::{AffineExpr, AffineOp};

use super::nest::{Nest, Subscripts, container, source_of, subscripts, target_of};
use crate::tensor::recipes::elements::from_index;
use crate::writing::*;

/// A generic that reads the current value.
pub(crate) fn generic(w: &Writer) -> Option<()> {
    let source = current(w, container(w), 0..=4)?;
    // Most rewrites need the identity for some map, and many for all.
    let is_plain = w.chance(35);
    let mut nest = nest_over(w, &source.ty, is_plain);
    let count = nest.loops.len();
    let element = source.ty.element;

    let mut inputs = vec![source.clone()];
    for _ in 0..w.one_of([0, 0, 0, 1, 1, 1, 2]) {
        let map = match w.below(if is_plain { 2 } else { 6 }) {
            0 | 1 => nest.maps[0].clone(),
            _ => other_subscripts(w, count),
        };
        let position = w.below(inputs.len() + 1);
        nest.maps.insert(position, map);
        let ty = nest.operand_type(w, position, element);
        inputs.insert(
            position,
            match ty.rank() == 0 && w.chance(60) {
                true => operand(w, &ty.element_type()),
                false => source_of(w, &ty),
            },
        );
    }

    // A loop that no input has must be in the output, for its size.
    let is_in_source = |dim: usize| {
        let own = inputs.iter().position(|input| *input == source);
        own.is_some_and(|own| nest.maps[own].contains(&AffineExpr::Dim(dim as u32)))
    };
    let reduces = !is_plain && w.chance(35);
    let kept =
        Vec::from_iter((0..count).filter(|&dim| !(reduces && is_in_source(dim) && w.chance(55))));
    let reads_output = kept.len() < count || w.chance(20);
    let table = w.find(|value| value.ty.kind == Kind::Tensor && value.ty.element == element);
    let mut outputs = Vec::new();
    for _ in 0..w.one_of([1, 1, 1, 1, 1, 2]) {
        let mut map = subscripts(shuffled(w, &kept, if is_plain { 0 } else { 30 }));
        if !is_plain && w.chance(6) {
            map.insert(w.below(map.len() + 1), AffineExpr::Constant(0));
        }
        nest.maps.push(map);
        let ty = nest.operand_type(w, nest.maps.len() - 1, element);
        let is_elementwise = nest.maps.iter().all(|map| *map == nest.maps[0]);
        outputs.push(match is_elementwise && outputs.is_empty() && w.chance(20) {
            true => source.clone(),
            false => target_of(w, &ty, &[&inputs[..], &outputs].concat(), reads_output),
        });
    }

    nest.write_generic(w, &inputs, &outputs, |arguments| {
        let (given, old) = arguments.split_at(inputs.len());
        let result = |old: &Var| {
            let new = payload(w, &nest, given, table.as_ref());
            match reads_output {
                true if kept.len() < count => accumulate(w, old, &new),
                true if w.chance(25) => old.clone(),
                true => combine(w, &[old.clone(), new]),
                false => new,
            }
        };
        Some(old.iter().map(result).collect())
    })
}

/// `items`, in another order `percent` times in 100.
pub(super) fn shuffled<T: Clone>(w: &Writer, items: &[T], percent: usize) -> Vec<T> {
    match w.chance(percent) {
        true => at_positions(items, &w.permutation(items.len())),
        false => items.to_vec(),
    }
}

/// Loops for the dimensions of `ty` and perhaps one more, with the map of an operand of that type.
fn nest_over(w: &Writer, ty: &Ty, is_plain: bool) -> Nest {
    let has_loop = |&axis: &usize| is_plain || ty.sizes[axis] != Extent::fixed(1) || w.chance(60);
    let looped = Vec::from_iter((0..ty.rank()).filter(has_loop));
    let mut axes = Vec::from_iter(
        shuffled(w, &looped, if is_plain { 0 } else { 40 })
            .into_iter()
            .map(Some),
    );
    if !is_plain && axes.len() < 3 && w.chance(30) {
        axes.insert(w.below(axes.len() + 1), None);
    }
    let size = |axis: &Option<usize>| {
        axis.map_or_else(|| extent(w, w.between(1, 3)), |axis| ty.sizes[axis])
    };
    let subscript = |axis| match axes.iter().position(|&other| other == Some(axis)) {
        Some(dim) => AffineExpr::Dim(dim as u32),
        None => AffineExpr::Constant(0),
    };
    Nest {
        loops: axes.iter().map(size).collect(),
        maps: vec![(0..ty.rank()).map(subscript).collect()],
    }
}

/// A projection of the loops, which now and then has a window, a stride, a diagonal or a constant.
fn other_subscripts(w: &Writer, loops: usize) -> Subscripts {
    let mut map = subscripts(shuffled(w, &subset(w, loops, 70), 40));
    if let Some(subscript) = w.chance(25).then(|| map.pop()).flatten() {
        let other = AffineExpr::Dim(w.below(loops) as u32);
        let number = AffineExpr::Constant(w.between(1, 2));
        map.extend(match w.below(5) {
            0 | 1 => vec![AffineExpr::binary(AffineOp::Add, subscript, other)],
            2 => vec![AffineExpr::binary(
                w.one_of([AffineOp::Add, AffineOp::Mul]),
                subscript,
                number,
            )],
            3 => vec![subscript, other],
            _ => vec![AffineExpr::Constant(w.between(0, 1)), subscript],
        });
    }
    map
}

/// A function of some of the inputs' elements, and perhaps of the iteration or of `table` there.
fn payload(w: &Writer, nest: &Nest, given: &[Var], table: Option<&Var>) -> Var {
    let ty = &given[0].ty;
    let mut terms = at_positions(given, &subset(w, given.len(), 90));
    for _ in 0..w.one_of([0, 0, 0, 0, 1, 2]).min(nest.loops.len()) {
        let dim = w.below(nest.loops.len());
        let position = w.fresh(&Ty::INDEX).within(0, nest.loops[dim].value - 1);
        let position = w.define(position, format!("linalg.index {dim} : index"));

        terms.push(match table.filter(|_| w.chance(20)) {
            Some(table) => element_of(w, table),
            None => from_index(w, &position, ty),
        });
    }
    match &terms[..] {
        [] => operand(w, ty),
        [lhs, rhs] if w.chance(25) => {
            let op = match ty.is_float() {
                true => w.one_of(["divf", "maximumf", "minimumf", "maxnumf"]),
                false => w.one_of(["maxsi", "maxui", "minsi", "minui", "andi"]),
            };
            w.value(ty, format!("arith.{op} {lhs}, {rhs} : {ty}"))
        }
        [only] if ty.is_float() && w.chance(20) => {
            let op = w.one_of(["absf", "exp", "ceil", "floor"]);
            w.value(ty, format!("math.{op} {only} : {ty}"))
        }
        _ => combine(w, &terms),
    }
}

/// One step of a reduction, whose order does not matter.
pub(super) fn accumulate(w: &Writer, old: &Var, new: &Var) -> Var {
    let (ty, (lhs, rhs)) = (&old.ty, w.one_of([(old, new), (new, old)]));
    w.value(ty, format!("{} {lhs}, {rhs} : {ty}", reduction(w, ty)))
}
