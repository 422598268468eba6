//! Follows the ops of a verified `pdl.pattern`. An error says why the rule is unsupported.

use foldcheck_dialects::pdl::{self, Handle};
use foldcheck_ir::{Context, Module, Op, Release, Value};
use rustc_hash::FxHashMap;

use super::types::Unifier;
use super::{Action, Argument, Attr, AttrId, Call, OpName, Pattern, TypeId, ValueId};
use crate::natives::Natives;
use crate::release::requirements;

/// The most ops in a PDL pattern that is proved.
const MAX_PATTERN_OPS: usize = 2000;

/// What a PDL handle stands for. A single value or type is a list of one.
#[derive(Clone)]
pub(super) enum Bound {
    Values(Vec<ValueId>),
    Types(Vec<TypeId>),
    Attr(AttrId),
    /// An op's results, and its name if the pattern gives it.
    Op(Vec<ValueId>, Option<OpName>),
}

pub(super) struct Reader<'a> {
    pub module: &'a Module,
    pub natives: &'a Natives,
    pub release: Release,
    /// Ranges, and attributes with no value, are bound by the first op that uses them.
    pub bound: FxHashMap<Value, Bound>,
    pub unifier: Unifier,
    /// By [`ValueId`]. Only matched values have a type here.
    pub value_types: Vec<Option<TypeId>>,
    pub pattern: Pattern,
    /// The handle of each matched op.
    handles: Vec<Value>,
    is_root_gone: bool,
}

/// Reads the `pdl.pattern` op `pattern`, as it applies to the ops of `release`.
pub(crate) fn read(
    module: &Module,
    pattern: Op,
    natives: &Natives,
    release: Release,
) -> Result<Pattern, String> {
    if module.walk(pattern).count() > MAX_PATTERN_OPS {
        return Err(format!(
            "past the limit of {MAX_PATTERN_OPS} ops in a pattern"
        ));
    }
    let mut reader = Reader {
        module,
        natives,
        release,
        bound: FxHashMap::default(),
        unifier: Unifier::default(),
        value_types: Vec::new(),
        pattern: Pattern::default(),
        handles: Vec::new(),
        is_root_gone: false,
    };
    // A constraint may come before the op that binds its arguments, so all constraints wait.
    let (constraints, others): (Vec<Op>, Vec<Op>) = module
        .child_ops(pattern)
        .partition(|&op| module.is(op, &pdl::APPLY_NATIVE_CONSTRAINT));
    let (&rewrite, matching) = others.split_last().expect("a pattern ends in a rewrite");
    for &op in matching.iter().chain(&constraints).chain([&rewrite]) {
        reader.follow(op)?;
    }
    reader.finish()
}

impl<'a> Reader<'a> {
    pub fn context(&self) -> &'a Context {
        self.module.context()
    }

    fn follow(&mut self, op: Op) -> Result<(), String> {
        let module = self.module;
        let is = |def| module.is(op, def);
        if is(&pdl::OPERATION) {
            self.operation(op)
        } else if is(&pdl::APPLY_NATIVE_CONSTRAINT) || is(&pdl::APPLY_NATIVE_REWRITE) {
            self.native(op)
        } else if is(&pdl::REWRITE) {
            self.rewrite(op)
        } else if is(&pdl::REPLACE) || is(&pdl::ERASE) {
            self.remove(op)
        } else {
            let bound = self.handle(op)?;
            self.bound.extend(module.results(op).zip(bound));
            Ok(())
        }
    }

    /// What an op that only names something stands for, unless its first user decides that.
    fn handle(&mut self, op: Op) -> Result<Option<Bound>, String> {
        let (module, context) = (self.module, self.context());
        let is = |def| module.is(op, def);
        let constant = module
            .def(op)
            .and_then(|def| module.attr(op, def.properties.first()?.name));
        Ok(if is(&pdl::TYPE) || is(&pdl::TYPES) {
            let types =
                constant.map(|attr| context.as_array(attr).map_or(vec![attr], <[_]>::to_vec));
            types.map(|types| {
                Bound::Types(
                    types
                        .iter()
                        .map(|&ty| self.unifier.add(context.as_type(ty)))
                        .collect(),
                )
            })
        } else if is(&pdl::ATTRIBUTE) {
            constant.map(|value| Bound::Attr(self.add_attr(Attr::Literal(value))))
        } else if is(&pdl::RESULT) || is(&pdl::RESULTS) {
            let index = constant.and_then(|index| context.as_i64(index));
            Some(Bound::Values(self.results(op, index)?))
        } else if is(&pdl::RANGE) {
            Some(
                match Handle::of(context, module.value_type(module.result(op, 0))) {
                    Some(Handle::Types) => Bound::Types(self.types(module.operands(op))?),
                    _ => Bound::Values(self.values(module.operands(op))?),
                },
            )
        } else {
            None
        })
    }

    fn results(&self, op: Op, index: Option<i64>) -> Result<Vec<ValueId>, String> {
        let Some(Bound::Op(results, name)) = self.bound.get(&self.module.operand(op, 0)) else {
            return Err(USED_TOO_EARLY.into());
        };
        let Some(index) = index else {
            return Ok(results.clone());
        };
        if self.module.is(op, &pdl::RESULTS)
            && matches!(name, Some(OpName::Defined(def)) if def.results.len() != results.len())
        {
            return Err("a group of results of a variadic op".into());
        }
        let result = usize::try_from(index)
            .ok()
            .and_then(|index| results.get(index));
        Ok(vec![*result.ok_or_else(|| {
            format!("result {index} of an op that has {}", results.len())
        })?])
    }

    pub fn add_attr(&mut self, attr: Attr) -> AttrId {
        self.pattern.attributes.push(attr);
        AttrId(self.pattern.attributes.len() - 1)
    }

    pub fn add_value(&mut self, ty: Option<TypeId>) -> ValueId {
        self.value_types.push(ty);
        ValueId(self.value_types.len() - 1)
    }

    /// The values of handles that are bound already. An op stands for its results.
    pub fn values(&self, handles: &[Value]) -> Result<Vec<ValueId>, String> {
        let lists = handles.iter().map(|handle| match self.bound.get(handle) {
            Some(Bound::Values(values) | Bound::Op(values, _)) => Ok(&values[..]),
            _ => Err(USED_TOO_EARLY.to_owned()),
        });
        Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The types of handles that are bound already.
    pub fn types(&self, handles: &[Value]) -> Result<Vec<TypeId>, String> {
        let lists = handles.iter().map(|handle| match self.bound.get(handle) {
            Some(Bound::Types(types)) => Ok(&types[..]),
            _ => Err(USED_TOO_EARLY.to_owned()),
        });
        Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn operation(&mut self, op: Op) -> Result<(), String> {
        let mut needed = requirements(self.module, op).into_iter();
        if let Some((what, _)) = needed.find(|&(_, since)| since > self.release) {
            return Err(format!("{what}, which {} does not have", self.release));
        }
        let handle = self.module.result(op, 0);
        let is_matched = !pdl::is_in_rewrite(self.module, op);
        let operation = if is_matched {
            self.matched(op)?
        } else {
            self.created(op)?
        };
        self.bound.insert(
            handle,
            Bound::Op(operation.results.clone(), Some(operation.name.clone())),
        );
        if is_matched {
            self.handles.push(handle);
            self.pattern.matched.push(operation);
        } else {
            self.pattern.actions.push(Action::Create(operation));
        }
        Ok(())
    }

    fn native(&mut self, op: Op) -> Result<(), String> {
        let (module, context) = (self.module, self.context());
        let function = pdl::native_name(module, op).unwrap_or_default().to_owned();
        let result_count = self.natives.scheme(&function)?.results.len();
        let arguments = self.arguments(module.operands(op))?;
        let kinds: Vec<_> = module
            .result_types(op)
            .iter()
            .map(|&ty| Handle::of(context, ty))
            .collect();
        let gives = |kind| kinds.iter().all(|&own| own == Some(kind));
        let is_constraint = module.is(op, &pdl::APPLY_NATIVE_CONSTRAINT);
        let is_list = matches!(kinds[..], [Some(Handle::Operation | Handle::Values)]);
        let mut call = Call {
            function,
            arguments,
            results: Vec::new(),
        };
        let function = &call.function;

        let expected = kinds.len() + usize::from(is_constraint);
        if expected == 0 {
            return Err(format!(
                "the native rewrite `{function}` gives nothing, so it must change the IR in place"
            ));
        } else if result_count != expected && !is_list {
            return Err(format!(
                "@{function} must have {expected} results, not {result_count}"
            ));
        }
        let action = if gives(Handle::Attribute) && (kinds.is_empty() || !call.takes_values()) {
            for handle in module.results(op) {
                call.results.push(self.add_attr(Attr::Computed));
                self.bound
                    .insert(handle, Bound::Attr(call.results[call.results.len() - 1]));
            }
            if is_constraint {
                Action::Constraint {
                    call,
                    is_negated: pdl::is_negated(module, op),
                }
            } else {
                Action::Compute(call)
            }
        } else if !is_constraint && (is_list || gives(Handle::Value)) {
            let values: Vec<ValueId> = (0..result_count).map(|_| self.add_value(None)).collect();
            let lists = values.chunks(if is_list { result_count.max(1) } else { 1 });
            self.bound.extend(
                module
                    .results(op)
                    .zip(lists.map(|list| Bound::Op(list.to_vec(), None))),
            );
            Action::Build(call, values)
        } else {
            return Err(format!(
                "`{function}` neither computes attributes from attributes and types, nor builds values in the rewrite"
            ));
        };
        self.pattern.actions.push(action);
        Ok(())
    }

    fn arguments(&self, handles: &[Value]) -> Result<Vec<Argument>, String> {
        let mut arguments = Vec::new();
        for handle in handles {
            match self.bound.get(handle).ok_or(USED_TOO_EARLY)? {
                Bound::Values(values) | Bound::Op(values, _) => {
                    arguments.extend(values.iter().copied().map(Argument::Value))
                }
                Bound::Types(types) => arguments.extend(types.iter().copied().map(Argument::Type)),
                Bound::Attr(attr) => arguments.push(Argument::Attr(*attr)),
            }
        }
        Ok(arguments)
    }

    fn rewrite(&mut self, op: Op) -> Result<(), String> {
        if let Some(name) = pdl::native_name(self.module, op) {
            return Err(format!(
                "the whole rewrite is the native `{name}`, which changes the IR in place"
            ));
        }
        // An op that the root does not use may never run, so its having no UB cannot be assumed.
        let matched = &self.pattern.matched;
        let feeds_a_later_op = |position: usize| {
            let mut operands = matched[position + 1..]
                .iter()
                .flat_map(|user| &user.operands);
            operands.any(|operand| matched[position].results.contains(operand))
        };
        let is_root = |root: &Value| self.handles.last() == Some(root);
        if !(0..matched.len() - 1).all(feeds_a_later_op)
            || !self.module.operand_group(op, 0).iter().all(is_root)
        {
            return Err("the pattern matches an op that its root does not depend on".into());
        }
        self.module.child_ops(op).try_for_each(|op| self.follow(op))
    }

    fn remove(&mut self, op: Op) -> Result<(), String> {
        let (removed, replacement) = self
            .module
            .operands(op)
            .split_first()
            .expect("it names an op");
        let is_erased = self.module.is(op, &pdl::ERASE);
        let position = self.handles.iter().position(|handle| handle == removed);
        let operation =
            &self.pattern.matched[position.ok_or("the rewrite removes an op that it made")?];
        if self.handles.last() != Some(removed) {
            // The compiler may erase such an op only if it is unused, and then nothing changes.
            let is_harmless = is_erased && operation.is_removable_if_unused();
            return is_harmless.then_some(()).ok_or_else(|| {
                "the rewrite replaces an op other than its root, or erases one with effects".into()
            });
        }
        if std::mem::replace(&mut self.is_root_gone, true) {
            return Err("the rewrite removes its root twice".into());
        }
        if is_erased && !operation.results.is_empty() {
            return Err("the rewrite erases a root whose results may be in use".into());
        }
        self.pattern.replacement = self.values(replacement)?;
        Ok(())
    }

    fn finish(mut self) -> Result<Pattern, String> {
        if !self.is_root_gone {
            return Err("the rewrite neither replaces nor erases its root".into());
        }
        (self.pattern.types, self.pattern.variables) =
            self.unifier.finish(self.module.context())?;
        self.pattern.value_count = self.value_types.len();
        Ok(self.pattern)
    }
}

pub(super) const USED_TOO_EARLY: &str =
    "a handle that no matched op binds, or a native constraint's result that one must match";
