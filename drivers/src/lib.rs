//! The drivers that apply folds and patterns, and the passes made from them.
//!
//! Each takes a [`Rewriter`](foldcheck_ir::Rewriter), whose listener sees every step, and a root
//! op, which it works inside. None knows a dialect's ops or what they compute.

mod builder;
mod constants;
pub mod conversion;
mod cse;
mod folder;
mod greedy;
mod licm;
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

/// A short list of values.
pub type Values = smallvec::SmallVec<[foldcheck_ir::Value; 2]>;
