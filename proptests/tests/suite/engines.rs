//! The ladder of cheap methods and the bare solver reach the same verdicts.

use std::cell::Cell;
use std::time::Duration;

use foldcheck_check::{Checker, Engine, Function, Options, Verdict};
use foldcheck_dialects::standard;
use foldcheck_hunt::generate::Profile;
use foldcheck_proptests::{Generated, config, mutated_pairs};
use foldcheck_semantics::{Program, Semantics};
use proptest::prelude::*;

fn verdict(
    semantics: &Semantics,
    before: &Generated,
    after: &Generated,
    engine: Engine,
) -> Verdict {
    let programs = [before, after].map(|side| Program::new(&side.module, semantics));
    let before = Function {
        program: &programs[0],
        op: before.function,
    };
    let after = Function {
        program: &programs[1],
        op: after.function,
    };
    let options = Options {
        engine,
        timeout: Duration::from_millis(200),
        ..Options::default()
    };
    Checker::default()
        .check("f", before, after, &options)
        .unwrap()
        .verdict
}

#[test]
fn the_ladder_and_the_solver_agree_on_mutated_pairs() {
    let semantics = standard();
    let mut profile = Profile::new(&semantics);
    // Narrow types, so that the bare solver decides most pairs, and soon.
    profile.widths.retain(|&(width, _)| width <= 16);
    profile.formats.retain(|(format, _)| format.width() <= 8);
    profile.max_ops = 4;
    let (config, proved, refuted) = (
        ProptestConfig {
            max_shrink_iters: 100,
            ..config(120)
        },
        Cell::new(0),
        Cell::new(0),
    );
    proptest!(config.clone(), |((before, after) in mutated_pairs(&semantics.context(), &profile))| {
        let [ladder, solver] = [Engine::Ladder, Engine::Smt].map(|engine| verdict(&semantics, &before, &after, engine));
        if ![&ladder, &solver].iter().any(|verdict| matches!(verdict, Verdict::Unknown { .. })) {
            prop_assert_eq!(ladder.name(), solver.name(), "{:?} and {:?}", ladder, solver);
            proved.update(|count| count + u32::from(ladder.is_proved()));
            refuted.update(|count| count + u32::from(ladder.is_failure()));
        }
    });
    assert!(
        proved.get().min(refuted.get()) > config.cases / 8,
        "{proved:?} proved and {refuted:?} refuted"
    );
}
