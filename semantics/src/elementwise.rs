//! Spreads a meaning for scalars over vectors and tensors.

use smallvec::SmallVec;

use crate::datum::{Datum, Lane};
use crate::term::Term;
use crate::{Element, Extent, Flow, Step, Unsupported};

impl Step<'_> {
    /// The flow of an op that computes each element of its `M` results from the same element of
    /// its `N` operands, and for which a poison operand makes every result poison.
    ///
    /// The bits that `scalar` gets may be those of a poison lane. An op that has UB for some
    /// operands must therefore use [`Step::lanewise`], and say what poison does.
    pub fn elementwise<const N: usize, const M: usize>(
        &mut self,
        mut scalar: impl FnMut(&mut Self, [Term; N]) -> [Lane; M],
    ) -> Result<Flow, Unsupported> {
        self.lanewise(|step, lanes: [Lane; N]| {
            scalar(step, lanes.map(|lane| lane.bits)).map(|result| result.tainted_by(step, &lanes))
        })
    }

    /// As [`Step::elementwise`], for an op that deals with poison itself. Scalar operands are
    /// repeated for every element.
    pub fn lanewise<const N: usize, const M: usize>(
        &mut self,
        mut scalar: impl FnMut(&mut Self, [Lane; N]) -> [Lane; M],
    ) -> Result<Flow, Unsupported> {
        let mut lane = |step: &mut Self, lanes: &[Lane], results: &mut SmallVec<[Lane; 2]>| {
            let lanes = lanes.try_into().expect("the meaning takes every operand");
            results.extend(scalar(step, lanes));
        };
        self.map_lanes(M, &mut lane)
    }

    fn map_lanes(
        &mut self,
        result_count: usize,
        scalar: &mut LaneFn<'_, Self>,
    ) -> Result<Flow, Unsupported> {
        let layout = self.result_layout(0)?;
        let mut is_shaped = SmallVec::<[bool; 4]>::new();
        for index in 0..self.operands.len() {
            let operand = self.operand_layout(index)?;
            if operand.extent != Extent::Scalar && operand.extent != layout.extent {
                return Ok(Flow::Event);
            }
            if operand.element == Element::Opaque && layout.element != Element::Opaque {
                return Ok(Flow::Event);
            }
            is_shaped.push(operand.extent != Extent::Scalar);
        }

        let earlier_ub = self.effects.ub.len();
        let mut results = SmallVec::new();
        for element in 0..layout.elements() {
            let operands = self.operands.iter().zip(&is_shaped);
            let lanes: SmallVec<[Lane; 4]> = operands
                .map(|(operand, &shaped)| operand.lanes()[if shaped { element } else { 0 }])
                .collect();
            scalar(self, &lanes, &mut results);
        }
        let mut shape = None;
        if layout.extent == Extent::Dynamic {
            let operands = self.operands.iter().zip(&is_shaped);
            let shapes: Vec<_> = operands
                .filter(|(_, shaped)| **shaped)
                .map(|(operand, _)| operand.lanes()[1])
                .collect();
            if shapes.is_empty() {
                return Ok(Flow::Event);
            }
            shape = Some(self.common_shape(&shapes, earlier_ub));
        }
        let result = |index| {
            results
                .iter()
                .copied()
                .skip(index)
                .step_by(result_count)
                .chain(shape)
                .collect::<Datum>()
        };
        Ok(Flow::Results((0..result_count).map(result).collect()))
    }

    /// The shape of the results. The UB noted since `earlier_ub` is that of one element, and so
    /// happens only if there are any.
    fn common_shape(&mut self, shapes: &[Lane], earlier_ub: usize) -> Lane {
        let mut common = shapes[0];
        let mut mismatches = Vec::new();
        for &shape in &shapes[1..] {
            let differs = self.ne(common.bits, shape.bits);
            let either_poison = self.or(common.poison, shape.poison);
            mismatches.push(self.unless(differs, either_poison));
            common = Lane::select(self, common.poison, shape, common);
        }
        let has_none = self.eq_int(common.bits, 0);
        let is_empty = self.unless(has_none, common.poison);
        for (condition, _) in &mut self.effects.ub[earlier_ub..] {
            *condition = self.terms.unless(*condition, is_empty);
        }
        let mismatch = self.any(mismatches);
        self.ub_if(mismatch, "operands of different shapes");
        // A poison operand poisons all of the result, so that the op may fold to poison.
        common.tainted_by(self, shapes)
    }
}

/// Appends the results for one element. Not generic, so that each meaning stays small.
type LaneFn<'f, S> = dyn FnMut(&mut S, &[Lane], &mut SmallVec<[Lane; 2]>) + 'f;
