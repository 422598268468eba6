//! Which choices of *after* a choice of *before* may follow.

use foldcheck_semantics::symbolic::{Choice, Run, Scope};
use foldcheck_semantics::term::Term;

/// Each choice of a run, with its unknown.
pub(super) fn choices(run: &Run) -> impl Iterator<Item = (Term, &Choice)> {
    run.nondets
        .iter()
        .filter_map(|nondet| Some((nondet.value, nondet.choice.as_ref()?)))
}

/// A choice made once cannot follow one that is made anew on each trip, or for each element.
pub(super) fn may_follow(before: &Choice, after: &Choice, partners: &[usize]) -> bool {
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
