//! The sizes of a result in terms of what its op is given, and the folds of `tensor.dim` and
//! `memref.dim` that use them.

use foldcheck_ir::{
    DYNAMIC, Fold, FoldRule, Module, Op, OpView, PropertyDef, ResultSize, ValueOwner,
};

use crate::folding::earlier_operand;
use crate::mixed::{self, Entry};
use crate::{memref, tensor};

pub(crate) const DIM_FOLDS: &[FoldRule] = &[
    FoldRule::new("static-size", |op| match asked_dimension(op)? {
        (_, DYNAMIC) => None,
        (_, size) => op.to_int(size),
    }),
    FoldRule::new("given-size", |op| match asked_size(op)?.1 {
        ResultSize::Fixed(size) => op.to_int(size),
        ResultSize::Value(size) => Some(Fold::to(size)),
        _ => None,
    }),
    FoldRule::new("of-cast", |op| {
        let cast = op
            .lhs()
            .producer()
            .filter(|cast| cast.is(&tensor::CAST) || cast.is(&memref::CAST))?;
        // MLIR allows no `dim` of rank 0, and an unranked source says less than the cast does.
        op.context()
            .shape(cast.lhs().ty())
            .filter(|shape| !shape.is_empty())?;
        Some(Fold::in_place().set_operand(0, earlier_operand(cast, cast.lhs())?))
    }),
];

/// The dimension that a `dim` op asks for, with its size in the type.
fn asked_dimension(dim: OpView<'_>) -> Option<(usize, i64)> {
    let dimension = usize::try_from(dim.rhs().as_i64()?).ok()?;
    Some((
        dimension,
        *dim.context().shape(dim.lhs().ty())?.get(dimension)?,
    ))
}

/// The op whose result a `dim` op asks about, and what that op says of the dynamic size.
pub(crate) fn asked_size(dim: OpView<'_>) -> Option<(OpView<'_>, ResultSize)> {
    let module = dim.module();
    let ValueOwner::Result(producer, result) = module.value_owner(dim.lhs().value()) else {
        return None;
    };
    let (dimension, _) = asked_dimension(dim).filter(|&(_, size)| size == DYNAMIC)?;
    let size = module.def(producer)?.result_size?(module, producer, result as usize, dimension)?;
    Some((module.view(producer), size))
}

/// For an op whose operand group `GROUP` has one value for each dynamic size of its result.
pub(crate) fn from_group<const GROUP: usize>(
    module: &Module,
    op: Op,
    result: usize,
    dimension: usize,
) -> Option<ResultSize> {
    let shape = module
        .context()
        .shape(module.view(op).result_type(result))?;
    let earlier = shape[..dimension].iter().filter(|&&size| size == DYNAMIC);
    let size = module.operand_group(op, GROUP).get(earlier.count())?;
    Some(ResultSize::Value(*size))
}

/// For an op whose result has the sizes of its operand at `POSITION`.
pub(crate) fn like_operand<const POSITION: usize>(
    module: &Module,
    op: Op,
    _result: usize,
    dimension: usize,
) -> Option<ResultSize> {
    let operand = module.operand(op, POSITION);
    module
        .context()
        .shape(module.value_type(operand))?
        .get(dimension)?;
    Some(ResultSize::Dim(operand, dimension))
}

/// One entry of a [mixed] list, whose values are the operand group `group`.
pub(crate) fn of_entry(
    module: &Module,
    op: Op,
    list: &PropertyDef,
    group: usize,
    place: usize,
) -> ResultSize {
    match mixed::group_entries(module, op, list, group)[place] {
        Entry::Static(size) => ResultSize::Fixed(size),
        Entry::Dynamic(operand) => ResultSize::Value(module.operand(op, operand)),
    }
}
