use serde_json::json;

use crate::project::Project;

const RULES: &str = "overflow.mlir --semantics natives.mlir";

fn project() -> Project {
    let project = Project::new();
    project.write(
        "overflow.mlir",
        include_str!("../../../corpus/rules/overflow.mlir"),
    );
    project.write(
        "natives.mlir",
        include_str!("../../../corpus/rules/natives.mlir"),
    );
    project
}

#[test]
fn a_refutation_gives_the_width_the_constants_and_a_program_that_check_refutes() {
    let project = project();
    let first = project
        .run(&format!("prove {RULES} --format json"))
        .exits(1)
        .json()
        .remove(0);
    assert_eq!(
        [&first["function"], &first["width"], &first["widths"]],
        [&json!("AddIAddConstant"), &json!(2), &json!([1])]
    );
    assert_eq!(first["mlir_release"], "22");
    let count = |field: &str| first[field].as_array().unwrap().len();
    assert_eq!((count("constants"), count("arguments")), (2, 1));
    project.write("case.mlir", first["program"].as_str().unwrap());
    assert_eq!(
        project
            .run("check case.mlir --format json")
            .exits(1)
            .verdicts(),
        "src:refuted"
    );
}

#[test]
fn the_smallest_width_does_not_depend_on_the_threads() {
    let project = project();
    let [one, many] = [1, 8].map(|jobs| {
        project
            .run(&format!("prove {RULES} --widths 3..64 --jobs {jobs}"))
            .exits(1)
            .out
    });
    assert_eq!(one, many);
    assert_eq!(one.matches("smallest case: at i3,").count(), 9);
}

#[test]
fn native_code_without_a_meaning_is_unsupported() {
    let run = project().run("prove overflow.mlir").exits(3);
    assert!(
        run.out.contains("`sum` has no meaning") && run.out.contains("9 rules: 9 unsupported"),
        "{}",
        run.out
    );
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let project = project();
    project.write(
        "open.mlir",
        "pdl.pattern : benefit(1) {\n  %op = operation \"arith.addi\"\n}",
    );
    project.write("unused.mlir", "pdl.pattern : benefit(1) {\n  %x = operand\n  %op = operation\n  rewrite %op with \"f\"\n}");
    project.run("prove open.mlir").refuses("open.mlir:2:");
    project.run("prove unused.mlir").refuses("nothing binds it");
    project
        .write("empty.mlir", "")
        .run("prove empty.mlir")
        .refuses("nothing to prove");
    project
        .run("prove rules.pdll")
        .refuses("mlir-pdll -x mlir rules.pdll");
    project
        .run("prove overflow.mlir --widths 8..4")
        .refuses("8..4 is empty");
    project
        .run("check natives.mlir --widths 1..4")
        .refuses("nothing to check");
    project
        .run("check natives.mlir natives.mlir --widths 1..4")
        .refuses("--widths");
}

#[test]
fn the_llvm_dialect_of_release_22_has_the_flag_that_arith_lacks() {
    let rule = r#"pdl.pattern @DropFreeze : benefit(1) {
      %narrow = pdl.type : i4
      %wide = pdl.type : i8
      %x = pdl.operand : %narrow
      %inner = pdl.operation "llvm.freeze"(%x : !pdl.value) -> (%narrow : !pdl.type)
      %frozen = pdl.result 0 of %inner
      %cast = pdl.operation "llvm.zext"(%frozen : !pdl.value) -> (%wide : !pdl.type)
      %extended = pdl.result 0 of %cast
      %root = pdl.operation "llvm.freeze"(%extended : !pdl.value) -> (%wide : !pdl.type)
      pdl.rewrite %root { pdl.replace %root with (%extended : !pdl.value) }
    }"#;
    let project = project();
    let run = project
        .write("rule.mlir", rule)
        .run("prove rule.mlir --mlir-release 22");
    assert!(run.exits(1).out.contains("nneg"));
}

#[test]
fn a_verdict_names_the_release_that_was_asked_for() {
    let prove = |release| {
        project().run(&format!(
            "prove {RULES} --widths 2 --format json --mlir-release {release}"
        ))
    };
    assert_eq!(prove("main").exits(1).json()[0]["mlir_release"], "main");
    prove("19").exits(2);
}
