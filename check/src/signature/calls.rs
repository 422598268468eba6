//! Makes *after* call a declaration whose signature changed as *before* does, so that the two calls
//! are one event.

use foldcheck_ir::{
    FUNCTION_TYPE, InsertPoint, Module, OPERAND_SEGMENT_SIZES, Op, OpState, Type, TypeKind,
};
use foldcheck_semantics::Program;
use rustc_hash::FxHashMap;

use super::boundary::{Builder, DECODE, DISCARD, ENCODE, READ, SEPARATE};
use super::mapping::Parameter;
use super::{Mapped, Mapping};

/// `module` is a copy of that of `after`.
pub(super) fn adapt(module: &mut Module, after: &Program<'_>, declarations: &[Mapped]) {
    if declarations.is_empty() {
        return;
    }
    let mappings =
        FxHashMap::from_iter(declarations.iter().map(|(ops, mapping)| (ops[1], mapping)));
    for call in after.module().walk(after.module().root()) {
        if let Some(mapping) = after.callee(call).and_then(|callee| mappings.get(&callee)) {
            adapt_call(module, call, mapping);
        }
    }
    let context = module.context().clone();
    for (&declaration, mapping) in &mappings {
        let inputs: Vec<Type> = mapping
            .parameters
            .iter()
            .filter_map(|one| one.old)
            .collect();
        let ty = context.function_type(&inputs, &result_types(mapping));
        module.set_attr(declaration, FUNCTION_TYPE, context.type_attr(ty));
    }
}

fn result_types(mapping: &Mapping) -> Vec<Type> {
    mapping.results.iter().map(|result| result.old).collect()
}

fn adapt_call(module: &mut Module, call: Op, mapping: &Mapping) {
    let (context, operands) = (module.context().clone(), module.operands(call).to_vec());
    // A variadic call passes more than the signature says.
    if operands.len() != mapping.parameters.last().map_or(0, |last| last.new.end) {
        return;
    }
    let mut attributes = module.attrs(call).to_vec();
    attributes.retain(|entry| context.ident_str(entry.name) != OPERAND_SEGMENT_SIZES);
    let point = InsertPoint::Before(call);
    let mut builder = Builder { module, point };
    let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
    for parameter in &mapping.parameters {
        let common = builder.convert(
            DECODE,
            &operands[parameter.new.clone()],
            &[parameter.common],
        );
        arguments.extend(builder.convert(READ, &common, parameter.old.as_slice()));
        if let TypeKind::MemRef { .. } = context.type_kind(parameter.common) {
            buffers.push((common[0], parameter));
        }
    }
    for (position, &(first, one)) in buffers.iter().enumerate() {
        for &(second, other) in &buffers[..position] {
            // The callee may write a buffer while it reads a tensor from the other.
            let may_write = |own: &Parameter| own.is_scratch || !own.is_bufferized();
            if may_write(one) && other.is_bufferized() || may_write(other) && one.is_bufferized() {
                builder.add(SEPARATE, &[first, second], &[]);
            }
        }
    }
    for &(buffer, _) in buffers.iter().filter(|(_, own)| own.is_scratch) {
        builder.add(DISCARD, &[buffer], &[]);
    }
    let state = OpState::new(context.op_kind("func.call")).attributes(&attributes);
    let state = state.operands(&arguments).results(&result_types(mapping));
    let adapted = builder.module.create_op_at(point, state);
    let results: Vec<_> = builder.module.results(adapted).collect();
    let carriers = builder.convert(ENCODE, &results, &builder.module.result_types(call));
    for (old, new) in module.results(call).zip(carriers) {
        module.replace_all_uses(old, new);
    }
    module.detach_op(call);
}
