//! Passing between an index and its position in row-major order.
//!
//! Both directions are specified only for an index that is in range. So each may undo the other by
//! looking at its terms, and a reshape that is undone costs a proof nothing, whatever the sizes are.

use crate::term::{Prim, Term};
use crate::{Indices, Step};

impl Step<'_> {
    /// How many elements of a shape come before the one at `index`. Out of range it is junk, which
    /// must decide nothing.
    pub fn linearize(&mut self, index: &[Term], sizes: &[Term]) -> Term {
        let mut position = None;
        for (&digit, &size) in index.iter().zip(sizes) {
            if self.known(size) != Some(1) {
                position =
                    Some(position.map_or(digit, |outer| self.join_digit(outer, digit, size)));
            }
        }
        position.unwrap_or_else(|| self.index(0))
    }

    /// The index at `position`. Out of range it is junk, which must decide nothing.
    pub fn delinearize(&mut self, mut position: Term, sizes: &[Term]) -> Indices {
        let mut index = Indices::from_elem(self.index(0), sizes.len());
        let dimensions =
            Vec::from_iter((0..sizes.len()).filter(|&dim| self.known(sizes[dim]) != Some(1)));
        if let [outermost, inner @ ..] = &dimensions[..] {
            for &dim in inner.iter().rev() {
                (position, index[dim]) = self.split_digit(position, sizes[dim]);
            }
            index[*outermost] = position;
        }
        index
    }

    /// Whether two indices are the same.
    pub fn are_equal(&mut self, first: &[Term], second: &[Term]) -> Term {
        let pairs = first.iter().zip(second);
        let equal: Indices = pairs.map(|(&one, &other)| self.equal(one, other)).collect();
        match equal.contains(&Term::FALSE) {
            true => Term::FALSE,
            false => self.all(equal),
        }
    }

    /// `outer * size + digit`.
    fn join_digit(&mut self, outer: Term, digit: Term, size: Term) -> Term {
        let (quotient, remainder) = (self.node(outer), self.node(digit));
        if (quotient.prim, remainder.prim) == (Prim::UDiv, Prim::URem)
            && quotient.args() == remainder.args()
            && quotient.args()[1] == size
        {
            return quotient.args()[0];
        }
        let scaled = self.mul(outer, size);
        let sum = self.add(scaled, digit);
        let sum = self.folded(sum);
        match self.in_range_marker() {
            Some(marker) if self.as_constant(sum).is_none() => self.ite(marker, sum, sum),
            _ => sum,
        }
    }

    /// The quotient and the remainder.
    fn split_digit(&mut self, position: Term, size: Term) -> (Term, Term) {
        let node = self.node(position);
        if node.prim == Prim::Ite && Some(node.args()[0]) == self.in_range_marker() {
            let sum = self.node(node.args()[1]);
            let scaled = self.node(sum.args()[0]);
            if scaled.args()[1] == size {
                return (scaled.args()[0], sum.args()[1]);
            }
        }
        let parts = [self.udiv(position, size), self.urem(position, size)];
        parts.map(|part| self.folded(part)).into()
    }

    /// An unknown that only [`Step::linearize`] uses, to choose between a sum and itself. A program
    /// can compute the same sum from a digit that is out of range, and that one must not be undone.
    fn in_range_marker(&mut self) -> Option<Term> {
        let marker = &mut self.symbolic.as_mut()?.environment.in_range_marker;
        Some(*marker.get_or_insert_with(|| self.terms.variable(1)))
    }
}
