//! The reference interpreter: one input, along one path.
//!
//! Each function is compiled once, when it is first called, to a flat program on registers. An op's
//! instructions are the terms of its meaning, unsimplified, so the interpreter shares nothing but
//! the meanings with the symbolic executor, whose counterexamples it replays.
//!
//! Where an op is free to choose, the interpreter takes the usual choice, and follows which bits
//! the other choices could change. So a run says exactly what it fixes, in its [`Variation`].

mod boundary;
mod code;
mod commands;
mod compile;
mod conditions;
mod heap;
mod inputs;
mod loops;
mod lower;
mod machine;
mod races;
mod registers;
mod requests;
mod reversal;
mod tensors;
mod ternary;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use foldcheck_ir::{Attribute, Block, Op};
use foldcheck_numbers::{Bits, FloatFormat};
use rustc_hash::FxHashMap;

use crate::limits::{DEFAULT_FUEL, MAX_CALL_DEPTH, MAX_INSTRUCTIONS};
use crate::{
    Assumptions, Concrete, Kind, Layout, OpenPoint, OpenPoints, Program, Referent, Unsupported,
    ValueType, Values,
};
pub use boundary::EventStyle;
use code::{Code, Progress};
use compile::Compiler;
pub use heap::{Escaped, Owner};
use lower::Scratch;
use machine::Machine;
use registers::Registers;

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned(Vec<Concrete>),
    Ub {
        op: Op,
        reason: &'static str,
    },
    /// The message is a string attribute.
    Aborted {
        op: Op,
        message: Attribute,
    },
}

/// Why the interpreter could not tell how a program ends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InterpretError {
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("still running after {0} ops")]
    OutOfFuel(u64),
    #[error("more than {MAX_CALL_DEPTH} calls deep, or too deep for the size of their values")]
    TooDeep,
    #[error("the replay was not given a choice that the run makes")]
    OutOfChoices,
}

/// One executed op that gave results or changed memory, or one entry to a block.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub op: Op,
    /// Set if `results` are the arguments of this block in the op.
    pub block: Option<Block>,
    pub results: Vec<Concrete>,
    /// Why the op itself made poison, if it did.
    pub poison: Option<&'static str>,
    pub touches: Vec<Touch>,
}

/// Some bytes that an op loaded or stored.
#[derive(Clone, Debug)]
pub struct Touch {
    /// As [`Escaped::number`].
    pub block: u64,
    pub bytes: Range<u64>,
    pub is_store: bool,
}

/// An event: a call to a declaration, or an op with no known meaning.
#[derive(Clone, Debug)]
pub struct ExternalCall {
    pub op: Op,
    /// The declaration, if it is a call.
    pub callee: Option<Op>,
    pub arguments: Vec<Concrete>,
    /// For the arguments, as [`Variation::results`].
    pub open: Vec<Concrete>,
    pub layouts: Vec<Layout>,
    pub results: Vec<Concrete>,
    /// What it could see.
    pub memory: Vec<Escaped>,
    /// How many lines of the trace came before it.
    pub lines: usize,
}

/// Something that stood in the way of a defined run. It hints at how to change the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// These two numbers were compared, with the result that counts toward undefined behaviour.
    Compared(i64, i64),
    /// The block of an argument would have to have this many bytes.
    Overrun { argument: usize, end: u64 },
}

/// What a function depends on, besides its arguments.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The mutable globals, by name.
    pub globals: Vec<(Arc<str>, ValueType)>,
    pub uses_vscale: bool,
    pub has_events: bool,
}

/// What a run showed.
#[derive(Clone, Debug)]
pub struct Execution {
    pub outcome: Outcome,
    /// The first ops that ran, if a trace was asked for.
    pub trace: Vec<TraceLine>,
    pub calls: Vec<ExternalCall>,
    /// The blocks that the caller can reach, as they are if the function returned.
    pub memory: Vec<Escaped>,
    /// The block of each pointer and memref among the arguments, in order.
    pub argument_blocks: Vec<u64>,
    /// Why the run had undefined behaviour, if it did.
    pub obstacles: Vec<Obstacle>,
    /// Whether another outcome may be just as right. `variation` says in what way.
    pub is_one_of_several: bool,
    pub variation: Variation,
}

impl Execution {
    /// Each pointer and memref among `arguments`, with the position of its argument and with its
    /// final contents. It has none if it was freed, or the run did not return.
    pub fn final_arguments(&self, arguments: &[Concrete]) -> Vec<(usize, Referent)> {
        let referents = arguments.iter().enumerate().flat_map(|(position, value)| {
            value
                .referents()
                .iter()
                .map(move |referent| (position, referent))
        });
        let buffers = referents
            .filter(|(_, referent)| referent.kind != Kind::Tensor)
            .zip(&self.argument_blocks);
        let last = |((position, referent), &block): ((usize, &Referent), &u64)| {
            let alive = self
                .memory
                .iter()
                .find(|escaped| escaped.number == block && escaped.is_alive);
            let storage = alive.map(|escaped| Arc::clone(&escaped.storage));
            (
                position,
                Referent {
                    block,
                    storage,
                    ..referent.clone()
                },
            )
        };
        buffers.map(last).collect()
    }
}

/// How other runs on the same input may differ from one that was made.
#[derive(Clone, Debug, Default)]
pub struct Variation {
    /// Whether a choice decided a branch, undefined behaviour or an abort. Then nothing is fixed.
    pub path: bool,
    /// For each lane that was returned, a mask of the bits that other choices could change, or
    /// `None` if they could change whether it is poison.
    pub results: Vec<Concrete>,
    /// Whether an op was run whose model may be stricter than the op is, as under `reassoc`.
    pub is_approximate: bool,
    /// The first such op, and the reason, in words that follow its name.
    pub approximated: Option<(Op, &'static str)>,
    /// Whether any [`Estimate`] was made.
    pub is_estimated: bool,
    /// Whether the address of a block was taken that is not an argument's, and might be any other.
    pub has_new_addresses: bool,
    /// Whether iterations of a parallel loop raced.
    pub has_raced: bool,
}

impl Variation {
    fn is_none(&self) -> bool {
        let mut lanes = self.results.iter().flat_map(Concrete::lanes);
        !(self.path || self.is_approximate || self.is_estimated || self.has_new_addresses)
            && lanes.all(|open| open.as_ref().is_some_and(Bits::is_zero))
    }
}

/// One use of a transcendental function, which each library computes a little differently.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub op: Op,
    /// What `value` will be rounded to.
    pub format: FloatFormat,
    /// The only operand is there twice.
    pub operands: [f64; 2],
    /// Whether the operands are the same on every input.
    pub is_constant: bool,
    pub value: f64,
}

/// All that compiled code depends on.
struct Settings {
    assumptions: Assumptions,
    traces: bool,
    replays: bool,
    max_instructions: usize,
}

impl Settings {
    /// Whether parallel loops are compiled so that they can also run in reverse.
    fn may_reverse(&self) -> bool {
        self.assumptions.alternatives.contains(OpenPoint::AnyOrder)
    }

    fn optimises(&self) -> bool {
        !(self.traces || self.replays || self.may_reverse())
    }
}

/// All that a run depends on, besides its code and its arguments.
struct Surroundings {
    fuel: u64,
    deadline: Option<Instant>,
    are_estimates_open: bool,
    moves_new_blocks: bool,
    reverses_parallel_loops: bool,
    inputs: FxHashMap<Op, Concrete>,
    nondets: Vec<Bits>,
    globals: Vec<(Arc<str>, Concrete)>,
    vscale: u64,
    events: Option<u64>,
    /// The arguments whose blocks an event sees only once it is handed them.
    unshared: Vec<usize>,
}

/// Runs functions on concrete values. It keeps their compiled code from run to run.
pub struct Interpreter<'a> {
    program: &'a Program<'a>,
    settings: Settings,
    surroundings: Surroundings,
    code: Code,
    registers: Registers,
    scratch: Scratch,
    progress: Progress,
}

impl<'a> Interpreter<'a> {
    /// An interpreter that makes every choice the usual way.
    pub fn new(program: &'a Program<'a>, assumptions: Assumptions) -> Interpreter<'a> {
        let settings = Settings {
            assumptions,
            traces: false,
            replays: false,
            max_instructions: MAX_INSTRUCTIONS,
        };
        let (inputs, nondets, globals, unshared) = Default::default();
        let surroundings = Surroundings {
            fuel: DEFAULT_FUEL,
            deadline: None,
            are_estimates_open: false,
            moves_new_blocks: false,
            reverses_parallel_loops: false,
            inputs,
            nondets,
            globals,
            vscale: 1,
            events: None,
            unshared,
        };
        let (code, registers, scratch, progress) = Default::default();
        Interpreter {
            program,
            settings,
            surroundings,
            code,
            registers,
            scratch,
            progress,
        }
    }

    /// Gives up a run after this many ops. One on many elements counts as several.
    pub fn with_fuel(mut self, fuel: u64) -> Self {
        self.set_fuel(fuel);
        self
    }

    /// As [`Interpreter::with_fuel`], for the runs to come.
    pub fn set_fuel(&mut self, fuel: u64) {
        self.surroundings.fuel = fuel;
    }

    /// Also gives up a run at `deadline`, and compiles only so many instructions.
    pub fn with_limits(mut self, deadline: Instant, max_instructions: usize) -> Self {
        self.surroundings.deadline = Some(deadline);
        self.settings.max_instructions = max_instructions.min(MAX_INSTRUCTIONS);
        self
    }

    /// Whether later runs treat each [`Estimate`] as a free choice, so that their [`Variation`] shows
    /// what depends on one.
    pub fn leave_estimates_open(&mut self, are_open: bool) {
        self.surroundings.are_estimates_open = are_open;
    }

    /// Gives up the runs to come at another time than [`Interpreter::with_limits`] said.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.surroundings.deadline = Some(deadline);
    }

    /// Whether later runs put the blocks that are not the arguments' at other addresses.
    pub fn move_new_blocks(&mut self, are_moved: bool) {
        self.surroundings.moves_new_blocks = are_moved;
    }

    /// Whether later runs take the iterations of parallel loops with no results from the last to
    /// the first. That needs the alternative of [`OpenPoint::AnyOrder`].
    pub fn reverse_parallel_loops(&mut self, are_reversed: bool) {
        self.surroundings.reverses_parallel_loops = are_reversed;
    }

    /// Keeps the blocks of these arguments from events, until one is handed them.
    pub fn with_unshared_arguments(mut self, arguments: Vec<usize>) -> Self {
        self.surroundings.unshared = arguments;
        self
    }

    /// Sets all that `values` has for the runs to come, but the arguments, which it gives back.
    /// `input_ops` are those of the function that will run.
    pub fn set_values<'v>(&mut self, values: &'v Values, input_ops: &[Op]) -> &'v [Concrete] {
        let (arguments, inputs) = values
            .values
            .split_at(values.values.len() - input_ops.len());
        self.set_inputs(input_ops.iter().copied().zip(inputs.iter().cloned()));
        self.surroundings.globals.clone_from(&values.globals);
        (self.surroundings.vscale, self.surroundings.events) = (values.vscale, values.events);
        arguments
    }

    /// Compiles `function` and all that it may call, and says what they depend on.
    pub fn needs(&mut self, function: Op) -> &Needs {
        let (program, ops) = (self.program, self.program.reachable_ops(function));
        let callees = ops.into_iter().filter_map(|op| program.callee(op));
        for function in [function].into_iter().chain(callees) {
            // A function that cannot be compiled fails the run that calls it.
            let _ = self.code.routine(
                program,
                function,
                &self.settings,
                &mut self.registers,
                &mut self.scratch,
            );
        }
        &self.code.needs
    }

    /// Gives values to the ops of [`Program::input_ops`].
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = (Op, Concrete)>) -> Self {
        self.set_inputs(inputs);
        self
    }

    /// As [`Interpreter::with_inputs`], for the runs to come.
    pub fn set_inputs(&mut self, inputs: impl IntoIterator<Item = (Op, Concrete)>) {
        self.surroundings.inputs.clear();
        self.surroundings.inputs.extend(inputs);
    }

    /// Replays the [nondeterministic values](crate::symbolic::Nondet) along one path of a symbolic
    /// run: choices, opaque results and the results of calls to declarations.
    pub fn with_nondets(mut self, nondets: Vec<Bits>) -> Self {
        (self.surroundings.nondets, self.settings.replays) = (nondets, true);
        self.code.routine_ids.clear();
        self
    }

    /// Fills [`Execution::trace`], and computes with the reference evaluator alone, which is slower.
    pub fn with_trace(mut self) -> Self {
        self.settings.traces = true;
        self.code.routine_ids.clear();
        self
    }

    /// Runs `function`. Each argument must have the layout of its type.
    pub fn run(
        &mut self,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Execution, InterpretError> {
        self.run_estimating(function, arguments, &mut |estimate| estimate.value)
    }

    /// As [`Interpreter::run`], with what `on_estimate` returns as the value of each estimate.
    pub fn run_estimating(
        &mut self,
        function: Op,
        arguments: &[Concrete],
        on_estimate: &mut dyn FnMut(Estimate) -> f64,
    ) -> Result<Execution, InterpretError> {
        self.progress.reached.fill(false);
        (self.progress.fuel_left, self.progress.is_path_open) = (self.surroundings.fuel, false);
        let (machine, code) = Machine::new(self, on_estimate);
        machine.run(code, function, arguments)
    }

    /// The fuel that the last run used.
    pub fn spent(&self) -> u64 {
        self.surroundings
            .fuel
            .saturating_sub(self.progress.fuel_left)
    }

    /// How many events the last run had.
    pub fn events(&self) -> usize {
        self.progress.events
    }

    /// Larger for a last run that got further.
    pub fn progress(&self) -> (u64, u32) {
        (self.spent(), self.progress.address)
    }

    /// The ops that the last run executed, if it returned or aborted. Some may be named twice.
    pub fn reached(&self) -> impl Iterator<Item = Op> {
        let segments = self.code.segments.iter().zip(&self.progress.reached);
        segments
            .filter(|(_, reached)| **reached)
            .flat_map(|(ops, _)| ops)
            .copied()
    }

    /// The constants in the functions that have run, and in the meanings of their ops.
    pub fn constants(&self) -> impl Iterator<Item = Bits> {
        self.registers.constants()
    }

    /// The open points that the meanings in those functions asked about.
    pub fn consulted(&self) -> OpenPoints {
        self.scratch.effects.consulted
    }
}

impl Code {
    /// The place of a function in [`Code::routines`]. It is compiled if it has none.
    fn routine(
        &mut self,
        program: &Program<'_>,
        function: Op,
        settings: &Settings,
        registers: &mut Registers,
        scratch: &mut Scratch,
    ) -> Result<usize, Unsupported> {
        if let Some(&known) = self.routine_ids.get(&function) {
            return Ok(known);
        }
        let mut compile = |trusts_counters| {
            Compiler::new(program, function, settings, self, registers, scratch)
                .compile(trusts_counters)
        };
        let routine = match compile(settings.optimises())? {
            Some(routine) => routine,
            None => compile(false)?.expect("nothing was assumed"),
        };
        self.routine_ids.insert(function, self.routines.len());
        self.routines.push(routine);
        Ok(self.routines.len() - 1)
    }
}
