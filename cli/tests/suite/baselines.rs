//! `--baseline` is green on what it knows, however tests are edited, and red on anything worse.

use std::path::Path;

use crate::project::{Project, Run, function, functions};

const RUN: &str = "// RUN: toy-opt %s --pass -split-input-file\n";

/// Miscompiles `subi`, and declines `xori`.
const TOOL: &str = "has arith.xori && error_at arith.xori no; emit | sed s/arith.subi/arith.addi/";

fn chunks(chunks: &[&String]) -> String {
    RUN.to_owned() + &Vec::from_iter(chunks.iter().map(|chunk| chunk.as_str())).join("// -----\n")
}

fn lit(project: &Project, arguments: &str) -> Run {
    let tool = project.path("tool.sh");
    project.run(&format!("lit {arguments} --tool sh -- {}", tool.display()))
}

fn gate(project: &Project) -> Run {
    lit(project, "tests --baseline base")
}

fn update(project: &Project, paths: &str) -> String {
    lit(
        project,
        &format!("{paths} --baseline base --update-baseline"),
    )
    .exits(0);
    project.read("base")
}

/// A project whose baseline was recorded on `test`.
fn recorded(test: &str) -> Project {
    let project = Project::new();
    project.tool(TOOL).write("tests/a.mlir", test);
    update(&project, "tests");
    project
}

/// Three functions of one name: proved, refuted and unsupported.
fn three() -> [String; 3] {
    ["addi", "subi", "xori"].map(|op| function("f", op))
}

#[test]
fn edits_to_a_test_change_no_key() {
    let [good, bad, open] = &three();
    let project = recorded(&chunks(&[good, bad, open]));
    let baseline = project.read("base");
    let respelt = bad
        .replace("%r", "%difference")
        .replace("{\n", "{ // CHECK: x\n\n");
    for test in [
        chunks(&[open, bad, good]),
        format!("// RUN: toy-opt %s\n\n{}", chunks(&[good, &respelt, open])),
        format!(
            "\u{feff}{}",
            chunks(&[good, bad, open]).replace('\n', "\r\n")
        ),
        chunks(&[good, bad, open]).replace("%s --pass", "--mlir-timing --pass %s"),
    ] {
        gate(project.write("tests/a.mlir", test)).exits(0);
        assert_eq!(update(&project, "tests"), baseline);
    }
    let beside = bad.clone() + &functions("ori");
    let edited = open.replace("%x, %y :", "%y, %x :");
    for test in [
        chunks(&[&function("f", "andi"), good, &beside, open]),
        chunks(&[bad]),
        chunks(&[good, bad, &edited]),
        format!(
            "// RUN: toy-opt %s --other -split-input-file\n{}",
            chunks(&[bad, open])
        ),
    ] {
        gate(project.write("tests/a.mlir", test)).exits(0);
    }
}

#[test]
fn a_known_fault_hides_no_other_of_its_name() {
    let [good, bad, open] = &three();
    let project = recorded(&chunks(&[good, bad, open]));
    let other = bad.replace("i8", "i16");
    for test in [
        chunks(&[&other, good, bad, open]),
        chunks(&[good, &other, open]),
        chunks(&[good, bad, bad, open]),
    ] {
        let run = gate(project.write("tests/a.mlir", test)).exits(1);
        assert_eq!(run.out.matches("is miscompiled").count(), 1, "{}", run.out);
    }
    // One function is mended while another of its name breaks.
    project.write("tests/a.mlir", chunks(&[good, bad, open]));
    project.tool("has arith.xori && error_at arith.xori no; emit | sed s/arith.addi/arith.subi/");
    let json = lit(&project, "tests --baseline base --format json")
        .exits(1)
        .json();
    let standings = json
        .iter()
        .map(|line| format!("{} {}", line["baseline"], line["was"]));
    assert_eq!(
        Vec::from_iter(standings),
        [
            r#""worse" "proved""#,
            r#""better" "refuted""#,
            r#""known" null"#
        ]
    );
}

#[test]
fn what_is_not_decided_any_more_or_yet_is_red() {
    let [good, bad, open] = &three();
    let project = recorded(&chunks(&[good, bad, open]));
    for (op, was) in [("addi", "proved"), ("subi", "refuted")] {
        project.tool(&format!("has arith.{op} && error_at arith.{op} no; {TOOL}"));
        let run = gate(&project).exits(3);
        assert!(
            run.out.contains(&format!("baseline: it was {was}")),
            "{}",
            run.out
        );
    }
    project.tool(TOOL);
    let edited = open.replace("i8", "i16");
    for test in [chunks(&[good, bad, open, &edited]), chunks(&[bad, &edited])] {
        gate(project.write("tests/a.mlir", test)).exits(3);
        lit(&project, "tests --baseline base --allow unsupported").exits(0);
    }
}

#[test]
fn a_function_that_drops_out_of_its_run_is_red() {
    let test = format!("// RUN: not toy-opt %s --pass\n{}", functions("addi ori"));
    let project = recorded(&test);
    project.tool("has arith.ori && error_at arith.ori no; emit");
    let run = gate(&project).exits(3);
    assert!(
        run.out
            .contains("@ori was proved, but it no longer gets a verdict"),
        "{}",
        run.out
    );
    let baseline = update(&project, "tests");
    gate(&project).exits(0);
    assert_eq!(update(&project, "tests"), baseline);
}

#[test]
fn a_function_that_is_edited_and_drops_out_is_red() {
    let test = format!("// RUN: not toy-opt %s --pass\n{}", functions("addi ori"));
    let project = recorded(&test);
    project.tool("has arith.ori && error_at arith.ori no; emit");
    gate(project.write("tests/a.mlir", test.replace("i8", "i16"))).exits(3);
    update(&project, "tests");
    gate(&project).exits(0);
}

#[test]
fn a_line_that_cannot_be_run_is_red_and_an_update_keeps_its_verdicts() {
    let second = "// RUN: toy-opt %s --pass --newer\n";
    let project = recorded(&format!("{second}{RUN}{}", functions("subi")));
    let working = project.read("tool.sh");
    project.write(
        "tool.sh",
        format!("case \"$*\" in *--newer*) exit 1;; esac\n{working}"),
    );
    lit(
        &project,
        "tests --baseline base --allow unknown,unsupported",
    )
    .exits(3);
    update(&project, "tests");
    gate(&project).exits(0);
    gate(project.write("tool.sh", working)).exits(0);

    project.write("tests/b.mlir", chunks(&[&functions("addi")]));
    project.write("tests/a.mlir", b"\xff\xfe/\0/\0");
    gate(&project).exits(3);
    assert_eq!(update(&project, "tests").matches("refuted").count(), 2);
    lit(&project, "tests/a.mlir --baseline base").refuses("nothing to check");
}

#[test]
fn a_run_on_some_files_leaves_the_others_alone() {
    let test = chunks(&[&functions("subi")]);
    let project = recorded(&test);
    project.write("tests/b.mlir", &test);
    lit(
        &project,
        "tests/a.mlir tests/../tests/a.mlir --baseline base",
    )
    .exits(0);
    let both = update(&project, "tests/b.mlir");
    assert_eq!(both.matches("refuted").count(), 2);
    std::fs::remove_file(project.path("tests/a.mlir")).unwrap();
    assert_eq!(update(&project, "tests/b.mlir"), both);
    assert!(!update(&project, "tests").contains("a.mlir"));
}

#[test]
fn keys_are_the_same_from_any_folder_and_checkout() {
    let test = chunks(&[&functions("subi")]);
    let (first, second) = (recorded(&test), Project::new());
    second.tool(TOOL).write("tests/a.mlir", test);
    second.write(
        "base",
        format!("\u{feff}{}", first.read("base").replace('\n', "\r\n")),
    );
    let tool = second.path("tool.sh").display().to_string();
    for path in [".".to_owned(), second.path("tests").display().to_string()] {
        let line = format!("lit {path} --baseline ../base --tool /bin/sh -- {tool}");
        let output = second
            .command(&line)
            .current_dir(second.path("tests"))
            .output();
        Run::from(output.unwrap()).exits(0);
    }
}

#[test]
fn a_baseline_that_cannot_be_read_is_an_error_and_is_not_replaced() {
    let project = recorded(&chunks(&[&functions("addi")]));
    let whole = project.read("base");
    for (contents, why) in [
        (
            format!("{whole}<<<<<<< HEAD\n"),
            "base:3: this is no baseline",
        ),
        (whole[..whole.len() - 9].into(), "base:2: "),
        (whole.replace("proved", "fine"), "`fine` is no verdict"),
        (whole.replace(":1}", ":2}"), "has format 2"),
        (functions("addi"), "base:1: "),
    ] {
        gate(project.write("base", &contents)).refuses(why);
        lit(&project, "tests --baseline base --update-baseline").refuses(why);
        assert_eq!(project.read("base"), contents);
    }
    gate(project.write("base", "")).refuses("is empty");
    lit(&project, "tests --baseline gone").refuses("make it with --update-baseline");
    lit(&project, "tests --update-baseline").refuses("--baseline");
    project.write("base", &whole).write("tool.sh", "exit 1");
    lit(&project, "tests --baseline base --update-baseline").refuses("nothing to check");
    assert_eq!(project.read("base"), whole);
}

#[test]
fn check_keeps_a_baseline_for_each_command() {
    let [good, bad, _] = &three();
    let project = recorded(&chunks(&[good, bad]));
    let check = |options: &str, passes: &str| {
        project.run(&format!(
            "check tests/a.mlir --split-input-file --no-blame --baseline base {options} -- sh tool.sh {passes}"
        ))
    };
    let commands = [
        ("", "--pass"),
        ("", "--pass --more"),
        ("--each-pass", "--pass"),
    ];
    for (options, passes) in commands {
        check(options, passes).exits(1);
        check(&format!("{options} --update-baseline"), passes).exits(0);
    }
    project.write("tests/a.mlir", chunks(&[bad, good]));
    for (options, passes) in commands {
        check(options, passes).exits(0);
    }
    gate(&project).exits(0);

    project.write("after.mlir", chunks(&[good, good]));
    let saved = "check tests/a.mlir after.mlir --split-input-file --baseline base";
    project.run(&format!("{saved} --update-baseline")).exits(0);
    project.run(saved).exits(0);
    project
        .write("after.mlir", chunks(&[bad, bad]))
        .run(saved)
        .exits(1);
}

#[test]
fn a_stored_baseline_of_format_1_still_matches() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/baselines");
    let project = Project::new();
    let folder = folder.display();
    let run = lit(
        project.tool(TOOL),
        &format!("{folder} --baseline {folder}/format-1.jsonl"),
    );
    assert!(
        run.exits(0)
            .out
            .ends_with("0 new or worse, 3 known, 0 better\n")
    );
}
