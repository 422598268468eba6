//! SCCP, CSE, LICM, the folder and the arith conversions, on programs written for one point each.

use foldcheck_check::{Options, check_pair, pair_by_name};
use foldcheck_dialects::{arith, func};
use foldcheck_ir::{Module, OpDef, Trait};
use foldcheck_semantics::Program;

use super::{
    SEMANTICS, altered, assert_keeps, assert_reads_as, assert_rewrites, drive, find, pipeline,
    read, read_with, run, show,
};

/// The constants among the values that the function returns after SCCP.
fn constants_returned(text: &str) -> Vec<Option<i64>> {
    let module = run("sccp", text);
    module
        .view(find(&module, &func::RETURN))
        .operands()
        .map(|each| each.as_i64())
        .collect()
}

#[test]
fn sccp_knows_nothing_of_a_region_that_an_unknown_op_leaves() {
    let text = r#"func.func @f(%x: i8) -> i8 {
      %one = arith.constant 1 : i8
      %r = scf.execute_region -> i8 {
        "other.leave"(%one) : (i8) -> ()
      }
      return %r : i8
    }"#;
    assert_eq!(constants_returned(text), [None]);
}

#[test]
fn sccp_sees_through_loops_and_branches_that_are_never_taken() {
    let text = "func.func @f(%go: i1, %x: i8) -> (i8, i8) {
      %one = arith.constant 1 : i8
      cf.br ^loop(%one, %one : i8, i8)
    ^loop(%fixed: i8, %count: i8):
      %same = arith.cmpi eq, %fixed, %one : i8
      cf.cond_br %same, ^latch(%fixed : i8), ^latch(%x : i8)
    ^latch(%passed: i8):
      %next = arith.addi %count, %one : i8
      cf.cond_br %go, ^loop(%passed, %next : i8, i8), ^end
    ^end:
      return %fixed, %count : i8, i8
    }";
    assert_eq!(constants_returned(text), [Some(1), None]);
}

#[test]
fn sccp_follows_region_edges_and_lets_an_induction_variable_vary() {
    let text = "func.func @f(%n: i8, %x: i8) -> (i8, i8, i8) {
      %one = arith.constant 1 : i8
      %true = arith.constant true
      %r:2 = scf.for %i = %one to %n step %one iter_args(%a = %one, %b = %one) -> (i8, i8) : i8 {
        %square = arith.muli %a, %a : i8
        scf.yield %square, %i : i8, i8
      }
      %picked = scf.if %true -> i8 { scf.yield %r#0 : i8 } else { scf.yield %x : i8 }
      return %r#0, %r#1, %picked : i8, i8, i8
    }";
    assert_eq!(constants_returned(text), [Some(1), None, Some(1)]);
}

#[test]
fn sccp_revisits_an_op_that_folded_to_a_value_which_is_not_its_operand() {
    // `%back` folds to `%a`, which is 1 on the first trip only. Its operands vary from the start.
    let text = "func.func @f(%go: i1, %x: i8) -> i8 {
      %one = arith.constant 1 : i8
      cf.br ^loop(%one : i8)
    ^loop(%a: i8):
      %sum = arith.addi %a, %x : i8
      %back = arith.subi %sum, %x : i8
      cf.cond_br %go, ^loop(%sum : i8), ^end
    ^end:
      return %back : i8
    }";
    assert_eq!(constants_returned(text), [None]);
}

#[test]
fn sccp_assumes_nothing_of_unknown_ops_and_cycles() {
    let text = r#"func.func @f(%x: i8) -> (i8, i8) {
      %one = arith.constant 1 : i8
      %r = "other.region"(%one) ({
      ^entry(%a: i8):
        %cycle = arith.cmpi eq, %cycle, %cycle : i1
        scf.if %cycle {
          %two = arith.addi %one, %one : i8
          "other.use"(%two, %a) : (i8, i8) -> ()
        }
        "other.yield"(%one) : (i8) -> ()
      }) : (i8) -> i8
      "other.branch"(%one)[^end] : (i8) -> ()
    ^end(%passed: i8):
      return %r, %passed : i8, i8
    }"#;
    assert_eq!(constants_returned(text), [None, None]);
    assert!(show(&run("sccp", text)).contains(r#""other.use"(%c2_i8, %arg1)"#));
}

#[test]
fn cse_merges_what_dominates_and_erases_what_is_unused() {
    let program = |then: &str, after: &str| {
        format!(
            r#"func.func @f(%x: i8, %y: i8, %c: i1) {{
              %sum = arith.addi %x, %y : i8
              %difference = arith.subi %x, %y : i8
              cf.cond_br %c, ^then, ^else
            ^then:
              {then}
              %flagged = arith.addi %x, %y overflow<nsw> : i8
              %reversed = arith.subi %y, %x : i8
              "probe.sink"({after}, %difference, %flagged, %reversed) : (i8, i8, i8, i8) -> ()
              return
            ^else:
              %sibling = arith.subi %y, %x : i8
              "probe.sink"(%sibling, %sum) : (i8, i8) -> ()
              return
            }}"#
        )
    };
    let twins = "%swapped = arith.addi %y, %x : i8\n %dead = arith.muli %x, %x : i8\n %deader = arith.muli %dead, %y : i8";
    assert_rewrites("cse", &program(twins, "%swapped"), &program("", "%sum"));
}

#[test]
fn cse_keeps_calls_and_stays_out_of_ops_that_may_be_isolated() {
    assert_keeps(
        "cse",
        r#"func.func private @next() -> i8
        func.func @f(%c: i1) -> (i8, i8, i8, i8) {
          %a = call @next() : () -> i8
          %b = call @next() : () -> i8
          %one = arith.constant 1 : i8
          "other.region"() ({
            %again = arith.constant 1 : i8
            "other.yield"(%again) : (i8) -> ()
          }) : () -> ()
          scf.if %c {
            %inner = arith.constant 2 : i8
            "probe.sink"(%inner) : (i8) -> ()
          }
          %two = arith.constant 2 : i8
          return %a, %b, %one, %two : i8, i8, i8, i8
        }"#,
    );
}

#[test]
fn cse_merges_reads_only_if_nothing_may_write_between_them() {
    let semantics = altered("func.call", |def| def.traits(&[Trait::OnlyReadsMemory]));
    let text = r#"func.func private @load() -> i8
    func.func @f() -> (i8, i8, i8, i8, i8) {
      %a = call @load() : () -> i8
      %b = call @load() : () -> i8
      "other.store"() : () -> ()
      %c = call @load() : () -> i8
      "probe.graph"() ({
        %next_trip = func.call @load() : () -> i8
        "other.store"(%next_trip) : (i8) -> ()
      }) : () -> ()
      %d = call @load() : () -> i8
      "other.holder"() ({
        "other.store"() : () -> ()
      }) : () -> ()
      %e = call @load() : () -> i8
      return %a, %b, %c, %d, %e : i8, i8, i8, i8, i8
    }"#;
    let mut module = read_with(&semantics, text);
    let root = module.root();
    pipeline("cse")
        .run(&mut foldcheck_ir::Rewriter::new(&mut module), root)
        .unwrap();
    assert_reads_as(
        &module,
        &text
            .replace("%b = call @load() : () -> i8", "")
            .replace("%b", "%a"),
    );
}

#[test]
fn licm_hoists_through_nested_loops_only_what_cannot_go_wrong() {
    let program = |outside: &str, inside: &str| {
        format!(
            r#"func.func private @next() -> i8
            func.func @f(%n: i8, %x: i8, %y: i8, %c: i1) {{
              %one = arith.constant 1 : i8
              {outside}
              scf.for %i = %one to %n step %one : i8 {{
                scf.for %j = %one to %n step %one : i8 {{
                  {inside}
                  %risky = arith.remui %x, %y : i8
                  %varying = arith.addi %j, %picked : i8
                  %event = func.call @next() : () -> i8
                  "probe.sink"(%risky, %varying, %event) : (i8, i8, i8) -> ()
                }}
              }}
              return
            }}"#
        )
    };
    let invariant = "%three = arith.constant 3 : i8
      %safe = arith.divui %x, %three : i8
      %picked = arith.muli %safe, %y : i8";
    assert_rewrites(
        "loop-invariant-code-motion",
        &program("", invariant),
        &program(invariant, ""),
    );
}

#[test]
fn the_folder_applies_no_pattern_and_erases_only_constants() {
    assert_rewrites(
        "fold",
        "func.func @f(%x: i8) -> i8 {
          %one = arith.constant 1 : i8
          %two = arith.addi %one, %one : i8
          %a = arith.addi %two, %x : i8
          %unused = arith.muli %x, %x : i8
          %b = arith.addi %a, %two : i8
          return %b : i8
        }",
        "func.func @f(%x: i8) -> i8 {
          %two = arith.constant 2 : i8
          %a = arith.addi %x, %two : i8
          %unused = arith.muli %x, %x : i8
          %b = arith.addi %a, %two : i8
          return %b : i8
        }",
    );
}

/// Runs `passes` on a function of one op, proves the result, and gives it.
fn prove(passes: &str, operands: &str, op: &str, result: &str) -> Module {
    let text =
        format!("func.func @f({operands}) -> {result} {{\n %r = {op}\n return %r : {result}\n}}");
    let before = read(&text);
    let (mut after, root) = (before.clone(), before.root());
    pipeline(passes)
        .run(&mut foldcheck_ir::Rewriter::new(&mut after), root)
        .unwrap();
    show(&after);
    let programs = [&before, &after].map(|module| Program::new(module, &SEMANTICS));
    let report = check_pair(
        &programs[0],
        &programs[1],
        &pair_by_name(&before, &after)[0],
        &Options::default(),
    );
    assert!(
        report.as_ref().unwrap().verdict.is_proved(),
        "{op}: {report:?}"
    );
    after
}

fn prove_binary(passes: &str, name: &str, ty: &str) -> Module {
    prove(
        passes,
        &format!("%a: {ty}, %b: {ty}"),
        &format!("arith.{name} %a, %b : {ty}"),
        ty,
    )
}

#[test]
fn every_expansion_is_proved() {
    let integers = [
        "ceildivui",
        "ceildivsi",
        "floordivsi",
        "maxsi",
        "minsi",
        "maxui",
        "minui",
    ];
    let floats = [
        "maximumf",
        "minimumf",
        "maxnumf",
        "minnumf",
        "maximumnumf",
        "minimumnumf",
    ];
    for (names, types) in [
        (&integers[..], ["i1", "i2", "i8", "vector<2xi3>"]),
        (&floats, ["f8E5M2", "f8E4M3FNUZ", "f4E2M1FN", "f16"]),
    ] {
        for (name, ty) in names.iter().flat_map(|name| types.map(|ty| (name, ty))) {
            assert!(
                !show(&prove_binary("arith-expand", name, ty)).contains(name),
                "{name}"
            );
        }
    }
}

#[test]
fn every_op_on_halves_is_proved() {
    const SPLITTING: [&OpDef; 6] = [
        &arith::SHRUI,
        &arith::TRUNCI,
        &arith::EXTUI,
        &arith::SHLI,
        &arith::ORI,
        &arith::CONSTANT,
    ];
    for (half, ty, narrow) in [
        (2, "i4", "i1"),
        (4, "i8", "i3"),
        (2, "vector<2xi4>", "vector<2xi2>"),
    ] {
        let passes = &format!("arith-emulate-wide-int{{widest-int-supported={half}}}");
        let both = &format!("%a: {ty}, %b: {ty}, %c: i1");
        let flag = &ty.replace(&format!("i{}", 2 * half), "i1");
        let binary = [
            "addi", "subi", "muli", "andi", "ori", "xori", "shli", "shrui", "shrsi", "maxsi",
            "minui",
        ];
        let predicates = [
            "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
        ];
        let mut outputs = Vec::from(binary.map(|name| prove_binary(passes, name, ty)));
        outputs.extend(predicates.map(|name| {
            prove(
                passes,
                both,
                &format!("arith.cmpi {name}, %a, %b : {ty}"),
                flag,
            )
        }));
        outputs.extend(["extsi", "extui"].map(|name| {
            prove(
                passes,
                &format!("%a: {narrow}"),
                &format!("arith.{name} %a : {narrow} to {ty}"),
                ty,
            )
        }));
        outputs.push(prove(
            passes,
            both,
            &format!("arith.trunci %a : {ty} to {narrow}"),
            narrow,
        ));
        outputs.push(prove(
            passes,
            both,
            &format!("arith.select %c, %a, %b : {ty}"),
            ty,
        ));
        for module in outputs {
            let is_wide = |&op: &_| {
                module
                    .view(op)
                    .operands()
                    .any(|each| each.width() == Some(2 * half))
            };
            let mut wide = module.walk(module.root()).filter(is_wide);
            assert!(
                wide.all(|op| module.is(op, &func::RETURN)
                    || SPLITTING.iter().any(|def| module.is(op, def)))
            );
        }
    }
}

#[test]
fn halves_flow_through_branches_and_private_calls_without_being_joined() {
    let module = run(
        "arith-emulate-wide-int{widest-int-supported=4}",
        "func.func @f(%x: i8, %c: i1) -> i8 {
          %big = arith.constant 0x5A : i8
          cf.cond_br %c, ^end(%x : i8), ^end(%big : i8)
        ^end(%v: i8):
          %r = call @twice(%v) : (i8) -> i8
          %s = arith.xori %r, %v : i8
          return %s : i8
        }
        func.func private @twice(%x: i8) -> i8 {
          %r = arith.addi %x, %x : i8
          return %r : i8
        }
        func.func private @named(%x: i8) -> i8 {
          return %x : i8
        }
        func.func @g(%x: i8) -> i8 attributes {other.helper = @named} {
          %r = call @named(%x) : (i8) -> i8
          return %r : i8
        }",
    );
    let text = show(&module);
    for signature in [
        "@f(%arg0: i8, %arg1: i1) -> i8",
        "@twice(%arg0: i4, %arg1: i4) -> (i4, i4)",
        "@named(%arg0: i8) -> i8",
    ] {
        assert!(text.contains(signature), "{text}");
    }
    // One split for the argument of `@f`, and one join for its result.
    assert_eq!(
        (
            text.matches("arith.shrui").count(),
            text.matches("arith.shli").count()
        ),
        (1, 1),
        "{text}"
    );
}

#[test]
fn a_wide_division_fails_the_pass_and_leaves_the_program_as_it_was() {
    let text = "func.func @f(%x: i64, %y: i64) -> i64 {
      %0 = arith.addi %x, %y : i64
      %1 = arith.divui %0, %y : i64
      return %1 : i64
    }";
    let mut module = read(text);
    let (_, error) = drive(&mut module, |at, root| {
        pipeline("arith-emulate-wide-int").run(at, root)
    })
    .unwrap_err();
    assert!(
        matches!(error, foldcheck_drivers::PassError::Failed { op, .. } if module.is(op, &arith::DIVUI))
    );
    assert_reads_as(&module, text);
}
