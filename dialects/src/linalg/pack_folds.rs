//! The folds of `linalg.pack` and `linalg.unpack` on tensors.

use foldcheck_ir::{DYNAMIC, Fold, FoldRule, OPERAND_SEGMENT_SIZES, OpDef, OpView, Operand, Type};

use super::pack::{OUTER_ORDER, PACK, TILED, TILES, UNPACK};
use crate::checks::integers;

/// The operand group of a pack's padding, which is also its position.
const PADDING: usize = 2;

const OF_SPLAT: FoldRule = FoldRule::new("of-splat", |op| {
    let (element, _) = (op.lhs().splat()?, static_result(op)?);
    let pads_alike = padding(op).is_none_or(|padding| padding.splat() == Some(element));
    pads_alike.then(|| op.to_splat(element.clone()))?
});

pub(super) const PACK_FOLDS: &[FoldRule] = &[
    OF_SPLAT,
    FoldRule::new("unused-padding", drop_padding),
    // Padding would take the place of what the unpack dropped.
    FoldRule::new("of-unpack", |op| {
        undo(op, &UNPACK).filter(|_| padding(op).is_none())
    }),
];

pub(super) const UNPACK_FOLDS: &[FoldRule] =
    &[OF_SPLAT, FoldRule::new("of-pack", |op| undo(op, &PACK))];

fn padding(op: OpView<'_>) -> Option<Operand<'_>> {
    let has_one = op.is(&PACK) && !op.module().operand_group(op.op(), PADDING).is_empty();
    has_one.then(|| op.operand(PADDING))
}

/// The type of the result, if there is one and its shape is static.
fn static_result(op: OpView<'_>) -> Option<Type> {
    let ty = *op.module().result_types(op.op()).first()?;
    op.context().element_count(ty).map(|_| ty)
}

/// The source of the `inverse` op that gives the source of `op`. With dynamic sizes, the destination
/// could be smaller than that.
fn undo(op: OpView<'_>, inverse: &OpDef) -> Option<Fold> {
    let inner = op.lhs().defined_by(inverse)?;
    let order = |op: OpView<'_>| {
        let order = op
            .module()
            .attr_as(op.op(), OUTER_ORDER.name, |context, order| {
                context.as_int_array(order)
            });
        order.filter(|order| !order.is_sorted())
    };
    let is_inverse = inner.lhs().ty() == static_result(op)?
        && inner.property(&TILED) == op.property(&TILED)
        && order(inner) == order(op);
    is_inverse.then(|| Fold::to(inner.lhs()))
}

fn drop_padding(op: OpView<'_>) -> Option<Fold> {
    let (module, context) = (op.module(), op.context());
    let (_, sizes) = (padding(op)?, context.shape(op.lhs().ty())?);
    let [tiled, tiles] = [&TILED, &TILES].map(|list| integers(module, op.op(), list));
    let is_filled = |(&dimension, &tile): (&i64, &i64)| {
        let size = sizes[dimension as usize];
        size != DYNAMIC && tile != DYNAMIC && size % tile == 0
    };
    tiled.iter().zip(&tiles).all(is_filled).then_some(())?;
    let segments = context.operand_segments(&[1, 1, 0, 0]);
    Some(
        Fold::in_place()
            .set_operands(op.operands().take(PADDING))
            .set_attr(OPERAND_SEGMENT_SIZES, segments.value),
    )
}
