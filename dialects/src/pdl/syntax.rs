//! The custom forms of PDL's ops, in which the types of most handles go unwritten.

use foldcheck_ir::{
    Attribute, Module, OPERAND_SEGMENT_SIZES, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult,
    RegionStyle, SYMBOL_NAME, Syntax, Type, Value,
};

use super::{ATTRIBUTE_NAMES, BENEFIT, Handle, INDEX, NAME, OP_NAME, VALUE, attribute_names};

fn def(parser: &OpParser, state: &OpState) -> &'static OpDef {
    parser
        .context()
        .op_def(state.kind)
        .expect("one of PDL's ops")
}

/// Gives the op the result that its definition implies.
fn implied_result(parser: &OpParser, state: &mut OpState) {
    state.result_types.push(Handle::first_of(
        parser.context(),
        def(parser, state).results[0].constraint,
    ));
}

/// An operand of the group at this position, without its type.
fn handle(parser: &mut OpParser, state: &mut OpState, group: usize) -> ParseResult<()> {
    let constraint = def(parser, state).operands[group].constraint;
    parser.add_operand(state, Handle::first_of(parser.context(), constraint))
}

/// `(%a, %b : type, type)` if it is next. Gives the number of operands.
fn optional_list(parser: &mut OpParser, state: &mut OpState) -> ParseResult<usize> {
    if !parser.eat("(") {
        return Ok(0);
    }
    let values = parser.typed_operands()?;
    state.operands.extend_from_slice(&values);
    parser.expect(")").map(|()| values.len())
}

fn print_list(printer: &mut OpPrinter, prefix: &str, values: &[Value]) {
    if !values.is_empty() {
        printer
            .write(prefix)
            .write("(")
            .typed_operands(values)
            .write(")");
    }
}

fn string(parser: &mut OpParser) -> ParseResult<Attribute> {
    let context = parser.context();
    parser.string().map(|text| context.string_attr(text))
}

fn segments(parser: &OpParser, state: &mut OpState, sizes: &[usize]) -> ParseResult<()> {
    let sizes: Vec<i64> = sizes.iter().map(|&size| size as i64).collect();
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)
}

/// Writes `prefix` and a property, if the op has it.
fn print_property(printer: &mut OpPrinter, module: &Module, op: Op, prefix: &str, name: &str) {
    if let Some(value) = module.attr(op, name) {
        printer.write(prefix).attribute(value);
    }
}

/// `@name : benefit(1) { ... }`.
pub(super) const PATTERN: Syntax = Syntax::Custom {
    parse: |parser, state| {
        if !parser.peek(":") {
            let name = parser.symbol_name()?;
            parser.add_attribute(state, SYMBOL_NAME, parser.context().string_attr(&*name))?;
        }
        [":", "benefit", "("]
            .into_iter()
            .try_for_each(|token| parser.expect(token))?;
        let benefit = parser.attribute_of_type(Some(Type::I16))?;
        parser.add_attribute(state, BENEFIT.name, benefit)?;
        parser.expect(")")?;
        parser.attr_dict_with_keyword(state)?;
        parser.region(&[]).map(|body| state.regions.push(body))
    },
    print: |printer, module, op| {
        if let Some(name) = module.symbol_name(op) {
            printer.write(" ").symbol_name(name);
        }
        let benefit = module.attr(op, BENEFIT.name).expect("a required property");
        printer
            .write(" : benefit(")
            .attribute_without_type(benefit)
            .write(")");
        printer
            .attr_dict_with_keyword(op, &[SYMBOL_NAME, BENEFIT.name])
            .write(" ")
            .region(module.regions(op)[0], RegionStyle::BODY);
    },
};

/// `%root { ... }` or `%root with "name"(%a : type)`.
pub(super) const REWRITE: Syntax = Syntax::Custom {
    parse: |parser, state| {
        if parser.at_operand() {
            handle(parser, state, 0)?;
        }
        let mut sizes = [state.operands.len(), 0];
        if parser.eat("with") {
            string(parser).and_then(|name| parser.add_attribute(state, NAME.name, name))?;
            sizes[1] = optional_list(parser, state)?;
        }
        let has_body = parser.peek("{");
        let body = if has_body {
            parser.region(&[])?
        } else {
            parser.module().create_region()
        };
        if has_body && parser.module().entry_block(body).is_none() {
            parser.module().append_new_block(body, &[]);
        }
        state.regions.push(body);
        segments(parser, state, &sizes)?;
        parser.attr_dict_with_keyword(state)
    },
    print: |printer, module, op| {
        for &root in module.operand_group(op, 0) {
            printer.write(" ").operand(root);
        }
        print_property(printer, module, op, " with ", NAME.name);
        print_list(printer, "", module.operand_group(op, 1));
        if module.attr(op, NAME.name).is_none() {
            printer
                .write(" ")
                .region(module.regions(op)[0], RegionStyle::BODY);
        }
        printer.attr_dict_with_keyword(op, &[NAME.name, OPERAND_SEGMENT_SIZES]);
    },
};

/// `"name"(%a : type) : types`.
pub(super) const NATIVE: Syntax = Syntax::Custom {
    parse: |parser, state| {
        string(parser).and_then(|name| parser.add_attribute(state, NAME.name, name))?;
        optional_list(parser, state)?;
        if parser.eat(":") {
            state.result_types = parser.types()?;
        }
        parser.attr_dict(state)
    },
    print: |printer, module, op| {
        print_property(printer, module, op, " ", NAME.name);
        print_list(printer, "", module.operands(op));
        if !module.results(op).is_empty() {
            printer.write(" : ").types(&module.result_types(op));
        }
        printer.attr_dict(op, &[NAME.name]);
    },
};

fn parse_type_handle(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    implied_result(parser, state);
    if parser.eat(":") {
        handle(parser, state, 0)
    } else {
        Ok(())
    }
}

fn print_type_handle(printer: &mut OpPrinter, module: &Module, op: Op) {
    for &ty in module.operands(op) {
        printer.write(" : ").operand(ty);
    }
}

/// `: %type` or `= value`.
pub(super) const ATTRIBUTE: Syntax = Syntax::Custom {
    parse: |parser, state| {
        parse_type_handle(parser, state)?;
        if parser.eat("=") {
            parser
                .attribute()
                .and_then(|value| parser.add_attribute(state, VALUE.name, value))?;
        }
        parser.attr_dict_with_keyword(state)
    },
    print: |printer, module, op| {
        print_type_handle(printer, module, op);
        print_property(printer, module, op, " = ", VALUE.name);
        printer.attr_dict_with_keyword(op, &[VALUE.name]);
    },
};

/// `: %type`.
pub(super) const INPUT: Syntax = Syntax::Custom {
    parse: |parser, state| parse_type_handle(parser, state).and_then(|()| parser.attr_dict(state)),
    print: |printer, module, op| {
        print_type_handle(printer, module, op);
        printer.attr_dict(op, &[]);
    },
};

/// `"name"(%a : type) {"attribute" = %b} -> (%c : type)`.
pub(super) const OPERATION: Syntax = Syntax::Custom {
    parse: |parser, state| {
        implied_result(parser, state);
        if parser.peek("\"") {
            string(parser).and_then(|name| parser.add_attribute(state, OP_NAME.name, name))?;
        }
        let (operands, mut names) = (optional_list(parser, state)?, Vec::new());
        if parser.peek("{") {
            parser.list("{", "}", |parser| {
                names.push(string(parser)?);
                parser.expect("=")?;
                handle(parser, state, 1)
            })?;
        }
        let types = parser.after("->", |parser| optional_list(parser, state))?;
        parser.add_attribute(
            state,
            ATTRIBUTE_NAMES.name,
            parser.context().array_attr(&names),
        )?;
        segments(parser, state, &[operands, names.len(), types.unwrap_or(0)])?;
        parser.attr_dict(state)
    },
    print: |printer, module, op| {
        print_property(printer, module, op, " ", OP_NAME.name);
        print_list(printer, "", module.operand_group(op, 0));
        printer.write(" ");
        let names = attribute_names(module, op);
        if !names.is_empty() {
            let entries = names.iter().zip(module.operand_group(op, 1));
            printer
                .write(" {")
                .separated(entries, |printer, (&name, &value)| {
                    _ = printer.attribute(name).write(" = ").operand(value)
                })
                .write("}");
        }
        print_list(printer, " -> ", module.operand_group(op, 2));
        printer.attr_dict(
            op,
            &[OP_NAME.name, ATTRIBUTE_NAMES.name, OPERAND_SEGMENT_SIZES],
        );
    },
};

/// `0 of %op`, `of %op` or `0 of %op -> type`.
pub(super) const RESULTS: Syntax = Syntax::Custom {
    parse: |parser, state| {
        let has_index = parser.at_number();
        if has_index {
            parser
                .attribute_of_type(Some(Type::I32))
                .and_then(|index| parser.add_attribute(state, INDEX.name, index))?;
        }
        parser.expect("of")?;
        handle(parser, state, 0)?;
        let ty = match (*def(parser, state) == super::RESULT, has_index) {
            (true, _) => Handle::Value.ty(parser.context()),
            (false, false) => Handle::Values.ty(parser.context()),
            (false, true) => parser.expect("->").and_then(|()| parser.ty())?,
        };
        state.result_types.push(ty);
        parser.attr_dict(state)
    },
    print: |printer, module, op| {
        let index = module.attr(op, INDEX.name);
        if let Some(index) = index {
            printer.write(" ").attribute_without_type(index);
        }
        printer.write(" of ").operands(module.operands(op));
        if module.is(op, &super::RESULTS) {
            printer
                .write(" ")
                .optional_arrow_types(&module.result_types(op)[..usize::from(index.is_some())]);
        }
        printer.attr_dict(op, &[INDEX.name]);
    },
};

/// `: i32` or `: [i32, i64]`.
pub(super) const TYPES: Syntax = Syntax::Custom {
    parse: |parser, state| {
        implied_result(parser, state);
        parser.attr_dict(state)?;
        if parser.eat(":") {
            let name = def(parser, state).properties[0].name;
            parser
                .attribute()
                .and_then(|types| parser.add_attribute(state, name, types))?;
        }
        Ok(())
    },
    print: |printer, module, op| {
        let name = module.def(op).expect("one of PDL's ops").properties[0].name;
        print_property(printer.attr_dict(op, &[name]), module, op, " : ", name);
    },
};

/// `%a, %b : type, type`, or `: type` if it is empty.
pub(super) const RANGE: Syntax = Syntax::Custom {
    parse: |parser, state| {
        let context = parser.context();
        state.operands = parser.typed_operands()?;
        let first = state
            .operands
            .first()
            .map(|&first| parser.module().value_type(first));
        let range = |ty| Handle::of(context, ty).map_or(ty, |handle| handle.range().ty(context));
        state
            .result_types
            .push(first.map_or_else(|| parser.colon_type(), |first| Ok(range(first)))?);
        parser.attr_dict(state)
    },
    print: |printer, module, op| {
        match module.operands(op) {
            [] => printer.write(" : ").types(&module.result_types(op)),
            operands => printer.write(" ").typed_operands(operands).write(" "),
        };
        printer.attr_dict(op, &[]);
    },
};

/// `%op with %other` or `%op with (%a : type)`.
pub(super) const REPLACE: Syntax = Syntax::Custom {
    parse: |parser, state| {
        handle(parser, state, 0)?;
        parser.expect("with")?;
        let values = optional_list(parser, state)?;
        if values == 0 && parser.at_operand() {
            handle(parser, state, 1)?;
        }
        segments(
            parser,
            state,
            &[1, state.operands.len() - 1 - values, values],
        )?;
        parser.attr_dict(state)
    },
    print: |printer, module, op| {
        printer
            .write(" ")
            .operand(module.operand(op, 0))
            .write(" with");
        print_list(printer, "", module.operand_group(op, 2));
        for &other in module.operand_group(op, 1) {
            printer.write(" ").operand(other);
        }
        printer.attr_dict(op, &[OPERAND_SEGMENT_SIZES]);
    },
};

/// `%op`.
pub(super) const ERASE: Syntax = Syntax::Custom {
    parse: |parser, state| handle(parser, state, 0).and_then(|()| parser.attr_dict(state)),
    print: |printer, module, op| {
        _ = printer
            .write(" ")
            .operands(module.operands(op))
            .attr_dict(op, &[])
    },
};
