//! Every driver in every mode, on generated programs.

use std::sync::LazyLock;

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Rewriter, verify};
use foldcheck_proptests::audit::{Claim, audit_effects};
use foldcheck_proptests::drivers::{DRIVERS, Driver, DriverSuite, Evidence};
use foldcheck_proptests::{cases, config, programs, recipe_families, seed};
use foldcheck_semantics::Semantics;
use proptest::test_runner::TestRunner;

pub static SEMANTICS: LazyLock<Semantics> = LazyLock::new(foldcheck_proptests::probe::semantics);

/// Programs over `dialects`, with a few widths, so that ops meet each other often.
fn profile(dialects: &[&str]) -> Profile {
    let mut profile = Profile::new(&SEMANTICS).only_dialects(SEMANTICS.registry(), dialects);
    profile.widths = vec![(8, 8), (4, 2), (1, 1), (32, 1)];
    profile
}

/// Mostly ops of the probe dialect, among branches, loops and a little arithmetic.
fn probing() -> Profile {
    let registry = SEMANTICS.registry();
    let is_wanted = |name: &str| {
        !name.starts_with("arith.")
            || name.ends_with("_extended")
            || ["arith.addi", "arith.cmpi"].contains(&name)
    };
    let mut profile =
        profile(&["probe", "arith", "cf", "scf"]).only_ops(registry, |def| is_wanted(def.name));
    for (kind, weight) in &mut profile.ops {
        if registry
            .def(*kind)
            .is_some_and(|def| def.name == "probe.mix")
        {
            *weight = 150;
        }
    }
    profile
}

fn assert_drivers(suite: &DriverSuite, drivers: impl Iterator<Item = &'static Driver>, cases: u32) {
    for driver in drivers {
        let evidence = suite.assert(driver, cases);
        let (proved, undecided) = (evidence.proved_steps, evidence.undecided_steps);
        // Analysis undoes its steps, but takes them all the same.
        assert!(proved > undecided, "{}: {evidence:?}", driver.name);
    }
}

fn folding_drivers() -> impl Iterator<Item = &'static Driver> {
    DRIVERS.iter().filter(|driver| {
        !["licm", "arith-", "wide-"]
            .iter()
            .any(|start| driver.name.starts_with(start))
    })
}

#[test]
fn every_driver_holds_on_every_dialect() {
    assert_drivers(&DriverSuite::new(&SEMANTICS), DRIVERS.iter(), 60);
}

#[test]
fn every_driver_holds_on_branches_and_loops() {
    let suite = DriverSuite::new(&SEMANTICS).with_profile(Profile {
        formats: Vec::new(),
        ..profile(&["arith", "ub", "func", "cf", "scf"])
    });
    assert_drivers(&suite, DRIVERS.iter(), 60);
}

#[test]
fn every_driver_holds_on_every_shape_of_fold() {
    assert_drivers(
        &DriverSuite::new(&SEMANTICS).with_profile(probing()),
        folding_drivers(),
        50,
    );
}

#[test]
fn every_driver_holds_where_ops_use_their_own_results() {
    assert_drivers(
        &DriverSuite::new(&SEMANTICS)
            .with_profile(probing())
            .with_cycles(),
        folding_drivers(),
        40,
    );
    assert_drivers(
        &DriverSuite::new(&SEMANTICS).with_cycles(),
        DRIVERS[..5].iter(),
        40,
    );
}

#[test]
fn the_drivers_hold_on_memory_and_tensors() {
    let names = [
        "greedy",
        "greedy-bottom-up",
        "folder",
        "try-fold-all-or-nothing",
        "create-or-fold",
        "conversion-folds",
        "conversion-folds-no-rollback",
        "sccp",
        "cse",
        "licm",
        "resolve-dims",
    ];
    let mut evidence = Evidence::default();
    for (_, profile) in recipe_families(&SEMANTICS) {
        let suite = DriverSuite::new(&SEMANTICS).with_profile(profile);
        for name in names {
            evidence.absorb(suite.assert(&Driver::named(name), 5));
        }
    }
    assert!(
        evidence.proved_steps > 4 * evidence.undecided_steps,
        "{evidence:?}"
    );
    for rule in [
        "of-memref-cast",
        "in-bounds",
        "static-size",
        "merge-equal-ops",
    ] {
        assert!(
            evidence.rules.keys().any(|&(_, name)| name == rule),
            "{rule}"
        );
    }
}

#[test]
fn the_ops_of_generated_programs_declare_their_effects() {
    let context = SEMANTICS.context();
    let batch = |(_, profile): (String, Profile)| {
        Generator::new(&context, &profile).batch(seed(), cases(30) as usize)
    };
    let audit = audit_effects(
        &SEMANTICS,
        &Vec::from_iter(recipe_families(&SEMANTICS).into_iter().map(batch)),
    );
    assert!(audit.false_claims.is_empty(), "{}", audit.false_claims[0]);
    for op in ["memref.store", "linalg.generic", "vector.transfer_write"] {
        assert!(audit.standings[&(op, Claim::Effects)].proved > 0, "{op}");
    }
}

#[test]
fn any_bytes_choose_a_driver_and_a_program() {
    let suite = DriverSuite::new(&SEMANTICS);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut evidence = Evidence::default();
    for length in (0..400).step_by(10) {
        let bytes: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        evidence.absorb(
            suite
                .check_bytes(&mut arbitrary::Unstructured::new(&bytes))
                .unwrap(),
        );
    }
    assert!(evidence.proved_steps > 0);
}

#[test]
fn whatever_any_driver_did_rolls_back_to_the_same_text() {
    let inputs = programs(&SEMANTICS.context(), &Profile::new(&SEMANTICS));
    let changed = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config(150)).run(&inputs, |mut input| {
        let (before, root) = (input.module.to_string(), input.module.root());
        let rewriter = &mut Rewriter::new(&mut input.module);
        for driver in DRIVERS {
            let checkpoint = rewriter.checkpoint();
            (driver.run)(rewriter, root).unwrap();
            verify(rewriter).unwrap();
            changed.update(|count| count + usize::from(rewriter.to_string() != before));
            rewriter.roll_back(checkpoint);
            verify(rewriter).unwrap();
            proptest::prop_assert_eq!(&rewriter.to_string(), &before, "{}", driver.name);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(changed.get() > 150);
}
