//! What each trait demands of an op.

use super::Check;
use crate::function::{self, VISIBILITIES};
use crate::{
    Context, DYNAMIC, Module, Op, OpDef, SYMBOL_NAME, SYMBOL_VISIBILITY, Trait, Type, TypeKind,
};

pub(super) fn check(module: &Module, op: Op, def: &OpDef) -> Check {
    if def.has_trait(Trait::Terminator) && module.next_op(op).is_some() {
        return Err("is a terminator, so it must be last in its block".into());
    }
    if !def.parents.is_empty()
        && !module
            .parent_op(op)
            .is_some_and(|parent| def.parents.contains(&module.op_name(parent)))
    {
        return Err(format!(
            "must be directly inside `{}`",
            def.parents.join("` or `")
        ));
    }

    if def.has_trait(Trait::Symbol) && module.attr(op, SYMBOL_NAME).is_some() {
        check_symbol(module, op)?;
    }
    if def.has_trait(Trait::Function) {
        function::verify(module, op)?;
    }
    def.custom_traits
        .iter()
        .try_for_each(|custom| custom.verify_op(module, op))
}

fn check_symbol(module: &Module, op: Op) -> Check {
    let context = module.context();
    if module.symbol_name(op).is_none() {
        return Err("needs a name that is a UTF-8 string".into());
    }
    if module.attr(op, SYMBOL_VISIBILITY).is_some_and(|attr| {
        !context
            .as_str(attr)
            .is_some_and(|word| VISIBILITIES.contains(&word))
    }) {
        return Err(format!(
            "needs its visibility to be one of: {}",
            VISIBILITIES.join(", ")
        ));
    }
    match module
        .parent_op(op)
        .filter(|&parent| !module.has_unknown_traits(parent))
        .and_then(|parent| module.def(parent))
    {
        Some(parent) if !parent.has_trait(Trait::SymbolTable) => Err(format!(
            "is a symbol, but `{}` is not a symbol table",
            parent.name
        )),
        _ => Ok(()),
    }
}

pub(super) fn check_elementwise(module: &Module, op: Op) -> Check {
    let context = module.context();
    let is_container = |&ty: &Type| {
        matches!(
            context.type_kind(ty),
            TypeKind::Vector { .. } | TypeKind::Tensor { .. }
        )
    };
    let mut containers = module
        .operands(op)
        .iter()
        .map(|&value| module.value_type(value))
        .filter(is_container);
    let mut results = module.results(op).map(|value| module.value_type(value));
    let holds = match containers.next() {
        None => !results.any(|ty| is_container(&ty)),
        Some(first) => containers
            .chain(results)
            .all(|other| have_compatible_shapes(context, first, other)),
    };
    if holds {
        Ok(())
    } else {
        Err(
            "is elementwise, so its results and its vector or tensor operands must have one shape"
                .into(),
        )
    }
}

fn have_compatible_shapes(context: &Context, first: Type, second: Type) -> bool {
    use TypeKind::{Tensor, Vector};
    let is_compatible = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    let is_same_kind = match (context.type_kind(first), context.type_kind(second)) {
        (Vector { scalable: a, .. }, Vector { scalable: b, .. }) => a == b,
        (a, b) => matches!((a, b), (Tensor { .. }, Tensor { .. })),
    };
    is_same_kind
        && match (context.shape(first), context.shape(second)) {
            (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(is_compatible),
            (a, b) => a == b,
        }
}
