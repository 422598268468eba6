//! The bodies of foldcheck's own fuzz targets. `cargo test` replays the saved inputs through them.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use foldcheck_generate::{Generator, Profile};
use foldcheck_semantics::Semantics;

use crate::drivers::DriverSuite;
use crate::{Generated, probe, properties};

static STANDARD: LazyLock<Semantics> = LazyLock::new(foldcheck_dialects::standard);
static PROBE: LazyLock<Semantics> = LazyLock::new(probe::semantics);

/// A fuzz target, which panics on a fault.
pub type Target = fn(&[u8]);

/// Each target, by the name of its binary and of its folder of saved inputs.
pub const ALL: [(&str, Target); 5] = [
    ("parser", parser),
    ("round_trip", round_trip),
    ("drivers", drivers),
    ("fold_contract", fold_contract),
    ("ladder", ladder),
];

/// The parser and verifier, on raw bytes.
pub fn parser(bytes: &[u8]) {
    properties::assert_refused_or_round_trips(&STANDARD.context(), bytes);
}

/// The printer and parser, on a generated program.
pub fn round_trip(bytes: &[u8]) {
    let context = STANDARD.context();
    let generator = Generator::new(&context, &Profile::new(&STANDARD));
    properties::assert_round_trips(
        &Generated::new(&generator, &mut Unstructured::new(bytes)).module,
    );
}

/// One driver, each of whose steps must refine a generated program.
pub fn drivers(bytes: &[u8]) {
    run_suite(DriverSuite::new(&STANDARD), bytes);
}

/// The same with the test dialect, whose folds give every legal shape of result.
pub fn fold_contract(bytes: &[u8]) {
    let profile = Profile::new(&PROBE).only_dialects(PROBE.registry(), &["probe"]);
    run_suite(
        DriverSuite::new(&PROBE).with_profile(profile).with_cycles(),
        bytes,
    );
}

fn run_suite(suite: DriverSuite<'_>, bytes: &[u8]) {
    if let Err(failure) = suite.check_bytes(&mut Unstructured::new(bytes)) {
        panic!("{failure}");
    }
}

/// The ladder against Z3 alone, on a generated program and a mutant of it.
pub fn ladder(bytes: &[u8]) {
    let context = STANDARD.context();
    let generator = Generator::new(&context, &narrow_profile(&STANDARD));
    let (change, program) = bytes.split_at(bytes.len().min(32));
    let before = Generated::new(&generator, &mut Unstructured::new(program));
    let after = before.mutated(&generator, &mut Unstructured::new(change));
    properties::assert_engines_agree(&STANDARD, &before, &after);
}

/// Small programs on narrow types, so that the bare solver decides most pairs, and soon.
pub fn narrow_profile(semantics: &Semantics) -> Profile {
    let mut profile = Profile::new(semantics);
    profile.widths.retain(|&(width, _)| width <= 16);
    profile.formats.retain(|(format, _)| format.width() <= 8);
    profile.max_ops = 4;
    profile
}
