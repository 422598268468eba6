//! The programs of `foldcheck fuzz`: new ones, and mutants of those that the tool rewrote.

use std::hash::BuildHasher;

use arbitrary::Unstructured;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::Module;

use super::Programs;
use crate::seeds::append_mutant;

const BATCH: u64 = 250;

/// Out of 100 programs, how many are mutants of the user's tests, and of rewritten programs.
const SEED_SHARE: u32 = 50;
const REWRITTEN_SHARE: u32 = 25;

pub struct Fuzz {
    profile: Profile,
    seed: u64,
    /// How many programs there are.
    total: u64,
    seeds: Vec<String>,
    rewritten: Vec<String>,
}

impl Fuzz {
    /// A stream of `total` programs. Each of `seeds` is a file whose last function is mutated.
    pub fn new(profile: Profile, seed: u64, total: u64, seeds: Vec<String>) -> Self {
        Self {
            profile,
            seed,
            total,
            seeds,
            rewritten: Vec::new(),
        }
    }

    fn pick_parent(&self, random: &mut fastrand::Rng) -> Option<&String> {
        let pool = match random.u32(..100) {
            roll if roll < SEED_SHARE => &self.seeds,
            roll if roll < SEED_SHARE + REWRITTEN_SHARE => &self.rewritten,
            _ => return None,
        };
        pool.get(random.u64(..pool.len().max(1) as u64) as usize)
    }
}

impl Programs for Fuzz {
    fn append(&self, batch: u64, module: &mut Module) -> bool {
        let count = self
            .total
            .saturating_sub(batch.saturating_mul(BATCH))
            .min(BATCH);
        let mut random =
            fastrand::Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((self.seed, batch)));
        let profile = self
            .profile
            .varied(module.context().registry(), random.u64(..));
        let generator = Generator::new(module.context(), &profile);
        let mut bytes = [0; BYTES_PER_FUNCTION];
        for index in 0..count {
            random.fill(&mut bytes);
            let (name, mut bytes) = (format!("b{batch}f{index}"), Unstructured::new(&bytes));
            let parent = self.pick_parent(&mut random);
            if parent
                .and_then(|parent| append_mutant(&generator, parent, &name, module, &mut bytes))
                .is_none()
            {
                generator.function(module, &name, &mut bytes);
            }
        }
        count > 0
    }

    fn learn(&mut self, program: String) {
        self.rewritten.push(program);
    }
}
