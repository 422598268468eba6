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

/// The most bytes of text that one alias may stand for, once the aliases in it are written out.
pub const MAX_ALIAS_EXPANSION: usize = 1 << 26;

/// The largest source file, in bytes. Positions are 32 bits wide.
pub const MAX_SOURCE_BYTES: usize = u32::MAX as usize - 1;
