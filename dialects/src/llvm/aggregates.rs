//! Structs and arrays, and the intrinsics that give a pair.

use std::ops::Range;

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    AttrConstraint, Module, Op, OpDef, PropertyDef, Slot, Type, TypeKind, ValueDef,
};
use foldcheck_semantics::limits::MAX_LANES;
use foldcheck_semantics::{
    Assumptions, Datum, Element, Extent, Flow, Lane, Layout, Meaning, Program, Step, Unsupported,
};

use super::flags::FAST_MATH;
use super::types::{self, FLOATS, INTEGERS};
use super::{pure, syntax};
use crate::checks::{integers, require};
use crate::meaning::Wrapping;
use crate::{Ops, meaning};

pub(super) const POSITION: PropertyDef =
    PropertyDef::required("position", AttrConstraint::DenseArray(Type::I64));

const EXTRACT: OpDef = pure(OpDef::new("llvm.extractvalue"))
    .operand(ValueDef::single("container", Any))
    .result(ValueDef::single("res", Any))
    .property(POSITION)
    .verify(|module, op| verify_part(module, op, module.value_type(module.result(op, 0))))
    .syntax(syntax::FIELD);

const INSERT: OpDef = pure(OpDef::new("llvm.insertvalue"))
    .operand(ValueDef::single("container", Any))
    .operand(ValueDef::single("value", Any))
    .result(ValueDef::single("res", Any).same_as(Slot::Operand(0)))
    .property(POSITION)
    .verify(|module, op| verify_part(module, op, module.value_type(module.operand(op, 1))))
    .syntax(syntax::FIELD);

const fn with_overflow(name: &'static str) -> OpDef {
    pure(OpDef::new(name))
        .operand(ValueDef::single("lhs", INTEGERS))
        .operand(ValueDef::single("rhs", INTEGERS).same_as(Slot::Operand(0)))
        .result(ValueDef::single("res", Any))
}

const SINCOS: OpDef = pure(OpDef::new("llvm.intr.sincos"))
    .operand(ValueDef::single("val", FLOATS))
    .result(ValueDef::single("res", Any))
    .property(FAST_MATH);

#[rustfmt::skip]
pub(super) const OPS: Ops = &[
    (&EXTRACT, Meaning::new(extract)),
    (&INSERT, Meaning::new(insert)),
    (&with_overflow("llvm.intr.sadd.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Add, true))),
    (&with_overflow("llvm.intr.uadd.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Add, false))),
    (&with_overflow("llvm.intr.ssub.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Sub, true))),
    (&with_overflow("llvm.intr.usub.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Sub, false))),
    (&with_overflow("llvm.intr.smul.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Mul, true))),
    (&with_overflow("llvm.intr.umul.with.overflow"), Meaning::new(|step| checked(step, Wrapping::Mul, false))),
];

pub(super) const SINE_AND_COSINE: Ops = &[(&SINCOS, Meaning::new(sine_and_cosine))];

/// The layout of a pointer, a struct, an array or a vector of pointers. One with too many lanes, or
/// with a part that has no layout, is an opaque handle.
pub(super) fn layout(program: &Program<'_>, ty: Type, assumptions: Assumptions) -> Option<Layout> {
    let context = program.module().context();
    let repeated = |count: u64, ty| (count <= MAX_LANES as u64).then(|| vec![ty; count as usize]);
    let fields = match context.type_kind(ty) {
        TypeKind::Dialect { .. } if types::is_pointer(context, ty) => {
            let extent = Extent::Pointer(assumptions.index_width);
            return (!assumptions.memory_as_events).then_some(Layout {
                element: Element::Opaque,
                extent,
            });
        }
        TypeKind::Dialect { .. } => match types::as_array(context, ty) {
            Some((length, element)) => repeated(length, element)?,
            None => types::as_struct(context, ty)?.0,
        },
        &TypeKind::Vector { element, .. } if types::is_pointer(context, element) => {
            repeated(context.element_count(ty)?, element)?
        }
        _ => return None,
    };
    let (mut layouts, mut lanes) = (Vec::new(), 0);
    for run in fields.chunk_by(Type::eq) {
        let field = program.layout(run[0], assumptions).ok()?;
        // An empty field counts too, or else nested arrays of them could be of any size.
        lanes += run.len() * field.lanes().count().max(1);
        if lanes > 4 * MAX_LANES || field.extent == Extent::Fields(&[]) && run.len() > 1 {
            return None;
        }
        layouts.extend(run.iter().map(|_| field));
    }
    Some(Layout::of_fields(&layouts))
}

fn verify_part(module: &Module, op: Op, part: Type) -> Result<(), String> {
    let (context, whole) = (module.context(), module.value_type(module.operand(op, 0)));
    let found = types::part(context, whole, &integers(module, op, &POSITION));
    require(
        found == Some(part),
        "needs a position at which its container has a value of that type",
    )
}

/// The lanes of the container that the op's position names.
fn place(step: &Step<'_>) -> Result<Range<usize>, Unsupported> {
    let (mut layout, mut start) = (step.operand_layout(0)?, 0);
    for index in integers(step.module(), step.op(), &POSITION) {
        let Extent::Fields(fields) = layout.extent else {
            return Err(Unsupported::no_model("takes apart a value with no model"));
        };
        start += fields[..index as usize]
            .iter()
            .map(|field| field.lanes().count())
            .sum::<usize>();
        layout = fields[index as usize];
    }
    Ok(start..start + layout.lanes().count())
}

fn extract(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    meaning::result(
        step.operand(0).lanes()[place(step)?]
            .iter()
            .copied()
            .collect::<Datum>(),
    )
}

fn insert(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let mut lanes = step.operand(0).lanes().to_vec();
    lanes[place(step)?].copy_from_slice(step.operand(1).lanes());
    meaning::result(lanes.into_iter().collect::<Datum>())
}

/// The flow of an op whose result is a struct of a value like its operands and one of `second`s.
/// `pair` gives an element of each from those of the operands.
fn paired(
    step: &mut Step<'_>,
    second: Type,
    pair: impl Fn(&mut Step<'_>, &[Lane]) -> [Lane; 2],
) -> Result<Flow, Unsupported> {
    let (context, ty) = (step.context(), step.operand_type(0));
    let fields = types::as_struct(context, step.result_type(0)).map(|(fields, _)| fields);
    let has_lanes = step.operand_layout(0)?.is_exact()
        && matches!(step.result_layout(0)?.extent, Extent::Fields(_));
    if !has_lanes || fields != Some(vec![ty, context.with_element_type(ty, second)]) {
        return Ok(Flow::Event);
    }
    let (firsts, seconds): (Vec<Lane>, Vec<Lane>) = (0..step.operand(0).lanes().len())
        .map(|element| {
            let lanes: Vec<Lane> = step
                .operands()
                .iter()
                .map(|operand| operand.lanes()[element])
                .collect();
            pair(step, &lanes).into()
        })
        .unzip();
    meaning::result(firsts.into_iter().chain(seconds).collect::<Datum>())
}

fn checked(step: &mut Step<'_>, operation: Wrapping, signed: bool) -> Result<Flow, Unsupported> {
    paired(step, Type::I1, |step, lanes| {
        let (lhs, rhs) = (lanes[0].bits, lanes[1].bits);
        let bits = [
            operation.bits(step, lhs, rhs),
            operation.overflows(step, signed, lhs, rhs),
        ];
        bits.map(|bits| Lane::defined(bits).tainted_by(step, lanes))
    })
}

fn sine_and_cosine(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let mut operation = meaning::FloatOp::of(step)?;
    operation.to = Some(operation.from);
    paired(
        step,
        step.context().element_type(step.operand_type(0)),
        |step, lanes| {
            [(0, crate::math::SIN), (1, crate::math::COS)].map(|(stage, function)| {
                meaning::FloatOp { stage, ..operation }.transcendental(
                    step,
                    Some(function),
                    lanes,
                    None,
                )
            })
        },
    )
}
