//! Proves loops and recursion for every trip count, by running the two sides in step.
//!
//! Each loop of *after* gets a partner in *before*. The two must be entered together and go round
//! together, and `houdini` relates their values. A loop of *before* with no partner must have no
//! events, and is taken to end: refinement is required only where *before* terminates.
//!
//! To see that this is sound, take a run of *before* with no UB, and any moment in it. Give each
//! loop's state the values of its current trip, or else of its last. Then every term has a value
//! that really occurs, so *before* is defined, the conditions below hold, and *after* stays in step
//! up to the next moment.

use foldcheck_semantics::symbolic::Loop;
use foldcheck_semantics::term::{Term, Terms};

use super::choices::partner_scope;
use super::goal;
use super::houdini::{self, Guards, Hypothesis, SHARE, Strictness};
use super::interface::Interface;
use super::session::{Runs, Session};
use crate::Method;
use crate::prover::Answer;

/// How many ways of giving the loops partners are tried, and how many are ranked.
const MAX_PAIRINGS: usize = 4;
const MAX_RANKED_PAIRINGS: usize = 512;

pub(super) fn prove(
    session: &mut Session<'_>,
    interface: &Interface,
    runs: &Runs,
) -> Option<Method> {
    let in_step = |partners: &Vec<usize>| prove_in_step(session, interface, runs, partners);
    pairings(runs).iter().find_map(in_step)
}

fn prove_in_step(
    session: &mut Session<'_>,
    interface: &Interface,
    runs: &Runs,
    partners: &[usize],
) -> Option<Method> {
    let differs = differs_in_step(session.terms, interface, runs, partners);
    let guards = Guards::of(session.terms, &runs.before);
    let by_position = Hypothesis::by_position(session.terms, runs, &guards, partners);
    let weakened = [Strictness::Equal, Strictness::Refines].map(|strictness| {
        Hypothesis::all_equal(session.terms, runs, &guards, partners, strictness)
    });
    let weakened = weakened
        .into_iter()
        .filter(|_| !runs.before.loops.is_empty());
    for mut hypothesis in by_position.into_iter().chain(weakened) {
        if session.request.is_out_of_time() {
            break;
        }
        let Some((ties, slots_method)) =
            houdini::establish(session, &mut hypothesis, runs, partners)
        else {
            continue;
        };
        let differs = ties.apply(session.terms, &[differs])[0];
        match session.solve(differs, SHARE) {
            Answer::Unsatisfiable(method) => return Some(method.max(slots_method)),
            Answer::Satisfiable(..) => {}
            Answer::Unknown(_) => break,
        }
    }
    None
}

/// When the two sides part ways, other than in the values that their loops carry.
fn differs_in_step(
    terms: &mut Terms,
    interface: &Interface,
    runs: &Runs,
    partners: &[usize],
) -> Term {
    let differences = goal::differences(terms, runs, &interface.results);
    let mut failures = vec![differences.wrong, differences.diverges];
    for (after, &partner) in runs.after.loops.iter().zip(partners) {
        let before = &runs.before.loops[partner];
        failures.push(goal::disagree(terms, before.entered, after.entered));
        failures.push(goal::disagree(terms, before.repeats, after.repeats));
        if before.position != after.position {
            let moved = terms.ne(before.position, after.position);
            failures.push(terms.all([before.entered, moved]));
        }
    }
    let alone = runs
        .before
        .loops
        .iter()
        .enumerate()
        .filter(|(index, _)| partners.binary_search(index).is_err());
    let unfinished = terms.any(alone.map(|(_, before)| before.repeats));
    let failure = terms.any(failures);
    let failure = terms.unless(failure, unfinished);
    let defined = goal::is_defined(terms, &runs.before);
    goal::when(terms, defined, failure)
}

/// Ways of giving each loop of *after* a partner, in order, the likeliest first.
fn pairings(runs: &Runs) -> Vec<Vec<usize>> {
    let (before, after) = (&runs.before.loops, &runs.after.loops);
    let mut found = Vec::new();
    let mut partial = vec![Vec::new()];
    let mut budget = MAX_RANKED_PAIRINGS * (before.len() + 1);
    while let Some(partners) = partial.pop() {
        let next = partners.last().map_or(0, |last| last + 1);
        // Only a loop with no events may be passed over.
        let passable = before[next..]
            .iter()
            .take_while(|skipped| !skipped.has_events)
            .count();
        let Some(unpaired) = after.get(partners.len()) else {
            found.extend((next + passable == before.len()).then_some(partners));
            continue;
        };
        let parent = unpaired.parent.map(|scope| partner_scope(scope, &partners));
        let end = (before.len() + partners.len() + 1)
            .saturating_sub(after.len())
            .min(next + passable + 1);
        for partner in (next..end)
            .rev()
            .filter(|&partner| before[partner].parent == parent)
            .take(budget)
        {
            budget -= 1;
            partial.push([&partners[..], &[partner]].concat());
        }
    }
    let unlikeness = |partners: &Vec<usize>| -> usize {
        after
            .iter()
            .zip(partners)
            .map(|(after, &partner)| unlikeness(&before[partner], after))
            .sum()
    };
    found.sort_by_cached_key(unlikeness);
    found.truncate(MAX_PAIRINGS);
    found
}

fn unlikeness(before: &Loop, after: &Loop) -> usize {
    let new_values = after
        .initial
        .iter()
        .filter(|value| !before.initial.contains(value))
        .count();
    new_values
        + before.initial.len().abs_diff(after.initial.len())
        + usize::from(before.entered != after.entered)
}
