//! Runs every file in `corpus/refinement` and `corpus/modules`.
//!
//! An expectation is a verdict, then any of: the kind of counterexample, `field=value` for a field
//! of the JSON report, and `"words"` that the report must contain.
//!
//! In `corpus/refinement`, the line before each `@src` function is `// EXPECT: EXPECTATION`. A
//! file may also say `// ALSO WITH: --engine smt`, or `// WITH: little effort` to limit the prover.
//!
//! In `corpus/modules`, the cases are separated by `// -----`. A case has one line
//! `// EXPECT: NAME EXPECTATION` for each report, in order. Its second module either follows a line
//! `// AFTER`, or is the first with each `// CHANGE: OLD => NEW` made.

use std::path::Path;
use std::time::Duration;

use foldcheck_check::{
    Engine, Options, Report, check_pair, check_pairs, pair_by_name, pair_src_tgt,
};
use foldcheck_ir::{SPLIT_MARKER, parse_and_verify};
use foldcheck_semantics::Program;
use serde_json::Value;

datatest_stable::harness! {
    { test = functions, root = "../corpus/refinement", pattern = r"\.mlir$" },
    { test = modules, root = "../corpus/modules", pattern = r"\.mlir$" },
}

fn options(engine: Engine) -> Options {
    Options {
        engine,
        timeout: Duration::from_secs(20),
        ..Options::default()
    }
}

fn directives<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    text.lines()
        .filter_map(|line| line.strip_prefix(prefix))
        .collect()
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

fn functions(path: &Path, text: String) -> datatest_stable::Result<()> {
    let semantics = foldcheck_dialects::standard();
    let module = parse_and_verify(&semantics.context(), &path.to_string_lossy(), &text)?;
    let (program, pairs) = (Program::new(&module, &semantics), pair_src_tgt(&module));
    let expectations = directives(&text, "// EXPECT: ");
    assert!(
        !pairs.is_empty() && pairs.len() == expectations.len(),
        "each pair needs an EXPECT line"
    );
    let solver = text
        .contains("// ALSO WITH: --engine smt")
        .then_some(Engine::Smt);
    let effort = text
        .contains("// WITH: little effort")
        .then_some(Duration::from_millis(100));
    let mut failures = Vec::new();
    for (pair, expectation) in pairs.iter().zip(expectations) {
        for engine in [Engine::Ladder].into_iter().chain(solver) {
            let options = Options {
                effort,
                ..options(engine)
            };
            let report = check_pair(&program, &program, pair, &options)?;
            if !meets(&report, expectation) {
                let report = serde_json::to_string(&report)?;
                failures.push(format!("{engine:?}: expected {expectation}, got {report}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn modules(_: &Path, text: String) -> datatest_stable::Result<()> {
    let mut failures = Vec::new();
    for case in text.split(SPLIT_MARKER) {
        let (before, after) = case.split_once("// AFTER\n").unwrap_or((case, case));
        let lines = after.lines().filter(|line| !line.starts_with("//"));
        let mut after = lines.collect::<Vec<_>>().join("\n");
        for change in directives(case, "// CHANGE: ") {
            let (old, new) = change.split_once(" =>").ok_or("a change needs `=>`")?;
            assert!(after.contains(old), "`{old}` is not in{case}");
            after = after.replace(old, new.trim_start());
        }
        let reports = check_modules(before, &after).map_err(|error| format!("{error} in{case}"))?;
        let expectations = directives(case, "// EXPECT: ");
        let is_met = |(report, line): (&Report, &&str)| {
            let expectation = line.strip_prefix(&format!("{} ", report.function));
            expectation.is_some_and(|expectation| meets(report, expectation))
        };
        assert!(!expectations.is_empty(), "no EXPECT line in{case}");
        if reports.len() != expectations.len() || !reports.iter().zip(&expectations).all(is_met) {
            failures.push(format!("{case}got {}", serde_json::to_string(&reports)?));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn check_modules(before: &str, after: &str) -> datatest_stable::Result<Vec<Report>> {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let before = parse_and_verify(&context, "before", before)?;
    let after = parse_and_verify(&context, "after", after)?;
    let [old, new] = [&before, &after].map(|module| Program::new(module, &semantics));
    let (pairs, options) = (pair_by_name(&before, &after), options(Engine::Ladder));
    let reports = check_pairs(&old, &new, &pairs, &options, &|| ());
    Ok(reports.into_iter().collect::<Result<_, _>>()?)
}
