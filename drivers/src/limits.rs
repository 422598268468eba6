//! Limits that make every driver end, even if its rules undo each other.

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
