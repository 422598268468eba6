//! Polynomials as linear terms: each product of unknowns is an unknown of its own (linearisation).
//!
//! What ties a product to its factors is a set of lemmas that hold for all integers. They say that
//! multiplying by one factor keeps or reverses the order of two others, which is what bounds on
//! strided and row-major positions come down to.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_numbers::BigInt;
use z3::ast::{Bool, Int};
use z3::{FuncDecl, Sort};

use super::polynomial::{Atom, Monomial, Polynomial};
use crate::smt::number::Number;

/// The most lemmas in one query.
const MAX_LEMMAS: usize = 400;

pub struct Products {
    monomials: BTreeMap<Monomial, Number>,
    atoms: Atom,
    /// What each polynomial is multiplied by somewhere.
    cofactors: BTreeMap<Polynomial, BTreeSet<Polynomial>>,
    /// The differences of what the goal compares.
    compared: BTreeSet<Polynomial>,
    /// Uninterpreted, so that equal factors give equal products.
    times: FuncDecl,
    facts: Vec<Bool>,
}

impl Products {
    pub fn new() -> Products {
        let int = Sort::int();
        Products {
            monomials: [(Monomial::new(), Number::constant(1.into()))].into(),
            atoms: 0,
            cofactors: BTreeMap::new(),
            compared: BTreeSet::new(),
            times: FuncDecl::new("times", &[&int, &int], &int),
            facts: Vec::new(),
        }
    }

    /// A new atom that stands for `number`.
    pub fn atom(&mut self, number: Number) -> Polynomial {
        self.atoms += 1;
        self.monomials.insert([self.atoms][..].into(), number);
        Polynomial::atom(self.atoms)
    }

    /// `lhs * rhs`, which the lemmas will speak of.
    pub fn multiply(&mut self, lhs: &Polynomial, rhs: &Polynomial) -> Polynomial {
        if lhs.degree() > 0 && rhs.degree() > 0 {
            for (factor, cofactor) in [(lhs, rhs), (rhs, lhs)] {
                let known = self.cofactors.entry(factor.clone()).or_default();
                known.insert(cofactor.clone());
            }
        }
        lhs.times(rhs)
    }

    /// Notes that the goal compares `difference` with 0, which may say something of its multiples.
    pub fn compare(&mut self, difference: Polynomial) {
        self.compared.insert(difference);
    }

    /// Notes that the goal needs `difference` to be 0, so that any product with a part of it can be
    /// written in terms of the other parts.
    pub fn equate(&mut self, difference: &Polynomial) {
        for factor in self.factors_for(difference, false) {
            let product = self.multiply(&factor, difference);
            self.sum(&product);
        }
    }

    /// The monomials that the goal multiplies by every unknown part of `sum`, or else by some part.
    fn factors_for(&self, sum: &Polynomial, needs_every_part: bool) -> Vec<Polynomial> {
        let fits = |factor: &Polynomial| {
            let product = factor.times(sum);
            let parts = product
                .addends()
                .filter(|(part, _)| part.len() > factor.degree());
            let mut exist = parts.map(|(part, _)| self.monomials.contains_key(part));
            if needs_every_part {
                exist.all(|exists| exists)
            } else {
                exist.any(|exists| exists)
            }
        };
        let factors = self
            .cofactors
            .keys()
            .filter(|factor| factor.addends().len() == 1);
        factors.filter(|factor| fits(factor)).cloned().collect()
    }

    /// The value of a polynomial that the goal has.
    pub fn evaluate(&mut self, polynomial: &Polynomial) -> Number {
        let products = polynomial
            .addends()
            .filter(|(factors, _)| factors.len() > 1);
        let atoms = BTreeSet::from_iter(products.flat_map(|(factors, _)| factors.iter().copied()));
        for atom in atoms {
            let cofactor = polynomial.cofactor(atom);
            if cofactor.addends().len() > 1 {
                let known = self.cofactors.entry(Polynomial::atom(atom)).or_default();
                known.insert(cofactor);
            }
        }
        self.sum(polynomial)
    }

    fn sum(&mut self, polynomial: &Polynomial) -> Number {
        let addends = polynomial.addends().map(|(monomial, coefficient)| {
            if monomial.is_empty() {
                Number::constant(coefficient.clone())
            } else if *coefficient == BigInt::from(1) {
                self.monomial(monomial)
            } else {
                Number::constant(coefficient.clone()).times(&self.monomial(monomial))
            }
        });
        let sum = addends.reduce(|sum, addend| sum.plus(&addend));
        sum.unwrap_or_else(|| Number::constant(BigInt::ZERO))
    }

    fn monomial(&mut self, monomial: &Monomial) -> Number {
        if let Some(number) = self.monomials.get(monomial) {
            return number.clone();
        }
        let [first, rest] =
            [&monomial[..1], &monomial[1..]].map(|part| self.monomial(&part.into()));
        let [value, swapped] = [[&first, &rest], [&rest, &first]].map(|[lhs, rhs]| {
            let product = self.times.apply(&[&lhs.value, &rhs.value]);
            product.as_int().expect("the function gives an integer")
        });
        self.facts.push(value.eq(swapped));
        let number = Number {
            value,
            ..first.times(&rest)
        };
        self.monomials.insert(monomial.clone(), number.clone());
        for position in 0..monomial.len() {
            let mut rest = monomial.clone();
            let atom = rest.remove(position);
            self.monomial(&rest);
            self.multiply(&Polynomial::atom(atom), &Polynomial::monomial(rest));
        }
        number
    }

    /// Facts about the products so far. Those about each alone come first, in case they are many.
    pub fn lemmas(mut self) -> Vec<Bool> {
        let scaled = Vec::from_iter(self.compared.iter().flat_map(|difference| {
            let factors = self.factors_for(difference, true).into_iter();
            factors.map(|factor| (factor, difference.clone()))
        }));
        let cofactors = std::mem::take(&mut self.cofactors);
        let alone = cofactors
            .iter()
            .flat_map(|(factor, others)| others.iter().map(move |other| (factor, other.clone())));
        let differences = cofactors.iter().flat_map(|(factor, others)| {
            others.iter().flat_map(move |first| {
                let later = others.range(first..).skip(1);
                later.map(move |second| (factor, first.plus(-1, second)))
            })
        });
        let mut seen = BTreeSet::new();
        let pairs = alone
            .chain(
                scaled
                    .iter()
                    .map(|(factor, difference)| (factor, difference.clone())),
            )
            .chain(differences);
        let pairs = pairs.filter(|pair| pair.1.degree() > 0 && seen.insert(pair.clone()));
        for (factor, cofactor) in pairs.take(MAX_LEMMAS) {
            let product = self.sum(&factor.times(&cofactor)).value;
            let (factor, cofactor) = (self.sum(factor), self.sum(&cofactor));
            if factor.max >= BigInt::ZERO {
                let scaled = scaling(&factor.value, &cofactor.value, &product);
                self.facts.push(factor.value.ge(0).implies(scaled));
            }
            if factor.min < BigInt::ZERO {
                let scaled = scaling(&-&factor.value, &cofactor.value, &-&product);
                self.facts.push(factor.value.le(0).implies(scaled));
            }
        }
        self.facts
    }
}

/// How `product = unit * times` compares with the multiples of `unit` next to 0, if `unit` is not
/// negative.
fn scaling(unit: &Int, times: &Int, product: &Int) -> Bool {
    let bounds = [-1, 0, 1].map(|near| {
        let multiple = unit * near;
        times.ge(near).implies(product.ge(&multiple))
            & times.le(near).implies(product.le(&multiple))
    });
    Bool::and(&bounds)
}
