//! Floats as text.

use foldcheck_numbers::{Bits, FloatFormat, ParseFloatError};
use rustc_apfloat::{Float, ieee};

use crate::{Floats, check};

#[test]
fn both_spellings_read_back_to_the_same_bits() {
    fn law(Floats(format, [a, ..], _): Floats) {
        assert_eq!(format.parse(&format.display(&a)).as_ref(), Ok(&a));
        let literal = format.display_mlir(&a);
        let read = if literal.starts_with("0x") {
            format.parse(&literal)
        } else {
            format.parse_mlir(&literal)
        };
        assert_eq!(read, Ok(a));
    }
    check(2_000, law as fn(Floats));
}

#[test]
fn decimals_round_as_the_host_and_llvm_round_them() {
    fn law(whole: u64, fraction: u128, exponent: i16) {
        let text = format!("{whole}.{fraction}e{}", exponent % 350);
        assert_eq!(
            FloatFormat::F64.parse(&text),
            Ok(Bits::from_u64(64, text.parse::<f64>().unwrap().to_bits()))
        );
        assert_eq!(
            FloatFormat::F128.parse(&text),
            Ok(Bits::from_u128(
                128,
                text.parse::<ieee::Quad>().unwrap().to_bits()
            ))
        );
    }
    check(2_000, law as fn(u64, u128, i16));
}

#[test]
fn a_distant_digit_breaks_a_tie() {
    let tie = format!("2049.{}", "0".repeat(20_000));
    let read = |text: &str| FloatFormat::F16.to_f64(&FloatFormat::F16.parse(text).unwrap());
    assert_eq!([read(&tie), read(&format!("{tie}1"))], [2048.0, 2050.0]);
    assert_eq!(
        [
            read("1e99999999999999999999"),
            read("1e-99999999999999999999")
        ],
        [f64::INFINITY, 0.0]
    );
}

#[test]
fn our_spelling_is_short_and_names_special_values() {
    let cases = [
        (
            FloatFormat::F32,
            &[
                "1.5",
                "-0.0",
                "0.1",
                "1e-7",
                "inf",
                "-inf",
                "nan",
                "0x7F800001",
                "0xFFC00000",
            ][..],
        ),
        (FloatFormat::F8E4M3FN, &["448.0", "nan", "0xFF"]),
        (FloatFormat::F128, &["0.1", "-100.0", "1.0e4000", "0.0"]),
    ];
    for (format, texts) in cases {
        for text in texts {
            assert_eq!(format.display(&format.parse(text).unwrap()), *text);
        }
    }
    for text in ["", "-", ".", "1e", "1e+", "1.2.3", "0x", "infinity", "1_0"] {
        assert_eq!(
            FloatFormat::F32.parse(text),
            Err(ParseFloatError::Malformed),
            "{text}"
        );
    }
    for text in ["inf", "nan", "0x10"] {
        let format = FloatFormat::F4E2M1FN;
        assert_eq!(
            format.parse(text),
            Err(ParseFloatError::Unrepresentable(format))
        );
    }
}

#[test]
fn mlir_spelling_has_the_digits_that_llvm_prints() {
    fn law(pattern: u32, small: i16) {
        for value in [f32::from_bits(pattern), f32::from(small) / 1000.0]
            .into_iter()
            .filter(|value| value.is_finite())
        {
            let single = ieee::Single::from_bits(value.to_bits().into());
            let long = single.to_string();
            let ours = FloatFormat::F32.display_mlir(&Bits::from_u64(32, value.to_bits().into()));
            if ours.contains('e') {
                assert_eq!(ours.parse(), Ok(value));
            } else {
                assert_eq!(
                    ours,
                    if long.contains('.') {
                        long
                    } else {
                        format!("0x{:X}", value.to_bits())
                    }
                );
            }
        }
    }
    check(2_000, law as fn(u32, i16));
    let spelled =
        |value| FloatFormat::F32.display_mlir(&FloatFormat::F32.convert_from_f64(value).bits);
    let expected = [
        "-0.000000e+00",
        "1.000000e-01",
        "9.99999974E-5",
        "1234.56775",
        "0x4B800000",
        "0x7F800000",
    ];
    assert_eq!(
        [-0.0, 0.1, 1e-4, 1234.5678, 16777216.0, f64::INFINITY].map(spelled),
        expected
    );
}
