//! The `func` dialect: functions, calls and returns.

pub(crate) mod recipes;

use foldcheck_ir::TypeConstraint::{self, Any};
use foldcheck_ir::{
    ARGUMENT_ATTRS, AttrConstraint, Block, CallInterface, Context, Dialect, FUNCTION_TYPE, Module,
    Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef, RESULT_ATTRS, RegionDef,
    RegistryError, SYMBOL_NAME, SYMBOL_VISIBILITY, SymbolTables, Syntax, Trait, Type, Value,
    ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, IndexUse, Lane, Meaning, Semantics, Step, Unsupported};

use crate::checks::{require, same_types};
use crate::{Ops, meaning};

const FUNCTION: TypeConstraint = TypeConstraint::Where("a function type", |context, ty| {
    context.signature(ty).is_some()
});
const DICTIONARIES: AttrConstraint = AttrConstraint::Array(&AttrConstraint::Dictionary);
const ARGUMENT_ATTRIBUTES: PropertyDef = PropertyDef::optional(ARGUMENT_ATTRS, DICTIONARIES);
const RESULT_ATTRIBUTES: PropertyDef = PropertyDef::optional(RESULT_ATTRS, DICTIONARIES);
const NO_INLINE: PropertyDef = PropertyDef::optional("no_inline", AttrConstraint::Unit);
const CALLEE: PropertyDef = PropertyDef::required("callee", AttrConstraint::Symbol);
const VALUE: PropertyDef = PropertyDef::required("value", AttrConstraint::Symbol);

/// `func.func`: a function, or the declaration of one if its body is empty.
pub const FUNC: OpDef = OpDef::new("func.func")
    .properties(&[
        PropertyDef::required(SYMBOL_NAME, AttrConstraint::String),
        PropertyDef::required(FUNCTION_TYPE, AttrConstraint::Type(FUNCTION)),
        PropertyDef::optional(SYMBOL_VISIBILITY, AttrConstraint::String),
        ARGUMENT_ATTRIBUTES,
        RESULT_ATTRIBUTES,
        NO_INLINE,
    ])
    .regions(&[RegionDef::any("body")])
    .traits(&[Trait::IsolatedFromAbove, Trait::Symbol, Trait::Function])
    .verify(|module, op| {
        let has_body = module.entry_block(module.regions(op)[0]).is_some();
        require(
            has_body || !module.is_public(op),
            "has no body, so it cannot be public",
        )
    })
    .default_dialect("func")
    .syntax(foldcheck_ir::Syntax::FUNCTION);

/// `func.return`.
pub const RETURN: OpDef = OpDef::return_like("func.return")
    .parents(&[FUNC.name])
    .verify(verify_return);

/// `func.call`: a call to a function by name.
pub const CALL: OpDef = OpDef::new("func.call")
    .operand(ValueDef::variadic("operands", Any))
    .result(ValueDef::variadic("results", Any))
    .properties(&[CALLEE, ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, NO_INLINE])
    .call(CallInterface {
        callee: CALLEE.name,
    })
    .verify_symbols(|module, op, symbols| {
        let ty = module
            .context()
            .function_type(&module.operand_types(op), &module.result_types(op));
        verify_reference(module, op, symbols, &CALLEE, ty)
    })
    .syntax(Syntax::custom(parse_call, print_call));

/// `func.call_indirect`: a call to a function value, which is an event.
pub const CALL_INDIRECT: OpDef = OpDef::new("func.call_indirect")
    .operand(ValueDef::single("callee", FUNCTION))
    .operand(ValueDef::variadic("callee_operands", Any))
    .result(ValueDef::variadic("results", Any))
    .properties(&[ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES])
    .verify(verify_indirect_call)
    .syntax(Syntax::custom(parse_indirect_call, print_indirect_call));

/// `func.constant`: a function as a value.
pub const CONSTANT: OpDef = OpDef::new("func.constant")
    .property(VALUE)
    .result(ValueDef::single("result", Any))
    .traits(&[Trait::Pure, Trait::ConstantLike])
    .verify_symbols(|module, op, symbols| {
        verify_reference(
            module,
            op,
            symbols,
            &VALUE,
            module.value_type(module.result(op, 0)),
        )
    })
    .result_name(|_, _, _| Some("f".into()))
    .syntax(assembly_format! { AttrDict, Property(0), ":", TypeOf(Result(0)) });

const DIALECT: Dialect = Dialect::new("func").families(recipes::FAMILIES);

const OPS: Ops = &[
    (
        &RETURN,
        Meaning::new(meaning::yield_operands).index_use(IndexUse::Neutral),
    ),
    (
        &CALL,
        Meaning::new(|step| step.call()).index_use(IndexUse::Neutral),
    ),
    (&CONSTANT, Meaning::new(constant)),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, OPS)?;
    semantics.registry_mut().add_op(&FUNC)?;
    semantics.registry_mut().add_op(&CALL_INDIRECT)?;
    Ok(())
}

/// Appends a public function of one block to `module`. `body` fills the block, to which it may add
/// arguments, and gives the values to return.
pub fn build(
    module: &mut Module,
    name: &str,
    parameters: &[Type],
    body: impl FnOnce(&mut Module, Block) -> Vec<Value>,
) -> Op {
    let region = module.create_region();
    let entry = module.append_new_block(region, parameters);
    let results = body(module, entry);
    let kinds = [&FUNC, &RETURN].map(|def| module.context().kind_of(def));
    module.finish_function(kinds, name, entry, &results)
}

fn constant(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let width = step.result_layout(0)?.element.width();
    meaning::result(Lane::defined(step.opaque(
        0,
        &[],
        width,
        Term::TRUE,
        "gives a function, which has no model",
    )))
}

pub(crate) fn verify_return(module: &Module, op: Op) -> Result<(), String> {
    let signature = module
        .parent_op(op)
        .and_then(|function| module.function_signature(function));
    let (_, results) = signature.ok_or("must be in a function")?;
    same_types(
        module,
        "returns",
        &module.operand_types(op),
        "its function declares",
        results,
    )
}

fn verify_reference(
    module: &Module,
    op: Op,
    symbols: &mut SymbolTables,
    property: &PropertyDef,
    ty: Type,
) -> Result<(), String> {
    let name = module
        .attr_as(op, property.name, Context::as_symbol)
        .expect("a required property");
    let function = symbols
        .lookup(module, op, name)
        .filter(|&symbol| module.is(symbol, &FUNC));
    let function =
        function.ok_or_else(|| format!("refers to `@{name}`, which is not a function"))?;
    let declared = module.attr_as(function, FUNCTION_TYPE, Context::as_type);
    same_types(
        module,
        "has the type",
        &[ty],
        &format!("`@{name}` has"),
        declared.as_slice(),
    )
}

fn verify_indirect_call(module: &Module, op: Op) -> Result<(), String> {
    let types = module.operand_types(op);
    let ty = module
        .context()
        .function_type(&types[1..], &module.result_types(op));
    same_types(module, "has the type", &[ty], "its callee has", &types[..1])
}

fn parse_call(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let name = parser.symbol_name()?;
    parser.add_attribute(state, CALLEE.name, parser.context().symbol_ref_attr(&name))?;
    parse_arguments(parser, state)
}

fn parse_indirect_call(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let callee = parser.operand()?;
    parse_arguments(parser, state)?;
    let inputs = parser.module().types_of(&state.operands);
    let ty = parser.context().function_type(&inputs, &state.result_types);
    state.operands.insert(0, parser.resolve(callee, ty)?);
    Ok(())
}

/// `(%a, %b) {attributes} : (type, type) -> types`.
fn parse_arguments(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let arguments = parser.enclosed_operands("(", ")")?;
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let (inputs, results) = parser.signature()?;
    (state.operands, state.result_types) = (parser.resolve_all(&arguments, &inputs)?, results);
    Ok(())
}

fn print_call(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" ")
        .symbol_name(module.callee(op).expect("a required property"));
    print_arguments(printer, module, op, module.operands(op), &[CALLEE.name]);
}

fn print_indirect_call(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.write(" ").operand(module.operand(op, 0));
    print_arguments(printer, module, op, &module.operands(op)[1..], &[]);
}

fn print_arguments(
    printer: &mut OpPrinter,
    module: &Module,
    op: Op,
    arguments: &[Value],
    elided: &[&str],
) {
    printer
        .write("(")
        .operands(arguments)
        .write(")")
        .attr_dict(op, elided);
    printer
        .write(" : ")
        .signature(&module.types_of(arguments), &module.result_types(op));
}
