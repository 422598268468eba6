//! The float primitives of every format, as circuits.

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term};
use rustc_hash::FxHashMap;

use super::unpacked::Unpacked;
use super::word::Word;

const NEAREST: Rounding = Rounding::NearestEven;

#[derive(Default)]
pub(super) struct Floats<'a> {
    /// When each result is a NaN. That depends only on the kinds of the operands, and the solver
    /// should not have to learn it through a multiplier and a rounding.
    nans: FxHashMap<(Term, FloatFormat), Word<'a>>,
}

impl<'a> Floats<'a> {
    pub fn lower(
        &mut self,
        prim: FloatPrim,
        format: FloatFormat,
        args: &[Word<'a>],
        width: u32,
    ) -> Word<'a> {
        use FloatPrim::*;
        let first = args[0];
        if let FromInteger { signed } = prim {
            return self.pack(from_integer(first, signed), format, NEAREST);
        }
        let (mut a, mut b) = (
            self.unpack(format, first),
            self.unpack(format, args[args.len().min(2) - 1]),
        );
        if matches!(prim, Add(_) | Mul(_) | Fma(_)) && first.term > args[1].term {
            // No solver finds out by itself that these circuits commute.
            (a, b) = (b, a);
        }
        let (exact, rounding) = match prim {
            Add(rounding) => (sum(a, b, rounding), rounding),
            Sub(rounding) => (
                sum(
                    a,
                    Unpacked {
                        negative: !b.negative,
                        ..b
                    },
                    rounding,
                ),
                rounding,
            ),
            Mul(rounding) => (product(a, b), rounding),
            Div(rounding) => (quotient(a, b), rounding),
            Rem => (remainder(a, b, format), NEAREST),
            Fma(rounding) => (
                sum(
                    product(a, b).normalized(),
                    self.unpack(format, args[2]).normalized(),
                    rounding,
                ),
                rounding,
            ),
            Sqrt => (root(a), NEAREST),
            RoundToIntegral(rounding) => (integral(a, rounding), rounding),
            Convert(to, rounding) => return self.pack(a, to, rounding),
            Neg => return negated(format, first),
            Abs => return first.top(1).choose(negated(format, first), first),
            Eq | Lt => return compare(prim, a, b),
            IsNan => return a.nan,
            IsInfinite => return a.infinite & !a.nan,
            ToInteger { signed } => return to_integer(a, signed, width).0,
            FitsInteger { signed, width } => return to_integer(a, signed, width).1,
            Canonical => {
                return format
                    .nan()
                    .map_or(first, |nan| a.nan.choose(first.constant(nan), first));
            }
            WithNan => return self.with_nan((a.nan & b.nan).choose(args[1], first), format, a.nan),
            FromInteger { .. } => unreachable!("its operand is no float"),
        };
        self.pack(exact, format, rounding)
    }

    fn unpack(&self, format: FloatFormat, bits: Word<'a>) -> Unpacked<'a> {
        let value = Unpacked::new(format, bits);
        Unpacked {
            nan: *self.nans.get(&(bits.term, format)).unwrap_or(&value.nan),
            ..value
        }
    }

    fn pack(&mut self, value: Unpacked<'a>, format: FloatFormat, rounding: Rounding) -> Word<'a> {
        let bits = value.pack(format, rounding);
        // In the other formats an overflow is a NaN too, or nothing is.
        if format.has_infinity() {
            self.with_nan(bits, format, value.nan)
        } else {
            bits
        }
    }

    fn with_nan(&mut self, bits: Word<'a>, format: FloatFormat, nan: Word<'a>) -> Word<'a> {
        self.nans.insert((bits.term, format), nan);
        bits
    }
}

fn negated(format: FloatFormat, bits: Word<'_>) -> Word<'_> {
    let magnitude = bits.bits(0, format.width() - 1);
    let flipped = (!bits.top(1)).above(magnitude);
    match (format.has_sign(), format.has_negative_zero()) {
        (false, _) => bits,
        (true, false) => magnitude.is_zero().choose(bits, flipped),
        (true, true) => flipped,
    }
}

fn compare<'a>(prim: FloatPrim, a: Unpacked<'a>, b: Unpacked<'a>) -> Word<'a> {
    let (ordered, zeros) = (!(a.nan | b.nan), a.is_zero() & b.is_zero());
    if prim == FloatPrim::Eq {
        let same = a.negative.equals(b.negative)
            & a.exponent.equals(b.exponent)
            & a.significand.equals(b.significand);
        return ordered & (zeros | same);
    }
    ordered
        & !zeros
        & a.negative
            .choose(!b.negative | b.is_smaller(a), !b.negative & a.is_smaller(b))
}

fn sum<'a>(a: Unpacked<'a>, b: Unpacked<'a>, rounding: Rounding) -> Unpacked<'a> {
    // Three more bits are enough to round as if the smaller operand had lost none.
    let length = a.significand.width().max(b.significand.width()) + 3;
    let (a, b) = (a.lengthened(length), b.lengthened(length));
    let swap = a.is_zero() | (!b.is_zero() & a.is_smaller(b));
    let (large, small) = (b.or_else(swap, a), a.or_else(swap, b));
    let aligned = small
        .significand
        .shift_right_sticky(large.exponent - small.exponent);
    let opposite = a.negative ^ b.negative;
    let significand =
        large.significand.resize(length + 1) + aligned.resize(length + 1).negated_if(opposite);
    let cancelled = opposite & significand.is_zero();
    let finite_sign = cancelled.choose(
        opposite.truth(rounding == Rounding::Downward),
        large.negative,
    );
    Unpacked {
        nan: a.nan | b.nan | (a.infinite & b.infinite & opposite),
        infinite: a.infinite | b.infinite,
        negative: a
            .infinite
            .choose(a.negative, b.infinite.choose(b.negative, finite_sign)),
        exponent: large.exponent + large.exponent.int(1),
        significand,
    }
}

fn product<'a>(a: Unpacked<'a>, b: Unpacked<'a>) -> Unpacked<'a> {
    let length = 2 * a.significand.width();
    Unpacked {
        nan: a.nan | b.nan | (a.infinite & b.is_zero()) | (b.infinite & a.is_zero()),
        infinite: a.infinite | b.infinite,
        negative: a.negative ^ b.negative,
        exponent: a.exponent + b.exponent + a.exponent.int(1),
        significand: a.significand.resize(length) * b.significand.resize(length),
    }
}

/// One step of long division: whether `divisor` goes into `rest`, and what is left.
fn try_subtract<'a>(rest: Word<'a>, divisor: Word<'a>) -> (Word<'a>, Word<'a>) {
    let width = rest.width();
    let difference = rest.resize(width + 1) - divisor.resize(width + 1);
    let fits = !difference.top(1);
    (fits, fits.choose(difference.resize(width), rest))
}

fn quotient<'a>(a: Unpacked<'a>, b: Unpacked<'a>) -> Unpacked<'a> {
    let (dividend, divisor) = (a.normalized(), b.normalized());
    let precision = a.significand.width();
    let (mut digits, mut rest) = (
        a.nan.constant(Bits::zero(0)),
        dividend.significand.resize(precision + 1),
    );
    for _ in 0..precision + 2 {
        let (digit, left) = try_subtract(rest, divisor.significand);
        (digits, rest) = (digits.above(digit), left.resize(precision).padded(1));
    }
    let significand = digits.above(!rest.is_zero());
    Unpacked {
        nan: a.nan | b.nan | (a.infinite & b.infinite) | (a.is_zero() & b.is_zero()),
        infinite: a.infinite | b.is_zero(),
        negative: a.negative ^ b.negative,
        exponent: dividend.exponent - divisor.exponent,
        significand: b.infinite.choose(significand.int(0), significand),
    }
}

/// Raises 2 to the gap between the exponents by repeated squaring, modulo the divisor, since the
/// gap can be thousands of bits.
fn remainder<'a>(a: Unpacked<'a>, b: Unpacked<'a>, format: FloatFormat) -> Unpacked<'a> {
    let (precision, gap) = (format.precision(), a.exponent - b.exponent);
    let wide = |value: Word<'a>| value.resize(2 * precision + 1);
    let reduced = |value: Word<'a>| (value % wide(b.significand)).resize(precision);
    let power = (0..format.exponent_bits())
        .rev()
        .fold(a.significand.int(1), |power, index| {
            let square = wide(power) * wide(power);
            reduced(gap.bit(index).choose(square + square, square))
        });
    let significand = reduced(wide(a.significand) * wide(power));
    let result = a.or_else(
        b.infinite | a.is_smaller(b),
        Unpacked {
            significand,
            exponent: b.exponent,
            ..a
        },
    );
    Unpacked {
        nan: a.nan | b.nan | a.infinite | b.is_zero(),
        ..result
    }
}

fn root(a: Unpacked<'_>) -> Unpacked<'_> {
    let Unpacked {
        significand,
        exponent,
        ..
    } = a.normalized();
    let length = significand.width() + 1;
    let radicand = exponent
        .bit(0)
        .choose(significand.padded(1), significand.resize(length))
        .padded(length);
    let nothing = radicand.constant(Bits::zero(0));
    let (mut digits, mut rest) = (nothing, nothing);
    for pair in (0..length).rev() {
        let trial = digits.above(radicand.constant(Bits::one(2)));
        let (digit, left) = try_subtract(rest.above(radicand.bits(2 * pair, 2)), trial);
        digits = digits.above(digit);
        rest = left.resize(digits.width() + 1);
    }
    Unpacked {
        nan: a.nan | (a.negative & !a.is_zero()),
        exponent: exponent
            .top(exponent.width() - 1)
            .resize_signed(exponent.width()),
        significand: digits.above(!rest.is_zero()),
        ..a
    }
}

fn integral(a: Unpacked<'_>, rounding: Rounding) -> Unpacked<'_> {
    let fraction_bits = a.exponent.int(a.significand.width() - 1) - a.exponent;
    let fraction_bits = fraction_bits
        .top(1)
        .choose(fraction_bits.int(0), fraction_bits);
    Unpacked {
        significand: a.round(
            a.significand.padded(2).shift_right_sticky(fraction_bits),
            rounding,
        ),
        exponent: a.exponent + fraction_bits + a.exponent.int(1),
        ..a
    }
}

/// The width of a signed exponent that can also count `width` bits.
fn counting_width(width: u32) -> u32 {
    (width + 1).ilog2() + 3
}

fn from_integer(integer: Word<'_>, signed: bool) -> Unpacked<'_> {
    let (never, width) = (integer.truth(false), integer.width());
    let negative = if signed { integer.top(1) } else { never };
    let exponent = integer.constant(Bits::from_u64(counting_width(width), (width - 1).into()));
    Unpacked {
        nan: never,
        infinite: never,
        negative,
        exponent,
        significand: integer.negated_if(negative),
    }
}

/// The integer toward zero, or 0 if it does not fit; and whether it fits.
fn to_integer(a: Unpacked<'_>, signed: bool, width: u32) -> (Word<'_>, Word<'_>) {
    let length = a.significand.width().max(width + 1);
    let exponent = a
        .exponent
        .resize_signed(a.exponent.width().max(counting_width(length)) + 1);
    let shift = exponent.int(length - 1) - exponent;
    let magnitude = a
        .lengthened(length + 1)
        .significand
        .shift_right_sticky(shift)
        .top(length);
    let limits = if signed {
        [Bits::signed_min(width), Bits::signed_max(width)]
    } else {
        [Bits::zero(width), Bits::ones(width)]
    };
    let [below, above] = limits.map(|limit| magnitude.constant(limit.zext(length)));
    let fits =
        !(a.nan | a.infinite | shift.top(1) | a.negative.choose(below, above).ult(magnitude));
    let integer = magnitude.resize(width).negated_if(a.negative);
    (fits.choose(integer, integer.int(0)), fits)
}
