//! Decides whether one MLIR function refines another.
//!
//! [`pair_by_name`] or [`pair_src_tgt`] says what to compare, and [`check_pairs`] gives a
//! [`Report`] for each pair. A proof covers every input and trip count, and a refutation has been
//! replayed on the reference interpreter. Anything else says why it is neither.

mod batch;
mod checker;
mod identical;
mod lowering;
mod pairing;
pub mod prover;
#[cfg(test)]
mod random_terms;
mod refine;
mod simplify;
pub mod smt;
mod steps;
mod value_attributes;
mod verdict;

pub use batch::{check_pair, check_pairs};
pub use checker::{Checker, Function, Options, QueryObserver};
pub use pairing::{NamedFunction, Pair, counterpart_name, functions, pair_by_name, pair_src_tgt};
pub use prover::{Engine, Method};
pub use steps::{Culprit, RefutedStep, StepChecker, StepFailure, StepFault, StepTally};
pub use verdict::{
    Behaviour, Binding, Counterexample, Ending, Fault, InternalError, Report, TracedCall, TracedOp,
    Verdict,
};
