//! The worked examples of `--semantics`, against the canonicalizers of HEIR and IREE.

use crate::project::{Project, Run};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
const HEIR: &str = "heir-opt --canonicalize";
const IREE: &str =
    "iree-opt --pass-pipeline=builtin.module(func.func(iree-stablehlo-canonicalize))";

fn project(example: &str) -> Project {
    let project = Project::new();
    for file in ["meanings.mlir", "folds.mlir"] {
        project.write(
            file,
            std::fs::read(format!("{EXAMPLES}/{example}/{file}")).unwrap(),
        );
    }
    project
}

fn check(project: &Project, options: &str, tool: &str) -> Run {
    project.run(&format!(
        "check folds.mlir --format json --timeout 60s {options} -- {tool}"
    ))
}

/// The functions with this verdict.
fn named(run: &Run, verdict: &str) -> Vec<String> {
    let reports = run
        .json()
        .into_iter()
        .filter(|report| report["verdict"] == verdict);
    reports
        .map(|report| report["function"].as_str().unwrap().to_owned())
        .collect()
}

/// Writes `planted.sh`, which is `tool` with a fold that gives `wrong` in place of `right`.
fn plant(project: &Project, tool: &str, right: &str, wrong: &str) -> String {
    let (program, pass) = tool.split_once(' ').unwrap();
    let script = format!(
        r#"case "$*" in *canonicalize*) {program} "$@" | sed 's/{right}/{wrong}/';; *) {program} "$@";; esac"#
    );
    project.write("planted.sh", script);
    format!("sh planted.sh {pass}")
}

#[test]
fn the_real_folds_are_proved_and_a_planted_one_is_refuted() {
    for (example, tool, right, wrong, function) in [
        (
            "mod_arith",
            HEIR,
            "value = 219 :",
            "value = 220 :",
            "merges_two_additions",
        ),
        (
            "stablehlo",
            IREE,
            "direction GT",
            "direction GE",
            "swaps_a_comparison",
        ),
    ] {
        let project = project(example);
        let run = check(&project, "--semantics meanings.mlir", tool).exits(0);
        assert_eq!(named(&run, "proved").len(), 13, "{}", run.out);
        assert!(
            run.json().iter().all(|report| report["changed"] == true),
            "{}",
            run.out
        );

        let planted = plant(&project, tool, right, wrong);
        let run = check(&project, "--semantics meanings.mlir", &planted).exits(1);
        assert_eq!(named(&run, "refuted"), [function]);
    }
}

#[test]
fn programs_made_of_the_ops_in_seeds_raise_no_alarm() {
    let line =
        "fuzz --programs 100 --semantics meanings.mlir --seeds folds.mlir --dialects mod_arith";
    project("mod_arith")
        .run(&format!("{line} -- {HEIR}"))
        .exits(0);
}

#[test]
fn the_lowering_of_mod_arith_gives_meanings_and_can_be_checked() {
    let project = project("mod_arith");
    let (meanings, folds) = (project.read("meanings.mlir"), project.read("folds.mlir"));
    let kept = ["!Small =", "@adds_zero", "@adds_a_negation"];
    let is_kept = |part: &&str| kept.iter().any(|name| part.contains(name));
    project.write(
        "folds.mlir",
        Vec::from_iter(folds.split("\n\n").filter(is_kept)).join("\n"),
    );
    project.write(
        "type.mlir",
        &meanings[..meanings.find("// `encapsulate` may").unwrap()],
    );
    let mut command =
        project.command("check folds.mlir --format json --timeout 60s --semantics type.mlir");
    command
        .args(["--lower-with", "heir-opt --mod-arith-to-arith", "--"])
        .args(HEIR.split(' '));
    let run = Run::from(command.output().unwrap());
    assert_eq!(
        named(&run, "proved"),
        ["adds_zero", "adds_a_negation"],
        "{}",
        run.out
    );

    let run = check(
        &project,
        "--semantics meanings.mlir",
        "heir-opt --mod-arith-to-arith",
    );
    assert_eq!(
        named(&run, "proved"),
        ["adds_zero", "adds_a_negation"],
        "{}",
        run.out
    );
}
