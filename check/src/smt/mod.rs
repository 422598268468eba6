//! Satisfiability of terms. This is the only module that names the `z3` crate.
//!
//! Z3 sees nothing but standard bit-vector operations. Its float theory lacks half of MLIR's
//! formats and, in 4.8.12, gives wrong answers on others, and so does its signed overflow test.
//! The `lower` module builds all of those out of bits instead.
//!
//! Each thread gets its own Z3 context, the first time it asks a question.

mod encode;
pub(crate) mod integers;
pub(crate) mod linear;
mod lower;
mod number;
mod session;

use std::time::Duration;

use foldcheck_semantics::term::{Assignment, Term, Terms};

use encode::Query;
pub use lower::{Lowered, lower};
use session::Logic;

/// No query of more gates is asked, however long the timeout: it could not fit in Z3's memory.
pub const MAX_GATES: u64 = 2_000_000;

/// How far Z3's memory may grow during one query, in MiB. Z3 looks at the cap only between steps,
/// and one step can double a table, so the process takes up to about 900 MB.
pub const MAX_SOLVER_MEMORY: u32 = 384;

/// How much work one query may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Z3's count of its own steps, which does not depend on the machine or its load. A million
    /// take about 0.2 s.
    pub resources: u32,
    /// Time on the clock.
    pub time: Duration,
}

/// Whether a condition can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It holds for no values of its variables.
    Unsat,
    /// It holds for these values.
    Sat(Assignment),
    /// The solver could not tell.
    Unknown(Undecided),
}

/// Why the solver gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undecided {
    /// [`Limits::resources`] ran out.
    #[error("solver limit reached")]
    Resources,
    /// [`Limits::time`] ran out.
    #[error("solver timed out")]
    Time,
    /// The query needed more memory than one may have.
    #[error("solver memory limit reached")]
    Memory,
    /// Z3 stopped within the limits, for the reason given.
    #[error("solver gave up: {0}")]
    GaveUp(String),
}

/// Whether the one-bit `goal` holds for some values of its variables.
pub fn solve(terms: &Terms, goal: Term, limits: &Limits) -> Answer {
    let query = Query::new(terms, goal);
    match session::decide(&query.assertion, Logic::BitVectors, limits) {
        Ok(None) => Answer::Unsat,
        Ok(Some(model)) => match query.assignment(&model) {
            Some(assignment) => Answer::Sat(assignment),
            None => Answer::Unknown(Undecided::GaveUp("its model is incomplete".into())),
        },
        Err(reason) => Answer::Unknown(reason),
    }
}

/// The question that [`solve`] asks, as an SMT-LIB script.
pub fn smtlib(terms: &Terms, goal: Term) -> String {
    session::script(&Query::new(terms, goal).assertion, Logic::BitVectors)
}

/// The version of the Z3 library that is loaded, such as `4.8.12.0`.
pub fn version() -> &'static str {
    z3::full_version().trim_start_matches("Z3 ")
}
