//! The custom forms of the ops on pointers.

use foldcheck_ir::{OpParser, OpState, ParseResult, Syntax, Type};

use super::{DYNAMIC_INDEX, attributes, function_type, modifiers, operands, plain, written_types};
use crate::llvm::flags::POINTER_FLAGS;
use crate::llvm::types;

pub(in crate::llvm) const ALLOCA: Syntax = Syntax::ReadOnly(alloca);
pub(in crate::llvm) const EXCHANGE: Syntax = Syntax::ReadOnly(exchange);
pub(in crate::llvm) const GEP: Syntax = Syntax::ReadOnly(element_pointer);
pub(in crate::llvm) const LOAD: Syntax = Syntax::ReadOnly(load);
pub(in crate::llvm) const MARKER: Syntax = Syntax::ReadOnly(marker);
pub(in crate::llvm) const STORE: Syntax = Syntax::ReadOnly(store);

/// A number of `llvm.intr.lifetime.start` before release 22 is its size. Release 16 gives the operand
/// of `llvm.intr.stackrestore` no type.
fn marker(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.at_number() {
        let size = parser.attribute()?;
        parser.add_attribute(state, "size", size)?;
        parser.expect(",")?;
    }
    let operands = operands(parser, state)?;
    let untyped = types::pointer(parser.context(), 0, Some(Type::I8));
    let ty = parser.after(":", OpParser::ty)?.unwrap_or(untyped);
    state.operands = parser.resolve_all(&operands, &[ty])?;
    Ok(())
}

fn alloca(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    modifiers(parser, state)?;
    let count = parser.operands()?;
    parser.expect("x")?;
    let ty = parser.ty()?;
    parser.add_attribute(state, "elem_type", parser.context().type_attr(ty))?;
    attributes(parser, state)?;
    parser.expect(":")?;
    function_type(parser, state, &count)
}

fn element_pointer(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, mut flags) = (parser.context(), 0);
    while !parser.at_operand() {
        flags |= parser.enum_value(&POINTER_FLAGS)?;
        parser.eat("|");
    }
    parser.add_attribute(
        state,
        "noWrapFlags",
        context.i64_attr(Type::I32, flags as i64),
    )?;
    let mut operands = parser.operands()?;
    let indices: Vec<_> = parser.list_of("[", "]", |parser| match parser.at_operand() {
        true => parser
            .operand()
            .map(|index| operands.push(index))
            .map(|()| DYNAMIC_INDEX),
        false => parser.integer(),
    })?;
    parser.add_integers(state, "rawConstantIndices", Type::I32, &indices)?;
    attributes(parser, state)?;
    parser.expect(":")?;
    function_type(parser, state, &operands)?;
    match parser.after(",", OpParser::ty)? {
        Some(ty) => parser.add_attribute(state, "elem_type", context.type_attr(ty)),
        None => Ok(()),
    }
}

/// The types of a pointer and of what it points to, given the written ones in that order.
fn access_types(parser: &OpParser, types: &[Type]) -> ParseResult<[Type; 2]> {
    match *types {
        [pointer, value] => Ok([pointer, value]),
        [pointer] if let Some(value) = types::pointee(parser.context(), pointer) => {
            Ok([pointer, value])
        }
        _ => Err(parser.error("expected the types of a pointer and a value before this")),
    }
}

fn load(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (operands, types) = (operands(parser, state)?, written_types(parser)?);
    let [pointer, value] = access_types(parser, &types)?;
    state.operands = parser.resolve_all(&operands, &[pointer])?;
    state.result_types.push(value);
    Ok(())
}

fn store(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (operands, mut types) = (operands(parser, state)?, written_types(parser)?);
    types.reverse();
    let [pointer, value] = access_types(parser, &types)?;
    state.operands = parser.resolve_all(&operands, &[value, pointer])?;
    Ok(())
}

fn exchange(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    plain(parser, state, &[0, 1], &[1])?;
    for ty in &mut state.result_types {
        *ty = types::literal_struct(parser.context(), &[*ty, Type::I1]);
    }
    Ok(())
}
