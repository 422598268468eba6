//! Casts between `index` and integers.

use foldcheck_ir::{Fold, OpDef, OpView, Trait, Type, TypeConstraint};

use super::{narrow, portable};
use crate::Ops;
use crate::arith::{resize, verify_index_cast};
use crate::folding::{integer, on_constants};

const CASTABLE: TypeConstraint =
    TypeConstraint::AnyOf(&[TypeConstraint::AnyInteger, TypeConstraint::Index]);

const fn cast(name: &'static str) -> OpDef {
    OpDef::cast(name, CASTABLE, CASTABLE)
        .traits(&[Trait::Pure])
        .verify(verify_index_cast)
}

/// `index.casts`: truncation or sign extension.
pub const CASTS: OpDef = cast("index.casts").folds(&[on_constants(|op| fold_constant(op, true))]);
/// `index.castu`: truncation or zero extension.
pub const CASTU: OpDef = cast("index.castu").folds(&[on_constants(|op| fold_constant(op, false))]);

pub(super) const OPS: Ops = &[
    (&CASTS, portable(|step| resize(step, true))),
    (&CASTU, portable(|step| resize(step, false))),
];

fn fold_constant(op: OpView<'_>, signed: bool) -> Option<Fold> {
    op.to_computed(|[value]| {
        let cast = integer::resize(value, signed, op.width()?);
        (op.ty() == Type::INDEX || cast == integer::resize(&narrow(value), signed, cast.width()))
            .then_some(cast)
    })
}
