//! Judges whether a difference between two runs that had events counts against the rewrite.
//!
//! Events are matched by position. Where a rewrite has added, removed or reordered some, that match
//! means nothing, so a difference is then only a lead.

use foldcheck_ir::Op;
use foldcheck_semantics::{EventStyle, Execution, ExternalCall, Layout, Outcome, Owner, Signature};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::mismatch::{Mismatch, fault};
use super::super::observe::{Observation, Place, Walk};
use super::super::session::Request;
use crate::EventChange;

/// Numbers the kinds of event on both sides.
#[derive(Default)]
pub(super) struct Kinds {
    numbers: FxHashMap<Signature, usize>,
    of_ops: [FxHashMap<Op, usize>; 2],
}

impl Kinds {
    /// Nothing if the runs have events of the same kinds in the same order, until *after* goes wrong.
    pub fn first_change(
        &mut self,
        request: &Request<'_>,
        runs: [&Execution; 2],
    ) -> Option<EventChange> {
        for (side, function) in [request.before, request.after].into_iter().enumerate() {
            for call in &runs[side].calls {
                self.of_ops[side].entry(call.op).or_insert_with(|| {
                    let next = self.numbers.len();
                    *self
                        .numbers
                        .entry(Signature::of(function.module(), call.op))
                        .or_insert(next)
                });
            }
        }
        let [old, new] = runs.map(|run| &run.calls);
        let same = old
            .iter()
            .zip(new)
            .take_while(|(old, new)| self.of_ops[0][&old.op] == self.of_ops[1][&new.op])
            .count();
        let names = [(request.before, old), (request.after, new)].map(|(function, calls)| {
            Some(function.module().op_name(calls.get(same)?.op).to_owned())
        });
        match names {
            [_, None] if matches!(runs[1].outcome, Outcome::Ub { .. }) => None,
            names => EventChange::between(names),
        }
    }

    /// Whether the mismatch between two runs with no [change of events](Kinds::first_change) is a counterexample.
    pub fn confirm(
        &self,
        request: &Request<'_>,
        runs: [&Execution; 2],
        results: &[Layout],
        style: EventStyle,
    ) -> bool {
        let [old, new] = runs.map(|run| &run.calls[..]);
        let Some(mismatch) = Mismatch::between(runs[0], runs[1], results) else {
            return false;
        };
        // One op of *after* that stands for two of *before* shows that they were interleaved anew.
        let mut origins = FxHashMap::default();
        let is_interleaved = old
            .iter()
            .zip(new)
            .any(|(old, new)| *origins.entry(new.op).or_insert(old.op) != old.op);
        // The runs of one op cannot be told apart, so nothing may rest on which came first.
        let mut seen = FxHashSet::default();
        let repeated = Vec::from_iter(old.iter().filter(|call| !seen.insert(call.op)));
        let sees_unhanded_memory = match (mismatch.call, &mismatch.place) {
            (Some(call), Some(Place::Cell { owner, .. })) if !matches!(owner, Owner::New(_)) => {
                let (seen, call) = (Observation::of_event(&old[call]), &old[call]);
                let mut handed = call
                    .arguments
                    .iter()
                    .flat_map(|argument| argument.referents());
                !handed.any(|referent| {
                    seen.block(referent.block)
                        .is_some_and(|block| block.owner == *owner)
                })
            }
            _ => false,
        };
        let rests_on_order = repeated.iter().any(|call| {
            style.overwrites()
                || sees_unhanded_memory
                || style.is_by_position() && !call.results.is_empty()
        });
        let is_moved = mismatch
            .call
            .is_some_and(|call| self.recurs(0, &old[call], new) && self.recurs(1, &new[call], old))
            && !matches!(mismatch.place, Some(Place::Cell { .. }));
        !(is_interleaved || rests_on_order || is_moved)
            && old.iter().all(|call| is_opaque_to_tool(request, call))
    }

    /// Whether an event of `side` is among those of the other side, with the same operands.
    fn recurs(&self, side: usize, call: &ExternalCall, others: &[ExternalCall]) -> bool {
        let kind = self.of_ops[side][&call.op];
        others
            .iter()
            .filter(|other| self.of_ops[1 - side][&other.op] == kind)
            .any(|other| {
                let ([old, new], mut is_same) = (
                    if side == 0 {
                        [call, other]
                    } else {
                        [other, call]
                    },
                    true,
                );
                let mut visit =
                    |_: &dyn Fn() -> Place, _, old, new| is_same &= fault(&old, &new).is_none();
                Walk::values(
                    Observation::of_event(old),
                    Observation::of_event(new),
                    &mut visit,
                );
                is_same
            })
    }
}

/// Whether the compiler knows no more of what an event does than we do. With no tool to ask, that is
/// taken to be so of the sources and sinks that tests name `test.*`.
fn is_opaque_to_tool(request: &Request<'_>, call: &ExternalCall) -> bool {
    let name = request.before.module().op_name(call.op);
    call.callee.is_some()
        || request.before.program.is_output(call.op)
        || match &request.options.is_unknown_to_tool {
            Some(is_unknown) => is_unknown(name),
            None => {
                name.starts_with("test.") && (call.arguments.is_empty() || call.results.is_empty())
            }
        }
}
