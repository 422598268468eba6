//! What the interpreter does beyond single ops: control flow, calls, choices and limits.

use foldcheck_ir::{Module, Op, parse_and_verify};
use foldcheck_semantics::{
    Assumptions, Concrete, Execution, InterpretError, Interpreter, Outcome, Program,
};

/// Runs the first function with and without a trace, which must agree, and gives its results.
fn run(text: &str, arguments: &[&str]) -> Result<(String, Execution), InterpretError> {
    let semantics = foldcheck_dialects::standard();
    let module: Module = parse_and_verify(&semantics.context(), "test.mlir", text).unwrap();
    let function: Op = module.child_ops(module.root()).next().unwrap();
    let program = Program::new(&module, &semantics);
    let layout = |&ty| program.layout(ty, Assumptions::default()).unwrap();
    let (parameters, results) = module.function_signature(function).unwrap();
    let parse = |(text, ty): (&&str, _)| Concrete::parse(text, layout(ty)).unwrap();
    let arguments: Vec<_> = arguments.iter().zip(parameters).map(parse).collect();

    let mut interpreter = Interpreter::new(&program, Assumptions::default()).with_fuel(100_000);
    let execution = interpreter.run(function, &arguments)?;
    assert_eq!(
        interpreter.run(function, &arguments)?.outcome,
        execution.outcome
    );
    let traced = interpreter.with_trace().run(function, &arguments)?;
    assert_eq!(
        (&traced.outcome, traced.is_one_of_several),
        (&execution.outcome, execution.is_one_of_several)
    );
    let Outcome::Returned(values) = &execution.outcome else {
        panic!("{:?}", execution.outcome);
    };
    let shown = values
        .iter()
        .zip(results)
        .map(|(value, ty)| value.display(layout(ty)));
    Ok((Vec::from_iter(shown).join(" "), execution))
}

#[test]
fn carried_values_move_at_once() {
    for ty in ["i8", "i200"] {
        let text = format!(
            "func.func @f(%n: i8, %x: {ty}, %y: {ty}, %z: {ty}) -> ({ty}, {ty}, {ty}) {{
              %zero = arith.constant 0 : i8
              %one = arith.constant 1 : i8
              %r:3 = scf.for %i = %zero to %n step %one iter_args(%a = %x, %b = %y, %c = %z) -> ({ty}, {ty}, {ty}) : i8 {{
                scf.yield %b, %c, %a : {ty}, {ty}, {ty}
              }}
              return %r#0, %r#1, %r#2 : {ty}, {ty}, {ty}
            }}"
        );
        assert_eq!(
            run(&text, &["4", "1", "poison", "3"]).unwrap().0,
            "poison 3 1"
        );
    }
}

#[test]
fn recursion_keeps_the_values_of_its_callers() {
    for ty in ["i32", "i200"] {
        let text = format!(
            "func.func @fib(%n: {ty}) -> {ty} {{
              %one = arith.constant 1 : {ty}
              %is_small = arith.cmpi sle, %n, %one : {ty}
              cf.cond_br %is_small, ^done(%n : {ty}), ^more
            ^more:
              %a = arith.subi %n, %one : {ty}
              %b = arith.subi %a, %one : {ty}
              %x = call @fib(%a) : ({ty}) -> {ty}
              %y = call @fib(%b) : ({ty}) -> {ty}
              %sum = arith.addi %x, %y : {ty}
              cf.br ^done(%sum : {ty})
            ^done(%r: {ty}):
              return %r : {ty}
            }}"
        );
        assert_eq!(run(&text, &["12"]).unwrap().0, "144");
        assert_eq!(
            run(&text, &["40"]).unwrap_err(),
            InterpretError::OutOfFuel(100_000)
        );
    }
}

#[test]
fn an_unknown_op_matters_only_where_it_runs() {
    let text = r#"func.func @f(%c: i1) -> i1 {
      scf.if %c { "some.op"() : () -> () }
      return %c : i1
    }"#;
    assert_eq!(run(text, &["false"]).unwrap().0, "false");
    assert_eq!(
        run(text, &["true"]).unwrap_err().to_string(),
        "some.op has no known meaning"
    );
}

#[test]
fn a_choice_counts_only_where_it_reaches_the_outcome() {
    let quotient = "%q = arith.divf %x, %y : f32";
    let cases = [
        ("%r = arith.addf %q, %q : f32", ["1.0", "2.0"], false),
        ("%r = arith.addf %q, %q : f32", ["0.0", "0.0"], true),
        ("%r = arith.maxnumf %q, %y : f32", ["inf", "inf"], false),
        ("%r = math.copysign %y, %q : f32", ["inf", "inf"], true),
        ("%r = math.absf %q : f32", ["0.0", "0.0"], false),
        (
            "%r = arith.addf %q, %y fastmath<nsz> : f32",
            ["0.0", "1.0"],
            false,
        ),
        (
            "%r = arith.mulf %q, %y fastmath<nsz> : f32",
            ["0.0", "1.0"],
            true,
        ),
        (
            "%r = arith.addf %q, %y fastmath<reassoc> : f32",
            ["1.0", "1.0"],
            true,
        ),
    ];
    for (body, arguments, may_vary) in cases {
        let text = format!(
            "func.func @f(%x: f32, %y: f32) -> f32 {{ {quotient} {body} return %r : f32 }}"
        );
        let (_, execution) = run(&text, &arguments).unwrap();
        assert_eq!(
            execution.is_one_of_several, may_vary,
            "{body} on {arguments:?}"
        );
    }
}

#[test]
fn a_branch_on_a_choice_leaves_everything_open() {
    let text = "func.func @f(%x: f32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %root = math.sqrt %x : f32
      %bits = arith.bitcast %root : f32 to i32
      %is_negative = arith.cmpi slt, %bits, %zero : i32
      %r = scf.if %is_negative -> i32 { scf.yield %one : i32 } else { scf.yield %zero : i32 }
      return %r : i32
    }";
    assert!(run(text, &["-1.0"]).unwrap().1.variation.path);
    assert!(!run(text, &["1.0"]).unwrap().1.is_one_of_several);
}

#[test]
fn what_leaves_a_loop_is_computed_anew_each_time_that_the_loop_starts() {
    let text = "func.func @f(%m: memref<3x4xi32>, %x: index) -> index {
      %r = affine.for %i = 0 to 3 iter_args(%outer = %x) -> index {
        %s = affine.for %j = 0 to 4 iter_args(%inner = %outer) -> index {
          %scaled = arith.muli %outer, %i : index
          %cell = affine.load %m[2 - %i, %j] : memref<3x4xi32>
          %wide = arith.index_cast %cell : i32 to index
          %term = arith.addi %scaled, %wide : index
          %sum = arith.addi %inner, %term : index
          affine.yield %sum : index
        }
        affine.yield %s : index
      }
      return %r : index
    }";
    let rows = [42, 26, 10].into_iter().zip(0..);
    let wanted = rows.fold(1, |outer, (row, i)| outer + 4 * outer * i + row);
    assert_eq!(
        run(text, &["count(1) sizes [3, 4]", "1"]).unwrap().0,
        wanted.to_string()
    );
}

#[test]
fn a_choice_is_followed_through_memory() {
    let text = "func.func @f(%x: f32) -> f32 {
      %m = memref.alloca() : memref<f32>
      %q = arith.divf %x, %x : f32
      memref.store %q, %m[] : memref<f32>
      %r = memref.load %m[] : memref<f32>
      return %r : f32
    }";
    assert!(run(text, &["0.0"]).unwrap().1.is_one_of_several);
    assert!(!run(text, &["2.0"]).unwrap().1.is_one_of_several);
}

#[test]
fn tensors_that_are_still_named_outlive_those_that_a_loop_drops() {
    let text = "func.func @f(%t: tensor<2xindex>) -> (tensor<2xindex>, tensor<2xindex>) {
      %zero = arith.constant 0 : index
      %kept = arith.addi %t, %t : tensor<2xindex>
      %r = affine.for %i = 0 to 3000 iter_args(%u = %t) -> tensor<2xindex> {
        %v = tensor.insert %i into %u[%zero] : tensor<2xindex>
        affine.yield %v : tensor<2xindex>
      }
      return %kept, %r : tensor<2xindex>, tensor<2xindex>
    }";
    assert_eq!(run(text, &["[1, 2]"]).unwrap().0, "[2, 4] [2999, 2]");
}
