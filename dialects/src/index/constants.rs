//! The `index` ops with no operands.

use foldcheck_ir::{
    AttrConstraint, Attribute, Context, OpDef, PropertyDef, Trait, Type, TypeConstraint, ValueDef,
    assembly_format,
};
use foldcheck_semantics::{Flow, Lane, Step, Unsupported};

use super::portable;
use crate::{Ops, arith, meaning};

const VALUE: &str = "value";

const fn constant(name: &'static str, ty: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .property(PropertyDef::required(VALUE, AttrConstraint::Integer(ty)))
        .result(ValueDef::single("result", ty))
        .traits(&[Trait::Pure, Trait::ConstantLike])
        .syntax(assembly_format! { AttrDict, Property(0) })
}

/// `index.constant`, which is truncated where `index` has 32 bits.
pub const CONSTANT: OpDef =
    constant("index.constant", TypeConstraint::Index).result_name(|module, op, _| {
        Some(format!(
            "idx{}",
            module.context().as_i64(module.attr(op, VALUE)?)?
        ))
    });
/// `index.bool.constant`.
pub const BOOL_CONSTANT: OpDef = constant("index.bool.constant", TypeConstraint::Bool)
    .result_name(|module, op, _| Some((module.attr(op, VALUE)? == Attribute::TRUE).to_string()));
/// `index.sizeof`: the width of `index` in bits.
pub const SIZEOF: OpDef = OpDef::new("index.sizeof")
    .result(ValueDef::single("result", TypeConstraint::Index))
    .traits(&[Trait::Pure])
    .syntax(assembly_format! { AttrDict });

pub(super) const OPS: Ops = &[
    (&CONSTANT, portable(value)),
    (&BOOL_CONSTANT, portable(value)),
    (&SIZEOF, portable(size)),
];

fn value(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    meaning::constant(
        step,
        step.module()
            .attr(step.op(), VALUE)
            .expect("a required property"),
    )
}

fn size(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let width = step.index_width();
    meaning::result(Lane::defined(step.int(width, width.into())))
}

pub(super) fn materialize(context: &Context, value: Attribute, ty: Type) -> Option<&'static OpDef> {
    let general = arith::materialize(context, value, ty)?;
    Some(match ty {
        Type::INDEX => &CONSTANT,
        Type::I1 => &BOOL_CONSTANT,
        _ => general,
    })
}
