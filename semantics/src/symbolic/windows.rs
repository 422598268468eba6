//! Reading and writing a whole view at once.
//!
//! A load from under such a write must find the index, if any, at which the view has its address.
//! That is not linear, so it is tried in three ways. Through the same view, the index is the load's
//! own. In a storage with a root view, both views are taken as slices of the root, and compared one
//! dimension at a time. Otherwise the index is an opaque function of the view and the address.

use std::rc::Rc;

use super::OpaqueFunction;
use super::cells::CellKind;
use super::contents::Contents;
use super::memory::Origin;
use super::polynomial::Address;
use crate::datum::select_term;
use crate::term::Term;
use crate::view::Window;
use crate::{Indices, Lane, Pointer, Step, Unsupported, View, each_index};

/// A write to every cell of a window.
pub(super) struct WindowWrite {
    pub under: Term,
    block: usize,
    /// Its origin is an address in the storage.
    window: Window,
    kind: CellKind,
    when: Term,
    source: Term,
}

/// How an address in a block came about.
pub(super) enum Route<'r> {
    Unknown,
    /// As an index within the sizes of a view, or of a window.
    View(usize, &'r View, &'r [Term]),
    Window(usize, &'r Window, &'r [Term]),
}

impl<'r> Route<'r> {
    pub fn of_view(block: usize, route: Option<&'r (View, Indices)>) -> Route<'r> {
        route.map_or(Route::Unknown, |(view, index)| {
            Route::View(block, view, index)
        })
    }
}

/// A window as a slice of a root: where it starts, and which dimension of the root each of its own
/// moves along, by what step. Dimensions of size 1 move along none.
pub(super) struct Slice {
    pub start: Indices,
    pub axes: Vec<Option<(usize, Term)>>,
}

impl Step<'_> {
    pub(super) fn offset_in(&mut self, window: &Window, index: &[Term]) -> Term {
        index
            .iter()
            .zip(&window.strides)
            .fold(window.origin.offset, |offset, (&index, &stride)| {
                let distance = self.product(index, stride);
                self.sum(offset, distance)
            })
    }

    /// A window of a block, with its origin in the block's storage and all its terms in normal form.
    pub(super) fn in_storage(&mut self, window: &Window, block: usize) -> Window {
        let base = self.environment().blocks[block].base;
        let origin = self.sum(base, window.origin.offset);
        let mut normal = |term| self.normal_address(term).to_term(self);
        Window {
            origin: Pointer {
                block: Term::FALSE,
                offset: normal(origin),
            },
            sizes: window.sizes.clone(),
            strides: window
                .strides
                .iter()
                .map(|&stride| normal(stride))
                .collect(),
            cell_bytes: window.cell_bytes,
        }
    }

    /// Raises the UB of accessing each cell of a window, and gives the blocks that it may lie in.
    fn access_window(&mut self, window: &Window, is_write: bool) -> Vec<(Term, usize)> {
        let zeros: Indices = window.sizes.iter().map(|_| self.index(0)).collect();
        let has_cells = self.is_within(&zeros, &window.sizes);
        let targets = self.guarded_by(has_cells, |step| {
            step.live_targets(window.origin.block, is_write)
        });
        for &(when, block) in &targets {
            let (_, environment, heap) = self.parts();
            if !environment.blocks[block].is_raw
                && !environment.has_raw_accesses
                && heap.parallel_depth == 0
            {
                continue;
            }
            if heap.parallel_depth > 0
                && heap.cut_depth == 0
                && self.expanded(&window.sizes).is_none()
            {
                self.unmodelled_if(when);
            }
            for index in self.indices_to_visit(&window.sizes) {
                let (is_within, offset) = (
                    self.is_within(&index, &window.sizes),
                    self.offset_in(window, &index),
                );
                let when = self.all([when, is_within]);
                self.guarded_by(when, |step| {
                    let (storage, address) = step.locate(block, offset, window.cell_bytes, true);
                    step.note_access(storage, address, window.cell_bytes, is_write);
                });
            }
        }
        targets.into_vec()
    }

    pub(crate) fn read_window(&mut self, window: Window, width: u32) -> Result<Term, Unsupported> {
        let kind = CellKind {
            bytes: window.cell_bytes,
            width,
        };
        let mut sources = Vec::new();
        for (when, block) in self.access_window(&window, false) {
            let (_, environment, heap) = self.parts();
            sources.push((
                when,
                block,
                heap.memory
                    .contents(environment, environment.blocks[block].storage),
            ));
        }
        let sizes = window.sizes.clone();
        let rule = move |step: &mut Step<'_>, index: &[Term]| {
            let mut element = None;
            for &(when, block, contents) in &sources {
                let (base, offset) = (
                    step.environment().blocks[block].base,
                    step.offset_in(&window, index),
                );
                let address = step.sum(base, offset);
                let address = step.normal_address(address);
                let lane = step.guarded_by(when, |step| {
                    step.read_cell(
                        contents,
                        address,
                        kind,
                        &Route::Window(block, &window, index),
                    )
                })?;
                element =
                    Some(element.map_or(lane, |others| Lane::select(step, when, lane, others)));
            }
            Ok(element.unwrap_or_else(|| Lane::poison(step, width)))
        };
        Ok(self.define_pure_rule(&sizes, Rc::new(rule)).0)
    }

    pub(crate) fn write_window(
        &mut self,
        window: Window,
        source: Term,
        width: u32,
    ) -> Result<(), Unsupported> {
        let kind = CellKind {
            bytes: window.cell_bytes,
            width,
        };
        for (when, block) in self.access_window(&window, true) {
            let (storage, when) = (self.environment().blocks[block].storage, self.guarded(when));
            let window = self.in_storage(&window, block);
            let Some(shape) = self.expanded(&window.sizes) else {
                let environment = self.environment();
                let is_new = matches!(environment.blocks[block].origin, Origin::New(_));
                let is_in_root = !environment.blocks[block].is_raw
                    && (!is_new || environment.storages[storage].root.is_some());
                if !is_in_root && !self.is_surely_one_to_one(&window) {
                    self.may_do_otherwise();
                }
                self.require_forward_steps(storage, &window);
                self.heap().has_windows = true;
                self.change(storage, kind, |step, under| {
                    step.define_contents(Contents::Window(Rc::new(WindowWrite {
                        under,
                        block,
                        window,
                        kind,
                        when,
                        source,
                    })))
                });
                continue;
            };
            for index in each_index(&shape) {
                let index = self.indices(&index);
                let (value, address) = (
                    self.read_element(source, &index, width)?,
                    self.offset_in(&window, &index),
                );
                let address = self.normal_address(address);
                self.change(storage, kind, |step, under| {
                    step.write_cell((storage, under), address, kind, when, value)
                });
            }
        }
        Ok(())
    }

    /// A slice with a step of 0 has one cell at several indices, and a write to it has no model.
    fn require_forward_steps(&mut self, storage: usize, window: &Window) {
        let slice = self
            .root_of(storage, window.cell_bytes)
            .and_then(|root| self.as_slice(window, &root));
        for (axis, &size) in slice
            .iter()
            .flat_map(|slice| &slice.axes)
            .zip(&window.sizes)
        {
            if let Some((_, step)) = *axis {
                let (zero, one) = (self.index(0), self.index(1));
                let conditions = [self.equal(step, zero), self.ult(one, size)];
                let repeats = self.all(conditions);
                self.unmodelled_if(repeats);
            }
        }
    }

    /// When a write is to the cell at `address`, and what it puts there.
    pub(super) fn search_window(
        &mut self,
        write: &WindowWrite,
        address: Address,
        kind: CellKind,
        route: &Route<'_>,
    ) -> Result<Option<(Term, Lane)>, Unsupported> {
        self.charge()?;
        let starts = write
            .window
            .strides
            .iter()
            .copied()
            .chain([write.window.origin.offset]);
        let addresses: Vec<Address> = starts
            .map(|term| self.normal_address(term))
            .chain([address])
            .collect();
        if write.kind != kind
            || !addresses
                .iter()
                .all(|address| address.is_multiple_of(kind.bytes))
        {
            return Ok(Some((write.when, self.unmodelled_cell(write.when, kind))));
        }
        let is_from_other_block = matches!(*route, Route::View(block, ..) | Route::Window(block, ..) if block != write.block);
        let route = match *route {
            Route::View(block, view, index) => self
                .window(view)
                .ok()
                .map(|window| (self.in_storage(&window, block), index)),
            Route::Window(block, window, index) => Some((self.in_storage(window, block), index)),
            Route::Unknown => None,
        };
        if let Some((window, _)) = &route
            && self.overlap_by_fact([window, &write.window]) == Some(Term::FALSE)
        {
            return Ok(None);
        }
        let address = address.to_term(self);
        let (is_hit, index) = match route {
            Some((window, index)) if window == write.window => (Term::TRUE, index.into()),
            route => {
                match self.index_by_root(write, address, route.filter(|_| !is_from_other_block)) {
                    Some(found) => found,
                    None => self.opaque_index(&write.window, address),
                }
            }
        };
        let when = self.all([write.when, is_hit]);
        if self.folded(when) == Term::FALSE {
            return Ok(None);
        }
        Ok(Some((
            self.folded(when),
            self.read_element(write.source, &index, kind.width)?,
        )))
    }

    /// Whether a window has a cell at `address`, and its index. They are unknown but for that fact.
    fn opaque_index(&mut self, window: &Window, address: Term) -> (Term, Indices) {
        let arguments = [
            &[address, window.origin.offset][..],
            &window.sizes,
            &window.strides,
        ]
        .concat();
        let is_hit = self.unknown_function(OpaqueFunction::IndexOfAddress(0), &arguments, 1);
        let width = self.index_width();
        let part = |dim: usize| match self.known(window.sizes[dim]) {
            Some(1) => self.index(0),
            _ => self.unknown_function(
                OpaqueFunction::IndexOfAddress(dim as u32 + 1),
                &arguments,
                width,
            ),
        };
        let index: Indices = (0..window.sizes.len()).map(part).collect();
        let (is_within, found) = (
            self.is_within(&index, &window.sizes),
            self.offset_in(window, &index),
        );
        let found = self.normal_address(found).to_term(self);
        let is_there = self.eq(found, address);
        let fits = self.all([is_within, is_there]);
        let misfits = self.unless(is_hit, fits);
        self.heap().excluded.push(misfits);
        (is_hit, index)
    }

    /// As [`Step::opaque_index`], for a write to a slice of its storage's root.
    fn index_by_root(
        &mut self,
        write: &WindowWrite,
        address: Term,
        route: Option<(Window, &[Term])>,
    ) -> Option<(Term, Indices)> {
        let (number, environment) = (self.block_number(write.block), self.environment());
        let storage = environment.blocks[write.block].storage;
        environment.storages[storage]
            .root
            .as_ref()
            .filter(|root| root.origin.block == number)?;
        let root = self.root_of(storage, write.kind.bytes)?;
        let slice = self.as_slice(&write.window, &root)?;
        let guess = route.and_then(|(window, index)| {
            let position = self.position_in_root(&window, index, &root)?;
            Some((window == root, position))
        });
        let (is_in_root, position) = match guess {
            Some((is_root, position)) => {
                // The address is that of this position, which names one cell only within the root.
                let is_within = if is_root {
                    Term::TRUE
                } else {
                    self.is_within(&position, &root.sizes)
                };
                let is_outside = self.negation(is_within);
                self.unmodelled_if(is_outside);
                (Term::TRUE, position)
            }
            None => self.opaque_index(&root, address),
        };
        let leaves_root = self.leaves_root(&write.window, &slice, &root);
        let leaves_root = self.all([write.when, leaves_root]);
        self.unmodelled_if(leaves_root);

        let mut distances: Indices = position
            .iter()
            .zip(&slice.start)
            .map(|(&position, &start)| {
                let distance = self.difference(position, start);
                self.normal_address(distance).to_term(self)
            })
            .collect();
        let (zero, mut index) = (self.index(0), Indices::new());
        for axis in &slice.axes {
            index.push(match *axis {
                None => zero,
                Some((axis, step)) if self.known(step) == Some(1) => {
                    std::mem::replace(&mut distances[axis], zero)
                }
                Some((axis, step)) => {
                    let quotient = self.udiv(distances[axis], step);
                    distances[axis] = self.urem(distances[axis], step);
                    quotient
                }
            });
        }
        let mut conditions: Vec<Term> = distances
            .iter()
            .map(|&distance| self.equal(distance, zero))
            .collect();
        if write.window != root {
            conditions.push(self.is_within(&index, &write.window.sizes));
        }
        Some((self.all(conditions.into_iter().chain([is_in_root])), index))
    }

    /// Whether two addresses are equal. Where the strides of the storage's root are unknown, that is
    /// not linear, but within the root it is whether their indices are.
    pub(super) fn is_same_cell(
        &mut self,
        storage: usize,
        addresses: [Term; 2],
        cell_bytes: u32,
    ) -> Term {
        let by_address = self.eq(addresses[0], addresses[1]);
        let (terms, environment, _) = self.parts();
        let mut strides = environment.storages[storage]
            .root
            .iter()
            .flat_map(|root| &root.strides);
        if strides.all(|&stride| terms.as_constant(stride).is_some()) {
            return by_address;
        }
        let Some(root) = self.root_of(storage, cell_bytes) else {
            return by_address;
        };
        let [Some(first), Some(second)] = addresses.map(|address| {
            let distance = self.difference(address, root.origin.offset);
            self.position_of(distance, &root)
        }) else {
            return by_address;
        };
        let are_within = [&first, &second].map(|position| self.is_within(position, &root.sizes));
        let parts: Vec<Term> = first
            .iter()
            .zip(&second)
            .map(|(&first, &second)| self.equal(first, second))
            .collect();
        let (are_within, by_index) = (self.all(are_within), self.all(parts));
        let is_same = select_term(self, are_within, by_index, by_address);
        self.folded(is_same)
    }

    pub(super) fn root_of(&mut self, storage: usize, cell_bytes: u32) -> Option<Window> {
        let root = self.environment().storages[storage]
            .root
            .clone()
            .filter(|root| root.cell_bytes == cell_bytes)?;
        let block = self.known(root.origin.block)? as usize - 1;
        Some(self.in_storage(&root, block))
    }

    /// When a slice with cells is not all within the root, or does not move forward.
    pub(super) fn leaves_root(&mut self, window: &Window, slice: &Slice, root: &Window) -> Term {
        if window == root {
            return Term::FALSE;
        }
        let (zero, one) = (self.index(0), self.index(1));
        let mut fits = vec![self.is_within(&slice.start, &root.sizes)];
        for (axis, &size) in slice.axes.iter().zip(&window.sizes) {
            if let Some((axis, step)) = *axis {
                let (steps, room) = (
                    self.difference(size, one),
                    self.difference(root.sizes[axis], slice.start[axis]),
                );
                let span = self.product(steps, step);
                fits.push(self.ult(span, room));
                if self.known(step) != Some(1) {
                    let (overflows, moves) = (
                        self.mul_overflows_unsigned(steps, step),
                        self.slt(zero, step),
                    );
                    fits.push(self.unless(moves, overflows));
                }
            }
        }
        let zeros: Indices = window.sizes.iter().map(|_| zero).collect();
        let (has_cells, fits) = (self.is_within(&zeros, &window.sizes), self.all(fits));
        self.unless(has_cells, fits)
    }

    pub(super) fn as_slice(&mut self, window: &Window, root: &Window) -> Option<Slice> {
        let distance = self.difference(window.origin.offset, root.origin.offset);
        let start = self.position_of(distance, root)?;
        let mut axes: Vec<Option<(usize, Term)>> = Vec::new();
        for (&size, &stride) in window.sizes.iter().zip(&window.strides) {
            if self.known(size) == Some(1) {
                axes.push(None);
                continue;
            }
            let steps = self.position_of(stride, root)?;
            let moved: Vec<_> = steps
                .into_iter()
                .enumerate()
                .filter(|&(_, step)| self.known(step) != Some(0))
                .collect();
            let is_new = |axis| axes.iter().flatten().all(|&(other, _)| other != axis);
            match moved[..] {
                [(axis, step)] if is_new(axis) => axes.push(Some((axis, step))),
                _ => return None,
            }
        }
        Some(Slice { start, axes })
    }
}
