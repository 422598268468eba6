//! Compares two concrete executions. It needs no terms, so it is a second opinion on `goal`.

use foldcheck_semantics::{Concrete, Execution, Outcome};

use crate::Fault;

/// How an execution of *after* fails to refine one of *before*.
#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    pub kind: Fault,
    /// The number of the call whose arguments are wrong, if that is where they part.
    pub call: Option<usize>,
}

impl Mismatch {
    pub fn between(before: &Execution, after: &Execution) -> Option<Mismatch> {
        let calls = before.calls.iter().zip(&after.calls).enumerate();
        let mut wrong_calls = calls.filter_map(|(number, (old, new))| {
            let arguments = old.arguments.iter().zip(&new.arguments);
            let faults = arguments.filter_map(|(old, new)| fault(old, new));
            Some((faults.min()?, Some(number)))
        });
        let (kind, call) = match (&before.outcome, &after.outcome) {
            (Outcome::Ub { .. }, _) => return None,
            (_, Outcome::Ub { .. }) => (Fault::Ub, None),
            (Outcome::Aborted { .. }, Outcome::Aborted { .. }) => wrong_calls.next()?,
            (Outcome::Aborted { .. }, _) | (_, Outcome::Aborted { .. }) => (Fault::Abort, None),
            (Outcome::Returned(old), Outcome::Returned(new)) => {
                let results = old.iter().zip(new);
                let worst = results.filter_map(|(old, new)| fault(old, new)).min();
                wrong_calls.next().or(worst.map(|kind| (kind, None)))?
            }
        };
        Some(Mismatch { kind, call })
    }
}

/// How `after` fails to refine `before`, if it does.
fn fault(before: &Concrete, after: &Concrete) -> Option<Fault> {
    let lane_fault = |lanes| match lanes {
        (&None, _) => None,
        (Some(_), &None) => Some(Fault::Poison),
        (Some(old), Some(new)) => (old != new).then_some(Fault::Value),
    };
    let lanes = before.lanes().iter().zip(after.lanes());
    lanes.filter_map(lane_fault).min()
}
