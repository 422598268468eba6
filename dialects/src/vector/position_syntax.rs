//! The custom forms of the ops that name a position in a vector.

use foldcheck_ir::TypeConstraint::{Any, IntegerOrIndex};
use foldcheck_ir::{
    Context, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, Slot, Syntax, Trait,
    Type, TypeRelation, ValueDef, assembly_format,
};

use super::position::POSITION;
use super::{VECTOR, dimensions, with_dimensions};
use crate::checks::require;
use crate::mixed;

const BRACKETS: [&str; 2] = ["[", "]"];

/// `%v[1, %i] : type from type`.
pub(super) const EXTRACT_SYNTAX: Syntax = Syntax::custom(parse_extract, print_extract);
/// `%x, %v [1, %i] : type into type`.
pub(super) const INSERT_SYNTAX: Syntax = Syntax::custom(parse_insert, print_insert);

/// `vector.extractelement`, which MLIR 22 no longer has.
pub(super) const EXTRACT_ELEMENT: OpDef = OpDef::new("vector.extractelement")
    .not_generated()
    .operand(ValueDef::single("vector", VECTOR))
    .operand(ValueDef::optional("position", IntegerOrIndex))
    .result(ValueDef::single("result", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_element(module, op, 0))
    .syntax(assembly_format! {
        OperandGroup(0), "[", IfOperands(&[OperandGroup(1), Token(":"), TypeOf(Operand(1))]),
        "]", AttrDict, ":", TypeOf(Operand(0)),
    });

/// `vector.insertelement`, which MLIR 22 no longer has.
pub(super) const INSERT_ELEMENT: OpDef = OpDef::new("vector.insertelement")
    .not_generated()
    .operand(ValueDef::single("source", Any).related(TypeRelation::ElementOf(Slot::Operand(1))))
    .operand(ValueDef::single("dest", VECTOR))
    .operand(ValueDef::optional("position", IntegerOrIndex))
    .result(ValueDef::single("result", VECTOR).same_as(Slot::Operand(1)))
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_element(module, op, 1))
    .syntax(assembly_format! {
        OperandGroup(0), ",", OperandGroup(1), "[",
        IfOperands(&[OperandGroup(2), Token(":"), TypeOf(Operand(2))]), "]", AttrDict, ":",
        TypeOf(Operand(1)),
    });

/// `vector` is the number of that operand, which any position follows.
fn verify_element(module: &Module, op: Op, vector: usize) -> Result<(), String> {
    let ty = module.value_type(module.operand(op, vector));
    let positions = module.operands(op).len() - vector - 1;
    require(
        dimensions(module.context(), ty).len() == positions,
        "needs a vector of rank 1 and a position, or of rank 0 and none",
    )
}

/// The type of the part of `vector` that so many indices name.
pub(super) fn part_type(context: &Context, vector: Type, indices: usize) -> Option<Type> {
    let element = context.element_type(vector);
    Some(match dimensions(context, vector).get(indices..)? {
        [] => element,
        inner => with_dimensions(context, inner, element),
    })
}

fn parse_extract(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, source) = (parser.context(), parser.operand()?);
    let indices = mixed::parse(parser, state, &POSITION, BRACKETS)?;
    let count = context
        .find_attr(&state.attributes, POSITION.name)
        .and_then(|position| context.as_int_array(position))
        .unwrap_or_default()
        .len();
    parser.attr_dict(state)?;
    let first = parser.colon_type()?;
    // MLIR 16 writes only the type of the source.
    let (part, whole) = if parser.eat("from") {
        (Some(first), parser.ty()?)
    } else {
        (part_type(context, first, count), first)
    };
    state
        .result_types
        .push(part.ok_or_else(|| parser.expected("`from`"))?);
    state.operands.push(parser.resolve(source, whole)?);
    state.operands.extend(indices);
    Ok(())
}

fn print_extract(printer: &mut OpPrinter, module: &Module, op: Op) {
    let source = module.operand(op, 0);
    mixed::print(
        printer.write(" ").operand(source),
        module,
        op,
        &POSITION,
        BRACKETS,
    );
    printer
        .attr_dict(op, &[POSITION.name])
        .write(" : ")
        .types(&module.result_types(op))
        .write(" from ")
        .types_of(&[source]);
}

fn parse_insert(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    let indices = mixed::parse(parser, state, &POSITION, BRACKETS)?;
    parser.attr_dict(state)?;
    let part = parser.colon_type()?;
    parser.expect("into")?;
    let whole = parser.ty()?;
    state.operands = parser.resolve_all(&operands, &[part, whole])?;
    state.operands.extend(indices);
    state.result_types.push(whole);
    Ok(())
}

fn print_insert(printer: &mut OpPrinter, module: &Module, op: Op) {
    let operands = &module.operands(op)[..2];
    mixed::print(
        printer.write(" ").operands(operands).write(" "),
        module,
        op,
        &POSITION,
        BRACKETS,
    );
    printer
        .attr_dict(op, &[POSITION.name])
        .write(" : ")
        .types_of(&operands[..1])
        .write(" into ")
        .types_of(&operands[1..]);
}
