//! How the ops with a basis are written, in each release.

use foldcheck_ir::{
    Attribute, Context, DYNAMIC, Module, NamedAttrs, OPERAND_SEGMENT_SIZES, Op, OpParser,
    OpPrinter, OpState, ParseResult, Syntax, Type,
};

use super::basis::{BASIS, DISJOINT};
use crate::mixed;

const PARENTHESES: [&str; 2] = ["(", ")"];

/// `%index into (4, %n) : index, index`.
pub(super) const DELINEARIZE_SYNTAX: Syntax = Syntax::custom(parse_delinearize, print_delinearize);
/// `disjoint [%i, %j] by (4, %n) : index`.
pub(super) const LINEARIZE_SYNTAX: Syntax = Syntax::custom(parse_linearize, print_linearize);

/// Up to MLIR 19 the whole basis is operands.
pub(super) fn upgrade_basis(context: &Context, operand_count: usize, attributes: &mut NamedAttrs) {
    if context.find_attr(attributes, BASIS.name).is_none() {
        let basis = vec![DYNAMIC; operand_count.saturating_sub(1)];
        attributes.push(context.named(BASIS.name, context.int_array_attr(Type::I64, &basis)));
    }
}

/// The generic form writes the absence of `disjoint` as `false`.
pub(super) fn upgrade_disjoint(
    context: &Context,
    _operand_count: usize,
    attributes: &mut NamedAttrs,
) {
    attributes.retain(|entry| *entry != context.named(DISJOINT.name, Attribute::FALSE));
    for entry in attributes
        .iter_mut()
        .filter(|entry| **entry == context.named(DISJOINT.name, Attribute::TRUE))
    {
        entry.value = Attribute::UNIT;
    }
}

/// `(basis) {attributes} : types`.
fn parse_tail(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let bounds = mixed::parse(parser, state, &BASIS, PARENTHESES)?;
    state.operands.extend(bounds);
    parser.attr_dict(state)?;
    parser.expect(":")?;
    state.result_types = parser.types()?;
    Ok(())
}

fn print_tail(printer: &mut OpPrinter, module: &Module, op: Op) {
    mixed::print(printer, module, op, &BASIS, PARENTHESES);
    printer
        .attr_dict(op, &[BASIS.name, DISJOINT.name, OPERAND_SEGMENT_SIZES])
        .write(" : ")
        .types(&module.result_types(op));
}

fn parse_delinearize(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.add_operand(state, Type::INDEX)?;
    parser.expect("into")?;
    parse_tail(parser, state)
}

fn print_delinearize(printer: &mut OpPrinter, module: &Module, op: Op) {
    print_tail(
        printer
            .write(" ")
            .operand(module.operand(op, 0))
            .write(" into "),
        module,
        op,
    );
}

fn parse_linearize(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.eat("disjoint") {
        parser.add_attribute(state, DISJOINT.name, Attribute::UNIT)?;
    }
    let digits = parser.enclosed_operands("[", "]")?;
    state.operands = parser.resolve_all(&digits, &vec![Type::INDEX; digits.len()])?;
    parser.expect("by")?;
    parse_tail(parser, state)?;
    let sizes = [digits.len(), state.operands.len() - digits.len()].map(|size| size as i64);
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)
}

fn print_linearize(printer: &mut OpPrinter, module: &Module, op: Op) {
    if module.property(op, &DISJOINT).is_some() {
        printer.write(" disjoint");
    }
    print_tail(
        printer
            .write(" [")
            .operands(module.operand_group(op, 0))
            .write("] by "),
        module,
        op,
    );
}
