//! The `ub` dialect: poison, and code that must not be reached.

use foldcheck_ir::{AttrConstraint, AttrKind, Attribute, Context, Dialect, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParametricDef, ParseResult, PropertyDef, RegistryError, Syntax, Trait, TypeConstraint, ValueDef};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, IndexUse, Meaning, Semantics, Step, Unsupported};

use crate::{Ops, meaning};

const POISON_ATTRIBUTE: &str = "ub.poison";

const DIALECT: Dialect = Dialect::new("ub").attributes(&[ParametricDef::new(POISON_ATTRIBUTE, &[])]);

/// Another dialect's attribute may stand for a value that is only partly poison.
const VALUE: PropertyDef = PropertyDef::optional(
    "value",
    AttrConstraint::Where("an attribute that stands for poison", |context, attr| {
        matches!(context.attr_kind(attr), AttrKind::Dialect { .. } | AttrKind::Opaque { .. })
    }),
)
.default_value(|context, _| poison_attr(context));

/// `ub.poison`: a value that may be replaced by any other.
pub const POISON: OpDef = OpDef::new("ub.poison")
    .property(VALUE)
    .result(ValueDef::single("result", TypeConstraint::Any))
    .traits(&[Trait::Pure, Trait::ConstantLike])
    .syntax(Syntax::Custom { parse, print });

/// `ub.unreachable`: reaching it is undefined behaviour.
pub const UNREACHABLE: OpDef = OpDef::new("ub.unreachable").traits(&[Trait::Terminator]).syntax(Syntax::NO_TYPE);

const OPS: Ops = &[(&POISON, Meaning::new(poison).index_use(IndexUse::Neutral)), (&UNREACHABLE, Meaning::new(unreachable))];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, OPS)
}

/// `#ub.poison`, the constant that a fold gives for a poison result.
pub fn poison_attr(context: &Context) -> Attribute {
    context.dialect_attr(POISON_ATTRIBUTE, &[])
}

/// Whether a constant is `#ub.poison`.
pub fn is_poison(context: &Context, constant: Attribute) -> bool {
    context.as_dialect_attr(constant, POISON_ATTRIBUTE).is_some()
}

fn poison(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.module().attr(step.op(), VALUE.name).is_some() {
        return Err(Unsupported::new("ub.poison with a value other than #ub.poison"));
    }
    meaning::result(step.result_layout(0)?.poison(step))
}

fn unreachable(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.ub_if(Term::TRUE, "unreachable code is reached");
    Ok(Flow::Branch(Vec::new()))
}
