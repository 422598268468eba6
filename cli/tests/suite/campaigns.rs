//! `fuzz` and `report`.

use std::collections::BTreeMap;

use crate::project::{Project, function};
use crate::tools::wait_until;

const TWO_BUGS: &str = "has arith.minui && kill -SEGV $$; emit | sed s/arith.maxsi/arith.maxui/";
const IDS: [&str; 2] = ["crashed-arith.minui-in-pass", "refuted-arith.maxsi-in-pass"];

fn fuzz(options: &str) -> String {
    format!("fuzz --dialects arith --seed 7 {options} -- sh tool.sh --pass")
}

/// The `finding.json` of each id.
fn findings(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let entries = std::fs::read_dir(project.path(folder))
        .into_iter()
        .flatten();
    let ids = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let ids = ids.filter(|id| !id.starts_with('.') && !id.starts_with("coverage"));
    ids.map(|id| {
        (
            id.clone(),
            project.read(&format!("{folder}/{id}/finding.json")),
        )
    })
    .collect()
}

#[test]
fn one_finding_for_each_cause_whatever_the_jobs() {
    let project = Project::new();
    project.tool(TWO_BUGS);
    let printed = project
        .run(&fuzz("--programs 600 --jobs 1 --out one --format json"))
        .exits(1)
        .json();
    project
        .run(&fuzz("--programs 600 --jobs 3 --out three"))
        .exits(1);
    let found = findings(&project, "one");
    assert!(found.keys().eq(IDS), "{:?}", found.keys());
    assert_eq!(found, findings(&project, "three"));
    for finding in printed {
        assert_eq!([&finding["format_version"], &finding["seed"]], [1, 7]);
        let before = format!("one/{}/before.mlir", finding["id"].as_str().unwrap());
        assert_eq!(project.read(&before).matches("arith.").count(), 1);
        let again = project
            .run(&format!(
                "check {before} --format json -- sh tool.sh --pass"
            ))
            .exits(1)
            .json();
        assert_eq!(
            [&again[0]["verdict"], &again[0]["culprit"]],
            [&finding["verdict"], &finding["culprit"]]
        );
    }
    project
        .run(&format!(
            "check one/{0}/before.mlir one/{0}/after.mlir",
            IDS[1]
        ))
        .exits(1);
}

#[test]
fn known_causes_are_not_news() {
    let project = Project::new();
    project.tool("emit | sed s/arith.maxsi/arith.maxui/");
    project.run(&fuzz("--programs 250 --out old")).exits(1);
    assert!(
        project
            .run(&fuzz("--programs 250 --out old"))
            .exits(0)
            .out
            .contains("and 1 known")
    );
    project
        .run(&fuzz("--programs 250 --out new --known old"))
        .exits(0);
    assert!(findings(&project, "new").is_empty());
    project
        .run(&fuzz("--programs 250 --known missing"))
        .refuses("cannot read missing");

    let path = format!("old/{}/finding.json", IDS[1]);
    project.write(
        &path,
        project
            .read(&path)
            .replace("\"format_version\": 1", "\"format_version\": 2"),
    );
    project.run("report old").refuses("format version 2");
}

#[test]
fn shards_add_up_and_merge_into_a_page_of_text() {
    let project = Project::new();
    project.tool("emit | sed s/arith.maxsi/arith.maxui/");
    for shard in 1..=2 {
        let line = fuzz(&format!(
            "--programs 600 --shard {shard}/2 --out all/{shard}"
        )) + " --mlir-x=<script>";
        project.run(&line).exits(1);
    }
    let run = project.run("report all").exits(0);
    assert_eq!(run.err, "1 finding from 2 campaigns\n");
    assert!(run.out.contains("<dt>programs</dt><dd>600</dd>"));
    assert!(run.out.contains("&lt;script&gt;") && !run.out.contains("<script"));
}

#[test]
fn campaigns_that_share_a_folder_keep_their_coverage() {
    let project = Project::new();
    project.tool("emit");
    for dialect in ["arith", "math", "math"] {
        project
            .run(&format!(
                "fuzz --dialects {dialect} --programs 20 -- sh tool.sh --pass"
            ))
            .exits(0);
    }
    let run = project.run("report findings").exits(0);
    assert_eq!(run.err, "0 findings from 3 campaigns\n");
    assert!(run.out.contains("<span>arith.") && run.out.contains("<span>math."));
}

#[test]
fn what_the_tool_does_not_read_is_left_out_and_named() {
    let project = Project::new();
    project.write(
        "tool.sh",
        r#"input=$(cat); printf '%s\n' "$input" | grep -qE 'math.ctlz|math.absi.*vector|i128' && exit 1; printf '%s\n' "$input""#,
    );
    let run = project
        .run("fuzz --dialects math --programs 20 -- sh tool.sh --pass")
        .exits(0);
    for line in [
        "types: i128\n",
        "ops: math.ctlz\n",
        "ops on 1-D vectors: math.absi\n",
    ] {
        assert!(run.err.contains(line), "{}", run.err);
    }
    assert!(!run.out.contains("rejected"), "{}", run.out);
}

#[test]
fn a_failure_that_gives_no_finding_is_saved() {
    let project = Project::new();
    // It never fails on a function called `f`, as every reduced one is.
    project.tool("has '@f(' && { emit; exit; }; emit | sed s/arith.maxsi/arith.maxui/");
    let run = project.run(&fuzz("--programs 250 --out out")).exits(0);
    assert!(run.out.contains("left unexplained"), "{}", run.out);
    let files = std::fs::read_dir(project.path("out")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let saved = { names }
        .find(|name| name.starts_with("unexplained-"))
        .unwrap();
    assert!(
        project
            .read(&format!("out/{saved}"))
            .contains("arith.maxsi")
    );
}

#[test]
fn a_finding_names_the_files_that_give_its_meaning() {
    let project = Project::new();
    project
        .write("none.mlir", "")
        .tool("emit | sed s/arith.maxsi/arith.maxui/");
    project
        .run(&fuzz("--programs 250 --out out --semantics none.mlir"))
        .exits(1);
    for file in ["finding.json", "test.mlir"] {
        let text = project.read(&format!("out/{}/{file}", IDS[1]));
        let line = text
            .lines()
            .find(|line| line.contains("foldcheck check"))
            .unwrap();
        assert!(
            line.contains("--semantics=/") && line.contains("/none.mlir"),
            "{line}"
        );
    }
}

#[test]
fn a_kill_loses_no_finding() {
    let project = Project::new();
    project.tool("emit | sed s/arith.maxsi/arith.maxui/");
    let mut command = project.command(&fuzz("--time 2m --jobs 1 --out out"));
    let mut foldcheck = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| !findings(&project, "out").is_empty());
    foldcheck.kill().unwrap();
    foldcheck.wait().unwrap();
    assert!(project.run("report out").exits(0).out.contains(IDS[1]));
}

#[test]
fn seeds_bring_in_ops_that_are_not_generated() {
    let project = Project::new();
    project
        .write("tests/a.mlir", function("f", "maxsi"))
        .tool("emit | sed s/arith.maxsi/arith.maxui/");
    project
        .run("fuzz --dialects math --programs 100 --out plain -- sh tool.sh --pass")
        .exits(0);
    project
        .run("fuzz --dialects math --programs 100 --seeds tests -- sh tool.sh --pass")
        .exits(1);
}

#[test]
fn a_campaign_that_can_check_nothing_is_not_green() {
    let project = Project::new();
    project
        .run("fuzz --programs 10 -- ./no-such-opt")
        .refuses("cannot start");
    project
        .run("fuzz --programs 10 -- false")
        .refuses("the tool fails");
    project
        .run("fuzz --programs 10 -- true")
        .refuses("printed nothing");
    project
        .tool("echo 'module {}'")
        .run("fuzz --programs 10 -- sh tool.sh --pass")
        .refuses("no program got a verdict");
    project
        .run("fuzz --dialects toy -- cat")
        .refuses("no dialect `toy`");
    project
        .run("fuzz --shard 3/2 -- cat")
        .refuses("I at most N");
}
