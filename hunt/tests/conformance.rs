//! Real faults, shown again by each release that has them; and their blame and reduction.

use std::time::{Duration, Instant};

use foldcheck_check::Options;
use foldcheck_generate::specimen::Specimen;
use foldcheck_hunt::blame::{Culprit, culprit_in, culprit_of};
use foldcheck_hunt::reduce::{Failing, Symptom, reduce};
use foldcheck_hunt::runner::{Reproducer, SCRIPT};
use foldcheck_semantics::Semantics;
use foldcheck_tool::Tool;
use foldcheck_tool::harness::{Checked, Harness};
use foldcheck_tool::outline::Outline;
use rayon::prelude::*;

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

#[test]
fn a_seed_runs_with_its_script_among_functions_that_the_script_fails_on() {
    let test = |size: u32| {
        format!(
            r#"func.func @f(%x: f32, %t: tensor<8xf32>) -> tensor<8xf32> {{
              %r = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
              return %r : tensor<8xf32>
            }}
            module attributes {{transform.with_named_sequence}} {{
              transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
                %all = transform.structured.match ops{{["linalg.fill"]}} in %root : (!transform.any_op) -> !transform.any_op
                %one = transform.split_handle %all : (!transform.any_op) -> !transform.any_op
                %tiled, %loop = transform.structured.tile_using_for %one tile_sizes [{size}] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
                transform.yield
              }}
            }}
            "#
        )
    };
    let text = [test(2), test(4), test(2)].join("// -----\n");
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let file = folder.join("scripted-seeds.mlir");
    std::fs::write(&file, text).unwrap();

    let semantics = foldcheck_dialects::standard();
    let harness = |flag: &str| {
        let tool = Tool::new(MLIR_OPT, vec![flag.into()], TOOL_TIME);
        Harness::new(&semantics, tool, Options::default())
    };
    let read = |harness| foldcheck_hunt::seeds::read(harness, std::slice::from_ref(&file)).unwrap();
    let (plain, scripted) = (harness("--cse"), harness("--transform-interpreter"));
    assert!(
        matches!(&read(&plain)[..], [only] if only.script.is_none() && only.programs.len() == 3)
    );

    let suites = read(&scripted);
    assert_eq!(
        Vec::from_iter(suites.iter().map(|suite| suite.programs.len())),
        [2, 1]
    );
    let tool = scripted
        .tool
        .with_script(suites[0].script.as_ref().unwrap());
    let input = format!(
        "func.func @empty() {{ return }}\n{}",
        suites[0].programs.concat()
    );
    let output = tool
        .run(&input, foldcheck_tool::TimeLimit::Full)
        .unwrap()
        .unwrap();
    assert_eq!(output.matches("\"scf.for\"").count(), 2, "{output}");
}

#[test]
fn the_culprit_is_found_anywhere_in_a_large_function() {
    let semantics = foldcheck_dialects::standard();
    let tool = Tool::new(MLIR_OPT, vec!["--canonicalize".into()], TOOL_TIME);
    let harness = Harness::new(&semantics, tool, Options::default());
    let pattern =
        "%s = arith.addi %x, %a overflow<nsw> : i8\n%r = arith.addi %s, %b overflow<nsw> : i8";
    let fold = "%w = arith.extui %x : i8 to i32\n%n = arith.muli %w, %z : i32
        %s = arith.trunci %n : i32 to i16\n%r = arith.trunci %s overflow<nuw> : i16 to i8";
    for (fault, place, culprit) in [
        (pattern, 1500, "pattern AddIAddConstant"),
        (pattern, 2999, "pattern AddIAddConstant"),
        (fold, 3, "fold of arith.trunci"),
    ] {
        let mut lines = Vec::from_iter((0..3000).map(|number| {
            let op = ["addi", "muli", "xori"][number % 3];
            format!("%v{} = arith.{op} %v{number}, %z : i32", number + 1)
        }));
        lines.insert(place, fault.into());
        let text = format!(
            "func.func @f(%x: i8, %v0: i32, %z: i32) -> (i32, i8) {{
               %a = arith.constant 90 : i8
               %b = arith.constant 70 : i8
               {}
               return %v3000, %r : i32, i8
             }}",
            lines.join("\n")
        );
        let checked = harness.check_text(&*text).unwrap();
        let deadline = Instant::now() + Duration::from_secs(600);
        let found = culprit_in(&harness, &Outline::new(&text), &checked[0].report, deadline);
        let found = found.unwrap().unwrap().to_string();
        assert_eq!(found, format!("{culprit} in canonicalize"));
    }
}

fn harness_for<'a>(semantics: &'a Semantics, [program, flag]: &[String; 2]) -> Harness<'a> {
    Harness::new(
        semantics,
        Tool::new(program, vec![flag.clone()], TOOL_TIME),
        Options::default(),
    )
}

fn name_of(case: &cases::Case) -> &str {
    case.folder.file_name().unwrap().to_str().unwrap()
}

fn culprit_after_reduction(harness: &Harness<'_>, text: &str) -> Culprit {
    let failing = Failing::read(harness, text, "f", Symptom::Refuted(None)).unwrap();
    let reduced = reduce(harness, vec![failing.expect(text)], None).unwrap();
    culprit_of(harness, &reduced[0]).unwrap()
}

#[test]
fn each_kind_of_loop_gives_the_same_cause() {
    let semantics = foldcheck_dialects::standard();
    let harness = harness_for(
        &semantics,
        &[MLIR_OPT, "--loop-invariant-code-motion"].map(String::from),
    );
    let loops = [
        (
            "scf",
            "scf.for %i = %a to %n step %n iter_args(%v = %x) -> i8",
        ),
        (
            "affine",
            "affine.for %i = %a to %n iter_args(%v = %x) -> i8",
        ),
    ];
    let [first, second] = loops.map(|(dialect, header)| {
        let text = format!(
            "func.func @f(%a: index, %n: index, %x: i8, %y: i8) -> i8 {{
               %r = {header} {{
                 %q = arith.remui %x, %y : i8
                 %s = arith.muli %q, %v : i8
                 {dialect}.yield %s : i8
               }}
               return %r : i8
             }}"
        );
        culprit_after_reduction(&harness, &text)
    });
    assert_ne!(first, second);
    assert!(
        first.explains(&second, true) && second.explains(&first, true),
        "{first} and {second}"
    );
}

#[test]
fn the_faults_of_loop_fusion_stay_apart_through_reduction() {
    let (semantics, cases) = (foldcheck_dialects::standard(), cases::all());
    let is_fault = |case: &&cases::Case| case.folder.parent().unwrap().ends_with("miscompiles");
    let fusions = cases
        .iter()
        .filter(is_fault)
        .filter(|case| name_of(case).starts_with("fusion-"));
    let culprits = Vec::from_iter(fusions.map(|case| {
        let harness = harness_for(&semantics, case.commands.last().unwrap());
        culprit_after_reduction(&harness, &case.read("before.mlir"))
    }));
    assert!(culprits.len() >= 5);
    for (first, one) in culprits.iter().enumerate() {
        for (second, other) in culprits.iter().enumerate() {
            assert_eq!(
                one.explains(other, true),
                first == second,
                "{one} and {other}"
            );
        }
    }
}

/// The last line of the script that runs a case, if it has one.
fn outcome_on_the_runner(semantics: &Semantics, case: &cases::Case) -> Option<String> {
    let command = case
        .commands
        .last()
        .filter(|[program, _]| program == MLIR_OPT)?;
    let (harness, text) = (harness_for(semantics, command), case.read("before.mlir"));
    (case.index_width != Some(32) && case.folder.join("after.mlir").exists()).then_some(())?;
    let checked = harness.check_text(&*text).unwrap();
    let is_refuted =
        |one: &&Checked| one.report.verdict.name() == "refuted" && one.report.through.is_none();
    let report = &checked.iter().find(is_refuted)?.report;
    let module =
        foldcheck_ir::parse_and_verify(&semantics.context(), "before.mlir", &text).unwrap();
    let specimen = Specimen::named(&module, &report.function).unwrap();
    let found = report.verdict.counterexample().unwrap();
    let reproducer = Reproducer::new(
        semantics,
        &specimen,
        found,
        &harness.tool,
        &case.read("after.mlir"),
    )?;
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("run")
        .join(name_of(case));
    std::fs::create_dir_all(&folder).unwrap();
    reproducer.save(&folder).unwrap();
    let output = std::process::Command::new("sh")
        .arg(folder.join(SCRIPT))
        .output()
        .unwrap();
    Some(
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .last()
            .unwrap()
            .to_owned(),
    )
}

/// These are wrong without the pass too, since the lowering folds or is itself the pass.
const WRONG_EITHER_WAY: [&str; 4] = [
    "complex-add-zero",
    "index-ceildivs-fold-min",
    "index-switch-to-cf-truncates",
    "masked-maximumf-neutral",
];

#[test]
fn miscompiles_show_under_the_runner_alone() {
    let (semantics, cases) = (foldcheck_dialects::standard(), cases::all());
    let run = |case| Some((name_of(case), outcome_on_the_runner(&semantics, case)?));
    let mut outcomes: Vec<_> = cases.par_iter().filter_map(run).collect();
    assert!(outcomes.len() >= 25, "{outcomes:#?}");
    outcomes.retain(|(name, outcome)| {
        let is_exception = WRONG_EITHER_WAY.contains(name);
        !outcome.starts_with(if is_exception {
            "wrong result"
        } else {
            "confirmed"
        })
    });
    assert!(outcomes.is_empty(), "{outcomes:#?}");
}
