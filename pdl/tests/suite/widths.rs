//! Pairs of functions over `!T`, checked at many widths.

use foldcheck_check::Fault;
use foldcheck_dialects::standard;
use foldcheck_ir::Source;
use foldcheck_pdl::{GenericPairs, RuleReport, Widths};

use crate::rules::{assert_proved, assert_reason, assert_refuted, options};

fn check_generic(text: &str, widths: &str) -> Vec<RuleReport> {
    let semantics = standard();
    let pairs = GenericPairs::new(
        &semantics,
        &Source::new("pairs", text),
        &widths.parse().unwrap(),
    )
    .unwrap();
    (0..pairs.count())
        .map(|index| pairs.check(index, &options()).unwrap())
        .collect()
}

#[test]
fn pairs_over_a_type_alias_are_checked_at_each_width() {
    let function = |name, op, literal, ty| {
        format!(
            "func.func @{name}(%x: {ty}) -> {ty} {{\n%c = arith.constant {literal} : {ty}\n%r = {op} %x, %c : {ty}\nreturn %r : {ty}\n}}\n"
        )
    };
    let text = [
        function("src", "arith.muli", 8, "!T"),
        function("tgt", "arith.shli", 3, "!T"),
        function("src_low_byte", "arith.andi", 255, "!T"),
        function("tgt_low_byte", "arith.ori", 0, "!T"),
        function("src_fixed", "arith.addi", 0, "i8"),
        function("tgt_fixed", "arith.subi", 0, "i8"),
        function("tgt_alone", "arith.subi", 0, "!T"),
    ];
    for alias in ["", "!T = i32\n"] {
        let reports = check_generic(&format!("{alias}{}", text.concat()), "1..64");
        let [shift, mask, fixed, alone] = &reports[..] else {
            panic!("there are four pairs")
        };
        assert_proved(shift, "4..64");
        assert_eq!(shift.coverage.left_out.to_string(), "1..3");
        assert_refuted(mask, Fault::Value, 9);
        assert_eq!(mask.coverage.widths.to_string(), "8");
        assert_proved(fixed, "");
        assert_reason(alone, "unsupported", "no @src_alone");
    }
    let broken = Source::new("pairs", function("src", "arith.nonesuch", 0, "!T"));
    let error = GenericPairs::new(&standard(), &broken, &"1..8".parse().unwrap())
        .err()
        .unwrap();
    assert_eq!(error.position().unwrap().line, 3);
}

#[test]
fn widths_are_read_as_they_are_written() {
    for (text, shown) in [
        ("1..64", "1..64"),
        ("8", "8"),
        ("32, 1..3,4,16", "1..4,16,32"),
        ("1..=2", "1..2"),
    ] {
        assert_eq!(text.parse::<Widths>().unwrap().to_string(), shown);
    }
    for text in [
        "",
        "0..8",
        "8..4",
        "1..",
        "i8",
        "1,,2",
        "1..99999999999",
        "-1",
    ] {
        assert!(text.parse::<Widths>().is_err(), "{text}");
    }
}
