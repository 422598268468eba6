//! The ops of upstream's `test` dialect on which its tests of range analysis rely.

use foldcheck_ir::TypeConstraint::{Any, Index, IntegerLike};
use foldcheck_ir::{
    AttrConstraint, Context, Dialect, Generating, Module, Op, OpDef, OpParser, OpPrinter, OpState,
    ParseResult, Presence, PropertyDef, RegistryError, Slot, Syntax, Type, TypeKind, ValueDef,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Lane, Meaning, Semantics, Step, Unsupported};

use crate::meaning::Comparison;
use crate::{Ops, meaning};

/// Each bound, and how a value beyond it compares with it.
const BOUNDS: [(&str, Comparison); 4] = [
    ("umin", Comparison::Ult),
    ("umax", Comparison::Ugt),
    ("smin", Comparison::Slt),
    ("smax", Comparison::Sgt),
];

const fn bounded(name: &'static str, presence: Presence) -> OpDef {
    let mut def = OpDef::new(name).syntax(Syntax::custom(parse, print));
    let mut rest = BOUNDS.as_slice();
    while let [(bound, _), tail @ ..] = rest {
        def = def.property(PropertyDef {
            presence,
            ..PropertyDef::required(bound, AttrConstraint::Integer(Any))
        });
        rest = tail;
    }
    def
}

/// `test.with_bounds`: an input of the program that lies within its bounds.
pub const WITH_BOUNDS: OpDef = bounded("test.with_bounds", Presence::Required)
    .result(ValueDef::single("fakeVal", IntegerLike))
    .recipe(generate);

/// `test.reflect_bounds`: its operand. A pass may write the bounds that it found on it.
pub const REFLECT_BOUNDS: OpDef = bounded("test.reflect_bounds", Presence::Optional)
    .operand(ValueDef::single("value", IntegerLike))
    .result(ValueDef::single("result", IntegerLike).same_as(Slot::Operand(0)))
    // MLIR 22 refuses tensors, and vectors of rank 0.
    .generated_if(|context, types| {
        context.shape(types[0]) != Some(&[])
            && !matches!(context.type_kind(types[0]), TypeKind::Tensor { .. })
    });

/// The least and the greatest value, each with how a value beyond it compares with it.
const RANGE: [(PropertyDef, Comparison); 2] = [
    (
        PropertyDef::required("min", AttrConstraint::Integer(Index)),
        Comparison::Slt,
    ),
    (
        PropertyDef::required("max", AttrConstraint::Integer(Index)),
        Comparison::Sgt,
    ),
];

/// `test.value_with_bounds`: an input of the program that is an index from `min` to `max`.
pub const VALUE_WITH_BOUNDS: OpDef = OpDef::new("test.value_with_bounds")
    .result(ValueDef::single("result", Index))
    .property(RANGE[0].0)
    .property(RANGE[1].0)
    .not_generated()
    .syntax(Syntax::NO_TYPE);

const OPS: Ops = &[
    (&VALUE_WITH_BOUNDS, Meaning::new(value_with_bounds).input()),
    (&WITH_BOUNDS, Meaning::new(with_bounds).input()),
    (
        &REFLECT_BOUNDS,
        Meaning::new(|step| meaning::result(step.operand(0).clone())),
    ),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(Dialect::new("test"), OPS)
}

fn with_bounds(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (layout, input) = (step.result_layout(0)?, step.operand(0));
    let bounds = BOUNDS.map(|(name, beyond)| {
        let bound = step.module().attr_as(step.op(), name, Context::as_int);
        let (bound, width) = (bound.expect("a required property"), layout.element.width());
        match beyond {
            Comparison::Slt | Comparison::Sgt => bound.resize_signed(width),
            _ => bound.resize_unsigned(width),
        }
    });
    // With no value allowed there would be no input at all, and anything could be proved. If two
    // ranges meet, one starts inside the other.
    let [umin, umax, smin, smax] = &bounds;
    let is_allowed = |value| {
        umin.ule(value) && umax.ucmp(value).is_ge() && smin.sle(value) && smax.scmp(value).is_ge()
    };
    if !is_allowed(umin) && !is_allowed(smin) {
        return Err(Unsupported::new("bounds that allow no value"));
    }
    for (bound, (_, beyond)) in bounds.into_iter().zip(BOUNDS) {
        let bound = step.constant(bound);
        for &Lane { bits, .. } in &input.lanes()[..layout.elements()] {
            let is_beyond = beyond.holds(step, bits, bound);
            step.exclude_if(is_beyond, "the input is out of its bounds");
        }
    }
    meaning::result(input.clone())
}

fn value_with_bounds(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let input = step.operand(0).scalar();
    let ends = RANGE.map(|(end, _)| {
        let value = step.module().attr_as(step.op(), end.name, Context::as_i64);
        value.expect("a required property")
    });
    let bounds = step.indices(&ends);
    if ends[0] > ends[1] || step.all_known(&bounds).as_deref() != Some(&ends) {
        return Err(Unsupported::new(
            "bounds that allow no value, or do not fit an index",
        ));
    }
    for (bound, (_, beyond)) in bounds.into_iter().zip(RANGE) {
        let is_beyond = beyond.holds(step, input.bits, bound);
        step.exclude_if(is_beyond, "the input is out of its bounds");
    }
    meaning::result(input)
}

/// MLIR 16 has these ops on `index` alone, and writes no type.
fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.attr_dict(state)?;
    let has_operand = parser.context().op_def(state.kind) == Some(&REFLECT_BOUNDS);
    let operand = has_operand.then(|| parser.operand()).transpose()?;
    let ty = parser.after(":", OpParser::ty)?.unwrap_or(Type::INDEX);
    if let Some(operand) = operand {
        state.operands.push(parser.resolve(operand, ty)?);
    }
    state.result_types.push(ty);
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.attr_dict(op, &[]);
    for &operand in module.operands(op) {
        printer.write(" ").operand(operand);
    }
    printer.write(" : ").types(&module.result_types(op));
}

/// The four bounds must describe one range.
fn generate(body: &mut dyn Generating) -> Option<()> {
    let (context, ty) = (body.context(), body.integer_type());
    let mut ends = [(); 2].map(|()| body.number(ty));
    let (width, signed) = (ends[0].width(), body.chance(50));
    ends.sort_by(if signed { Bits::scmp } else { Bits::ucmp });
    let mut ranges = [ends.clone(), ends.clone()];
    match signed {
        _ if ends[0].is_negative() == ends[1].is_negative() => {}
        true => ranges[0] = [Bits::zero(width), Bits::ones(width)],
        false => ranges[1] = [Bits::signed_min(width), Bits::signed_max(width)],
    }
    ends.into_iter().for_each(|end| body.favour(end));
    let bounds = BOUNDS.iter().zip(ranges.concat());
    let bounds = bounds.map(|((name, _), bound)| context.named(name, context.int_attr(ty, bound)));
    let state = context.state(&WITH_BOUNDS).results(&[ty]);
    body.define(state.attributes(&Vec::from_iter(bounds)))
}
