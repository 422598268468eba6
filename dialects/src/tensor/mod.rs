//! The `tensor` dialect. Each op gives the sizes of its result, and the element at an index.

mod create;
mod elements;
mod gather;
mod pad;
pub(crate) mod recipes;
mod reshape;
mod shape;
mod slice;

use foldcheck_ir::{
    Context, DYNAMIC, Dialect, Module, Op, RegistryError, Type, TypeConstraint, TypeKind,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Indices, Lane, OpenPoint, Semantics, Shaped, Step, Unsupported};

use crate::checks::require;
use crate::{arith, meaning};
pub(crate) use create::{uninitialised, verify_dynamic_sizes};
pub use shape::{CAST, DIM};
pub use slice::{PARALLEL_INSERT_SLICE, insert_slice};

const TENSOR: TypeConstraint = TypeConstraint::Tensor(&TypeConstraint::Any);
const RANKED: TypeConstraint = TypeConstraint::Where("a ranked tensor", |context, ty| {
    matches!(
        context.type_kind(ty),
        TypeKind::Tensor { shape: Some(_), .. }
    )
});

const DIALECT: Dialect = Dialect::new("tensor")
    .not_generated()
    .families(recipes::FAMILIES)
    .depends_on(&["arith"])
    .materialize(arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, create::OPS)?;
    semantics.registry_mut().add_op(&PARALLEL_INSERT_SLICE)?;
    [
        elements::OPS,
        gather::OPS,
        pad::OPS,
        reshape::OPS,
        shape::OPS,
        slice::OPS,
    ]
    .into_iter()
    .try_for_each(|ops| semantics.add_ops(ops))
}

fn operand_type(module: &Module, op: Op, index: usize) -> Type {
    module.value_type(module.operand(op, index))
}

fn result_type(module: &Module, op: Op) -> Type {
    module.value_type(module.result(op, 0))
}

/// The shape of a type that the op's definition says is ranked.
fn shape(context: &Context, ty: Type) -> &[i64] {
    context.shape(ty).expect("the type is ranked")
}

fn same_element_type(context: &Context, first: Type, second: Type) -> Result<(), String> {
    require(
        context.element_type(first) == context.element_type(second),
        "needs one element type",
    )
}

/// Whether two shapes may be the same while the program runs.
pub(crate) fn are_compatible(first: &[i64], second: &[i64]) -> bool {
    let agree = |(&one, &other): (&i64, &i64)| one == other || one == DYNAMIC || other == DYNAMIC;
    first.len() == second.len() && first.iter().zip(second).all(agree)
}

/// Raises UB where `fault` holds, or else gives the condition under which the op's result is
/// poison instead (O19).
fn out_of_bounds(step: &mut Step<'_>, fault: Term, reason: &'static str) -> Term {
    let fault = step.folded(fault);
    if fault == Term::FALSE || step.takes_alternative(OpenPoint::PoisonOutOfBounds) {
        return fault;
    }
    step.ub_if(fault, reason);
    Term::FALSE
}

/// `lane`, made poison where a condition from [`out_of_bounds`] holds.
fn poisoned(step: &mut Step<'_>, mut lane: Lane, fault: Term) -> Lane {
    step.poison_if(&mut lane, fault, "the op is out of bounds");
    lane
}

/// A size that an op is given. One that is poison or negative is [out of bounds](out_of_bounds),
/// and then counts as 0.
fn checked_size(step: &mut Step<'_>, size: Lane) -> Term {
    let is_negative = step.is_negative(size.bits);
    let fault = step.any([size.poison, is_negative]);
    match out_of_bounds(step, fault, "a size is negative or poison") {
        Term::FALSE => size.bits,
        fault => {
            let zero = step.index(0);
            step.ite(fault, zero, size.bits)
        }
    }
}

/// It is UB for two lists of sizes to differ.
pub(crate) fn require_same_sizes(step: &mut Step<'_>, first: &[Term], second: &[Term]) {
    for (&first, &second) in first.iter().zip(second) {
        let equal = step.equal(first, second);
        let differ = step.negation(equal);
        step.ub_if(differ, "the sizes of two tensors disagree");
    }
}

/// `sizes`, with those that the op's result type fixes as constants. It is UB for them to disagree.
fn result_sizes(step: &mut Step<'_>, sizes: &[Term]) -> Indices {
    let ty = step.result_type(0);
    let fixed = sizes.iter().enumerate();
    let fixed: Indices = fixed
        .map(|(dimension, &size)| step.static_size(ty, dimension).unwrap_or(size))
        .collect();
    require_same_sizes(step, sizes, &fixed);
    fixed
}

/// The flow of an op whose result has these sizes, and the element that `rule` gives at each index.
fn tabulated(
    step: &mut Step<'_>,
    sizes: &[Term],
    rule: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
) -> Result<Flow, Unsupported> {
    let (ty, sizes) = (step.result_type(0), result_sizes(step, sizes));
    meaning::result(step.tabulate(ty, &sizes, rule)?)
}

/// The flow of an op whose result is `value`.
pub(crate) fn holding(step: &mut Step<'_>, value: &Shaped) -> Result<Flow, Unsupported> {
    let ty = step.result_type(0);
    meaning::result(step.to_datum(value, ty)?)
}
