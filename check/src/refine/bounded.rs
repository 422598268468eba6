//! Decides two runs in which no loop was cut open.

use foldcheck_semantics::term::{Assignment, Evaluator, Term};

use super::cegis::Query;
use super::choices::{self, choices};
use super::interface::Interface;
use super::replay::Replay;
use super::session::{Runs, Session, Stop, Substitution};
use super::{goal, lead, shrink};
use crate::prover::Answer;
use crate::{Method, Reason, Verdict};

/// How many ways of choosing are tried for *before*, one after another, in one search.
const MAX_CHOICE_ROUNDS: usize = 64;

pub(super) enum Bounded {
    Proved(Method),
    Refuted(Verdict),
    /// Undecided, for a reason that more unrolling would not remove.
    Open(Verdict),
    /// No counterexample, but some loop goes on for longer.
    AgreesWithinBound,
}

/// Each query gets one part in `share` of the time limit.
pub(super) fn decide(
    session: &mut Session<'_>,
    interface: &Interface,
    runs: &Runs,
    share: u32,
) -> Result<Bounded, Stop> {
    let differences = goal::differences(session.terms, runs, &interface.results);
    let defined = goal::is_defined(session.terms, &runs.before);
    let guess = &choices::guess(session, runs, &[], &Substitution::default());
    // A choice that stands for many gets one guess, since all must be made by one rule.
    let mut all_choices = runs.both().into_iter().flat_map(choices);
    let may_repeat = all_choices.any(|(_, choice)| !choice.scopes.is_empty());
    let rounds = if may_repeat { 1 } else { MAX_CHOICE_ROUNDS };
    let query = |session: &mut Session<'_>, failure| Query {
        condition: goal::when(session.terms, defined, failure),
        guess,
    };

    let any = differences.any(session.terms);
    let unproved = query(session, any);
    let first = unproved.search(session, rounds, share);
    if let Answer::Unsatisfiable(method) = first {
        return Ok(Bounded::Proved(method));
    }

    let inconclusive = goal::is_inconclusive(session.terms, interface, runs);
    let unconvincing = session.terms.any([differences.diverges, inconclusive]);
    let convincing = session.terms.unless(differences.wrong, unconvincing);
    let refuted = query(session, convincing);
    let mut answer = first.clone();
    if refuted.condition != unproved.condition {
        answer = refuted.search(session, rounds, share);
    }
    if let Answer::Satisfiable(model, method) = answer {
        let model = simplest(session, interface, runs, refuted, model);
        let found = Replay::new(session, interface, runs, &model).counterexample(method)?;
        return Ok(Bounded::Refuted(Verdict::Refuted(Box::new(found))));
    }

    let mut suspicion = first;
    if differences.exhausted != Term::FALSE {
        let any = session.terms.any([differences.wrong, differences.diverges]);
        let suspect = query(session, any);
        suspicion = match suspect.condition == refuted.condition {
            true => answer,
            false => suspect.search(session, rounds, share),
        };
    }
    Ok(match suspicion {
        Answer::Unsatisfiable(_) => Bounded::AgreesWithinBound,
        Answer::Unknown(reason) => Bounded::Open(Verdict::unknown(Reason::GaveUp(reason))),
        Answer::Satisfiable(model, _) => {
            let replay = Replay::new(session, interface, runs, &model);
            Bounded::Open(lead::explain(replay, differences.diverges))
        }
    })
}

/// A model of `query` that is easy to read: with no poison if there is one, and small numbers.
fn simplest(
    session: &mut Session<'_>,
    interface: &Interface,
    runs: &Runs,
    query: Query<'_>,
    mut model: Assignment,
) -> Assignment {
    let lanes = shrink::given_lanes(session.terms, interface, runs);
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
