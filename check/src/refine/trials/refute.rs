//! Turns an input on which the two differ into a counterexample.

use foldcheck_semantics::{Input, OpenPoint};

use super::super::counterexample;
use super::super::session::{Session, Stop};
use super::{Side, Tester, Trial, smallest};
use crate::{Method, Verdict};

/// The fuel for shrinking a counterexample with tensors or memory.
const SHRINKING_FUEL: u64 = 4_000_000;

/// One that takes more fuel than this is not run again for a trace.
const MAX_TRACED_FUEL: u64 = 200_000;

impl Tester<'_> {
    /// Shrinks the counterexample of the last trial, and replays it on the reference evaluator.
    pub(super) fn refute(&mut self, session: &mut Session<'_>, input: Input, fuel: u64) -> Stop {
        let (space, request) = (self.space.clone(), self.request);
        let mut spent = self
            .sides
            .iter()
            .map(|side| side.interpreter.spent())
            .max()
            .unwrap_or(0);
        self.fuel_left = match space.is_shaped {
            true if spent > SHRINKING_FUEL || request.pinned.is_some() => 0,
            true => SHRINKING_FUEL,
            false => self.fuel_left.max(4 * fuel),
        };
        let mut still_fails = |candidate: &Input| {
            let fails = self.has_budget() && self.trial(candidate, fuel) == Trial::Refutes;
            if fails {
                spent = self
                    .sides
                    .iter()
                    .map(|side| side.interpreter.spent())
                    .max()
                    .unwrap_or(0);
            }
            fails
        };
        let mut input = smallest::shrink(&space, input, &mut still_fails);
        // A list leaves out the cells of a block that are in no view, which may matter.
        let listed = input.listed(&space.types);
        if listed != input
            && (!input.has_gaps(&space.types)
                || spent <= SHRINKING_FUEL && self.trial(&listed, fuel) == Trial::Refutes)
        {
            input = listed;
        }
        for side in &self.sides {
            session.consulted = session.consulted.union(side.interpreter.consulted());
        }
        if input.has_shared_block() {
            session.consulted.insert(OpenPoint::DistinctArguments);
        }
        let (values, is_traced) = (
            input.values(&space.types),
            !space.is_shaped || spent <= MAX_TRACED_FUEL,
        );
        let (mut runs, is_reversed) = self.differing.take().unzip();
        self.is_reversed = is_reversed == Some(true);
        if is_traced {
            let [before, after] = [0, 1].map(|side| {
                let traced = Side::new(&request, self.sides[side].function);
                self.sides[side] = Side {
                    interpreter: traced.interpreter.with_trace(),
                    ..traced
                };
                self.run_usually(side, &values, self.after_fuel(fuel)).ok()
            });
            runs = before.zip(after).map(Into::into);
        }
        let given = (self.bindings(&input), Some(&values));
        match runs.and_then(|[before, after]| {
            counterexample::judge(
                &request,
                &self.results,
                given,
                [&before, &after],
                Method::Sampling,
            )
        }) {
            Some(mut found) => {
                found.before.is_cut |= !is_traced;
                found.after.is_cut |= !is_traced;
                Stop::Verdict(Verdict::Refuted(Box::new(found)))
            }
            None => Stop::Internal("a counterexample from testing does not replay".into()),
        }
    }
}
