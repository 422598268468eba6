//! Runs the file tests in `corpus/refinement`.
//!
//! The line before each `@src` function is `// EXPECT: VERDICT`, then any of: the kind of
//! counterexample, `field=value` for a field of the JSON report, and `"words"` that the report
//! must contain.

use std::fs;
use std::path::Path;
use std::time::Duration;

use foldcheck_check::{
    Engine, Options, Report, check_pair, check_pairs, pair_by_name, pair_src_tgt,
};
use foldcheck_ir::{Context, Module, parse_and_verify};
use foldcheck_semantics::Program;
use serde_json::Value;

fn read(context: &std::sync::Arc<Context>, name: &str, text: &str) -> Module {
    parse_and_verify(context, name, text).unwrap_or_else(|error| panic!("{error}"))
}

fn options(engine: Engine) -> Options {
    Options {
        engine,
        timeout: Duration::from_secs(20),
        ..Options::default()
    }
}

fn meets(report: &Report, expectation: &str) -> bool {
    let json = serde_json::to_value(report).unwrap();
    let (fields, words) = expectation.split_once('"').unwrap_or((expectation, ""));
    let text = |value: &Value| value.to_string().replace(['"', '[', ']'], "");
    let has_field = |(position, field): (usize, &str)| match field.split_once('=') {
        Some((name, value)) => text(&json[name]) == value,
        None => json[["verdict", "kind"][position]] == field,
    };
    fields.split_whitespace().enumerate().all(has_field)
        && json.to_string().contains(words.trim_end_matches('"'))
}

fn run_file(name: &str, engines: &[Engine]) {
    let text = fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../corpus/refinement")
            .join(name),
    )
    .unwrap();
    let expectations: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("// EXPECT: "))
        .collect();
    let semantics = foldcheck_dialects::standard();
    let module = read(&semantics.context(), name, &text);
    let (program, pairs) = (Program::new(&module, &semantics), pair_src_tgt(&module));
    assert!(
        !pairs.is_empty() && pairs.len() == expectations.len(),
        "each pair needs an EXPECT line"
    );

    let mut failures = Vec::new();
    for (pair, expectation) in pairs.iter().zip(expectations) {
        for &engine in engines {
            let report = check_pair(&program, &program, pair, &options(engine)).unwrap();
            if !meets(&report, expectation) {
                failures.push(format!(
                    "{engine:?}: expected {expectation}, got {}",
                    serde_json::to_string(&report).unwrap()
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

const BOTH: &[Engine] = &[Engine::Ladder, Engine::Smt];

#[test]
fn poison() {
    run_file("poison.mlir", BOTH);
}

#[test]
fn open_points() {
    run_file("open-points.mlir", BOTH);
}

#[test]
fn choices() {
    run_file("choices.mlir", &[Engine::Ladder]);
}

#[test]
fn fast_math() {
    run_file("fast-math.mlir", &[Engine::Ladder]);
}

#[test]
fn unchanged() {
    run_file("unchanged.mlir", &[Engine::Ladder]);
}

#[test]
fn events() {
    run_file("events.mlir", BOTH);
}

#[test]
fn op_corners() {
    run_file("op-corners.mlir", &[Engine::Ladder]);
}

#[test]
fn shapes() {
    run_file("shapes.mlir", BOTH);
}

#[test]
fn loops() {
    run_file("loops.mlir", &[Engine::Ladder]);
}

/// Each function's name and verdict, and the caller that it took the verdict from.
fn verdicts(before: &str, after: &str) -> Vec<String> {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let modules = [before, after].map(|text| read(&context, "test", text));
    let [before, after] = modules
        .each_ref()
        .map(|module| Program::new(module, &semantics));
    let reports = check_pairs(
        &before,
        &after,
        &pair_by_name(&modules[0], &modules[1]),
        &options(Engine::Ladder),
        &|| (),
    );
    let line = |report: Report| {
        let through = report.through.map(|caller| format!(" through {caller}"));
        format!(
            "{} {}{}",
            report.function,
            report.verdict.name(),
            through.unwrap_or_default()
        )
    };
    reports
        .into_iter()
        .map(|report| line(report.unwrap()))
        .collect()
}

/// `@helper` doubles its argument or gives 2, and is called on 1 and, if `open`, on anything.
fn with_helper(visibility: &str, body: &str, open: bool) -> String {
    let open_caller =
        "func.func @open(%x: i8) -> i8 { %r = call @helper(%x) : (i8) -> i8 return %r : i8 }";
    format!(
        "func.func {visibility} @helper(%x: i8) -> i8 {{ %r = {body} : i8 return %r : i8 }}
         func.func @one() -> i8 {{ %x = arith.constant 1 : i8 %r = call @helper(%x) : (i8) -> i8 return %r : i8 }}
         {}",
        if open { open_caller } else { "" }
    )
}

fn specialised(visibility: &str, open: bool, extra: &str) -> Vec<String> {
    let [before, after] = ["arith.addi %x, %x", "arith.constant 2"]
        .map(|body| with_helper(visibility, body, open) + extra);
    verdicts(&before, &after)
}

#[test]
fn a_private_function_may_be_specialised_to_its_callers() {
    assert_eq!(
        specialised("private", false, ""),
        ["helper proved through one", "one proved"]
    );
}

#[test]
fn a_private_function_takes_the_worst_verdict_of_its_callers() {
    assert_eq!(
        specialised("private", true, ""),
        ["helper refuted through open", "one proved", "open refuted"]
    );
}

#[test]
fn a_function_that_others_can_reach_is_checked_by_itself() {
    let expected = ["helper refuted", "one proved"];
    assert_eq!(specialised("", false, ""), expected);
    let initialiser =
        r#""toy.global"() ({ ^bb0(%x: i8): %r = func.call @helper(%x) : (i8) -> i8 }) : () -> ()"#;
    assert_eq!(specialised("private", false, initialiser), expected);
    assert_eq!(
        specialised(
            "private",
            false,
            r#""toy.table"() {entries = [@helper]} : () -> ()"#
        ),
        expected
    );
}

#[test]
fn only_an_unused_private_function_may_go() {
    let before = "func.func private @unused() { return } func.func @entry() { return } func.func private @hollowed() { return }";
    let after = "func.func private @hollowed()";
    assert_eq!(
        verdicts(before, after),
        ["unused proved", "entry unsupported", "hollowed unsupported"]
    );
}

#[test]
fn a_changed_interface_is_unsupported() {
    let before = "func.func @f(%x: i8) { return }";
    for after in [
        "func.func @f(%x: i16) { return }",
        "func.func @f(%x: i8 {llvm.noundef}) { return }",
    ] {
        assert_eq!(verdicts(before, after), ["f unsupported"]);
    }
}

const PLAIN: &str = "(%x: i8) -> i8";
const NOUNDEF: &str = "(%x: i8 {llvm.noundef}) -> i8";
const BODY: &str = "{ %r = arith.constant 0 : i8 return %r : i8 }";

/// The verdict on an `@f` that passes `argument` to `@g`, with these attributes on the call.
fn verdict_on_caller(sides: [(&str, &str, &str); 2]) -> String {
    let [before, after] = sides.map(|(callee, argument, attributes)| {
        format!(
            "func.func @f(%x: i8) -> i8 {{
               %zero = arith.constant 0 : i8
               %r = call @g({argument}) {attributes} : (i8) -> i8
               return %r : i8
             }}
             func.func private @g{callee}"
        )
    });
    verdicts(&before, &after).remove(0)
}

#[test]
fn a_callee_may_not_gain_an_attribute() {
    for gained in [
        NOUNDEF,
        "(%x: i8) -> (i8 {llvm.noundef})",
        "(%x: i8 {toy.even}) -> i8",
    ] {
        for (body, when_lost) in [(BODY, "f proved"), ("", "f unsupported")] {
            let [plain, gained] = [PLAIN, gained].map(|signature| [signature, body].concat());
            let [plain, gained] = [&*plain, &*gained].map(|callee| (callee, "%x", ""));
            assert_eq!(verdict_on_caller([plain, gained]), "f unsupported");
            assert_eq!(verdict_on_caller([gained, gained]), "f proved");
            assert_eq!(verdict_on_caller([gained, plain]), when_lost);
        }
    }
}

#[test]
fn a_call_may_not_gain_an_attribute() {
    for attributes in [
        "{arg_attrs = [{llvm.noundef}]}",
        "{res_attrs = [{toy.even}]}",
    ] {
        for callee in [PLAIN, &[PLAIN, BODY].concat()] {
            let (plain, gained) = ((callee, "%x", ""), (callee, "%x", attributes));
            assert_eq!(verdict_on_caller([plain, gained]), "f unknown");
            assert_eq!(verdict_on_caller([gained, gained]), "f proved");
        }
    }
}

#[test]
fn a_promise_that_stays_still_bears_on_the_values_that_pass_it() {
    let ignores = [NOUNDEF, BODY].concat();
    let passes_poison = [(&*ignores, "%zero", ""), (&ignores, "%x", "")];
    assert_eq!(verdict_on_caller(passes_poison), "f unknown");

    // The two differ only where *before* breaks the promise.
    let range = "(%x: i8 {llvm.range = #llvm.constant_range<i8, 0, 1>}) -> i8";
    let [echo, zero] = ["{ return %x : i8 }", BODY].map(|body| [range, body].concat());
    assert_eq!(
        verdict_on_caller([(&echo, "%x", ""), (&zero, "%x", "")]),
        "f unknown"
    );
}

#[test]
fn attributes_count_on_functions_that_are_only_named_or_of_another_dialect() {
    for program in [
        "func.func private @g(i8 {NAME})
         func.func @f() -> ((i8) -> ()) { %g = constant @g : (i8) -> () return %g : (i8) -> () }",
        r#""toy.func"() <{sym_name = "f", function_type = (i8) -> (), arg_attrs = [{NAME}]}> ({
           ^entry(%x: i8): "toy.return"() : () -> () }) : () -> ()"#,
    ] {
        let [plain, gained] = ["", "llvm.noundef"].map(|name| program.replace("NAME", name));
        assert_eq!(verdicts(&plain, &gained), ["f unsupported"]);
        assert_eq!(verdicts(&gained, &gained), ["f proved"]);
    }
}

#[test]
fn functions_in_nested_modules_are_paired_by_their_place() {
    let module = |name: &str, value: u8| {
        format!(
            "module {name} {{ func.func @f() -> i8 {{ %r = arith.constant {value} : i8 return %r : i8 }} }}"
        )
    };
    let before = [module("", 1), module("", 2), module("@inner", 3)].concat();
    let after = [module("@inner", 3), module("", 1), module("", 9)].concat();
    assert_eq!(
        verdicts(&before, &after),
        ["f proved", "f refuted", "inner::f proved"]
    );
}

#[test]
fn a_recursive_callee_must_be_proved_too() {
    let program = |base: u8| {
        format!(
            "func.func @entry(%n: i32) -> i32 {{
               %zero = arith.constant 0 : i32
               %r = call @count(%zero) : (i32) -> i32
               return %r : i32
             }}
             func.func private @count(%n: i32) -> i32 {{
               %one = arith.constant 1 : i32
               %far = arith.constant 1000000 : i32
               %done = arith.cmpi eq, %n, %far : i32
               cf.cond_br %done, ^base, ^step
             ^base:
               %base = arith.constant {base} : i32
               return %base : i32
             ^step:
               %next = arith.addi %n, %one : i32
               %r = call @count(%next) : (i32) -> i32
               return %r : i32
             }}"
        )
    };
    assert_eq!(verdicts(&program(0), &program(0))[0], "entry proved");
    assert_eq!(verdicts(&program(0), &program(1))[0], "entry unknown");
}
