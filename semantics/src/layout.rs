//! How the values of a type are laid out in lanes.

use std::sync::{LazyLock, Mutex};

use foldcheck_numbers::{Bits, FloatFormat};
use rustc_hash::FxHashSet;

use crate::datum::{Datum, Lane};
use crate::limits::MAX_RANK;
use crate::term::{FloatPrim, Term, Terms};

/// The width of the handle that stands for a value of a type with no model.
const OPAQUE_WIDTH: u32 = 64;

/// The width of the number of a block.
pub const BLOCK_WIDTH: u32 = 32;

/// The width of the handle for the contents of a shaped value.
pub const CONTENTS_WIDTH: u32 = 32;

/// What one lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// An integer or index of this width.
    Integer(u32),
    Float(FloatFormat),
    /// The imaginary part above the real part.
    Complex(FloatFormat),
    /// A handle, which ops may pass on but not look into.
    Opaque,
}

/// Which lanes a value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Scalar,
    /// A vector with one lane for each element.
    Fixed(usize),
    /// A tensor, or a scalable or large vector: a handle for the contents, then the sizes.
    Rule(Rank),
    /// A memref: the two lanes of a pointer, then the offset, the sizes and the strides.
    Buffer(Rank),
    /// A block, and an offset in bytes that has this width.
    Pointer(u32),
    /// A struct or an array: the lanes of each field.
    Fields(&'static [Layout]),
}

/// The dimensions that a value has lanes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rank {
    dims: u32,
    /// If the type is unranked, a last lane says how many of the dimensions are real.
    pub is_known: bool,
    pub index_width: u32,
}

impl Rank {
    pub fn new(shape: Option<&[i64]>, index_width: u32) -> Rank {
        Rank {
            dims: shape.map_or(MAX_RANK, <[i64]>::len) as u32,
            is_known: shape.is_some(),
            index_width,
        }
    }

    pub fn dims(self) -> usize {
        self.dims as usize
    }

    /// This many lanes for each dimension, these few more, and that of an unknown rank.
    fn lanes(self, per_dim: usize, more: usize) -> impl Iterator<Item = Element> {
        std::iter::repeat_n(
            Element::Integer(self.index_width),
            per_dim * self.dims() + more + usize::from(!self.is_known),
        )
    }
}

/// The lanes of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub element: Element,
    pub extent: Extent,
}

impl Element {
    pub fn width(self) -> u32 {
        match self {
            Element::Integer(width) => width,
            Element::Float(format) => format.width(),
            Element::Complex(format) => 2 * format.width(),
            Element::Opaque => OPAQUE_WIDTH,
        }
    }

    /// The size of its cell in memory.
    pub fn bytes(self) -> u32 {
        self.width().div_ceil(8).next_power_of_two()
    }

    /// Whether a value is a NaN, or a part of it is.
    pub fn has_nan(self, value: &Bits) -> bool {
        match self {
            Element::Integer(_) | Element::Opaque => false,
            Element::Float(format) => format.is_nan(value),
            Element::Complex(format) => [0, format.width()]
                .into_iter()
                .any(|low| format.is_nan(&value.extract(low, format.width()))),
        }
    }

    /// Whether two values are equal once all NaNs count as one.
    pub fn is_same_value(self, first: &Bits, second: &Bits) -> bool {
        match self {
            Element::Integer(_) | Element::Opaque => first == second,
            Element::Float(format) => {
                first == second || format.is_nan(first) && format.is_nan(second)
            }
            Element::Complex(format) => [0, format.width()].into_iter().all(|low| {
                let [first, second] = [first, second].map(|bits| bits.extract(low, format.width()));
                Element::Float(format).is_same_value(&first, &second)
            }),
        }
    }

    /// `bits`, with every NaN in them replaced by the canonical one.
    pub fn canonical(self, terms: &mut Terms, bits: Term) -> Term {
        match self {
            Element::Integer(_) | Element::Opaque => bits,
            Element::Float(format) => terms.float(FloatPrim::Canonical, format, &[bits]),
            Element::Complex(format) => {
                let [real, imaginary] = [0, format.width()].map(|low| {
                    let part = terms.extract(bits, low, format.width());
                    terms.float(FloatPrim::Canonical, format, &[part])
                });
                terms.concat(imaginary, real)
            }
        }
    }
}

impl Layout {
    /// The layout of a struct or an array. Each list of fields is kept once, for as long as the process runs.
    pub fn of_fields(fields: &[Layout]) -> Layout {
        static KEPT: LazyLock<Mutex<FxHashSet<&'static [Layout]>>> = LazyLock::new(Mutex::default);
        let mut kept = KEPT.lock().expect("no lookup panics");
        let fields = kept
            .get(fields)
            .copied()
            .unwrap_or_else(|| fields.to_vec().leak());
        kept.insert(fields);
        Layout {
            element: Element::Opaque,
            extent: Extent::Fields(fields),
        }
    }

    /// How many lanes hold elements.
    pub fn elements(self) -> usize {
        match self.extent {
            Extent::Scalar => 1,
            Extent::Fixed(count) => count,
            _ => 0,
        }
    }

    /// How many bits those lanes hold together.
    pub fn bits(self) -> usize {
        self.elements() * self.element.width() as usize
    }

    /// Whether the value is its elements, each in a lane of its own.
    pub fn is_exact(self) -> bool {
        matches!(self.extent, Extent::Scalar | Extent::Fixed(_))
    }

    /// Whether its lanes are the whole value, so that it refers to no contents and no memory.
    pub fn is_plain(self) -> bool {
        match self.extent {
            Extent::Fields(fields) => fields.iter().all(|field| field.is_plain()),
            _ => self.is_exact(),
        }
    }

    /// What each lane holds, in order.
    pub fn lanes(self) -> impl Iterator<Item = Element> {
        let block = Element::Integer(BLOCK_WIDTH);
        let others: Vec<Element> = match self.extent {
            Extent::Scalar | Extent::Fixed(_) => Vec::new(),
            Extent::Rule(rank) => [Element::Integer(CONTENTS_WIDTH)]
                .into_iter()
                .chain(rank.lanes(1, 0))
                .collect(),
            Extent::Buffer(rank) => [block].into_iter().chain(rank.lanes(2, 2)).collect(),
            Extent::Pointer(width) => vec![block, Element::Integer(width)],
            Extent::Fields(fields) => fields.iter().flat_map(|field| field.lanes()).collect(),
        };
        std::iter::repeat_n(self.element, self.elements()).chain(others)
    }

    /// Any value of a [plain](Layout::is_plain) layout, from a source of unknowns of a given width.
    pub fn unknown(self, mut unknown: impl FnMut(u32) -> Term) -> Datum {
        let lane = |lane: Element| Lane {
            bits: unknown(lane.width()),
            poison: unknown(1),
        };
        self.lanes().map(lane).collect()
    }

    /// The value that is poison throughout.
    pub fn poison(self, terms: &mut Terms) -> Datum {
        self.lanes()
            .map(|lane| Lane::poison(terms, lane.width()))
            .collect()
    }
}
