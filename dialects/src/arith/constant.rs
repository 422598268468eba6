//! `arith.constant`.

use foldcheck_ir::{
    AttrConstraint, AttrKind, Attribute, Context, Module, Op, OpDef, PropertyDef, Signedness,
    Trait, Type, TypeConstraint, TypeKind, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_semantics::{Flow, IndexUse, Meaning, Step, Unsupported};

use crate::{Ops, meaning};

const VALUE: PropertyDef =
    PropertyDef::required("value", AttrConstraint::Typed(TypeConstraint::Any));

/// `arith.constant`: a number, or the elements of a vector or tensor.
pub const CONSTANT: OpDef = OpDef::new("arith.constant")
    .property(VALUE)
    .result(
        ValueDef::single("result", TypeConstraint::Any)
            .related(TypeRelation::OfProperty(VALUE.name)),
    )
    .traits(&[Trait::Pure, Trait::ConstantLike])
    .verify(verify)
    .result_name(result_name)
    .syntax(assembly_format! { AttrDict, Property(0) });

pub(super) const OPS: Ops = &[(
    &CONSTANT,
    Meaning::new(constant).index_use(IndexUse::Neutral),
)];

fn constant(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    meaning::constant(step, step.property(&VALUE).expect("a required property"))
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let ty = module.value_type(module.result(op, 0));
    if has_sign(context, ty) {
        return Err("needs an integer result to be signless".into());
    }
    let value = module.property(op, &VALUE).expect("a required property");
    match context.attr_kind(value) {
        AttrKind::String { .. } => Err("needs an integer, a float or elements as its value".into()),
        _ if context.is_scalable(ty) && context.as_splat(value).is_none() => {
            Err("needs a splat to fill a scalable vector".into())
        }
        _ => Ok(()),
    }
}

fn result_name(module: &Module, op: Op, _result: usize) -> Option<String> {
    let context = module.context();
    Some(match context.attr_kind(module.property(op, &VALUE)?) {
        AttrKind::Integer {
            ty: Type::I1,
            value,
        } => value.is_one().to_string(),
        AttrKind::Integer {
            ty: Type::INDEX,
            value,
        } => format!("c{}", value.signed()),
        AttrKind::Integer { value, .. } => format!("c{}_i{}", value.signed(), value.width()),
        _ => "cst".into(),
    })
}

fn has_sign(context: &Context, ty: Type) -> bool {
    matches!(context.type_kind(ty), TypeKind::Integer { signedness, .. } if *signedness != Signedness::Signless)
}

/// `arith.constant`, if it can hold `value` and have the type `ty`.
pub fn materialize(context: &Context, value: Attribute, ty: Type) -> Option<&'static OpDef> {
    let is_text = matches!(context.attr_kind(value), AttrKind::String { .. });
    (context.attr_type(value) == Some(ty) && !is_text && !has_sign(context, ty))
        .then_some(&CONSTANT)
}
