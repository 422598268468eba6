//! JUnit reports and GitHub annotations.

use crate::project::{Project, Run, function};

/// A name that means something in XML, in a workflow command and on a terminal.
const NAME: &str = r#""<a&b>%0A\0A::error::\1B\EF\BF\BF""#;

fn project() -> Project {
    let chunks = [("f", "addi"), ("f", "addi"), (NAME, "subi"), ("g", "xori")];
    let chunks = chunks
        .map(|(name, op)| function(name, op))
        .join("// -----\n");
    let lines = "// RUN: toy-opt %s --pass -split-input-file\n// RUN: toy-opt %t --pass\n";
    let project = Project::new();
    project.write("tests/a,b:c%.mlir", lines.to_owned() + &chunks);
    project.tool("has arith.xori && error_at arith.xori no; emit | sed s/arith.subi/arith.addi/");
    project
}

fn lit(project: &Project, options: &str, is_on_github: bool) -> Run {
    let tool = project.path("tool.sh");
    let mut command = project.command(&format!("lit . {options} --tool sh -- {}", tool.display()));
    command.current_dir(project.path("tests"));
    command.env("GITHUB_WORKSPACE", project.path(""));
    command.env("GITHUB_ACTIONS", is_on_github.to_string());
    command.output().unwrap().into()
}

fn commands(log: &str) -> Vec<&str> {
    let lines = log
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("::"));
    Vec::from_iter(lines.map(|line| line.split_once("::").unwrap().0))
}

#[test]
fn annotations_are_escaped_and_point_from_the_workspace() {
    let project = project();
    let run = lit(&project, "--format github", false).exits(1);
    let expected = [
        "error file=tests/a%2Cb%3Ac%25.mlir,line=13,title=foldcheck%3A refuted",
        "warning file=tests/a%2Cb%3Ac%25.mlir,line=18,title=foldcheck%3A unsupported",
        "warning file=tests/a%2Cb%3Ac%25.mlir,line=2,title=foldcheck%3A not checked",
    ];
    assert_eq!(commands(&run.out), expected);
    assert!(
        run.out.contains("<a&b>%250A") && run.out.contains("%0A  input: "),
        "{}",
        run.out
    );
    assert_eq!(
        commands(&lit(&project, "--format junit", true).err),
        expected
    );

    lit(&project, "--baseline base --update-baseline", false).exits(0);
    let known = lit(&project, "--baseline base --format github", true).exits(0);
    assert_eq!(commands(&known.out), [""; 0]);
}

#[test]
fn a_junit_report_is_as_red_as_the_exit_code() {
    let project = project();
    let run = lit(&project, "--format junit", false).exits(1);
    for part in [
        r#"<testsuites name="foldcheck" tests="5" skipped="0" failures="1" errors="2""#,
        r#"name="@f [--pass]""#,
        r#"name="@f [--pass] #2""#,
        r#"line="13""#,
        "@&lt;a&amp;b&gt;",
    ] {
        assert!(run.out.contains(part), "no {part} in {}", run.out);
    }
    assert!(run.out.starts_with("<?xml") && run.out.trim_end().ends_with("</testsuites>"));
    assert!(!run.out.contains(['\u{1b}', '\u{ffff}']));
    assert!(run.err.contains("is miscompiled") && run.err.contains("4 functions"));

    lit(&project, "--baseline base --update-baseline", false).exits(0);
    let known = lit(&project, "--baseline base --format junit", false).exits(0);
    assert!(
        known
            .out
            .contains(r#"tests="5" skipped="3" failures="0" errors="0""#)
    );

    project.write("none.mlir", "module {}");
    let empty = project.run("check none.mlir --format junit").exits(2);
    assert!(empty.out.contains(r#"errors="1""#), "{}", empty.out);
}

#[test]
fn commands_without_verdicts_refuse_these_formats() {
    let project = Project::new();
    project.write("a.mlir", function("f", "addi"));
    project
        .run("run a.mlir --format junit 1 2")
        .refuses("only check, lit and prove");
}
