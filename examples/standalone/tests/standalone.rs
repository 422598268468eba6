use std::process::Command;

use foldcheck_proptests::drivers::Driver;
use foldcheck_proptests::{DialectTest, config};
use proptest::{prop_assert, proptest};

fn dialect_test() -> DialectTest {
    DialectTest::new(standalone::semantics(), "standalone").with_driver(Driver::new(
        "convert-to-arith",
        standalone::to_arith::convert,
    ))
}

#[cfg(not(feature = "planted-bug"))]
#[test]
fn the_dialect_and_its_conversion_are_sound() {
    dialect_test().assert();
}

#[cfg(feature = "planted-bug")]
#[test]
fn the_planted_fold_is_caught() {
    let fault = dialect_test().run().unwrap_err();
    assert_eq!(fault.rule, Some("half-add-one"));
    // The function, a constant, the op, the return and the closing brace.
    assert_eq!(fault.program.lines().count(), 5);
}

/// A property of one's own, on generated programs.
#[test]
fn the_conversion_leaves_no_arithmetic_behind() {
    proptest!(config(100), |(mut program in dialect_test().programs())| {
        let root = program.module.root();
        standalone::to_arith::convert(&mut foldcheck_ir::Rewriter::new(&mut program.module), root)?;
        let text = program.module.to_string();
        prop_assert!(!text.contains("standalone.add") && !text.contains("standalone.half_add"), "{text}");
    });
}

fn opt(pass: &str) -> String {
    let input = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/example.mlir");
    let output = Command::new(env!("CARGO_BIN_EXE_standalone-opt"))
        .args([input, pass, "--check-each"])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_tool_folds_one_result_and_keeps_the_other() {
    let output = opt("--canonicalize");
    assert!(
        output.contains("standalone.half_add") && output.contains("return %0#0, %arg0 : i8, i8"),
        "{output}"
    );
}

#[test]
fn the_tool_has_the_conversion() {
    let output = opt("--convert-standalone-to-arith");
    assert!(
        output.contains("arith.minui") && !output.contains("standalone.add"),
        "{output}"
    );
}
