//! The parts of meanings that several dialects have in common. Folds never use them.

mod computation;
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

use foldcheck_ir::{Attribute, Type};
use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Datum, Element, Flow, Lane, Step, Unsupported};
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

/// The flow of an op whose one result is the number or the dense elements in `value`.
pub fn constant(step: &mut Step<'_>, value: Attribute) -> Result<Flow, Unsupported> {
    let layout = step.result_layout(0)?;
    let blob = step.context().resource_elements(value);
    let numbers = step
        .context()
        .as_elements(value)
        .or(blob.as_deref())
        .ok_or_else(|| {
            Unsupported::new("a constant whose elements are not written out as numbers")
        })?;
    let parts = match layout.element {
        Element::Integer(_) | Element::Float(_) => 1,
        Element::Complex(_) => 2,
        Element::Opaque => return Ok(Flow::Event),
    };
    let element = |number: &[Bits]| match number {
        [real, imaginary] => imaginary.concat(real),
        // An index attribute is 64 bits wide, whatever the width of `index`.
        _ => number[0].resize_signed(layout.element.width()),
    };
    let elements = numbers.chunks(parts).map(element).collect();
    result(step.from_constants(step.result_type(0), elements)?)
}

/// The type of the op's operand at `index`.
pub fn operand_type(step: &Step<'_>, index: usize) -> Type {
    step.operand_type(index)
}
