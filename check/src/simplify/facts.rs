//! What is known of a term's value on every input: some bits, and a range.

use foldcheck_semantics::term::Prim;

use super::range::{Range, as_signed, low_bits};

/// Bits known to be 0, bits known to be 1, and a range that holds the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub zeros: u128,
    pub ones: u128,
    pub range: Range,
}

impl Facts {
    pub fn nothing(width: u32) -> Facts {
        Facts {
            zeros: 0,
            ones: 0,
            range: Range::full(width),
        }
    }

    pub fn exactly(width: u32, value: u128) -> Facts {
        Facts {
            zeros: !value & low_bits(width),
            ones: value,
            range: Range::single(width, value),
        }
    }

    /// Lets the bits and the range sharpen each other. If they contradict, no input gets here and
    /// either will do.
    fn new(zeros: u128, ones: u128, mut range: Range) -> Facts {
        let (width, mask) = (range.width, range.mask());
        let (mut zeros, mut ones) = (zeros & mask, ones & mask);
        if zeros | ones != 0 && zeros & ones == 0 {
            range = range
                .intersect(Range::between(width, ones, !zeros))
                .unwrap_or(range);
        }
        let (min, max) = range.unsigned_bounds();
        let shared_prefix = mask & !low_bits(u128::BITS - (min ^ max).leading_zeros());
        zeros |= !min & shared_prefix;
        ones |= min & shared_prefix;
        Facts { zeros, ones, range }
    }

    fn of_range(range: Range) -> Facts {
        Facts::new(0, 0, range)
    }

    /// The facts of a value that also lies in `range`.
    pub fn within(self, range: Range) -> Facts {
        Facts::new(
            self.zeros,
            self.ones,
            self.range.intersect(range).unwrap_or(range),
        )
    }

    /// The facts of a value of which either may hold.
    pub fn or(self, other: Facts) -> Facts {
        Facts::new(
            self.zeros & other.zeros,
            self.ones & other.ones,
            self.range.hull(other.range),
        )
    }

    /// The only possible value.
    pub fn value(self) -> Option<u128> {
        (self.range.span == 0).then_some(self.range.start)
    }

    /// The bits that may be 1.
    pub fn possible_ones(self) -> u128 {
        !self.zeros & self.range.mask()
    }

    /// Whether the top bit is set, if that is known.
    pub fn is_negative(self) -> Option<bool> {
        let sign = 1 << (self.range.width - 1);
        ((self.zeros | self.ones) & sign != 0).then_some(self.ones & sign != 0)
    }

    pub fn excludes(self, value: u128) -> bool {
        value & self.zeros != 0 || !value & self.ones != 0 || !self.range.contains(value)
    }

    /// The facts of `prim(args)`, `width` bits wide. Only primitives of normal forms are studied.
    pub fn of(prim: Prim, args: &[Facts], width: u32) -> Facts {
        match (prim, args) {
            (Prim::Not, &[a]) => Facts {
                zeros: a.ones,
                ones: a.zeros,
                range: a.range.inverted(),
            },
            (Prim::And, &[a, b]) => {
                let max = a.range.unsigned_bounds().1.min(b.range.unsigned_bounds().1);
                Facts::new(
                    a.zeros | b.zeros,
                    a.ones & b.ones,
                    Range::between(width, 0, max),
                )
            }
            (Prim::Or, &[a, b]) => {
                let min = a.range.unsigned_bounds().0.max(b.range.unsigned_bounds().0);
                Facts::new(
                    a.zeros & b.zeros,
                    a.ones | b.ones,
                    Range::between(width, min, !0),
                )
            }
            (Prim::Xor, &[a, b]) => {
                let (known, value) = ((a.zeros | a.ones) & (b.zeros | b.ones), a.ones ^ b.ones);
                Facts::new(known & !value, known & value, Range::full(width))
            }
            (Prim::Add, &[a, b]) => sum(a, b),
            (Prim::Mul, &[a, b]) => product(a, b),
            (Prim::UDiv, &[a, b]) => Facts::of_range(unsigned_quotient(a.range, b.range)),
            (Prim::URem, &[a, b]) => Facts::of_range(unsigned_remainder(a.range, b.range)),
            (Prim::SDiv, &[a, b]) => Facts::of_range(signed_quotient(a.range, b.range)),
            (Prim::SRem, &[a, b]) => Facts::of_range(signed_remainder(a.range, b.range)),
            (Prim::Shl, &[a, b]) => shifted_left(a, b),
            (Prim::LShr, &[a, b]) => shifted_right(a, b),
            (Prim::AShr, &[a, b]) => shifted_right_signed(a, b),
            (Prim::LeadingZeros | Prim::TrailingZeros | Prim::CountOnes, _) => {
                Facts::of_range(Range::between(width, 0, width.into()))
            }
            (Prim::ZExt, &[a]) => {
                let (min, max) = a.range.unsigned_bounds();
                Facts::new(a.zeros, a.ones, Range::between(width, min, max))
            }
            (Prim::SExt, &[a]) => {
                let (min, max) = a.range.signed_bounds();
                let extend = |bits| as_signed(bits, a.range.width) as u128;
                Facts::new(
                    extend(a.zeros),
                    extend(a.ones),
                    Range::signed(width, min, max),
                )
            }
            (Prim::Extract { low }, &[a]) => {
                // The low bits may carry one more into those kept.
                let span = (a.range.span >> low) + u128::from(low > 0);
                let range = Range::spanning(width, a.range.start >> low, Some(span));
                Facts::new(a.zeros >> low, a.ones >> low, range)
            }
            (Prim::Concat, &[high, low]) => {
                let join = |above: u128, below| above << low.range.width | below;
                let (zeros, ones) = (join(high.zeros, low.zeros), join(high.ones, low.ones));
                Facts::new(zeros, ones, Range::full(width))
            }
            _ => Facts::nothing(width),
        }
    }
}

/// A bit of the sum is known where both operands' bits are, and the carries into it agree in the
/// smallest and the largest sum.
fn sum(a: Facts, b: Facts) -> Facts {
    let (smallest, largest) = (
        a.ones.wrapping_add(b.ones),
        (!a.zeros).wrapping_add(!b.zeros),
    );
    let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(smallest ^ largest);
    Facts::new(known & !smallest, known & smallest, a.range.plus(b.range))
}

fn product(a: Facts, b: Facts) -> Facts {
    let width = a.range.width;
    let range = match b.value() {
        Some(factor) => a.range.scaled(factor),
        None => unsigned_product(a.range, b.range)
            .or_else(|| signed_product(a.range, b.range))
            .unwrap_or(Range::full(width)),
    };
    Facts::new(
        low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones()),
        0,
        range,
    )
}

/// The range of the products, if none overflows as unsigned.
pub fn unsigned_product(a: Range, b: Range) -> Option<Range> {
    let ((a_min, a_max), (b_min, b_max)) = (a.unsigned_bounds(), b.unsigned_bounds());
    let max = a_max.checked_mul(b_max).filter(|&max| max <= a.mask())?;
    Some(Range::between(a.width, a_min * b_min, max))
}

/// The range of the products, if none overflows as signed.
pub fn signed_product(a: Range, b: Range) -> Option<Range> {
    signed_corners(a, b, i128::checked_mul)
}

/// The range of an operation that takes its extremes at the operands' bounds, if those fit.
pub fn signed_corners(a: Range, b: Range, op: fn(i128, i128) -> Option<i128>) -> Option<Range> {
    let ((a_min, a_max), (b_min, b_max)) = (a.signed_bounds(), b.signed_bounds());
    let corners = [
        op(a_min, b_min)?,
        op(a_min, b_max)?,
        op(a_max, b_min)?,
        op(a_max, b_max)?,
    ];
    let (min, max) = (corners.into_iter().min()?, corners.into_iter().max()?);
    let fits = |value: i128| as_signed(value as u128, a.width) == value;
    (fits(min) && fits(max)).then(|| Range::signed(a.width, min, max))
}

fn unsigned_quotient(a: Range, b: Range) -> Range {
    let ((a_min, a_max), (b_min, b_max)) = (a.unsigned_bounds(), b.unsigned_bounds());
    let quotients = Range::between(a.width, a_min / b_max.max(1), a_max / b_min.max(1));
    if b_min == 0 {
        quotients.hull(Range::single(a.width, !0))
    } else {
        quotients
    }
}

fn unsigned_remainder(a: Range, b: Range) -> Range {
    let (a_max, (b_min, b_max)) = (a.unsigned_bounds().1, b.unsigned_bounds());
    Range::between(
        a.width,
        0,
        if b_min == 0 {
            a_max
        } else {
            a_max.min(b_max - 1)
        },
    )
}

fn largest_magnitude(range: Range) -> u128 {
    let (min, max) = range.signed_bounds();
    min.unsigned_abs().max(max.unsigned_abs())
}

fn signed_quotient(a: Range, b: Range) -> Range {
    let (b_min, b_max) = b.signed_bounds();
    let one_sign = b_min > 0 || b_max < 0;
    one_sign
        .then(|| signed_corners(a, b, i128::checked_div))
        .flatten()
        .unwrap_or_else(|| {
            let size = largest_magnitude(a).max(1);
            Range::spanning(a.width, size.wrapping_neg(), size.checked_mul(2))
        })
}

fn signed_remainder(a: Range, b: Range) -> Range {
    let (min, max) = a.signed_bounds();
    let (mut min, mut max) = (min.min(0), max.max(0));
    if !b.contains(0) {
        let size = (largest_magnitude(b) - 1) as i128;
        (min, max) = (min.max(-size), max.min(size));
    }
    Range::signed(a.width, min, max)
}

/// The least and greatest shift amounts, capped at `cap`.
fn amounts(amount: Facts, cap: u32) -> (u32, u32) {
    let (min, max) = amount.range.unsigned_bounds();
    (min.min(cap.into()) as u32, max.min(cap.into()) as u32)
}

fn shifted_left(value: Facts, amount: Facts) -> Facts {
    let width = value.range.width;
    let (least, most) = amounts(amount, width);
    let factors = (most < width).then(|| Range::between(width, 1 << least, 1 << most));
    let range = factors.and_then(|factors| unsigned_product(value.range, factors));
    let zeros = low_bits(value.zeros.trailing_ones() + least);
    Facts::new(zeros, 0, range.unwrap_or(Range::full(width)))
}

fn shifted_right(value: Facts, amount: Facts) -> Facts {
    let width = value.range.width;
    let ((min, max), (least, most)) = (value.range.unsigned_bounds(), amounts(amount, width));
    let shift = |bits: u128, by| bits.checked_shr(by).unwrap_or(0);
    let range = Range::between(width, shift(min, most), shift(max, least));
    if least == most {
        return Facts::new(shift(value.zeros, least), shift(value.ones, least), range);
    }
    Facts::of_range(range)
}

fn shifted_right_signed(value: Facts, amount: Facts) -> Facts {
    let width = value.range.width;
    let ((min, max), (least, most)) = (value.range.signed_bounds(), amounts(amount, width - 1));
    let range = Range::signed(
        width,
        (min >> least).min(min >> most),
        (max >> least).max(max >> most),
    );
    if least == most {
        let shift = |bits| (as_signed(bits, width) >> least) as u128;
        return Facts::new(shift(value.zeros), shift(value.ones), range);
    }
    Facts::of_range(range)
}
