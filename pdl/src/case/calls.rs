//! Calls of the functions that stand for native constraints, native rewrites and unknown ops.

use std::rc::Rc;

use foldcheck_dialects::{arith, func};
use foldcheck_ir::{Attribute, Type, Value};
use foldcheck_semantics::{Concrete, Interpreter, Outcome, Program};

use super::build::{AttrValue, Builder};
use super::{NoCase, Side, numbers, unknowns};
use crate::natives::Instance;
use crate::pattern::{Argument, Attr, Call};

/// A function at the type that suits a call.
struct Callee {
    instance: Rc<Instance>,
    ty: Option<Type>,
    arguments: Vec<AttrValue>,
}

impl Builder<'_> {
    pub(super) fn add_constraint(&mut self, call: &Call, is_negated: bool) -> Result<(), NoCase> {
        // A compiler's failing to show something about a value says nothing about that value.
        if is_negated && call.takes_values() {
            return Ok(());
        }
        let side = if call.results.is_empty() {
            Side::Before
        } else {
            Side::Both
        };
        let results = self.call_at_compile_time(call, side)?;
        let wanted = self.context().bool_attr(!is_negated);
        match results[0] {
            holds if self.type_of(holds) != Some(Type::I1) => {
                return Err(NoCase::Unsupported(format!(
                    "the first result of @{} must be i1",
                    call.function
                )));
            }
            AttrValue::Unknown(holds) => self.assume(&unknowns::ASSUME_EQUAL, holds, wanted),
            AttrValue::Known(holds) if holds == wanted => {}
            _ => return Err(NoCase::NoMatch),
        }
        self.keep_results(call, &results[1..]);
        Ok(())
    }

    pub(super) fn add_computation(&mut self, call: &Call) -> Result<(), NoCase> {
        let results = self.call_at_compile_time(call, Side::Both)?;
        self.keep_results(call, &results);
        Ok(())
    }

    fn keep_results(&mut self, call: &Call, results: &[AttrValue]) {
        for (id, &result) in call.results.iter().zip(results) {
            self.attributes[id.0] = Some(result);
        }
    }

    /// A call that stays in the program. It must have the given result types, if there are any.
    pub(super) fn call_at_run_time(
        &mut self,
        function: &str,
        arguments: &[Argument],
        results: Option<&[Type]>,
        side: Side,
    ) -> Result<Vec<Value>, NoCase> {
        let callee = self.callee(function, arguments, results, side)?;
        Ok(self.add_call(function, &callee, side))
    }

    /// Runs the function now if its arguments are known.
    fn call_at_compile_time(&mut self, call: &Call, side: Side) -> Result<Vec<AttrValue>, NoCase> {
        let callee = self.callee(&call.function, &call.arguments, None, side)?;
        if !callee
            .instance
            .signature()
            .1
            .iter()
            .all(|&ty| numbers::has_constants(self.context(), ty))
        {
            return Err(NoCase::Unsupported(format!(
                "@{} must give numbers",
                call.function
            )));
        }
        let known = callee.arguments.iter().map(|&argument| match argument {
            AttrValue::Known(value) => Some(value),
            _ => None,
        });
        if let Some(arguments) = known.collect::<Option<Vec<_>>>() {
            return self
                .evaluate(&callee.instance, &arguments)
                .map_err(|fault| {
                    let arguments: Vec<_> = arguments
                        .iter()
                        .map(|&value| self.context().display_attr(value).to_string())
                        .collect();
                    NoCase::Unsupported(format!(
                        "@{}({}) {fault}",
                        call.function,
                        arguments.join(", ")
                    ))
                });
        }
        let results = self.add_call(&call.function, &callee, side);
        if callee.instance.may_fail {
            self.case
                .risky_calls
                .push((self.case.ops.len() - 1, call.function.clone()));
        }
        Ok(results.into_iter().map(AttrValue::Unknown).collect())
    }

    fn evaluate(
        &self,
        instance: &Instance,
        arguments: &[Attribute],
    ) -> Result<Vec<AttrValue>, String> {
        let (context, assumptions) = (self.context(), self.rule.assumptions);
        let program = Program::new(&instance.module, self.rule.semantics);
        let (parameters, types) = instance.signature();
        let cannot_run = |error: &dyn std::error::Error| format!("cannot be run: {error}");
        let concrete = |(&value, &ty)| {
            program
                .layout(ty, assumptions)
                .map(|layout| numbers::concrete(context, value, layout))
        };
        let arguments: Vec<Concrete> = arguments
            .iter()
            .zip(parameters)
            .map(concrete)
            .collect::<Result<_, _>>()
            .map_err(|error| cannot_run(&error))?;
        let execution = Interpreter::new(&program, assumptions)
            .run(instance.function, &arguments)
            .map_err(|error| cannot_run(&error))?;
        if execution.variation.is_estimated {
            return Err("uses a function that is not computed exactly".into());
        }
        let Outcome::Returned(results) = execution.outcome else {
            return Err("has undefined behaviour, or aborts".into());
        };
        let constants = results
            .iter()
            .zip(types)
            .map(|(value, &ty)| numbers::constant(context, value, ty).map(AttrValue::Known));
        constants
            .collect::<Option<_>>()
            .ok_or_else(|| "gives poison, which no attribute is".into())
    }

    /// Finds the type for `!T`. A type argument names it. Otherwise it is the first type among
    /// the arguments and results at which the function takes them.
    fn callee(
        &mut self,
        function: &str,
        arguments: &[Argument],
        results: Option<&[Type]>,
        side: Side,
    ) -> Result<Callee, NoCase> {
        let pattern = self.rule.pattern;
        // Flags and literals take the type of their parameter. Anything else has one of its own.
        let (mut passed, mut named) = (Vec::new(), Vec::new());
        for &argument in arguments {
            match argument {
                Argument::Type(ty) => named.push(pattern.resolve(ty, self.variables)),
                Argument::Value(id) => {
                    passed.push((AttrValue::Unknown(self.operands(&[id], side)?[0]), true))
                }
                Argument::Attr(id) => passed.push((
                    self.attribute(id)?,
                    matches!(
                        pattern.attributes[id.0],
                        Attr::Constant(..) | Attr::Computed
                    ),
                )),
            }
        }
        named.dedup();
        let types_of = |is_typed| {
            passed
                .iter()
                .filter(move |argument| argument.1 == is_typed)
                .filter_map(|&(attr, _)| self.type_of(attr))
        };
        let candidates: Vec<Option<Type>> = match named[..] {
            [] => types_of(true)
                .chain(results.unwrap_or_default().iter().copied())
                .chain(types_of(false))
                .map(Some)
                .chain([None])
                .collect(),
            [ty] => vec![Some(ty)],
            _ => {
                return Err(NoCase::LeftOut(format!(
                    "`{function}` is given the types {}, but there is only one !T",
                    self.context().display_types(&named)
                )));
            }
        };
        let mut first_error = None;
        for ty in candidates {
            let callee = self
                .rule
                .natives
                .instance(self.instances, function, ty)
                .and_then(|instance| {
                    let arguments = self
                        .fit(&instance, &passed, results, pattern.has_op(function))
                        .ok_or_else(|| self.misfit(function, &instance, &passed))?;
                    Ok(Callee {
                        instance,
                        ty,
                        arguments,
                    })
                });
            match callee {
                Ok(callee) => return Ok(callee),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(NoCase::LeftOut(first_error.expect("there was a candidate")))
    }

    fn fit(
        &self,
        instance: &Instance,
        passed: &[(AttrValue, bool)],
        results: Option<&[Type]>,
        is_op: bool,
    ) -> Option<Vec<AttrValue>> {
        let (parameters, returned) = instance.signature();
        if parameters.len() != passed.len() || results.is_some_and(|results| results != returned) {
            return None;
        }
        let fit = |(&(attr, is_typed), &ty): (&(AttrValue, bool), &Type)| match attr {
            AttrValue::Known(value) if !is_typed => {
                numbers::convert(self.context(), value, ty, is_op).map(AttrValue::Known)
            }
            _ => (self.type_of(attr) == Some(ty)).then_some(attr),
        };
        passed.iter().zip(parameters).map(fit).collect()
    }

    fn misfit(&self, function: &str, instance: &Instance, passed: &[(AttrValue, bool)]) -> String {
        let describe = |&(attr, is_typed): &(AttrValue, bool)| match attr {
            AttrValue::Known(value) if !is_typed => self.context().display_attr(value).to_string(),
            _ => self
                .context()
                .display_types(self.type_of(attr).as_slice())
                .to_string(),
        };
        let (parameters, results) = instance.signature();
        let passed: Vec<_> = passed.iter().map(describe).collect();
        format!(
            "@{function}({}) -> ({}) does not suit its use on ({})",
            self.context().display_types(parameters),
            self.context().display_types(results),
            passed.join(", ")
        )
    }

    fn add_call(&mut self, function: &str, callee: &Callee, side: Side) -> Vec<Value> {
        let context = self.context();
        let symbol = self.import(function, callee);
        let (parameters, results) = callee.instance.signature();
        let mut state = context
            .state(&func::CALL)
            .results(results)
            .attributes(&[context.named(callee_property(), context.symbol_ref_attr(&symbol))]);
        for (&argument, &ty) in callee.arguments.iter().zip(parameters) {
            state.operands.push(match argument {
                AttrValue::Unknown(value) => value,
                AttrValue::Known(value) => {
                    let constant =
                        self.insert(context.constant_state(&arith::CONSTANT, value, ty), side);
                    self.case.module.result(constant, 0)
                }
                AttrValue::Absent => unreachable!("it has a type"),
            });
        }
        let call = self.insert(state, side);
        self.case.module.results(call).collect()
    }

    /// Copies a function and its callees into the case, and gives its name there.
    fn import(&mut self, function: &str, callee: &Callee) -> String {
        let (context, source) = (self.context(), &callee.instance.module);
        let mut copies = Vec::new();
        for op in source.child_ops(source.root()) {
            let Some(name) = source.symbol_name(op) else {
                continue;
            };
            let key = (name.to_owned(), callee.ty);
            if self.imported.contains_key(&key) {
                continue;
            }
            let is_taken = |name: &String| {
                name == "src" || name == "tgt" || self.imported.values().any(|taken| taken == name)
            };
            let mut names = std::iter::once(name.to_owned())
                .chain((1..).map(|count| format!("{name}_{count}")));
            let name = names
                .find(|name| !is_taken(name))
                .expect("there is no end to them");
            let module = &mut self.case.module;
            let copy = module.import_as(source, op, &name);
            copies.extend(module.walk(copy).filter(|&op| module.is(op, &func::CALL)));
            self.imported.insert(key, name);
        }
        let renamed = |name: &str| &self.imported[&(name.to_owned(), callee.ty)];
        for call in copies {
            let name = renamed(self.case.module.callee(call).expect("a call"));
            self.case
                .module
                .set_attr(call, callee_property(), context.symbol_ref_attr(name));
        }
        renamed(function).clone()
    }
}

fn callee_property() -> &'static str {
    func::CALL.call.expect("it is a call").callee
}
