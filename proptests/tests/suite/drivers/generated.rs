//! Every driver in every mode, on generated programs.

use foldcheck_generate::Profile;
use foldcheck_proptests::drivers::{DRIVERS, Driver, DriverSuite, Evidence};

use super::SEMANTICS;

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
        let Evidence {
            proved_steps,
            undecided_steps,
            ..
        } = suite.assert(driver, cases);
        // Analysis undoes its steps, but takes them all the same.
        assert!(
            proved_steps > undecided_steps,
            "{}: {proved_steps} steps proved, {undecided_steps} not",
            driver.name
        );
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
fn any_bytes_choose_a_driver_and_a_program() {
    let suite = DriverSuite::new(&SEMANTICS);
    let mut random = fastrand::Rng::with_seed(foldcheck_proptests::seed());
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
