//! Where the values of a compiled program live.
//!
//! Each function has registers of its own, at fixed places. Only a recursive call has to save them.

use std::ops::Range;

use foldcheck_numbers::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ternary::Ternary;
use crate::Concrete;
use crate::concrete::Stored;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Register(pub u32);

impl Register {
    pub const FALSE: Register = Register(0);
    pub const TRUE: Register = Register(1);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers of the bits and of the poison flag of a lane.
pub(super) type LaneRegisters = [Register; 2];

/// The registers of one SSA value.
pub(super) type Slots = SmallVec<[LaneRegisters; 1]>;

/// A [`Ternary`] of at most 64 bits. For a wider one, `bits` is its place in the table of those.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub bits: u64,
    pub open: u64,
}

pub(super) struct Registers {
    pub cells: Vec<Cell>,
    wide: Vec<Ternary>,
    widths: Vec<u32>,
    is_constant: Vec<bool>,
    /// For each register, how many loops are around the code that sets it, or more.
    depths: Vec<u32>,
    /// That of the registers that are added now.
    pub depth: u32,
    constants: FxHashMap<Bits, Register>,
}

/// The registers that were added between two moments.
#[derive(Clone)]
pub(super) struct Window {
    cells: Range<usize>,
    wide: Range<usize>,
}

/// The contents of a [`Window`].
pub(super) struct Saved {
    window: Window,
    cells: Vec<Cell>,
    wide: Vec<Ternary>,
}

impl Default for Registers {
    fn default() -> Registers {
        let (cells, wide, widths, is_constant, depths, depth, constants) = Default::default();
        let mut registers = Registers {
            cells,
            wide,
            widths,
            is_constant,
            depths,
            depth,
            constants,
        };
        registers.constant(&Bits::from_bool(false));
        registers.constant(&Bits::from_bool(true));
        registers
    }
}

impl Registers {
    pub fn add(&mut self, value: Ternary) -> Register {
        let register = Register(self.cells.len() as u32);
        self.widths.push(value.bits.width());
        self.is_constant.push(false);
        self.depths.push(self.depth);
        self.cells.push(Cell {
            bits: self.wide.len() as u64,
            open: 0,
        });
        if self.is_wide(register) {
            self.wide.push(value);
        } else {
            self.set(register, value);
        }
        register
    }

    pub fn add_zero(&mut self, width: u32) -> Register {
        self.add(Ternary::fixed(Bits::zero(width)))
    }

    /// A register that always holds `value`.
    pub fn constant(&mut self, value: &Bits) -> Register {
        if let Some(&register) = self.constants.get(value) {
            return register;
        }
        let register = self.add(Ternary::fixed(value.clone()));
        self.is_constant[register.index()] = true;
        self.set_depth(register, 0);
        self.constants.insert(value.clone(), register);
        register
    }

    pub fn as_constant(&self, register: Register) -> Option<Bits> {
        self.is_constant[register.index()].then(|| self.get(register).bits)
    }

    /// Oldest first.
    pub fn constants(&self) -> impl Iterator<Item = Bits> {
        (0..self.cells.len() as u32).filter_map(|index| self.as_constant(Register(index)))
    }

    pub fn width(&self, register: Register) -> u32 {
        self.widths[register.index()]
    }

    pub fn depth_of(&self, register: Register) -> u32 {
        self.depths[register.index()]
    }

    pub fn set_depth(&mut self, register: Register, depth: u32) {
        self.depths[register.index()] = depth;
    }

    pub fn is_wide(&self, register: Register) -> bool {
        self.width(register) > u64::BITS
    }

    pub fn get(&self, register: Register) -> Ternary {
        let (cell, width) = (self.cells[register.index()], self.width(register));
        if self.is_wide(register) {
            return self.wide[cell.bits as usize].clone();
        }
        Ternary {
            bits: Bits::from_u64(width, cell.bits),
            open: Bits::from_u64(width, cell.open),
        }
    }

    pub fn set(&mut self, register: Register, value: Ternary) {
        assert_eq!(
            value.bits.width(),
            self.width(register),
            "a value of another type"
        );
        if self.is_wide(register) {
            self.wide[self.cells[register.index()].bits as usize] = value;
        } else {
            let [bits, open] = [value.bits, value.open].map(|bits| bits.low_u128() as u64);
            self.cells[register.index()] = Cell { bits, open };
        }
    }

    /// Whether a condition holds under the usual choices.
    pub fn holds(&self, condition: Register) -> bool {
        self.cells[condition.index()].bits != 0
    }

    /// The value of a register that is not wide.
    pub fn signed(&self, register: Register) -> i64 {
        let unused = u64::BITS.saturating_sub(self.width(register).max(1));
        (self.cells[register.index()].bits << unused) as i64 >> unused
    }

    pub fn set_number(&mut self, register: Register, number: u64) {
        self.set(
            register,
            Ternary::fixed(Bits::from_u64(self.width(register), number)),
        );
    }

    pub fn stored(&self, [bits, poison]: LaneRegisters) -> Stored {
        let (Ternary { bits, open }, poison) = (self.get(bits), self.cells[poison.index()]);
        Stored {
            bits,
            open,
            is_poison: poison.bits != 0,
            is_poison_open: poison.open != 0,
        }
    }

    pub fn set_stored(&mut self, [bits, poison]: LaneRegisters, value: Stored) {
        self.cells[poison.index()] = Cell {
            bits: value.is_poison.into(),
            open: value.is_poison_open.into(),
        };
        self.set(
            bits,
            Ternary {
                bits: value.bits,
                open: value.open,
            },
        );
    }

    pub fn read(&self, slots: &Slots) -> Concrete {
        let lane = |&[bits, poison]: &[Register; 2]| {
            (self.cells[poison.index()].bits == 0).then(|| self.get(bits).bits)
        };
        slots.iter().map(lane).collect()
    }

    /// See [`Variation::results`](super::Variation::results).
    pub fn read_open(&self, slots: &Slots) -> Concrete {
        let lane = |&[bits, poison]: &[Register; 2]| {
            let poison = self.cells[poison.index()];
            (poison.open == 0).then(|| match poison.bits {
                0 => self.get(bits).open,
                _ => Bits::zero(self.width(bits)),
            })
        };
        slots.iter().map(lane).collect()
    }

    pub fn write(&mut self, slots: &Slots, value: &Concrete) {
        assert_eq!(slots.len(), value.lanes().len(), "a value of another type");
        for (&[bits, poison], lane) in slots.iter().zip(value.lanes()) {
            let number = lane.clone().unwrap_or_else(|| Bits::zero(self.width(bits)));
            self.set(bits, Ternary::fixed(number));
            self.set(poison, Ternary::fixed(Bits::from_bool(lane.is_none())));
        }
    }

    /// An empty window at the end.
    pub fn open_window(&self) -> Window {
        let (cells, wide) = (self.cells.len(), self.wide.len());
        Window {
            cells: cells..cells,
            wide: wide..wide,
        }
    }

    /// Stretches `window` over all that has been added since it was opened.
    pub fn close_window(&self, window: &mut Window) {
        (window.cells.end, window.wide.end) = (self.cells.len(), self.wide.len());
    }

    pub fn save(&self, window: &Window) -> Saved {
        Saved {
            window: window.clone(),
            cells: self.cells[window.cells.clone()].to_vec(),
            wide: self.wide[window.wide.clone()].to_vec(),
        }
    }

    pub fn restore(&mut self, saved: Saved) {
        self.cells[saved.window.cells].copy_from_slice(&saved.cells);
        self.wide[saved.window.wide].clone_from_slice(&saved.wide);
    }
}

impl Saved {
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        let wide = |value: &Ternary| size_of::<Ternary>() + value.bits.width() as usize / 4;
        size_of_val(&self.cells[..]) + self.wide.iter().map(wide).sum::<usize>()
    }
}
