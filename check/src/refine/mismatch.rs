//! Compares two concrete executions. It needs no terms, so it is a second opinion on `goal`.

use foldcheck_semantics::{Element, Execution, Layout, Outcome};

use super::observe::{Observation, Observed, Place, Walk};
use crate::Fault;

/// How an execution of *after* fails to refine one of *before*, whatever choices that had made.
#[derive(Clone)]
pub(super) struct Mismatch {
    pub kind: Fault,
    /// The number of the event that is shown something wrong, if that is where they part.
    pub call: Option<usize>,
    /// The first place that is wrong in that way, unless the two end differently.
    pub place: Option<Place>,
}

/// What two executions on one input say about refinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    Agree,
    /// There is a [`Mismatch`].
    Differ,
    /// *Before* fixes nothing, or *after* differs from it only where it has a choice.
    Vacuous,
    /// No mismatch, but *after* has a choice that *before* lacks, aborts with another message, or
    /// lays out a buffer in another way.
    Undecided,
}

/// What comparing some places has shown.
#[derive(Default)]
struct Findings {
    mismatch: Option<Mismatch>,
    places: usize,
    /// How many of those *before* fixes.
    defined: usize,
    is_unlike: bool,
    is_undecided: bool,
}

/// How `new` fails to refine `old`, if it does.
pub(super) fn fault(old: &Observed, new: &Observed) -> Option<Fault> {
    let (bits, fixed) = (old.bits.as_ref()?, old.open.as_ref()?.not());
    match &new.bits {
        None => Some(Fault::Poison),
        Some(new) => (!bits.xor(new).and(&fixed).is_zero()).then_some(Fault::Value),
    }
}

/// The moments at which both runs can be observed, each with the number of its event.
pub(super) fn observations<'e>(
    [before, after]: [&'e Execution; 2],
    results: &'e [Layout],
) -> impl Iterator<Item = (Option<usize>, [Observation<'e>; 2])> {
    let calls = before.calls.iter().zip(&after.calls).enumerate();
    let calls =
        calls.map(|(number, calls)| (Some(number), [calls.0, calls.1].map(Observation::of_event)));
    let ends = Observation::at_end(before, results).zip(Observation::at_end(after, results));
    calls.chain(ends.map(|ends| (None, ends.into())))
}

impl Findings {
    /// It stops at the first moment with a mismatch, or after which the two cannot be compared.
    fn between(runs: [&Execution; 2], results: &[Layout]) -> Findings {
        let mut findings = Findings::default();
        for (call, [old, new]) in observations(runs, results) {
            let mut visit = |place: &dyn Fn() -> Place, element, old, new| {
                findings.note(call, place, element, &old, &new)
            };
            let is_unclear = Walk::whole(old, new, &mut visit).is_unclear;
            findings.is_undecided |= is_unclear;
            if findings.mismatch.is_some() || is_unclear {
                break;
            }
        }
        findings
    }

    fn note(
        &mut self,
        call: Option<usize>,
        place: &dyn Fn() -> Place,
        element: Element,
        old: &Observed,
        new: &Observed,
    ) {
        if let Some(kind) = fault(old, new)
            && self.mismatch.as_ref().is_none_or(|known| kind < known.kind)
        {
            self.mismatch = Some(Mismatch {
                kind,
                call,
                place: Some(place()),
            });
        }
        self.places += 1;
        if let (Some(old_bits), Some(old_open), Some(new_bits)) = (&old.bits, &old.open, &new.bits)
        {
            self.defined += 1;
            // Memory that was never set may hold anything, and says nothing against the rest.
            let is_arbitrary = old_open.is_ones() && !matches!(place(), Place::Lane { .. });
            self.is_unlike |= !is_arbitrary && !element.is_same_value(old_bits, new_bits);
            let is_chosen_nan = !old_open.is_zero() && element.has_nan(old_bits);
            self.is_undecided |= !(new.open.as_ref())
                .is_some_and(|open| is_chosen_nan || open.and(&old_open.not()).is_zero());
        }
    }
}

impl Mismatch {
    /// The events of the two must be of the same kinds, as far as both go.
    pub fn between(before: &Execution, after: &Execution, results: &[Layout]) -> Option<Mismatch> {
        match Mismatch::in_ending(before, after) {
            _ if Agreement::is_vacuous(before) => None,
            None => Findings::between([before, after], results).mismatch,
            found => found,
        }
    }

    fn in_ending(before: &Execution, after: &Execution) -> Option<Mismatch> {
        let kind = match (&before.outcome, &after.outcome) {
            (_, Outcome::Ub { .. }) => Fault::Ub,
            (Outcome::Aborted { .. }, Outcome::Returned(_))
            | (Outcome::Returned(_), Outcome::Aborted { .. }) => Fault::Abort,
            _ => return None,
        };
        Some(Mismatch {
            kind,
            call: None,
            place: None,
        })
    }
}

impl Agreement {
    /// Whether `before` alone shows that anything may take its place.
    pub fn is_vacuous(before: &Execution) -> bool {
        before.variation.path || matches!(before.outcome, Outcome::Ub { .. })
    }

    pub fn between(before: &Execution, after: &Execution, results: &[Layout]) -> Agreement {
        if Agreement::is_vacuous(before) {
            return Agreement::Vacuous;
        } else if Mismatch::in_ending(before, after).is_some() {
            return Agreement::Differ;
        }
        let findings = Findings::between([before, after], results);
        match (&before.outcome, &after.outcome) {
            _ if findings.mismatch.is_some() => Agreement::Differ,
            _ if after.variation.path || findings.is_undecided => Agreement::Undecided,
            (Outcome::Aborted { message: old, .. }, Outcome::Aborted { message: new, .. })
                if old != new =>
            {
                Agreement::Undecided
            }
            _ if findings.is_unlike || findings.defined == 0 && findings.places > 0 => {
                Agreement::Vacuous
            }
            _ => Agreement::Agree,
        }
    }
}
