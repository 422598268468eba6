//! Blocks, and the loads, stores, allocations and frees that act on them.
//!
//! A block has a size and a lifetime, and lies in a storage, which has the contents. Blocks that may
//! overlap, such as the arguments of one element type, lie at unknown places in one storage.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Environment;
use super::cells::CellKind;
use super::heap::Heap;
use super::polynomial::Address;
use super::windows::Route;
use crate::datum::select_term;
use crate::layout::{BLOCK_WIDTH, CONTENTS_WIDTH};
use crate::term::{Prim, Term, Terms};
use crate::view::Window;
use crate::{AccessFault, Lane, Lifetime, Pointer, Step, Unsupported, View};

/// Where a block came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// From the caller or from an event. It may have been allocated in any way.
    Outside,
    Global,
    New(Lifetime),
}

/// The number of a block is 1 more than its place in [`Environment::blocks`].
#[derive(Clone)]
pub(super) struct Block {
    pub storage: usize,
    /// Where it starts in its storage, and its size, in bytes.
    pub base: Term,
    pub bytes: Term,
    pub origin: Origin,
    /// What its address is a multiple of, unless it comes from outside.
    pub alignment: u64,
    /// Whether its allocation may start before it does.
    pub is_padded: bool,
    /// Whether some view of it may reach outside it.
    pub is_raw: bool,
    /// Whether it was made in a loop that is cut open, and so has a namesake in each earlier trip.
    pub is_in_loop: bool,
}

#[derive(Clone)]
pub(super) struct Storage {
    /// The handle of what it holds until it is first changed.
    pub initial: Term,
    /// The kinds of cell that are stored in it, and which must therefore be compared.
    pub kinds: SmallVec<[CellKind; 1]>,
    /// The kind that its type gives it, if any.
    pub declared: Option<CellKind>,
    /// A view, with no cell at two indices, of which other views are likely to be slices.
    pub root: Option<Window>,
    pub is_constant: bool,
    /// The address of its first byte, once a run has asked for that.
    pub address: Option<Term>,
}

/// The state of memory on some paths.
#[derive(Clone, Default)]
pub(super) struct Memory(Option<Rc<Changes>>);

#[derive(Clone, Default)]
struct Changes {
    /// By storage.
    contents: BTreeMap<usize, Term>,
    /// By block, when it is no longer alive.
    dead: BTreeMap<usize, Term>,
}

impl Storage {
    pub fn new(initial: Term) -> Storage {
        Storage {
            initial,
            kinds: SmallVec::new(),
            declared: None,
            root: None,
            is_constant: false,
            address: None,
        }
    }
}

impl Memory {
    pub fn contents(&self, environment: &Environment, storage: usize) -> Term {
        let changed = self
            .0
            .as_ref()
            .and_then(|changes| changes.contents.get(&storage));
        changed
            .copied()
            .unwrap_or(environment.storages[storage].initial)
    }

    pub fn is_dead(&self, block: usize) -> Term {
        self.0
            .as_ref()
            .and_then(|changes| changes.dead.get(&block))
            .copied()
            .unwrap_or(Term::FALSE)
    }

    pub fn set_contents(&mut self, storage: usize, contents: Term) {
        Rc::make_mut(self.0.get_or_insert_default())
            .contents
            .insert(storage, contents);
    }

    pub fn set_dead(&mut self, block: usize, when: Term) {
        Rc::make_mut(self.0.get_or_insert_default())
            .dead
            .insert(block, when);
    }

    /// The storages whose contents, and the blocks whose lives, may be others in `other`.
    pub fn differences(&self, other: &Memory) -> [Vec<usize>; 2] {
        let none = Changes::default();
        let [own, other] = [self, other].map(|memory| memory.0.as_deref().unwrap_or(&none));
        [[&own.contents, &other.contents], [&own.dead, &other.dead]].map(|[own, other]| {
            let keys = own
                .keys()
                .chain(other.keys().filter(|key| !own.contains_key(key)));
            keys.filter(|key| own.get(key) != other.get(key))
                .copied()
                .collect()
        })
    }

    /// `then` where `condition` holds, else `otherwise`.
    pub fn select(
        terms: &mut Terms,
        environment: &Environment,
        condition: Term,
        then: &Memory,
        otherwise: &Memory,
    ) -> Memory {
        let mut merged = then.clone();
        if then.0.as_ref().map(Rc::as_ptr) == otherwise.0.as_ref().map(Rc::as_ptr) {
            return merged;
        }
        let [storages, blocks] = then.differences(otherwise);
        for storage in storages {
            let [then, otherwise] =
                [then, otherwise].map(|memory| memory.contents(environment, storage));
            merged.set_contents(storage, select_term(terms, condition, then, otherwise));
        }
        for block in blocks {
            merged.set_dead(
                block,
                select_term(
                    terms,
                    condition,
                    then.is_dead(block),
                    otherwise.is_dead(block),
                ),
            );
        }
        merged
    }
}

impl Heap {
    /// The storages that the environment can reach: those from outside, then those that were exposed.
    pub(super) fn exposed_storages(&self, environment: &Environment) -> Vec<usize> {
        let mut storages = environment.entry.visible_storages();
        for &block in &self.exposed {
            let storage = environment.blocks[block].storage;
            storages.extend((!storages.contains(&storage)).then_some(storage));
        }
        storages
    }

    /// Whether memory has changed since `earlier` in a way that the environment does not see, other
    /// than in blocks that are not among `known` or from outside.
    pub(super) fn changed_in_private(
        &self,
        environment: &Environment,
        earlier: &Memory,
        known: &[usize],
    ) -> bool {
        let [storages, freed] = self.memory.differences(earlier);
        let is_written = |block: &usize| {
            !self.exposed.contains(block) && storages.contains(&environment.blocks[*block].storage)
        };
        known.iter().any(is_written)
            || known
                .iter()
                .chain(&environment.entry.blocks)
                .any(|block| freed.contains(block))
    }
}

/// A block that a pointer may point into, and when it does.
pub(super) type Target = (Term, usize);

impl Step<'_> {
    pub(super) fn block_number(&mut self, block: usize) -> Term {
        self.int(BLOCK_WIDTH, block as i64 + 1)
    }

    pub(super) fn add_block(
        &mut self,
        storage: usize,
        base: Term,
        bytes: Term,
        origin: Origin,
    ) -> usize {
        let (_, environment, heap) = self.parts();
        heap.is_abstract = true;
        environment.blocks.push(Block {
            storage,
            base,
            bytes,
            origin,
            alignment: super::bounds::USUAL_ALIGNMENT,
            is_padded: false,
            is_raw: false,
            is_in_loop: heap.cut_depth > 0,
        });
        environment.blocks.len() - 1
    }

    pub(super) fn add_storage(&mut self, storage: Storage) -> usize {
        self.environment().storages.push(storage);
        self.environment().storages.len() - 1
    }

    /// The blocks that the number of a block may name, and when it is that of a null pointer.
    pub(super) fn targets(&mut self, number: Term) -> (SmallVec<[Target; 1]>, Term) {
        self.heap().is_abstract = true;
        let count = self.environment().blocks.len();
        let block_of = |value: i64| {
            (value as usize)
                .checked_sub(1)
                .filter(|&block| block < count)
        };
        if let Some(value) = self.known(number) {
            return block_of(value).map_or((SmallVec::new(), Term::TRUE), |block| {
                (smallvec![(Term::TRUE, block)], Term::FALSE)
            });
        }
        let (mut blocks, mut may_be_null, mut is_open) = (Vec::new(), false, false);
        let (mut pending, mut seen) = (vec![number], FxHashSet::default());
        while let Some(term) = pending.pop() {
            let node = self.node(term);
            match (self.known(term), node.prim) {
                _ if !seen.insert(term) => {}
                (Some(value), _) => {
                    blocks.extend(block_of(value));
                    may_be_null |= block_of(value).is_none();
                }
                (None, Prim::Ite) => pending.extend(node.args()[1..].iter().rev()),
                (None, _) => is_open = true,
            }
        }
        if is_open {
            let (_, environment, heap) = self.parts();
            let known = environment
                .entry
                .blocks
                .iter()
                .chain(&heap.blocks)
                .chain(heap.constant_globals.values());
            blocks = known
                .copied()
                .filter(|&block| !environment.blocks[block].is_in_loop)
                .collect();
        }
        let targets: SmallVec<[Target; 1]> = blocks
            .into_iter()
            .map(|block| (self.eq_int(number, block as i64 + 1), block))
            .collect();
        let is_null = if may_be_null || is_open {
            self.eq_int(number, 0)
        } else {
            Term::FALSE
        };
        if is_open {
            let is_known = self.any(targets.iter().map(|&(when, _)| when).chain([is_null]));
            let is_unknown = self.not(is_known);
            self.unmodelled_if(is_unknown);
        }
        (targets, is_null)
    }

    /// The blocks that an access may reach. It is UB for the one that it does to be dead, or
    /// constant if this is a write.
    pub(super) fn live_targets(&mut self, number: Term, is_write: bool) -> SmallVec<[Target; 1]> {
        let (targets, is_null) = self.targets(number);
        self.ub_if(is_null, AccessFault::OutsideBlock.reason());
        for &(when, block) in &targets {
            let (_, environment, heap) = self.parts();
            let (is_dead, storage) = (
                heap.memory.is_dead(block),
                environment.blocks[block].storage,
            );
            heap.used.extend(
                environment
                    .entry
                    .storages
                    .contains(&storage)
                    .then_some((storage, is_write)),
            );
            let is_read_only = is_write && environment.storages[storage].is_constant;
            if is_dead == Term::FALSE && !is_read_only {
                continue;
            }
            self.guarded_by(when, |step| {
                step.ub_if(is_dead, AccessFault::Dead.reason());
                step.ub_if(
                    if is_read_only {
                        Term::TRUE
                    } else {
                        Term::FALSE
                    },
                    AccessFault::ReadOnly.reason(),
                );
            });
        }
        targets
    }

    pub(super) fn normal_address(&mut self, address: Term) -> Address {
        let (terms, _, heap) = self.parts();
        heap.polynomials.address(terms, address)
    }

    /// The storage and the address of some bytes of a block. It is UB for them to lie outside it.
    ///
    /// That condition is not linear, so *after* is spared it where it follows from the bounds of a
    /// view. *Before* has it whenever *after* may need it.
    pub(super) fn locate(
        &mut self,
        block: usize,
        offset: Term,
        bytes: u32,
        is_in_view: bool,
    ) -> (usize, Address) {
        let (_, environment, heap) = self.parts();
        let Block {
            storage,
            base,
            bytes: size,
            is_raw,
            ..
        } = environment.blocks[block];
        let is_raw = is_raw || !is_in_view;
        environment.has_raw_accesses |= is_raw && !heap.is_specification;
        if is_raw || heap.is_specification && environment.has_raw_accesses {
            let (offset, bytes) = (
                self.normal_address(offset).to_term(self),
                self.index(bytes.into()),
            );
            let size = self.normal_address(size).to_term(self);
            let last = self.difference(size, bytes);
            let [is_small, is_past] = [(size, bytes), (last, offset)].map(|(lhs, rhs)| {
                let is_less = self.ult(lhs, rhs);
                self.folded(is_less)
            });
            let is_outside = self.any([is_small, is_past]);
            self.ub_if(is_outside, AccessFault::OutsideBlock.reason());
        }
        let address = self.sum(base, offset);
        (storage, self.normal_address(address))
    }

    pub(crate) fn set_route(&mut self, route: Option<(&View, &[Term])>) {
        let heap = self.heap();
        heap.is_in_view = route.is_some();
        heap.route = route
            .filter(|_| heap.has_windows)
            .map(|(view, index)| Rc::new((view.clone(), index.into())));
    }

    pub(crate) fn load_symbolic(
        &mut self,
        pointer: Pointer,
        kind: CellKind,
    ) -> Result<Lane, Unsupported> {
        let mut loaded = None;
        if self.guarded(Term::TRUE) != Term::FALSE {
            let (route, is_in_view) = (self.heap().route.clone(), self.heap().is_in_view);
            for (when, block) in self.live_targets(pointer.block, false) {
                let lane = self.guarded_by(when, |step| {
                    let (storage, address) =
                        step.locate(block, pointer.offset, kind.bytes, is_in_view);
                    step.note_access(storage, address, kind.bytes, false);
                    let (_, environment, heap) = step.parts();
                    let contents = heap.memory.contents(environment, storage);
                    step.read_cell(
                        contents,
                        address,
                        kind,
                        &Route::of_view(block, route.as_deref()),
                    )
                })?;
                loaded = Some(loaded.map_or(lane, |others| Lane::select(self, when, lane, others)));
            }
        }
        Ok(loaded.unwrap_or_else(|| Lane::poison(self, kind.width)))
    }

    pub(crate) fn store_symbolic(
        &mut self,
        pointer: Pointer,
        bytes: u32,
        value: Lane,
    ) -> Result<(), Unsupported> {
        if self.guarded(Term::TRUE) == Term::FALSE {
            return Ok(());
        }
        let (kind, is_in_view) = (
            CellKind {
                bytes,
                width: self.width(value.bits),
            },
            self.heap().is_in_view,
        );
        for (when, block) in self.live_targets(pointer.block, true) {
            self.guarded_by(when, |step| {
                let (storage, address) = step.locate(block, pointer.offset, bytes, is_in_view);
                step.note_access(storage, address, bytes, true);
                let (_, environment, _) = step.parts();
                // The spare bits of such a cell may have held data, and are not compared.
                if kind.width < 8 * bytes
                    && environment.storages[storage].declared != Some(kind)
                    && environment.entry.storages.contains(&storage)
                {
                    step.may_do_otherwise();
                }
                let when = step.guarded(Term::TRUE);
                step.change(storage, kind, |step, under| {
                    step.write_cell((storage, under), address, kind, when, value)
                });
            });
        }
        Ok(())
    }

    /// Replaces the contents of a storage by what `write` makes of them, with cells of this kind.
    pub(super) fn change(
        &mut self,
        storage: usize,
        kind: CellKind,
        write: impl FnOnce(&mut Self, Term) -> Term,
    ) {
        let (_, environment, heap) = self.parts();
        environment.note_kind(storage, kind);
        heap.writes += 1;
        let under = heap.memory.contents(environment, storage);
        let contents = write(self, under);
        self.heap().memory.set_contents(storage, contents);
    }

    pub(crate) fn allocate_symbolic(
        &mut self,
        bytes: Term,
        lifetime: Lifetime,
        is_fixed: bool,
    ) -> Term {
        let initial = match is_fixed {
            true => self.variable(CONTENTS_WIDTH),
            false => self.int(CONTENTS_WIDTH, 0),
        };
        let (storage, zero) = (self.add_storage(Storage::new(initial)), self.index(0));
        let block = self.add_block(storage, zero, bytes, Origin::New(lifetime));
        self.heap().blocks.push(block);
        self.block_number(block)
    }

    /// Notes the view with which a block was made, if no other lies in its storage.
    pub(crate) fn note_root(&mut self, view: &View) {
        let block = self.known(view.base.block).expect("the block is new") as usize - 1;
        // A buffer from outside promises that its cells are distinct. A new one must show it.
        let is_from_outside = self.environment().blocks[block].origin == Origin::Outside;
        let root = self
            .window(view)
            .ok()
            .filter(|window| match is_from_outside {
                true => self.is_one_to_one(window),
                false => self.is_surely_one_to_one(window),
            });
        let environment = self.environment();
        let storage = environment.blocks[block].storage;
        environment.storages[storage].root = root;
        environment.expect_cells(storage, view.element);
    }

    pub(crate) fn free_symbolic(&mut self, pointer: Pointer) {
        let (zero, reason) = (self.index(0), AccessFault::BadFree.reason());
        let is_start = self.equal(pointer.offset, zero);
        let is_inside = self.negation(is_start);
        self.ub_if(is_inside, reason);
        self.heap().writes += 1;
        for (when, block) in self.live_targets(pointer.block, true) {
            let Block {
                storage, origin, ..
            } = self.environment().blocks[block];
            if let Origin::Global | Origin::New(Lifetime::Stack) = origin {
                self.ub_if(when, reason);
            }
            // Freeing races with every access, which the list of accesses cannot say.
            if self.heap().parallel_depth > 0 && !self.environment().blocks[block].is_in_loop {
                self.unmodelled_if(when);
            }
            let when = self.guarded(when);
            let (terms, environment, heap) = self.parts();
            let neighbours = environment
                .entry
                .blocks
                .iter()
                .chain(&heap.exposed)
                .copied();
            let neighbours: Vec<usize> = neighbours
                .filter(|&other| {
                    other != block
                        && environment.blocks[other].storage == storage
                        && environment.blocks[other].origin == Origin::Outside
                })
                .collect();
            for other in neighbours.into_iter().chain([block]) {
                let is_same = environment.entry.are_one_allocation(terms, block, other);
                let dies = terms.all([when, is_same]);
                let is_dead = terms.any([heap.memory.is_dead(other), dies]);
                heap.memory.set_dead(other, terms.folded(is_dead));
            }
        }
    }

    pub(crate) fn leave_scope_symbolic(&mut self) {
        let (_, environment, heap) = self.parts();
        let first = heap.scopes.pop().unwrap_or_default().min(heap.blocks.len());
        for &block in &heap.blocks[first..] {
            if environment.blocks[block].origin == Origin::New(Lifetime::Stack) {
                heap.memory.set_dead(block, Term::TRUE);
            }
        }
    }

    pub(crate) fn reinterpret_symbolic(&mut self, number: Term) {
        for (_, block) in self.targets(number).0 {
            self.environment().blocks[block].is_raw = true;
        }
    }

    /// A run is free to choose where a new block lies. Those from outside lie where they lie.
    pub(crate) fn address_symbolic(&mut self, number: Term) -> Term {
        let (mut address, width) = (self.index(0), self.index_width());
        for (when, block) in self.targets(number).0 {
            let Block {
                storage,
                base,
                bytes,
                ..
            } = self.environment().blocks[block];
            let is_from_outside = self.environment().entry.storages.contains(&storage);
            let start = match self.environment().storages[storage].address {
                Some(start) => start,
                None if is_from_outside => self.variable(width),
                None => self.choose(width, bytes),
            };
            self.environment().storages[storage].address = Some(start);
            let addressed = &mut self.heap().addressed;
            addressed.extend((!is_from_outside && !addressed.contains(&block)).then_some(block));
            let start = self.sum(start, base);
            address = select_term(self, when, start, address);
        }
        address
    }
}
