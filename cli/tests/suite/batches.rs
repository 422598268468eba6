//! The chunks of a file share a few starts of the tool, and get the verdicts that they get alone.

use crate::project::{Project, Run, function};

/// Splits its input as `mlir-opt` does. It miscompiles `subi`, declines `xori`, and dies on `muli`
/// with its output lost. `marker` is printed for `andi`, as a pass might.
fn tool(project: &Project, marker: &str) {
    let body = r#"echo >> STARTS
case " $* " in *" --split-input-file "*) splits=1;; esac
emit | awk -v splits="$splits" '
  function finish() {
    if (chunk ~ /^~/) { print "<stdin>:1:1: error: bad\n~" > "/dev/stderr"; status = 1 }
    else if (chunk ~ /muli/) { status = 139; out = ""; exit status }
    else if (chunk ~ /xori/) { print "<stdin>:1:1: error: no" > "/dev/stderr"; status = 1 }
    else {
      if (chunk ~ /andi/ && splits) out = out "MARKER"
      gsub(/arith.subi/, "arith.addi", chunk); out = out "module {\n" chunk "}\n"
    }
    chunk = ""
  }
  splits && $0 == "// -----" { finish(); out = out $0 "\n"; next }
  { chunk = chunk $0 "\n" }
  END { if (status != 139) finish(); printf "%s", out; exit status }'"#;
    let starts = project.path("starts").display().to_string();
    project.tool(&body.replace("STARTS", &starts).replace("MARKER", marker));
}

/// Checks a chunk for each op, with `lit` and with `check`. Gives the most starts that either took.
fn check(ops: &[&str], marker: &str, expected: impl Fn(&str) -> &str) -> usize {
    let project = Project::new();
    tool(&project, marker);
    let chunks = Vec::from_iter(ops.iter().map(|op| function("f", op)));
    let header = "// RUN: toy-opt %s --pass -split-input-file\n";
    project.write("a.mlir", header.to_owned() + &chunks.join("// -----\n"));
    let script = project.path("tool.sh").display().to_string();
    let commands = [
        format!("lit a.mlir --format json --tool sh -- {script}"),
        format!(
            "check a.mlir --format json -j2 --no-blame --split-input-file -- sh {script} --pass"
        ),
    ];
    let starts = commands.map(|command| {
        project.write("starts", "");
        let run: Run = project.run(&command);
        let verdicts = Vec::from_iter(ops.iter().map(|op| format!("f:{}", expected(op))));
        assert_eq!(run.verdicts(), verdicts.join(" "), "{}", run.err);
        project.read("starts").len()
    });
    starts[0].max(starts[1])
}

fn verdict(op: &str) -> &str {
    match op {
        "subi" => "refuted",
        "muli" => "crashed",
        "xori" => "unsupported",
        _ => "proved",
    }
}

#[test]
fn many_chunks_take_one_start_on_each_thread() {
    assert!(check(&["addi", "subi", "ori"].repeat(20), "", verdict) <= 2);
}

#[test]
fn a_failure_costs_a_few_starts_and_only_its_own_chunk() {
    let mut ops = ["addi", "subi"].repeat(30);
    (ops[0], ops[17], ops[59]) = ("xori", "muli", "muli");
    let starts = check(&ops, "", verdict);
    assert!(starts <= 16, "{starts}");
}

#[test]
fn chunks_that_all_crash_get_their_verdicts() {
    check(&["muli"; 12], "", verdict);
}

#[test]
fn a_chunk_that_leaves_no_marker_does_not_shift_the_outputs() {
    let project = Project::new();
    tool(&project, "");
    let script = project.read("tool.sh");
    let silent = script.replace(
        "{ finish(); out = out",
        "{ skips = chunk ~ /xori/; finish(); if (!skips) out = out",
    );
    let chunks = ["xori", "addi", "ori", "andi"].map(|op| function("f", op));
    project
        .write("tool.sh", silent)
        .write("a.mlir", chunks.join("// -----\n"));
    let run = project.run("check a.mlir --format json -j1 --split-input-file -- sh tool.sh --pass");
    assert_eq!(run.verdicts(), "f:unsupported f:proved f:proved f:proved");
}

#[test]
fn a_marker_that_a_pass_prints_does_not_shift_the_outputs() {
    check(&["andi", "subi", "addi", "ori"], "// -----\\n", verdict);
}
