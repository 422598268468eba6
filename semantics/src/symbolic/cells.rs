//! What a storage holds: a chain of writes over what it held at first, which a load walks.
//!
//! Stores whose addresses are a known distance apart share a log, in which a load finds its cell
//! at once. So a loop nest that is run in full costs the same for each access.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::contents::{Contents, with_stack};
use super::polynomial::Address;
use super::windows::Route;
use crate::term::Term;
use crate::{Lane, Step, Unsupported};

/// Reading a cell as another kind than it was written as has no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CellKind {
    pub bytes: u32,
    pub width: u32,
}

/// Stores of one kind, whose addresses have one base and are whole cells apart. It only grows, so
/// its first stores are still the contents that they were.
pub(super) struct Log {
    under: Term,
    storage: usize,
    /// The address of the first store.
    first: Address,
    kind: CellKind,
    count: u32,
    /// By offset, oldest first.
    stores: BTreeMap<i64, SmallVec<[Store; 1]>>,
}

#[derive(Clone, Copy)]
struct Store {
    /// How many stores came before it in the log.
    number: u32,
    when: Term,
    value: Lane,
}

impl Log {
    fn is_in_step_with(&self, address: Address, kind: CellKind) -> bool {
        let distance = address.offset.wrapping_sub(self.first.offset);
        self.first.base == address.base
            && self.kind == kind
            && distance % i64::from(kind.bytes) == 0
    }
}

/// Of the first `count` stores of a log, those to one cell that may be its last, newest first.
fn last_stores(stores: &[Store], count: u32) -> impl Iterator<Item = Store> {
    let stores = &stores[..stores.partition_point(|store| store.number < count)];
    let first = stores
        .iter()
        .rposition(|store| store.when == Term::TRUE)
        .unwrap_or(0);
    stores[first..].iter().rev().copied()
}

impl Step<'_> {
    /// The contents `under` of a storage, after a store that happens where `when` holds.
    pub(super) fn write_cell(
        &mut self,
        (storage, under): (usize, Term),
        address: Address,
        kind: CellKind,
        when: Term,
        value: Lane,
    ) -> Term {
        let latest = self.contents(under);
        let logs = &mut self.heap().logs;
        let log = match latest {
            Contents::Stores { log, count }
                if logs[log].count == count && logs[log].is_in_step_with(address, kind) =>
            {
                log
            }
            _ => {
                logs.push(Log {
                    under,
                    storage,
                    first: address,
                    kind,
                    count: 0,
                    stores: BTreeMap::new(),
                });
                logs.len() - 1
            }
        };
        let Log { count, stores, .. } = &mut logs[log];
        stores.entry(address.offset).or_default().push(Store {
            number: *count,
            when,
            value,
        });
        *count += 1;
        let count = *count;
        self.define_contents(Contents::Stores { log, count })
    }

    /// The cell at `address`. `route` says how the address came about, which only helps proofs.
    pub(super) fn read_cell(
        &mut self,
        mut handle: Term,
        address: Address,
        kind: CellKind,
        route: &Route<'_>,
    ) -> Result<Lane, Unsupported> {
        // The writes that may be the last to the cell, newest first, each with when it is to the cell.
        let mut writes: SmallVec<[(Term, Lane); 2]> = SmallVec::new();
        let oldest = loop {
            if let Some(&(Term::TRUE, value)) = writes.last() {
                break value;
            }
            match self.contents(handle) {
                Contents::Stores { log, count } => {
                    handle = self.search_log(log, count, address, kind, &mut writes)?
                }
                Contents::Window(write) => {
                    writes.extend(with_stack(|| {
                        self.search_window(&write, address, kind, route)
                    })?);
                    handle = write.under;
                }
                contents => break self.read_whole(handle, contents, address, kind, route)?,
            }
        };
        Ok(writes
            .into_iter()
            .rev()
            .fold(oldest, |older, (when, value)| {
                Lane::select(self, when, value, older)
            }))
    }

    /// A cell of contents that do not start with a write.
    fn read_whole(
        &mut self,
        handle: Term,
        contents: Contents,
        address: Address,
        kind: CellKind,
        route: &Route<'_>,
    ) -> Result<Lane, Unsupported> {
        if let Some(&lane) = self.heap().cells.get(&(handle, address, kind)) {
            return Ok(lane);
        }
        let (term, unmodelled) = (address.to_term(self), self.heap().unmodelled.len());
        let may_use_route = self.heap().has_windows
            && matches!(contents, Contents::Either(..))
            && !matches!(route, Route::Unknown);
        let lane = match contents {
            Contents::Poison => Lane::poison(self, kind.width),
            Contents::Unknown => self.read_unknown(handle, &[term], kind.width),
            Contents::Either(condition, [then, otherwise]) => {
                self.charge()?;
                let [then, otherwise] = [then, otherwise]
                    .map(|handle| with_stack(|| self.read_cell(handle, address, kind, route)));
                Lane::select(self, condition, then?, otherwise?)
            }
            Contents::Constant(constant) => {
                let (sizes, elements) = &*constant;
                if elements
                    .iter()
                    .take(1)
                    .any(|element| element.width() != kind.width)
                    || !address.is_multiple_of(kind.bytes)
                {
                    return Ok(self.unmodelled_cell(Term::TRUE, kind));
                }
                let shift = self.index(kind.bytes.ilog2().into());
                let position = self.lshr(term, shift);
                let position = self.folded(position);
                self.read_constant(sizes, elements, &[position], kind.width)
            }
            _ => unreachable!("memory holds no rule, and writes are walked"),
        };
        // An answer that came with a condition, or through a route, is right only for the step that asked.
        if self.heap().unmodelled.len() == unmodelled && !may_use_route {
            self.heap().cells.insert((handle, address, kind), lane);
        }
        Ok(lane)
    }

    pub(super) fn unmodelled_cell(&mut self, when: Term, kind: CellKind) -> Lane {
        self.unmodelled_if(when);
        self.new_lane(kind.width)
    }

    /// Adds the stores of a log that may be to the cell, and gives the contents under it.
    fn search_log(
        &mut self,
        number: usize,
        count: u32,
        address: Address,
        kind: CellKind,
        writes: &mut SmallVec<[(Term, Lane); 2]>,
    ) -> Result<Term, Unsupported> {
        let log = &self.heap().logs[number];
        let (under, storage, first, stored) = (log.under, log.storage, log.first, log.kind);
        if log.is_in_step_with(address, kind) {
            let stores = log
                .stores
                .get(&address.offset)
                .map_or(&[][..], |stores| stores);
            writes.extend(last_stores(stores, count).map(|store| (store.when, store.value)));
            return Ok(under);
        }
        let are_whole_cells_apart = stored == kind
            && [first, address]
                .iter()
                .all(|address| address.is_multiple_of(kind.bytes));
        let mut offsets = log.stores.keys();
        let ends = offsets
            .clone()
            .next()
            .copied()
            .zip(offsets.next_back().copied());
        let run = |first: i64, last: i64| first..last.saturating_add(kind.bytes.into());
        let place = ends
            .filter(|_| are_whole_cells_apart)
            .and_then(|(low, high)| {
                let cell = (address.base, run(address.offset, address.offset));
                self.only_place_in(&(first.base, run(low, high)), &cell)
            });
        let stores = &self.heap().logs[number].stores;
        let stores = place.map_or_else(|| stores.range(..), |place| stores.range(place));
        let cells = stores.flat_map(|(&offset, stores)| {
            last_stores(stores, count).map(move |store| (offset, store))
        });
        let (cells, own): (Vec<_>, _) = (cells.collect(), address.to_term(self));
        for (offset, store) in cells {
            self.charge()?;
            let other = Address { offset, ..first };
            if !are_whole_cells_apart {
                let overlap = self.bytes_overlap((address, kind.bytes), (other, stored.bytes));
                let is_same = if stored == kind {
                    self.is_same_address(address, other)
                } else {
                    Term::FALSE
                };
                let in_part = self.unless(overlap, is_same);
                let when = self.all([store.when, in_part]);
                self.unmodelled_if(when);
            }
            if stored == kind && first.base != address.base {
                let other = other.to_term(self);
                let is_same = self.is_same_cell(storage, [own, other], kind.bytes);
                if is_same != Term::FALSE {
                    writes.push((self.all([store.when, is_same]), store.value));
                }
            }
        }
        Ok(under)
    }

    pub(super) fn is_same_address(&mut self, first: Address, second: Address) -> Term {
        if first.base == second.base {
            return if first.offset == second.offset {
                Term::TRUE
            } else {
                Term::FALSE
            };
        }
        let [first, second] = [first, second].map(|address| address.to_term(self));
        self.eq(first, second)
    }

    /// Whether two runs of bytes have one in common.
    pub(super) fn bytes_overlap(&mut self, first: (Address, u32), second: (Address, u32)) -> Term {
        if first.1 == second.1
            && [first, second]
                .iter()
                .all(|(address, bytes)| address.is_multiple_of(*bytes))
        {
            return self.is_same_address(first.0, second.0);
        }
        let starts_inside =
            [(first, second), (second, first)].map(|((start, _), (other, bytes))| {
                let [start, other] = [start, other].map(|address| address.to_term(self));
                let distance = self.sub(start, other);
                let (distance, bytes) = (
                    self.normal_address(distance).to_term(self),
                    self.index(bytes.into()),
                );
                let is_inside = self.ult(distance, bytes);
                self.folded(is_inside)
            });
        self.any(starts_inside)
    }
}
