//! The folds of `vector.mask` and of the transfers.

use foldcheck_ir::{Attribute, Fold, FoldRule, OPERAND_SEGMENT_SIZES, OpView, Operand, Value};

use super::mask::{self, CONSTANT_MASK, CREATE_MASK, MASK_SIZES};
use super::transfer::{self, IN_BOUNDS, MASK_GROUP, TRANSFER_READ, TRANSFER_WRITE};
use super::{TENSOR, dimensions};
use crate::checks::integers;
use crate::memref::folds::OF_ERASING_CAST;

/// An op under a mask that is all true leaves in two steps, so that each is right alone.
pub(super) const MASK_FOLDS: &[FoldRule] = &[
    FoldRule::new("all-true", |op| {
        let masked = mask::masked_op(op.module(), op.op())?;
        is_all_true(op.operand(0)).then(|| Fold::in_place().move_out(masked))
    }),
    FoldRule::new("nothing-masked", |op| {
        let (module, end) = (op.module(), op.module().child_ops(op.op()).last()?);
        let passes_nothing = op.operands().len() == 1 || is_all_true(op.operand(0));
        (passes_nothing && mask::masked_op(module, op.op()).is_none())
            .then(|| Fold::results(module.operands(end).iter().copied()))
    }),
];

const FULL_MASK: FoldRule = FoldRule::new("full-mask", drop_full_mask);
const KNOWN_IN_BOUNDS: FoldRule = FoldRule::new("in-bounds", mark_in_bounds);

pub(super) const TRANSFER_READ_FOLDS: &[FoldRule] = &[
    FoldRule::new("of-write", read_written),
    KNOWN_IN_BOUNDS,
    FULL_MASK,
    OF_ERASING_CAST,
];

pub(super) const TRANSFER_WRITE_FOLDS: &[FoldRule] = &[
    FoldRule::new("writes-back", write_back),
    FoldRule::new("whole-tensor", write_whole_tensor),
    KNOWN_IN_BOUNDS,
    FULL_MASK,
    OF_ERASING_CAST,
];

fn is_all_true(mask: Operand<'_>) -> bool {
    let Some(maker) = mask.producer().filter(|_| !mask.is_constant()) else {
        return mask.is_ones();
    };
    let mut sizes = dimensions(maker.context(), mask.ty());
    // A mask of rank 0 has one bound.
    sizes.resize(sizes.len().max(1), (1, false));
    if maker.is(&CONSTANT_MASK) {
        let bounds = integers(maker.module(), maker.op(), &MASK_SIZES);
        return sizes.iter().map(|&(size, _)| size).eq(bounds);
    }
    // A bound that 32 bits do not hold may be negative as an `index`.
    let covers = |(bound, (size, is_scalable)): (Operand<'_>, (i64, bool))| {
        !is_scalable
            && bound
                .as_i64()
                .is_some_and(|bound| (size..=i32::MAX.into()).contains(&bound))
    };
    maker.is(&CREATE_MASK) && maker.operands().zip(sizes).all(covers)
}

fn base(op: OpView<'_>) -> Operand<'_> {
    op.operand(transfer::base_position(op.module(), op.op()))
}

fn indices(op: OpView<'_>) -> &[Value] {
    let (module, op) = (op.module(), op.op());
    module.operand_group(op, transfer::base_position(module, op) + 1)
}

fn drop_full_mask(op: OpView<'_>) -> Option<Fold> {
    let module = op.module();
    let position = module.operand_range(op.op(), MASK_GROUP).next()?;
    is_all_true(op.operand(position)).then_some(())?;
    let mut sizes =
        [0, 1, 2, MASK_GROUP].map(|group| module.operand_range(op.op(), group).len() as i64);
    sizes[MASK_GROUP] = 0;
    Some(
        Fold::in_place()
            .set_operands(op.operands().take(position))
            .set_attr(
                OPERAND_SEGMENT_SIZES,
                op.context().operand_segments(&sizes).value,
            ),
    )
}

/// Marks each dimension along which constant indices keep the vector within a static size.
fn mark_in_bounds(op: OpView<'_>) -> Option<Fold> {
    let (module, context) = (op.module(), op.context());
    let [base, vector] = transfer::types(module, op.op());
    let (shape, lengths) = (context.shape(base)?, dimensions(context, vector));
    let permutation = transfer::permutation(module, op.op());
    let fits = |along: usize, (length, is_scalable): (i64, bool)| {
        let start = module.view_value(indices(op)[along]).as_i64();
        let end = start
            .filter(|&start| start >= 0)
            .and_then(|start| start.checked_add(length));
        // A dynamic size is negative.
        !is_scalable && end.is_some_and(|end| end <= shape[along])
    };
    let mut flags = transfer::in_bounds(module, op.op());
    for ((flag, along), length) in flags.iter_mut().zip(&permutation).zip(lengths) {
        *flag |= along.is_some_and(|along| fits(along, length));
    }
    // As in MLIR, a broadcast dimension is marked once all the others are.
    let mut marks = flags.iter().zip(&permutation);
    if marks.all(|(&flag, along)| flag || along.is_none())
        && permutation.iter().any(Option::is_some)
    {
        flags.fill(true);
    }
    let flags: Vec<Attribute> = flags
        .into_iter()
        .map(|flag| context.bool_attr(flag))
        .collect();
    Some(Fold::in_place().set_attr(IN_BOUNDS.name, context.array_attr(&flags)))
}

/// Whether two transfers on tensors of one type pair the same lanes with the same indices, and no mask
/// bears on either.
fn are_aligned(first: OpView<'_>, second: OpView<'_>) -> bool {
    let module = first.module();
    let is_unmasked = |op: OpView<'_>| {
        module.operand_group(op.op(), MASK_GROUP).is_empty()
            && mask::around(module, op.op()).is_none()
    };
    let form = |op: OpView<'_>| {
        (
            transfer::types(module, op.op()),
            transfer::permutation(module, op.op()),
        )
    };
    TENSOR.accepts(first.context(), base(first).ty())
        && is_unmasked(first)
        && is_unmasked(second)
        && indices(first) == indices(second)
        && form(first) == form(second)
}

/// A read gives what was written there, if no lane of that fell outside the tensor.
fn read_written(read: OpView<'_>) -> Option<Fold> {
    let write = base(read).defined_by(&TRANSFER_WRITE)?;
    let is_whole = !transfer::in_bounds(write.module(), write.op()).contains(&false);
    (is_whole && are_aligned(read, write)).then(|| Fold::to(write.operand(0)))
}

/// Writing what was read to where it came from changes nothing.
fn write_back(write: OpView<'_>) -> Option<Fold> {
    let read = write.operand(0).defined_by(&TRANSFER_READ)?;
    (base(read) == base(write) && are_aligned(read, write)).then(|| Fold::to(base(write)))
}

/// Writing all of one tensor over all of another gives the first.
fn write_whole_tensor(write: OpView<'_>) -> Option<Fold> {
    let read = write.operand(0).defined_by(&TRANSFER_READ)?;
    let (module, context) = (write.module(), write.context());
    let [tensor, vector] = transfer::types(module, write.op());
    let permutation = transfer::permutation(module, write.op());
    let is_whole = context.shape(tensor) == context.shape(vector)
        && !context.is_scalable(vector)
        && permutation
            .into_iter()
            .eq((0..indices(write).len()).map(Some))
        && indices(write)
            .iter()
            .all(|&index| module.view_value(index).is_zero());
    (is_whole && are_aligned(read, write)).then(|| Fold::to(base(read)))
}
