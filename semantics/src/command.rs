//! What a meaning asks of memory and of shaped values, recorded for the interpreter to compile.
//!
//! The symbolic executor answers such requests at once, with terms. Under the interpreter each
//! answer is a new variable, which the command sets when it runs.

use std::sync::Arc;

use foldcheck_ir::Value;
use foldcheck_numbers::Bits;

use crate::access::{Global, Lifetime, Pointer};
use crate::step::Effects;
use crate::term::Term;
use crate::view::Window;
use crate::{Datum, Indices, Lane, Lanes};

/// A command, with its place among the other effects of its step.
pub(crate) struct Recorded {
    /// How many of [`Effects::ub`] must be checked before the command runs.
    pub ub_checked: usize,
    /// The command does nothing unless this holds, and its results are then junk.
    pub when: Term,
    pub command: Command,
}

/// The contents of a shaped value are named by a handle, and never change.
pub(crate) enum Command {
    /// `datum` is the value of an SSA value that dominates the op.
    Value {
        value: Value,
        datum: Datum,
    },
    Vscale {
        result: Term,
    },
    /// Contents from constants in row-major order, of which a single one stands for all.
    Constant {
        sizes: Indices,
        elements: Arc<[Bits]>,
        result: Term,
    },
    /// Contents from lanes in row-major order.
    Table {
        sizes: Indices,
        lanes: Vec<Lane>,
        result: Term,
    },
    /// Gives junk if `index` is out of range, or if `contents` is no handle.
    Element {
        contents: Term,
        index: Indices,
        result: Lane,
    },
    /// Contents that hold `element` at each index.
    Tabulate {
        each: ForEach,
        element: Lane,
        result: Term,
    },
    /// `carried` is `initial` at the first index and then the last `next`, as `results` are at the end.
    Reduce {
        each: ForEach,
        initial: Lanes,
        carried: Lanes,
        next: Lanes,
        results: Lanes,
    },
    /// It raises an [`AccessFault`](crate::AccessFault), as a store does.
    Load {
        pointer: Pointer,
        bytes: u32,
        is_atomic: bool,
        result: Lane,
    },
    Store {
        pointer: Pointer,
        bytes: u32,
        is_atomic: bool,
        value: Lane,
    },
    /// Contents that hold what the cells of a window hold now, which are `width` bits wide.
    ReadWindow {
        window: Window,
        width: u32,
        result: Term,
    },
    /// Stores contents of the window's sizes.
    WriteWindow {
        window: Window,
        contents: Term,
    },
    /// Whether two windows have a byte in common.
    Overlap {
        windows: Box<[Window; 2]>,
        result: Term,
    },
    /// A new block. Its cells hold poison or, if `is_fixed`, any value (O18).
    Allocate {
        bytes: Term,
        lifetime: Lifetime,
        is_fixed: bool,
        result: Term,
    },
    Free {
        pointer: Pointer,
    },
    EnterScope,
    LeaveScope,
    /// The block of a global.
    Global {
        global: Global,
        result: Term,
    },
    /// How many bytes a block has. The null block has none, and a dead one any number.
    Size {
        block: Term,
        result: Term,
    },
    /// The address of the first byte of a block. Programs may not depend on that of a new block.
    Address {
        block: Term,
        result: Term,
    },
}

/// Code that runs for each index below `sizes`, in row-major order.
pub(crate) struct ForEach {
    pub sizes: Indices,
    pub index: Indices,
    /// What one execution does. Its terms are in the graph of the step, and may be used after it too.
    pub effects: Effects,
}
