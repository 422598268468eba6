//! The order in which the rungs are tried, and what each may spend.

use std::time::Instant;

use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};

use super::cases::Case;
use super::cuts::Abstractions;
use super::{Answer, Effort, Method, OUT_OF_TIME, Prover, exhaustion, sampling};
use crate::simplify::MAX_GRAPH_TERMS;

/// Work is counted in the solver's resource units, of which about this many take a second.
const WORK_PER_SECOND: f64 = 4e6;
/// How many evaluations of a term in a batch take as long as one unit of work.
const EVALUATIONS_PER_WORK: u64 = 1000;
/// How many steps on BDDs do.
const BDD_STEPS_PER_WORK: u64 = 8;
/// The work for a query that is only worth asking if it is easy.
const SMALL_QUERY: u64 = 40_000;
/// Exhaustion comes before the solver when it takes no more work than an easy query does.
const QUICK_EXHAUSTION: u64 = 10_000;
/// The number of terms from which a goal is sampled before it is split.
const SAMPLED_GOAL: usize = 256;
/// The number of terms from which a goal is swept before it is split.
const LARGE_GOAL: usize = 4096;
/// Rounds of sampling before the solver is given a long run.
const THOROUGH_ROUNDS: u64 = 256;

/// One goal's way up the ladder.
pub(super) struct Ladder<'a> {
    pub prover: &'a mut Prover,
    pub terms: &'a mut Terms,
    pub effort: &'a Effort<'a>,
    /// All the work that the timeout is worth.
    budget: u64,
    /// What small queries that come to nothing may still take.
    speculation_budget: u64,
    /// The costliest rung whose answer has been used.
    method: Method,
}

/// What came of the abstractions of a case.
enum Abstracted {
    Impossible,
    /// The coarsest one that seems impossible, if any does.
    Open(Option<Term>),
}

impl<'a> Ladder<'a> {
    pub fn new(prover: &'a mut Prover, terms: &'a mut Terms, effort: &'a Effort<'a>) -> Ladder<'a> {
        let budget = (effort.timeout.as_secs_f64() * WORK_PER_SECOND) as u64;
        Ladder {
            prover,
            terms,
            effort,
            budget,
            speculation_budget: budget / 8,
            method: Method::Identity,
        }
    }

    pub fn solver_alone(&mut self, goal: Term) -> Answer {
        self.ask_in_bits(goal, self.budget)
    }

    pub fn climb(&mut self, goal: Term) -> Answer {
        if let Some(found) = self.glance_if_large(goal) {
            return Answer::Satisfiable(found, Method::Sampling);
        }
        let goal = self.swept_if_large(goal);
        if self.is_late() && self.prover.normalise(self.terms, goal) != Term::FALSE {
            return out_of_time();
        }
        let mut cases = self.prover.open_cases(self.terms, goal);

        for case in &cases {
            if self.is_late() {
                return out_of_time();
            }
            if let Some(found) = self.sample(case.residual, sampling::QUICK_ROUNDS) {
                return Answer::Satisfiable(found, Method::Sampling);
            }
        }
        if let Some(width) = self.prover.index_width {
            for case in std::mem::take(&mut cases) {
                match self.decide_by_indices(case.residual, width, self.budget / 4) {
                    Some(Answer::Unsatisfiable(method)) => self.used(method),
                    Some(answer) => return answer,
                    None => cases.push(case),
                }
            }
        }
        // Every case gets the cheap rungs before any gets the costly ones, as one may be satisfiable.
        let mut hard = Vec::new();
        for case in &cases {
            match self.decide_cheaply(case) {
                Ok(Answer::Unsatisfiable(method)) => self.used(method),
                Ok(answer) => return answer,
                Err(conditions) => hard.push(conditions),
            }
        }
        let mut undecided = None;
        for (residual, abstraction) in hard {
            match self.decide_in_full(residual, abstraction) {
                Answer::Unsatisfiable(method) => self.used(method),
                Answer::Unknown(reason) => undecided = undecided.or(Some(reason)),
                satisfiable => return satisfiable,
            }
        }
        undecided.map_or(Answer::Unsatisfiable(self.method), Answer::Unknown)
    }

    /// Splitting a large goal costs far more than trying a few inputs on it whole. With all unknowns
    /// at 0 every event returns, which random inputs never bring about on a long run.
    fn glance_if_large(&mut self, goal: Term) -> Option<Assignment> {
        if self.terms.size() < SAMPLED_GOAL || self.is_late() {
            return None;
        }
        let size = self.terms.reachable(&[goal]).len();
        if size < SAMPLED_GOAL {
            return None;
        }
        let zeros = Assignment::default();
        if size >= LARGE_GOAL && Evaluator::new(&zeros).holds(self.terms, goal) {
            return Some(zeros);
        }
        let residual = self.prover.normalise(self.terms, goal);
        let rounds = if size < LARGE_GOAL {
            sampling::QUICK_ROUNDS
        } else {
            1
        };
        (residual != Term::FALSE).then(|| self.sample(residual, rounds))?
    }

    /// The cases of a large goal share most of it, and should not each sweep that again.
    fn swept_if_large(&mut self, goal: Term) -> Term {
        if self.terms.size() < LARGE_GOAL {
            return goal;
        }
        let residual = self.prover.normalise(self.terms, goal);
        if self.is_late() || self.terms.reachable(&[residual]).len() < LARGE_GOAL {
            return goal;
        }
        self.used(Method::CutPoints);
        self.sat_sweep(
            &Case {
                assumptions: Vec::new(),
                claim: goal,
                residual,
            },
            true,
        )
        .claim
    }

    fn used(&mut self, method: Method) {
        self.method = self.method.max(method);
    }

    fn sample(&self, condition: Term, rounds: u64) -> Option<Assignment> {
        sampling::search(self.terms, condition, rounds, self.effort.deadline)
    }

    /// Whether the time is up, or the room for terms.
    fn is_late(&self) -> bool {
        Instant::now() > self.effort.deadline || self.terms.size() > MAX_GRAPH_TERMS
    }

    /// Failing an answer, gives an equivalent condition and perhaps a promising abstraction of it.
    fn decide_cheaply(&mut self, case: &Case) -> Result<Answer, (Term, Option<Term>)> {
        if self.is_late() {
            return Ok(out_of_time());
        }
        let mut case = self.sat_sweep(case, false);
        if let Abstracted::Impossible = self.try_abstractions(&case.assumptions, case.claim, 0) {
            return Ok(Answer::Unsatisfiable(Method::CutPoints));
        }
        if let Some(answer) = self.small_query(case.residual, 0) {
            return Ok(answer);
        }
        case = self.sat_sweep(&case, true);
        if case.residual != Term::FALSE
            && let Some(normal) = self.without_nan_choices(&case)
        {
            case = self.sat_sweep(&normal, true);
        }
        if case.residual == Term::FALSE {
            return Ok(Answer::Unsatisfiable(Method::CutPoints));
        }
        let Abstracted::Open(promising) =
            self.try_abstractions(&case.assumptions, case.claim, SMALL_QUERY)
        else {
            return Ok(Answer::Unsatisfiable(Method::CutPoints));
        };
        self.small_query(case.residual, SMALL_QUERY)
            .ok_or((case.residual, promising))
    }

    fn decide_in_full(&mut self, residual: Term, abstraction: Option<Term>) -> Answer {
        if self.is_late() {
            return out_of_time();
        }
        if self.has_hard_indices(abstraction.unwrap_or(residual)) {
            return Answer::Unknown("no proof was found for its index arithmetic".to_owned());
        }
        let cost = exhaustion::cost(self.terms, residual);
        let affordable =
            self.budget.saturating_mul(EVALUATIONS_PER_WORK / 16) / sampling::inputs_in(cost);
        let rounds = affordable.clamp(sampling::QUICK_ROUNDS, THOROUGH_ROUNDS);
        if let Some(found) = self.sample(residual, rounds) {
            return Answer::Satisfiable(found, Method::Sampling);
        }
        let skeleton = self.promising_skeleton(abstraction.unwrap_or(residual));
        for (abstraction, share) in [(skeleton, 4), (abstraction, 2)] {
            if let Some(abstraction) = abstraction
                && let Answer::Unsatisfiable(method) =
                    self.long_query(abstraction, self.budget / share)
            {
                return Answer::Unsatisfiable(method.max(Method::CutPoints));
            }
        }
        match self.long_query(residual, self.budget) {
            Answer::Unknown(reason)
                if sampling::fits_in_memory(self.terms, &self.terms.reachable(&[residual])) =>
            {
                Answer::Unknown(format!(
                    "{reason}; agreed on {} inputs",
                    sampling::inputs_in(rounds)
                ))
            }
            answer => answer,
        }
    }

    /// Whether two terms are equal on all inputs, as far as little work can show.
    pub fn are_equal(&mut self, lhs: Term, rhs: Term) -> bool {
        if self.is_late() {
            return false;
        }
        let differ = self.terms.ne(lhs, rhs);
        // Normalising alone is cheap enough to go on with when their budget has run out.
        if self.speculation_budget < QUICK_EXHAUSTION {
            let coarsest = Abstractions::new(self.prover, self.terms, &[], differ);
            return coarsest.current(self.prover, self.terms).residual == Term::FALSE;
        }
        let outcome = self.try_abstractions(&[], differ, SMALL_QUERY);
        let are_equal = matches!(outcome, Abstracted::Impossible);
        if !are_equal {
            self.speculation_budget = self.speculation_budget.saturating_sub(QUICK_EXHAUSTION);
        }
        are_equal
    }

    /// Refines until an abstraction is impossible. `work` is for each query that seems so.
    fn try_abstractions(&mut self, assumptions: &[Term], claim: Term, work: u64) -> Abstracted {
        let mut abstractions = Abstractions::new(self.prover, self.terms, assumptions, claim);
        loop {
            let residual = abstractions.current(self.prover, self.terms).residual;
            if residual == Term::FALSE {
                return Abstracted::Impossible;
            }
            if self.sample(residual, sampling::QUICK_ROUNDS).is_none() {
                match self.small_query(residual, work) {
                    Some(Answer::Unsatisfiable(method)) => {
                        self.used(method);
                        return Abstracted::Impossible;
                    }
                    Some(_) => {}
                    None => return Abstracted::Open(Some(residual)),
                }
            }
            if self.is_late() || !abstractions.refine(self.terms) {
                return Abstracted::Open(None);
            }
        }
    }

    /// Tries every input, in batches or as a BDD, each within `work`.
    fn exhaust(&mut self, condition: Term, work: u64) -> Option<Answer> {
        let work = work.min(self.budget);
        // A BDD that is not small is seldom of middling size.
        let steps = work.min(SMALL_QUERY.max(self.budget / 16)) * BDD_STEPS_PER_WORK;
        // An easy query is over before enumeration would be.
        let work = if work > SMALL_QUERY {
            work
        } else {
            work.min(QUICK_EXHAUSTION)
        };
        self.try_all_inputs(condition, work.saturating_mul(EVALUATIONS_PER_WORK), steps)
    }

    fn promising_skeleton(&mut self, condition: Term) -> Option<Term> {
        Abstractions::skeleton(self.prover, self.terms, condition)
            .filter(|&skeleton| self.sample(skeleton, sampling::QUICK_ROUNDS).is_none())
    }

    /// Tries the logic around the large circuits first, which is often impossible whatever they give.
    fn small_query(&mut self, condition: Term, work: u64) -> Option<Answer> {
        if let Some(skeleton) = self.promising_skeleton(condition)
            && let Some(Answer::Unsatisfiable(method)) = self.small_exact_query(skeleton, work)
        {
            return Some(Answer::Unsatisfiable(method.max(Method::CutPoints)));
        }
        self.small_exact_query(condition, work)
    }

    fn small_exact_query(&mut self, condition: Term, work: u64) -> Option<Answer> {
        if let Some(answer) = self.exhaust(condition, work.max(QUICK_EXHAUSTION)) {
            return Some(answer);
        }
        if work == 0 || self.speculation_budget < work {
            return None;
        }
        match self.ask(condition, work) {
            Answer::Unknown(_) => {
                self.speculation_budget -= work;
                None
            }
            answer => Some(answer),
        }
    }

    fn long_query(&mut self, condition: Term, work: u64) -> Answer {
        self.exhaust(condition, work / 2)
            .unwrap_or_else(|| self.ask(condition, work))
    }
}

fn out_of_time() -> Answer {
    Answer::Unknown(OUT_OF_TIME.to_owned())
}
