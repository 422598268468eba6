//! What the greedy driver is asked, and what it answers.

use crate::RegionSimplification;
use crate::limits::MAX_SWEEPS;

/// Which end of a function a sweep starts from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    TopDown,
    BottomUp,
}

/// How the greedy driver works. The limits hold for each function, or other isolated op, alone.
#[derive(Clone, Copy, Debug)]
pub struct GreedyConfig {
    pub order: Order,
    pub regions: RegionSimplification,
    /// Whether ops are folded before patterns are tried on them.
    pub fold: bool,
    /// Whether constants are merged and lifted to the top of their function.
    pub unique_constants: bool,
    /// The most sweeps over every op. The last one must change nothing to show a fixed point.
    pub max_iterations: usize,
    /// The most folds and patterns applied. `None` sets a limit from the number of ops.
    pub max_rewrites: Option<usize>,
}

impl Default for GreedyConfig {
    fn default() -> Self {
        Self {
            order: Order::TopDown,
            regions: RegionSimplification::Normal,
            fold: true,
            unique_constants: true,
            max_iterations: MAX_SWEEPS,
            max_rewrites: None,
        }
    }
}

/// Why the greedy driver stopped. The IR is valid whichever it was.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum StopReason {
    /// Nothing more applies.
    Converged,
    IterationLimit,
    RewriteLimit,
}

/// What a run of the greedy driver did.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct GreedyOutcome {
    /// The last in the order of [`StopReason`] that held for any function.
    pub stop: StopReason,
    /// How many folds and patterns were applied.
    pub rewrites: usize,
}
