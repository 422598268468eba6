//! The attributes of functions, of their arguments and results, and of calls.
//!
//! Apart from linkage, `noreturn` and `llvm.noalias` none is modelled, yet each may be a promise: with
//! `llvm.noundef`, poison is undefined behaviour. So a verdict stands only where they cannot have
//! changed it.

use foldcheck_ir::{
    ARGUMENT_ATTRS, Attribute, FUNCTION_TYPE, Module, Op, RESULT_ATTRS, SYMBOL_NAME,
    SYMBOL_VISIBILITY, Trait, TypeKind,
};
use foldcheck_semantics::{Assumptions, Extent};
use rustc_hash::FxHashSet;

use crate::function::{Sides, have_same_value_attributes, value_attributes};
use crate::{Counterexample, Reason, Verdict};

/// These only advise the compiler, so they may come and go.
const HINTS: [&str; 3] = ["no_inline", "always_inline", "inline_hint"];

/// It asks for a wrapper under another name, which takes nothing from the function's callers.
const C_INTERFACE: &str = "llvm.emit_c_interface";

const NO_ALIAS: &str = "llvm.noalias";

/// These forbid some accesses, even ones that change nothing that a check observes.
const ACCESS_PROMISES: [&str; 5] = [
    "memory",
    "memory_effects",
    "llvm.readnone",
    "llvm.readonly",
    "llvm.writeonly",
];

/// Attributes of a function that promise nothing about what it does.
const NEUTRAL: [&str; 11] = [
    SYMBOL_NAME,
    SYMBOL_VISIBILITY,
    FUNCTION_TYPE,
    ARGUMENT_ATTRS,
    RESULT_ATTRS,
    C_INTERFACE,
    "llvm.linkage",
    "linkage",
    "dso_local",
    "unnamed_addr",
    "visibility_",
];

/// An attribute with one of these in its name is taken to rule out some runs.
const PROMISING_WORDS: [&str; 13] = [
    "llvm.",
    "memory",
    "will_return",
    "no_unwind",
    "fp_contract",
    "passthrough",
    "noreturn",
    "no_return",
    "fp_math",
    "denormal",
    "divisibility",
    "range",
    "assume",
];

fn is_neutral(name: &str) -> bool {
    NEUTRAL.contains(&name) || HINTS.contains(&name)
}

fn is_promise(name: &str) -> bool {
    !is_neutral(name) && PROMISING_WORDS.iter().any(|word| name.contains(word))
}

/// An attribute that one of two symbols has and the other lacks or has with another value. Their
/// names, their visibility and hints do not count.
pub(crate) fn changed_attribute(modules: [&Module; 2], ops: [Op; 2]) -> Option<&str> {
    changed_attributes(modules, ops).next()
}

pub(crate) fn changed_attributes(
    [old, new]: [&Module; 2],
    ops: [Op; 2],
) -> impl Iterator<Item = &str> {
    let gained = only_in(new, ops[1], old, ops[0]).filter(|&name| name != C_INTERFACE);
    gained
        .chain(only_in(old, ops[0], new, ops[1]))
        .filter(|name| !HINTS.contains(name) && ![SYMBOL_NAME, SYMBOL_VISIBILITY].contains(name))
}

/// The names of the attributes of `op` that `other` does not have with the same value.
fn only_in<'a>(
    module: &'a Module,
    op: Op,
    others: &'a Module,
    other: Op,
) -> impl Iterator<Item = &'a str> {
    // `func.func` holds the attributes of `llvm.func` under a prefix.
    let bare = |(name, value): (&'a str, Attribute)| (name.trim_start_matches("llvm."), value);
    let others = comparable_attributes(others, other);
    let own = comparable_attributes(module, op).into_iter();
    own.filter(move |&entry| !others.iter().any(|&other| bare(other) == bare(entry)))
        .map(|(name, _)| name)
}

/// The attributes of a symbol, in a form that `func.func` and `llvm.func` have in common.
fn comparable_attributes(module: &Module, op: Op) -> Vec<(&str, Attribute)> {
    let context = module.context();
    let mut attributes = Vec::new();
    for (name, value) in module.all_attributes(op) {
        match context.as_type(value).map(|ty| context.type_kind(ty)) {
            Some(TypeKind::Dialect {
                name: ty,
                parameters,
            }) if name == FUNCTION_TYPE && context.ident_str(*ty) == "llvm.func" => {
                attributes.push((name, parameters[0]));
                if parameters[1] == Attribute::TRUE {
                    attributes.push(("func.varargs", Attribute::TRUE));
                }
            }
            _ if name == "llvm.linkage"
                && context.display_attr(value).to_string() == "#llvm.linkage<external>" => {}
            _ => attributes.push((name, value)),
        }
    }
    attributes
}

/// The names of the attributes of the arguments and results of `op`.
fn value_attribute_names(module: &Module, op: Op) -> impl Iterator<Item = &str> {
    let context = module.context();
    let lists = value_attributes(module, op).into_iter().flatten();
    lists
        .flat_map(|list| context.as_array(list).unwrap_or_default())
        .flat_map(|&dictionary| context.as_dictionary(dictionary).unwrap_or_default())
        .map(|entry| context.ident_str(entry.name))
}

/// A promise about an argument or a result of `op`.
fn value_promise(module: &Module, op: Op) -> Option<&str> {
    value_attribute_names(module, op).find(|name| is_promise(name))
}

/// An attribute in *before* that may rule out a counterexample.
pub(crate) fn objection_to_refutation<'a>(
    [(program, ops), _]: &Sides<'a>,
    found: &Counterexample,
) -> Option<&'a str> {
    let module = program.module();
    let function_promise = |op: Op| {
        let mut names = module.all_attributes(op).into_iter().map(|(name, _)| name);
        if !program.is_declaration(op) {
            return names.find(|name| is_promise(name));
        }
        // The counterexample supposes its results, which any attribute might constrain.
        let mut calls = found.before.calls.iter().chain(&found.after.calls);
        let is_called = calls.any(|call| Some(&*call.callee) == module.symbol_name(op));
        names.find(|name| is_called && !is_neutral(name))
    };
    let is_function = |&op: &Op| !module.regions(op).is_empty() && module.is_function(op);
    let promise = |&op: &Op| {
        // The arguments of the function that is checked are made to keep this one.
        let is_kept = |name| op == ops[0] && name == NO_ALIAS;
        value_attribute_names(module, op)
            .find(|&name| is_promise(name) && !is_kept(name))
            .or_else(|| Some(op).filter(is_function).and_then(function_promise))
    };
    ops.iter().find_map(promise)
}

/// The verdict that takes the place of a proof, if the attributes of the function or of one that it
/// inlines stand in its way. `is_identical` says that the code is the same op for op.
pub(crate) fn objection_to_proof(sides: &Sides<'_>, is_identical: bool) -> Option<Verdict> {
    let modules = sides.each_ref().map(|(program, _)| program.module());
    let functions = sides.each_ref().map(|(_, ops)| ops[0]);
    // The signatures have been compared already, with the attributes of arguments and results.
    let is_compared = |name: &&str| [FUNCTION_TYPE, ARGUMENT_ATTRS, RESULT_ATTRS].contains(name);
    if let Some(name) = changed_attributes(modules, functions).find(|name| !is_compared(name)) {
        return Some(Verdict::unsupported(Reason::AttributeChanged(name.into())));
    }
    callee_gained_attribute(sides).or_else(|| {
        unchecked_promise(sides)
            .or_else(|| unchecked_access_promise(sides))
            .filter(|_| !is_identical)
    })
}

/// A function that is inlined may lose attributes, but not gain them.
fn callee_gained_attribute([(before, old_ops), (after, new_ops)]: &Sides<'_>) -> Option<Verdict> {
    let (old, new) = (before.module(), after.module());
    let mut seen = FxHashSet::from_iter([new_ops[0]]);
    let callees = new_ops.iter().filter_map(|&op| after.inlined_callee(op));
    callees
        .filter(|&callee| seen.insert(callee))
        .find_map(|callee| {
            let name = new.symbol_name(callee)?;
            let original = before.resolve(old_ops[0], old.context().symbol_ref_attr(name));
            let kept = original
                .map(|op| old.all_attributes(op))
                .unwrap_or_default();
            let is_gain = |entry: &(&str, Attribute)| match entry.0 {
                _ if kept.contains(entry) => false,
                ARGUMENT_ATTRS | RESULT_ATTRS => {
                    !original.is_some_and(|op| have_same_value_attributes([old, new], [op, callee]))
                }
                name if original.is_some() => !is_neutral(name),
                name => is_promise(name),
            };
            let (attribute, _) = new.all_attributes(callee).into_iter().find(is_gain)?;
            let (callee, attribute) = (name.into(), attribute.into());
            Some(Verdict::unsupported(Reason::CalleeAttributeChanged {
                callee,
                attribute,
            }))
        })
}

/// Inlining hides the values that pass through a call, so *after* might break a promise that
/// *before* kept.
fn unchecked_promise([_, (program, ops)]: &Sides<'_>) -> Option<Verdict> {
    let module = program.module();
    let promise = |&call: &Op| {
        let callee = program.inlined_callee(call)?;
        let attribute = match value_promise(module, call).or(value_promise(module, callee)) {
            Some(name) => format!("`{name}`"),
            None if value_attributes(module, call) != [None, None] => "an attribute".to_owned(),
            None => return None,
        };
        let callee = module.symbol_name(callee).unwrap_or_default().into();
        Some(Reason::PromiseUnchecked { callee, attribute })
    };
    ops.iter().find_map(promise).map(Verdict::unknown)
}

/// *After* might read or write where a function promises not to, though *before* did not.
fn unchecked_access_promise([_, (program, ops)]: &Sides<'_>) -> Option<Verdict> {
    let module = program.module();
    let promise = |&op: &Op| {
        let own = module.all_attributes(op).into_iter().map(|(name, _)| name);
        own.chain(value_attribute_names(module, op))
            .find(|name| ACCESS_PROMISES.contains(name))
    };
    let has_body =
        |op: &&Op| module.has_trait(**op, Trait::Function) && !program.is_declaration(**op);
    let name = ops.iter().filter(has_body).find_map(promise)?;
    let is_address = |ty| {
        program
            .layout(ty, Assumptions::default())
            .is_ok_and(|layout| matches!(layout.extent, Extent::Pointer(_) | Extent::Buffer(_)))
    };
    let accesses = |&op: &Op| {
        !module.has_trait(op, Trait::NoMemoryEffect)
            && module.operand_types(op).into_iter().any(is_address)
    };
    ops.iter()
        .any(accesses)
        .then(|| Verdict::unknown(Reason::AccessPromiseUnchecked(name.into())))
}
