//! Properties of foldcheck itself, which its seeded suites and its fuzz targets share. Each
//! panics where it does not hold.

use std::sync::Arc;
use std::time::Duration;

use foldcheck_check::{Checker, Engine, Function, Options, Verdict};
use foldcheck_ir::{
    Context, Module, ParseOptions, PrintOptions, Source, parse, parse_and_verify, print, verify,
};
use foldcheck_semantics::{Program, Semantics};

use crate::Generated;

/// The module reads back from both of its printed forms. The generic form shows everything, so it
/// is the same only if nothing was lost.
pub fn assert_round_trips(module: &Module) {
    let generic = print(module, &PrintOptions::GENERIC);
    for text in [&module.to_string(), &generic] {
        let again = parse_and_verify(module.context(), "printed", text)
            .unwrap_or_else(|error| panic!("{error:?}\nin\n{text}"));
        assert_eq!(
            print(&again, &PrintOptions::GENERIC),
            generic,
            "read from\n{text}"
        );
    }
}

/// Any bytes are read and round trip, or get an error that names the file. Neither reading them
/// nor showing the error may panic.
pub fn assert_refused_or_round_trips(context: &Arc<Context>, bytes: &[u8]) {
    let source = Source::new("input.mlir", bytes);
    match parse(context, &source, &ParseOptions::default())
        .and_then(|module| verify(&module).map(|()| module))
    {
        Ok(module) => assert_round_trips(&module),
        Err(error) => assert!(
            error.render(false).contains("input.mlir"),
            "{error} has no place in\n{}",
            source.text()
        ),
    }
}

/// The verdict on two generated functions, with a short time limit.
pub fn quick_verdict(
    semantics: &Semantics,
    before: &Generated,
    after: &Generated,
    engine: Engine,
) -> Verdict {
    let programs = [before, after].map(|side| Program::new(&side.module, semantics));
    let source = Function {
        program: &programs[0],
        op: before.function,
    };
    let target = Function {
        program: &programs[1],
        op: after.function,
    };
    let options = Options {
        engine,
        timeout: Duration::from_millis(200),
        ..Options::default()
    };
    let report = Checker::default().check("f", source, target, &options);
    report
        .unwrap_or_else(|error| panic!("{error}{before:?}{after:?}"))
        .verdict
}

/// The ladder and the bare solver do not contradict each other. Gives their verdict, if both
/// reached it.
pub fn assert_engines_agree(
    semantics: &Semantics,
    before: &Generated,
    after: &Generated,
) -> Option<Verdict> {
    let [ladder, solver] =
        [Engine::Ladder, Engine::Smt].map(|engine| quick_verdict(semantics, before, after, engine));
    if ladder.is_open() || solver.is_open() {
        return None;
    }
    // A refutation may be disputed only because the second check ran out of time.
    let outcome = |verdict: &Verdict| (verdict.is_proved(), verdict.counterexample().is_some());
    assert_eq!(
        outcome(&ladder),
        outcome(&solver),
        "{ladder:?} and {solver:?}{before:?}{after:?}"
    );
    Some(ladder)
}
