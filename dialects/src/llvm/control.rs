//! Functions, calls and branches.

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    ARGUMENT_ATTRS, AttrConstraint, CallInterface, Context, FUNCTION_TYPE, Module, NamedAttrs,
    OPERAND_SEGMENT_SIZES, Op, OpDef, PropertyDef, RESULT_ATTRS, RegionDef, SYMBOL_NAME,
    SYMBOL_VISIBILITY, Trait, Type, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Meaning, Program, Step, Unsupported};

use super::flags::{FAST_MATH, any, first_set, keyword_attr, normalise};
use super::{Lowerings, library, syntax, types};
use crate::{Ops, cf, func, meaning};

const CONVENTION: PropertyDef =
    any("CConv").default_value(|context, _| keyword_attr(context, "cconv<ccc>"));
pub(super) const LINKAGE: PropertyDef =
    any("linkage").default_value(|context, _| keyword_attr(context, "linkage<external>"));
const CALLEE: PropertyDef = PropertyDef::optional("callee", AttrConstraint::Symbol);
const WEIGHTS: PropertyDef = any("branch_weights");
const LOOP_ANNOTATION: PropertyDef = any("loop_annotation");

/// `llvm.func`. Its defaults are not stored, so it has the attributes of the `func.func` it was.
pub const FUNC: OpDef = OpDef::new("llvm.func")
    .properties(&[
        PropertyDef::required(SYMBOL_NAME, AttrConstraint::String),
        PropertyDef::required(FUNCTION_TYPE, AttrConstraint::Type(types::FUNCTION_TYPE)),
        PropertyDef::optional(SYMBOL_VISIBILITY, AttrConstraint::String),
        any(ARGUMENT_ATTRS),
        any(RESULT_ATTRS),
        CONVENTION,
        LINKAGE,
        any("visibility_"),
        any("unnamed_addr"),
    ])
    .upgrade(normalise)
    .syntax(syntax::FUNC)
    .regions(&[RegionDef::any("body")])
    .traits(&[Trait::IsolatedFromAbove, Trait::Symbol, Trait::Function]);

/// `llvm.return`. It also ends the initializer of a global.
pub const RETURN: OpDef = OpDef::return_like("llvm.return")
    .syntax(syntax::RETURN)
    .verify(|module, op| match module.parent_op(op) {
        Some(parent) if module.is(parent, &FUNC) => func::verify_return(module, op),
        _ => Ok(()),
    });

/// How many of the properties of a call promise nothing, or are judged with those of its callee.
const NEUTRAL_CALL_PROPERTIES: usize = 11;

/// The attributes that add nothing to the meaning of a library function, its arguments or its result.
const TRUE_OF_LIBRARY: [&str; 9] = [
    SYMBOL_NAME,
    SYMBOL_VISIBILITY,
    FUNCTION_TYPE,
    "dso_local",
    "unnamed_addr",
    "no_unwind",
    "llvm.noundef",
    "llvm.noalias",
    "llvm.allocptr",
];

/// `llvm.call`. With no callee, its first operand is the function.
pub const CALL: OpDef = OpDef::new("llvm.call")
    .operand(ValueDef::variadic("callee_operands", Any))
    .operand(ValueDef::variadic("op_bundle_operands", Any))
    .result(ValueDef::optional("result", Any))
    .properties(&[
        CALLEE,
        CONVENTION,
        any(ARGUMENT_ATTRS),
        any(RESULT_ATTRS),
        any("var_callee_type"),
        any("callee_type"),
        any("no_inline"),
        any("always_inline"),
        any("inline_hint"),
        any("convergent"),
        WEIGHTS,
        FAST_MATH,
        any("TailCallKind").default_value(|context, _| keyword_attr(context, "tailcallkind<none>")),
        any("op_bundle_sizes").default_value(|context, _| context.int_array_attr(Type::I32, &[])),
        any("op_bundle_tags"),
        any("memory_effects"),
        any("no_unwind"),
        any("will_return"),
        any("access_groups"),
        any("alias_scopes"),
        any("noalias_scopes"),
        any("tbaa"),
    ])
    .upgrade(add_missing_segments)
    .syntax(syntax::CALL)
    .call(CallInterface {
        callee: CALLEE.name,
    });

/// Releases before 20 have no operand bundles, and so one group of operands.
fn add_missing_segments(context: &Context, operands: usize, attributes: &mut NamedAttrs) {
    if context
        .find_attr(attributes, OPERAND_SEGMENT_SIZES)
        .is_none()
    {
        attributes.push(context.operand_segments(&[operands as i64, 0]));
    }
}

/// An op with the operands and successors of a branch of `cf`.
const fn branch(name: &'static str, like: &OpDef) -> OpDef {
    let mut def = OpDef::new(name).traits(&[Trait::NoMemoryEffect, Trait::Terminator]);
    (def.operands, def.branch) = (like.operands, like.branch);
    (def.min_successors, def.max_successors) = (like.min_successors, like.max_successors);
    def
}

const BR: OpDef = branch("llvm.br", &cf::BR)
    .syntax(syntax::BR)
    .property(LOOP_ANNOTATION);
const COND_BR: OpDef = branch("llvm.cond_br", &cf::COND_BR)
    .syntax(syntax::COND_BR)
    .properties(&[WEIGHTS, LOOP_ANNOTATION]);
const SWITCH: OpDef = {
    let mut def = branch("llvm.switch", &cf::SWITCH);
    (def.properties, def.verify) = (cf::SWITCH.properties, cf::SWITCH.verify);
    def.property(WEIGHTS).syntax(syntax::SWITCH)
};
const UNREACHABLE: OpDef = OpDef::new("llvm.unreachable")
    .syntax(syntax::NO_RESULT)
    .traits(&[Trait::Terminator]);

pub(super) const LOWERINGS: Lowerings = &[(&SWITCH, "cf.switch"), (&UNREACHABLE, "ub.unreachable")];

pub(super) const OPS: Ops = &[
    (&RETURN, Meaning::new(leave)),
    (
        &CALL,
        Meaning::new(call).covers_references_if(|program, op| library_call(program, op).is_some()),
    ),
    (&BR, Meaning::new(jump)),
    (&COND_BR, Meaning::new(branch_on_condition)),
];

/// The verifier allows the op anywhere, so it is checked here that it ends a function.
fn leave(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    match func::verify_return(step.module(), step.op()) {
        Ok(()) => meaning::yield_operands(step),
        Err(_) => Ok(Flow::Event),
    }
}

fn jump(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    refuse_loop_promises(step)?;
    Ok(Flow::Branch(vec![cf::edge(step, 0, Term::TRUE)]))
}

fn branch_on_condition(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    refuse_loop_promises(step)?;
    cf::branch_on_condition(step)
}

/// The other entries of a loop annotation are hints.
fn refuse_loop_promises(step: &Step<'_>) -> Result<(), Unsupported> {
    let Some(annotation) = step.property(&LOOP_ANNOTATION) else {
        return Ok(());
    };
    let text = step.context().display_attr(annotation).to_string();
    match ["mustProgress", "parallelAccesses"]
        .iter()
        .find(|&word| text.contains(word))
    {
        Some(promise) => Err(Unsupported::new(format!(
            "a loop annotated with `{promise}`"
        ))),
        None => Ok(()),
    }
}

/// The first attribute of a call that promises something with no model.
fn promise(module: &Module, call: Op) -> Option<&'static str> {
    first_set(module, call, &CALL.properties[NEUTRAL_CALL_PROPERTIES..])
}

fn library_call(program: &Program<'_>, op: Op) -> Option<library::Call> {
    let (module, call) = (program.module(), library::Call::of(program, op)?);
    let (context, callee) = (module.context(), program.callee(op)?);
    let is_true_of_library = |name: &str, value| match name {
        ARGUMENT_ATTRS | RESULT_ATTRS => {
            let dictionaries = context.as_array(value).unwrap_or_default().iter();
            let mut entries =
                dictionaries.flat_map(|&one| context.as_dictionary(one).unwrap_or_default());
            entries.all(|entry| TRUE_OF_LIBRARY.contains(&context.ident_str(entry.name)))
        }
        _ => TRUE_OF_LIBRARY.contains(&name),
    };
    let mut of_call = [CONVENTION.name, ARGUMENT_ATTRS, RESULT_ATTRS].into_iter();
    let is_plain = promise(module, op).is_none()
        && of_call.all(|name| {
            module
                .attr(op, name)
                .is_none_or(|value| is_true_of_library(name, value))
        })
        && (module.all_attributes(callee).into_iter())
            .all(|(name, value)| is_true_of_library(name, value));
    is_plain.then_some(call)
}

/// Whether an argument is copied on its way into `function`.
fn takes_by_value(module: &Module, function: Op) -> bool {
    let attributes = module.attr(function, ARGUMENT_ATTRS);
    let text = attributes
        .map(|all| module.context().display_attr(all).to_string())
        .unwrap_or_default();
    ["llvm.byval", "llvm.inalloca", "llvm.preallocated"]
        .iter()
        .any(|name| text.contains(name))
}

fn call(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    if let Some(call) = library_call(step.program(), op) {
        return call.flow(step);
    }
    let Ok(Flow::Call(callee, arguments)) = step.call() else {
        return Ok(Flow::Event);
    };
    let has_body = module.entry_block(module.regions(callee)[0]).is_some();
    if let Some(promise) = promise(module, op) {
        // A proof takes it that a callee with a body was run, so that call cannot be an event.
        return match has_body {
            true => Err(Unsupported::new(format!(
                "llvm.call with the attribute `{promise}`"
            ))),
            false => Ok(Flow::Event),
        };
    }
    let (inputs, results) = (module.operand_types(op), module.result_types(op));
    let convention = |op| module.attr(op, CONVENTION.name);
    let fits = !has_body || module.function_signature(callee) == Some((&inputs, &results));
    if !fits || convention(op) != convention(callee) {
        return Err(Unsupported::new(
            "a call with other types or another convention than its callee",
        ));
    }
    if has_body && takes_by_value(module, callee) {
        return Err(Unsupported::new(
            "a call that passes what a pointer points to by value",
        ));
    }
    Ok(Flow::Call(callee, arguments))
}
