//! Constraints as the verifier and the generator see them: a test, and things that pass it.

use std::sync::Arc;

use foldcheck_ir::{AttrPredicate, Attribute, Context, Type, TypePredicate, parse_attribute};

use super::constraint::{Bindings, Constraint, ConstraintKind, Subject};

/// How many examples are kept for each constraint, so that products of them stay small.
const MAX_EXAMPLES: usize = 24;

/// Candidates for a constraint that does not name what it wants.
const COMMON: [&str; 18] = [
    "i32",
    "f32",
    "i8",
    "i1",
    "index",
    "f64",
    "complex<f32>",
    "vector<2xi32>",
    "tensor<2xf32>",
    "memref<2xf32>",
    "1 : i32",
    "1 : i64",
    "1 : index",
    "true",
    "1.0 : f32",
    "\"text\"",
    "[]",
    "array<i64: 1>",
];

impl Constraint {
    /// Text that is likely to meet the constraint.
    fn candidates(&self, context: &Arc<Context>) -> Vec<String> {
        match &self.kind {
            ConstraintKind::Is(text) => vec![text.clone()],
            ConstraintKind::Base(name) if !name[1..].starts_with("builtin.") => {
                base_candidates(context, name)
            }
            ConstraintKind::Parametric(name, parameters) => instances(
                context,
                name,
                parameters.iter().map(|each| each.attr_examples(context)),
            ),
            ConstraintKind::AnyOf(parts) | ConstraintKind::AllOf(parts) => parts
                .iter()
                .flat_map(|part| part.candidates(context))
                .collect(),
            ConstraintKind::Any | ConstraintKind::Base(_) | ConstraintKind::Cpp(_) => {
                COMMON.map(String::from).into()
            }
        }
    }

    fn attr_examples(&self, context: &Arc<Context>) -> Vec<Attribute> {
        let mut candidates = self.candidates(context);
        candidates.sort();
        candidates.dedup();
        let parsed = candidates
            .iter()
            .filter_map(|text| parse_attribute(context, text).ok());
        parsed
            .filter(|&attr| AttrPredicate::accepts(self, context, attr))
            .take(MAX_EXAMPLES)
            .collect()
    }
}

/// Instances of a type or attribute with any parameters. Those are drawn from the common
/// candidates and not from its own constraints, which may refer back to it.
fn base_candidates(context: &Arc<Context>, name: &str) -> Vec<String> {
    let (registry, bare) = (context.registry(), &name[1..]);
    if let Some(def) = registry.enum_def(bare).filter(|_| name.starts_with('#')) {
        return def
            .cases
            .iter()
            .map(|case| {
                context
                    .display_attr(context.enum_attr(def, case.1))
                    .to_string()
            })
            .collect();
    }
    let def = if name.starts_with('!') {
        registry.type_def(bare)
    } else {
        registry.attribute_def(bare)
    };
    let common: Vec<_> = COMMON
        .iter()
        .filter_map(|text| parse_attribute(context, text).ok())
        .collect();
    let choices = def.iter().flat_map(|def| def.parameters).map(|constraint| {
        common
            .iter()
            .copied()
            .filter(|&attr| constraint.accepts(context, attr))
            .collect()
    });
    instances(context, name, choices)
}

/// `name<...>` with the first choice for every parameter, then the second, and so on.
fn instances(
    context: &Context,
    name: &str,
    choices: impl Iterator<Item = Vec<Attribute>>,
) -> Vec<String> {
    let choices: Vec<_> = choices.collect();
    let Some(count) = choices.iter().map(Vec::len).max() else {
        return vec![name.to_owned()];
    };
    let instance = |turn: usize| {
        let parameters = choices.iter().map(|each| {
            Some(
                context
                    .display_attr(*each.get(turn % each.len().max(1))?)
                    .to_string(),
            )
        });
        Some(format!(
            "{name}<{}>",
            parameters.collect::<Option<Vec<_>>>()?.join(", ")
        ))
    };
    (0..count).filter_map(instance).collect()
}

impl TypePredicate for Constraint {
    fn accepts(&self, context: &Context, ty: Type) -> bool {
        self.admits(context, Subject::Type(ty), &mut Bindings::new())
    }

    fn examples(&self, context: &Arc<Context>) -> Vec<Type> {
        self.attr_examples(context)
            .into_iter()
            .filter_map(|attr| context.as_type(attr))
            .collect()
    }
}

impl AttrPredicate for Constraint {
    fn accepts(&self, context: &Context, attr: Attribute) -> bool {
        self.admits(
            context,
            Subject::of_attr(context, attr),
            &mut Bindings::new(),
        )
    }

    fn examples(&self, context: &Arc<Context>) -> Vec<Attribute> {
        self.attr_examples(context)
    }
}
