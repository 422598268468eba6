//! What proofs need in order to follow an element through a change of shape.

use super::polynomial::{Polynomial, without};
use crate::term::Term;
use crate::view::Window;
use crate::{Indices, Step};

impl Step<'_> {
    /// Says that a value with these sizes exists, so that its size in bytes fits `index`. A proof
    /// assumes that only of the arguments and of *before*, since *after* may have its sizes wrong.
    pub fn assume_count_fits(&mut self, sizes: &[Term], element_bytes: i64) {
        let mut factors: Indices = sizes.into();
        factors.retain(|&mut size| self.known(size) != Some(1));
        if self.symbolic.is_none() || factors.len() < 2 || self.all_known(&factors).is_some() {
            return;
        }
        let (mut count, mut overflows) = (self.index(element_bytes), Vec::new());
        for &size in &factors {
            overflows.push(self.mul_overflows_signed(count, size));
            count = self.product(count, size);
        }
        let overflows = self.any(overflows);
        if self.heap().is_specification {
            let when = self.absolutely(overflows);
            return self.heap().excluded.push(when);
        }
        let entry = &mut self.environment().entry;
        let has_factors = |shape: &Indices| without(shape, &factors).is_some();
        if entry
            .shapes
            .iter()
            .any(|(shape, bytes)| i64::from(*bytes) >= element_bytes && has_factors(shape))
        {
            entry.excluded.push(overflows);
        }
    }

    /// An index, in range or not, at which `root` is `distance` bytes from its origin. The largest
    /// strides take their share first.
    pub(super) fn position_of(&mut self, distance: Term, root: &Window) -> Option<Indices> {
        if self.spans_blocks(distance) {
            return None;
        }
        let width = self.index_width();
        let mut axes = Vec::from_iter(
            (0..root.sizes.len()).filter(|&axis| self.known(root.sizes[axis]) != Some(1)),
        );
        let (terms, _, heap) = self.parts();
        let strides = Vec::from_iter(
            root.strides
                .iter()
                .map(|&stride| heap.polynomials.of(terms, stride)),
        );
        axes.sort_by_key(|&axis| {
            let sizes = strides[axis]
                .0
                .iter()
                .map(|(monomial, coefficient)| (monomial.len(), coefficient.unsigned_abs()));
            std::cmp::Reverse(sizes.max())
        });
        let mut rest = Polynomial::clone(&heap.polynomials.of(terms, distance));
        let mut position = Indices::from_elem(terms.int(width, 0), root.sizes.len());
        for axis in axes {
            position[axis] = rest
                .take_multiples(&strides[axis], width)
                .to_term(terms, width);
        }
        rest.0.is_empty().then_some(position)
    }

    /// An index, in range or not, at which `root` has the cell that `window` has at `index`.
    pub(super) fn position_in_root(
        &mut self,
        window: &Window,
        index: &[Term],
        root: &Window,
    ) -> Option<Indices> {
        let distance = self.difference(window.origin.offset, root.origin.offset);
        let mut position = self.position_of(distance, root)?;
        for ((&size, &stride), &index) in window.sizes.iter().zip(&window.strides).zip(index) {
            if self.known(size) == Some(1) {
                continue;
            }
            for (axis, step) in self.position_of(stride, root)?.into_iter().enumerate() {
                if self.known(step) == Some(0) {
                    continue;
                }
                let (distance, first) = (
                    self.product(index, step),
                    self.first_spanned(size, axis, root),
                );
                let digits = match first == axis {
                    true => Indices::from_elem(distance, 1),
                    false => self.delinearize(distance, &root.sizes[first..=axis]),
                };
                for (position, digit) in position[first..].iter_mut().zip(digits) {
                    *position = self.sum(*position, digit);
                }
            }
        }
        Some(position)
    }

    /// The outermost dimension of `root` that a dimension of this size, which moves along `axis`,
    /// seems to have been collapsed from. The dimensions from there to `axis` are contiguous.
    fn first_spanned(&mut self, size: Term, axis: usize, root: &Window) -> usize {
        let (mut first, mut span) = (axis, root.sizes[axis]);
        while first > 0 && self.is_proper_multiple(size, span) {
            let (length, outer) = (self.product(span, root.strides[axis]), first - 1);
            if self.known(root.sizes[outer]) != Some(1)
                && self.normal_address(length) != self.normal_address(root.strides[outer])
            {
                break;
            }
            (first, span) = (outer, self.product(span, root.sizes[outer]));
        }
        first
    }

    fn is_proper_multiple(&mut self, size: Term, unit: Term) -> bool {
        let (terms, _, heap) = self.parts();
        let [size, unit] = [size, unit].map(|term| heap.polynomials.of(terms, term));
        let only = |polynomial: &Polynomial| {
            polynomial
                .0
                .first_key_value()
                .filter(|_| polynomial.0.len() == 1)
                .map(|(factors, &times)| (factors.clone(), times))
        };
        size != unit
            && only(&size).zip(only(&unit)).is_some_and(|(size, unit)| {
                unit.1 > 0 && size.1 % unit.1 == 0 && without(&size.0, &unit.0).is_some()
            })
    }
}
