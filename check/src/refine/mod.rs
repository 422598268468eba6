//! Refinement under one set of assumptions: does *after* only ever do what *before* may do?
//!
//! Both sides are executed into one graph of terms. `goal` states what it is for them to differ,
//! `search` asks the prover for an input on which they do, and `witness` replays it. Loops go to
//! `induction` first, and are then unrolled further and further.

mod choices;
mod goal;
mod induction;
mod lead;
mod search;
mod shrink;
mod slots;
mod trace;
mod trials;
mod unchanged;
mod witness;

use std::time::{Duration, Instant};

use foldcheck_ir::Op;
use foldcheck_semantics::symbolic::{self, Environment, Loops, Run};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Assumptions, Datum, Layout, OpenPoints, Unsupported};

use crate::prover::{OUT_OF_TIME, Prover};
use crate::{Engine, Function, Method, Options, Verdict};
use search::Bounded;

/// The trips for which loops are unrolled, one try after another.
const UNROLLED_TRIPS: [usize; 4] = [2, 8, 40, 260];

/// Loops of up to this many trips are unrolled in a second try at induction, since a pass may
/// have unrolled or folded them while it kept the others.
const SHORT_LOOP_TRIPS: usize = 16;

/// The size of graph past which a workspace is not used again.
const MAX_REUSED_TERMS: usize = 20_000;

/// About this many terms are built and simplified in a second.
const TERMS_PER_SECOND: f64 = 2e6;

/// One comparison to make.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub before: Function<'a>,
    pub after: Function<'a>,
    pub assumptions: Assumptions,
    pub options: &'a Options,
    pub deadline: Instant,
}

impl Request<'_> {
    /// The time that the limits on work are sized for.
    fn work(&self) -> Duration {
        self.options.effort.unwrap_or(self.options.timeout)
    }

    /// How many terms one step of the search may add.
    fn affordable_terms(&self) -> usize {
        (self.work().as_secs_f64() * TERMS_PER_SECOND) as usize
    }
}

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

/// The two sides, executed on the same arguments.
struct Runs {
    before: Run,
    after: Run,
}

struct Comparison<'a> {
    request: Request<'a>,
    terms: &'a mut Terms,
    environment: &'a mut Environment,
    prover: &'a mut Prover,
    arguments: Vec<(Layout, Datum)>,
    results: Vec<Layout>,
    consulted: OpenPoints,
    /// The recursive functions of *before* whose proofs are under way, and so may be assumed.
    assumed: Vec<Op>,
}

/// Why a comparison ended early.
enum Stop {
    Verdict(Verdict),
    /// The reason for an [`InternalError`](crate::InternalError).
    Internal(String),
}

impl Workspace {
    /// An error is the reason for an [`InternalError`](crate::InternalError).
    pub fn compare(&mut self, request: Request<'_>) -> Result<Conclusion, String> {
        // Clearing a table costs its capacity, which one large function would leave to all the rest.
        if self.terms.size() > MAX_REUSED_TERMS {
            *self = Workspace::default();
        }
        let mut comparison = Comparison::new(
            request,
            &mut self.terms,
            &mut self.environment,
            &mut self.prover,
        );
        let verdict = match comparison.decide() {
            Ok(verdict) | Err(Stop::Verdict(verdict)) => verdict,
            Err(Stop::Internal(reason)) => return Err(reason),
        };
        Ok(Conclusion {
            verdict,
            consulted: comparison.consulted,
        })
    }
}

impl<'a> Comparison<'a> {
    fn new(
        request: Request<'a>,
        terms: &'a mut Terms,
        environment: &'a mut Environment,
        prover: &'a mut Prover,
    ) -> Self {
        let (arguments, results, consulted, assumed) = Default::default();
        Comparison {
            request,
            terms,
            environment,
            prover,
            arguments,
            results,
            consulted,
            assumed,
        }
    }

    fn decide(&mut self) -> Result<Verdict, Stop> {
        let Request { before, after, .. } = self.request;
        let mut run = self.start_afresh()?;
        if self.request.options.engine != Engine::Smt {
            if before.is_identical_to(after) {
                return Ok(self.proved(&run, Method::Identity));
            }
            if !run.repeats && choices::choices(&run).next().is_some() {
                if let Some(run) = self.agrees_when_choosing_alike(run)? {
                    return Ok(self.proved(&run, Method::Identity));
                }
                self.stop_if_out_of_time()?;
                run = self.start_afresh()?;
            }
        }
        let runs = Runs {
            before: run,
            after: self.execute_side(after, Loops::Cut { constant_trips: 0 })?,
        };
        if !runs.before.repeats && !runs.after.repeats {
            return Ok(match self.decide_bounded(&runs, 1)? {
                Bounded::Decided(verdict) | Bounded::Open(verdict) => verdict,
                Bounded::AgreesWithinBound => unreachable!("nothing was cut short"),
            });
        }
        if let Some(method) = self.prove_by_induction(&runs)? {
            return Ok(self.proved(&runs.before, method));
        }
        let short_loops_unrolled = self.execute(Loops::Cut {
            constant_trips: SHORT_LOOP_TRIPS,
        })?;
        let loop_counts = |runs: &Runs| (runs.before.loops.len(), runs.after.loops.len());
        if loop_counts(&short_loops_unrolled) != loop_counts(&runs)
            && let Some(method) = self.prove_by_induction(&short_loops_unrolled)?
        {
            return Ok(self.proved(&short_loops_unrolled.before, method));
        }
        self.unroll()
    }

    /// Forgets all terms, and executes *before* on new unknowns.
    fn start_afresh(&mut self) -> Result<Run, Stop> {
        self.terms.clear();
        self.environment.clear();
        self.prover.reset();
        self.prover
            .allow(self.request.work(), self.request.deadline);

        self.arguments.clear();
        self.declare_interface()?;
        self.execute_side(self.request.before, Loops::Cut { constant_trips: 0 })
    }

    /// Unrolls further and further, for a counterexample or until no loop goes on.
    fn unroll(&mut self) -> Result<Verdict, Stop> {
        let mut evidence = String::from("no unrolling was decided");
        let mut undecided = None;
        let is_screening = self.request.options.engine == Engine::Screening;
        let depths = UNROLLED_TRIPS.len() - usize::from(is_screening);
        for trips in UNROLLED_TRIPS.into_iter().take(depths) {
            let size = self.request.affordable_terms();
            let runs = match self.execute(Loops::Unroll { trips, size }) {
                Ok(runs) => runs,
                // Only size can be the matter, since the same ops were executed already.
                Err(_) => break,
            };
            let out_of_budget = runs.before.out_of_budget || runs.after.out_of_budget;
            match self.decide_bounded(&runs, 2)? {
                Bounded::Decided(verdict) => return Ok(verdict),
                Bounded::Open(verdict) => undecided = Some(verdict),
                Bounded::AgreesWithinBound if out_of_budget => {
                    evidence = "they agree as far as the size limit lets them be unrolled".into()
                }
                Bounded::AgreesWithinBound => {
                    evidence = format!("they agree for up to {trips} trips")
                }
            }
            if undecided.is_some() || out_of_budget || self.is_out_of_time() {
                break;
            }
        }
        if !is_screening && let Some(verdict) = self.try_long_runs() {
            return Ok(verdict);
        }
        Ok(match undecided {
            Some(
                verdict @ (Verdict::Unknown { lead: Some(_), .. } | Verdict::Unsupported { .. }),
            ) => verdict,
            Some(verdict) => {
                let reason = verdict.reason().unwrap_or_default();
                Verdict::unknown(format!(
                    "the loops or recursion could not be matched; {evidence}; then: {reason}"
                ))
            }
            None => Verdict::unknown(format!(
                "the loops or recursion could not be matched; {evidence}"
            )),
        })
    }

    /// Makes an unknown for each argument.
    fn declare_interface(&mut self) -> Result<(), Stop> {
        let Request {
            before,
            assumptions,
            ..
        } = self.request;
        let layout = |ty| {
            before
                .program
                .layout(ty, assumptions)
                .map_err(|error| unsupported(before, error))
        };
        for &parameter in before.parameters() {
            let layout = layout(before.module().value_type(parameter))?;
            self.arguments
                .push((layout, layout.unknown(|width| self.terms.variable(width))));
        }
        self.results = before
            .result_types()
            .iter()
            .map(|&ty| layout(ty))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn execute(&mut self, loops: Loops) -> Result<Runs, Stop> {
        Ok(Runs {
            before: self.execute_side(self.request.before, loops)?,
            after: self.execute_side(self.request.after, loops)?,
        })
    }

    fn execute_side(&mut self, function: Function<'_>, loops: Loops) -> Result<Run, Stop> {
        let options = symbolic::Options {
            assumptions: self.request.assumptions,
            loops,
        };
        let arguments: Vec<Datum> = self
            .arguments
            .iter()
            .map(|(_, datum)| datum.clone())
            .collect();
        let run = symbolic::execute(
            function.program,
            function.op,
            &arguments,
            options,
            self.terms,
            self.environment,
        )
        .map_err(|error| unsupported(function, error))?;
        self.consulted = self.consulted.union(run.consulted);
        Ok(run)
    }

    fn proved(&mut self, before: &Run, method: Method) -> Verdict {
        let defined = goal::is_defined(self.terms, before);
        let note = (defined != Term::TRUE && self.is_impossible(defined))
            .then(|| "before has undefined behaviour on every input".to_owned());
        Verdict::Proved { method, note }
    }

    /// For the steps of a large function that cannot be cut short once they have begun.
    fn stop_if_out_of_time(&self) -> Result<(), Stop> {
        match self.is_out_of_time() {
            true => Err(Stop::Verdict(Verdict::unknown(OUT_OF_TIME))),
            false => Ok(()),
        }
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.request.deadline
    }
}

fn unsupported(function: Function<'_>, error: Unsupported) -> Stop {
    let op = error.op.map(|op| function.module().op_name(op).to_owned());
    let reason = match &op {
        Some(op) if !error.reason.contains(op) => format!("{op}: {}", error.reason),
        _ => error.reason,
    };
    Stop::Verdict(Verdict::Unsupported { reason, op })
}
