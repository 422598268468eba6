//! Running LLVM's tools, and finding its tests.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

/// The release that foldcheck's syntax and meanings follow.
pub const MLIR_OPT: &str = "mlir-opt-22";

/// Runs a program to its end, with `input` on its standard input.
pub fn run(program: &str, arguments: &[&str], input: &str) -> Output {
    let mut child = Command::new(program)
        .args(arguments)
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("the conformance tests need `{program}`: {error}"));
    let mut stdin = child.stdin.take().expect("it was piped");
    std::thread::scope(|scope| {
        // A program that stops reading early says so in its exit status.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().expect("the program was started")
    })
}

/// What a tool did with one input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Answer {
    Printed(String),
    Refused,
    Crashed,
}

/// Gives `mlir-opt` many inputs at once, halving the batch where it crashes.
pub fn opt_each(program: &str, flags: &[&str], inputs: &[String]) -> Vec<Answer> {
    const MARKER: &str = "// -----\n";
    let common = [
        "--split-input-file",
        "--allow-unregistered-dialect",
        "--mlir-disable-threading",
    ];
    let answer = |part: &str| match part.trim() {
        "" => Answer::Refused,
        printed => Answer::Printed(printed.to_owned()),
    };
    let answers = foldcheck_tool::bisect::each(inputs, &mut |batch| {
        let output = run(
            program,
            &[&common, flags].concat(),
            &batch.join(&format!("\n{MARKER}")),
        );
        let answers: Vec<_> = String::from_utf8_lossy(&output.stdout)
            .split(MARKER)
            .map(answer)
            .collect();
        let is_whole = output.status.code().is_some() && answers.len() == batch.len();
        is_whole.then_some(answers).ok_or(Answer::Crashed)
    });
    answers
        .into_iter()
        .map(|answer| answer.unwrap_or_else(|crashed| crashed))
        .collect()
}

/// Every `.mlir` file under `MLIR_TEST_DIR`.
pub fn upstream_files() -> Vec<PathBuf> {
    let root = std::env::var_os("MLIR_TEST_DIR")
        .expect("set MLIR_TEST_DIR to a folder of LLVM's MLIR tests");
    let paths = walkdir::WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.expect("MLIR_TEST_DIR can be read").into_path());
    let files: Vec<_> = paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "mlir")
        })
        .collect();
    assert!(!files.is_empty(), "MLIR_TEST_DIR holds no .mlir file");
    files
}
