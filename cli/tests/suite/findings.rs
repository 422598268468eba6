//! What a finding says, in which order findings come, and which of them set the exit code.

use serde_json::Value;

use crate::project::{Project, function};

const WRONG: &str = "emit | sed s/arith.maxsi/arith.maxui/";
const WRONG_ID: &str = "refuted-arith.maxsi-in-pass";
const CRASH: &str = "has arith.minui && kill -SEGV $$; ";

/// Written by the first release.
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/stored/findings-0.1");

fn sweep(options: &str) -> String {
    let ops = "arith.andi,arith.maxsi,arith.minui";
    format!("sweep --only {ops} --ops 1 --types i8 {options} -- sh tool.sh --pass")
}

fn json(project: &Project, folder: &str) -> Value {
    serde_json::from_str(&project.read(&format!("{folder}/finding.json"))).unwrap()
}

fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let next = rest.split_once(part);
        rest = next
            .unwrap_or_else(|| panic!("no `{part}` in its place: {text}"))
            .1;
    }
}

#[test]
fn wrong_results_on_ordinary_inputs_come_first_and_crashes_last() {
    let project = Project::new();
    project.tool(&format!(
        "{CRASH}{WRONG} | sed 's/constant -128 /constant -127 /'"
    ));
    let run = project.run(&sweep("--out out")).exits(1);
    let order = [
        "on ordinary inputs",
        "arith.maxsi in",
        "need extreme values",
        "Crashes",
        "arith.minui in",
    ];
    assert_in_order(&run.out, &order);
    assert_in_order(&project.run("report out").exits(0).out, &order);
    assert_eq!(
        json(&project, &format!("out/{WRONG_ID}"))["category"],
        "ordinary_inputs"
    );
}

#[test]
fn a_finding_has_the_version_of_the_tool_and_a_program_to_run() {
    let project = Project::new();
    project.tool(WRONG);
    let version = "[ \"$1\" = --version ] && { printf 'My compiler:\\n  release 4.2\\nGPL version 3\\n'; exit; }\n";
    project.write("tool.sh", version.to_owned() + &project.read("tool.sh"));
    project.run(&sweep("--out out")).exits(1);
    let folder = format!("out/{WRONG_ID}");
    let finding = json(&project, &folder);
    assert_eq!(
        [&finding["tool_version"], &finding["run"]],
        ["release 4.2", "sh run.sh"]
    );
    assert_eq!(finding["reduced"], true);
    let printed = project
        .run(&format!("run {folder}/run.mlir -f main"))
        .exits(0)
        .out;
    assert_eq!(
        printed.replace("printed: ", ""),
        project.read(&format!("{folder}/expected.txt"))
    );
    assert_in_order(
        &project.read(&format!("{folder}/report.md")),
        &["release 4.2", "@main", "mlir-runner"],
    );
}

#[test]
fn only_a_fault_that_the_reference_lacks_sets_the_exit_code() {
    let project = Project::new();
    project
        .tool(WRONG)
        .write("upstream.sh", project.read("tool.sh"));
    project.write(
        "refuses.sh",
        "case \"$*\" in *--pass*) echo 'no such pass' >&2; exit 1;; esac; cat",
    );
    let run = |reference: &str, line: &str| {
        let (own, tool) = line.split_once(" -- ").unwrap();
        let mut command = project.command(own);
        command
            .args(["--reference", reference, "--"])
            .args(tool.split(' '));
        crate::project::Run::from(command.output().unwrap())
    };
    let shared = run("sh upstream.sh", &sweep("--out shared")).exits(0);
    assert_in_order(
        &shared.out,
        &[
            "the reference has it too",
            "1 new finding",
            "the reference has 1 of",
        ],
    );
    assert_eq!(
        json(&project, &format!("shared/{WRONG_ID}"))["reference"]["has_fault"],
        true
    );

    let unclear = run("sh refuses.sh", &sweep("--out unclear")).exits(1);
    assert!(
        unclear
            .out
            .contains("the reference cannot tell (no such pass)"),
        "{}",
        unclear.out
    );
    run("./no-such-opt", &sweep("--out none")).refuses("--reference: cannot start");

    project.tool(&format!("{CRASH}{WRONG}"));
    let own = run("sh upstream.sh", &sweep("--out own")).exits(1);
    assert!(
        own.out.contains("the reference does not have it (proved)"),
        "{}",
        own.out
    );

    project.write("p.mlir", function("f", "maxsi"));
    let reduced = run(
        "sh upstream.sh",
        "reduce p.mlir --format json -- sh tool.sh --pass",
    )
    .exits(0);
    assert_eq!(reduced.json()[0]["reference"]["has_fault"], true);
}

#[test]
fn a_program_that_time_ran_out_on_says_so() {
    let project = Project::new();
    project.write("p.mlir", function("f", "maxsi")).tool(WRONG);
    let run = project
        .run("reduce p.mlir --time 1ms --format json -- sh tool.sh --pass")
        .exits(0);
    assert_eq!(run.json()[0]["reduced"], false);
    assert!(run.err.contains("not fully reduced"), "{}", run.err);

    project.run(&sweep("--out out")).exits(1);
    let path = format!("out/{WRONG_ID}/finding.json");
    project.write(
        &path,
        project
            .read(&path)
            .replace("\"reduced\": true", "\"reduced\": false"),
    );
    assert!(
        project
            .run("report out")
            .exits(0)
            .out
            .contains("not fully reduced")
    );
}

#[test]
fn findings_of_the_first_release_open_whole_and_count_as_known() {
    let project = Project::new();
    project.tool(&format!("{CRASH}{WRONG}"));
    std::os::unix::fs::symlink(STORED, project.path("stored")).unwrap();
    let run = project.run(&sweep("--known stored")).exits(0);
    assert!(
        run.out.contains("0 new findings in findings, and 2 known"),
        "{}",
        run.out
    );
    let run = project.run("report stored").exits(0);
    assert_eq!(run.err, "3 findings from 1 campaign\n");
    assert_in_order(
        &run.out,
        &[
            "<dd>406</dd>",
            "ordinary",
            "arith.maxsi in",
            "fold of arith.trunci",
            "Crashes",
            "arith.minui in",
        ],
    );
    assert_in_order(
        &run.out,
        &[
            "arith.maxsi %",
            "class=\"trace\"",
            "arith.maxui %",
            "foldcheck check before.mlir",
        ],
    );
}
