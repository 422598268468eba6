//! Walks what two runs show to their caller, or to an event, place by place.
//!
//! That is the values that are handed over, the cells of each block that has escaped, whether those
//! blocks are alive, and which of them each memref points into.

use std::sync::Arc;

use foldcheck_numbers::Bits;
use foldcheck_semantics::{
    Concrete, Element, Escaped, Execution, ExternalCall, Grid, Index, Kind, Layout, Outcome, Owner,
    Referent, Storage, Stored,
};

/// Of a value with more cells, only so many are compared beside those that either run touched.
const MAX_WALKED_CELLS: u64 = 4096;

/// What one run shows at one moment.
#[derive(Clone, Copy)]
pub(super) struct Observation<'e> {
    pub values: &'e [Concrete],
    /// For each lane of the values, the bits that other choices could change.
    open: &'e [Concrete],
    layouts: &'e [Layout],
    pub memory: &'e [Escaped],
}

/// Something in which two observations may differ. Values are named by position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Lane {
        value: usize,
        lane: usize,
    },
    /// A cell of a tensor, or of a memref on a new block.
    Element {
        value: usize,
        referent: usize,
        index: Index,
    },
    Cell {
        owner: Owner,
        offset: u64,
    },
    Sizes(usize),
    /// Where a memref or a pointer points, and its strides.
    Target(usize),
    Liveness(Owner),
}

/// What is at one place. `open` marks the bits that other choices could change, and is `None` if
/// they could make it poison, or defined.
pub(super) struct Observed {
    pub bits: Option<Bits>,
    pub open: Option<Bits>,
}

/// Gets a place, what it holds, and what *before* and *after* have there.
pub(super) type Visitor<'v> = dyn FnMut(&dyn Fn() -> Place, Element, Observed, Observed) + 'v;

impl From<Stored> for Observed {
    fn from(cell: Stored) -> Observed {
        let open = if cell.is_poison {
            Bits::zero(cell.open.width())
        } else {
            cell.open.clone()
        };
        Observed {
            open: (!cell.is_poison_open).then_some(open),
            bits: cell.value(),
        }
    }
}

impl<'e> Observation<'e> {
    /// Nothing unless the run returned.
    pub fn at_end(run: &'e Execution, layouts: &'e [Layout]) -> Option<Self> {
        let Outcome::Returned(values) = &run.outcome else {
            return None;
        };
        Some(Observation {
            values,
            open: &run.variation.results,
            layouts,
            memory: &run.memory,
        })
    }

    pub fn of_event(call: &'e ExternalCall) -> Self {
        Observation {
            values: &call.arguments,
            open: &call.open,
            layouts: &call.layouts,
            memory: &call.memory,
        }
    }

    pub fn block(self, number: u64) -> Option<&'e Escaped> {
        self.memory.iter().find(|block| block.number == number)
    }

    pub fn owned_by(self, owner: &Owner) -> Option<&'e Escaped> {
        self.memory.iter().find(|block| block.owner == *owner)
    }

    fn lane(self, value: usize, lane: usize) -> Observed {
        Observed {
            bits: self.values[value].lanes()[lane].clone(),
            open: self.open[value].lanes()[lane].clone(),
        }
    }
}

/// A walk over two observations.
pub(super) struct Walk<'e, 'v> {
    old: Observation<'e>,
    new: Observation<'e>,
    visit: &'v mut Visitor<'v>,
    /// The new blocks that were compared through a view.
    viewed: Vec<&'e Owner>,
    /// Whether the two differ in a way that may not matter, such as the strides of a new buffer.
    pub is_unclear: bool,
}

impl<'e, 'v> Walk<'e, 'v> {
    /// Visits the values, and then memory.
    pub fn whole(old: Observation<'e>, new: Observation<'e>, visit: &'v mut Visitor<'v>) -> Self {
        let mut walk = Walk::values(old, new, visit);
        let only_new = new
            .memory
            .iter()
            .filter(|block| old.owned_by(&block.owner).is_none());
        for block in old
            .memory
            .iter()
            .chain(only_new)
            .filter(|block| !block.is_constant)
        {
            walk.block(block);
        }
        walk
    }

    pub fn values(old: Observation<'e>, new: Observation<'e>, visit: &'v mut Visitor<'v>) -> Self {
        let mut walk = Walk {
            old,
            new,
            visit,
            viewed: Vec::new(),
            is_unclear: false,
        };
        for (value, layout) in old.layouts.iter().enumerate().take(new.values.len()) {
            let [old_referents, new_referents] =
                [old, new].map(|side| side.values[value].referents());
            for (lane, element) in layout.lanes().enumerate() {
                if !old_referents
                    .iter()
                    .any(|referent| referent.lanes.contains(&lane))
                {
                    (walk.visit)(
                        &|| Place::Lane { value, lane },
                        element,
                        old.lane(value, lane),
                        new.lane(value, lane),
                    );
                }
            }
            for (position, referent) in old_referents.iter().enumerate() {
                match new_referents
                    .iter()
                    .find(|other| other.lanes == referent.lanes)
                {
                    Some(other) => walk.referents(value, position, [referent, other]),
                    None => walk.differ(
                        Place::Target(value),
                        new.lane(value, referent.lanes.start).bits.is_none(),
                    ),
                }
            }
        }
        walk
    }

    /// Reports a difference that is not one of bits.
    fn differ(&mut self, place: Place, is_poison: bool) {
        let flag = |bits| Observed {
            bits,
            open: Some(Bits::zero(1)),
        };
        let (old, new) = (
            flag(Some(Bits::zero(1))),
            flag((!is_poison).then(|| Bits::one(1))),
        );
        (self.visit)(&|| place.clone(), Element::Integer(1), old, new);
    }

    fn referents(&mut self, value: usize, referent: usize, [old, new]: [&'e Referent; 2]) {
        let grids = match (&old.grid, &new.grid) {
            (None, _) => return,
            (Some(old), Some(new)) if old.sizes == new.sizes => [old, new],
            (Some(_), new) => return self.differ(Place::Sizes(value), new.is_none()),
        };
        if old.kind != Kind::Tensor {
            let (Some(old_block), Some(new_block)) =
                (self.old.block(old.block), self.new.block(new.block))
            else {
                return self.is_unclear |= old.block != new.block;
            };
            let is_alike = grids[0].count() == 0 || has_same_cells(grids);
            match &old_block.owner {
                _ if !old_block.is_alive || grids[0].count() == 0 => return,
                // Which constant it is does not matter, but only what it holds.
                _ if old_block.is_constant => {
                    self.is_unclear |= !new_block.is_constant || !is_alike
                }
                owner if *owner != new_block.owner => {
                    return self.differ(Place::Target(value), false);
                }
                Owner::New(_) => {
                    self.is_unclear |= !is_alike;
                    self.viewed
                        .extend((old.kind == Kind::Buffer).then_some(&old_block.owner));
                }
                _ if is_alike => return self.is_unclear |= grids[0].base != grids[1].base,
                _ => return self.differ(Place::Target(value), false),
            }
            if old.kind == Kind::Pointer || !new_block.is_alive {
                return;
            }
        }
        for index in indices_to_compare([old, new], grids) {
            match (old.cell(&index), new.cell(&index)) {
                (Some(first), Some(second)) => {
                    let place = || Place::Element {
                        value,
                        referent,
                        index: index.clone(),
                    };
                    (self.visit)(&place, old.element, first.into(), second.into());
                }
                (first, _) => self.is_unclear |= first.is_some(),
            }
        }
    }

    fn block(&mut self, block: &Escaped) {
        let owner = &block.owner;
        let [old, new] = [self.old, self.new].map(|side| side.owned_by(owner));
        match (old, new) {
            // A leak cannot be seen.
            (Some(old), _) if !old.is_alive => return,
            (Some(_), Some(new)) if !new.is_alive => {
                return self.differ(Place::Liveness(owner.clone()), false);
            }
            (None, _) | (_, None) if !matches!(owner, Owner::Global(_)) => return,
            _ if self.viewed.contains(&owner) => return,
            _ => {}
        }
        // A global that one side never asked for is as it was.
        let storage = |side: Option<&Escaped>| {
            side.map_or_else(
                || Arc::new(block.storage.untouched()),
                |side| Arc::clone(&side.storage),
            )
        };
        let (storages, element) = ([storage(old), storage(new)], block.element);
        let (bytes, size) = (element.bytes(), storages[0].size().min(storages[1].size()));
        let offsets = touched_cells([&storages[0], &storages[1]], bytes, true);
        for offset in offsets
            .into_iter()
            .filter(|offset| offset + u64::from(bytes) <= size)
        {
            match storages
                .each_ref()
                .map(|storage| storage.read(offset, bytes, element.width()))
            {
                [Some(first), Some(second)] => {
                    (self.visit)(
                        &|| Place::Cell {
                            owner: owner.clone(),
                            offset,
                        },
                        element,
                        first.into(),
                        second.into(),
                    );
                }
                [first, _] => self.is_unclear |= first.is_some_and(|first| !first.is_poison),
            }
        }
        let targets = |side: Observation<'e>, storage: &Storage| {
            let target =
                |(at, block, offset)| (at, side.block(block).map(|block| &block.owner), offset);
            Vec::from_iter(storage.pointers().into_iter().map(target))
        };
        self.is_unclear |= targets(self.old, &storages[0]) != targets(self.new, &storages[1]);
    }
}

/// Whether two views of equal sizes have each index at the same place.
fn has_same_cells([old, new]: [&Grid; 2]) -> bool {
    let mut dims = 0..old.sizes.len();
    old.origin == new.origin
        && dims.all(|dim| old.sizes[dim] <= 1 || old.strides[dim] == new.strides[dim])
}

/// In order.
fn touched_cells(storages: [&Storage; 2], bytes: u32, only_stored: bool) -> Vec<u64> {
    let mut offsets = storages
        .map(|storage| storage.touched_cells(bytes, only_stored))
        .concat();
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

/// In row-major order.
fn indices_to_compare(referents: [&Referent; 2], grids: [&Grid; 2]) -> Vec<Index> {
    let mut indices = Vec::from_iter(grids[0].indices().take(MAX_WALKED_CELLS as usize));
    if grids[0].count() > MAX_WALKED_CELLS {
        for (referent, grid) in referents.into_iter().zip(grids) {
            let offsets = referent
                .storage
                .iter()
                .flat_map(|storage| storage.touched_cells(referent.element.bytes(), false));
            indices.extend(offsets.filter_map(|offset| grid.index_at(offset)));
        }
        indices.sort_unstable();
        indices.dedup();
    }
    indices
}
