//! Addition, subtraction and multiplication of integers.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::{OpDef, TypeConstraint};
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::{OVERFLOW, Overflow};
use crate::Ops;
use crate::meaning::Wrapping;

const fn wrapping(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike)
        .property(OVERFLOW)
        .traits(&[Pure])
}

/// `arith.addi`: wrapping addition, poison if an overflow flag is violated.
pub const ADDI: OpDef = wrapping("arith.addi").traits(&[Commutative]);
/// `arith.subi`: wrapping subtraction, poison if an overflow flag is violated.
pub const SUBI: OpDef = wrapping("arith.subi");
/// `arith.muli`: wrapping multiplication, poison if an overflow flag is violated.
pub const MULI: OpDef = wrapping("arith.muli").traits(&[Commutative]);

pub(super) const OPS: Ops = &[
    (&ADDI, Meaning::new(|step| wrap(step, Wrapping::Add))),
    (&SUBI, Meaning::new(|step| wrap(step, Wrapping::Sub))),
    (&MULI, Meaning::new(|step| wrap(step, Wrapping::Mul))),
];

fn wrap(step: &mut Step<'_>, operation: Wrapping) -> Result<Flow, Unsupported> {
    operation.flow(step, Overflow::of(step.module(), step.op()))
}
