//! One run of compiled code: its calls, its actions, and how it ends.

use std::sync::Arc;
use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use super::boundary::Purpose;
use super::code::{Action, Address, Code, Comparison, Pause, Progress};
use super::heap::{Halt, Heap, Owner};
use super::lower::Scratch;
use super::registers::{Cell, Register, Registers, Saved, Slots};
use super::reversal::Reversal;
use super::ternary::Ternary;
use super::{
    Escaped, Estimate, Execution, ExternalCall, InterpretError, Interpreter, Obstacle, Outcome,
    Settings, Surroundings, Touch, TraceLine, Variation,
};
use crate::concrete::Kind;
use crate::limits::{MAX_CALL_DEPTH, MAX_SAVED_BYTES, MAX_TRACE_LINES};
use crate::{Concrete, OpenPoint, Program, Unsupported};

/// The clock is read once in so many pauses, and whenever so much fuel has been used.
const PAUSES_PER_CLOCK: u32 = 256;
const FUEL_PER_CLOCK: u64 = 1 << 20;

/// Saving so many bytes for a recursive call counts as one op.
const BYTES_PER_OP: usize = 512;

/// Each register beyond these that a call passes counts as one op.
const FREE_ARGUMENT_REGISTERS: usize = 64;

/// A call that has not returned.
struct Frame {
    op: Op,
    /// The [`Action::Call`], which says where the results go.
    action: u32,
    resume: Address,
    callee: usize,
    /// The callee's registers, if it was running already.
    saved: Option<Saved>,
}

/// What follows an action.
enum Next {
    Instruction,
    Call { op: Op, callee: Op },
    End(Outcome),
}

pub(super) struct Machine<'m, 'a> {
    program: &'a Program<'a>,
    settings: &'m Settings,
    scratch: &'m mut Scratch,
    pub surroundings: &'m Surroundings,
    pub registers: &'m mut Registers,
    pub progress: &'m mut Progress,
    on_estimate: &'m mut dyn FnMut(Estimate) -> f64,
    pub heap: Heap,
    /// The blocks of arguments that no event may see yet.
    pub hidden: Vec<u64>,
    argument_blocks: Vec<u64>,
    pub reversals: Vec<Reversal>,
    frames: Vec<Frame>,
    /// For each routine, how many calls of it are running.
    active: Vec<u32>,
    saved_bytes: usize,
    /// The values that a call or a return is passing on.
    passed: Vec<Ternary>,
    pub is_replay: bool,
    replayed: usize,
    pub trace: Vec<TraceLine>,
    /// The accesses since the last line of the trace.
    pub touches: Vec<Touch>,
    pub calls: Vec<ExternalCall>,
    memory: Vec<Escaped>,
    pub obstacles: Vec<Obstacle>,
    pub variation: Variation,
}

impl<'m, 'a> Machine<'m, 'a> {
    /// The machine, and the code that it runs and adds to.
    pub fn new(
        interpreter: &'m mut Interpreter<'a>,
        on_estimate: &'m mut dyn FnMut(Estimate) -> f64,
    ) -> (Self, &'m mut Code) {
        let Interpreter {
            program,
            settings,
            surroundings,
            code,
            registers,
            scratch,
            progress,
        } = interpreter;
        let (frames, active, saved_bytes, passed, replayed, trace, calls, variation) =
            Default::default();
        let (hidden, reversals, argument_blocks, touches, memory, obstacles) = Default::default();
        let mut heap = Heap::default();
        heap.allows_races = settings
            .assumptions
            .alternatives
            .contains(OpenPoint::AnyOrder);
        let machine = Machine {
            program,
            is_replay: settings.replays,
            settings,
            scratch,
            surroundings,
            registers,
            progress,
            on_estimate,
            heap,
            hidden,
            reversals,
            argument_blocks,
            frames,
            active,
            saved_bytes,
            passed,
            replayed,
            trace,
            touches,
            calls,
            memory,
            obstacles,
            variation,
        };
        (machine, code)
    }

    pub fn run(
        mut self,
        code: &mut Code,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Execution, InterpretError> {
        let mut outcome = self.run_to_end(code, function, arguments);
        if let Some(defined) = self.running_definition() {
            match &mut outcome {
                Ok(Outcome::Ub { op, .. } | Outcome::Aborted { op, .. }) => *op = defined,
                Err(InterpretError::Unsupported(unsupported)) => unsupported.op = Some(defined),
                _ => {}
            }
        }
        self.progress.events = self.calls.len();
        if self.heap.has_raced {
            self.scratch.effects.consulted.insert(OpenPoint::AnyOrder);
        }
        let outcome = outcome?;
        self.variation.has_raced = self.heap.has_raced;
        self.variation.path =
            self.progress.is_path_open || self.heap.has_raced && self.heap.allows_races;
        let results = match &outcome {
            Outcome::Returned(results) => &results[..],
            _ => &[],
        };
        let tensors = results
            .iter()
            .flat_map(Concrete::referents)
            .filter_map(|referent| referent.storage.as_ref());
        let mut storages = self
            .memory
            .iter()
            .map(|block| &block.storage)
            .chain(tensors);
        Ok(Execution {
            is_one_of_several: !self.variation.is_none()
                || storages.any(|storage| storage.may_vary()),
            outcome,
            trace: self.trace,
            calls: self.calls,
            memory: self.memory,
            argument_blocks: self.argument_blocks,
            obstacles: self.obstacles,
            variation: self.variation,
        })
    }

    fn run_to_end(
        &mut self,
        code: &mut Code,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Outcome, InterpretError> {
        let routine = self.enter(code, function)?;
        self.take_arguments(&code.routines[routine].parameters, arguments);
        let (fuel, mut pauses) = (self.surroundings.fuel, 0u32);
        self.progress.checkpoint = fuel.saturating_sub(FUEL_PER_CLOCK);
        loop {
            pauses = pauses.wrapping_add(1);
            if pauses.is_multiple_of(PAUSES_PER_CLOCK)
                || self.progress.fuel_left < self.progress.checkpoint
            {
                self.progress.checkpoint = self.progress.fuel_left.saturating_sub(FUEL_PER_CLOCK);
                if self
                    .surroundings
                    .deadline
                    .is_some_and(|deadline| Instant::now() > deadline)
                {
                    return Err(InterpretError::OutOfFuel(fuel - self.progress.fuel_left));
                }
            }
            match code.run(self.registers, &mut self.heap, self.progress) {
                Pause::Checkpoint => {}
                Pause::OutOfFuel => return Err(InterpretError::OutOfFuel(fuel)),
                Pause::Evaluate { prim, result, args } => {
                    let args = args[..prim.arity()]
                        .iter()
                        .map(|&arg| self.registers.get(arg));
                    let args: SmallVec<[Ternary; 3]> = args.collect();
                    self.registers.set(
                        result,
                        Ternary::apply(prim, &args, self.registers.width(result)),
                    );
                }
                Pause::Act { condition, action } => {
                    if let Action::Approximate(op, reason) = code.actions[action as usize] {
                        self.variation.is_approximate = true;
                        self.variation.approximated.get_or_insert((op, reason));
                        continue;
                    }
                    self.progress.is_path_open |= condition.open != 0;
                    if condition.bits == 0 {
                        continue;
                    }
                    match self.act(code, action)? {
                        Next::Instruction => {}
                        Next::Call { op, callee } => self.call(code, op, action, callee)?,
                        Next::End(outcome) => return Ok(outcome),
                    }
                }
            }
        }
    }

    fn take_arguments(&mut self, parameters: &[Slots], arguments: &[Concrete]) {
        let mut adopted = Vec::new();
        for (position, (slots, value)) in parameters.iter().zip(arguments).enumerate() {
            self.import(slots, value, Some(Owner::Argument(position)), &mut adopted);
            for referent in value
                .referents()
                .iter()
                .filter(|referent| referent.kind != Kind::Tensor)
            {
                let block = self.registers.cells[slots[referent.lanes.start][0].index()].bits;
                self.argument_blocks.push(block);
                self.hidden.extend(
                    self.surroundings
                        .unshared
                        .contains(&position)
                        .then_some(block),
                );
            }
        }
        for (name, value) in &self.surroundings.globals {
            let owner = Some(Owner::Global(Arc::clone(name)));
            if let Some(block) = self.adopt(&value.referents()[0], owner, &mut adopted) {
                self.heap.name_global(name, block);
            }
        }
    }

    fn act(&mut self, code: &Code, action: u32) -> Result<Next, InterpretError> {
        match code.actions[action as usize] {
            Action::Ub {
                op,
                reason,
                ref comparisons,
            } => {
                for &Comparison {
                    result,
                    when,
                    operands,
                } in comparisons
                {
                    let [lhs, rhs] = operands.map(|operand| self.registers.signed(operand));
                    self.obstacles.extend(
                        (self.registers.holds(result) == when)
                            .then_some(Obstacle::Compared(lhs, rhs)),
                    );
                }
                return Ok(Next::End(Outcome::Ub { op, reason }));
            }
            Action::Abort { op, message } => {
                return Ok(Next::End(Outcome::Aborted { op, message }));
            }
            Action::Fail(ref unsupported) => return Err(unsupported.clone().into()),
            Action::Approximate(..) => unreachable!("it is noted even if it only might happen"),
            Action::Request { op, ref request } => match self.serve(op, request) {
                Ok(()) => {}
                Err(Halt::Fault(fault)) => {
                    return Ok(Next::End(Outcome::Ub {
                        op,
                        reason: fault.reason(),
                    }));
                }
                Err(Halt::Unsupported(unsupported)) => return Err(unsupported.at(op).into()),
                Err(Halt::OutOfFuel) => {
                    return Err(InterpretError::OutOfFuel(self.surroundings.fuel));
                }
            },
            Action::Replay { ref unknowns } => {
                for &register in unknowns {
                    let value = self.replay(self.registers.width(register));
                    let value = value.ok_or(InterpretError::OutOfChoices)?;
                    self.registers.set(register, Ternary::fixed(value));
                }
            }
            Action::Input { op, ref value } => {
                let missing = || Unsupported::new("an input that was given no value").at(op);
                let input = self.surroundings.inputs.get(&op).ok_or_else(missing)?;
                self.import(value, input, None, &mut Vec::new());
            }
            Action::Estimate {
                op,
                function,
                format,
                operands,
                is_constant,
                result,
            } => {
                let cells = operands.map(|operand| self.registers.cells[operand.index()]);
                let operands = cells.map(|cell| f64::from_bits(cell.bits));
                let value = function(operands[0], operands[1]);
                let value = (self.on_estimate)(Estimate {
                    op,
                    format,
                    operands,
                    is_constant,
                    value,
                });
                let is_open =
                    self.surroundings.are_estimates_open || cells[0].open | cells[1].open != 0;
                self.registers.cells[result.index()] = Cell {
                    bits: value.to_bits(),
                    open: if is_open { u64::MAX } else { 0 },
                };
                self.variation.is_estimated = true;
            }
            Action::Trace {
                op,
                block,
                ref values,
                ref poison,
            } => {
                if self.is_tracing() && self.running_definition().is_none() {
                    let line = TraceLine {
                        op,
                        block,
                        results: self.export(values, Purpose::Trace),
                        poison: poison
                            .iter()
                            .find(|note| self.registers.holds(note.0))
                            .map(|&(_, reason)| reason),
                        touches: std::mem::take(&mut self.touches),
                    };
                    self.trace.push(line);
                }
            }
            Action::Call {
                op,
                callee,
                ref arguments,
                ..
            } => {
                self.passed
                    .extend(each_register(arguments).map(|register| self.registers.get(register)));
                return Ok(Next::Call { op, callee });
            }
            Action::Event(ref event) => self.run_event(event)?,
            Action::Reverse(ref hook) => self.reverse(code, hook),
            Action::Return(ref values) => {
                let frame = self.frames.pop();
                if (frame.as_ref()).is_none_or(|frame| self.program.call_is_scope(frame.op)) {
                    self.heap.leave_scope();
                }
                let Some(frame) = frame else {
                    self.variation.results = values
                        .slots
                        .iter()
                        .map(|slots| self.registers.read_open(slots))
                        .collect();
                    let results = self.export(values, Purpose::Escape);
                    self.memory = self.heap.escaped();
                    return Ok(Next::End(Outcome::Returned(results)));
                };
                self.passed.extend(
                    each_register(&values.slots).map(|register| self.registers.get(register)),
                );
                self.return_to(code, frame);
            }
        }
        Ok(Next::Instruction)
    }

    pub fn is_tracing(&self) -> bool {
        self.settings.traces && self.trace.len() < MAX_TRACE_LINES
    }

    /// Goes to the start of `function`, which is compiled if it never ran.
    fn enter(&mut self, code: &mut Code, function: Op) -> Result<usize, Unsupported> {
        let routine = code.routine(
            self.program,
            function,
            self.settings,
            self.registers,
            self.scratch,
        )?;
        self.progress.address = code.routines[routine].entry;
        self.progress.reached.resize(code.segments.len(), false);
        self.active.resize(code.routines.len(), 0);
        self.active[routine] += 1;
        Ok(routine)
    }

    fn call(
        &mut self,
        code: &mut Code,
        op: Op,
        action: u32,
        function: Op,
    ) -> Result<(), InterpretError> {
        if self.frames.len() >= MAX_CALL_DEPTH || self.saved_bytes > MAX_SAVED_BYTES {
            return Err(InterpretError::TooDeep);
        }
        let resume = self.progress.address;
        let callee = self.enter(code, function)?;
        let routine = &code.routines[callee];
        let saved = (self.active[callee] > 1).then(|| self.registers.save(&routine.window));
        let bytes = saved.as_ref().map_or(0, Saved::bytes);
        self.saved_bytes += bytes;
        self.progress.fuel_left = self.progress.fuel_left.saturating_sub(
            (bytes / BYTES_PER_OP + self.passed.len().saturating_sub(FREE_ARGUMENT_REGISTERS))
                as u64,
        );
        for (register, value) in each_register(&routine.parameters).zip(self.passed.drain(..)) {
            self.registers.set(register, value);
        }
        if self.program.call_is_scope(op) {
            self.heap.enter_scope();
        }
        self.frames.push(Frame {
            op,
            action,
            resume,
            callee,
            saved,
        });
        Ok(())
    }

    fn return_to(&mut self, code: &Code, frame: Frame) {
        self.active[frame.callee] -= 1;
        if let Some(saved) = frame.saved {
            self.saved_bytes -= saved.bytes();
            self.registers.restore(saved);
        }
        let Action::Call { results, .. } = &code.actions[frame.action as usize] else {
            unreachable!("only a call makes a frame");
        };
        for (register, value) in each_register(results).zip(self.passed.drain(..)) {
            self.registers.set(register, value);
        }
        self.progress.address = frame.resume;
    }

    pub fn collect_tensors(&mut self) {
        let saved = self
            .frames
            .iter()
            .filter_map(|frame| frame.saved.as_ref())
            .flat_map(Saved::cells);
        self.heap
            .tensors
            .collect(self.registers.cells.iter().chain(saved));
    }

    /// The op of the program whose definition is running. What happens inside is shown as its doing.
    fn running_definition(&self) -> Option<Op> {
        let mut calls = self.frames.iter().map(|frame| frame.op);
        calls.find(|&op| self.program.link(op).is_some())
    }

    /// The next value of a replay, if it has the width that is expected.
    pub fn replay(&mut self, width: u32) -> Option<Bits> {
        self.replayed += 1;
        let value = self.surroundings.nondets.get(self.replayed - 1);
        value.filter(|value| value.width() == width).cloned()
    }
}

fn each_register(values: &[Slots]) -> impl Iterator<Item = Register> {
    values.iter().flatten().flatten().copied()
}
