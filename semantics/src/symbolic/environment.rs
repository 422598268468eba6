//! The environment, which the two sides of a comparison have in common.

use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ground::Ground;
use super::shape_hash::ShapeHashes;
use crate::limits::MAX_OPAQUE_COMPARISONS;
use crate::term::{Prim, Term, Terms};
use crate::{Datum, Lane, Layout, Signature};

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
    by_result: FxHashMap<Term, Application>,
    /// See [`Step::promise_any_nan`](crate::Step::promise_any_nan).
    pub(crate) nan_sources: FxHashMap<Term, SmallVec<[Term; 3]>>,
    pub(super) ground: Ground,
    pub(super) shape_hashes: ShapeHashes,
}

/// Names an unknown pure function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OpaqueFunction {
    /// One of those that belong to a kind of op, by number.
    OfOp(Kind, u32),
    /// What a primitive really gives where nothing specifies it.
    OfPrimitive(Prim),
}

/// One use of an opaque function.
#[derive(Clone, Copy)]
pub struct Application {
    /// Equal for all uses of one function.
    pub function: u32,
    pub argument: Term,
}

/// The uses of one opaque function so far.
#[derive(Default)]
struct Applications {
    function: u32,
    /// By argument.
    results: FxHashMap<Term, Term>,
    /// Each argument with its shape hash, oldest first.
    arguments: Vec<(Term, u64)>,
    by_shape: FxHashMap<u64, Vec<Term>>,
}

impl Applications {
    /// The arguments that one of this shape may well equal: the latest of any, then the latest
    /// that are like it.
    fn candidates(&self, shape: u64) -> impl Iterator<Item = Term> {
        let alike = self.by_shape.get(&shape).map_or(&[][..], Vec::as_slice);
        let latest = self.arguments.iter().rev().take(MAX_OPAQUE_COMPARISONS);
        latest
            .filter_map(move |&(argument, other)| (other != shape).then_some(argument))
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
        self.by_result.clear();
        self.nan_sources.clear();
        self.ground.clear();
        self.shape_hashes.clear();
    }

    /// Keeps later uses of opaque functions from being compared with those so far.
    pub fn start_comparison(&mut self) {
        self.applications.clear();
    }

    /// What `result` is the result of, if it is that of an opaque function.
    pub fn application(&self, result: Term) -> Option<Application> {
        self.by_result.get(&result).copied()
    }

    /// The operands whose payloads `result` may take, if a meaning has promised that.
    pub fn nan_sources(&self, result: Term) -> Option<&[Term]> {
        self.nan_sources.get(&result).map(SmallVec::as_slice)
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
    /// one. This is Ackermannization, which spares every back end a notion of uninterpreted functions.
    pub(crate) fn apply(
        &mut self,
        terms: &mut Terms,
        function: OpaqueFunction,
        argument: Term,
        width: u32,
    ) -> Term {
        let key = (function, terms.width(argument), width);
        let function = self.applications.len() as u32;
        let earlier = self
            .applications
            .entry(key)
            .or_insert_with(|| Applications {
                function,
                ..Applications::default()
            });
        if let Some(&result) = earlier.results.get(&argument) {
            return result;
        }
        let shape = self.shape_hashes.of(terms, argument);
        let mut result = terms.variable(width);
        // Comparing with fewer applications loses proofs, never soundness.
        for candidate in earlier.candidates(shape) {
            let same = terms.eq(argument, candidate);
            result = terms.ite(same, earlier.results[&candidate], result);
        }
        self.shape_hashes.declare(result, (key, shape));
        let function = earlier.function;
        self.by_result
            .insert(result, Application { function, argument });
        earlier.results.insert(argument, result);
        earlier.arguments.push((argument, shape));
        earlier.by_shape.entry(shape).or_default().push(argument);
        result
    }
}
