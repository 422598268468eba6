//! What MLIR ops mean, as terms, and what runs those terms.
//!
//! A [`Meaning`] builds the [terms](term) for one execution of an op, through a [`Step`].
//! [`Semantics`] is the table of meanings. The [`Interpreter`] follows one input through a
//! [`Program`]; the [symbolic] executor follows all of them at once. Nothing here names an op.
//!
//! ```
//! use foldcheck_numbers::Bits;
//! use foldcheck_semantics::term::{Assignment, Evaluator, Terms};
//!
//! let mut terms = Terms::new();
//! let x = terms.variable(8);
//! let (double, overflows) = (terms.add(x, x), terms.add_overflows_signed(x, x));
//!
//! let mut input = Assignment::default();
//! input.set(terms.as_variable(x).unwrap(), Bits::from_i64(8, 100));
//! let mut evaluator = Evaluator::new(&input);
//! assert_eq!(evaluator.value(&terms, double).to_i64(), Some(-56));
//! assert!(evaluator.holds(&terms, overflows));
//! ```

mod access;
mod alignment;
mod body;
mod command;
mod concrete;
mod datum;
mod definitions;
mod elementwise;
mod encoding;
mod functions;
mod host;
mod index_terms;
mod indexing;
mod interpreter;

mod assumptions;
pub mod batch;
mod layout;
pub mod limits;
mod meaning;
mod memory_effects;
mod memref_layout;
mod program;
mod shaped;
mod signature;
mod step;
pub mod symbolic;
pub mod term;
mod view;

pub use access::{AccessFault, Global, Lifetime, Pointer};
pub use assumptions::{Assumptions, OpenPoint, OpenPoints};
pub use body::Body;
pub use concrete::{
    Array, Concrete, Dim, Given, Grid, Index, Input, InputError, InputTypes, Kind, LiteralError,
    Pattern, Referent, Storage, Stored, ValueType, Values, cell_count,
};
pub use datum::{Data, Datum, Lane};
pub use definitions::{
    Condition, Conditions, Definition, Definitions, Guard, Invariant, Lowering, REQUIRE,
    TypeDefinition,
};
pub use encoding::{Carrier, Encoding, split_among};
pub use functions::declared_index_width;
pub use interpreter::{
    Escaped, Estimate, EventStyle, Execution, ExternalCall, InterpretError, Interpreter, Needs,
    Obstacle, Outcome, Owner, Touch, TraceLine, Variation,
};
pub use layout::{BLOCK_WIDTH, Element, Extent, Layout, Rank};
pub use meaning::{
    Edge, ElementFn, Flow, IndexUse, InvariantFn, LayoutFn, Meaning, MeaningFn, Semantics, Target,
    Unsupported,
};
pub use memref_layout::{if_static, mapped_layout, stored_type, strided_layout};
pub use program::Program;
pub use shaped::{Indices, Lanes, Shaped, each_index};
pub use signature::Signature;
pub use step::{ChoiceKey, RealFn, Resumed, Step};
pub use view::View;
