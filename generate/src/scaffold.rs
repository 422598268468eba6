//! The ops that every program needs, found by their traits: functions, returns and constants.

use std::sync::Arc;

use foldcheck_ir::{Attribute, Context, OpDef, OpKind, OpState, Presence, Trait, Type};

pub(crate) struct Scaffold {
    pub context: Arc<Context>,
    /// The ops that hold a number, whether or not the profile lists them.
    constants: Vec<(OpKind, &'static OpDef)>,
    /// The allowed constant ops that need no number, such as poison.
    pub placeholders: Vec<(OpKind, &'static OpDef)>,
    /// The op that defines a function, and the one that returns from it.
    pub function_kinds: [OpKind; 2],
}

impl Scaffold {
    pub fn new(context: &Arc<Context>, allows: impl Fn(OpKind) -> bool) -> Scaffold {
        let registry = context.registry();
        let (function, function_def) = registry
            .ops()
            .find(|(_, def)| def.has_trait(Trait::Function))
            .expect("an op defines functions");
        let (returns, _) = registry
            .ops()
            .find(|(_, def)| {
                def.has_trait(Trait::ReturnLike) && def.parents.contains(&function_def.name)
            })
            .expect("an op returns from functions");
        let (constants, mut placeholders): (Vec<_>, Vec<_>) = registry
            .ops()
            .filter(|(_, def)| def.has_trait(Trait::ConstantLike))
            .partition(|(_, def)| {
                def.properties
                    .first()
                    .is_some_and(|value| matches!(value.presence, Presence::Required))
            });
        placeholders.retain(|&(kind, _)| allows(kind));
        Scaffold {
            context: context.clone(),
            constants,
            placeholders,
            function_kinds: [function, returns],
        }
    }

    /// An op that gives the constant `value`; one from `dialect` if that has such an op.
    pub fn constant(&self, value: Attribute, ty: Type, dialect: &str) -> Option<OpState> {
        let context = &*self.context;
        let holders = self.constants.iter().filter(|(_, def)| {
            def.properties[0].constraint.accepts(context, value)
                && def.results[0].constraint.accepts(context, ty)
        });
        let (_, def) = holders.min_by_key(|(_, def)| def.dialect() != dialect)?;
        Some(context.constant_state(def, value, ty))
    }

    pub fn placeholders_of(&self, ty: Type) -> impl Iterator<Item = OpState> {
        let fitting = self
            .placeholders
            .iter()
            .filter(move |(_, def)| def.results[0].constraint.accepts(&self.context, ty));
        fitting.map(move |&(kind, _)| OpState::new(kind).results(&[ty]))
    }
}
