use foldcheck_tool::lit::{Skip, run_lines};

/// The arguments of each `RUN:` line, joined by `|`.
fn arguments(text: &str) -> Vec<Result<String, Skip>> {
    let lines = run_lines(text).into_iter();
    lines
        .map(|(_, line)| Ok(line?.arguments.join("|")))
        .collect()
}

fn one(line: &str) -> Result<String, Skip> {
    arguments(&format!("// RUN: {line}")).remove(0)
}

#[test]
fn takes_the_flags_of_the_first_opt_command() {
    for (line, expected) in [
        ("mlir-opt %s -cse | mlir-opt -sccp | FileCheck %s", "-cse"),
        ("cat %s|not env A=1 %bin/iree-opt -cse 2>&1 >%t", "-cse"),
        ("mlir-opt -cse<%s -sccp>%t", "-cse|-sccp"),
        ("(mlir-opt -p=a(b(cse),c) %s)", "-p=a(b(cse),c)"),
        ("rm -f %t && (mlir-opt-19 < %s --cse; true)", "--cse"),
        (
            "mlir-opt %s -p 'builtin.module(a{b=1 c=|})'",
            "-p|builtin.module(a{b=1 c=|})",
        ),
        (
            r#"mlir-opt -a="x=1 y=2" -o /dev/null --verify-diagnostics -mlir-print-debuginfo"#,
            "-a=x=1 y=2",
        ),
        (
            "mlir-opt -allow-unregistered-dialect -cse @more --log-actions-to=/x",
            "-allow-unregistered-dialect|-cse",
        ),
    ] {
        assert_eq!(one(line).as_deref(), Ok(expected), "{line}");
    }
}

#[test]
fn continuations_and_definitions_are_followed() {
    let text = "// DEFINE: %{pass} = -cse\r
// DEFINE: %{run} = mlir-opt %s \\\r
// DEFINE:   %{pass}\r
// RUN: %{run} \\  \r
// RUN:   -sccp | FileCheck %s\r
// REDEFINE: %{pass} = -inline\r
// RUN: %{run}\r
// END.\r
// RUN: mlir-opt -ignored";
    assert_eq!(
        arguments(text),
        [Ok("-cse|-sccp".into()), Ok("-inline".into())]
    );
    assert_eq!(run_lines(text)[1].0, 7);
}

#[test]
fn a_command_keeps_the_space_at_a_break_and_a_definition_gets_one() {
    for (text, expected) in [
        ("RUN: x-opt -cse\\\nRUN: -sccp", "-cse|-sccp"),
        ("RUN: x-opt -c\\\nRUN:se", "-cse"),
        (
            "DEFINE: %{p} = -cse\\\nDEFINE:-sccp\nRUN: x-opt %{p}",
            "-cse|-sccp",
        ),
        (
            "DEFINE: %{p} = a  \\\nDEFINE:  b\nRUN: x-opt '-p=%{p}'",
            "-p=a b",
        ),
    ] {
        assert_eq!(arguments(text), [Ok(expected.into())], "{text}");
    }
}

#[test]
fn only_the_first_keyword_of_a_line_counts() {
    let text = "// REQUIRES: asserts
// XFAIL: * RUN: x-opt -inline
// The END. is not here
// RUN: x-opt -cse
# The END.
// RUN: x-opt -sccp";
    assert_eq!(arguments(text), [Ok("-cse".into())]);
}

#[test]
fn both_branches_of_a_condition_are_read() {
    for (line, expected) in [
        (
            "x-opt %if a && !b %{ -cse %} %else %{ -sccp %} -z",
            &["-cse|-z", "-sccp|-z"][..],
        ),
        (
            "x-opt %if a %{-a %if b %{-b%} %else %{-c%}%}%else%{-d%}",
            &["-a|-b", "-d"],
        ),
        ("%if asserts %{ x-opt -cse %}", &["-cse"]),
        (
            "x-opt -cse | FileCheck %if a %{ -check-prefix=A %}",
            &["-cse"],
        ),
    ] {
        let found: Result<Vec<_>, _> = arguments(&format!("RUN: {line}")).into_iter().collect();
        assert_eq!(found.unwrap(), expected, "{line}");
    }
}

#[test]
fn a_crash_that_the_test_expects_is_no_fault() {
    assert_eq!(one("not --crash x-opt -boom"), Err(Skip::ExpectsCrash));
}

#[test]
fn the_split_marker_is_read() {
    let marker = |flag: &str| {
        run_lines(&format!("RUN: x-opt -cse {flag}"))
            .remove(0)
            .1
            .unwrap()
            .split_marker
    };
    assert_eq!(marker(""), None);
    assert_eq!(marker("-split-input-file").unwrap(), "// -----");
    assert_eq!(marker("--split-input-file='// ='").unwrap(), "// =");
}

#[test]
fn lines_without_a_pass_are_skipped() {
    for line in [
        "mlir-opt %s -split-input-file | mlir-opt -cse",
        "mlir-translate --to-x %s",
        "mlir-opt '-cse",
        "",
    ] {
        assert_eq!(one(line), Err(Skip::NoPass), "{line}");
    }
}

#[test]
fn flags_that_reach_files_or_code_are_refused() {
    for flag in [
        "--load-pass-plugin=x.so",
        "-load-dialect-plugin x.so",
        "--snapshot-op-locations=filename=x",
        "--pass-pipeline=builtin.module\\(gpu-module-to-binary\\)",
        "--run-reproducer",
        "--dump=/etc/x",
        "--dump=..",
        "--dump=%t",
        "-p @file",
    ] {
        assert_eq!(
            one(&format!("mlir-opt -cse {flag}")),
            Err(Skip::Unsafe),
            "{flag}"
        );
    }
}
