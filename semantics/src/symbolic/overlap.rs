//! Whether windows have a cell in common, with each other or with themselves.

use super::OpaqueFunction;
use super::polynomial::Address;
use super::windows::Slice;
use crate::term::Term;
use crate::view::Window;
use crate::{Indices, Step, each_index};

impl Step<'_> {
    /// Whether no two indices of a window are one cell, as far as its constants say. Where they leave
    /// that open, it is what a memref promises.
    pub(super) fn is_one_to_one(&mut self, window: &Window) -> bool {
        let mut dims = Vec::new();
        for (&size, &stride) in window.sizes.iter().zip(&window.strides) {
            let size = self.known(size).unwrap_or(2);
            dims.extend(
                self.known(stride)
                    .filter(|_| size > 1)
                    .map(|stride| (stride.unsigned_abs(), size as u64)),
            );
        }
        dims.sort_unstable();
        let span = dims.into_iter().try_fold(0u64, |span, (stride, size)| {
            (stride > span).then(|| span.saturating_add(stride.saturating_mul(size - 1)))
        });
        span.is_some()
    }

    /// Whether no two indices of a window are one cell, whatever its unknown sizes are.
    pub(super) fn is_surely_one_to_one(&mut self, window: &Window) -> bool {
        let mut dims = Vec::from_iter(
            window
                .sizes
                .iter()
                .copied()
                .zip(window.strides.iter().copied()),
        );
        dims.retain(|&(size, _)| self.known(size) != Some(1));
        let strides = Vec::from_iter(dims.iter().map(|&(_, stride)| stride));
        if let Some(strides) = self.all_known(&strides) {
            let outermost = (0..dims.len()).max_by_key(|&dim| strides[dim].unsigned_abs());
            let is_bounded =
                |dim: usize| Some(dim) == outermost || self.known(dims[dim].0).is_some();
            return (0..dims.len()).all(is_bounded) && self.is_one_to_one(window);
        }
        let mut length = self.index(window.cell_bytes.into());
        dims.into_iter().rev().all(|(size, stride)| {
            let follows = self.normal_address(length) == self.normal_address(stride);
            length = self.product(length, size);
            follows
        })
    }

    pub(crate) fn windows_overlap(&mut self, [first, second]: &[Window; 2]) -> Term {
        let [(firsts, _), (seconds, _)] =
            [first, second].map(|window| self.targets(window.origin.block));
        let mut cases = Vec::new();
        for (&(when, block), &(other_when, other)) in firsts
            .iter()
            .flat_map(|first| seconds.iter().map(move |second| (first, second)))
        {
            let storage = self.environment().blocks[block].storage;
            if storage == self.environment().blocks[other].storage {
                let windows = [
                    self.in_storage(first, block),
                    self.in_storage(second, other),
                ];
                let overlap = self.overlap_in_storage(storage, &windows);
                cases.push(self.all([when, other_when, overlap]));
            }
        }
        let overlap = self.any(cases);
        self.folded(overlap)
    }

    fn overlap_in_storage(&mut self, storage: usize, windows: &[Window; 2]) -> Term {
        if let Some(overlap) = self.overlap_by_fact(windows.each_ref()) {
            return overlap;
        }
        if let [Some(first), Some(second)] =
            windows.each_ref().map(|window| self.addresses_of(window))
            && windows[0].cell_bytes == windows[1].cell_bytes
            && first.iter().chain(&second).all(|address| {
                address.base == first[0].base && address.is_multiple_of(windows[0].cell_bytes)
            })
        {
            let first: rustc_hash::FxHashSet<Address> = first.into_iter().collect();
            return if second.iter().any(|address| first.contains(address)) {
                Term::TRUE
            } else {
                Term::FALSE
            };
        }
        // Both sides get the same answer about the same two windows, in either order.
        let mut described = windows.each_ref().map(|window| {
            let cell_bytes = self.index(window.cell_bytes.into());
            [
                &[window.origin.offset, cell_bytes][..],
                &window.sizes,
                &window.strides,
            ]
            .concat()
        });
        described.sort();
        let function = OpaqueFunction::WindowsOverlap {
            first_rank: described[0].len(),
        };
        let mut overlap = self.unknown_function(function, &described.concat(), 1);
        if let Some(root) = self
            .root_of(storage, windows[0].cell_bytes)
            .filter(|root| root.cell_bytes == windows[1].cell_bytes)
            && let [Some(first), Some(second)] = windows
                .each_ref()
                .map(|window| self.as_slice(window, &root))
        {
            let leaves = [
                self.leaves_root(&windows[0], &first, &root),
                self.leaves_root(&windows[1], &second, &root),
            ];
            let ends = [
                self.last_position(&windows[0], &first),
                self.last_position(&windows[1], &second),
            ];
            let mut gaps = Vec::new();
            for (&end, &start) in ends[0]
                .iter()
                .zip(&second.start)
                .chain(ends[1].iter().zip(&first.start))
            {
                gaps.push(self.ult(end, start));
            }
            let (has_gap, leaves) = (self.any(gaps), self.any(leaves));
            let are_apart = self.unless(has_gap, leaves);
            overlap = self.unless(overlap, are_apart);
        }
        overlap
    }

    fn last_position(&mut self, window: &Window, slice: &Slice) -> Indices {
        let (mut position, one) = (slice.start.clone(), self.index(1));
        for (axis, &size) in slice.axes.iter().zip(&window.sizes) {
            if let Some((axis, step)) = *axis {
                let steps = self.difference(size, one);
                let span = self.product(steps, step);
                position[axis] = self.sum(position[axis], span);
            }
        }
        position
    }

    /// The address of each cell, if the window is taken cell by cell and has some.
    fn addresses_of(&mut self, window: &Window) -> Option<Vec<Address>> {
        let shape = self
            .expanded(&window.sizes)
            .filter(|shape| shape.iter().all(|&size| size > 0))?;
        let address = |index: smallvec::SmallVec<[i64; 4]>| {
            let index = self.indices(&index);
            let offset = self.offset_in(window, &index);
            self.normal_address(offset)
        };
        Some(each_index(&shape).map(address).collect())
    }
}
