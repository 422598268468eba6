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
