//! MLIR's IR, with its parser, printer and verifier.
//!
//! A [`Context`] holds the [`Registry`] of dialects, and interns every [`Type`] and [`Attribute`].
//! A [`Module`] holds ops, blocks, regions and values. An [`OpDef`] describes one kind of op.
//! Nothing here knows what an op computes.
//!
//! ```
//! use foldcheck_ir::{Context, Registry, Type, parse_and_verify};
//!
//! let context = Context::new(Registry::new());
//! let module = parse_and_verify(&context, "toy.mlir", r#"%x = "toy.read"() : () -> i8"#)?;
//! let read = module.first_op(module.body()).unwrap();
//! assert_eq!(module.op_name(read), "toy.read");
//! assert_eq!(module.value_type(module.result(read, 0)), Type::I8);
//! assert!(module.to_string().contains(r#"%0 = "toy.read"()"#));
//! # Ok::<(), foldcheck_ir::Diagnostic>(())
//! ```

mod affine;
mod attributes;
pub mod builtin;
mod context;
mod definition;
mod diagnostic;
mod dominance;
pub mod family;
mod function;
mod intern;
pub mod limits;
mod module;
mod parser;
mod printer;
mod references;
mod registry;
mod rewrite;
mod segments;
mod source;
mod symbols;
mod types;
mod verifier;

pub use affine::{AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};
pub use attributes::{AttrKind, Attribute, Location, NamedAttr, NamedAttrs};
pub use context::{Context, Ident};
pub use definition::{
    Arity, AttrConstraint, AttrPredicate, BranchInterface, CallInterface, Construct, Cursor,
    CustomTrait, DefList, Dialect, Effect, EnumDef, EnumStorage, Generating, InferFn,
    LoopInterface, MemoryEffect, MemoryEffects, Notation, OPERAND_SEGMENT_SIZES, OpDef,
    ParametricDef, ParseFn, Piece, Presence, PropertyDef, RESULT_SEGMENT_SIZES, Recipe,
    RegionBranchInterface, RegionDef, RegionEdge, Release, RestructureFn, ResultNameFn, ResultSize,
    ResultSizeFn, Slot, Syntax, Trait, TraitSet, TypeConstraint, TypePredicate, TypeRelation,
    TypeSyntax, Types, UpgradeFn, ValueDef, Values, VerifyFn, VerifySymbolsFn,
};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use dominance::{Dominance, DominatorTree};
pub use foldcheck_numbers::Signedness;
pub use function::{ARGUMENT_ATTRS, RESULT_ATTRS};
pub use module::{
    Block, CloneMap, InsertPoint, Module, Op, OpSnapshot, OpState, Region, Use, Value, ValueOwner,
    ValueRange,
};
pub use parser::{
    AffineOperands, Argument, BYTECODE_MAGIC, OpParser, Operands, ParseOptions, ParseResult,
    ParsedOperand, SPLIT_MARKER, check_readable, parse, parse_and_verify, parse_attribute,
    parse_chunk, parse_type, split_input, split_input_at,
};
pub use printer::{OpPrinter, PrintOptions, RegionStyle, print, print_op};
pub use references::Resource;
pub use registry::{OpKind, Registry, RegistryError};
pub use rewrite::{
    Change, Checkpoint, Constant, Fold, FoldRule, Folded, Listener, MaterializeFn, NewOp, OpView,
    Operand, POISON_ATTRIBUTE, Pattern, Replacement, Replacements, RewriteStep, Rewriter, StepKind,
    Stopped,
};
pub use source::{Position, Source, Span};
pub use symbols::{FUNCTION_TYPE, SYMBOL_NAME, SYMBOL_VISIBILITY, SymbolTable, SymbolTables};
pub use types::{DYNAMIC, INDEX_ATTRIBUTE_WIDTH, Type, TypeKind};
pub use verifier::{verify, verify_each, verify_op};
