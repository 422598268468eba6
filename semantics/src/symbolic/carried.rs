//! The state that a loop carries from trip to trip, when it is cut open.
//!
//! A trip starts from unknowns for all that the loop may change. Which memory that is, and which
//! sizes and pointers, is guessed to be little. The guess is the loop's plan, and it grows until a
//! trip that starts from it changes nothing else.

use std::collections::BTreeSet;

use foldcheck_ir::{Block, Op, Type};

use super::cells::CellKind;
use super::executor::Executor;
use super::graph::Arrival;
use super::memory::{Memory, Origin};
use super::windows::Route;
use crate::layout::CONTENTS_WIDTH;
use crate::term::Term;
use crate::{Data, Datum, Extent, Lane, Step, Unsupported};

/// A new block with at most this many cells is carried as that many values, which is what promoting
/// it to registers makes of it.
const MAX_PROMOTED_CELLS: i64 = 8;

/// What a loop is known to change, besides plain values.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Plan {
    /// By carried value and lane.
    lanes: BTreeSet<(usize, usize)>,
    storages: BTreeSet<usize>,
    freed: BTreeSet<usize>,
    exposed: Vec<usize>,
}

/// The contents of a tensor or a storage, as a loop carries them.
#[derive(Clone, Debug)]
pub struct CarriedContents {
    /// The unknown handle of the contents at the start of any one trip.
    pub handle: Term,
    /// Which storage it is, if that is one that both sides have.
    pub storage: Option<usize>,
    /// What is seen of the contents at an arbitrary place: on entry, and on going round.
    pub initial: Datum,
    pub next: Datum,
}

/// Something that is unknown at the start of a trip.
enum Slot {
    /// These lanes of a carried value.
    Lanes(usize, Vec<usize>),
    Cell(usize, i64, CellKind),
    IsDead(usize),
}

enum Held {
    Tensor(usize, Type),
    Storage(usize),
}

/// A loop at the start of a trip.
pub(super) struct Opened {
    /// For each of `slots`.
    pub initial: Data,
    pub state: Data,
    slots: Vec<Slot>,
    contents: Vec<(Held, Term)>,
    /// The edge into the loop, and the edge into the trip.
    entry: Arrival,
    start: Arrival,
    /// How many blocks had been made, and how many exposed.
    blocks: usize,
    exposed: usize,
}

impl Executor<'_, '_> {
    /// Puts unknowns into `entry` for all that the loop's plan says that it changes.
    pub(super) fn open(
        &mut self,
        op: Op,
        (header, index): (Block, usize),
        types: &[Option<Type>],
        entry: &mut Arrival,
    ) -> Result<Opened, Unsupported> {
        let (plan, first) = (
            self.plans.get(&header).cloned().unwrap_or_default(),
            entry.clone(),
        );
        let (mut slots, mut contents) = (Vec::new(), Vec::new());
        for (position, datum) in entry.values.iter_mut().enumerate() {
            let ty = types[position];
            let layout = ty
                .map(|ty| self.program.layout(ty, self.options.assumptions))
                .transpose()?;
            let varies = |lane: &usize| {
                layout.is_none_or(|layout| layout.is_plain())
                    || plan.lanes.contains(&(position, *lane))
            };
            let mut lanes: Vec<usize> = (0..datum.lanes().len()).filter(varies).collect();
            if let (Some(ty), Some(Extent::Rule(_)), Some(0)) =
                (ty, layout.map(|layout| layout.extent), lanes.first())
            {
                lanes.remove(0);
                let handle = self.terms.variable(CONTENTS_WIDTH);
                *datum = [Lane::defined(handle)]
                    .into_iter()
                    .chain(datum.lanes()[1..].iter().copied())
                    .collect();
                contents.push((Held::Tensor(position, ty), handle));
            }
            slots.extend((!lanes.is_empty()).then_some(Slot::Lanes(position, lanes)));
        }
        let known = self.known_blocks(self.heap.blocks.len());
        let storages: BTreeSet<usize> = known
            .iter()
            .map(|&block| self.environment.blocks[block].storage)
            .chain(self.environment.entry.storages.iter().copied())
            .collect();
        for &storage in plan.storages.intersection(&storages) {
            let handle = self.terms.variable(CONTENTS_WIDTH);
            entry.memory.set_contents(storage, handle);
            match self.promoted_cells(storage) {
                Some((count, kind)) => slots.extend(
                    (0..count).map(|cell| Slot::Cell(storage, cell * i64::from(kind.bytes), kind)),
                ),
                None => contents.push((Held::Storage(storage), handle)),
            }
        }
        slots.extend(
            known
                .iter()
                .filter(|block| plan.freed.contains(block))
                .map(|&block| Slot::IsDead(block)),
        );
        for block in plan.exposed.iter().filter(|block| known.contains(block)) {
            if !self.heap.exposed.contains(block) {
                self.heap.exposed.push(*block);
            }
        }

        let (initial, state) = self.on_edge(op, first.path, |step| {
            let initial = slots
                .iter()
                .map(|slot| step.read_slot(slot, &first))
                .collect::<Result<Data, _>>()?;
            let state: Data = initial
                .iter()
                .map(|datum| step.lanes_like(datum.lanes()).into_iter().collect())
                .collect();
            slots
                .iter()
                .zip(&state)
                .for_each(|(slot, state)| step.write_slot(slot, state, entry));
            Ok((initial, state))
        })?;
        let hashes = &mut self.environment.shape_hashes;
        state
            .iter()
            .flat_map(Datum::terms)
            .enumerate()
            .for_each(|(slot, term)| hashes.declare(term, (index, slot)));
        contents
            .iter()
            .enumerate()
            .for_each(|(slot, &(_, handle))| hashes.declare(handle, (index, slot, true)));
        let (blocks, exposed) = (self.heap.blocks.len(), self.heap.exposed.len());
        Ok(Opened {
            initial,
            state,
            slots,
            contents,
            entry: first,
            start: entry.clone(),
            blocks,
            exposed,
        })
    }

    /// The blocks from outside, and the first `count` that the run has made.
    fn known_blocks(&self, count: usize) -> Vec<usize> {
        let constants = self.heap.constant_globals.values();
        self.environment
            .entry
            .blocks
            .iter()
            .chain(&self.heap.blocks[..count])
            .chain(constants)
            .copied()
            .collect()
    }

    fn promoted_cells(&mut self, storage: usize) -> Option<(i64, CellKind)> {
        let environment = &*self.environment;
        let block = self
            .heap
            .blocks
            .iter()
            .map(|&block| &environment.blocks[block])
            .find(|block| block.storage == storage)?;
        let (&[kind], Origin::New(_)) = (&environment.storages[storage].kinds[..], block.origin)
        else {
            return None;
        };
        let count = self.terms.ground(block.bytes)?.to_i64()? / i64::from(kind.bytes);
        let is_exposed = self.heap.exposed_storages(environment).contains(&storage);
        // An invariant about a cell might hold only if the trips run in order.
        (count <= MAX_PROMOTED_CELLS && !is_exposed && self.heap.parallel_depth == 0)
            .then_some((count, kind))
    }

    /// Runs `work` as a step that happens when an edge is taken.
    fn on_edge<T>(
        &mut self,
        op: Op,
        path: Term,
        work: impl FnOnce(&mut Step<'_>) -> Result<T, Unsupported>,
    ) -> Result<T, Unsupported> {
        let outer = self.guard;
        self.guard = self.terms.all([outer, path]);
        let outcome = work(&mut self.new_step(op, &[], None));
        self.record_effects(op);
        self.guard = outer;
        outcome
    }

    /// Adds to the plan what the trip changed, and says whether that was anything new.
    pub(super) fn grow_plan(&mut self, header: Block, opened: &Opened, again: &Arrival) -> bool {
        let known = self.known_blocks(opened.blocks);
        let is_known = |storage: &usize| {
            self.environment.entry.storages.contains(storage)
                || known
                    .iter()
                    .any(|&block| self.environment.blocks[block].storage == *storage)
        };
        let old = self.plans.get(&header).cloned().unwrap_or_default();
        let mut plan = old.clone();
        for (position, (start, next)) in opened.start.values.iter().zip(&again.values).enumerate() {
            let is_slot = |lane| {
                opened.slots.iter().any(|slot| matches!(slot, Slot::Lanes(own, lanes) if *own == position && lanes.binary_search(&lane).is_ok()))
            };
            let changed = (0..start.lanes().len())
                .filter(|&lane| start.lanes()[lane] != next.lanes()[lane] && !is_slot(lane));
            plan.lanes.extend(changed.map(|lane| (position, lane)));
        }
        let [storages, freed] = opened.start.memory.differences(&again.memory);
        plan.storages.extend(storages.into_iter().filter(is_known));
        plan.freed
            .extend(freed.into_iter().filter(|block| known.contains(block)));
        plan.exposed.extend(
            self.heap.exposed[opened.exposed..]
                .iter()
                .filter(|block| known.contains(block)),
        );
        let has_grown = plan != old;
        if has_grown {
            self.plans.insert(header, plan);
        }
        has_grown
    }

    /// Records what the loop at `index` carries into its next trip.
    pub(super) fn close(
        &mut self,
        op: Op,
        index: usize,
        opened: &Opened,
        again: &Arrival,
    ) -> Result<(), Unsupported> {
        let memory = std::mem::replace(&mut self.heap.memory, again.memory.clone());
        let see = |step: &mut Step<'_>, edge| {
            opened
                .contents
                .iter()
                .map(|(held, _)| step.observe_held(held, edge))
                .collect::<Result<Data, _>>()
        };
        let (next, seen_next, left_behind) = self.on_edge(op, again.path, |step| {
            let next = opened
                .slots
                .iter()
                .map(|slot| step.read_slot(slot, again))
                .collect::<Result<Data, _>>()?;
            Ok((
                next,
                see(step, again)?,
                step.observe_memory(Some(opened.exposed))?,
            ))
        })?;
        self.heap.memory = memory;
        // The contents on entry are looked at only now, when every kind of cell in them is known.
        let (scope, alive) = (
            self.scopes.pop(),
            std::mem::replace(&mut self.alive, self.run.loops[index].entered),
        );
        let exhausted = self.run.exhausted.len();
        let seen_initial = self.on_edge(op, Term::TRUE, |step| see(step, &opened.entry))?;
        let stopped = self
            .terms
            .any(self.run.exhausted[exhausted..].iter().copied());
        self.alive = self.terms.unless(alive, stopped);
        self.scopes.extend(scope);

        let is_from_outside = |storage: &usize| self.environment.entry.storages.contains(storage);
        let carried = |((&(ref held, handle), initial), next)| {
            let storage = match *held {
                Held::Storage(storage) => Some(storage).filter(is_from_outside),
                Held::Tensor(..) => None,
            };
            CarriedContents {
                handle,
                storage,
                initial,
                next,
            }
        };
        let contents = opened
            .contents
            .iter()
            .zip(seen_initial)
            .zip(seen_next)
            .map(carried)
            .collect();
        let own = &mut self.run.loops[index];
        (own.next, own.contents, own.left_behind) = (next, contents, left_behind);
        Ok(())
    }
}

impl Step<'_> {
    fn held_by(&mut self, memory: &Memory, storage: usize) -> Term {
        memory.contents(self.environment(), storage)
    }

    fn read_slot(&mut self, slot: &Slot, edge: &Arrival) -> Result<Datum, Unsupported> {
        Ok(match *slot {
            Slot::Lanes(position, ref lanes) => lanes
                .iter()
                .map(|&lane| edge.values[position].lanes()[lane])
                .collect(),
            Slot::Cell(storage, offset, kind) => {
                let (contents, address) = (self.held_by(&edge.memory, storage), self.index(offset));
                let address = self.normal_address(address);
                self.read_cell(contents, address, kind, &Route::Unknown)?
                    .into()
            }
            Slot::IsDead(block) => Lane::defined(edge.memory.is_dead(block)).into(),
        })
    }

    fn write_slot(&mut self, slot: &Slot, value: &Datum, edge: &mut Arrival) {
        match *slot {
            Slot::Lanes(position, ref lanes) => {
                let mut all = edge.values[position].lanes().to_vec();
                lanes
                    .iter()
                    .zip(value.lanes())
                    .for_each(|(&lane, &value)| all[lane] = value);
                edge.values[position] = all.into_iter().collect();
            }
            Slot::Cell(storage, offset, kind) => {
                let (under, address) = (self.held_by(&edge.memory, storage), self.index(offset));
                let address = self.normal_address(address);
                let contents =
                    self.write_cell((storage, under), address, kind, Term::TRUE, value.scalar());
                edge.memory.set_contents(storage, contents);
            }
            Slot::IsDead(block) => edge.memory.set_dead(block, value.scalar().bits),
        }
    }

    fn observe_held(&mut self, held: &Held, edge: &Arrival) -> Result<Datum, Unsupported> {
        match *held {
            Held::Tensor(position, ty) => {
                let shaped = self.unchecked_shaped(&edge.values[position], ty)?;
                Ok(self.observe_elements(&shaped)?.into_iter().collect())
            }
            Held::Storage(storage) => {
                let contents = self.held_by(&edge.memory, storage);
                self.observe_cells(storage, contents)
            }
        }
    }
}
