//! What the iterations of `scf.forall` do to its shared tensors.
//!
//! Tensors are values, so the engines cannot see these races, and they are modelled here (O21). It
//! is UB for two iterations to write one element, and an element that an earlier iteration wrote is
//! poison to a later one. In the other reading every iteration reads the initial tensors, and the
//! last write stands.

use foldcheck_ir::{Op, Type};
use foldcheck_semantics::{AccessFault, Data, Datum, Lane, OpenPoint, Step, Unsupported};

use crate::loops;
use crate::slices::Slice;
use crate::tensor::{PARALLEL_INSERT_SLICE, insert_slice};

/// The state of the shared tensors between two iterations.
pub(super) struct SharedOutputs {
    /// What the next iteration sees.
    visible: Data,
    /// What the loop gives if there is none.
    pub results: Data,
    /// Poison just where an iteration has written. There are none if races are allowed.
    written: Data,
}

/// A tensor of the type and sizes of `like`, each of whose elements is 0 or is poison.
fn uniform(
    step: &mut Step<'_>,
    like: &Datum,
    ty: Type,
    is_poison: bool,
) -> Result<Datum, Unsupported> {
    let like = step.shaped_as(like, ty)?;
    let width = like.element.width();
    step.tabulate(ty, &like.sizes, move |step, _| {
        Ok(if is_poison {
            Lane::poison(step, width)
        } else {
            Lane::defined(step.int(width, 0))
        })
    })
}

impl SharedOutputs {
    pub fn initial(step: &mut Step<'_>, tensors: &[Datum]) -> Result<Self, Unsupported> {
        let mut written = Data::new();
        if !tensors.is_empty() && !step.takes_alternative(OpenPoint::AnyOrder) {
            for (index, tensor) in tensors.iter().enumerate() {
                written.push(uniform(step, tensor, step.result_type(index), false)?);
            }
        }
        Ok(Self {
            visible: tensors.into(),
            results: tensors.into(),
            written,
        })
    }

    /// As the values that travel with the induction variables. The body takes the first of them.
    pub fn to_state(&self) -> Data {
        [&self.visible, &self.results, &self.written]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// The state once the iteration that was given `state` has inserted its slices.
    pub fn after_trip(step: &mut Step<'_>, state: &[Datum]) -> Result<Self, Unsupported> {
        let (module, op) = (step.module(), step.op());
        let (count, arguments) = (module.results(op).len(), loops::body_arguments(module, op));
        let (shared, earlier) = (&arguments[arguments.len() - count..], &state[2 * count..]);
        let mut next = Self {
            visible: state[..count].into(),
            results: state[count..2 * count].into(),
            written: earlier.into(),
        };
        let end = loops::terminator(module, module.regions(op)[0]).expect("the op is verified");
        for insertion in module.child_ops(end) {
            let output = module.is(insertion, &PARALLEL_INSERT_SLICE).then(|| {
                shared
                    .iter()
                    .position(|&tensor| tensor == module.operand(insertion, 1))
            });
            let output = output.flatten().ok_or_else(|| {
                Unsupported::no_model(
                    "ends with an op that does not insert a slice into a shared tensor",
                )
            })?;
            let source = module.operand(insertion, 0);
            let slice = step.value(source)?;
            next.results[output] = insert_slice(step, insertion, &slice, &next.results[output])?;
            if let Some(earlier) = earlier.get(output) {
                require_unwritten(step, insertion, earlier)?;
                let poison = uniform(step, &slice, module.value_type(source), true)?;
                for tensors in [&mut next.visible, &mut next.written] {
                    tensors[output] = insert_slice(step, insertion, &poison, &tensors[output])?;
                }
            }
        }
        Ok(next)
    }
}

/// It is UB for `insertion` to write an element that is poison in `written`.
fn require_unwritten(
    step: &mut Step<'_>,
    insertion: Op,
    written: &Datum,
) -> Result<(), Unsupported> {
    let module = step.module();
    let operands = module
        .operands(insertion)
        .iter()
        .map(|&value| step.value(value));
    let operands: Data = operands.collect::<Result<_, _>>()?;
    let slice = Slice::of(step, insertion, &operands);
    let written = step.shaped_as(written, module.value_type(module.operand(insertion, 1)))?;
    let (sizes, dimensions) = (slice.sizes.clone(), Vec::from_iter(0..slice.sizes.len()));
    let is_outside = slice.is_outside(step, &written.sizes);
    let zero = step.index(0);
    let sizes = Vec::from_iter(sizes.into_iter().map(|size| {
        let size = step.ite(is_outside, zero, size);
        step.folded(size)
    }));
    step.tabulate_shaped(written.element, &sizes, move |step, index| {
        let index = slice.index_in_whole(step, &dimensions, index);
        let element = step.element(&written, &index)?;
        step.ub_if(element.poison, AccessFault::Race.reason());
        Ok(element)
    })?;
    Ok(())
}
