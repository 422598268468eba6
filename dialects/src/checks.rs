//! What the definitions of several dialects need in order to read and check an op.

use foldcheck_ir::{Context, Module, NamedAttrs, Op, PropertyDef, Type};

/// Checks that two lists of types agree. The error reads "`has` (found), but `wants` (wanted)".
pub(crate) fn same_types(
    module: &Module,
    has: &str,
    found: &[Type],
    wants: &str,
    wanted: &[Type],
) -> Result<(), String> {
    if found == wanted {
        return Ok(());
    }
    let [found, wanted] = [found, wanted].map(|types| module.context().display_types(types));
    Err(format!("{has} ({found}), but {wants} ({wanted})"))
}

/// Gives the error `problem` unless `holds`.
pub(crate) fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

/// The numbers in a required property that is a dense array.
pub(crate) fn integers(module: &Module, op: Op, property: &PropertyDef) -> Vec<i64> {
    let numbers = module.attr_as(op, property.name, Context::as_int_array);
    numbers.expect("a required property")
}

/// Turns `old = [1, 2]`, as an older release prints it, into the dense array `property`.
pub(crate) fn upgrade_array(
    context: &Context,
    attributes: &mut NamedAttrs,
    old: &str,
    property: &PropertyDef,
) {
    if old != property.name && context.find_attr(attributes, property.name).is_some() {
        return;
    }
    for entry in attributes
        .iter_mut()
        .filter(|entry| context.ident_str(entry.name) == old)
    {
        let numbers = context.as_array(entry.value).and_then(|items| {
            items
                .iter()
                .map(|&item| context.as_i64(item))
                .collect::<Option<Vec<_>>>()
        });
        if let Some(numbers) = numbers {
            *entry = context.named(property.name, context.int_array_attr(Type::I64, &numbers));
        }
    }
}
