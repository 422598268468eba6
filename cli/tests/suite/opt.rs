//! `foldcheck opt`.

use std::fs::File;

use crate::project::{FOLDCHECK, Project, Run, function};

/// The two sums are equal only once `%same` has been folded.
const PROGRAM: &str = "func.func @f(%x: i8, %y: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %same = arith.ori %x, %zero : i8
  %a = arith.addi %x, %y : i8
  %b = arith.addi %same, %y : i8
  return %a, %b : i8, i8
}
";

fn project() -> Project {
    let project = Project::new();
    project.write("a.mlir", PROGRAM);
    project
}

#[test]
fn passes_run_in_the_order_given_however_they_are_spelled() {
    for (flags, sums) in [
        ("", 2),
        ("--canonicalize --cse", 1),
        ("--cse --canonicalize", 2),
        (
            "-cse -canonicalize=top-down=false -cse -mlir-disable-threading --mlir-disable-threading",
            1,
        ),
        ("-pass-pipeline builtin.module(func.func(fold,cse))", 1),
    ] {
        let run = project().run(&format!("opt {flags} a.mlir")).exits(0);
        assert_eq!(run.out.matches("arith.addi").count(), sums, "{flags}");
    }
}

#[test]
fn it_reads_standard_input_and_serves_as_a_tool() {
    let project = project();
    let mut command = project.command("opt --fold --mlir-print-op-generic");
    let run = Run::from(
        command
            .stdin(File::open(project.path("a.mlir")).unwrap())
            .output()
            .unwrap(),
    );
    assert!(run.exits(0).out.starts_with("\"builtin.module\"()"));
    let mut command = project.command("check a.mlir --format json --");
    let run = Run::from(
        command
            .args([FOLDCHECK, "opt", "-canonicalize", "-cse"])
            .output()
            .unwrap(),
    );
    assert_eq!(run.exits(0).verdicts(), "f:proved");
}

#[test]
fn a_bad_chunk_costs_only_itself_but_no_file_is_overwritten() {
    let project = project();
    let text = format!(
        "{PROGRAM}// -----\nnonsense\n// -----\n{}",
        function("g", "muli")
    );
    project.write("split.mlir", &text);
    let run = project.run("opt split.mlir --split-input-file").exits(2);
    assert!(run.out.contains("@f") && run.out.contains("// -----") && run.out.contains("@g"));
    assert!(run.err.contains("split.mlir:9:1"), "{}", run.err);
    project
        .run("opt split.mlir --split-input-file -o split.mlir")
        .exits(2);
    assert_eq!(project.read("split.mlir"), text);
    project.run("opt a.mlir --canonicalize -o a.mlir").exits(0);
    assert!(!project.read("a.mlir").contains("arith.ori"));
}

#[test]
fn bad_usage_is_named() {
    let project = project();
    project.write("other.mlir", "\"other.op\"() : () -> ()");
    project.write("wide.mlir", function("f", "divui"));
    project.run("opt a.mlir --inline").refuses("--inline");
    project
        .run("opt a.mlir --cse=fast")
        .refuses("`cse` has no option `fast`");
    project
        .run("opt a.mlir --cse --pass-pipeline=any()")
        .refuses("cannot be used with");
    project
        .run("opt a.mlir -o missing/a.mlir")
        .refuses("cannot write missing/a.mlir");
    project.run("opt other.mlir").refuses("other");
    project
        .run("opt other.mlir --allow-unregistered-dialect")
        .exits(0);
    project
        .run("opt wide.mlir --arith-emulate-wide-int=widest-int-supported=4")
        .refuses("`arith.divui` could not be legalized");
}

#[test]
fn check_each_succeeds_only_if_every_step_is_proved() {
    let project = project();
    let run = project
        .run("opt a.mlir --canonicalize --cse --check-each")
        .exits(0);
    assert_eq!(run.err, "checked 3 steps: 3 proved\n");
    project.write("loose.mlir", "%0 = arith.constant 0 : i8");
    let run = project
        .run("opt loose.mlir --canonicalize --check-each")
        .exits(3);
    assert!(run.err.contains("`erase-dead-op` on `arith.constant`") && run.out.contains("module"));
}
