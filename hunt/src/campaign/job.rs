//! One run of the tool on some batches.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldcheck_check::pair_by_name;
use foldcheck_ir::{Module, PrintOptions, Source, SymbolTables};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::coverage::{Pair, PairCount, pairs_in};
use super::steering::Steering;
use super::{Counts, Programs};
use crate::harness::{self, Checked, Error, Harness, Piece, Sides};
use crate::reduce::{Failing, Symptom};
use crate::specimen::{Likeness, Shape, Specimen, defined_functions};
use crate::tool::FaultKind;

/// Only programs with at most this many pairs of ops are worth mutating further.
const MAX_PAIRS_TO_LEARN: usize = 3;

#[derive(Default)]
pub struct Outcome {
    /// How many of the batches that were asked for exist.
    pub batches: u64,
    /// Whether it stopped at a crash or hang. Then only `failures` is filled in.
    pub is_interrupted: bool,
    pub counts: Counts,
    pub pairs: FxHashMap<Pair, PairCount>,
    pub failures: Vec<Failing>,
    /// The ops that the tool complained about.
    pub rejected: Vec<Shape>,
    /// Small programs that the tool rewrote, each with a hash of its ops before and after.
    pub rewritten: Vec<(u64, String)>,
}

pub fn run(
    harness: &Harness<'_>,
    programs: &dyn Programs,
    batches: impl Iterator<Item = u64>,
    steering: &Steering,
) -> Result<Outcome, Error> {
    let mut outcome = Outcome::default();
    // A context of its own keeps memory flat: contexts never forget a type or a constant.
    let mut module = Module::new(&harness.semantics.context());
    outcome.batches = batches
        .take_while(|&batch| programs.append(batch, &mut module))
        .count() as u64;
    let public = |module: &Module| {
        defined_functions(module)
            .filter(|&op| module.is_public(op))
            .count() as u64
    };
    outcome.counts.programs = public(&module);
    steering.remove_avoided(&mut module);
    outcome.counts.avoided = outcome.counts.programs - public(&module);
    if outcome.counts.avoided == outcome.counts.programs {
        return Ok(outcome);
    }

    let source = Source::new(
        "before.mlir",
        foldcheck_ir::print(&module, &PrintOptions::default()),
    );
    let mut pieces = harness.compile(&source)?;
    let is_fatal =
        |piece: &Piece| matches!(piece, Piece::Failed { fault, .. } if fault.kind.is_fatal());
    if harness.stops_at_fatal && pieces.iter().any(is_fatal) {
        pieces.retain(is_fatal);
        outcome.note_verdicts(&module, &harness.judge(&pieces, &())?);
        return Ok(Outcome {
            is_interrupted: true,
            failures: outcome.failures,
            ..Outcome::default()
        });
    }
    for piece in &pieces {
        if let Piece::Compiled { sides, .. } = piece {
            outcome.note_rewrites(sides, steering);
        }
    }
    let checked = harness.judge(&pieces, &())?;
    outcome.note_verdicts(&module, &checked);
    outcome.note_rejections(harness, &source, &checked);
    // If the tool took the same shape elsewhere, it objects to something that a shape leaves out.
    for piece in &pieces {
        if let Piece::Compiled { sides, .. } = piece {
            let accepted = &sides.before;
            outcome
                .rejected
                .retain(|shape| !shape.is_in(accepted, accepted.root(), Likeness::Wiring));
        }
    }
    Ok(outcome)
}

impl Outcome {
    fn note_rewrites(&mut self, Sides { before, after }: &Sides, steering: &Steering) {
        let mut seen = FxHashSet::default();
        let mut symbols = SymbolTables::default();
        for pair in pair_by_name(before, after) {
            let (Some(source), Some(target)) = (pair.before, pair.after) else {
                continue;
            };
            let (old, new) = (pairs_in(before, source), pairs_in(after, target));
            for pair in &old {
                let count = self.pairs.entry(*pair).or_default();
                count.tried += 1;
                count.rewritten += u64::from(new.binary_search(pair).is_err());
            }
            // Making something new is a sign of a rewrite; dropping ops may be mere dead code.
            let is_rewrite = new.iter().any(|pair| !old.contains(pair));
            let key = FxBuildHasher.hash_one((&old, &new));
            if is_rewrite
                && old.len() <= MAX_PAIRS_TO_LEARN
                && steering.is_novel(key)
                && seen.insert(key)
            {
                self.rewritten.push((
                    key,
                    Specimen::extract(before, source, &mut symbols)
                        .tidy()
                        .text(),
                ));
            }
        }
    }

    fn note_verdicts(&mut self, module: &Module, checked: &[Checked]) {
        let mut symbols = SymbolTables::default();
        let mut worst: FxHashMap<&str, &Checked> = FxHashMap::default();
        for one in checked {
            let kept = worst.entry(&one.report.function).or_insert(one);
            if one.report.verdict.severity() > kept.report.verdict.severity() {
                *kept = one;
            }
        }
        for function in defined_functions(module).filter(|&op| module.is_public(op)) {
            let Some(one) = module
                .symbol_name(function)
                .and_then(|name| worst.get(name))
            else {
                self.counts.undecided += 1;
                continue;
            };
            if let Some(symptom) = Symptom::of(&one.report.verdict) {
                self.counts.failed += 1;
                let specimen = Specimen::extract(module, function, &mut symbols);
                self.failures.push(Failing {
                    specimen,
                    symptom: symptom.of_any_kind(),
                });
            } else if one.report.verdict.is_proved() {
                self.counts.proved += 1;
            } else if is_rejection(one) {
                self.counts.rejected += 1;
            } else {
                self.counts.undecided += 1;
            }
        }
    }

    fn note_rejections(
        &mut self,
        harness: &Harness<'_>,
        source: &Arc<Source>,
        checked: &[Checked],
    ) {
        let faults = checked
            .iter()
            .filter(|one| is_rejection(one))
            .filter_map(|one| one.fault.as_ref());
        let lines: FxHashSet<usize> = faults
            .flat_map(|fault| &fault.errors)
            .map(|(line, _)| *line)
            .collect();
        if lines.is_empty() {
            return;
        }
        // Only parsed ops know their lines.
        if let Ok(module) = harness::read(&harness.semantics.context(), source, &harness.parse) {
            let ops = defined_functions(&module).flat_map(|function| module.walk(function).skip(1));
            let at_fault = ops.filter(|&op| lines.contains(&source.position(module.span(op)).line));
            self.rejected
                .extend(at_fault.map(|op| Shape::of_ops(&module, &[op])));
        }
    }
}

fn is_rejection(checked: &Checked) -> bool {
    let fault = checked.fault.as_ref();
    fault.is_some_and(|fault| matches!(fault.kind, FaultKind::Rejected | FaultKind::Declined))
}
