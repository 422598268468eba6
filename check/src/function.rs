//! A function in its program, and the interface that two must share to be compared.

use foldcheck_ir::{ARGUMENT_ATTRS, Attribute, Module, Op, RESULT_ATTRS, Type, Types, Value};
use foldcheck_semantics::{Program, declared_index_width};

use crate::Reason;
use crate::equivalence::are_equivalent;

/// The ops that *before* and *after* may run.
pub(crate) type Sides<'a> = [(&'a Program<'a>, Vec<Op>); 2];

/// A function with a body, in its program.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub program: &'a Program<'a>,
    pub op: Op,
}

impl<'a> Function<'a> {
    pub(crate) fn module(self) -> &'a Module {
        self.program.module()
    }

    pub(crate) fn parameters(self) -> &'a [Value] {
        let module = self.module();
        module
            .entry_block(module.regions(self.op)[0])
            .map_or(&[], |entry| module.block_arguments(entry))
    }

    /// None for a function with no known return, whose terminators are events.
    pub(crate) fn result_types(self) -> &'a [Type] {
        self.program.result_types(self.op).unwrap_or_default()
    }

    fn signature(self) -> (Types, &'a [Type]) {
        (
            self.module().types_of(self.parameters()),
            self.result_types(),
        )
    }

    /// The attributes of its arguments, and those of its results.
    fn value_attributes(self) -> [Option<Attribute>; 2] {
        value_attributes(self.module(), self.op)
    }
}

/// Whether the two, and all that they call, differ at most in their own names and attributes.
pub(crate) fn are_identical([(before, old), (after, new)]: &Sides<'_>) -> bool {
    let modules = [before.module(), after.module()];
    are_equivalent(modules, old.iter().copied(), new.iter().copied())
}

/// Why the two cannot be given the same arguments, if they cannot.
pub(crate) fn interface_change(before: Function<'_>, after: Function<'_>) -> Option<Reason> {
    let own = [before, after].map(|function| Some(function.op));
    let returns = [before, after].map(|function| function.program.return_op(function.op));
    for ops in [own, returns] {
        let [Some(old), Some(new)] = ops else {
            continue;
        };
        let (old, new) = (before.module().op_name(old), after.module().op_name(new));
        if old != new {
            let (old, new) = (old.into(), new.into());
            return Some(Reason::OpChanged { old, new });
        }
    }
    if before.program.is_declaration(before.op) || after.program.is_declaration(after.op) {
        return Some(Reason::NoBody);
    }
    if before.signature() != after.signature() {
        let context = before.module().context();
        let [old, new] = [before, after].map(|function| {
            let (parameters, results) = function.signature();
            context
                .display_type(context.function_type(&parameters, results))
                .to_string()
        });
        return Some(Reason::SignatureChanged { old, new });
    }
    let index_width = |function: Function<'_>| {
        declared_index_width(function.module(), function.op).map(|width| width.unwrap_or(64))
    };
    if index_width(before) != index_width(after) {
        return Some(Reason::IndexWidthChanged);
    }
    (before.value_attributes() != after.value_attributes())
        .then_some(Reason::ValueAttributesChanged)
}

/// The attributes that `op` gives to arguments, and those it gives to results.
pub(crate) fn value_attributes(module: &Module, op: Op) -> [Option<Attribute>; 2] {
    [ARGUMENT_ATTRS, RESULT_ATTRS].map(|name| module.attr_or_property(op, name))
}
