//! What MLIR ops mean, as terms, and what runs those terms.
//!
//! A [`Meaning`] builds the [terms](term) for one execution of an op, through a [`Step`].
//! [`Semantics`] is the table of meanings. The [`Interpreter`] follows one input through a
//! [`Program`]; the [symbolic] executor follows all of them at once. Nothing here names an op.

mod concrete;
mod datum;
mod definitions;
mod elementwise;
mod interpreter;

pub mod lanes;
mod layout;
mod meaning;
mod program;
mod reading;
mod signature;
mod step;
pub mod symbolic;
pub mod term;

pub use concrete::{Concrete, LiteralError};
pub use datum::{Data, Datum, Lane};
pub use definitions::{Definition, Definitions, Lowering};
pub use interpreter::{Execution, ExternalCall, InterpretError, Interpreter, Outcome, TraceLine};
pub use layout::{Element, Extent, Layout};
pub use meaning::{
    Edge, ElementFn, Flow, IndexUse, InvariantFn, Meaning, MeaningFn, Semantics, Target,
    Unsupported,
};
pub use program::Program;
pub use reading::{OpenPoint, OpenPoints, Reading};
pub use signature::Signature;
pub use step::{ChoiceKey, Resumed, Step};
