//! The forms of op that a file of meanings can describe, and its refusal of all others.

use foldcheck_check::{Assumption, Options, check_pair, pair_by_name};
use foldcheck_ir::{Source, parse_and_verify};
use foldcheck_semantics::{Program, Semantics};
use foldcheck_tool::meanings::SemanticsFile;

use crate::meanings::{SAME, ZERO, report, with_file};

const COMB: &str = include_str!("../../../examples/comb/meanings.mlir");
const STABLEHLO: &str = include_str!("../../../examples/stablehlo/meanings.mlir");

/// Each row has the type of `%x` and `%r`, the two bodies, and the start of the verdict or words of
/// its reason.
#[track_caller]
pub fn expect(semantics: &Semantics, rows: &[(&str, &str, &str, &str)]) {
    for &(ty, before, after, expected) in rows {
        let verdict = report(semantics, ty, before, after).verdict;
        let found = format!(
            "{}: {}",
            verdict.name(),
            verdict.reason().unwrap_or_default()
        );
        let (name, words) = expected.split_once(": ").unwrap_or((expected, ""));
        assert!(
            verdict.name() == name && found.contains(words),
            "{ty}: {before} to {after}: {found}"
        );
    }
}

/// `%r` is the op called `name`, with these attributes, on `count` times `%x`.
pub fn apply(name: &str, count: usize, attributes: &str) -> String {
    let [values, types] = ["%x", "!T"].map(|each| vec![each; count].join(", "));
    format!(r#"%r = "{name}"({values}) {attributes} : ({types}) -> !T"#)
}

fn times(factor: i32) -> String {
    format!("%n = arith.constant {factor} : !T %r = arith.muli %x, %n : !T")
}

#[test]
fn a_binary_function_folds_any_number_of_operands() {
    let add = |count, attributes| apply("comb.add", count, attributes);
    let third = |low| {
        format!(
            r#"%z = "hw.constant"() {{value = 5 : i3}} : () -> i3
               %c = "comb.concat"(%z, %x, %z) : (i3, i8, i3) -> i14
               %r = "comb.extract"(%c) {{lowBit = {low} : i32}} : (i14) -> i8"#
        )
    };
    expect(
        &with_file(COMB),
        &[
            ("i8", &add(1, ""), SAME, "proved"),
            ("i8", &add(40, "{twoState}"), &times(40), "proved"),
            ("i8", &add(3, ""), &times(2), "refuted"),
            ("i8", &add(0, ""), ZERO, "unsupported"),
            (
                "index",
                &add(1, ""),
                SAME,
                "unsupported: does not have the type",
            ),
            (
                "i8",
                &add(1, "{saturates}"),
                SAME,
                "unsupported: `saturates`",
            ),
            (
                "i8",
                &add(3, "{saturates}"),
                SAME,
                "unsupported: `saturates`",
            ),
            ("i8", &apply("comb.sub", 3, ""), SAME, "unsupported"),
            ("i8", &third(3), SAME, "proved"),
            ("i8", &third(2), SAME, "refuted"),
        ],
    );
}

#[test]
fn variadic_operands_are_lists_and_follow_segment_sizes() {
    let semantics = with_file(
        r#"func.func @"toy.count"(%x: !T, %plus...: !T, %minus...: !T) -> !T {
             %gain = "toy.sum"(%x, %plus...) : (!T, !plus...) -> !T
             %loss = "toy.sum"(%minus...) : (!minus...) -> !T
             %r = arith.subi %gain, %loss : !T
             return %r : !T
           }
           func.func @"toy.sum"() -> !T { %r = arith.constant 0 : !T  return %r : !T }
           func.func @"toy.sum"(%first: !T, %rest...: !T) -> !T {
             %later = "toy.sum"(%rest...) : (!rest...) -> !T
             %r = arith.addi %first, %later : !T
             return %r : !T
           }"#,
    );
    let count = |sizes| {
        apply(
            "toy.count",
            4,
            &format!("<{{operandSegmentSizes = array<i32: {sizes}>}}>"),
        )
    };
    expect(
        &semantics,
        &[
            ("i8", &apply("toy.sum", 5, ""), &times(5), "proved"),
            ("i8", &count("1, 3, 0"), &times(4), "proved"),
            ("i8", &count("1, 0, 3"), &times(-2), "proved"),
            ("i8", &count("1, 2, 1"), &count("1, 1, 2"), "refuted"),
            ("i8", &count("0, 2, 2"), ZERO, "unsupported"),
            ("i8", &count("1, 3"), ZERO, "unsupported"),
            ("i8", &apply("toy.count", 4, ""), ZERO, "unsupported"),
        ],
    );
}

#[test]
fn overloads_are_chosen_by_type_and_spread_over_elements() {
    let maximum = r#"%c = "stablehlo.constant"() {value = dense<0> : !T} : () -> !T
                     %r = "stablehlo.maximum"(%x, %c) : (!T, !T) -> !T"#;
    let (twice, same) = (
        apply("stablehlo.add", 2, ""),
        apply("stablehlo.convert", 1, ""),
    );
    let through = |ty: &str| {
        format!(
            r#"%y = "stablehlo.convert"(%x) : (!T) -> {ty} %z = arith.trunci %y : {ty} to !T
               %r = "stablehlo.convert"(%z) : (!T) -> !T"#
        )
    };
    let broadcasts = r#"%c = arith.constant dense<0> : tensor<1xi8>
                        %r = "stablehlo.add"(%x, %c) : (!T, tensor<1xi8>) -> !T"#;
    expect(
        &with_file(STABLEHLO),
        &[
            ("tensor<3xui8>", maximum, &same, "proved"),
            ("tensor<3xi8>", maximum, &same, "refuted"),
            ("tensor<3xi1>", &twice, &same, "proved"),
            (
                "vector<2xi8>",
                &twice,
                "%r = arith.addi %x, %x : !T",
                "proved",
            ),
            (
                "tensor<?x2xf32>",
                &twice,
                "%r = arith.addf %x, %x : !T",
                "proved",
            ),
            ("tensor<?xi8>", &twice, &same, "refuted"),
            ("tensor<3xsi8>", &twice, &same, "unsupported: toy.mlir:"),
            ("tensor<*xi8>", &twice, &same, "unsupported"),
            ("tensor<3xi8>", &through("tensor<3xi32>"), &same, "proved"),
            ("tensor<3xi8>", broadcasts, &same, "unsupported"),
        ],
    );
}

#[test]
fn unit_enum_and_dense_attributes_are_arguments() {
    let semantics = with_file(
        r#"func.func @"toy.step"(%x: !T, %down: i1 {foldcheck.default = false},
               %by: !T {foldcheck.cases = ["none", #toy.other<one>, "two"], foldcheck.default = "two"}) -> !T {
             %up = arith.addi %x, %by : !T
             %less = arith.subi %x, %by : !T
             %r = arith.select %down, %less, %up : !T
             return %r : !T
           }
           func.func @"toy.second"(%table: tensor<?x!T>) -> !T {
             %one = arith.constant 1 : index
             %r = tensor.extract %table[%one] : tensor<?x!T>
             return %r : !T
           }"#,
    );
    let step = |attributes| apply("toy.step", 1, attributes);
    let plus = |n: i32| format!("%n = arith.constant {n} : !T %r = arith.addi %x, %n : !T");
    let second = |table| apply("toy.second", 0, &format!("{{table = {table}}}"));
    expect(
        &semantics,
        &[
            ("i8", &step(""), &plus(2), "proved"),
            ("i8", &step("{down}"), &plus(-2), "proved"),
            ("i8", &step("{down}"), &step(""), "refuted"),
            ("i8", &step("{by = #toy<size none>}"), SAME, "proved"),
            ("i8", &step("{by = #toy.size<none>}"), SAME, "proved"),
            ("i8", &step("{by = #toy.other<one>}"), &plus(1), "proved"),
            (
                "i8",
                &step("{by = #toy.size<none, two>}"),
                SAME,
                "unsupported: among the cases",
            ),
            (
                "i8",
                &step("{by = 0}"),
                SAME,
                "unsupported: among the cases",
            ),
            (
                "i8",
                &step("{down = \"no\"}"),
                SAME,
                "unsupported: needs `foldcheck.cases`",
            ),
            (
                "i8",
                &second("dense<[7, 0]> : tensor<2xi8>"),
                ZERO,
                "proved",
            ),
            ("i8", &second("array<i64: 7, 0, 1>"), ZERO, "proved"),
            ("i8", &second("[0, 7]"), ZERO, "refuted"),
            ("i8", &second("[0, 256]"), ZERO, "unsupported: cannot take"),
            (
                "i8",
                &second("dense<0> : tensor<2x2xi8>"),
                ZERO,
                "unsupported: cannot take",
            ),
        ],
    );
}

#[test]
fn a_file_may_be_in_generic_form_or_use_aliases_of_its_variable() {
    let generic = r#""func.func"() <{function_type = (!T) -> !T, sym_name = "toy.id"}> ({
                     ^entry(%a: !T): "func.return"(%a) : (!T) -> () }) : () -> ()"#;
    let aliased = "\u{feff}!T = i8\r\n!V = vector<2x!T> // !U\r\nmodule {\r\n\
                   func.func @\"toy.id\"(%a: !V) -> (!V) { return %a : !V }\r\n}";
    for file in [generic, aliased] {
        expect(
            &with_file(file),
            &[("vector<2xi5>", &apply("toy.id", 1, ""), SAME, "proved")],
        );
    }
}

#[test]
fn a_hardware_module_is_checked_as_a_function_of_its_ports() {
    let semantics = with_file(COMB);
    let circuit = |body: &str| {
        let text = format!(
            r#""hw.module"() ({{ ^entry(%a: i8): {body} "hw.output"(%r) : (i8) -> () }})
               {{module_type = !hw.modty<input a : i8, output r : i8>, sym_name = "m"}} : () -> ()"#
        );
        parse_and_verify(&semantics.context(), "circuit", &text).unwrap()
    };
    let before = circuit(r#"%r = "hw.constant"() {value = 0 : i8} : () -> i8"#);
    for (op, assume, expected) in [
        ("xor", vec![Assumption::NoPoisonArguments], "proved"),
        ("or", vec![Assumption::NoPoisonArguments], "refuted"),
        ("xor", vec![], "refuted"),
    ] {
        let text = circuit(&format!(r#"%r = "comb.{op}"(%a, %a) : (i8, i8) -> i8"#)).to_string();
        let after = parse_and_verify(before.context(), "after", &text).unwrap();
        let [old, new] = [&before, &after].map(|side| Program::new(side, &semantics));
        let options = Options {
            assume,
            ..Options::default()
        };
        let report = check_pair(&old, &new, &pair_by_name(&before, &after)[0], &options);
        assert_eq!(report.unwrap().verdict.name(), expected, "{op}");
    }
}

#[test]
fn a_mistake_in_the_file_is_an_error_at_its_line() {
    let context = foldcheck_dialects::standard().context();
    for (file, old, new, words) in [
        (COMB, "folds_left", "fold_left", "`fold_left` is not one of"),
        (
            COMB,
            "[\"twoState\"]",
            "twoState",
            "needs an array of strings",
        ),
        (COMB, "arith.shrsi", "arith.shrs", "arith.shrs"),
        (COMB, "%wide_high, %amount", "%wide, %amount", "%wide"),
        (
            COMB,
            "constant #low",
            "constant #lowest",
            "`#lowest` is no alias",
        ),
        (
            STABLEHLO,
            "foldcheck.default",
            "foldcheck.defualt",
            "`foldcheck.defualt` is not",
        ),
        (
            STABLEHLO,
            "@unsigned(i#w)",
            "@unsigned(i#w) -> i1",
            "a function that `represents`",
        ),
        (
            STABLEHLO,
            "%true = arith.constant true",
            "%true = \"foldcheck.true\"() : () -> i1",
            "is no op",
        ),
    ] {
        let line = file[..file.find(old).unwrap()].matches('\n').count() + 1;
        let source = Source::new("file", file.replacen(old, new, 1));
        let error = SemanticsFile::new(&context, &source)
            .err()
            .expect(new)
            .to_string();
        assert!(
            error.starts_with(&format!("file:{line}:")) && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_anywhere_gives_no_panic() {
    let context = foldcheck_dialects::standard().context();
    let file = "!Z = !toy.é<#q : i#w>\nfunc.func @\"toy.f\"(%a: !Z {foldcheck.cases = [\"é\"]}, %b...) -> (i#(2 * #w)) \
                attributes {matches = {k = [#n...]}} { \"toy.g\"(%b...) : (!b...) -> () }";
    let refused = file.char_indices().filter(|&(end, _)| {
        SemanticsFile::new(&context, &Source::new("file", &file[..end])).is_err()
    });
    assert!(refused.count() > file.len() / 2);
}

#[test]
fn a_space_counts_in_a_string_and_between_words() {
    let semantics = with_file(
        r#"func.func @"toy.id"(%x: i8) -> i8 attributes {matches = {s = ["a,b", #toy.m<no wrap, #n>]}} {
          return %x : i8
        }"#,
    );
    for (value, expected) in [
        (r#""a,b", #toy.m< no  wrap,1 >"#, "proved"),
        (r#""a, b", #toy.m<no wrap, 1>"#, "unsupported: serves only"),
        (r#""a,b", #toy.m<nowrap, 1>"#, "unsupported: serves only"),
        (r#""a,b", #toy.m<no wr ap, 1>"#, "unsupported: serves only"),
    ] {
        let op = apply("toy.id", 1, &format!("{{s = [{value}]}}"));
        expect(&semantics, &[("i8", &op, SAME, expected)]);
    }
}

#[test]
fn a_property_must_be_accounted_for_whatever_its_name() {
    let semantics = with_file(r#"func.func @"toy.id"(%x: !T) -> !T { return %x : !T }"#);
    let [attribute, property] = ["{x.negate}", "<{x.negate}>"].map(|own| apply("toy.id", 1, own));
    expect(
        &semantics,
        &[
            ("i8", &attribute, SAME, "proved"),
            ("i8", &property, SAME, "unsupported: `x.negate`"),
        ],
    );
}

#[test]
fn an_argument_takes_only_the_numbers_of_its_written_type() {
    let semantics = with_file(
        r#"func.func private @unsigned(i8) attributes {represents = ui8}
        func.func @"toy.signed"(%x: i8, %k: i8) -> i8 { return %k : i8 }
        func.func @"toy.unsigned"(%x: i8, %k: ui8) -> i8 { return %k : i8 }"#,
    );
    for (name, number, expected) in [
        ("toy.signed", "-56 : i8", "proved"),
        ("toy.signed", "200 : ui8", "unsupported: cannot take 200"),
        ("toy.unsigned", "200 : ui8", "proved"),
        ("toy.unsigned", "200 : i64", "proved"),
        ("toy.unsigned", "-56 : i8", "unsupported: cannot take -56"),
    ] {
        let op = apply(name, 1, &format!("{{k = {number}}}"));
        expect(
            &semantics,
            &[("i8", &op, "%r = arith.constant -56 : i8", expected)],
        );
    }
}
