//! The syntax of the ops on memory, against the real compilers.

use foldcheck_ir::{PrintOptions, print};

use crate::syntax_corpus::{corpus, read};
use crate::tools::{Answer, MLIR_OPT, opt_each};

const GENERIC: &str = "--mlir-print-op-generic";

/// What `tool` prints for `inputs` must be read as they are.
fn assert_read_alike(tool: &str, flags: &[&str], inputs: &[String]) {
    let context = foldcheck_dialects::standard().context();
    let ours = |text: &str| print(&read(&context, text).unwrap(), &PrintOptions::default());
    for (input, answer) in inputs.iter().zip(opt_each(tool, flags, inputs)) {
        let Answer::Printed(theirs) = answer else {
            panic!("{tool} refused: {input}");
        };
        assert_eq!(ours(&theirs), ours(input), "{tool} {flags:?}");
        if tool == MLIR_OPT && flags.is_empty() {
            assert_eq!(ours(input).trim(), theirs);
        }
    }
}

#[test]
fn ops_on_memory_are_written_as_the_compiler_writes_them() {
    for flags in [&[][..], &[GENERIC]] {
        assert_read_alike(MLIR_OPT, flags, &corpus(&["memory"], "valid"));
    }
    let answers = opt_each(MLIR_OPT, &[], &corpus(&["memory"], "invalid"));
    assert!(answers.iter().all(|answer| *answer == Answer::Refused));
}

/// The second and third chunks hold the atomic ops and the parallel loops.
#[test]
fn mlir_16_gives_the_same_kinds_and_loops() {
    assert_read_alike(
        "mlir-opt-16",
        &[GENERIC],
        &corpus(&["memory"], "valid")[1..3],
    );
}
