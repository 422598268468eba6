//! The cheapest rungs alone, for searches in which a slow proof is worth nothing.

use foldcheck_semantics::term::{Term, Terms};

use super::{Answer, Effort, Method, Prover, exhaustion, sampling};

/// How many evaluations of a term exhaustion may take: about as long as building the goal did.
const EVALUATIONS: u64 = 1 << 19;

/// All that the goals about one function may cost, in evaluations of a narrow term on each sample.
/// Costlier ones are mostly nests of loops or vectors of exotic floats, whose faults show in simpler
/// programs too.
const ALLOWANCE: u64 = 1 << 15;

/// What it costs to set up a case, and to simplify one term of a goal.
const CASE_COST: u64 = 128;
const TERM_COST: u64 = 4;

impl Prover {
    pub(super) fn screen(&mut self, terms: &mut Terms, goal: Term, effort: &Effort<'_>) -> Answer {
        let too_large = || Answer::Unknown("too large for a quick look".to_owned());
        if !self.spend(TERM_COST * terms.reachable(&[goal]).len() as u64) {
            return too_large();
        }
        let mut answer = Answer::Unsatisfiable(Method::Identity);
        for case in self.open_cases(terms, goal) {
            if !self.spend(CASE_COST + exhaustion::cost(terms, case.residual)) {
                return too_large();
            }
            if let Some(found) = sampling::search(
                terms,
                case.residual,
                sampling::QUICK_ROUNDS,
                effort.deadline,
            ) {
                return Answer::Satisfiable(found, Method::Sampling);
            }
            match exhaustion::decide(terms, case.residual, EVALUATIONS, effort.deadline) {
                Some(Answer::Unsatisfiable(_)) if matches!(answer, Answer::Unknown(_)) => {}
                Some(found @ Answer::Satisfiable(..)) => return found,
                Some(other) => answer = other,
                None => answer = Answer::Unknown("sampling found no counterexample".to_owned()),
            }
        }
        answer
    }

    fn spend(&mut self, cost: u64) -> bool {
        self.screening_cost += cost;
        self.screening_cost <= ALLOWANCE
    }
}
