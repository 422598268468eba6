//! Arithmetic that also gives what did not fit: a carry, a borrow or the high half.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::{BoolLike, IntegerLike};
use foldcheck_ir::{OpDef, Piece, Slot, Syntax, TypeRelation, ValueDef};
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use crate::Ops;
use crate::meaning::Wrapping;

const fn with_flag(name: &'static str, flag: &'static str) -> OpDef {
    OpDef::binary(name, IntegerLike)
        .result(
            ValueDef::single(flag, BoolLike).related(TypeRelation::BoolOfShape(Slot::Operand(0))),
        )
        .traits(&[Pure])
        .syntax(Syntax::Format(&[
            Piece::Operands,
            Piece::AttrDict,
            Piece::Token(":"),
            Piece::TypeOf(Slot::Operand(0)),
            Piece::Token(","),
            Piece::TypeOf(Slot::Result(1)),
        ]))
}

const fn full_product(name: &'static str) -> OpDef {
    OpDef::binary(name, IntegerLike)
        .result(ValueDef::single("high", IntegerLike).same_as(Slot::Operand(0)))
        .traits(&[Pure, Commutative])
        .result_name(|_, _, result| Some(["low", "high"][result].into()))
}

/// `arith.addui_extended`: the sum, and the unsigned carry.
pub const ADDUI_EXTENDED: OpDef = with_flag("arith.addui_extended", "overflow")
    .traits(&[Commutative])
    .result_name(|_, _, result| Some(["sum", "overflow"][result].into()));
/// `arith.subui_extended`: the difference, and the unsigned borrow.
pub const SUBUI_EXTENDED: OpDef = with_flag("arith.subui_extended", "borrow")
    .result_name(|_, _, result| Some(["diff", "borrow"][result].into()));
/// `arith.mulsi_extended`: the low and high halves of the signed product.
pub const MULSI_EXTENDED: OpDef = full_product("arith.mulsi_extended");
/// `arith.mului_extended`: the low and high halves of the unsigned product.
pub const MULUI_EXTENDED: OpDef = full_product("arith.mului_extended");

pub(super) const OPS: Ops = &[
    (
        &ADDUI_EXTENDED,
        Meaning::new(|step| with_carry(step, Wrapping::Add)),
    ),
    (
        &SUBUI_EXTENDED,
        Meaning::new(|step| with_carry(step, Wrapping::Sub)),
    ),
    (&MULSI_EXTENDED, Meaning::new(|step| multiply(step, true))),
    (&MULUI_EXTENDED, Meaning::new(|step| multiply(step, false))),
];

fn with_carry(step: &mut Step<'_>, operation: Wrapping) -> Result<Flow, Unsupported> {
    step.elementwise(|step, [lhs, rhs]| {
        [
            operation.bits(step, lhs, rhs),
            operation.overflows(step, false, lhs, rhs),
        ]
        .map(Lane::defined)
    })
}

fn multiply(step: &mut Step<'_>, signed: bool) -> Result<Flow, Unsupported> {
    let extend = if signed {
        Terms::resize_signed
    } else {
        Terms::resize_unsigned
    };
    step.elementwise(|step, [lhs, rhs]| {
        let width = step.width(lhs);
        let wide = [lhs, rhs].map(|operand| extend(step, operand, 2 * width));
        let product = step.mul(wide[0], wide[1]);
        [step.mul(lhs, rhs), step.extract(product, width, width)].map(Lane::defined)
    })
}
