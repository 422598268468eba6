//! Loops over the lanes for the bit-vector primitives.

use multiversion::multiversion;

use super::LANES;
use super::registers::{Lane, Register, Registers, with_lane_type};
use crate::host::{each_lane, integer};
use crate::term::Prim;

/// Runs one step, or gives `None` if it is not about values that fit machine integers.
pub(super) fn run(
    registers: &mut Registers,
    prim: Prim,
    result: Register,
    args: &[Register],
) -> Option<()> {
    use Prim::*;
    let (first, last) = (args[0], args[args.len() - 1]);
    match prim {
        Float(..) => return None,
        Eq | Ult | Slt | UAddOverflows | SAddOverflows | SSubOverflows | UMulOverflows
        | SMulOverflows => {
            with_lane_type!(first.width, T => registers.write(result, |from, out| {
                predicate::<T>(prim, first.width, from.lanes(first), from.lanes(last), out);
            }), wide => return None);
        }
        Ite => with_lane_type!(result.width, T => registers.write(result, |from, out| {
            select::<T>(from.lanes(first), from.lanes(args[1]), from.lanes(last), out);
        }), wide => return None),
        ZExt | SExt | Extract { .. } | Concat if first.width > u128::BITS => return None,
        ZExt | SExt | Extract { .. } | Concat => {
            with_lane_type!(result.width, T => registers.write(result, |from, out| {
                change_width::<T>(from, prim, result.width, first, last, out);
            }), wide => return None);
        }
        _ => with_lane_type!(result.width, T => registers.write(result, |from, out| {
            arithmetic::<T>(prim, result.width, from.lanes(first), from.lanes(last), out);
        }), wide => return None),
    }
    Some(())
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn arithmetic<T: Lane>(
    prim: Prim,
    width: u32,
    a: &[T; LANES],
    b: &[T; LANES],
    out: &mut [T; LANES],
) {
    integer::arithmetic(prim, width, a, b, out);
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn predicate<T: Lane>(
    prim: Prim,
    width: u32,
    a: &[T; LANES],
    b: &[T; LANES],
    out: &mut [u8; LANES],
) {
    integer::predicate(prim, width, a, b, out);
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn select<T: Lane>(condition: &[u8; LANES], a: &[T; LANES], b: &[T; LANES], out: &mut [T; LANES]) {
    each_lane(out, |i| {
        b[i] ^ (a[i] ^ b[i]) & T::truncate(condition[i].into()).wrapping_neg()
    });
}

fn change_width<T: Lane>(
    from: &Registers,
    prim: Prim,
    width: u32,
    first: Register,
    last: Register,
    out: &mut [T; LANES],
) {
    let convert = |arg: Register, low: u32, sign: T, out: &mut [T; LANES]| {
        with_lane_type!(arg.width, S => {
            resize::<S, T>(from.lanes(arg), low, sign, T::mask(width), out);
        }, wide => unreachable!("the caller checks the width"));
    };
    match prim {
        Prim::Extract { low } => convert(first, low, T::zero(), out),
        Prim::SExt => convert(first, 0, integer::sign(first.width), out),
        Prim::Concat => {
            let mut high = [T::zero(); LANES];
            convert(first, 0, T::zero(), &mut high);
            convert(last, 0, T::zero(), out);
            for (lane, high) in out.iter_mut().zip(high) {
                *lane = *lane | high.wrapping_shl(last.width);
            }
        }
        _ => convert(first, 0, T::zero(), out),
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn resize<S: Lane, T: Lane>(a: &[S; LANES], low: u32, sign: T, mask: T, out: &mut [T; LANES]) {
    each_lane(out, |i| integer::resize(a[i], low, sign, mask));
}

/// Writes `first | lane >> low_bit`, wrapped to `width`.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn count<T: Lane>(out: &mut [T; LANES], first: u128, low_bit: u32, width: u32) {
    let (first, mask) = (T::truncate(first), T::mask(width));
    each_lane(out, |i| {
        (first | T::truncate((i as u8).unbounded_shr(low_bit).into())) & mask
    });
}
