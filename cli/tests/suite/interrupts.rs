//! Results come out as they are reached, and Ctrl-C loses none.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::project::{Project, functions};
use crate::tools::wait_until;

/// Stops the tool for good, and says so.
const STALL: &str = r#"{ touch "$(dirname "$0")/stalled"; sleep 600; }"#;

/// Starts `line`, sends it Ctrl-C once its tool has stalled and it has printed `early`, and gives
/// all that it printed.
fn interrupt(project: &Project, line: &str, early: &str) -> String {
    fs::create_dir(project.path("tmp")).unwrap();
    let line = line.replace("tool.sh", project.path("tool.sh").to_str().unwrap());
    let mut command = project.command(&line.replacen(' ', " --tool-timeout 10m --jobs 2 ", 1));
    command.env("TMPDIR", project.path("tmp"));
    let mut foldcheck = command
        .stdout(File::create(project.path("printed")).unwrap())
        .stderr(File::create(project.path("notes")).unwrap())
        .spawn()
        .unwrap();
    wait_until(|| project.path("stalled").exists() && project.read("printed").contains(early));
    Command::new("sh")
        .args(["-c", &format!("kill -INT {}", foldcheck.id())])
        .status()
        .unwrap();
    assert_eq!(foldcheck.wait().unwrap().signal(), Some(2));
    assert!(project.read("notes").contains("interrupted"));
    assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
    project.read("printed")
}

/// The tool takes one chunk at a time. The second never ends, and the fourth only starts once the
/// third is done.
fn four_chunks() -> Project {
    let project = Project::new();
    let chunks = ["addi", "muli", "subi", "xori"]
        .map(functions)
        .join("// -----\n");
    project.write(
        "a.mlir",
        format!("// RUN: x-opt %s --pass --split-input-file\n{chunks}"),
    );
    project.tool(&format!(
        "has ----- && exit 1; has arith.muli && sleep 600; has arith.xori && {STALL}; emit"
    ));
    project
}

#[test]
fn check_prints_verdicts_early_and_ends_with_its_summary() {
    let printed = interrupt(
        &four_chunks(),
        "check a.mlir --split-input-file -- sh tool.sh --pass",
        "@addi",
    );
    assert_eq!(
        printed,
        "proved: @addi (identity)\nproved: @subi (identity)\n2 functions: 2 proved\n"
    );
}

#[test]
fn an_interrupted_run_leaves_the_baseline_alone_and_its_report_is_not_green() {
    let (project, baseline) = (four_chunks(), "{\"foldcheck_baseline\":1}\n");
    project.write("base", baseline);
    let line = "lit a.mlir --baseline base --update-baseline --format junit --tool sh -- tool.sh";
    let printed = interrupt(&project, line, "");
    assert!(
        printed.contains(r#"tests="3" skipped="0" failures="0" errors="1""#),
        "{printed}"
    );
    assert_eq!(project.read("base"), baseline);
}

#[test]
fn lit_prints_verdicts_early_and_ends_with_its_summary() {
    let printed = interrupt(
        &four_chunks(),
        "lit a.mlir -v --tool sh -- tool.sh",
        "@addi",
    );
    assert!(
        printed.ends_with("1 file, 1 RUN line, 2 functions: 2 proved\n"),
        "{printed}"
    );
}

#[test]
fn a_failure_that_waits_for_its_culprit_is_not_lost() {
    let project = Project::new();
    project.write("a.mlir", functions("subi"));
    project.tool(&format!(
        r#"case "$*" in *log-actions*) {STALL};; esac; emit | sed s/arith.subi/arith.addi/"#
    ));
    let printed = interrupt(&project, "check a.mlir -- sh tool.sh --pass", "");
    assert!(printed.ends_with("1 function: 1 refuted\n"), "{printed}");
}

#[test]
fn reduce_prints_the_best_program_so_far() {
    let project = Project::new();
    project.write("a.mlir", functions("subi").replace("i8", "vector<4xi64>"));
    project.tool(&format!(
        r#"case "$*" in *log-actions*) {STALL};; esac; emit | sed s/arith.subi/arith.addi/"#
    ));
    let printed = interrupt(&project, "reduce a.mlir -- sh tool.sh --pass", "");
    assert!(
        printed.starts_with("func.func @subi(%arg0: i8, %arg1: i8)"),
        "{printed}"
    );
}

#[test]
fn a_campaign_prints_its_summary_and_saves_its_coverage() {
    let project = Project::new();
    project.tool(&format!(
        r#"case "$*" in *log-actions*) {STALL};; esac; emit | sed s/arith.maxsi/arith.maxui/"#
    ));
    let printed = interrupt(
        &project,
        "fuzz --dialects arith --programs 250 --out out -- sh tool.sh --pass",
        "",
    );
    assert!(printed.starts_with("250 programs in "), "{printed}");
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
    assert!(
        project
            .run("report out")
            .out
            .contains("<dt>programs</dt><dd>250</dd>")
    );
}
