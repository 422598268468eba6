//! Checking a tool's output from a file.

use foldcheck_check::Options;
use foldcheck_ir::{ParseOptions, parse_and_verify};
use foldcheck_tool::harness::{check_saved, collect};

#[test]
fn a_wide_float_that_was_printed_in_full_is_no_false_alarm() {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let function = |body: &str| {
        let text = format!("func.func @f() -> f128 {{ {body} : f128 return %r : f128 }}");
        parse_and_verify(&context, "test", &text).unwrap()
    };
    let before = function(
        "%one = arith.constant 1.0 : f128 %three = arith.constant 3.0 : f128 %r = arith.divf %one, %three",
    );
    for (third, expected) in [
        ("0.333333333333333333333333333333333317", "unknown"),
        ("0.3", "refuted"),
    ] {
        let after = function(&format!("%r = arith.constant {third}"));
        let checked = collect(|sink| {
            check_saved(
                &semantics,
                [&before, &after],
                &ParseOptions::default(),
                &Options::default(),
                sink,
            )
        });
        assert_eq!(checked.unwrap()[0].report.verdict.name(), expected);
    }
}
