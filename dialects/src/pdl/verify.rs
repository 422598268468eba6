//! What makes a pattern well formed, beyond the types of its handles.

use foldcheck_ir::{Context, Module, Op};

use super::{
    Handle, INDEX, NAME, OPERATION, REWRITE, VALUE, attribute_names, is_in_rewrite,
    named_attributes, op_name,
};
use crate::checks::require;

type Check = Result<(), String>;

fn handles(module: &Module, types: &[foldcheck_ir::Type]) -> Vec<Handle> {
    types
        .iter()
        .filter_map(|&ty| Handle::of(module.context(), ty))
        .collect()
}

fn has_no_arguments(module: &Module, op: Op) -> Check {
    let arguments = module.entry_arguments(module.regions(op)[0]);
    require(arguments.is_empty(), "needs a body without arguments")
}

pub(super) fn pattern(module: &Module, op: Op) -> Check {
    has_no_arguments(module, op)?;
    let benefit = module.attr_as(op, super::BENEFIT.name, Context::as_i64);
    require(benefit >= Some(0), "needs a benefit that is not negative")?;
    if let Some(foreign) = module
        .walk(op)
        .find(|&inner| module.def(inner).is_none_or(|def| def.dialect() != "pdl"))
    {
        return Err(format!(
            "may hold only PDL's ops, not `{}`",
            module.op_name(foreign)
        ));
    }
    require(
        module
            .child_ops(op)
            .last()
            .is_some_and(|last| module.is(last, &REWRITE)),
        "must end in a `pdl.rewrite`",
    )?;
    require(
        module
            .child_ops(op)
            .any(|inner| module.is(inner, &OPERATION)),
        "must match at least one op",
    )
}

pub(super) fn rewrite(module: &Module, op: Op) -> Check {
    has_no_arguments(module, op)?;
    let is_native = module.attr(op, NAME.name).is_some();
    let has_body = module.entry_block(module.regions(op)[0]).is_some();
    require(
        is_native != has_body,
        "needs either a body or the name of a native rewrite",
    )?;
    require(
        is_native || module.operand_group(op, 1).is_empty(),
        "takes arguments only for a native rewrite",
    )
}

pub(super) fn constraint(module: &Module, op: Op) -> Check {
    require(
        !module.operands(op).is_empty(),
        "needs at least one argument",
    )?;
    require(
        !handles(module, &module.result_types(op)).contains(&Handle::Operation),
        "cannot give an op",
    )
}

pub(super) fn native_rewrite(module: &Module, op: Op) -> Check {
    require(
        module.operands(op).len() + module.results(op).len() > 0,
        "needs at least one argument or result",
    )
}

/// Whatever a match leaves open must be found in some op.
pub(super) fn is_bound(module: &Module, op: Op) -> Check {
    require(
        module.has_used_results(op),
        "is not used, so nothing binds it",
    )
}

pub(super) fn attribute(module: &Module, op: Op) -> Check {
    if module.attr(op, VALUE.name).is_some() {
        return require(
            module.operands(op).is_empty(),
            "takes a type or a value, not both",
        );
    }
    require(!is_in_rewrite(module, op), "needs a value in a rewrite")?;
    is_bound(module, op)
}

pub(super) fn types(module: &Module, op: Op) -> Check {
    if module.attrs(op).is_empty() {
        is_bound(module, op)
    } else {
        Ok(())
    }
}

pub(super) fn operation(module: &Module, op: Op) -> Check {
    require(
        op_name(module, op).is_some() || !is_in_rewrite(module, op),
        "needs the name of an op in a rewrite",
    )?;
    require(
        attribute_names(module, op).len() == module.operand_group(op, 1).len(),
        "needs one name for each attribute",
    )?;
    let named = named_attributes(module, op);
    named
        .windows(2)
        .find(|pair| pair[0].0 == pair[1].0)
        .map_or(Ok(()), |pair| {
            Err(format!("names the attribute `{}` twice", pair[0].0))
        })
}

pub(super) fn results(module: &Module, op: Op) -> Check {
    let is_range = handles(module, &module.result_types(op)) == [Handle::Values];
    require(
        is_range || module.attr(op, INDEX.name).is_some(),
        "gives a range unless it has an index",
    )
}

pub(super) fn range(module: &Module, op: Op) -> Check {
    let result = handles(module, &module.result_types(op));
    require(
        handles(module, &module.operand_types(op))
            .iter()
            .all(|part| result == [part.range()]),
        "needs operands of its own element type",
    )
}

pub(super) fn replace(module: &Module, op: Op) -> Check {
    require(
        module.operand_group(op, 1).is_empty() || module.operand_group(op, 2).is_empty(),
        "takes an op or values, not both",
    )
}
