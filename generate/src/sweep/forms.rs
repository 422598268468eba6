//! Every valid choice of types, flags and predicates for each op.

use std::sync::Arc;

use foldcheck_ir::{
    Arity, AttrConstraint, Attribute, Context, EnumDef, NamedAttr, OpDef, OpKind, Presence,
    PropertyDef, Slot, Type, Types,
};

use super::skeletons::MAX_OPERANDS;
use crate::Profile;
use crate::form::{Form, GroupTypes, suffices_for};

/// Up to this many flags in a set, every combination is tried.
const COMBINED_FLAGS: u32 = 3;

pub(super) const PROPERTY_COVERAGE: &str = "every predicate and mode, and every combination of flags (each keyword alone, where a set has more than 3)";

/// The forms of the ops that have a few operands, and need no property but flags and enums.
pub(super) fn enumerate(context: &Arc<Context>, profile: &Profile, types: &[Type]) -> Vec<Form> {
    let mut scratch = None;
    let mut forms = Vec::new();
    for &(kind, _) in profile.ops.iter().filter(|(_, weight)| *weight > 0) {
        let Some(def) = context.op_def(kind).filter(|def| is_enumerable(def)) else {
            continue;
        };
        let properties = def
            .properties
            .iter()
            .map(|property| settings(context, profile, kind, property));
        let attribute_lists = product(properties);
        for (operands, results) in signatures(context, def, types) {
            for attributes in &attribute_lists {
                let attributes = attributes.iter().flatten().copied().collect();
                let mut form = Form {
                    kind,
                    operands: operands.clone(),
                    results: results.clone(),
                    attributes,
                };
                if let Some(infer) = def.infer {
                    let Some(results) = infer(context, &form.operands, &form.attributes) else {
                        continue;
                    };
                    form.results = results;
                }
                if !profile.omits_types_of(context, &form)
                    && form.is_valid(def, &mut scratch, context)
                {
                    forms.push(form);
                }
            }
        }
    }
    forms
}

fn is_enumerable(def: &OpDef) -> bool {
    suffices_for(def)
        && (1..=MAX_OPERANDS).contains(&def.operands.len())
        && def
            .operands
            .iter()
            .chain(def.results.iter())
            .all(|group| group.arity == Arity::Single)
}

/// Every way to take one choice from each list.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |prefixes, choices| {
        let extended = |prefix: Vec<T>| {
            choices
                .iter()
                .map(move |choice| [&prefix[..], std::slice::from_ref(choice)].concat())
        };
        prefixes.into_iter().flat_map(extended).collect()
    })
}

/// The types of operands and of results; no results if the op infers them.
fn signatures(context: &Context, def: &OpDef, types: &[Type]) -> Vec<(Types, Types)> {
    let results = if def.infer.is_some() {
        &[]
    } else {
        &def.results[..]
    };
    let choices = def.operands.iter().chain(results).map(|group| {
        if group.relation.is_some() {
            return vec![None];
        }
        let accepted: Vec<_> = types
            .iter()
            .filter(|&&ty| group.constraint.accepts(context, ty))
            .map(|&ty| Some(ty))
            .collect();
        if accepted.is_empty() {
            vec![Some(Type::I1)]
        } else {
            accepted
        }
    });
    let complete = |chosen: Vec<Option<Type>>| {
        let mut types = smallvec::SmallVec::from(chosen);
        types.resize(def.operands.len() + def.results.len(), None);
        let mut groups = GroupTypes { def, types };
        let mut resolve = |slot: fn(usize) -> Slot, count| -> Option<Types> {
            (0..count)
                .map(|index| groups.resolve(context, slot(index), &mut |_| None))
                .collect()
        };
        resolve(Slot::Operand, def.operands.len()).zip(resolve(Slot::Result, results.len()))
    };
    product(choices).into_iter().filter_map(complete).collect()
}

/// The values of a property, where `None` leaves it out.
fn settings(
    context: &Context,
    profile: &Profile,
    kind: OpKind,
    property: &PropertyDef,
) -> Vec<Option<NamedAttr>> {
    let mut values = match property.constraint {
        _ if profile.omits(kind, property.name) => Vec::new(),
        AttrConstraint::Unit => vec![Attribute::UNIT],
        AttrConstraint::Enum(def) => enum_values(def)
            .into_iter()
            .map(|value| context.enum_attr(def, value))
            .collect(),
        _ => Vec::new(),
    };
    values.retain(|&value| Some(value) != property.default_attr(context));
    let absent = (!matches!(property.presence, Presence::Required)).then_some(None);
    absent
        .into_iter()
        .chain(
            values
                .into_iter()
                .map(|value| Some(context.named(property.name, value))),
        )
        .collect()
}

fn enum_values(def: &EnumDef) -> Vec<u64> {
    let few = def
        .all_values()
        .filter(|values| values.len() <= 1 << COMBINED_FLAGS);
    few.unwrap_or_else(|| def.cases.iter().map(|case| case.1).collect())
}
