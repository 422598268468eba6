//! The effects, result sizes and folds of the structured ops.

use foldcheck_ir::{
    AffineExpr, Effect, Fold, FoldRule, MemoryEffects, Module, Op, OpView, ResultSize, Type,
};

use super::maps::{loop_nest, looped_shape};
use super::table::{PERMUTATION, ROWS, Row};
use super::verify::{result_types, shapes_fit};
use crate::checks::integers;
use crate::folding::{earlier_operand, twin};
use crate::memref::folds::{OF_CAST, only_erases, uncast_operands};

pub(super) const DIALECT_FOLDS: &[FoldRule] = &[FoldRule::new(OF_CAST, bypass_casts)];

pub(super) const TRANSPOSE_FOLDS: &[FoldRule] = &[
    FoldRule::new("identity", |op| {
        let is_identity = tensor_permutation(op)?.is_sorted() && op.lhs().ty() == op.ty();
        is_identity.then(|| Fold::to(op.lhs()))
    }),
    FoldRule::new("repeated", compose_transposes),
];

/// An op may read each of its buffers, and writes to those that are outputs.
pub(super) fn effects(module: &Module, op: Op) -> MemoryEffects {
    let operands = module.operands(op);
    let outputs = &operands[Row::of(module, op).input_count(module, op)..];
    let reads = operands.iter().map(|&operand| Effect::Read.on(operand));
    reads
        .chain(outputs.iter().map(|&output| Effect::Write.on(output)))
        .collect()
}

/// A size that is the trip count of a loop comes from the first operand that has it, so that the
/// output is needed only where no input says.
pub(super) fn result_size(
    module: &Module,
    op: Op,
    result: usize,
    dimension: usize,
) -> Option<ResultSize> {
    let (operands, maps) = (module.operands(op), loop_nest(module, op).ok()?.maps);
    let has_result = |&position: &usize| {
        !result_types(module.context(), &[module.value_type(operands[position])]).is_empty()
    };
    let outputs = Row::of(module, op).input_count(module, op)..operands.len();
    let output = outputs.filter(has_result).nth(result)?;
    let index @ AffineExpr::Dim(_) = &maps[output].results[dimension] else {
        return Some(ResultSize::Dim(operands[output], dimension));
    };
    operands.iter().zip(&maps).find_map(|(&operand, map)| {
        let along = map.results.iter().position(|each| each == index)?;
        Some(ResultSize::Dim(operand, along))
    })
}

fn bypass_casts(op: OpView<'_>) -> Option<Fold> {
    let (module, operands) = (op.module(), uncast_operands(op, only_erases)?);
    ROWS.iter().find(|row| op.is(&row.def))?;
    let types = module.types_of(&operands);
    let shapes = Vec::from_iter(types.iter().map(|&ty| looped_shape(op.context(), ty)));
    // Casts may hide that the sizes disagree. That is UB, but without them it would be invalid.
    shapes_fit(&loop_nest(module, op.op()).ok()?, &shapes).ok()?;
    Some(Fold::in_place().set_operands(operands))
}

/// The permutation of a transpose from one tensor to another, whose body just moves the element.
fn tensor_permutation(op: OpView<'_>) -> Option<Vec<i64>> {
    let (module, body) = (op.module(), super::body_block(op.module(), op.op()));
    let types = module.operand_types(op.op());
    let is_plain = result_types(op.context(), &types) == types
        && module.operands(module.first_op(body)?) == &module.block_arguments(body)[..1]
        && module.first_op(body) == module.last_op(body);
    is_plain.then(|| integers(module, op.op(), &PERMUTATION))
}

fn compose_transposes(op: OpView<'_>) -> Option<Fold> {
    let (context, inner) = (op.context(), twin(op, op.lhs())?);
    let (first, second) = (tensor_permutation(inner)?, tensor_permutation(op)?);
    let order = Vec::from_iter(second.iter().map(|&dimension| first[dimension as usize]));
    let sizes = context.shape(inner.lhs().ty())?;
    let permuted = order.iter().map(|&dimension| &sizes[dimension as usize]);
    permuted.eq(context.shape(op.ty())?).then_some(())?;
    Some(
        Fold::in_place()
            .set_operand(0, earlier_operand(inner, inner.lhs())?)
            .set_attr(PERMUTATION.name, context.int_array_attr(Type::I64, &order)),
    )
}
