//! Edits two functions so that they have the common signature of their mapping.
//!
//! A tensor that became a buffer is passed to both sides as that buffer, which nothing else
//! overlaps, and is returned from both as a tensor. So is a result that became an out-parameter.
//! Every other value is passed and returned as *before* has it.

use foldcheck_ir::{
    ARGUMENT_ATTRS, Attribute, Block, Context, FUNCTION_TYPE, InsertPoint, Module, NamedAttrs, Op,
    RESULT_ATTRS, Type, TypeKind, Value,
};
use foldcheck_semantics::symbolic::SCRATCH_ARGUMENT;

use super::boundary::{Builder, DECODE, DISCARD, ENCODE, ENTER, LEAVE, READ, WRITE};
use super::mapping::{Mapping, Returned, Route, returns};

pub(super) fn before(module: &mut Module, function: Op, mapping: &Mapping) {
    let (entry, mut builder) = at_entry(module, function);
    for (position, parameter) in mapping.parameters.iter().enumerate() {
        let Some(old) = parameter.old else {
            builder.module.add_block_argument(entry, parameter.common);
            continue;
        };
        if parameter.is_bufferized() {
            let buffer = builder.module.block_arguments(entry)[position];
            // The argument keeps its name, so its uses must move to the tensor before it is read.
            let tensor = builder.add(READ, &[], &[old])[0];
            builder.module.replace_all_uses(buffer, tensor);
            builder.module.set_value_type(buffer, parameter.common);
            let read = builder.module.defining_op(tensor).expect("it is a result");
            builder.module.set_operands(read, &[buffer]);
            if parameter.is_scratch {
                builder.add(DISCARD, &[buffer], &[]);
            }
        }
    }
    finish_returns(module, function, mapping, |builder, parameters, values| {
        let mut returned = Vec::new();
        for (result, &value) in mapping.results.iter().zip(values) {
            match result.route {
                Route::Result(_) => returned.push(value),
                Route::OutParameter(out) => {
                    drop(builder.add(WRITE, &[value, parameters[out]], &[]))
                }
                Route::Dropped => {}
            }
        }
        returned
    });
    let attributes = argument_attributes(module, function, mapping);
    set_signature(module, function, mapping, attributes);
}

pub(super) fn after(module: &mut Module, function: Op, before: (&Module, Op), mapping: &Mapping) {
    let (entry, mut builder) = at_entry(module, function);
    let carriers = builder.module.block_arguments(entry).to_vec();
    for parameter in &mapping.parameters {
        let common = builder.module.add_block_argument(entry, parameter.common);
        let own = &carriers[parameter.new.clone()];
        let types = builder.module.types_of(own);
        for (&carrier, value) in own.iter().zip(builder.convert(ENCODE, &[common], &types)) {
            builder.module.replace_all_uses(carrier, value);
        }
    }
    let common = module.block_arguments(entry)[carriers.len()..].to_vec();
    module.set_block_arguments(entry, &common);
    let direct = |result: &Returned| match result.route {
        Route::Result(ty) => Some((ty, result.old)),
        _ => None,
    };
    let (represented, old): (Vec<Type>, Vec<Type>) =
        mapping.results.iter().filter_map(direct).unzip();
    let reads_results = old != represented;
    if reads_results {
        at_entry(module, function).1.add(ENTER, &[], &[]);
    }
    finish_returns(module, function, mapping, |builder, _, values| {
        if reads_results {
            builder.add(LEAVE, &[], &[]);
        }
        let decoded = builder.convert(DECODE, values, &represented);
        builder.convert(READ, &decoded, &old)
    });
    let attributes = argument_attributes(before.0, before.1, mapping);
    set_signature(module, function, mapping, attributes);
    if let Some(results) = before
        .0
        .attr(before.1, RESULT_ATTRS)
        .filter(|_| !mapping.changes_before())
    {
        module.set_attr(function, RESULT_ATTRS, results);
    }
}

fn at_entry(module: &mut Module, function: Op) -> (Block, Builder<'_>) {
    let entry = module.entry_block(module.regions(function)[0]);
    let entry = entry.expect("the function has a body");
    let point = (module.first_op(entry)).map_or(InsertPoint::End(entry), InsertPoint::Before);
    (entry, Builder { module, point })
}

/// Makes each return give the common results. `direct` gets the common parameters and what was
/// returned, and gives the results that need no out-parameter.
fn finish_returns(
    module: &mut Module,
    function: Op,
    mapping: &Mapping,
    direct: impl Fn(&mut Builder<'_>, &[Value], &[Value]) -> Vec<Value>,
) {
    let parameters = module.entry_arguments(module.regions(function)[0]).to_vec();
    let context = module.context().clone();
    for op in returns(module, function).collect::<Vec<_>>() {
        let values = module.operands(op).to_vec();
        let point = InsertPoint::Before(op);
        let mut builder = Builder { module, point };
        let mut direct = direct(&mut builder, &parameters, &values).into_iter();
        let mut results = Vec::new();
        for result in &mapping.results {
            match result.route {
                Route::Result(_) => results.extend(direct.next()),
                Route::OutParameter(out) => {
                    results.extend(builder.add(
                        READ,
                        &[parameters[out]],
                        &[as_tensor(&context, result.old)],
                    ));
                    builder.add(DISCARD, &[parameters[out]], &[]);
                }
                Route::Dropped => {}
            }
        }
        module.set_operands(op, &results);
    }
}

fn as_tensor(context: &Context, ty: Type) -> Type {
    match context.type_kind(ty) {
        TypeKind::MemRef {
            shape: Some(shape),
            element,
            ..
        } => context.tensor_type(shape, *element),
        _ => ty,
    }
}

/// The attributes of the arguments of *before*, with each new buffer marked as distinct.
fn argument_attributes(module: &Module, function: Op, mapping: &Mapping) -> Attribute {
    let context = module.context();
    let own = module
        .attr_as(function, ARGUMENT_ATTRS, Context::as_array)
        .unwrap_or_default();
    let distinct = context.named("llvm.noalias", Attribute::UNIT);
    let mut dictionaries = Vec::new();
    for (position, parameter) in mapping.parameters.iter().enumerate() {
        let entries = own
            .get(position)
            .and_then(|&entries| context.as_dictionary(entries));
        let mut entries = NamedAttrs::from_slice(entries.unwrap_or_default());
        if parameter.old != Some(parameter.common) {
            entries.retain(|entry| entry.name != distinct.name);
            entries.push(distinct);
        }
        if parameter.is_scratch {
            entries.push(context.named(SCRATCH_ARGUMENT, Attribute::UNIT));
        }
        dictionaries.push(context.dictionary_attr(&entries));
    }
    context.array_attr(&dictionaries)
}

fn set_signature(module: &mut Module, function: Op, mapping: &Mapping, attributes: Attribute) {
    let context = module.context().clone();
    let inputs: Vec<Type> = mapping.parameters.iter().map(|one| one.common).collect();
    let result = |result: &Returned| match result.route {
        Route::Result(_) => Some(result.old),
        Route::OutParameter(_) => Some(as_tensor(&context, result.old)),
        Route::Dropped => None,
    };
    let results: Vec<Type> = mapping.results.iter().filter_map(result).collect();
    let ty = context.type_attr(context.function_type(&inputs, &results));
    module.set_attr(function, FUNCTION_TYPE, ty);
    module.set_attr(function, ARGUMENT_ATTRS, attributes);
    module.remove_attr(function, RESULT_ATTRS);
}
