//! Decides whether one MLIR function refines another.
