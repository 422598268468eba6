//! Decides two runs in which no loop was cut open.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Assignment, Evaluator, Term};

use super::choices::{Ties, choices};
use super::{Comparison, Runs, Stop, goal};
use crate::prover::{Answer, Effort};
use crate::{Method, Verdict};

/// How many ways of choosing are tried for *before*, one after another, in one search.
const MAX_CHOICE_ROUNDS: usize = 64;

/// The part of the time limit that a query gets when it only improves a report.
const COSMETIC_SHARE: u32 = 256;

pub(super) enum Bounded {
    Decided(Verdict),
    /// Undecided, for a reason that more unrolling would not remove.
    Open(Verdict),
    /// No counterexample, but some loop goes on for longer.
    AgreesWithinBound,
}

/// A condition that must hold however *before* chooses.
#[derive(Clone, Copy)]
pub(super) struct Quest<'r> {
    pub condition: Term,
    /// The first guess at each choice of *before*.
    pub ties: &'r Ties,
}

impl Comparison<'_> {
    /// Each query gets one part in `share` of the time limit.
    pub(super) fn decide_bounded(&mut self, runs: &Runs, share: u32) -> Result<Bounded, Stop> {
        let differences = self.differences(runs);
        let defined = goal::is_defined(self.terms, &runs.before);
        let ties = &self.tie_choices(runs, &[], &Ties::default());
        // A choice that stands for many gets one guess, since all must be made by one rule.
        let may_repeat = choices(&runs.before)
            .chain(choices(&runs.after))
            .any(|(_, choice)| !choice.scopes.is_empty());
        let rounds = if may_repeat { 1 } else { MAX_CHOICE_ROUNDS };

        let any = differences.any(self.terms);
        let unproved = Quest {
            condition: goal::when(self.terms, defined, any),
            ties,
        };
        let first = self.search(unproved, rounds, share);
        if let Answer::Unsatisfiable(method) = first {
            return Ok(Bounded::Decided(self.proved(&runs.before, method)));
        }

        let inconclusive = self.is_inconclusive(runs);
        let unconvincing = self.terms.any([differences.diverges, inconclusive]);
        let convincing = self.terms.unless(differences.wrong, unconvincing);
        let refuted = Quest {
            condition: goal::when(self.terms, defined, convincing),
            ties,
        };
        let mut answer = first.clone();
        if refuted.condition != unproved.condition {
            answer = self.search(refuted, rounds, share);
        }
        let gave_up = match answer {
            Answer::Satisfiable(model, method) => {
                return self
                    .refute(runs, refuted, model, method)
                    .map(Bounded::Decided);
            }
            Answer::Unknown(reason) => Some(reason),
            Answer::Unsatisfiable(_) => None,
        };

        let mut lead = first;
        if differences.exhausted != Term::FALSE {
            let any = self.terms.any([differences.wrong, differences.diverges]);
            let suspect = Quest {
                condition: goal::when(self.terms, defined, any),
                ties,
            };
            lead = match &gave_up {
                Some(reason) if suspect.condition == refuted.condition => {
                    Answer::Unknown(reason.clone())
                }
                None if suspect.condition == refuted.condition => {
                    return Ok(Bounded::AgreesWithinBound);
                }
                _ => self.search(suspect, rounds, share),
            };
        }
        Ok(match lead {
            Answer::Unsatisfiable(_) => Bounded::AgreesWithinBound,
            Answer::Unknown(reason) => Bounded::Open(Verdict::unknown(reason)),
            Answer::Satisfiable(model, _) => {
                Bounded::Open(self.lead(runs, &model, differences.diverges))
            }
        })
    }

    fn refute(
        &mut self,
        runs: &Runs,
        quest: Quest<'_>,
        mut model: Assignment,
        method: Method,
    ) -> Result<Verdict, Stop> {
        let lanes = self.given_lanes(runs);
        let has_poison = self.terms.any(lanes.iter().map(|(lane, _)| lane.poison));
        if Evaluator::new(&model).holds(self.terms, has_poison) {
            let condition = self.terms.unless(quest.condition, has_poison);
            if let Answer::Satisfiable(defined, _) =
                self.search(Quest { condition, ..quest }, MAX_CHOICE_ROUNDS, 4)
            {
                model = defined;
            }
        }
        let model = self.shrink(runs, quest, model);
        self.replay(runs, &model, method)
            .map(|counterexample| Verdict::Refuted(Box::new(counterexample)))
    }

    /// Looks for values of all other unknowns under which the condition holds for every choice of
    /// *before*. Each choice that escapes a candidate is ruled in, and the search goes on.
    fn search(&mut self, quest: Quest<'_>, rounds: usize, share: u32) -> Answer {
        if quest.ties.is_empty() {
            return self.solve(quest.condition, share);
        }
        let mut candidates = self.terms.substitute(&[quest.condition], quest.ties)[0];
        // Each round adds a copy of the condition.
        let most_terms = self
            .terms
            .size()
            .saturating_add(self.request.affordable_terms());
        for _ in 0..rounds {
            let (model, method) = match self.solve(candidates, share) {
                Answer::Satisfiable(model, method) => (model, method),
                other => return other,
            };
            let escape = match self.find_escape(quest, &model) {
                Answer::Satisfiable(escape, _) => escape,
                Answer::Unsatisfiable(_) => return Answer::Satisfiable(model, method),
                unknown @ Answer::Unknown(_) => return unknown,
            };
            let escape = self.constants(quest.ties.keys().copied(), &escape);
            let survives = self.terms.substitute(&[quest.condition], &escape)[0];
            candidates = self.terms.and(candidates, survives);
            if self.is_out_of_time() || self.terms.size() > most_terms {
                break;
            }
        }
        Answer::Unknown(
            "the choices of NaN bits or zero signs on the two sides could not be matched".into(),
        )
    }

    /// Looks for choices of *before* under which the condition fails, all else as in `model`.
    pub(super) fn find_escape(&mut self, quest: Quest<'_>, model: &Assignment) -> Answer {
        let reachable = self.terms.reachable(&[quest.condition]);
        let is_fixed =
            |term: &Term| self.terms.as_variable(*term).is_some() && !quest.ties.contains_key(term);
        let fixed: Vec<_> = reachable.into_iter().filter(is_fixed).collect();
        let fixed = self.constants(fixed, model);
        let holds = self.terms.substitute(&[quest.condition], &fixed)[0];
        let fails = self.terms.not(holds);
        self.solve(fails, 2)
    }

    fn constants(&mut self, unknowns: impl IntoIterator<Item = Term>, model: &Assignment) -> Ties {
        let mut evaluator = Evaluator::new(model);
        let constant = |unknown| {
            let value = evaluator.value(self.terms, unknown);
            (unknown, self.terms.constant(value))
        };
        unknowns.into_iter().map(constant).collect()
    }

    /// Asks the prover, with one part in `share` of the time limit.
    pub(super) fn solve(&mut self, condition: Term, share: u32) -> Answer {
        let request = self.request;

        let observer = request
            .options
            .on_query
            .as_ref()
            .map(|observer| |query: &str| observer(request.name, query));
        let effort = Effort {
            engine: request.options.engine,
            // The share is kept by limits on work, so that a busy machine gives the same answer.
            deadline: request.deadline,
            timeout: request.work() / share,
            on_query: observer.as_ref().map(|observer| observer as &dyn Fn(&str)),
        };
        let answer = self.prover.solve(self.terms, condition, &effort);
        self.prover.allow(request.work(), request.deadline);
        answer
    }

    /// Whether a condition is quickly shown never to hold.
    pub(super) fn is_impossible(&mut self, condition: Term) -> bool {
        // Most UB is division by zero, so arguments of 1 nearly always settle this.
        let lanes = self.arguments.iter().flat_map(|(_, datum)| datum.lanes());
        let one = |bits: Term| {
            Some((
                self.terms.as_variable(bits)?,
                Bits::one(self.terms.width(bits)),
            ))
        };
        let ones: Assignment = lanes.filter_map(|lane| one(lane.bits)).collect();
        !Evaluator::new(&ones).holds(self.terms, condition)
            && matches!(
                self.solve(condition, COSMETIC_SHARE),
                Answer::Unsatisfiable(_)
            )
    }
}
