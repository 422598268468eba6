//! Real faults, shown again by each release that has them; and their blame and reduction.

use std::time::{Duration, Instant};

use foldcheck_check::Options;
use foldcheck_hunt::blame::culprit_in;
use foldcheck_tool::Tool;
use foldcheck_tool::harness::Harness;
use foldcheck_tool::outline::Outline;

mod cases;

const MLIR_OPT: &str = "mlir-opt-22";
const TOOL_TIME: Duration = Duration::from_secs(1);

#[test]
fn each_release_gets_its_verdict() {
    let semantics = foldcheck_dialects::standard();
    cases::assert_verdicts(&cases::all(), |case| {
        let check = |[program, flag]: &[String; 2]| {
            let options = Options {
                index_width: case.index_width,
                ..Options::default()
            };
            let tool = Tool::new(program, vec![flag.clone()], TOOL_TIME);
            Harness::new(&semantics, tool, options)
                .check_text(case.read("before.mlir"))
                .unwrap()
        };
        case.commands.iter().map(check).collect()
    });
}

#[test]
fn a_stock_build_names_the_culprit() {
    let semantics = foldcheck_dialects::standard();
    let pipeline = "--pass-pipeline=builtin.module(cse,func.func(canonicalize,sccp))";
    let cases = cases::all();
    for (name, program, culprit) in [
        (
            "addi-addi-nsw-const-wrap",
            MLIR_OPT,
            "pattern AddIAddConstant",
        ),
        (
            "addi-addi-nsw-const-wrap",
            "mlir-opt-19",
            "pattern AddIAddConstant",
        ),
        (
            "invalid-mulsi-extended-index",
            MLIR_OPT,
            "pattern MulSIExtendedRHSOne",
        ),
        ("trunci-trunci-keeps-nuw", MLIR_OPT, "fold of arith.trunci"),
        ("crash-uitofp-i0", MLIR_OPT, "fold of arith.uitofp"),
        ("ceildivsi-fold-min", "mlir-opt-16", "arith.ceildivsi"),
    ] {
        let text = cases
            .iter()
            .find(|case| case.folder.ends_with(name))
            .unwrap()
            .read("before.mlir");
        let harness = Harness::new(
            &semantics,
            Tool::new(program, vec![pipeline.into()], TOOL_TIME),
            Options::default(),
        );
        let checked = harness.check_text(&*text).unwrap();
        let deadline = Instant::now() + Duration::from_secs(600);
        let found =
            culprit_in(&harness, &Outline::new(&text), &checked[0].report, deadline).unwrap();
        assert_eq!(
            found.unwrap().to_string(),
            format!("{culprit} in canonicalize")
        );
    }
}
