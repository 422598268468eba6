//! Limits on the text that is read, and on the IR that is made from it.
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

/// The most flags in one set for which every combination is listed.
pub const MAX_ENUMERATED_FLAGS: u32 = 12;
