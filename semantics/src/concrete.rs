//! The values that the interpreter works on, and their text.

use foldcheck_numbers::{Bits, Signedness};
use smallvec::SmallVec;

use crate::datum::{Datum, Lane};
use crate::term::{Evaluator, Term, Terms};
use crate::{Element, Extent, Layout};

/// A whole value: the bits of each lane, or `None` for poison.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Concrete(SmallVec<[Option<Bits>; 1]>);

/// Why text is not a value of some type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LiteralError {
    #[error("`{text}`: {reason}")]
    Element { text: String, reason: String },
    #[error("expected a list of {expected} elements in brackets, found {found}")]
    Count { expected: usize, found: usize },
    #[error("the brackets do not match")]
    Brackets,
}

impl FromIterator<Option<Bits>> for Concrete {
    fn from_iter<I: IntoIterator<Item = Option<Bits>>>(lanes: I) -> Concrete {
        Concrete(lanes.into_iter().collect())
    }
}

impl Concrete {
    pub fn lanes(&self) -> &[Option<Bits>] {
        &self.0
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
        self.0.iter().zip(layout.lanes()).map(lane).collect()
    }

    /// Reads what [`Concrete::display`] writes. Also read are unsigned and hexadecimal integers,
    /// nested lists, and a lone `poison` for a whole list.
    pub fn parse(text: &str, layout: Layout) -> Result<Concrete, LiteralError> {
        let text = text.trim();
        let mut lanes: SmallVec<_> = if text == "poison" {
            std::iter::repeat_n(None, layout.elements()).collect()
        } else if layout.extent == Extent::Scalar {
            [parse_lane(text, layout.element)?].into()
        } else {
            let mut elements = list_elements(text)?;
            // As in a dense attribute, one entry stands for all.
            if let [splat] = elements[..] {
                elements.resize(layout.elements(), splat);
            }
            if !text.starts_with('[') || elements.len() != layout.elements() {
                return Err(LiteralError::Count {
                    expected: layout.elements(),
                    found: elements.len(),
                });
            }
            elements
                .iter()
                .map(|text| parse_lane(text, layout.element))
                .collect::<Result<_, _>>()?
        };
        lanes.extend(
            layout
                .lanes()
                .skip(layout.elements())
                .map(|shape| Some(Bits::one(shape.width()))),
        );
        Ok(Concrete(lanes))
    }

    /// Signed decimal, `true` or `false`, a float that reads back to the same bits, `(re, im)`,
    /// `poison`, or a flat list of those. Where one lane stands for all elements, so does the
    /// list's one entry.
    pub fn display(&self, layout: Layout) -> String {
        let lanes: Vec<_> = self.0[..layout.elements()]
            .iter()
            .map(|lane| display_lane(lane.as_ref(), layout.element))
            .collect();
        match layout.extent {
            Extent::Scalar => lanes.concat(),
            _ => format!("[{}]", lanes.join(", ")),
        }
    }
}

fn display_lane(lane: Option<&Bits>, element: Element) -> String {
    let Some(bits) = lane else {
        return "poison".to_owned();
    };
    match element {
        Element::Integer(1) => bits.is_one().to_string(),
        Element::Integer(_) | Element::Opaque => bits.signed().to_string(),
        Element::Float(format) => format.display(bits),
        Element::Complex(format) => {
            let [real, imaginary] =
                [0, format.width()].map(|low| format.display(&bits.extract(low, format.width())));
            format!("({real}, {imaginary})")
        }
    }
}

fn parse_lane(text: &str, element: Element) -> Result<Option<Bits>, LiteralError> {
    let invalid = |reason: &dyn ToString| LiteralError::Element {
        text: text.to_owned(),
        reason: reason.to_string(),
    };
    let bits = match (text, element) {
        ("poison", _) => return Ok(None),
        ("true" | "false", Element::Integer(1)) => Bits::from_bool(text == "true"),
        (_, Element::Integer(_) | Element::Opaque) => {
            Bits::parse(element.width(), text, Signedness::Signless)
                .map_err(|error| invalid(&error))?
        }
        (_, Element::Float(format)) => format.parse(text).map_err(|error| invalid(&error))?,
        (_, Element::Complex(format)) => {
            let parts = text
                .strip_prefix('(')
                .and_then(|text| text.strip_suffix(')')?.split_once(','));
            let (real, imaginary) =
                parts.ok_or_else(|| invalid(&"expected `(real, imaginary)`"))?;
            let part = |text: &str| format.parse(text.trim()).map_err(|error| invalid(&error));
            part(imaginary)?.concat(&part(real)?)
        }
    };
    Ok(Some(bits))
}

/// The entries of a list, in order, however it is nested.
fn list_elements(text: &str) -> Result<Vec<&str>, LiteralError> {
    if text.matches('[').count() != text.matches(']').count() {
        return Err(LiteralError::Brackets);
    }
    let mut in_pair = false;
    let is_separator = |c: char| {
        in_pair = c == '(' || in_pair && c != ')';
        !in_pair && matches!(c, '[' | ']' | ',')
    };
    Ok(text
        .split(is_separator)
        .map(str::trim)
        .filter(|element| !element.is_empty())
        .collect())
}

#[cfg(test)]
mod tests {
    use foldcheck_numbers::FloatFormat;

    use super::*;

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
