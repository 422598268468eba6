//! What an op may do besides computing its results, going by its definition and those of the ops in it.

use crate::{Effect, MemoryEffect, MemoryEffects, Module, Op, Slot, Trait, TypeKind, Value};

impl Module {
    /// The effects that an op declares, apart from those of the ops in its regions. Gives `None` for
    /// an op that may do anything.
    ///
    /// Tensors, vectors and numbers are values, so to read or write one is no effect.
    pub fn own_effects(&self, op: Op) -> Option<MemoryEffects> {
        let def = self.def(op).filter(|def| def.declares_effects())?;
        let mut effects = def
            .effects_by
            .map(|list| list(self, op))
            .unwrap_or_default();
        for &(kind, slot) in def.effects.iter() {
            effects.extend(self.group_range(op, slot)?.map(|index| match slot {
                Slot::Operand(_) => kind.on(self.operand(op, index)),
                Slot::Result(_) => kind.on(self.result(op, index)),
            }));
        }
        effects.retain(|effect| {
            !matches!(effect.kind, Effect::Read | Effect::Write)
                || effect.on.is_none_or(|value| self.may_name_memory(value))
        });
        if def.has_trait(Trait::OnlyReadsMemory) {
            effects.push(MemoryEffect {
                kind: Effect::Read,
                on: None,
            });
        }
        Some(effects)
    }

    fn may_name_memory(&self, value: Value) -> bool {
        use TypeKind::{Complex, Float, Index, Integer, Tensor, Vector};
        !matches!(
            self.context().type_kind(self.value_type(value)),
            Tensor { .. } | Vector { .. } | Integer { .. } | Index | Float(_) | Complex(_)
        )
    }

    /// Whether an op and those in it are known to have no effects but the `allowed` ones.
    fn has_only_effects(&self, op: Op, allowed: &[Effect]) -> bool {
        let is_recursive = self.has_trait(op, Trait::RecursiveMemoryEffects);
        let is_allowed = |effect: &MemoryEffect| allowed.contains(&effect.kind);
        (self.has_trait(op, Trait::NoMemoryEffect)
            || self
                .own_effects(op)
                .is_some_and(|own| own.iter().all(is_allowed)))
            && (!is_recursive
                || self
                    .child_ops(op)
                    .all(|child| self.has_only_effects(child, allowed)))
    }

    /// Whether an op has nothing to do with memory. It may still have undefined behaviour.
    pub fn is_memory_effect_free(&self, op: Op) -> bool {
        self.has_only_effects(op, &[])
    }

    /// Whether an op at most reads memory.
    pub fn is_read_only(&self, op: Op) -> bool {
        self.has_only_effects(op, &[Effect::Read])
    }

    /// Whether a read after an op may see anything else than the same read before it.
    pub fn may_change_memory(&self, op: Op) -> bool {
        !self.has_only_effects(op, &[Effect::Read, Effect::Allocate])
    }

    /// Whether an op may run where it would not have: it terminates, with no undefined behaviour.
    pub fn is_speculatable(&self, op: Op) -> bool {
        let Some(def) = self.def(op) else {
            return false;
        };
        if def.has_trait(Trait::Elementwise) && self.may_mix_sizes(op) {
            return false;
        }
        let own_condition = || def.speculatable_if.map(|test| test(self, op));
        if !def.has_trait(Trait::RecursivelySpeculatable) {
            return def.has_trait(Trait::Speculatable) || own_condition() == Some(true);
        }
        // A loop may be speculatable only for some bounds, whatever its body is.
        own_condition() != Some(false)
            && self.child_ops(op).all(|child| self.is_speculatable(child))
    }

    /// Whether two operands are tensors that may have different sizes, which is undefined behaviour.
    fn may_mix_sizes(&self, op: Op) -> bool {
        let context = self.context();
        let is_tensor = |&value: &Value| {
            matches!(
                context.type_kind(self.value_type(value)),
                TypeKind::Tensor { .. }
            )
        };
        let mut tensors = self.operands(op).iter().copied().filter(is_tensor);
        tensors.next().is_some_and(|first| {
            context.element_count(self.value_type(first)).is_none()
                && tensors.any(|other| other != first)
        })
    }

    /// Whether an op could be erased if its results were unused.
    pub fn is_removable_if_unused(&self, op: Op) -> bool {
        !self.has_trait(op, Trait::Terminator)
            && !self.has_trait(op, Trait::Symbol)
            && !self.may_change_memory(op)
    }

    /// Whether an op can be erased as it stands.
    pub fn is_trivially_dead(&self, op: Op) -> bool {
        !self.has_used_results(op) && self.is_removable_if_unused(op)
    }
}
