//! `vector.print`.

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Module, Op, OpDef, OpParser, OpPrinter, OpState,
    ParseResult, PropertyDef, Syntax, ValueDef,
};
use foldcheck_semantics::Meaning;

use crate::Ops;

pub(super) const PUNCTUATIONS: EnumDef = EnumDef::cases(
    "vector.punctuation",
    EnumStorage::Bracketed,
    &[
        ("no_punctuation", 0),
        ("newline", 1),
        ("comma", 2),
        ("open", 3),
        ("close", 4),
    ],
);
const PUNCTUATION: PropertyDef =
    PropertyDef::optional("punctuation", AttrConstraint::Enum(&PUNCTUATIONS))
        .default_value(|context, _| context.enum_attr(&PUNCTUATIONS, 1));
const STRING: PropertyDef = PropertyDef::optional("stringLiteral", AttrConstraint::String);

/// The properties that follow the operand, in any order, each after its keyword.
const CLAUSES: [(&str, &PropertyDef); 2] = [("str", &STRING), ("punctuation", &PUNCTUATION)];

/// `vector.print`: writes a value, a string or punctuation to the program's output.
pub const PRINT: OpDef = OpDef::new("vector.print")
    .not_generated()
    .operand(ValueDef::optional("source", Any))
    .properties(&[PUNCTUATION, STRING])
    .syntax(Syntax::custom(parse, print));

pub(super) const OPS: Ops = &[(&PRINT, Meaning::output())];

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.at_operand() {
        state.operands = parser.typed_operands()?;
    }
    while let Some((_, property)) = CLAUSES.iter().find(|(keyword, _)| parser.eat(keyword)) {
        let value = parser.bare_property(property)?;
        parser.add_attribute(state, property.name, value)?;
    }
    parser.attr_dict(state)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    if !module.operands(op).is_empty() {
        printer.write(" ").typed_operands(module.operands(op));
    }
    for (keyword, property) in CLAUSES {
        if let Some(value) = module.attr(op, property.name) {
            printer.write(" ").write(keyword).write(" ");
            printer.bare_property(property, value);
        }
    }
    printer.attr_dict(op, &CLAUSES.map(|(_, property)| property.name));
}
