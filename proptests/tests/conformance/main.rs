//! Tests against the real compiler. They fail if it or `MLIR_TEST_DIR` is missing.

mod canonicalize;
mod families;
mod folds;
mod generated;
mod irdl;
mod llvm;
mod memory;
mod pdl;
mod runner;
mod syntax;
#[path = "../suite/syntax_corpus.rs"]
mod syntax_corpus;
mod tensors;
mod tools;
mod vector;
