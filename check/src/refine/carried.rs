//! What two loops that run in step must agree on besides plain values: contents, and races.
//!
//! Paired contents are taken to be equal at the start of a trip, and must be shown to refine at its
//! end. That is enough, since a program does nothing new when some of its poison is given a value.
//! So *before* may be taken to go on from the better contents that *after* has.

use foldcheck_semantics::Datum;
use foldcheck_semantics::symbolic::{Access, CarriedContents, Loop};
use foldcheck_semantics::term::{Term, Terms};

use super::goal;

/// Contents of *before*, and those of *after*.
pub(super) type Pair<'r> = [&'r CarriedContents; 2];

/// Pairs each storage from outside with itself. Other contents are paired with some that start the
/// same, or else in order.
pub(super) fn pairs<'r>(terms: &Terms, before: &'r Loop, after: &'r Loop) -> Vec<Pair<'r>> {
    let widths =
        |datum: &Datum| Vec::from_iter(datum.lanes().iter().map(|lane| terms.width(lane.bits)));
    let (mut left, mut pairs) = (Vec::from_iter(&before.contents), Vec::new());
    let mut alone = Vec::from_iter(&after.contents);
    for needs_same_start in [true, false] {
        alone.retain(|&new| {
            let fits = |old: &&CarriedContents| {
                old.storage == new.storage
                    && widths(&old.next) == widths(&new.next)
                    && (old.initial == new.initial || !needs_same_start)
            };
            let found = left.iter().position(fits);
            pairs.extend(found.map(|position| [left.remove(position), new]));
            found.is_none()
        });
    }
    pairs
}

/// When a trip of *after* leaves other blocks behind than that of *before*, or may not be run in
/// another order although that is allowed.
pub(super) fn breaks_step(terms: &mut Terms, before: &Loop, after: &Loop) -> Term {
    let differs = goal::any_fails_to_refine(terms, &before.left_behind, &after.left_behind);
    let mut failures = vec![goal::when(terms, before.repeats, differs)];
    if let Some(parallel) = &after.parallel {
        if (after.has_events || parallel.may_abort) && before.parallel.is_none() {
            failures.push(after.entered);
        }
        // Two accesses that *before* also makes, in a parallel loop, would conflict there too.
        let own = before
            .parallel
            .iter()
            .flat_map(|parallel| &parallel.accesses);
        for &(access, conflicts) in parallel
            .accesses
            .iter()
            .filter(|(_, conflicts)| *conflicts != Term::FALSE)
        {
            let covers: Vec<Term> = own
                .clone()
                .map(|(other, _)| covers(terms, other, &access))
                .collect();
            let is_covered = terms.any(covers);
            failures.push(terms.unless(conflicts, is_covered));
        }
    }
    terms.any(failures)
}

/// When `wider` happens, and races with all that `access` conflicts with. Atomic accesses never race,
/// and how they interleave is not modelled.
fn covers(terms: &mut Terms, wider: &Access, access: &Access) -> Term {
    let is_alike = (wider.storage, wider.bytes) == (access.storage, access.bytes)
        && wider.is_write >= access.is_write
        && !wider.is_atomic;
    if !is_alike {
        return Term::FALSE;
    }
    let is_same = terms.eq(wider.address, access.address);
    terms.all([wider.when, is_same])
}
