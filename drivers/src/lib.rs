//! The drivers that apply folds and patterns, and the passes made from them.
//!
//! Each takes a [`Rewriter`](foldcheck_ir::Rewriter), whose listener sees every step, and a root
//! op, which it works inside. None knows a dialect's ops or what they compute.
//!
//! ```
//! use foldcheck_ir::Trait::{Involution, Pure};
//! use foldcheck_ir::{Context, Dialect, OpDef, Registry, Rewriter, TypeConstraint};
//!
//! const FLIP: OpDef = OpDef::unary("toy.flip", TypeConstraint::Integer).traits(&[Pure, Involution]);
//! let mut registry = Registry::new();
//! registry.add_dialect(Dialect::new("toy"))?;
//! registry.add_op(&FLIP)?;
//!
//! let text = r#"%x = "io.read"() : () -> i8
//!               %y = toy.flip %x : i8
//!               %z = toy.flip %y : i8
//!               "io.write"(%z) : (i8) -> ()"#;
//! let mut module = foldcheck_ir::parse_and_verify(&Context::new(registry), "toy.mlir", text)?;
//! let root = module.root();
//! foldcheck_drivers::canonicalize(&mut Rewriter::new(&mut module), root)?;
//! assert!(!module.to_string().contains("toy.flip"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod constants;
pub mod conversion;
mod cse;
mod folder;
mod greedy;
mod licm;
mod limits;
mod pipeline;
mod plan;
mod regions;
mod sccp;
mod scope;
mod side_table;
mod worklist;

pub use builder::{Builder, FoldApplyMode, TriedFold};
pub use cse::eliminate_common_subexpressions;
pub use folder::{FoldStatus, OperationFolder, fold_all};
pub use greedy::{
    GreedyConfig, GreedyOutcome, Order, PatternSet, StopReason, apply_greedily, canonicalize,
};
pub use licm::hoist_loop_invariants;
pub use pipeline::{Pass, PassDef, PassError, PassOptions, PassRegistry, Pipeline, PipelineError};
pub use regions::RegionSimplification;
pub use sccp::propagate_constants;

pub use foldcheck_ir::Values;
