//! Rebuilds a term out of the primitives that SMT-LIB's bit-vector theory has.
//!
//! The result is again a term, so tests can run it on lanes against the reference evaluation.

mod float;
mod integer;
mod unpacked;
mod word;

use std::cell::RefCell;

use foldcheck_semantics::term::{Prim, Term, Terms, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use float::Floats;
use word::Word;

/// A term in a graph of its own.
pub struct Lowered {
    pub terms: Terms,
    pub root: Term,
    /// Each variable of the original, and the one that stands for it.
    pub variables: Vec<(Var, Term)>,
}

/// The same function as `root`, with no float primitive, overflow test or bit count.
pub fn lower(original: &Terms, root: Term) -> Lowered {
    let circuit = RefCell::new(Terms::new());
    let mut variables = Vec::new();
    let mut floats = Floats::default();
    let mut lowered: FxHashMap<Term, Word> = FxHashMap::default();
    for term in original.reachable(&[root]) {
        let node = original.node(term);
        let args: SmallVec<[Word; 3]> = node.args().iter().map(|arg| lowered[arg]).collect();
        let word = match node.prim {
            Prim::Const(_) => {
                let value = original.as_constant(term).expect("the term is a constant");
                Word::build(&circuit, |terms| terms.constant(value.clone()))
            }
            Prim::Var(var) => {
                let copy = Word::build(&circuit, |terms| terms.variable(node.width));
                variables.push((var, copy.term));
                copy
            }
            Prim::Float(prim, format) => floats.lower(prim, format, &args, node.width),
            prim => integer::lower(prim, &args, node.width),
        };
        lowered.insert(term, word);
    }
    let root = lowered[&root].term;
    Lowered {
        terms: circuit.into_inner(),
        root,
        variables,
    }
}
