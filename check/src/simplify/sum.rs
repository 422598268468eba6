//! Linear combinations, the normal form of `+`, `-`, `~` and multiplication by a constant.
//!
//! As a term, a sum is a left-leaning chain of `Add`: the addends by age, then the constant.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Prim, Term};
use smallvec::SmallVec;

use super::Rewriter;

/// A longer chain counts as one addend, which keeps the work per node constant.
const MAX_ADDENDS: usize = 12;

/// `constant + Σ coefficient * atom`. A one-bit atom stands for 0 or 1.
pub(super) struct Sum {
    /// Ordered by atom, with no zero coefficient.
    pub addends: SmallVec<[(Term, Bits); 4]>,
    pub constant: Bits,
}

impl Sum {
    pub fn zero(width: u32) -> Sum {
        Sum {
            addends: SmallVec::new(),
            constant: Bits::zero(width),
        }
    }

    /// `Σ factor * term`, for terms in normal form that are wider than one bit.
    pub fn of(rw: &Rewriter, parts: &[(Term, i64)]) -> Sum {
        let width = rw.width(parts[0].0);
        let mut sum = Sum::zero(width);
        for &(term, factor) in parts {
            sum.add(rw, term, &Bits::from_i64(width, factor));
        }
        sum
    }

    pub fn add(&mut self, rw: &Rewriter, term: Term, factor: &Bits) {
        let mut rest = term;
        if let Some([chain, last]) = rw.binary(term, Prim::Add)
            && rw.value(last).is_some()
        {
            self.add_product(rw, last, factor);
            rest = chain;
        }
        let links = |term| rw.binary(term, Prim::Add);
        let chain = std::iter::successors(links(rest), |&[chain, _]| links(chain));
        if chain.clone().nth(MAX_ADDENDS).is_none() {
            for [earlier, last] in chain {
                self.add_product(rw, last, factor);
                rest = earlier;
            }
        }
        self.add_product(rw, rest, factor);
    }

    fn add_product(&mut self, rw: &Rewriter, term: Term, factor: &Bits) {
        if let Some(value) = rw.value(term) {
            self.constant = self.constant.wrapping_add(&value.wrapping_mul(factor));
        } else if let Some([atom, coefficient]) = rw.binary(term, Prim::Mul)
            && let Some(coefficient) = rw.value(coefficient)
        {
            self.add_atom(atom, coefficient.wrapping_mul(factor));
        } else if let Some(atom) = rw.unary(term, Prim::Not) {
            self.constant = self.constant.wrapping_sub(factor);
            self.add_atom(atom, factor.wrapping_neg());
        } else if let Some((condition, then, otherwise)) = rw.constant_choice(term) {
            self.constant = self.constant.wrapping_add(&otherwise.wrapping_mul(factor));
            self.add_atom(condition, then.wrapping_sub(otherwise).wrapping_mul(factor));
        } else {
            self.add_atom(term, factor.clone());
        }
    }

    pub fn add_atom(&mut self, atom: Term, coefficient: Bits) {
        match self.addends.binary_search_by_key(&atom, |&(atom, _)| atom) {
            Ok(position) => {
                let total = self.addends[position].1.wrapping_add(&coefficient);
                if total.is_zero() {
                    self.addends.remove(position);
                } else {
                    self.addends[position].1 = total;
                }
            }
            Err(_) if coefficient.is_zero() => {}
            Err(position) => self.addends.insert(position, (atom, coefficient)),
        }
    }

    pub fn build(self, rw: &mut Rewriter) -> Term {
        let width = self.constant.width();
        match &self.addends[..] {
            [(condition, step)] if rw.width(*condition) == 1 => {
                return rw.choose(*condition, self.constant.wrapping_add(step), self.constant);
            }
            [(atom, coefficient)] if coefficient.is_ones() && self.constant.is_ones() => {
                return rw.finished(Prim::Not, &[*atom], width);
            }
            _ => {}
        }
        let mut chain = None;
        let mut append = |rw: &mut Rewriter, last| {
            chain = Some(chain.map_or(last, |chain| rw.finished(Prim::Add, &[chain, last], width)));
        };
        for (atom, coefficient) in self.addends {
            let product = if rw.width(atom) == 1 {
                rw.choose(atom, coefficient, Bits::zero(width))
            } else if coefficient.is_one() {
                atom
            } else {
                let coefficient = rw.constant(coefficient);
                rw.finished(Prim::Mul, &[atom, coefficient], width)
            };
            append(rw, product);
        }
        if !self.constant.is_zero() {
            let constant = rw.constant(self.constant);
            append(rw, constant);
        }
        chain.unwrap_or_else(|| rw.int(width, 0))
    }
}
