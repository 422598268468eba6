//! MLIR's IR, with its parser, printer and verifier.
//!
//! A [`Context`] holds the [`Registry`] of dialects, and interns every [`Type`] and [`Attribute`].
//! A [`Module`] holds ops, blocks, regions and values. An [`OpDef`] describes one kind of op.
//! Nothing here knows what an op computes.

mod affine;
mod attributes;
pub mod builtin;
mod context;
mod definition;
mod dominance;
mod intern;
pub mod limits;
mod module;
mod registry;
mod rewrite;
mod source;
mod symbols;
mod types;

pub use affine::{AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};
pub use attributes::{AttrKind, Attribute, Location, NamedAttr};
pub use context::{Context, Ident};
pub use definition::*;
pub use dominance::{Dominance, DominatorTree};
pub use foldcheck_numbers::Signedness;
pub use module::{
    Block, CloneMap, InsertPoint, Module, Op, OpSnapshot, OpState, Region, Use, Value, ValueOwner,
    ValueRange,
};
pub use registry::{OpKind, Registry, RegistryError};
pub use rewrite::*;
pub use source::{Position, Source, Span};
pub use symbols::{FUNCTION_TYPE, SYMBOL_NAME, SYMBOL_VISIBILITY, SymbolTable, SymbolTables};
pub use types::{DYNAMIC, INDEX_ATTRIBUTE_WIDTH, Type, TypeKind};
