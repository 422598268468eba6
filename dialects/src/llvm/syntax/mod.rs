//! Reads the custom forms that releases 16 to 22 and LLVM's main branch print. They differ in where
//! the attributes stand, so one lenient reader serves them all.

mod memory;
mod symbols;

use foldcheck_ir::{Attribute, OpParser, OpState, Operands, ParseResult, Syntax, Type, Types};

use super::types;

pub(super) use memory::{ALLOCA, EXCHANGE, GEP, LOAD, MARKER, STORE};
pub(super) use symbols::{ADDRESS_OF, BR, CALL, COND_BR, FUNC, GLOBAL, RETURN, SWITCH};

/// In the static indices of `llvm.getelementptr`, this stands for the next operand.
pub(super) const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// `%a, %b : T`, giving a `T`. Like all the forms of [`plain`], it may have a function type instead.
pub(super) const SAME_TYPE: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0], &[0]));
/// `%a : T to U`.
pub(super) const CAST: Syntax = Syntax::ReadOnly(|parser, state| plain(parser, state, &[0], &[1]));
/// `%a, %b : T, U`, giving a `U`. Any further operand is one too.
pub(super) const SECOND_TYPE: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[1]));
/// `%a, %b : T, U`, with no result.
pub(super) const NO_RESULT: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[]));
/// `%value, %address, %mask : V, M into P`.
pub(super) const MASKED_STORE: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 2, 1], &[]));
/// `%base, %n : T, U to V`.
pub(super) const LANE_MASK: Syntax =
    Syntax::ReadOnly(|parser, state| plain(parser, state, &[0, 1], &[2]));

pub(super) const COMPARE: Syntax = Syntax::ReadOnly(compare);
pub(super) const CONSTANT: Syntax = Syntax::ReadOnly(constant);
pub(super) const FIELD: Syntax = Syntax::ReadOnly(field);
pub(super) const ELEMENT: Syntax = Syntax::ReadOnly(element);
pub(super) const SHUFFLE: Syntax = Syntax::ReadOnly(shuffle);
pub(super) const SUBVECTOR: Syntax = Syntax::ReadOnly(subvector);
pub(super) const ASSUME: Syntax = Syntax::ReadOnly(assume);

fn modifiers(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let def = parser
        .context()
        .op_def(state.kind)
        .expect("the op is registered");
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
            false => parser
                .after("=", OpParser::attribute)?
                .unwrap_or(Attribute::UNIT),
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
    while [",", "->", "to", "into", "from"]
        .into_iter()
        .any(|word| parser.eat(word))
    {
        types.push(parser.ty()?);
    }
    Ok(types)
}

/// The `N` types that end an op.
fn exactly<const N: usize>(parser: &mut OpParser) -> ParseResult<[Type; N]> {
    let (start, types) = (parser.position(), written_types(parser)?);
    (*types)
        .try_into()
        .map_err(|_| parser.error_at(start, format!("expected {N} types")))
}

fn function_type(
    parser: &mut OpParser,
    state: &mut OpState,
    operands: &Operands,
) -> ParseResult<()> {
    let (inputs, results) = parser.signature()?;
    state
        .operands
        .extend(parser.resolve_all(operands, &inputs)?);
    state.result_types = results;
    Ok(())
}

/// The lists say which of the written types each operand and each result has. Further operands have
/// the type of the last.
fn plain(
    parser: &mut OpParser,
    state: &mut OpState,
    inputs: &[usize],
    results: &[usize],
) -> ParseResult<()> {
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
    let inputs: Option<Types> = inputs
        .iter()
        .chain(last)
        .take(operands.len())
        .map(pick)
        .collect();
    let (Some(inputs), Some(results)) = (inputs, results.iter().map(pick).collect()) else {
        return Err(parser.error_at(start, "a type is missing"));
    };
    (state.operands, state.result_types) = (parser.resolve_all(&operands, &inputs)?, results);
    Ok(())
}

fn compare(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, start, word) = (parser.context(), parser.position(), parser.string()?);
    let property = context
        .op_def(state.kind)
        .expect("the op is registered")
        .properties[0];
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

/// An op that inserts writes the part first, though the whole is its first operand.
fn extract_or_insert(
    parser: &mut OpParser,
    state: &mut OpState,
    mut operands: Operands,
    whole: Type,
    part: Type,
) -> ParseResult<()> {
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
    state
        .result_types
        .push(ty.ok_or_else(|| parser.error_at(start, "expected a mask and a vector"))?);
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
