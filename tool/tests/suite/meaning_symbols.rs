//! The stack blocks, globals and declarations that come with the meaning of an op.

use foldcheck_check::trace::Traces;
use foldcheck_check::{Options, check_pair, pair_src_tgt};
use foldcheck_ir::parse_and_verify;
use foldcheck_semantics::{Program, Semantics};

use crate::meaning_forms::{apply, expect};
use crate::meanings::{SAME, ZERO, lowered_by, verdict_between, with_file};

/// The verdict on two ways of computing `%r` from `%x`, in modules that have `symbols`.
fn verdict(semantics: &Semantics, symbols: &str, before: &str, after: &str) -> &'static str {
    let module =
        |body| format!("!T = i8 func.func @f(%x: !T) -> !T {{ {body} return %r : !T }} {symbols}");
    verdict_between(semantics, [before, after].map(module))
}

#[test]
fn a_stack_block_outlives_the_op_that_gives_it() {
    let file = r#"func.func @"toy.slot"() -> memref<i8> {
      %m = memref.alloca() : memref<i8>
      return %m : memref<i8>
    }"#;
    let script =
        r#"sed 's/"toy.slot"()/"memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}>/'"#;
    let slot = r#"%s = "toy.slot"() : () -> memref<i8> memref.store %x, %s[] : memref<i8>"#;
    let used = format!("{slot} %r = memref.load %s[] : memref<i8>");
    let dead = format!(
        "%m = memref.alloca_scope -> memref<i8> {{ {slot} memref.alloca_scope.return %s : memref<i8> }}
         %r = memref.load %m[] : memref<i8>"
    );
    for semantics in [with_file(file), lowered_by(script)] {
        expect(
            &semantics,
            &[
                ("i8", &used, ZERO, "refuted"),
                ("i8", SAME, &used, "proved"),
                ("i8", SAME, &dead, "refuted"),
            ],
        );
    }
}

const NAMES: &str = r#"
func.func private @outside(i8) -> i8 attributes {toy.kind = #n}
func.func @"toy.call"(%x: i8) -> i8 attributes {matches = {n = #n : i64}} {
  %r = func.call @outside(%x) : (i8) -> i8
  return %r : i8
}
func.func private @number() -> i8 {
  %n = arith.constant #n : i8
  return %n : i8
}
func.func private @helper() -> i8 {
  %n = func.call @number() : () -> i8
  return %n : i8
}
func.func @"toy.direct"(%x: i8) -> i8 attributes {matches = {n = #n : i64}} {
  %r = func.call @helper() : () -> i8
  return %r : i8
}
func.func @"toy.indirect"(%x: i8) -> i8 attributes {matches = {n = #n : i64}} {
  %f = func.constant @helper : () -> i8
  %r = func.call_indirect %f() : () -> i8
  return %r : i8
}
memref.global "private" constant @table : memref<i8> = dense<#n>
func.func @"toy.load"(%x: i8) -> i8 attributes {matches = {n = #n : i64}} {
  %m = memref.get_global @table : memref<i8>
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}
func.func @"toy.read"(%x: i8) -> i8 attributes {matches = {n = #n : i64}} {
  %r = "low.read"() {from = @table} : () -> i8
  return %r : i8
}"#;

#[test]
fn a_name_that_varies_with_the_op_is_not_taken_for_one_thing() {
    let semantics = with_file(NAMES);
    for (name, expected) in [
        ("toy.call", "unsupported: @outside"),
        ("toy.indirect", "unsupported: @helper"),
        ("toy.direct", "refuted"),
        ("toy.load", "refuted"),
        ("toy.read", "unknown"),
    ] {
        let [one, two, noted] =
            ["{n = 1}", "{n = 2}", "{n = 1, other.note}"].map(|own| apply(name, 1, own));
        expect(
            &semantics,
            &[("i8", &one, &two, expected), ("i8", &one, &noted, "proved")],
        );
    }
}

#[test]
fn a_declaration_is_the_programs_only_if_they_agree() {
    let (op, call) = (
        apply("toy.call", 1, "{n = 1}"),
        "%r = func.call @outside(%x) : (i8) -> i8",
    );
    for (symbol, expected) in [
        ("(i8) -> i8 attributes {toy.kind = 1}", "proved"),
        ("(i8) -> i8 attributes {toy.kind = 2}", "unsupported"),
        ("(%x: i8) -> i8 { return %x : i8 }", "unsupported"),
    ] {
        let symbol = format!("func.func private @outside{symbol}");
        assert_eq!(
            verdict(&with_file(NAMES), &symbol, &op, call),
            expected,
            "{symbol}"
        );
    }
}

#[test]
fn each_op_has_its_own_copy_of_a_constant() {
    let both = r#"%a = "toy.load"(%x) {n = 1} : (i8) -> i8  %b = "toy.load"(%x) {n = 2} : (i8) -> i8
                  %r = arith.subi %b, %a : i8"#;
    expect(
        &with_file(NAMES),
        &[
            ("i8", both, "%r = arith.constant 1 : i8", "proved"),
            ("i8", both, ZERO, "refuted"),
        ],
    );
}

#[test]
fn an_op_that_is_lowered_to_a_numbered_declaration_stays_unknown() {
    for (attribute, expected) in [
        ("toy.code = $n", "unknown"),
        ("llvm.code = $n", "unsupported"),
    ] {
        let semantics = lowered_by(&format!(
            r#"input=$(cat); n=$(echo "$input" | sed -n 's/.*{{n = \(.\).*/\1/p')
            if [ -z "$n" ]; then echo "$input"; exit; fi
            echo "func.func private @kernel0(i8) -> i8 attributes {{{attribute}}}"
            echo 'func.func @probe0(%x: i8) -> i8 {{ %r = func.call @kernel0(%x) : (i8) -> i8 return %r : i8 }}'"#
        ));
        let [one, two] = ["{n = 1}", "{n = 2}"].map(|own| apply("toy.kernel", 1, own));
        assert_eq!(verdict(&semantics, "", &one, &two), expected, "{attribute}");
    }
}

const STATE: &str = r#"memref.global "private" @state : memref<i8>"#;
const STORE: &str =
    "%m = memref.get_global @state : memref<i8>  memref.store %x, %m[] : memref<i8>";
const SET: &str = r#""toy.set"(%x) : (i8) -> ()"#;

fn with_state(global: &str) -> Semantics {
    with_file(&format!(
        "{global}\nfunc.func @\"toy.set\"(%x: i8) {{ {STORE} return }}"
    ))
}

#[test]
fn only_a_public_global_is_shared_with_the_program() {
    let [before, after] = [SET, STORE].map(|code| format!("{code} {SAME}"));
    let public = STATE.replace("private", "public");
    for (global, expected) in [(STATE, "unsupported"), (&public, "proved")] {
        assert_eq!(
            verdict(&with_state(global), global, &before, &after),
            expected
        );
    }
}

#[test]
fn a_lost_store_to_a_global_of_the_file_has_a_trace() {
    let semantics = with_state(STATE);
    let text =
        format!("func.func @src(%x: i8) {{ {SET} return }} func.func @tgt(%x: i8) {{ return }}");
    let module = parse_and_verify(&semantics.context(), "test", &text).unwrap();
    let (program, pair) = (Program::new(&module, &semantics), &pair_src_tgt(&module)[0]);
    let report = check_pair(&program, &program, pair, &Options::default()).unwrap();
    let traces = Traces::new(
        report.verdict.counterexample().unwrap(),
        pair,
        &module,
        &module,
    );
    assert!(
        traces.to_string().contains("first difference: @state[0]"),
        "{traces}"
    );
}
