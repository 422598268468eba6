//! Finding one segment of a list from the sizes of all its segments.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldcheck_numbers::Bits;
use rustc_hash::FxHashMap;

use crate::{AttrKind, Attribute, Context, NamedAttr, OPERAND_SEGMENT_SIZES, Type};

/// Up to here, adding the sizes again is quicker than looking up their sums.
const FEW_SEGMENTS: usize = 16;

/// Where each segment ends, for the long arrays of sizes that have been asked about.
pub(crate) type SegmentEnds = Mutex<FxHashMap<Attribute, Vec<usize>>>;

/// The running totals, up to the first size that is negative.
fn ends(sizes: &[Bits]) -> impl Iterator<Item = usize> {
    sizes.iter().scan(0, |end: &mut usize, size| {
        *end = end.checked_add(size.to_i64()?.try_into().ok()?)?;
        Some(*end)
    })
}

impl Context {
    /// The attribute that gives the size of each group of operands.
    pub fn operand_segments(&self, sizes: &[i64]) -> NamedAttr {
        self.named(OPERAND_SEGMENT_SIZES, self.int_array_attr(Type::I32, sizes))
    }

    /// The positions in segment `index` of a list that the dense array `sizes` divides. It takes
    /// constant time, however many segments there are.
    pub fn segment(&self, sizes: Attribute, index: usize) -> Option<Range<usize>> {
        let AttrKind::DenseArray { values, .. } = self.attr_kind(sizes) else {
            return None;
        };
        let end = if index < FEW_SEGMENTS {
            ends(values).nth(index)?
        } else {
            let mut known = self
                .segment_ends
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            *known
                .entry(sizes)
                .or_insert_with(|| ends(values).collect())
                .get(index)?
        };
        Some(end - values[index].to_i64()? as usize..end)
    }
}
