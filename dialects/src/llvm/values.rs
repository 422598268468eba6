//! Constants, and the ops that pass on a value of any type.

use foldcheck_ir::TypeConstraint::{Any, BoolLike};
use foldcheck_ir::{
    AttrConstraint, Attribute, Context, OpDef, PropertyDef, Slot, Trait, Type, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Datum, Element, Extent, Flow, Lane, Layout, Meaning, OpenPoint, Step, Unsupported,
};

use super::flags::FAST_MATH;
use super::{globals, idioms, pointers, pure, syntax, types};
use crate::{Ops, arith, meaning};

const VALUE: PropertyDef = PropertyDef::required("value", AttrConstraint::Any);

const fn nullary(name: &'static str) -> OpDef {
    pure(OpDef::new(name)).result(ValueDef::single("res", Any))
}

/// It is not `ConstantLike`, which would let folds read an attribute of another type as its value.
const CONSTANT: OpDef = nullary("llvm.mlir.constant")
    .property(VALUE)
    .syntax(syntax::CONSTANT);

const SELECT: OpDef = OpDef::new("llvm.select")
    .operand(ValueDef::single("condition", BoolLike))
    .operand(ValueDef::single("trueValue", Any))
    .operand(ValueDef::single("falseValue", Any).same_as(Slot::Operand(1)))
    .result(ValueDef::single("res", Any).same_as(Slot::Operand(1)))
    .property(FAST_MATH)
    .traits(&[Trait::Pure, Trait::Elementwise])
    .syntax(syntax::SECOND_TYPE);

const FREEZE: OpDef = pure(OpDef::unary("llvm.freeze", Any));

pub(super) const OPS: Ops = &[
    (&CONSTANT, Meaning::new(constant)),
    (&nullary("llvm.mlir.poison"), Meaning::new(poison)),
    (&nullary("llvm.mlir.undef"), Meaning::new(undefined)),
    (&nullary("llvm.mlir.zero"), Meaning::new(zero)),
    (&nullary("llvm.mlir.null"), Meaning::new(zero)),
    (&SELECT, Meaning::new(select)),
    (&FREEZE, Meaning::new(freeze)),
    (&pointers::cast("llvm.bitcast"), Meaning::new(bitcast)),
];

fn constant(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let value = step.property(&VALUE).expect("a required property");
    let (context, layout) = (step.context(), step.result_layout(0)?);
    // A splat may be written with another shape than it has.
    if let Extent::Rule(_) = layout.extent
        && let Some(numbers) = globals::numbers(context, value, layout.element)
        && (numbers.len() == 1
            || context.element_count(step.result_type(0)) == Some(numbers.len() as u64))
    {
        return meaning::result(step.from_constants(step.result_type(0), numbers.into())?);
    }
    let mut lanes = Vec::new();
    match push_constant(step, value, layout, &mut lanes) {
        Some(()) => meaning::result(lanes.into_iter().collect::<Datum>()),
        None => Ok(Flow::Event),
    }
}

fn push_constant(
    step: &mut Step<'_>,
    value: Attribute,
    layout: Layout,
    lanes: &mut Vec<Lane>,
) -> Option<()> {
    let context = step.context();
    if let (Some(parts), Extent::Fields(fields)) = (context.as_array(value), layout.extent) {
        (parts.len() == fields.len()).then_some(())?;
        return parts
            .iter()
            .zip(fields)
            .try_for_each(|(&part, &field)| push_constant(step, part, field, lanes));
    }
    let (element, count) = (layout.lanes().next()?, layout.lanes().count());
    let numbers = globals::numbers(context, value, element)?;
    let fits = layout.is_plain()
        && layout.lanes().all(|other| other == element)
        && [1, count].contains(&numbers.len());
    let numbers = numbers.iter().cycle().take(count);
    fits.then(|| lanes.extend(numbers.map(|bits| Lane::defined(step.constant(bits.clone())))))
}

/// Whether it is clear what the numbers of `value` stand for as `element`s. A small float is lowered
/// to the integer of its bits, and an index to an integer of any width.
pub(super) fn is_read_as(context: &Context, value: Attribute, element: Element) -> bool {
    let Some(ty) = context.attr_type(value).map(|ty| context.element_type(ty)) else {
        return false;
    };
    let own = context.storage_width(ty);
    match element {
        Element::Float(format) => context.float_format(ty) == Some(format),
        Element::Integer(width) if ty == Type::INDEX || own == Some(width) => true,
        // Whether it is extended with zeros or with its sign then makes no difference.
        Element::Integer(_) => context
            .as_int(value)
            .is_some_and(|number| !number.is_negative()),
        _ => false,
    }
}

/// The flow of an op that gives what `element` makes of a width, in every element. A pointer is null,
/// or else poison.
fn filled(
    step: &mut Step<'_>,
    element: fn(&mut Step<'_>, u32) -> Lane,
    is_null: bool,
) -> Result<Flow, Unsupported> {
    let (mut pending, mut lanes) = (vec![step.result_layout(0)?], Vec::new());
    if let Layout {
        extent: Extent::Rule(_),
        element: scalar,
    } = pending[0]
    {
        let (ty, sizes) = (step.result_type(0), step.static_sizes(step.result_type(0))?);
        return meaning::result(
            step.tabulate(ty, &sizes, move |step, _| Ok(element(step, scalar.width())))?,
        );
    }
    while let Some(layout) = pending.pop() {
        match layout.extent {
            Extent::Fields(fields) => pending.extend(fields.iter().rev()),
            Extent::Pointer(_) if is_null => lanes.extend(pointers::null(step).to_datum().lanes()),
            _ if layout.is_exact() && layout.element != Element::Opaque => {
                lanes.extend(layout.lanes().map(|lane| element(step, lane.width())));
            }
            Extent::Pointer(_) | Extent::Scalar if !is_null => {
                lanes.extend(layout.poison(step).lanes())
            }
            _ => return Ok(Flow::Event),
        }
    }
    meaning::result(lanes.into_iter().collect::<Datum>())
}

fn poison(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    filled(step, |step, width| Lane::poison(step, width), false)
}

fn undefined(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    filled(step, uninitialised, false)
}

fn zero(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let module = step.module();
    let space = types::address_space(step.context(), step.result_type(0));
    // Only in address space 0 is there nothing at address 0.
    if space.is_some_and(|space| space != 0)
        && !idioms::serves_only_sizes(module, module.result(step.op(), 0))
    {
        return Ok(Flow::Event);
    }
    filled(step, |step, width| Lane::defined(step.int(width, 0)), true)
}

/// Poison, or in the other reading of O18 any value.
pub(super) fn uninitialised(step: &mut Step<'_>, width: u32) -> Lane {
    match step.takes_alternative(OpenPoint::FixedUninitialised) {
        true => Lane::defined(step.choose(width, Term::FALSE)),
        false => Lane::poison(step, width),
    }
}

fn select(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    match step.flags(&FAST_MATH) {
        0 => arith::select(step),
        _ => Ok(Flow::Event),
    }
}

fn freeze(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let frozen = |step: &mut Step<'_>, lane: Lane| {
        let width = step.width(lane.bits);
        let any = step.choose(width, lane.bits);
        Lane::defined(step.ite(lane.poison, any, lane.bits))
    };
    let layout = step.result_layout(0)?;
    match layout.extent {
        Extent::Fields(_) if layout.is_plain() => meaning::result(
            step.operand(0)
                .lanes()
                .iter()
                .map(|&lane| frozen(step, lane))
                .collect::<Datum>(),
        ),
        _ => step.lanewise(|step, [lane]| [frozen(step, lane)]),
    }
}

/// Element 0 is in the lowest bits, as on a little-endian target.
fn bitcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (from, to) = (step.operand_layout(0)?, step.result_layout(0)?);
    let is_number = |element| matches!(element, Element::Integer(1..) | Element::Float(_));
    if !is_number(from.element) || !is_number(to.element) {
        return pointers::same_pointer(step);
    }
    let (old, new) = (from.element.width(), to.element.width());
    if from.extent == to.extent && old == new {
        return meaning::unary(step, |_, bits| bits);
    }
    let is_little_endian =
        super::data_layout::DataLayout::around(step.module(), step.op()).is_some();
    if !from.is_exact() || !to.is_exact() || from.bits() != to.bits() || !is_little_endian {
        return Ok(Flow::Event);
    }
    let sources = step.operand(0).lanes();
    let lane = |position: u32| {
        let (start, end) = (position * new, (position + 1) * new);
        let (first, last) = (start / old, (end - 1) / old);
        let mut bits = step.int(0, 0);
        for source in first..=last {
            let (low, high) = (start.max(source * old), end.min((source + 1) * old));
            let part = step.extract(
                sources[source as usize].bits,
                low - source * old,
                high - low,
            );
            bits = step.concat(part, bits);
        }
        Lane::defined(bits).tainted_by(step, &sources[first as usize..=last as usize])
    };
    meaning::result((0..to.elements() as u32).map(lane).collect::<Datum>())
}
