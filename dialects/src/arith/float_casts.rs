//! Casts to, from and between floats.

use std::cmp::Ordering;

use foldcheck_ir::TypeConstraint::{self, FixedIntegerLike, FloatLike};
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, OpView, Operand, Pattern, Presence, PropertyDef, Release,
    Rewriter, Trait, ValueDef, assembly_format,
};
use foldcheck_numbers::{FloatFormat, Rounding};
use foldcheck_semantics::term::FloatPrim;
use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::flags::rounding;
use super::float::see_through;
use super::integer_casts::{
    element_types, poison_if_negative, recast, verify_same_shape, verify_width,
};
use super::{FAST_MATH, FastMath, NON_NEGATIVE, ROUNDING, representable};
use crate::folding::{bypass, on_constants};
use crate::meaning::FloatOp;
use crate::{Ops, meaning};

const NUMBER: TypeConstraint =
    TypeConstraint::AnyOf(&[TypeConstraint::Integer, TypeConstraint::Float]);
const BITCASTABLE: TypeConstraint = TypeConstraint::AnyOf(&[
    TypeConstraint::Like(&NUMBER),
    TypeConstraint::MemRef(&NUMBER),
]);

/// On a cast, MLIR tells absent flags from `fastmath<none>`.
const OPTIONAL_FAST_MATH: PropertyDef = PropertyDef {
    presence: Presence::Optional,
    ..FAST_MATH
};

const CONVERTED: FoldRule = on_constants(|op| {
    op.to_computed(|[value]| {
        representable(op.operand(0).float_format()?.convert(
            value,
            op.float_format()?,
            rounding(op.module(), op.op()),
        ))
    })
});

const fn cast(name: &'static str, from: TypeConstraint, to: TypeConstraint) -> OpDef {
    OpDef::cast(name, from, to)
        .traits(&[Trait::Pure])
        .verify(verify_same_shape)
}

const fn scaling(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("in", FloatLike))
        .operand(ValueDef::single("scale", FloatLike))
        .result(ValueDef::single("out", FloatLike))
        .traits(&[Trait::Pure, Trait::Elementwise])
        .syntax(assembly_format! {
            Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(1)), "to",
            TypeOf(Result(0)),
        })
}

/// `arith.extf`: conversion to a format with more bits, which may still have less range.
pub const EXTF: OpDef = cast("arith.extf", FloatLike, FloatLike)
    .property(OPTIONAL_FAST_MATH)
    .verify(|module, op| verify_width(module, op, Ordering::Greater))
    .folds(&[
        CONVERTED,
        FoldRule::new("contract-truncf", contract_truncation),
    ]);
/// `arith.truncf`: conversion to a format with fewer bits.
pub const TRUNCF: OpDef = cast("arith.truncf", FloatLike, FloatLike)
    .property(ROUNDING)
    .property(OPTIONAL_FAST_MATH)
    .verify(|module, op| verify_width(module, op, Ordering::Less))
    .folds(&[CONVERTED, FoldRule::new("of-extf", truncate_extension)])
    .patterns(&[Pattern::new("of-integer", truncate_integer)]);
/// `arith.convertf`: conversion to another format with as many bits.
pub const CONVERTF: OpDef = cast("arith.convertf", FloatLike, FloatLike)
    .property(ROUNDING)
    .property(OPTIONAL_FAST_MATH)
    .verify(verify_convertf)
    .folds(&[CONVERTED])
    .since(Release::Main);
/// `arith.scaling_extf`: extends the input and multiplies it by a power of two.
pub const SCALING_EXTF: OpDef = scaling("arith.scaling_extf")
    .property(OPTIONAL_FAST_MATH)
    .verify(|module, op| verify_width(module, op, Ordering::Greater));
/// `arith.scaling_truncf`: divides the input by a power of two and truncates it.
pub const SCALING_TRUNCF: OpDef = scaling("arith.scaling_truncf")
    .property(ROUNDING)
    .property(OPTIONAL_FAST_MATH)
    .verify(|module, op| verify_width(module, op, Ordering::Less));
/// `arith.sitofp`: the float nearest to a signed integer.
pub const SITOFP: OpDef = cast("arith.sitofp", FixedIntegerLike, FloatLike)
    .folds(&[on_constants(|op| fold_from_integer(op, true))]);
/// `arith.uitofp`: the float nearest to an unsigned integer.
pub const UITOFP: OpDef = cast("arith.uitofp", FixedIntegerLike, FloatLike)
    .property(NON_NEGATIVE)
    .folds(&[on_constants(|op| fold_from_integer(op, false))]);
/// `arith.fptosi`: rounds toward zero, and is poison unless that is a signed integer of the type.
pub const FPTOSI: OpDef = cast("arith.fptosi", FloatLike, FixedIntegerLike)
    .folds(&[on_constants(|op| fold_to_integer(op, true))]);
/// `arith.fptoui`: rounds toward zero, and is poison unless that is an unsigned integer of the type.
pub const FPTOUI: OpDef = cast("arith.fptoui", FloatLike, FixedIntegerLike)
    .folds(&[on_constants(|op| fold_to_integer(op, false))]);
/// `arith.bitcast`: the same bits in another type.
pub const BITCAST: OpDef = cast("arith.bitcast", BITCASTABLE, BITCASTABLE)
    .verify(|module, op| verify_width(module, op, Ordering::Equal))
    .folds(&[
        on_constants(|op| op.to_computed(|[bits]| Some(bits.clone()))),
        FoldRule::new("of-bitcast", |op| {
            op.operand(0).defined_by(&BITCAST).map(bypass)
        }),
    ]);

pub(super) const OPS: Ops = &[
    (&EXTF, Meaning::new(convert)),
    (&TRUNCF, Meaning::new(convert)),
    (&CONVERTF, Meaning::new(convert)),
    (&SCALING_EXTF, Meaning::new(scale_up)),
    (&SCALING_TRUNCF, Meaning::new(scale_down)),
    (&SITOFP, Meaning::new(|step| from_integer(step, true))),
    (&UITOFP, Meaning::new(|step| from_integer(step, false))),
    (&FPTOSI, Meaning::new(|step| to_integer(step, true))),
    (&FPTOUI, Meaning::new(|step| to_integer(step, false))),
    (&BITCAST, Meaning::new(bitcast)),
];

fn verify_convertf(module: &Module, op: Op) -> Result<(), String> {
    let [from, to] = element_types(module, op);
    if from == to {
        return Err("needs two different float types".into());
    }
    verify_width(module, op, Ordering::Equal)
}

fn convert(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let prim = FloatPrim::Convert(step.result_format(0)?, rounding(step.module(), step.op()));
    FloatOp::primitive_flow::<1>(step, prim)
}

/// One stage of a scaling op: `lane`, converted from one format to another.
fn convert_stage(
    step: &mut Step<'_>,
    operation: FloatOp,
    stage: u32,
    lane: Lane,
    [from, to]: [FloatFormat; 2],
    mode: Rounding,
) -> Lane {
    if from == to {
        return lane;
    }
    FloatOp {
        from,
        stage,
        ..operation
    }
    .convert(step, lane, to, mode)
}

/// The scale as a power of two, in the format of `operation`.
fn scale_factor(step: &mut Step<'_>, operation: FloatOp, scale: Lane, format: FloatFormat) -> Lane {
    let (powers, nearest) = (FloatFormat::F8E8M0FNU, Rounding::NearestEven);
    let power = convert_stage(step, operation, 1, scale, [format, powers], nearest);
    convert_stage(step, operation, 2, power, [powers, operation.from], nearest)
}

fn scale_up(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let narrow = step.operand_format(0)?;
    let scale_format = step.operand_format(1)?;
    let wide = step.result_format(0)?;
    let operation = FloatOp {
        from: wide,
        ..FloatOp::of(step)?
    };
    let nearest = Rounding::NearestEven;
    step.lanewise(|step, [input, scale]| {
        let factor = scale_factor(step, operation, scale, scale_format);
        let input = convert_stage(step, operation, 3, input, [narrow, wide], nearest);
        [operation.primitive(step, FloatPrim::Mul(nearest), &[input, factor])]
    })
}

fn scale_down(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let wide = step.operand_format(0)?;
    let scale_format = step.operand_format(1)?;
    let narrow = step.result_format(0)?;
    let operation = FloatOp {
        to: Some(wide),
        ..FloatOp::of(step)?
    };
    let mode = rounding(step.module(), step.op());
    step.lanewise(|step, [input, scale]| {
        let factor = scale_factor(step, operation, scale, scale_format);
        let quotient = operation.primitive(
            step,
            FloatPrim::Div(Rounding::NearestEven),
            &[input, factor],
        );
        [convert_stage(
            step,
            operation,
            3,
            quotient,
            [wide, narrow],
            mode,
        )]
    })
}

fn from_integer(step: &mut Step<'_>, signed: bool) -> Result<Flow, Unsupported> {
    let format = step.result_format(0)?;
    step.lanewise(|step, [integer]| {
        let mut result = FloatOp::from_integer(step, integer, signed, format);
        poison_if_negative(step, integer.bits, &mut result);
        [result]
    })
}

fn to_integer(step: &mut Step<'_>, signed: bool) -> Result<Flow, Unsupported> {
    let format = step.operand_format(0)?;
    let width = step.result_layout(0)?.element.width();
    step.elementwise(|step, [value]| {
        let mut result = Lane::defined(step.float_to_integer(format, value, signed, width));
        let fits = step.float(FloatPrim::FitsInteger { signed, width }, format, &[value]);
        let out_of_range = step.not(fits);
        step.poison_if(
            &mut result,
            out_of_range,
            "the integer type cannot hold the value",
        );
        [result]
    })
}

fn bitcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.result_layout(0)?.element == Element::Opaque {
        return Ok(Flow::Event);
    }
    meaning::unary(step, |_, bits| bits)
}

fn fold_from_integer(op: OpView<'_>, signed: bool) -> Option<Fold> {
    op.to_computed(|[value]| {
        representable(
            op.float_format()?
                .convert_from_int(value, signed, Rounding::NearestEven),
        )
    })
}

fn fold_to_integer(op: OpView<'_>, signed: bool) -> Option<Fold> {
    op.to_computed(|[value]| {
        representable(op.operand(0).float_format()?.to_int(
            value,
            op.width()?,
            signed,
            Rounding::TowardZero,
        ))
    })
}

/// `contract` on both casts allows the rounding between them to be left out.
fn contract_truncation(op: OpView<'_>) -> Option<Fold> {
    let inner =
        see_through(op.operand(0), &TRUNCF).filter(|inner| inner.operand(0).ty() == op.ty())?;
    FastMath(op.flags(&FAST_MATH) & inner.flags(&FAST_MATH))
        .contains(FastMath::CONTRACT)
        .then(|| Fold::to(inner.operand(0)))
}

/// Whether every value of `narrow` is one of `wide`.
fn holds_all(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let smallest = |format: FloatFormat| format.min_exponent() - format.fraction_bits() as i32;
    wide.has_infinity()
        && wide.precision() >= narrow.precision()
        && wide.max_exponent() >= narrow.max_exponent()
        && smallest(wide) <= smallest(narrow)
}

/// An extension that loses nothing need not come before a truncation.
fn truncate_extension(op: OpView<'_>) -> Option<Fold> {
    let inner = see_through(op.operand(0), &EXTF)?;
    let source = inner.operand(0);
    let (from, to) = (source.float_format()?, op.float_format()?);
    if !holds_all(inner.float_format()?, from) {
        return None;
    }
    if from == to {
        return Some(Fold::to(source));
    }
    (from.width() > to.width() && to.has_infinity()).then(|| bypass(inner))
}

/// The `sitofp` or `uitofp` that gives `value`, and whether it is the signed one.
pub(super) fn conversion_from_integer(value: Operand<'_>) -> Option<(OpView<'_>, bool)> {
    let conversion = value
        .producer()
        .filter(|producer| producer.is(&SITOFP) || producer.is(&UITOFP))?;
    Some((conversion, conversion.is(&SITOFP)))
}

/// Converts an integer straight to the narrow format, if the wide one held it exactly. Otherwise
/// two roundings would become one.
fn truncate_integer(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = rewriter.view(op);
    let (inner, signed) = conversion_from_integer(outer.operand(0))?;
    let wide = inner.float_format()?;
    let digits = inner.operand(0).width()?.saturating_sub(signed.into());
    let is_exact =
        wide.has_infinity() && digits <= wide.precision() && digits as i32 <= wide.max_exponent();
    if !is_exact
        || !outer.float_format()?.has_infinity()
        || rounding(rewriter, op) != Rounding::NearestEven
    {
        return None;
    }
    let inner = inner.op();
    recast(rewriter, op, inner)
}
