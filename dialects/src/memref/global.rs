//! `memref.global` and `memref.get_global`.

use crate::meaning::memory;
use foldcheck_ir::{
    AttrConstraint, Attribute, Context, Module, Op, OpDef, OpParser, OpPrinter, OpState,
    ParseResult, PropertyDef, SYMBOL_NAME, SYMBOL_VISIBILITY, SymbolTables, Syntax, Trait, Type,
    ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Extent, Flow, Global, Meaning, Step, Unsupported};

use super::allocation::ALIGNMENT;
use super::types::{RANKED, layout, on_buffers, shape};
use crate::checks::require;
use crate::{Ops, meaning};

const TYPE: PropertyDef = PropertyDef::required("type", AttrConstraint::Type(RANKED));
/// Absent in a declaration, and a unit if the global is uninitialised.
const INITIAL_VALUE: PropertyDef = PropertyDef::optional("initial_value", AttrConstraint::Any);
const CONSTANT: PropertyDef = PropertyDef::optional("constant", AttrConstraint::Unit);
const NAME: PropertyDef = PropertyDef::required("name", AttrConstraint::Symbol);

/// `memref.global`: a block that lives as long as the program.
pub const GLOBAL: OpDef = on_buffers("memref.global")
    .properties(&[
        PropertyDef::required(SYMBOL_NAME, AttrConstraint::String),
        PropertyDef::optional(SYMBOL_VISIBILITY, AttrConstraint::String),
        TYPE,
        INITIAL_VALUE,
        CONSTANT,
        ALIGNMENT,
    ])
    .traits(&[Trait::Symbol])
    .verify(verify_global)
    .syntax(Syntax::custom(parse, print));

/// `memref.get_global`: a view of the whole of a global.
pub const GET_GLOBAL: OpDef = on_buffers("memref.get_global")
    .result(ValueDef::single("result", RANKED))
    .property(NAME)
    .traits(&[Trait::Pure])
    .verify_symbols(verify_reference)
    .syntax(assembly_format! { Property(0), ":", TypeOf(Result(0)), AttrDict });

pub(super) const OPS: Ops = &[(&GET_GLOBAL, Meaning::new(get_global))];

fn get_global(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, context, op) = (step.module(), step.context(), step.op());
    let ty = module.view(op).ty();
    let symbol = step.property(&NAME).and_then(|name| step.resolve(name));
    let element = step.layout(context.element_type(ty))?;
    let is_plain = layout(context, ty).is_none() && element.extent == Extent::Scalar;
    let (Some(symbol), Some(cells), true) = (symbol, context.element_count(ty), is_plain) else {
        return Err(Unsupported::no_model(
            "refers to a global that is not a plain array of scalars",
        ));
    };
    let initial = module
        .property(symbol, &INITIAL_VALUE)
        .filter(|&value| value != Attribute::UNIT);
    let initial = initial
        .map(|value| meaning::elements(context, value, element.element))
        .transpose();
    let initial = initial.map_err(|_| {
        Unsupported::no_model("refers to a global whose elements are not written out as numbers")
    })?;
    let base = step.global(Global {
        symbol,
        element: element.element,
        cells,
        initial: initial.map(Into::into),
        is_constant: module.property(symbol, &CONSTANT).is_some(),
    })?;
    step.set_alignment(
        base,
        module
            .flags(symbol, &ALIGNMENT)
            .max(element.element.bytes().into()),
    );
    let sizes = step.indices(shape(context, ty));
    let view = step.contiguous_view(base, &sizes, element);
    memory::view_result(step, &view, Term::FALSE)
}

fn global_type(module: &Module, global: Op) -> Option<Type> {
    module.attr_as(global, TYPE.name, Context::as_type)
}

/// The type of the elements attribute that initialises a global.
fn contents_type(context: &Context, global: Type) -> Type {
    context.tensor_type(shape(context, global), context.element_type(global))
}

fn verify_global(module: &Module, op: Op) -> Result<(), String> {
    let (context, ty) = (
        module.context(),
        global_type(module, op).expect("a required property"),
    );
    require(
        !shape(context, ty).contains(&foldcheck_ir::DYNAMIC),
        "needs a static shape",
    )?;
    let fits = |value| {
        value == Attribute::UNIT
            || context
                .attr_type(value)
                .is_some_and(|found| contents_type(context, found) == contents_type(context, ty))
    };
    require(
        module.property(op, &INITIAL_VALUE).is_none_or(fits),
        "needs an initial value of its own shape and element type",
    )
}

fn verify_reference(module: &Module, op: Op, tables: &mut SymbolTables) -> Result<(), String> {
    let reference = module.property(op, &NAME).expect("a required property");
    let global = tables.resolve(module, op, reference);
    let Some(global) = global.filter(|&global| module.is(global, &GLOBAL)) else {
        let name = module.context().display_attr(reference);
        return Err(format!("refers to {name}, which is not a `memref.global`"));
    };
    let holds = global_type(module, global) == Some(module.view(op).ty());
    require(holds, "needs the type of its global")
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let context = parser.context();
    if parser.peek("\"") {
        let visibility = context.string_attr(parser.string()?);
        parser.add_attribute(state, SYMBOL_VISIBILITY, visibility)?;
    }
    if parser.eat("constant") {
        parser.add_attribute(state, CONSTANT.name, Attribute::UNIT)?;
    }
    let name = context.string_attr(&*parser.symbol_name()?);
    parser.add_attribute(state, SYMBOL_NAME, name)?;
    let ty = parser.colon_type()?;
    parser.add_attribute(state, TYPE.name, context.type_attr(ty))?;
    if parser.eat("=") {
        let value = match parser.eat("uninitialized") {
            true => Attribute::UNIT,
            false => parser.attribute_of_type(Some(contents_type(context, ty)))?,
        };
        parser.add_attribute(state, INITIAL_VALUE.name, value)?;
    }
    parser.attr_dict(state)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    if let Some(visibility) = module.attr(op, SYMBOL_VISIBILITY) {
        printer.write(" ").attribute(visibility);
    }
    if module.property(op, &CONSTANT).is_some() {
        printer.write(" constant");
    }
    printer
        .write(" ")
        .symbol_name(module.symbol_name(op).expect("a required property"))
        .write(" : ")
        .ty(global_type(module, op).expect("a required property"));
    match module.property(op, &INITIAL_VALUE) {
        Some(Attribute::UNIT) => _ = printer.write(" = uninitialized"),
        Some(value) => _ = printer.write(" = ").attribute_without_type(value),
        None => {}
    }
    let written = [
        SYMBOL_NAME,
        SYMBOL_VISIBILITY,
        TYPE.name,
        INITIAL_VALUE.name,
        CONSTANT.name,
    ];
    printer.attr_dict(op, &written);
}
