//! Limits on the programs that are run or checked. Past one, the answer names it.

/// The most elements of a vector that has a lane for each. A larger one is treated as a tensor is.
pub const MAX_LANES: usize = 4096;

/// The most bits in all those lanes.
pub const MAX_VALUE_BITS: usize = 1 << 20;

/// The most dimensions of an unranked tensor or memref.
pub const MAX_RANK: usize = 8;

/// The most elements of a static shape that a proof takes one by one.
pub const MAX_EXPANDED_ELEMENTS: i64 = 1 << 16;

/// An executed op counts once more for each so many elements that it reads or gives.
pub const ELEMENTS_PER_OP: usize = 16;

/// How deeply regions and inlined calls may nest in a function that is checked.
pub const MAX_EXECUTION_DEPTH: usize = 300;

/// The most terms, and executed ops, that one side of a check may have, once its calls are inlined.
pub const MAX_TERMS: usize = 1_000_000;

/// The number of executed ops after which loops and recursion are unrolled no further.
pub const MAX_UNROLLED_OPS: usize = 50_000;

/// An event counts as this many ops toward that number, since all later code depends on it.
pub const OPS_PER_EVENT: usize = 24;

/// By how much the number of events before an event may vary from path to path.
pub const MAX_OPTIONAL_EVENTS: usize = 128;

/// How many of the latest uses of an opaque function each use is compared with, and how many of
/// those whose arguments look alike.
pub const MAX_OPAQUE_COMPARISONS: usize = 32;

/// How many ops the interpreter runs, unless told otherwise.
pub const DEFAULT_FUEL: u64 = 100_000_000;

/// How deeply calls may nest in the interpreter.
pub const MAX_CALL_DEPTH: usize = 100_000;

/// How much memory the interpreter may hold for the values of recursive calls, in bytes.
pub const MAX_SAVED_BYTES: usize = 256 << 20;

/// How many instructions, and how many registers, the interpreter compiles a program to.
pub const MAX_INSTRUCTIONS: usize = 8_000_000;

/// How much memory the interpreter may hold for the buffers and tensors of one run, in bytes.
pub const MAX_MEMORY_BYTES: usize = 256 << 20;

/// How many executed ops a trace records.
pub const MAX_TRACE_LINES: usize = 100_000;

/// The most cells of a tensor or buffer that are written out. A larger one is cut down.
pub const MAX_LISTED_CELLS: u64 = 4096;

/// How deeply ops that are defined by MLIR functions may be defined by one another.
pub const MAX_DEFINITION_DEPTH: usize = 16;
