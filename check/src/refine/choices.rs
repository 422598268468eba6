//! Guesses, for each choice of *before*, how to make it so as to follow *after*.
//!
//! Any guess is sound that gives each choice of *before* one value: 0, or a single choice of
//! *after*. A bad guess only loses the proof.

use cranelift_entity::EntityRef;
use foldcheck_ir::OpKind;
use foldcheck_semantics::symbolic::{Choice, Run, Scope};
use foldcheck_semantics::term::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::session::{Runs, Session, Substitution};
use crate::prover::signatures;

/// A choice and its unknown.
type Made<'r> = (Term, &'r Choice);

/// A choice, the side that makes it, and what it is about.
type Subject<'r> = ((usize, Made<'r>), Term);

/// The choices that are alike, in *before* and in *after*.
type Groups<'r, Key> = FxHashMap<Key, [Vec<Made<'r>>; 2]>;

pub(super) fn choices(run: &Run) -> impl Iterator<Item = Made<'_>> {
    run.nondets
        .iter()
        .filter_map(|nondet| Some((nondet.value, nondet.choice.as_ref()?)))
}

/// Guesses every choice of *before*. `partners` gives, for each loop of *after*, the loop of
/// *before* that it runs in step with, and `state` ties their values.
pub(super) fn guess(
    session: &mut Session<'_>,
    runs: &Runs,
    partners: &[usize],
    state: &Substitution,
) -> Substitution {
    let mut ties = zeros(session.terms, choices(&runs.before));
    if ties.is_empty() {
        return ties;
    }
    let made: Vec<(usize, Made<'_>)> = [&runs.before, &runs.after]
        .into_iter()
        .enumerate()
        .flat_map(|(side, run)| choices(run).map(move |made| (side, made)))
        .collect();

    // With all choices at 0, an op that a rewrite left alone is about one term on both sides.
    let subjects: Vec<_> = made
        .iter()
        .map(|(_, (_, choice))| choice.key.about)
        .collect();
    let subjects = session.terms.substitute(&subjects, state);
    let usual = zeros(session.terms, made.iter().map(|&(_, made)| made));
    let subjects = session.terms.substitute(&subjects, &usual);
    let unmatched: Vec<Subject<'_>> = made.into_iter().zip(subjects).collect();

    let normal_form =
        |&(_, about): &Subject<'_>| session.prover.normalise(session.terms, about).index() as u64;
    let keys = unmatched.iter().map(normal_form).collect();
    let mut unmatched = tie_alike(session.terms, unmatched, keys, partners, &mut ties);
    // Above a rewrite that normalising does not undo, it still takes the same values.
    if [0, 1]
        .iter()
        .all(|wanted| unmatched.iter().any(|((side, _), _)| side == wanted))
        && !session.request.is_out_of_time()
    {
        let subjects: Vec<Term> = unmatched.iter().map(|&(_, about)| about).collect();
        let keys = signatures(session.terms, &subjects);
        unmatched = tie_alike(session.terms, unmatched, keys, partners, &mut ties);
    }

    let mut leftovers: Groups<'_, (OpKind, u32)> = Groups::default();
    for ((side, made), _) in unmatched {
        leftovers
            .entry((made.1.key.op, session.terms.width(made.0)))
            .or_default()[side]
            .push(made);
    }
    for mut sides in leftovers.into_values() {
        sides
            .iter_mut()
            .for_each(|side| side.sort_by_key(|&(unknown, _)| unknown));
        for (made, other) in sides[0].iter().rev().zip(sides[1].iter().rev()) {
            if may_follow(made.1, other.1, partners) {
                ties.insert(made.0, other.0);
            }
        }
    }
    ties
}

/// Pairs the choices of the same op that have the same key. Gives back those that found no partner.
fn tie_alike<'r>(
    terms: &Terms,
    subjects: Vec<Subject<'r>>,
    keys: Vec<u64>,
    partners: &[usize],
    ties: &mut Substitution,
) -> Vec<Subject<'r>> {
    let group = |(_, made): (usize, Made<'_>), key| (made.1.key.op, terms.width(made.0), key);
    let mut alike: Groups<'_, (OpKind, u32, u64)> = Groups::default();
    for (&((side, made), _), &key) in subjects.iter().zip(&keys) {
        alike.entry(group((side, made), key)).or_default()[side].push(made);
    }
    for [before, after] in alike.values() {
        for (number, made) in before.iter().enumerate() {
            // An op that passes on the result of the last, as `x * 1` does, is no copy of it.
            if number >= after.len()
                && !after.is_empty()
                && reads(terms, made.1, before[after.len() - 1].0)
            {
                continue;
            }
            // Where copies were merged, the later ones follow the last that is left.
            let mut candidates = after[..after.len().min(number + 1)].iter().rev();
            if let Some(other) = candidates.find(|other| may_follow(made.1, other.1, partners)) {
                ties.insert(made.0, other.0);
            }
        }
    }
    let is_alone = |&(subject, key): &(Subject<'_>, u64)| {
        alike[&group(subject.0, key)].iter().any(Vec::is_empty)
    };
    subjects
        .into_iter()
        .zip(keys)
        .filter(is_alone)
        .map(|(subject, _)| subject)
        .collect()
}

/// Whether what a choice is about depends on an earlier unknown.
fn reads(terms: &Terms, choice: &Choice, unknown: Term) -> bool {
    let (mut pending, mut seen) = (vec![choice.key.about], FxHashSet::default());
    while let Some(term) = pending.pop() {
        // Terms older than the unknown cannot hold it.
        if term >= unknown && seen.insert(term) {
            pending.extend(terms.node(term).args());
        }
    }
    seen.contains(&unknown)
}

fn zeros<'r>(terms: &mut Terms, choices: impl Iterator<Item = Made<'r>>) -> Substitution {
    choices
        .map(|(unknown, _)| (unknown, terms.int_like(unknown, 0)))
        .collect()
}

/// A choice made once cannot follow one that is made anew on each trip, or for each element.
fn may_follow(before: &Choice, after: &Choice, partners: &[usize]) -> bool {
    after
        .scopes
        .iter()
        .all(|&scope| before.scopes.contains(&partner_scope(scope, partners)))
}

/// The scope of *before* that runs in step with a scope of *after*.
pub(super) fn partner_scope(scope: Scope, partners: &[usize]) -> Scope {
    match scope {
        Scope::Loop(index) => Scope::Loop(partners[index]),
        Scope::Region(_) | Scope::Elements => scope,
    }
}
