//! Makes the bodies of structured loops quick: loop-invariant code motion, value numbering, and
//! addresses as sums of scaled indices.
//!
//! Each register knows the depth of the loop that sets it. A primitive on registers from further out
//! moves to the entry of a loop, which is safe because no primitive can fail. None of this is done
//! for a trace or a replay, so those remain a second opinion on it.

use foldcheck_ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::code::Instruction;
use super::compile::Compiler;
use super::registers::Register;
use crate::term::{Prim, Term, Terms};

/// An address or a condition is split into at most about this many parts.
const MAX_PARTS: usize = 16;

/// A computation, as far as it decides its result. With no primitive, it is a multiply-add.
type Key = (Option<Prim>, [Register; 3], u32);

/// Some computations, each with the register that has its result.
type Numbering = FxHashMap<Key, Register>;

#[derive(Default)]
pub(super) struct Loops {
    /// The loops around the code that is being compiled, outermost first.
    nest: Vec<Op>,
    /// Whether that code must stay where it is, since it does not run in order with its op.
    pub is_pinned: bool,
    /// For each loop, what runs once each time that it is entered.
    hoisted: FxHashMap<Op, (Vec<Instruction>, Numbering)>,
    /// What has been computed, and checked, since the last label.
    local: Numbering,
    checked: FxHashSet<Check>,
}

/// A test that has undefined behaviour if it fails.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Check {
    Is(Register, bool),
    /// The first is below the second, as unsigned.
    Below(Register, Register),
}

/// One of the alternatives of a condition for undefined behaviour.
pub(super) enum Disjunct {
    Is(Term, bool),
    NotBelow(Term, Term),
}

impl Disjunct {
    pub fn terms(&self) -> SmallVec<[Term; 2]> {
        match *self {
            Disjunct::Is(term, _) => smallvec![term],
            Disjunct::NotBelow(index, size) => smallvec![index, size],
        }
    }
}

/// The parts of which `condition` is the disjunction.
pub(super) fn disjuncts(terms: &Terms, condition: Term) -> Vec<Disjunct> {
    let (mut parts, mut stack) = (Vec::new(), vec![(condition, true)]);
    while let Some((term, holds)) = stack.pop() {
        let node = terms.node(term);
        match (node.prim, holds, node.args()) {
            (Prim::Not, _, &[inner]) => stack.push((inner, !holds)),
            (Prim::Or, true, args) | (Prim::And, false, args)
                if parts.len() + stack.len() < MAX_PARTS =>
            {
                stack.extend(args.iter().rev().map(|&arg| (arg, holds)));
            }
            (Prim::Ult, false, &[index, size]) if terms.width(index) <= u64::BITS => {
                parts.push(Disjunct::NotBelow(index, size))
            }
            _ => parts.push(Disjunct::Is(term, holds)),
        }
    }
    parts
}

/// The terms, each with a factor, of which `address` is the sum.
pub(super) fn addends(terms: &Terms, address: Term) -> Vec<(Term, u64)> {
    let (mut parts, mut stack) = (Vec::new(), vec![(address, 1u64)]);
    while let Some((term, factor)) = stack.pop() {
        let node = terms.node(term);
        match (node.prim, node.args()) {
            (Prim::Add, args) if parts.len() + stack.len() < MAX_PARTS => {
                stack.extend(args.iter().map(|&arg| (arg, factor)))
            }
            (Prim::Mul, &[scaled, by]) if let Some(by) = terms.as_constant(by) => {
                stack.push((scaled, factor.wrapping_mul(by.low_u128() as u64)))
            }
            _ => parts.push((term, factor)),
        }
    }
    parts
}

impl Loops {
    /// Whether computations may be moved and shared here.
    pub fn is_active(&self) -> bool {
        !self.nest.is_empty() && !self.is_pinned
    }

    /// Whether `check` is the first of its kind since the last label.
    pub fn is_new(&mut self, check: Check) -> bool {
        !self.is_active() || self.checked.insert(check)
    }

    /// What must run each time that `op` is entered.
    pub fn hoisted(&self, op: Op) -> &[Instruction] {
        self.hoisted
            .get(&op)
            .map_or(&[], |(instructions, _)| instructions)
    }
}

impl Compiler<'_, '_> {
    pub fn is_loop(&self, op: Op) -> bool {
        let meaning = self.program.meaning(op).ok().flatten();
        self.settings.optimises() && meaning.is_some_and(|meaning| meaning.invariant.is_some())
    }

    /// Starts on code that others may jump to, in the regions of `parent`.
    pub fn enter_regions_of(&mut self, parent: Op) {
        let module = self.module();
        let around = std::iter::successors(Some(parent), |&op| module.parent_op(op));
        let mut nest = Vec::from_iter(
            around
                .take_while(|&op| op != self.function)
                .filter(|&op| self.is_loop(op)),
        );
        nest.reverse();
        (self.loops.nest, self.loops.is_pinned) = (nest, false);
        self.loops.local.clear();
        self.loops.checked.clear();
        self.registers.depth = self.loops.nest.len() as u32;
    }

    /// The register that has the result of a computation, which `instruction` does if it is new.
    pub fn number(
        &mut self,
        key: Key,
        instruction: impl FnOnce(Register) -> Instruction,
    ) -> Register {
        let depth = key
            .1
            .iter()
            .map(|&arg| self.registers.depth_of(arg))
            .max()
            .unwrap_or(0);
        let Loops {
            nest,
            hoisted,
            local,
            ..
        } = &mut self.loops;
        let (instructions, known) = match nest.get(depth as usize) {
            Some(&op) => {
                let (instructions, known) = hoisted.entry(op).or_default();
                (instructions, known)
            }
            None => (&mut self.code.instructions, local),
        };
        *known.entry(key).or_insert_with(|| {
            let result = self.registers.add_zero(key.2);
            self.registers
                .set_depth(result, depth.min(nest.len() as u32));
            instructions.push(instruction(result));
            result
        })
    }

    /// The value of an address whose [`addends`] have been computed. The outer ones are summed first.
    pub fn sum_address(&mut self, address: Term) -> Register {
        let width = self.scratch.terms.width(address);
        let mut parts = Vec::from_iter(
            addends(&self.scratch.terms, address)
                .into_iter()
                .map(|(term, factor)| (self.home(term), factor)),
        );
        parts.sort_by_key(|&(register, _)| self.registers.depth_of(register));
        let mut constant = |number| {
            self.registers
                .constant(&foldcheck_numbers::Bits::from_u64(width, number))
        };
        let (zero, one) = (constant(0), constant(1));
        let parts = Vec::from_iter(
            parts
                .into_iter()
                .map(|(register, factor)| (register, constant(factor))),
        );
        parts.into_iter().fold(zero, |sum, (value, factor)| {
            match (sum == zero, factor == one) {
                (true, true) => value,
                _ => self.number((None, [value, factor, sum], width), |result| {
                    Instruction::MultiplyAdd {
                        result,
                        args: [value, factor, sum],
                        width: width as u8,
                    }
                }),
            }
        })
    }
}
