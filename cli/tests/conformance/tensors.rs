//! Real passes on tensors and on complex numbers.

use std::path::Path;

use crate::project::Project;

#[test]
fn folds_fusion_and_bufferization_are_proved_for_all_sizes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/tensors/all-sizes");
    let (project, mut files) = (Project::new(), 0);
    for entry in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let passes = text
            .lines()
            .find_map(|line| line.strip_prefix("// PASSES: "))
            .unwrap();
        project.write("a.mlir", &text);
        let line = format!("check a.mlir --format json --timeout 60s -- mlir-opt-22 {passes}");
        assert_eq!(
            project.run(&line).exits(0).json()[0]["changed"],
            true,
            "{passes}"
        );
        files += 1;
    }
    assert!(files > 0);
}

#[test]
fn complex_arithmetic_agrees_with_its_lowering() {
    let exact = ["add", "sub", "mul", "neg", "conj", "eq", "neq"];
    let estimated = "div abs angle exp expm1 log log1p sqrt rsqrt sign sin cos tan tanh";
    let function = |op: &str| {
        let operands = match op {
            "add" | "sub" | "mul" | "div" | "eq" | "neq" => "%z, %w",
            _ => "%z",
        };
        let (ty, parts) = match op {
            "eq" | "neq" => ("i1", "return %r".to_owned()),
            "abs" | "angle" => ("f32", "return %r".to_owned()),
            _ => (
                "f32, f32",
                "%re = complex.re %r : !C\n%im = complex.im %r : !C\nreturn %re, %im".to_owned(),
            ),
        };
        format!(
            "func.func @{op}(%a: f32, %b: f32, %c: f32, %d: f32) -> ({ty}) {{
               %z = complex.create %a, %b : !C
               %w = complex.create %c, %d : !C
               %r = complex.{op} {operands} : !C
               {parts} : {ty}
             }}\n"
        )
    };
    let ops = Vec::from_iter(exact.into_iter().chain(estimated.split(' ')));
    let project = Project::new();
    let functions: String = ops.iter().map(|op| function(op)).collect();
    project.write("a.mlir", format!("!C = complex<f32>\n{functions}"));
    let run = project.run(
        "check a.mlir --format json --timeout 2s -- mlir-opt-22 --convert-complex-to-standard",
    );
    let reports = run.exits(3).json();
    assert_eq!(reports.len(), ops.len());
    for (op, report) in ops.iter().zip(reports) {
        assert_eq!(
            report["verdict"] == "proved",
            exact.contains(op),
            "{report}"
        );
    }
}
