//! `Bits` against arithmetic on unbounded integers.

use foldcheck_numbers::{BigInt, Bits, ParseBitsError, Signedness};
use quickcheck::{Arbitrary, Gen};

use crate::{check, random_bits};

#[derive(Clone, Debug)]
struct Pair(Bits, Bits);

impl Arbitrary for Pair {
    fn arbitrary(random: &mut Gen) -> Self {
        let width = *random
            .choose(&[0, 1, 2, 3, 8, 31, 63, 64, 65, 127, 128, 129, 200])
            .unwrap();
        let [a, b] = [(); 2].map(|()| match bool::arbitrary(random) {
            true => random.choose(&Bits::corners(width)).unwrap().clone(),
            false => random_bits(width, random).ashr_by(u32::arbitrary(random) % (width + 1)),
        });
        Pair(a, b)
    }
}

fn unsigned(bits: &Bits) -> BigInt {
    bits.to_biguint().into()
}

fn signed(bits: &Bits) -> BigInt {
    unsigned(bits) - (BigInt::from(bits.is_negative()) << bits.width())
}

fn wrapped(value: BigInt, width: u32) -> BigInt {
    value & ((BigInt::from(1) << width) - 1)
}

#[test]
fn arithmetic_wraps_and_overflows_as_integers_say() {
    type Overflows = fn(&Bits, &Bits) -> bool;
    fn holds(
        Pair(a, b): &Pair,
        result: Bits,
        exact: fn(BigInt, BigInt) -> BigInt,
        flags: [Overflows; 2],
    ) {
        let (exact_unsigned, exact_signed) =
            (exact(unsigned(a), unsigned(b)), exact(signed(a), signed(b)));
        assert_eq!(flags[0](a, b), unsigned(&result) != exact_unsigned);
        assert_eq!(flags[1](a, b), signed(&result) != exact_signed);
        assert_eq!(unsigned(&result), wrapped(exact_unsigned, a.width()));
    }
    fn law(pair: Pair) {
        let Pair(a, b) = &pair;
        holds(
            &pair,
            a.wrapping_add(b),
            |x, y| x + y,
            [Bits::uadd_overflows, Bits::sadd_overflows],
        );
        holds(
            &pair,
            a.wrapping_sub(b),
            |x, y| x - y,
            [Bits::usub_overflows, Bits::ssub_overflows],
        );
        holds(
            &pair,
            a.wrapping_mul(b),
            |x, y| x * y,
            [Bits::umul_overflows, Bits::smul_overflows],
        );
    }
    check(10_000, law as fn(Pair));
}

#[test]
fn division_truncates_and_is_total() {
    fn law(Pair(a, b): Pair) {
        let actual = [a.udiv(&b), a.urem(&b), a.sdiv(&b), a.srem(&b)].map(|bits| unsigned(&bits));
        let expected = if b.is_zero() {
            [
                (-1).into(),
                unsigned(&a),
                if a.is_negative() { 1 } else { -1 }.into(),
                signed(&a),
            ]
        } else {
            [
                unsigned(&a) / unsigned(&b),
                unsigned(&a) % unsigned(&b),
                signed(&a) / signed(&b),
                signed(&a) % signed(&b),
            ]
        };
        assert_eq!(actual, expected.map(|value| wrapped(value, a.width())));
    }
    check(10_000, law as fn(Pair));
}

#[test]
fn logic_shifts_and_order_match_integers() {
    fn law(Pair(a, b): Pair) {
        let (width, x, y) = (a.width(), unsigned(&a), unsigned(&b));
        let amount = b.to_u64().unwrap_or(u64::MAX).min(width.into());
        let actual = [
            a.and(&b),
            a.or(&b),
            a.xor(&b),
            a.not(),
            a.shl(&b),
            a.lshr(&b),
            a.ashr(&b),
        ];
        let expected = [
            &x & &y,
            &x | &y,
            &x ^ &y,
            !&x,
            &x << amount,
            &x >> amount,
            signed(&a) >> amount,
        ];
        assert_eq!(
            actual.map(|bits| unsigned(&bits)),
            expected.map(|value| wrapped(value, width))
        );
        assert_eq!([a.ult(&b), a.ule(&b)], [x < y, x <= y]);
        assert_eq!(
            [a.slt(&b), a.sle(&b)],
            [signed(&a) < signed(&b), signed(&a) <= signed(&b)]
        );

        let bits = || (0..width).map(|index| x.bit(index.into()));
        let counts = [
            bits().rev().take_while(|set| !set).count(),
            bits().take_while(|set| !set).count(),
            bits().filter(|&set| set).count(),
        ];
        assert_eq!(
            [a.leading_zeros(), a.trailing_zeros(), a.count_ones()],
            counts.map(|count| count as u32)
        );
    }
    check(10_000, law as fn(Pair));
}

#[test]
fn changes_of_width_and_form_keep_the_value() {
    fn law(Pair(a, _): Pair, Pair(low, _): Pair) {
        let (width, both) = (a.width(), a.concat(&low));
        assert_eq!(
            (&both.extract(low.width(), width), &both.trunc(low.width())),
            (&a, &low)
        );
        assert_eq!(unsigned(&a.zext(both.width())), unsigned(&a));
        assert_eq!(signed(&a.sext(both.width())), signed(&a));
        assert_eq!(
            (a.to_u64(), a.to_i64()),
            (unsigned(&a).try_into().ok(), signed(&a).try_into().ok())
        );
        assert_eq!(Bits::from_bigint(width, a.to_bigint()), a);
        assert_eq!(Bits::from_le_bytes(width, &a.to_le_bytes()), a);
        assert_eq!(a.signed().to_string(), signed(&a).to_string());
        for text in [
            a.signed().to_string(),
            a.unsigned().to_string(),
            a.hex().to_string(),
        ] {
            assert_eq!(
                Bits::parse(width, &text, Signedness::Signless).as_ref(),
                Ok(&a)
            );
        }
    }
    check(5_000, law as fn(Pair, Pair));
}

#[test]
fn parsing_checks_the_range_and_the_digits() {
    let ranges = [
        (Signedness::Signless, -128..256),
        (Signedness::Signed, -128..128),
        (Signedness::Unsigned, 0..256),
    ];
    for (signedness, range) in ranges {
        for value in -300..300 {
            let expected = range.contains(&value).then(|| Bits::from_i64(8, value));
            assert_eq!(
                Bits::parse(8, &value.to_string(), signedness),
                expected.ok_or(ParseBitsError::OutOfRange(8))
            );
        }
    }
    for text in ["", "-", "+1", "0x", "1_0", "--1", "1.0", " 1", "٣"] {
        assert_eq!(
            Bits::parse(8, text, Signedness::Signless),
            Err(ParseBitsError::Malformed),
            "{text}"
        );
    }
    let huge = "9".repeat(1_000_000);
    assert_eq!(
        Bits::parse(200, &huge, Signedness::Signless),
        Err(ParseBitsError::OutOfRange(200))
    );
}
