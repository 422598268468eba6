//! What it is for two runs to differ, as conditions on their unknowns.

use std::collections::BTreeMap;

use foldcheck_semantics::Datum;
use foldcheck_semantics::symbolic::Run;
use foldcheck_semantics::term::{Term, Terms};

use super::session::Runs;
use super::trace;

/// The ways in which *after* may fail to refine *before*.
pub(super) struct Differences {
    /// It does something that *before* visibly does not.
    pub wrong: Term,
    /// Its events, or the message with which it aborts, are others. That stands in the way of a
    /// proof, but the compiler may know why it is right.
    pub diverges: Term,
    /// Either side was unrolled too little to tell.
    pub exhausted: Term,
}

impl Differences {
    /// When anything stands in the way of a proof.
    pub fn any(&self, terms: &mut Terms) -> Term {
        terms.any([self.wrong, self.diverges, self.exhausted])
    }
}

/// When *before* has met no UB, on unknowns that it can really have.
pub(super) fn is_defined(terms: &mut Terms, before: &Run) -> Term {
    let undefined = terms.any(before.ub.iter().chain(&before.excluded).copied());
    terms.unless(Term::TRUE, undefined)
}

/// When two conditions disagree.
pub(super) fn disagree(terms: &mut Terms, first: Term, second: Term) -> Term {
    if first == second {
        Term::FALSE
    } else {
        terms.xor(first, second)
    }
}

/// When `after` is not something that `before` may become, bit for bit. Two runs may not even show
/// the same things, as when only one has passed a buffer to an event.
pub(super) fn fails_to_refine(terms: &mut Terms, before: &Datum, after: &Datum) -> Term {
    let [old, new] =
        [before, after].map(|datum| datum.lanes().iter().map(|lane| terms.width(lane.bits)));
    if !old.eq(new) {
        return Term::TRUE;
    }
    let lanes = before.lanes().iter().zip(after.lanes());
    let failures: Vec<_> = lanes
        .map(|(before, &after)| before.is_not_refined_by(terms, after))
        .collect();
    terms.any(failures)
}

/// As [`fails_to_refine`], for lists of values.
pub(super) fn any_fails_to_refine(terms: &mut Terms, before: &[Datum], after: &[Datum]) -> Term {
    if before.len() != after.len() {
        return Term::TRUE;
    }
    let fails = |(before, after)| fails_to_refine(terms, before, after);
    let failures: Vec<_> = before.iter().zip(after).map(fails).collect();
    terms.any(failures)
}

/// `condition && failure`, kept literally false where `failure` is.
pub(super) fn when(terms: &mut Terms, condition: Term, failure: Term) -> Term {
    if failure == Term::FALSE {
        failure
    } else {
        terms.all([condition, failure])
    }
}

pub(super) fn differences(terms: &mut Terms, runs: &Runs) -> Differences {
    let results = wrong_results(terms, runs);
    let traces = trace::compare(terms, runs);
    let [aborts_before, aborts_after] = runs
        .both()
        .map(|run| terms.any(run.aborts.iter().map(|&(when, _)| when)));
    let aborts = disagree(terms, aborts_before, aborts_after);
    let other_message = other_message(terms, runs);
    let other_message = terms.unless(other_message, aborts);

    let [stopped_before, stopped_after] = runs
        .both()
        .map(|run| terms.any(run.exhausted.iter().copied()));
    let exhausted = terms.any([stopped_before, stopped_after]);
    // UB that *after* has reached is UB however far its loops would have gone on.
    let ub = terms.any(runs.after.ub.iter().copied());
    let ub = terms.unless(ub, stopped_before);
    let visible = terms.any([results, aborts, traces.wrong_operands]);
    let visible = terms.unless(visible, exhausted);
    let diverges = terms.any([traces.diverges, other_message]);
    let diverges = terms.unless(diverges, exhausted);
    // That UB may rest on what an added event returned.
    let is_ub_in_doubt = when(terms, ub, traces.is_added);
    Differences {
        wrong: terms.any([ub, visible]),
        diverges: terms.any([diverges, is_ub_in_doubt]),
        exhausted,
    }
}

/// Whether *after* returns at all follows from the other conditions: it can stop only by
/// aborting, by an event, in a loop or with UB.
fn wrong_results(terms: &mut Terms, runs: &Runs) -> Term {
    let Some((returns, before)) = &runs.before.returns else {
        return Term::FALSE;
    };
    let Some((_, after)) = &runs.after.returns else {
        return *returns;
    };
    let failure = any_fails_to_refine(terms, before, after);
    when(terms, *returns, failure)
}

/// When a counterexample would not convince: it runs through something with no exact model,
/// needs an event not to return, or tells apart inputs that a pass may have merged.
pub(super) fn is_inconclusive(terms: &mut Terms, runs: &Runs) -> Term {
    let mut approximations = Vec::new();
    for run in runs.both() {
        approximations.extend(
            run.approximations
                .iter()
                .map(|approximation| approximation.when),
        );
        approximations.extend(
            run.events
                .iter()
                .map(|event| terms.unless(event.when, event.returns)),
        );
    }
    approximations.push(ambiguous_inputs(terms, runs));
    terms.any(approximations)
}

/// When some message is given by one side and not by the other.
fn other_message(terms: &mut Terms, runs: &Runs) -> Term {
    let mut by_message: BTreeMap<_, [Vec<Term>; 2]> = BTreeMap::new();
    for (side, run) in runs.both().into_iter().enumerate() {
        for &(when, message) in &run.aborts {
            by_message.entry(message).or_default()[side].push(when);
        }
    }
    if by_message.len() < 2 {
        return Term::FALSE;
    }
    let mut differences = Vec::new();
    for sides in by_message.into_values() {
        let [before, after] = sides.map(|conditions| terms.any(conditions));
        differences.push(disagree(terms, before, after));
    }
    terms.any(differences)
}

/// Inputs of one kind are matched in order. Where their number changed, that may be the wrong
/// match, which is of no consequence only if they are all equal.
fn ambiguous_inputs(terms: &mut Terms, runs: &Runs) -> Term {
    let mut approximations = Vec::new();
    for input in &runs.after.inputs {
        let [before, after] = runs
            .both()
            .map(|run| run.inputs.iter().filter(|other| other.kind == input.kind));
        match before.clone().count() {
            0 => return Term::TRUE,
            count if count == after.clone().count() => {}
            _ => approximations.extend(
                before
                    .chain(after)
                    .map(|other| fails_to_refine(terms, &input.value, &other.value)),
            ),
        }
    }
    terms.any(approximations)
}
