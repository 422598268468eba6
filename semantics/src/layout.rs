//! How the values of a type are laid out in lanes.

use foldcheck_numbers::{Bits, FloatFormat};

use crate::datum::{Datum, Lane};
use crate::term::{FloatPrim, Term, Terms};

/// The width of the handle that stands for a value of a type with no model.
const OPAQUE_WIDTH: u32 = 64;

/// The width of the lane that stands for a dynamic shape.
const SHAPE_WIDTH: u32 = 32;

/// What one lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// An integer or index of this width.
    Integer(u32),
    Float(FloatFormat),
    /// The imaginary part above the real part.
    Complex(FloatFormat),
    /// A handle, which ops may pass on but not look into.
    Opaque,
}

/// How many lanes a value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Scalar,
    /// One lane for each element.
    Fixed(usize),
    /// One lane for any one element, of a scalable vector or a shape past the limit on lanes.
    /// Only elementwise ops and splats have a meaning on it.
    Representative,
    /// As `Representative`, then a lane that names the shape, and is 0 if there are no elements.
    Dynamic,
}

/// The lanes of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// How many lanes hold elements.
    pub fn elements(self) -> usize {
        match self.extent {
            Extent::Fixed(count) => count,
            Extent::Scalar | Extent::Representative | Extent::Dynamic => 1,
        }
    }

    /// How many bits those lanes hold together.
    pub fn bits(self) -> usize {
        self.elements() * self.element.width() as usize
    }

    /// Whether every element has a lane of its own.
    pub fn is_exact(self) -> bool {
        matches!(self.extent, Extent::Scalar | Extent::Fixed(_))
    }

    /// What each lane holds, in order.
    pub fn lanes(self) -> impl Iterator<Item = Element> {
        let shape = (self.extent == Extent::Dynamic).then_some(Element::Integer(SHAPE_WIDTH));
        std::iter::repeat_n(self.element, self.elements()).chain(shape)
    }

    /// Any value at all, from a source of unknowns of a given width. Its shape is never poison.
    pub fn unknown(self, mut unknown: impl FnMut(u32) -> Term) -> Datum {
        let lane = |(index, lane): (usize, Element)| Lane {
            bits: unknown(lane.width()),
            poison: if index < self.elements() {
                unknown(1)
            } else {
                Term::FALSE
            },
        };
        self.lanes().enumerate().map(lane).collect()
    }

    /// The value that is poison throughout.
    pub fn poison(self, terms: &mut Terms) -> Datum {
        self.lanes()
            .map(|lane| Lane {
                bits: terms.int(lane.width(), 0),
                poison: Term::TRUE,
            })
            .collect()
    }

    /// When a dynamic shape is anything but the one that counterexamples use, in which all such
    /// values have equal shapes and at least one element.
    pub fn has_unusual_shape(self, terms: &mut Terms, datum: &Datum) -> Term {
        if self.extent != Extent::Dynamic {
            return Term::FALSE;
        }
        let shape = datum.lanes()[1];
        let one = terms.int(SHAPE_WIDTH, 1);
        let other = terms.ne(shape.bits, one);
        terms.or(other, shape.poison)
    }
}
