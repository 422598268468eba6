//! A definition takes each region of its op as a function, which it calls to run the region.

use foldcheck_dialects::func::CALL_INDIRECT;
use foldcheck_ir::{Context, Module, Op, Region, Type, Types};

/// The attribute in which a function names the terminator of each region of its op.
pub(super) const TERMINATORS: &str = "terminators";

/// The last op of a region that is not empty.
pub(super) fn terminator(module: &Module, region: Region) -> Option<Op> {
    module.last_op(module.entry_block(region)?)
}

/// The types of the parameters that stand for the regions of `op`.
pub(super) fn parameter_types(module: &Module, op: Op) -> Types {
    let as_function = |&region: &Region| -> Type {
        let arguments = module.types_of(module.entry_arguments(region));
        let yielded = terminator(module, region).map(|end| module.operand_types(end));
        module
            .context()
            .function_type(&arguments, &yielded.unwrap_or_default())
    };
    module.regions(op).iter().map(as_function).collect()
}

/// Whether `function`, which defines `op` of `original`, does nothing with its regions but call them.
pub(super) fn are_only_called(original: &Module, op: Op, module: &Module, function: Op) -> bool {
    let parameters = module.entry_arguments(module.regions(function)[0]).iter();
    let regions = parameters
        .skip(original.operands(op).len())
        .take(original.regions(op).len());
    let is_call =
        |used| module.is(module.user(used), &CALL_INDIRECT) && module.operand_index(used) == 0;
    let has_body = module.entry_block(module.regions(function)[0]).is_some();
    (has_body || original.regions(op).is_empty())
        && regions.flat_map(|&region| module.uses(region)).all(is_call)
}

/// A function is not told how a region ends, so it serves only regions that end in the terminators
/// that it names. If it names none, each is its dialect's `yield`.
pub(super) fn check(module: &Module, op: Op, file: &Module, function: Op) -> Result<(), String> {
    let (context, name) = (module.context(), module.op_name(op));
    if !are_only_called(module, op, file, function) {
        return Err("does more with a region than call it".into());
    }
    let stated = file.attr_as(function, TERMINATORS, Context::as_array);
    let usual = format!("{}.yield", name.split('.').next().unwrap_or_default());
    for (position, &region) in module.regions(op).iter().enumerate() {
        let Some(end) = terminator(module, region) else {
            continue;
        };
        let wanted = stated.map_or(Some(&*usual), |names| context.as_str(*names.get(position)?));
        let found = module.op_name(end);
        if wanted != Some(found) {
            return Err(format!(
                "does not name {found} in its attribute `{TERMINATORS}`"
            ));
        }
        if !module.own_attributes(end).is_empty() || !module.regions(end).is_empty() {
            return Err(format!("cannot see the attributes or regions of {found}"));
        }
    }
    Ok(())
}
