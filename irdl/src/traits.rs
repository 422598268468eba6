//! Gives an op more traits after its definition has been loaded.

use foldcheck_ir::{CustomTrait, OpDef, Registry, Trait};

use crate::definitions::NAMED_TRAITS;

#[derive(Clone, Debug, thiserror::Error)]
pub enum TraitError {
    #[error("no IRDL that is loaded defines the op `{0}`")]
    UnknownOp(String),
    #[error("the trait `{0}` is not one of: {names}", names = NAMED_TRAITS.map(|(name, _)| name).join(", "))]
    UnknownTrait(String),
}

/// Has the effect of adding `name` to the op's [`TRAITS_ATTRIBUTE`](crate::TRAITS_ATTRIBUTE).
pub fn add_trait(registry: &mut Registry, op: &str, name: &str) -> Result<(), TraitError> {
    let named = NAMED_TRAITS.iter().find(|(known, _)| *known == name);
    let &(_, member) = named.ok_or_else(|| TraitError::UnknownTrait(name.into()))?;
    redefine(registry, op, |mut def| {
        if def.has_trait(Trait::Unspecified) {
            (def.traits, def.max_successors) = Default::default();
        }
        match member {
            Trait::Terminator => def.traits(&[member]).successors_at_least(0),
            _ => def.traits(&[member]),
        }
    })
}

/// Adds a trait of your own, such as a verifier. The op's other traits stay as they are.
pub fn add_custom_trait(
    registry: &mut Registry,
    op: &str,
    custom: &'static dyn CustomTrait,
) -> Result<(), TraitError> {
    redefine(registry, op, |def| {
        def.custom_traits([def.custom_traits, &[custom]].concat().leak())
    })
}

fn redefine(
    registry: &mut Registry,
    op: &str,
    change: impl FnOnce(OpDef) -> OpDef,
) -> Result<(), TraitError> {
    let kind = registry.kind_named(op);
    let found = kind.and_then(|kind| Some((kind, registry.def(kind)?)));
    let found = found.filter(|(_, def)| crate::defines(def));
    let (kind, def) = found.ok_or_else(|| TraitError::UnknownOp(op.into()))?;
    registry.redefine_op(kind, Box::leak(Box::new(change(*def))));
    Ok(())
}
