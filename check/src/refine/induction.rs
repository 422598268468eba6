//! Proves loops for every trip count, by running the two sides in step (a product program).
//!
//! Each loop of *after* gets a partner in *before*. The two must be entered together and go round
//! together, and `houdini` relates their values. A loop of *before* may go without a partner only
//! if it is an op with regions and has no events. It is then taken to end, as MLIR takes it to.
//!
//! To see that this is sound, take a run of *before* with no UB, and any point in time. Give each
//! loop's state the values of its current trip, or else of its last. Then every term has a value
//! that really occurs, so *before* is defined, the conditions below hold, and *after* stays in step
//! up to the next point.

use foldcheck_semantics::symbolic::Loop;
use foldcheck_semantics::term::{Term, Terms};

use super::carried;
use super::choices::partner_scope;
use super::goal;
use super::houdini::{Hypothesis, SHARE, Start, Unproved};
use super::session::{Runs, Session};
use crate::Method;
use crate::prover::Answer;

/// How many ways of giving the loops partners are tried, and how many are ranked.
const MAX_PAIRINGS: usize = 4;
const MAX_RANKED_PAIRINGS: usize = 512;

/// Tries each likely pairing of the loops with each of `starts`.
pub(super) fn prove(
    session: &mut Session<'_>,
    runs: &Runs,
    starts: &[Start],
) -> Result<Method, Unproved> {
    let mut outcome = Err(Unproved::Broken);
    // With no loops there is only recursion, and every hypothesis is the same.
    let starts = &starts[..if runs.before.loops.is_empty() {
        1
    } else {
        starts.len()
    }];
    for partners in &pairings(runs) {
        let differs = differs_in_step(session.terms, runs, partners);
        for &start in starts {
            if session.request.is_out_of_time() {
                return Err(Unproved::TooHard);
            }
            let Some(hypothesis) = Hypothesis::new(session, runs, partners, start) else {
                continue;
            };
            match hypothesis.prove(session, differs) {
                Err(Unproved::Broken) => {}
                Err(Unproved::TooHard) => outcome = Err(Unproved::TooHard),
                proved => return proved,
            }
        }
    }
    outcome
}

/// Proves two runs whose loops do nothing that is seen, however they were restructured. What each
/// loop changes is unknown, so what is left to show is that no trip of *after* has UB.
pub(super) fn prove_unpartnered(session: &mut Session<'_>, runs: &Runs) -> Option<Method> {
    let Runs { before, after } = runs;
    let may_go_alone = |each: &Loop| {
        each.is_structured
            && !each.has_events
            && each
                .contents
                .iter()
                .all(|contents| contents.storage.is_none())
    };
    if !before.loops.iter().all(may_go_alone)
        || !after.loops.iter().all(|each| {
            may_go_alone(each)
                && each.is_counted
                && !each
                    .parallel
                    .as_ref()
                    .is_some_and(|parallel| parallel.may_abort)
        })
        || !before.recursive.is_empty()
        || !after.recursive.is_empty()
    {
        return None;
    }
    let terms = &mut *session.terms;
    let differs = goal::differences(terms, runs).any(terms);
    let [stays_before, stays_after] = runs
        .both()
        .map(|run| terms.any(run.loops.iter().map(|each| each.repeats)));
    let differs = terms.unless(differs, stays_after);
    let conflicts = after
        .loops
        .iter()
        .flat_map(|each| &each.parallel)
        .flat_map(|parallel| &parallel.accesses);
    let failures = after
        .ub
        .iter()
        .chain(&after.exhausted)
        .chain(conflicts.map(|(_, conflicts)| conflicts));
    let failure = terms.any(failures.copied().chain([differs]));
    let strays: Vec<Term> = after
        .loops
        .iter()
        .map(|each| terms.unless(each.entered, each.invariant))
        .collect();
    let impossible = terms.any(strays.into_iter().chain([stays_before]));
    let (failure, defined) = (
        terms.unless(failure, impossible),
        goal::is_defined(terms, before),
    );
    // This must hold however *before* chooses, which asks more than is needed.
    let failure = goal::when(terms, defined, failure);
    match session.solve(failure, SHARE) {
        Answer::Unsatisfiable(method) => Some(method),
        _ => None,
    }
}

/// When the two sides part ways, other than in the values that their loops carry.
fn differs_in_step(terms: &mut Terms, runs: &Runs, partners: &[usize]) -> Term {
    let differences = goal::differences(terms, runs);
    let mut failures = vec![differences.any(terms)];
    for (after, &partner) in runs.after.loops.iter().zip(partners) {
        let before = &runs.before.loops[partner];
        failures.push(goal::disagree(terms, before.entered, after.entered));
        failures.push(goal::disagree(terms, before.repeats, after.repeats));
        failures.push(carried::breaks_step(terms, before, after));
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
        let passable = before[next..]
            .iter()
            .take_while(|skipped| {
                skipped.is_structured && !skipped.has_events && skipped.phase.is_none()
            })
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
