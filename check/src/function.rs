//! A function in its program, and the interface that two must share to be compared.

use foldcheck_ir::{ARGUMENT_ATTRS, Attribute, Module, Op, RESULT_ATTRS, Type, Types, Value};
use foldcheck_semantics::Program;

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

    /// None for a dialect's own function op, whose terminator is an event.
    pub(crate) fn result_types(self) -> &'a [Type] {
        let module = self.module();
        module
            .def(self.op)
            .and(module.function_signature(self.op))
            .map_or(&[], |(_, results)| results)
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

    pub(crate) fn is_identical_to(self, other: Function<'_>) -> bool {
        are_identical(
            &[self, other].map(|side| (side.program, side.program.reachable_ops(side.op))),
        )
    }
}

/// Whether the two, and all that they call, differ at most in their own names and attributes.
pub(crate) fn are_identical([(before, old), (after, new)]: &Sides<'_>) -> bool {
    let modules = [before.module(), after.module()];
    are_equivalent(modules, old.iter().copied(), new.iter().copied())
}

/// Why the two cannot be given the same arguments, if they cannot.
pub(crate) fn interface_change(before: Function<'_>, after: Function<'_>) -> Option<Reason> {
    let [old, new] = [before, after].map(|function| function.module().op_name(function.op));
    if old != new {
        let (old, new) = (old.into(), new.into());
        return Some(Reason::OpChanged { old, new });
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
    (before.value_attributes() != after.value_attributes())
        .then_some(Reason::ValueAttributesChanged)
}

/// The attributes that `op` gives to arguments, and those it gives to results.
pub(crate) fn value_attributes(module: &Module, op: Op) -> [Option<Attribute>; 2] {
    let all = module.own_attributes(op);
    let named = |wanted| all.iter().find(|&&(name, _)| name == wanted);
    [ARGUMENT_ATTRS, RESULT_ATTRS].map(|name| Some(named(name)?.1))
}
