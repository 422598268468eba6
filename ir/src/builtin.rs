//! `builtin.module`, the op at the root of a file.

use crate::{AttrConstraint, OpDef, PropertyDef, RegionDef, SYMBOL_NAME, SYMBOL_VISIBILITY, Trait};

/// `builtin.module`: a table of symbols, in one block that has no order.
pub const MODULE: OpDef = OpDef::new("builtin.module")
    .property(PropertyDef::optional(SYMBOL_NAME, AttrConstraint::String))
    .property(PropertyDef::optional(
        SYMBOL_VISIBILITY,
        AttrConstraint::String,
    ))
    .regions(&[RegionDef::single_block("body").graph()])
    .traits(&[
        Trait::IsolatedFromAbove,
        Trait::NoTerminator,
        Trait::SymbolTable,
        Trait::Symbol,
    ])
    .default_dialect("builtin");
