//! Addresses as polynomials, so that two ways of reaching a cell give one term.
//!
//! Wrapping arithmetic is a ring, so multiplying out and collecting terms is exact.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::term::{Prim, Term, Terms};

/// A term whose polynomial would have more monomials, or lie deeper, is left as it is.
const MAX_MONOMIALS: usize = 64;
const MAX_DEPTH: usize = 64;

/// A product of terms, in order.
pub(super) type Monomial = SmallVec<[Term; 3]>;

/// The coefficient of each monomial, none of them 0. Only their low bits count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Polynomial(pub BTreeMap<Monomial, i64>);

/// An address in normal form. Two with the same base are a known distance apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: Term,
    pub offset: i64,
    /// The base is a multiple of 2 to this power.
    pub alignment: u32,
}

#[derive(Default)]
pub(super) struct Polynomials {
    known: FxHashMap<Term, Rc<Polynomial>>,
    addresses: FxHashMap<Term, Address>,
}

impl Polynomial {
    pub fn add(&mut self, monomial: Monomial, coefficient: i64, width: u32) {
        let unused = i64::BITS - width;
        let sum = self
            .0
            .get(&monomial)
            .unwrap_or(&0)
            .wrapping_add(coefficient)
            << unused
            >> unused;
        match sum {
            0 => self.0.remove(&monomial),
            _ => self.0.insert(monomial, sum),
        };
    }

    fn add_product(&mut self, lhs: &Polynomial, rhs: &Polynomial, width: u32) {
        for ((first, a), (second, b)) in lhs
            .0
            .iter()
            .flat_map(|lhs| rhs.0.iter().map(move |rhs| (lhs, rhs)))
        {
            let mut monomial: Monomial = first.iter().chain(second).copied().collect();
            monomial.sort_unstable();
            self.add(monomial, a.wrapping_mul(*b), width);
        }
    }

    /// Takes away the multiples of `divisor` that lie whole among its monomials, and gives how many.
    pub fn take_multiples(&mut self, divisor: &Polynomial, width: u32) -> Polynomial {
        let mut quotient = Polynomial::default();
        let Some(leading) = divisor.0.keys().max_by_key(|monomial| monomial.len()) else {
            return quotient;
        };
        for cofactor in Vec::from_iter(
            self.0
                .keys()
                .filter_map(|monomial| without(monomial, leading)),
        ) {
            let mut unit = Polynomial::default();
            unit.add_product(divisor, &Polynomial::of_one(&cofactor, 1, width), width);
            let ratio = |(monomial, &coefficient)| {
                self.0
                    .get(monomial)
                    .map_or(0, |own: &i64| own.wrapping_div(coefficient))
            };
            let common = |first: i64, second: i64| first.clamp(second.min(0), second.max(0));
            let times = unit.0.iter().map(ratio).reduce(common).unwrap_or(0);
            self.add_product(
                &unit,
                &Polynomial::of_one(&[], times.wrapping_neg(), width),
                width,
            );
            quotient.add(cofactor, times, width);
        }
        quotient
    }

    fn of_one(monomial: &[Term], coefficient: i64, width: u32) -> Polynomial {
        let mut polynomial = Polynomial::default();
        polynomial.add(monomial.into(), coefficient, width);
        polynomial
    }

    pub fn to_term(&self, terms: &mut Terms, width: u32) -> Term {
        // The constant goes last, where the simplifier keeps it.
        let (constant, others): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(monomial, _)| monomial.is_empty());
        let mut sum = None;
        for (monomial, &coefficient) in others.into_iter().chain(constant) {
            let factor =
                (coefficient != 1 || monomial.is_empty()).then(|| terms.int(width, coefficient));
            let product = monomial
                .iter()
                .copied()
                .chain(factor)
                .reduce(|product, factor| terms.mul(product, factor));
            sum = sum
                .into_iter()
                .chain(product)
                .reduce(|sum, product| terms.add(sum, product));
        }
        sum.unwrap_or_else(|| terms.int(width, 0))
    }
}

/// `monomial` divided by `divisor`, if it has all those factors.
pub(super) fn without(monomial: &[Term], divisor: &[Term]) -> Option<Monomial> {
    let mut rest = Monomial::from(monomial);
    for factor in divisor {
        rest.remove(rest.iter().position(|own| own == factor)?);
    }
    Some(rest)
}

impl Address {
    pub fn to_term(self, terms: &mut Terms) -> Term {
        let offset = terms.int_like(self.base, self.offset);
        match terms.as_constant(self.base) {
            Some(_) => offset,
            None if self.offset == 0 => self.base,
            None => terms.add(self.base, offset),
        }
    }

    pub fn is_multiple_of(self, bytes: u32) -> bool {
        self.alignment.min(self.offset.trailing_zeros()) >= bytes.ilog2()
    }
}

impl Polynomials {
    /// `term` must be at most 64 bits wide.
    pub fn of(&mut self, terms: &mut Terms, term: Term) -> Rc<Polynomial> {
        self.expand(terms, term, MAX_DEPTH)
    }

    pub fn address(&mut self, terms: &mut Terms, term: Term) -> Address {
        let width = terms.width(term);
        if let Some(offset) = terms.ground(term).and_then(|value| value.to_i64()) {
            return Address {
                base: terms.int(width, 0),
                offset,
                alignment: i64::BITS,
            };
        }
        if let Some(&address) = self.addresses.get(&term) {
            return address;
        }
        let mut polynomial = Polynomial::clone(&self.of(terms, term));
        let offset = polynomial.0.remove(&Monomial::new()).unwrap_or(0);
        let alignment = polynomial
            .0
            .values()
            .map(|coefficient| coefficient.trailing_zeros())
            .min();
        let address = Address {
            base: polynomial.to_term(terms, width),
            offset,
            alignment: alignment.unwrap_or(i64::BITS),
        };
        self.addresses.insert(term, address);
        address
    }

    fn expand(&mut self, terms: &mut Terms, term: Term, depth: usize) -> Rc<Polynomial> {
        if let Some(known) = self.known.get(&term) {
            return Rc::clone(known);
        }
        let (node, width) = (terms.node(term), terms.width(term));
        let number = |number| Polynomial::of_one(&[], number, width);
        let value = |terms: &mut Terms, term| terms.ground(term).and_then(|value| value.to_i64());
        let mut sum = Polynomial::default();
        let own = value(terms, term);
        let shift = node
            .args()
            .get(1)
            .and_then(|&amount| value(terms, amount))
            .filter(|&amount| (0..width.into()).contains(&amount));
        let mut arg = |index: usize| self.expand(terms, node.args()[index], depth - 1);
        match (own, node.prim, shift) {
            (Some(own), ..) => sum = number(own),
            (_, Prim::Add | Prim::Sub, _) if depth > 0 => {
                sum.add_product(&arg(0), &number(1), width);
                sum.add_product(
                    &arg(1),
                    &number(if node.prim == Prim::Add { 1 } else { -1 }),
                    width,
                );
            }
            (_, Prim::Neg, _) if depth > 0 => sum.add_product(&arg(0), &number(-1), width),
            (_, Prim::Mul, _) if depth > 0 => sum.add_product(&arg(0), &arg(1), width),
            (_, Prim::Shl, Some(amount)) if depth > 0 => {
                sum.add_product(&arg(0), &number(1 << amount), width)
            }
            _ => sum = Polynomial::of_one(&[term], 1, width),
        }
        if sum.0.len() > MAX_MONOMIALS
            || sum.0.keys().any(|monomial| monomial.len() > MAX_MONOMIALS)
        {
            sum = Polynomial::of_one(&[term], 1, width);
        }
        let sum = Rc::new(sum);
        self.known.insert(term, Rc::clone(&sum));
        sum
    }
}

#[cfg(test)]
mod tests {
    use foldcheck_numbers::Bits;

    use super::*;
    use crate::term::{Assignment, Evaluator};

    #[test]
    fn an_address_equals_the_term_that_it_came_from() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [8, 32, 64].repeat(50) {
            let (mut terms, mut input) = (Terms::new(), Assignment::default());
            let mut pool =
                Vec::from_iter([3, -1, random.i64(..)].map(|number| terms.int(width, number)));
            for _ in 0..3 {
                pool.push(terms.variable(width));
                input.set(
                    terms.as_variable(pool[pool.len() - 1]).unwrap(),
                    Bits::from_u64(width, random.u64(..)),
                );
            }
            let mut polynomials = Polynomials::default();
            for _ in 0..30 {
                let prim = random
                    .choice([Prim::Add, Prim::Sub, Prim::Mul, Prim::Shl, Prim::Xor])
                    .unwrap();
                let args = [(); 2].map(|()| pool[random.usize(..pool.len())]);
                let term = terms.apply(prim, &args, width);
                pool.push(term);
                let address = polynomials.address(&mut terms, term);
                let rebuilt = address.to_term(&mut terms);
                let mut evaluator = Evaluator::new(&input);
                assert_eq!(
                    evaluator.value(&terms, rebuilt),
                    evaluator.value(&terms, term)
                );
                assert!(
                    evaluator.value(&terms, address.base).trailing_zeros()
                        >= address.alignment.min(width)
                );
            }
        }
    }

    #[test]
    fn a_view_of_a_view_has_the_address_of_the_folded_view() {
        let mut terms = Terms::new();
        let [row, offset, stride] = [64; 3].map(|width| terms.variable(width));
        let (sum, parts) = (
            terms.add(offset, row),
            [offset, row].map(|part| terms.mul(part, stride)),
        );
        let [folded, nested] = [terms.mul(stride, sum), terms.add(parts[0], parts[1])];
        let mut polynomials = Polynomials::default();
        assert_eq!(
            polynomials.address(&mut terms, folded),
            polynomials.address(&mut terms, nested)
        );
    }
}
