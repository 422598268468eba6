//! What each iteration of a structured op computes, and what that depends on.

use std::rc::Rc;

use foldcheck_ir::{Op, Region, TypeKind};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Extent, Lane, Lanes, Step, Unsupported, View};
use smallvec::smallvec;

use super::Accumulation;
use super::order::dependent_ops;

/// Gives an element for each output, from one of each operand and the position in the loops.
type IterationFn = dyn Fn(&mut Step<'_>, &[Lane], &[Term]) -> Result<Lanes, Unsupported>;

/// The body of a structured op.
pub struct Computation {
    pub(super) run: Rc<IterationFn>,
    /// The operands whose elements it ignores.
    pub(super) unread: Vec<usize>,
    pub(super) outputs: Vec<Output>,
    /// The buffers that it may load from, besides its operands.
    pub(super) captured: Vec<View>,
}

/// What a body does with the element that an output holds so far.
pub(super) struct Output {
    pub accumulation: Option<Accumulation>,
    /// The outputs whose next elements need it. All do, if it can decide whether there is UB.
    pub needed_by: Vec<usize>,
}

impl Computation {
    /// A body with one output. `next` gets an element of each input, and then of the output.
    pub fn function(
        accumulation: Option<Accumulation>,
        next: impl Fn(&mut Step<'_>, &[Lane]) -> Lane + 'static,
    ) -> Self {
        Self {
            run: Rc::new(move |step, elements, _| Ok(smallvec![next(step, elements)])),
            unread: Vec::new(),
            outputs: vec![Output {
                accumulation,
                needed_by: vec![0],
            }],
            captured: Vec::new(),
        }
    }

    /// A region of the current op, with one block. Its arguments are the elements of the `inputs`
    /// inputs and then, unless it leaves them out, those of the outputs.
    pub fn region(step: &mut Step<'_>, region: Region, inputs: usize) -> Result<Self, Unsupported> {
        let module = step.module();
        let arguments = module.entry_arguments(region);
        let block = module.entry_block(region).expect("a verified body");
        let yielded = module.operands(module.last_op(block).expect("a verified body"));
        for &value in arguments.iter().chain(yielded) {
            if step.layout(module.value_type(value))?.extent != Extent::Scalar {
                return Err(Unsupported::no_model("has elements that are not scalars"));
            }
        }
        let output = |position: usize| {
            let total = arguments.get(inputs + position).copied();
            let dependent = total.map_or(Vec::new(), |total| dependent_ops(module, total));
            let decides_ub = !dependent.iter().all(|&op| module.is_speculatable(op));
            let needs_total = |&other: &usize| {
                let value = yielded[other];
                let is_dependent = |op: Op| dependent.contains(&op);
                decides_ub
                    || Some(value) == total
                    || module.defining_op(value).is_some_and(is_dependent)
            };
            Output {
                accumulation: total.and_then(|total| Accumulation::of(module, total)),
                needed_by: (0..yielded.len()).filter(needs_total).collect(),
            }
        };
        let is_unread =
            |&operand: &usize| !(arguments.get(operand)).is_some_and(|&each| module.has_uses(each));
        let mut captured = Vec::new();
        for op in module.ops(block).flat_map(|op| module.walk(op)) {
            for &value in module.operands(op) {
                let ty = module.value_type(value);
                if matches!(step.context().type_kind(ty), TypeKind::MemRef { .. })
                    && !module.is_defined_in(step.op(), value)
                {
                    let buffer = step.value(value)?;
                    captured.push(step.view_as(&buffer, ty)?);
                }
            }
        }
        let body = step.body(region)?;
        Ok(Self {
            run: Rc::new(move |step, elements, iteration| {
                let elements = elements.iter().map(|&lane| lane.into()).collect();
                let yielded = body.run(step, elements, iteration)?;
                Ok(yielded.iter().map(Datum::scalar).collect())
            }),
            unread: (0..inputs + yielded.len()).filter(is_unread).collect(),
            outputs: (0..yielded.len()).map(output).collect(),
            captured,
        })
    }
}
