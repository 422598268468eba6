//! And, or and exclusive or.

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{OpDef, TypeConstraint};
use foldcheck_semantics::Meaning;
use foldcheck_semantics::term::Terms;

use crate::{Ops, meaning};

const fn bitwise(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike).traits(&[Pure, Commutative])
}

/// `arith.andi`.
pub const ANDI: OpDef = bitwise("arith.andi").traits(&[Idempotent]);
/// `arith.ori`.
pub const ORI: OpDef = bitwise("arith.ori").traits(&[Idempotent]);
/// `arith.xori`.
pub const XORI: OpDef = bitwise("arith.xori");

pub(super) const OPS: Ops = &[
    (
        &ANDI,
        Meaning::new(|step| meaning::binary(step, Terms::and)),
    ),
    (&ORI, Meaning::new(|step| meaning::binary(step, Terms::or))),
    (
        &XORI,
        Meaning::new(|step| meaning::binary(step, Terms::xor)),
    ),
];
