//! Fold and rewrite drivers for MLIR, with partial folds.
