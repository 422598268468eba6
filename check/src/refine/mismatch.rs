//! Compares two concrete executions. It needs no terms, so it is a second opinion on `goal`.

use foldcheck_numbers::Bits;
use foldcheck_semantics::{Concrete, Execution, Layout, Outcome};

use crate::Fault;

/// How an execution of *after* fails to refine one of *before*, whatever choices that had made.
#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    pub kind: Fault,
    /// The number of the call whose arguments are wrong, if that is where they part.
    pub call: Option<usize>,
}

/// What two executions on one input say about refinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    Agree,
    /// There is a [`Mismatch`].
    Differ,
    /// *Before* fixes nothing, or *after* differs from it only where it has a choice.
    Vacuous,
    /// No mismatch, but *after* has a choice that *before* lacks, or aborts with another message.
    Undecided,
}

/// One lane of a result. `open` marks the bits that other choices could change, and is `None` if
/// they could make it poison, or defined.
#[derive(Clone, Copy)]
struct ResultLane<'e> {
    bits: Option<&'e Bits>,
    open: Option<&'e Bits>,
}

impl Mismatch {
    pub fn between(before: &Execution, after: &Execution) -> Option<Mismatch> {
        let calls = before.calls.iter().zip(&after.calls).enumerate();
        let mut wrong_calls = calls.filter_map(|(number, (old, new))| {
            let lanes = all_lanes(&old.arguments).zip(all_lanes(&new.arguments));
            let faults = lanes.filter_map(|(old, new)| fault(old?, new, |old, new| old != new));
            Some((faults.min()?, Some(number)))
        });
        let (kind, call) = match (&before.outcome, &after.outcome) {
            _ if before.variation.path => return None,
            (Outcome::Ub { .. }, _) => return None,
            (_, Outcome::Ub { .. }) => (Fault::Ub, None),
            (Outcome::Aborted { .. }, Outcome::Aborted { .. }) => wrong_calls.next()?,
            (Outcome::Aborted { .. }, _) | (_, Outcome::Aborted { .. }) => (Fault::Abort, None),
            (Outcome::Returned(_), Outcome::Returned(_)) => {
                let faults =
                    result_lanes(before)
                        .zip(result_lanes(after))
                        .filter_map(|(old, new)| {
                            let fixed = old.open?.not();
                            fault(old.bits?, new.bits, |old, new| {
                                !old.xor(new).and(&fixed).is_zero()
                            })
                        });
                wrong_calls
                    .next()
                    .or(faults.min().map(|kind| (kind, None)))?
            }
        };
        Some(Mismatch { kind, call })
    }
}

impl Agreement {
    /// Whether `before` alone shows that anything may take its place.
    pub fn is_vacuous(before: &Execution) -> bool {
        before.variation.path || matches!(before.outcome, Outcome::Ub { .. })
    }

    pub fn between(before: &Execution, after: &Execution, results: &[Layout]) -> Agreement {
        if Mismatch::between(before, after).is_some() {
            return Agreement::Differ;
        }
        match (&before.outcome, &after.outcome) {
            _ if Agreement::is_vacuous(before) => return Agreement::Vacuous,
            _ if after.variation.path => return Agreement::Undecided,
            (Outcome::Aborted { message: old, .. }, Outcome::Aborted { message: new, .. })
                if old != new =>
            {
                return Agreement::Undecided;
            }
            _ => {}
        }
        let (mut lanes, mut defined, mut are_all_alike) = (0, 0, true);
        let elements = results.iter().flat_map(|layout| layout.lanes());
        for (element, (old, new)) in elements.zip(result_lanes(before).zip(result_lanes(after))) {
            lanes += 1;
            let (Some(old_bits), Some(old_open), Some(new_bits)) = (old.bits, old.open, new.bits)
            else {
                continue;
            };
            defined += 1;
            are_all_alike &= element.is_same_value(old_bits, new_bits);
            let is_chosen_nan = !old_open.is_zero() && element.has_nan(old_bits);
            if !new
                .open
                .is_some_and(|open| is_chosen_nan || open.and(&old_open.not()).is_zero())
            {
                return Agreement::Undecided;
            }
        }
        match are_all_alike && (defined > 0 || lanes == 0) {
            true => Agreement::Agree,
            false => Agreement::Vacuous,
        }
    }
}

fn fault(old: &Bits, new: Option<&Bits>, differ: impl Fn(&Bits, &Bits) -> bool) -> Option<Fault> {
    match new {
        None => Some(Fault::Poison),
        Some(new) => differ(old, new).then_some(Fault::Value),
    }
}

fn all_lanes(values: &[Concrete]) -> impl Iterator<Item = Option<&Bits>> {
    values.iter().flat_map(Concrete::lanes).map(Option::as_ref)
}

/// The lanes of the results, if the run returned.
fn result_lanes(run: &Execution) -> impl Iterator<Item = ResultLane<'_>> {
    let values = match &run.outcome {
        Outcome::Returned(values) => &values[..],
        _ => &[],
    };
    let lanes = all_lanes(values).zip(all_lanes(&run.variation.results));
    lanes.map(|(bits, open)| ResultLane { bits, open })
}
