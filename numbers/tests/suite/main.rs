//! Laws of the number types, and comparisons with independent implementations.

mod bits;
mod float;
mod float_text;

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

/// Checks a law on `usual` seeded cases, times `FOLDCHECK_CASES`.
fn check(usual: u64, law: impl Testable) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let cases = usual * setting("FOLDCHECK_CASES", 1);
    let random = Gen::from_size_and_seed(100, setting("FOLDCHECK_SEED", 0));
    QuickCheck::new()
        .rng(random)
        .tests(cases)
        .max_tests(cases)
        .quickcheck(law);
}

fn random_bits(width: u32, random: &mut Gen) -> Bits {
    let bytes: Vec<u8> = (0..width.div_ceil(8))
        .map(|_| u8::arbitrary(random))
        .collect();
    Bits::from_le_bytes(width, &bytes)
}

/// Three floats of one format, often corners or close together, and a rounding mode.
#[derive(Clone, Debug)]
struct Floats(FloatFormat, [Bits; 3], Rounding);

impl Arbitrary for Floats {
    fn arbitrary(random: &mut Gen) -> Self {
        let format = *random.choose(&FloatFormat::ALL).unwrap();
        let (width, corners) = (format.width(), format.corners());
        let base = random_bits(width, random);
        let values = [(); 3].map(|()| {
            let bits = match u8::arbitrary(random) % 4 {
                0 => random.choose(&corners).unwrap().clone(),
                1 => random_bits(width, random),
                2 => format
                    .one(bool::arbitrary(random))
                    .xor(&random_bits(width, random).lshr_by(format.exponent_bits())),
                _ => base.xor(&random_bits(width, random).lshr_by(u32::arbitrary(random) % width)),
            };
            // Most patterns of `f80` without this bit are NaNs.
            if format.stores_integer_bit() && format.is_nan(&bits) {
                bits.or(&Bits::power_of_two(width, 63))
            } else {
                bits
            }
        });
        Floats(format, values, *random.choose(&Rounding::ALL).unwrap())
    }
}
