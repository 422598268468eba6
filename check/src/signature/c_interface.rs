//! The wrappers that `llvm.emit_c_interface` asks for. They take each descriptor by pointer, and
//! write a struct of results through a first parameter.

use foldcheck_ir::{ARGUMENT_ATTRS, FUNCTION_TYPE, Module, Op, Value};

use super::mapping::returns;

/// A wrapper has the name of its function after this.
pub(crate) const WRAPPER_PREFIX: &str = "_mlir_ciface_";

/// Makes `wrapper` take and return by value each struct that it only loads or stores once, so that
/// it can be compared with the function that it was made for.
pub(crate) fn pass_by_value(module: &mut Module, wrapper: Op) {
    let Some(entry) = module.single_block(module.regions(wrapper)[0]) else {
        return;
    };
    let (mut parameters, mut result) = (Vec::new(), None);
    for (position, parameter) in module
        .block_arguments(entry)
        .to_vec()
        .into_iter()
        .enumerate()
    {
        if let Some(load) = only_user(module, parameter, "llvm.load") {
            let loaded = module.result(load, 0);
            module.set_value_type(parameter, module.value_type(loaded));
            module.replace_all_uses(loaded, parameter);
            module.detach_op(load);
        } else if let Some(store) = only_user(module, parameter, "llvm.store")
            && (position, module.operand(store, 1)) == (0, parameter)
            && let Some(end) =
                { returns(module, wrapper).find(|&end| module.operands(end).is_empty()) }
        {
            let stored = module.operand(store, 0);
            module.set_operands(end, &[stored]);
            module.detach_op(store);
            result = Some(module.value_type(stored));
            continue;
        }
        parameters.push(parameter);
    }
    module.set_block_arguments(entry, &parameters);
    let context = module.context().clone();
    let (_, declared) = module.function_signature(wrapper).unwrap_or_default();
    let ty = context.function_type(
        &module.types_of(&parameters),
        result.as_ref().map_or(declared, std::slice::from_ref),
    );
    module.set_attr(wrapper, FUNCTION_TYPE, context.type_attr(ty));
    if let Some(attributes) =
        module.attr_as(wrapper, ARGUMENT_ATTRS, foldcheck_ir::Context::as_array)
    {
        let kept = attributes
            .get(usize::from(result.is_some())..)
            .unwrap_or_default();
        module.set_attr(wrapper, ARGUMENT_ATTRS, context.array_attr(kept));
    }
}

fn only_user(module: &Module, value: Value, name: &str) -> Option<Op> {
    let user = module.users(value).next()?;
    (module.has_one_use(value) && module.op_name(user) == name).then_some(user)
}
