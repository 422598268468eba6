//! Reads the custom forms that releases 16 to 22 and LLVM's main branch print. They differ in where
//! the attributes stand, so one lenient reader serves them all.

use foldcheck_ir::{
    Attribute, OPERAND_SEGMENT_SIZES, OpParser, OpState, Operands, ParseResult, Syntax, Type, Types,
};
use foldcheck_numbers::Bits;

use super::flags::keyword_attr;
use super::types;
use crate::cf;

/// In the static indices of `llvm.getelementptr`, this stands for the next operand.
pub(super) const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// `%a, %b : T`, giving a `T`. Like all the forms of [`plain`], it may have a function type instead.
pub(super) const SAME_TYPE: Syntax = Syntax::ReadOnly(|parser, state| plain(parser, state, &[0], &[0]));
/// `%a : T to U`.
pub(super) const CAST: Syntax = Syntax::ReadOnly(|parser, state| plain(parser, state, &[0], &[1]));
/// `%a, %b : T, U`, giving a `U`. Any further operand is one too.
pub(super) const SECOND_TYPE: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[1]));
/// `%a, %b : T, U`, with no result.
pub(super) const NO_RESULT: Syntax = Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[]));
/// `%value, %address, %mask : V, M into P`.
pub(super) const MASKED_STORE: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 2, 1], &[]));
/// `%base, %n : T, U to V`.
pub(super) const LANE_MASK: Syntax = Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[2]));

pub(super) const COMPARE: Syntax = Syntax::ReadOnly(compare);
pub(super) const CONSTANT: Syntax = Syntax::ReadOnly(constant);
pub(super) const ADDRESS_OF: Syntax = Syntax::ReadOnly(address_of);
pub(super) const RETURN: Syntax = Syntax::ReadOnly(leave);
pub(super) const CALL: Syntax = Syntax::ReadOnly(call);
pub(super) const COND_BR: Syntax = Syntax::ReadOnly(conditional_branch);
pub(super) const BR: Syntax = Syntax::ReadOnly(branch);
pub(super) const SWITCH: Syntax = Syntax::ReadOnly(switch);
pub(super) const FUNC: Syntax = Syntax::ReadOnly(function);
pub(super) const GLOBAL: Syntax = Syntax::ReadOnly(global);
pub(super) const FIELD: Syntax = Syntax::ReadOnly(field);
pub(super) const ELEMENT: Syntax = Syntax::ReadOnly(element);
pub(super) const SHUFFLE: Syntax = Syntax::ReadOnly(shuffle);
pub(super) const SUBVECTOR: Syntax = Syntax::ReadOnly(subvector);
pub(super) const ASSUME: Syntax = Syntax::ReadOnly(assume);
pub(super) const ALLOCA: Syntax = Syntax::ReadOnly(alloca);
pub(super) const GEP: Syntax = Syntax::ReadOnly(element_pointer);
pub(super) const LOAD: Syntax = Syntax::ReadOnly(load);
pub(super) const STORE: Syntax = Syntax::ReadOnly(store);
pub(super) const EXCHANGE: Syntax = Syntax::ReadOnly(exchange);
pub(super) const MARKER: Syntax = Syntax::ReadOnly(marker);

const LINKAGES: [&str; 11] = [
    "private", "internal", "available_externally", "linkonce", "weak", "common", "appending",
    "extern_weak", "linkonce_odr", "weak_odr", "external",
];

fn modifiers(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let def = parser.context().op_def(state.kind).expect("the op is registered");
    parser.modifiers(def, state)
}

/// The operands, perhaps in parentheses, with the keywords before them and the attributes after.
fn operands(parser: &mut OpParser, state: &mut OpState) -> ParseResult<Operands> {
    modifiers(parser, state)?;
    let operands = match parser.peek("(") {
        true => parser.enclosed_operands("(", ")")?,
        false => parser.operands()?,
    };
    attributes(parser, state)?;
    Ok(operands)
}

/// Keywords, then any of `, name(value)`, `<name = value>` and `{name = value}`.
fn attributes(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let named = |parser: &mut OpParser, state: &mut OpState| {
        let name = parser.keyword()?;
        let value = match parser.peek("(") {
            true => parser.enclosed("(", ")", OpParser::attribute)?,
            false => parser.after("=", OpParser::attribute)?.unwrap_or(Attribute::UNIT),
        };
        parser.add_attribute(state, name, value)
    };
    parser.eat("atomic");
    if parser.peek("syncscope") {
        named(parser, state)?;
    }
    modifiers(parser, state)?;
    while parser.eat(",") {
        named(parser, state)?;
    }
    if parser.peek("<") {
        parser.list("<", ">", |parser| named(parser, state))?;
    }
    parser.attr_dict(state)
}

/// `: T, U to V`, with any of the words that LLVM's ops put between types.
fn written_types(parser: &mut OpParser) -> ParseResult<Types> {
    parser.expect(":")?;
    types_after_colon(parser)
}

fn types_after_colon(parser: &mut OpParser) -> ParseResult<Types> {
    let mut types = Types::from_elem(parser.ty()?, 1);
    while [",", "->", "to", "into", "from"].into_iter().any(|word| parser.eat(word)) {
        types.push(parser.ty()?);
    }
    Ok(types)
}

/// The `N` types that end an op.
fn exactly<const N: usize>(parser: &mut OpParser) -> ParseResult<[Type; N]> {
    let (start, types) = (parser.position(), written_types(parser)?);
    (*types).try_into().map_err(|_| parser.error_at(start, format!("expected {N} types")))
}

fn function_type(parser: &mut OpParser, state: &mut OpState, operands: &Operands) -> ParseResult<()> {
    let (inputs, results) = parser.signature()?;
    state.operands.extend(parser.resolve_all(operands, &inputs)?);
    state.result_types = results;
    Ok(())
}

/// The lists say which of the written types each operand and each result has. Further operands have
/// the type of the last.
fn plain(parser: &mut OpParser, state: &mut OpState, inputs: &[usize], results: &[usize]) -> ParseResult<()> {
    let operands = operands(parser, state)?;
    if operands.is_empty() && results.is_empty() {
        return Ok(());
    }
    let start = parser.position();
    parser.expect(":")?;
    if parser.peek("(") {
        return function_type(parser, state, &operands);
    }
    let types = types_after_colon(parser)?;
    let pick = |index: &usize| types.get(*index).copied();
    let last = inputs.iter().rev().take(1).cycle();
    let inputs: Option<Types> = inputs.iter().chain(last).take(operands.len()).map(pick).collect();
    let (Some(inputs), Some(results)) = (inputs, results.iter().map(pick).collect()) else {
        return Err(parser.error_at(start, "a type is missing"));
    };
    (state.operands, state.result_types) = (parser.resolve_all(&operands, &inputs)?, results);
    Ok(())
}

fn compare(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, start, word) = (parser.context(), parser.position(), parser.string()?);
    let property = context.op_def(state.kind).expect("the op is registered").properties[0];
    let cases = property.enum_def().expect("a predicate is an enum");
    let value = cases.value_of(String::from_utf8_lossy(&word).trim_start_matches('_'));
    let value = value.ok_or_else(|| parser.error_at(start, "this is not a predicate"))?;
    parser.add_attribute(state, property.name, context.enum_attr(cases, value))?;
    plain(parser, state, &[0], &[0])?;
    for ty in &mut state.result_types {
        *ty = context.with_element_type(*ty, Type::I1);
    }
    Ok(())
}

fn constant(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let value = parser.enclosed("(", ")", OpParser::attribute)?;
    parser.add_attribute(state, "value", value)?;
    plain(parser, state, &[], &[0])
}

fn symbol(parser: &mut OpParser, state: &mut OpState, property: &str) -> ParseResult<()> {
    let name = parser.symbol_name()?;
    parser.add_attribute(state, property, parser.context().symbol_ref_attr(&name))
}

fn address_of(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    symbol(parser, state, "global_name")?;
    plain(parser, state, &[], &[0])
}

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
    let ty = match values.first().and_then(|&value| types::of_string(context, value)) {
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
    function_type(parser, state, &arguments)
}

fn branch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    cf::parse_destination(parser, state)?;
    attributes(parser, state)
}

fn conditional_branch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::I1)?;
    if parser.eat("weights") {
        let weights: Vec<_> = parser.enclosed("(", ")", |it| it.list_of("[", "]", OpParser::integer))?;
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
    let width = context.int_width(ty).ok_or_else(|| parser.error_at(start, "expected an integer type"))?;
    state.operands.push(parser.resolve(flag, ty)?);
    parser.expect(",")?;
    let (mut values, mut sizes): (Vec<Bits>, _) = (Vec::new(), vec![cf::parse_destination(parser, state)?]);
    parser.list("[", "]", |parser| {
        values.push(parser.number_of_type(context.int_type(width.max(64)))?.resize_signed(width));
        parser.expect(":")?;
        sizes.push(cf::parse_destination(parser, state)?);
        Ok(())
    })?;
    state.attributes.extend(cf::layout_attributes(context, ty, values, &sizes));
    attributes(parser, state)
}

/// An op that inserts writes the part first, though the whole is its first operand.
fn extract_or_insert(parser: &mut OpParser, state: &mut OpState, mut operands: Operands, whole: Type, part: Type) -> ParseResult<()> {
    operands.reverse();
    let inserts = operands.len() > 1;
    state.operands = parser.resolve_all(&operands, &[whole, part][..1 + usize::from(inserts)])?;
    state.result_types.push(if inserts { whole } else { part });
    Ok(())
}

/// `%aggregate[0, 1] : T`, perhaps after `%value,`.
fn field(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (operands, start) = (parser.operands()?, parser.position());
    let position: Vec<_> = parser.list_of("[", "]", OpParser::integer)?;
    parser.add_integers(state, "position", Type::I64, &position)?;
    attributes(parser, state)?;
    let whole = parser.colon_type()?;
    let part = types::part(parser.context(), whole, &position);
    let part = part.ok_or_else(|| parser.error_at(start, "the type has no such field"))?;
    extract_or_insert(parser, state, operands, whole, part)
}

/// `%vector[%index : T] : V`, perhaps after `%value,`.
fn element(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    let index = parser.enclosed("[", "]", OpParser::typed_operands)?;
    attributes(parser, state)?;
    let whole = parser.colon_type()?;
    let part = parser.context().element_type(whole);
    extract_or_insert(parser, state, operands, whole, part)?;
    state.operands.extend(index);
    Ok(())
}

/// `%vector[0] : PART from WHOLE`, or `%part, %vector[0] : PART into WHOLE`.
fn subvector(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    let position = parser.enclosed("[", "]", OpParser::attribute)?;
    parser.add_attribute(state, "pos", position)?;
    attributes(parser, state)?;
    let [part, whole] = exactly(parser)?;
    extract_or_insert(parser, state, operands, whole, part)
}

fn shuffle(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (operands, start) = (parser.operands()?, parser.position());
    let mask: Vec<_> = parser.list_of("[", "]", OpParser::integer)?;
    parser.add_integers(state, "mask", Type::I32, &mask)?;
    attributes(parser, state)?;
    let source = parser.colon_type()?;
    state.operands = parser.resolve_all(&operands, &[source; 2])?;
    let ty = types::with_length(parser.context(), source, mask.len() as i64);
    state.result_types.push(ty.ok_or_else(|| parser.error_at(start, "expected a mask and a vector"))?);
    Ok(())
}

/// `%condition ["align"(%p, %n : T, U)] : i1`.
fn assume(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::I1)?;
    let (context, mut tags, mut sizes) = (parser.context(), Vec::new(), Vec::new());
    if parser.peek("[") {
        parser.list("[", "]", |parser| {
            tags.push(context.string_attr(parser.string()?));
            let values = parser.enclosed("(", ")", OpParser::typed_operands)?;
            sizes.push(values.len() as i64);
            state.operands.extend(values);
            Ok(())
        })?;
        parser.add_attribute(state, "op_bundle_tags", context.array_attr(&tags))?;
    }
    parser.add_integers(state, "op_bundle_sizes", Type::I32, &sizes)?;
    parser.expect(":")?;
    parser.expect("i1")?;
    parser.attr_dict(state)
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
        flags |= parser.enum_value(&super::flags::POINTER_FLAGS)?;
        parser.eat("|");
    }
    parser.add_attribute(state, "noWrapFlags", context.i64_attr(Type::I32, flags as i64))?;
    let mut operands = parser.operands()?;
    let indices: Vec<_> = parser.list_of("[", "]", |parser| match parser.at_operand() {
        true => parser.operand().map(|index| operands.push(index)).map(|()| DYNAMIC_INDEX),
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
        [pointer] if let Some(value) = types::pointee(parser.context(), pointer) => Ok([pointer, value]),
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
