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

/// What is left of `text` under a tool that applies a `sed` script.
fn reduce_under_sed(text: &str, script: &str) -> serde_json::Value {
    let project = Project::new();
    project
        .write("p.mlir", text)
        .tool(&format!("emit | sed '{script}'"));
    let run = project.run("reduce p.mlir --format json -- sh tool.sh --pass");
    run.exits(0).json().remove(0)
}

#[test]
fn a_nest_loses_its_loops_sizes_and_buffers() {
    let text = "func.func @f(%a: memref<24x?x12xi32>, %b: memref<24x12xi32>, %n: index) {
      %c = memref.alloc() : memref<24xi32>
      affine.for %i = 0 to 24 {
        affine.for %j = 1 to 11 step 2 {
          affine.for %k = 0 to %n {
            %x = affine.load %a[%i, %k, %j + 1] : memref<24x?x12xi32>
            %y = affine.load %b[23 - %i, %j] : memref<24x12xi32>
            %z = arith.subi %x, %y : i32
            affine.store %z, %b[%i, %j - 1] : memref<24x12xi32>
            affine.store %x, %c[%i] : memref<24xi32>
          }
        }
      }
      return
    }";
    let reduced = reduce_under_sed(text, "/affine.store/d");
    let expected = "func.func @f(%arg0: memref<i8>, %arg1: i8) {\n  affine.store %arg1, %arg0[] : memref<i8>\n  return\n}\n";
    assert_eq!(reduced["program"], expected);
}

#[test]
fn a_structured_op_loses_its_loops_and_operands_shrink() {
    let text = r#"func.func @f(%a: tensor<8x?x16xf32>, %b: tensor<16x8xf32>) -> tensor<16x8xf32> {
      %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k, i)>],
                           iterator_types = ["parallel", "reduction", "parallel"]}
          ins(%a : tensor<8x?x16xf32>) outs(%b : tensor<16x8xf32>) {
      ^bb0(%x: f32, %y: f32):
        %s = arith.addf %x, %y : f32
        linalg.yield %s : f32
      } -> tensor<16x8xf32>
      return %r : tensor<16x8xf32>
    }"#;
    let reduced = reduce_under_sed(text, "/linalg.generic/,/linalg.yield/s/addf/subf/");
    let program = reduced["program"].as_str().unwrap();
    assert!(
        program.contains("iterator_types = []") && !program.contains("xf32"),
        "{program}"
    );
}

/// The addition alone would show poison, and in `i8` the constant would be near the limit.
#[test]
fn a_wrong_value_on_ordinary_inputs_stays_one() {
    let text = "func.func @f(%x: i32) -> i32 {
      %k = arith.constant 100 : i32
      %a = arith.ori %x, %k : i32
      %b = arith.shrui %a, %x : i32
      %r = arith.addi %b, %k : i32
      return %r : i32
    }";
    let script = r"s/constant 100 /constant 101 /; s/\(arith.addi .*\) :/\1 overflow<nsw> :/";
    let reduced = reduce_under_sed(text, script);
    assert_eq!(reduced["kind"], "value");
    assert!(
        reduced["program"].as_str().unwrap().contains("100 : i16"),
        "{reduced}"
    );
}

#[test]
fn an_attribute_that_a_compiler_requires_is_kept() {
    let text = r#"func.func @f(%x: i32) -> i32 {
      %r = "llvm.intr.ctlz"(%x) <{is_zero_poison = false}> : (i32) -> i32
      return %r : i32
    }"#;
    let reduced = reduce_under_sed(text, "s/ctlz/cttz/");
    assert!(
        reduced["program"]
            .as_str()
            .unwrap()
            .contains("is_zero_poison"),
        "{reduced}"
    );
}
