//! Shifts. Each is poison if the amount is not below the width.

use foldcheck_ir::{OpDef, Trait, TypeConstraint};
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::{EXACT, OVERFLOW, Overflow};
use crate::Ops;
use crate::folding::{OF_ZERO, ZERO_IS_NEUTRAL, integer, on_constants, partial};
use crate::meaning::Shift;

const fn shift(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike).traits(&[Trait::Pure])
}

/// `arith.shli`: a left shift, poison if an overflow flag is violated.
pub const SHLI: OpDef = shift("arith.shli").property(OVERFLOW).folds(&[
    ZERO_IS_NEUTRAL,
    OF_ZERO,
    on_constants(|op| partial(op, integer::shift_left)),
]);
/// `arith.shrui`: a right shift that fills with zeros.
pub const SHRUI: OpDef = shift("arith.shrui").property(EXACT).folds(&[
    ZERO_IS_NEUTRAL,
    OF_ZERO,
    on_constants(|op| partial(op, integer::shift_right_unsigned)),
]);
/// `arith.shrsi`: a right shift that fills with the sign.
pub const SHRSI: OpDef = shift("arith.shrsi").property(EXACT).folds(&[
    ZERO_IS_NEUTRAL,
    OF_ZERO,
    on_constants(|op| partial(op, integer::shift_right_signed)),
]);

pub(super) const OPS: Ops = &[
    (
        &SHLI,
        Meaning::new(|step| Shift::Left(Overflow::of(step.module(), step.op())).flow(step)),
    ),
    (&SHRUI, Meaning::new(|step| shift_right(step, false))),
    (&SHRSI, Meaning::new(|step| shift_right(step, true))),
];

fn shift_right(step: &mut Step<'_>, signed: bool) -> Result<Flow, Unsupported> {
    let exact = step.property(&EXACT).is_some();
    Shift::Right { signed, exact }.flow(step)
}
