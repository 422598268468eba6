//! The ladder: decides whether a condition can be true, trying the cheapest methods first.
//!
//! It works on terms alone. Every assignment that it returns has been checked on the reference
//! evaluator, so only the answer "unsatisfiable" rests on a rung, and each rung's header says why
//! that answer holds. `docs/ladder.md` describes the rungs for users.

mod bdd;
mod cases;
mod cuts;
mod exhaustion;
mod indices;
mod ladder;
mod sampling;
mod sat_sweeping;
mod screening;
mod solver;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};

use crate::simplify::{MAX_GRAPH_TERMS, Simplifier};
use ladder::Ladder;
use solver::Cache;

/// The reason for giving up at the deadline.
pub(crate) const OUT_OF_TIME: &str = "time limit reached";

/// The simplifier gets this many steps for each second of work, beside the least that it gets.
const STEPS_PER_SECOND: f64 = 1e7;
const MIN_STEPS: u64 = 10_000;

/// In a graph of more terms, no goal is begun after the deadline.
const MAX_TERMS_WHEN_LATE: usize = 20_000;

/// How goals are decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Every rung, cheapest first.
    #[default]
    Ladder,
    /// The solver alone, on the goal as it is given.
    Smt,
    /// Identity, sampling and a little exhaustion. It leaves every hard goal unknown, at once.
    /// A function on memory or tensors only gets a few runs on the interpreter.
    Screening,
}

/// The costliest rung that an answer needed. Ordered cheapest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    #[default]
    Identity,
    Sampling,
    CutPoints,
    Exhaustion,
    Smt,
}

impl Method {
    /// The word in reports and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Method::Identity => "identity",
            Method::Sampling => "sampling",
            Method::CutPoints => "cut-points",
            Method::Exhaustion => "exhaustion",
            Method::Smt => "smt",
        }
    }
}

/// What may be spent on a goal.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub engine: Engine,
    /// When to give up, whatever is left of the limits that `timeout` sets.
    pub deadline: Instant,
    /// Sizes the limits on work, which unlike the clock repeat from run to run.
    pub timeout: Duration,
    /// Gets the SMT-LIB text of each query for the solver.
    pub on_query: Option<&'a dyn Fn(&str)>,
}

impl Effort<'_> {
    /// The given engine, with `timeout` counted from now.
    pub fn new(engine: Engine, timeout: Duration) -> Self {
        Effort {
            engine,
            deadline: Instant::now() + timeout,
            timeout,
            on_query: None,
        }
    }
}

/// Whether a goal can be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Unsatisfiable(Method),
    /// The goal holds under this assignment, in which omitted variables are 0.
    Satisfiable(Assignment, Method),
    /// Says which limit was reached, and what was tried.
    Unknown(String),
}

/// Scratch memory and remembered solver answers. Keep one per thread.
#[derive(Default)]
pub struct Prover {
    /// Never assumes anything.
    plain: Simplifier,
    /// Holds the assumptions of the case at hand.
    assuming: Simplifier,
    cache: Cache,
    /// What screening has spent since the last reset.
    screening_cost: u64,
    /// See [`Prover::expect_indices`].
    index_width: Option<u32>,
}

impl Prover {
    /// Forgets all terms. Call it after clearing the graph, or before using another.
    pub fn reset(&mut self) {
        self.plain.reset();
        self.screening_cost = 0;
        self.index_width = None;
    }

    /// Says that until the next reset the goals are about shaped values or memory, so that their
    /// terms of this width are mostly indices. It only changes the order of the rungs.
    pub fn expect_indices(&mut self, width: u32) {
        self.index_width = Some(width);
    }

    /// Frees the memory that a large graph took, and keeps the remembered answers.
    pub fn release(&mut self) {
        (self.plain, self.assuming) = Default::default();
    }

    /// Bounds the simplifying that is done from now on, until the next goal.
    pub fn allow(&mut self, work: Duration, deadline: Instant) {
        let steps = MIN_STEPS.saturating_add((work.as_secs_f64() * STEPS_PER_SECOND) as u64);
        self.plain.allow(steps, deadline);
        self.assuming.allow(steps, deadline);
    }

    /// The normal form of `term`, which equals it on all inputs.
    pub fn normalise(&mut self, terms: &mut Terms, term: Term) -> Term {
        self.plain.normalise(terms, term)
    }

    /// Why no more work may begin on this graph, if none may. Even one pass over a large graph takes
    /// a good part of a short time limit.
    pub(crate) fn refusal(terms: &Terms, deadline: Instant) -> Option<String> {
        if terms.size() > MAX_GRAPH_TERMS {
            return Some(format!(
                "past the limit of {MAX_GRAPH_TERMS} terms in a proof"
            ));
        }
        (terms.size() > MAX_TERMS_WHEN_LATE && Instant::now() > deadline)
            .then(|| OUT_OF_TIME.to_owned())
    }

    /// Decides whether some assignment makes the condition `goal` true.
    ///
    /// # Panics
    ///
    /// If a rung finds an assignment that the reference evaluator rejects, which is a fault here.
    pub fn solve(&mut self, terms: &mut Terms, goal: Term, effort: &Effort) -> Answer {
        if let Some(reason) =
            Prover::refusal(terms, effort.deadline).filter(|_| goal != Term::FALSE)
        {
            return Answer::Unknown(reason);
        }
        self.allow(effort.timeout, effort.deadline);
        let answer = match effort.engine {
            Engine::Ladder => Ladder::new(self, terms, effort).climb(goal),
            Engine::Smt => Ladder::new(self, terms, effort).solver_alone(goal),
            Engine::Screening => self.screen(terms, goal, effort),
        };
        match &answer {
            Answer::Satisfiable(assignment, _) => confirm(terms, goal, assignment),
            Answer::Unknown(_) if let Some(reason) = Prover::refusal(terms, effort.deadline) => {
                return Answer::Unknown(reason);
            }
            _ => {}
        }
        answer
    }
}

/// A hash of each term's values on the same few inputs, unless `deadline` comes first. Equal terms
/// get equal ones.
pub fn signatures(terms: &Terms, roots: &[Term], deadline: Instant) -> Option<Vec<u64>> {
    let inputs = sampling::Inputs::new(terms, &terms.reachable(roots), Default::default());
    let batch = inputs.run(terms, roots, Some(deadline))?;
    Some(roots.iter().map(|&root| batch.signature(root)).collect())
}

fn confirm(terms: &Terms, goal: Term, assignment: &Assignment) {
    let holds = Evaluator::new(assignment).holds(terms, goal);
    assert!(holds, "the prover's assignment does not satisfy its goal");
}
