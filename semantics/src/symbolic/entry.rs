//! The buffers and tensors that come from outside a function, which both sides find the same.

use std::sync::Arc;

use foldcheck_ir::{Attribute, Op, Type};
use foldcheck_numbers::Bits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::CellKind;
use super::heap::{Heap, Symbolic};
use super::memory::{Origin, Storage};
use super::{Environment, Loops, Options};
use crate::layout::CONTENTS_WIDTH;
use crate::step::Effects;
use crate::term::{Term, Terms};
use crate::{
    Assumptions, Data, Datum, Element, Extent, Global, Indices, Lane, Layout, OpenPoint,
    OpenPoints, Pointer, Program, Rank, Step, Unsupported,
};

/// An element of an argument or a global, as it was when the function was called.
#[derive(Clone, Debug)]
pub struct EntryRead {
    /// The handle of a tensor, or what [`Environment::placement`] gives for a block.
    pub handle: Term,
    /// For memory, the one address in bytes.
    pub index: Indices,
    pub lane: Lane,
}

/// What decides whether two blocks from outside may overlap (O17).
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharing {
    /// With those of the same element.
    Typed(Element),
    /// A pointer says nothing of what it points to, and may overlap any other pointer.
    Untyped,
    Apart,
    /// Apart, and out of the environment's sight: see [`SCRATCH_ARGUMENT`].
    Scratch,
}

impl Sharing {
    fn is_apart(self) -> bool {
        matches!(self, Sharing::Apart | Sharing::Scratch)
    }
}

/// The attribute of a memref argument whose cells nothing outside the function reads or writes. It
/// is only sound where *before* does not let the memref escape.
pub const SCRATCH_ARGUMENT: &str = "holds a tensor";

#[derive(Default)]
pub(super) struct Entry {
    pub blocks: Vec<usize>,
    pub storages: Vec<usize>,
    /// For each of `storages`.
    sharing: Vec<Sharing>,
    /// Conditions that no real arguments meet.
    pub excluded: Vec<Term>,
    pub reads: Vec<EntryRead>,
    pub apart: Vec<super::Apart>,
    /// The sizes of each shaped value from outside, and the bytes of its elements.
    pub shapes: Vec<(Indices, u32)>,
    globals: FxHashMap<String, usize>,
    handles: u32,
    never_poison: FxHashSet<Term>,
    constants: FxHashMap<(Indices, Arc<[Bits]>), Term>,
    allocations: FxHashMap<[usize; 2], Term>,
    /// What *before* has [promised](Step::promise) of each block.
    promises: FxHashSet<(usize, &'static str)>,
    /// How many times a run has added to what both sides must know from the start.
    revision: usize,
}

impl Entry {
    pub fn is_shared_by_type(&self, storage: usize) -> bool {
        self.storages
            .iter()
            .zip(&self.sharing)
            .any(|(&own, &sharing)| own == storage && !sharing.is_apart())
    }

    /// The storages from outside that events and the caller see.
    pub fn visible_storages(&self) -> Vec<usize> {
        let all = self.storages.iter().zip(&self.sharing);
        let visible = all.filter(|&(_, &sharing)| sharing != Sharing::Scratch);
        visible.map(|(&storage, _)| storage).collect()
    }

    fn new_handle(&mut self, terms: &mut Terms) -> Term {
        self.handles += 1;
        terms.int(CONTENTS_WIDTH, self.handles.into())
    }

    pub fn is_never_poison(&self, handle: Term) -> bool {
        self.never_poison.contains(&handle)
    }

    /// Unknown contents that stand for a large constant.
    pub fn handle_of_constant(
        &mut self,
        terms: &mut Terms,
        sizes: &Indices,
        elements: &Arc<[Bits]>,
    ) -> Term {
        let key = (sizes.clone(), Arc::clone(elements));
        let handle = self
            .constants
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.new_handle(terms));
        self.constants.insert(key, handle);
        handle
    }

    /// Whether freeing one block from outside frees another.
    pub fn are_one_allocation(&mut self, terms: &mut Terms, first: usize, second: usize) -> Term {
        if first == second {
            return Term::TRUE;
        }
        *self
            .allocations
            .entry([first.min(second), first.max(second)])
            .or_insert_with(|| terms.variable(1))
    }
}

impl Environment {
    /// Changes when a run meets a global, or a kind of cell, that earlier runs did not know of. Two
    /// runs can be compared only if it was the same before both and after both.
    pub fn revision(&self) -> usize {
        self.entry.revision
    }

    /// Whether any run so far has had a block.
    pub fn has_memory(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// For the number of a block from outside: the handle of its storage's first contents, and the
    /// address at which it starts there.
    pub fn placement(&self, number: usize) -> Option<(Term, Term)> {
        let block = self.blocks.get(number.checked_sub(1)?)?;
        Some((self.storages[block.storage].initial, block.base))
    }

    /// The reads of what came from outside, in the comparison that is being made.
    pub fn entry_reads(&self) -> &[EntryRead] {
        &self.entry.reads
    }

    pub(super) fn note_kind(&mut self, storage: usize, kind: CellKind) {
        if !self.storages[storage].kinds.contains(&kind) {
            self.storages[storage].kinds.push(kind);
            self.entry.revision += usize::from(self.entry.storages.contains(&storage));
        }
    }

    /// Notes the cells that a buffer of such elements will have. One of bytes may be viewed as anything.
    pub(super) fn expect_cells(&mut self, storage: usize, element: Layout) {
        if let Ok((bytes, width)) = element.cell()
            && element.element != Element::Integer(8)
        {
            self.note_kind(storage, CellKind { bytes, width });
            self.storages[storage].declared = Some(CellKind { bytes, width });
        }
    }
}

/// An unknown for each argument of `function`, and the open points that their layout rests on.
pub fn declare_arguments(
    program: &Program<'_>,
    function: Op,
    assumptions: Assumptions,
    may_be_poison: bool,
    terms: &mut Terms,
    environment: &mut Environment,
) -> Result<(Data, OpenPoints), Unsupported> {
    let module = program.module();
    let options = Options::new(assumptions, Loops::Full);
    let (mut heap, mut effects) = (Heap::new(&options, terms, environment), Effects::default());
    let mut step = Step {
        symbolic: Some(Symbolic {
            environment,
            heap: &mut heap,
        }),
        ..Step::new(program, function, &[], assumptions, terms, &mut effects)
    };
    let attributes = module
        .attr(function, "arg_attrs")
        .and_then(|all| module.context().as_array(all));
    let mut arguments = Data::new();
    for (position, &value) in module
        .entry_arguments(module.regions(function)[0])
        .iter()
        .enumerate()
    {
        let own = attributes.and_then(|all| module.context().as_dictionary(*all.get(position)?));
        let has = |name| {
            own.and_then(|own| module.context().find_attr(own, name))
                .is_some_and(|value| value != Attribute::FALSE)
        };
        let marked = [
            (SCRATCH_ARGUMENT, Sharing::Scratch),
            ("llvm.noalias", Sharing::Apart),
        ];
        let sharing = marked
            .into_iter()
            .find_map(|(name, sharing)| has(name).then_some(sharing));
        let ty = step.program.representation(module.value_type(value));
        arguments.push(step.argument(step.layout(ty)?, Some(ty), sharing, may_be_poison)?);
    }
    Ok((arguments, effects.consulted))
}

impl Step<'_> {
    fn argument(
        &mut self,
        layout: Layout,
        ty: Option<Type>,
        sharing: Option<Sharing>,
        may_be_poison: bool,
    ) -> Result<Datum, Unsupported> {
        let width = self.index_width();
        let unknown = layout.unknown(|width| self.variable(width));
        let defined: Datum = unknown
            .lanes()
            .iter()
            .map(|lane| Lane::defined(lane.bits))
            .collect();
        let mut lanes = defined.lanes().to_vec();
        match (layout.extent, ty) {
            (Extent::Scalar | Extent::Fixed(_), _) => {
                return Ok(if may_be_poison { unknown } else { defined });
            }
            (Extent::Fields(fields), _) => {
                lanes.clear();
                for &field in fields {
                    lanes.extend(self.argument(field, None, sharing, may_be_poison)?.lanes());
                }
            }
            (Extent::Rule(rank), Some(ty)) => {
                let (terms, environment, _) = self.parts();
                lanes[0].bits = environment.entry.new_handle(terms);
                environment
                    .entry
                    .never_poison
                    .extend((!may_be_poison).then_some(lanes[0].bits));
                self.make_shape(&mut lanes, 1, rank, ty, layout.element.bytes());
            }
            (Extent::Buffer(rank), Some(ty)) => {
                let element = self.layout(self.context().element_type(ty))?;
                let storage = self.storage_from_outside(
                    sharing.unwrap_or(Sharing::Typed(layout.element)),
                    may_be_poison,
                );
                let unknowns = [self.variable(width), self.variable(width)];
                let block = self.place_buffer(&mut lanes, rank, ty, storage, unknowns);
                self.environment().expect_cells(storage, element);
                let is_alone = self.share_storage(block);
                let view = self.unchecked_view(&lanes.iter().copied().collect(), ty)?;
                if is_alone {
                    self.note_root(&view);
                }
                return view.to_datum(self, ty);
            }
            (Extent::Pointer(_), _) => {
                let storage =
                    self.storage_from_outside(sharing.unwrap_or(Sharing::Untyped), may_be_poison);
                let [base, bytes] = [(); 2].map(|()| self.variable(width));
                let block = self.add_block(storage, base, bytes, Origin::Outside);
                self.share_storage(block);
                let (number, is_null) = (self.block_number(block), self.variable(1));
                let null = self.int_like(number, 0);
                lanes = unknown
                    .lanes()
                    .iter()
                    .map(|lane| Lane {
                        poison: if may_be_poison {
                            unknown.lanes()[0].poison
                        } else {
                            Term::FALSE
                        },
                        ..*lane
                    })
                    .collect();
                lanes[0].bits = self.ite(is_null, null, number);
            }
            (Extent::Rule(_) | Extent::Buffer(_), None) => {
                return Err(Unsupported::new("a shaped value inside a struct"));
            }
        }
        Ok(lanes.into_iter().collect())
    }

    /// Makes the unknown sizes from lane `first` on into sizes that a value of type `ty` may have.
    /// They are small enough for their elements, of this many bytes, to have addresses.
    fn make_shape(
        &mut self,
        lanes: &mut [Lane],
        first: usize,
        rank: Rank,
        ty: Type,
        element_bytes: u32,
    ) {
        let (width, one) = (self.index_width(), self.index(1));
        let own_rank = (!rank.is_known).then(|| {
            let (last, most) = (lanes.len() - 1, self.index(rank.dims() as i64));
            let is_low = self.ult(lanes[last].bits, most);
            lanes[last] = Lane::defined(self.ite(is_low, lanes[last].bits, most));
            lanes[last].bits
        });
        for (dim, lane) in lanes[first..first + rank.dims()].iter_mut().enumerate() {
            // A mask, unlike an extension, keeps all arithmetic on sizes at the width of `index`.
            let most = self.index(i64::MAX >> (i64::BITS - width + element_bytes.ilog2()));
            let mut size = self
                .static_size(ty, dim)
                .unwrap_or_else(|| self.and(lane.bits, most));
            if let Some(own_rank) = own_rank {
                let dim = self.index(dim as i64);
                let is_own = self.ult(dim, own_rank);
                size = self.ite(is_own, size, one);
            }
            *lane = Lane::defined(size);
        }
        let sizes = lanes[first..first + rank.dims()]
            .iter()
            .map(|lane| lane.bits);
        self.environment()
            .entry
            .shapes
            .push((sizes.collect(), element_bytes));
    }

    fn aligned(&mut self, unknown: Term, bytes: u32) -> Term {
        let bytes = self.index(bytes.into());
        self.product(unknown, bytes)
    }

    /// Makes unknown lanes into a memref on a new block of `storage`, and gives that block.
    fn place_buffer(
        &mut self,
        lanes: &mut [Lane],
        rank: Rank,
        ty: Type,
        storage: usize,
        [base, bytes]: [Term; 2],
    ) -> usize {
        let cell_bytes = self.layout(ty).map_or(1, |layout| layout.element.bytes());
        let base = self.aligned(base, cell_bytes);
        let block = self.add_block(storage, base, bytes, Origin::Outside);
        self.environment().blocks[block].is_padded = true;
        (lanes[0].bits, lanes[1].bits) = (self.block_number(block), self.index(0));
        self.make_shape(
            lanes,
            3,
            rank,
            crate::stored_type(self.context(), ty),
            cell_bytes,
        );
        block
    }

    /// Adds a block to those that both sides know, and says whether it has its storage to itself.
    fn share_storage(&mut self, block: usize) -> bool {
        let zero = self.index(0);
        let environment = self.environment();
        let storage = environment.blocks[block].storage;
        let is_alone = environment
            .entry
            .blocks
            .iter()
            .all(|&other| environment.blocks[other].storage != storage);
        environment.entry.blocks.push(block);
        if is_alone {
            // Only the distances between the blocks of a storage matter.
            environment.blocks[block].base = zero;
        } else {
            self.takes_alternative(OpenPoint::DistinctArguments);
        }
        is_alone
    }

    fn storage_from_outside(&mut self, mut sharing: Sharing, may_be_poison: bool) -> usize {
        if self
            .assumptions
            .alternatives
            .contains(OpenPoint::DistinctArguments)
            && !sharing.is_apart()
        {
            sharing = Sharing::Apart;
        }
        self.storage_for(sharing, may_be_poison)
    }

    fn storage_for(&mut self, sharing: Sharing, may_be_poison: bool) -> usize {
        let (terms, environment, _) = self.parts();
        let entry = &mut environment.entry;
        if let Some(position) = entry
            .sharing
            .iter()
            .position(|&other| other == sharing && !sharing.is_apart())
        {
            return entry.storages[position];
        }
        let initial = entry.new_handle(terms);
        entry
            .never_poison
            .extend((!may_be_poison).then_some(initial));
        entry.storages.push(environment.storages.len());
        entry.sharing.push(sharing);
        entry.revision += 1;
        self.add_storage(Storage::new(initial))
    }

    pub(crate) fn global_symbolic(&mut self, global: &Global) -> Result<Term, Unsupported> {
        let name = self.module().symbol_name(global.symbol).unwrap_or_default();
        let own = self.heap().constant_globals.get(&global.symbol).copied();
        let initial = global.initial.as_ref().filter(|_| global.is_constant);
        if let Some(block) = own.or(self
            .environment()
            .entry
            .globals
            .get(name)
            .copied()
            .filter(|_| initial.is_none()))
        {
            return Ok(self.block_number(block));
        }
        let (width, kind) = (
            self.index_width(),
            CellKind {
                bytes: global.element.bytes(),
                width: global.element.width(),
            },
        );
        let (zero, bytes) = (
            self.index(0),
            self.index((global.cells as i64).saturating_mul(kind.bytes.into())),
        );
        let block = if let Some(elements) = initial {
            // Each side has constants of its own, since a pass may add or change them.
            let sizes = [self.index(global.cells as i64)];
            let contents = self.define_constant(&sizes, Arc::clone(elements));
            let storage = self.add_storage(Storage::new(contents));
            let block = self.add_block(storage, zero, bytes, Origin::Global);
            self.heap().constant_globals.insert(global.symbol, block);
            block
        } else {
            let storage = self.storage_from_outside(
                if global.is_constant {
                    Sharing::Apart
                } else {
                    Sharing::Typed(global.element)
                },
                true,
            );
            let base = self.variable(width);
            let base = self.aligned(base, kind.bytes);
            let block = self.add_block(storage, base, bytes, Origin::Global);
            self.share_storage(block);
            self.keep_globals_apart(block);
            let entry = &mut self.environment().entry;
            entry.globals.insert(name.into(), block);
            entry.revision += 1;
            block
        };
        let environment = self.environment();
        let storage = environment.blocks[block].storage;
        environment.blocks[block].is_in_loop = false;
        environment.storages[storage].is_constant = global.is_constant;
        environment.storages[storage].declared = Some(kind);
        environment.note_kind(storage, kind);
        Ok(self.block_number(block))
    }

    /// Says that the op makes a promise about a buffer which the model cannot check. Nothing is
    /// proved of an *after* that makes it of a buffer from outside, unless *before* does too.
    pub fn promise(&mut self, name: &'static str, pointer: Pointer) {
        if self.symbolic.is_none() {
            return;
        }
        for (when, block) in self.targets(pointer.block).0 {
            let (_, environment, heap) = self.parts();
            let entry = &mut environment.entry;
            if !entry.blocks.contains(&block) {
                continue;
            } else if heap.is_specification {
                entry.revision += usize::from(entry.promises.insert((block, name)));
            } else if !entry.promises.contains(&(block, name)) {
                self.unmodelled_if(when);
            }
        }
    }

    fn keep_globals_apart(&mut self, block: usize) {
        let (terms, environment, _) = self.parts();
        let own = &environment.blocks[block];
        for other in environment
            .entry
            .globals
            .values()
            .map(|&other| &environment.blocks[other])
        {
            for (first, second) in [(own, other), (other, own)]
                .into_iter()
                .filter(|_| own.storage == other.storage)
            {
                let distance = terms.sub(first.base, second.base);
                let [is_inside, has_bytes] = [
                    (distance, second.bytes),
                    (terms.int_like(distance, 0), first.bytes),
                ]
                .map(|(lhs, rhs)| terms.ult(lhs, rhs));
                environment
                    .entry
                    .excluded
                    .push(terms.all([is_inside, has_bytes]));
            }
        }
    }

    /// The value of type `ty` that an event gives, made from unknown lanes and two more unknowns.
    ///
    /// A buffer may overlap whatever the environment can reach. That has a model only where all such
    /// cells of its kind are in one storage.
    pub(super) fn given_by_event(
        &mut self,
        unknown: &Datum,
        ty: Type,
        placement: [Term; 2],
    ) -> Result<Datum, Unsupported> {
        let layout = self.layout(ty)?;
        let mut lanes: Vec<Lane> = unknown
            .lanes()
            .iter()
            .map(|lane| Lane::defined(lane.bits))
            .collect();
        self.heap().is_abstract = true;
        match layout.extent {
            Extent::Rule(rank) => self.make_shape(&mut lanes, 1, rank, ty, layout.element.bytes()),
            Extent::Buffer(rank) => {
                let (element, storage) = (
                    self.layout(self.context().element_type(ty))?,
                    self.storage_for(Sharing::Typed(layout.element), true),
                );
                let kind = CellKind {
                    bytes: layout.element.bytes(),
                    width: layout.element.width(),
                };
                let (_, environment, heap) = self.parts();
                environment.expect_cells(storage, element);
                let may_be_other = |other: usize| {
                    other != storage
                        && !environment.entry.is_shared_by_type(other)
                        && environment.storages[other]
                            .kinds
                            .iter()
                            .all(|&own| own == kind)
                };
                if heap
                    .exposed_storages(environment)
                    .into_iter()
                    .any(may_be_other)
                {
                    return Err(
                        Unsupported::new("it may give back a buffer that it was given")
                            .out_of_budget(),
                    );
                }
                let block = self.place_buffer(&mut lanes, rank, ty, storage, placement);
                self.heap().blocks.push(block);
                self.heap().exposed.push(block);
                return self
                    .unchecked_view(&lanes.into_iter().collect(), ty)?
                    .to_datum(self, ty);
            }
            _ => return Ok(unknown.clone()),
        }
        Ok(lanes.into_iter().collect())
    }
}
