//! The command line with real compilers: LLVM's tools, `xdsl-opt`, `iree-opt` and `heir-opt`. It fails without them.

mod campaigns;
mod examples;
mod findings;
mod kernels;
mod linalg;
mod llvm;
mod pipelines;
#[path = "../suite/project.rs"]
mod project;
mod tensors;
mod tools;
mod tosa;
#[path = "../suite/transcripts.rs"]
mod transcripts;

#[test]
fn the_manual_shows_what_its_commands_print() {
    transcripts::assert_pages_are_true(true);
}
