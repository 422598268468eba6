//! Reads a `pdl.operation`, with the help of the definition of the op that it names.

use foldcheck_dialects::pdl::{self, Handle};
use foldcheck_ir::{
    Arity, AttrConstraint, Op, OpDef, Presence, PropertyDef, Slot, Trait, TypeRelation, Value,
};
use foldcheck_tool::meanings::in_parameter_order;

use super::read::{Bound, Reader, USED_TOO_EARLY};
use super::{Attr, AttrId, OpName, Operation, TypeId, ValueId};

/// The groups of operands of a `pdl.operation`.
const OPERANDS: usize = 0;
const RESULT_TYPES: usize = 2;

impl<'a> Reader<'a> {
    /// An op of the match. It binds the handles that it is the first to use.
    pub(super) fn matched(&mut self, op: Op) -> Result<Operation, String> {
        let name = self.op_name(op)?;
        let named = self.named_attributes(op, &name)?;
        let (operand_count, result_count) = self.counts(&name, named.len())?;
        let operands =
            self.bind_operands(self.module.operand_group(op, OPERANDS), operand_count)?;
        let result_types =
            self.bind_types(self.module.operand_group(op, RESULT_TYPES), result_count)?;
        let mut operation = Operation {
            operands,
            attributes: Vec::new(),
            results: result_types
                .iter()
                .map(|&ty| self.add_value(Some(ty)))
                .collect(),
            result_types: Some(result_types),
            name,
        };
        for (name, handle) in named {
            let attr = self.bind_attribute(&operation.name, name, handle)?;
            operation.attributes.push((name.to_owned(), attr));
        }
        match operation.name.clone() {
            OpName::Defined(def) => {
                self.add_unpinned_properties(def, &mut operation)?;
                self.apply_definition(def, &operation)?;
            }
            OpName::Function(function) => self.apply_signature(&function, &operation)?,
        }
        Ok(operation)
    }

    /// An op that the rewrite makes.
    pub(super) fn created(&mut self, op: Op) -> Result<Operation, String> {
        let name = self.op_name(op)?;
        let mut attributes = Vec::new();
        for (name, handle) in self.named_attributes(op, &name)? {
            let Some(&Bound::Attr(attr)) = self.bound.get(&handle) else {
                return Err(USED_TOO_EARLY.into());
            };
            attributes.push((name.to_owned(), attr));
        }
        let given = self
            .types(self.module.operand_group(op, RESULT_TYPES))
            .ok()
            .filter(|types| !types.is_empty());
        let result_types = given.or_else(|| self.types_of_replaced(op, &name));
        let count = match &result_types {
            Some(types) => types.len(),
            None => self
                .counts(&name, 0)?
                .1
                .ok_or_else(|| format!("{} is made with no result types", name.as_str()))?,
        };
        Ok(Operation {
            name,
            operands: self.values(self.module.operand_group(op, OPERANDS))?,
            attributes,
            results: (0..count).map(|_| self.add_value(None)).collect(),
            result_types,
        })
    }

    /// The attributes of a `pdl.operation`. For a function they are in the order that it takes them.
    fn named_attributes(&self, op: Op, name: &OpName) -> Result<Vec<(&'a str, Value)>, String> {
        let named = pdl::named_attributes(self.module, op);
        match name {
            OpName::Defined(_) => Ok(named),
            OpName::Function(name) => {
                in_parameter_order(name, &self.natives.scheme(name)?.parameter_names, &named)
            }
        }
    }

    /// An op that cannot infer its types takes those of the op that it replaces.
    fn types_of_replaced(&self, op: Op, name: &OpName) -> Option<Vec<TypeId>> {
        let (module, context) = (self.module, self.context());
        let is_decided = |group: &foldcheck_ir::ValueDef| {
            group.relation.is_some() || group.constraint.only_type(context).is_some()
        };
        let infers = matches!(name, OpName::Defined(def) if def.infer.is_some() || def.results.iter().all(is_decided));
        let replaces = module
            .users(module.result(op, 0))
            .any(|user| module.is(user, &pdl::REPLACE));
        self.pattern
            .matched
            .last()?
            .result_types
            .clone()
            .filter(|_| replaces && !infers)
    }

    fn op_name(&self, op: Op) -> Result<OpName, String> {
        let name = pdl::op_name(self.module, op).ok_or("a pdl.operation that matches any op")?;
        match self.context().op_def(self.context().op_kind(name)) {
            Some(def)
                if !def.regions.is_empty()
                    || def.has_trait(Trait::Terminator)
                    || def.call.is_some() =>
            {
                Err(format!("{name}, which transfers control"))
            }
            Some(def) => Ok(OpName::Defined(def)),
            None => self
                .natives
                .scheme(name)
                .map(|_| OpName::Function(name.to_owned())),
        }
    }

    /// How many operands and results the op has, unless that varies.
    fn counts(
        &self,
        name: &OpName,
        attribute_count: usize,
    ) -> Result<(Option<usize>, Option<usize>), String> {
        Ok(match name {
            OpName::Defined(def) => {
                let count = |groups: &[foldcheck_ir::ValueDef]| {
                    groups
                        .iter()
                        .all(|group| group.arity == Arity::Single)
                        .then_some(groups.len())
                };
                (count(&def.operands), count(&def.results))
            }
            OpName::Function(function) => {
                let scheme = self.natives.scheme(function)?;
                (
                    Some(scheme.parameters.len().saturating_sub(attribute_count)),
                    Some(scheme.results.len()),
                )
            }
        })
    }

    /// How many entries each handle stands for, where all of them together stand for `total`.
    fn lengths(&self, handles: &[Value], total: Option<usize>) -> Result<Vec<usize>, String> {
        let known: Vec<Option<usize>> = handles.iter().map(|&handle| self.length(handle)).collect();
        let sum: usize = known.iter().flatten().sum();
        let rest = match (
            known.iter().filter(|length| length.is_none()).count(),
            total,
        ) {
            (0, None) => 0,
            (0, Some(total)) if total == sum => 0,
            (1, Some(total)) if total >= sum => total - sum,
            (0 | 1, Some(total)) => {
                return Err(format!(
                    "the pattern matches no valid op, since it lists {sum} operands or results for {total}"
                ));
            }
            _ => return Err("a range whose length the op does not decide".into()),
        };
        Ok(known.iter().map(|length| length.unwrap_or(rest)).collect())
    }

    fn length(&self, handle: Value) -> Option<usize> {
        match self.bound.get(&handle) {
            Some(Bound::Values(values)) => Some(values.len()),
            Some(Bound::Types(types)) => Some(types.len()),
            _ if matches!(
                Handle::of(self.context(), self.module.value_type(handle)),
                Some(Handle::Value | Handle::Type)
            ) =>
            {
                Some(1)
            }
            _ => self.length(*self.type_handles(handle).first()?),
        }
    }

    /// The handle, if any, by which a `pdl.operand`, `pdl.operands` or `pdl.attribute` is typed.
    fn type_handles(&self, handle: Value) -> &[Value] {
        self.module
            .defining_op(handle)
            .map_or(&[], |op| self.module.operands(op))
    }

    /// Refuses a handle that a native constraint gives, which would have to equal what is matched.
    fn is_unbound(&self, handle: Value) -> Result<bool, String> {
        match self.module.defining_op(handle) {
            Some(op) if self.module.is(op, &pdl::APPLY_NATIVE_CONSTRAINT) => {
                Err(USED_TOO_EARLY.into())
            }
            _ => Ok(!self.bound.contains_key(&handle)),
        }
    }

    fn bind_types(
        &mut self,
        handles: &[Value],
        total: Option<usize>,
    ) -> Result<Vec<TypeId>, String> {
        for (&handle, length) in handles.iter().zip(self.lengths(handles, total)?) {
            if self.is_unbound(handle)? {
                let types = (0..length).map(|_| self.unifier.add(None)).collect();
                self.bound.insert(handle, Bound::Types(types));
            }
        }
        self.types(handles)
    }

    /// The types of the `count` things that `handle` matches.
    fn types_for(&mut self, handle: Value, count: usize) -> Result<Vec<TypeId>, String> {
        match self.type_handles(handle).first() {
            Some(&types) => self.bind_types(&[types], Some(count)),
            None => Ok((0..count).map(|_| self.unifier.add(None)).collect()),
        }
    }

    fn bind_operands(
        &mut self,
        handles: &[Value],
        total: Option<usize>,
    ) -> Result<Vec<ValueId>, String> {
        for (&handle, length) in handles.iter().zip(self.lengths(handles, total)?) {
            if self.is_unbound(handle)? {
                let types = self.types_for(handle, length)?;
                let values: Vec<ValueId> =
                    types.iter().map(|&ty| self.add_value(Some(ty))).collect();
                self.pattern
                    .inputs
                    .extend(values.iter().copied().zip(types));
                self.bound.insert(handle, Bound::Values(values));
            }
        }
        self.values(handles)
    }

    fn bind_attribute(&mut self, op: &OpName, name: &str, handle: Value) -> Result<AttrId, String> {
        if self.is_unbound(handle)? {
            let is_typed = !self.type_handles(handle).is_empty();
            let label = self.module.value_name(handle).unwrap_or_default();
            let attr = match self.values_of(op, name)? {
                Some(mut values) => {
                    // An op that lacks the attribute does not match.
                    values.retain(Option::is_some);
                    let ty = is_typed.then(|| self.types_for(handle, 1)).transpose()?;
                    Attr::OneOf(values, ty.map(|types| types[0]))
                }
                None => Attr::Constant(label, self.types_for(handle, 1)?[0]),
            };
            let attr = self.add_attr(attr);
            self.bound.insert(handle, Bound::Attr(attr));
        }
        let Bound::Attr(attr) = self.bound[&handle] else {
            unreachable!("the handle has the type !pdl.attribute")
        };
        // A symbolic constant can stand only where a value can.
        if matches!(self.pattern.attributes[attr.0], Attr::Constant(..))
            != self
                .values_of(op, name)
                .is_ok_and(|values| values.is_none())
            && !matches!(self.pattern.attributes[attr.0], Attr::Literal(_))
        {
            return Err("one attribute that is matched both as a constant and as a flag".into());
        }
        Ok(attr)
    }

    /// Every value that an op may have for an attribute, or `None` if it is any number.
    fn values_of(
        &self,
        op: &OpName,
        name: &str,
    ) -> Result<Option<Vec<Option<foldcheck_ir::Attribute>>>, String> {
        let OpName::Defined(def) = op else {
            return Ok(None);
        };
        let unsupported = || format!("{} with any value for `{name}`", def.name);
        let property = op.property(name).ok_or_else(unsupported)?;
        let default = property.default_attr(self.context());
        let is_the_constant = def.has_trait(Trait::ConstantLike) && def.properties[0].name == name;
        match property.all_values(self.context()) {
            None if !is_the_constant => Err(unsupported()),
            None if holds_numbers(property) => Ok(None),
            None => default
                .map(|default| Some(vec![Some(default)]))
                .ok_or_else(unsupported),
            values => Ok(values),
        }
    }

    /// A matched op may have any value for a property of its release that the pattern leaves out.
    fn add_unpinned_properties(
        &mut self,
        def: &'static OpDef,
        operation: &mut Operation,
    ) -> Result<(), String> {
        for property in def.properties.iter() {
            if property.since <= self.release
                && operation
                    .attributes
                    .iter()
                    .all(|(name, _)| name != property.name)
            {
                let attr = match self.values_of(&operation.name, property.name)? {
                    Some(values) => Attr::OneOf(values, None),
                    None => Attr::Constant(
                        format!("{} of {}", property.name, def.name),
                        self.unifier.add(None),
                    ),
                };
                operation
                    .attributes
                    .push((property.name.to_owned(), self.add_attr(attr)));
            }
        }
        Ok(())
    }

    fn attr_type(&mut self, attr: AttrId) -> Option<TypeId> {
        match self.pattern.attributes[attr.0] {
            Attr::Constant(_, ty) => Some(ty),
            Attr::Literal(value) => self
                .context()
                .attr_type(value)
                .map(|ty| self.unifier.add(Some(ty))),
            Attr::OneOf(..) | Attr::Computed => None,
        }
    }

    fn value_types(&self, values: &[ValueId]) -> Vec<TypeId> {
        values
            .iter()
            .map(|value| self.value_types[value.0].expect("a matched value has a type"))
            .collect()
    }

    /// Ties the op's types together as its definition does. Its verifier has the last word later.
    fn apply_definition(
        &mut self,
        def: &'static OpDef,
        operation: &Operation,
    ) -> Result<(), String> {
        let operands = self.value_types(&operation.operands);
        let results = self.value_types(&operation.results);
        let context = self.context();
        let group = |slot| {
            let types = if matches!(slot, Slot::Operand(_)) {
                &operands
            } else {
                &results
            };
            let range = def.group_range(context, slot, types.len(), &[]);
            range.map(|range| &types[range]).ok_or_else(|| {
                format!(
                    "{} with operands or results that the pattern does not put in groups",
                    def.name
                )
            })
        };
        let slots = (0..def.operands.len())
            .map(Slot::Operand)
            .chain((0..def.results.len()).map(Slot::Result));
        for slot in slots {
            let sources = match def.group(slot).relation {
                Some(TypeRelation::OfProperty(name)) => {
                    let attr = operation.attributes.iter().find(|(own, _)| own == name);
                    attr.and_then(|&(_, attr)| self.attr_type(attr))
                        .into_iter()
                        .collect()
                }
                relation => relation
                    .and_then(TypeRelation::source)
                    .map(group)
                    .transpose()?
                    .unwrap_or_default()
                    .to_vec(),
            };
            for (position, &ty) in group(slot)?.iter().enumerate() {
                self.unifier.constrain(ty, def.group(slot).constraint);
                if let Some((relation, &source)) = def
                    .group(slot)
                    .relation
                    .zip(sources.get(position).or(sources.first()))
                {
                    self.unifier.relate(ty, relation, source);
                }
            }
        }
        // The result of a symbolic constant is the constant itself.
        for &(_, attr) in &operation.attributes {
            if let (&Attr::Constant(_, ty), &[result]) =
                (&self.pattern.attributes[attr.0], &results[..])
            {
                self.unifier.unify(ty, result);
            }
        }
        Ok(())
    }

    /// Ties the op's types together as the function that defines it does.
    fn apply_signature(&mut self, function: &str, operation: &Operation) -> Result<(), String> {
        let scheme = self.natives.scheme(function)?;
        let constants =
            operation
                .attributes
                .iter()
                .map(|&(_, attr)| match self.pattern.attributes[attr.0] {
                    Attr::Constant(_, ty) => Some(ty),
                    _ => None,
                });
        let parameters = self
            .value_types(&operation.operands)
            .into_iter()
            .map(Some)
            .chain(constants);
        let results = self.value_types(&operation.results).into_iter().map(Some);
        let pairs: Vec<_> = parameters
            .zip(&scheme.parameters)
            .chain(results.zip(&scheme.results))
            .collect();
        let mut generic = None;
        for (ty, fixed) in pairs {
            match (ty, *fixed) {
                (Some(ty), Some(fixed)) => self.unifier.fix(ty, fixed),
                (Some(ty), None) => self.unifier.unify(ty, *generic.get_or_insert(ty)),
                (None, _) => {}
            }
        }
        Ok(())
    }
}

fn holds_numbers(property: &PropertyDef) -> bool {
    matches!(
        (property.constraint, property.presence),
        (
            AttrConstraint::Typed(_) | AttrConstraint::Integer(_) | AttrConstraint::Any,
            Presence::Required
        )
    )
}
