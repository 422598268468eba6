//! The `pdl` dialect, in which rewrite patterns are written. Its ops describe IR and do not run, so
//! they have no meaning.

mod handles;
mod syntax;
mod verify;

use foldcheck_ir::{
    AttrConstraint, Attribute, Context, Dialect, Module, Op, OpDef, PropertyDef, RegionDef,
    RegistryError, SYMBOL_NAME, Trait, TypeConstraint, Value, ValueDef,
};
use foldcheck_semantics::Semantics;

pub use handles::Handle;
use handles::{
    ANY_HANDLE, ATTRIBUTE_HANDLE, OPERATION_HANDLE, RANGE_HANDLE, TYPE_HANDLE, TYPE_OR_TYPES,
    TYPES_HANDLE, VALUE_HANDLE, VALUE_OR_VALUES, VALUES_HANDLE,
};

const NAME: PropertyDef = PropertyDef::required("name", AttrConstraint::String);
const IS_NEGATED: PropertyDef =
    PropertyDef::optional("isNegated", AttrConstraint::Integer(TypeConstraint::Bool))
        .default_value(|_, _| Attribute::FALSE);
const BENEFIT: PropertyDef = PropertyDef::required(
    "benefit",
    AttrConstraint::Integer(TypeConstraint::IntegerOfWidth(16)),
);
const VALUE: PropertyDef = PropertyDef::optional("value", AttrConstraint::Any);
const OP_NAME: PropertyDef = PropertyDef::optional("opName", AttrConstraint::String);
const ATTRIBUTE_NAMES: PropertyDef = PropertyDef::required(
    "attributeValueNames",
    AttrConstraint::Array(&AttrConstraint::String),
);
const INDEX: PropertyDef = PropertyDef::required(
    "index",
    AttrConstraint::Integer(TypeConstraint::IntegerOfWidth(32)),
);
const ANY_TYPE: AttrConstraint = AttrConstraint::Type(TypeConstraint::Any);

const IN_PATTERN: &[&str] = &["pdl.pattern"];
const IN_REWRITE: &[&str] = &["pdl.rewrite"];

/// `pdl.pattern`: what to match, and then a rewrite. It need not have a name.
pub const PATTERN: OpDef = OpDef::new("pdl.pattern")
    .property(BENEFIT)
    .property(PropertyDef::optional(SYMBOL_NAME, AttrConstraint::String))
    .regions(&[RegionDef::single_block("bodyRegion")])
    .traits(&[Trait::IsolatedFromAbove])
    .default_dialect("pdl")
    .verify_regions(verify::pattern)
    .syntax(syntax::PATTERN);

/// `pdl.rewrite`: what to do with a match.
pub const REWRITE: OpDef = OpDef::new("pdl.rewrite")
    .operand(ValueDef::optional("root", OPERATION_HANDLE))
    .operand(ValueDef::variadic("externalArgs", ANY_HANDLE))
    .property(PropertyDef::optional(NAME.name, NAME.constraint))
    .regions(&[RegionDef::at_most_one_block("bodyRegion")])
    .traits(&[Trait::Terminator, Trait::NoTerminator])
    .parents(IN_PATTERN)
    .default_dialect("pdl")
    .verify(verify::rewrite)
    .syntax(syntax::REWRITE);

const fn native(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::variadic("args", ANY_HANDLE))
        .result(ValueDef::variadic("results", ANY_HANDLE))
        .property(NAME)
        .syntax(syntax::NATIVE)
}

/// `pdl.apply_native_constraint`: a test that the compiler has code for.
pub const APPLY_NATIVE_CONSTRAINT: OpDef = native("pdl.apply_native_constraint")
    .property(IS_NEGATED)
    .parents(IN_PATTERN)
    .verify(verify::constraint);

/// `pdl.apply_native_rewrite`: a part of a rewrite that the compiler has code for.
pub const APPLY_NATIVE_REWRITE: OpDef = native("pdl.apply_native_rewrite")
    .parents(IN_REWRITE)
    .verify(verify::native_rewrite);

/// `pdl.attribute`: a given attribute, or any, perhaps of a given type.
pub const ATTRIBUTE: OpDef = OpDef::new("pdl.attribute")
    .operand(ValueDef::optional("valueType", TYPE_HANDLE))
    .result(ValueDef::single("attr", ATTRIBUTE_HANDLE))
    .property(VALUE)
    .verify(verify::attribute)
    .syntax(syntax::ATTRIBUTE);

const fn input(name: &'static str, types: TypeConstraint, values: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::optional("valueType", types))
        .result(ValueDef::single("value", values))
        .parents(IN_PATTERN)
        .verify(verify::is_bound)
        .syntax(syntax::INPUT)
}

/// `pdl.operand`: a value from outside the match.
pub const OPERAND: OpDef = input("pdl.operand", TYPE_HANDLE, VALUE_HANDLE);
/// `pdl.operands`: any number of values from outside the match.
pub const OPERANDS: OpDef = input("pdl.operands", TYPES_HANDLE, VALUES_HANDLE);

/// `pdl.operation`: an op to match or, in a rewrite, to make.
pub const OPERATION: OpDef = OpDef::new("pdl.operation")
    .operand(ValueDef::variadic("operandValues", VALUE_OR_VALUES))
    .operand(ValueDef::variadic("attributeValues", ATTRIBUTE_HANDLE))
    .operand(ValueDef::variadic("typeValues", TYPE_OR_TYPES))
    .result(ValueDef::single("op", OPERATION_HANDLE))
    .property(OP_NAME)
    .property(ATTRIBUTE_NAMES)
    .verify(verify::operation)
    .syntax(syntax::OPERATION);

const fn results_of(name: &'static str, index: PropertyDef, values: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("parent", OPERATION_HANDLE))
        .result(ValueDef::single("val", values))
        .property(index)
        .traits(&[Trait::Pure])
        .syntax(syntax::RESULTS)
}

/// `pdl.result`: one result of an op.
pub const RESULT: OpDef = results_of("pdl.result", INDEX, VALUE_HANDLE);
/// `pdl.results`: one group of an op's results, or all of them.
pub const RESULTS: OpDef = results_of(
    "pdl.results",
    PropertyDef::optional(INDEX.name, INDEX.constraint),
    VALUE_OR_VALUES,
)
.verify(verify::results);

const fn types(name: &'static str, constant: PropertyDef, handle: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .result(ValueDef::single("result", handle))
        .property(constant)
        .verify(verify::types)
        .syntax(syntax::TYPES)
}

/// `pdl.type`: a given type, or any.
pub const TYPE: OpDef = types(
    "pdl.type",
    PropertyDef::optional("constantType", ANY_TYPE),
    TYPE_HANDLE,
);
/// `pdl.types`: a given list of types, or any.
pub const TYPES: OpDef = types(
    "pdl.types",
    PropertyDef::optional("constantTypes", AttrConstraint::Array(&ANY_TYPE)),
    TYPES_HANDLE,
);

/// `pdl.range`: values or types, and ranges of them, joined into one range.
pub const RANGE: OpDef = OpDef::new("pdl.range")
    .operand(ValueDef::variadic("arguments", ANY_HANDLE))
    .result(ValueDef::single("result", RANGE_HANDLE))
    .traits(&[Trait::Pure])
    .parents(IN_REWRITE)
    .verify(verify::range)
    .syntax(syntax::RANGE);

/// `pdl.replace`: replaces an op by another, or by values.
pub const REPLACE: OpDef = OpDef::new("pdl.replace")
    .operand(ValueDef::single("opValue", OPERATION_HANDLE))
    .operand(ValueDef::optional("replOperation", OPERATION_HANDLE))
    .operand(ValueDef::variadic("replValues", VALUE_OR_VALUES))
    .parents(IN_REWRITE)
    .verify(verify::replace)
    .syntax(syntax::REPLACE);

/// `pdl.erase`: erases an op.
pub const ERASE: OpDef = OpDef::new("pdl.erase")
    .operand(ValueDef::single("opValue", OPERATION_HANDLE))
    .parents(IN_REWRITE)
    .syntax(syntax::ERASE);

const OPS: &[&OpDef] = &[
    &PATTERN,
    &REWRITE,
    &APPLY_NATIVE_CONSTRAINT,
    &APPLY_NATIVE_REWRITE,
    &ATTRIBUTE,
    &OPERAND,
    &OPERANDS,
    &OPERATION,
    &RESULT,
    &RESULTS,
    &TYPE,
    &TYPES,
    &RANGE,
    &REPLACE,
    &ERASE,
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    let registry = semantics.registry_mut();
    registry.add_dialect(Dialect::new("pdl"))?;
    OPS.iter()
        .try_for_each(|def| registry.add_op(def).map(drop))
}

fn text(module: &Module, op: Op, property: PropertyDef) -> Option<&str> {
    module.context().as_str(module.attr(op, property.name)?)
}

/// The name of the op that a `pdl.operation` stands for, unless it matches any.
pub fn op_name(module: &Module, op: Op) -> Option<&str> {
    text(module, op, OP_NAME)
}

/// The name of the native code that a constraint or rewrite calls, if it calls any.
pub fn native_name(module: &Module, op: Op) -> Option<&str> {
    text(module, op, NAME)
}

/// Whether a constraint must fail for its pattern to match.
pub fn is_negated(module: &Module, op: Op) -> bool {
    module.attr(op, IS_NEGATED.name) == Some(Attribute::TRUE)
}

/// Whether an op is part of a rewrite, and not of a match.
pub fn is_in_rewrite(module: &Module, op: Op) -> bool {
    module
        .parent_op(op)
        .is_some_and(|parent| module.is(parent, &REWRITE))
}

fn attribute_names(module: &Module, op: Op) -> &[Attribute] {
    module
        .attr_as(op, ATTRIBUTE_NAMES.name, Context::as_array)
        .unwrap_or_default()
}

/// The name and handle of each attribute of a `pdl.operation`, in the order of the names.
pub fn named_attributes(module: &Module, op: Op) -> Vec<(&str, Value)> {
    let names = attribute_names(module, op)
        .iter()
        .map(|&name| module.context().as_str(name).unwrap_or_default());
    let mut named: Vec<_> = names
        .zip(module.operand_group(op, 1).iter().copied())
        .collect();
    named.sort_by_key(|&(name, _)| name);
    named
}
