//! The checker's verdicts on mutated pairs, against a second opinion.

use std::cell::Cell;

use foldcheck_check::Engine;
use foldcheck_dialects::standard;
use foldcheck_generate::Profile;
use foldcheck_numbers::Bits;
use foldcheck_proptests::properties::{assert_engines_agree, quick_verdict};
use foldcheck_proptests::targets::narrow_profile;
use foldcheck_proptests::{Generated, config, mutated_pairs};
use foldcheck_semantics::{Assumptions, Concrete, Interpreter, Outcome, Program, Semantics};
use proptest::prelude::*;

fn few_shrinks(cases: u32) -> ProptestConfig {
    ProptestConfig {
        max_shrink_iters: 100,
        ..config(cases)
    }
}

#[test]
fn the_ladder_and_the_solver_agree_on_mutated_pairs() {
    let semantics = standard();
    let (config, proved, refuted) = (few_shrinks(120), Cell::new(0), Cell::new(0));
    proptest!(config.clone(), |((before, after) in mutated_pairs(&semantics.context(), &narrow_profile(&semantics)))| {
        if let Some(verdict) = assert_engines_agree(&semantics, &before, &after) {
            proved.update(|count| count + u32::from(verdict.is_proved()));
            refuted.update(|count| count + u32::from(verdict.is_failure()));
        }
    });
    assert!(
        proved.get().min(refuted.get()) > config.cases / 8,
        "{proved:?} proved and {refuted:?} refuted"
    );
}

/// How a program ends on small arguments and poison that `seed` picks, if it does so soon.
fn outcome(semantics: &Semantics, generated: &Generated, seed: u64) -> Option<Outcome> {
    let program = Program::new(&generated.module, semantics);
    let assumptions = Assumptions::default();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut argument = |&ty| -> Concrete {
        let lanes = program.layout(ty, assumptions).unwrap().lanes();
        lanes
            .map(|lane| {
                (random.u8(..16) > 0).then(|| Bits::from_i64(lane.width(), random.i64(-4..12)))
            })
            .collect()
    };
    let (parameters, _) = generated
        .module
        .function_signature(generated.function)
        .unwrap();
    let arguments: Vec<_> = parameters.iter().map(&mut argument).collect();
    let execution = Interpreter::new(&program, assumptions)
        .with_fuel(2_000)
        .run(generated.function, &arguments);
    execution.ok().map(|execution| execution.outcome)
}

fn is_refined_by(before: &Outcome, after: &Outcome) -> bool {
    let lane_is_refined = |(old, new): (&Option<Bits>, &Option<Bits>)| old.is_none() || old == new;
    match (before, after) {
        (Outcome::Ub { .. }, _) | (Outcome::Aborted { .. }, Outcome::Aborted { .. }) => true,
        (Outcome::Returned(old), Outcome::Returned(new)) => old
            .iter()
            .zip(new)
            .all(|(old, new)| old.lanes().iter().zip(new.lanes()).all(lane_is_refined)),
        _ => false,
    }
}

/// Both engines share the symbolic executor and the induction. The interpreter shares neither.
#[test]
fn proofs_about_branches_and_loops_hold_on_the_interpreter() {
    let semantics = standard();
    let mut profile = Profile::new(&semantics)
        .only_dialects(semantics.registry(), &["arith", "ub", "cf", "scf", "func"]);
    profile.widths.retain(|&(width, _)| width <= 8);
    profile.formats.clear();
    profile.shapes.clear();
    let (config, compared) = (few_shrinks(400), Cell::new(0));
    proptest!(config.clone(), |((before, after) in mutated_pairs(&semantics.context(), &profile))| {
        let runs = if quick_verdict(&semantics, &before, &after, Engine::Ladder).is_proved() { 24 } else { 0 };
        for seed in 0..runs {
            if let (Some(old), Some(new)) = (outcome(&semantics, &before, seed), outcome(&semantics, &after, seed)) {
                prop_assert!(is_refined_by(&old, &new), "proved, but {:?} became {:?}", old, new);
                compared.update(|count| count + u32::from(!matches!(old, Outcome::Ub { .. })));
            }
        }
    });
    assert!(
        compared.get() > config.cases,
        "only {compared:?} defined runs"
    );
}
