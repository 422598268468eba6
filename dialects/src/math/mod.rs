//! The `math` dialect.

mod float;
mod inexact;
mod integer;

use foldcheck_ir::{Dialect, OpDef, RegistryError, Trait, TypeConstraint};
use foldcheck_semantics::Semantics;

pub use float::{
    ABSF, CEIL, COPYSIGN, FLOOR, FMA, ISFINITE, ISINF, ISNAN, ISNORMAL, ROUND, ROUNDEVEN, SQRT,
    TRUNC,
};
pub(crate) use inexact::EXP;
pub(crate) use inexact::{COS, SIN};
pub(crate) use integer::magnitude;
pub use integer::{ABSI, CTLZ, CTPOP, CTTZ};

use crate::arith::{self, FAST_MATH};
use crate::folding::POISON_OPERAND;

const DIALECT: Dialect = Dialect::new("math")
    .depends_on(&["arith"])
    .materialize(arith::materialize)
    .folds(&[POISON_OPERAND]);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, integer::OPS)?;
    semantics.add_ops(float::OPS)?;
    semantics.add_ops(inexact::OPS)
}

const fn unary(name: &'static str) -> OpDef {
    OpDef::unary(name, TypeConstraint::FloatLike)
        .property(FAST_MATH)
        .traits(&[Trait::Pure])
}

const fn binary(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::FloatLike)
        .property(FAST_MATH)
        .traits(&[Trait::Pure])
}
