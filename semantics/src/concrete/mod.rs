//! The values that the interpreter works on, and their text.

mod display;
mod grid;
mod input;
mod pages;
mod parse;
mod pattern;
mod storage;
mod value_type;

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use crate::datum::{Datum, Lane};
use crate::term::{Evaluator, Term, Terms};
use crate::{Element, Layout};
pub use grid::{Grid, Index, cell_count};
pub use input::{Array, Given, Input, InputTypes, Values};
pub use parse::{InputError, LiteralError};
pub use pattern::Pattern;
pub(crate) use pattern::scramble;
pub use storage::{Storage, Stored};
pub use value_type::{Dim, ValueType};

/// A whole value: the bits of each lane, or `None` for poison, and the cells that some lanes refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Concrete {
    lanes: SmallVec<[Option<Bits>; 1]>,
    referents: Vec<Referent>,
}

/// A kind of value whose cells are not in its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A tensor, or a vector that is scalable or large.
    Tensor,
    Buffer,
    Pointer,
}

/// The cells of a tensor or memref, or the block of a pointer.
#[derive(Clone, Debug, Eq)]
pub struct Referent {
    /// The lanes that describe it.
    pub lanes: Range<usize>,
    pub kind: Kind,
    pub element: Element,
    /// The [number](crate::Escaped::number) of its block, in a value that a run gave.
    pub block: u64,
    /// Absent if the shape is poison.
    pub grid: Option<Grid>,
    /// Arguments that share this share a block. A trace leaves it out, except for small tensors.
    pub storage: Option<Arc<Storage>>,
}

impl Referent {
    /// The cell at `index`. Nothing if it is outside the storage, or holds another kind of value.
    pub fn cell(&self, index: &[u64]) -> Option<Stored> {
        let (offset, storage) = (self.grid.as_ref()?.offset(index), self.storage.as_ref()?);
        let bytes = self.element.bytes();
        let is_inside = offset.checked_add(bytes.into())? <= storage.size();
        is_inside.then(|| storage.read(offset, bytes, self.element.width()))?
    }
}

/// Cells are equal by what they hold, however they came to hold it.
impl PartialEq for Referent {
    fn eq(&self, other: &Referent) -> bool {
        let mut indices = self.grid.iter().flat_map(Grid::indices);
        let value = |referent: &Referent, index: &Index| referent.cell(index).map(Stored::value);
        (&self.lanes, self.kind, self.element, self.block, &self.grid)
            == (
                &other.lanes,
                other.kind,
                other.element,
                other.block,
                &other.grid,
            )
            && (self.storage == other.storage
                || indices.all(|index| value(self, &index) == value(other, &index)))
    }
}

impl Hash for Concrete {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.lanes.hash(state);
    }
}

impl FromIterator<Option<Bits>> for Concrete {
    fn from_iter<I: IntoIterator<Item = Option<Bits>>>(lanes: I) -> Concrete {
        Concrete {
            lanes: lanes.into_iter().collect(),
            referents: Vec::new(),
        }
    }
}

impl Concrete {
    pub fn lanes(&self) -> &[Option<Bits>] {
        &self.lanes
    }

    /// The tensors, memrefs and pointers in it, in the order of their lanes.
    pub fn referents(&self) -> &[Referent] {
        &self.referents
    }

    pub(crate) fn add_referent(&mut self, referent: Referent) {
        // The handle of a tensor means nothing outside its run.
        if let (Kind::Tensor, Some(handle)) = (referent.kind, &mut self.lanes[referent.lanes.start])
        {
            *handle = Bits::zero(handle.width());
        }
        self.referents.push(referent);
    }

    /// The struct of some fields.
    pub(crate) fn join(fields: impl Iterator<Item = Concrete>) -> Concrete {
        let mut whole = Concrete::default();
        for field in fields {
            let start = whole.lanes.len();
            whole
                .referents
                .extend(field.referents.into_iter().map(|referent| Referent {
                    lanes: referent.lanes.start + start..referent.lanes.end + start,
                    ..referent
                }));
            whole.lanes.extend(field.lanes);
        }
        whole
    }

    /// The value that `datum` has under an assignment.
    pub fn evaluate(datum: &Datum, terms: &Terms, evaluator: &mut Evaluator<'_>) -> Concrete {
        let lane = |lane: &Lane| {
            (!evaluator.holds(terms, lane.poison)).then(|| evaluator.value(terms, lane.bits))
        };
        datum.lanes().iter().map(lane).collect()
    }

    /// The value as constant terms.
    pub fn to_datum(&self, layout: Layout, terms: &mut Terms) -> Datum {
        let lane = |(bits, element): (&Option<Bits>, Element)| match bits {
            Some(bits) => Lane::defined(terms.constant(bits.clone())),
            None => Lane {
                bits: terms.int(element.width(), 0),
                poison: Term::TRUE,
            },
        };
        self.lanes.iter().zip(layout.lanes()).map(lane).collect()
    }
}

#[cfg(test)]
mod tests {
    use foldcheck_numbers::FloatFormat;

    use super::*;
    use crate::Extent;

    fn list(element: Element, count: usize) -> Layout {
        Layout {
            element,
            extent: Extent::Fixed(count),
        }
    }

    #[test]
    fn text_reads_back_as_it_is_written() {
        let cases = [
            ("[-128, poison, 127]", list(Element::Integer(8), 3)),
            ("[true, false]", list(Element::Integer(1), 2)),
            (
                "[-0.0, inf, 0xFE01]",
                list(Element::Float(FloatFormat::F16), 3),
            ),
            (
                "[(1.5, -2.0), poison]",
                list(Element::Complex(FloatFormat::F32), 2),
            ),
            ("[]", list(Element::Integer(8), 0)),
        ];
        for (text, layout) in cases {
            assert_eq!(Concrete::parse(text, layout).unwrap().display(layout), text);
        }
    }

    #[test]
    fn a_list_must_have_its_length_and_its_brackets() {
        let layout = list(Element::Integer(8), 2);
        let (expected, found) = (2, 3);
        assert_eq!(
            Concrete::parse("[1, 2, 3]", layout),
            Err(LiteralError::Count { expected, found })
        );
        assert_eq!(
            Concrete::parse("[[1, 2]", layout),
            Err(LiteralError::Brackets)
        );
        assert_eq!(
            Concrete::parse("[[1], [255]]", layout)
                .unwrap()
                .display(layout),
            "[1, -1]"
        );
    }
}
