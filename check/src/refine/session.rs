//! What every step of one comparison works with: the graph of terms, the prover and the limits.

use std::time::{Duration, Instant};

use foldcheck_semantics::limits::MAX_TERMS;
use foldcheck_semantics::symbolic::{self, Cut, Environment, Loops, Run};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Assumptions, OpenPoints, Unsupported};
use rustc_hash::FxHashMap;

use super::interface::{Interface, arguments_may_be_poison};
use crate::prover::{Answer, Effort, Prover};
use crate::simplify::MAX_GRAPH_TERMS;
use crate::{Binding, Engine, Function, Options, Reason, Verdict};

/// About this many terms are built and simplified in a second.
const TERMS_PER_SECOND: f64 = 2e6;

/// A replacement for each of some unknowns.
pub(super) type Substitution = FxHashMap<Term, Term>;

/// One comparison to make.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub before: Function<'a>,
    pub after: Function<'a>,
    pub assumptions: Assumptions,
    /// If set, only these arguments are tried, so a proof says nothing of others.
    pub pinned: Option<&'a [Binding]>,
    /// Whether the two are known to differ in a way that the model cannot excuse, so that all there
    /// is to find is a counterexample.
    pub is_unprovable: bool,
    pub options: &'a Options,
    pub deadline: Instant,
}

impl Request<'_> {
    /// The time that the limits on work are sized for.
    pub(super) fn work(&self) -> Duration {
        self.options.effort.unwrap_or(self.options.timeout)
    }

    /// How many terms one step of the search may add.
    pub(super) fn affordable_terms(&self) -> usize {
        (self.work().as_secs_f64() * TERMS_PER_SECOND) as usize
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }
}

/// The two sides, executed on the same arguments.
pub(super) struct Runs {
    pub before: Run,
    pub after: Run,
}

impl Runs {
    pub fn both(&self) -> [&Run; 2] {
        [&self.before, &self.after]
    }

    /// Whether *before* has choices or opaque results to match. With none, the ladder usually does
    /// as well by itself.
    pub fn needs_composing(&self) -> bool {
        !self.before.nondets.is_empty()
    }

    /// Whether some term stands for many values: one for each trip, for each time that a region
    /// runs, or for each element. A choice of *before* must then serve for all of them.
    pub fn stand_for_many(&self) -> bool {
        let stands =
            |run: &&Run| !run.loops.is_empty() || run.has_unknown_regions || run.is_abstract;
        self.both().iter().any(stands)
    }

    /// Whether either has a loop or a recursive call.
    pub fn repeat(&self) -> bool {
        self.before.repeats || self.after.repeats
    }
}

/// Why a comparison ended early.
pub(super) enum Stop {
    Verdict(Verdict),
    /// The reason for an [`InternalError`](crate::InternalError).
    Internal(String),
}

impl Stop {
    pub fn unsupported(function: Function<'_>, error: Unsupported) -> Stop {
        if error.is_out_of_budget {
            return Stop::Verdict(Verdict::unknown(Reason::GaveUp(error.reason)));
        }
        let op = error.op.map(|op| function.module().op_name(op).to_owned());
        let reason = match &op {
            Some(op) if !error.reason.contains(op) => format!("{op}: {}", error.reason),
            _ => error.reason,
        };
        let reason = Reason::NotModelled(reason);
        Stop::Verdict(Verdict::Unsupported { reason, op })
    }
}

/// A coarser way of executing, under which the two sides may be proved but never refuted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Shortcuts {
    /// See [`Assumptions::one_element`].
    pub one_element: bool,
    /// See [`symbolic::Options::counts_skipped_events`].
    pub counts_skipped_events: bool,
    /// See [`Assumptions::memory_as_events`].
    pub memory_as_events: bool,
    /// See [`symbolic::Options::follows_choices`].
    pub follows_choices: bool,
    /// If set, static shapes are taken element by element, with so many terms for each side.
    pub every_index: Option<usize>,
}

pub(super) struct Session<'a> {
    pub request: Request<'a>,
    pub terms: &'a mut Terms,
    pub environment: &'a mut Environment,
    pub prover: &'a mut Prover,
    pub engine: Engine,
    pub interface: Interface,
    pub shortcuts: Shortcuts,
    /// The dearer proofs about loops are tried under one set of shortcuts only.
    pub has_tried_counters: bool,
    /// The open points that some meaning has asked about.
    pub consulted: OpenPoints,
    /// Whether the latest runs took buffers of different element types to be apart.
    pub needs_types_apart: bool,
    /// The arguments that earlier runs of *before* showed not to overlap.
    pub apart: Vec<symbolic::Apart>,
}

impl Session<'_> {
    /// Forgets all terms, and makes new unknowns for the arguments.
    pub fn restart(&mut self, shortcuts: Shortcuts) -> Result<(), Stop> {
        self.terms.clear();
        self.environment.clear();
        self.prover.reset();
        self.prover
            .allow(self.request.work(), self.request.deadline);
        self.shortcuts = shortcuts;
        let may_be_poison = arguments_may_be_poison(&self.request);
        self.interface = self.declare_interface(self.request.before, may_be_poison)?;
        self.environment.recall_apart(&self.apart);
        let pinned = self.request.pinned.unwrap_or_default();
        self.interface.pin(self.terms, pinned);
        Ok(())
    }

    /// A session for another pair of functions, in the same graph.
    pub fn for_functions<'s>(
        &'s mut self,
        before: Function<'s>,
        after: Function<'s>,
    ) -> Result<Session<'s>, Stop> {
        Ok(Session {
            interface: self.declare_interface(before, true)?,
            request: Request {
                before,
                after,
                ..self.request
            },
            terms: self.terms,
            environment: self.environment,
            prover: self.prover,
            engine: self.engine,
            shortcuts: self.shortcuts,
            has_tried_counters: false,
            consulted: self.consulted,
            needs_types_apart: false,
            apart: Vec::new(),
        })
    }

    pub fn assumptions(&self) -> Assumptions {
        Assumptions {
            one_element: self.shortcuts.one_element,
            memory_as_events: self.shortcuts.memory_as_events,
            ..self.request.assumptions
        }
    }

    /// Makes an unknown for each argument of `function`.
    fn declare_interface(
        &mut self,
        function: Function<'_>,
        may_be_poison: bool,
    ) -> Result<Interface, Stop> {
        let (Function { program, op }, assumptions) = (function, self.assumptions());
        let unsupported = |error| Stop::unsupported(function, error);
        let interface = Interface::of(function, assumptions).map_err(unsupported)?;
        let (arguments, consulted) = symbolic::declare_arguments(
            program,
            op,
            assumptions,
            may_be_poison,
            self.terms,
            self.environment,
        )
        .map_err(unsupported)?;
        self.consulted = self.consulted.union(consulted);
        Ok(Interface {
            arguments: arguments.into_vec(),
            ..interface
        })
    }

    /// *After* goes first, so that its terms owe nothing to the choices of *before*.
    pub fn execute(&mut self, loops: Loops<'_>) -> Result<Runs, Stop> {
        // Only *before* is ever split.
        let whole = match loops {
            Loops::Cut(cut) => Loops::Cut(Cut { split: None, ..cut }),
            unrolled => unrolled,
        };
        loop {
            let revision = self.environment.revision();
            self.environment.start_comparison();
            let after = match self.execute_side(self.request.after, whole, false) {
                Err(stop @ Stop::Verdict(Verdict::Unknown { .. }))
                    if matches!(loops, Loops::Full) =>
                {
                    return Err(stop);
                }
                after => after,
            };
            let runs = Runs {
                before: self.execute_side(self.request.before, loops, true)?,
                after: after?,
            };
            self.apart = self.environment.apart().into();
            if self.environment.revision() == revision {
                self.needs_types_apart = runs.both().iter().any(|run| run.needs_types_apart);
                return Ok(runs);
            }
        }
    }

    fn execute_side(
        &mut self,
        function: Function<'_>,
        loops: Loops<'_>,
        is_specification: bool,
    ) -> Result<Run, Stop> {
        let options = symbolic::Options {
            counts_skipped_events: self.shortcuts.counts_skipped_events,
            is_specification,
            follows_choices: self.shortcuts.follows_choices,
            takes_every_index: self.shortcuts.every_index.is_some(),
            max_terms: self.shortcuts.every_index.unwrap_or(MAX_TERMS),
            deadline: Some(self.request.deadline),
            ..symbolic::Options::new(self.assumptions(), loops)
        };
        let Function { program, op } = function;
        let arguments = &self.interface.arguments;
        let run = symbolic::execute(
            program,
            op,
            arguments,
            options,
            self.terms,
            self.environment,
        );
        let run = run.map_err(|error| Stop::unsupported(function, error))?;
        self.consulted = self.consulted.union(run.consulted);
        if self.shortcuts.follows_choices {
            self.prover
                .expect_indices(self.request.assumptions.index_width);
        }
        Ok(run)
    }

    /// Does `work` with the deadline brought forward to `time` from now, if that is sooner.
    pub fn within<T>(&mut self, time: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let deadline = self.request.deadline;
        self.request.deadline = deadline.min(Instant::now() + time);
        let outcome = work(self);
        self.request.deadline = deadline;
        self.prover.allow(self.request.work(), deadline);
        outcome
    }

    /// Whether the time or the memory for this comparison is used up.
    pub fn is_spent(&self) -> bool {
        self.request.is_out_of_time() || self.terms.size() > MAX_GRAPH_TERMS
    }

    /// Asks the prover, with one part in `share` of the time limit.
    pub fn solve(&mut self, condition: Term, share: u32) -> Answer {
        let request = self.request;
        let observer = request.options.on_query.as_ref();
        let observer = observer.map(|observer| |query: &str| observer(request.name, query));
        let effort = Effort {
            engine: self.engine,
            // The share is kept by limits on work, so that a busy machine gives the same answer.
            deadline: request.deadline,
            timeout: request.work() / share,
            on_query: observer.as_ref().map(|observer| observer as &dyn Fn(&str)),
        };
        let answer = self.prover.solve(self.terms, condition, &effort);
        self.prover.allow(request.work(), request.deadline);
        answer
    }
}
