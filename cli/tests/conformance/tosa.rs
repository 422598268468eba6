//! TOSA, with its meaning taken from its lowering to linalg.

use crate::project::Project;

const FOLDS: &str = include_str!("../../../corpus/tosa/folds.mlir");
const LOWERING: &str = "--lower-with=mlir-opt-22 --pass-pipeline=builtin.module(func.func(\
    tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor))";

/// The verdicts on the functions of [`FOLDS`], for a check with these arguments.
fn verdicts(project: &Project, line: &str) -> Vec<String> {
    let (files, tool) = line.split_once(" --").unwrap_or((line, ""));
    let mut command = project.command(&format!("check {files} --format json --timeout 60s"));
    command
        .arg(LOWERING)
        .args(format!("--{tool}").split(' ').filter(|_| !tool.is_empty()));
    let run = crate::project::Run::from(command.output().unwrap());
    let reports = run.json();
    reports
        .iter()
        .map(|report| report["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn folds_are_checked_on_dynamic_shapes_constant_operands_and_regions() {
    let project = Project::new();
    project.write("a.mlir", FOLDS);
    let found = verdicts(&project, "a.mlir -- mlir-opt-22 --canonicalize");
    assert_eq!(found, ["proved", "proved", "refuted", "proved", "proved"]);
}

#[test]
fn a_change_to_a_constant_operand_or_inside_a_region_is_refuted() {
    let slice = |start| {
        format!(
            "func.func @slice(%x: tensor<4xi32>) -> tensor<2xi32> {{
               %start = tosa.const_shape {{values = dense<{start}> : tensor<1xindex>}} : () -> !tosa.shape<1>
               %size = tosa.const_shape {{values = dense<2> : tensor<1xindex>}} : () -> !tosa.shape<1>
               %r = tosa.slice %x, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
               return %r : tensor<2xi32>
             }}"
        )
    };
    let project = Project::new();
    let after = FOLDS.replace("tosa.abs", "tosa.bitwise_not") + &slice(2);
    for (name, text) in [("a", FOLDS.to_owned() + &slice(1)), ("b", after)] {
        project.write(name, text);
        let mut generic = std::process::Command::new("mlir-opt-22");
        generic.args([
            name,
            "--mlir-print-op-generic",
            "-o",
            &format!("{name}.mlir"),
        ]);
        assert!(
            generic
                .current_dir(project.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    let found = verdicts(&project, "a.mlir b.mlir");
    assert_eq!(
        found,
        ["proved", "proved", "proved", "refuted", "proved", "refuted"]
    );
}
