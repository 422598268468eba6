//! Runs Z3 on one assertion, within limits.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use z3::ast::Bool;
use z3::{Model, Params, SatResult, Solver, StatisticsValue, Tactic};

use super::{Limits, MAX_SOLVER_MEMORY, Undecided};

/// How many queries have started in this process, and how many have ended.
static STARTED: AtomicU64 = AtomicU64::new(0);
static ENDED: AtomicU64 = AtomicU64::new(0);

/// What an assertion is made of, which decides how to solve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logic {
    BitVectors,
    Integers,
    /// Linear arithmetic on integers, with uninterpreted functions.
    Linear,
}

thread_local! {
    /// In Z3 4.8.12 a general solver takes 5 ms to set up, and one from this pipeline 0.07 ms.
    static BIT_BLASTER: Tactic = ["simplify", "propagate-values", "solve-eqs", "max-bv-sharing", "bit-blast", "sat"]
        .into_iter()
        .map(Tactic::new)
        .reduce(|pipeline, next| pipeline.and_then(&next))
        .expect("the pipeline has steps");
}

/// A model of `assertion`, or `None` if it has none.
///
/// Z3 counts memory for the whole process, so a query on another thread can use up this one's
/// allowance. A query that runs out of memory while others ran is therefore asked once more. So is
/// one on which Z3 gives up, as it does with a wrong model when that limit strikes.
pub(super) fn decide(
    assertion: &Bool,
    logic: Logic,
    limits: &Limits,
) -> Result<Option<Model>, Undecided> {
    let (start, ended_earlier) = (Instant::now(), ENDED.load(Relaxed));
    STARTED.fetch_add(1, Relaxed);
    let mut answer = check(assertion, logic, limits);
    let may_lack_memory = matches!(answer, Err(Undecided::Memory | Undecided::GaveUp(_)));
    if may_lack_memory && STARTED.load(Relaxed) > ended_earlier + 1 {
        let time = limits.time.saturating_sub(start.elapsed());
        answer = check(assertion, logic, &Limits { time, ..*limits });
    }
    ENDED.fetch_add(1, Relaxed);
    answer
}

/// The MiB that Z3 holds now, on all threads.
fn memory_in_use(solver: &Solver) -> u32 {
    match solver.get_statistics().value("memory") {
        Some(StatisticsValue::Double(megabytes)) => megabytes as u32,
        Some(StatisticsValue::UInt(megabytes)) => megabytes,
        None => 0,
    }
}

fn check(assertion: &Bool, logic: Logic, limits: &Limits) -> Result<Option<Model>, Undecided> {
    let solver = match logic {
        Logic::BitVectors => BIT_BLASTER.with(Tactic::solver),
        Logic::Integers | Logic::Linear => Tactic::new("simplify")
            .and_then(&Tactic::new("smt"))
            .solver(),
    };
    // Z3 reads 0 as no limit. Limits are parameters because, in 4.8.12, an interrupt that arrives
    // after the check breaks the next one.
    let milliseconds = limits
        .time
        .as_nanos()
        .div_ceil(1_000_000)
        .clamp(1, u32::MAX.into());
    let mut params = Params::new();
    params.set_u32("rlimit", limits.resources.max(1));
    params.set_u32("timeout", milliseconds as u32);
    // Unlike the global `memory_max_size`, this ends the query and leaves the context usable.
    params.set_u32("max_memory", memory_in_use(&solver) + MAX_SOLVER_MEMORY);
    // By default Z3 takes over Ctrl-C during a check, and only gives up on that check.
    params.set_bool("ctrl_c", false);
    solver.set_params(&params);
    solver.assert(assertion);

    let start = Instant::now();
    match solver.check() {
        SatResult::Unsat => Ok(None),
        SatResult::Sat => solver
            .get_model()
            // Z3 5.5 may answer with a wrong model when a limit strikes.
            .filter(|model| model.eval(assertion, true).and_then(|it| it.as_bool()) == Some(true))
            .map(Some)
            .ok_or_else(|| Undecided::GaveUp("it has no model".into())),
        SatResult::Unknown if start.elapsed() >= limits.time => Err(Undecided::Time),
        SatResult::Unknown => {
            let reason = solver.get_reason_unknown().unwrap_or_default();
            // The wording depends on the version, and on which step was running.
            let exhausted = ["resource", "canceled"]
                .iter()
                .any(|word| reason.contains(word));
            Err(if exhausted {
                Undecided::Resources
            } else if reason.contains("memory") {
                Undecided::Memory
            } else {
                Undecided::GaveUp(reason)
            })
        }
    }
}

/// An SMT-LIB script that checks `assertion`.
pub(super) fn script(assertion: &Bool, logic: Logic) -> String {
    let name = match logic {
        Logic::BitVectors => "QF_BV",
        Logic::Integers => "QF_NIA",
        Logic::Linear => "QF_UFLIA",
    };
    let solver = Tactic::create_skip().solver();
    solver.assert(assertion);
    format!("(set-logic {name})\n{solver}(check-sat)\n")
}
