//! The folds that look through `memref.cast`, and the one that reads a descriptor from a type.

use foldcheck_ir::{Context, DYNAMIC, Fold, FoldRule, OpView, Operand, Type, Value, Values};
use foldcheck_semantics::strided_layout;

use super::CAST;
use super::types::{layout, shape, verify_shapes};
use crate::folding::earlier_operand;

/// The name of each rule that lets an op use the source of a cast.
pub(crate) const OF_CAST: &str = "of-memref-cast";

/// For an op that takes any ranked memref.
pub(crate) const OF_ANY_CAST: FoldRule = FoldRule::new(OF_CAST, |op| {
    Some(Fold::in_place().set_operands(uncast_operands(op, |_, _| true)?))
});

/// For an op that may need what the type of its memref states.
pub(crate) const OF_ERASING_CAST: FoldRule = FoldRule::new(OF_CAST, |op| {
    Some(Fold::in_place().set_operands(uncast_operands(op, only_erases)?))
});

pub(super) const COPY_FOLDS: &[FoldRule] = &[FoldRule::new(OF_CAST, |op| {
    let operands = uncast_operands(op, |_, _| true)?;
    let types = [0, 1].map(|side| op.module().value_type(operands[side]));
    // Casts may hide that the sizes disagree. That is UB, but without them it would be invalid.
    verify_shapes(op.context(), types).ok()?;
    Some(Fold::in_place().set_operands(operands))
})];

pub(super) const METADATA_FOLDS: &[FoldRule] = &[FoldRule::new("static-metadata", static_metadata)];

/// Says whether a cast between these two types may be bypassed.
type CastTest = fn(&Context, [Type; 2]) -> bool;

/// The source of the cast that gives `operand`, if that is ranked and strided.
fn cast_source(operand: Operand<'_>, is_allowed: CastTest) -> Option<Value> {
    let cast = operand.defined_by(&CAST)?;
    let (context, types) = (cast.context(), [cast.operand(0).ty(), operand.ty()]);
    let is_strided = |ty| strided_layout(context, ty).is_some();
    let is_plain =
        is_strided(types[0]) && (is_strided(types[1]) || context.shape(types[1]).is_none());
    (is_plain && is_allowed(context, types)).then(|| earlier_operand(cast, cast.operand(0)))?
}

/// The operands of an op with one cast taken off each that has one. Nothing if none has.
pub(crate) fn uncast_operands(op: OpView<'_>, is_allowed: CastTest) -> Option<Values> {
    let source = |operand: Operand<'_>| {
        // A memref that is stored in another must keep the type of its elements.
        let holds_it = |other: Operand<'_>| op.context().element_type(other.ty()) == operand.ty();
        cast_source(operand, is_allowed).filter(|_| !op.operands().any(holds_it))
    };
    op.operands().find_map(source)?;
    let operands = op.operands();
    Some(
        operands
            .map(|operand| source(operand).unwrap_or(operand.value()))
            .collect(),
    )
}

/// Whether each number that `result` states is stated by `source` too.
fn states_no_more(source: &[i64], result: &[i64]) -> bool {
    let mut pairs = source.iter().zip(result);
    pairs.all(|(&own, &stated)| stated == own || stated == DYNAMIC)
}

/// Whether a cast tells nothing new about the strides. A type with no layout states them even where
/// they are dynamic, since they follow from the sizes.
fn keeps_strides(context: &Context, types: [Type; 2]) -> bool {
    let [Some((_, source)), Some((_, result))] = types.map(|ty| strided_layout(context, ty)) else {
        return false;
    };
    match types.map(|ty| layout(context, ty)) {
        [None, None] => true,
        [_, None] if result.contains(&DYNAMIC) => false,
        _ => states_no_more(&source, &result),
    }
}

/// Whether a cast gives a type that states nothing new.
pub(crate) fn only_erases(context: &Context, types: [Type; 2]) -> bool {
    let [source, result] = types.map(|ty| strided_layout(context, ty).map(|(offset, _)| offset));
    keeps_strides(context, types)
        && states_no_more(source.as_slice(), result.as_slice())
        && states_no_more(shape(context, types[0]), shape(context, types[1]))
}

/// Replaces the offset, sizes and strides that the type states, and bypasses a cast in place.
fn static_metadata(op: OpView<'_>) -> Option<Fold> {
    let (context, source) = (op.context(), op.operand(0));
    let sizes = shape(context, source.ty());
    let unknown = || (DYNAMIC, vec![DYNAMIC; sizes.len()]);
    let (offset, strides) = strided_layout(context, source.ty()).unwrap_or_else(unknown);
    let numbers = [offset]
        .into_iter()
        .chain(sizes.iter().copied())
        .chain(strides);
    let constant = |number| (number != DYNAMIC).then(|| context.i64_attr(Type::INDEX, number));
    let fold = Fold::results([None].into_iter().chain(numbers.map(constant)));
    // A cast may state another stride where no element depends on it, and this op would show that.
    let gives_same_strides: CastTest = |context, types| {
        keeps_strides(context, types) || shape(context, types[1]).iter().all(|&size| size > 1)
    };
    Some(match cast_source(source, gives_same_strides) {
        Some(uncast) => fold.set_operand(0, uncast),
        None => fold,
    })
}
