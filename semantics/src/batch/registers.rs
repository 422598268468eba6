//! Where values live: a bank of registers for each machine integer, and one for wider values.

use foldcheck_numbers::Bits;

use super::LANES;
use crate::host::Word;

/// Evaluates `$narrow` with `$lane` naming the lane type of a width, or else `$wide`.
macro_rules! with_lane_type {
    ($width:expr, $lane:ident => $narrow:expr, wide => $wide:expr) => {
        match $width {
            0..=8 => {
                type $lane = u8;
                $narrow
            }
            9..=16 => {
                type $lane = u16;
                $narrow
            }
            17..=32 => {
                type $lane = u32;
                $narrow
            }
            33..=64 => {
                type $lane = u64;
                $narrow
            }
            65..=128 => {
                type $lane = u128;
                $narrow
            }
            _ => $wide,
        }
    };
}
pub(super) use with_lane_type;

/// A register in the bank for its width. Bits past the width are always clear.
#[derive(Clone, Copy)]
pub(super) struct Register {
    pub width: u32,
    index: u32,
}

pub(super) struct Bank<T> {
    /// Boxed, so that a result moves into place by swapping pointers.
    registers: Vec<Box<[T; LANES]>>,
    free: Vec<u32>,
    /// Where a step writes while it still reads its arguments.
    spare: Option<Box<[T; LANES]>>,
}

impl<T> Default for Bank<T> {
    fn default() -> Self {
        Bank {
            registers: Vec::new(),
            free: Vec::new(),
            spare: None,
        }
    }
}

impl<T: Clone> Bank<T> {
    fn filled(value: T) -> Box<[T; LANES]> {
        vec![value; LANES]
            .try_into()
            .ok()
            .expect("the length is LANES")
    }

    fn add(&mut self, zero: T) -> u32 {
        self.registers.push(Self::filled(zero));
        self.registers.len() as u32 - 1
    }
}

#[derive(Default)]
pub(super) struct Registers {
    u8: Bank<u8>,
    u16: Bank<u16>,
    u32: Bank<u32>,
    u64: Bank<u64>,
    u128: Bank<u128>,
    wide: Bank<Bits>,
}

/// A machine integer that holds one lane.
pub(super) trait Lane: Word {
    fn bank(registers: &Registers) -> &Bank<Self>;
    fn bank_mut(registers: &mut Registers) -> &mut Bank<Self>;
}

macro_rules! lane_types {
    ($($lane:ident),+) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn bank(registers: &Registers) -> &Bank<Self> { &registers.$lane }
            #[inline(always)]
            fn bank_mut(registers: &mut Registers) -> &mut Bank<Self> { &mut registers.$lane }
        }
    )+};
}
lane_types!(u8, u16, u32, u64, u128);

impl Registers {
    fn free_list(&mut self, width: u32) -> &mut Vec<u32> {
        with_lane_type!(width, T => &mut T::bank_mut(self).free, wide => &mut self.wide.free)
    }

    /// A register that no step has used, holding 0.
    pub fn allocate_new(&mut self, width: u32) -> Register {
        let index = with_lane_type!(width, T => T::bank_mut(self).add(0), wide => self.wide.add(Bits::zero(width)));
        Register { width, index }
    }

    pub fn allocate(&mut self, width: u32) -> Register {
        match self.free_list(width).pop() {
            Some(index) => Register { width, index },
            None => self.allocate_new(width),
        }
    }

    pub fn release(&mut self, register: Register) {
        self.free_list(register.width).push(register.index);
    }

    #[inline(always)]
    pub fn lanes<T: Lane>(&self, register: Register) -> &[T; LANES] {
        &T::bank(self).registers[register.index as usize]
    }

    #[inline(always)]
    pub fn lanes_mut<T: Lane>(&mut self, register: Register) -> &mut [T; LANES] {
        &mut T::bank_mut(self).registers[register.index as usize]
    }

    /// Lets `compute` write all of `result` while it reads any register, even that one.
    #[inline(always)]
    pub fn write<T: Lane>(
        &mut self,
        result: Register,
        compute: impl FnOnce(&Self, &mut [T; LANES]),
    ) {
        let mut lanes = T::bank_mut(self)
            .spare
            .take()
            .unwrap_or_else(|| Bank::filled(T::zero()));
        compute(self, &mut lanes);
        let bank = T::bank_mut(self);
        std::mem::swap(&mut bank.registers[result.index as usize], &mut lanes);
        bank.spare = Some(lanes);
    }

    pub fn get(&self, register: Register, lane: usize) -> Bits {
        with_lane_type!(register.width, T => {
            Bits::from_u128(register.width, self.lanes::<T>(register)[lane].widen())
        }, wide => self.wide.registers[register.index as usize][lane].clone())
    }

    pub fn set(&mut self, register: Register, lane: usize, value: &Bits) {
        assert!(
            value.width() == register.width,
            "a value must have its term's width"
        );
        with_lane_type!(register.width, T => {
            self.lanes_mut::<T>(register)[lane] = T::truncate(value.low_u128());
        }, wide => self.wide.registers[register.index as usize][lane] = value.clone());
    }

    pub fn fill(&mut self, register: Register, value: &Bits) {
        with_lane_type!(register.width, T => {
            self.lanes_mut::<T>(register).fill(T::truncate(value.low_u128()));
        }, wide => self.wide.registers[register.index as usize].fill(value.clone()));
    }

    /// The lanes of a register of at most 64 bits.
    #[inline(always)]
    pub fn load_words(&self, register: Register, words: &mut [u64; LANES]) {
        with_lane_type!(register.width, T => {
            for (word, lane) in words.iter_mut().zip(self.lanes::<T>(register)) {
                *word = lane.widen() as u64;
            }
        }, wide => unreachable!("wider than a word"));
    }

    /// Wraps `words` into a register of at most 64 bits.
    #[inline(always)]
    pub fn store_words(&mut self, register: Register, words: &[u64; LANES]) {
        with_lane_type!(register.width, T => {
            let mask = T::mask(register.width);
            for (lane, &word) in self.lanes_mut::<T>(register).iter_mut().zip(words) {
                *lane = T::truncate(word.into()) & mask;
            }
        }, wide => unreachable!("wider than a word"));
    }
}
