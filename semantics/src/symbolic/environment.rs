//! The environment, which the two sides of a comparison have in common.

use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashMap;

use super::Run;
use super::ground::Ground;
use super::likeness::Likenesses;
use crate::limits::MAX_OPAQUE_COMPARISONS;
use crate::term::{Prim, Term, Terms};
use crate::{ChoiceKey, Datum, Lane, Layout, Signature};

/// A class of ops that agree in name, attributes and types, so that they do the same thing when
/// given the same operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind(usize);

impl Kind {
    /// A recursive call to the function being executed, whatever that is called.
    pub const OWN_CALL: Kind = Kind(usize::MAX);
}

/// The unknowns that stand for what lies outside the function: the answers that events get, and
/// the values of opaque functions.
#[derive(Default)]
pub struct Environment {
    kinds: FxHashMap<Signature, Kind>,
    /// By the event's position in the trace, the answer's number, and its width.
    answers: FxHashMap<(u32, u32, u32), Term>,
    /// By function, and the widths in and out.
    applications: FxHashMap<(OpaqueFunction, u32, u32), Applications>,
    inputs: FxHashMap<(Kind, usize), Datum>,
    /// The unknowns that later choices take, by key and width, the next one last.
    offered: FxHashMap<(ChoiceKey, u32), Vec<Term>>,
    pub(super) ground: Ground,
    pub(super) likenesses: Likenesses,
}

/// Names an unknown pure function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OpaqueFunction {
    /// One of those that belong to a kind of op, by number.
    OfOp(Kind, u32),
    /// What a primitive really gives where nothing specifies it.
    OfPrimitive(Prim),
}

/// The uses of one opaque function so far.
#[derive(Default)]
struct Applications {
    /// By argument.
    results: FxHashMap<Term, Term>,
    /// Each argument with its likeness, oldest first.
    arguments: Vec<(Term, u64)>,
    by_likeness: FxHashMap<u64, Vec<Term>>,
}

impl Applications {
    /// The arguments that one of this likeness may well equal: the latest of any, then the latest
    /// that are like it.
    fn candidates(&self, likeness: u64) -> impl Iterator<Item = Term> {
        let alike = self
            .by_likeness
            .get(&likeness)
            .map_or(&[][..], Vec::as_slice);
        let latest = self.arguments.iter().rev().take(MAX_OPAQUE_COMPARISONS);
        latest
            .filter_map(move |&(argument, other)| (other != likeness).then_some(argument))
            .chain(alike.iter().rev().take(MAX_OPAQUE_COMPARISONS).copied())
    }
}

impl Environment {
    /// Forgets everything, as is needed when the terms are cleared.
    pub fn clear(&mut self) {
        self.kinds.clear();
        self.answers.clear();
        self.applications.clear();
        self.inputs.clear();
        self.offered.clear();
        self.ground.clear();
        self.likenesses.clear();
    }

    /// Lets later choices take the unknowns of those in `run` that have the same key, each once.
    pub fn offer_choices(&mut self, terms: &Terms, run: &Run) {
        for nondet in run.nondets.iter().rev() {
            if let Some(choice) = &nondet.choice {
                let key = (choice.key, terms.width(nondet.value));
                self.offered.entry(key).or_default().push(nondet.value);
            }
        }
    }

    pub(crate) fn take_offered(&mut self, key: ChoiceKey, width: u32) -> Option<Term> {
        self.offered.get_mut(&(key, width))?.pop()
    }

    pub(crate) fn kind(&mut self, module: &Module, op: Op) -> Kind {
        let next = Kind(self.kinds.len());
        *self.kinds.entry(Signature::of(module, op)).or_insert(next)
    }

    pub(super) fn answer(
        &mut self,
        terms: &mut Terms,
        position: u32,
        number: u32,
        width: u32,
    ) -> Term {
        *self
            .answers
            .entry((position, number, width))
            .or_insert_with(|| terms.variable(width))
    }

    pub(super) fn input(
        &mut self,
        terms: &mut Terms,
        kind: Kind,
        number: usize,
        layout: Layout,
    ) -> Datum {
        let defined = || {
            layout
                .lanes()
                .map(|lane| Lane::defined(terms.variable(lane.width())))
                .collect()
        };
        self.inputs
            .entry((kind, number))
            .or_insert_with(defined)
            .clone()
    }

    /// Applies an unknown pure function: the result is new, unless the argument equals an earlier
    /// one. Spelling that out spares every back end a notion of uninterpreted functions.
    pub(crate) fn apply(
        &mut self,
        terms: &mut Terms,
        function: OpaqueFunction,
        argument: Term,
        width: u32,
    ) -> Term {
        let key = (function, terms.width(argument), width);
        let earlier = self.applications.entry(key).or_default();
        if let Some(&result) = earlier.results.get(&argument) {
            return result;
        }
        let likeness = self.likenesses.of(terms, argument);
        let mut result = terms.variable(width);
        // Comparing with fewer applications loses proofs, never soundness.
        for candidate in earlier.candidates(likeness) {
            let same = terms.eq(argument, candidate);
            result = terms.ite(same, earlier.results[&candidate], result);
        }
        self.likenesses.declare(result, (key, likeness));
        earlier.results.insert(argument, result);
        earlier.arguments.push((argument, likeness));
        earlier
            .by_likeness
            .entry(likeness)
            .or_default()
            .push(argument);
        result
    }
}
