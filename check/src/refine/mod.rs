//! Refinement under one set of assumptions: does *after* only ever do what *before* may do?
//!
//! Both sides are executed into one graph of terms. `goal` states what it is for them to differ,
//! `bounded` asks the prover for an input on which they do, and `replay` confirms it. Loops go to
//! `induction` first, and are then unrolled further and further. This file chooses among those.

mod bounded;
mod candidate;
mod carried;
mod cegis;
mod choices;
mod compose;
mod counterexample;
mod counters;
mod goal;
mod houdini;
mod induction;
mod interface;
mod lead;
mod loop_forms;
mod mismatch;
mod observe;
mod recursion;
mod replay;
mod session;
mod shaped;
mod shrink;
mod slice;
mod trace;
mod trials;

use foldcheck_numbers::Bits;
use foldcheck_semantics::OpenPoints;
use foldcheck_semantics::symbolic::{Cut, Environment, Loops, Run};
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};

use crate::prover::{Answer, Prover};
use crate::{Engine, Function, Method, Reason, Unrolled, Verdict};
use bounded::{Bounded, Problem};
use interface::Interface;
pub(crate) use session::Request;
use session::{Runs, Session, Shortcuts, Stop};

/// The trips for which loops are unrolled, one try after another.
const UNROLLED_TRIPS: [usize; 4] = [2, 8, 40, 260];

/// The size of graph past which a workspace is not used again.
const MAX_REUSED_TERMS: usize = 20_000;

/// The part of the time limit that a query gets when it only improves a report.
const COSMETIC_SHARE: u32 = 256;

/// The same for a note on a compiler's output, of which there may be thousands. At the default time
/// limit it is too little for Z3.
const BULK_COSMETIC_SHARE: u32 = 8192;

pub(crate) struct Conclusion {
    pub verdict: Verdict,
    /// The open points on which the verdict may rest.
    pub consulted: OpenPoints,
    pub needs_types_apart: bool,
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
            (self.terms, self.environment) = Default::default();
            self.prover.release();
        }
        let mut session = Session {
            request,
            terms: &mut self.terms,
            environment: &mut self.environment,
            prover: &mut self.prover,
            engine: match request.options.engine {
                // The solver would only spend the time limit on what testing finds at once.
                Engine::Ladder if request.is_unprovable => Engine::Screening,
                engine => engine,
            },
            interface: Interface::default(),
            shortcuts: Shortcuts::default(),
            has_tried_counters: false,
            consulted: OpenPoints::default(),
            needs_types_apart: false,
            apart: Vec::new(),
        };
        let settle = |outcome| match outcome {
            Ok(verdict) | Err(Stop::Verdict(verdict)) => Ok(verdict),
            Err(Stop::Internal(reason)) => Err(reason),
        };
        let verdict = settle(decide(&mut session))?;
        let verdict = settle(trials::last_resort(&mut session, verdict))?;
        let verdict = interface::within_assumptions(&request, verdict);
        Ok(Conclusion {
            verdict,
            consulted: session.consulted,
            needs_types_apart: session.needs_types_apart,
        })
    }
}

fn decide(session: &mut Session<'_>) -> Result<Verdict, Stop> {
    let Request { before, after, .. } = session.request;
    if shaped::is_needed(&session.request) {
        return shaped::decide(session);
    }
    let plain = Loops::Cut(Cut::default());
    let mut shortcuts = Shortcuts::default();
    if session.request.options.engine != Engine::Smt {
        shortcuts = Shortcuts {
            one_element: session.request.pinned.is_none()
                && is_elementwise_on_vectors(before, after),
            counts_skipped_events: true,
            ..shortcuts
        };
    }
    let is_elementwise = shortcuts.one_element;
    let mut has_tried_proof = false;
    // Each shortcut that matters gets a try at a proof, and is then given up.
    let runs = loop {
        let runs = session
            .restart(shortcuts)
            .and_then(|()| session.execute(plain));
        let may_skip = |runs: &Runs| runs.both().iter().any(|run| run.may_skip_events);
        let skips_matter = shortcuts.counts_skipped_events && runs.as_ref().is_ok_and(may_skip);
        if !shortcuts.one_element && is_elementwise && runs.is_err() {
            // The elements are too many to take one by one.
            return shaped::decide(session);
        }
        if !shortcuts.one_element
            && runs
                .as_ref()
                .is_ok_and(|runs| runs.both().iter().any(|run| run.is_abstract))
        {
            // The definition of some op has used memory or rules.
            return shaped::decide(session);
        }
        if !shortcuts.one_element && !skips_matter {
            break runs?;
        }
        if let Ok(runs) = &runs
            && let Ok(Some(method)) = prove(session, runs)
        {
            return Ok(proved(session, &runs.before, method));
        }
        has_tried_proof = true;
        shortcuts.counts_skipped_events &= std::mem::take(&mut shortcuts.one_element);
    };
    if !runs.repeat() {
        let mut problem = Problem::new(session, &runs, 1);
        // The ladder samples straight-line code itself, but cannot compute an inexact op.
        let is_inexact = runs.both().iter().any(|run| !run.approximations.is_empty());
        if is_inexact && !problem.is_settled(session) {
            trials::first_look(session, None)?;
        }
        return Ok(match problem.decide(session)? {
            Bounded::Proved(method) => proved(session, &runs.before, method),
            Bounded::Refuted(verdict) | Bounded::Open(verdict) => verdict,
            Bounded::AgreesWithinBound => unreachable!("nothing was cut short"),
        });
    }
    // Screening has little time, and a proof that failed with shortcuts seldom succeeds without.
    if has_tried_proof && session.engine == Engine::Screening {
        return unroll(session);
    }
    match loop_forms::prove(session, &runs)? {
        Some(method) => Ok(proved(session, &runs.before, method)),
        None => unroll(session),
    }
}

/// Tries only for a proof, with part of the time limit.
fn prove(session: &mut Session<'_>, runs: &Runs) -> Result<Option<Method>, Stop> {
    if runs.repeat() {
        return loop_forms::prove(session, runs);
    }
    Ok(match Problem::new(session, runs, 2).search(session) {
        Answer::Unsatisfiable(method) => Some(method),
        _ => None,
    })
}

/// Whether the two have vectors or tensors of several elements, and treat all elements alike.
fn is_elementwise_on_vectors(before: Function<'_>, after: Function<'_>) -> bool {
    let mut has_vectors = false;
    for Function { program, op } in [before, after] {
        let module = program.module();
        let is_vector = |value| module.context().element_count(module.value_type(value)) > Some(1);
        for op in program.reachable_ops(op) {
            if module
                .operands(op)
                .iter()
                .copied()
                .chain(module.results(op))
                .any(is_vector)
            {
                if !program.is_elementwise(op) {
                    return false;
                }
                has_vectors = true;
            }
        }
    }
    has_vectors
}

/// Unrolls further and further, for a counterexample or until no loop goes on.
fn unroll(session: &mut Session<'_>) -> Result<Verdict, Stop> {
    let mut unrolled = Unrolled::Nothing;
    let mut undecided = None;
    let is_screening = session.request.options.engine == Engine::Screening;
    let depths = UNROLLED_TRIPS.len() - usize::from(is_screening);
    for trips in UNROLLED_TRIPS.into_iter().take(depths) {
        let size = session.request.affordable_terms();
        session.restart(Shortcuts::default())?;
        let runs = match session.execute(Loops::Unroll { trips, size }) {
            Ok(runs) => runs,
            // Only size or time can be the matter, since the same ops were executed already.
            Err(_) => break,
        };
        let out_of_budget = runs.before.out_of_budget || runs.after.out_of_budget;
        match Problem::new(session, &runs, 2).decide(session)? {
            Bounded::Proved(method) => return Ok(proved(session, &runs.before, method)),
            Bounded::Refuted(verdict) => return Ok(verdict),
            Bounded::Open(verdict) => undecided = Some(verdict),
            Bounded::AgreesWithinBound if out_of_budget => unrolled = Unrolled::ToSizeLimit,
            Bounded::AgreesWithinBound => unrolled = Unrolled::Trips(trips),
        }
        if undecided.is_some() || out_of_budget || session.request.is_out_of_time() {
            break;
        }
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
fn proved(session: &mut Session<'_>, before: &Run, method: Method) -> Verdict {
    let terms = &mut *session.terms;
    let defined = goal::is_defined(terms, before);
    // Most UB is division by zero, so arguments of 1 nearly always show a defined run.
    let lanes = session
        .interface
        .arguments
        .iter()
        .flat_map(|datum| datum.lanes());
    let one = |bits: Term| Some((terms.as_variable(bits)?, Bits::one(terms.width(bits))));
    let ones = || -> Assignment { lanes.filter_map(|lane| one(lane.bits)).collect() };
    // In a pair or a rule that was written by hand, the note points at a mistake.
    let Request {
        before: old,
        after: new,
        ..
    } = session.request;
    let is_handwritten = std::ptr::eq(old.module(), new.module());
    let share = if is_handwritten {
        COSMETIC_SHARE
    } else {
        BULK_COSMETIC_SHARE
    };
    let is_never_defined = defined != Term::TRUE
        && !Evaluator::new(&ones()).holds(terms, defined)
        && matches!(session.solve(defined, share), Answer::Unsatisfiable(_));
    let note = is_never_defined.then(|| "before has undefined behaviour on every input".to_owned());
    Verdict::Proved { method, note }
}
