//! What an SSA value holds, as terms.

use smallvec::{SmallVec, smallvec};

use crate::term::{Term, Terms};

/// A scalar, or one element of a vector or tensor.
///
/// No meaning may let the bits of a poison lane decide anything that is not itself poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
}

impl Lane {
    pub fn defined(bits: Term) -> Lane {
        Lane {
            bits,
            poison: Term::FALSE,
        }
    }

    pub fn poison(terms: &mut Terms, width: u32) -> Lane {
        Lane {
            bits: terms.int(width, 0),
            poison: Term::TRUE,
        }
    }

    /// When `after` is not something that this lane may become.
    pub fn is_not_refined_by(self, terms: &mut Terms, after: Lane) -> Term {
        if self == after {
            return Term::FALSE;
        }
        let changed = match self.bits == after.bits {
            true => Term::FALSE,
            false => terms.ne(self.bits, after.bits),
        };
        let worse = terms.any([after.poison, changed]);
        terms.unless(worse, self.poison)
    }

    /// This lane, made poison also where one of `sources` is.
    pub fn tainted_by(self, terms: &mut Terms, sources: &[Lane]) -> Lane {
        let poisons = sources
            .iter()
            .map(|source| source.poison)
            .chain([self.poison]);
        Lane {
            bits: self.bits,
            poison: terms.any(poisons),
        }
    }

    /// `then` where `condition` holds, else `otherwise`.
    pub fn select(terms: &mut Terms, condition: Term, then: Lane, otherwise: Lane) -> Lane {
        Lane {
            bits: select_term(terms, condition, then.bits, otherwise.bits),
            poison: select_term(terms, condition, then.poison, otherwise.poison),
        }
    }
}

/// An `ite` that costs no node where there is nothing to choose.
pub(crate) fn select_term(terms: &mut Terms, condition: Term, then: Term, otherwise: Term) -> Term {
    if then == otherwise || condition == Term::TRUE {
        then
    } else if condition == Term::FALSE {
        otherwise
    } else {
        terms.ite(condition, then, otherwise)
    }
}

/// A whole value: its lanes, in row-major order. Its type's [`Layout`](crate::Layout) says how
/// many there are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Datum(SmallVec<[Lane; 2]>);

impl Datum {
    pub fn lanes(&self) -> &[Lane] {
        &self.0
    }

    /// The one lane of a scalar.
    pub fn scalar(&self) -> Lane {
        assert_eq!(self.0.len(), 1, "not a scalar");
        self.0[0]
    }

    /// The terms of every lane.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().flat_map(|lane| [lane.bits, lane.poison])
    }

    /// The same value, with a constant for each term that depends on no unknown.
    pub fn folded(&self, terms: &mut Terms) -> Datum {
        let folded = |lane: &Lane| Lane {
            bits: terms.folded(lane.bits),
            poison: terms.folded(lane.poison),
        };
        self.0.iter().map(folded).collect()
    }

    /// `then` where `condition` holds, else `otherwise`.
    pub fn select(terms: &mut Terms, condition: Term, then: &Datum, otherwise: &Datum) -> Datum {
        assert_eq!(then.0.len(), otherwise.0.len(), "values of different types");
        let pairs = then.lanes().iter().zip(otherwise.lanes());
        pairs
            .map(|(&then, &otherwise)| Lane::select(terms, condition, then, otherwise))
            .collect()
    }
}

impl From<Lane> for Datum {
    fn from(lane: Lane) -> Datum {
        Datum(smallvec![lane])
    }
}

impl FromIterator<Lane> for Datum {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Datum {
        Datum(lanes.into_iter().collect())
    }
}

/// The operands or results of an op, or the arguments of a block.
pub type Data = SmallVec<[Datum; 2]>;
