//! The MLIR dialects that foldcheck models.
