use std::time::Duration;

use foldcheck_check::{Fault, Options, Verdict, check_pair, pair_src_tgt};
use foldcheck_dialects::standard;
use foldcheck_ir::{Release, Source, parse_and_verify};
use foldcheck_pdl::{RuleReport, Rules};
use foldcheck_semantics::Program;

const NATIVES: &str = include_str!("../../../corpus/rules/natives.mlir");

/// Long enough that a busy machine changes no verdict.
pub fn options() -> Options {
    Options {
        timeout: Duration::from_secs(60),
        ..Options::default()
    }
}

fn prove_all(rules: &str, natives: &str, widths: &str) -> Vec<RuleReport> {
    let natives = Source::new("natives", natives);
    let rules = Rules::new(&standard(), &Source::new("rules", rules), Some(&natives)).unwrap();
    let widths = widths.parse().unwrap();
    (0..rules.count())
        .map(|index| rules.prove(index, &widths, &options()).unwrap())
        .collect()
}

/// Spells out a pattern from lines such as `r = arith.addi x c {overflowFlags=f} : t`, which binds
/// the op `%r_op` and its result `%r`. `rewrite` starts the rewrite of the latest op, `with`
/// replaces that, and other lines are PDL. The value `%x` and type `%t` are declared.
fn pattern(lines: &str) -> String {
    let (mut text, mut root, mut is_rewrite) = (String::new(), "", false);
    for line in lines.split(';').map(str::trim) {
        text += &match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["rewrite"] => {
                is_rewrite = true;
                format!("rewrite %{root}_op {{")
            }
            ["with", value] => format!("replace %{root}_op with (%{value} : !pdl.value)"),
            [name, "=", op, ref rest @ ..] if !name.starts_with('%') => {
                root = if is_rewrite { root } else { name };
                operation(name, op, rest, is_rewrite)
            }
            _ => line.to_owned(),
        };
        text += "\n";
    }
    format!("pdl.pattern : benefit(1) {{\n%t = type\n%x = operand : %t\n{text}}} }}")
}

fn operation(name: &str, op: &str, words: &[&str], is_rewrite: bool) -> String {
    let (words, results) = match words {
        [words @ .., ":", ty] => (words, format!("-> (%{ty} : !pdl.type)")),
        _ if is_rewrite => (words, String::new()),
        _ => (words, format!("-> (%{name}_types : !pdl.range<type>)")),
    };
    let (attributes, operands): (Vec<&str>, Vec<&str>) =
        words.iter().partition(|word| word.starts_with('{'));
    let attributes: Vec<_> = attributes
        .iter()
        .map(|word| format!("\"{}", word.trim_matches(['{', '}']).replace('=', "\" = %")))
        .collect();
    let list = format!(
        "(%{} : {})",
        operands.join(", %"),
        vec!["!pdl.value"; operands.len()].join(", ")
    );
    let unless_empty = |text: String, count: usize| if count == 0 { String::new() } else { text };
    let types = unless_empty(
        format!("%{name}_types = types"),
        results.matches("range").count(),
    );
    let list = unless_empty(list, operands.len());
    let attributes = unless_empty(format!("{{{}}}", attributes.join(", ")), attributes.len());
    format!(
        "{types}\n%{name}_op = operation \"{op}\" {list} {attributes} {results}\n%{name} = result 0 of %{name}_op"
    )
}

fn prove_with(lines: &str, natives: &str, widths: &str) -> RuleReport {
    prove_all(&pattern(lines), natives, widths).remove(0)
}

fn prove(lines: &str) -> RuleReport {
    prove_with(lines, NATIVES, "1..8")
}

fn json(rule: &RuleReport) -> String {
    serde_json::to_string(rule).unwrap()
}

#[track_caller]
pub fn assert_proved(rule: &RuleReport, widths: &str) {
    assert!(
        matches!(rule.report.verdict, Verdict::Proved { note: None, .. }),
        "{}",
        json(rule)
    );
    assert_eq!(rule.coverage.widths.to_string(), widths, "{}", json(rule));
}

/// Also checks the program in the witness afresh.
#[track_caller]
pub fn assert_refuted(rule: &RuleReport, kind: Fault, width: u32) {
    assert!(
        matches!(&rule.report.verdict, Verdict::Refuted(found) if found.kind == kind),
        "{}",
        json(rule)
    );
    let witness = rule.witness.as_ref().unwrap();
    assert_eq!(witness.width, Some(width), "{}", json(rule));
    if let Some(text) = witness
        .program
        .as_ref()
        .filter(|text| !text.contains("foldcheck.assume"))
    {
        let semantics = standard();
        let module = parse_and_verify(&semantics.context(), "witness", text).unwrap();
        let program = Program::new(&module, &semantics);
        let again = check_pair(&program, &program, &pair_src_tgt(&module)[0], &options()).unwrap();
        assert_eq!(again.verdict.name(), "refuted", "{text}");
    }
}

#[track_caller]
pub fn assert_reason(rule: &RuleReport, verdict: &str, part: &str) {
    assert_eq!(rule.report.verdict.name(), verdict, "{}", json(rule));
    assert!(
        rule.report.verdict.reason().unwrap().contains(part),
        "{}",
        json(rule)
    );
}

#[test]
fn the_nine_overflow_patterns_are_refuted() {
    let rules = prove_all(
        include_str!("../../../corpus/rules/overflow.mlir"),
        NATIVES,
        "1..64",
    );
    assert_eq!(rules.len(), 9);
    for rule in &rules {
        let witness = rule
            .witness
            .as_ref()
            .unwrap_or_else(|| panic!("{}", json(rule)));
        let width = witness.width.unwrap();
        assert_refuted(rule, Fault::Poison, width);
        assert_eq!(witness.constants.len(), 2);
        assert!(
            width <= 3 && rule.coverage.widths.iter().eq(1..width),
            "{}",
            json(rule)
        );
    }
}

#[test]
fn their_corrected_forms_are_proved() {
    let rules = prove_all(
        include_str!("../../../corpus/rules/overflow-fixed.mlir"),
        NATIVES,
        "1..5",
    );
    assert_eq!(rules.len(), 9);
    rules.iter().for_each(|rule| assert_proved(rule, "1..5"));
}

#[test]
fn flags_that_are_not_pinned_may_be_present() {
    let lines = "%z = attribute = -0.0 : f16; c = arith.constant {value=z}; r = arith.addf x c; rewrite; with x";
    let rule = prove_for(Some(Release::Main), &pattern(lines));
    assert!(
        rule.witness
            .is_some_and(|witness| witness.program.unwrap().contains("downward"))
    );
}

#[test]
fn a_witness_has_a_type_for_each_variable() {
    let wrong = prove(
        "%u = type; a = arith.extsi x; r = arith.extui a : u; rewrite; new = arith.extsi x : u; with new",
    );
    assert_refuted(&wrong, Fault::Value, 3);
    assert_eq!(wrong.witness.unwrap().types, ["i1", "i2", "i3"]);
}

#[test]
fn index_and_floats_are_covered_where_no_integer_would_do() {
    let round_trip = prove("a = arith.index_cast x; r = arith.index_cast a : t; rewrite; with x");
    assert_refuted(&round_trip, Fault::Value, 1);
    assert_eq!(round_trip.witness.unwrap().types, ["index", "i1"]);
    let none = "%n = attribute = #arith.fastmath<none>";
    let negate_twice = prove(&format!(
        "{none}; a = arith.negf x {{fastmath=n}}; r = arith.negf a {{fastmath=n}}; rewrite; with x"
    ));
    assert_proved(&negate_twice, "");
    assert_eq!(
        negate_twice.coverage.other_types,
        ["f16", "bf16", "f32", "f64"]
    );
}

#[test]
fn the_other_matched_ops_stay_and_their_results_count() {
    // A second `maxnumf` may choose the other zero, which a user of the first could tell.
    let natives =
        "%n = attribute = #arith.fastmath<none>; %h = type : f16; %y = operand; %b = operand";
    let again = prove(&format!(
        "{natives}; m = arith.maxnumf x y {{fastmath=n}} : h; r = arith.select b m m; rewrite; new = arith.maxnumf x y; with new"
    ));
    assert_eq!(again.report.verdict.name(), "refuted", "{}", json(&again));
}

#[test]
fn the_root_is_compared_bit_for_bit() {
    let negate = include_str!("../../../corpus/faults/prove-nan-bits/rule.mlir");
    let rule = prove_all(negate, NATIVES, "1..8").remove(0);
    assert_eq!(rule.report.verdict.name(), "refuted", "{}", json(&rule));
    // Negating twice keeps every bit of a NaN, and a product with 1 need not.
    for (ty, one) in [
        ("f16", "1.0"),
        ("f80", "1.0"),
        ("vector<2xbf16>", "dense<1.0>"),
    ] {
        let twice = format!(
            "%w = type : {ty}; %f = attribute = #arith.fastmath<none>; n = arith.negf x {{fastmath=f}} : w; r = arith.negf n {{fastmath=f}} : w; rewrite"
        );
        let product = format!(
            "%a = attribute = {one} : {ty}; c = arith.constant {{value=a}}; new = arith.mulf x c; with new"
        );
        for (rest, expected) in [("with x", "proved"), (&product, "refuted")] {
            let rule = prove(&format!("{twice}; {rest}"));
            assert_eq!(rule.report.verdict.name(), expected, "{}", json(&rule));
        }
    }
}

const POWERS: &str = include_str!("../../../corpus/rules/powers.mlir");

fn constraint(name: &str, argument: &str, kind: &str, is_negated: bool) -> String {
    format!(
        "apply_native_constraint \"{name}\"(%{argument} : !pdl.{kind}) {{isNegated = {is_negated}}}"
    )
}

fn rewrite(result: &str, name: &str, argument: &str, kind: &str) -> String {
    format!(
        "%{result} = apply_native_rewrite \"{name}\"(%{argument} : !pdl.{kind}) : !pdl.attribute"
    )
}

#[test]
fn a_constraint_limits_the_constants() {
    let mask = |guard: &str| {
        let less = rewrite("m", "predecessor", "a", "attribute");
        let lines = format!(
            "%a = attribute; c = arith.constant {{value=a}}; r = arith.remui x c; {guard}; rewrite; {less}; k = arith.constant {{value=m}}; new = arith.andi x k; with new"
        );
        prove_with(&lines, POWERS, "1..8")
    };
    assert_proved(
        &mask(&constraint("isPowerOfTwo", "a", "attribute", false)),
        "1..8",
    );
    for guard in [
        String::new(),
        constraint("isPowerOfTwo", "a", "attribute", true),
    ] {
        let rule = mask(&guard);
        assert_refuted(&rule, Fault::Value, 2);
        assert_eq!(rule.witness.unwrap().constants[0].value, "-1");
    }
    let both = [false, true]
        .map(|is_negated| constraint("isPowerOfTwo", "a", "attribute", is_negated))
        .join(";");
    assert!(matches!(
        mask(&both).report.verdict,
        Verdict::Proved { note: Some(_), .. }
    ));
    assert_reason(
        &mask(&constraint("unheardOf", "a", "attribute", false)),
        "unsupported",
        "`unheardOf` has no meaning",
    );
}

#[test]
fn a_constraint_on_a_value_tells_something_only_when_it_holds() {
    let unsigned = |guard: String| {
        prove_with(
            &format!(
                "%u = type; r = arith.extsi x : u; {guard}; rewrite; new = arith.extui x : u; with new"
            ),
            POWERS,
            "1..6",
        )
    };
    assert_proved(
        &unsigned(constraint("isNonNegative", "x", "value", false)),
        "2..6",
    );
    assert_refuted(
        &unsigned(constraint("isNegative", "x", "value", false)),
        Fault::Value,
        2,
    );
    assert_refuted(
        &unsigned(constraint("isNegative", "x", "value", true)),
        Fault::Value,
        2,
    );
}

#[test]
fn a_faulty_native_function_excuses_nothing() {
    let guarded = |guard: &str| {
        prove_with(
            &format!(
                "%a = attribute; c = arith.constant {{value=a}}; r = arith.andi x c; {guard}; rewrite; with x"
            ),
            POWERS,
            "1",
        )
    };
    let divides = constraint("divides", "a", "attribute", false);
    assert_reason(
        &guarded(&divides),
        "unsupported",
        "@divides has undefined behaviour",
    );
    assert_proved(
        &guarded(&format!(
            "{}; {divides}",
            constraint("isPowerOfTwo", "a", "attribute", false)
        )),
        "1",
    );

    let flags = rewrite("f", "seven", "a", "attribute");
    let lines = format!(
        "%a = attribute; c = arith.constant {{value=a}}; r = arith.addi x c; rewrite; {flags}; new = arith.subi x c {{overflowFlags=f}}; with new"
    );
    assert_reason(
        &prove_with(&lines, POWERS, "1..8"),
        "invalid",
        "no value of `overflowFlags`",
    );
}

#[test]
fn a_width_at_which_a_native_function_is_invalid_is_left_out() {
    let lines = format!(
        "r = arith.ori x x; rewrite; {}; c = arith.constant {{value=a}}; s = arith.addi x c; new = arith.subi s c; with new",
        rewrite("a", "five", "t", "type")
    );
    let rule = prove_with(&lines, POWERS, "1..8");
    assert_proved(&rule, "3..8");
    assert_eq!(rule.coverage.left_out.to_string(), "1..2");
    assert_eq!(
        prove_with(&lines, POWERS, "1..2").report.verdict.name(),
        "unsupported"
    );
}

#[test]
fn an_unknown_op_means_its_function() {
    let expand = |op| {
        format!(
            "%y = operand; %s = attribute; r = toy.add_scaled x y {{scale=s}}; rewrite; c = arith.constant {{value=s}}; p = arith.muli c y; new = {op} x p; with new"
        )
    };
    assert_proved(&prove_with(&expand("arith.addi"), POWERS, "1..8"), "1..8");
    assert_refuted(
        &prove_with(&expand("arith.subi"), POWERS, "1..8"),
        Fault::Value,
        2,
    );
    assert_reason(
        &prove(&expand("arith.addi")),
        "unsupported",
        "`toy.add_scaled` has no meaning",
    );
}

#[test]
fn an_unknown_op_takes_its_attributes_by_name_and_signedness() {
    let fold = |name, scale, factor| {
        let lines = format!(
            "%w = type : i16; %y = operand; %s = attribute = {scale}; r = toy.add_scaled x y {{{name}=s}} : w; rewrite; \
             %k = attribute = {factor} : i16; c = arith.constant {{value=k}}; p = arith.muli y c; new = arith.addi x p; with new"
        );
        prove_with(&lines, POWERS, "16")
    };
    assert_proved(&fold("scale", "200 : ui8", 200), "16");
    assert_refuted(&fold("scale", "200 : ui8", -56), Fault::Value, 16);
    assert_reason(
        &fold("scale", "65535 : i32", -1),
        "unsupported",
        "does not suit",
    );
    assert_reason(&fold("shift", "2 : i16", 2), "unsupported", "`%shift`");
}

#[test]
fn each_pattern_of_the_table_gets_its_verdict() {
    let table = include_str!("patterns.txt").replace("\n    ", " ");
    for row in table
        .lines()
        .filter(|row| !row.is_empty() && !row.starts_with("//"))
    {
        println!("{row}");
        let (lines, expected) = row.split_once(" => ").unwrap();
        let rule = prove(lines);
        match expected.split_once(": ").unwrap() {
            ("proved", widths) => assert_proved(&rule, widths),
            ("poison", width) => assert_refuted(&rule, Fault::Poison, width.parse().unwrap()),
            ("value", width) => assert_refuted(&rule, Fault::Value, width.parse().unwrap()),
            (verdict, reason) => assert_reason(&rule, verdict, reason),
        }
    }
}

/// Rebuilds an op on `f8E5M2` from these operands, with the same fast-math flags and no others.
fn rebuilding(op: &str, before: &str, after: &str) -> String {
    pattern(&format!(
        "%f8 = type : f8E5M2; %a = operand : %f8; %b = operand : %f8;
         %none = attribute = #arith.fastmath<none>; r = {op} {before} {{fastmath=none}};
         rewrite; new = {op} {after} {{fastmath=none}}; with new"
    ))
    .replace("%t = type\n%x = operand : %t\n", "")
}

fn prove_for(release: Option<Release>, rules: &str) -> RuleReport {
    let mut rules = Rules::new(&standard(), &Source::new("rules", rules), None).unwrap();
    if let Some(release) = release {
        rules = rules.for_release(release);
    }
    rules
        .prove(0, &"1..4".parse().unwrap(), &options())
        .unwrap()
}

#[test]
fn every_op_has_the_flags_of_one_release() {
    for rule in [
        rebuilding("arith.addf", "a b", "b a"),
        rebuilding("math.fma", "a b b", "a b b"),
    ] {
        for (release, name, verdict) in [
            (None, "22", "proved"),
            (Some(Release::Main), "main", "refuted"),
        ] {
            let report = prove_for(release, &rule);
            assert_eq!(
                (report.release, report.report.verdict.name()),
                (Some(name), verdict),
                "{}",
                json(&report)
            );
        }
    }
}

#[test]
fn a_file_that_names_what_only_main_has_is_judged_by_main() {
    let commuted = rebuilding("arith.addf", "a b", "b a");
    let with_flag = pattern(
        "%u = type; %n = attribute = unit; r = arith.extui x {nonNeg=n} : u; rewrite; new = arith.extsi x : u; with new",
    );
    for newer in [with_flag, rebuilding("arith.maximumnumf", "a b", "a b")] {
        assert_eq!(prove_for(None, &newer).report.verdict.name(), "proved");
        assert_reason(
            &prove_for(Some(Release::Mlir22), &newer),
            "unsupported",
            "which MLIR 22 does not have",
        );
        let beside = prove_for(None, &format!("{commuted}\n{newer}"));
        assert_eq!(
            (beside.release, beside.report.verdict.name()),
            (Some("main"), "refuted")
        );
    }
}
