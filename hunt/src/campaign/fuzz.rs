//! The programs of `foldcheck fuzz`: new ones and mutants, mostly of the families that pay.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::{Module, Registry};

use super::bandit::Bandit;
use super::rewrites::words_in;
use super::{Lesson, Programs};
use crate::seeds::append_mutant;

const BATCH: u64 = 250;

/// Out of 100 programs of a family, how many are mutants of those that the tool rewrote.
const MUTANT_SHARE: u32 = 25;

/// What the time of a family is multiplied by if its name shares a word with the pass's.
const NAMESAKE_PRIOR: f64 = 16.0;

/// The most rewritten programs that are kept of one family, so that memory stays flat.
const MAX_EXAMPLES: usize = 2048;

/// A kind of program.
#[derive(Clone)]
struct Family {
    name: String,
    profile: Profile,
    /// The user's tests, if its programs are mutants of those and not generated.
    seeds: Arc<[String]>,
    rewritten: Vec<String>,
}

impl Family {
    fn pick_parent(&self, random: &mut fastrand::Rng) -> Option<&String> {
        let is_mutant = random.u32(..100) < MUTANT_SHARE && !self.rewritten.is_empty();
        random.choice(if is_mutant {
            &self.rewritten[..]
        } else {
            &self.seeds[..]
        })
    }
}

pub struct Fuzz {
    families: Vec<Family>,
    bandit: Bandit,
    seed: u64,
    /// How many programs there are.
    total: u64,
}

impl Fuzz {
    /// A stream of `total` programs, from the families of `profile`. Each of `seeds` is a file whose
    /// last function is mutated.
    pub fn new(
        registry: &Registry,
        profile: &Profile,
        seed: u64,
        total: u64,
        seeds: Vec<String>,
    ) -> Self {
        let family = |name, profile, seeds: Vec<String>| Family {
            name,
            profile,
            seeds: seeds.into(),
            rewritten: Vec::new(),
        };
        let generated = profile.families(registry).into_iter();
        let mut families: Vec<_> = generated
            .map(|(name, own)| family(name, own, Vec::new()))
            .collect();
        let mut priors = vec![1.0; families.len()];
        if !seeds.is_empty() {
            // The user's tests count for as much as all else.
            priors.push(families.len().max(1) as f64);
            families.push(family(String::new(), profile.clone(), seeds));
        }
        Self {
            families,
            bandit: Bandit::new(priors),
            seed,
            total,
        }
    }

    /// Starts out with the families that are named like a pass among the tool's `arguments`.
    pub fn favouring(mut self, arguments: &[String]) -> Self {
        let words = words_in(arguments);
        for (arm, family) in self.families.iter().enumerate() {
            let mut own = family.name.split('-');
            // Shorter words are prepositions.
            if own.any(|word| word.len() > 2 && words.iter().any(|other| other == word)) {
                self.bandit.favour(arm, NAMESAKE_PRIOR);
            }
        }
        self
    }

    pub(super) fn family_count(&self) -> usize {
        self.families.len()
    }

    /// Other programs of the same families, for the command with these arguments. The time of each
    /// family is multiplied by its prior.
    pub(super) fn aimed(&self, priors: Vec<f64>, arguments: &[String]) -> Self {
        Self {
            families: self.families.clone(),
            bandit: Bandit::new(priors),
            seed: rustc_hash::FxBuildHasher.hash_one((self.seed, arguments)),
            total: self.total,
        }
        .favouring(arguments)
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
        let counts = self.bandit.share_out(count, random.f64());
        let mut bytes = [0; BYTES_PER_FUNCTION];
        for (number, (family, count)) in self.families.iter().zip(counts).enumerate() {
            if count == 0 {
                continue;
            }
            let registry = module.context().registry();
            let profile = family.profile.varied(registry, random.u64(..));
            let generator = Generator::new(module.context(), &profile);
            for index in 0..count {
                random.fill(&mut bytes);
                let name = format!("b{batch}f{index}k{number}");
                let mut bytes = Unstructured::new(&bytes);
                let parent = family.pick_parent(&mut random);
                if parent
                    .and_then(|parent| append_mutant(&generator, parent, &name, module, &mut bytes))
                    .is_none()
                {
                    generator.function(module, &name, &mut bytes);
                }
            }
        }
        count > 0
    }

    fn family_of(&self, function: &str) -> Option<usize> {
        function.rsplit_once('k')?.1.parse().ok()
    }

    fn learn(&mut self, lessons: BTreeMap<usize, Lesson>) {
        let gains = lessons.iter().map(|(&arm, lesson)| (arm, lesson.gained));
        self.bandit.learn(gains);
        for (family, lesson) in lessons {
            let rewritten = &mut self.families[family].rewritten;
            rewritten.extend(lesson.examples);
            rewritten.truncate(MAX_EXAMPLES);
        }
    }
}
