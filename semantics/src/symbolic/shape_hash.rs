//! Guesses which terms of two runs stand for the same value.
//!
//! Each run has choices and loop states of its own, so code that a rewrite left alone does not
//! always build the same term twice. A shape hash ignores those. Nothing trusts it.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::EntityRef;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::term::{FloatPrim, Prim, Term, Terms};

/// An unknown of at most this many bits is taken for a choice.
const CHOICE_WIDTH: u32 = 6;

#[derive(Default)]
pub(super) struct ShapeHashes {
    /// By term, as far as any has been asked for.
    known: Vec<u64>,
    declared: FxHashMap<Term, u64>,
}

impl ShapeHashes {
    pub fn clear(&mut self) {
        self.known.clear();
        self.declared.clear();
    }

    /// Makes a new term like the others that are declared with this `role`.
    pub fn declare(&mut self, term: Term, role: impl Hash) {
        self.declared.insert(term, FxBuildHasher.hash_one(role));
    }

    pub fn of(&mut self, terms: &Terms, term: Term) -> u64 {
        while self.known.len() <= term.index() {
            let next = Term::new(self.known.len());
            let declared = self.declared.get(&next).copied();
            self.known
                .push(declared.unwrap_or_else(|| self.compute(terms, next)));
        }
        self.known[term.index()]
    }

    fn compute(&self, terms: &Terms, term: Term) -> u64 {
        let node = terms.node(term);
        let args = node.args().iter().map(|arg| self.known[arg.index()]);
        let args: SmallVec<[u64; 3]> = args.collect();
        match node.prim {
            Prim::Var(_) if node.width <= CHOICE_WIDTH => 0,
            Prim::Float(FloatPrim::WithNan, _) => args[0],
            prim => FxBuildHasher.hash_one((prim, node.width, args)),
        }
    }
}
