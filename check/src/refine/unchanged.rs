//! Proofs that need no search, because a pass left alone all that the function returns.

use foldcheck_semantics::symbolic::{Loops, Run};
use foldcheck_semantics::term::Term;
use rustc_hash::FxHashSet;

use super::choices::choices;
use super::{Comparison, Runs, Stop, goal};

impl Comparison<'_> {
    /// Gives `before` back if normalising alone gives a proof, once each op that *after* shares
    /// with it makes the same choice on both sides.
    ///
    /// Tying choices afterwards comes too late for an opaque function of a chosen value, which by
    /// then is a comparison with each earlier use. This is sound because the choices of *after* are
    /// still distinct unknowns, so they are only renamed.
    pub(super) fn agrees_when_choosing_alike(&mut self, before: Run) -> Result<Option<Run>, Stop> {
        self.environment.offer_choices(self.terms, &before);
        let after = self.execute_side(self.request.after, Loops::Cut { constant_trips: 0 })?;
        let own: FxHashSet<Term> = choices(&before).map(|(unknown, _)| unknown).collect();
        let stands_for_many = choices(&after)
            .any(|(unknown, choice)| !choice.scopes.is_empty() && own.contains(&unknown));
        if after.repeats || stands_for_many {
            return Ok(None);
        }
        let runs = Runs { before, after };
        let differences = self.differences(&runs);
        let differs = differences.any(self.terms);
        let defined = goal::is_defined(self.terms, &runs.before);
        let unproved = goal::when(self.terms, defined, differs);
        Ok((self.prover.normalise(self.terms, unproved) == Term::FALSE).then_some(runs.before))
    }
}
