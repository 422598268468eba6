//! Real pipelines from tensors down to the LLVM dialect.

use std::fmt::Write;
use std::path::Path;

use crate::project::{Project, Run};

const TO_LLVM: [&str; 8] = [
    "--canonicalize",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

const TILED_AND_VECTORIZED: &str = "--transform-interpreter=entry-point=tile --canonicalize \
    --transform-interpreter=entry-point=vectorize --test-transform-dialect-erase-schedule \
    --canonicalize --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
    --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf \
    --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

/// `mlir-opt`, with a bug in the pass that `$FAULTY` names: an exclusive or becomes an or.
const FAULTY_COMPILER: &str = r#"first=; rest=; is_reached=
for flag; do case $flag in
  --mlir-print-op-generic|--mlir-disable-threading) ;;
  --mlir-print-ir-*) echo "no such flag: $flag" >&2; exit 1;;
  *) if [ "$is_reached" ]; then rest="$rest $flag"; else first="$first $flag"; fi
     [ "$flag" = "$FAULTY" ] && is_reached=yes;;
esac; done
opt="mlir-opt-22 --mlir-print-op-generic"
[ "$is_reached" ] || exec $opt $first
$opt $first | sed 's/arith.xori/arith.ori/; s/llvm.xor/llvm.or/' | $opt $rest
"#;

/// The ops of a generated program. `A` and `B` are earlier tensors, `R` is the result, and `E` is empty.
const STEPS: [&str; 8] = [
    "R = linalg.add ins(A, B : T, T) outs(E : T) -> T",
    "R = linalg.mul ins(A, B : T, T) outs(A : T) -> T",
    "R = linalg.transpose ins(A : T) outs(E : T) permutation = [1, 0]",
    "R = linalg.matmul ins(A, B : T, T) outs(B : T) -> T",
    "R = tensor.insert %x into A[%one, %two] : T",
    "R_part = tensor.extract_slice A[1, 0] [2, 2] [1, 2] : T to tensor<2x2xi32>
     R = tensor.insert_slice R_part into B[2, 1] [2, 2] [1, 1] : tensor<2x2xi32> into T",
    "R_part = tensor.extract_slice A[0, 1] [3, 2] [1, 1] : T to tensor<3x2xi32>
     R = tensor.pad R_part low[1, 0] high[0, 2] {
     ^bb0(%i: index, %j: index):
       tensor.yield %x : i32
     } : tensor<3x2xi32> to T",
    "R_empty = tensor.empty() : tensor<4xi32>
     R_start = linalg.fill ins(%x : i32) outs(R_empty : tensor<4xi32>) -> tensor<4xi32>
     R_sums = linalg.reduce { arith.addi } ins(A : T) outs(R_start : tensor<4xi32>) dimensions = [1]
     R = linalg.broadcast ins(R_sums : tensor<4xi32>) outs(E : T) dimensions = [0]",
];

/// A chain of random steps, which ends in an exclusive or with an argument.
fn program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let last = "R = linalg.map { arith.xori } ins(A, %t0 : T, T) outs(E : T)";
    let mut steps: Vec<_> = (0..random.usize(2..5))
        .map(|_| STEPS[random.usize(..STEPS.len())])
        .collect();
    steps.push(last);
    let mut body = String::new();
    for (number, step) in (2..).zip(&steps) {
        let step = step
            .replace('A', &format!("%t{}", number - 1))
            .replace('B', &format!("%t{}", random.usize(..number)))
            .replace('E', "%empty")
            .replace('R', &format!("%t{number}"));
        writeln!(body, "  {step}").unwrap();
    }
    let text = format!(
        "func.func @f{seed}(%t0: T, %t1: T, %x: i32) -> T {{
           %one = arith.constant 1 : index
           %two = arith.constant 2 : index
           %empty = tensor.empty() : T\n{body}  return %t{} : T\n}}\n",
        steps.len() + 1
    );
    text.replace('T', "tensor<4x4xi32>")
}

fn check_corpus(line: &str) -> Run {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/pipelines");
    let output = Project::new().command(line).current_dir(folder).output();
    output.unwrap().into()
}

#[test]
fn generated_programs_are_proved_or_tested_as_a_whole_and_in_each_pass() {
    let project = Project::new();
    project.write("in.mlir", (0..20).map(program).collect::<String>());
    for (flag, passes) in [("", 1), ("--each-pass", TO_LLVM.len())] {
        let line = format!(
            "check in.mlir {flag} --allow tested --timeout 20s --format json -- mlir-opt-22"
        );
        let run = project.run(&format!("{line} {}", TO_LLVM.join(" ")));
        assert_eq!(run.exits(0).json().len(), 20 * passes);
    }
}

#[test]
fn a_fault_in_any_one_stage_is_blamed_on_it() {
    let project = Project::new();
    project.write("opt.sh", FAULTY_COMPILER);
    for (seed, flag) in (100..).zip(TO_LLVM) {
        project.write("in.mlir", program(seed));
        let name = flag[2..].split('=').next().unwrap();
        let failures = |mode: &str| {
            let line = format!(
                "check in.mlir {mode} --format json -- sh opt.sh {}",
                TO_LLVM.join(" ")
            );
            let run = Run::from(project.command(&line).env("FAULTY", flag).output().unwrap());
            let mut lines = run.exits(1).json();
            lines.retain(|line| line["verdict"] == "refuted");
            lines
        };
        let passes: Vec<_> = failures("--each-pass")
            .iter()
            .map(|line| line["pass"].clone())
            .collect();
        assert_eq!(passes, [name]);
        let culprit = failures("")[0]["culprit"].to_string();
        assert!(
            culprit.ends_with(&format!(" in {name}\"")) || culprit == format!("\"{name}\""),
            "{culprit} for {name}"
        );
    }
}

#[test]
fn a_real_fault_in_the_middle_of_a_lowering_is_blamed_on_its_pass() {
    let mut passes = TO_LLVM.to_vec();
    passes.insert(3, "--math-expand-ops");
    let run = check_corpus(&format!(
        "check round.mlir --format json -- mlir-opt-22 {}",
        passes.join(" ")
    ));
    let culprit = run.exits(1).json()[0]["culprit"].to_string();
    assert!(culprit.ends_with("math-expand-ops\""), "{culprit}");
}

#[test]
fn proofs_under_different_assumptions_are_not_chained() {
    let narrowing = "--canonicalize --convert-arith-to-llvm=index-bitwidth=32 \
        --convert-func-to-llvm=index-bitwidth=32 --reconcile-unrealized-casts";
    for (position, passes) in ["--lift-cf-to-scf --canonicalize", narrowing]
        .iter()
        .enumerate()
    {
        let line = "check unchained.mlir --timeout 1s --format json -- mlir-opt-22";
        let verdicts = check_corpus(&format!("{line} {passes}")).json();
        assert_ne!(verdicts[position]["verdict"], "proved", "{passes}");
    }
}

#[test]
fn a_perceptron_gets_a_verdict_in_each_pass() {
    // Lowering a contraction reorders its sums, which is an open point.
    let line = "check perceptron.mlir --each-pass --allow tested,disputed --timeout 20s --format json -- mlir-opt-22";
    let run = check_corpus(&format!("{line} {TILED_AND_VECTORIZED}")).exits(0);
    assert_eq!(
        run.json().len(),
        TILED_AND_VECTORIZED.split_whitespace().count()
    );
}

#[test]
fn each_way_of_saving_dumps_shows_the_same_pass() {
    let project = Project::new();
    let input = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/pipelines/round.mlir");
    project.write(
        "in.mlir",
        std::fs::read_to_string(input).unwrap() + &program(0),
    );
    let pipeline = "--pass-pipeline=builtin.module(func.func(cse,canonicalize),symbol-dce,func.func(math-expand-ops,cse))";
    for (flags, dumps) in [
        ("", "log"),
        ("--mlir-print-ir-after-change", "log"),
        ("--mlir-print-ir-before-all --mlir-print-debuginfo", "log"),
        (
            "--mlir-print-ir-module-scope --mlir-disable-threading",
            "log",
        ),
        ("--mlir-print-ir-tree-dir=tree", "tree"),
    ] {
        let output = std::process::Command::new("mlir-opt-22")
            .args(["in.mlir", pipeline, "--mlir-print-ir-after-all"])
            .args(flags.split_whitespace())
            .current_dir(project.path(""))
            .output();
        project.write("log", output.unwrap().stderr);
        let mut lines = project
            .run(&format!("check in.mlir {dumps} --format json"))
            .exits(1)
            .json();
        lines.retain(|line| line["verdict"] != "proved");
        let failures: Vec<_> = lines
            .iter()
            .map(|line| [&line["function"], &line["pass"]])
            .collect();
        assert_eq!(failures, [["f", "math-expand-ops"]], "{flags}");
    }
}

#[test]
fn a_large_program_gets_the_same_table_as_a_small_one() {
    let functions = "func.func private @inner(%x: i8) -> i8 {
          %c = arith.constant 100 : i8
          %a = arith.addi %x, %c overflow<nsw> : i8
          return %a : i8
        }
        func.func @out_er(%x: i8) -> i8 {
          %a = call @inner(%x) : (i8) -> i8
          %b = call @inner(%a) : (i8) -> i8
          return %b : i8
        }\n";
    let line = "check in.mlir --each-pass --no-blame -- mlir-opt-22 \
        --pass-pipeline=builtin.module(func.func(cse,sccp),inline,func.func(canonicalize))";
    // No folder can be named after the second function, and the third shares that of `@out_er`.
    for name in ["short".into(), "long".repeat(80), "\"out/er\"".into()] {
        let program = format!(
            "{functions}func.func @{name}(%x: i8) {{\n%a = arith.addi %x, %x : i8\nreturn\n}}\n"
        );
        let [small, large] = [0, 1 << 12].map(|lines| {
            let project = Project::new();
            project.write("in.mlir", program.clone() + &"// Padding.\n".repeat(lines));
            project.run(line).exits(1).out
        });
        assert_eq!(small, large);
    }
}
