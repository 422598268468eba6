//! The reference interpreter: one input, along one path.
//!
//! Each function is compiled once, when it is first called, to a flat program on registers. An op's
//! instructions are the terms of its meaning, unsimplified, so the interpreter shares nothing but
//! the meanings with the symbolic executor, whose counterexamples it replays.
//!
//! Where an op is free to choose, the interpreter takes the usual choice, and follows which bits
//! the other choices could change. So a run says exactly what it fixes, in its [`Variation`].

mod code;
mod compile;
mod lower;
mod machine;
mod registers;
mod ternary;

use std::time::Instant;

use foldcheck_ir::{Attribute, Op};
use foldcheck_numbers::{Bits, FloatFormat};
use rustc_hash::FxHashMap;

use crate::limits::{DEFAULT_FUEL, MAX_CALL_DEPTH, MAX_INSTRUCTIONS};
use crate::{Assumptions, Concrete, OpenPoints, Program, Unsupported};
use code::{Code, Progress};
use compile::Compiler;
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
}

/// One executed op that gave results.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub op: Op,
    pub results: Vec<Concrete>,
    /// Why the op itself made poison, if it did.
    pub poison: Option<&'static str>,
}

/// A call to a declaration.
#[derive(Clone, Debug)]
pub struct ExternalCall {
    pub op: Op,
    pub arguments: Vec<Concrete>,
    pub results: Vec<Concrete>,
}

/// What a run showed.
#[derive(Clone, Debug)]
pub struct Execution {
    pub outcome: Outcome,
    /// The first ops that ran, if a trace was asked for.
    pub trace: Vec<TraceLine>,
    pub calls: Vec<ExternalCall>,
    /// Whether another outcome may be just as right. `variation` says in what way.
    pub is_one_of_several: bool,
    pub variation: Variation,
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
    /// Whether any [`Estimate`] was made.
    pub is_estimated: bool,
}

impl Variation {
    fn is_none(&self) -> bool {
        let mut lanes = self.results.iter().flat_map(Concrete::lanes);
        !(self.path || self.is_approximate || self.is_estimated)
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

/// Runs functions on concrete values. It keeps their compiled code from run to run.
pub struct Interpreter<'a> {
    program: &'a Program<'a>,
    settings: Settings,
    fuel: u64,
    deadline: Option<Instant>,
    are_estimates_open: bool,
    inputs: FxHashMap<Op, Concrete>,
    nondets: Vec<Bits>,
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
        let (inputs, nondets, code, registers, scratch, progress) = Default::default();
        Interpreter {
            program,
            settings,
            fuel: DEFAULT_FUEL,
            deadline: None,
            are_estimates_open: false,
            inputs,
            nondets,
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
        self.fuel = fuel;
    }

    /// Also gives up a run that has slow ops at `deadline`, and compiles only so many instructions.
    pub fn with_limits(mut self, deadline: Instant, max_instructions: usize) -> Self {
        self.deadline = Some(deadline);
        self.settings.max_instructions = max_instructions.min(MAX_INSTRUCTIONS);
        self
    }

    /// Whether later runs treat each [`Estimate`] as a free choice, so that their [`Variation`] shows
    /// what depends on one.
    pub fn leave_estimates_open(&mut self, are_open: bool) {
        self.are_estimates_open = are_open;
    }

    /// Gives values to the ops of [`Program::input_ops`].
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = (Op, Concrete)>) -> Self {
        self.set_inputs(inputs);
        self
    }

    /// As [`Interpreter::with_inputs`], for the runs to come.
    pub fn set_inputs(&mut self, inputs: impl IntoIterator<Item = (Op, Concrete)>) {
        self.inputs.clear();
        self.inputs.extend(inputs);
    }

    /// Replays the [nondeterministic values](crate::symbolic::Nondet) along one path of a symbolic
    /// run: choices, opaque results and the results of calls to declarations.
    pub fn with_nondets(mut self, nondets: Vec<Bits>) -> Self {
        (self.nondets, self.settings.replays) = (nondets, true);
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
        (self.progress.fuel_left, self.progress.is_path_open) = (self.fuel, false);
        Machine::new(self, on_estimate).run(function, arguments)
    }

    /// The fuel that the last run used.
    pub fn spent(&self) -> u64 {
        self.fuel.saturating_sub(self.progress.fuel_left)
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

    /// The place of a function in [`Code::routines`].
    fn routine(&mut self, function: Op) -> Result<usize, Unsupported> {
        if let Some(&known) = self.code.routine_ids.get(&function) {
            return Ok(known);
        }
        let Interpreter {
            program,
            settings,
            code,
            registers,
            scratch,
            ..
        } = self;
        let routine =
            Compiler::new(program, function, settings, code, registers, scratch).compile()?;
        code.routine_ids.insert(function, code.routines.len());
        code.routines.push(routine);
        Ok(code.routines.len() - 1)
    }
}
