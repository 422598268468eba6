//! Integers of any width and every MLIR float format.
