//! Proofs that need no search, because a pass left the function alone, or all that it returns.

use foldcheck_semantics::symbolic::{Loops, Run};
use foldcheck_semantics::term::Term;
use rustc_hash::FxHashSet;

use super::choices::choices;
use super::goal;
use super::interface::Interface;
use super::session::{Runs, Session, Stop};

/// Gives `before` back if normalising alone gives a proof, once each op that *after* shares
/// with it makes the same choice on both sides.
///
/// Tying choices afterwards comes too late for an opaque function of a chosen value, which by
/// then is a comparison with each earlier use. This is sound because the choices of *after* are
/// still distinct unknowns, so they are only renamed.
pub(super) fn agrees_when_choosing_alike(
    session: &mut Session<'_>,
    interface: &Interface,
    before: Run,
) -> Result<Option<Run>, Stop> {
    session.environment.offer_choices(session.terms, &before);
    let after = session.execute_side(
        session.request.after,
        interface,
        Loops::Cut { constant_trips: 0 },
    )?;
    let own: FxHashSet<Term> = choices(&before).map(|(unknown, _)| unknown).collect();
    let stands_for_many = choices(&after)
        .any(|(unknown, choice)| !choice.scopes.is_empty() && own.contains(&unknown));
    if after.repeats || stands_for_many {
        return Ok(None);
    }
    let runs = Runs { before, after };
    let differences = goal::differences(session.terms, &runs, &interface.results);
    let differs = differences.any(session.terms);
    let defined = goal::is_defined(session.terms, &runs.before);
    let unproved = goal::when(session.terms, defined, differs);
    Ok((session.prover.normalise(session.terms, unproved) == Term::FALSE).then_some(runs.before))
}
