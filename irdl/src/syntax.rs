//! The custom forms of IRDL's own ops.

use foldcheck_ir::{
    AttrKind, Attribute, Dialect, OpDef, OpParser, OpState, ParseFn, ParseResult, Registry,
    SYMBOL_NAME, Syntax, Type, TypeKind,
};

const fn op(name: &'static str, parse: ParseFn) -> OpDef {
    OpDef::new(name).syntax(Syntax::ReadOnly(parse))
}

pub const DIALECT: OpDef =
    op("irdl.dialect", definition).traits(&[foldcheck_ir::Trait::SymbolTable]);
pub const TYPE: OpDef = op("irdl.type", definition);
pub const ATTRIBUTE: OpDef = op("irdl.attribute", definition);
pub const OPERATION: OpDef = op("irdl.operation", definition);
pub const PARAMETERS: OpDef = op("irdl.parameters", named_values);
pub const OPERANDS: OpDef = op("irdl.operands", named_values);
pub const RESULTS: OpDef = op("irdl.results", named_values);
pub const REGIONS: OpDef = op("irdl.regions", named_regions);
pub const ATTRIBUTES: OpDef = op("irdl.attributes", attributes);
pub const REGION: OpDef = op("irdl.region", region);
pub const ANY: OpDef = op("irdl.any", constraint_result);
pub const ANY_OF: OpDef = op("irdl.any_of", combination);
pub const ALL_OF: OpDef = op("irdl.all_of", combination);
pub const IS: OpDef = op("irdl.is", |parser, state| leaf(parser, state, "expected"));
pub const C_PRED: OpDef = op("irdl.c_pred", |parser, state| leaf(parser, state, "pred"));
pub const BASE: OpDef = op("irdl.base", |parser, state| {
    let name = if parser.peek("@") {
        "base_ref"
    } else {
        "base_name"
    };
    leaf(parser, state, name)
});
pub const PARAMETRIC: OpDef = op("irdl.parametric", |parser, state| {
    add_parsed(parser, state, "base_type")?;
    constraint_operands(parser, state, "<", ">")?;
    constraint_result(parser, state)
});

static ALL: [OpDef; 17] = [
    DIALECT, TYPE, ATTRIBUTE, OPERATION, PARAMETERS, OPERANDS, RESULTS, REGIONS, ATTRIBUTES,
    REGION, ANY, ANY_OF, ALL_OF, IS, C_PRED, BASE, PARAMETRIC,
];

/// A registry in which IRDL files can be read.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry
        .add_dialect(Dialect::new("irdl"))
        .expect("the registry is new");
    for def in &ALL {
        registry.add_op(def).expect("the ops have distinct names");
    }
    registry
}

fn irdl_type(parser: &OpParser, mnemonic: &str) -> Type {
    let context = parser.context();
    context.intern_type(TypeKind::Opaque {
        dialect: context.ident("irdl"),
        body: mnemonic.into(),
    })
}

fn definition(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let name = parser.symbol_name()?;
    parser.add_attribute(state, SYMBOL_NAME, parser.context().string_attr(&*name))?;
    parser.attr_dict_with_keyword(state)?;
    if parser.peek("{") {
        state.regions.push(parser.region(&[])?);
    }
    Ok(())
}

fn add_parsed(parser: &mut OpParser, state: &mut OpState, name: &str) -> ParseResult<()> {
    let value = parser.attribute()?;
    parser.add_attribute(state, name, value)
}

fn add_operand(parser: &mut OpParser, state: &mut OpState, mnemonic: &str) -> ParseResult<()> {
    parser.add_operand(state, irdl_type(parser, mnemonic))
}

fn constraint_operands(
    parser: &mut OpParser,
    state: &mut OpState,
    open: &str,
    close: &str,
) -> ParseResult<()> {
    parser.list(open, close, |parser| {
        add_operand(parser, state, "attribute")
    })
}

fn constraint_result(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    state.result_types.push(irdl_type(parser, "attribute"));
    parser.attr_dict(state)
}

fn leaf(parser: &mut OpParser, state: &mut OpState, name: &str) -> ParseResult<()> {
    add_parsed(parser, state, name)?;
    constraint_result(parser, state)
}

fn combination(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    constraint_operands(parser, state, "(", ")")?;
    constraint_result(parser, state)
}

fn named_values(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    named_list(parser, state, "attribute")
}

fn named_regions(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    named_list(parser, state, "region")
}

fn optional_keyword<'a>(parser: &mut OpParser<'a>) -> ParseResult<&'a str> {
    match parser.at_operand() {
        true => Ok(""),
        false => parser.keyword(),
    }
}

/// `(name: variadic %constraint, ...)`. Releases before 20 write no names.
fn named_list(parser: &mut OpParser, state: &mut OpState, mnemonic: &str) -> ParseResult<()> {
    let context = parser.context();
    let (mut names, mut arities) = (Vec::new(), Vec::new());
    parser.list("(", ")", |parser| {
        let mut word = optional_keyword(parser)?;
        if parser.eat(":") {
            names.push(context.string_attr(word));
            word = optional_keyword(parser)?;
        } else {
            names.push(context.string_attr(format!("#{}", names.len())));
        }
        arities.push(if word.is_empty() { "single" } else { word });
        add_operand(parser, state, mnemonic)
    })?;
    let body = format!("variadicity_array[{}]", arities.join(", ")).into();
    parser.add_attribute(
        state,
        "variadicity",
        context.intern_attr(AttrKind::Opaque {
            dialect: context.ident("irdl"),
            body,
            ty: None,
        }),
    )?;
    parser.add_attribute(state, "names", context.array_attr(&names))?;
    parser.attr_dict(state)
}

/// `{"name" = %constraint, ...}`.
fn attributes(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let mut names = Vec::new();
    if parser.peek("{") {
        parser.list("{", "}", |parser| {
            names.push(parser.context().string_attr(parser.string()?));
            parser.expect("=")?;
            add_operand(parser, state, "attribute")
        })?;
    }
    parser.add_attribute(
        state,
        "attributeValueNames",
        parser.context().array_attr(&names),
    )
}

/// `(%argument, ...) with size 3`, where both parts may be left out.
fn region(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.peek("(") {
        constraint_operands(parser, state, "(", ")")?;
        parser.add_attribute(state, "constrainedArguments", Attribute::UNIT)?;
    }
    if parser.eat("with") {
        parser.expect("size")?;
        let size = parser.attribute_of_type(Some(Type::I32))?;
        parser.add_attribute(state, "numberOfBlocks", size)?;
    }
    state.result_types.push(irdl_type(parser, "region"));
    parser.attr_dict(state)
}
