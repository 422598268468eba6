//! The checker's verdicts on mutated pairs, against a second opinion.

use std::cell::Cell;

use foldcheck_check::Engine;
use foldcheck_dialects::standard;
use foldcheck_generate::Profile;
use foldcheck_numbers::Bits;
use foldcheck_proptests::properties::{assert_engines_agree, quick_verdict};
use foldcheck_proptests::targets::narrow_profile;
use foldcheck_proptests::{Generated, config, mutated_pairs};
use foldcheck_semantics::{
    Assumptions, Concrete, Element, Execution, Interpreter, Outcome, Program, Referent, Semantics,
    Stored, ValueType,
};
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

/// A small number, and for a float as often any bits or a corner such as -0.0 or a NaN.
fn sample(element: Element, random: &mut fastrand::Rng) -> Bits {
    let (width, small) = (element.width(), random.i64(-4..12));
    let Element::Float(format) = element else {
        return Bits::from_i64(width, small);
    };
    let corners = [0.0, -0.0, 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    match random.u8(..4) {
        0 => Bits::from_i64(width, random.i64(..)),
        1 => {
            format
                .convert_from_f64(corners[random.usize(..corners.len())])
                .bits
        }
        _ => format.convert_from_f64(small as f64).bits,
    }
}

/// How a program runs on the arguments that `seed` picks, if it ends soon and all its ops are exact.
fn execution(semantics: &Semantics, generated: &Generated, seed: u64) -> Option<Execution> {
    let program = Program::new(&generated.module, semantics);
    let assumptions = Assumptions::default();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut argument = |&ty| -> Concrete {
        let ty = ValueType::of(&program, ty, assumptions).unwrap();
        if ty.kind().is_some() {
            return Concrete::parse(&format!("random(-4, 11, {})", random.u8(..)), ty).unwrap();
        }
        let lanes = ty.layout.lanes();
        lanes
            .map(|lane| (random.u8(..16) > 0).then(|| sample(lane, &mut random)))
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
    let is_exact = |run: &Execution| !run.variation.is_approximate && !run.variation.is_estimated;
    execution.ok().filter(is_exact)
}

/// The elements of the tensors among some values.
fn elements(values: &[Concrete]) -> Vec<Stored> {
    let cells = |tensor: &Referent| {
        Vec::from_iter(
            tensor
                .grid
                .iter()
                .flat_map(|grid| grid.indices())
                .map(|index| tensor.cell(&index).unwrap()),
        )
    };
    values
        .iter()
        .flat_map(Concrete::referents)
        .flat_map(cells)
        .collect()
}

/// Whether `after` agrees with `before` on all that no choice of *before* could have changed.
fn is_refined_by(before: &Execution, after: &Execution) -> bool {
    let lanes = |values: &[Concrete]| -> Vec<Option<Bits>> {
        values.iter().flat_map(Concrete::lanes).cloned().collect()
    };
    let lane_is_refined = |lanes| match lanes {
        ((None, _), _) | (_, None) => true,
        ((Some(_), None), _) => false,
        ((Some::<Bits>(old), Some::<Bits>(new)), Some::<Bits>(open)) => {
            old.or(&open) == new.or(&open)
        }
    };
    match (&before.outcome, &after.outcome) {
        _ if before.variation.path => true,
        (Outcome::Ub { .. }, _) | (Outcome::Aborted { .. }, Outcome::Aborted { .. }) => true,
        (Outcome::Returned(old), Outcome::Returned(new)) => {
            let mut cells = elements(old).into_iter().zip(elements(new));
            let are_cells_refined = cells.all(|(old, new)| {
                let open = (!old.is_poison_open).then(|| old.open.clone());
                lane_is_refined(((old.value(), new.value()), open))
            });
            // The lanes of a tensor only name its elements.
            let plain = |values: &[Concrete]| {
                let values = values
                    .iter()
                    .zip(old)
                    .filter(|(_, old)| old.referents().is_empty());
                lanes(&Vec::from_iter(values.map(|(value, _)| value.clone())))
            };
            let (old, open) = (plain(old), plain(&before.variation.results));
            assert_eq!(old.len(), open.len());
            are_cells_refined
                && old
                    .into_iter()
                    .zip(plain(new))
                    .zip(open)
                    .all(lane_is_refined)
        }
        _ => false,
    }
}

/// Both engines share the symbolic executor and the induction. The interpreter shares neither.
fn assert_proofs_hold(semantics: &Semantics, profile: &Profile, cases: u32) {
    let (config, compared) = (few_shrinks(cases), Cell::new(0));
    proptest!(config.clone(), |((before, after) in mutated_pairs(&semantics.context(), profile))| {
        let runs = if quick_verdict(semantics, &before, &after, Engine::Ladder).is_proved() { 24 } else { 0 };
        for seed in 0..runs {
            if let (Some(old), Some(new)) = (execution(semantics, &before, seed), execution(semantics, &after, seed)) {
                prop_assert!(is_refined_by(&old, &new), "proved, but {:?} became {:?}", old.outcome, new.outcome);
                compared.update(|count| count + u32::from(!matches!(old.outcome, Outcome::Ub { .. })));
            }
        }
    });
    assert!(
        compared.get() > config.cases,
        "only {compared:?} defined runs"
    );
}

#[test]
fn proofs_about_branches_and_loops_hold_on_the_interpreter() {
    let semantics = standard();
    let mut profile = Profile::new(&semantics)
        .only_dialects(semantics.registry(), &["arith", "ub", "cf", "scf", "func"]);
    profile.widths.retain(|&(width, _)| width <= 8);
    profile.formats.clear();
    profile.shapes.clear();
    assert_proofs_hold(&semantics, &profile, 300);
}

#[test]
fn proofs_about_floats_and_shapes_hold_on_the_interpreter() {
    let semantics = standard();
    let dialects = ["arith", "math", "vector", "ub", "cf", "scf", "func"];
    let mut profile = Profile::new(&semantics).only_dialects(semantics.registry(), &dialects);
    profile.widths.retain(|&(width, _)| width <= 16);
    profile.formats.retain(|(format, _)| format.width() <= 16);
    profile.max_ops = 8;
    assert_proofs_hold(&semantics, &profile, 200);
}
