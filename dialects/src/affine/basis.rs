//! Turning one index into several digits of a mixed basis, and back.

use foldcheck_ir::TypeConstraint::Index;
use foldcheck_ir::{
    AffineOp, AttrConstraint, DYNAMIC, Fold, FoldRule, Module, OPERAND_SEGMENT_SIZES, Op, OpDef,
    OpView, PropertyDef, Trait, Type, ValueDef,
};
use foldcheck_semantics::{Data, Datum, Flow, Lane, Meaning, Step, Unsupported};

use super::arithmetic::{combine, require_positive};
use super::basis_syntax::{DELINEARIZE_SYNTAX, LINEARIZE_SYNTAX, upgrade_basis, upgrade_disjoint};
use crate::checks::{integers, require};
use crate::folding::on_constants;
use crate::{Ops, meaning, mixed};

pub(super) const BASIS: PropertyDef =
    PropertyDef::required("static_basis", AttrConstraint::DenseArray(Type::I64));
pub(super) const DISJOINT: PropertyDef = PropertyDef::optional("disjoint", AttrConstraint::Unit);

const CONSTANT_BASIS: FoldRule = FoldRule::new("constant-basis", constant_basis);
const ONE_DIGIT: FoldRule = FoldRule::new("one-digit", |op| {
    (digit_count(op.module(), op.op()) == 1).then(|| Fold::to(op.operand(0)))
});

/// `affine.delinearize_index`: the digits of an index. If the basis also bounds the first digit, an
/// index outside that bound is UB, and so is poison.
pub const DELINEARIZE_INDEX: OpDef = OpDef::new("affine.delinearize_index")
    .operand(ValueDef::single("linear_index", Index))
    .operand(ValueDef::variadic("dynamic_basis", Index))
    .result(ValueDef::variadic("multi_index", Index))
    .property(BASIS)
    .traits(&[Trait::NoMemoryEffect])
    .upgrade(upgrade_basis)
    .verify(verify)
    .syntax(DELINEARIZE_SYNTAX)
    .folds(&[
        ONE_DIGIT,
        on_constants(split_constant),
        CONSTANT_BASIS,
        FoldRule::new("unit-basis", unit_basis),
    ]);

/// `affine.linearize_index`: the index with these digits. With `disjoint`, it is poison if a digit
/// is out of its range or a bound is negative. Without it any basis is allowed, and the bound on the
/// first digit is not used.
pub const LINEARIZE_INDEX: OpDef = OpDef::new("affine.linearize_index")
    .operand(ValueDef::variadic("multi_index", Index))
    .operand(ValueDef::variadic("dynamic_basis", Index))
    .result(ValueDef::single("linear_index", Index))
    .property(BASIS)
    .property(DISJOINT)
    .traits(&[Trait::NoMemoryEffect])
    .upgrade(upgrade_disjoint)
    .verify(verify)
    .syntax(LINEARIZE_SYNTAX)
    .folds(&[ONE_DIGIT, on_constants(join_constants), CONSTANT_BASIS]);

pub(super) const OPS: Ops = &[
    (&DELINEARIZE_INDEX, Meaning::new(split)),
    (&LINEARIZE_INDEX, Meaning::new(join)),
];

fn digit_count(module: &Module, op: Op) -> usize {
    if module.is(op, &LINEARIZE_INDEX) {
        module.operand_group(op, 0).len()
    } else {
        module.results(op).len()
    }
}

/// The bound on the first digit, if there is one, and the bounds on the others.
fn divide_basis<T>(basis: &[T], digits: usize) -> (Option<&T>, &[T]) {
    let (outer, inner) = basis.split_at(basis.len() + 1 - digits);
    (outer.first(), inner)
}

/// What a unit of each digit but the last is worth.
fn weights(step: &mut Step<'_>, inner: &[Lane]) -> Vec<Lane> {
    let mut weights = inner.to_vec();
    for digit in (1..weights.len()).rev() {
        weights[digit - 1] = combine(step, AffineOp::Mul, weights[digit - 1], weights[digit]);
    }
    weights
}

fn split(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (index, basis) = (step.operand(0).scalar(), mixed::lanes(step, &BASIS));
    for &bound in &basis {
        require_positive(step, bound);
    }
    let (outer, inner) = divide_basis(&basis, digit_count(step.module(), step.op()));
    let weights = weights(step, inner);
    if let Some(&outer) = outer {
        let size = weights
            .first()
            .map_or(outer, |&weight| combine(step, AffineOp::Mul, outer, weight));
        let is_beyond = step.ule(size.bits, index.bits);
        let is_beyond = step.unless(is_beyond, size.poison);
        // Poison may become such an index.
        step.ub_if(index.poison, "a poison index has an outer bound");
        step.ub_if(is_beyond, "the index is outside the outer bound");
    }
    let (mut digits, mut rest) = (Data::new(), index);
    for weight in weights {
        digits.push(combine(step, AffineOp::FloorDiv, rest, weight).into());
        rest = combine(step, AffineOp::Mod, index, weight);
    }
    digits.push(rest.into());
    Ok(Flow::Results(digits))
}

fn join(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let digits: Vec<Lane> = step.operands()[..digit_count(step.module(), step.op())]
        .iter()
        .map(Datum::scalar)
        .collect();
    let basis = mixed::lanes(step, &BASIS);
    let (outer, inner) = divide_basis(&basis, digits.len());
    let mut terms = digits.clone();
    for (term, weight) in terms.iter_mut().zip(weights(step, inner)) {
        *term = combine(step, AffineOp::Mul, *term, weight);
    }
    let mut sum = terms[1..].iter().fold(terms[0], |sum, &term| {
        combine(step, AffineOp::Add, sum, term)
    });
    if step.property(&DISJOINT).is_some() {
        // Only the first digit may be negative.
        let mut faults: Vec<_> = inner
            .iter()
            .zip(&digits[1..])
            .map(|(bound, digit)| step.ule(bound.bits, digit.bits))
            .collect();
        if let Some(outer) = outer {
            faults.push(step.sle(outer.bits, digits[0].bits));
            sum = sum.tainted_by(step, &[*outer]);
        }
        faults.extend(basis.iter().map(|bound| step.is_negative(bound.bits)));
        let overlaps = step.any(faults);
        step.poison_if(&mut sum, overlaps, "a disjoint index is out of its range");
    }
    meaning::result(sum)
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (basis, digits) = (integers(module, op, &BASIS), digit_count(module, op));
    mixed::verify(module, op, &BASIS, 1)?;
    require(
        digits > 0 && (digits - 1..=digits).contains(&basis.len()),
        "needs a basis element for each index, or for all but the first",
    )?;
    let is_positive = basis.iter().all(|&bound| bound > 0 || bound == DYNAMIC);
    require(
        is_positive || module.is(op, &LINEARIZE_INDEX),
        "needs a basis that is positive",
    )
}

fn constant_basis(op: OpView<'_>) -> Option<Fold> {
    let (fold, dynamic) = mixed::absorb_constants(op, &BASIS, |_, bound| bound > 0);
    if op.is(&DELINEARIZE_INDEX) {
        return Some(fold);
    }
    let sizes = [digit_count(op.module(), op.op()) as i64, dynamic as i64];
    Some(fold.set_attr(
        OPERAND_SEGMENT_SIZES,
        op.context().int_array_attr(Type::I32, &sizes),
    ))
}

/// The bounds on all digits but the first, if they are known and positive.
fn inner_bounds(op: OpView<'_>) -> Option<Vec<i64>> {
    let basis = mixed::known(op, &BASIS);
    let (_, inner) = divide_basis(&basis, digit_count(op.module(), op.op()));
    inner
        .iter()
        .map(|bound| bound.filter(|&bound| bound > 0))
        .collect()
}

fn split_constant(op: OpView<'_>) -> Option<Fold> {
    let (mut rest, mut digits) = (op.operand(0).as_i64()?, Vec::new());
    for bound in inner_bounds(op)?.into_iter().rev() {
        digits.push(rest.rem_euclid(bound));
        rest = rest.div_euclid(bound);
    }
    digits.push(rest);
    Some(Fold::results(
        digits
            .into_iter()
            .rev()
            .map(|digit| op.context().i64_attr(Type::INDEX, digit)),
    ))
}

/// A digit below 1 is 0. The op still gives the others.
fn unit_basis(op: OpView<'_>) -> Option<Fold> {
    let basis = mixed::known(op, &BASIS);
    let zero = op.context().i64_attr(Type::INDEX, 0);
    let unbounded = std::iter::repeat_n(None, digit_count(op.module(), op.op()) - basis.len());
    Some(Fold::results(
        unbounded
            .chain(basis)
            .map(|bound| (bound == Some(1)).then_some(zero)),
    ))
}

fn join_constants(op: OpView<'_>) -> Option<Fold> {
    let first = op.operand(0).as_i64()?;
    let mut rest = inner_bounds(op)?.into_iter().zip(op.operands().skip(1));
    op.to_int(rest.try_fold(first, |sum, (bound, digit)| {
        sum.checked_mul(bound)?.checked_add(digit.as_i64()?)
    })?)
}
