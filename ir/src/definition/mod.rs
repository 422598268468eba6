//! Definitions of dialects and ops, from which parsing, printing, verifying, type inference and
//! program generation all derive.

/// Defines builder methods that each set one field.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($($parameter:tt)*) => $field:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub const fn $name(mut self, $($parameter)*) -> Self {
            self.$field = $value;
            self
        }
    )*};
}

mod constraints;
mod dialect;
mod enums;
mod inference;
mod interfaces;
mod list;
mod op;
mod parts;
mod recipe;
mod release;
mod shapes;
mod syntax;
mod traits;

pub use constraints::{AttrConstraint, AttrPredicate, TypeConstraint, TypePredicate};
pub use dialect::{Dialect, ParametricDef, TypeSyntax};
pub use enums::{EnumDef, EnumStorage};
pub use interfaces::{
    BranchInterface, CallInterface, Effect, LoopInterface, MemoryEffect, MemoryEffects,
    RegionBranchInterface, RegionEdge, ResultSize, ResultSizeFn,
};
pub use list::DefList;
pub use op::{
    InferFn, Notation, OpDef, RestructureFn, ResultNameFn, Types, UpgradeFn, VerifyFn,
    VerifySymbolsFn,
};
pub(crate) use op::{extend_hash, name_hash};
pub use parts::{
    Arity, OPERAND_SEGMENT_SIZES, Presence, PropertyDef, RESULT_SEGMENT_SIZES, RegionDef, Slot,
    TypeRelation, ValueDef,
};
pub use recipe::{Construct, Cursor, Generating, Recipe, Values};
pub use release::Release;
pub use syntax::{ParseFn, Piece, Syntax};
pub use traits::{CustomTrait, Trait, TraitSet};
