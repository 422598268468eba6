//! The wrappers that `llvm.emit_c_interface` asks for. They take each descriptor by pointer, and
//! write a struct of results through a first parameter.

use foldcheck_ir::{ARGUMENT_ATTRS, Context, FUNCTION_TYPE, Module, Op, Type, TypeKind, Value};

use super::mapping::returns;

/// A wrapper has the name of its function after this.
pub(crate) const WRAPPER_PREFIX: &str = "_mlir_ciface_";

/// The alignment of a descriptor, and so the most that a caller promises for a pointer to one.
const DESCRIPTOR_ALIGNMENT: i64 = 8;

/// Makes `wrapper` take and return its structs by value, so that it can be compared with the function
/// that it was made for, whose arguments have the types `inputs`. Gives whether the wrapper had
/// every descriptor and struct of results behind a pointer, and nothing else.
pub(crate) fn pass_by_value(module: &mut Module, wrapper: Op, inputs: &[Type]) -> bool {
    let context = module.context().clone();
    let is_struct = |ty| {
        matches!(context.type_kind(ty), TypeKind::Dialect { name, .. }
            if context.ident_str(*name) == "llvm.struct")
    };
    let is_descriptor = |&ty: &Type| {
        matches!(
            context.type_kind(ty),
            TypeKind::MemRef { .. } | TypeKind::Tensor { .. }
        )
    };
    let (_, declared) = module.function_signature(wrapper).unwrap_or_default();
    let entry = module.single_block(module.regions(wrapper)[0]);
    let Some(entry) = entry.filter(|_| !declared.iter().copied().any(is_struct)) else {
        return false;
    };
    let (mut parameters, mut result) = (Vec::new(), None);
    for (position, parameter) in module
        .block_arguments(entry)
        .to_vec()
        .into_iter()
        .enumerate()
    {
        if let Some(store) = only_access(module, parameter, "llvm.store")
            && (position, module.operand(store, 1)) == (0, parameter)
            && is_struct(module.value_type(module.operand(store, 0)))
            && let Some(end) =
                { returns(module, wrapper).find(|&end| module.operands(end).is_empty()) }
        {
            let stored = module.operand(store, 0);
            module.set_operands(end, &[stored]);
            module.detach_op(store);
            result = Some(module.value_type(stored));
            continue;
        }
        // Parameters beyond those of the original are buffers for its results.
        if inputs.get(parameters.len()).is_none_or(is_descriptor) {
            let load = only_access(module, parameter, "llvm.load");
            let Some(load) = load.filter(|&load| is_struct(module.result_types(load)[0])) else {
                return false;
            };
            let loaded = module.result(load, 0);
            module.set_value_type(parameter, module.value_type(loaded));
            module.replace_all_uses(loaded, parameter);
            module.detach_op(load);
        }
        parameters.push(parameter);
    }
    module.set_block_arguments(entry, &parameters);
    let (_, declared) = module.function_signature(wrapper).unwrap_or_default();
    let ty = context.function_type(
        &module.types_of(&parameters),
        result.as_ref().map_or(declared, std::slice::from_ref),
    );
    module.set_attr(wrapper, FUNCTION_TYPE, context.type_attr(ty));
    if let Some(attributes) = module.attr_as(wrapper, ARGUMENT_ATTRS, Context::as_array) {
        let kept = attributes
            .get(usize::from(result.is_some())..)
            .unwrap_or_default();
        module.set_attr(wrapper, ARGUMENT_ATTRS, context.array_attr(kept));
    }
    true
}

/// The one user of `pointer`, if it has this name and asks for no more alignment than is promised.
fn only_access(module: &Module, pointer: Value, name: &str) -> Option<Op> {
    let user = module.users(pointer).next()?;
    let alignment = module.attr_as(user, "alignment", Context::as_i64);
    let is_aligned = alignment.is_none_or(|bytes| bytes <= DESCRIPTOR_ALIGNMENT);
    (module.has_one_use(pointer) && module.op_name(user) == name && is_aligned).then_some(user)
}
