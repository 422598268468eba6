//! The minimum and maximum of integers.

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{OpDef, TypeConstraint};
use foldcheck_semantics::Meaning;

use crate::Ops;
use crate::meaning::Comparison;

const fn extremum(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike).traits(&[Pure, Commutative, Idempotent])
}

/// `arith.maxsi`: the signed maximum.
pub const MAXSI: OpDef = extremum("arith.maxsi");
/// `arith.minsi`: the signed minimum.
pub const MINSI: OpDef = extremum("arith.minsi");
/// `arith.maxui`: the unsigned maximum.
pub const MAXUI: OpDef = extremum("arith.maxui");
/// `arith.minui`: the unsigned minimum.
pub const MINUI: OpDef = extremum("arith.minui");

pub(super) const OPS: Ops = &[
    (&MAXSI, Meaning::new(|step| Comparison::Sgt.pick_flow(step))),
    (&MINSI, Meaning::new(|step| Comparison::Slt.pick_flow(step))),
    (&MAXUI, Meaning::new(|step| Comparison::Ugt.pick_flow(step))),
    (&MINUI, Meaning::new(|step| Comparison::Ult.pick_flow(step))),
];
