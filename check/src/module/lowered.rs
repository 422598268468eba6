//! Functions, declarations and globals that a lowering gave another form.

use foldcheck_ir::{
    ARGUMENT_ATTRS, Attribute, Context, FUNCTION_TYPE, Module, Op, RESULT_ATTRS, SYMBOL_NAME,
    SYMBOL_VISIBILITY, Trait, Type, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::qualified_name;
use super::unit::{Kind, Unit, has_local_linkage};
use super::{Checked, ModuleChecker};
use crate::attributes::changed_attributes;
use crate::function::have_same_value_attributes;
use crate::signature::{Adapted, Mapped, Mapping, WRAPPER_PREFIX, pass_by_value};
use crate::{Function, Options, Reason, Verdict};

/// What the lowering of a `memref.global` may have. Any other attribute says more than that did.
const PLAIN_GLOBAL_ATTRIBUTES: [&str; 8] = [
    SYMBOL_NAME,
    SYMBOL_VISIBILITY,
    "global_type",
    "value",
    "constant",
    "linkage",
    "alignment",
    "addr_space",
];

/// What all checks of two modules share of their changed signatures.
pub(super) struct Signatures<'a> {
    declarations: Vec<Mapped>,
    /// The functions that nothing calls, which one copy of each module can serve together.
    functions: FxHashMap<[Op; 2], Mapping>,
    adapted: Adapted<'a>,
}

impl<'a> ModuleChecker<'a> {
    /// Checks two functions of the modules, whose signatures may differ.
    pub(super) fn check_across_signatures(&self, name: &str, ops: [Op; 2]) -> Checked {
        let shared = self.signatures.get_or_init(|| self.shared_signatures());
        if let Some(mapping) = shared.functions.get(&ops) {
            return self.check_adapted(name, &shared.adapted, ops, Some(mapping));
        }
        let mut follows_abi = true;
        let by_value = is_c_interface(self.modules(), ops).then(|| {
            let (inputs, _) = (self.modules()[0].function_signature(ops[0])).unwrap_or_default();
            self.programs[1].edited(|module| follows_abi = pass_by_value(module, ops[1], inputs))
        });
        if !follows_abi {
            return Ok(self.report(name, Verdict::unsupported(Reason::NotACInterface)));
        }
        let programs = [
            self.programs[0],
            by_value.as_ref().unwrap_or(self.programs[1]),
        ];
        let functions = [0, 1].map(|side| Function {
            program: programs[side],
            op: ops[side],
        });
        let mapping = Mapping::between(functions, self.options.index_width);
        let converted = mapping.clone().filter(Mapping::needs_conversions);
        if converted.is_none() && by_value.is_none() {
            return self.check_adapted(name, &shared.adapted, ops, mapping.as_ref());
        }
        if converted.is_some() && self.is_recursive(ops) {
            return Ok(self.report(name, Verdict::unsupported(Reason::RecursionConverted)));
        }
        let own = converted.map(|mapping| (ops, mapping));
        let adapted = Adapted::new(programs, own.as_slice(), &shared.declarations);
        self.check_adapted(name, &adapted, ops, mapping.as_ref())
    }

    fn check_adapted(
        &self,
        name: &str,
        adapted: &Adapted<'_>,
        ops: [Op; 2],
        mapping: Option<&Mapping>,
    ) -> Checked {
        let width = mapping.map(|mapping| mapping.index_width);
        let options = Options {
            index_width: width.or(self.options.index_width),
            ..self.options.clone()
        };
        let mut report = super::check_functions(name, adapted.functions(ops), &options)?;
        report.index_width = report.index_width.or(width.filter(|&width| width != 64));
        adapted.restore(&mut report, ops, mapping);
        Ok(report)
    }

    fn mapping(&self, ops: [Op; 2]) -> Option<Mapping> {
        Mapping::between(self.functions(ops), self.options.index_width)
    }

    fn is_recursive(&self, ops: [Op; 2]) -> bool {
        (self.programs.iter().zip(ops)).any(|(program, function)| program.is_recursive(function))
    }

    fn shared_signatures(&self) -> Signatures<'a> {
        let has_bodies = |ops: &[Op; 2]| self.are_functions(*ops);
        let pairs = self
            .pairs
            .iter()
            .filter_map(|pair| Some([pair.before?, pair.after?]));
        let pairs = pairs.filter(|&ops| !is_c_interface(self.modules(), ops));
        let mapped = pairs.filter_map(|ops| Some((ops, self.mapping(ops)?)));
        let mut functions: Vec<Mapped> = mapped.filter(|(ops, _)| has_bodies(ops)).collect();
        if functions
            .iter()
            .any(|(_, mapping)| mapping.needs_conversions())
        {
            let called = self.programs.map(|program| {
                let ops = program.module().walk(program.module().root());
                FxHashSet::from_iter(ops.filter_map(|op| program.callee(op)))
            });
            functions
                .retain(|(ops, _)| !called[0].contains(&ops[0]) && !called[1].contains(&ops[1]));
        }
        let declarations = self.converted_declarations();
        Signatures {
            adapted: Adapted::new(self.programs, &functions, &declarations),
            functions: functions.into_iter().collect(),
            declarations,
        }
    }

    fn converted_declarations(&self) -> Vec<Mapped> {
        let [before, after] = self.modules();
        if std::ptr::eq(before, after) {
            return Vec::new();
        }
        let declarations = |module: &'a Module| {
            let units = Unit::root(module).with_descendants(module).into_iter();
            let units = units.filter(|unit| {
                unit.kind == Kind::Data && module.has_trait(unit.op, Trait::Function)
            });
            units.map(|unit| (qualified_name(module, unit.op), unit.op))
        };
        let mut by_name: FxHashMap<String, Vec<Op>> = FxHashMap::default();
        declarations(before).for_each(|(name, op)| by_name.entry(name).or_default().push(op));
        let mapped = declarations(after).filter_map(|(name, new)| {
            let &[old] = &by_name.get(&name)?[..] else {
                return None;
            };
            Some((
                [old, new],
                self.mapping([old, new]).filter(Mapping::suits_calls)?,
            ))
        });
        mapped.collect()
    }

    /// Whether a declaration or a global of *after* is only the lowered form of that of *before*.
    pub(super) fn is_lowered_symbol(&self, ops: [Op; 2]) -> bool {
        let modules = self.modules();
        let is_declaration = |side: usize| {
            modules[side].has_trait(ops[side], Trait::Function)
                && self.programs[side].is_declaration(ops[side])
        };
        if !is_declaration(0) || !is_declaration(1) {
            return is_lowered_global(modules, ops);
        }
        let [old, new] = [0, 1].map(|side| modules[side].function_signature(ops[side]));
        let is_mapped = match old == new {
            true => {
                (modules[0].kind(ops[0]) != modules[1].kind(ops[1])
                    || modules[0].is_public(ops[0]) == modules[1].is_public(ops[1]))
                    && have_same_value_attributes(modules, ops)
            }
            false => self
                .mapping(ops)
                .is_some_and(|mapping| mapping.suits_calls()),
        };
        is_mapped
            && changed_attributes(modules, ops)
                .all(|name| [FUNCTION_TYPE, ARGUMENT_ATTRS, RESULT_ATTRS].contains(&name))
    }
}

/// Whether the function of *after* is the C interface that a lowering made for that of *before*.
fn is_c_interface([before, after]: [&Module; 2], [old, new]: [Op; 2]) -> bool {
    let wrapped = after
        .symbol_name(new)
        .and_then(|name| name.strip_prefix(WRAPPER_PREFIX));
    wrapped.is_some() && wrapped == before.symbol_name(old)
}

/// Whether a `memref.global` became an `llvm.mlir.global` with the same cells, contents and reach.
fn is_lowered_global([before, after]: [&Module; 2], [old, new]: [Op; 2]) -> bool {
    if (before.op_name(old), after.op_name(new)) != ("memref.global", "llvm.mlir.global") {
        return false;
    }
    let context = before.context();
    let type_of = |attribute: Option<Attribute>| context.as_type(attribute?);
    let (Some(buffer), Some(array)) = (
        type_of(before.attr_or_property(old, "type")),
        type_of(after.attr_or_property(new, "global_type")),
    ) else {
        return false;
    };
    let (shape, element) = nested_arrays(context, array);
    let own = context.element_type(buffer);
    let has_same_cells = context.shape(buffer) == Some(&shape[..])
        && (own == element || (own, element) == (Type::INDEX, Type::I64));
    let mut initializer = after.walk(new).skip(1).map(|op| after.op_name(op));
    let has_same_contents = match (
        before.attr_or_property(old, "initial_value"),
        after.attr_or_property(new, "value"),
    ) {
        (None, None) => initializer.next().is_none(),
        (Some(Attribute::UNIT), None) => initializer.eq(["llvm.mlir.undef", "llvm.return"]),
        (Some(old), Some(new)) => {
            old == new
                || shape.is_empty()
                    && context
                        .as_elements(old)
                        .is_some_and(|old| context.as_elements(new) == Some(old))
        }
        _ => false,
    };
    let has = |name| {
        [
            before.attr_or_property(old, name),
            after.attr_or_property(new, name),
        ]
    };
    let is_plain = |(name, value)| match name {
        "linkage" if !has_local_linkage(after, new) => {
            context.display_attr(value).to_string() == "#llvm.linkage<external>"
        }
        _ => PLAIN_GLOBAL_ATTRIBUTES.contains(&name),
    };
    has_same_cells
        && has_same_contents
        && has("constant")[0] == has("constant")[1]
        && has("alignment")[0] == has("alignment")[1]
        && after.all_attributes(new).into_iter().all(is_plain)
        && before.is_public(old) != has_local_linkage(after, new)
}

/// The lengths of the arrays that `ty` nests, and what the innermost holds.
fn nested_arrays(context: &Context, mut ty: Type) -> (Vec<i64>, Type) {
    let mut shape = Vec::new();
    while let TypeKind::Dialect { name, parameters } = context.type_kind(ty)
        && context.ident_str(*name) == "llvm.array"
        && let (Some(length), Some(inner)) = (
            context.as_i64(parameters[0]),
            context.as_type(parameters[1]),
        )
    {
        shape.push(length);
        ty = inner;
    }
    (shape, ty)
}
