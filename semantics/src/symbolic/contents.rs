//! The contents of shaped values and of memory, and the element that a shaped value has at an index.
//!
//! Contents are named by a term, their handle, so that branches merge them and loops carry them as
//! they do any value. A constant is a row of the run's table, an `ite` is one of two contents, and
//! any other handle names contents of which nothing is known. Reading those is an opaque function
//! of the index, so proofs need no quantifiers and no theory of arrays.

use std::rc::Rc;
use std::sync::Arc;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use super::entry::EntryRead;
use super::memory::Memory;
use super::windows::WindowWrite;
use super::{Environment, OpaqueFunction};
use crate::body::Values;
use crate::command::Command;
use crate::layout::CONTENTS_WIDTH;
use crate::limits::MAX_EXPANDED_ELEMENTS;
use crate::shaped::RuleFn;
use crate::step::{Effects, Unknown};
use crate::term::{Prim, Term};
use crate::{Data, Extent, Indices, Lane, Step, Unsupported, each_index};

/// Handles below this belong to the environment, and 0 is that of poison.
const FIRST_OWN_HANDLE: u32 = 1 << 24;

/// Constants with more elements are unknown at an index that is not itself constant.
const MAX_SELECTED_CONSTANTS: usize = 1024;

/// A rule reads the values that it was made from, so reading recurses as far as ops are chained.
const STACK_MARGIN: usize = 256 << 10;
const STACK_GROWTH: usize = 4 << 20;

#[derive(Clone)]
pub(super) enum Contents {
    Poison,
    Unknown,
    Either(Term, [Term; 2]),
    /// In row-major order. A single element stands for all.
    Constant(Rc<(Indices, Arc<[Bits]>)>),
    Rule(Rc<Rule>),
    /// The first stores of a log. This and the next are only for memory.
    Stores {
        log: usize,
        count: u32,
    },
    Window(Rc<WindowWrite>),
}

pub(super) struct Rule {
    op: Op,
    operands: Data,
    sizes: Indices,
    element: Rc<RuleFn>,
    /// When the op ran, and what memory held then.
    when: Term,
    memory: Memory,
}

impl Environment {
    pub(super) fn next_own_handle(&self) -> u32 {
        FIRST_OWN_HANDLE + self.used_handles
    }
}

/// Runs `work` with room on the stack for it to recurse.
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_MARGIN, STACK_GROWTH, work)
}

impl Step<'_> {
    pub(super) fn define_contents(&mut self, contents: Contents) -> Term {
        let (terms, environment, heap) = self.parts();
        let handle = heap.first_handle + heap.contents.len() as u32;
        heap.contents.push(contents);
        heap.is_abstract = true;
        environment.used_handles += 1;
        terms.int(CONTENTS_WIDTH, handle.into())
    }

    pub(super) fn contents(&mut self, handle: Term) -> Contents {
        let (terms, _, heap) = self.parts();
        let node = terms.node(handle);
        match (
            terms
                .as_constant(handle)
                .map(|number| number.low_u128() as u32),
            node.prim,
        ) {
            (Some(0), _) => Contents::Poison,
            (Some(number), _) => {
                let own = number
                    .checked_sub(heap.first_handle)
                    .and_then(|row| heap.contents.get(row as usize));
                own.cloned().unwrap_or(Contents::Unknown)
            }
            (_, Prim::Ite) => Contents::Either(node.args()[0], [node.args()[1], node.args()[2]]),
            _ => Contents::Unknown,
        }
    }

    pub(crate) fn define_constant(&mut self, sizes: &[Term], elements: Arc<[Bits]>) -> Term {
        self.define_contents(Contents::Constant(Rc::new((sizes.into(), elements))))
    }

    /// Most rules only rearrange, and are not run until they are read. One that may have UB is run at
    /// once, at an arbitrary index, which is where *after* would have that UB if it had any.
    pub(crate) fn define_rule(
        &mut self,
        sizes: &[Term],
        width: u32,
        element: Rc<RuleFn>,
    ) -> Result<Term, Unsupported> {
        let (op, operands, no_values) = (self.op, self.operands, Values::default());
        let mut trial = self.for_op(op, operands);
        (trial.symbolic, trial.values) = (None, Some(&no_values));
        let (each, _) = trial.record_each(sizes, |step, index| element(step, index))?;
        let may_fail = self.may_have_ub(&each.effects);

        let (handle, rule) = self.define_pure_rule(sizes, element);
        if may_fail {
            for index in self.indices_to_visit(sizes) {
                let lane = self.apply_rule(&rule, &index, width, true)?;
                self.heap().elements.insert((handle, index, width), lane);
            }
        }
        Ok(handle)
    }

    pub(super) fn define_pure_rule(
        &mut self,
        sizes: &[Term],
        element: Rc<RuleFn>,
    ) -> (Term, Rc<Rule>) {
        let (when, memory) = (self.absolutely(Term::TRUE), self.heap().memory.clone());
        let rule = Rc::new(Rule {
            op: self.op,
            operands: self.operands.into(),
            sizes: sizes.into(),
            element,
            when,
            memory,
        });
        (self.define_contents(Contents::Rule(Rc::clone(&rule))), rule)
    }

    fn may_have_ub(&mut self, effects: &Effects) -> bool {
        effects
            .ub
            .iter()
            .any(|&(condition, _)| self.folded(condition) != Term::FALSE)
            || effects
                .commands
                .iter()
                .any(|recorded| match &recorded.command {
                    Command::Tabulate { each, .. } | Command::Reduce { each, .. } => {
                        self.may_have_ub(&each.effects)
                    }
                    Command::Load { .. } | Command::ReadWindow { .. } => true,
                    _ => false,
                })
    }

    /// The sizes as numbers, if their elements are to be taken one by one.
    pub(crate) fn expanded(&mut self, sizes: &[Term]) -> Option<SmallVec<[i64; 4]>> {
        let shape = self.all_known(sizes)?;
        let count = shape
            .iter()
            .try_fold(1i64, |count, &size| count.checked_mul(size.max(0)))?;
        let is_on_lanes = || {
            let layouts =
                (0..self.operands.len()).filter_map(|index| self.operand_layout(index).ok());
            let mut extents = layouts.map(|layout| layout.extent);
            matches!(
                extents.find(|&extent| extent != Extent::Scalar),
                Some(Extent::Fixed(_))
            )
        };
        let is_wanted = self
            .symbolic
            .as_ref()
            .is_some_and(|symbolic| symbolic.heap.takes_every_index)
            || is_on_lanes();
        (count <= 1 || is_wanted && count <= MAX_EXPANDED_ELEMENTS).then_some(shape)
    }

    /// Every index below `sizes`, or else the arbitrary one, which may be out of range.
    pub(super) fn indices_to_visit(&mut self, sizes: &[Term]) -> Vec<Indices> {
        match self.expanded(sizes) {
            Some(shape) => each_index(&shape)
                .map(|index| self.indices(&index))
                .collect(),
            None => vec![self.probe_within(sizes)],
        }
    }

    /// The arbitrary index. Dimensions of size 1 take no part of it, so that shapes which differ only
    /// in those are looked at in the same place.
    pub(super) fn probe_within(&mut self, sizes: &[Term]) -> Indices {
        let mut parts = self.probe(sizes.len()).into_iter();
        let part = |&size: &Term| match self.known(size) {
            Some(1) => self.index(0),
            _ => parts.next().expect("there is a part for each dimension"),
        };
        sizes.iter().map(part).collect()
    }

    pub(crate) fn read_element(
        &mut self,
        handle: Term,
        index: &Indices,
        width: u32,
    ) -> Result<Lane, Unsupported> {
        let key = (handle, index.clone(), width);
        if let Some(&lane) = self.heap().elements.get(&key) {
            return Ok(lane);
        }
        self.charge()?;
        let lane = match self.contents(handle) {
            Contents::Poison => Lane::poison(self, width),
            Contents::Unknown => self.read_unknown(handle, index, width),
            Contents::Either(condition, [then, otherwise]) => {
                let [then, otherwise] = [then, otherwise]
                    .map(|handle| with_stack(|| self.read_element(handle, index, width)));
                Lane::select(self, condition, then?, otherwise?)
            }
            Contents::Constant(constant) => {
                self.read_constant(&constant.0, &constant.1, index, width)
            }
            Contents::Rule(rule) => with_stack(|| self.apply_rule(&rule, index, width, false))?,
            Contents::Stores { .. } | Contents::Window(_) => {
                unreachable!("no value holds the handle of memory")
            }
        };
        self.heap().elements.insert(key, lane);
        Ok(lane)
    }

    /// The UB of a rule is real at every index within its sizes. *After* needs it only where it is
    /// sought, while *before* gains a fact from each index that is read.
    fn apply_rule(
        &mut self,
        rule: &Rule,
        index: &[Term],
        width: u32,
        seeks_ub: bool,
    ) -> Result<Lane, Unsupported> {
        let is_within = self.is_within(index, &rule.sizes);
        if is_within == Term::FALSE {
            return Ok(Lane::poison(self, width));
        }
        let is_arbitrary = usize::from(self.all_known(index).is_none());
        let heap = self.heap();
        let when = std::mem::replace(&mut heap.when, [rule.when, is_within]);
        let memory = std::mem::replace(&mut heap.memory, rule.memory.clone());
        let (route, accesses) = (heap.route.take(), heap.accesses.len());
        let is_in_view = std::mem::take(&mut heap.is_in_view);
        heap.element_depth += is_arbitrary;

        let no_values = Values::default();
        let mut inner = self.for_op(rule.op, &rule.operands);
        inner.values = Some(&no_values);
        let (effects, lane) = inner.apart(|step| (rule.element)(step, index));
        if seeks_ub || self.heap().is_specification {
            for &(condition, _) in &effects.ub {
                if self.folded(condition) != Term::FALSE {
                    let when = self.all([rule.when, is_within, condition]);
                    self.heap().ub.push(when);
                }
            }
        }
        self.effects.unknowns.extend(effects.unknowns);
        self.effects.values.extend(effects.values);
        self.effects.approximations.extend(effects.approximations);

        let heap = self.heap();
        (heap.when, heap.memory, heap.route, heap.is_in_view) = (when, memory, route, is_in_view);
        heap.element_depth -= is_arbitrary;
        if !seeks_ub {
            // Its loads happened when the op ran, and were noted then.
            heap.accesses.truncate(accesses);
        }
        lane
    }

    pub(super) fn read_constant(
        &mut self,
        sizes: &Indices,
        elements: &Arc<[Bits]>,
        index: &[Term],
        width: u32,
    ) -> Lane {
        let position = match &elements[..] {
            [_] => Some(0),
            _ => self
                .all_known(index)
                .zip(self.all_known(sizes))
                .map(|(index, sizes)| {
                    index
                        .iter()
                        .zip(sizes)
                        .fold(0i64, |position, (&index, size)| {
                            position.wrapping_mul(size).wrapping_add(index)
                        })
                }),
        };
        match position {
            Some(position) => match elements.get(position as usize) {
                Some(element) => Lane::defined(self.constant(element.clone())),
                None => Lane::poison(self, width),
            },
            None if elements.len() <= MAX_SELECTED_CONSTANTS => {
                let lanes: Vec<Lane> = elements
                    .iter()
                    .map(|element| Lane::defined(self.constant(element.clone())))
                    .collect();
                self.lane_at(&lanes, sizes, index, width)
            }
            None => {
                let (terms, environment, _) = self.parts();
                let handle = environment.entry.handle_of_constant(terms, sizes, elements);
                Lane::defined(self.read_unknown(handle, index, width).bits)
            }
        }
    }

    pub(super) fn read_unknown(&mut self, handle: Term, index: &[Term], width: u32) -> Lane {
        let known = self.as_constant(handle).map(|_| handle);
        let arguments: Indices = known
            .is_none()
            .then_some(handle)
            .into_iter()
            .chain(index.iter().copied())
            .collect();
        let function = |is_poison| OpaqueFunction::Element {
            handle: known,
            is_poison,
        };
        let bits = self.unknown_function(function(false), &arguments, width);
        let poison = match known.is_some() && self.environment().entry.is_never_poison(handle) {
            true => Term::FALSE,
            false => self.unknown_function(function(true), &arguments, 1),
        };
        let lane = Lane { bits, poison };
        if known.is_some() {
            self.environment().entry.reads.push(EntryRead {
                handle,
                index: index.into(),
                lane,
            });
        }
        lane
    }

    pub(super) fn unknown_function(
        &mut self,
        function: OpaqueFunction,
        arguments: &[Term],
        width: u32,
    ) -> Term {
        let (terms, environment, heap) = self.parts();
        heap.is_abstract = true;
        let empty = terms.int(0, 0);
        let argument = arguments
            .iter()
            .fold(empty, |high, &low| terms.concat(high, low));
        let argument = terms.folded(argument);
        let group = match function {
            OpaqueFunction::Element { handle: None, .. } => {
                environment.shape_hashes.of(terms, arguments[0])
            }
            _ => 0,
        };
        let result = environment.apply(terms, function, (argument, group), width);
        if terms.as_variable(result).is_none() || terms.as_constant(argument).is_none() {
            self.effects
                .unknowns
                .push(Unknown::Opaque(result, Term::FALSE));
        }
        result
    }
}
