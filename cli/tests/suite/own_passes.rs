//! Programs on which `fuzz` once refuted `foldcheck opt`.

use crate::project::{FOLDCHECK, Project};

#[test]
fn effects_and_wide_floats_survive_canonicalization() {
    let project = Project::new();
    project.write(
        "p.mlir",
        r#"func.func @effect(%c: i1, %x: i8, %holds: i1) -> i8 {
             %0 = scf.if %c -> i8 {
               scf.yield %x : i8
             } else {
               cf.assert %holds, "kept"
               scf.yield %x : i8
             }
             return %0 : i8
           }
           func.func @loop(%n: i8, %x: i8, %holds: i1) -> i8 {
             %one = arith.constant 1 : i8
             %0 = scf.for %i = %one to %n step %one iter_args(%same = %x) -> i8 : i8 {
               cf.assert %holds, "kept"
               scf.yield %same : i8
             }
             return %0 : i8
           }
           func.func @wide() -> f80 {
             %0 = arith.constant -1.2 : f80
             return %0 : f80
           }"#,
    );
    let run = project.run(&format!(
        "check p.mlir --format json -- {FOLDCHECK} opt --canonicalize"
    ));
    assert_eq!(
        run.exits(0).verdicts(),
        "effect:proved loop:proved wide:proved"
    );
}
