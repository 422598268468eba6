//! The causes that campaigns find in the real compiler, and what upstream says of them.

use crate::project::{Project, Run};

#[test]
fn a_wrong_fold_is_one_cause_under_every_pass() {
    let project = Project::new();
    let sweep = |pass: &str| {
        let options =
            "--only arith.trunci --types i8,i16,i32 --corners 1 --reference iree-opt --format json";
        project.run(&format!("sweep {options} -- mlir-opt-22 {pass}"))
    };
    let first = sweep("--inline");
    let [finding] = &first.json()[..] else {
        panic!("{}", first.out);
    };
    assert_eq!(finding["culprit"], "fold of arith.trunci in inline");
    assert!(
        finding["tool_version"]
            .as_str()
            .unwrap()
            .contains("version 22.")
    );
    let has_fault = finding["reference"]["has_fault"].as_bool().unwrap();
    first.exits(i32::from(!has_fault));
    for pass in ["--canonicalize", "--cse --int-range-optimizations"] {
        let again = sweep(pass).exits(0);
        assert!(
            again
                .err
                .contains("0 new findings in findings, and 1 known"),
            "{}",
            again.err
        );
    }
}

#[test]
fn the_folds_that_take_an_index_for_64_bits_are_one_cause() {
    let options = "--only arith.divui,arith.remui,arith.maxsi --ops 1 --types index --corners 12";
    let line =
        format!("sweep {options} --index-width 32 --format json -- mlir-opt-22 --canonicalize");
    let findings = Project::new().run(&line).exits(1).json();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_eq!(findings[0]["blame"]["assumes_64_bits"], true);
}

#[test]
fn each_listed_miscompile_is_still_refuted() {
    let page = include_str!("../../../docs/mlir-opt-22.md");
    let folders = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/findings");
    let project = Project::new();
    for folder in std::fs::read_dir(folders).unwrap().map(Result::unwrap) {
        let id = folder.file_name().into_string().unwrap();
        assert!(page.contains(&format!("/{id}/")), "{id} is not listed");
        if id.starts_with("refuted") {
            let read = |name| std::fs::read(folder.path().join(name)).unwrap();
            let finding: serde_json::Value = serde_json::from_slice(&read("finding.json")).unwrap();
            let tool: Vec<String> = serde_json::from_value(finding["command"].clone()).unwrap();
            project.write("before.mlir", read("before.mlir"));
            let mut check = project.command("check before.mlir --no-blame --format json --");
            let run = Run::from(check.args(tool).output().unwrap());
            assert!(run.verdicts().contains(":refuted"), "{id}: {}", run.out);
        }
    }
}
