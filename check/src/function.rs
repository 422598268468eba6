//! A function in its program, and the interface that two must share to be compared.

use foldcheck_ir::{
    ARGUMENT_ATTRS, Attribute, Module, Op, RESULT_ATTRS, Trait, Type, Types, Value,
};
use foldcheck_semantics::{Program, declared_index_width};

use crate::Reason;
use crate::equivalence::are_equivalent;
use crate::signature::have_same_layouts;

/// Set to false, it forbids bufferization to overwrite the buffer of a tensor argument.
pub(crate) const WRITABLE: &str = "bufferization.writable";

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
}

/// Whether the two, and all that they call, differ at most in their own names and attributes.
pub(crate) fn are_identical([(before, old), (after, new)]: &Sides<'_>) -> bool {
    let modules = [before.module(), after.module()];
    are_equivalent(modules, old.iter().copied(), new.iter().copied())
}

/// Why the two cannot be given the same arguments, if they cannot. Where `index` has one given
/// width, an integer of that width may take its place.
pub(crate) fn interface_change(
    before: Function<'_>,
    after: Function<'_>,
    given_index_width: Option<u32>,
) -> Option<Reason> {
    let is_known =
        |function: Function<'_>| function.module().has_trait(function.op, Trait::Function);
    let own = [before, after].map(|function| Some(function.op));
    let returns = [before, after].map(|function| function.program.return_op(function.op));
    for ops in [own, returns] {
        let [Some(old), Some(new)] = ops else {
            continue;
        };
        let (old, new) = (before.module().op_name(old), after.module().op_name(new));
        if old != new && !(is_known(before) && is_known(after)) {
            let (old, new) = (old.into(), new.into());
            return Some(Reason::OpChanged { old, new });
        }
    }
    if before.program.is_declaration(before.op) || after.program.is_declaration(after.op) {
        return Some(Reason::NoBody);
    }
    let (old, new) = (before.signature(), after.signature());
    let fits = |width| {
        have_same_layouts(before, &old.0, &new.0, width)
            && have_same_layouts(before, old.1, new.1, width)
    };
    if old != new && !given_index_width.is_some_and(fits) {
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
    (!have_same_value_attributes([before.module(), after.module()], [before.op, after.op]))
        .then_some(Reason::ValueAttributesChanged)
}

/// Whether two functions say the same of their arguments and results. Notes that only steer
/// bufferization do not count.
pub(crate) fn have_same_value_attributes(modules: [&Module; 2], ops: [Op; 2]) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let lists = attributes_of_values(modules[side], ops[side]).into_iter();
        let values = lists.enumerate().flat_map(|(kind, list)| {
            (list.into_iter().enumerate()).map(move |(position, own)| ((kind, position), own))
        });
        let entries =
            values.flat_map(|(value, own)| own.into_iter().map(move |entry| (value, entry)));
        entries.filter(|(_, (name, _))| *name == WRITABLE || !name.starts_with("bufferiz"))
    });
    old.eq(new)
}

/// The attributes of each argument of `op`, and of each result. A list may end early.
pub(crate) fn attributes_of_values(module: &Module, op: Op) -> [Vec<Vec<(&str, Attribute)>>; 2] {
    let context = module.context();
    let entries = |&dictionary: &Attribute| match context.as_dictionary(dictionary) {
        Some(entries) => (entries.iter())
            .map(|entry| (context.ident_str(entry.name), entry.value))
            .collect(),
        None => vec![("", dictionary)],
    };
    value_attributes(module, op).map(
        |list| match list.map(|list| (list, context.as_array(list))) {
            Some((_, Some(dictionaries))) => dictionaries.iter().map(entries).collect(),
            Some((other, None)) => vec![vec![("", other)]],
            None => Vec::new(),
        },
    )
}

/// The attributes that `op` gives to arguments, and those it gives to results.
pub(crate) fn value_attributes(module: &Module, op: Op) -> [Option<Attribute>; 2] {
    [ARGUMENT_ATTRS, RESULT_ATTRS].map(|name| module.attr_or_property(op, name))
}
