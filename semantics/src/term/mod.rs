//! The term language that meanings are written in: a hash-consed graph of bit-vector primitives.
//!
//! Constructors only intern. Simplifying belongs to the checker, so that the interpreter, the
//! batch evaluator and the solver do not share its faults. The one exception is width 0, which no back end
//! could hold: whatever is zero bits wide, or reads only such terms, is built as a constant.

mod build;
mod evaluate;
mod ground;
mod prim;

use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use foldcheck_numbers::Bits;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use evaluate::{Assignment, Evaluator, evaluate_prim};
pub use prim::{ARITHMETIC, FloatPrim, PREDICATES, Prim};

/// A node of a [`Terms`] graph. Its arguments always have smaller handles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);
entity_impl!(Term, "t");

/// An unknown of a [`Terms`] graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);
entity_impl!(Var, "v");

/// A constant of a [`Terms`] graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstId(u32);
entity_impl!(ConstId, "c");

impl Term {
    /// The one-bit 0, in every graph.
    pub const FALSE: Term = Term(0);
    /// The one-bit 1, in every graph.
    pub const TRUE: Term = Term(1);
}

/// A primitive applied to arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub prim: Prim,
    pub width: u32,
    arity: u8,
    args: [Term; 3],
}

impl Node {
    fn new(prim: Prim, args: &[Term], width: u32) -> Node {
        Node {
            prim,
            width,
            arity: args.len() as u8,
            args: std::array::from_fn(|index| *args.get(index).unwrap_or(&Term::FALSE)),
        }
    }

    pub fn args(&self) -> &[Term] {
        &self.args[..usize::from(self.arity)]
    }
}

/// A graph of terms, in which equal nodes are one node.
#[derive(Clone)]
pub struct Terms {
    nodes: PrimaryMap<Term, Node>,
    /// For each term, the first nodes whose newest argument it is; `FALSE` marks a free place.
    /// Most nodes are found or placed here, in memory that was just touched, and never hashed.
    first_users: SecondaryMap<Term, [Term; 3]>,
    /// The other nodes that have arguments.
    interned: HashTable<Term>,

    constants: PrimaryMap<ConstId, Bits>,
    constant_terms: FxHashMap<Bits, Term>,
    variables: PrimaryMap<Var, Term>,
    /// See [`Terms::ground`]. It is filled as far as any term has been asked about.
    ground: Vec<PackedOption<ConstId>>,
}

impl Default for Terms {
    fn default() -> Terms {
        Terms::new()
    }
}

impl Terms {
    pub fn new() -> Terms {
        let mut terms = Terms {
            nodes: PrimaryMap::new(),
            first_users: SecondaryMap::with_default([Term::FALSE; 3]),
            interned: HashTable::new(),
            constants: PrimaryMap::new(),
            constant_terms: FxHashMap::default(),
            variables: PrimaryMap::new(),
            ground: Vec::new(),
        };
        terms.clear();
        terms
    }

    /// Forgets every term but [`Term::FALSE`] and [`Term::TRUE`], and keeps the memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.first_users.clear();
        self.interned.clear();
        self.constants.clear();
        self.constant_terms.clear();
        self.variables.clear();
        self.ground.clear();
        self.constant(Bits::from_bool(false));
        self.constant(Bits::from_bool(true));
    }

    /// How many terms the graph holds.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: Term) -> Node {
        self.nodes[term]
    }

    pub fn width(&self, term: Term) -> u32 {
        self.nodes[term].width
    }

    pub fn constant(&mut self, bits: Bits) -> Term {
        if let Some(&term) = self.constant_terms.get(&bits) {
            return term;
        }
        let prim = Prim::Const(self.constants.push(bits.clone()));
        let term = self.nodes.push(Node::new(prim, &[], bits.width()));
        self.constant_terms.insert(bits, term);
        term
    }

    /// The value of a term that is literally a constant.
    pub fn as_constant(&self, term: Term) -> Option<&Bits> {
        match self.nodes[term].prim {
            Prim::Const(id) => Some(&self.constants[id]),
            _ => None,
        }
    }

    /// A new unknown, distinct from all others.
    pub fn variable(&mut self, width: u32) -> Term {
        if width == 0 {
            return self.constant(Bits::zero(0));
        }
        let term = self
            .nodes
            .push(Node::new(Prim::Var(self.variables.next_key()), &[], width));
        self.variables.push(term);
        term
    }

    pub fn as_variable(&self, term: Term) -> Option<Var> {
        match self.nodes[term].prim {
            Prim::Var(var) => Some(var),
            _ => None,
        }
    }

    /// The term that stands for an unknown.
    pub fn variable_term(&self, var: Var) -> Term {
        self.variables[var]
    }

    /// Interns `prim(args)` with a result of `width` bits. The named constructors work the width
    /// out; this one is for rebuilding a node.
    pub fn apply(&mut self, prim: Prim, args: &[Term], width: u32) -> Term {
        debug_assert!(
            !args.is_empty() && args.len() == prim.arity(),
            "{prim:?} of {args:?}"
        );
        if width == 0 {
            return self.constant(Bits::zero(0));
        }
        if args.iter().all(|&arg| self.width(arg) == 0) {
            let empty = Bits::zero(0);
            return self.constant(evaluate_prim(prim, &[&empty; 3][..args.len()], width));
        }
        let node = Node::new(prim, args, width);
        let nodes = &mut self.nodes;
        let newest = node.args.into_iter().fold(Term::FALSE, Term::max);
        for user in &mut self.first_users[newest] {
            if *user == Term::FALSE {
                *user = nodes.push(node);
                return *user;
            } else if nodes[*user] == node {
                return *user;
            }
        }
        let hash = FxBuildHasher.hash_one(node);
        if let Some(&term) = self.interned.find(hash, |&term| nodes[term] == node) {
            return term;
        }
        let term = nodes.push(node);
        self.interned
            .insert_unique(hash, term, |&term| FxBuildHasher.hash_one(nodes[term]));
        term
    }

    /// The terms that `roots` depend on, the roots included, arguments before their users.
    pub fn reachable(&self, roots: &[Term]) -> Vec<Term> {
        let mut seen = vec![0u64; self.size().div_ceil(64)];
        let mut found = Vec::new();
        let mut stack = roots.to_vec();
        while let Some(term) = stack.pop() {
            let (word, bit) = (term.index() / 64, 1 << (term.index() % 64));
            if seen[word] & bit == 0 {
                seen[word] |= bit;
                found.push(term);
                stack.extend_from_slice(self.nodes[term].args());
            }
        }
        found.sort_unstable();
        found
    }

    /// Rebuilds `roots` with each key of `replacements` replaced by its value, all at once: the
    /// values are not searched for further keys.
    pub fn substitute(
        &mut self,
        roots: &[Term],
        replacements: &FxHashMap<Term, Term>,
    ) -> Vec<Term> {
        let mut images = replacements.clone();
        let cone = self.cone(roots, &images);
        self.rebuild(&cone, &mut images);
        let image = |root| *images.get(root).unwrap_or(root);
        roots.iter().map(image).collect()
    }

    /// The terms with arguments that `roots` depend on, in order, down to the keys of `images`.
    pub fn cone(&self, roots: &[Term], images: &FxHashMap<Term, Term>) -> Vec<Term> {
        let (mut pending, mut cone) = (BinaryHeap::from(roots.to_vec()), Vec::new());
        // Users are newer than their arguments, so the copies of a term come off the heap together.
        while let Some(term) = pending.pop() {
            let args = self.nodes[term].args();
            if cone.last() != Some(&term) && !args.is_empty() && !images.contains_key(&term) {
                cone.push(term);
                pending.extend(args);
            }
        }
        cone.reverse();
        cone
    }

    /// Gives each term of a [cone](Terms::cone) an image: itself, on the images of its arguments.
    pub fn rebuild(&mut self, cone: &[Term], images: &mut FxHashMap<Term, Term>) {
        for &term in cone {
            let node = self.node(term);
            let args = node.args.map(|arg| *images.get(&arg).unwrap_or(&arg));
            let args = &args[..node.args().len()];
            let image = match args == node.args() {
                true => term,
                false => self.apply(node.prim, args, node.width),
            };
            images.insert(term, image);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_nodes_are_one_term_however_many_users_an_argument_has() {
        let mut terms = Terms::new();
        let constants: Vec<Term> = (0..10).map(|value| terms.int(8, value)).collect();
        let x = terms.variable(8);
        let mut sums = || Vec::from_iter(constants.iter().map(|&constant| terms.add(x, constant)));
        let first = sums();
        assert_eq!(first, sums());
        assert!(first.is_sorted_by(|earlier, later| earlier < later));
    }

    #[test]
    fn what_reads_no_bits_is_a_constant() {
        let mut terms = Terms::new();
        let [x, y] = [0, 0].map(|width| terms.variable(width));
        assert_eq!([terms.eq(x, y), terms.ult(x, y)], [Term::TRUE, Term::FALSE]);
    }

    #[test]
    fn a_substitution_replaces_all_at_once() {
        let mut terms = Terms::new();
        let [x, y] = [8, 8].map(|width| terms.variable(width));
        let difference = terms.sub(x, y);
        let swapped = terms.substitute(&[difference], &[(x, y), (y, x)].into_iter().collect());
        assert_eq!(swapped, [terms.sub(y, x)]);
    }
}
