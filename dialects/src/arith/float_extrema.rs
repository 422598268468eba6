//! The minimum and maximum of floats.

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{OpDef, TypeConstraint};
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::FAST_MATH;
use crate::Ops;
use crate::meaning::Extremum::{self, Maximum, Minimum};
use crate::meaning::{FloatOp, NanRule};

const fn extremum(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::FloatLike)
        .property(FAST_MATH)
        .traits(&[Pure, Commutative, Idempotent])
}

/// `arith.maximumf`: NaN if either operand is; -0 is below +0.
pub const MAXIMUMF: OpDef = extremum("arith.maximumf");
/// `arith.minimumf`: NaN if either operand is; -0 is below +0.
pub const MINIMUMF: OpDef = extremum("arith.minimumf");
/// `arith.maxnumf`: ignores a quiet NaN; either zero may win.
pub const MAXNUMF: OpDef = extremum("arith.maxnumf");
/// `arith.minnumf`: ignores a quiet NaN; either zero may win.
pub const MINNUMF: OpDef = extremum("arith.minnumf");
/// `arith.maximumnumf`: ignores any NaN; -0 is below +0.
pub const MAXIMUMNUMF: OpDef = extremum("arith.maximumnumf");
/// `arith.minimumnumf`: ignores any NaN; -0 is below +0.
pub const MINIMUMNUMF: OpDef = extremum("arith.minimumnumf");

pub(super) const OPS: Ops = &[
    (
        &MAXIMUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::Propagate)),
    ),
    (
        &MINIMUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::Propagate)),
    ),
    (
        &MAXNUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::IgnoreLoosely)),
    ),
    (
        &MINNUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::IgnoreLoosely)),
    ),
    (
        &MAXIMUMNUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::Ignore)),
    ),
    (
        &MINIMUMNUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::Ignore)),
    ),
];

fn pick(step: &mut Step<'_>, end: Extremum, rule: NanRule) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands| [operation.extremum(step, end, rule, operands)])
}
