//! The `vector` dialect.

mod access;
mod combining;
mod contraction;
mod elements;
mod folds;
mod mask;
mod memory;
mod position;
mod position_syntax;
mod print;
mod rearrange;
pub(crate) mod recipes;
mod reduction;
mod reshape;
mod slices;
mod transfer;

use foldcheck_ir::TypeConstraint::{self, Any, Bool};
use foldcheck_ir::{Context, Dialect, Fold, OpView, RegistryError, Type, TypeKind};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Extent, Flow, Indices, Lane, Semantics, Step, Unsupported};

use crate::{arith, meaning};
pub(crate) use access::{load, store};
pub use combining::{Combiner, Kind};
pub use contraction::{CONTRACT, FMA, OUTER_PRODUCT};
pub use elements::{FROM_ELEMENTS, STEP, TO_ELEMENTS};
pub use mask::{CONSTANT_MASK, CREATE_MASK, MASK, Mask, VSCALE, YIELD};
pub use memory::{
    COMPRESS_STORE, EXPAND_LOAD, GATHER, LOAD, MASKED_LOAD, MASKED_STORE, SCATTER, STORE, TYPE_CAST,
};
pub use position::{EXTRACT, INSERT};
pub use print::PRINT;
pub use rearrange::{SHUFFLE, TRANSPOSE};
pub use reduction::{MULTI_REDUCTION, REDUCTION, SCAN};
pub use reshape::{BITCAST, BROADCAST, SHAPE_CAST};
pub use slices::{
    DEINTERLEAVE, EXTRACT_STRIDED_SLICE, INSERT_STRIDED_SLICE, INTERLEAVE, SCALABLE_EXTRACT,
    SCALABLE_INSERT,
};
pub use transfer::{TRANSFER_READ, TRANSFER_WRITE};

/// The most elements of a splat that a fold goes through one by one.
const MAX_EXPANDED_SPLAT: u64 = 256;

const VECTOR: TypeConstraint = TypeConstraint::Vector(&Any);
const MASK_VECTOR: TypeConstraint = TypeConstraint::Vector(&Bool);
const TENSOR: TypeConstraint = TypeConstraint::Tensor(&Any);
/// What a vector is read from or written to.
const BASE: TypeConstraint = TypeConstraint::AnyOf(&[TypeConstraint::MemRef(&Any), TENSOR]);

/// The position or mask entry that stands for poison.
const POISON_INDEX: i64 = -1;

const DIALECT: Dialect = Dialect::new("vector")
    .depends_on(&["arith"])
    .families(recipes::FAMILIES)
    .enums(&[
        &combining::KINDS,
        &contraction::ITERATORS,
        &print::PUNCTUATIONS,
    ])
    .materialize(arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, elements::OPS)?;
    let families = [
        access::OPS,
        contraction::OPS,
        mask::OPS,
        print::OPS,
        slices::OPS,
    ];
    [
        position::RETIRED,
        position::OPS,
        reshape::OPS,
        rearrange::OPS,
        reduction::OPS,
    ]
    .into_iter()
    .chain(families)
    .try_for_each(|ops| semantics.add_ops(ops))
}

fn result_type(step: &Step<'_>) -> Type {
    step.module().view(step.op()).ty()
}

/// An element such as a pointer takes several lanes by itself, but one in a vector, so no op can
/// put it in or take it out.
fn require_scalar_elements(step: &Step<'_>, vector: Type) -> Result<(), Unsupported> {
    match step.layout(step.context().element_type(vector))?.extent {
        Extent::Scalar => Ok(()),
        _ => Err(Unsupported::no_model("has elements with no model")),
    }
}

/// The flow of an op whose one result has the element that `rule` gives at each index.
fn tabulate(
    step: &mut Step<'_>,
    rule: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
) -> Result<Flow, Unsupported> {
    let ty = result_type(step);
    let sizes = step.static_sizes(ty)?;
    meaning::result(step.tabulate(ty, &sizes, rule)?)
}

/// A value of the op's result type, which has at each index the element of its first operand that
/// `source_index` names.
fn reindexed(
    step: &mut Step<'_>,
    source_index: impl Fn(&mut Step<'_>, &[Term]) -> Indices + 'static,
) -> Result<Datum, Unsupported> {
    let (ty, source) = (result_type(step), step.shaped(0)?);
    let sizes = step.static_sizes(ty)?;
    step.tabulate(ty, &sizes, move |step, index| {
        let index = source_index(step, index);
        step.element(&source, &index)
    })
}

/// The flow of an op each of whose dimensions runs along one of its operand, or repeats it.
fn permuted(step: &mut Step<'_>, along: Vec<Option<usize>>) -> Result<Flow, Unsupported> {
    let [from, to] = [step.operand_type(0), result_type(step)]
        .map(|ty| step.context().shape(ty).expect("a vector"));
    if !step.result_layout(0)?.is_exact() {
        let origin = Indices::from_elem(step.index(0), from.len());
        return meaning::result(reindexed(step, move |_, index| {
            let mut source = origin.clone();
            for (&index, &dimension) in index.iter().zip(&along) {
                if let Some(dimension) = dimension {
                    source[dimension] = index;
                }
            }
            source
        })?);
    }
    // Picking lanes by number is several times as fast as building an index for each.
    let mut offsets = vec![0];
    for (&size, dimension) in to.iter().zip(along) {
        let stride: i64 = dimension.map_or(0, |dimension| from[dimension + 1..].iter().product());
        let row = |offset: i64| (0..size).map(move |index| offset + index * stride);
        offsets = offsets.into_iter().flat_map(row).collect();
    }
    let lanes = step.operand(0).lanes();
    meaning::result(
        offsets
            .into_iter()
            .map(|offset| lanes[offset as usize])
            .collect::<Datum>(),
    )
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
