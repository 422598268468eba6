//! Where the cells of a tensor or memref are in their storage.

use std::ops::Range;

use smallvec::SmallVec;

/// The position of one cell in a shaped value.
pub type Index = SmallVec<[u64; 4]>;

/// A strided view, in bytes. The cells of a vector element are a further dimension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    /// Where the base pointer points.
    pub base: i64,
    /// Where the cell at index 0 is.
    pub origin: i64,
    pub sizes: Vec<u64>,
    pub strides: Vec<i64>,
}

/// The product of some sizes, or `u64::MAX` if it is more.
pub fn cell_count(sizes: &[u64]) -> u64 {
    sizes
        .iter()
        .fold(1, |count, &size| count.saturating_mul(size))
}

/// The index at `position` in row-major order.
pub(crate) fn nth_index(sizes: &[u64], mut position: u64) -> Index {
    let mut index: Index = sizes.into();
    for size in index.iter_mut().rev() {
        (*size, position) = (position % *size, position / *size);
    }
    index
}

impl Grid {
    pub fn count(&self) -> u64 {
        cell_count(&self.sizes)
    }

    /// Each index, in row-major order.
    pub fn indices(&self) -> impl Iterator<Item = Index> {
        (0..self.count()).map(|position| nth_index(&self.sizes, position))
    }

    /// The first byte of the cell at `index`.
    pub fn offset(&self, index: &[u64]) -> u64 {
        let distances = index.iter().zip(&self.strides);
        let distances = distances.map(|(&index, &stride)| (index as i64).wrapping_mul(stride));
        distances.fold(self.origin, i64::wrapping_add) as u64
    }

    /// The index of the cell that starts at `offset`. One may be missed if dimensions interleave.
    pub fn index_at(&self, offset: u64) -> Option<Index> {
        let mut rest = i128::from(offset) - self.span(0)?.start;
        let mut index: Index = self.sizes.iter().map(|_| 0).collect();
        for dim in self.dims_by_stride().into_iter().rev() {
            let (stride, last) = (self.strides[dim], self.sizes[dim] - 1);
            let steps = rest
                .checked_div(stride.unsigned_abs().into())?
                .clamp(0, last.into());
            rest -= steps * i128::from(stride.unsigned_abs());
            index[dim] = if stride < 0 {
                last - steps as u64
            } else {
                steps as u64
            };
        }
        (rest == 0).then_some(index)
    }

    /// From the first byte of any cell to past the last, for cells of `cell_bytes`. Nothing if
    /// there are no cells.
    pub fn span(&self, cell_bytes: u32) -> Option<Range<i128>> {
        let mut span = i128::from(self.origin)..i128::from(self.origin) + i128::from(cell_bytes);
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            let reach = i128::from(size.checked_sub(1)?).saturating_mul(stride.into());
            span = span.start.saturating_add(reach.min(0))..span.end.saturating_add(reach.max(0));
        }
        Some(span)
    }

    /// Whether each stride steps over all the smaller ones, so that no two indices share a cell.
    pub fn is_nested(&self) -> bool {
        let mut reach = 0u64;
        self.count() == 0
            || self.dims_by_stride().into_iter().all(|dim| {
                let (stride, inner) = (self.strides[dim].unsigned_abs(), reach);
                reach = reach.saturating_add(stride.saturating_mul(self.sizes[dim] - 1));
                stride > inner
            })
    }

    /// The dimensions with several indices, from the smallest stride up.
    fn dims_by_stride(&self) -> Vec<usize> {
        let mut dims = Vec::from_iter((0..self.sizes.len()).filter(|&dim| self.sizes[dim] > 1));
        dims.sort_by_key(|&dim| self.strides[dim].unsigned_abs());
        dims
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_of_a_cell_is_found_from_its_place() {
        let (sizes, strides) = (vec![3, 1, 2], vec![-4, 0, 16]);
        let grid = Grid {
            base: 0,
            origin: 12,
            sizes,
            strides,
        };
        assert!(grid.is_nested());
        assert_eq!(grid.span(4), Some(4..32));
        for index in grid.indices() {
            assert_eq!(grid.index_at(grid.offset(&index)), Some(index));
        }
        assert_eq!(grid.index_at(16), None);
    }
}
