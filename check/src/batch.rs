//! Checks all the functions of a module, in parallel.

use std::cell::RefCell;

use foldcheck_ir::Op;
use foldcheck_semantics::Program;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Checker, Function, InternalError, Method, Options, Pair, Report, Verdict};

/// A few pairs take most of the time, and those queued behind one cannot go to another thread.
const MAX_PAIRS_PER_TASK: usize = 8;

thread_local! {
    /// Kept for its memory and its cache of solver answers.
    static CHECKER: RefCell<Checker> = RefCell::default();
}

/// Gives a report for each pair, in order, and calls `progress` once for each.
///
/// A pass may specialise, inline or re-type a private function that the module calls. Such a
/// function is checked through its callers, and takes their worst verdict.
pub fn check_pairs(
    before: &Program<'_>,
    after: &Program<'_>,
    pairs: &[Pair],
    options: &Options,
    progress: &(dyn Fn() + Sync),
) -> Vec<Result<Report, InternalError>> {
    let callers = callers_of_private_functions(before, pairs);
    let check = |(index, pair)| {
        let report =
            (!callers.contains_key(&index)).then(|| check_pair(before, after, pair, options));
        progress();
        report
    };
    let mut reports: Vec<_> = pairs
        .par_iter()
        .with_max_len(MAX_PAIRS_PER_TASK)
        .enumerate()
        .map(check)
        .collect();
    for (&index, callers) in &callers {
        let checked = callers
            .iter()
            .filter_map(|&caller| reports[caller].as_ref());
        let worst = checked.max_by_key(|report| {
            report
                .as_ref()
                .map_or(u8::MAX, |report| report.verdict.severity())
        });
        let inherit = |caller: Report| Report {
            function: pairs[index].name.clone(),
            through: Some(caller.function.clone()),
            ..caller
        };
        reports[index] = worst.cloned().map(|caller| caller.map(inherit));
    }
    reports
        .into_iter()
        .map(|report| report.expect("each is checked or has a caller that is"))
        .collect()
}

/// Checks one pair on the calling thread, whether or not it is private.
pub fn check_pair(
    before: &Program<'_>,
    after: &Program<'_>,
    pair: &Pair,
    options: &Options,
) -> Result<Report, InternalError> {
    let name = &pair.name;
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
        (None, _) => Verdict::unsupported(format!("@{name} has no @src function to go with it")),
        _ if pair.is_explicit => {
            Verdict::unsupported(format!("@{name} has no @tgt function to go with it"))
        }
        (Some(source), None)
            if !before.module().is_public(source)
                && !is_declared(after, before.module().symbol_name(source)) =>
        {
            Verdict::Proved {
                method: Method::Identity,
                note: Some("a private function that nothing uses was removed".into()),
            }
        }
        _ => Verdict::unsupported(format!(
            "@{name} is missing from the transformed module, or has no body there"
        )),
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
