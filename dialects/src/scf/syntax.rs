//! The custom forms of the `scf` ops that have regions.

use foldcheck_ir::{
    Attribute, Module, Op, OpParser, OpPrinter, OpState, ParseResult, RegionStyle, Syntax, Type,
};

use super::YIELD;
use super::conditional::{parse_branches, print_branches};
use super::counted_loop::UNSIGNED;
use super::execute_region::NO_INLINE;
use super::index_switch::CASES;
use crate::checks::integers;
use crate::loops::{self, CarriedValues};

pub(super) const IF: Syntax = Syntax::custom(
    |parser, state| {
        parser.add_operand(state, Type::I1)?;
        parse_branches(parser, state, &YIELD)
    },
    |printer, module, op| {
        print_branches(
            printer.write(" ").operands(module.operands(op)),
            module,
            op,
            &[],
        )
    },
);
pub(super) const FOR: Syntax = Syntax::custom(parse_for, print_for);
pub(super) const WHILE: Syntax = Syntax::custom(parse_while, print_while);
pub(super) const INDEX_SWITCH: Syntax = Syntax::custom(parse_switch, print_switch);
pub(super) const EXECUTE_REGION: Syntax = Syntax::custom(parse_execute, print_execute);

fn parse_for(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.eat("unsigned") {
        parser.add_attribute(state, UNSIGNED.name, Attribute::UNIT)?;
    }
    let (counter, mut control) = (parser.argument()?, Vec::new());
    for token in ["=", "to", "step"] {
        parser.expect(token)?;
        control.push(parser.operand()?);
    }
    let carried = CarriedValues::parse(parser)?;
    let ty = parser.after(":", OpParser::ty)?.unwrap_or(Type::INDEX);
    state.operands = parser.resolve_all(&control, &[ty; 3])?;
    carried.parse_body(parser, state, counter, ty, &YIELD)
}

fn print_for(printer: &mut OpPrinter, module: &Module, op: Op) {
    if module.property(op, &UNSIGNED).is_some() {
        printer.write(" unsigned");
    }
    let counter = loops::body_arguments(module, op)[0];
    printer.write(" ").operand(counter);
    for (token, &operand) in [" = ", " to ", " step "]
        .into_iter()
        .zip(module.operands(op))
    {
        printer.write(token).operand(operand);
    }
    loops::print_carried(printer, module, op);
    if module.value_type(counter) != Type::INDEX {
        printer.write("  : ").types_of(&[counter]);
    }
    loops::print_body(printer, module, op, &[UNSIGNED.name]);
}

fn parse_while(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let carried = CarriedValues::parse_assignments(parser, |parser| {
        parser.expect(":")?;
        let (inputs, results) = parser.signature()?;
        state.result_types = results;
        Ok(inputs)
    })?;
    state.operands = carried.initial;
    state.regions.push(parser.region(&carried.arguments)?);
    parser.expect("do")?;
    state.regions.push(parser.region(&[])?);
    parser.attr_dict_with_keyword(state)
}

fn print_while(printer: &mut OpPrinter, module: &Module, op: Op) {
    let regions = module.regions(op);
    if !module.operands(op).is_empty() {
        loops::print_assignments(
            printer.write(" "),
            loops::body_arguments(module, op),
            module.operands(op),
        );
    }
    printer
        .write(" : ")
        .signature(&module.operand_types(op), &module.result_types(op));
    printer.write(" ").region(regions[0], RegionStyle::BODY);
    printer.write(" do ").region(regions[1], RegionStyle::FULL);
    printer.attr_dict_with_keyword(op, &[]);
}

fn parse_switch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::INDEX)?;
    parser.attr_dict(state)?;
    if parser.eat("->") {
        state.result_types = parser.types()?;
    }
    let mut cases = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        state.regions.push(parser.region(&[])?);
    }
    parser.expect("default")?;
    state
        .regions
        .insert(0, loops::parse_region(parser, &[], &YIELD)?);
    parser.add_integers(state, CASES.name, Type::I64, &cases)
}

fn print_switch(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" ")
        .operands(module.operands(op))
        .attr_dict(op, &[CASES.name]);
    if !module.results(op).is_empty() {
        printer.write(" -> ").types(&module.result_types(op));
    }
    printer.write(" ");
    for (case, &region) in integers(module, op, &CASES)
        .into_iter()
        .zip(&module.regions(op)[1..])
    {
        printer
            .newline()
            .write("case ")
            .display(case)
            .write(" ")
            .region(region, RegionStyle::BODY);
    }
    loops::print_region(
        printer.newline().write("default"),
        module,
        module.regions(op)[0],
    );
}

fn parse_execute(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    state.result_types = parser.optional_arrow_types()?;
    if parser.eat("no_inline") {
        parser.add_attribute(state, NO_INLINE.name, Attribute::UNIT)?;
    }
    state.regions.push(parser.region(&[])?);
    parser.attr_dict(state)
}

fn print_execute(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.optional_arrow_types(&module.result_types(op));
    if module.property(op, &NO_INLINE).is_some() {
        printer.write(" no_inline");
    }
    printer
        .write(" ")
        .region(module.regions(op)[0], RegionStyle::BODY)
        .attr_dict(op, &[NO_INLINE.name]);
}
