//! Arguments that cannot overlap, because *before* would then have UB.
//!
//! Arguments of one element type share a storage, so a load from one must allow for every store to
//! another. But if *before* is certain to run an op that has UB where two of them overlap, only
//! inputs on which they do not are left to prove. Both runs may then take that as a fact.

use std::ops::Range;

use super::Environment;
use super::memory::Origin;
use super::polynomial::Address;
use crate::term::Term;
use crate::view::Window;
use crate::{Pointer, Step, Unsupported, View};

/// Each load from a shared storage looks through the facts.
const MAX_FACTS: usize = 64;

/// Two runs of bytes in argument blocks that have no byte in common. It holds no term, so it
/// outlasts the graph in which it was found.
#[derive(Clone, PartialEq, Eq)]
pub struct Apart {
    runs: [(usize, Range<i64>); 2],
    /// Whether they may instead start at the same address.
    may_coincide: bool,
}

/// Bytes of a storage: a base, and a range of offsets from it.
pub(super) type Bytes = (Term, Range<i64>);

impl Environment {
    /// What the runs of *before* have shown so far.
    pub fn apart(&self) -> &[Apart] {
        &self.entry.apart
    }

    /// Takes over what was shown for the same function, once its arguments are declared again.
    pub fn recall_apart(&mut self, facts: &[Apart]) {
        let arguments = self.blocks.len();
        let is_about_arguments = |fact: &&Apart| fact.runs.iter().all(|run| run.0 < arguments);
        self.entry.apart = facts.iter().filter(is_about_arguments).cloned().collect();
    }
}

impl Step<'_> {
    /// Whether two pointers are to the same byte. Two arguments may be, though each has its own block.
    pub fn same_address(&mut self, first: Pointer, second: Pointer) -> Term {
        if self.symbolic.is_none() || first.block == second.block {
            let same = [
                self.equal(first.block, second.block),
                self.equal(first.offset, second.offset),
            ];
            return self.all(same);
        }
        let [firsts, seconds] = [first, second].map(|pointer| self.targets(pointer.block).0);
        let mut cases = Vec::new();
        for &(when, block) in &firsts {
            for &(other_when, other) in &seconds {
                let blocks = &self.environment().blocks;
                let bases = [blocks[block].base, blocks[other].base];
                if blocks[block].storage == blocks[other].storage {
                    let starts = [
                        self.sum(bases[0], first.offset),
                        self.sum(bases[1], second.offset),
                    ];
                    let is_same = self.is_no_distance(starts);
                    cases.push(self.all([when, other_when, is_same]));
                }
            }
        }
        let is_same = self.any(cases);
        self.folded(is_same)
    }

    /// Whether a distance depends on where a block from outside lies in its storage. What is that
    /// far from one argument is in another, and so is no slice of the first.
    pub(super) fn spans_blocks(&mut self, distance: Term) -> bool {
        let (terms, environment, heap) = self.parts();
        let distance = heap.polynomials.of(terms, distance);
        environment.entry.blocks.iter().any(|&block| {
            let base = heap.polynomials.of(terms, environment.blocks[block].base);
            base.0
                .keys()
                .any(|monomial| distance.0.contains_key(monomial))
        })
    }

    /// Whether two addresses are equal, as one term however far both are moved.
    pub(super) fn is_no_distance(&mut self, [first, second]: [Term; 2]) -> Term {
        let distance = self.difference(first, second);
        let (distance, zero) = (self.normal_address(distance).to_term(self), self.index(0));
        self.equal(distance, zero)
    }

    /// Promises that the op has UB if two views have a cell in common, unless `may_coincide` and
    /// they start at the same address. Proofs trust this, so as not to consider such arguments.
    pub fn promise_apart(
        &mut self,
        views: [&View; 2],
        may_coincide: bool,
    ) -> Result<(), Unsupported> {
        if self.symbolic.is_none() || self.absolutely(Term::TRUE) != Term::TRUE {
            return Ok(());
        }
        let heap = self.heap();
        if !heap.is_specification || heap.is_in_scope || heap.cut_depth > 0 {
            return Ok(());
        }
        let windows = [self.window(views[0])?, self.window(views[1])?];
        if let [Some(first), Some(second)] = windows.each_ref().map(|each| self.argument_run(each))
            && first.0 != second.0
        {
            let runs = [first, second];
            let (fact, entry) = (Apart { runs, may_coincide }, &mut self.environment().entry);
            if !entry.apart.contains(&fact) && entry.apart.len() < MAX_FACTS {
                entry.apart.push(fact);
            }
        }
        Ok(())
    }

    /// The block of a window and its bytes there, if it is an unbroken part of an argument.
    fn argument_run(&mut self, window: &Window) -> Option<(usize, Range<i64>)> {
        let block = (self.known(window.origin.block)? as usize).checked_sub(1)?;
        let environment = self.environment();
        let is_argument = environment.entry.blocks.contains(&block)
            && environment.blocks[block].origin == Origin::Outside;
        let (base, bytes) = self.bytes_of(window)?;
        let mut sizes = self.all_known(&window.sizes)?.into_iter();
        let filled = sizes.try_fold(window.cell_bytes.into(), i64::checked_mul)?;
        let is_unbroken = filled == bytes.end - bytes.start && self.is_one_to_one(window);
        (is_argument && is_unbroken && self.known(base) == Some(0)).then_some((block, bytes))
    }

    /// From the first byte of a static window to its last, if it has any and runs forward.
    pub(super) fn bytes_of(&mut self, window: &Window) -> Option<Bytes> {
        let Address { base, offset, .. } = self.normal_address(window.origin.offset);
        let mut end = offset.checked_add(window.cell_bytes.into())?;
        for (&size, &stride) in window.sizes.iter().zip(&window.strides) {
            let steps = self.known(size).filter(|&size| size > 0)? - 1;
            let stride = self.known(stride).filter(|&stride| stride >= 0)?;
            end = end.checked_add(steps.checked_mul(stride)?)?;
        }
        (offset >= 0).then_some((base, offset..end))
    }

    /// The only offsets from the base of `first` at which `second` may lie, if a fact says. Those
    /// are none, or else its place when two arguments coincide.
    pub(super) fn only_place_in(&mut self, first: &Bytes, second: &Bytes) -> Option<Range<i64>> {
        for position in 0..self.environment().entry.apart.len() {
            let Apart { runs, may_coincide } = self.environment().entry.apart[position].clone();
            let runs = runs.map(|(block, bytes)| {
                let base = self.environment().blocks[block].base;
                (self.normal_address(base).base, bytes)
            });
            let holds = |(base, run): &Bytes, part: &Bytes| {
                *base == part.0 && run.start <= part.1.start && part.1.end <= run.end
            };
            for [own, other] in [[&runs[0], &runs[1]], [&runs[1], &runs[0]]] {
                if holds(own, first) && holds(other, second) {
                    let moved = |offset: i64| (offset - other.1.start).saturating_add(own.1.start);
                    let place = moved(second.1.start)..moved(second.1.end);
                    return Some(if may_coincide { place } else { 0..0 });
                }
            }
        }
        None
    }

    /// Whether a fact says that two runs of bytes have none in common.
    pub(super) fn are_apart(&mut self, first: &Bytes, second: &Bytes) -> bool {
        let place = self.only_place_in(first, second);
        place.is_some_and(|place| place.end <= first.1.start || first.1.end <= place.start)
    }

    /// Whether two windows in one storage have a cell in common, if a fact says.
    pub(super) fn overlap_by_fact(&mut self, [first, second]: [&Window; 2]) -> Option<Term> {
        let (own, other) = (self.bytes_of(first)?, self.bytes_of(second)?);
        if self.are_apart(&own, &other) {
            return Some(Term::FALSE);
        }
        (self.only_place_in(&own, &other)?.start == own.1.start)
            .then(|| self.is_no_distance([first.origin.offset, second.origin.offset]))
    }
}
