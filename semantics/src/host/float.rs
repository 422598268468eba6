//! Kernels for the float primitives, on the host's `f64`.
//!
//! An `f64` has over twice the precision, and far more range, than any narrower format. Rounding a
//! sum, product, quotient or root to it first, and then to that format, is the same as rounding
//! once, provided that both round to nearest-even.

use foldcheck_numbers::{Bits, FloatFormat, NonFinite, Rounding};
use multiversion::multiversion;

use super::{Word, each_lane};
use crate::term::{FloatPrim, Prim};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const BIAS: i32 = f64::MAX_EXP - 1;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

fn word(bits: Bits) -> u64 {
    bits.low_u128() as u64
}

/// What it takes to move a format to and from `f64`.
#[derive(Clone, Copy)]
struct Codec {
    format: FloatFormat,
    sign: u64,
    largest: u64,
    nan: u64,
    /// 0 if there is none.
    infinity: u64,
    /// What a positive and a negative overflow give.
    beyond_range: [u64; 2],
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
            infinity: format.infinity(false).map_or(0, word),
            beyond_range: [false, true].map(|negative| word(format.beyond_range(negative))),
            subnormal_base: power_of_two(format.min_exponent() + shift as i32),
            shift,
            rebias: ((BIAS - format.bias()) as u64) << FRACTION_BITS,
        })
    }

    #[inline(always)]
    fn decode<const N: usize>(&self, words: &[u64; N]) -> [f64; N] {
        let mut out = [0.0; N];
        match self.format {
            FloatFormat::F64 => each_lane(&mut out, |i| f64::from_bits(words[i])),
            FloatFormat::F32 => each_lane(&mut out, |i| f32::from_bits(words[i] as u32).into()),
            _ => decode_narrow(self, words, &mut out),
        }
        out
    }

    /// Rounds to nearest-even.
    #[inline(always)]
    fn encode<const N: usize>(&self, values: &[f64; N], out: &mut [u64; N]) {
        let or_nan = |value: f64, word| if value.is_nan() { self.nan } else { word };
        match self.format {
            FloatFormat::F64 => each_lane(out, |i| or_nan(values[i], values[i].to_bits())),
            FloatFormat::F32 => each_lane(out, |i| {
                or_nan(values[i], (values[i] as f32).to_bits().into())
            }),
            _ => encode_narrow(self, values, out),
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn decode_narrow<const N: usize>(codec: &Codec, words: &[u64; N], out: &mut [f64; N]) {
    let (format, sign) = (codec.format, codec.sign);
    let min_normal = 1 << format.fraction_bits();
    let displaced_zero = format.non_finite() == NonFinite::NegativeZeroIsNan;
    each_lane(out, |i| {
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
        } else if magnitude == codec.infinity {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if words[i] & sign == 0 { value } else { -value }
    });
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn encode_narrow<const N: usize>(codec: &Codec, values: &[f64; N], out: &mut [u64; N]) {
    let min_normal = power_of_two(codec.format.min_exponent());
    let [above, below] = codec.beyond_range;
    let signed_zero = codec.format.has_negative_zero();
    each_lane(out, |i| {
        let (size, negative) = (values[i].abs(), values[i].is_sign_negative());
        let magnitude = if size < min_normal {
            (size + codec.subnormal_base).to_bits() ^ codec.subnormal_base.to_bits()
        } else {
            let bits = size.to_bits().wrapping_sub(codec.rebias);
            let half_or_less = (1 << (codec.shift - 1)) - 1 + (bits >> codec.shift & 1);
            bits.wrapping_add(half_or_less) >> codec.shift
        };
        if size.is_nan() {
            codec.nan
        } else if magnitude > codec.largest {
            if negative { below } else { above }
        } else if negative & (signed_zero | (magnitude != 0)) {
            magnitude | codec.sign
        } else {
            magnitude
        }
    });
}

/// A float primitive that the host computes exactly.
pub struct FloatKernel {
    prim: FloatPrim,
    from: Codec,
    /// The same as `from`, but in a conversion.
    to: Codec,
    argument_width: u32,
    width: u32,
}

impl FloatKernel {
    /// The kernel for a primitive whose first argument and result have these widths, if it has one.
    pub fn new(prim: Prim, argument_width: u32, width: u32) -> Option<FloatKernel> {
        use FloatPrim::*;
        let Prim::Float(prim, format) = prim else {
            return None;
        };
        let is_exact = match prim {
            Add(rounding)
            | Sub(rounding)
            | Mul(rounding)
            | Div(rounding)
            | Convert(_, rounding) => rounding == Rounding::NearestEven,
            // Rounding a fused result twice is not safe.
            Fma(rounding) => {
                rounding == Rounding::NearestEven
                    && matches!(format, FloatFormat::F32 | FloatFormat::F64)
            }
            _ => true,
        };
        if !is_exact || width.max(argument_width) > u64::BITS {
            return None;
        }
        let from = Codec::new(format)?;
        let to = match prim {
            Convert(to, _) => Codec::new(to)?,
            _ => from,
        };
        Some(FloatKernel {
            prim,
            from,
            to,
            argument_width,
            width,
        })
    }

    /// Operands that the primitive does not have are ignored.
    #[inline(always)]
    pub fn run<const N: usize>(&self, operands: &[[u64; N]; 3], out: &mut [u64; N]) {
        use FloatPrim::*;
        let Codec {
            format, sign, nan, ..
        } = self.from;
        let words = &operands[0];
        let mut a = self.from.decode(words);
        match self.prim {
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem => {
                let b = self.from.decode(&operands[1]);
                match self.prim {
                    Add(_) => update(&mut a, |a, i| a + b[i]),
                    Sub(_) => update(&mut a, |a, i| a - b[i]),
                    Mul(_) => update(&mut a, |a, i| a * b[i]),
                    Div(_) => update(&mut a, |a, i| a / b[i]),
                    _ => update(&mut a, |a, i| a % b[i]),
                }
            }
            Fma(_) => {
                let (b, c) = (
                    self.from.decode(&operands[1]),
                    self.from.decode(&operands[2]),
                );
                if format == FloatFormat::F64 {
                    update(&mut a, |a, i| a.mul_add(b[i], c[i]));
                } else {
                    update(&mut a, |a, i| {
                        (a as f32).mul_add(b[i] as f32, c[i] as f32).into()
                    });
                }
            }
            Sqrt => update(&mut a, |a, _| a.sqrt()),
            RoundToIntegral(Rounding::NearestEven) => update(&mut a, |a, _| a.round_ties_even()),
            RoundToIntegral(Rounding::NearestAway) => update(&mut a, |a, _| a.round()),
            RoundToIntegral(Rounding::Downward) => update(&mut a, |a, _| a.floor()),
            RoundToIntegral(Rounding::Upward) => update(&mut a, |a, _| a.ceil()),
            RoundToIntegral(Rounding::TowardZero) => update(&mut a, |a, _| a.trunc()),
            Convert(..) => {}
            FromInteger { signed } => each_lane(&mut a, |i| {
                from_integer(format, signed, self.argument_width, words[i])
            }),
            // The rest need no rounding: they give a condition, an integer or exact bits.
            IsNan => return each_lane(out, |i| a[i].is_nan().into()),
            IsInfinite => return each_lane(out, |i| a[i].is_infinite().into()),
            Canonical => return each_lane(out, |i| if a[i].is_nan() { nan } else { words[i] }),
            Eq | Lt | WithNan => {
                let b = self.from.decode(&operands[1]);
                return match self.prim {
                    Eq => each_lane(out, |i| (a[i] == b[i]).into()),
                    Lt => each_lane(out, |i| (a[i] < b[i]).into()),
                    _ => each_lane(out, |i| {
                        if a[i].is_nan() & b[i].is_nan() {
                            operands[1][i]
                        } else {
                            words[i]
                        }
                    }),
                };
            }
            FitsInteger { signed, width } => {
                let range = integer_range(signed, width);
                return each_lane(out, |i| fits(&range, a[i]).into());
            }
            ToInteger { signed } => {
                let (range, mask) = (integer_range(signed, self.width), u64::mask(self.width));
                let cast = |value: f64| {
                    if signed {
                        value as i64 as u64
                    } else {
                        value as u64
                    }
                };
                return each_lane(out, |i| {
                    if fits(&range, a[i]) {
                        cast(a[i]) & mask
                    } else {
                        0
                    }
                });
            }
            Neg | Abs => {
                let signed_zero = format.has_negative_zero();
                let flip = if self.prim == Neg { sign } else { 0 };
                return each_lane(out, |i| {
                    let has_opposite = signed_zero | (words[i] & !sign != 0);
                    if has_opposite {
                        words[i] & (flip | !sign) ^ flip
                    } else {
                        words[i]
                    }
                });
            }
        }
        self.to.encode(&a, out);
    }
}

#[inline(always)]
fn update<const N: usize>(values: &mut [f64; N], new: impl Fn(f64, usize) -> f64) {
    for (lane, value) in values.iter_mut().enumerate() {
        *value = new(*value, lane);
    }
}

fn from_integer(format: FloatFormat, signed: bool, width: u32, word: u64) -> f64 {
    const SURPLUS: u64 = (1 << (u64::BITS - f64::MANTISSA_DIGITS)) - 1;
    let negative = signed && word >> (width - 1) == 1;
    let extended = word | u64::MAX << (width - 1);
    let mut magnitude = if negative {
        extended.wrapping_neg()
    } else {
        word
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
