//! A type of the dialect's own: `!standalone.sat<i8>` is an unsigned `i8` whose sums stop at 255.

use foldcheck_dialects::meaning;
use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::{self, Integer};
use foldcheck_ir::{
    AttrConstraint, Context, Fold, FoldRule, Module, Op, OpDef, OpView, ParametricDef, Type,
    TypeKind,
};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Element, Meaning};

/// `!standalone.sat<T>`, for an integer type `T`.
pub const TYPE: ParametricDef =
    ParametricDef::new("standalone.sat", &[AttrConstraint::Type(Integer)]);

const SATURATING: TypeConstraint = TypeConstraint::DialectType(TYPE.name);

/// `standalone.wrap %x : i8 to !standalone.sat<i8>`.
pub const WRAP: OpDef = OpDef::cast("standalone.wrap", Integer, SATURATING)
    .traits(&[Pure])
    .verify(verify_cast)
    .folds(&[FoldRule::new("wrap-unwrap", wrap_unwrap)]);

/// `standalone.unwrap %x : !standalone.sat<i8> to i8`.
pub const UNWRAP: OpDef = OpDef::cast("standalone.unwrap", SATURATING, Integer)
    .traits(&[Pure])
    .verify(verify_cast)
    .folds(&[FoldRule::new("unwrap-wrap", unwrap_wrap)]);

/// `standalone.add %a, %b : !standalone.sat<i8>`.
pub const ADD: OpDef = OpDef::binary("standalone.add", SATURATING).traits(&[Pure, Commutative]);

const SAME_BITS: Meaning = Meaning::new(|step| meaning::unary(step, |_, bits| bits));

pub(crate) const OPS: &[(&OpDef, Meaning)] = &[
    (&WRAP, SAME_BITS),
    (&UNWRAP, SAME_BITS),
    (&ADD, Meaning::new(|step| meaning::binary(step, add))),
];

/// The `T` of `!standalone.sat<T>`.
pub fn storage(context: &Context, ty: Type) -> Option<Type> {
    match context.type_kind(ty) {
        TypeKind::Dialect { parameters, .. } if SATURATING.accepts(context, ty) => {
            context.as_type(parameters[0])
        }
        _ => None,
    }
}

/// Says which bits a value of the type holds.
pub(crate) fn element(context: &Context, ty: Type) -> Option<Element> {
    context
        .int_width(storage(context, ty)?)
        .map(Element::Integer)
}

fn add(terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
    let (sum, largest) = (terms.add(lhs, rhs), terms.int_like(lhs, -1));
    let has_wrapped = terms.ult(sum, lhs);
    terms.ite(has_wrapped, largest, sum)
}

fn verify_cast(module: &Module, op: Op) -> Result<(), String> {
    let types = [module.operand(op, 0), module.result(op, 0)].map(|value| module.value_type(value));
    let [from, to] = types.map(|ty| storage(module.context(), ty).unwrap_or(ty));
    if from == to {
        Ok(())
    } else {
        Err("cannot change the width".into())
    }
}

fn wrap_unwrap(op: OpView<'_>) -> Option<Fold> {
    undo(op, &UNWRAP)
}

fn unwrap_wrap(op: OpView<'_>) -> Option<Fold> {
    undo(op, &WRAP)
}

fn undo(op: OpView<'_>, inverse: &OpDef) -> Option<Fold> {
    Some(Fold::to(op.operand(0).defined_by(inverse)?.operand(0)))
}
