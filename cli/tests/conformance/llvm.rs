//! Real lowerings to the LLVM dialect, and real passes on it.

use crate::project::Project;

const PASSES: &str = include_str!("../../../corpus/llvm/passes.mlir");
const BUFFERS: &str = include_str!("../../../corpus/llvm/buffers.mlir");

const PREPARATION: &str = "--expand-strided-metadata --lower-affine --convert-scf-to-cf";
const VECTORS: &str = "--convert-vector-to-llvm=force-32bit-vector-indices=false";

/// Asserts that each function is proved or tested, and gives how many are proved.
fn count_proofs(input: &str, flags: &str) -> usize {
    let project = Project::new();
    project.write("in.mlir", input);
    let run = project.run(&format!(
        "check in.mlir --format json --timeout 3s --allow tested -- mlir-opt-22 {flags}"
    ));
    run.exits(0).verdicts().matches(":proved").count()
}

#[test]
fn passes_on_the_llvm_dialect_are_proved_or_tested() {
    for flags in [
        "--inline",
        "--sroa",
        "--mem2reg",
        "--canonicalize",
        "--inline --sroa --mem2reg --canonicalize",
    ] {
        assert!(count_proofs(PASSES, flags) >= 4, "{flags}");
    }
}

#[test]
fn lowered_buffers_and_vectors_are_proved_or_tested() {
    for last in [
        "--finalize-memref-to-llvm",
        VECTORS,
        &format!("{VECTORS} --convert-to-llvm"),
    ] {
        assert!(
            count_proofs(BUFFERS, &format!("{PREPARATION} {last}")) >= 20,
            "{last}"
        );
    }
}

#[test]
fn a_fault_in_a_promotion_is_refuted() {
    let project = Project::new();
    project.write("in.mlir", PASSES);
    project.tool("input=$(emit | mlir-opt-22 --sroa --mem2reg) || exit\nemit | sed 's/constant(771 : i16)/constant(770 : i16)/; s/\"slt\"/\"sle\"/'");
    let verdicts = project
        .run("check in.mlir --format json -- sh tool.sh --pass")
        .exits(1)
        .verdicts();
    assert!(
        verdicts.contains("sum:refuted") && verdicts.contains("fields:refuted"),
        "{verdicts}"
    );
}
