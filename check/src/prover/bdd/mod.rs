//! Exhaustion for wide inputs: builds the binary decision diagram (BDD) of a condition.
//!
//! A BDD holds the condition's value on every input, and is the constant false exactly if no input
//! satisfies it.
//!
//! With the inputs' bits interleaved, sums, comparisons and bitwise logic give diagrams that grow
//! only with the width, so they take microseconds where a solver takes many milliseconds. Products
//! of unknowns explode, and a limit on steps ends the attempt.

mod graph;
mod words;

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Answer, Method};
use crate::smt::{Lowered, lower};
use graph::{Bit, Graph};
use words::Word;

/// Operations on diagrams recurse once for each input bit.
const MAX_INPUT_BITS: usize = 2048;
/// Diagrams take memory in step with their steps.
const MAX_STEPS: u64 = 1 << 22;

/// Whether a condition has float arithmetic, or a product or quotient of two wide unknowns.
pub(super) fn would_explode(terms: &Terms, condition: Term) -> bool {
    use FloatPrim::{Add, Div, Fma, Mul, Rem, Sqrt, Sub};
    let is_wide = |&arg: &Term| {
        let node = terms.node(arg);
        let width = if matches!(node.prim, Prim::ZExt | Prim::SExt) {
            terms.width(node.args()[0])
        } else {
            node.width
        };
        width > 8 && !matches!(node.prim, Prim::Const(_) | Prim::Ite)
    };
    terms
        .reachable(&[condition])
        .into_iter()
        .map(|term| terms.node(term))
        .any(|node| match node.prim {
            Prim::Float(Add(_) | Sub(_) | Mul(_) | Div(_) | Rem | Fma(_) | Sqrt, format) => {
                format.width() > 16
            }
            Prim::Mul
            | Prim::UMulOverflows
            | Prim::SMulOverflows
            | Prim::UDiv
            | Prim::SDiv
            | Prim::URem
            | Prim::SRem => node.args().iter().all(is_wide),
            _ => false,
        })
}

/// Decides a condition, unless that takes more than `steps`.
pub(super) fn decide(terms: &Terms, condition: Term, steps: u64) -> Option<Answer> {
    let Lowered {
        terms: circuit,
        root,
        variables,
    } = lower(terms, condition);
    let inputs = input_order(&circuit, variables.iter().map(|&(_, variable)| variable))?;
    let mut graph = Graph::new(steps.min(MAX_STEPS));
    let mut words = FxHashMap::<Term, Word>::default();
    for (input, &(variable, _)) in (1..).zip(&inputs) {
        words.entry(variable).or_default().push(graph.input(input));
    }
    for term in circuit.reachable(&[root]) {
        let node = circuit.node(term);
        let args: SmallVec<[&[Bit]; 3]> = node.args().iter().map(|arg| &words[arg][..]).collect();
        let word = match circuit.as_constant(term) {
            Some(value) => (0..node.width)
                .map(|index| Bit::constant(value.bit(index)))
                .collect(),
            None if args.is_empty() => continue,
            None => graph.word(node, &args)?,
        };
        drop(args);
        words.insert(term, word);
    }
    let Some(set) = graph.satisfy(words[&root][0]) else {
        return Some(Answer::Unsatisfiable(Method::Exhaustion));
    };
    let value = |variable| {
        let width = circuit.width(variable);
        let ones = set
            .iter()
            .map(|&input| inputs[input as usize - 1])
            .filter(|&(owner, _)| owner == variable);
        ones.fold(Bits::zero(width), |value, (_, index)| {
            value.or(&Bits::power_of_two(width, index))
        })
    };
    let assignment = variables
        .iter()
        .map(|&(var, variable)| (var, value(variable)))
        .collect();
    Some(Answer::Satisfiable(assignment, Method::Exhaustion))
}

/// Each bit of each variable, from the last decided to the first: by significance, then conditions.
fn input_order(circuit: &Terms, variables: impl Iterator<Item = Term>) -> Option<Vec<(Term, u32)>> {
    let bits = variables
        .flat_map(|variable| (0..circuit.width(variable)).map(move |index| (variable, index)));
    let mut inputs: Vec<(Term, u32)> = bits.take(MAX_INPUT_BITS + 1).collect();
    inputs.sort_by_key(|&(variable, index)| (circuit.width(variable) == 1, index));
    (inputs.len() <= MAX_INPUT_BITS).then_some(inputs)
}
