//! The claim that an op does no more to memory than it declares.

use foldcheck_ir::{Effect, MemoryEffect, Op, Trait};
use foldcheck_semantics::Program;

use super::claims::Decision;

/// Whether the op declares each effect that its meaning has. To declare more is harmless.
pub(super) fn are_declared(program: &Program<'_>, op: Op) -> Decision {
    let module = program.module();
    let (Some(declared), Ok(actual)) = (module.own_effects(op), program.memory_effects(op)) else {
        return Decision::Undecided;
    };
    let position = |effect: &MemoryEffect| {
        let mut operands = module.operands(op).iter();
        operands.position(|&operand| Some(operand) == effect.on)
    };
    let is_covered = |effect: &MemoryEffect| {
        let covers = |own: &MemoryEffect| {
            own.kind == effect.kind
                && (own.on.is_none() || own.on == effect.on || own.kind == Effect::Allocate)
        };
        // The ops in its regions answer for the memory that they name themselves.
        let is_nested = module.has_trait(op, Trait::RecursiveMemoryEffects)
            && position(effect).is_none()
            && module
                .child_ops(op)
                .any(|child| !module.is_memory_effect_free(child));
        is_nested || declared.iter().any(covers)
    };
    let Some(effect) = actual.iter().find(|effect| !is_covered(effect)) else {
        return Decision::Proved;
    };
    let verb = match effect.kind {
        Effect::Read => "reads",
        Effect::Write => "writes to",
        Effect::Allocate => "allocates",
        Effect::Free => "frees",
    };
    Decision::Refuted(match position(effect) {
        Some(position) => format!("it {verb} operand #{position}"),
        None => format!("it {verb} memory that is not that of an operand"),
    })
}
