//! Mistakes in set-up, lit files, and tools that are not `mlir-opt`, on the cases in `corpus/tools`.

use std::path::Path;

use crate::project::{Project, Run, functions};

/// Runs `line` in the folder of a case.
fn run(case: &str, line: &str) -> Run {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../corpus/tools")
        .join(case);
    Project::new()
        .command(line)
        .current_dir(folder)
        .output()
        .unwrap()
        .into()
}

fn lit(case: &str, tool: &str) -> Run {
    run(case, &format!("lit . --format json --tool {tool}"))
}

#[test]
fn a_mistake_in_set_up_is_no_verdict() {
    for (case, rest, cause) in [
        (
            "private-tool-prints-nothing",
            "-- mlir-opt-22 --canonicalize -o /dev/null",
            "the tool printed nothing",
        ),
        (
            "tool-prints-a-banner",
            "-- ./noisy-opt --canonicalize",
            "`warning: licence expires in 3 days`",
        ),
        (
            "tool-emits-bytecode",
            "-- mlir-opt-22 --canonicalize --emit-bytecode",
            "the tool printed bytecode",
        ),
        (
            "tool-emits-bytecode",
            "-- mlir-opt-22 --canonicalize --log-actions-to=-",
            "no part of the program",
        ),
        (
            "tool-emits-bytecode",
            "--tool-memory 1 -- mlir-opt-22 --canonicalize",
            "raise --tool-memory",
        ),
        (
            "tool-emits-bytecode",
            "-- mlir-opt-22 --no-such-pass",
            "no-such-pass",
        ),
        (
            "tool-emits-bytecode",
            "-- xdsl-opt -p no-such-pass",
            "Unrecognized passes",
        ),
        (
            "tool-emits-bytecode",
            "-- xdsl-opt -p cse,dce --print-between-passes",
            "`IR after cse:`",
        ),
        (
            "tool-emits-bytecode",
            "-- xdsl-opt -p cse --time-passes",
            "`Pass cse took",
        ),
    ] {
        run(case, &format!("check before.mlir {rest}")).refuses(cause);
    }
}

#[test]
fn lit_checks_every_pass_of_a_line() {
    for (case, code, verdicts) in [
        ("lit-second-opt", 1, "f:proved f:refuted"),
        ("lit-round-trip-first", 1, "f:refuted"),
        ("lit-transform-print", 0, "f:proved"),
    ] {
        assert_eq!(
            lit(case, "mlir-opt-22").exits(code).verdicts(),
            verdicts,
            "{case}"
        );
    }
}

#[test]
fn lit_names_what_it_could_not_run() {
    for (case, verdicts, words) in [
        (
            "lit-other-input",
            "",
            "test.mlir:1: cannot read ./Inputs/other.mlir",
        ),
        (
            "lit-renamed-pass",
            "f:proved",
            "b.mlir:1: the tool rejects its flags: mlir-opt-22: Unknown command line argument '--my-renamed-pass'",
        ),
        ("lit-utf16", "f:proved", "b.mlir: it is UTF-16"),
    ] {
        let run = lit(case, "mlir-opt-22").exits(3);
        assert_eq!(run.verdicts(), verdicts);
        assert!(run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn lit_splits_as_the_tool_does() {
    let (project, f) = (Project::new(), functions("addi"));
    for (flag, marker, verdicts) in [
        ("--split-input-file=", "// -----", "addi:proved addi:proved"),
        (
            "--split-input-file",
            "// -----// comment",
            "addi:proved addi:proved",
        ),
        // The tool splits here too, and then rejects the dash that is left.
        (
            "--split-input-file",
            "// ------",
            "addi:proved addi:unsupported",
        ),
    ] {
        project.write(
            "a.mlir",
            format!("// RUN: mlir-opt %s --cse {flag}\n{f}{marker}\n{f}"),
        );
        let run = project.run("lit a.mlir --format json --tool mlir-opt-22");
        assert_eq!(run.verdicts(), verdicts, "{marker}");
        let mut tool = std::process::Command::new("mlir-opt-22");
        let tool = tool.arg(project.path("a.mlir")).arg(flag).output().unwrap();
        assert_eq!(tool.status.success(), run.code == 0);
    }
}

#[test]
fn lit_passes_on_a_transform_library() {
    let project = Project::new();
    let library = "module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) { transform.yield }
    }";
    let line = "// RUN: mlir-opt %s -transform-preload-library='transform-library-paths=%p/td/a.mlir' -transform-interpreter\n";
    project
        .write("td/a.mlir", library)
        .write("a.mlir", line.to_owned() + &functions("addi"));
    assert_eq!(
        project
            .run("lit . --format json --tool mlir-opt-22")
            .exits(0)
            .verdicts(),
        "addi:proved"
    );
}

#[test]
fn lit_and_blame_work_with_xdsl() {
    assert_eq!(lit("xdsl-lit", "xdsl-opt").exits(0).verdicts(), "g:proved");
    for (case, passes, culprit) in [
        (
            "xdsl-blame",
            "-p cse,convert-scf-to-cf,dce",
            "convert-scf-to-cf",
        ),
        (
            "xdsl-blame",
            "--passes=cse,convert-scf-to-cf,dce",
            "convert-scf-to-cf",
        ),
        ("xdsl-parser-blame", "-p canonicalize", "with no pass"),
    ] {
        let json = run(
            case,
            &format!("check before.mlir --format json -- xdsl-opt {passes}"),
        )
        .exits(1)
        .json();
        assert!(
            json[0]["culprit"].as_str().unwrap().ends_with(culprit),
            "{}",
            json[0]
        );
    }
}

#[test]
fn lit_and_check_work_with_iree() {
    assert_eq!(
        lit("lit-second-opt", "iree-opt").json()[0]["verdict"],
        "proved"
    );
    let line = "check test.mlir --format json -- iree-opt --cse --canonicalize";
    assert_eq!(run("xdsl-lit", line).exits(0).verdicts(), "g:proved");
}

/// Runs a short campaign, and gives the ops that it tried.
fn fuzz(project: &Project, rest: &str) -> (Run, Vec<String>) {
    let run = project.run(&format!("fuzz --programs 250 --out out {rest}"));
    assert!(run.code <= 1, "{}", run.err);
    let files = std::fs::read_dir(project.path("out"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let name = { files }.find(|name| name.starts_with("coverage")).unwrap();
    let coverage: serde_json::Value =
        serde_json::from_str(&project.read(&format!("out/{name}"))).unwrap();
    let rows = coverage["pairs"].as_object().unwrap().values();
    let ops: std::collections::BTreeSet<_> = rows
        .flat_map(|row| row.as_object().unwrap().keys().cloned())
        .collect();
    (run, Vec::from_iter(ops))
}

#[test]
fn an_op_is_fuzzed_on_the_types_that_it_takes() {
    let project = Project::new();
    project.write(
        "sem.mlir",
        include_str!("../../../corpus/tools/fuzz-drops-ops/sem.mlir"),
    );
    let (run, ops) = fuzz(
        &project,
        "--dialects llvm --semantics sem.mlir -- mlir-opt-22 --canonicalize",
    );
    assert_eq!(ops, ["llvm.and"]);
    assert!(run.err.contains("n-D vectors: llvm.and"), "{}", run.err);
    assert!(!run.out.contains("rejected by the tool"), "{}", run.out);
}

#[test]
fn other_tools_are_fuzzed_on_most_ops() {
    for tool in ["xdsl-opt -p dce", "iree-opt --cse"] {
        let (run, ops) = fuzz(&Project::new(), &format!("--dialects arith -- {tool}"));
        assert!(ops.len() >= 30, "{tool}: {ops:?}\n{}", run.err);
    }
}

#[test]
fn a_counterexample_stands_only_through_an_op_that_the_tool_does_not_know() {
    let project = Project::new();
    project.write(
        "wrong.sh",
        "set -o pipefail; mlir-opt-22 \"$@\" | sed s/arith.addi/arith.subi/",
    );
    for (op, verdict) in [
        ("test.use", "refuted"),
        ("some.use", "refuted"),
        ("test.type_consumer", "unknown"),
    ] {
        let program = format!(
            r#"func.func @f(%m: memref<i32>, %x: i32) {{
              %y = memref.load %m[] : memref<i32>
              %sum = arith.addi %x, %y : i32
              "{op}"(%sum) : (i32) -> ()
              return
            }}"#
        );
        let line = "check p.mlir --format json -- bash wrong.sh --allow-unregistered-dialect --cse";
        let reports = project.write("p.mlir", program).run(line).json();
        assert_eq!(reports[0]["verdict"], verdict, "{op}");
    }
}
