//! Decides two runs in which no loop was cut open.

use foldcheck_semantics::term::{Assignment, Evaluator, Term};

use super::cegis::{OUT_OF_ROUNDS, Query};
use super::choices::choices;
use super::compose::{self, Alignment, Composition};
use super::goal::Differences;
use super::replay::Replay;
use super::session::{Runs, Session, Stop};
use super::{goal, lead, shrink, trials};
use crate::prover::Answer;
use crate::{Binding, Engine, Method, Reason, Verdict};

/// How many ways of choosing are tried for *before*, one after another, in one search.
const MAX_CHOICE_ROUNDS: usize = 64;

/// The part of its time that a goal with no choices gets at first.
const FIRST_TRY_SHARE: u32 = 12;

pub(super) enum Bounded {
    Proved(Method),
    Refuted(Verdict),
    /// Undecided, for a reason that more unrolling would not remove.
    Open(Verdict),
    /// No counterexample, but some loop goes on for longer.
    AgreesWithinBound,
}

/// What it takes for two runs to differ, with the choices of *before* made to follow *after*.
pub(super) struct Problem<'r> {
    runs: &'r Runs,
    differences: Differences,
    defined: Term,
    /// When *before* is defined and anything stands in the way of a proof.
    goal: Term,
    choices: Vec<Term>,
    composition: Composition,
    rounds: usize,
    share: u32,
}

impl<'r> Problem<'r> {
    /// Each query gets one part in `share` of the time limit.
    pub fn new(session: &mut Session<'_>, runs: &'r Runs, share: u32) -> Self {
        let differences = goal::differences(session.terms, runs);
        let defined = goal::is_defined(session.terms, &runs.before);
        let unproved = differences.any(session.terms);
        let goal = goal::when(session.terms, defined, unproved);
        let choices: Vec<Term> = choices(&runs.before).map(|(unknown, _)| unknown).collect();
        // A further round would let a choice depend on which of those many values is meant.
        let has_one_guess =
            !choices.is_empty() && runs.stand_for_many() || session.request.is_unprovable;
        Problem {
            runs,
            differences,
            defined,
            goal,
            choices,
            composition: compose::compose(session, runs, &[], &mut Alignment::default(), goal),
            rounds: if has_one_guess { 1 } else { MAX_CHOICE_ROUNDS },
            share,
        }
    }

    fn query(&self, session: &mut Session<'_>, failure: Term) -> Query<'_> {
        self.query_for(goal::when(session.terms, self.defined, failure))
    }

    fn query_for(&self, condition: Term) -> Query<'_> {
        Query {
            condition,
            choices: &self.choices,
            guess: &self.composition.images,
        }
    }

    /// Looks for an input that stands in the way of a proof.
    pub fn search(&self, session: &mut Session<'_>) -> Answer {
        self.search_in_rounds(session, self.rounds)
    }

    fn search_in_rounds(&self, session: &mut Session<'_>, rounds: usize) -> Answer {
        if self.goal == Term::FALSE {
            return Answer::Unsatisfiable(Method::Identity);
        }
        // A hard goal that was not composed gets that chance before the solver's long run.
        if !self.runs.needs_composing() && session.engine == Engine::Ladder {
            // Z3 does not count all its work on integers, so the clock bounds this try too.
            let time = session.request.options.timeout / FIRST_TRY_SHARE;
            let first_try =
                |session: &mut Session<'_>| session.solve(self.goal, self.share * FIRST_TRY_SHARE);
            match session.within(time, first_try) {
                Answer::Unknown(_) if !session.is_spent() => {}
                answer => return answer,
            }
            let (goal, unaligned) = (self.goal, &mut Alignment::default());
            let mut composition = compose::compose_anyway(session, self.runs, &[], unaligned, goal);
            if composition.settles(session, goal) {
                return Answer::Unsatisfiable(composition.method.max(Method::CutPoints));
            }
        }
        match self
            .query_for(self.goal)
            .search(session, rounds, self.share)
        {
            Answer::Unsatisfiable(method) => {
                Answer::Unsatisfiable(method.max(self.composition.method))
            }
            answer => answer,
        }
    }

    /// Whether composing has left nothing for the prover to do.
    pub fn is_settled(&mut self, session: &mut Session<'_>) -> bool {
        !session.is_spent() && self.composition.settles(session, self.goal)
    }

    /// Whether sampling alone finds an input on which the two part ways before any bound is reached.
    pub fn differs_plainly(&self, session: &mut Session<'_>) -> bool {
        matches!(self.search_within_bound(session), Answer::Satisfiable(..))
    }

    /// Looks for an input on which *after* visibly goes wrong, and `condition` holds.
    pub fn search_wrong(&self, session: &mut Session<'_>, condition: Term) -> Answer {
        let wrong = goal::when(session.terms, condition, self.differences.wrong);
        self.query(session, wrong)
            .search(session, self.rounds, self.share * FIRST_TRY_SHARE)
    }

    /// Why a model of the goal is not believed, if that is for a reason that a user can act on.
    pub fn explain(
        &self,
        session: &Session<'_>,
        model: &Assignment,
        lead: Option<Vec<Binding>>,
    ) -> Option<Verdict> {
        lead::explain(
            Replay::new(session, self.runs, model),
            self.differences.diverges,
            lead,
        )
    }

    /// Looks for an input on which the two part ways before any bound is reached.
    pub fn search_within_bound(&self, session: &mut Session<'_>) -> Answer {
        let differs = session
            .terms
            .any([self.differences.wrong, self.differences.diverges]);
        let query = self.query(session, differs);
        query.search(session, self.rounds, self.share)
    }

    pub fn decide(&self, session: &mut Session<'_>) -> Result<Bounded, Stop> {
        let Problem {
            runs,
            ref differences,
            rounds,
            share,
            ..
        } = *self;
        let mut first = self.search_in_rounds(session, 1);
        if rounds > 1 && matches!(&first, Answer::Unknown(reason) if reason == OUT_OF_ROUNDS) {
            // The prover favours NaNs, and each costs a round, while a few ordinary numbers would
            // show that the two round differently.
            trials::second_look(session)?;
            first = self.search(session);
        }
        if let Answer::Unsatisfiable(method) = first {
            return Ok(Bounded::Proved(method));
        }

        let inconclusive = goal::is_inconclusive(session.terms, runs);
        let unconvincing = session.terms.any([differences.diverges, inconclusive]);
        let convincing = session.terms.unless(differences.wrong, unconvincing);
        let refuted = self.query(session, convincing);
        let mut answer = first.clone();
        if refuted.condition != self.goal {
            answer = refuted.search(session, rounds, share);
        }
        if let Answer::Satisfiable(model, method) = answer {
            let model = simplest(session, runs, refuted, model);
            let mut replay = Replay::new(session, runs, &model);
            let lead = replay.bindings();
            let Some(found) = replay.counterexample(method)? else {
                trials::try_lead(session, &lead)?;
                return Ok(Bounded::Open(Verdict::unconfirmed(
                    Reason::ChoicesNotReplayed,
                    Some(lead),
                )));
            };
            return Ok(Bounded::Refuted(Verdict::Refuted(Box::new(found))));
        }

        let mut suspicion = first;
        if differences.exhausted != Term::FALSE {
            let any = session.terms.any([differences.wrong, differences.diverges]);
            let suspect = self.query(session, any);
            suspicion = match suspect.condition == refuted.condition {
                true => answer,
                false => suspect.search(session, rounds, share),
            };
        }
        Ok(match suspicion {
            Answer::Unsatisfiable(_) => Bounded::AgreesWithinBound,
            Answer::Unknown(reason) => Bounded::Open(Verdict::unknown(Reason::GaveUp(reason))),
            Answer::Satisfiable(model, _) => {
                let lead = Some(Replay::new(session, runs, &model).bindings());
                let explained = self.explain(session, &model, lead.clone());
                Bounded::Open(
                    explained
                        .unwrap_or_else(|| Verdict::unconfirmed(Reason::InputsUnmatched, lead)),
                )
            }
        })
    }
}

/// A model of `query` that is easy to read: with no poison if there is one, and small numbers.
fn simplest(
    session: &mut Session<'_>,
    runs: &Runs,
    query: Query<'_>,
    mut model: Assignment,
) -> Assignment {
    let lanes = shrink::given_lanes(session.terms, &session.interface, runs);
    let has_poison = session.terms.any(lanes.iter().map(|(lane, _)| lane.poison));
    if Evaluator::new(&model).holds(session.terms, has_poison) {
        let condition = session.terms.unless(query.condition, has_poison);
        let without_poison = Query { condition, ..query };
        if let Answer::Satisfiable(defined, _) =
            without_poison.search(session, MAX_CHOICE_ROUNDS, 4)
        {
            model = defined;
        }
    }
    shrink::shrink(session, query, &lanes, model)
}
