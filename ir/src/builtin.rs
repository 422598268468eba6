//! `builtin.module`, the op at the root of a file.

use crate::{
    AttrConstraint, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef,
    RegionDef, RegionStyle, SYMBOL_NAME, SYMBOL_VISIBILITY, Syntax, Trait,
};

/// `builtin.module`: a table of symbols, in one block that has no order.
pub const MODULE: OpDef = OpDef::new("builtin.module")
    .property(PropertyDef::optional(SYMBOL_NAME, AttrConstraint::String))
    .property(PropertyDef::optional(
        SYMBOL_VISIBILITY,
        AttrConstraint::String,
    ))
    .regions(&[RegionDef::single_block("body").graph()])
    .traits(&[
        Trait::IsolatedFromAbove,
        Trait::NoTerminator,
        Trait::SymbolTable,
        Trait::Symbol,
    ])
    .default_dialect("builtin")
    .verify(verify_module)
    .syntax(Syntax::custom(parse_module, print_module));

fn parse_module(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.peek("@") {
        let name = parser.symbol_name()?;
        parser.add_attribute(state, SYMBOL_NAME, parser.context().string_attr(&*name))?;
    }
    parser.attr_dict_with_keyword(state)?;
    let body = parser.region(&[])?;
    if parser.module().entry_block(body).is_none() {
        parser.module().append_new_block(body, &[]);
    }
    state.regions.push(body);
    Ok(())
}

fn print_module(printer: &mut OpPrinter, module: &Module, op: Op) {
    if let Some(name) = module.symbol_name(op) {
        printer.write(" ").symbol_name(name);
    }
    printer.attr_dict_with_keyword(op, &[SYMBOL_NAME]);
    printer
        .write(" ")
        .region(module.regions(op)[0], RegionStyle::FULL);
}

fn verify_module(module: &Module, op: Op) -> Result<(), String> {
    if !module.entry_arguments(module.regions(op)[0]).is_empty() {
        return Err("cannot have arguments".into());
    }
    let mut names = module
        .attrs(op)
        .iter()
        .map(|entry| module.context().ident_str(entry.name));
    match names
        .find(|&name| !name.contains('.') && name != SYMBOL_NAME && name != SYMBOL_VISIBILITY)
    {
        Some(name) => Err(format!(
            "has the attribute `{name}`, which needs a dialect's prefix"
        )),
        None => Ok(()),
    }
}
