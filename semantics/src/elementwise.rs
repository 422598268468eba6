//! Spreads a meaning for scalars over vectors and tensors.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::datum::{Datum, Lane};
use crate::term::Term;
use crate::{Data, Element, Extent, Flow, Indices, Layout, Shaped, Step, Unsupported};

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

        match layout.extent {
            Extent::Scalar | Extent::Fixed(_) => {}
            Extent::Rule(_) => return self.map_rules(result_count, &is_shaped),
            _ => return Ok(Flow::Event),
        }

        let mut results = SmallVec::new();
        for element in 0..layout.elements() {
            let operands = self.operands.iter().zip(&is_shaped);
            let lanes: SmallVec<[Lane; 4]> = operands
                .map(|(operand, &shaped)| operand.lanes()[if shaped { element } else { 0 }])
                .collect();
            scalar(self, &lanes, &mut results);
        }
        let result = |index| {
            results
                .iter()
                .copied()
                .skip(index)
                .step_by(result_count)
                .collect::<Datum>()
        };
        Ok(Flow::Results((0..result_count).map(result).collect()))
    }

    /// The rule of each result runs the op's whole meaning again, on one element of each operand.
    fn map_rules(&mut self, result_count: usize, is_shaped: &[bool]) -> Result<Flow, Unsupported> {
        let (op, mut sources, mut shapes) = (self.op, Vec::new(), Vec::new());
        for (index, &is_shaped) in is_shaped.iter().enumerate() {
            let (operand, ty) = (self.operand(index), self.operand_type(index));
            sources.push(self.unchecked_shaped(operand, ty)?);
            if is_shaped {
                shapes.push(self.size_lanes(operand, ty)?);
            }
        }
        let shape: Vec<Lane> = match shapes.first() {
            Some(first) => (0..first.len())
                .map(|dim| self.common_size(dim, shapes.iter().map(|shape| shape[dim])))
                .collect(),
            None => self
                .static_sizes(self.result_type(0))?
                .into_iter()
                .map(Lane::defined)
                .collect(),
        };
        let meaning = self.program.meaning(op)?.expect("the op is running").run;
        let (sources, mut results) = (Rc::<[Shaped]>::from(sources), Data::new());
        for result in 0..result_count {
            let Layout {
                element,
                extent: Extent::Rule(rank),
            } = self.result_layout(result)?
            else {
                return Ok(Flow::Event);
            };
            let sizes: Indices = shape[..rank.dims()].iter().map(|size| size.bits).collect();
            let sources = Rc::clone(&sources);
            let shaped = self.tabulate_shaped(element, &sizes, move |step, index| {
                let elements = sources
                    .iter()
                    .map(|source| Ok(step.element(source, index)?.into()));
                let elements = elements.collect::<Result<Data, Unsupported>>()?;
                let mut inner = step.for_op(op, &elements);
                inner.is_element = true;
                let Flow::Results(results) = meaning(&mut inner)? else {
                    return Err(Unsupported::no_model("has no known meaning"));
                };
                Ok(step
                    .note_value(step.module().result(op, result), &results[result])
                    .scalar())
            })?;
            let contents = Lane::defined(self.contents_of(&shaped)?);
            results.push(
                [contents]
                    .into_iter()
                    .chain(shape.iter().copied())
                    .collect(),
            );
        }
        Ok(Flow::Results(results))
    }

    /// The size that all shaped operands must have in one dimension.
    fn common_size(&mut self, dim: usize, sizes: impl Iterator<Item = Lane>) -> Lane {
        let fixed = self
            .static_size(self.result_type(0), dim)
            .map(Lane::defined);
        let mut sizes: SmallVec<[Lane; 4]> = fixed.into_iter().chain(sizes).collect();
        sizes.dedup();
        let mut common = sizes[0];
        for &size in &sizes[1..] {
            let (is_same, either_poison) = (
                self.equal(common.bits, size.bits),
                self.any([common.poison, size.poison]),
            );
            let differs = self.negation(is_same);
            let mismatch = self.unless(differs, either_poison);
            self.ub_if(mismatch, "operands of different shapes");
            if common.poison != Term::FALSE {
                common = Lane::select(self, common.poison, size, common);
            }
        }
        // A poison operand poisons all of the result, so that the op may fold to poison.
        fixed.unwrap_or_else(|| Lane::defined(common.bits).tainted_by(self, &sizes))
    }
}

/// Appends the results for one element. Not generic, so that each meaning stays small.
type LaneFn<'f, S> = dyn FnMut(&mut S, &[Lane], &mut SmallVec<[Lane; 2]>) + 'f;
