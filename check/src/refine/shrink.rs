//! Makes a counterexample easy to read: no poison, and small or simple numbers.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms, Var};
use foldcheck_semantics::{Element, Lane};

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

impl Shrinker<'_, '_, '_> {
    fn simplify(&mut self, unknown: Term, element: Element) {
        let Some(var) = self.session.terms.as_variable(unknown) else {
            return;
        };
        let Some(current) = self
            .model
            .get(var)
            .filter(|value| !value.is_zero())
            .cloned()
        else {
            return;
        };
        let width = current.width();
        let simple: Vec<Bits> = match element {
            Element::Float(format) => format.corners(),
            _ => (0..=SMALL)
                .flat_map(|small| [small, -small])
                .skip(1)
                .map(|small| Bits::from_i64(width, small))
                .collect(),
        };
        let is_settled = simple
            .into_iter()
            .any(|candidate| candidate == current || self.try_value(var, candidate));
        if !is_settled && matches!(element, Element::Integer(_)) {
            self.bisect(var, current);
        }
    }

    /// Moves toward zero, as if all values beyond some magnitude were counterexamples.
    fn bisect(&mut self, var: Var, mut known: Bits) {
        let mut rejected = Bits::zero(known.width());
        while self.budget > 0 {
            let half = known.wrapping_sub(&rejected).ashr_by(1);
            let middle = rejected.wrapping_add(&half);
            if middle == known || middle == rejected {
                return;
            }
            if self.try_value(var, middle.clone()) {
                known = middle;
            } else {
                rejected = middle;
            }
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
