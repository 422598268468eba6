//! Watching a driver work, one step at a time.

use crate::{Block, Module, Op, Value};

/// One thing that a [`Rewriter`](crate::Rewriter) did.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Change {
    Created(Op),
    /// Its operands, attributes, successors or result types may differ.
    Modified(Op),
    Moved(Op),
    Erased(Op),
    /// The value may have lost a use.
    Released(Value),
    /// The block was made, moved or erased, or its arguments differ.
    Block(Block),
}

/// What kind of rule a step applied.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StepKind {
    Fold,
    Pattern,
    /// A pattern that changed the IR and then declined, which breaks its contract.
    Declined,
    /// The driver's own work, such as erasing a dead op.
    Driver,
}

/// One rewrite. The IR should be valid before and after it, and keep its meaning.
#[derive(Clone, Copy, Debug)]
pub struct RewriteStep<'a> {
    pub kind: StepKind,
    pub rule: &'static str,
    /// The op that the rule was applied to. It may be erased by now.
    pub op: Op,
    pub changes: &'a [Change],
}

/// A listener asked the driver to stop. The listener knows why.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("stopped by the listener")]
pub struct Stopped;

/// Sees each step that a driver takes.
pub trait Listener {
    /// Called with the IR as the step left it.
    fn step(&mut self, module: &Module, step: &RewriteStep<'_>) -> Result<(), Stopped>;

    /// Called when steps have been undone, with the IR as it was before them.
    fn rolled_back(&mut self, _module: &Module) {}
}

impl<F: FnMut(&Module, &RewriteStep<'_>) -> Result<(), Stopped>> Listener for F {
    fn step(&mut self, module: &Module, step: &RewriteStep<'_>) -> Result<(), Stopped> {
        self(module, step)
    }
}
