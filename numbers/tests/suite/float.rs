//! The soft float against LLVM's, against the host's, and against a search of each small format.

use foldcheck_numbers::{Bits, FloatFormat, Rounded, Rounding};
use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::{Floats, check};

struct IeeeLayout<const WIDTH: usize, const EXPONENT: usize>;

impl<const WIDTH: usize, const EXPONENT: usize> Semantics for IeeeLayout<WIDTH, EXPONENT> {
    const BITS: usize = WIDTH;
    const EXP_BITS: usize = EXPONENT;
}

fn matches_llvm<F>(Floats(format, [a, b, c], rounding): &Floats)
where
    F: Float + FloatConvert<ieee::Half>,
{
    let (format, rounding) = (*format, *rounding);
    let round = match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::Downward => Round::TowardNegative,
        Rounding::Upward => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::NearestAway => Round::NearestTiesToAway,
    };
    fn same<T: Float>(what: &str, format: FloatFormat, ours: Rounded, theirs: StatusAnd<T>) {
        if theirs.value.is_nan() {
            return assert_eq!(Some(ours.bits), format.nan(), "{what}");
        }
        let expected = Bits::from_u128(format.width(), theirs.value.to_bits());
        // LLVM passes a pseudo-denormal `f80` through; we give the usual pattern of that number.
        let expected = format
            .convert(&expected, format, Rounding::NearestEven)
            .bits;
        assert_eq!(
            (ours.bits, ours.inexact),
            (expected, theirs.status.contains(Status::INEXACT)),
            "{what}"
        );
    }
    let [x, y, z] = [a, b, c].map(|bits| F::from_bits(bits.low_u128()));
    same("add", format, format.add(a, b, rounding), x.add_r(y, round));
    same("sub", format, format.sub(a, b, rounding), x.sub_r(y, round));
    same("mul", format, format.mul(a, b, rounding), x.mul_r(y, round));
    same("div", format, format.div(a, b, rounding), x.div_r(y, round));
    same("fmod", format, format.fmod(a, b), x.c_fmod(y));
    assert_eq!(format.compare(a, b), x.partial_cmp(&y));
    let half: StatusAnd<ieee::Half> = x.convert_r(round, &mut false);
    same(
        "convert",
        FloatFormat::F16,
        format.convert(a, FloatFormat::F16, rounding),
        half,
    );
    let integer = c.resize_signed(128);
    let converted = F::from_i128_r(integer.to_i128().unwrap(), round);
    same(
        "from integer",
        format,
        format.convert_from_int(&integer, true, rounding),
        converted,
    );
    let (ours, theirs) = (
        format.to_int(a, 9, true, rounding),
        x.to_i128_r(9, round, &mut false),
    );
    let fits = !theirs.status.contains(Status::INVALID_OP);
    assert_eq!(
        ours.bits.to_i128().filter(|_| !ours.unrepresentable),
        fits.then_some(theirs.value)
    );
    same(
        "fma",
        format,
        format.fma(a, b, c, rounding),
        x.mul_add_r(y, z, round),
    );
    same(
        "integral",
        format,
        format.round_to_integral(a, rounding),
        x.round_to_integral(round),
    );
}

#[test]
fn arithmetic_matches_llvm() {
    fn law(floats: Floats) {
        match floats.0 {
            FloatFormat::F16 => matches_llvm::<ieee::Half>(&floats),
            FloatFormat::BF16 => matches_llvm::<ieee::BFloat>(&floats),
            FloatFormat::F32 => matches_llvm::<ieee::Single>(&floats),
            FloatFormat::F64 => matches_llvm::<ieee::Double>(&floats),
            FloatFormat::F80 => matches_llvm::<ieee::X87DoubleExtended>(&floats),
            FloatFormat::F128 => matches_llvm::<ieee::Quad>(&floats),
            FloatFormat::TF32 => matches_llvm::<IeeeFloat<IeeeLayout<19, 8>>>(&floats),
            FloatFormat::F8E5M2 => matches_llvm::<ieee::Float8E5M2>(&floats),
            // Here the Rust port of LLVM's code forgets the sign when it overflows up or down.
            FloatFormat::F8E4M3FN if !matches!(floats.2, Rounding::Upward | Rounding::Downward) => {
                matches_llvm::<ieee::Float8E4M3FN>(&floats)
            }
            _ => {}
        }
    }
    check(60_000, law as fn(Floats));
}

#[test]
fn roots_and_fused_products_match_the_host() {
    fn law(Floats(format, values, _): Floats) {
        let [x, y, z] = values.map(|bits| format.to_f64(&bits));
        let double = FloatFormat::F64;
        let [a, b, c] = [x, y, z].map(|value| double.convert_from_f64(value).bits);
        assert_eq!(
            double.sqrt(&a, Rounding::NearestEven).bits,
            double.convert_from_f64(x.sqrt()).bits
        );
        assert_eq!(
            double.fma(&a, &b, &c, Rounding::NearestEven).bits,
            double.convert_from_f64(x.mul_add(y, z)).bits
        );
    }
    check(20_000, law as fn(Floats));
}

#[test]
fn directed_roots_bracket_the_operand() {
    fn law(Floats(format, [a, ..], _): Floats) {
        let [below, above] =
            [Rounding::Downward, Rounding::Upward].map(|rounding| format.sqrt(&a, rounding));
        if format.is_nan(&below.bits) || below.unrepresentable {
            return;
        }
        let square = |root: &Rounded, rounding| format.mul(&root.bits, &root.bits, rounding).bits;
        assert!(
            format
                .compare(&square(&below, Rounding::Upward), &a)
                .unwrap()
                .is_le()
        );
        assert!(
            format
                .compare(&square(&above, Rounding::Downward), &a)
                .unwrap()
                .is_ge()
        );
        assert_eq!(below.inexact, below.bits != above.bits);
    }
    check(20_000, law as fn(Floats));
}

/// The published ranges, which pin down the bias and the special values of each small format.
const SMALL_FORMATS: [(FloatFormat, f64, i32, usize); 11] = [
    // The format, its largest value, the exponent of its smallest, and how many NaNs it has.
    (FloatFormat::F8E5M2, 57344.0, -16, 6),
    (FloatFormat::F8E4M3, 240.0, -9, 14),
    (FloatFormat::F8E3M4, 15.5, -6, 30),
    (FloatFormat::F8E4M3FN, 448.0, -9, 2),
    (FloatFormat::F8E5M2FNUZ, 57344.0, -17, 1),
    (FloatFormat::F8E4M3FNUZ, 240.0, -10, 1),
    (FloatFormat::F8E4M3B11FNUZ, 30.0, -13, 1),
    (FloatFormat::F6E2M3FN, 7.5, -3, 0),
    (FloatFormat::F6E3M2FN, 28.0, -4, 0),
    (FloatFormat::F4E2M1FN, 6.0, -1, 0),
    (FloatFormat::F8E8M0FNU, (1u128 << 127) as f64, -127, 1),
];

fn every_value(format: FloatFormat) -> impl Iterator<Item = f64> {
    (0..1 << format.width())
        .map(move |pattern| format.to_f64(&Bits::from_u64(format.width(), pattern)))
}

#[test]
fn small_formats_have_their_published_ranges() {
    for (format, largest, smallest, nans) in SMALL_FORMATS {
        let positive: Vec<f64> = every_value(format)
            .filter(|value| value.is_finite() && *value > 0.0)
            .collect();
        assert!(positive.is_sorted_by(|low, high| low < high), "{format}");
        assert_eq!(
            (positive[0], positive[positive.len() - 1]),
            (2f64.powi(smallest), largest),
            "{format}"
        );
        assert_eq!(
            every_value(format).filter(|value| value.is_nan()).count(),
            nans,
            "{format}"
        );
        assert_eq!(format.to_f64(&format.largest(false)), largest);
    }
}

#[test]
fn small_formats_round_to_the_right_neighbour() {
    for (format, ..) in SMALL_FORMATS {
        let values: Vec<f64> = every_value(format)
            .take_while(|value| value.is_finite() && value.is_sign_positive())
            .collect();
        for (pattern, pair) in values.windows(2).enumerate() {
            let (low, high) = (pair[0], pair[1]);
            // With no fraction bits, every significand is 1, which is odd.
            let even = if pattern % 2 == 0 && format.precision() > 1 {
                low
            } else {
                high
            };
            for (share, nearest_even, nearest_away) in
                [(0.25, low, low), (0.5, even, high), (0.75, high, high)]
            {
                let between = Bits::from_u64(64, (low + (high - low) * share).to_bits());
                let rounded = Rounding::ALL.map(|mode| {
                    format.to_f64(&FloatFormat::F64.convert(&between, format, mode).bits)
                });
                assert_eq!(
                    rounded,
                    [nearest_even, low, high, low, nearest_away],
                    "{format}"
                );
            }
        }
    }
}

#[test]
fn values_that_a_format_cannot_hold_get_their_stand_ins() {
    let cases = [
        (FloatFormat::F8E4M3FN, 1e6, 0x7F, false),
        (FloatFormat::F8E4M3FN, f64::NEG_INFINITY, 0x7F, true),
        (FloatFormat::F8E4M3FNUZ, -1e6, 0x80, false),
        (FloatFormat::F8E4M3FNUZ, -1e-6, 0x00, false),
        (FloatFormat::F4E2M1FN, -1e6, 0xF, false),
        (FloatFormat::F4E2M1FN, f64::INFINITY, 0x7, true),
        (FloatFormat::F4E2M1FN, f64::NAN, 0x0, true),
        (FloatFormat::F8E8M0FNU, 1e-60, 0x00, false),
        (FloatFormat::F8E8M0FNU, 0.0, 0x00, true),
        (FloatFormat::F8E8M0FNU, -2.0, 0xFF, true),
    ];
    for (format, value, pattern, unrepresentable) in cases {
        let expected = Rounded {
            bits: Bits::from_u64(format.width(), pattern),
            inexact: true,
            unrepresentable,
        };
        assert_eq!(
            format.convert_from_f64(value),
            expected,
            "{value} in {format}"
        );
    }
}
