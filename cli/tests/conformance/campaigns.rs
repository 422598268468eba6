//! `fuzz` against `mlir-opt`, with nothing to go by but the pass.

use crate::project::Project;

#[test]
fn a_pass_for_functions_is_nested_and_refuted() {
    let line =
        "fuzz --dialects affine --programs 500 -- mlir-opt-22 --cse --affine-loop-unroll-jam";
    let run = Project::new().run(line).exits(1);
    let pipeline = "builtin.module(cse,func.func(affine-loop-unroll-jam))";
    assert!(run.err.contains(pipeline), "{}", run.err);
    assert!(run.out.contains("refuted: "), "{}", run.out);
}
