//! Ternary simulation: which bits of a value could be different under other choices.
//!
//! The interpreter makes every choice the usual way, which is 0, and marks the bits of the choice
//! as open. Each rule here keeps one invariant: along the same path, every other way of choosing
//! gives a value that differs from this one in open bits alone. Marking too many bits is safe. It
//! only makes a run useless as a counterexample.

use foldcheck_numbers::{Bits, FloatFormat};
use smallvec::SmallVec;

use crate::term::{FloatPrim, Prim, evaluate_prim};

/// A primitive with no rule of its own is tried on every value of at most this many open bits.
const MAX_ENUMERATED_BITS: u32 = 4;

/// A value, and the bits of it that depend on a choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Ternary {
    pub bits: Bits,
    pub open: Bits,
}

impl Ternary {
    pub fn fixed(bits: Bits) -> Ternary {
        let open = Bits::zero(bits.width());
        Ternary { bits, open }
    }

    /// A free choice.
    pub fn any(width: u32) -> Ternary {
        Ternary {
            bits: Bits::zero(width),
            open: Bits::ones(width),
        }
    }

    pub fn apply(prim: Prim, args: &[Ternary], width: u32) -> Ternary {
        let values: SmallVec<[&Bits; 3]> = args.iter().map(|arg| &arg.bits).collect();
        let bits = evaluate_prim(prim, &values, width);
        if args.iter().all(Ternary::is_fixed) {
            return Ternary::fixed(bits);
        }
        let open = open_bits(prim, args, &bits);
        Ternary { bits, open }
    }

    fn is_fixed(&self) -> bool {
        self.open.is_zero()
    }

    /// The value with every open bit clear.
    fn least(&self) -> Bits {
        self.bits.and(&self.open.not())
    }

    /// The value with every open bit set.
    fn greatest(&self) -> Bits {
        self.bits.or(&self.open)
    }

    /// The open bits of a value that is either this one or `other`.
    fn either(&self, other: &Ternary) -> Bits {
        self.open.or(&other.open).or(&self.bits.xor(&other.bits))
    }

    fn is_always_nan(&self, format: FloatFormat) -> bool {
        let fraction = format.fraction_bits();
        let exponent_width = format.width() - fraction - u32::from(format.has_sign());
        self.open.extract(fraction, exponent_width).is_zero()
            && format.is_nan(&self.least())
            && format.is_nan(&self.greatest())
    }
}

fn open_bits(prim: Prim, args: &[Ternary], result: &Bits) -> Bits {
    let (first, last) = (&args[0], &args[args.len() - 1]);
    match prim {
        Prim::Not | Prim::Xor => first.open.or(&last.open),
        Prim::And => first
            .greatest()
            .and(&last.greatest())
            .xor(&first.least().and(&last.least())),
        Prim::Or => first
            .greatest()
            .or(&last.greatest())
            .xor(&first.least().or(&last.least())),
        Prim::ZExt | Prim::SExt | Prim::Extract { .. } | Prim::Concat => evaluate_prim(
            prim,
            &[&first.open, &last.open][..args.len()],
            result.width(),
        ),
        Prim::Ite if first.is_fixed() => args[if first.bits.is_one() { 1 } else { 2 }].open.clone(),
        Prim::Ite => args[1].either(last),
        Prim::Float(FloatPrim::WithNan, format) => {
            if first.is_always_nan(format) && last.is_always_nan(format) {
                last.open.clone()
            } else if first.is_fixed() && !format.is_nan(&first.bits) {
                first.open.clone()
            } else {
                first.either(last)
            }
        }
        Prim::Float(FloatPrim::Neg, format) if format.has_negative_zero() => first.open.clone(),
        Prim::Float(FloatPrim::Abs, format) if format.has_negative_zero() => {
            first.open.and(&Bits::signed_max(format.width()))
        }
        Prim::Float(FloatPrim::Neg | FloatPrim::Abs | FloatPrim::FromInteger { .. }, _) => {
            enumerate(prim, args, result)
        }
        // The other float primitives read every NaN alike.
        Prim::Float(_, format) => {
            let settle = |arg: &Ternary| match !arg.is_fixed() && arg.is_always_nan(format) {
                true => Ternary::fixed(arg.bits.clone()),
                false => arg.clone(),
            };
            let args: SmallVec<[Ternary; 3]> = args.iter().map(settle).collect();
            enumerate(prim, &args, result)
        }
        _ => enumerate(prim, args, result),
    }
}

/// Tries every value of the open bits, if they are few.
fn enumerate(prim: Prim, args: &[Ternary], result: &Bits) -> Bits {
    let width = result.width();
    if args.iter().map(|arg| arg.open.count_ones()).sum::<u32>() > MAX_ENUMERATED_BITS {
        return Bits::ones(width);
    }
    let mut flips: SmallVec<[(usize, Bits); 4]> = SmallVec::new();
    for (index, arg) in args.iter().enumerate() {
        let mut rest = arg.open.clone();
        while !rest.is_zero() {
            let bit = Bits::power_of_two(rest.width(), rest.trailing_zeros());
            rest = rest.xor(&bit);
            flips.push((index, bit));
        }
    }
    let mut values: SmallVec<[Bits; 3]> = args.iter().map(|arg| arg.bits.clone()).collect();
    let mut open = Bits::zero(width);
    // A Gray code reaches each combination with one flip.
    for count in 1..1u32 << flips.len() {
        let (index, bit) = &flips[count.trailing_zeros() as usize];
        values[*index] = values[*index].xor(bit);
        let values: SmallVec<[&Bits; 3]> = values.iter().collect();
        open = open.or(&evaluate_prim(prim, &values, width).xor(result));
    }
    open
}

#[cfg(test)]
mod tests {
    use foldcheck_numbers::Rounding;

    use super::*;

    /// Each primitive with the widths of its arguments and of its result.
    fn primitives() -> Vec<(Prim, Vec<u32>, u32)> {
        use FloatPrim::{Abs, Add, Canonical, IsNan, Lt, Neg, WithNan};
        let mut all = vec![
            (Prim::Not, vec![8], 8),
            (Prim::Ite, vec![1, 8, 8], 8),
            (Prim::SExt, vec![8], 12),
            (Prim::ZExt, vec![8], 12),
            (Prim::Extract { low: 3 }, vec![8], 2),
            (Prim::Concat, vec![8, 8], 16),
            (Prim::Ult, vec![8, 8], 1),
        ];
        all.extend([Prim::And, Prim::Or, Prim::Xor, Prim::Mul].map(|prim| (prim, vec![8, 8], 8)));
        for format in FloatFormat::ALL
            .into_iter()
            .filter(|format| format.width() == 8)
        {
            let results = [
                (Neg, 8),
                (Abs, 8),
                (Canonical, 8),
                (WithNan, 8),
                (IsNan, 1),
                (Lt, 1),
                (Add(Rounding::NearestEven), 8),
            ];
            all.extend(
                results
                    .map(|(prim, width)| (Prim::Float(prim, format), vec![8; prim.arity()], width)),
            );
        }
        all
    }

    #[test]
    fn other_choices_change_only_open_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for (prim, widths, width) in primitives() {
            for _ in 0..1500 {
                // Mostly ones, so that NaNs are common; and few open bits.
                let mut argument = |&width: &u32| Ternary {
                    bits: Bits::from_u64(width, random.u64(..) | random.u64(..) | random.u64(..)),
                    open: Bits::from_u64(width, random.u64(..) & random.u64(..)),
                };
                let args: Vec<Ternary> = widths.iter().map(&mut argument).collect();
                let result = Ternary::apply(prim, &args, width);
                let vary = |arg: &Ternary| {
                    arg.bits
                        .xor(&Bits::from_u64(arg.bits.width(), random.u64(..)).and(&arg.open))
                };
                let others: Vec<Bits> = args.iter().map(vary).collect();
                let other = evaluate_prim(prim, &Vec::from_iter(&others), width);
                let strays = other.xor(&result.bits).and(&result.open.not());
                assert!(
                    strays.is_zero(),
                    "{prim:?} of {args:?}, varied to {others:?}"
                );
            }
        }
    }

    #[test]
    fn arithmetic_forgets_the_bits_of_a_nan() {
        let format = FloatFormat::F32;
        let nan = Ternary {
            bits: format.nan().unwrap(),
            open: Bits::from_u64(32, 0x803F_FFFF),
        };
        let add = Prim::Float(FloatPrim::Add(Rounding::NearestEven), format);
        let sum = Ternary::apply(add, &[nan, Ternary::fixed(format.one(false))], 32);
        assert_eq!(sum, Ternary::fixed(format.nan().unwrap()));
    }
}
