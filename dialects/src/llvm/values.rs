//! Constants, and the ops that pass on a value of any type.

use foldcheck_ir::TypeConstraint::{Any, BoolLike};
use foldcheck_ir::{AttrConstraint, Attribute, Context, OpDef, PropertyDef, Slot, Trait, ValueDef};

use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::flags::FAST_MATH;
use super::syntax;
use crate::{Ops, arith, meaning};

const VALUE: PropertyDef = PropertyDef::required("value", AttrConstraint::Any);

/// It is not `ConstantLike`, which would let folds read an attribute of another type as its value.
const fn nullary(name: &'static str) -> OpDef {
    OpDef::new(name)
        .result(ValueDef::single("res", Any))
        .traits(&[Trait::Pure]).syntax(syntax::SAME_TYPE)
}

pub(super) const CONSTANT: OpDef = nullary("llvm.mlir.constant").property(VALUE).syntax(syntax::CONSTANT);

const SELECT: OpDef = OpDef::new("llvm.select")
    .operand(ValueDef::single("condition", BoolLike))
    .operand(ValueDef::single("trueValue", Any))
    .operand(ValueDef::single("falseValue", Any).same_as(Slot::Operand(1)))
    .result(ValueDef::single("res", Any).same_as(Slot::Operand(1)))
    .property(FAST_MATH)
    .traits(&[Trait::Pure, Trait::Elementwise]).syntax(syntax::SECOND_TYPE);

/// It is not pure, since two of them may choose differently.
const FREEZE: OpDef = OpDef::new("llvm.freeze")
    .operand(ValueDef::single("val", Any))
    .result(ValueDef::single("res", Any).same_as(Slot::Operand(0))).syntax(syntax::SAME_TYPE);

const BITCAST: OpDef = nullary("llvm.bitcast").operand(ValueDef::single("arg", Any)).syntax(syntax::CAST);

pub(super) const OPS: Ops = &[
    (&CONSTANT, Meaning::new(constant)),
    (&nullary("llvm.mlir.poison"), Meaning::new(poison)),
    (&nullary("llvm.mlir.undef"), Meaning::new(poison)),
    (&SELECT, Meaning::new(select)),
    (&FREEZE, Meaning::new(freeze)),
    (&BITCAST, Meaning::new(bitcast)),
];

fn constant(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let value = step.property(&VALUE).expect("a required property");
    let element = step.result_layout(0)?.element;
    match is_read_as(step.context(), value, element) {
        true => meaning::constant(step, value),
        false => Ok(Flow::Event),
    }
}

/// Whether it is clear what the numbers of `value` stand for as `element`s. A small float is lowered
/// to the integer of its bits, and an index to an integer of any width.
fn is_read_as(context: &Context, value: Attribute, element: Element) -> bool {
    let Some(ty) = context.attr_type(value).map(|ty| context.element_type(ty)) else {
        return false;
    };
    match element {
        Element::Float(format) => context.float_format(ty) == Some(format),
        Element::Integer(width) => {
            ty == foldcheck_ir::Type::INDEX || context.storage_width(ty) == Some(width)
        }
        _ => false,
    }
}

fn poison(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    meaning::result(step.result_layout(0)?.poison(step))
}

fn select(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    match step.flags(&FAST_MATH) {
        0 => arith::select(step),
        _ => Ok(Flow::Event),
    }
}

fn freeze(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.lanewise(|step, [lane]: [Lane; 1]| {
        let width = step.width(lane.bits);
        let any = step.choose(width, lane.bits);
        [Lane::defined(step.ite(lane.poison, any, lane.bits))]
    })
}

fn bitcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (from, to) = (step.operand_layout(0)?, step.result_layout(0)?);
    let is_number = |element| matches!(element, Element::Integer(1..) | Element::Float(_));
    if !is_number(from.element) || !is_number(to.element) {
        return Ok(Flow::Event);
    }
    if from.extent == to.extent && from.element.width() == to.element.width() {
        return meaning::unary(step, |_, bits| bits);
    }
    Ok(Flow::Event)
}
