//! The flat program that functions are compiled to, and the loop that runs its pure part.

use foldcheck_ir::{Attribute, Block, Op};
use foldcheck_numbers::FloatFormat;
use rustc_hash::FxHashMap;

use super::Needs;
use super::boundary::{Event, Typed};
use super::heap::Heap;
use super::registers::{Cell, LaneRegisters, Register, Registers, Slots, Window};
use super::requests::{IndexRegisters, PointerRegisters, Request};
use super::reversal::Hook;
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
    pub odometers: Vec<Odometer>,
    /// Where each loop that can be reversed goes on after its body.
    pub body_ends: FxHashMap<Op, Address>,
    pub needs: Needs,
    pub routines: Vec<Routine>,
    pub routine_ids: FxHashMap<Op, usize>,
}

/// A compiled function.
pub(super) struct Routine {
    pub entry: Address,
    pub parameters: Vec<Slots>,
    pub window: Window,
}

/// A loop over each index below some sizes, in row-major order.
pub(super) struct Odometer {
    pub index: IndexRegisters,
    pub sizes: IndexRegisters,
    /// The sign bit of a size.
    pub sign: u64,
    /// What one trip costs.
    pub fuel: u32,
}

/// A comparison that is part of a condition for undefined behaviour.
pub(super) struct Comparison {
    pub result: Register,
    /// The result with which it counts toward that condition.
    pub when: bool,
    pub operands: [Register; 2],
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
    /// The product of the first two, plus the third.
    MultiplyAdd {
        result: Register,
        args: [Register; 3],
        width: u8,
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
    ActUnless {
        condition: Register,
        action: u32,
    },
    /// The comparison is unsigned.
    ActUnlessBelow {
        index: Register,
        size: Register,
        action: u32,
    },
    /// Sets an [`Odometer`] to zero, or goes to `to` if it has no index.
    FirstIndex {
        odometer: u32,
        to: Address,
    },
    /// Advances one and goes to `to`, unless it was at its last index.
    NextIndex {
        odometer: u32,
        to: Address,
    },
    /// This and the next three do the usual case of the request that is their action.
    Load {
        pointer: PointerRegisters,
        result: LaneRegisters,
        bytes: u8,
        width: u8,
        action: u32,
    },
    Store {
        pointer: PointerRegisters,
        value: LaneRegisters,
        bytes: u8,
        op: Op,
        action: u32,
    },
    Element {
        contents: Register,
        result: LaneRegisters,
        action: u32,
    },
    Append {
        contents: Register,
        value: LaneRegisters,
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

/// Whatever reads or changes more than registers. Actions happen in the order of the ops.
pub(super) enum Action {
    Ub {
        op: Op,
        reason: &'static str,
        comparisons: Vec<Comparison>,
    },
    Request {
        op: Op,
        request: Box<Request>,
    },
    Abort {
        op: Op,
        message: Attribute,
    },
    Fail(Unsupported),
    Approximate(Op, &'static str),
    /// Fills registers with the next values of a replay.
    Replay {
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
        /// Set if the values are the arguments of a block in the op.
        block: Option<Block>,
        values: Typed,
        poison: Vec<(Register, &'static str)>,
    },
    Call {
        op: Op,
        callee: Op,
        arguments: Vec<Slots>,
        results: Vec<Slots>,
    },
    Event(Box<Event>),
    Reverse(Hook),
    Return(Typed),
}

/// The state of a run that the inner loop changes, besides registers.
#[derive(Default)]
pub(super) struct Progress {
    pub address: Address,
    pub fuel_left: u64,
    /// The loop pauses once less fuel than this is left, for the clock to be read.
    pub checkpoint: u64,
    /// Whether a branch or an action has depended on an open bit.
    pub is_path_open: bool,
    pub events: usize,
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
    Checkpoint,
    OutOfFuel,
}

impl Pause {
    fn act(action: u32) -> Pause {
        let condition = Cell { bits: 1, open: 0 };
        Pause::Act { condition, action }
    }
}

impl Code {
    /// Runs instructions for as long as they need nothing but machine words.
    pub fn run(
        &self,
        registers: &mut Registers,
        heap: &mut Heap,
        progress: &mut Progress,
    ) -> Pause {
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
                Instruction::MultiplyAdd {
                    result,
                    args,
                    width,
                } => {
                    let (a, b, c) = (
                        cells[args[0].index()],
                        cells[args[1].index()],
                        cells[args[2].index()],
                    );
                    let mask = u64::MAX >> (u64::BITS - u32::from(width));
                    let bits = a.bits.wrapping_mul(b.bits).wrapping_add(c.bits) & mask;
                    cells[result.index()] = Cell {
                        bits,
                        open: if a.open | c.open == 0 { 0 } else { mask },
                    };
                }
                Instruction::ActUnless { condition, action } => {
                    let Cell { bits, open } = cells[condition.index()];
                    if bits == 0 || open != 0 {
                        break Pause::Act {
                            condition: Cell {
                                bits: bits ^ 1,
                                open,
                            },
                            action,
                        };
                    }
                }
                Instruction::ActUnlessBelow {
                    index,
                    size,
                    action,
                } => {
                    let (index, size) = (cells[index.index()], cells[size.index()]);
                    let (is_outside, open) = (index.bits >= size.bits, index.open | size.open);
                    if is_outside || open != 0 {
                        break Pause::Act {
                            condition: Cell {
                                bits: is_outside.into(),
                                open,
                            },
                            action,
                        };
                    }
                }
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
                    if progress.fuel_left < progress.checkpoint {
                        break Pause::Checkpoint;
                    }
                }
                Instruction::ActIf { condition, action } => {
                    let condition = cells[condition.index()];
                    if condition.bits | condition.open != 0 {
                        break Pause::Act { condition, action };
                    }
                }
                Instruction::FirstIndex { odometer, to } => {
                    match self.odometers[odometer as usize].start(cells, progress) {
                        0 => address = to as usize,
                        // A loop that cannot finish costs nothing.
                        fuel if fuel > progress.fuel_left => break Pause::OutOfFuel,
                        _ => {}
                    }
                }
                Instruction::NextIndex { odometer, to } => {
                    if self.odometers[odometer as usize].advance(cells) {
                        address = to as usize;
                    }
                }
                Instruction::Load {
                    pointer,
                    result,
                    bytes,
                    width,
                    action,
                } => {
                    match heap.quick_load(
                        cells[pointer[0].index()],
                        cells[pointer[1].index()],
                        bytes,
                    ) {
                        Some(word) if word.0 & !u64::mask(width.into()) == 0 => {
                            set_word(cells, result, word)
                        }
                        _ => break Pause::act(action),
                    }
                }
                Instruction::Store {
                    pointer,
                    value,
                    bytes,
                    op,
                    action,
                } => {
                    let (block, offset) = (cells[pointer[0].index()], cells[pointer[1].index()]);
                    if word(cells, value)
                        .and_then(|word| heap.quick_store(block, offset, bytes, word, op))
                        .is_none()
                    {
                        break Pause::act(action);
                    }
                }
                Instruction::Element {
                    contents,
                    result,
                    action,
                } => {
                    let Action::Request { request, .. } = &self.actions[action as usize] else {
                        unreachable!("the instruction was made for a request");
                    };
                    match &**request {
                        Request::Element { index, .. }
                            if let Some(word) = heap.tensors.quick_element(
                                cells[contents.index()],
                                index,
                                cells,
                            ) =>
                        {
                            set_word(cells, result, word)
                        }
                        _ => break Pause::act(action),
                    }
                }
                Instruction::Append {
                    contents,
                    value,
                    action,
                } => {
                    let handle = cells[contents.index()].bits;
                    if word(cells, value)
                        .and_then(|word| heap.tensors.quick_append(handle, word))
                        .is_none()
                    {
                        break Pause::act(action);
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

impl Odometer {
    /// Sets the index to zero, and gives the least fuel that all trips take.
    fn start(&self, cells: &mut [Cell], progress: &mut Progress) -> u64 {
        let mut fuel = u64::from(self.fuel);
        for (index, size) in self.index.iter().zip(&self.sizes) {
            let size = cells[size.index()];
            cells[index.index()].bits = 0;
            progress.is_path_open |= size.open != 0;
            fuel = if size.bits & self.sign == 0 {
                fuel.saturating_mul(size.bits)
            } else {
                0
            };
        }
        fuel
    }

    /// Whether there was a next index.
    #[inline(always)]
    fn advance(&self, cells: &mut [Cell]) -> bool {
        for (index, size) in self.index.iter().zip(&self.sizes).rev() {
            let next = cells[index.index()].bits + 1;
            let is_within = next < cells[size.index()].bits;
            cells[index.index()].bits = if is_within { next } else { 0 };
            if is_within {
                return true;
            }
        }
        false
    }
}

/// The bits of a lane and whether it is poison, if no choice could change either.
#[inline(always)]
fn word(cells: &[Cell], [bits, poison]: LaneRegisters) -> Option<(u64, bool)> {
    let (bits, poison) = (cells[bits.index()], cells[poison.index()]);
    (bits.open | poison.open == 0).then_some((bits.bits, poison.bits != 0))
}

#[inline(always)]
fn set_word(cells: &mut [Cell], [bits, poison]: LaneRegisters, word: (u64, bool)) {
    cells[bits.index()] = Cell {
        bits: word.0,
        open: 0,
    };
    cells[poison.index()] = Cell {
        bits: word.1.into(),
        open: 0,
    };
}
