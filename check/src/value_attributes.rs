//! The attributes of arguments and results, on functions and on calls.
//!
//! None is modelled, yet each may be a promise about a value: with `llvm.noundef`, poison is
//! undefined behaviour. So a verdict stands only where they cannot have changed it.

use foldcheck_ir::{AttrKind, Attribute, Module, Op};
use foldcheck_semantics::Program;
use rustc_hash::FxHashMap;

use crate::function::{Sides, are_identical, value_attributes};
use crate::{Reason, Verdict};

/// The name of one from the `llvm` dialect, where most are known to be promises.
pub(crate) fn llvm_attribute(module: &Module, op: Op) -> Option<&str> {
    let context = module.context();
    let lists = value_attributes(module, op).into_iter().flatten();
    lists
        .flat_map(|list| context.as_array(list).unwrap_or_default())
        .flat_map(|&dictionary| context.as_dictionary(dictionary).unwrap_or_default())
        .map(|entry| context.ident_str(entry.name))
        .find(|name| name.starts_with("llvm."))
}

/// The verdict that takes the place of a proof, if a callee or a call stands in its way.
pub(crate) fn objection_to_proof(sides: &Sides<'_>) -> Option<Verdict> {
    changed_callee(sides).or_else(|| unchecked_promise(sides))
}

/// A function that is inlined may lose its attributes. Any other must keep them.
fn changed_callee([(before, old_ops), (after, new_ops)]: &Sides<'_>) -> Option<Verdict> {
    let referenced: Vec<_> = references(after, new_ops).collect();
    if referenced.is_empty() {
        return None;
    }
    let originals: FxHashMap<_, _> = references(before, old_ops).collect();
    let is_changed = |&(reference, function): &(Attribute, Op)| {
        let new = value_attributes(after.module(), function);
        let old = originals
            .get(&reference)
            .map(|&op| value_attributes(before.module(), op));
        let may_lose = is_inlined(after, function);
        let mut lists = old.unwrap_or_default().into_iter().zip(new);
        function != new_ops[0] && lists.any(|(old, new)| old != new && !(may_lose && new.is_none()))
    };
    let (_, function) = referenced.into_iter().find(is_changed)?;
    let name = after.module().symbol_name(function).unwrap_or_default();
    Some(Verdict::unsupported(Reason::CalleeAttributesChanged(
        name.into(),
    )))
}

/// Inlining hides the values that pass through a call, so *after* might break a promise that
/// *before* kept.
fn unchecked_promise(sides: &Sides<'_>) -> Option<Verdict> {
    let (program, ops) = &sides[1];
    let module = program.module();
    let promise = |&call: &Op| {
        let callee = program.callee(call).filter(|&op| is_inlined(program, op))?;
        let attribute = match llvm_attribute(module, call).or(llvm_attribute(module, callee)) {
            Some(name) => format!("`{name}`"),
            None if value_attributes(module, call) != [None, None] => "an attribute".to_owned(),
            None => return None,
        };
        let callee = module.symbol_name(callee).unwrap_or_default().into();
        Some(Reason::PromiseUnchecked { callee, attribute })
    };
    let reason = ops.iter().find_map(promise)?;
    (!are_identical(sides)).then(|| Verdict::unknown(reason))
}

fn is_inlined(program: &Program<'_>, function: Op) -> bool {
    let is_function = program
        .module()
        .has_trait(function, foldcheck_ir::Trait::Function);
    is_function && !program.is_declaration(function)
}

/// The symbols that `ops` call or otherwise name, each after the reference to it.
fn references<'a>(
    program: &'a Program<'_>,
    ops: &'a [Op],
) -> impl Iterator<Item = (Attribute, Op)> + 'a {
    let module = program.module();
    let context = module.context();
    ops.iter().flat_map(move |&op| {
        let properties = module
            .unknown_properties(op)
            .and_then(|all| context.as_dictionary(all));
        let entries = module
            .attrs(op)
            .iter()
            .chain(properties.unwrap_or_default());
        entries
            .filter(|entry| matches!(context.attr_kind(entry.value), AttrKind::SymbolRef(_)))
            .filter_map(move |entry| Some((entry.value, program.resolve(op, entry.value)?)))
    })
}
