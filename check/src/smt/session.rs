//! Runs Z3 on one assertion, within limits.

use std::time::Instant;

use z3::ast::Bool;
use z3::{Model, Params, SatResult, Tactic};

use super::{Limits, Undecided};

/// What an assertion is made of, which decides how to solve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logic {
    BitVectors,
    Integers,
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
pub(super) fn decide(
    assertion: &Bool,
    logic: Logic,
    limits: &Limits,
) -> Result<Option<Model>, Undecided> {
    let solver = match logic {
        Logic::BitVectors => BIT_BLASTER.with(Tactic::solver),
        Logic::Integers => Tactic::new("simplify")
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
    // By default Z3 takes over Ctrl-C during a check, and only gives up on that check.
    params.set_bool("ctrl_c", false);
    solver.set_params(&params);
    solver.assert(assertion);

    let start = Instant::now();
    match solver.check() {
        SatResult::Unsat => Ok(None),
        SatResult::Sat => solver
            .get_model()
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
    };
    let solver = Tactic::create_skip().solver();
    solver.assert(assertion);
    format!("(set-logic {name})\n{solver}(check-sat)\n")
}
