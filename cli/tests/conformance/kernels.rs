//! Real passes on the kernels and loops in `corpus/kernels`.

use std::path::Path;

use crate::project::{Project, Run};

fn check(file: &str, flags: &str, passes: &str) -> Run {
    let line = format!("check {file}.mlir --format json {flags} -- mlir-opt-22 {passes}");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/kernels");
    let output = Project::new().command(&line).current_dir(folder).output();
    output.unwrap().into()
}

#[test]
fn what_a_pass_left_alone_needs_no_solver() {
    for (file, passes) in [
        ("float-kernel", "--canonicalize"),
        ("guarded-stores", "--canonicalize"),
        ("inverted-branches", "--canonicalize"),
        ("tensor-overruns-timeout", "--canonicalize"),
        ("sum-loop-to-cf", "--convert-scf-to-cf"),
        ("sum-loop-to-cf", "--scf-for-to-while"),
    ] {
        let run = check(file, "", passes).exits(0);
        assert_ne!(run.json()[0]["method"], "smt", "{file} {passes}");
    }
}

#[test]
fn loops_are_proved_across_forms() {
    for passes in [
        "--lower-affine --convert-scf-to-cf --canonicalize",
        "--scf-for-to-while",
        "--scf-for-loop-range-folding",
        "--scf-for-loop-peeling --canonicalize",
        "--affine-loop-normalize",
        "--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=3}))",
        "--test-scf-uplift-while-to-for",
        "--test-wrap-scf-while-loop-in-zero-trip-check",
    ] {
        check("loops", "--timeout 60s", passes).exits(0);
    }
}

/// Run in full, it would make 1,620,000 accesses.
#[test]
fn a_long_nest_is_proved_in_step() {
    check(
        "nest-exhausts-memory",
        "--timeout 60s",
        "--fold-memref-alias-ops",
    )
    .exits(0);
}

#[test]
fn a_wrong_kernel_on_large_tensors_is_refuted_on_one_element() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../corpus/kernels/tensor-overruns-timeout.mlir");
    let before = std::fs::read_to_string(path).unwrap();
    let project = Project::new();
    project.write("a.mlir", &before);
    project.write("b.mlir", before.replacen("dense<0.5>", "dense<1.5>", 1));
    let run = project
        .run("check a.mlir b.mlir --format json --timeout 60s")
        .exits(1);
    let argument = run.json()[0]["arguments"][0].as_str().unwrap().to_owned();
    assert!(!argument.contains(','), "{argument}");
    project.run(&format!("run a.mlir {argument}")).exits(0);
}

#[test]
fn rewrites_of_structured_ops_are_proved_for_all_sizes() {
    for passes in [
        "",
        "--linalg-fuse-elementwise-ops",
        "--linalg-fold-unit-extent-dims",
        "--linalg-fold-unit-extent-dims=use-rank-reducing-slices",
    ] {
        let passes = format!("--linalg-generalize-named-ops {passes}");
        check("linalg-all-sizes", "--timeout 60s", &passes).exits(0);
    }
}

#[test]
fn restructured_products_are_proved_if_static_and_otherwise_tested() {
    let [tile, vectorize] = ["tile", "vectorize"].map(|script| {
        let library = format!("transform-library-paths={script}.transform.mlir");
        format!("--transform-preload-library={library} --transform-interpreter")
    });
    for (file, passes) in [
        ("linalg-tensors", &*tile),
        ("linalg-tensors", &vectorize),
        ("linalg-buffers", &tile),
        ("linalg-buffers", &vectorize),
        ("linalg-buffers", "--convert-linalg-to-loops"),
        ("linalg-buffers", "--convert-linalg-to-affine-loops"),
        ("linalg-buffers", "--convert-linalg-to-parallel-loops"),
    ] {
        let verdicts = check(file, "--timeout 30s", passes).verdicts();
        assert_eq!(
            verdicts
                .replace("tested", "proved")
                .matches(":proved")
                .count(),
            4,
            "{file} {passes}: {verdicts}"
        );
        assert!(
            verdicts.starts_with("static_matmul:proved static_convolution:proved"),
            "{file} {passes}: {verdicts}"
        );
    }
}

#[test]
fn affine_kernels_are_proved_when_lowered_and_tested_when_tiled() {
    for kernel in ["scaled-product", "jacobi-grid", "lu-elimination"] {
        let file = format!("affine/{kernel}");
        check(&file, "", "--lower-affine").exits(0);
        let flags = "--assume distinct-arguments --allow tested";
        check(&file, flags, "--affine-loop-tile=tile-size=4").exits(0);
    }
}

/// The loop for the remainder starts below the lower bound if the upper bound is lower still.
#[test]
fn unrolling_a_loop_with_a_negative_trip_count_is_refuted() {
    let pass = "--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))";
    let run = check("affine/jacobi-line", "", pass).exits(1);
    assert_eq!(run.json()[0]["kind"], "ub");
}

#[test]
fn the_kinds_of_reduction_are_read_as_each_release_numbers_them() {
    let project = Project::new();
    project.write(
        "product.mlir",
        r#"func.func @f(%m: memref<3xi8>) -> i8 {
  %r = affine.parallel (%i) = (0) to (3) reduce ("muli") -> i8 {
    %v = affine.load %m[%i] : memref<3xi8>
    affine.yield %v : i8
  }
  return %r : i8
}"#,
    );
    for release in [16, 19, 22] {
        for pass in ["--cse", "--lower-affine"] {
            project
                .run(&format!("check product.mlir -- mlir-opt-{release} {pass}"))
                .exits(0);
        }
    }
}
