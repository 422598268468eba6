//! Checks the pairs of two modules, in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use foldcheck_semantics::Program;
use rayon::prelude::*;

use crate::module::ModuleChecker;
use crate::{InternalError, Options, Pair, Report};

/// Gives a report for each pair, in order, and calls `progress` once for each.
pub fn check_pairs(
    before: &Program<'_>,
    after: &Program<'_>,
    pairs: &[Pair],
    options: &Options,
    progress: &(dyn Fn() + Sync),
) -> Vec<Result<Report, InternalError>> {
    let reports: Vec<OnceLock<_>> = pairs.iter().map(|_| OnceLock::new()).collect();
    stream_pairs(before, after, pairs, options, &|index, report| {
        reports[index].get_or_init(|| report);
        progress();
    });
    reports
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

/// Checks the pairs in parallel. `report` gets the index and the report of each as soon as that is
/// known, from any thread.
///
/// A pass may specialise, inline or re-type a private function that the module calls. Such a
/// function is checked through its callers, and takes their worst verdict.
pub fn stream_pairs(
    before: &Program<'_>,
    after: &Program<'_>,
    pairs: &[Pair],
    options: &Options,
    report: &(dyn Fn(usize, Result<Report, InternalError>) + Sync),
) {
    let checker = ModuleChecker::new([before, after], pairs, options);
    let mut callees = vec![Vec::new(); pairs.len()];
    let mut waiting: Vec<Option<Mutex<Waiting>>> = pairs.iter().map(|_| None).collect();
    for (callee, callers) in checker.callers_of_private_functions(pairs) {
        callers
            .iter()
            .for_each(|&caller| callees[caller].push(callee));
        waiting[callee] = Some(Mutex::new(Waiting {
            callers: callers.len(),
            worst: None,
        }));
    }
    // Threads take the pairs in order, so that the first reports come first.
    let next = AtomicUsize::new(0);
    let work = |_| loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(pair) = pairs.get(index) else { break };
        if waiting[index].is_some() {
            continue;
        }
        let checked = checker.check(pair);
        let mut ready = Vec::new();
        for &callee in &callees[index] {
            let mut waiting = waiting[callee]
                .as_ref()
                .expect("a callee waits")
                .lock()
                .expect("no update panics");
            ready.extend(waiting.hear(index, &checked).map(|worst| (callee, worst)));
        }
        report(index, checked);
        for (callee, worst) in ready {
            let inherit = |caller: Report| Report {
                function: pairs[callee].name.clone(),
                through: Some(caller.function.clone()),
                ..caller
            };
            report(callee, worst.map(inherit));
        }
    };
    let threads = rayon::current_num_threads().min(pairs.len());
    (0..threads).into_par_iter().with_max_len(1).for_each(work);
}

/// A private function whose callers are being checked.
struct Waiting {
    /// How many have yet to report.
    callers: usize,
    /// The worst report so far, after its severity and its index, which settles ties.
    worst: Option<((u8, usize), Result<Report, InternalError>)>,
}

impl Waiting {
    /// Takes in the report of one caller. After the last, gives the worst.
    fn hear(
        &mut self,
        index: usize,
        checked: &Result<Report, InternalError>,
    ) -> Option<Result<Report, InternalError>> {
        let severity = checked
            .as_ref()
            .map_or(u8::MAX, |report| report.verdict.severity());
        if self
            .worst
            .as_ref()
            .is_none_or(|(rank, _)| *rank < (severity, index))
        {
            self.worst = Some(((severity, index), checked.clone()));
        }
        self.callers -= 1;
        self.worst
            .take_if(|_| self.callers == 0)
            .map(|(_, worst)| worst)
    }
}

/// Checks one pair on the calling thread, even a private function that has callers.
pub fn check_pair(
    before: &Program<'_>,
    after: &Program<'_>,
    pair: &Pair,
    options: &Options,
) -> Result<Report, InternalError> {
    ModuleChecker::new([before, after], std::slice::from_ref(pair), options).check(pair)
}
