//! Counterexample-guided instantiation (CEGIS) of the choices of *before*.
//!
//! *After* is wrong on an input only if no way of choosing lets *before* do the same. The search
//! starts from one guess at those choices and asks for a candidate input. It then asks for other
//! choices that explain the candidate, adds a copy of the condition under those, and goes on.
//! Every copy is an instance of the whole question, so if no candidate is left, there is none.

use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};

use super::session::{Session, Substitution};
use crate::prover::{Answer, Prover};

/// Trying the guess for each choice evaluates the whole condition, so it is done only for a few.
const MAX_GENERALISED_CHOICES: usize = 64;

/// The reason for giving up when each candidate had choices that explain it.
pub(super) const OUT_OF_ROUNDS: &str =
    "the choices of NaN bits or zero signs on the two sides could not be matched";

/// A condition that must hold however *before* chooses.
#[derive(Clone, Copy)]
pub(super) struct Query<'r> {
    pub condition: Term,
    /// The choices of *before*, in order.
    pub choices: &'r [Term],
    /// Rebuilds the condition under the first guess at them.
    pub guess: &'r Substitution,
}

impl Query<'_> {
    /// Looks for values of all other unknowns under which the condition holds for every choice.
    /// Each question to the prover gets one part in `share` of the time limit.
    pub fn search(self, session: &mut Session<'_>, rounds: usize, share: u32) -> Answer {
        if self.guess.is_empty() {
            return session.solve(self.condition, share);
        }
        if let Some(reason) = Prover::refusal(session.terms, session.request.deadline) {
            return Answer::Unknown(reason);
        }
        let mut candidates = session.terms.substitute(&[self.condition], self.guess)[0];
        let most_terms = (session.terms.size()).saturating_add(session.request.affordable_terms());
        for _ in 0..rounds {
            let (model, method) = match session.solve(candidates, share) {
                Answer::Satisfiable(model, method) => (model, method),
                other => return other,
            };
            let choices = match self.explain(session, &model) {
                Answer::Satisfiable(choices, _) => choices,
                Answer::Unsatisfiable(_) => return Answer::Satisfiable(model, method),
                unknown @ Answer::Unknown(_) => return unknown,
            };
            let choices = self.generalise(session.terms, &model, &choices);
            let instance = session.terms.substitute(&[self.condition], &choices)[0];
            candidates = session.terms.and(candidates, instance);
            if session.is_spent() || session.terms.size() > most_terms {
                break;
            }
        }
        Answer::Unknown(OUT_OF_ROUNDS.into())
    }

    /// Terms for the choices that make the condition fail as `found` does. A choice keeps its guess
    /// where that will do, so that one instance rules out more than one model.
    fn generalise(self, terms: &mut Terms, model: &Assignment, found: &Assignment) -> Substitution {
        let mut instance = constants(terms, self.choices.iter().copied(), found);
        if self.choices.len() > MAX_GENERALISED_CHOICES {
            return instance;
        }
        let variable = |choice| terms.as_variable(choice).expect("a choice is an unknown");
        let mut values = model.clone();
        let mut chosen = Evaluator::new(found);
        for &choice in self.choices {
            values.set(variable(choice), chosen.value(terms, choice));
        }
        let mut guessed = Evaluator::new(model);
        for &choice in self.choices {
            let Some(&guess) = self.guess.get(&choice) else {
                continue;
            };
            values.set(variable(choice), guessed.value(terms, guess));
            if Evaluator::new(&values).holds(terms, self.condition) {
                values.set(variable(choice), chosen.value(terms, choice));
            } else {
                instance.insert(choice, guess);
            }
        }
        instance
    }

    /// Looks for choices of *before* under which the condition fails, all else as in `model`.
    pub fn explain(self, session: &mut Session<'_>, model: &Assignment) -> Answer {
        let terms = &mut *session.terms;
        let mut fixed = terms.reachable(&[self.condition]);
        fixed.retain(|term| {
            terms.as_variable(*term).is_some() && self.choices.binary_search(term).is_err()
        });
        let fixed = constants(terms, fixed, model);
        let holds = terms.substitute(&[self.condition], &fixed)[0];
        let fails = terms.not(holds);
        session.solve(fails, 2)
    }
}

fn constants(
    terms: &mut Terms,
    unknowns: impl IntoIterator<Item = Term>,
    model: &Assignment,
) -> Substitution {
    let mut evaluator = Evaluator::new(model);
    let constant = |unknown| {
        let value = evaluator.value(terms, unknown);
        (unknown, terms.constant(value))
    };
    unknowns.into_iter().map(constant).collect()
}
