//! The environment, which the two sides of a comparison have in common.

use foldcheck_ir::{Module, Op, OpKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entry::Entry;
use super::memory::{Block, Storage};
use super::reductions::Reduction;
use super::shape_hash::ShapeHashes;
use crate::limits::MAX_OPAQUE_COMPARISONS;
use crate::term::{Prim, Term, Terms};
use crate::{ChoiceKey, Datum, Indices, Lane, Layout, Signature};

/// `vscale` is at most 2 to this power, so that sizes do not overflow.
const VSCALE_WIDTH: u32 = 16;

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
    applications: FxHashMap<FunctionKey, Applications>,
    /// The function and the group of each, oldest first.
    applied: Vec<(FunctionKey, u64)>,
    inputs: FxHashMap<(Kind, usize), Datum>,
    by_result: FxHashMap<Term, Application>,
    /// See [`Step::promise_any_nan`](crate::Step::promise_any_nan).
    pub(crate) nan_sources: FxHashMap<Term, SmallVec<[Term; 3]>>,
    pub(super) entry: Entry,
    /// Those of every run so far, so that no two runs have a new block in common.
    pub(super) blocks: Vec<Block>,
    pub(super) storages: Vec<Storage>,
    /// How many handles for contents the runs so far have used.
    pub(super) used_handles: u32,
    /// Arbitrary indices, by how deeply rules are nested and by dimension.
    probes: FxHashMap<(usize, usize), Term>,
    vscale: Option<Term>,
    /// See [`Step::linearize`](crate::Step::linearize).
    pub(crate) in_range_marker: Option<Term>,
    /// This field and the next two are what the first run of a comparison leaves for the second.
    pub(super) reductions: Vec<Reduction>,
    pub(super) choices: FxHashMap<Subject, Offered>,
    /// Whether an access was checked against its block, and not only against a view.
    pub(super) has_raw_accesses: bool,
    pub(super) has_met_size_limit: bool,
    pub(super) shape_hashes: ShapeHashes,
}

/// What two choices have in common if one follows the other.
type Subject = (Option<OpKind>, Term, bool, u32);

impl ChoiceKey {
    /// A choice of several bits is that of a NaN, and is about a result that says what was computed.
    /// Its op then does not matter, so the sum in a contraction follows that of a plain addition.
    pub(super) fn subject(self, width: u32) -> Subject {
        let op = (width == 1).then_some(self.op);
        (op, self.about, self.is_for_each_element, width)
    }
}

/// The choices about one term, and how many of them have been followed.
type Offered = (SmallVec<[Term; 1]>, usize);

/// Names an unknown pure function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OpaqueFunction {
    /// One of those that belong to a kind of op, by number.
    OfOp(Kind, u32),
    /// What a primitive really gives where nothing specifies it.
    OfPrimitive(Prim),
    /// The bits, or else the poison, of unknown contents. Where their handle is no constant, it is
    /// the first argument.
    Element {
        handle: Option<Term>,
        is_poison: bool,
    },
    /// Whether a window has a cell at an address (0), and the parts of its index (from 1).
    IndexOfAddress(u32),
    WindowsOverlap {
        first_rank: usize,
    },
}

/// One use of an opaque function.
#[derive(Clone, Copy)]
pub struct Application {
    /// Equal for all uses of one function.
    pub function: u32,
    pub argument: Term,
}

/// An opaque function, and the widths in and out.
type FunctionKey = (OpaqueFunction, u32, u32);

/// The uses of one opaque function so far.
#[derive(Default)]
struct Applications {
    function: u32,
    /// By argument.
    results: FxHashMap<Term, Term>,
    /// By group, each argument with its shape hash, oldest first. Only arguments of one group are
    /// likely to be equal: the reads of one handle, and of its counterpart on the other side.
    groups: FxHashMap<u64, Vec<(Term, u64)>>,
    by_shape: FxHashMap<u64, Vec<Term>>,
    /// The arguments that are not constants, oldest first.
    variable: Vec<Term>,
}

impl Applications {
    /// The arguments that one of this shape may well equal: the latest of its group, then the latest
    /// that are like it.
    fn candidates(&self, group: u64, shape: u64) -> impl Iterator<Item = Term> {
        let alike = self.by_shape.get(&shape).map_or(&[][..], Vec::as_slice);
        let latest = self
            .groups
            .get(&group)
            .into_iter()
            .flatten()
            .rev()
            .take(MAX_OPAQUE_COMPARISONS);
        latest
            .filter_map(move |&(argument, other)| (other != shape).then_some(argument))
            .chain(alike.iter().rev().take(MAX_OPAQUE_COMPARISONS).copied())
    }
}

/// A point to which an environment can be taken back.
pub(super) struct EnvironmentMark {
    applications: usize,
    reductions: Vec<Reduction>,
}

impl Environment {
    /// Forgets everything, as is needed when the terms are cleared.
    pub fn clear(&mut self) {
        self.kinds.clear();
        self.answers.clear();
        self.start_comparison();
        self.inputs.clear();
        self.by_result.clear();
        self.nan_sources.clear();
        self.entry = Entry::default();
        self.blocks.clear();
        self.storages.clear();
        self.used_handles = 0;
        self.probes.clear();
        self.vscale = None;
        self.in_range_marker = None;
        self.shape_hashes.clear();
    }

    /// Keeps later uses of opaque functions from being compared with those so far.
    pub fn start_comparison(&mut self) {
        self.applications.clear();
        self.applied.clear();
        self.reductions.clear();
        self.choices.clear();
        self.entry.reads.clear();
        (self.has_raw_accesses, self.has_met_size_limit) = (false, false);
    }

    /// Whether a run of this comparison passed [`Options::max_terms`](super::Options::max_terms).
    pub fn has_met_size_limit(&self) -> bool {
        self.has_met_size_limit
    }

    pub(super) fn mark(&self) -> EnvironmentMark {
        EnvironmentMark {
            applications: self.applied.len(),
            reductions: self.reductions.clone(),
        }
    }

    /// Forgets what a part of a run that was taken back has left for later code to be compared with.
    pub(super) fn roll_back(&mut self, mark: EnvironmentMark) {
        self.reductions = mark.reductions;
        for (key, group) in self.applied.drain(mark.applications..).rev() {
            let earlier = self.applications.get_mut(&key).expect("it was applied");
            let (argument, shape) = earlier
                .groups
                .get_mut(&group)
                .and_then(Vec::pop)
                .expect("it was applied");
            earlier.results.remove(&argument);
            earlier.by_shape.entry(shape).or_default().pop();
            earlier.variable.pop_if(|last| *last == argument);
        }
    }

    /// An index at which both sides are looked at. It is arbitrary, so they must agree at every one.
    pub(super) fn probe(
        &mut self,
        terms: &mut Terms,
        depth: usize,
        rank: usize,
        width: u32,
    ) -> Indices {
        let part = |dim| {
            *self
                .probes
                .entry((depth, dim))
                .or_insert_with(|| terms.variable(width))
        };
        (0..rank).map(part).collect()
    }

    pub(super) fn is_probe(&self, term: Term) -> bool {
        self.probes.values().any(|&probe| probe == term)
    }

    pub(crate) fn vscale(&mut self, terms: &mut Terms, width: u32) -> Term {
        *self.vscale.get_or_insert_with(|| {
            let (less_one, one) = (
                terms.variable(VSCALE_WIDTH.min(width - 2)),
                terms.int(width, 1),
            );
            let less_one = terms.resize_unsigned(less_one, width);
            terms.add(less_one, one)
        })
    }

    /// The term for `vscale`, if a run asked for it.
    pub fn used_vscale(&self) -> Option<Term> {
        self.vscale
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
        self.kind_of(Signature::of(module, op))
    }

    pub(crate) fn kind_of(&mut self, signature: Signature) -> Kind {
        let next = Kind(self.kinds.len());
        *self.kinds.entry(signature).or_insert(next)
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
        (argument, group): (Term, u64),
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
        let is_constant = terms.as_constant(argument).is_some();
        let shape = self.shape_hashes.of(terms, argument);
        let mut result = terms.variable(width);
        // Comparing with fewer applications loses proofs, never soundness.
        let candidates: SmallVec<[Term; 8]> = match is_constant {
            true => earlier
                .variable
                .iter()
                .rev()
                .take(MAX_OPAQUE_COMPARISONS)
                .copied()
                .collect(),
            false => earlier.candidates(group, shape).collect(),
        };
        earlier.variable.extend((!is_constant).then_some(argument));
        for candidate in candidates {
            let same = match key.0 {
                OpaqueFunction::OfOp(..) | OpaqueFunction::OfPrimitive(_) => {
                    terms.eq(argument, candidate)
                }
                _ => same_index(terms, argument, candidate),
            };
            result = terms.ite(same, earlier.results[&candidate], result);
        }
        self.shape_hashes.declare(result, (key, shape));
        let function = earlier.function;
        self.by_result
            .insert(result, Application { function, argument });
        earlier.results.insert(argument, result);
        earlier
            .groups
            .entry(group)
            .or_default()
            .push((argument, shape));
        self.applied.push((key, group));
        earlier.by_shape.entry(shape).or_default().push(argument);
        result
    }
}

/// Whether two concatenations are equal. Comparing them part by part keeps that a matter of indices.
fn same_index(terms: &mut Terms, first: Term, second: Term) -> Term {
    let halves =
        |terms: &mut Terms, term, low| match (terms.node(term), terms.as_constant(term).cloned()) {
            (node, _) if node.prim == Prim::Concat && terms.width(node.args()[1]) == low => {
                [node.args()[0], node.args()[1]]
            }
            (node, Some(bits)) => [bits.extract(low, node.width - low), bits.extract(0, low)]
                .map(|half| terms.constant(half)),
            (node, None) => [
                terms.extract(term, low, node.width - low),
                terms.extract(term, 0, low),
            ],
        };
    let nodes = [first, second].map(|term| terms.node(term));
    let Some(joined) = nodes.iter().find(|node| node.prim == Prim::Concat) else {
        return if first == second {
            Term::TRUE
        } else {
            terms.eq(first, second)
        };
    };
    let low = terms.width(joined.args()[1]);
    let [first, second] = [first, second].map(|term| halves(terms, term, low));
    let same = [0, 1].map(|half| same_index(terms, first[half], second[half]));
    terms.all(same)
}
