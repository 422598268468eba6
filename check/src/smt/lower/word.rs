//! Terms with operators, so that circuits read as formulas.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Rem, Sub};

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Prim, Term, Terms};
use smallvec::SmallVec;

/// A term and the graph it is in.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    terms: &'a RefCell<Terms>,
    pub term: Term,
}

macro_rules! operators {
    ($($operator:ident $method:ident = $constructor:ident),+) => {$(
        impl $operator for Word<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.derive(|terms| terms.$constructor(self.term, other.term))
            }
        }
    )+};
}
operators!(Add add = add, Sub sub = sub, Mul mul = mul, Rem rem = urem, BitAnd bitand = and,
    BitOr bitor = or, BitXor bitxor = xor);

impl Not for Word<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.derive(|terms| terms.not(self.term))
    }
}

impl<'a> Word<'a> {
    pub fn build(terms: &'a RefCell<Terms>, term: impl FnOnce(&mut Terms) -> Term) -> Self {
        Word {
            terms,
            term: term(&mut terms.borrow_mut()),
        }
    }

    fn derive(self, term: impl FnOnce(&mut Terms) -> Term) -> Self {
        Self::build(self.terms, term)
    }

    pub fn apply(prim: Prim, args: &[Self], width: u32) -> Self {
        let handles: SmallVec<[Term; 3]> = args.iter().map(|arg| arg.term).collect();
        args[0].derive(|terms| terms.apply(prim, &handles, width))
    }

    pub fn width(self) -> u32 {
        self.terms.borrow().width(self.term)
    }

    /// A constant in the same graph.
    pub fn constant(self, value: Bits) -> Self {
        self.derive(|terms| terms.constant(value))
    }

    /// A constant of the same width.
    pub fn int(self, value: impl Into<i64>) -> Self {
        self.constant(Bits::from_i64(self.width(), value.into()))
    }

    /// A constant condition in the same graph.
    pub fn truth(self, value: bool) -> Self {
        self.constant(Bits::from_bool(value))
    }

    pub fn equals(self, other: Self) -> Self {
        self.derive(|terms| terms.eq(self.term, other.term))
    }

    pub fn ult(self, other: Self) -> Self {
        self.derive(|terms| terms.ult(self.term, other.term))
    }

    pub fn slt(self, other: Self) -> Self {
        self.derive(|terms| terms.slt(self.term, other.term))
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.int(0))
    }

    pub fn is_ones(self) -> Self {
        self.equals(self.int(-1))
    }

    /// `if self { then } else { otherwise }`.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        self.derive(|terms| terms.ite(self.term, then.term, otherwise.term))
    }

    /// `count` bits from bit `low` up.
    pub fn bits(self, low: u32, count: u32) -> Self {
        self.derive(|terms| terms.extract(self.term, low, count))
    }

    pub fn bit(self, index: u32) -> Self {
        self.bits(index, 1)
    }

    /// The highest `count` bits.
    pub fn top(self, count: u32) -> Self {
        self.bits(self.width() - count, count)
    }

    pub fn above(self, low: Self) -> Self {
        self.derive(|terms| terms.concat(self.term, low.term))
    }

    /// With `count` zeros appended below.
    pub fn padded(self, count: u32) -> Self {
        self.above(self.constant(Bits::zero(count)))
    }

    pub fn resize(self, width: u32) -> Self {
        self.derive(|terms| terms.resize_unsigned(self.term, width))
    }

    pub fn resize_signed(self, width: u32) -> Self {
        self.derive(|terms| terms.resize_signed(self.term, width))
    }

    pub fn negated_if(self, condition: Self) -> Self {
        condition.choose(self.int(0) - self, self)
    }

    /// The highest `count` bits, the lowest of them also set if any bit below it is.
    pub fn top_sticky(self, count: u32) -> Self {
        let rest = self.bits(0, self.width() - count + 1);
        self.top(count - 1).above(!rest.is_zero())
    }

    /// Shifted right by an unsigned amount of any width; the lowest bit is set if any was lost.
    pub fn shift_right_sticky(self, amount: Self) -> Self {
        let width = self.width();
        let stages = width.next_power_of_two().ilog2().min(amount.width());
        let keep = |value: Self, count: u32| value.top_sticky(count).resize(width);
        let shifted = (0..stages).fold(self, |value, stage| {
            amount
                .bit(stage)
                .choose(keep(value, width - (1 << stage)), value)
        });
        amount
            .top(amount.width() - stages)
            .is_zero()
            .choose(shifted, keep(self, 1))
    }

    /// Shifted left until the top bit is set, and by how many bits. Zero stays zero, with a count
    /// of all ones.
    pub fn normalized(self) -> (Self, Self) {
        let width = self.width();
        let (mut value, mut count) = (self, self.constant(Bits::zero(0)));
        for stage in (0..width.next_power_of_two().ilog2()).rev() {
            let step = 1 << stage;
            let empty = value.top(step).is_zero();
            value = empty.choose(value.bits(0, width - step).padded(step), value);
            count = count.above(empty);
        }
        (value, count)
    }
}
