//! MLIR's IR, with its parser, printer and verifier.
