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

#[test]
fn a_lowering_is_checked_at_the_width_that_it_gives_an_index() {
    let project = Project::new();
    project.write(
        "in.mlir",
        "func.func @f(%a: i64) -> i64 {
           %0 = index.casts %a : i64 to index
           %1 = index.castu %0 : index to i64
           return %1 : i64
         }",
    );
    for (option, width) in [
        ("", 64),
        ("=index-bitwidth=0", 64),
        ("=index-bitwidth=32", 32),
        ("=index-bitwidth=\"32\"", 32),
        ("=index-bitwidth=0x20", 32),
        ("=index-bitwidth=16", 16),
    ] {
        let line =
            format!("check in.mlir --format json -- mlir-opt-22 --convert-index-to-llvm{option}");
        assert_eq!(project.run(&line).exits(0).json()[0]["index_width"], width);
    }
}

#[test]
fn the_last_pattern_of_a_conversion_is_not_blamed_for_an_earlier_one() {
    let project = Project::new();
    project.write(
        "in.mlir",
        "func.func @f(%a: index, %b: index) -> index {
           %0 = index.ceildivs %a, %b
           %1 = index.add %0, %a
           return %1 : index
         }",
    );
    for pass in ["convert-index-to-llvm", "convert-to-llvm"] {
        let run = project.run(&format!(
            "check in.mlir --format json -- mlir-opt-22 --{pass}"
        ));
        assert_eq!(
            run.exits(1).json()[0]["culprit"],
            format!("index.ceildivs in {pass}")
        );
    }
}
