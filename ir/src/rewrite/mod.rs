//! The contracts between those who write rewrites and the drivers that apply them.
//!
//! A [`FoldRule`] reads one op and returns a [`Fold`], which a driver carries out. A [`Pattern`]
//! changes the IR itself, through a [`Rewriter`]. Both are named and listed in the op's
//! definition, and a [`Listener`] sees each one that is applied.

mod build;
mod constants;
mod fold;
mod folding;
mod listener;
mod pattern;
mod rewriter;
mod trait_folds;
mod undo;
mod view;

pub use build::NewOp;
pub use constants::{Constant, MaterializeFn, POISON_ATTRIBUTE};
pub use fold::{Fold, FoldRule, Replacement, Replacements};
pub use folding::Folded;
pub use listener::{Change, Listener, RewriteStep, StepKind, Stopped};
pub use pattern::Pattern;
pub use rewriter::Rewriter;
pub use undo::Checkpoint;
pub use view::{OpView, Operand};
