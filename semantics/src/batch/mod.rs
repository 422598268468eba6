//! The batch evaluator: terms as a flat tape, run on [`LANES`] inputs at a time.
//!
//! Each value lives in the narrowest machine integer that holds it, and each step is one loop over
//! the lanes, which the compiler vectorises for the instruction set found at run time. A step with
//! no such loop falls back on the reference evaluation, lane by lane.
//!
//! ```
//! use foldcheck_semantics::{batch::BatchEvaluator, term::Terms};
//!
//! let mut terms = Terms::new();
//! let x = terms.variable(8);
//! let square = terms.mul(x, x);
//! let is_49 = terms.eq_int(square, 49);
//!
//! let mut batch = BatchEvaluator::compile(&terms, &[is_49]);
//! batch.fill_counter(x, 0, 0);
//! batch.run();
//! assert_eq!(batch.first_true(is_49), Some(7));
//! ```

mod integer;
mod registers;
mod tape;

use std::array;
use std::hash::BuildHasher;
use std::time::Instant;

use foldcheck_numbers::Bits;
use multiversion::multiversion;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::host::float::FloatKernel;
use crate::term::{Assignment, Prim, Term, Terms, evaluate_prim};
use registers::{Register, Registers, with_lane_type};
use tape::{Instruction, Tape};

/// How many inputs one run evaluates.
pub const LANES: usize = 256;

/// Compiled terms and their values in every lane.
///
/// Variables start at 0 and keep their values from run to run. Filling a variable that the roots
/// do not depend on does nothing. Only roots and variables can be read; any other term panics.
pub struct BatchEvaluator {
    tape: Tape,
    registers: Registers,
}

impl BatchEvaluator {
    /// Compiles everything that `roots` depend on.
    pub fn compile(terms: &Terms, roots: &[Term]) -> BatchEvaluator {
        let mut registers = Registers::default();
        BatchEvaluator {
            tape: Tape::compile(terms, roots, &mut registers),
            registers,
        }
    }

    /// The variables that the roots depend on, oldest first.
    pub fn variables(&self) -> &[Term] {
        &self.tape.variables
    }

    /// Sets one lane of a variable.
    pub fn set(&mut self, variable: Term, lane: usize, value: &Bits) {
        if let Some(register) = self.tape.input(variable) {
            self.registers.set(register, lane, value);
        }
    }

    /// Gives each lane of a variable the value that `value` returns for its index.
    pub fn fill_with(&mut self, variable: Term, mut value: impl FnMut(usize) -> Bits) {
        if let Some(register) = self.tape.input(variable) {
            (0..LANES).for_each(|lane| self.registers.set(register, lane, &value(lane)));
        }
    }

    /// Fills about `pool_share` lanes in 256 with random picks from `pool`, and the rest with
    /// uniformly random values. They depend only on `seed`.
    pub fn fill_mixed(&mut self, variable: Term, pool: &[Bits], pool_share: u32, seed: u64) {
        let Some(register) = self.tape.input(variable) else {
            return;
        };
        let seed = scramble(seed);
        let word = |lane: usize, index: u64| scramble(seed.wrapping_add(index << 8 | lane as u64));
        let pick = |lane: usize| {
            let dice = word(lane, 0);
            let index = ((dice >> 32) * pool.len() as u64) >> 32;
            pool.get(index as usize)
                .filter(|_| u32::from(dice as u8) < pool_share)
        };
        let width = register.width;
        if width <= u64::BITS {
            let value = |lane| pick(lane).map_or(word(lane, 1), |bits| bits.low_u128() as u64);
            return self.registers.store_words(register, &array::from_fn(value));
        }
        self.fill_with(variable, |lane| {
            pick(lane).cloned().unwrap_or_else(|| {
                let words = (1..=width.div_ceil(64)).map(|index| word(lane, index.into()));
                let bytes: SmallVec<[u8; 16]> = words.flat_map(u64::to_le_bytes).collect();
                Bits::from_le_bytes(width, &bytes)
            })
        });
    }

    /// Gives lane `i` the bits of the number `batch * LANES + i`, from `low_bit` up. Variables
    /// with disjoint ranges of bits together count through every input as `batch` grows.
    pub fn fill_counter(&mut self, variable: Term, batch: u64, low_bit: u32) {
        let Some(register) = self.tape.input(variable) else {
            return;
        };
        let first = (u128::from(batch) * LANES as u128).unbounded_shr(low_bit);
        with_lane_type!(register.width, T => {
            integer::count::<T>(self.registers.lanes_mut(register), first, low_bit, register.width);
        }, wide => self.fill_with(variable, |lane| {
            Bits::from_u128(register.width, first | (lane as u128).unbounded_shr(low_bit))
        }));
    }

    /// Evaluates the roots in every lane.
    pub fn run(&mut self) {
        self.run_until(None);
    }

    /// As [`BatchEvaluator::run`], but gives false, and leaves the roots without meaning, if a step
    /// that is not vectorised ends after `deadline`. One such step can take many milliseconds.
    pub fn run_until(&mut self, deadline: Option<Instant>) -> bool {
        let registers = &mut self.registers;
        for instruction in &self.tape.instructions {
            match instruction {
                Instruction::Constant { result, value } => registers.fill(*result, value),
                Instruction::Float {
                    kernel,
                    result,
                    args,
                } => run_float(registers, kernel, *result, args),
                Instruction::Apply { prim, result, args } => {
                    if integer::run(registers, *prim, *result, args).is_none() {
                        run_reference(registers, *prim, *result, args);
                        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                            return false;
                        }
                    }
                }
            }
        }
        true
    }

    /// The value of a root or variable in one lane.
    pub fn get(&self, term: Term, lane: usize) -> Bits {
        self.registers.get(self.tape.readable(term), lane)
    }

    /// The values of all variables in one lane.
    pub fn assignment(&self, terms: &Terms, lane: usize) -> Assignment {
        let entry = |&term| Some((terms.as_variable(term)?, self.get(term, lane)));
        self.variables().iter().filter_map(entry).collect()
    }

    fn conditions(&self, condition: Term) -> &[u8; LANES] {
        let register = self.tape.readable(condition);
        assert!(register.width == 1, "a condition is one bit wide");
        self.registers.lanes(register)
    }

    /// The first lane in which a condition holds.
    pub fn first_true(&self, condition: Term) -> Option<usize> {
        // Usually there is none, and a loop with no early exit finds that out much faster.
        let any = self
            .conditions(condition)
            .iter()
            .fold(0, |any, &lane| any | lane);
        let lanes = (any != 0).then(|| self.conditions(condition))?;
        lanes.iter().position(|&lane| lane != 0)
    }

    /// A hash of a term's width and its values in all lanes.
    pub fn signature(&self, term: Term) -> u64 {
        let register = self.tape.readable(term);
        with_lane_type!(register.width, T => {
            FxBuildHasher.hash_one((register.width, self.registers.lanes::<T>(register)))
        }, wide => {
            let values: [Bits; LANES] = array::from_fn(|lane| self.registers.get(register, lane));
            FxBuildHasher.hash_one(values)
        })
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn run_float(registers: &mut Registers, kernel: &FloatKernel, result: Register, args: &[Register]) {
    let mut operands = [[0; LANES]; 3];
    for (words, &arg) in operands.iter_mut().zip(args) {
        registers.load_words(arg, words);
    }
    let mut out = [0; LANES];
    kernel.run(&operands, &mut out);
    registers.store_words(result, &out);
}

fn run_reference(registers: &mut Registers, prim: Prim, result: Register, args: &[Register]) {
    for lane in 0..LANES {
        let values: SmallVec<[Bits; 3]> =
            args.iter().map(|&arg| registers.get(arg, lane)).collect();
        let values: SmallVec<[&Bits; 3]> = values.iter().collect();
        registers.set(result, lane, &evaluate_prim(prim, &values, result.width));
    }
}

/// The SplitMix64 generator's output at a position, so that lanes need not be drawn in turn.
#[inline]
fn scramble(position: u64) -> u64 {
    let state = position.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}
