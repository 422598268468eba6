use foldcheck_tool::lit::{Skip, run_lines};

/// The arguments of each stage that is checked, joined by `|`. Commands read `%s` unless they say more.
fn arguments(text: &str) -> Vec<Result<String, Skip>> {
    let text = if text.contains("%s") {
        text.to_owned()
    } else {
        text.replace("-opt ", "-opt %s ")
    };
    let lines = run_lines(&text).into_iter();
    lines
        .map(|(_, line)| Ok(line?.stages.last().unwrap().arguments.join("|")))
        .collect()
}

fn one(line: &str) -> Result<String, Skip> {
    arguments(&format!("// RUN: {line}")).remove(0)
}

#[test]
fn data_is_followed_through_pipes_and_temporary_files() {
    let unknown = |name: &str| Err(Skip::UnknownInput(name.into()));
    for (lines, expected) in [
        (
            "x-opt %s -a | x-opt -b | FileCheck %s",
            vec![Ok("%s -a"), Ok("%s -a -b")],
        ),
        ("x-opt %s | x-opt - -b", vec![Ok("%s -b")]),
        (
            "x-opt %s -a 2>&1 |& (cat | y-opt -b)",
            vec![Ok("%s -a"), Ok("%s -a -b")],
        ),
        (
            "x-opt %s -a && x-opt %S/Inputs/b.mlir -b",
            vec![Ok("%s -a"), Ok("%S/Inputs/b.mlir -b")],
        ),
        (
            "x-opt %s -a -o %t\nRUN: x-opt -b < %t",
            vec![Ok("%s -a"), Ok("%s -a -b")],
        ),
        (
            "x-opt %s > %t.1 2> %t.2; x-opt %t.1 -a; x-opt %t.2 -b",
            vec![Ok("%s -a"), unknown("%t.2")],
        ),
        ("sed s/a/b/ %s | x-opt -a", vec![unknown("sed")]),
        ("x-opt other.mlir -a", vec![unknown("other.mlir")]),
        ("x-opt %s || x-opt -a", vec![Err(Skip::NoInput)]),
        ("x-opt %s '-a", vec![Err(Skip::OpenQuote)]),
    ] {
        let found = run_lines(&format!("RUN: {lines}"))
            .into_iter()
            .map(|(_, pipeline)| {
                let pipeline = pipeline?;
                let flags = pipeline
                    .stages
                    .iter()
                    .map(|stage| format!(" {}", stage.arguments[0]));
                Ok(pipeline.input.clone() + &flags.collect::<String>())
            });
        let expected = expected
            .into_iter()
            .map(|expected| expected.map(String::from));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{lines}");
    }
}

#[test]
fn takes_the_flags_for_passes_and_for_reading() {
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
            "mlir-opt -allow-unregistered-dialect -cse --log-actions-to=/x",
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
        run_lines(&format!("RUN: x-opt %s {flag} | x-opt -cse"))
            .remove(0)
            .1
            .unwrap()
            .split_marker
    };
    assert_eq!(marker(""), None);
    assert_eq!(marker("-split-input-file").unwrap(), "");
    assert_eq!(marker("--split-input-file='// ='").unwrap(), "// =");
}

#[test]
fn lines_without_a_pass_are_skipped() {
    for line in [
        "mlir-opt %s -split-input-file | mlir-opt",
        "mlir-translate --to-x %s",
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
        "@more",
        "--transform-preload-library=transform-library-paths=/etc/x",
    ] {
        let line = one(&format!("mlir-opt -cse {flag}"));
        assert!(matches!(line, Err(Skip::Unsafe(_))), "{flag}: {line:?}");
    }
}
