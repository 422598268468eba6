//! The `ub` dialect: poison, and code that must not be reached.

use foldcheck_ir::{
    AttrConstraint, AttrKind, Dialect, Module, Op, OpDef, OpParser, OpPrinter, OpState,
    POISON_ATTRIBUTE, ParametricDef, ParseResult, PropertyDef, RegistryError, Syntax, Trait,
    TypeConstraint, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, IndexUse, Meaning, Semantics, Step, Unsupported};

use crate::{Ops, meaning};

const DIALECT: Dialect = Dialect::new("ub")
    .attributes(&[ParametricDef::new(POISON_ATTRIBUTE, &[])])
    .materialize(|context, value, _| context.is_poison(value).then_some(&POISON));

/// Another dialect's attribute may stand for a value that is only partly poison.
const VALUE: PropertyDef = PropertyDef::optional(
    "value",
    AttrConstraint::Where("an attribute that stands for poison", |context, attr| {
        matches!(
            context.attr_kind(attr),
            AttrKind::Dialect { .. } | AttrKind::Opaque { .. }
        )
    }),
)
.default_value(|context, _| context.poison_attr());

/// `ub.poison`: a value that may be replaced by any other.
pub const POISON: OpDef = OpDef::new("ub.poison")
    .property(VALUE)
    .result(ValueDef::single("result", TypeConstraint::Any))
    .traits(&[Trait::Pure, Trait::ConstantLike])
    .syntax(Syntax::custom(parse, print));

/// `ub.unreachable`: reaching it is undefined behaviour.
pub const UNREACHABLE: OpDef = OpDef::new("ub.unreachable")
    .traits(&[Trait::Terminator])
    .syntax(assembly_format! { AttrDict });

const OPS: Ops = &[
    (&POISON, Meaning::new(poison).index_use(IndexUse::Neutral)),
    (&UNREACHABLE, Meaning::new(unreachable)),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, OPS)
}

fn poison(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.module().attr(step.op(), VALUE.name).is_some() {
        return Err(Unsupported::new(
            "ub.poison with a value other than #ub.poison",
        ));
    }
    meaning::result(step.result_layout(0)?.poison(step))
}

fn unreachable(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.ub_if(Term::TRUE, "unreachable code is reached");
    Ok(Flow::Branch(Vec::new()))
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parser.attr_dict(state)?;
    if parser.eat("<") {
        let value = parser.attribute()?;
        parser.add_attribute(state, VALUE.name, value)?;
        parser.expect(">")?;
    }
    state.result_types.push(parser.colon_type()?);
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.attr_dict(op, &[VALUE.name]);
    if let Some(value) = module.attr(op, VALUE.name) {
        printer.write(" <").attribute(value).write(">");
    }
    printer.write(" : ").types(&module.result_types(op));
}
