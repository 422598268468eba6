//! The tensor ops against the real compiler's syntax, and the interpreter against compiled code.

use std::fmt::Write;

use foldcheck_hunt::runner::lowering;
use foldcheck_ir::{PrintOptions, print};
use foldcheck_proptests::{cases, seed};

use crate::runner::printed_by;
use crate::syntax_corpus::{corpus, read};
use crate::tools::{Answer, MLIR_OPT, opt_each};

#[expect(dead_code, reason = "the other suite uses the rest")]
#[path = "../chains/mod.rs"]
mod chains;
use chains::Chain;

const CHAINS_PER_RUN: usize = 20;

fn run(chains: &[Chain]) -> Vec<i64> {
    let (mut functions, mut main) = (String::new(), String::new());
    let types = ["i32"; 16].join(", ");
    for (number, chain) in chains.iter().enumerate() {
        functions += &chain.with_inputs(&format!("f{number}"));
        writeln!(main, "%r{number}:16 = call @f{number}() : () -> ({types})").unwrap();
        for element in 0..16 {
            writeln!(main, "vector.print %r{number}#{element} : i32").unwrap();
        }
    }
    let text = format!("{functions}func.func @main() {{\n{main}return\n}}");
    let printed = printed_by(&text, &lowering(&text)).unwrap();
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn chains_of_tensor_ops_run_as_they_are_interpreted() {
    let (semantics, mut random) = (
        foldcheck_dialects::standard(),
        fastrand::Rng::with_seed(seed()),
    );
    let chains = Vec::from_iter((0..cases(60)).map(|_| Chain::new(&mut random)));
    for batch in chains.chunks(CHAINS_PER_RUN) {
        let printed = run(batch);
        assert_eq!(printed.len(), 16 * batch.len());
        for (chain, elements) in batch.iter().zip(printed.chunks(16)) {
            assert_eq!(
                chain.interpret(&semantics),
                elements,
                "{}",
                chain.function("f")
            );
        }
    }
}

#[test]
fn tensor_ops_pass_through_the_compilers_unchanged() {
    let context = foldcheck_dialects::standard().context();
    let ours = |text: &str, options| print(&read(&context, text).unwrap(), &options);
    let inputs = Vec::from_iter(
        corpus(&["tensors"], "valid")
            .iter()
            .map(|input| ours(input, PrintOptions::default())),
    );
    for tool in [MLIR_OPT, "iree-opt"] {
        for flags in [&[][..], &["--mlir-print-op-generic"]] {
            for (input, answer) in inputs.iter().zip(opt_each(tool, flags, &inputs)) {
                let Answer::Printed(theirs) = answer else {
                    panic!("{tool} refused: {input}");
                };
                assert_eq!(
                    ours(&theirs, PrintOptions::GENERIC),
                    ours(input, PrintOptions::GENERIC)
                );
            }
        }
    }
    let answers = opt_each(MLIR_OPT, &[], &corpus(&["tensors"], "invalid"));
    assert!(answers.iter().all(|answer| *answer == Answer::Refused));
}
