//! Casts between integers of different widths, and to and from `index`.

use std::cmp::Ordering;

use foldcheck_ir::TypeConstraint::{self, FixedIntegerLike};
use foldcheck_ir::{Module, Op, OpDef, Trait, Type};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::{NON_NEGATIVE, OVERFLOW, Overflow};
use crate::Ops;

const INDEX_CASTABLE: TypeConstraint = TypeConstraint::AnyOf(&[
    TypeConstraint::IntegerLike,
    TypeConstraint::MemRef(&TypeConstraint::IntegerOrIndex),
]);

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
pub const EXTUI: OpDef = extension("arith.extui").property(NON_NEGATIVE);
/// `arith.extsi`: sign extension.
pub const EXTSI: OpDef = extension("arith.extsi");
/// `arith.trunci`: the low bits, poison if a flag is set and extending them does not undo it.
pub const TRUNCI: OpDef = OpDef::cast("arith.trunci", FixedIntegerLike, FixedIntegerLike)
    .property(OVERFLOW)
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_width(module, op, Ordering::Less));
/// `arith.index_cast`: truncation or sign extension, to or from `index`.
pub const INDEX_CAST: OpDef = index_cast("arith.index_cast");
/// `arith.index_castui`: truncation or zero extension, to or from `index`.
pub const INDEX_CASTUI: OpDef = index_cast("arith.index_castui").property(NON_NEGATIVE);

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
pub(super) fn verify_width(module: &Module, op: Op, wanted: Ordering) -> Result<(), String> {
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
