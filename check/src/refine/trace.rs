//! Compares the events of two runs.

use foldcheck_semantics::symbolic::{Event, Kind};
use foldcheck_semantics::term::{Term, Terms};
use rustc_hash::FxHashMap;

use super::goal::{any_fails_to_refine, when};
use super::session::Runs;

pub(super) struct TraceDifferences {
    /// Some event has no counterpart of its kind at its position.
    pub diverges: Term,
    /// The same, of the events of *after* alone.
    pub is_added: Term,
    /// Some event's counterpart gets operands that do not refine its own.
    pub wrong_operands: Term,
}

pub(super) fn compare(terms: &mut Terms, runs: &Runs) -> TraceDifferences {
    let (before, after) = (
        Index::new(&runs.before.events),
        Index::new(&runs.after.events),
    );
    let mut unmatched = Vec::new();
    let mut wrong_operands = Vec::new();
    for event in &runs.before.events {
        let counterparts = after.counterparts(terms, event);
        unmatched.push(is_unmatched(terms, event, &counterparts));
        for (counterpart, matches) in counterparts {
            let both = terms.all([event.when, matches]);
            let failure = any_fails_to_refine(terms, &event.operands, &counterpart.operands);
            wrong_operands.push(when(terms, both, failure));
        }
    }
    let missing = unmatched.len();
    for event in &runs.after.events {
        let counterparts = before.counterparts(terms, event);
        unmatched.push(is_unmatched(terms, event, &counterparts));
    }
    TraceDifferences {
        is_added: terms.any(unmatched[missing..].iter().copied()),
        diverges: terms.any(unmatched),
        wrong_operands: terms.any(wrong_operands),
    }
}

fn is_unmatched(terms: &mut Terms, event: &Event, counterparts: &[(&Event, Term)]) -> Term {
    match terms.any(counterparts.iter().map(|&(_, matches)| matches)) {
        Term::TRUE => Term::FALSE,
        matched => terms.unless(event.when, matched),
    }
}

/// The events of one side, by kind and by each position that they may have.
struct Index<'a>(FxHashMap<(Kind, u32), Vec<&'a Event>>);

impl<'a> Index<'a> {
    fn new(events: &'a [Event]) -> Index<'a> {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for event in events {
            for position in event.position.least..=event.position.most {
                index.entry((event.kind, position)).or_default().push(event);
            }
        }
        Index(index)
    }

    /// The events that may stand where `event` does, each with when it does, given `event`.
    fn counterparts(&self, terms: &mut Terms, event: &Event) -> Vec<(&'a Event, Term)> {
        let at = |position: u32| {
            let all = self
                .0
                .get(&(event.kind, position))
                .into_iter()
                .flatten()
                .copied();
            // Each is listed under several positions, and taken at the first that both may have.
            all.filter(move |other| position == other.position.least.max(event.position.least))
        };
        let candidates: Vec<_> = (event.position.least..=event.position.most)
            .flat_map(at)
            .collect();
        let is_twin =
            |other: &&&Event| other.when == event.when && other.position == event.position;
        if let Some(twin) = candidates.iter().find(is_twin) {
            return vec![(twin, Term::TRUE)];
        }
        let with_condition = |other: &'a Event| {
            let same_place = if other.position == event.position {
                Term::TRUE
            } else {
                terms.eq(other.position.term, event.position.term)
            };
            (other, terms.all([other.when, same_place]))
        };
        candidates.into_iter().map(with_condition).collect()
    }
}
