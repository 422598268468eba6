//! Polynomials with integer coefficients.

use std::collections::BTreeMap;

use foldcheck_numbers::BigInt;
use smallvec::{SmallVec, smallvec};

/// The number of an unknown integer.
pub type Atom = u32;

/// A product of atoms, in order. The empty one is 1.
pub type Monomial = SmallVec<[Atom; 4]>;

/// A sum of monomials, none of them with the coefficient 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Monomial, BigInt>);

impl Polynomial {
    pub fn constant(value: impl Into<BigInt>) -> Polynomial {
        let mut constant = Polynomial::default();
        constant.add(Monomial::new(), value.into());
        constant
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial::monomial(smallvec![atom])
    }

    pub fn monomial(monomial: Monomial) -> Polynomial {
        Polynomial([(monomial, BigInt::from(1))].into())
    }

    pub fn addends(&self) -> impl ExactSizeIterator<Item = (&Monomial, &BigInt)> {
        self.0.iter()
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Monomial::len).max().unwrap_or(0)
    }

    fn add(&mut self, monomial: Monomial, coefficient: BigInt) {
        let total = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if total != BigInt::ZERO {
            self.0.insert(monomial, total);
        }
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: impl Into<BigInt>, other: &Polynomial) -> Polynomial {
        let (mut sum, factor) = (self.clone(), factor.into());
        for (monomial, coefficient) in &other.0 {
            sum.add(monomial.clone(), coefficient * &factor);
        }
        sum
    }

    pub fn times(&self, other: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for (left, first) in &self.0 {
            for (right, second) in &other.0 {
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                product.add(monomial, first * second);
            }
        }
        product
    }

    /// What `atom` is multiplied by, in the addends that have it.
    pub fn cofactor(&self, atom: Atom) -> Polynomial {
        let mut cofactor = Polynomial::default();
        for (monomial, coefficient) in &self.0 {
            if let Some(position) = monomial.iter().position(|&other| other == atom) {
                let mut rest = monomial.clone();
                rest.remove(position);
                cofactor.add(rest, coefficient.clone());
            }
        }
        cofactor
    }
}
