//! Addition, subtraction and multiplication of integers.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::{
    Fold, FoldRule, Op, OpDef, OpView, Operand, Pattern, Rewriter, TypeConstraint, Value,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::{OVERFLOW, Overflow};
use crate::Ops;
use crate::folding::{
    ONE_IS_NEUTRAL, SELF_IS_ZERO, ZERO_ABSORBS, ZERO_IS_NEUTRAL, earlier_operand, integer,
    merge_constants, on_constants, other_operand, total,
};
use crate::meaning::Wrapping;

const fn wrapping(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike)
        .property(OVERFLOW)
        .traits(&[Pure])
}

/// `arith.addi`: wrapping addition, poison if an overflow flag is violated.
pub const ADDI: OpDef = wrapping("arith.addi")
    .traits(&[Commutative])
    .folds(&[
        ZERO_IS_NEUTRAL,
        on_constants(|op| total(op, Bits::wrapping_add)),
        FoldRule::new("cancel-subtraction", cancel_subtraction),
    ])
    .patterns(&[
        merge_constants(merge_offsets),
        Pattern::new("subtract-negated", subtract_negated),
    ]);
/// `arith.subi`: wrapping subtraction, poison if an overflow flag is violated.
pub const SUBI: OpDef = wrapping("arith.subi")
    .folds(&[
        ZERO_IS_NEUTRAL,
        SELF_IS_ZERO,
        on_constants(|op| total(op, Bits::wrapping_sub)),
        FoldRule::new("cancel-addition", |op| {
            other_operand(op.lhs().defined_by(&ADDI)?, op.rhs()).map(Fold::to)
        }),
        FoldRule::new("cancel-minuend", |op| {
            let inner = op.rhs().defined_by(&SUBI)?;
            (inner.lhs() == op.lhs()).then(|| Fold::to(inner.rhs()))
        }),
    ])
    .patterns(&[
        merge_constants(merge_offsets),
        Pattern::new("negate-subtrahend", negate_subtrahend),
    ]);
/// `arith.muli`: wrapping multiplication, poison if an overflow flag is violated.
pub const MULI: OpDef = wrapping("arith.muli")
    .traits(&[Commutative])
    .folds(&[
        ZERO_ABSORBS,
        ONE_IS_NEUTRAL,
        on_constants(|op| total(op, Bits::wrapping_mul)),
    ])
    .patterns(&[merge_constants(merge_factors)]);

pub(super) const OPS: Ops = &[
    (&ADDI, Meaning::new(|step| wrap(step, Wrapping::Add))),
    (&SUBI, Meaning::new(|step| wrap(step, Wrapping::Sub))),
    (&MULI, Meaning::new(|step| wrap(step, Wrapping::Mul))),
];

fn wrap(step: &mut Step<'_>, operation: Wrapping) -> Result<Flow, Unsupported> {
    operation.flow(step, Overflow::of(step.module(), step.op()))
}

/// `(a - b) + b` is `a`, either way round.
fn cancel_subtraction(op: OpView<'_>) -> Option<Fold> {
    [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())]
        .into_iter()
        .find_map(|(difference, addend)| {
            let inner = difference.defined_by(&SUBI)?;
            (inner.rhs() == addend).then(|| Fold::to(inner.lhs()))
        })
}

/// `a + b * -1` is `a - b`, either way round.
fn subtract_negated(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let sum = rewriter.view(op);
    let operands = [(sum.lhs(), sum.rhs()), (sum.rhs(), sum.lhs())]
        .into_iter()
        .find_map(|(minuend, negated)| {
            let product = negated
                .defined_by(&MULI)
                .filter(|product| product.rhs().is_ones())?;
            Some([minuend.value(), product.lhs().value()])
        })?;
    rewriter.new_op(&SUBI, &operands).replacing(op)
}

/// `(a - b) - a` is `0 - b`. If neither step overflowed, `-b` fits.
fn negate_subtrahend(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = rewriter.view(op);
    let inner = outer
        .lhs()
        .defined_by(&SUBI)
        .filter(|inner| inner.lhs() == outer.rhs())?;
    let subtrahend = inner.rhs().value();
    let flags = Overflow::shared(outer, inner);
    let ty = outer.ty();
    let zero = rewriter.int(ty, 0)?;
    replace(rewriter, op, &SUBI, [zero, subtrahend], flags)
}

/// `(x * a) * b` is `x * (a * b)`. A flag survives only if `a * b` honours it too.
fn merge_factors(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = rewriter.view(op);
    let (second, inner) = (outer.rhs().splat()?, outer.lhs().defined_by(&MULI)?);
    let first = inner.rhs().splat()?;
    let value = earlier_operand(inner, inner.lhs())?;
    let ty = outer.ty();
    let fits = Overflow {
        nsw: !first.smul_overflows(second),
        nuw: !first.umul_overflows(second),
    };
    let flags = Overflow::shared(outer, inner).and(fits);
    let product = first.wrapping_mul(second);
    let product = rewriter.splat(ty, product)?;
    replace(rewriter, op, &MULI, [value, product], flags)
}

/// An addition or subtraction with one constant operand, read as `±variable ± constant`.
struct Offset<'a> {
    variable: Operand<'a>,
    negates_variable: bool,
    constant: &'a Bits,
    negates_constant: bool,
}

impl<'a> Offset<'a> {
    fn of(op: OpView<'a>) -> Option<Self> {
        let subtracts = op.is(&SUBI);
        if !subtracts && !op.is(&ADDI) {
            return None;
        }
        let (variable, constant, is_right) = match op.rhs().splat() {
            Some(constant) => (op.lhs(), constant, true),
            None => (op.rhs(), op.lhs().splat()?, false),
        };
        Some(Self {
            variable,
            negates_variable: subtracts && !is_right,
            constant,
            negates_constant: subtracts && is_right,
        })
    }

    /// The constant with its sign, wide enough for the sum of two to be exact.
    fn exact_constant(&self, signed: bool) -> Bits {
        negate_if(
            self.negates_constant,
            integer::resize(self.constant, signed, self.constant.width() + 2),
        )
    }
}

fn negate_if(condition: bool, value: Bits) -> Bits {
    if condition {
        value.wrapping_neg()
    } else {
        value
    }
}

/// Makes one [`Offset`] of two. A flag survives only if the merged constant did not wrap, for
/// only then does the new op compute the exact value that the two promised would fit.
fn merge_offsets(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer_op = rewriter.view(op);
    let outer = Offset::of(outer_op)?;
    let inner_op = outer.variable.producer()?;
    let inner = Offset::of(inner_op)?;
    let subtracts_constant = inner.negates_constant && outer.negates_constant;
    let [signed, unsigned] = [true, false].map(|signed| {
        let carried = negate_if(outer.negates_variable, inner.exact_constant(signed));
        negate_if(
            subtracts_constant,
            carried.wrapping_add(&outer.exact_constant(signed)),
        )
    });
    let merged = signed.trunc(outer.constant.width());
    let fits = Overflow {
        nsw: merged.sext(signed.width()) == signed,
        nuw: merged.zext(unsigned.width()) == unsigned,
    };
    let flags = Overflow::shared(outer_op, inner_op).and(fits);
    let variable = earlier_operand(inner_op, inner.variable)?;
    let is_negated = inner.negates_variable != outer.negates_variable;
    let ty = outer_op.ty();
    let merged = rewriter.splat(ty, merged)?;
    match (is_negated, subtracts_constant) {
        (true, _) => replace(rewriter, op, &SUBI, [merged, variable], flags),
        (false, true) => replace(rewriter, op, &SUBI, [variable, merged], flags),
        (false, false) => replace(rewriter, op, &ADDI, [variable, merged], flags),
    }
}

fn replace(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    def: &OpDef,
    operands: [Value; 2],
    flags: Overflow,
) -> Option<()> {
    rewriter
        .new_op(def, &operands)
        .enumerated(&OVERFLOW, flags.bits())
        .replacing(op)
}
