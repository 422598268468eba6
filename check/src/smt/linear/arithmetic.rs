//! Which terms are polynomials, and what is known of quotients and overflow tests.

use foldcheck_numbers::{BigInt, Bits};
use foldcheck_semantics::term::{Node, Prim, Term};
use z3::ast::{Bool, Int};

use super::polynomial::Polynomial;
use super::{Encoder, Function, any_of_width};
use crate::smt::number::{Number, least, numeral, power};

/// A larger polynomial is not expanded further, but counts as one unknown.
const MAX_ADDENDS: usize = 48;
const MAX_DEGREE: usize = 6;

impl Encoder<'_> {
    /// A polynomial that equals `term` modulo `2^width`.
    fn polynomial(&mut self, term: Term) -> Polynomial {
        match self.polynomials.get(&term) {
            Some(known) if known.addends().len() <= MAX_ADDENDS && known.degree() < MAX_DEGREE => {
                known.clone()
            }
            _ => {
                let value = self.value(term);
                let polynomial = match value.min == value.max {
                    true => Polynomial::constant(value.min),
                    false => self.products.atom(value),
                };
                self.polynomials.insert(term, polynomial.clone());
                polynomial
            }
        }
    }

    /// What one side of a comparison of indices exceeds the other by, if that has several parts.
    pub(super) fn difference(&mut self, comparison: Term) -> Option<Polynomial> {
        let node = self.terms.node(comparison);
        let (Prim::Eq | Prim::Ult | Prim::Slt, &[lhs, rhs]) = (node.prim, node.args()) else {
            return None;
        };
        (self.terms.width(lhs) == self.index_width)
            .then(|| self.polynomial(lhs).plus(-1, &self.polynomial(rhs)))
            .filter(|difference| {
                difference
                    .addends()
                    .filter(|(part, _)| !part.is_empty())
                    .count()
                    > 1
            })
    }

    /// The polynomial of a term that is arithmetic.
    pub(super) fn expand(&mut self, term: Term, node: Node) -> Option<Polynomial> {
        use Prim::*;
        let terms = self.terms;
        let constant = node.args().get(1).and_then(|&arg| terms.as_constant(arg));
        let is_index = terms.width(*node.args().first()?) == self.index_width;
        let zero = Polynomial::default();
        Some(match (node.prim, node.args(), constant) {
            (Not, &[value], _) => Polynomial::constant(-1).plus(-1, &self.polynomial(value)),
            (Add, &[lhs, rhs], _) => self.polynomial(lhs).plus(1, &self.polynomial(rhs)),
            (Mul, &[value, _], Some(factor)) => {
                zero.plus(factor.to_bigint(), &self.polynomial(value))
            }
            _ if !is_index => return None,
            (Mul, &[lhs, rhs], _) => {
                let (lhs, rhs) = (self.polynomial(lhs), self.polynomial(rhs));
                self.products.multiply(&lhs, &rhs)
            }
            (UDiv | SDiv, &[lhs, rhs], _) => self.divide(lhs, rhs, node.prim == SDiv).0,
            (URem | SRem, &[lhs, rhs], _) => {
                let (quotient, remainder) = self.divide(lhs, rhs, node.prim == SRem);
                self.values.insert(term, remainder);
                let multiple = quotient.times(&self.polynomial(rhs));
                self.polynomial(lhs).plus(-1, &multiple)
            }
            (AShr, &[value, _], Some(amount)) => self.high_part(value, shift(amount, node.width)),
            (LShr, &[value, _], Some(amount)) => {
                self.bit_field(term, value, shift(amount, node.width), node.width, 0)
            }
            (And, &[value, _], Some(mask)) => {
                let (low, high) = (mask.trailing_zeros(), mask.active_bits());
                (high.checked_sub(low)? == mask.count_ones())
                    .then(|| self.bit_field(term, value, low, high, low))?
            }
            (Extract { low }, &[value], _) => {
                let field = self.unsigned_field(value, low, low + node.width);
                self.products.atom(field.1)
            }
            _ => return None,
        })
    }

    /// The bits of `value` from `low` up to `high`, moved up by `place`, which is what `term` is.
    fn bit_field(
        &mut self,
        term: Term,
        value: Term,
        low: u32,
        high: u32,
        place: u32,
    ) -> Polynomial {
        let (polynomial, field) = self.unsigned_field(value, low, high);
        let moved = Number::constant(power(place)).times(&field);
        let moved = self.wrap(moved, self.terms.width(term));
        self.values.insert(term, moved);
        if self
            .polynomials
            .get(&value)
            .is_none_or(|whole| whole.addends().len() <= 1)
            && low == 0
        {
            // Some low bits of an unknown, such as a size, are best taken as one unknown.
            return self.products.atom(field);
        }
        Polynomial::default().plus(power(place), &polynomial)
    }

    /// The bits of `value` from `low` up to `high`, as a polynomial and as an unsigned number.
    fn unsigned_field(&mut self, value: Term, low: u32, high: u32) -> (Polynomial, Number) {
        let above = self.high_part(value, high);
        let polynomial = self.high_part(value, low).plus(-power(high - low), &above);
        let whole = match low {
            0 => self.value(value),
            _ => {
                let whole = self.high_part(value, low);
                self.products.evaluate(&whole)
            }
        };
        let above = Number::constant(power(high - low)).times(&self.products.evaluate(&above));
        let field = Number {
            value: whole.minus(&above).value,
            min: BigInt::ZERO,
            max: power(high - low) - 1,
        };
        (polynomial, field)
    }

    /// The signed value of a term, divided by `2^bits` and rounded down.
    fn high_part(&mut self, term: Term, bits: u32) -> Polynomial {
        if bits == 0 {
            return self.polynomial(term);
        }
        if let Some(known) = self.high_parts.get(&(term, bits)) {
            return known.clone();
        }
        let value = self.value(term);
        let (min, max) = (&value.min >> bits, &value.max >> bits);
        let part = if min == max {
            Polynomial::constant(min)
        } else {
            let part = Int::new_const(format!("h{}", self.high_parts.len()));
            let rest = &value.value - &part * numeral(&power(bits));
            self.facts.push(rest.ge(0) & rest.lt(numeral(&power(bits))));
            self.products.atom(Number {
                value: part,
                min,
                max,
            })
        };
        self.high_parts.insert((term, bits), part.clone());
        part
    }

    /// The quotient, and the signed value of the remainder. Of a division by 0, or an unsigned one
    /// by a number that has its sign bit set, nothing is stated.
    fn divide(&mut self, lhs: Term, rhs: Term, signed: bool) -> (Polynomial, Number) {
        if let Some(known) = self.divisions.get(&(lhs, rhs, signed)) {
            return known.clone();
        }
        let width = self.terms.width(lhs);
        let dividend = if signed {
            self.value(lhs)
        } else {
            self.unsigned(lhs)
        };
        let divisor = self.value(rhs);
        let arguments = [dividend.value.clone(), divisor.value.clone()];
        let prims = if signed {
            [Prim::SDiv, Prim::SRem]
        } else {
            [Prim::UDiv, Prim::URem]
        };
        let [quotient, remainder] = prims.map(|prim| {
            let result = self.apply(
                Function::Primitive(prim, [width][..].into()),
                &arguments,
                false,
            );
            result.as_int().expect("a number")
        });
        // The quotient is the mathematical one, which may not fit the width.
        let mut quotient = Number {
            value: quotient,
            min: least(width, signed),
            max: power(width - u32::from(signed)),
        };
        let mut remainder = any_of_width(remainder, width);
        if divisor.min > BigInt::ZERO {
            let negative = dividend.min.clone().min(BigInt::ZERO);
            quotient.min = &negative / &divisor.min;
            quotient.max = dividend.max.clone().max(BigInt::ZERO) / &divisor.min;
            remainder.min = negative.max(1 - &divisor.max);
            remainder.max = &divisor.max - 1;
        }
        let bounds = [&quotient, &remainder].map(|result| result.lies_in(&result.min, &result.max));
        self.facts.extend(bounds);

        let (quotient, factor) = (self.products.atom(quotient), self.polynomial(rhs));
        let multiple = self.products.multiply(&quotient, &factor);
        let multiple = self.products.evaluate(&multiple).value;
        let is_plain = self.products.evaluate(&factor).fits(width, true)
            & if signed {
                divisor.value.ne(0)
            } else {
                divisor.value.gt(0)
            };
        let (whole, rest) = (&dividend.value, &remainder.value);
        let definition = whole.eq(multiple + rest)
            & remainder.magnitude().lt(divisor.magnitude())
            & whole.ge(0).ite(&rest.ge(0), &rest.le(0));
        self.facts.push(is_plain.implies(definition));
        self.divisions
            .insert((lhs, rhs, signed), (quotient.clone(), remainder.clone()));
        (quotient, remainder)
    }

    /// An overflow test, or one bit of an index.
    pub(super) fn arithmetic_condition(&mut self, node: Node) -> Option<Bool> {
        use Prim::*;
        let width = self.terms.width(*node.args().first()?);
        let is_index = width == self.index_width;
        Some(match (node.prim, node.args()) {
            (UAddOverflows, &[lhs, rhs]) => !self
                .unsigned(lhs)
                .plus(&self.unsigned(rhs))
                .fits(width, false),
            (SAddOverflows, &[lhs, rhs]) => {
                !self.value(lhs).plus(&self.value(rhs)).fits(width, true)
            }
            (SSubOverflows, &[lhs, rhs]) => {
                !self.value(lhs).minus(&self.value(rhs)).fits(width, true)
            }
            (Extract { low }, &[value]) if low + 1 == width => self.value(value).value.lt(0),
            (Extract { low }, &[value]) if is_index => {
                self.unsigned_field(value, low, low + 1).1.value.eq(1)
            }
            (SMulOverflows | UMulOverflows, &[lhs, rhs]) if is_index => {
                let signed = node.prim == SMulOverflows;
                let factors = [lhs, rhs].map(|factor| self.polynomial(factor));
                let are_exact = factors
                    .each_ref()
                    .map(|factor| self.products.evaluate(factor).fits(width, signed));
                let product = self.products.multiply(&factors[0], &factors[1]);
                let overflows = !self.products.evaluate(&product).fits(width, signed);
                let unknown = self.uninterpreted(node).as_bool().expect("a condition");
                Bool::and(&are_exact).ite(&overflows, &unknown)
            }
            _ => return None,
        })
    }
}

/// A shift by more than the width is one by the width.
fn shift(amount: &Bits, width: u32) -> u32 {
    amount.to_u64().unwrap_or(u64::MAX).min(width.into()) as u32
}
