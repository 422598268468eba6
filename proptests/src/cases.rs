//! How many cases a property suite tries, and from which seed.

use std::env;

use proptest::test_runner::{Config, RngSeed};

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number, not `{text}`"))
    })
}

/// `usual` times the environment's `FOLDCHECK_CASES`, which is 1 unless set.
pub fn cases(usual: u32) -> u32 {
    let scaled = u64::from(usual).saturating_mul(setting("FOLDCHECK_CASES", 1).max(1));
    scaled.try_into().unwrap_or(u32::MAX)
}

/// The environment's `FOLDCHECK_SEED`, which is 0 unless set, so that runs repeat.
pub fn seed() -> u64 {
    setting("FOLDCHECK_SEED", 0)
}

/// A proptest configuration that follows [`cases`] and [`seed`], and writes no files.
pub fn config(usual_cases: u32) -> Config {
    Config {
        cases: cases(usual_cases),
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 1000,
        ..Config::default()
    }
}
