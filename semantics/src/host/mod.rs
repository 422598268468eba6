//! The primitives on the host's own integers and floats, for `N` values at a time.
//!
//! The batch evaluator runs these kernels on many lanes, and the interpreter on one. They only make
//! [`evaluate_prim`](crate::term::evaluate_prim) faster: it defines each primitive, tests hold the
//! kernels to it, and it takes over wherever there is no kernel.

pub mod float;
pub mod integer;

use std::hash::Hash;

use num_traits::{
    PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingShl, WrappingShr, WrappingSub,
};

/// A machine integer that holds one value. Bits past the value's width are always clear.
pub trait Word:
    PrimInt
    + WrappingAdd
    + WrappingSub
    + WrappingMul
    + WrappingNeg
    + WrappingShl
    + WrappingShr
    + Hash
    + 'static
{
    const BITS: u32;
    fn truncate(value: u128) -> Self;
    fn widen(self) -> u128;
    /// The half of the product that does not fit.
    fn mul_high(self, other: Self) -> Self;
    /// The low `width` bits set.
    fn mask(width: u32) -> Self;
}

macro_rules! words {
    ($($word:ident),+) => {$(
        impl Word for $word {
            const BITS: u32 = $word::BITS;
            #[inline(always)]
            fn truncate(value: u128) -> Self { value as $word }
            #[inline(always)]
            fn widen(self) -> u128 { self.into() }
            #[inline(always)]
            fn mul_high(self, other: Self) -> Self { self.carrying_mul(other, 0).1 }
            #[inline(always)]
            fn mask(width: u32) -> Self { $word::MAX.unbounded_shr($word::BITS - width) }
        }
    )+};
}
words!(u8, u16, u32, u64, u128);

/// The loop that every kernel is made of.
#[inline(always)]
pub fn each_lane<T, const N: usize>(out: &mut [T; N], value: impl Fn(usize) -> T) {
    for (lane, slot) in out.iter_mut().enumerate() {
        *slot = value(lane);
    }
}

#[cfg(test)]
mod tests {
    use foldcheck_numbers::{Bits, FloatFormat, Rounding};

    use super::float::FloatKernel;
    use super::integer;
    use crate::term::{ARITHMETIC, FloatPrim, PREDICATES, Prim, evaluate_prim};

    fn word(bits: &Bits) -> u64 {
        bits.low_u128() as u64
    }

    fn pairs(values: &[Bits]) -> impl Iterator<Item = [&Bits; 2]> {
        values
            .iter()
            .flat_map(move |a| values.iter().map(move |b| [a, b]))
    }

    /// The interpreter keeps every width in 64 bits, which the batch evaluator never does.
    #[test]
    fn integer_kernels_agree_with_the_definitions_on_one_long_word() {
        for width in [1, 2, 7, 32, 33, 63, 64] {
            for args in pairs(&Bits::corners(width)) {
                let [a, b] = args.map(|arg| [word(arg)]);
                let (mut value, mut holds) = ([0], [0]);
                for prim in ARITHMETIC {
                    integer::arithmetic(prim, width, &a, &b, &mut value);
                    assert_eq!(
                        value[0],
                        word(&evaluate_prim(prim, &args, width)),
                        "{prim:?} of {args:?}"
                    );
                }
                for prim in PREDICATES {
                    integer::predicate(prim, width, &a, &b, &mut holds);
                    assert_eq!(
                        holds[0] == 1,
                        evaluate_prim(prim, &args, 1).is_one(),
                        "{prim:?} of {args:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn float_kernels_agree_with_the_definitions_on_one_lane() {
        use FloatPrim::*;
        let nearest = Rounding::NearestEven;
        for format in [
            FloatFormat::F8E4M3FNUZ,
            FloatFormat::BF16,
            FloatFormat::F32,
            FloatFormat::F64,
        ] {
            let width = format.width();
            let narrow = Convert(FloatFormat::F16, nearest);
            let results = [
                Add(nearest),
                Mul(nearest),
                Div(nearest),
                Rem,
                Sqrt,
                Neg,
                WithNan,
            ]
            .map(|prim| (prim, width));
            for (prim, result_width) in
                results
                    .into_iter()
                    .chain([(Lt, 1), (narrow, 16), (ToInteger { signed: true }, 7)])
            {
                let prim = Prim::Float(prim, format);
                let kernel = FloatKernel::new(prim, width, result_width).unwrap();
                for args in pairs(&format.corners()) {
                    let mut out = [0];
                    kernel.run(&[[word(args[0])], [word(args[1])], [0]], &mut out);
                    assert_eq!(
                        out[0],
                        word(&evaluate_prim(prim, &args, result_width)),
                        "{prim:?} of {args:?}"
                    );
                }
            }
        }
    }
}
