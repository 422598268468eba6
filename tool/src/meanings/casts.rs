//! Lets a function on tensors of dynamic shape serve an op whose shapes are static.

use foldcheck_dialects::func::RETURN;
use foldcheck_dialects::tensor::CAST;
use foldcheck_ir::{
    Context, DYNAMIC, FUNCTION_TYPE, InsertPoint, Module, Op, Type, TypeKind, Value,
};

/// Whether every value of the type `specific` is also one of `general`.
pub(super) fn includes(context: &Context, general: Type, specific: Type) -> bool {
    let (
        TypeKind::Tensor {
            shape: wide,
            element,
            encoding: None,
        },
        TypeKind::Tensor {
            shape: narrow,
            element: other,
            encoding: None,
        },
    ) = (context.type_kind(general), context.type_kind(specific))
    else {
        return general == specific;
    };
    let has_sizes = |wide: &[i64]| {
        narrow.as_ref().is_some_and(|narrow| {
            wide.len() == narrow.len()
                && wide
                    .iter()
                    .zip(narrow)
                    .all(|(wide, narrow)| *wide == DYNAMIC || wide == narrow)
        })
    };
    element == other && wide.as_deref().is_none_or(has_sizes)
}

/// Gives `function` these types for its first parameters and for its results, each of which its own
/// type [includes].
pub(super) fn narrow(module: &mut Module, function: Op, parameters: &[Type], results: &[Type]) {
    let (context, body) = (module.context().clone(), module.regions(function)[0]);
    let Some(entry) = module.entry_block(body) else {
        return;
    };
    let cast = |module: &mut Module, value: Value, ty: Type, before: Op| {
        module.create_op_at(
            InsertPoint::Before(before),
            context.state(&CAST).operands(&[value]).results(&[ty]),
        )
    };
    for (parameter, &ty) in module
        .block_arguments(entry)
        .to_vec()
        .into_iter()
        .zip(parameters)
    {
        let general = module.value_type(parameter);
        if general != ty {
            let first = module
                .first_op(entry)
                .expect("a verified block has a terminator");
            let widened = cast(module, parameter, general, first);
            module.replace_all_uses(parameter, module.result(widened, 0));
            module.set_operand(widened, 0, parameter);
            module.set_value_type(parameter, ty);
        }
    }
    for end in Vec::from_iter(
        module
            .child_ops(function)
            .filter(|&op| module.is(op, &RETURN)),
    ) {
        for (position, &ty) in results.iter().enumerate() {
            let returned = module.operand(end, position);
            if module.value_type(returned) != ty {
                let narrowed = cast(module, returned, ty, end);
                module.set_operand(end, position, module.result(narrowed, 0));
            }
        }
    }
    let ty = context.function_type(&module.argument_types(entry), results);
    module.set_attr(function, FUNCTION_TYPE, context.type_attr(ty));
}
