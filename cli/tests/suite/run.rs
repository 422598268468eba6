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
