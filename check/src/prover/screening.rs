//! The cheapest rungs alone, for searches in which a slow proof is worth nothing.

use foldcheck_semantics::term::{Term, Terms};

use super::{Answer, Effort, Method, Prover, exhaustion, sampling};

/// How many evaluations of a term exhaustion may take: about as long as building the goal did.
const EVALUATIONS: u64 = 1 << 19;

pub(super) fn screen(
    prover: &mut Prover,
    terms: &mut Terms,
    goal: Term,
    effort: &Effort<'_>,
) -> Answer {
    let mut answer = Answer::Unsatisfiable(Method::Identity);
    for case in prover.open_cases(terms, goal) {
        if let Some(found) = sampling::search(terms, case.residual, sampling::GLANCE) {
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
