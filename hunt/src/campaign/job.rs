//! One run of the tool on some batches.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldcheck_check::pair_by_name;
use foldcheck_generate::specimen::{Specimen, defined_functions, is_significant};
use foldcheck_ir::{Module, Op, OpKind, PrintOptions, Source, SymbolTables};
use foldcheck_tool::harness::{self, Checked, Error, Harness, Part, Sides};
use foldcheck_tool::{Fault, FaultKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Programs;
use super::feedback::Feedback;
use crate::findings::coverage::{Counts, Pair, PairCount, pairs_in};
use crate::reduce::{Failing, Symptom};
use crate::shape::{Shape, Similarity};

/// Only programs with at most this many pairs of ops are worth mutating further.
const MAX_PAIRS_TO_LEARN: usize = 5;

/// How many programs are kept for each kind of rewrite.
const EXAMPLES_PER_REWRITE: u64 = 4;

#[derive(Default)]
pub struct JobResult {
    /// How many of the batches that were asked for exist.
    pub batches: u64,
    /// Whether it stopped at a crash or hang. Then only `failures` and `rejected` are filled in.
    pub is_interrupted: bool,
    pub counts: Counts,
    pub pairs: FxHashMap<Pair, PairCount>,
    pub failures: Vec<Failing>,
    /// The ops that the tool complained about.
    pub rejected: Vec<Shape>,
    /// Small programs that the tool rewrote, each with a hash of what it did to them.
    pub rewritten: Vec<(u64, String)>,
}

pub fn run(
    harness: &Harness<'_>,
    programs: &dyn Programs,
    batches: impl Iterator<Item = u64>,
    feedback: &Feedback,
) -> Result<JobResult, Error> {
    let mut result = JobResult::default();
    // A context of its own keeps memory flat: contexts never forget a type or a constant.
    let mut module = Module::new(&harness.semantics.context());
    result.batches = batches
        .take_while(|&batch| programs.append(batch, &mut module))
        .count() as u64;
    let public = |module: &Module| {
        defined_functions(module)
            .filter(|&op| module.is_public(op))
            .count() as u64
    };
    result.counts.programs = public(&module);
    feedback.remove_avoided(&mut module);
    result.counts.avoided = result.counts.programs - public(&module);
    if result.counts.avoided == result.counts.programs {
        return Ok(result);
    }

    let source = Source::new(
        "before.mlir",
        foldcheck_ir::print(&module, &PrintOptions::default()),
    );
    let mut parts = harness.compile_printed(&source, &module)?;
    result.note_rejections(harness, &source, &parts);

    if harness.stops_at_fatal && parts.iter().any(Part::is_fatal) {
        parts.retain(Part::is_fatal);
        result.note_verdicts(
            &module,
            &harness::collect(|sink| harness.judge(&source, &parts, sink))?,
        );
        return Ok(JobResult {
            is_interrupted: true,
            failures: result.failures,
            rejected: result.rejected,
            ..JobResult::default()
        });
    }
    for part in &parts {
        if let Part::Compiled { sides, .. } = part {
            result.note_rewrites(sides, feedback);
        }
    }
    result.note_verdicts(
        &module,
        &harness::collect(|sink| harness.judge(&source, &parts, sink))?,
    );
    Ok(result)
}

impl JobResult {
    fn note_rewrites(&mut self, Sides { before, after }: &Sides, feedback: &Feedback) {
        let mut seen = FxHashSet::default();
        let mut symbols = SymbolTables::default();
        for pair in pair_by_name(before, after) {
            let function = pair.before.filter(|&op| before.is_function(op));
            let (Some(source), Some(target)) = (function, pair.after) else {
                continue;
            };
            let (old, new) = (pairs_in(before, source), pairs_in(after, target));
            for pair in &old {
                let count = self.pairs.entry(*pair).or_default();
                count.tried += 1;
                count.rewritten += u64::from(new.binary_search(pair).is_err());
            }
            if old.len() <= MAX_PAIRS_TO_LEARN
                && let Some(rewrite) =
                    kind_of_rewrite([(before, source), (after, target)], &old, &new)
                && let key = rewrite ^ (FxBuildHasher.hash_one(&old) % EXAMPLES_PER_REWRITE)
                && feedback.is_novel(key)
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
            } else if one.fault.as_deref().is_some_and(is_rejection) {
                self.counts.rejected += 1;
            } else {
                self.counts.undecided += 1;
            }
        }
    }

    fn note_rejections(&mut self, harness: &Harness<'_>, source: &Arc<Source>, parts: &[Part]) {
        let faults = parts.iter().filter_map(|part| match part {
            Part::Failed { fault, .. } if is_rejection(fault) => Some(fault),
            _ => None,
        });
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
        // If the tool took the same shape elsewhere, it objects to something that a shape leaves out.
        for part in parts {
            if let Part::Compiled { sides, .. } = part {
                let accepted = &sides.before;
                self.rejected
                    .retain(|shape| !shape.is_in(accepted, accepted.root(), Similarity::Wiring));
            }
        }
    }
}

/// A hash of the ops that went, came or moved. `None` if ops were at most dropped, as dead code and
/// constants are.
fn kind_of_rewrite(sides: [(&Module, Op); 2], old: &[Pair], new: &[Pair]) -> Option<u64> {
    let [before, after] = sides.map(|(module, function)| {
        let ops = module
            .walk(function)
            .filter(|&op| is_significant(module, op));
        ops.map(|op| module.kind(op)).collect::<Vec<_>>()
    });
    let mut change: BTreeMap<OpKind, isize> = BTreeMap::new();
    for (kinds, sign) in [(&before, -1), (&after, 1)] {
        kinds
            .iter()
            .for_each(|&kind| *change.entry(kind).or_default() += sign);
    }
    change.retain(|_, count| *count != 0);
    if change.is_empty() {
        let moved = before.iter().zip(&after).find(|(old, new)| old != new);
        return moved.map(|moved| FxBuildHasher.hash_one(moved));
    }
    let is_new = |pair| !old.contains(pair);
    let change = change.into_iter().map(|(kind, count)| (kind, count > 0));
    (new.iter().any(is_new)).then(|| FxBuildHasher.hash_one(change.collect::<Vec<_>>()))
}

fn is_rejection(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Rejected | FaultKind::Declined)
}
