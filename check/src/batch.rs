//! Checks all the functions of a module, in parallel.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use foldcheck_ir::Op;
use foldcheck_semantics::Program;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Checker, Function, InternalError, Method, Options, Pair, Reason, Report, Verdict};

thread_local! {
    /// Kept for its memory and its cache of solver answers.
    static CHECKER: RefCell<Checker> = RefCell::default();
}

/// Hears how [`stream_pairs`] is getting on. It is called from many threads.
pub trait Observer: Sync {
    /// Gets each report with the index of its pair, one call at a time and in the order of the
    /// pairs, as soon as it and all before it are known.
    fn report(&self, index: usize, report: Result<Report, InternalError>);

    /// One more pair is done, in whatever order.
    fn advance(&self) {}

    /// Asked before each pair. Once it is true no other is started, and the reports that are known
    /// are handed over with gaps between them.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Gives a report for each pair, in order, and calls `progress` once for each.
pub fn check_pairs(
    before: &Program<'_>,
    after: &Program<'_>,
    pairs: &[Pair],
    options: &Options,
    progress: &(dyn Fn() + Sync),
) -> Vec<Result<Report, InternalError>> {
    struct Collector<'a>(
        Mutex<Vec<Result<Report, InternalError>>>,
        &'a (dyn Fn() + Sync),
    );
    impl Observer for Collector<'_> {
        fn report(&self, _: usize, report: Result<Report, InternalError>) {
            self.0.lock().expect("no push panics").push(report);
        }
        fn advance(&self) {
            self.1();
        }
    }
    let collector = Collector(Mutex::default(), progress);
    stream_pairs(before, after, pairs, options, &collector);
    collector.0.into_inner().expect("no push panics")
}

/// Checks the pairs in parallel, and hands their reports to `observer`.
///
/// A pass may specialise, inline or re-type a private function that the module calls. Such a
/// function is checked through its callers, and takes their worst verdict.
pub fn stream_pairs(
    before: &Program<'_>,
    after: &Program<'_>,
    pairs: &[Pair],
    options: &Options,
    observer: &dyn Observer,
) {
    let callers = callers_of_private_functions(before, pairs);
    let known: Vec<OnceLock<Result<Report, InternalError>>> =
        pairs.iter().map(|_| OnceLock::new()).collect();
    let report_of = |index: usize| {
        let Some(callers) = callers.get(&index) else {
            return known[index].get().cloned();
        };
        let reports = callers.iter().map(|&caller| known[caller].get());
        let worst = reports.collect::<Option<Vec<_>>>()?.into_iter();
        let worst = worst.max_by_key(|report| {
            report
                .as_ref()
                .map_or(u8::MAX, |report| report.verdict.severity())
        });
        Some(worst?.clone().map(|caller| Report {
            function: pairs[index].name.clone(),
            through: Some(caller.function.clone()),
            ..caller
        }))
    };
    // Threads take the pairs in order, so that the first reports come first.
    let (started, reported) = (AtomicUsize::new(0), Mutex::new(0));
    let work = |_| {
        while !observer.is_cancelled() {
            let index = started.fetch_add(1, Ordering::Relaxed);
            let Some(pair) = pairs.get(index) else { break };
            if !callers.contains_key(&index) {
                known[index].get_or_init(|| check_pair(before, after, pair, options));
            }
            observer.advance();
            let mut next = reported.lock().expect("no observer panics");
            while *next < pairs.len()
                && let Some(report) = report_of(*next)
            {
                observer.report(*next, report);
                *next += 1;
            }
        }
    };
    let threads = rayon::current_num_threads().min(pairs.len());
    (0..threads).into_par_iter().with_max_len(1).for_each(work);
    for index in reported.into_inner().expect("no observer panics")..pairs.len() {
        if let Some(report) = report_of(index) {
            observer.report(index, report);
        }
    }
}

/// Checks one pair on the calling thread, whether or not it is private.
pub fn check_pair(
    before: &Program<'_>,
    after: &Program<'_>,
    pair: &Pair,
    options: &Options,
) -> Result<Report, InternalError> {
    let name = &pair.name;
    let lacks = |wanted| {
        let function = name.clone();
        Verdict::unsupported(Reason::NoCounterpart { function, wanted })
    };
    let verdict = match (pair.before, pair.after) {
        (Some(source), Some(target)) => {
            let (source, target) = (
                Function {
                    program: before,
                    op: source,
                },
                Function {
                    program: after,
                    op: target,
                },
            );
            return CHECKER.with_borrow_mut(|checker| checker.check(name, source, target, options));
        }
        (None, _) => lacks("src"),
        _ if pair.is_explicit => lacks("tgt"),
        (Some(source), None)
            if !before.module().is_public(source)
                && !is_declared(after, before.module().symbol_name(source)) =>
        {
            Verdict::Proved {
                method: Method::Identity,
                note: Some("a private function that nothing uses was removed".into()),
            }
        }
        _ => Verdict::unsupported(Reason::Missing(name.clone())),
    };
    Ok(Report::new(name, verdict))
}

/// For each pair that only its callers can reach, the directly checked pairs that do.
fn callers_of_private_functions(
    program: &Program<'_>,
    pairs: &[Pair],
) -> FxHashMap<usize, Vec<usize>> {
    let module = program.module();
    let functions = || {
        pairs
            .iter()
            .enumerate()
            .filter_map(|(index, pair)| Some((pair.before?, index)))
    };
    let mut private: FxHashMap<Op, usize> = functions()
        .filter(|&(op, index)| !pairs[index].is_explicit && !module.is_public(op))
        .collect();
    let mut callers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    if private.is_empty() {
        return callers;
    }

    let callees: FxHashMap<Op, FxHashSet<Op>> = functions()
        .map(|(function, _)| {
            (
                function,
                module
                    .walk(function)
                    .filter_map(|op| program.callee(op))
                    .collect(),
            )
        })
        .collect();
    let escaped = escaped_names(program, |op| callees.contains_key(&op));
    let called: FxHashSet<Op> = callees.values().flatten().copied().collect();
    private.retain(|op, _| {
        called.contains(op)
            && module
                .symbol_name(*op)
                .is_some_and(|name| !escaped.contains(name))
    });

    for (root, root_index) in functions().filter(|(op, _)| !private.contains_key(op)) {
        let mut seen = FxHashSet::default();
        let mut stack = vec![root];
        while let Some(function) = stack.pop() {
            for callee in &callees[&function] {
                if let Some(&index) = private.get(callee).filter(|_| seen.insert(*callee)) {
                    callers.entry(index).or_default().push(root_index);
                    stack.push(*callee);
                }
            }
        }
    }
    callers
}

/// Whether a function that lost its body is still there to be called.
fn is_declared(program: &Program<'_>, name: Option<&str>) -> bool {
    let module = program.module();
    module
        .child_ops(module.root())
        .any(|op| module.symbol_name(op) == name)
}

/// The symbols that are named by anything but a call inside a function that `is_checked`.
fn escaped_names<'a>(
    program: &'a Program<'a>,
    is_checked: impl Fn(Op) -> bool,
) -> FxHashSet<&'a str> {
    let module = program.module();
    let ops = module.walk(module.root());
    module.referenced_symbols(
        ops.filter(|&op| program.callee(op).is_none() || !module.ancestors(op).any(&is_checked)),
    )
}
