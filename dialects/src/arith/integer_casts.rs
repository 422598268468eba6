//! Casts between integers of different widths, and to and from `index`.

use std::cmp::Ordering;

use foldcheck_ir::TypeConstraint::{self, FixedIntegerLike};
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, OpView, Operand, Pattern, Rewriter, Trait, Type, Value,
};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::flags::OVERFLOW_FLAGS;
use super::{NON_NEGATIVE, OVERFLOW, Overflow, SHRSI, SHRUI};
use crate::Ops;
use crate::folding::{bypass, integer, on_constants, twin};

const INDEX_CASTABLE: TypeConstraint = TypeConstraint::AnyOf(&[
    TypeConstraint::IntegerLike,
    TypeConstraint::MemRef(&TypeConstraint::IntegerOrIndex),
]);

const ZERO_FILLED: FoldRule = on_constants(|op| fold_constant(op, false));
const SIGN_FILLED: FoldRule = on_constants(|op| fold_constant(op, true));
const OF_EXTSI: FoldRule = FoldRule::new("of-extsi", |op| {
    op.operand(0).defined_by(&EXTSI).map(bypass)
});
/// The wider value is never negative, so only the inner `nneg` says anything.
const OF_EXTUI: FoldRule = FoldRule::new("of-extui", |op| {
    let inner = op.operand(0).defined_by(&EXTUI)?;
    Some(bypass(inner).set_attr(NON_NEGATIVE.name, inner.property(&NON_NEGATIVE)))
});
const ROUND_TRIP: FoldRule = FoldRule::new("round-trip", round_trip);

const fn extension(name: &'static str) -> OpDef {
    OpDef::cast(name, FixedIntegerLike, FixedIntegerLike)
        .traits(&[Trait::Pure])
        .verify(|module, op| verify_width(module, op, Ordering::Greater))
}

const fn index_cast(name: &'static str) -> OpDef {
    OpDef::cast(name, INDEX_CASTABLE, INDEX_CASTABLE)
        .traits(&[Trait::Pure])
        .verify(verify_index_cast)
}

/// `arith.extui`: zero extension.
pub const EXTUI: OpDef = extension("arith.extui")
    .property(NON_NEGATIVE)
    .folds(&[ZERO_FILLED, OF_EXTUI]);
/// `arith.extsi`: sign extension.
pub const EXTSI: OpDef = extension("arith.extsi")
    .folds(&[SIGN_FILLED, OF_EXTSI])
    .patterns(&[Pattern::new("of-extui", |rewriter, op| {
        let inner = rewriter.view(op).operand(0).defined_by(&EXTUI)?.op();
        recast(rewriter, op, inner)
    })]);
/// `arith.trunci`: the low bits, poison if a flag is set and extending them does not undo it.
pub const TRUNCI: OpDef = OpDef::cast("arith.trunci", FixedIntegerLike, FixedIntegerLike)
    .property(OVERFLOW)
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_width(module, op, Ordering::Less))
    .folds(&[
        ZERO_FILLED,
        FoldRule::new("of-extension", truncate_extension),
        FoldRule::new("of-trunci", truncate_twice),
    ])
    .patterns(&[
        Pattern::new("extend-less", extend_less),
        Pattern::new("of-shrsi", truncate_high_bits),
    ]);
/// `arith.index_cast`: truncation or sign extension, to or from `index`.
pub const INDEX_CAST: OpDef =
    index_cast("arith.index_cast").folds(&[SIGN_FILLED, ROUND_TRIP, OF_EXTSI]);
/// `arith.index_castui`: truncation or zero extension, to or from `index`.
pub const INDEX_CASTUI: OpDef = index_cast("arith.index_castui")
    .property(NON_NEGATIVE)
    .folds(&[ZERO_FILLED, ROUND_TRIP, OF_EXTUI]);

pub(super) const OPS: Ops = &[
    (&EXTUI, Meaning::new(|step| resize(step, false))),
    (&EXTSI, Meaning::new(|step| resize(step, true))),
    (&TRUNCI, Meaning::new(|step| resize(step, false))),
    (&INDEX_CAST, Meaning::new(|step| resize(step, true))),
    (&INDEX_CASTUI, Meaning::new(|step| resize(step, false))),
];

/// The flow of any cast between integers, with whichever flags the op has.
pub(crate) fn resize(step: &mut Step<'_>, signed: bool) -> Result<Flow, Unsupported> {
    let Element::Integer(width) = step.result_layout(0)?.element else {
        return Ok(Flow::Event);
    };
    let resize = |signed| {
        if signed {
            Terms::resize_signed
        } else {
            Terms::resize_unsigned
        }
    };
    let flags = Overflow::of(step.module(), step.op());
    step.elementwise(|step, [operand]| {
        let mut result = Lane::defined(resize(signed)(step, operand, width));
        for (signed, reason) in flags.promises() {
            let operand_width = step.width(operand);
            let restored = resize(signed)(step, result.bits, operand_width);
            let changed = step.ne(restored, operand);
            step.poison_if(&mut result, changed, reason);
        }
        poison_if_negative(step, operand, &mut result);
        [result]
    })
}

/// Applies the op's `nneg` flag, if it has one.
pub(super) fn poison_if_negative(step: &mut Step<'_>, operand: Term, result: &mut Lane) {
    if step.property(&NON_NEGATIVE).is_some() {
        let is_negative = step.is_negative(operand);
        step.poison_if(result, is_negative, "a negative operand under nneg");
    }
}

/// The element types of an op's first operand and first result.
pub(crate) fn element_types(module: &Module, op: Op) -> [Type; 2] {
    [module.operand(op, 0), module.result(op, 0)]
        .map(|value| module.context().element_type(module.value_type(value)))
}

/// Checks how the width of the result's elements compares with that of the first operand's.
pub(crate) fn verify_width(module: &Module, op: Op, wanted: Ordering) -> Result<(), String> {
    let [from, to] = element_types(module, op).map(|ty| module.context().storage_width(ty));
    match wanted {
        _ if to.cmp(&from) == wanted => verify_same_shape(module, op),
        Ordering::Greater => Err("needs a result that is wider than its operand".into()),
        Ordering::Less => Err("needs a result that is narrower than its operand".into()),
        Ordering::Equal => Err("needs a result that is as wide as its operand".into()),
    }
}

/// Checks that a cast changes nothing but the element type.
pub(super) fn verify_same_shape(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let [from, to] =
        [module.operand(op, 0), module.result(op, 0)].map(|value| module.value_type(value));
    let is_same_kind = !context.is_shaped(from) && !context.is_shaped(to)
        || std::mem::discriminant(context.type_kind(from))
            == std::mem::discriminant(context.type_kind(to));
    if is_same_kind && context.shape(from) == context.shape(to) {
        return Ok(());
    }
    Err("needs an operand and a result of the same shape".into())
}

/// Checks that a cast has `index` on just one side.
pub(crate) fn verify_index_cast(module: &Module, op: Op) -> Result<(), String> {
    let [from, to] = element_types(module, op);
    if (from == Type::INDEX) == (to == Type::INDEX) {
        return Err("casts between index and an integer type".into());
    }
    verify_same_shape(module, op)
}

fn fold_constant(op: OpView<'_>, signed: bool) -> Option<Fold> {
    op.to_computed(|[value]| Some(integer::resize(value, signed, op.width()?)))
}

/// The `extui` or `extsi` that gives `value`.
pub(super) fn extension_of(value: Operand<'_>) -> Option<OpView<'_>> {
    value
        .producer()
        .filter(|producer| producer.is(&EXTUI) || producer.is(&EXTSI))
}

/// If both operands are extended in the same way from the same type: how, and from what.
pub(super) fn extended_alike(op: OpView<'_>) -> Option<(&'static OpDef, [Value; 2])> {
    let first = extension_of(op.lhs())?;
    let sources = [first.operand(0), twin(first, op.rhs())?.operand(0)];
    (sources[0].ty() == sources[1].ty())
        .then_some((op.module().def(first.op())?, sources.map(Operand::value)))
}

/// Replaces `op` by a copy of the cast `inner` that goes straight to the type of `op`.
pub(super) fn recast(rewriter: &mut Rewriter<'_>, op: Op, inner: Op) -> Option<()> {
    let (def, source) = (rewriter.def(inner)?, rewriter.operand(inner, 0));
    rewriter
        .new_op(def, &[source])
        .attrs_of(inner)
        .replacing(op)
}

/// Truncating away all that was added. If the extended value fits, so does the original.
fn truncate_extension(op: OpView<'_>) -> Option<Fold> {
    let inner = extension_of(op.operand(0))?;
    let source = inner.operand(0);
    if source.ty() == op.ty() {
        return Some(Fold::to(source));
    }
    (source.width()? > op.width()?).then(|| bypass(inner))
}

/// A flag says something of all the dropped bits only if both casts have it.
fn truncate_twice(op: OpView<'_>) -> Option<Fold> {
    let inner = op.operand(0).defined_by(&TRUNCI)?;
    let flags = op
        .context()
        .enum_attr(&OVERFLOW_FLAGS, Overflow::shared(op, inner).bits());
    Some(bypass(inner).set_attr(OVERFLOW.name, flags))
}

/// Truncating away part of what was added.
fn extend_less(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = rewriter.view(op);
    let inner = extension_of(outer.operand(0))
        .filter(|inner| inner.operand(0).width() < outer.width())?
        .op();
    recast(rewriter, op, inner)
}

/// What fills the top does not matter when exactly that is cut off. It does to `nsw`, which goes.
fn truncate_high_bits(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = rewriter.view(op);
    let shift = outer.operand(0).defined_by(&SHRSI)?;
    if shift.rhs().splat()?.to_u64()? != u64::from(shift.width()? - outer.width()?) {
        return None;
    }
    let (operands, shift) = ([shift.lhs().value(), shift.rhs().value()], shift.op());
    let shifted = rewriter.new_op(&SHRUI, &operands).attrs_of(shift).value();
    rewriter.new_op(&TRUNCI, &[shifted]).replacing(op)
}

/// There and back, through a type that is wide enough whether `index` has 32 bits or 64.
fn round_trip(op: OpView<'_>) -> Option<Fold> {
    let source = twin(op, op.operand(0))?.operand(0);
    let is_lossless = match element_types(op.module(), op.op()) {
        [Type::INDEX, _] => op.width()? <= 32,
        _ => op.operand(0).width()? >= 64,
    };
    (is_lossless && source.ty() == op.ty()).then(|| Fold::to(source))
}
