//! The custom forms of the structured ops.

use foldcheck_ir::{
    Argument, Attribute, Context, InsertPoint, Module, OPERAND_SEGMENT_SIZES, Op, OpParser,
    OpPrinter, OpState, ParseResult, RegionStyle, Span, Syntax, Type, Types, Value,
};

use super::body_block;
use super::maps::{self, Maps, looped_shape, projection};
use super::table::{DOC, ITERATOR_KINDS, ITERATORS, KIND, LIBRARY_CALL, MAPS, Row};
use super::verify::{element_types, result_types};
use crate::checks::integers;

pub(super) const GENERIC: Syntax = Syntax::custom(parse_generic, print_generic);
/// `linalg.matmul {attributes} ins(..) outs(..) -> results`.
pub(super) const NAMED: Syntax = Syntax::custom(parse_named, print_named);
/// `linalg.reduce { arith.addf } ins(..) outs(..) dimensions = [0]`, with no result types.
pub(super) const SHORT: Syntax = Syntax::custom(parse_short, print_short);
/// `linalg.yield %a, %b {attributes} : type, type`.
pub(super) const YIELD: Syntax = Syntax::custom(parse_yield, print_yield);

fn parse_yield(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    if !operands.is_empty() {
        parser.expect(":")?;
        let types = parser.types()?;
        state.operands = parser.resolve_all(&operands, &types)?;
    }
    Ok(())
}

fn print_yield(printer: &mut OpPrinter, module: &Module, op: Op) {
    match module.operands(op) {
        [] => printer.attr_dict(op, &[]),
        values => {
            printer.write(" ").operands(values).attr_dict(op, &[]);
            printer.write(" : ").types_of(values)
        }
    };
}

fn row_of(parser: &OpParser, state: &OpState) -> &'static Row {
    Row::named(parser.context().op_name(state.kind))
}

/// `{attributes} ins(..) outs(..)`. Gives the types of all operands, and how many are inputs.
fn parse_operands(parser: &mut OpParser, state: &mut OpState) -> ParseResult<(Types, usize)> {
    if parser.peek("<") {
        parser.enclosed("<", ">", |parser| parser.dictionary(&mut state.attributes))?;
    }
    parser.attr_dict(state)?;
    let mut sizes = [0; 2];
    for (keyword, size) in ["ins", "outs"].into_iter().zip(&mut sizes) {
        if parser.eat(keyword) {
            let group = parser.enclosed("(", ")", OpParser::typed_operands)?;
            *size = group.len() as i64;
            state.operands.extend(group);
        }
    }
    if row_of(parser, state).def.has_operand_segments() {
        parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
    }
    Ok((parser.module().types_of(&state.operands), sizes[0] as usize))
}

fn print_operands(printer: &mut OpPrinter, module: &Module, op: Op) {
    let inputs = Row::of(module, op).input_count(module, op);
    let (inputs, outputs) = module.operands(op).split_at(inputs);
    for (keyword, group) in [(" ins(", inputs), (" outs(", outputs)] {
        if !group.is_empty() {
            printer.write(keyword).typed_operands(group).write(")");
        }
    }
}

fn parse_generic(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, start) = (parser.context(), parser.position());
    let dictionary = parser.attribute()?;
    let entries = context.as_dictionary(dictionary).ok_or_else(|| {
        parser.error_at(start, "expected a dictionary with the maps and iterators")
    })?;
    state.attributes.extend_from_slice(entries);
    let from_string = |&kind: &Attribute| {
        let case = (context.as_str(kind)).and_then(|name| ITERATOR_KINDS.value_of(name));
        case.map_or(kind, |case| context.enum_attr(&ITERATOR_KINDS, case))
    };
    for entry in &mut state.attributes {
        if context.ident_str(entry.name) == ITERATORS.name
            && let Some(kinds) = context.as_array(entry.value)
        {
            entry.value = context.array_attr(&Vec::from_iter(kinds.iter().map(from_string)));
        }
    }
    parse_operands(parser, state)?;
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.attr_dict(state)?;
    }
    state.regions.push(parser.region(&[])?);
    state.result_types = parser.optional_arrow_types()?;
    Ok(())
}

fn print_generic(printer: &mut OpPrinter, module: &Module, op: Op) {
    let context = module.context();
    let as_string = |&kind: &Attribute| {
        let name = (context.as_enum(kind)).and_then(|case| ITERATOR_KINDS.keyword_of(case));
        name.map_or(kind, |name| context.string_attr(name))
    };
    let kinds = module.attr_as(op, ITERATORS.name, Context::as_array);
    let kinds = Vec::from_iter(kinds.unwrap_or_default().iter().map(as_string));
    let mut entries = vec![context.named(ITERATORS.name, context.array_attr(&kinds))];
    for name in [MAPS.name, DOC.name, LIBRARY_CALL.name] {
        entries.extend(module.attr(op, name).map(|attr| context.named(name, attr)));
    }
    let mut elided = Vec::from_iter(entries.iter().map(|entry| context.ident_str(entry.name)));
    elided.push(OPERAND_SEGMENT_SIZES);
    printer.write(" ");
    printer.attribute(context.dictionary_attr(&entries));
    print_operands(printer, module, op);
    if module.attrs(op).len() > elided.len() {
        printer.write(" attrs = ").attr_dict(op, &elided);
    }
    printer
        .write(" ")
        .region(module.regions(op)[0], RegionStyle::FULL)
        .optional_arrow_types(&module.result_types(op));
}

/// The maps of a `linalg.elementwise` that gives none.
fn identity_maps(context: &Context, operands: &[Type]) -> Attribute {
    let rank = (operands.last()).map_or(0, |&output| looped_shape(context, output).len());
    maps::to_attribute(context, vec![projection(rank, 0..rank); operands.len()])
}

fn parse_named(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, row, start) = (parser.context(), row_of(parser, state), parser.position());
    let has_kind = row.def.property_named(KIND.name).is_some();
    if has_kind {
        // LLVM has since shortened `kind=#linalg.elementwise_kind<add>` to `<add>`.
        if parser.eat("kind") {
            parser.expect("=")?;
        }
        let kind = parser.bare_property(&KIND)?;
        parser.add_attribute(state, KIND.name, kind)?;
    }
    if row.maps == Maps::Given && parser.eat(MAPS.name) {
        parser.expect("=")?;
        let maps = parser.attribute()?;
        parser.add_attribute(state, MAPS.name, maps)?;
    }
    let (types, _) = parse_operands(parser, state)?;
    parser.attr_dict(state)?;
    if has_kind && context.find_attr(&state.attributes, MAPS.name).is_none() {
        parser.add_attribute(state, MAPS.name, identity_maps(context, &types))?;
    }
    state.result_types = parser.optional_arrow_types()?;
    add_implicit_body(parser, state, &types, start)
}

fn print_named(printer: &mut OpPrinter, module: &Module, op: Op) {
    let row = Row::of(module, op);
    let mut elided = vec![OPERAND_SEGMENT_SIZES];
    let mut implied_maps = None;
    if row.def.property_named(KIND.name).is_some() {
        let kind = module.property(op, &KIND).expect("a required property");
        printer.write(" kind=").attribute(kind);
        elided.push(KIND.name);
        implied_maps = Some(identity_maps(module.context(), &module.operand_types(op)));
    }
    if row.maps == Maps::Given {
        if let Some(maps) = module.attr(op, MAPS.name)
            && Some(maps) != implied_maps
        {
            printer.write(" indexing_maps = ").attribute(maps);
        }
        elided.push(MAPS.name);
    }
    print_operands(printer.attr_dict(op, &elided), module, op);
    printer.optional_arrow_types(&module.result_types(op));
}

/// The span of the ops that stand for text which was left out at `start`.
fn implicit_span(start: usize) -> Span {
    let start = start as u32;
    Span { start, end: start }
}

fn add_implicit_body(
    parser: &mut OpParser,
    state: &mut OpState,
    operands: &[Type],
    start: usize,
) -> ParseResult<()> {
    let (context, row) = (parser.context(), row_of(parser, state));
    let elements = element_types(context, operands);
    let payload = row.payload.expect("a named op");
    let Some(expression) = payload.expression(context, &elements, &state.attributes) else {
        let (name, elements) = (row.def.name, context.display_types(&elements));
        let problem = format!("`{name}` cannot take operands whose elements are ({elements})");
        return Err(parser.error_at(start, problem));
    };
    let module = parser.module();
    let region = module.create_region();
    let block = module.append_new_block(region, &elements);
    expression.fill(module, block, implicit_span(start));
    state.regions.push(region);
    Ok(())
}

/// What the one op of a body in short form takes. A reduction passes its total first.
fn short_form_operands(row: &Row, arguments: &[Value], inputs: usize) -> Vec<Value> {
    let mut operands = arguments.to_vec();
    match row.maps {
        Maps::Reduced if !operands.is_empty() => operands.rotate_right(1),
        _ => operands.truncate(inputs),
    }
    operands
}

fn parse_short(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, row, start) = (parser.context(), row_of(parser, state), parser.position());
    let mut only_op = None;
    if row.payload.is_none() && parser.eat("{") {
        let mut inner = OpState::new(context.op_kind(parser.keyword()?));
        parser.attr_dict(&mut inner)?;
        parser.expect("}")?;
        only_op = Some(inner.at(implicit_span(start)));
    }
    let (types, inputs) = parse_operands(parser, state)?;
    let outputs = types.len() - inputs;
    if outputs != if row.maps == Maps::Reduced { inputs } else { 1 } || outputs == 0 {
        let problem = format!("`{}` cannot have {outputs} outputs here", row.def.name);
        return Err(parser.error_at(start, problem));
    }
    state.result_types = result_types(context, &types[inputs..]);
    for property in row.def.properties.iter() {
        parser.expect(property.name)?;
        parser.expect("=")?;
        let numbers = parser.bare_property(property)?;
        parser.add_attribute(state, property.name, numbers)?;
    }
    parser.attr_dict(state)?;
    if row.payload.is_some() {
        return add_implicit_body(parser, state, &types, start);
    }
    let Some(inner) = only_op else {
        let arguments: Vec<_> = parser.list_of("(", ")", parse_argument)?;
        state.regions.push(parser.region(&arguments)?);
        return Ok(());
    };
    let (elements, module) = (element_types(context, &types), parser.module());
    let region = module.create_region();
    let block = module.append_new_block(region, &elements);
    let operands = short_form_operands(row, module.block_arguments(block), inputs);
    let end = context.state(&super::YIELD).at(inner.span);
    let inner = inner.operands(&operands);
    let inner = inner.results(&elements[elements.len() - 1..]);
    let value = module.create_value_at(InsertPoint::End(block), inner);
    module.create_op_at(InsertPoint::End(block), end.operands(&[value]));
    state.regions.push(region);
    Ok(())
}

fn parse_argument(parser: &mut OpParser) -> ParseResult<Argument> {
    let mut argument = parser.argument()?;
    argument.ty = parser.colon_type()?;
    parser.skip_location()?;
    Ok(argument)
}

/// The one op of a body that the short form can stand for.
fn short_form_op(module: &Module, op: Op) -> Option<Op> {
    let (row, block) = (Row::of(module, op), body_block(module, op));
    let [inner, end] = Vec::from_iter(module.ops(block).take(3))[..] else {
        return None;
    };
    let inputs = row.input_count(module, op);
    let is_short = module.operands(inner)
        == short_form_operands(row, module.block_arguments(block), inputs)
        && module.results(inner).len() == 1
        && module.operands(end) == [module.result(inner, 0)]
        && module.def(inner).is_some()
        && module.regions(inner).is_empty()
        && module.attrs(end).is_empty();
    is_short.then_some(inner)
}

fn print_short(printer: &mut OpPrinter, module: &Module, op: Op) {
    let row = Row::of(module, op);
    let only_op = short_form_op(module, op).filter(|_| row.payload.is_none());
    if let Some(inner) = only_op {
        printer.write(" { ").write(module.op_name(inner));
        printer.attr_dict(inner, &[]).write(" }");
    }
    print_operands(printer, module, op);
    for property in row.def.properties.iter() {
        printer.write(" ").write(property.name).write(" = [");
        printer.separated(integers(module, op, property), |printer, number| {
            printer.display(number);
        });
        printer.write("] ");
    }
    let elided = row.def.properties.iter().map(|property| property.name);
    printer.attr_dict(op, &Vec::from_iter(elided));
    if row.payload.is_none() && only_op.is_none() {
        let arguments = module.block_arguments(body_block(module, op));
        printer.write(" (").separated(arguments, |printer, &value| {
            printer.operand(value).write(": ").types_of(&[value]);
        });
        printer.write(") ");
        printer.region(module.regions(op)[0], RegionStyle::BODY);
    }
}
