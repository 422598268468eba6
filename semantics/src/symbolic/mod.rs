//! The symbolic executor: one set of terms for everything that a function does, on every input.
//!
//! All paths run at once. What the function returns, and the conditions under which it reaches
//! undefined behaviour, aborts or calls out, come back as a [`Run`].

mod allocated;
mod apart;
mod bounds;
mod budget;
mod calls;
mod carried;
mod cells;
mod contents;
mod effects;
mod entry;
mod environment;
mod events;
mod executor;
mod graph;
mod heap;
mod inputs;
mod loops;
mod memory;
mod observe;
mod overlap;
mod polynomial;
mod races;
mod reductions;
mod reshapes;
mod schedule;
mod shape_hash;
mod windows;

use std::time::Instant;

use foldcheck_ir::{Attribute, Block, Op, Value};

use crate::datum::{Data, Datum};
use crate::limits::MAX_TERMS;
use crate::term::{Term, Terms};
use crate::{Assumptions, ChoiceKey, OpenPoints, Program, Unsupported};

pub use apart::Apart;
pub use carried::CarriedContents;
pub(crate) use cells::CellKind;
pub use entry::{EntryRead, SCRATCH_ARGUMENT, declare_arguments};
pub(crate) use environment::OpaqueFunction;
pub use environment::{Application, Environment, Kind};
pub use events::{Event, Position};
pub(crate) use heap::Symbolic;
pub use races::{Access, Parallel};

/// How loops and recursion are made finite.
#[derive(Clone, Copy, Debug)]
pub enum Loops<'a> {
    /// Follow each loop for this many trips that may be its last, and recursion to this depth.
    /// Trips that cannot be the last are limited only by `size`, in ops run and in terms built.
    Unroll { trips: usize, size: usize },
    /// Run every trip. It is an error if their number is not the same on all inputs.
    Full,
    /// Run each body once on unknown values, and record a [`Loop`] for an induction to use.
    /// A recursive call is an [`Event`].
    Cut(Cut<'a>),
}

/// Where loops are cut open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cut<'a> {
    /// Loops of up to this many trips, the same on every input, are unrolled instead.
    pub constant_trips: usize,
    /// Whether a loop that [tests first](Loop::tests_first) is cut after its test, as `scf.for` is.
    pub rotates: bool,
    pub split: Option<Split<'a>>,
}

/// Runs some loops in stages, to keep in step with loops that were peeled or unrolled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Split<'a> {
    /// The [headers](Loop::header) of those loops.
    pub headers: &'a [Block],
    /// How many trips are unrolled first.
    pub peeled: usize,
    /// If not 0, a [`Phase`] comes next, which makes this many trips at a time.
    pub factor: usize,
    /// How many trips of the rest are unrolled. With `None`, the rest is cut open.
    pub last_trips: Option<usize>,
    /// Whether the loops inside the rest are left whole.
    pub keeps_rest_whole: bool,
}

/// What to execute under.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub assumptions: Assumptions,
    pub loops: Loops<'a>,
    /// Whether paths that join all count as having had as many events as the longest. Positions still
    /// grow along each path, and are constants, but only sides with the same branches can agree.
    pub counts_skipped_events: bool,
    /// Whether this is *before*, which runs second. Its UB may be understated but never overstated,
    /// and its reductions are matched with those of the first run.
    pub is_specification: bool,
    /// Whether a choice of the second run is taken to be that which the first made about the same term.
    pub follows_choices: bool,
    /// Whether static shapes are taken element by element, instead of at one arbitrary index.
    pub takes_every_index: bool,
    /// The most terms, and executed ops, that the run may have.
    pub max_terms: usize,
    /// When to give up with an error.
    pub deadline: Option<Instant>,
}

impl<'a> Options<'a> {
    pub fn new(assumptions: Assumptions, loops: Loops<'a>) -> Self {
        Options {
            assumptions,
            loops,
            counts_skipped_events: false,
            is_specification: false,
            follows_choices: false,
            takes_every_index: false,
            max_terms: MAX_TERMS,
            deadline: None,
        }
    }
}

/// Code that may run many times, though it was executed once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The body of this entry of [`Run::loops`].
    Loop(usize),
    /// The region of an unknown op that is entered when this term holds.
    Region(Term),
    /// The rule of a shaped value, or the body of a reduction, at an arbitrary index.
    Elements,
}

/// A loop that was cut open.
///
/// `state` stands for the values at the start of any one trip, so the code after the loop sees
/// the last trip.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The first block of the loop, which tells it from the other loops of its program.
    pub header: Block,
    /// Whether it is an op with regions, rather than a cycle of blocks.
    pub is_structured: bool,
    /// See [`Meaning::counted`](crate::Meaning::counted).
    pub is_counted: bool,
    /// Whether its header decides between leaving and a body that does the rest of the work.
    pub tests_first: bool,
    /// The innermost scope around the loop.
    pub parent: Option<Scope>,
    /// When control reaches the first trip.
    pub entered: Term,
    /// How many events came before the first trip.
    pub position: Term,
    pub initial: Data,
    pub state: Data,
    /// What the op's meaning says of `state` on every trip.
    pub invariant: Term,
    /// When the trip goes round again, with `next` as its state.
    pub repeats: Term,
    pub next: Data,
    /// The tensors that it carries and the memory that it writes.
    pub contents: Vec<CarriedContents>,
    /// What is seen of the blocks that a trip made and exposed, when it goes round.
    pub left_behind: Data,
    pub parallel: Option<Parallel>,
    pub phase: Option<Phase>,
    pub has_events: bool,
    /// What may have gone wrong by the time of `entered`, and of `repeats`.
    pub before_entry: Prefix,
    pub before_repeat: Prefix,
}

/// The first part of a loop that was split. It may hand over to the rest at any trip, so the run is
/// the same whatever these two unknown conditions are taken to be.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub enters: Term,
    pub goes_on: Term,
}

/// How many of a run's `ub` and `excluded` conditions, and of its loops, come before some point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prefix {
    pub ub: usize,
    pub excluded: usize,
    pub loops: usize,
}

/// A value that the program's arguments do not decide.
#[derive(Clone, Debug)]
pub struct Nondet {
    /// When the run asks for it.
    pub when: Term,
    pub value: Term,
    /// Set if the program is free to choose it; otherwise the environment decides.
    pub choice: Option<Choice>,
}

/// Where a free choice was made.
#[derive(Clone, Debug)]
pub struct Choice {
    pub key: ChoiceKey,
    /// The scopes around it, outermost first.
    pub scopes: Vec<Scope>,
}

/// The value of an op that is an input of the program. The nth input of a kind has the same value in
/// every run that shares an environment.
#[derive(Clone, Debug)]
pub struct Input {
    pub op: Op,
    pub kind: Kind,
    pub value: Datum,
}

/// A condition under which the model is too loose to accuse a compiler.
#[derive(Clone, Copy, Debug)]
pub struct Approximation {
    pub when: Term,
    pub op: Op,
    /// Follows the op's name.
    pub reason: &'static str,
}

/// Everything that one function does. Each list of conditions reads as "any of these".
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// When the function returns, and what its caller sees: the results, then memory. `None` if no
    /// path returns.
    pub returns: Option<(Term, Data)>,
    pub ub: Vec<Term>,
    /// When the function aborts, with which message.
    pub aborts: Vec<(Term, Attribute)>,
    /// When execution was given up: at a bound on trips or depth, or at an access with no model.
    pub exhausted: Vec<Term>,
    /// When the unknowns hold values that no real execution gives them.
    pub excluded: Vec<Term>,
    pub approximations: Vec<Approximation>,
    /// In an order that agrees with every execution, as are `loops` and `nondets`.
    pub events: Vec<Event>,
    pub loops: Vec<Loop>,
    pub nondets: Vec<Nondet>,
    pub inputs: Vec<Input>,
    /// The bits of each lane of each SSA value, every time that it was defined, up to a limit.
    pub values: Vec<(Value, Term)>,
    /// The recursive calls that became events, but for those to the function itself.
    pub recursive: Vec<Op>,
    /// Whether a loop or a recursive call was met, so that [`Options::loops`] mattered.
    pub repeats: bool,
    /// Whether some paths have more events than others, so that [`Options::counts_skipped_events`] mattered.
    pub may_skip_events: bool,
    /// Whether the region of an unknown op was met, which may run any number of times.
    pub has_unknown_regions: bool,
    /// Whether it used memory or rules, so that a term may stand for many elements, and a model of
    /// its unknowns need not be a real execution.
    pub is_abstract: bool,
    /// Whether it takes buffers of different element types to be apart, and that may matter.
    pub needs_types_apart: bool,
    /// Whether unrolling stopped for size, so that more trips would not help.
    pub out_of_budget: bool,
    /// The open points that some meaning asked about.
    pub consulted: OpenPoints,
}

impl Run {
    /// The whole run so far.
    pub fn prefix(&self) -> Prefix {
        Prefix {
            ub: self.ub.len(),
            excluded: self.excluded.len(),
            loops: self.loops.len(),
        }
    }
}

/// Executes `function` on `arguments`. Runs that are to be compared share `terms` and `environment`.
pub fn execute(
    program: &Program<'_>,
    function: Op,
    arguments: &[Datum],
    options: Options<'_>,
    terms: &mut Terms,
    environment: &mut Environment,
) -> Result<Run, Unsupported> {
    executor::Executor::new(program, options, terms, environment).run_function(function, arguments)
}
