//! Proves loops and recursion for every trip count, by running the two sides in step.
//!
//! Each loop of *after* gets a partner in *before*. The two must be entered together and go round
//! together, and `slots` relates their values. A loop of *before* with no partner must have no
//! events, and is taken to end: refinement is required only where *before* terminates.
//!
//! To see that this is sound, take a run of *before* with no UB, and any moment in it. Give each
//! loop's state the values of its current trip, or else of its last. Then every term has a value
//! that really occurs, so *before* is defined, the conditions below hold, and *after* stays in step
//! up to the next moment.

use foldcheck_ir::Op;
use foldcheck_semantics::symbolic::{Kind, Loop, Loops};
use foldcheck_semantics::term::Term;

use super::choices::partner_scope;
use super::slots::{Hypothesis, Moments, Strictness};
use super::{Comparison, Request, Runs, Stop, goal};
use crate::function::interface_change;
use crate::prover::Answer;
use crate::{Function, Method};

/// How many ways of giving the loops partners are tried, and how many are ranked.
const MAX_PAIRINGS: usize = 4;
const MAX_RANKED_PAIRINGS: usize = 512;

/// The part of the time limit that each query gets.
pub(super) const SHARE: u32 = 3;

impl Comparison<'_> {
    pub(super) fn prove_by_induction(&mut self, runs: &Runs) -> Result<Option<Method>, Stop> {
        let results = self.results.clone();
        if runs
            .before
            .events
            .iter()
            .any(|event| event.kind == Kind::OWN_CALL)
        {
            // Recursive calls are taken to give equal bits, so one NaN is not as good as another.
            self.results
                .iter_mut()
                .for_each(|layout| *layout = layout.as_bits());
        }
        let method = pairings(runs)
            .iter()
            .find_map(|partners| self.prove_in_step(runs, partners));
        self.results = results;
        Ok(if method.is_some() && self.prove_recursive_callees(runs)? {
            method
        } else {
            None
        })
    }

    fn prove_in_step(&mut self, runs: &Runs, partners: &[usize]) -> Option<Method> {
        let differs = self.differs_in_step(runs, partners);
        let moments = Moments::of(self.terms, &runs.before);
        let by_position = Hypothesis::by_position(self.terms, runs, &moments, partners);
        let weakened = [Strictness::Equal, Strictness::Refines].map(|strictness| {
            Hypothesis::all_equal(self.terms, runs, &moments, partners, strictness)
        });
        let weakened = weakened
            .into_iter()
            .filter(|_| !runs.before.loops.is_empty());
        for mut hypothesis in by_position.into_iter().chain(weakened) {
            if self.is_out_of_time() {
                break;
            }
            let Some((ties, slots_method)) = self.establish(&mut hypothesis, runs, partners) else {
                continue;
            };
            let differs = ties.apply(self.terms, &[differs])[0];
            match self.solve(differs, SHARE) {
                Answer::Unsatisfiable(method) => return Some(method.max(slots_method)),
                Answer::Satisfiable(..) => {}
                Answer::Unknown(_) => break,
            }
        }
        None
    }

    /// When the two sides part ways, other than in the values that their loops carry.
    fn differs_in_step(&mut self, runs: &Runs, partners: &[usize]) -> Term {
        let differences = self.differences(runs);
        let terms = &mut *self.terms;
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

    /// Recursive calls were matched as events, which is right only if each callee is itself
    /// refined. Callees whose proof is under way may be assumed, by induction on the call depth.
    fn prove_recursive_callees(&mut self, runs: &Runs) -> Result<bool, Stop> {
        let Request { before, after, .. } = self.request;
        let calls = runs.before.recursive.iter().map(|&call| (before, call));
        for (caller, call) in calls.chain(runs.after.recursive.iter().map(|&call| (after, call))) {
            let (Some(old), Some(new)) = (
                same_callee(before, caller, call),
                same_callee(after, caller, call),
            ) else {
                return Ok(false);
            };
            if self.assumed.contains(&old.op) {
                continue;
            }
            self.assumed.push(old.op);
            if !self.prove_callee(old, new)? {
                self.assumed.clear();
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn prove_callee(&mut self, before: Function<'_>, after: Function<'_>) -> Result<bool, Stop> {
        if interface_change(before, after).is_some() {
            return Ok(false);
        }
        let request = Request {
            before,
            after,
            ..self.request
        };
        let mut callee = Comparison::new(request, self.terms, self.environment, self.prover);
        callee.assumed = std::mem::take(&mut self.assumed);
        callee.declare_interface()?;
        // The callers compare bits, so here one NaN is not as good as another.
        callee
            .results
            .iter_mut()
            .for_each(|layout| *layout = layout.as_bits());
        let runs = callee.execute(Loops::Cut { constant_trips: 0 })?;
        let is_proved = callee.prove_by_induction(&runs)?.is_some();
        self.assumed = callee.assumed;
        Ok(is_proved)
    }
}

/// The function that has, for `function`, the name that `call` in `caller` uses.
fn same_callee<'a>(function: Function<'a>, caller: Function<'_>, call: Op) -> Option<Function<'a>> {
    let module = caller.module();
    let reference = module.attr(call, module.def(call)?.call?.callee)?;
    let op = function.program.resolve(function.op, reference)?;
    function
        .module()
        .has_trait(op, foldcheck_ir::Trait::Function)
        .then_some(Function { op, ..function })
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
