//! Every limit on the size of an input, in one place.
//!
//! Each lies well above what real files hold. Past one, the answer is a quick refusal that names it.

/// How deeply regions, types, attributes and affine expressions may nest, all counted together.
pub const MAX_NESTING_DEPTH: usize = 256;

/// The widest integer type, in bits. This is MLIR's own limit.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The most digits in one number, since reading and printing decimals is slower than linear.
pub const MAX_LITERAL_DIGITS: usize = 100_000;

/// The most elements that one dense attribute may spell out. A splat counts as one.
pub const MAX_DENSE_ELEMENTS: usize = 1 << 24;

/// The most bits that the listed elements of one dense attribute may take together.
pub const MAX_DENSE_BITS: usize = 1 << 31;

/// The most bits that a file's numbers of more than [`MAX_CHECKED_WIDTH`] bits may take together.
pub const MAX_WIDE_LITERAL_BITS: usize = 1 << 30;

/// The most bytes of text that the aliases inside one alias may stand for. It also bounds those
/// inside all unknown types and attributes, unless [`MAX_WRITTEN_OUT_GROWTH`] allows more.
pub const MAX_ALIAS_EXPANSION: usize = 1 << 24;

/// How many times its own size a file may grow by the aliases inside unknown types and attributes.
pub const MAX_WRITTEN_OUT_GROWTH: usize = 16;

/// The most bytes of text that the aliases in a file's ops may stand for, unless
/// [`MAX_ALIAS_USE_GROWTH`] allows more.
pub const MAX_ALIAS_USES: usize = 1 << 28;

/// How many times its own size a file may grow by the aliases in its ops.
pub const MAX_ALIAS_USE_GROWTH: usize = 256;

/// The largest source file, in bytes. Positions are 32 bits wide.
pub const MAX_SOURCE_BYTES: usize = u32::MAX as usize - 1;

/// The widest integer that is interpreted, checked or computed by a fold, in bits.
pub const MAX_CHECKED_WIDTH: usize = 1 << 14;

/// The most elements of one value that are checked one by one. A larger vector or tensor is
/// checked on one arbitrary element, which serves for elementwise ops.
pub const MAX_LANES: usize = 4096;

/// The most bits in all the elements of one value that is checked one element at a time.
pub const MAX_VALUE_BITS: usize = 1 << 20;

/// An executed op counts once more for each so many elements that it reads or gives.
pub const ELEMENTS_PER_OP: usize = 16;

/// How deeply regions and inlined calls may nest in a function that is checked.
pub const MAX_EXECUTION_DEPTH: usize = 300;

/// The most terms, and executed ops, that one side of a check may have, once its calls are inlined.
pub const MAX_TERMS: usize = 4_000_000;

/// The number of executed ops after which loops and recursion are unrolled no further.
pub const MAX_UNROLLED_OPS: usize = 50_000;

/// By how much the number of events before an event may vary from path to path.
pub const MAX_OPTIONAL_EVENTS: usize = 128;

/// How many of the latest uses of an opaque function each use is compared with, and how many of
/// those whose arguments look alike.
pub const MAX_OPAQUE_COMPARISONS: usize = 32;

/// How many ops the interpreter runs, unless told otherwise.
pub const DEFAULT_FUEL: u64 = 10_000_000;

/// How deeply calls may nest in the interpreter.
pub const MAX_CALL_DEPTH: usize = 100_000;

/// How many executed ops a trace shows.
pub const MAX_TRACE_LINES: usize = 200;

/// The most memory that one run of a tool may hold, in bytes.
pub const MAX_TOOL_MEMORY: u64 = 4 << 30;

/// The most bytes that a tool may print, plus [`MAX_TOOL_OUTPUT_GROWTH`] for each byte it is given.
pub const MAX_TOOL_OUTPUT: usize = 64 << 20;

/// See [`MAX_TOOL_OUTPUT`].
pub const MAX_TOOL_OUTPUT_GROWTH: usize = 64;

/// How many unrealized casts in a row are searched for one that the last undoes.
pub const MAX_CAST_CHAIN: usize = 16;

/// How deeply ops that are defined by MLIR functions may be defined by one another.
pub const MAX_DEFINITION_DEPTH: usize = 16;

/// How often in a row one op may fold in place before a driver gives up on it.
pub const MAX_IN_PLACE_FOLDS: usize = 64;

/// How many sweeps over a function a driver makes, by default, in search of a fixed point.
pub const MAX_SWEEPS: usize = 10;

/// How many rewrites the greedy driver makes by default for each op of a function, so that rules
/// which undo each other end. A small function counts as [`MIN_OPS_FOR_REWRITES`] ops.
pub const MAX_REWRITES_PER_OP: usize = 20;

/// See [`MAX_REWRITES_PER_OP`].
pub const MIN_OPS_FOR_REWRITES: usize = 50;

/// How many folds and patterns a dialect conversion may chain to legalise one op.
pub const MAX_CONVERSION_DEPTH: usize = 128;

/// The most ops in a PDL pattern that is proved.
pub const MAX_PATTERN_OPS: usize = 2000;

/// The most flags in one set for which every combination is listed.
pub const MAX_ENUMERATED_FLAGS: u32 = 12;

/// The most constraints that one IRDL constraint may be made of, counting each use of a shared one.
pub const MAX_IRDL_CONSTRAINTS: usize = 10_000;

/// The longest that a lit test's `RUN:` line may grow through substitutions, in bytes.
pub const MAX_RUN_LINE_BYTES: usize = 1 << 20;

/// How many failures of one `check` get a culprit. Each costs several runs of the tool.
pub const MAX_BLAMED_FUNCTIONS: usize = 32;

/// How many programs a sweep may have when their constants are left blank. Each takes some memory.
pub const MAX_SWEEP_SHAPES: usize = 8_000_000;

/// How many blocks that only branch on are skipped in one rewrite. A cycle of them has no end.
pub const MAX_FORWARDING_BLOCKS: usize = 32;

/// The most elements of a splat that a fold goes through one by one.
pub const MAX_EXPANDED_SPLAT: u64 = 256;
