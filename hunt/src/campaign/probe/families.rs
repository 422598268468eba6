//! Finds which families of program a tool reads, and which of their ops it lacks.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{OpKind, SymbolTables};
use foldcheck_tool::RunError;
use foldcheck_tool::harness::Harness;
use rayon::prelude::*;

/// How many programs of each family are tried. A campaign learns to avoid ops that are rarer.
const SAMPLES: usize = 24;

/// One op that the tool lacks may hide another, so the families are tried up to this often.
const ROUNDS: u64 = 3;

/// An op is left out once this many programs with it were refused, and none was read.
const MIN_REFUSALS: usize = 2;

/// A family is left out if the tool reads less than one of its programs in this many.
const MIN_READ_SHARE: usize = 4;

struct Sample {
    text: String,
    ops: BTreeSet<OpKind>,
}

pub fn keep_readable(harness: &Harness<'_>, profile: &mut Profile) -> Result<(), RunError> {
    let mut read_ops: BTreeSet<OpKind> = profile.ops.iter().map(|&(kind, _)| kind).collect();
    for round in 1..=ROUNDS {
        let families = (0..profile.allowed_families.len()).into_par_iter();
        let samples: Vec<Sample> = families
            .flat_map(|family| samples_of(harness, profile, family, round))
            .collect();
        let texts: Vec<&str> = samples.iter().map(|sample| &*sample.text).collect();
        let read = super::reads_each(&harness.tool, &texts)?;
        let mut refused = Vec::new();
        for (sample, &is_read) in samples.iter().zip(&read) {
            match is_read {
                true => read_ops.extend(&sample.ops),
                false => refused.push(&sample.ops),
            }
        }
        let lacking = explain(refused, &read_ops);
        if lacking.is_empty() || round == ROUNDS {
            let mut counts = read
                .chunks(SAMPLES)
                .map(|read| read.iter().filter(|&&is_read| is_read).count());
            let is_read = |count| count * MIN_READ_SHARE >= SAMPLES;
            let families = &mut profile.allowed_families;
            families.retain(|_| counts.next().is_some_and(is_read));
            break;
        }
        profile.omitted_ops.extend(lacking);
    }
    Ok(())
}

fn samples_of(harness: &Harness<'_>, profile: &Profile, family: usize, seed: u64) -> Vec<Sample> {
    let profile = Profile {
        family: Some(profile.allowed_families[family]),
        ..profile.clone()
    };
    let module = Generator::new(&harness.semantics.context(), &profile).batch(seed, SAMPLES);
    let mut symbols = SymbolTables::default();
    let functions = defined_functions(&module).filter(|&op| module.is_public(op));
    let sample = |(number, function)| {
        let mut specimen = Specimen::extract(&module, function, &mut symbols);
        specimen.rename(&format!("family{family}x{number}"));
        let ops = specimen.ops().into_iter();
        Sample {
            text: specimen.text(),
            ops: ops.map(|op| specimen.module.kind(op)).collect(),
        }
    };
    functions.enumerate().map(sample).collect()
}

/// A greedy set cover: few ops, none of which the tool has read, that account for the refusals.
fn explain(mut refused: Vec<&BTreeSet<OpKind>>, read: &BTreeSet<OpKind>) -> Vec<OpKind> {
    let mut lacking = Vec::new();
    loop {
        let mut counts: BTreeMap<OpKind, usize> = BTreeMap::new();
        for &kind in refused.iter().flat_map(|ops| ops.difference(read)) {
            *counts.entry(kind).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
        let Some((kind, MIN_REFUSALS..)) = commonest else {
            return lacking;
        };
        refused.retain(|ops| !ops.contains(&kind));
        lacking.push(kind);
    }
}
