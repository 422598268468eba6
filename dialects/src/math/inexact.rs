//! The `math` ops that are not computed exactly. Each is an unknown pure function: enough to prove
//! that a rewrite left it alone, and never grounds to refute one.

use foldcheck_ir::TypeConstraint::{FloatLike, IntegerLike};
use foldcheck_ir::{OpDef, Piece, Slot, Syntax, Trait, ValueDef};
use foldcheck_semantics::term::{FloatPrim, Term};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::{binary, unary};
use crate::Ops;
use crate::arith::FAST_MATH;
use crate::meaning::FloatOp;

const UNARY: Meaning = Meaning::new(unknown::<1, 1>);
const BINARY: Meaning = Meaning::new(unknown::<2, 1>);

const SINCOS: OpDef = unary("math.sincos")
    .result(ValueDef::single("cos", FloatLike).same_as(Slot::Operand(0)))
    .result_name(|_, _, result| Some(["sin", "cos"][result].into()));

const FPOWI: OpDef = OpDef::unary("math.fpowi", FloatLike)
    .operand(ValueDef::single("rhs", IntegerLike))
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .verify(|module, op| {
        let [base, power] = [0, 1].map(|index| {
            module
                .context()
                .shape(module.value_type(module.operand(op, index)))
        });
        crate::checks::require(base == power, "needs operands of one shape")
    })
    .syntax(Syntax::Format(&[
        Piece::Operands,
        Piece::Modifiers,
        Piece::AttrDict,
        Piece::Token(":"),
        Piece::TypeOf(Slot::Operand(0)),
        Piece::Token(","),
        Piece::TypeOf(Slot::Operand(1)),
    ]));

/// Its document gives the bounds in the opposite order to its name, so neither reading is taken.
const CLAMPF: OpDef = OpDef::ternary("math.clampf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .syntax(Syntax::Format(&[
        Piece::OperandGroup(0),
        Piece::Token("to"),
        Piece::Space,
        Piece::Token("["),
        Piece::OperandGroup(1),
        Piece::Token(","),
        Piece::OperandGroup(2),
        Piece::Token("]"),
        Piece::Modifiers,
        Piece::AttrDict,
        Piece::Token(":"),
        Piece::TypeOf(Slot::Operand(0)),
    ]));

const IPOWI: OpDef = OpDef::binary("math.ipowi", IntegerLike).traits(&[Trait::Pure]);

pub(super) const OPS: Ops = &[
    (&unary("math.acos"), UNARY),
    (&unary("math.acosh"), UNARY),
    (&unary("math.asin"), UNARY),
    (&unary("math.asinh"), UNARY),
    (&unary("math.atan"), UNARY),
    (&unary("math.atanh"), UNARY),
    (&unary("math.cbrt"), UNARY),
    (&unary("math.cos"), UNARY),
    (&unary("math.cosh"), UNARY),
    (&unary("math.erf"), UNARY),
    (&unary("math.erfc"), UNARY),
    (&unary("math.exp"), UNARY),
    (&unary("math.exp2"), UNARY),
    (&unary("math.expm1"), UNARY),
    (&unary("math.log"), UNARY),
    (&unary("math.log10"), UNARY),
    (&unary("math.log1p"), UNARY),
    (&unary("math.log2"), UNARY),
    (&unary("math.rsqrt"), UNARY),
    (&unary("math.sin"), UNARY),
    (&unary("math.sinh"), UNARY),
    (&unary("math.tan"), UNARY),
    (&unary("math.tanh"), UNARY),
    (&binary("math.atan2"), BINARY),
    (&binary("math.powf"), BINARY),
    (&CLAMPF, Meaning::new(clamp)),
    (&SINCOS, Meaning::new(unknown::<1, 2>)),
    (&FPOWI, Meaning::new(float_to_integer_power)),
    (&IPOWI, Meaning::new(integer_power)),
];

fn unknown<const OPERANDS: usize, const RESULTS: usize>(
    step: &mut Step<'_>,
) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands: [Lane; OPERANDS]| -> [Lane; RESULTS] {
        std::array::from_fn(|result| {
            FloatOp {
                stage: result as u32,
                ..operation
            }
            .transcendental(step, &operands, None)
        })
    })
}

/// Bounds with `min > max` give poison on LLVM's main branch, and a value in 22. So whether they
/// do is unknown too, and no proof can rest on either.
fn clamp(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands: [Lane; 3]| {
        let mut result = operation.transcendental(step, &operands, None);
        let [_, min, max] = operands.map(|operand| operand.bits);
        let is_reversed = step.float(FloatPrim::Lt, operation.from, &[max, min]);
        let is_poison = step.opaque(2, &[], 1, is_reversed, "has bounds in reverse order");
        let is_poison = step.and(is_reversed, is_poison);
        step.poison_if(&mut result, is_poison, "the lower bound is above the upper");
        [result]
    })
}

fn float_to_integer_power(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, [base, exponent]| {
        [operation.transcendental(step, &[base], Some(exponent))]
    })
}

fn integer_power(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.elementwise(|step, operands: [Term; 2]| {
        let width = step.width(operands[0]);
        [Lane::defined(step.opaque(
            0,
            &operands,
            width,
            Term::TRUE,
            "is not computed exactly",
        ))]
    })
}
