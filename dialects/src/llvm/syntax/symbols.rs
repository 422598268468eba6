//! The custom forms of functions, globals, calls and branches.

use foldcheck_ir::{
    Attribute, OPERAND_SEGMENT_SIZES, OpParser, OpState, ParseResult, Syntax, Type,
};
use foldcheck_numbers::Bits;

use super::{attributes, plain};
use crate::cf;
use crate::llvm::flags::keyword_attr;
use crate::llvm::types;

pub(in crate::llvm) const ADDRESS_OF: Syntax = Syntax::ReadOnly(address_of);
pub(in crate::llvm) const BR: Syntax = Syntax::ReadOnly(branch);
pub(in crate::llvm) const CALL: Syntax = Syntax::ReadOnly(call);
pub(in crate::llvm) const COND_BR: Syntax = Syntax::ReadOnly(conditional_branch);
pub(in crate::llvm) const FUNC: Syntax = Syntax::ReadOnly(function);
pub(in crate::llvm) const GLOBAL: Syntax = Syntax::ReadOnly(global);
pub(in crate::llvm) const RETURN: Syntax = Syntax::ReadOnly(leave);
pub(in crate::llvm) const SWITCH: Syntax = Syntax::ReadOnly(switch);

const LINKAGES: [&str; 11] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "weak",
    "common",
    "appending",
    "extern_weak",
    "linkonce_odr",
    "weak_odr",
    "external",
];

fn symbol(parser: &mut OpParser, state: &mut OpState, property: &str) -> ParseResult<()> {
    let name = parser.symbol_name()?;
    parser.add_attribute(state, property, parser.context().symbol_ref_attr(&name))
}

fn address_of(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    symbol(parser, state, "global_name")?;
    plain(parser, state, &[], &[0])
}

fn leave(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.attr_dict(state)?;
    state.operands = parser.typed_operands()?;
    Ok(())
}

/// The keywords that stand before the name of a symbol, or of a callee.
fn symbol_keywords(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let context = parser.context();
    let number = |value| context.i64_attr(Type::I64, value);
    while !parser.peek("@") && !parser.at_operand() {
        let (start, word) = (parser.position(), parser.keyword()?);
        let wrapped = |mnemonic| keyword_attr(context, &format!("{mnemonic}<{word}>"));
        let (name, value) = match word {
            _ if LINKAGES.contains(&word) => ("linkage", wrapped("linkage")),
            "hidden" => ("visibility_", number(1)),
            "protected" => ("visibility_", number(2)),
            "local_unnamed_addr" => ("unnamed_addr", number(1)),
            "unnamed_addr" => ("unnamed_addr", number(2)),
            "thread_local" => ("thread_local_", Attribute::UNIT),
            "constant" => ("constant", Attribute::UNIT),
            "tail" | "musttail" | "notail" => ("TailCallKind", wrapped("tailcallkind")),
            _ if word.contains("cc") => ("CConv", wrapped("cconv")),
            _ => return Err(parser.error_at(start, format!("`{word}` is not known here"))),
        };
        parser.add_attribute(state, name, value)?;
    }
    Ok(())
}

fn function(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    symbol_keywords(parser, state)?;
    parser.function(state, Some(types::function))
}

fn global(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let context = parser.context();
    symbol_keywords(parser, state)?;
    let name = parser.symbol_name()?;
    parser.add_attribute(state, "sym_name", context.string_attr(&*name))?;
    let values: Vec<_> = parser.list_of("(", ")", OpParser::attribute)?;
    for &value in &values {
        parser.add_attribute(state, "value", value)?;
    }
    attributes(parser, state)?;
    let ty = match values
        .first()
        .and_then(|&value| types::of_string(context, value))
    {
        Some(ty) if !parser.peek(":") => ty,
        _ => parser.colon_type()?,
    };
    parser.add_attribute(state, "global_type", context.type_attr(ty))?;
    let region = match parser.peek("{") && !parser.peek("{-#") {
        true => parser.region(&[])?,
        false => parser.module().create_region(),
    };
    state.regions.push(region);
    Ok(())
}

fn call(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    symbol_keywords(parser, state)?;
    let target = parser.at_operand().then(|| parser.operand()).transpose()?;
    if target.is_none() {
        symbol(parser, state, "callee")?;
    }
    let arguments = parser.enclosed_operands("(", ")")?;
    if parser.eat("vararg") {
        let ty = parser.enclosed("(", ")", OpParser::attribute)?;
        parser.add_attribute(state, "var_callee_type", ty)?;
    }
    attributes(parser, state)?;
    parser.expect(":")?;
    if let Some(target) = target {
        let ty = parser.ty()?;
        state.operands.push(parser.resolve(target, ty)?);
        parser.expect(",")?;
    }
    let inputs = parser.call_signature(state)?;
    state
        .operands
        .extend(parser.resolve_all(&arguments, &inputs)?);
    Ok(())
}

fn branch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    cf::parse_destination(parser, state)?;
    attributes(parser, state)
}

fn conditional_branch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::I1)?;
    if parser.eat("weights") {
        let weights: Vec<_> =
            parser.enclosed("(", ")", |it| it.list_of("[", "]", OpParser::integer))?;
        parser.add_integers(state, "branch_weights", Type::I32, &weights)?;
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        parser.expect(",")?;
        *size = cf::parse_destination(parser, state)?;
    }
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
    attributes(parser, state)
}

fn switch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, flag) = (parser.context(), parser.operand()?);
    let (start, ty) = (parser.position(), parser.colon_type()?);
    let width = context
        .int_width(ty)
        .ok_or_else(|| parser.error_at(start, "expected an integer type"))?;
    state.operands.push(parser.resolve(flag, ty)?);
    parser.expect(",")?;
    let (mut values, mut sizes): (Vec<Bits>, _) =
        (Vec::new(), vec![cf::parse_destination(parser, state)?]);
    parser.list("[", "]", |parser| {
        values.push(
            parser
                .number_of_type(context.int_type(width.max(64)))?
                .resize_signed(width),
        );
        parser.expect(":")?;
        sizes.push(cf::parse_destination(parser, state)?);
        Ok(())
    })?;
    state
        .attributes
        .extend(cf::layout_attributes(context, ty, values, &sizes));
    attributes(parser, state)
}
