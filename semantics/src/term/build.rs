//! Named constructors: one for each primitive, and shorthands made of several.

use foldcheck_numbers::{Bits, FloatFormat};

use super::{FloatPrim, Prim, Term, Terms};

macro_rules! constructors {
    ($shape:ident $args:tt: $($name:ident = $prim:ident),+) => {
        $(constructors!(@one $shape $args $name $prim);)+
    };
    (@one $shape:ident ($($arg:ident),+) $name:ident $prim:ident) => {
        #[doc = concat!("[`Prim::", stringify!($prim), "`].")]
        pub fn $name(&mut self, $($arg: Term),+) -> Term {
            self.$shape(Prim::$prim, &[$($arg),+])
        }
    };
}

impl Terms {
    constructors!(same_width (value): not = Not, neg = Neg, leading_zeros = LeadingZeros,
        trailing_zeros = TrailingZeros, count_ones = CountOnes);
    constructors!(same_width (lhs, rhs): and = And, or = Or, xor = Xor, add = Add, sub = Sub,
        mul = Mul, udiv = UDiv, sdiv = SDiv, urem = URem, srem = SRem, shl = Shl, lshr = LShr,
        ashr = AShr);
    constructors!(predicate (lhs, rhs): eq = Eq, ult = Ult, slt = Slt,
        add_overflows_unsigned = UAddOverflows, add_overflows_signed = SAddOverflows,
        sub_overflows_unsigned = Ult, sub_overflows_signed = SSubOverflows,
        mul_overflows_unsigned = UMulOverflows, mul_overflows_signed = SMulOverflows);

    fn common_width(&self, args: &[Term]) -> u32 {
        let width = self.width(args[0]);
        assert!(
            args.iter().all(|&arg| self.width(arg) == width),
            "terms of different widths"
        );
        width
    }

    fn same_width(&mut self, prim: Prim, args: &[Term]) -> Term {
        self.apply(prim, args, self.common_width(args))
    }

    fn predicate(&mut self, prim: Prim, args: &[Term]) -> Term {
        self.common_width(args);
        self.apply(prim, args, 1)
    }

    /// `value`, wrapped to `width` bits.
    pub fn int(&mut self, width: u32, value: i64) -> Term {
        self.constant(Bits::from_i64(width, value))
    }

    /// `value`, wrapped to the width of `like`.
    pub fn int_like(&mut self, like: Term, value: i64) -> Term {
        self.int(self.width(like), value)
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        assert_eq!(self.width(condition), 1, "a condition is one bit wide");
        let width = self.common_width(&[then, otherwise]);
        self.apply(Prim::Ite, &[condition, then, otherwise], width)
    }

    /// Zero-extends or truncates to `width`.
    pub fn resize_unsigned(&mut self, value: Term, width: u32) -> Term {
        self.resize(Prim::ZExt, value, width)
    }

    /// Sign-extends or truncates to `width`.
    pub fn resize_signed(&mut self, value: Term, width: u32) -> Term {
        self.resize(Prim::SExt, value, width)
    }

    fn resize(&mut self, extend: Prim, value: Term, width: u32) -> Term {
        if width > self.width(value) {
            self.apply(extend, &[value], width)
        } else {
            self.extract(value, 0, width)
        }
    }

    /// `width` bits of `value`, from bit `low` up.
    pub fn extract(&mut self, value: Term, low: u32, width: u32) -> Term {
        assert!(
            low + width <= self.width(value),
            "bits past the end of a term"
        );
        if width == self.width(value) {
            return value;
        }
        self.apply(Prim::Extract { low }, &[value], width)
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        match (self.width(high), self.width(low)) {
            (0, _) => low,
            (_, 0) => high,
            (above, below) => self.apply(Prim::Concat, &[high, low], above + below),
        }
    }

    /// Any float primitive but `ToInteger`, for which see [`Terms::float_to_integer`].
    pub fn float(&mut self, prim: FloatPrim, format: FloatFormat, args: &[Term]) -> Term {
        use FloatPrim::*;
        let reads_floats = !matches!(prim, FromInteger { .. });
        assert!(
            !reads_floats || self.common_width(args) == format.width(),
            "not a {format:?}"
        );
        let width = match prim {
            Eq | Lt | IsNan | IsInfinite | FitsInteger { .. } => 1,
            Convert(to, _) => to.width(),
            ToInteger { .. } => panic!("`ToInteger` needs a width"),
            _ => format.width(),
        };
        self.apply(Prim::Float(prim, format), args, width)
    }

    /// [`FloatPrim::ToInteger`].
    pub fn float_to_integer(
        &mut self,
        format: FloatFormat,
        value: Term,
        signed: bool,
        width: u32,
    ) -> Term {
        self.apply(
            Prim::Float(FloatPrim::ToInteger { signed }, format),
            &[value],
            width,
        )
    }

    pub fn ne(&mut self, lhs: Term, rhs: Term) -> Term {
        let equal = self.eq(lhs, rhs);
        self.not(equal)
    }

    pub fn ule(&mut self, lhs: Term, rhs: Term) -> Term {
        let greater = self.ult(rhs, lhs);
        self.not(greater)
    }

    pub fn sle(&mut self, lhs: Term, rhs: Term) -> Term {
        let greater = self.slt(rhs, lhs);
        self.not(greater)
    }

    /// Whether `value` equals `constant`, wrapped to its width.
    pub fn eq_int(&mut self, value: Term, constant: i64) -> Term {
        let constant = self.int_like(value, constant);
        self.eq(value, constant)
    }

    pub fn is_negative(&mut self, value: Term) -> Term {
        let zero = self.int_like(value, 0);
        self.slt(value, zero)
    }

    /// The conjunction of conditions. Literal `TRUE`s are left out, so that the conditions that
    /// nearly every op passes along cost no nodes.
    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        self.join(Prim::And, Term::TRUE, conditions)
    }

    /// The disjunction of conditions, with literal `FALSE`s left out.
    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        self.join(Prim::Or, Term::FALSE, conditions)
    }

    fn join(
        &mut self,
        prim: Prim,
        neutral: Term,
        conditions: impl IntoIterator<Item = Term>,
    ) -> Term {
        conditions
            .into_iter()
            .filter(|&condition| condition != neutral)
            .reduce(|joined, condition| self.predicate(prim, &[joined, condition]))
            .unwrap_or(neutral)
    }

    /// `condition && !exception`.
    pub fn unless(&mut self, condition: Term, exception: Term) -> Term {
        if exception == Term::FALSE {
            return condition;
        }
        let allowed = self.not(exception);
        self.all([allowed, condition])
    }
}
