//! The flat program that functions are compiled to, and the loop that runs its pure part.

use foldcheck_ir::{Attribute, Op};
use foldcheck_numbers::FloatFormat;
use rustc_hash::FxHashMap;

use super::registers::{Cell, Register, Registers, Slots, Window};
use crate::host::float::FloatKernel;
use crate::host::{Word, integer};
use crate::term::Prim;
use crate::{RealFn, Unsupported};

/// A position in [`Code::instructions`].
pub(super) type Address = u32;

/// All the functions that have been called so far.
#[derive(Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub actions: Vec<Action>,
    pub float_kernels: Vec<FloatKernel>,
    /// By primitive, and the widths of its first argument and its result.
    pub float_kernel_ids: FxHashMap<(Prim, u32, u32), Option<u16>>,
    /// Runs of ops that end together, numbered by [`Instruction::Count`].
    pub segments: Vec<Vec<Op>>,
    pub routines: Vec<Routine>,
    pub routine_ids: FxHashMap<Op, usize>,
}

/// A compiled function.
pub(super) struct Routine {
    pub entry: Address,
    pub parameters: Vec<Slots>,
    pub window: Window,
}

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    /// Arguments that the primitive does not have are [`Register::FALSE`].
    Apply {
        kernel: Kernel,
        prim: Prim,
        result: Register,
        args: [Register; 3],
    },
    /// Of at most 64 bits.
    Move {
        to: Register,
        from: Register,
    },
    /// Skips the choice of a NaN's bits: if `value` is a number, it is the result, and control goes
    /// to `to`. It is one if shifting out its sign leaves no more than `largest`.
    PassNumber {
        result: Register,
        value: Register,
        shift: u8,
        largest: u64,
        to: Address,
    },
    Jump(Address),
    JumpUnless {
        condition: Register,
        to: Address,
    },
    /// Notes that a segment has run, and charges for it.
    Count {
        segment: u32,
        fuel: u32,
    },
    /// Does [`Code::actions`]`[action]` if the condition holds.
    ActIf {
        condition: Register,
        action: u32,
    },
}

/// How a primitive is computed while none of its arguments has an open bit.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    /// With the width of the arguments, as for the next.
    Arithmetic(u8),
    Predicate(u8),
    Select,
    /// `signed_width` is that of the argument if its sign is extended, and otherwise 0.
    Resize {
        low: u8,
        signed_width: u8,
        width: u8,
    },
    Float(u16),
    Reference,
}

/// Whatever reads or changes more than registers. Actions happen in the order of the ops, so an op
/// with state, such as a load or a store, is one more variant.
pub(super) enum Action {
    Ub {
        op: Op,
        reason: &'static str,
    },
    Abort {
        op: Op,
        message: Attribute,
    },
    Fail(Unsupported),
    Approximate,
    /// Fills registers with the next values of a replay.
    Replay {
        op: Op,
        unknowns: Vec<Register>,
    },
    Input {
        op: Op,
        value: Slots,
    },
    Estimate {
        op: Op,
        function: RealFn,
        format: FloatFormat,
        operands: [Register; 2],
        is_constant: bool,
        result: Register,
    },
    Trace {
        op: Op,
        results: Vec<Slots>,
        poison: Vec<(Register, &'static str)>,
    },
    Call {
        op: Op,
        callee: Op,
        arguments: Vec<Slots>,
        results: Vec<Slots>,
    },
    CallDeclaration {
        op: Op,
        callee: Op,
        arguments: Vec<Slots>,
        results: Vec<Slots>,
    },
    Return(Vec<Slots>),
}

/// The state of a run that the inner loop changes, besides registers.
#[derive(Default)]
pub(super) struct Progress {
    pub address: Address,
    pub fuel_left: u64,
    /// Whether a branch or an action has depended on an open bit.
    pub is_path_open: bool,
    /// For each segment, whether it has run.
    pub reached: Vec<bool>,
}

/// Why the inner loop stopped. The address is then that of the next instruction.
pub(super) enum Pause {
    /// The primitive needs the reference evaluation, or the rules for open bits.
    Evaluate {
        prim: Prim,
        result: Register,
        args: [Register; 3],
    },
    /// The condition holds, or might under other choices.
    Act {
        condition: Cell,
        action: u32,
    },
    OutOfFuel,
}

impl Code {
    /// Runs instructions for as long as they need nothing but machine words.
    pub fn run(&self, registers: &mut Registers, progress: &mut Progress) -> Pause {
        let (cells, instructions) = (&mut registers.cells[..], &self.instructions[..]);
        let mut address = progress.address as usize;
        let pause = loop {
            let instruction = &instructions[address];
            address += 1;
            match *instruction {
                Instruction::Apply {
                    kernel,
                    ref prim,
                    result,
                    ref args,
                } => match self.apply(kernel, prim, cells, args) {
                    Some(cell) => cells[result.index()] = cell,
                    None => {
                        break Pause::Evaluate {
                            prim: *prim,
                            result,
                            args: *args,
                        };
                    }
                },
                Instruction::Move { to, from } => cells[to.index()] = cells[from.index()],
                Instruction::PassNumber {
                    result,
                    value,
                    shift,
                    largest,
                    to,
                } => {
                    let Cell { bits, open } = cells[value.index()];
                    if open == 0 && bits << shift <= largest {
                        cells[result.index()] = Cell { bits, open: 0 };
                        address = to as usize;
                    }
                }
                Instruction::Jump(to) => address = to as usize,
                Instruction::JumpUnless { condition, to } => {
                    let condition = cells[condition.index()];
                    progress.is_path_open |= condition.open != 0;
                    if condition.bits == 0 {
                        address = to as usize;
                    }
                }
                Instruction::Count { segment, fuel } => {
                    progress.reached[segment as usize] = true;
                    match progress.fuel_left.checked_sub(fuel.into()) {
                        Some(left) => progress.fuel_left = left,
                        None => break Pause::OutOfFuel,
                    }
                }
                Instruction::ActIf { condition, action } => {
                    let condition = cells[condition.index()];
                    if condition.bits | condition.open != 0 {
                        break Pause::Act { condition, action };
                    }
                }
            }
        };
        progress.address = address as Address;
        pause
    }

    #[inline(always)]
    fn apply(
        &self,
        kernel: Kernel,
        prim: &Prim,
        cells: &[Cell],
        args: &[Register; 3],
    ) -> Option<Cell> {
        let (a, b) = (cells[args[0].index()], cells[args[1].index()]);
        let mut out = [0];
        match kernel {
            Kernel::Select if a.open == 0 => {
                return Some(cells[args[if a.bits == 1 { 1 } else { 2 }].index()]);
            }
            // Most choices are masked like this, by a condition that is seldom true.
            Kernel::Arithmetic(_)
                if a.bits | a.open == 0 && b.open != 0 && matches!(prim, Prim::And) => {}
            _ if a.open | b.open != 0 => return None,
            Kernel::Arithmetic(width) => {
                integer::arithmetic(*prim, width.into(), &[a.bits], &[b.bits], &mut out);
            }
            Kernel::Predicate(width) => {
                let mut holds = [0];
                integer::predicate(*prim, width.into(), &[a.bits], &[b.bits], &mut holds);
                out[0] = holds[0].into();
            }
            Kernel::Resize {
                low,
                signed_width,
                width,
            } => {
                let (sign, mask) = (integer::sign(signed_width.into()), u64::mask(width.into()));
                out[0] = integer::resize(a.bits, low.into(), sign, mask);
            }
            Kernel::Float(id) => {
                let c = cells[args[2].index()];
                if c.open != 0 {
                    return None;
                }
                self.float_kernels[usize::from(id)].run(&[[a.bits], [b.bits], [c.bits]], &mut out);
            }
            Kernel::Select | Kernel::Reference => return None,
        }
        Some(Cell {
            bits: out[0],
            open: 0,
        })
    }
}
