//! Meanings from a file of functions, and from a lowering.

use std::sync::Arc;
use std::time::Duration;

use foldcheck_check::{Options, Report, check_pair, pair_by_name, pair_src_tgt};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Source, parse_and_verify, verify};
use foldcheck_semantics::{Program, Semantics};
use foldcheck_tool::Tool;
use foldcheck_tool::meanings::{LowerWith, SemanticsFile};

const TOY: &str = include_str!("../../../corpus/toy/semantics.mlir");

pub fn file(semantics: &Semantics, text: &str) -> SemanticsFile {
    SemanticsFile::new(&semantics.context(), &Source::new("toy.mlir", text))
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn with_file(text: &str) -> Semantics {
    let mut semantics = foldcheck_dialects::standard();
    semantics.add_definitions(Arc::new(file(&semantics, text)));
    semantics
}

/// Compares two ways of computing `%r` from `%x`, all of type `ty`.
pub fn report(semantics: &Semantics, ty: &str, before: &str, after: &str) -> Report {
    let function =
        |name, body: &str| format!("func.func @{name}(%x: !T) -> !T {{ {body} return %r : !T }}\n");
    let text = format!(
        "!T = {ty}\n{}{}",
        function("src", before),
        function("tgt", after)
    );
    let module = parse_and_verify(&semantics.context(), "test", &text)
        .unwrap_or_else(|error| panic!("{error}"));
    let program = Program::new(&module, semantics);
    check_pair(
        &program,
        &program,
        &pair_src_tgt(&module)[0],
        &Options::default(),
    )
    .unwrap()
}

const AVERAGE: &str = r#"%r = "toy.avg"(%x, %x) : (!T, !T) -> !T"#;
pub const SAME: &str = "%r = arith.ori %x, %x : !T";
pub const ZERO: &str = "%r = arith.constant 0 : !T";

#[test]
fn one_function_serves_every_width() {
    let undefined_alias = TOY.replace("!T = i8", "").replace('\n', "\r\n");
    for semantics in [with_file(TOY), with_file(&undefined_alias)] {
        for ty in ["i2", "i32", "index"] {
            assert_eq!(
                report(&semantics, ty, AVERAGE, SAME).verdict.name(),
                "proved"
            );
            assert_eq!(
                report(&semantics, ty, AVERAGE, ZERO).verdict.name(),
                "refuted"
            );
        }
    }
}

fn clamp(attributes: &str) -> String {
    format!(r#"%r = "toy.clamp"(%x) {attributes} : (!T) -> !T"#)
}

#[test]
fn attributes_are_bound_by_name() {
    let expected = "%high = arith.constant 5 : !T %low = arith.constant -3 : !T
                    %s = arith.minsi %x, %high : !T %r = arith.maxsi %s, %low : !T";
    let reordered = TOY.replace("%high: !T, %low: !T", "%low: !T, %high: !T");
    let in_order = clamp("{low = -3, high = 5}");
    assert!(
        report(&with_file(&reordered), "i8", &in_order, expected)
            .verdict
            .is_proved()
    );
    for attributes in [
        "{low = -3, high = 5, other.note = 1}",
        "<{low = -3 : i8}> {high = 5 : i32}",
    ] {
        assert_eq!(
            report(&with_file(TOY), "i8", &clamp(attributes), expected)
                .verdict
                .name(),
            "proved"
        );
    }
}

#[test]
fn an_op_that_does_not_fit_its_function_is_unsupported() {
    for (attributes, cause) in [
        ("{low = 0}", "takes `%high`, and the op has no such"),
        ("{low = 0, high = 300}", "cannot take 300"),
        ("{low = 0, high = 200 : ui16}", "cannot take 200"),
        ("{low = 0, max = 1}", "no argument `%max`"),
        ("<{low = 0}> {low = 1}", "`low` from the property"),
        (
            "{low = 0, high = 1, resultSegmentSizes = array<i32: 0, 1>}",
            "`resultSegmentSizes = ",
        ),
        ("{low = 0, high = 1, wrap}", "no argument `%wrap`"),
    ] {
        let verdict = report(&with_file(TOY), "i8", &clamp(attributes), SAME).verdict;
        assert_eq!(verdict.name(), "unsupported");
        assert!(verdict.reason().unwrap().contains(cause), "{verdict:?}");
    }
}

fn read_fault(fault: &str, file: &str) -> String {
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/faults");
    std::fs::read_to_string(format!("{corpus}/{fault}/{file}.mlir")).unwrap()
}

/// The verdict on the one function of two files.
pub fn verdict_between(semantics: &Semantics, texts: [String; 2]) -> &'static str {
    let context = semantics.context();
    let sides = texts.map(|text| parse_and_verify(&context, "test", &text).unwrap());
    let [before, after] = sides.each_ref().map(|side| Program::new(side, semantics));
    let pair = &pair_by_name(&sides[0], &sides[1])[0];
    check_pair(&before, &after, pair, &Options::default())
        .unwrap()
        .verdict
        .name()
}

#[test]
fn the_name_and_signedness_of_an_attribute_and_segment_sizes_count() {
    for (fault, after, expected) in [
        ("semantics-unsigned-attribute", "after", "refuted"),
        ("semantics-unsigned-attribute", "after-right", "proved"),
        ("semantics-attribute-name", "after", "unsupported"),
        ("semantics-operand-segments", "after", "unsupported"),
    ] {
        let semantics = with_file(&read_fault(fault, "sem"));
        let texts = ["before", after].map(|file| read_fault(fault, file));
        assert_eq!(verdict_between(&semantics, texts), expected, "{fault}");
    }
}

#[test]
fn a_function_serves_the_segment_sizes_that_it_states() {
    let stated = "-> !T attributes {operandSegmentSizes = array<i32: 1, 0, 1>} {";
    for (file, sizes, expected) in [
        (TOY.to_owned(), "1, 1", "proved"),
        (TOY.to_owned(), "2, 0", "unsupported"),
        (TOY.replacen("-> !T {", stated, 1), "1, 0, 1", "proved"),
        (TOY.replacen("-> !T {", stated, 1), "1, 1, 0", "unsupported"),
    ] {
        let op = AVERAGE.replace(
            " : ",
            &format!(" <{{operandSegmentSizes = array<i32: {sizes}>}}> : "),
        );
        assert_eq!(
            report(&with_file(&file), "i8", &op, SAME).verdict.name(),
            expected,
            "{sizes}"
        );
    }
}

#[test]
fn a_definition_may_use_another_and_its_ub_belongs_to_the_op() {
    let semantics = with_file(&format!(
        r#"{TOY}
        func.func @"toy.ratio"(%a: !T) -> !T {{
          %b = "toy.avg"(%a, %a) : (!T, !T) -> !T
          %r = arith.divui %a, %b : !T
          return %r : !T
        }}"#
    ));
    let (ratio, one) = (
        r#"%r = "toy.ratio"(%x) : (!T) -> !T"#,
        "%r = arith.constant 1 : !T",
    );
    assert_eq!(
        report(&semantics, "i8", ratio, one).verdict.name(),
        "proved"
    );
    let verdict = report(&semantics, "i8", one, ratio).verdict;
    let found = verdict.counterexample().unwrap();
    assert_eq!((found.kind.name(), found.after.trace.len()), ("ub", 0));
}

#[test]
fn an_invalid_function_is_an_error_with_its_line() {
    let source = Source::new(
        "toy.mlir",
        TOY.replace("arith.xori %a, %b", "arith.xori %a, %c"),
    );
    let error = SemanticsFile::new(&foldcheck_dialects::standard().context(), &source)
        .err()
        .unwrap();
    assert!(error.to_string().starts_with("toy.mlir:8:"), "{error}");
}

#[test]
fn the_generator_writes_ops_that_only_the_file_declares() {
    let mut semantics = with_file(TOY);
    file(&semantics, TOY)
        .declare_ops(semantics.registry_mut(), &[])
        .unwrap();
    let profile = Profile::new(&semantics).only_dialects(semantics.registry(), &["toy"]);
    let module = Generator::new(&semantics.context(), &profile).batch(0, 50);
    verify(&module).unwrap();
    assert!(
        module.to_string().matches("\"toy.avg\"").count() > 20,
        "{module}"
    );
}

/// A lowering to `arith.addi` that drops every attribute. `toy.plus` needs none, and `toy.sum`
/// needs a `mode`.
fn with_lowering() -> Semantics {
    lowered_by(
        r#"sed -E 's/"toy.plus"(\([^)]*\))[^:]*:/"arith.addi"\1 :/
                   s/"toy.sum"(\([^)]*\)) .mode[^:]*:/"arith.addi"\1 :/'"#,
    )
}

pub fn lowering(script: &str) -> Arc<LowerWith> {
    let tool = Tool::new(
        "sh",
        vec!["-c".into(), script.into(), "mock".into()],
        Duration::from_secs(20),
    );
    Arc::new(LowerWith::new(tool).unwrap())
}

pub fn lowered_by(script: &str) -> Semantics {
    let mut semantics = foldcheck_dialects::standard();
    semantics.add_definitions(lowering(script));
    semantics
}

#[test]
fn a_lowering_decides_what_does_not_rest_on_an_attribute_it_discards() {
    let semantics = with_lowering();
    let plus = |attributes| format!(r#"%r = "toy.plus"(%x, %x) {attributes} : (!T, !T) -> !T"#);
    let (plain, flagged, doubled) = (plus(""), plus("{nsw}"), "%r = arith.addi %x, %x : !T");
    for (before, after, expected) in [
        (&*plain, doubled, "proved"),
        (&plain, ZERO, "refuted"),
        (&flagged, &flagged, "proved"),
        (&plain, &flagged, "unknown"),
        (doubled, &flagged, "unknown"),
        (&flagged, ZERO, "unknown"),
    ] {
        let report = report(&semantics, "i8", before, after);
        assert_eq!(
            (report.verdict.name(), report.rests_on_lowering),
            (expected, before != after),
            "{before} to {after}"
        );
    }
}

#[test]
fn a_discarded_attribute_stays_with_its_operands_its_users_and_its_path() {
    let semantics = with_lowering();
    for (strict, lax) in [
        (r#""toy.plus"(ARGS) {nsw}"#, r#""toy.plus"(ARGS)"#),
        (
            r#""toy.sum"(ARGS) {mode = "nsw"}"#,
            r#""toy.sum"(ARGS) {mode = "wrap"}"#,
        ),
    ] {
        let apply = |op: &str, args| format!("{} : (!T, !T) -> !T", op.replace("ARGS", args));
        let program = |strict_args, lax_args, result| {
            let (strict, lax) = (apply(strict, strict_args), apply(lax, lax_args));
            format!(
                "%z = arith.constant 0 : !T %s = {strict} %l = {lax} %r = arith.ori {result}, %z : !T"
            )
        };
        let verdict = |before: &str, after: &str| report(&semantics, "i8", before, after).verdict;
        let original = program("%x, %z", "%x, %x", "%l");
        assert!(verdict(&original, &original).is_proved());

        let double = apply(strict, "%x, %x");
        let start = format!(
            "%l = {} %c = arith.trunci %x : !T to i1",
            apply(lax, "%x, %x")
        );
        let choice = |inside: &str| {
            format!(
                "%r = scf.if %c -> !T {{ {inside} scf.yield %s : !T }} else {{ scf.yield %l : !T }}"
            )
        };
        for (before, after) in [
            (original, program("%x, %x", "%x, %z", "%s")),
            (
                program("%x, %x", "%x, %x", "%l"),
                program("%x, %x", "%x, %x", "%s"),
            ),
            (
                format!("{start} {}", choice(&format!("%s = {double}"))),
                format!("{start} %s = {double} {}", choice("")),
            ),
        ] {
            let verdict = verdict(&before, &after);
            let reason = verdict.reason().unwrap_or_default();
            assert_eq!(verdict.name(), "unknown", "{before} to {after}");
            assert!(reason.contains("the lowering discards"), "{reason}");
        }
    }
}

#[test]
fn arithmetic_around_an_op_with_a_discarded_attribute_is_checked() {
    let around = |operand: &str| {
        format!(r#"%y = {operand} : !T %r = "toy.plus"(%y, %x) {{nsw}} : (!T, !T) -> !T"#)
    };
    let (before, after) = (around("arith.subi %x, %x"), around("arith.constant 0"));
    assert!(
        report(&with_lowering(), "i8", &before, &after)
            .verdict
            .is_proved()
    );
}

#[test]
fn an_op_that_the_lowering_leaves_stays_unknown() {
    let report = report(&with_lowering(), "i8", AVERAGE, ZERO);
    assert_eq!(
        (report.verdict.name(), report.rests_on_lowering),
        ("unknown", false)
    );
}

#[test]
fn an_op_whose_lowering_depends_on_a_symbol_stays_unknown() {
    // Each lowering turns `toy.get {n = N}` into the same code, and puts N in something that it names.
    let function = "func.func private @held() -> i8 { %n = arith.constant $n : i8 return %n : i8 }";
    let global = r#"\"low.global\"() {sym_name = \"held\", value = $n} : () -> ()"#;
    let read = r#"\"low.read\"() {from = @held} : () -> i8"#;
    for (held, code, expected) in [
        (global, read, "unknown"),
        (function, read, "unknown"),
        (function, "func.call @held() : () -> i8", "refuted"),
    ] {
        let semantics = lowered_by(&format!(
            r#"input=$(cat); n=$(echo "$input" | sed -n 's/.*{{n = \(.\).*/\1/p')
            if [ -z "$n" ]; then echo "$input"; exit; fi
            echo "{held}"; echo "func.func @probe0() -> i8 {{ %r = {code} return %r : i8 }}""#
        ));
        let [one, two] = [1, 2].map(|n| format!(r#"%r = "toy.get"() {{n = {n}}} : () -> i8"#));
        let function = |body| format!("func.func @f() -> i8 {{ {body} return %r : i8 }}");
        let verdict = verdict_between(&semantics, [function(one), function(two)]);
        assert_eq!(verdict, expected, "{held} and {code}");
    }
}

const SHAPED_AND_NESTED: &str = r#"
func.func @"toy.reverse"(%t: tensor<?x!T>) -> tensor<?x!T> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?x!T>
  %last = arith.subi %n, %c1 : index
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %j = arith.subi %last, %i : index
    %x = tensor.extract %t[%j] : tensor<?x!T>
    tensor.yield %x : !T
  } : tensor<?x!T>
  return %r : tensor<?x!T>
}
func.func @"toy.twice"(%x: !T, %body: (!T) -> !T) -> !T {
  %once = func.call_indirect %body(%x) : (!T) -> !T
  %r = func.call_indirect %body(%once) : (!T) -> !T
  return %r : !T
}"#;

#[test]
fn a_function_on_dynamic_shapes_serves_every_size() {
    let semantics = with_file(SHAPED_AND_NESTED);
    let once = r#"%r = "toy.reverse"(%x) : (!T) -> !T"#;
    let twice = r#"%y = "toy.reverse"(%x) : (!T) -> !T %r = "toy.reverse"(%y) : (!T) -> !T"#;
    for ty in ["tensor<?xi8>", "tensor<5xi16>"] {
        assert_eq!(report(&semantics, ty, twice, SAME).verdict.name(), "proved");
        assert_eq!(report(&semantics, ty, once, SAME).verdict.name(), "refuted");
    }
    let verdict = report(&semantics, "tensor<2x2xi8>", once, SAME).verdict;
    assert_eq!(verdict.name(), "unsupported");
}

/// `toy.twice` on `%x`, with a region in which `code` makes `%b` from `%a`.
fn twice(code: &str) -> String {
    format!(
        r#"%r = "toy.twice"(%x) ({{ ^bb0(%a: !T): {code} "toy.yield"(%b) : (!T) -> () }}) : (!T) -> !T"#
    )
}

fn times(factor: u32) -> String {
    format!("%n = arith.constant {factor} : !T %r = arith.muli %x, %n : !T")
}

#[test]
fn a_function_runs_a_region_by_calling_it() {
    let semantics = with_file(SHAPED_AND_NESTED);
    let adds_outer = twice("%b = arith.addi %a, %x : !T");
    let nested = twice(
        r#"%b = "toy.twice"(%a) ({ ^bb0(%c: !T): %d = arith.addi %c, %x : !T "toy.yield"(%d) : (!T) -> () }) : (!T) -> !T"#,
    );
    for (before, after, expected) in [
        (&adds_outer, times(3), "proved"),
        (&adds_outer, twice("%b = arith.addi %a, %a : !T"), "refuted"),
        (&nested, times(5), "proved"),
        (
            &adds_outer,
            adds_outer.replace("toy.yield", "toy.break"),
            "unsupported",
        ),
        (
            &adds_outer,
            adds_outer.replace("(%b) :", "(%b) {last} :"),
            "unsupported",
        ),
    ] {
        assert_eq!(
            report(&semantics, "i8", before, &after).verdict.name(),
            expected,
            "{after}"
        );
    }
}

#[test]
fn a_region_keeps_its_symbols_and_may_have_a_stated_terminator() {
    let file = SHAPED_AND_NESTED.replace(
        "!T) -> !T {",
        r#"!T) -> !T attributes {terminators = ["toy.next"]} {"#,
    );
    let program = |body: String| {
        format!(
            "!T = i8 func.func @f(%x: !T) -> !T {{ {body} return %r : !T }}
             func.func @double(%x: !T) -> !T {{ {} return %r : !T }}",
            times(2)
        )
    };
    let before = twice("%b = func.call @double(%a) : (!T) -> !T").replace("toy.yield", "toy.next");
    for (factor, expected) in [(4, "proved"), (2, "refuted")] {
        let texts = [before.clone(), times(factor)].map(program);
        assert_eq!(verdict_between(&with_file(&file), texts), expected);
    }
}
