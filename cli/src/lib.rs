//! Checks that MLIR folds and rewrites keep a program's meaning.
