//! The programs of `foldcheck fuzz`: new ones, and mutants of those that the tool rewrote.

use std::hash::BuildHasher;
use std::path::PathBuf;

use arbitrary::Unstructured;
use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::{
    CloneMap, InsertPoint, Module, ParseOptions, SPLIT_MARKER, Source, SymbolTables,
};
use foldcheck_tool::harness::{self, Harness};
use foldcheck_tool::lit;
use rayon::prelude::*;

use super::Programs;

const BATCH: u64 = 250;

const MAX_MUTATIONS: u8 = 4;

/// Larger functions among the user's tests are not mutated.
const MAX_SEED_OPS: usize = 200;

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

fn append_mutant(
    generator: &Generator,
    parent: &str,
    name: &str,
    module: &mut Module,
    bytes: &mut Unstructured<'_>,
) -> Option<()> {
    let mut copy = foldcheck_ir::parse(
        module.context(),
        &Source::new("seed", parent),
        &ParseOptions::default(),
    )
    .ok()?;
    let mut main = defined_functions(&copy).last()?;
    let mut is_changed = false;
    for _ in 0..bytes.int_in_range(1..=MAX_MUTATIONS).ok()? {
        let mutated = match bytes.ratio(1, 4).ok()? {
            true => generator.retype(&mut copy, main, bytes),
            false => generator.mutate(&mut copy, main, bytes),
        };
        is_changed |= mutated.is_some();
        main = mutated.unwrap_or(main);
    }
    (is_changed && foldcheck_ir::verify(&copy).is_ok()).then_some(())?;
    let mut mutant = Specimen { module: copy, main };
    mutant.rename(name);
    mutant.expose_only_main();
    for symbol in mutant.module.ops(mutant.module.body()) {
        let symbol = module.clone_op_from(&mutant.module, symbol, &mut CloneMap::default());
        module.insert_op(symbol, InsertPoint::End(module.body()));
    }
    Some(())
}

/// The functions in the user's tests that the tool reads, each with what it needs.
pub fn read_seeds(harness: &Harness<'_>, paths: &[PathBuf]) -> Result<Vec<String>, lit::Error> {
    let mut chunks = Vec::new();
    for file in lit::find_files(paths)? {
        chunks.extend(harness::chunks(&*lit::read_file(&file)?, SPLIT_MARKER));
    }
    let reading = harness.for_searching().with_tool(
        harness
            .tool
            .reader()
            .unwrap_or_else(|| harness.tool.clone()),
    );
    let functions = |chunk| {
        let mut texts = Vec::new();
        for part in reading.compile(chunk)? {
            let harness::Part::Compiled { sides, .. } = part else {
                continue;
            };
            let (module, mut symbols) = (&sides.after, SymbolTables::default());
            let specimens =
                defined_functions(module).map(|op| Specimen::extract(module, op, &mut symbols));
            let usable = specimens
                .filter(|specimen| specimen.ops().len() <= MAX_SEED_OPS && specimen.is_valid());
            texts.extend(usable.map(|specimen| specimen.text()));
        }
        Ok(texts)
    };
    let texts: Result<Vec<_>, harness::Error> = chunks.par_iter().map(functions).collect();
    Ok(texts?.concat())
}
