//! Arithmetic that also gives what did not fit: a carry, a borrow or the high half.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::{BoolLike, IntegerLike};
use foldcheck_ir::{
    Fold, FoldRule, Op, OpDef, OpView, Pattern, Release, Replacement, Rewriter, Slot, Type,
    TypeRelation, ValueDef, assembly_format,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::{ADDI, MULI, SHRSI, SUBI};
use crate::Ops;
use crate::folding::{integer, on_constants};
use crate::meaning::Wrapping;

const NEVER_CARRIES: FoldRule = FoldRule::new("zero-is-neutral", |op| {
    op.rhs().is_zero().then(|| lhs_and_zero(op))
});
const ZERO_PRODUCT: FoldRule =
    FoldRule::new("zero-absorbs", |op| op.rhs().is_zero().then(|| zeros(op)));
const LOW_ONLY: &str = "second-result-unused";

const fn with_flag(name: &'static str, flag: &'static str) -> OpDef {
    OpDef::binary(name, IntegerLike)
        .result(
            ValueDef::single(flag, BoolLike).related(TypeRelation::BoolOfShape(Slot::Operand(0))),
        )
        .traits(&[Pure])
        .syntax(assembly_format! {
            Operands, AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Result(1)),
        })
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
    .result_name(|_, _, result| Some(["sum", "overflow"][result].into()))
    .folds(&[
        NEVER_CARRIES,
        on_constants(|op| fold_with_flag(op, Bits::wrapping_add, Bits::uadd_overflows)),
    ])
    .patterns(&[Pattern::new(LOW_ONLY, |rewriter, op| {
        narrow(rewriter, op, &ADDI)
    })]);
/// `arith.subui_extended`: the difference, and the unsigned borrow.
pub const SUBUI_EXTENDED: OpDef = with_flag("arith.subui_extended", "borrow")
    .result_name(|_, _, result| Some(["diff", "borrow"][result].into()))
    .folds(&[
        NEVER_CARRIES,
        FoldRule::new("self-is-zero", |op| {
            (op.lhs() == op.rhs()).then(|| zeros(op))
        }),
        on_constants(|op| fold_with_flag(op, Bits::wrapping_sub, Bits::usub_overflows)),
    ])
    .patterns(&[Pattern::new(LOW_ONLY, |rewriter, op| {
        narrow(rewriter, op, &SUBI)
    })])
    .since(Release::Main);
/// `arith.mulsi_extended`: the low and high halves of the signed product.
pub const MULSI_EXTENDED: OpDef = full_product("arith.mulsi_extended")
    .folds(&[
        ZERO_PRODUCT,
        on_constants(|op| fold_product(op, true)),
        // At i1 the constant is -1, but the low bit is the same.
        FoldRule::new("low-of-one", |op| {
            op.rhs()
                .is_one()
                .then(|| Fold::pair(op.lhs(), Replacement::Keep))
        }),
    ])
    .patterns(&[
        Pattern::new(LOW_ONLY, |rewriter, op| narrow(rewriter, op, &MULI)),
        Pattern::new("high-of-one", spread_sign),
    ]);
/// `arith.mului_extended`: the low and high halves of the unsigned product.
pub const MULUI_EXTENDED: OpDef = full_product("arith.mului_extended")
    .folds(&[
        ZERO_PRODUCT,
        on_constants(|op| fold_product(op, false)),
        FoldRule::new("one-is-neutral", |op| {
            op.rhs().is_one().then(|| lhs_and_zero(op))
        }),
    ])
    .patterns(&[Pattern::new(LOW_ONLY, |rewriter, op| {
        narrow(rewriter, op, &MULI)
    })]);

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

fn lhs_and_zero(op: OpView<'_>) -> Fold {
    Fold::pair(op.lhs(), op.context().try_int(op.result_type(1), 0))
}

fn zeros(op: OpView<'_>) -> Fold {
    Fold::results([0, 1].map(|result| op.context().try_int(op.result_type(result), 0)))
}

fn fold_with_flag(
    op: OpView<'_>,
    wrapped: fn(&Bits, &Bits) -> Bits,
    overflows: fn(&Bits, &Bits) -> bool,
) -> Option<Fold> {
    let value = op.computed(0, |[lhs, rhs]| Some(wrapped(lhs, rhs)))?;
    Some(Fold::pair(
        value,
        op.computed(1, |[lhs, rhs]| Some(Bits::from_bool(overflows(lhs, rhs))))?,
    ))
}

fn fold_product(op: OpView<'_>, signed: bool) -> Option<Fold> {
    let half = |half: u32| {
        op.computed(half as usize, |factors: [&Bits; 2]| {
            let width = factors[0].width();
            let [lhs, rhs] = factors.map(|factor| integer::resize(factor, signed, 2 * width));
            Some(lhs.wrapping_mul(&rhs).extract(half * width, width))
        })
    };
    Some(Fold::pair(half(0)?, half(1)?))
}

/// Without its second result, the op is the `plain` one.
fn narrow(rewriter: &mut Rewriter<'_>, op: Op, plain: &OpDef) -> Option<()> {
    if rewriter.has_uses(rewriter.result(op, 1)) {
        return None;
    }
    let operands = [0, 1].map(|index| rewriter.operand(op, index));
    let low = rewriter.build(plain, &operands);
    rewriter.replace(op, &[low, low])
}

/// The high half of `x * 1` is the sign of `x` in every bit.
fn spread_sign(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let product = rewriter.view(op);
    let (value, ty, width) = (product.lhs().value(), product.ty(), product.width()?);
    if product.rhs().as_i64() != Some(1) || product.context().element_type(ty) == Type::INDEX {
        return None;
    }
    let amount = rewriter.int(ty, i64::from(width) - 1)?;
    let high = rewriter.build(&SHRSI, &[value, amount]);
    rewriter.replace(op, &[value, high])
}
