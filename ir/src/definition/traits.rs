//! What an op claims about itself.

use crate::{Module, Op};

/// A claim that the verifier and the drivers may rely on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Trait {
    /// Short for `NoMemoryEffect` and `Speculatable`.
    Pure,
    /// It touches no memory, so it may be removed when unused. It may still have undefined behaviour.
    NoMemoryEffect,
    /// It may read any memory and has no other effect, so it may be removed when unused.
    OnlyReadsMemory,
    /// Its memory effects are those that it declares, and those of the ops in its regions.
    RecursiveMemoryEffects,
    /// It terminates without undefined behaviour on any operands.
    Speculatable,
    /// It is speculatable if the ops in its regions are.
    RecursivelySpeculatable,
    /// The order of its operands does not matter.
    Commutative,
    /// `f(f(x)) = f(x)`, or with two operands `f(x, x) = x`.
    Idempotent,
    /// `f(f(x)) = x`.
    Involution,
    /// Its one result is the constant held by its first property.
    ConstantLike,
    /// It changes nothing when its operand and result types are the same.
    Cast,
    /// On vectors and tensors it works on each element alone.
    Elementwise,
    /// It ends a block.
    Terminator,
    /// A terminator that hands all its operands to the op around it.
    ReturnLike,
    /// Its regions use no value defined outside them.
    IsolatedFromAbove,
    /// The ops in its regions act only on some elements, so none can stand for an op outside it.
    Masking,
    /// The single blocks of its regions need no terminator.
    NoTerminator,
    /// It defines the symbol named by its `sym_name`.
    Symbol,
    /// The symbols in its one region have distinct names.
    SymbolTable,
    /// A symbol with a `function_type`, and a body as its first region (empty for a declaration).
    Function,
    /// The definition does not say which traits it has. As with an unknown op, the verifier allows
    /// whatever a trait could allow, and the drivers rely on none.
    Unspecified,
}

/// A set of traits.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct TraitSet(u32);

impl TraitSet {
    pub(super) const EMPTY: Self = Self(0);

    const fn mask(member: Trait) -> u32 {
        match member {
            Trait::Pure => Self::mask(Trait::NoMemoryEffect) | Self::mask(Trait::Speculatable),
            _ => 1 << member as u32,
        }
    }

    pub(super) const fn with(self, member: Trait) -> Self {
        Self(self.0 | Self::mask(member))
    }

    /// Whether the set holds `member`.
    #[inline]
    pub const fn contains(self, member: Trait) -> bool {
        self.0 & Self::mask(member) == Self::mask(member)
    }
}

/// A trait that a dialect defines, perhaps at run time. An error says what is wrong with the op.
pub trait CustomTrait: Sync {
    /// The name by which [`OpDef::has_custom_trait`](crate::OpDef::has_custom_trait) finds it.
    fn name(&self) -> &str;

    /// Checks the op before anything in its regions has been verified.
    fn verify_op(&self, _module: &Module, _op: Op) -> Result<(), String> {
        Ok(())
    }

    /// Checks the op once everything in its regions has been verified.
    fn verify_regions(&self, _module: &Module, _op: Op) -> Result<(), String> {
        Ok(())
    }
}
