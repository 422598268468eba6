//! The loops of a structured op, and the elements of its operands that they reach.

use foldcheck_ir::{AffineExpr, AffineMap, AffineOp};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Indices, Step, Unsupported};

use super::{Comparison, Wrapping};
use crate::affine::divide;

/// Whether the iterations of a loop are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IteratorKind {
    Parallel,
    Reduction,
}

/// A perfect nest of loops. Each must index some dimension of an operand by itself, which gives
/// its number of iterations.
#[derive(Clone, Debug)]
pub struct LoopNest {
    /// For each operand, the element that an iteration uses. The maps have no symbols.
    pub maps: Vec<AffineMap>,
    /// The outermost loop comes first.
    pub iterators: Vec<IteratorKind>,
}

/// How often each loop of a nest runs, for operands of some sizes.
pub(super) struct IterationSpace {
    pub trips: Indices,
    pub is_empty: Term,
    /// For each operand, whether its indices are still to be checked in each iteration.
    pub is_unchecked: Vec<bool>,
}

/// The least and greatest value of an index, in a nest that runs at all.
#[derive(Clone, Copy)]
struct Range {
    ends: [Term; 2],
    /// Whether it starts at 0, and takes every value up to its end.
    is_dense: bool,
}

pub(super) const OUT_OF_BOUNDS: &str = "an indexing map leaves its operand";

impl LoopNest {
    /// The iterations over operands with these sizes. It is UB for them to disagree with the maps.
    pub(super) fn space(
        &self,
        step: &mut Step<'_>,
        sizes: &[Indices],
    ) -> Result<IterationSpace, Unsupported> {
        let fits = |(map, sizes): (&AffineMap, &Indices)| {
            map.results.len() == sizes.len() && map.results.iter().all(is_affine)
        };
        if !self.maps.iter().zip(sizes).all(fits) {
            return Err(Unsupported::no_model("has an indexing map with no model"));
        }
        let indices = |operand: usize| self.maps[operand].results.iter().zip(&sizes[operand]);
        let mut trips = Indices::new();
        for dim in 0..self.iterators.len() as u32 {
            let all = (0..sizes.len()).flat_map(indices);
            let along = all.filter(|(index, _)| **index == AffineExpr::Dim(dim));
            let along: Indices = along.map(|(_, &size)| size).collect();
            let constant = along.iter().find(|&&size| step.known(size).is_some());
            let Some(&count) = constant.or(along.first()) else {
                return Err(Unsupported::no_model("has a loop that no operand bounds"));
            };
            for size in along {
                let agrees = step.equal(size, count);
                let differs = step.negation(agrees);
                step.ub_if(differs, "operands have different sizes along one loop");
            }
            trips.push(count);
        }
        let origin = step.indices(&vec![0; trips.len()]);
        let runs = step.is_within(&origin, &trips);
        let is_empty = step.negation(runs);
        let mut is_unchecked = vec![false; sizes.len()];
        for (operand, is_unchecked) in is_unchecked.iter_mut().enumerate() {
            for (index, &size) in indices(operand) {
                if matches!(index, AffineExpr::Dim(_)) {
                    continue;
                }
                let (mut unused, mut faults) = (vec![true; trips.len()], Vec::new());
                let Some(range) = range_of(step, index, &trips, &mut unused, &mut faults) else {
                    *is_unchecked = true;
                    continue;
                };
                let is_within = step.is_within(&range.ends, &[size, size]);
                faults.push(step.negation(is_within));
                let is_outside = step.any(faults);
                let is_outside = step.unless(is_outside, is_empty);
                let is_outside = step.folded(is_outside);
                step.ub_if(is_outside, OUT_OF_BOUNDS);
                if step.wants_one_result() && !step.is_under_test() && is_linear(index) {
                    exclude_misfit(step, range, size, is_empty);
                }
            }
        }
        Ok(IterationSpace {
            trips,
            is_empty,
            is_unchecked,
        })
    }

    /// The element of an operand that an iteration uses.
    pub(super) fn index(&self, step: &mut Step<'_>, operand: usize, iteration: &[Term]) -> Indices {
        let results = self.maps[operand].results.iter();
        results
            .map(|expr| evaluate(step, expr, iteration))
            .collect()
    }
}

/// A nest that never runs is defined whatever its windows span. But MLIR takes the span for a size
/// of the operand, as when it slices that for a tile, so an input on which it is none accuses nobody.
fn exclude_misfit(step: &mut Step<'_>, range: Range, size: Term, is_empty: Term) {
    let one = step.index(1);
    let span = step.sum(range.ends[1], one);
    let misfits = step.ult(size, span);
    let misfits = step.and(misfits, is_empty);
    let misfits = step.folded(misfits);
    step.exclude_if(misfits, "a window does not fit its operand");
}

/// Whether an expression has no division and no remainder.
pub(super) fn is_linear(expr: &AffineExpr) -> bool {
    !contains(
        expr,
        &|part| matches!(part, AffineExpr::Binary(op, ..) if !matches!(op, AffineOp::Add | AffineOp::Mul)),
    )
}

/// Whether an expression multiplies only by constants, and divides only by positive ones.
fn is_affine(expr: &AffineExpr) -> bool {
    match expr {
        AffineExpr::Dim(_) | AffineExpr::Constant(_) => true,
        AffineExpr::Symbol(_) => false,
        AffineExpr::Binary(op, lhs, rhs) => match (op, &**rhs) {
            (AffineOp::Add, _) => is_affine(lhs) && is_affine(rhs),
            (AffineOp::Mul, AffineExpr::Constant(_)) | (_, AffineExpr::Constant(1..)) => {
                is_affine(lhs)
            }
            _ => false,
        },
    }
}

/// Whether `test` holds for an expression or any part of it.
pub(super) fn contains(expr: &AffineExpr, test: &dyn Fn(&AffineExpr) -> bool) -> bool {
    test(expr)
        || matches!(expr, AffineExpr::Binary(_, lhs, rhs) if contains(lhs, test) || contains(rhs, test))
}

/// It may wrap, but only outside the [`Range`] that was checked.
fn evaluate(step: &mut Step<'_>, expr: &AffineExpr, iteration: &[Term]) -> Term {
    match expr {
        AffineExpr::Dim(dim) => iteration[*dim as usize],
        AffineExpr::Constant(value) => step.index(*value),
        AffineExpr::Symbol(_) => unreachable!("the maps were found to be affine"),
        AffineExpr::Binary(op, lhs, rhs) => {
            let [lhs, rhs] = [lhs, rhs].map(|side| evaluate(step, side, iteration));
            combine(step, *op, lhs, rhs)
        }
    }
}

fn combine(step: &mut Step<'_>, op: AffineOp, lhs: Term, rhs: Term) -> Term {
    match op {
        AffineOp::Add => step.sum(lhs, rhs),
        AffineOp::Mul => step.product(lhs, rhs),
        AffineOp::FloorDiv | AffineOp::CeilDiv | AffineOp::Mod => {
            let result = divide(step, op, lhs, rhs);
            step.folded(result)
        }
    }
}

/// Interval arithmetic, where that is exact: each loop occurs once, and a remainder is only taken
/// of a dense range. The conditions under which it overflows go to `overflows`.
fn range_of(
    step: &mut Step<'_>,
    expr: &AffineExpr,
    trips: &[Term],
    unused: &mut [bool],
    overflows: &mut Vec<Term>,
) -> Option<Range> {
    let (op, lhs, rhs) = match expr {
        AffineExpr::Binary(op, lhs, rhs) => (*op, lhs, rhs),
        AffineExpr::Symbol(_) => return None,
        AffineExpr::Constant(value) => {
            return Some(Range {
                ends: [step.index(*value); 2],
                is_dense: *value == 0,
            });
        }
        AffineExpr::Dim(dim) => {
            let [zero, one] = [0, 1].map(|value| step.index(value));
            let ends = [zero, step.difference(trips[*dim as usize], one)];
            let is_first_use = std::mem::take(&mut unused[*dim as usize]);
            return is_first_use.then_some(Range {
                ends,
                is_dense: true,
            });
        }
    };
    let [left, right] = [lhs, rhs].map(|side| range_of(step, side, trips, unused, overflows));
    let (mut left, right) = (left?, right?);
    let (wrapping, is_dense) = match op {
        AffineOp::Add => (Some(Wrapping::Add), left.is_dense && right.is_dense),
        AffineOp::Mul => (Some(Wrapping::Mul), false),
        AffineOp::FloorDiv | AffineOp::CeilDiv => (None, left.is_dense),
        AffineOp::Mod => {
            let one = step.index(1);
            let largest = step.difference(right.ends[0], one);
            left.ends[1] = Comparison::Ult.pick(step, left.ends[1], largest);
            return left.is_dense.then_some(left);
        }
    };
    if op == AffineOp::Mul && matches!(**rhs, AffineExpr::Constant(..0)) {
        left.ends.reverse();
    }
    let ends = [0, 1].map(|end| {
        let (lhs, rhs) = (left.ends[end], right.ends[end]);
        if let Some(operation) = wrapping {
            let overflow = operation.overflows(step, true, lhs, rhs);
            overflows.push(step.folded(overflow));
        }
        combine(step, op, lhs, rhs)
    });
    Some(Range { ends, is_dense })
}
