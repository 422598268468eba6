//! The custom forms of the branches.

use foldcheck_ir::{
    Module, OPERAND_SEGMENT_SIZES, Op, OpParser, OpPrinter, OpState, ParseResult, Syntax, Type,
};
use foldcheck_numbers::Bits;

use super::branch::WEIGHTS;
use super::switch::{CASE_SEGMENTS, CASE_VALUES, case_values, layout_attributes};

pub(super) const BR: Syntax = Syntax::custom(parse_branch, print_branch);
pub(super) const COND_BR: Syntax = Syntax::custom(parse_conditional, print_conditional);
pub(super) const SWITCH: Syntax = Syntax::custom(parse_switch, print_switch);

/// Adds a successor and its operands to the op, and gives how many of those there are.
pub(crate) fn parse_destination(parser: &mut OpParser, state: &mut OpState) -> ParseResult<i64> {
    let (block, values) = parser.successor_with_operands()?;
    state.successors.push(block);
    state.operands.extend_from_slice(&values);
    Ok(values.len() as i64)
}

fn print_destination(printer: &mut OpPrinter, module: &Module, op: Op, successor: usize) {
    let values = module
        .successor_operands(op, successor)
        .expect("the op is a branch");
    printer.successor_with_operands(module.successors(op)[successor], values);
}

fn parse_branch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parse_destination(parser, state)?;
    parser.attr_dict(state)
}

fn print_branch(printer: &mut OpPrinter, module: &Module, op: Op) {
    print_destination(printer.write(" "), module, op, 0);
    printer.attr_dict(op, &[]);
}

fn parse_conditional(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::I1)?;
    if parser.eat("weights") {
        parser.expect("(")?;
        let weights = parser.bare_property(&WEIGHTS)?;
        parser.add_attribute(state, WEIGHTS.name, weights)?;
        parser.expect(")")?;
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        parser.expect(",")?;
        *size = parse_destination(parser, state)?;
    }
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
    parser.attr_dict(state)
}

fn print_conditional(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.write(" ").operand(module.operand(op, 0));
    if let Some(weights) = module.property(op, &WEIGHTS) {
        printer
            .write(" weights(")
            .bare_property(&WEIGHTS, weights)
            .write(")");
    }
    for successor in 0..2 {
        print_destination(printer.write(", "), module, op, successor);
    }
    printer.attr_dict(op, &[WEIGHTS.name, OPERAND_SEGMENT_SIZES]);
}

fn parse_switch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, flag) = (parser.context(), parser.operand()?);
    let (start, ty) = (parser.position(), parser.colon_type()?);
    let width = context
        .int_width(ty)
        .ok_or_else(|| parser.error_at(start, "the flag of a switch must be an integer"))?;
    state.operands.push(parser.resolve(flag, ty)?);
    [",", "[", "default", ":"]
        .into_iter()
        .try_for_each(|token| parser.expect(token))?;
    let (mut values, mut sizes): (Vec<Bits>, _) =
        (Vec::new(), vec![parse_destination(parser, state)?]);
    while parser.eat(",") {
        // A case may be written as signed or as unsigned, whatever the type says.
        values.push(
            parser
                .number_of_type(context.int_type(width.max(64)))?
                .resize_signed(width),
        );
        parser.expect(":")?;
        sizes.push(parse_destination(parser, state)?);
    }
    parser.expect("]")?;
    state
        .attributes
        .extend(layout_attributes(context, ty, values, &sizes));
    parser.attr_dict(state)
}

fn print_switch(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" ")
        .typed_operands(&module.operands(op)[..1])
        .write(", [")
        .newline()
        .write("  default: ");
    print_destination(printer, module, op, 0);
    for (value, successor) in case_values(module, op).zip(1..) {
        printer.write(",").newline().write("  ");
        // MLIR reads a case as a signed 64-bit number.
        if value.width() < 64 {
            printer.display(value.unsigned())
        } else {
            printer.display(value.signed())
        };
        print_destination(printer.write(": "), module, op, successor);
    }
    if module.successors(op).len() > 1 {
        printer.newline();
    }
    printer.write("]").attr_dict(
        op,
        &[CASE_VALUES.name, CASE_SEGMENTS.name, OPERAND_SEGMENT_SIZES],
    );
}
