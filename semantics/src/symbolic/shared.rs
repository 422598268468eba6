//! The environment, which the two sides of a comparison have in common.

use foldcheck_ir::limits::MAX_OPAQUE_COMPARISONS;
use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashMap;

use super::ground::Ground;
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
pub struct Shared {
    kinds: FxHashMap<Signature, Kind>,
    /// By the event's position in the trace, the answer's number, and its width.
    answers: FxHashMap<(u32, u32, u32), Term>,
    /// By function, and the widths in and out.
    applications: FxHashMap<(OpaqueFunction, u32, u32), Vec<Application>>,
    inputs: FxHashMap<(Kind, usize), Datum>,
    pub(super) ground: Ground,
}

/// Names an unknown pure function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OpaqueFunction {
    /// One of those that belong to a kind of op, by number.
    OfOp(Kind, u32),
    /// What a primitive really gives where nothing specifies it.
    OfPrimitive(Prim),
}

#[derive(Clone, Copy)]
struct Application {
    argument: Term,
    result: Term,
}

impl Shared {
    /// Forgets everything, as is needed when the terms are cleared.
    pub fn clear(&mut self) {
        self.kinds.clear();
        self.answers.clear();
        self.applications.clear();
        self.inputs.clear();
        self.ground.clear();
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
        if let Some(same) = earlier.iter().find(|earlier| earlier.argument == argument) {
            return same.result;
        }
        let mut result = terms.variable(width);
        // Comparing with fewer applications loses proofs, never soundness.
        for earlier in earlier.iter().rev().take(MAX_OPAQUE_COMPARISONS) {
            let same = terms.eq(argument, earlier.argument);
            result = terms.ite(same, earlier.result, result);
        }
        earlier.push(Application { argument, result });
        result
    }
}
