//! The entry point of the bindings. `bindings/tests` has what can be reached from Python and C.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use foldcheck::{Call, Status};
use foldcheck_tool::{FunctionEnd, ToolFunction};

use crate::project::function;

fn check(rest: &[&str]) -> Call {
    let words = ["check", "<before>"].iter().chain(rest);
    let files = [("<before>", "addi"), ("<after>", "subi")];
    Call {
        arguments: words.map(Into::into).collect(),
        files: files
            .map(|(name, op)| (name.into(), function("f", op).into()))
            .into(),
        ..Call::default()
    }
}

#[test]
fn a_panic_is_an_internal_error() {
    #[derive(Debug)]
    struct Panics;
    impl ToolFunction for Panics {
        fn command(&self) -> Vec<String> {
            Vec::new()
        }
        fn call(&self, _: &str, _: Duration, _: Duration) -> io::Result<(FunctionEnd, Duration)> {
            panic!("a planted bug")
        }
    }
    let call = Call {
        function: Some(Arc::new(Panics)),
        ..check(&["--", "panics"])
    };
    let answer = call.run(foldcheck_dialects::standard());
    assert_eq!(answer.status, Status::Internal);
    assert!(answer.failure.unwrap().message.contains("a planted bug"));
}

#[test]
fn a_call_that_is_stopped_decides_nothing() {
    let call = check(&["<after>"]);
    let status = || call.clone().run(foldcheck_dialects::standard()).status;
    assert_eq!(status(), Status::Failure);
    call.stop.request();
    assert_eq!(status(), Status::Undecided);
}
