use crate::project::{Project, functions};

const BIG: &str =
    "func.func private @helper(%v: vector<4xi64>, %w: vector<4xi64>) -> vector<4xi64> {
  %0 = arith.muli %v, %w overflow<nsw> : vector<4xi64>
  %1 = arith.subi %0, %w overflow<nsw, nuw> : vector<4xi64>
  return %1 : vector<4xi64>
}
func.func @big(%v: vector<4xi64>, %c: i1, %f: f64) -> (vector<4xi64>, f64) {
  %k = arith.constant dense<[1, 200, 3, 4]> : vector<4xi64>
  %g = arith.mulf %f, %f : f64
  cf.cond_br %c, ^a(%v : vector<4xi64>), ^b
^a(%p: vector<4xi64>):
  %r = scf.if %c -> vector<4xi64> {
    %0 = func.call @helper(%p, %k) : (vector<4xi64>, vector<4xi64>) -> vector<4xi64>
    %1 = arith.xori %0, %k : vector<4xi64>
    scf.yield %1 : vector<4xi64>
  } else {
    scf.yield %k : vector<4xi64>
  }
  return %r, %g : vector<4xi64>, f64
^b:
  return %v, %f : vector<4xi64>, f64
}
";

fn reduce(body: &str) -> String {
    let project = Project::new();
    project.write("p.mlir", functions("addi") + BIG).tool(body);
    project
        .run("reduce p.mlir --tool-timeout 100ms -- sh tool.sh --pass")
        .exits(0)
        .out
}

#[test]
fn a_miscompilation_comes_down_to_one_op() {
    assert_eq!(
        reduce("emit | sed s/arith.subi/arith.addi/"),
        "func.func @big(%arg0: i8, %arg1: i8) -> i8 {\n  %0 = arith.subi %arg0, %arg1 : i8\n  return %0 : i8\n}\n"
    );
}

#[test]
fn a_crash_keeps_what_it_needs_and_does_not_slip_into_another() {
    let reduced = reduce(
        "emit | grep -q 'subi.*nuw' && kill -SEGV $$; has arith.subi && kill -ABRT $$; emit",
    );
    assert!(reduced.contains(" overflow<nuw> : i8"), "{reduced}");
    assert_eq!(reduced.matches("arith.").count(), 1, "{reduced}");
}

#[test]
fn a_hang_is_reduced() {
    let reduced = reduce("has arith.mulf && while :; do :; done; emit");
    assert!(
        reduced.contains("arith.mulf %arg0, %arg0 : f32") && !reduced.contains("vector"),
        "{reduced}"
    );
}

#[test]
fn a_file_that_passes_is_refused() {
    let project = Project::new();
    project
        .write("p.mlir", functions("addi"))
        .run("reduce p.mlir -- cat")
        .refuses("nothing to reduce");
}

#[test]
fn an_affine_map_keeps_only_the_operator_that_matters() {
    let map = "affine_map<(d0) -> ((d0 * 3 + 1) mod 7 + d0 floordiv 2, d0)>";
    let text = format!(
        "func.func @f(%x: index) -> index {{\n%r = affine.max {map}(%x)\nreturn %r : index }}"
    );
    let project = Project::new();
    project
        .write("p.mlir", text)
        .tool("has ' mod ' && kill -SEGV $$; emit");
    let reduced = project
        .run("reduce p.mlir -- sh tool.sh --pass")
        .exits(0)
        .out;
    let results = reduced
        .split(" -> (")
        .nth(1)
        .and_then(|rest| rest.split_once(")>"));
    assert_eq!(results.unwrap().0.split(' ').count(), 3, "{reduced}");
}
