//! Globals, and their addresses.

use std::sync::Arc;

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    AttrConstraint, AttrKind, Attribute, Context, Module, Op, OpDef, PropertyDef, RegionDef,
    SYMBOL_NAME, Trait, Type, Value, ValueDef,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Element, Extent, Flow, Global, Meaning, Program, Step, Unsupported};

use super::access::ALIGNMENT;
use super::control::LINKAGE;
use super::data_layout::DataLayout;
use super::flags::{any, keyword_attr, normalise};
use super::{idioms, library, pointers, pure, syntax, types, values};
use crate::Ops;

const TYPE: PropertyDef = PropertyDef::required("global_type", AttrConstraint::Type(Any));
const VALUE: PropertyDef = any("value");
const CONSTANT: PropertyDef = any("constant");
const NAME: PropertyDef = PropertyDef::required("global_name", AttrConstraint::Symbol);

/// `llvm.mlir.global`. It starts with its value, or with what its region returns.
pub const GLOBAL: OpDef = OpDef::new("llvm.mlir.global")
    .properties(&[
        PropertyDef::required(SYMBOL_NAME, AttrConstraint::String),
        TYPE,
        VALUE,
        CONSTANT,
        LINKAGE,
        ALIGNMENT,
        any("addr_space"),
        any("visibility_"),
        any("unnamed_addr"),
    ])
    .regions(&[RegionDef::any("initializer")])
    .traits(&[Trait::IsolatedFromAbove, Trait::Symbol])
    .upgrade(normalise)
    .syntax(syntax::GLOBAL);

const ADDRESS_OF: OpDef = pure(OpDef::new("llvm.mlir.addressof"))
    .result(ValueDef::single("res", Any))
    .property(NAME)
    .syntax(syntax::ADDRESS_OF);

pub(super) const OPS: Ops = &[(
    &ADDRESS_OF,
    Meaning::new(address).covers_references_if(library::is_only_a_message),
)];

/// The global whose address `pointer` is.
fn global_at(program: &Program<'_>, pointer: Value) -> Option<Op> {
    let module = program.module();
    let address = module
        .defining_op(pointer)
        .filter(|&op| module.is(op, &ADDRESS_OF))?;
    program
        .resolve(address, module.attr(address, NAME.name)?)
        .filter(|&op| module.is(op, &GLOBAL))
}

/// The type of the global whose address `pointer` is.
pub(super) fn type_at(program: &Program<'_>, pointer: Value) -> Option<Type> {
    program
        .module()
        .attr_as(global_at(program, pointer)?, TYPE.name, Context::as_type)
}

/// Whether the global holds the value that it has here, on every run and at all times.
fn is_fixed(program: &Program<'_>, global: Op) -> bool {
    let has = |name| program.module().attr(global, name).is_some();
    has(CONSTANT.name) && !has("externally_initialized") && !program.is_interposable(global)
}

/// The text of the constant C string that `pointer` is the address of.
pub(super) fn string_at(program: &Program<'_>, pointer: Value) -> Option<Attribute> {
    let (module, global) = (
        program.module(),
        global_at(program, pointer).filter(|&op| is_fixed(program, op))?,
    );
    let numbers = numbers(
        module.context(),
        module.attr(global, VALUE.name)?,
        Element::Integer(8),
    )?;
    let bytes: Vec<u8> = numbers
        .iter()
        .map(|byte| byte.to_u64().unwrap_or(0) as u8)
        .collect();
    let end = bytes.iter().position(|&byte| byte == 0)?;
    Some(module.context().string_attr(&bytes[..end]))
}

/// The numbers of a string, a number or dense elements, if it is clear what they stand for as
/// `element`s. A splat has one.
pub(super) fn numbers(context: &Context, value: Attribute, element: Element) -> Option<Vec<Bits>> {
    if let AttrKind::String { bytes, .. } = context.attr_kind(value) {
        return (element == Element::Integer(8)).then(|| {
            bytes
                .iter()
                .map(|&byte| Bits::from_u64(8, byte.into()))
                .collect()
        });
    }
    let numbers = context
        .as_elements(value)
        .map(<[Bits]>::to_vec)
        .or_else(|| context.resource_elements(value))?;
    values::is_read_as(context, value, element).then(|| {
        numbers
            .iter()
            .map(|bits| bits.resize_signed(element.width()))
            .collect()
    })
}

/// What the cells of a global start with. The inner `None` says that they may hold anything.
fn initial(module: &Module, global: Op, element: Element) -> Option<Option<Vec<Bits>>> {
    let of = |value| numbers(module.context(), value, element).map(Some);
    let Some(block) = module.entry_block(module.regions(global)[0]) else {
        return module.attr(global, VALUE.name).map_or(Some(None), of);
    };
    let returned = *module.operands(module.last_op(block)?).first()?;
    let made_by = |name| idioms::producer(module, returned, name);
    if made_by("llvm.mlir.zero").is_some() {
        return Some(Some(vec![Bits::from_u64(element.width(), 0)]));
    }
    match made_by("llvm.mlir.constant") {
        Some(constant) => of(module.attr(constant, VALUE.name)?),
        None => made_by("llvm.mlir.undef")
            .or(made_by("llvm.mlir.poison"))
            .map(|_| None),
    }
}

/// Whether `ty` ends in an array of no elements, which is how C's `int g[]` is declared.
fn is_open_ended(context: &Context, ty: Type) -> bool {
    let last_field = || types::as_struct(context, ty)?.0.pop();
    match types::as_array(context, ty) {
        Some((length, _)) => length == 0,
        None => last_field().is_some_and(|field| is_open_ended(context, field)),
    }
}

fn may_be_absent(module: &Module, global: Op) -> bool {
    module.attr(global, LINKAGE.name)
        == Some(keyword_attr(module.context(), "linkage<extern_weak>"))
}

fn address(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (program, module, op) = (step.program(), step.module(), step.op());
    if library::is_only_a_message(program, op) {
        let null = pointers::null(step);
        return pointers::give_pointer(step, null);
    }
    let (layout, pointer) = (DataLayout::of(step)?, module.result(op, 0));
    let no_model =
        || Unsupported::no_model("names something other than a global of numbers of one type");
    let (symbol, ty) = global_at(program, pointer)
        .zip(type_at(program, pointer))
        .ok_or_else(no_model)?;
    let cell = step.layout(layout.uniform_cell(ty).ok_or_else(no_model)?)?;
    let cells = layout.size(ty)? / u64::from(cell.element.bytes());
    let initial = initial(module, symbol, cell.element).ok_or_else(no_model)?;
    let is_constant = module.attr(symbol, CONSTANT.name).is_some();
    let fits = initial
        .as_ref()
        .is_none_or(|numbers| [1, cells].contains(&(numbers.len() as u64)));
    if cell.extent != Extent::Scalar || !fits || is_constant && !is_fixed(program, symbol) {
        return Err(no_model());
    }
    let stated_alignment = module.flags(symbol, &ALIGNMENT);
    if (1..cell.element.bytes().into()).contains(&stated_alignment) {
        return Err(Unsupported::no_model(
            "names a global that is aligned less than its cells",
        ));
    }
    if is_open_ended(step.context(), ty) || may_be_absent(module, symbol) {
        return Err(Unsupported::no_model(
            "names a global whose size the linker decides",
        ));
    }
    let pointer = step.global(Global {
        symbol,
        element: cell.element,
        cells,
        initial: initial.map(Arc::from),
        is_constant,
    })?;
    let alignment = match stated_alignment {
        0 => layout.alignment(ty)?.max(cell.element.bytes().into()),
        stated => stated,
    };
    step.set_alignment(pointer, alignment);
    pointers::give_pointer(step, pointer)
}
