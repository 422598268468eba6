//! Makes a counterexample easy to read: no poison, and small or simple numbers.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms, Var};
use foldcheck_semantics::{Concrete, Element, Lane, Layout};

use super::cegis::Query;
use super::interface::Interface;
use super::session::{Runs, Session};
use crate::prover::Answer;

/// How many term evaluations shrinking may spend.
const EVALUATION_BUDGET: usize = 2_000_000;

/// What it costs, in term evaluations, to make sure of a candidate against all choices.
const CHOICE_SEARCH_COST: usize = 40_000;

/// Integers up to this magnitude are tried in order, before bisecting.
const SMALL: i64 = 8;

const MAX_BISECTIONS: u32 = 512;
const MAX_LANES_SHRUNK: usize = 64;

struct Shrinker<'c, 'a, 'r> {
    session: &'c mut Session<'a>,
    query: Query<'r>,
    model: Assignment,
    size: usize,
    budget: usize,
}

/// What a counterexample gives values to: arguments, inputs, and the results of calls.
pub(super) fn given_lanes(
    terms: &Terms,
    interface: &Interface,
    runs: &Runs,
) -> Vec<(Lane, Element)> {
    let arguments = interface
        .arguments_with_layouts()
        .flat_map(|(datum, layout)| datum.lanes().iter().copied().zip(layout.lanes()));
    let inputs = runs.before.inputs.iter().map(|input| &input.value);
    let answers = runs.before.events.iter().flat_map(|event| &event.results);
    let others = inputs.chain(answers).flat_map(|datum| datum.lanes());
    arguments
        .chain(others.map(|&lane| (lane, Element::Integer(terms.width(lane.bits)))))
        .collect()
}

pub(super) fn shrink(
    session: &mut Session<'_>,
    query: Query<'_>,
    lanes: &[(Lane, Element)],
    model: Assignment,
) -> Assignment {
    let size = session.terms.reachable(&[query.condition]).len();
    let mut shrinker = Shrinker {
        session,
        query,
        model,
        size,
        budget: EVALUATION_BUDGET,
    };
    for (lane, _) in lanes {
        shrinker.simplify(lane.poison, Element::Integer(1));
    }
    // A second pass, because one value can often shrink only once another has.
    for (lane, element) in lanes.iter().chain(lanes) {
        shrinker.simplify(lane.bits, *element);
    }
    shrinker.model
}

/// Shrinks concrete values for as long as `still_fails` holds of them.
pub(super) fn shrink_values(
    values: &mut [Concrete],
    layouts: &[Layout],
    mut still_fails: impl FnMut(&[Concrete]) -> bool,
) {
    for (position, layout) in layouts.iter().enumerate().cycle().take(2 * layouts.len()) {
        let count = layout.elements();
        // All lanes at once, and then each of the first few alone.
        let each = (0..count.min(MAX_LANES_SHRUNK)).map(|lane| lane..lane + 1);
        for lanes in (count > 1).then_some(0..count).into_iter().chain(each) {
            let width = layout.element.width();
            let is_splat = values[position].lanes()[lanes.clone()]
                .windows(2)
                .all(|pair| pair[0] == pair[1]);
            let current = values[position].lanes()[lanes.start]
                .clone()
                .filter(|_| is_splat);
            simplify(
                current.unwrap_or_else(|| Bits::signed_min(width)),
                layout.element,
                &mut |value| {
                    let mut candidate = values[position].lanes().to_vec();
                    candidate[lanes.clone()].fill(Some(value));
                    let previous =
                        std::mem::replace(&mut values[position], candidate.into_iter().collect());
                    let is_kept = still_fails(values);
                    if !is_kept {
                        values[position] = previous;
                    }
                    is_kept
                },
            );
        }
    }
}

/// Offers simpler values than `current` to `keeps`, which says whether it takes each.
fn simplify(current: Bits, element: Element, keeps: &mut dyn FnMut(Bits) -> bool) {
    let width = current.width();
    let simple: Vec<Bits> = match element {
        Element::Float(format) => format.corners(),
        _ => (0..=SMALL)
            .flat_map(|small| [small, -small])
            .skip(1)
            .map(|small| Bits::from_i64(width, small))
            .collect(),
    };
    let is_settled = current.is_zero()
        || simple
            .into_iter()
            .any(|candidate| candidate == current || keeps(candidate));
    if is_settled || !matches!(element, Element::Integer(_)) {
        return;
    }
    // Bisects toward zero, as if all values beyond some magnitude were counterexamples.
    let (mut known, mut rejected) = (current, Bits::zero(width));
    for _ in 0..width.min(MAX_BISECTIONS) {
        let middle = rejected.wrapping_add(&known.wrapping_sub(&rejected).ashr_by(1));
        if middle == known || middle == rejected {
            return;
        }
        if keeps(middle.clone()) {
            known = middle;
        } else {
            rejected = middle;
        }
    }
}

impl Shrinker<'_, '_, '_> {
    fn simplify(&mut self, unknown: Term, element: Element) {
        let Some(var) = self.session.terms.as_variable(unknown) else {
            return;
        };
        if let Some(current) = self.model.get(var).cloned() {
            simplify(current, element, &mut |value| self.try_value(var, value));
        }
    }

    /// Keeps `value` if the model is still a counterexample with it.
    fn try_value(&mut self, var: Var, value: Bits) -> bool {
        let previous = self
            .model
            .get(var)
            .cloned()
            .expect("only values that are set are shrunk");
        self.model.set(var, value);
        let is_kept = self.is_counterexample();
        if !is_kept {
            self.model.set(var, previous);
        }
        is_kept
    }

    fn is_counterexample(&mut self) -> bool {
        if !self.spend(self.size)
            || !Evaluator::new(&self.model).holds(self.session.terms, self.query.condition)
        {
            return false;
        }
        self.query.choices.is_empty()
            || self.spend(CHOICE_SEARCH_COST)
                && matches!(
                    self.query.explain(self.session, &self.model),
                    Answer::Unsatisfiable(_)
                )
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        self.budget > 0
    }
}
