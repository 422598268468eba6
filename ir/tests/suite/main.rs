//! Tests of the IR that need no dialect but those they define.

mod editing;
mod input;
mod limits;

use std::sync::Arc;

use foldcheck_ir::{Context, Diagnostic, Module, Registry, parse_and_verify};

fn context() -> Arc<Context> {
    Context::new(Registry::new())
}

fn read(text: &str) -> Result<Module, Diagnostic> {
    parse_and_verify(&context(), "test.mlir", text)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Diagnostic>, words: &str) {
    let error = result.expect_err(words);
    assert!(
        error.message().contains(words),
        "expected `{words}` in: {error}"
    );
}
