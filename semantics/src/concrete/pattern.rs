//! Rules that give each cell of a block its first value, so that a cell costs nothing until it is read.

use std::fmt;
use std::sync::Arc;

use foldcheck_numbers::{Bits, FloatFormat};

use crate::Element;

/// What the cells of a block hold before anything is stored in them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Poison,
    Splat(Bits),
    /// The elements of a constant.
    Table(Arc<[Bits]>),
    /// Whole numbers from this one up, so that all cells differ.
    Count(i64),
    /// Whole numbers in `low..=high`.
    Random {
        low: i64,
        high: i64,
        seed: u64,
    },
    /// Floats between -4 and 4 that use their whole precision. Integers are as for `Bits`.
    Fractions(u64),
    /// Any bits.
    Bits(u64),
}

impl Pattern {
    /// Constants in order, of which a single one stands for all.
    pub(crate) fn of_constants(constants: &Arc<[Bits]>) -> Pattern {
        match &constants[..] {
            [only] => Pattern::Splat(only.clone()),
            _ => Pattern::Table(Arc::clone(constants)),
        }
    }

    /// The value of the cell at `position`, or `None` for poison.
    pub fn cell(&self, element: Element, position: u64) -> Option<Bits> {
        let number = |element: Element, position| {
            let whole = |value: i64| match element {
                Element::Float(format) => format.convert_from_f64(value as f64).bits,
                _ => Bits::from_i64(element.width(), value),
            };
            match (self, element) {
                (&Pattern::Count(start), Element::Float(format)) => {
                    whole(start.wrapping_add(position as i64) % exact_integers(format))
                }
                (&Pattern::Count(start), _) => whole(start.wrapping_add(position as i64)),
                (&Pattern::Random { low, high, seed }, _) => {
                    let span = high.abs_diff(low).saturating_add(1);
                    whole(low.wrapping_add((scramble(seed, position) % span) as i64))
                }
                (&Pattern::Fractions(seed), Element::Float(format)) => {
                    let unit = scramble(seed, position) as i64 as f64 / i64::MAX as f64;
                    format.convert_from_f64(4.0 * unit).bits
                }
                (&Pattern::Fractions(seed) | &Pattern::Bits(seed), _) => {
                    let words = 0..u64::from(element.width().div_ceil(u64::BITS));
                    let seed = scramble(seed, position);
                    let bytes = words.flat_map(|word| scramble(seed, word).to_le_bytes());
                    Bits::from_le_bytes(element.width(), &Vec::from_iter(bytes))
                }
                (Pattern::Poison | Pattern::Splat(_) | Pattern::Table(_), _) => {
                    unreachable!("they are handled below")
                }
            }
        };
        match (self, element) {
            (Pattern::Poison, _) => None,
            (Pattern::Splat(bits), _) => Some(bits.clone()),
            (Pattern::Table(table), _) => table.get(position as usize).cloned(),
            (_, Element::Complex(format)) => {
                let part = |part| number(Element::Float(format), position.wrapping_mul(2) | part);
                Some(part(1).concat(&part(0)))
            }
            _ => Some(number(element, position)),
        }
    }

    /// Reads what [`Pattern::display`] writes as `name(numbers)`.
    pub(super) fn parse(name: &str, numbers: &[i64]) -> Option<Pattern> {
        Some(match (name, numbers) {
            ("count", &[start]) => Pattern::Count(start),
            ("random", &[low, high, seed]) if low <= high => Pattern::Random {
                low,
                high,
                seed: seed as u64,
            },
            ("fractions", &[seed]) => Pattern::Fractions(seed as u64),
            ("bits", &[seed]) => Pattern::Bits(seed as u64),
            _ => return None,
        })
    }

    pub(super) fn display(&self, element: Element) -> impl fmt::Display {
        fmt::from_fn(move |f| match *self {
            Pattern::Poison => write!(f, "[poison]"),
            Pattern::Splat(ref bits) => write!(f, "[{}]", element.display(Some(bits))),
            Pattern::Table(_) => write!(f, "[...]"),
            Pattern::Count(start) => write!(f, "count({start})"),
            Pattern::Random { low, high, seed } => {
                write!(f, "random({low}, {high}, {})", seed as i64)
            }
            Pattern::Fractions(seed) => write!(f, "fractions({})", seed as i64),
            Pattern::Bits(seed) => write!(f, "bits({})", seed as i64),
        })
    }
}

/// How many whole numbers from 0 up a format holds exactly, but at least two.
fn exact_integers(format: FloatFormat) -> i64 {
    let largest = format.to_f64(&format.largest(false)) as i64;
    largest.clamp(2, 1 << format.precision().clamp(1, 53))
}

/// The number at `position` of a seeded sequence: the SplitMix64 generator, which can start anywhere.
pub(crate) fn scramble(seed: u64, position: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let start = seed.wrapping_mul(0xD1B5_4A32_D192_ED03);
    let mut state = start.wrapping_add(position.wrapping_add(1).wrapping_mul(GOLDEN_RATIO));
    state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}
