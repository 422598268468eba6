//! Limits on an external tool, and on the lines that start one.

/// The most memory that one run of a tool may hold, in bytes.
pub const MAX_TOOL_MEMORY: u64 = 4 << 30;

/// The most bytes that a tool may print, plus [`MAX_TOOL_OUTPUT_GROWTH`] for each byte it is given.
pub const MAX_TOOL_OUTPUT: usize = 64 << 20;

/// See [`MAX_TOOL_OUTPUT`].
pub const MAX_TOOL_OUTPUT_GROWTH: usize = 64;

/// The longest that a lit test's `RUN:` line may grow through substitutions, in bytes.
pub const MAX_RUN_LINE_BYTES: usize = 1 << 20;
