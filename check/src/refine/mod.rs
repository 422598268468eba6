//! Refinement under one set of assumptions: does *after* only ever do what *before* may do?
//!
//! Both sides are executed into one graph of terms. `goal` states what it is for them to differ,
//! `bounded` asks the prover for an input on which they do, and `replay` confirms it. Loops go to
//! `induction` first, and are then unrolled further and further. This file chooses among those.

mod bounded;
mod cegis;
mod choices;
mod counterexample;
mod goal;
mod houdini;
mod induction;
mod interface;
mod lead;
mod mismatch;
mod recursion;
mod replay;
mod session;
mod shrink;
mod trace;
mod trials;
mod unchanged;

use foldcheck_numbers::Bits;
use foldcheck_semantics::OpenPoints;
use foldcheck_semantics::symbolic::{Environment, Loops, Run};
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};

use crate::prover::{Answer, Prover};
use crate::{Engine, Method, Reason, Unrolled, Verdict};
use bounded::Bounded;
use interface::Interface;
pub(crate) use session::Request;
use session::{Runs, Session, Stop};

/// The trips for which loops are unrolled, one try after another.
const UNROLLED_TRIPS: [usize; 4] = [2, 8, 40, 260];

/// Loops of up to this many trips are unrolled in a second try at induction, since a pass may
/// have unrolled or folded them while it kept the others.
const SHORT_LOOP_TRIPS: usize = 16;

/// The size of graph past which a workspace is not used again.
const MAX_REUSED_TERMS: usize = 20_000;

/// The part of the time limit that a query gets when it only improves a report.
const COSMETIC_SHARE: u32 = 256;

pub(crate) struct Conclusion {
    pub verdict: Verdict,
    /// The open points on which the verdict may rest.
    pub consulted: OpenPoints,
}

/// The memory that comparisons reuse.
#[derive(Default)]
pub(crate) struct Workspace {
    terms: Terms,
    environment: Environment,
    prover: Prover,
}

impl Workspace {
    /// An error is the reason for an [`InternalError`](crate::InternalError).
    pub fn compare(&mut self, request: Request<'_>) -> Result<Conclusion, String> {
        // Clearing a table costs its capacity, which one large function would leave to all the rest.
        if self.terms.size() > MAX_REUSED_TERMS {
            *self = Workspace::default();
        }
        let mut session = Session {
            request,
            terms: &mut self.terms,
            environment: &mut self.environment,
            prover: &mut self.prover,
            consulted: OpenPoints::default(),
        };
        let verdict = match decide(&mut session) {
            Ok(verdict) | Err(Stop::Verdict(verdict)) => verdict,
            Err(Stop::Internal(reason)) => return Err(reason),
        };
        Ok(Conclusion {
            verdict,
            consulted: session.consulted,
        })
    }
}

fn decide(session: &mut Session<'_>) -> Result<Verdict, Stop> {
    let Request { before, after, .. } = session.request;
    let cut = Loops::Cut { constant_trips: 0 };
    let mut interface = session.restart()?;
    let mut run = session.execute_side(before, &interface, cut)?;
    if session.request.options.engine != Engine::Smt {
        if before.is_identical_to(after) {
            return Ok(proved(session, &interface, &run, Method::Identity));
        }
        if !run.repeats && choices::choices(&run).next().is_some() {
            if let Some(run) = unchanged::agrees_when_choosing_alike(session, &interface, run)? {
                return Ok(proved(session, &interface, &run, Method::Identity));
            }
            session.stop_if_out_of_time()?;
            interface = session.restart()?;
            run = session.execute_side(before, &interface, cut)?;
        }
    }
    let interface = &interface;
    let runs = Runs {
        before: run,
        after: session.execute_side(after, interface, cut)?,
    };
    if !runs.before.repeats && !runs.after.repeats {
        return Ok(match bounded::decide(session, interface, &runs, 1)? {
            Bounded::Proved(method) => proved(session, interface, &runs.before, method),
            Bounded::Refuted(verdict) | Bounded::Open(verdict) => verdict,
            Bounded::AgreesWithinBound => unreachable!("nothing was cut short"),
        });
    }
    if let Some(method) = recursion::prove_with_callees(session, interface, &runs)? {
        return Ok(proved(session, interface, &runs.before, method));
    }
    let constant_trips = SHORT_LOOP_TRIPS;
    let shortened = session.execute(interface, Loops::Cut { constant_trips })?;
    let loop_counts = |runs: &Runs| runs.both().map(|run| run.loops.len());
    if loop_counts(&shortened) != loop_counts(&runs)
        && let Some(method) = recursion::prove_with_callees(session, interface, &shortened)?
    {
        return Ok(proved(session, interface, &shortened.before, method));
    }
    unroll(session, interface)
}

/// Unrolls further and further, for a counterexample or until no loop goes on.
fn unroll(session: &mut Session<'_>, interface: &Interface) -> Result<Verdict, Stop> {
    let mut unrolled = Unrolled::Nothing;
    let mut undecided = None;
    let is_screening = session.request.options.engine == Engine::Screening;
    let depths = UNROLLED_TRIPS.len() - usize::from(is_screening);
    for trips in UNROLLED_TRIPS.into_iter().take(depths) {
        let size = session.request.affordable_terms();
        let runs = match session.execute(interface, Loops::Unroll { trips, size }) {
            Ok(runs) => runs,
            // Only size can be the matter, since the same ops were executed already.
            Err(_) => break,
        };
        let out_of_budget = runs.before.out_of_budget || runs.after.out_of_budget;
        match bounded::decide(session, interface, &runs, 2)? {
            Bounded::Proved(method) => return Ok(proved(session, interface, &runs.before, method)),
            Bounded::Refuted(verdict) => return Ok(verdict),
            Bounded::Open(verdict) => undecided = Some(verdict),
            Bounded::AgreesWithinBound if out_of_budget => unrolled = Unrolled::ToSizeLimit,
            Bounded::AgreesWithinBound => unrolled = Unrolled::Trips(trips),
        }
        if undecided.is_some() || out_of_budget || session.request.is_out_of_time() {
            break;
        }
    }
    if !is_screening && let Some(verdict) = trials::search(&session.request, interface) {
        return Ok(verdict);
    }
    let then = match undecided {
        Some(Verdict::Unknown {
            reason, lead: None, ..
        }) => Some(Box::new(reason)),
        Some(verdict) => return Ok(verdict),
        None => None,
    };
    Ok(Verdict::unknown(Reason::LoopsUnmatched { unrolled, then }))
}

/// The verdict for a proof, with a note if it holds only because *before* is never defined.
fn proved(
    session: &mut Session<'_>,
    interface: &Interface,
    before: &Run,
    method: Method,
) -> Verdict {
    let terms = &mut *session.terms;
    let defined = goal::is_defined(terms, before);
    // Most UB is division by zero, so arguments of 1 nearly always show a defined run.
    let lanes = interface.arguments.iter().flat_map(|datum| datum.lanes());
    let one = |bits: Term| Some((terms.as_variable(bits)?, Bits::one(terms.width(bits))));
    let ones = || -> Assignment { lanes.filter_map(|lane| one(lane.bits)).collect() };
    let is_never_defined = defined != Term::TRUE
        && !Evaluator::new(&ones()).holds(terms, defined)
        && matches!(
            session.solve(defined, COSMETIC_SHARE),
            Answer::Unsatisfiable(_)
        );
    let note = is_never_defined.then(|| "before has undefined behaviour on every input".to_owned());
    Verdict::Proved { method, note }
}
