//! The parts of meanings that several dialects have in common. Folds never use them.

mod computation;
mod constant;
mod control;
mod division;
mod float;
mod integer;
mod loop_nest;
pub mod memory;
mod nan;
mod order;
mod parallel;
mod real;
mod structured;

pub use computation::Computation;
pub use constant::constant;
pub(crate) use constant::elements;
pub use control::{CountedLoop, branch_condition, steer};
pub use division::{Division, note_bad_divisor};
pub use float::{Extremum, FloatOp, NanRule};
pub use integer::{Comparison, Shift, Wrapping};
pub use loop_nest::{IteratorKind, LoopNest};
pub(crate) use nan::is_signaling;
pub use order::{Accumulation, OpenOrder};
pub use parallel::ParallelLoop;
pub use real::{ExactCases, RealFunction};
pub use structured::Structured;

use foldcheck_ir::Type;
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Datum, Flow, Lane, Step, Unsupported};
use smallvec::smallvec;

/// The flow of an op with one result.
pub fn result(datum: impl Into<Datum>) -> Result<Flow, Unsupported> {
    Ok(Flow::Results(smallvec![datum.into()]))
}

/// The flow of a terminator that hands all its operands to the op around it.
pub fn yield_operands(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    Ok(Flow::Yield(step.operands().into()))
}

/// The flow of an elementwise op of one operand that is never poison by itself.
pub fn unary(
    step: &mut Step<'_>,
    compute: fn(&mut Terms, Term) -> Term,
) -> Result<Flow, Unsupported> {
    step.elementwise(|step, [operand]| [Lane::defined(compute(step, operand))])
}

/// The flow of an elementwise op of two operands that is never poison by itself.
pub fn binary(
    step: &mut Step<'_>,
    compute: fn(&mut Terms, Term, Term) -> Term,
) -> Result<Flow, Unsupported> {
    step.elementwise(|step, [lhs, rhs]| [Lane::defined(compute(step, lhs, rhs))])
}

/// The type of the op's operand at `index`.
pub fn operand_type(step: &Step<'_>, index: usize) -> Type {
    step.operand_type(index)
}
