//! Index arithmetic for meanings. It folds constants, so that static shapes give constant addresses.

use foldcheck_ir::DYNAMIC;
use smallvec::SmallVec;

use crate::limits::MAX_RANK;
use crate::term::Term;
use crate::{Indices, Rank, Step, Unsupported};

impl Step<'_> {
    /// A constant of type `index`.
    pub fn index(&mut self, value: i64) -> Term {
        self.terms.int(self.assumptions.index_width, value)
    }

    pub fn indices(&mut self, values: &[i64]) -> Indices {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// The signed value of a term that depends on no unknown.
    pub fn known(&mut self, term: Term) -> Option<i64> {
        match self.as_constant(term) {
            Some(value) => value.to_i64(),
            None => self.ground(term)?.to_i64(),
        }
    }

    /// The values of terms, if all are [known](Step::known).
    pub fn all_known(&mut self, terms: &[Term]) -> Option<SmallVec<[i64; 4]>> {
        terms.iter().map(|&term| self.known(term)).collect()
    }

    /// `lhs + rhs`, which may wrap.
    pub fn sum(&mut self, lhs: Term, rhs: Term) -> Term {
        match (self.known(lhs), self.known(rhs)) {
            (Some(first), Some(second)) if self.width(lhs) <= i64::BITS => {
                self.int_like(lhs, first.wrapping_add(second))
            }
            (Some(0), _) => rhs,
            (_, Some(0)) => lhs,
            _ => self.add(lhs, rhs),
        }
    }

    /// `lhs - rhs`, which may wrap.
    pub fn difference(&mut self, lhs: Term, rhs: Term) -> Term {
        match (self.known(lhs), self.known(rhs)) {
            (Some(first), Some(second)) if self.width(lhs) <= i64::BITS => {
                self.int_like(lhs, first.wrapping_sub(second))
            }
            (_, Some(0)) => lhs,
            _ if lhs == rhs => self.int_like(lhs, 0),
            _ => self.sub(lhs, rhs),
        }
    }

    /// `lhs * rhs`, which may wrap.
    pub fn product(&mut self, lhs: Term, rhs: Term) -> Term {
        match (self.known(lhs), self.known(rhs)) {
            (Some(first), Some(second)) if self.width(lhs) <= i64::BITS => {
                self.int_like(lhs, first.wrapping_mul(second))
            }
            (Some(0), _) | (_, Some(0)) => self.int_like(lhs, 0),
            (Some(1), _) => rhs,
            (_, Some(1)) => lhs,
            _ => self.mul(lhs, rhs),
        }
    }

    /// The product of some sizes.
    pub fn element_count(&mut self, sizes: &[Term]) -> Term {
        let one = self.index(1);
        sizes
            .iter()
            .rev()
            .fold(one, |count, &size| self.product(count, size))
    }

    /// `lhs == rhs`.
    pub fn equal(&mut self, lhs: Term, rhs: Term) -> Term {
        if lhs == rhs {
            return Term::TRUE;
        }
        let equal = self.eq(lhs, rhs);
        self.folded(equal)
    }

    /// `!condition`.
    pub fn negation(&mut self, condition: Term) -> Term {
        match self.folded(condition) {
            Term::TRUE => Term::FALSE,
            Term::FALSE => Term::TRUE,
            _ => self.not(condition),
        }
    }

    /// Whether each part of `index` is at least 0 and below its size, which is not negative.
    pub fn is_within(&mut self, index: &[Term], sizes: &[Term]) -> Term {
        let mut is_within = Term::TRUE;
        for (&index, &size) in index.iter().zip(sizes) {
            match (self.known(index), self.known(size)) {
                (Some(index), Some(size)) if (0..size).contains(&index) => {}
                (Some(_), Some(0..)) => return Term::FALSE,
                _ => {
                    let is_below = self.ult(index, size);
                    is_within = self.all([is_within, is_below]);
                }
            }
        }
        is_within
    }

    /// Replaces each term by the number at its position, unless that is [`DYNAMIC`].
    pub(crate) fn fix(&mut self, terms: &mut [Term], numbers: &[i64]) {
        for (term, &number) in terms
            .iter_mut()
            .zip(numbers)
            .filter(|(_, number)| **number != DYNAMIC)
        {
            *term = self.index(number);
        }
    }

    /// Sizes or strides, with as many ones after them as `rank` has room for.
    pub(crate) fn padded(&mut self, terms: &[Term], rank: Rank) -> Result<Indices, Unsupported> {
        if terms.len() > rank.dims() && !rank.is_known {
            return Err(Unsupported::past_limit(
                "dimensions in an unranked value",
                MAX_RANK,
            ));
        }
        let mut padded: Indices = terms.into();
        padded.resize(rank.dims(), self.index(1));
        Ok(padded)
    }
}
