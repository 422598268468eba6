//! One run of compiled code: its calls, its actions, and how it ends.

use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use super::code::{Action, Address, Pause};
use super::registers::{Cell, Register, Saved, Slots};
use super::ternary::Ternary;
use super::{
    Estimate, Execution, ExternalCall, InterpretError, Interpreter, Outcome, TraceLine, Variation,
};
use crate::limits::{MAX_CALL_DEPTH, MAX_SAVED_BYTES, MAX_TRACE_LINES};
use crate::{Concrete, Unsupported};

/// The clock is read once in so many pauses. All that is slow makes one.
const PAUSES_PER_CLOCK: u32 = 256;

/// Saving so many bytes for a recursive call counts as one op.
const BYTES_PER_OP: usize = 512;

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

pub(super) struct Machine<'m, 'a> {
    interpreter: &'m mut Interpreter<'a>,
    on_estimate: &'m mut dyn FnMut(Estimate) -> f64,
    frames: Vec<Frame>,
    /// For each routine, how many calls of it are running.
    active: Vec<u32>,
    saved_bytes: usize,
    /// The values that a call or a return is passing on.
    passed: Vec<Ternary>,
    replayed: usize,
    trace: Vec<TraceLine>,
    calls: Vec<ExternalCall>,
    variation: Variation,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(
        interpreter: &'m mut Interpreter<'a>,
        on_estimate: &'m mut dyn FnMut(Estimate) -> f64,
    ) -> Self {
        let (frames, active, saved_bytes, passed, replayed, trace, calls, variation) =
            Default::default();
        Machine {
            interpreter,
            on_estimate,
            frames,
            active,
            saved_bytes,
            passed,
            replayed,
            trace,
            calls,
            variation,
        }
    }

    pub fn run(
        mut self,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Execution, InterpretError> {
        let mut outcome = self.run_to_end(function, arguments);
        if let Some(defined) = self.running_definition() {
            match &mut outcome {
                Ok(Outcome::Ub { op, .. } | Outcome::Aborted { op, .. }) => *op = defined,
                Err(InterpretError::Unsupported(unsupported)) => unsupported.op = Some(defined),
                _ => {}
            }
        }
        self.variation.path = self.interpreter.progress.is_path_open;
        Ok(Execution {
            outcome: outcome?,
            trace: self.trace,
            calls: self.calls,
            is_one_of_several: !self.variation.is_none(),
            variation: self.variation,
        })
    }

    fn run_to_end(
        &mut self,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Outcome, InterpretError> {
        let routine = self.enter(function)?;
        let Interpreter {
            code, registers, ..
        } = &mut *self.interpreter;
        for (slots, value) in code.routines[routine].parameters.iter().zip(arguments) {
            registers.write(slots, value);
        }
        let mut pauses = 0u32;
        loop {
            let Interpreter {
                code,
                registers,
                progress,
                deadline,
                fuel,
                ..
            } = &mut *self.interpreter;
            pauses = pauses.wrapping_add(1);
            if pauses.is_multiple_of(PAUSES_PER_CLOCK)
                && deadline.is_some_and(|deadline| Instant::now() > deadline)
            {
                return Err(InterpretError::OutOfFuel(*fuel - progress.fuel_left));
            }
            match code.run(registers, progress) {
                Pause::OutOfFuel => return Err(InterpretError::OutOfFuel(*fuel)),
                Pause::Evaluate { prim, result, args } => {
                    let args: SmallVec<[Ternary; 3]> = args[..prim.arity()]
                        .iter()
                        .map(|&arg| registers.get(arg))
                        .collect();
                    registers.set(result, Ternary::apply(prim, &args, registers.width(result)));
                }
                Pause::Act { condition, action } => {
                    if let Action::Approximate = code.actions[action as usize] {
                        self.variation.is_approximate = true;
                        continue;
                    }
                    progress.is_path_open |= condition.open != 0;
                    if condition.bits != 0
                        && let Some(outcome) = self.act(action)?
                    {
                        return Ok(outcome);
                    }
                }
            }
        }
    }

    /// Gives the outcome if the action ends the run.
    fn act(&mut self, action: u32) -> Result<Option<Outcome>, InterpretError> {
        let is_traced = self.trace.len() < MAX_TRACE_LINES
            && self.interpreter.settings.traces
            && self.running_definition().is_none();
        let Interpreter {
            code,
            registers,
            program,
            inputs,
            nondets,
            settings,
            are_estimates_open,
            ..
        } = &mut *self.interpreter;
        match code.actions[action as usize] {
            Action::Ub { op, reason } => return Ok(Some(Outcome::Ub { op, reason })),
            Action::Abort { op, message } => return Ok(Some(Outcome::Aborted { op, message })),
            Action::Fail(ref unsupported) => return Err(unsupported.clone().into()),
            Action::Approximate => unreachable!("it is noted even if it only might happen"),
            Action::Replay { op, ref unknowns } => {
                for &register in unknowns {
                    let value = replay(nondets, &mut self.replayed, registers.width(register));
                    let value = value.ok_or_else(|| {
                        Unsupported::new("the replay left the recorded path").at(op)
                    })?;
                    registers.set(register, Ternary::fixed(value));
                }
            }
            Action::Input { op, ref value } => {
                let missing = || Unsupported::new("an input that was given no value").at(op);
                registers.write(value, inputs.get(&op).ok_or_else(missing)?);
            }
            Action::Estimate {
                op,
                function,
                format,
                operands,
                is_constant,
                result,
            } => {
                let cells = operands.map(|operand| registers.cells[operand.index()]);
                let operands = cells.map(|cell| f64::from_bits(cell.bits));
                let value = function(operands[0], operands[1]);
                let value = (self.on_estimate)(Estimate {
                    op,
                    format,
                    operands,
                    is_constant,
                    value,
                });
                let is_open = *are_estimates_open || cells[0].open | cells[1].open != 0;
                registers.cells[result.index()] = Cell {
                    bits: value.to_bits(),
                    open: if is_open { u64::MAX } else { 0 },
                };
                self.variation.is_estimated = true;
            }
            Action::Trace {
                op,
                ref results,
                ref poison,
            } if is_traced => {
                let holds =
                    |(condition, _): &&(Register, _)| registers.cells[condition.index()].bits != 0;
                self.trace.push(TraceLine {
                    op,
                    results: results.iter().map(|slots| registers.read(slots)).collect(),
                    poison: poison.iter().find(holds).map(|&(_, reason)| reason),
                });
            }
            Action::Trace { .. } => {}
            Action::Call {
                op,
                callee,
                ref arguments,
                ..
            } => {
                self.passed
                    .extend(each_register(arguments).map(|register| registers.get(register)));
                self.call(op, action, callee)?;
            }
            Action::CallDeclaration {
                op,
                callee,
                ref arguments,
                ref results,
            } => {
                let mut answer = |&[bits, _]: &[Register; 2]| {
                    let bits = replay(nondets, &mut self.replayed, registers.width(bits))?;
                    Some(
                        replay(nondets, &mut self.replayed, 1)?
                            .is_zero()
                            .then_some(bits),
                    )
                };
                let values = results
                    .iter()
                    .map(|slots| slots.iter().map(&mut answer).collect());
                let values: Option<Vec<Concrete>> = values.collect();
                let values = values.filter(|_| settings.replays).ok_or_else(|| {
                    let name = program.module().symbol_name(callee).unwrap_or_default();
                    Unsupported::new(format!("a call to @{name}, which has no body")).at(op)
                })?;
                let arguments = arguments
                    .iter()
                    .map(|slots| registers.read(slots))
                    .collect();
                results
                    .iter()
                    .zip(&values)
                    .for_each(|(slots, value)| registers.write(slots, value));
                self.calls.push(ExternalCall {
                    op,
                    arguments,
                    results: values,
                });
            }
            Action::Return(ref values) => {
                let Some(frame) = self.frames.pop() else {
                    self.variation.results = values
                        .iter()
                        .map(|slots| registers.read_open(slots))
                        .collect();
                    let values = values.iter().map(|slots| registers.read(slots));
                    return Ok(Some(Outcome::Returned(values.collect())));
                };
                self.passed
                    .extend(each_register(values).map(|register| registers.get(register)));
                self.return_to(frame);
            }
        }
        Ok(None)
    }

    /// Goes to the start of `function`, which is compiled if it never ran.
    fn enter(&mut self, function: Op) -> Result<usize, Unsupported> {
        let routine = self.interpreter.routine(function)?;
        let Interpreter { code, progress, .. } = &mut *self.interpreter;
        progress.address = code.routines[routine].entry;
        progress.reached.resize(code.segments.len(), false);
        self.active.resize(code.routines.len(), 0);
        self.active[routine] += 1;
        Ok(routine)
    }

    fn call(&mut self, op: Op, action: u32, function: Op) -> Result<(), InterpretError> {
        if self.frames.len() >= MAX_CALL_DEPTH || self.saved_bytes > MAX_SAVED_BYTES {
            return Err(InterpretError::TooDeep);
        }
        let resume = self.interpreter.progress.address;
        let callee = self.enter(function)?;
        let Interpreter {
            code,
            registers,
            progress,
            ..
        } = &mut *self.interpreter;
        let routine = &code.routines[callee];
        let saved = (self.active[callee] > 1).then(|| registers.save(&routine.window));
        let bytes = saved.as_ref().map_or(0, Saved::bytes);
        self.saved_bytes += bytes;
        progress.fuel_left = progress
            .fuel_left
            .saturating_sub((bytes / BYTES_PER_OP) as u64);
        for (register, value) in each_register(&routine.parameters).zip(self.passed.drain(..)) {
            registers.set(register, value);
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

    fn return_to(&mut self, frame: Frame) {
        let Interpreter {
            code,
            registers,
            progress,
            ..
        } = &mut *self.interpreter;
        self.active[frame.callee] -= 1;
        if let Some(saved) = frame.saved {
            self.saved_bytes -= saved.bytes();
            registers.restore(saved);
        }
        let Action::Call { results, .. } = &code.actions[frame.action as usize] else {
            unreachable!("only a call makes a frame");
        };
        for (register, value) in each_register(results).zip(self.passed.drain(..)) {
            registers.set(register, value);
        }
        progress.address = frame.resume;
    }

    /// The op of the program whose definition is running. What happens inside is shown as its doing.
    fn running_definition(&self) -> Option<Op> {
        let mut calls = self.frames.iter().map(|frame| frame.op);
        calls.find(|&op| self.interpreter.program.link(op).is_some())
    }
}

fn each_register(values: &[Slots]) -> impl Iterator<Item = Register> {
    values.iter().flatten().flatten().copied()
}

/// The next value of a replay, if it has the width that is expected.
fn replay(nondets: &[Bits], position: &mut usize, width: u32) -> Option<Bits> {
    *position += 1;
    nondets
        .get(*position - 1)
        .filter(|value| value.width() == width)
        .cloned()
}
