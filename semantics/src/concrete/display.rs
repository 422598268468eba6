//! Writes values as the text that `parse` reads.

use foldcheck_numbers::Bits;

use super::{Array, Concrete, Given, Grid, Index, Input, InputTypes, Kind, Referent, ValueType};
use crate::limits::MAX_LISTED_CELLS;
use crate::{Element, Extent, Layout};

impl Element {
    /// Signed decimal, `true` or `false`, a float that reads back to the same bits, `(re, im)`, or
    /// `poison`.
    pub fn display(self, lane: Option<&Bits>) -> String {
        let Some(bits) = lane else {
            return "poison".to_owned();
        };
        match self {
            Element::Integer(1) => bits.is_one().to_string(),
            Element::Integer(_) | Element::Opaque => bits.signed().to_string(),
            Element::Float(format) => format.display(bits),
            Element::Complex(format) => {
                let [real, imaginary] = [0, format.width()]
                    .map(|low| format.display(&bits.extract(low, format.width())));
                format!("({real}, {imaginary})")
            }
        }
    }
}

impl Concrete {
    /// A scalar, a flat list for a small vector, a nested list for a tensor or memref, or fields in
    /// braces. A huge list is cut down with `...`.
    pub fn display(&self, layout: Layout) -> String {
        self.display_within(layout, MAX_LISTED_CELLS)
    }

    /// As [`Concrete::display`], with at most about so many cells of each tensor or memref.
    pub fn display_within(&self, layout: Layout, most_cells: u64) -> String {
        let mut start = 0;
        nest_fields(layout, &mut |layout| {
            let lanes = &self.lanes[start..][..layout.lanes().count()];
            let referent = self
                .referents
                .iter()
                .find(|referent| referent.lanes.start == start && !lanes.is_empty());
            start += lanes.len();
            let each = || {
                Vec::from_iter(
                    lanes
                        .iter()
                        .map(|lane| layout.element.display(lane.as_ref())),
                )
            };
            match (layout.extent, referent) {
                (Extent::Scalar, _) => each().concat(),
                (Extent::Fixed(_), _) => format!("[{}]", each().join(", ")),
                (_, Some(referent)) => referent.display(most_cells, None),
                (Extent::Pointer(_), None) if lanes[0].is_some() => "null".to_owned(),
                (_, None) => "poison".to_owned(),
            }
        })
    }
}

impl Referent {
    /// What a buffer holds, or `freed`.
    pub fn display_contents(&self) -> String {
        match self.storage {
            Some(_) => self.display(MAX_LISTED_CELLS, None),
            None => "freed".to_owned(),
        }
    }

    /// The cells as a nested list. If there are more than `most_cells`, only those around `marked`,
    /// or the first, are shown. That cell is written as `*value*`.
    pub fn display(&self, most_cells: u64, marked: Option<&[u64]>) -> String {
        let grid = match &self.grid {
            None => return "poison".to_owned(),
            Some(grid) if self.kind == Kind::Pointer && grid.sizes.is_empty() => {
                return format!("byte {} of block {}", grid.origin, self.block);
            }
            Some(grid) if self.storage.is_none() => {
                return format!("sizes {:?}", grid.sizes);
            }
            Some(grid) => grid,
        };
        nested_list(grid, most_cells, marked, &|index| {
            let text = match self.cell(index) {
                Some(cell) => self.element.display(cell.value().as_ref()),
                None => "?".to_owned(),
            };
            if marked == Some(index) {
                format!("*{text}*")
            } else {
                text
            }
        })
    }
}

/// Puts the text of each leaf of `layout` into the braces of its structs.
fn nest_fields(layout: Layout, leaf: &mut dyn FnMut(Layout) -> String) -> String {
    match layout.extent {
        Extent::Fields(fields) => {
            let fields = Vec::from_iter(fields.iter().map(|&field| nest_fields(field, leaf)));
            format!("{{{}}}", fields.join(", "))
        }
        _ => leaf(layout),
    }
}

fn nested_list(
    grid: &Grid,
    most_cells: u64,
    focus: Option<&[u64]>,
    cell: &dyn Fn(&[u64]) -> String,
) -> String {
    let sizes = &grid.sizes[..];
    match grid.count() {
        0 if sizes.len() == 1 => return "[]".to_owned(),
        0 => return format!("[] sizes {sizes:?}"),
        _ if sizes.is_empty() => return format!("[{}]", cell(&[])),
        _ => {}
    }
    // Of a value that is too large, the last dimension shows up to 8 cells and the next up to 3 rows.
    let shown = |dim: usize| {
        let most = [8, 3].get(sizes.len() - 1 - dim).copied().unwrap_or(1);
        let count = if grid.count() > most_cells {
            sizes[dim].min(most)
        } else {
            sizes[dim]
        };
        let start = focus
            .map_or(0, |focus| focus[dim].saturating_sub(count / 2))
            .min(sizes[dim] - count);
        start..start + count
    };
    let shown = Vec::from_iter((0..sizes.len()).map(shown));
    rows(sizes, &shown, &mut Index::new(), cell)
}

fn rows(
    sizes: &[u64],
    shown: &[std::ops::Range<u64>],
    index: &mut Index,
    cell: &dyn Fn(&[u64]) -> String,
) -> String {
    let Some(range) = shown.get(index.len()) else {
        return cell(index);
    };
    let mut entries = Vec::from_iter((range.start > 0).then(|| "...".to_owned()));
    for row in range.clone() {
        index.push(row);
        entries.push(rows(sizes, shown, index, cell));
        index.pop();
    }
    entries.extend((range.end < sizes[index.len()]).then(|| "...".to_owned()));
    format!("[{}]", entries.join(", "))
}

impl Array {
    fn display(&self, ty: &ValueType) -> String {
        let (grid, element) = (self.grid(ty), ty.element());
        let is_inside = |index: &Index| {
            index.len() == grid.sizes.len()
                && index
                    .iter()
                    .zip(&grid.sizes)
                    .all(|(index, size)| index < size)
        };
        let cells = Vec::from_iter(self.cells.iter().filter(|(index, _)| is_inside(index)));
        let is_list = cells.len() as u64 == grid.count()
            && self.pattern == super::Pattern::Splat(Bits::zero(element.width()));
        let mut words = vec![match grid.count() {
            0 => "[]".to_owned(),
            _ if is_list => nested_list(&grid, u64::MAX, None, &|index| {
                element.display(self.cells[index].as_ref())
            }),
            _ => self.pattern.display(element).to_string(),
        }];
        let needs_sizes = match &ty.shape {
            Some(shape) => {
                shape.contains(&super::Dim::Dynamic)
                    && (!is_list || grid.count() == 0 && shape.len() > 1)
            }
            None => true,
        };
        let (offset, strides) = self.layout(ty);
        let (usual_offset, usual_strides) =
            Array::new(self.sizes.clone(), super::Pattern::Poison).layout(ty);
        words.extend(needs_sizes.then(|| format!("sizes {:?}", self.sizes)));
        words.extend((strides != usual_strides).then(|| format!("strides {strides:?}")));
        words.extend((offset != usual_offset).then(|| format!("offset {offset}")));
        words.extend(self.block.map(|block| format!("block {block}")));
        words.extend((self.base > 0).then(|| format!("base {}", self.base)));
        words.extend((self.capacity > 0).then(|| format!("capacity {}", self.capacity)));
        for (index, value) in cells.into_iter().filter(|_| !is_list) {
            words.push(format!(
                "with {:?} = {}",
                &index[..],
                element.display(value.as_ref())
            ));
        }
        words.join(" ")
    }
}

impl Given {
    fn display(&self, ty: &ValueType) -> Option<String> {
        match self {
            Given::Lanes(value) => Some(value.display(ty.layout)),
            Given::Array(array) => Some(array.display(ty)),
            Given::Initial => None,
        }
    }
}

impl Input {
    /// A text for each of [`InputTypes::values`], then the settings that are not the usual ones.
    /// Nothing is cut down, since a huge array is written as its pattern.
    pub fn texts(&self, types: &InputTypes) -> Vec<String> {
        let mut leaves = self
            .leaves
            .iter()
            .zip(&types.leaves)
            .map(|(given, ty)| given.display(ty));
        let value = |ty: &ValueType| {
            nest_fields(ty.layout, &mut |_| {
                leaves.next().flatten().unwrap_or_default()
            })
        };
        let mut texts = Vec::from_iter(types.values.iter().map(value));
        let globals = types.globals.iter().zip(leaves);
        texts.extend(globals.filter_map(|(name, text)| Some(format!("@{name}={}", text?))));
        texts.extend((self.vscale != 1).then(|| format!("vscale={}", self.vscale)));
        texts.extend(self.events.map(|seed| format!("events={seed}")));
        texts
    }
}
