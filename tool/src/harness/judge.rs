//! Gives a verdict on each function that a tool compiled or failed on, as soon as it is known.

use std::sync::{Arc, LazyLock, Mutex};

use foldcheck_check::trace::Traces;
use foldcheck_check::{InternalError, Options, Pair, Report, Verdict, pair_by_name, stream_pairs};
use foldcheck_ir::{Module, Source};
use foldcheck_semantics::{Program, Semantics};
use rustc_hash::FxHashMap;

use super::{Harness, Part, Sides};
use crate::outline::{Outline, Symbol};
use crate::pipeline::settle_by_chain;
use crate::{Fault, FaultKind};

/// A verdict, with what is needed to show it.
#[derive(Clone, Debug)]
pub struct Checked {
    pub report: Report,
    /// What ran on the counterexample, if there is one.
    pub traces: Option<Box<Traces>>,
    /// What the tool did, if it gave no usable output for this function.
    pub fault: Option<Arc<Fault>>,
    /// Whether its own code or attributes changed, if there are two sides to compare.
    pub changed: Option<bool>,
    /// The line of the input on which it starts.
    pub line: Option<usize>,
    /// The part of the user's file that it is in, for commands that keep a baseline.
    pub chunk: Option<Arc<Source>>,
}

impl From<Report> for Checked {
    fn from(report: Report) -> Self {
        Self {
            report,
            traces: None,
            fault: None,
            changed: None,
            line: None,
            chunk: None,
        }
    }
}

impl Checked {
    /// Traces any counterexample in the report on `pair`, while its modules are at hand.
    pub fn new(report: Report, pair: &Pair, before: &Module, after: &Module) -> Self {
        let counterexample = report
            .verdict
            .counterexample()
            .filter(|_| report.through.is_none());
        Self {
            traces: counterexample.map(|found| Box::new(Traces::new(found, pair, before, after))),
            changed: Some(pair.is_changed(before, after)),
            line: pair.before.and_then(|op| Some(before.position(op)?.line)),
            ..report.into()
        }
    }
}

pub type Judged = Result<Checked, InternalError>;

/// Gets each verdict with its position in the file. It is called from many threads, in any order.
pub type Sink<'a> = &'a (dyn Fn(usize, Judged) + Sync);

/// All that `check` gives to its sink, in order.
pub fn collect(check: impl FnOnce(Sink<'_>)) -> Result<Vec<Checked>, InternalError> {
    collect_all(check).into_iter().collect()
}

pub(crate) fn collect_all(check: impl FnOnce(Sink<'_>)) -> Vec<Judged> {
    let all = Mutex::new(Vec::new());
    check(&|position, judged| all.lock().expect("no push panics").push((position, judged)));
    let mut all = all.into_inner().expect("no push panics");
    all.sort_by_key(|&(position, _)| position);
    all.into_iter().map(|(_, judged)| judged).collect()
}

/// Checks pairs of functions, and traces each counterexample.
pub fn check_modules(
    semantics: &Semantics,
    before: &Module,
    after: &Module,
    pairs: &[Pair],
    options: &Options,
    sink: Sink<'_>,
) {
    let [source, target] = [before, after].map(|side| Program::new(side, semantics));
    stream_pairs(&source, &target, pairs, options, &|index, report| {
        sink(
            index,
            report.map(|report| Checked::new(report, &pairs[index], before, after)),
        );
    });
}

impl Harness<'_> {
    /// Checks the `parts` that `source` was compiled in.
    pub fn judge(&self, source: &Source, parts: &[Part], sink: Sink<'_>) {
        let pairs = parts.iter().map(|part| match part {
            Part::Compiled { sides, .. } => pair_by_name(&sides.before, &sides.after),
            Part::Failed { .. } => Vec::new(),
        });
        let pairs: Vec<Vec<Pair>> = pairs.collect();
        let merger = (parts.len() > 1).then(|| Merger::new(source, parts, &pairs));
        let lines = LazyLock::new(|| lines_of_symbols(source));
        for (number, (part, pairs)) in parts.iter().zip(&pairs).enumerate() {
            // A module that was read through the tool has lines of its own.
            let has_lines = matches!(part, Part::Compiled { sides, .. }
                if sides.before.source().is_some_and(|read| read.name() == source.name()));
            let sink = |index, mut judged: Judged| {
                if let (Ok(checked), false) = (&mut judged, has_lines) {
                    checked.line = lines.get(&checked.report.function).copied();
                }
                match &merger {
                    Some(merger) => merger.add((number, index), judged, sink),
                    None => sink(index, judged),
                }
            };
            match part {
                Part::Compiled { sides, .. } => self.judge_sides(sides, pairs, &sink),
                Part::Failed {
                    functions,
                    callees,
                    fault,
                } => {
                    let fault = Arc::new(fault.clone());
                    for (index, name) in functions.iter().chain(callees).enumerate() {
                        let report = Report {
                            through: functions
                                .first()
                                .filter(|_| index >= functions.len())
                                .cloned(),
                            ..Report::new(name, verdict_of(&fault))
                        };
                        sink(
                            index,
                            Ok(Checked {
                                fault: Some(Arc::clone(&fault)),
                                ..report.into()
                            }),
                        );
                    }
                }
            }
        }
    }

    fn judge_sides(&self, sides: &Sides, pairs: &[Pair], sink: Sink<'_>) {
        let open = Mutex::new(Vec::new());
        let hold_if_open = |index: usize, judged: Judged| match judged {
            Ok(checked) if self.tries_each_pass && is_undecided(&checked.report.verdict) => {
                open.lock().expect("no push panics").push((index, checked));
            }
            _ => sink(index, judged),
        };
        let Sides { before, after } = sides;
        let check = |sink: Sink<'_>| {
            check_modules(self.semantics, before, after, pairs, &self.options, sink)
        };
        match &self.verdict_cache {
            Some(cache) => cache.replay_or(sides, &hold_if_open, check),
            None => check(&hold_if_open),
        }
        let open = open.into_inner().expect("no push panics").into_iter();
        let (indices, mut open): (Vec<_>, Vec<_>) =
            (open.map(|(index, checked)| (index, (&pairs[index], checked)))).unzip();
        if !open.is_empty() {
            settle_by_chain(self, sides, &mut open);
        }
        for (index, (_, checked)) in indices.into_iter().zip(open) {
            sink(index, Ok(checked));
        }
    }
}

fn is_undecided(verdict: &Verdict) -> bool {
    verdict.is_open() || matches!(verdict, Verdict::Unsupported { .. })
}

/// The line on which each symbol starts, by its path and by its name. The first of a name wins.
pub(crate) fn lines_of_symbols(source: &Source) -> FxHashMap<String, usize> {
    let all = Symbol::all_in(source.text());
    let by_name = (all.iter().rev()).map(|symbol| (symbol.name.clone(), symbol.line(source)));
    let by_path = (all.iter().rev()).map(|symbol| (symbol.path(&all), symbol.line(source)));
    by_name.chain(by_path).collect()
}

/// Restores the order of the file, and gives a function that is in several parts its worst verdict.
struct Merger {
    /// The position in the file of each verdict, by its part and its index there.
    positions: FxHashMap<(usize, usize), usize>,
    /// For each position, how many verdicts are still to come and the worst so far.
    pending: Mutex<Vec<(usize, Option<Judged>)>>,
}

impl Merger {
    fn new(source: &Source, parts: &[Part], pairs: &[Vec<Pair>]) -> Self {
        let outline = Outline::new(source.text());
        let in_file = outline.items().iter().flat_map(|item| &item.functions);
        // Where each name first stands, and whether it is unique. In unnamed modules it need not be.
        let mut places: FxHashMap<&String, (usize, bool)> = FxHashMap::default();
        for (place, name) in in_file.enumerate() {
            places
                .entry(name)
                .and_modify(|known| known.1 = false)
                .or_insert((place, true));
        }
        let mut verdicts = Vec::new();
        for (number, (part, pairs)) in parts.iter().zip(pairs).enumerate() {
            let names: Vec<(usize, &String)> = match part {
                Part::Compiled {
                    checked_elsewhere, ..
                } => {
                    let names = pairs.iter().map(|pair| &pair.name).enumerate();
                    names
                        .filter(|(_, name)| !checked_elsewhere.contains(*name))
                        .collect()
                }
                Part::Failed {
                    functions, callees, ..
                } => functions.iter().chain(callees).enumerate().collect(),
            };
            verdicts.extend(names.into_iter().map(|(index, name)| {
                (
                    places.get(name).copied().unwrap_or((usize::MAX, true)),
                    name,
                    (number, index),
                )
            }));
        }
        verdicts.sort_unstable();
        let (mut positions, mut pending) = (FxHashMap::default(), Vec::new());
        for alike in
            verdicts.chunk_by(|((_, is_unique), name, _), (_, next, _)| *is_unique && name == next)
        {
            positions.extend(alike.iter().map(|&(.., origin)| (origin, pending.len())));
            pending.push((alike.len(), None));
        }
        Self {
            positions,
            pending: Mutex::new(pending),
        }
    }

    fn add(&self, origin: (usize, usize), judged: Judged, sink: Sink<'_>) {
        let Some(&position) = self.positions.get(&origin) else {
            return;
        };
        let severity = |judged: &Judged| {
            judged
                .as_ref()
                .map_or(u8::MAX, |one| one.report.verdict.severity())
        };
        let mut pending = self.pending.lock().expect("merging does not panic");
        let (to_come, kept) = &mut pending[position];
        let worst = kept
            .take()
            .filter(|kept| severity(kept) >= severity(&judged))
            .unwrap_or(judged);
        *to_come -= 1;
        if *to_come > 0 {
            *kept = Some(worst);
        } else {
            drop(pending);
            sink(position, worst);
        }
    }
}

pub fn verdict_of(fault: &Fault) -> Verdict {
    let reason = fault.reason.clone();
    match fault.kind {
        FaultKind::Crashed => Verdict::Crashed { reason },
        FaultKind::Hung => Verdict::Hung { reason },
        FaultKind::Invalid => Verdict::Invalid { reason },
        FaultKind::Rejected => Verdict::unsupported(format!("the tool rejects it: {reason}")),
        FaultKind::Declined | FaultKind::Error => {
            Verdict::unsupported(format!("the pass declined it: {reason}"))
        }
        FaultKind::Unreadable => Verdict::unsupported(reason),
    }
}
