use crate::project::{Project, Run, function, functions};

#[test]
fn prints_one_result_a_line() {
    let project = Project::new();
    project.write(
        "p.mlir",
        "func.func @f(%v: vector<2xi8>, %f: f32, %b: i1) -> (vector<2xi8>, f32, i1) {
           %sum = arith.addi %v, %v : vector<2xi8>
           %neg = arith.negf %f : f32
           return %sum, %neg, %b : vector<2xi8>, f32, i1
         }",
    );
    assert_eq!(
        project
            .run("run p.mlir -- [100,poison] -inf true")
            .exits(0)
            .out,
        "[-56, poison]\ninf\ntrue\n"
    );
    let json = project
        .run("run p.mlir --format json poison -0.5 false")
        .exits(0)
        .json();
    assert_eq!(
        json[0]["results"],
        serde_json::json!(["[poison, poison]", "0.5", "false"])
    );
}

#[test]
fn undefined_behaviour_is_located() {
    let project = Project::new();
    let run = project
        .write("p.mlir", function("f", "divsi"))
        .run("run p.mlir 1 0")
        .exits(1);
    assert!(run.out.starts_with("ub: p.mlir:2:3: "), "{}", run.out);
}

#[test]
fn the_function_and_its_arguments_are_checked() {
    let project = Project::new();
    project.write("p.mlir", functions("addi subi"));
    assert_eq!(
        project.run("run p.mlir --function @subi -3 4").exits(0).out,
        "-7\n"
    );
    project
        .run("run p.mlir 1 2")
        .refuses("choose one of @addi, @subi");
    project
        .run("run p.mlir -f muli 1 2")
        .refuses("no function `muli`");
    project
        .run("run p.mlir -f addi 1")
        .refuses("takes 2 arguments (%x: i8, %y: i8), not 1");
    project
        .run("run p.mlir -f addi 1 256")
        .refuses("bad value for %y: i8");
}

#[test]
fn an_endless_loop_is_unknown() {
    let project = Project::new();
    project.write("p.mlir", "func.func @f() {\n cf.br ^a\n^a:\n cf.br ^a\n}");
    assert_eq!(
        project.run("run p.mlir --fuel 99").exits(3).out,
        "unknown: still running after 99 ops\n"
    );
}

#[test]
fn an_op_runs_as_it_is_lowered_even_if_that_discards_an_attribute() {
    let project = Project::new();
    let program = r#"func.func @f(%x: i8) -> i8 {
      %r = "toy.plus"(%x, %x) {nsw} : (i8, i8) -> i8
      return %r : i8
    }"#;
    let lowering = r#"sed -E 's/"toy.plus"(\([^)]*\))[^:]*:/"arith.addi"\1 :/'"#;
    project.write("p.mlir", program).write("lower.sh", lowering);
    let mut command = project.command("run p.mlir 3 --lower-with");
    let run = Run::from(command.arg("sh lower.sh").output().unwrap());
    assert_eq!(run.exits(0).out, "6\n");
}

/// Runs `@f` of `p.mlir` on values that have spaces in them.
fn run_on(project: &Project, values: &[&str]) -> Run {
    let mut command = project.command("run p.mlir -f f --");
    command.args(values).output().unwrap().into()
}

const SHIFT: &str = "!m = memref<?xi8, strided<[?], offset: ?>>
func.func @f(%from: !m, %to: !m) {
  %zero = arith.constant 0 : index
  %n = memref.dim %to, %zero : !m
  affine.for %i = 0 to %n {
    %x = affine.load %from[%i] : !m
    affine.store %x, %to[%i] : !m
  }
  return
}";

#[test]
fn buffers_may_be_strided_and_overlap() {
    let project = Project::new();
    project.write("p.mlir", SHIFT);
    for (values, printed) in [
        (["[1, 2, 3]", "[0, 0]"], "%from = [1, 2, 3]\n%to = [1, 2]\n"),
        (
            ["[1, 2, 3] block 0", "[2, 3] block 0 offset 1"],
            "%from = [1, 1, 1]\n%to = [1, 1]\n",
        ),
        (
            ["count(1) sizes [3] strides [2]", "[0] sizes [3]"],
            "%from = [1, 3, 5]\n%to = [1, 3, 5]\n",
        ),
        (
            ["[7] sizes [2] with [1] = poison", "[0, 0]"],
            "%from = [7, poison]\n%to = [7, poison]\n",
        ),
        (["[]", "[]"], "%from = []\n%to = []\n"),
    ] {
        assert_eq!(run_on(&project, &values).exits(0).out, printed);
    }
    let outside = run_on(&project, &["[1]", "[0, 0]"]).exits(1);
    assert!(
        outside
            .out
            .starts_with("ub: p.mlir:6:5: an index is out of bounds")
    );
    let huge = run_on(&project, &["count(1) sizes [1000000000000]", "[0, 0]"]).exits(0);
    assert_eq!(
        huge.out,
        "%from = [1, 2, 3, 4, 5, 6, 7, 8, ...]\n%to = [1, 2]\n"
    );
}

#[test]
fn a_tensor_takes_its_sizes_from_its_text_and_its_type() {
    let project = Project::new();
    project.write(
        "p.mlir",
        "!t = tensor<?x2xi8>\nfunc.func @f(%t: !t) -> !t { return %t : !t }",
    );
    for (value, printed) in [
        ("[[1, 2], [3, 4]]", "[[1, 2], [3, 4]]\n"),
        ("[1, 2, 3, 4]", "[[1, 2], [3, 4]]\n"),
        ("[5]", "[[5, 5]]\n"),
        ("poison", "[[poison, poison]]\n"),
        ("[]", "[] sizes [0, 2]\n"),
        ("[] sizes [0, 2]", "[] sizes [0, 2]\n"),
    ] {
        assert_eq!(run_on(&project, &[value]).exits(0).out, printed);
    }
    for (value, problem) in [
        ("[[1, 2], [3]]", "different lengths"),
        ("[[1, 2, 3], [4, 5, 6]]", "the sizes [2, 3] do not fit"),
        ("[1, 2, 3]", "a list of 2 elements in brackets, found 3"),
        ("[[1, 2]", "brackets do not match"),
        ("[[1, 2]] block 1", "only memrefs and pointers"),
        ("[1] with [0, 2] = 1", "the cell [0, 2] is outside"),
        (
            "[1] sizes [9223372036854775807, 2]",
            "do not fit in `index`",
        ),
        ("count(x)", "or a pattern"),
    ] {
        run_on(&project, &[value]).refuses(problem);
    }
}

#[test]
fn settings_give_globals_and_vscale() {
    let project = Project::new();
    let program = "memref.global @g : memref<2xindex> = dense<[4, 5]>
      func.func @f() -> (index, index) {
        %g = memref.get_global @g : memref<2xindex>
        %x = affine.load %g[1] : memref<2xindex>
        %v = vector.vscale
        vector.print %v : index
        return %x, %v : index, index
      }";
    project.write("p.mlir", program);
    assert_eq!(run_on(&project, &[]).exits(0).out, "printed: 1\n5\n1\n");
    let given = run_on(&project, &["@g=[8, 9]", "vscale=4"]).exits(0);
    assert_eq!(given.out, "printed: 4\n9\n4\n");
    run_on(&project, &["@h=[1]"]).refuses("no mutable global @h");
    run_on(&project, &["vscale=0"]).refuses("bad value for vscale");
}

#[test]
fn a_counterexample_marks_its_cell_and_runs_again() {
    let project = Project::new();
    let wrong = SHIFT.replace("%from[%i]", "%from[%i floordiv 2]");
    project.write("p.mlir", SHIFT).write("q.mlir", wrong);
    let text = project.run("check p.mlir q.mlir").exits(1).out;
    for wanted in [
        "input: %from = [1, 2], %to = [3, 4]",
        "[1, *2*]",
        "[1, *1*]",
        "affine.store %x, %to, %i at q.mlir:7:5",
        "first difference: %to[1] is 2 before and 1 after",
    ] {
        assert!(text.contains(wanted), "{wanted} is not in {text}");
    }
    let report = &project
        .run("check p.mlir q.mlir --format json")
        .exits(1)
        .json()[0];
    let arguments = report["arguments"].as_array().unwrap().iter();
    let arguments = Vec::from_iter(arguments.map(|value| value.as_str().unwrap()));
    for (file, field) in [("p.mlir", "before_memory"), ("q.mlir", "after_memory")] {
        let mut command = project.command(&format!("run {file} --format json --"));
        let run = Run::from(command.args(&arguments).output().unwrap());
        assert_eq!(run.exits(0).json()[0]["memory"], report[field]);
    }
}
