//! Generates MLIR programs, runs compilers on them and reduces what fails.
