//! What an op may do besides computing its results, going by its traits and those of the ops in it.

use crate::{Module, Op, Trait};

impl Module {
    /// Whether an op neither reads nor writes memory. It may still have undefined behaviour.
    pub fn is_memory_effect_free(&self, op: Op) -> bool {
        self.holds_recursively(op, Trait::RecursiveMemoryEffects, &|op| {
            self.has_trait(op, Trait::NoMemoryEffect)
        })
    }

    /// Whether an op may run where it would not have: it terminates, with no undefined behaviour.
    pub fn is_speculatable(&self, op: Op) -> bool {
        self.holds_recursively(op, Trait::RecursivelySpeculatable, &|op| {
            self.def(op).is_some_and(|def| {
                def.has_trait(Trait::Speculatable)
                    || def.speculatable_if.is_some_and(|test| test(self, op))
            })
        })
    }

    /// Whether an op could be erased if its results were unused.
    pub fn is_removable_if_unused(&self, op: Op) -> bool {
        let is_harmless = |op| {
            self.has_trait(op, Trait::NoMemoryEffect) || self.has_trait(op, Trait::OnlyReadsMemory)
        };
        !self.has_trait(op, Trait::Terminator)
            && !self.has_trait(op, Trait::Symbol)
            && self.holds_recursively(op, Trait::RecursiveMemoryEffects, &is_harmless)
    }

    /// Whether an op can be erased as it stands.
    pub fn is_trivially_dead(&self, op: Op) -> bool {
        !self.has_used_results(op) && self.is_removable_if_unused(op)
    }

    fn holds_recursively(&self, op: Op, recursive: Trait, holds: &dyn Fn(Op) -> bool) -> bool {
        if !self.has_trait(op, recursive) {
            return holds(op);
        }
        // A loop may be speculatable only for some bounds, whatever its body is.
        let own_condition = self
            .def(op)
            .and_then(|def| def.speculatable_if)
            .filter(|_| recursive == Trait::RecursivelySpeculatable);
        own_condition.is_none_or(|test| test(self, op))
            && self
                .child_ops(op)
                .all(|child| self.holds_recursively(child, recursive, holds))
    }
}
