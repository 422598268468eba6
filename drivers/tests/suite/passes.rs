//! CSE of reads, and the arith conversions. `corpus/passes` has the tests that need no Rust.

use foldcheck_check::{Options, check_pair, pair_by_name};
use foldcheck_dialects::{arith, func};
use foldcheck_ir::{Module, OpDef, Trait};
use foldcheck_semantics::Program;

use super::{SEMANTICS, altered, assert_reads_as, drive, pipeline, read, read_with, show};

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
    let integers = "ceildivui ceildivsi floordivsi maxsi minsi maxui minui";
    let floats = "maximumf minimumf maxnumf minnumf maximumnumf minimumnumf";
    for (names, types) in [
        (integers, ["i1", "i2", "i8", "vector<2xi3>"]),
        (floats, ["f8E5M2", "f8E4M3FNUZ", "f4E2M1FN", "f16"]),
    ] {
        for (name, ty) in names.split(' ').flat_map(|name| types.map(|ty| (name, ty))) {
            let expanded = show(&prove_binary("arith-expand", name, ty));
            assert!(!expanded.contains(name), "{expanded}");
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
        let flag = &ty.replace(&format!("i{}", 2 * half), "i1")[..];
        let binary = [
            "addi", "subi", "muli", "andi", "ori", "xori", "shli", "shrui", "shrsi", "maxsi",
            "minui",
        ];
        let predicates = [
            "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
        ];
        let mut outputs = Vec::from(binary.map(|name| prove_binary(passes, name, ty)));
        let mut add =
            |operands: &str, op: String, result| outputs.push(prove(passes, operands, &op, result));
        for name in predicates {
            add(both, format!("arith.cmpi {name}, %a, %b : {ty}"), flag);
        }
        for name in ["extsi", "extui"] {
            let op = format!("arith.{name} %a : {narrow} to {ty}");
            add(&format!("%a: {narrow}"), op, ty);
        }
        add(both, format!("arith.trunci %a : {ty} to {narrow}"), narrow);
        add(both, format!("arith.select %c, %a, %b : {ty}"), ty);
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
