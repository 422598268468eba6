//! Loops over the lanes for the float primitives, on the host's `f64`.
//!
//! An `f64` has over twice the precision, and far more range, than any narrower format. Rounding a
//! sum, product, quotient or root to it first, and then to that format, is the same as rounding
//! once, provided that both round to nearest-even.

use foldcheck_numbers::{Bits, FloatFormat, NonFinite, Rounding};
use multiversion::multiversion;

use super::LANES;
use super::registers::{Register, Registers, each_lane};
use crate::term::FloatPrim;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const BIAS: i32 = f64::MAX_EXP - 1;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

/// What it takes to move a format to and from `f64`.
struct Codec {
    format: FloatFormat,
    sign: u64,
    largest: u64,
    nan: u64,
    /// Adding this to a subnormal rounds it, and leaves its encoding in the low bits.
    subnormal_base: f64,
    /// How many more fraction bits an `f64` has.
    shift: u32,
    /// The difference of the biases, in the exponent field of an `f64`.
    rebias: u64,
}

impl Codec {
    fn new(format: FloatFormat) -> Option<Codec> {
        if format.width() > u64::BITS || !format.has_zero() {
            return None;
        }
        let shift = FRACTION_BITS - format.fraction_bits();
        Some(Codec {
            format,
            sign: 1 << (format.width() - 1),
            largest: word(format.largest(false)),
            nan: format.nan().map_or(0, word),
            subnormal_base: power_of_two(format.min_exponent() + shift as i32),
            shift,
            rebias: ((BIAS - format.bias()) as u64) << FRACTION_BITS,
        })
    }
}

fn word(bits: Bits) -> u64 {
    bits.low_u128() as u64
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn decode(codec: &Codec, registers: &Registers, register: Register) -> [f64; LANES] {
    let (format, sign) = (codec.format, codec.sign);
    let mut out = [0.0; LANES];
    match format {
        FloatFormat::F64 => {
            let words = registers.lanes::<u64>(register);
            each_lane(&mut out, |i| f64::from_bits(words[i]));
        }
        FloatFormat::F32 => {
            let words = registers.lanes::<u32>(register);
            each_lane(&mut out, |i| f32::from_bits(words[i]).into());
        }
        _ => {
            let words = registers.load_words(register);
            let min_normal = 1 << format.fraction_bits();
            let infinity = format.infinity(false).map_or(0, word);
            let displaced_zero = format.non_finite() == NonFinite::NegativeZeroIsNan;
            each_lane(&mut out, |i| {
                let magnitude = words[i] & !sign;
                let base = codec.subnormal_base;
                let value = if magnitude < min_normal {
                    let is_nan = displaced_zero & (words[i] == sign);
                    if is_nan {
                        f64::NAN
                    } else {
                        f64::from_bits(base.to_bits() | magnitude) - base
                    }
                } else if magnitude <= codec.largest {
                    f64::from_bits((magnitude << codec.shift).wrapping_add(codec.rebias))
                } else if magnitude == infinity {
                    f64::INFINITY
                } else {
                    f64::NAN
                };
                if words[i] & sign == 0 { value } else { -value }
            });
        }
    }
    out
}

/// Rounds to nearest-even.
#[multiversion(targets("x86_64+avx2+fma"))]
fn encode(codec: &Codec, values: &[f64; LANES], registers: &mut Registers, result: Register) {
    let (format, nan) = (codec.format, codec.nan);
    match format {
        FloatFormat::F64 => each_lane(registers.lanes_mut(result), |i| {
            if values[i].is_nan() {
                nan
            } else {
                values[i].to_bits()
            }
        }),
        FloatFormat::F32 => each_lane(registers.lanes_mut(result), |i| {
            if values[i].is_nan() {
                nan as u32
            } else {
                (values[i] as f32).to_bits()
            }
        }),
        _ => {
            let min_normal = power_of_two(format.min_exponent());
            let [above, below] = [false, true].map(|negative| word(format.beyond_range(negative)));
            let signed_zero = format.has_negative_zero();
            let mut words = [0; LANES];
            each_lane(&mut words, |i| {
                let (size, negative) = (values[i].abs(), values[i].is_sign_negative());
                let magnitude = if size < min_normal {
                    (size + codec.subnormal_base).to_bits() ^ codec.subnormal_base.to_bits()
                } else {
                    let bits = size.to_bits().wrapping_sub(codec.rebias);
                    let half_or_less = (1 << (codec.shift - 1)) - 1 + (bits >> codec.shift & 1);
                    bits.wrapping_add(half_or_less) >> codec.shift
                };
                if size.is_nan() {
                    nan
                } else if magnitude > codec.largest {
                    if negative { below } else { above }
                } else if negative & (signed_zero | (magnitude != 0)) {
                    magnitude | codec.sign
                } else {
                    magnitude
                }
            });
            registers.store_words(result, &words);
        }
    }
}

/// Runs one step, or gives `None` if the host cannot compute it exactly.
pub(super) fn run(
    registers: &mut Registers,
    prim: FloatPrim,
    format: FloatFormat,
    result: Register,
    args: &[Register],
) -> Option<()> {
    use FloatPrim::*;
    let codec = Codec::new(format)?;
    if result.width.max(args[0].width) > u64::BITS {
        return None;
    }
    let operand = |index: usize| decode(&codec, registers, args[index]);
    let mut target = None;
    let values = match prim {
        Add(rounding) | Sub(rounding) | Mul(rounding) | Div(rounding) | Convert(_, rounding)
            if rounding != Rounding::NearestEven =>
        {
            return None;
        }
        Add(_) | Sub(_) | Mul(_) | Div(_) | Rem => binary(prim, &operand(0), &operand(1)),
        Sqrt | RoundToIntegral(_) => unary(prim, &operand(0)),
        Fma => fused(format, &operand(0), &operand(1), &operand(2))?,
        Convert(to, _) => {
            target = Some(Codec::new(to)?);
            operand(0)
        }
        FromInteger { signed } => from_integer(
            format,
            signed,
            args[0].width,
            &registers.load_words(args[0]),
        ),
        _ => {
            let words = inspect(&codec, prim, registers, args, result.width);
            registers.store_words(result, &words);
            return Some(());
        }
    };
    encode(
        target.as_ref().unwrap_or(&codec),
        &values,
        registers,
        result,
    );
    Some(())
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn binary(prim: FloatPrim, a: &[f64; LANES], b: &[f64; LANES]) -> [f64; LANES] {
    let mut out = [0.0; LANES];
    match prim {
        FloatPrim::Add(_) => each_lane(&mut out, |i| a[i] + b[i]),
        FloatPrim::Sub(_) => each_lane(&mut out, |i| a[i] - b[i]),
        FloatPrim::Mul(_) => each_lane(&mut out, |i| a[i] * b[i]),
        FloatPrim::Div(_) => each_lane(&mut out, |i| a[i] / b[i]),
        FloatPrim::Rem => each_lane(&mut out, |i| a[i] % b[i]),
        _ => unreachable!("{prim:?} is not binary arithmetic"),
    }
    out
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn unary(prim: FloatPrim, a: &[f64; LANES]) -> [f64; LANES] {
    let mut out = [0.0; LANES];
    match prim {
        FloatPrim::Sqrt => each_lane(&mut out, |i| a[i].sqrt()),
        FloatPrim::RoundToIntegral(rounding) => match rounding {
            Rounding::NearestEven => each_lane(&mut out, |i| a[i].round_ties_even()),
            Rounding::NearestAway => each_lane(&mut out, |i| a[i].round()),
            Rounding::Downward => each_lane(&mut out, |i| a[i].floor()),
            Rounding::Upward => each_lane(&mut out, |i| a[i].ceil()),
            Rounding::TowardZero => each_lane(&mut out, |i| a[i].trunc()),
        },
        _ => unreachable!("{prim:?} is not unary arithmetic"),
    }
    out
}

/// Rounding a fused result twice is not safe, so this serves only the host's own formats.
#[multiversion(targets("x86_64+avx2+fma"))]
fn fused(
    format: FloatFormat,
    a: &[f64; LANES],
    b: &[f64; LANES],
    c: &[f64; LANES],
) -> Option<[f64; LANES]> {
    let mut out = [0.0; LANES];
    match format {
        FloatFormat::F64 => each_lane(&mut out, |i| a[i].mul_add(b[i], c[i])),
        FloatFormat::F32 => each_lane(&mut out, |i| {
            (a[i] as f32).mul_add(b[i] as f32, c[i] as f32).into()
        }),
        _ => return None,
    }
    Some(out)
}

fn from_integer(
    format: FloatFormat,
    signed: bool,
    width: u32,
    words: &[u64; LANES],
) -> [f64; LANES] {
    const SURPLUS: u64 = (1 << (u64::BITS - f64::MANTISSA_DIGITS)) - 1;
    let mut out = [0.0; LANES];
    each_lane(&mut out, |i| {
        let negative = signed && words[i] >> (width - 1) == 1;
        let extended = words[i] | u64::MAX << (width - 1);
        let mut magnitude = if negative {
            extended.wrapping_neg()
        } else {
            words[i]
        };
        if format != FloatFormat::F64 && magnitude >> f64::MANTISSA_DIGITS != 0 {
            // A sticky bit in place of those that `f64` would round away avoids rounding twice.
            magnitude = (magnitude | ((magnitude & SURPLUS) + SURPLUS)) & !SURPLUS;
        }
        if negative {
            -(magnitude as f64)
        } else {
            magnitude as f64
        }
    });
    out
}

/// The primitives that need no rounding: they give a condition, an integer or exact bits.
#[multiversion(targets("x86_64+avx2+fma"))]
fn inspect(
    codec: &Codec,
    prim: FloatPrim,
    registers: &Registers,
    args: &[Register],
    width: u32,
) -> [u64; LANES] {
    use FloatPrim::*;
    let (a, sign) = (decode(codec, registers, args[0]), codec.sign);
    let mut out = [0; LANES];
    match prim {
        IsNan => each_lane(&mut out, |i| a[i].is_nan().into()),
        IsInfinite => each_lane(&mut out, |i| a[i].is_infinite().into()),
        Eq | Lt => {
            let b = decode(codec, registers, args[1]);
            let equality = prim == Eq;
            each_lane(&mut out, |i| {
                if equality { a[i] == b[i] } else { a[i] < b[i] }.into()
            });
        }
        FitsInteger { signed, width } => {
            let range = integer_range(signed, width);
            each_lane(&mut out, |i| fits(&range, a[i]).into());
        }
        ToInteger { signed } => {
            let range = integer_range(signed, width);
            let cast = |value: f64| {
                if signed {
                    value as i64 as u64
                } else {
                    value as u64
                }
            };
            each_lane(
                &mut out,
                |i| if fits(&range, a[i]) { cast(a[i]) } else { 0 },
            );
        }
        Neg | Abs => {
            let (words, signed_zero) = (
                registers.load_words(args[0]),
                codec.format.has_negative_zero(),
            );
            let flip = if prim == Neg { sign } else { 0 };
            each_lane(&mut out, |i| {
                let has_opposite = signed_zero | (words[i] & !sign != 0);
                if has_opposite {
                    words[i] & (flip | !sign) ^ flip
                } else {
                    words[i]
                }
            });
        }
        Canonical => {
            let words = registers.load_words(args[0]);
            each_lane(
                &mut out,
                |i| if a[i].is_nan() { codec.nan } else { words[i] },
            );
        }
        WithNan => {
            let b = decode(codec, registers, args[1]);
            let (words, others) = (registers.load_words(args[0]), registers.load_words(args[1]));
            each_lane(&mut out, |i| {
                if a[i].is_nan() & b[i].is_nan() {
                    others[i]
                } else {
                    words[i]
                }
            });
        }
        _ => unreachable!("{prim:?} rounds"),
    }
    out
}

/// The integers of a width. An end past the range of `f64` is infinite.
fn integer_range(signed: bool, width: u32) -> std::ops::Range<f64> {
    let signed = signed && width > 0;
    let end = power_of_two((width - u32::from(signed)).min(f64::MAX_EXP as u32) as i32);
    (if signed { -end } else { 0.0 })..end
}

#[inline(always)]
fn fits(range: &std::ops::Range<f64>, value: f64) -> bool {
    value.is_finite() & range.contains(&value.trunc())
}
