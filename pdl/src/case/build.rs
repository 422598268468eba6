//! Makes the ops of one case.

use std::sync::Arc;

use foldcheck_ir::{
    Attribute, Context, InsertPoint, Module, Op, OpDef, OpState, PropertyDef, Trait, Type, Types,
    Value, verify_op,
};
use foldcheck_semantics::{Assumptions, Semantics};
use rustc_hash::FxHashMap;

use super::{Case, Choices, NoCase, Side, numbers, unknowns};
use crate::natives::{Instances, Natives};
use crate::pattern::{Action, Attr, AttrId, OpName, Operation, Pattern, ValueId};

/// What all the cases of a pattern have in common.
#[derive(Clone, Copy)]
pub(crate) struct RuleContext<'a> {
    pub semantics: &'a Semantics,
    pub context: &'a Arc<Context>,
    pub natives: &'a Natives,
    pub pattern: &'a Pattern,
    pub assumptions: Assumptions,
}

/// An attribute of one case.
#[derive(Clone, Copy)]
pub(super) enum AttrValue {
    Absent,
    Known(Attribute),
    /// A number that depends on the unknown constants.
    Unknown(Value),
}

pub(crate) struct Builder<'a> {
    pub(super) rule: RuleContext<'a>,
    pub(super) variables: &'a [Type],
    pub(super) instances: &'a mut Instances,
    choices: &'a mut Choices,
    pub(super) case: Case,
    pub(super) values: Vec<Option<Value>>,
    pub(super) attributes: Vec<Option<AttrValue>>,
    /// The name of each function that was copied into the case, by its own name and `!T`.
    pub(super) imported: FxHashMap<(String, Option<Type>), String>,
}

impl<'a> Builder<'a> {
    /// A builder for the case with these types, which takes its flags from `choices`.
    pub fn new(
        rule: RuleContext<'a>,
        variables: &'a [Type],
        choices: &'a mut Choices,
        instances: &'a mut Instances,
    ) -> Builder<'a> {
        let pattern = rule.pattern;
        let mut module = Module::new(rule.context);
        let region = module.create_region();
        let block = module.append_new_block(region, &[]);
        let mut values = vec![None; pattern.value_count];
        for &(input, ty) in &pattern.inputs {
            values[input.0] =
                Some(module.add_block_argument(block, pattern.resolve(ty, variables)));
        }
        let (ops, constants, root_results, inner_results, risky_calls) = Default::default();
        Builder {
            rule,
            variables,
            instances,
            choices,
            case: Case {
                module,
                block,
                ops,
                constants,
                root_results,
                replacement: Ok(Vec::new()),
                inner_results,
                risky_calls,
            },
            values,
            attributes: vec![None; pattern.attributes.len()],
            imported: FxHashMap::default(),
        }
    }

    /// Gives values to constants that would be unknowns.
    pub fn with_constants(mut self, constants: &[(AttrId, Attribute)]) -> Self {
        for &(id, value) in constants {
            self.attributes[id.0] = Some(AttrValue::Known(value));
        }
        self
    }

    /// Whether the ops to be matched are valid.
    pub fn matches(mut self) -> bool {
        self.add_match().is_ok()
    }

    pub fn build(mut self) -> Result<Case, NoCase> {
        self.add_match()?;
        self.case.replacement = match self.add_rewrite() {
            Err(NoCase::Invalid(reason)) => Err(reason),
            replacement => Ok(replacement?),
        };
        Ok(self.case)
    }

    pub(super) fn context(&self) -> &'a Context {
        self.rule.context
    }

    fn add_match(&mut self) -> Result<(), NoCase> {
        let pattern = self.rule.pattern;
        let (root, inner) = (
            pattern.root(),
            &pattern.matched[..pattern.matched.len() - 1],
        );
        let unless_invalid = |error| match error {
            NoCase::Invalid(_) => NoCase::NoMatch,
            other => other,
        };
        for operation in inner {
            let results = self
                .add_operation(operation, Side::Both)
                .map_err(unless_invalid)?;
            if !matches!(operation.name, OpName::Defined(def) if def.has_trait(Trait::ConstantLike))
            {
                self.case.inner_results.extend(results);
            }
        }
        self.case.root_results = self
            .add_operation(root, Side::Before)
            .map_err(unless_invalid)?;
        Ok(())
    }

    fn add_rewrite(&mut self) -> Result<Vec<Value>, NoCase> {
        for action in &self.rule.pattern.actions {
            match action {
                Action::Constraint { call, is_negated } => {
                    self.add_constraint(call, *is_negated)?
                }
                Action::Compute(call) => self.add_computation(call)?,
                Action::Build(call, results) => {
                    let values =
                        self.call_at_run_time(&call.function, &call.arguments, None, Side::After)?;
                    self.define(results, &values);
                }
                Action::Create(operation) => drop(self.add_operation(operation, Side::After)?),
            }
        }
        let replacement = self.operands(&self.rule.pattern.replacement, Side::After)?;
        let [old, new] =
            [&self.case.root_results, &replacement].map(|values| self.case.module.types_of(values));
        if old != new {
            return Err(NoCase::Invalid(format!(
                "it replaces results of type ({}) by ({})",
                self.context().display_types(&old),
                self.context().display_types(&new)
            )));
        }
        Ok(replacement)
    }

    pub(super) fn insert(&mut self, state: OpState, side: Side) -> Op {
        let op = self
            .case
            .module
            .create_op_at(InsertPoint::End(self.case.block), state);
        self.case.ops.push((op, side));
        op
    }

    fn define(&mut self, ids: &[ValueId], values: &[Value]) {
        for (id, &value) in ids.iter().zip(values) {
            self.values[id.0] = Some(value);
        }
    }

    pub(super) fn operands(&self, ids: &[ValueId], side: Side) -> Result<Vec<Value>, NoCase> {
        let root = self.rule.pattern.root();
        if side == Side::After && ids.iter().any(|id| root.results.contains(id)) {
            return Err(NoCase::Invalid(
                "it uses a result of the op that it replaces".into(),
            ));
        }
        Ok(ids
            .iter()
            .map(|id| self.values[id.0].expect("definitions come first"))
            .collect())
    }

    /// The value of an attribute, which is chosen when it is first needed.
    pub(super) fn attribute(&mut self, id: AttrId) -> Result<AttrValue, NoCase> {
        if let Some(attr) = self.attributes[id.0] {
            return Ok(attr);
        }
        let (context, pattern) = (self.context(), self.rule.pattern);
        let attr = match &pattern.attributes[id.0] {
            Attr::Literal(value) => AttrValue::Known(*value),
            Attr::OneOf(values, ty) => {
                let value = *self.choices.pick(values).ok_or(NoCase::NoMatch)?;
                if ty.is_some_and(|ty| {
                    value.and_then(|value| context.attr_type(value))
                        != Some(pattern.resolve(ty, self.variables))
                }) {
                    return Err(NoCase::NoMatch);
                }
                value.map_or(AttrValue::Absent, AttrValue::Known)
            }
            Attr::Constant(_, ty) => {
                AttrValue::Unknown(self.add_unknown(id, pattern.resolve(*ty, self.variables))?)
            }
            Attr::Computed => unreachable!("definitions come first"),
        };
        self.attributes[id.0] = Some(attr);
        Ok(attr)
    }

    fn add_unknown(&mut self, id: AttrId, ty: Type) -> Result<Value, NoCase> {
        let context = self.context();
        if !numbers::has_constants(context, ty) {
            return Err(NoCase::Unsupported(format!(
                "any constant of type {}",
                context.display_type(ty)
            )));
        }
        let name = context.named(unknowns::ID.name, context.i64_attr(Type::I64, id.0 as i64));
        let op = self.insert(
            context
                .state(&unknowns::CONSTANT)
                .results(&[ty])
                .attributes(&[name]),
            Side::Both,
        );
        self.case.constants.push((id, ty));
        Ok(self.case.module.result(op, 0))
    }

    /// Keeps only the inputs on which `value` equals `number`, or differs from it.
    pub(super) fn assume(&mut self, assumption: &OpDef, value: Value, number: Attribute) {
        let number = self.context().named(unknowns::NUMBER.name, number);
        self.insert(
            self.context()
                .state(assumption)
                .operands(&[value])
                .attributes(&[number]),
            Side::Before,
        );
    }

    fn add_operation(&mut self, operation: &Operation, side: Side) -> Result<Vec<Value>, NoCase> {
        let resolve = |&ty| self.rule.pattern.resolve(ty, self.variables);
        let types: Option<Types> = operation
            .result_types
            .as_ref()
            .map(|types| types.iter().map(resolve).collect());
        let results = match &operation.name {
            OpName::Defined(def) => self.add_defined(def, operation, types, side)?,
            OpName::Function(function) => {
                self.call_at_run_time(function, &operation.arguments(), types.as_deref(), side)?
            }
        };
        if results.len() != operation.results.len() {
            return Err(NoCase::Invalid(format!(
                "{} has {} results",
                operation.name.as_str(),
                results.len()
            )));
        }
        self.define(&operation.results, &results);
        Ok(results)
    }

    fn add_defined(
        &mut self,
        def: &'static OpDef,
        operation: &Operation,
        types: Option<Types>,
        side: Side,
    ) -> Result<Vec<Value>, NoCase> {
        let context = self.context();
        let mut state = context
            .state(def)
            .operands(&self.operands(&operation.operands, side)?);
        let mut unknown = None;
        for (name, id) in &operation.attributes {
            let value = match self.property(def.property_named(name), *id)? {
                AttrValue::Absent => continue,
                AttrValue::Known(value) => value,
                // The op is made with 0 in its place, but only to be verified.
                AttrValue::Unknown(value)
                    if def.has_trait(Trait::ConstantLike) && def.properties[0].name == name =>
                {
                    numbers::zero(context, self.case.module.value_type(*unknown.insert(value)))
                }
                AttrValue::Unknown(_) => {
                    return Err(NoCase::Unsupported(format!(
                        "{} with any value for `{name}`",
                        def.name
                    )));
                }
            };
            state.attributes.push(context.named(name, value));
        }
        let inferred = || {
            def.infer_result_types(
                context,
                &self.case.module.types_of(&state.operands),
                &state.attributes,
            )
        };
        state.result_types = types.or_else(inferred).ok_or_else(|| {
            NoCase::Invalid(format!(
                "the result types of {} cannot be inferred",
                def.name
            ))
        })?;
        let op = self.insert(state, side);
        let module = &self.case.module;
        let verified =
            verify_op(module, op).map_err(|error| NoCase::Invalid(error.message().to_owned()));
        let results = module.results(op).collect();
        if verified.is_err() || unknown.is_some() {
            self.case.ops.pop();
        }
        verified?;
        Ok(unknown.map_or(results, |value| vec![value]))
    }

    /// An attribute as the value of a property. Where a function gives flags, each value that it
    /// might give is a case of its own, and so is its giving none of them.
    fn property(
        &mut self,
        property: Option<&PropertyDef>,
        id: AttrId,
    ) -> Result<AttrValue, NoCase> {
        let (context, attr) = (self.context(), self.attribute(id)?);
        let is_computed = matches!(self.rule.pattern.attributes[id.0], Attr::Computed);
        let Some((property, values)) = property
            .filter(|_| is_computed)
            .and_then(|property| Some((property, numbers::numbered_values(context, property)?)))
        else {
            return Ok(attr);
        };
        let ty = self.type_of(attr);
        let in_type = |(number, value)| Some((numbers::integer(context, ty?, number)?, value));
        let values: Vec<(Attribute, Option<Attribute>)> =
            values.into_iter().filter_map(in_type).collect();
        let chosen = match attr {
            AttrValue::Unknown(unknown) => {
                let chosen = self
                    .choices
                    .position(values.len() + 1)
                    .and_then(|position| values.get(position));
                match chosen {
                    Some(&(number, _)) => self.assume(&unknowns::ASSUME_EQUAL, unknown, number),
                    None => values.iter().for_each(|&(number, _)| {
                        self.assume(&unknowns::ASSUME_DIFFERENT, unknown, number)
                    }),
                }
                chosen
            }
            _ => values
                .iter()
                .find(|(number, _)| matches!(attr, AttrValue::Known(known) if known == *number)),
        };
        let (_, value) = chosen.ok_or_else(|| {
            NoCase::Invalid(format!(
                "a function gives a number that is no value of `{}`",
                property.name
            ))
        })?;
        Ok(value.map_or(AttrValue::Absent, AttrValue::Known))
    }

    pub(super) fn type_of(&self, attr: AttrValue) -> Option<Type> {
        match attr {
            AttrValue::Absent => None,
            AttrValue::Known(value) => self.context().attr_type(value),
            AttrValue::Unknown(value) => Some(self.case.module.value_type(value)),
        }
    }
}
