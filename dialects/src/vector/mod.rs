//! The `vector` ops that move elements about, and `vector.reduction`.

mod elements;
mod position;
mod position_syntax;
mod rearrange;
mod reduction;
mod reshape;

use foldcheck_ir::{Context, Dialect, Fold, OpView, RegistryError, Type, TypeConstraint, TypeKind};
use foldcheck_semantics::{Datum, Flow, Lane, MeaningFn, Semantics, Step, Unsupported};

use crate::{arith, meaning};
pub use elements::{FROM_ELEMENTS, STEP, TO_ELEMENTS};
pub use position::{EXTRACT, INSERT};
pub use rearrange::{SHUFFLE, TRANSPOSE};
pub use reduction::REDUCTION;
pub use reshape::{BITCAST, BROADCAST, SHAPE_CAST};

/// The most elements of a splat that a fold goes through one by one.
const MAX_EXPANDED_SPLAT: u64 = 256;

const VECTOR: TypeConstraint = TypeConstraint::Vector(&TypeConstraint::Any);

/// The position or mask entry that stands for poison.
const POISON_INDEX: i64 = -1;

const DIALECT: Dialect = Dialect::new("vector")
    .depends_on(&["arith"])
    .enums(&[&reduction::KINDS])
    .materialize(arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, elements::OPS)?;
    for def in position_syntax::RETIRED {
        semantics.registry_mut().add_op(def)?;
    }
    [position::OPS, reshape::OPS, rearrange::OPS, reduction::OPS]
        .into_iter()
        .try_for_each(|ops| semantics.add_ops(ops))
}

/// The flow of `exact`, if each element of each operand and result has a lane of its own.
fn if_exact(step: &mut Step<'_>, exact: MeaningFn) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    for ty in module
        .operand_types(op)
        .into_iter()
        .chain(module.result_types(op))
    {
        if !step.layout(ty)?.is_exact() {
            return Ok(Flow::Event);
        }
    }
    exact(step)
}

/// The flow of an op whose result has `shape`, and takes its elements from `source`. A step along
/// each dimension of the result is a step of that `stride` in the source.
fn gather(source: &[Lane], shape: &[i64], strides: &[usize]) -> Result<Flow, Unsupported> {
    let mut offsets = vec![0];
    for (&size, &stride) in shape.iter().zip(strides) {
        offsets = offsets
            .iter()
            .flat_map(|offset| (0..size as usize).map(move |index| offset + index * stride))
            .collect();
    }
    meaning::result(
        offsets
            .into_iter()
            .map(|offset| source[offset])
            .collect::<Datum>(),
    )
}

/// How many elements apart the neighbours along each dimension are.
fn strides(shape: &[i64]) -> Vec<usize> {
    (1..=shape.len())
        .map(|inner| shape[inner..].iter().product::<i64>() as usize)
        .collect()
}

/// The size of each dimension, and whether it is scalable. A scalar has none.
fn dimensions(context: &Context, ty: Type) -> Vec<(i64, bool)> {
    match context.type_kind(ty) {
        TypeKind::Vector {
            shape, scalable, ..
        } => shape
            .iter()
            .copied()
            .zip(scalable.iter().copied())
            .collect(),
        _ => Vec::new(),
    }
}

/// The vector type with these [`dimensions`].
fn with_dimensions(context: &Context, dimensions: &[(i64, bool)], element: Type) -> Type {
    let (shape, scalable): (Vec<_>, Vec<_>) = dimensions.iter().copied().unzip();
    context.intern_type(TypeKind::Vector {
        shape: shape.into(),
        scalable: scalable.into(),
        element,
    })
}

/// Folds an op whose result is made of its first operand's elements, if those are all one number.
fn fold_splat(op: OpView<'_>) -> Option<Fold> {
    op.to_splat(op.operand(0).splat()?.clone())
}
