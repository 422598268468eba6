//! Decides whether one MLIR function refines another.
//!
//! [`pair_by_name`] or [`pair_src_tgt`] says what to compare, and [`check_pairs`] gives a
//! [`Report`] for each pair. A proof covers every input and trip count, and a refutation has been
//! replayed on the reference interpreter. Anything else says why it is neither.
//!
//! ```
//! use foldcheck_check::{Options, check_pair, pair_src_tgt};
//! use foldcheck_semantics::Program;
//!
//! let text = "
//!     func.func @src(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
//!     func.func @tgt(%x: i8) -> i8 { %r = arith.addi %x, %x overflow<nsw> : i8  return %r : i8 }";
//! let semantics = foldcheck_dialects::standard();
//! let module = foldcheck_ir::parse_and_verify(&semantics.context(), "pair.mlir", text)?;
//! let program = Program::new(&module, &semantics);
//! let report = check_pair(&program, &program, &pair_src_tgt(&module)[0], &Options::default())?;
//! let found = report.verdict.counterexample().unwrap();
//! assert_eq!(found.headline(), "a defined result became poison");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assumption;
mod attributes;
mod batch;
mod checker;
mod conditions;
mod definitions;
mod equivalence;
mod function;
mod literals;
mod lowering;
mod module;
mod options;
pub mod prover;
#[cfg(test)]
mod random_terms;
mod reason;
mod refine;
mod signature;
mod simplify;
pub mod smt;
mod steps;
pub mod trace;
mod verdict;

pub use assumption::{Assumption, UnknownAssumption};
pub use batch::{check_pair, check_pairs, stream_pairs};
pub use checker::Checker;
pub use function::Function;
pub use module::{NamedFunction, Pair, counterpart_name, functions, pair_by_name, pair_src_tgt};
pub use options::{OpPredicate, Options, QueryObserver, Stop};
pub use prover::{Engine, Method};
pub use reason::{EventChange, Reason, Unrolled};
pub use steps::{Culprit, RefutedStep, StepChecker, StepFailure, StepFault, StepTally};
pub use verdict::{
    Behaviour, Binding, Counterexample, Difference, Ending, Evidence, Fault, InternalError, Report,
    Subject, TracedCall, TracedOp, Verdict,
};
