//! Settles a function pass by pass, when the two ends of a pipeline are too far apart to compare.
//!
//! Refinement is transitive, so a proof of each link is a proof of the whole. A refutation of one
//! link is not a refutation of the whole: an earlier pass may have defined what was poison, and a
//! later one may undo the damage. So its input is only tried on the two ends.

use std::sync::Arc;

use foldcheck_check::{
    Evidence, Method, Options, Pair, Report, Verdict, check_pair, check_pairs, pair_by_name,
};
use foldcheck_ir::{DominatorTree, Module, Op, Region, Trait};
use foldcheck_semantics::Program;
use rustc_hash::FxHashSet;

use super::Pass;
use crate::harness::{Checked, Harness, Sides};

/// The reports on one function, link by link.
type Chain<'a> = Vec<(&'a Pass, Report)>;

/// Improves the verdicts of `open` functions where the passes, taken one at a time, allow that.
pub(crate) fn settle_by_chain(harness: &Harness<'_>, sides: &Sides, open: &mut [(&Pair, Checked)]) {
    let Some(links) = links(harness, sides) else {
        return;
    };
    let pairs: Vec<Vec<Pair>> = (links.iter())
        .map(|(_, [before, after])| pair_by_name(before, after))
        .collect();
    // If only one pass changed a function, its link is the question that was just left open.
    let is_worth_trying = |name: &str| {
        let changes = links.iter().zip(&pairs).filter(|((_, [old, new]), pairs)| {
            (pairs.iter()).any(|pair| pair.name == name && pair.is_changed(old, new))
        });
        changes.count() > 1 && pairs[0].iter().any(|pair| pair.name == name)
    };
    let mut chains: Vec<Option<Chain<'_>>> = (open.iter())
        .map(|(pair, _)| is_worth_trying(&pair.name).then(Vec::new))
        .collect();
    for ((pass, modules), pairs) in links.iter().zip(&pairs) {
        let is_unbroken = |chain: &Chain<'_>| chain.iter().all(|(_, link)| holds(&link.verdict));
        let mut live: Vec<_> = (open.iter().zip(&mut chains))
            .filter_map(|((pair, _), chain)| Some((&*pair.name, chain.as_mut()?)))
            .filter(|(_, chain)| is_unbroken(chain))
            .collect();
        let names: Vec<&str> = live.iter().map(|&(name, _)| name).collect();
        for report in check_link(harness, modules, pairs, &names) {
            for (_, chain) in live.iter_mut().filter(|(name, _)| *name == report.function) {
                chain.push((pass, report.clone()));
            }
        }
    }
    for ((pair, checked), chain) in open.iter_mut().zip(chains) {
        let Some(chain) = chain else { continue };
        if let Some(broken) = chain.iter().find(|(_, link)| !holds(&link.verdict)) {
            try_on_the_ends(harness, sides, pair, checked, broken);
        } else if has_one_index_width(&checked.report, &chain)
            && !may_lift_a_cycle(harness, &pair.name, &links, &pairs)
        {
            join(&mut checked.report, &chain);
        }
    }
}

/// Links that hold at different widths of `index` say nothing of the whole.
fn has_one_index_width(whole: &Report, chain: &Chain<'_>) -> bool {
    let reports = chain.iter().map(|(_, link)| link).chain([whole]);
    let mut widths = reports.filter_map(|report| report.index_width);
    let first = widths.next();
    widths.all(|width| Some(width) == first)
}

/// Whether a cycle of blocks or a recursion in the function `name` may have become a loop op on the
/// way. A later link could then remove it, since only loop ops are taken to end (O13).
fn may_lift_a_cycle(
    harness: &Harness<'_>,
    name: &str,
    links: &[(Pass, [Arc<Module>; 2])],
    pairs: &[Vec<Pair>],
) -> bool {
    let mut versions = links
        .iter()
        .zip(pairs)
        .filter_map(|((_, [before, _]), pairs)| {
            let function = pairs.iter().find(|pair| pair.name == name)?.before?;
            Some((Program::new(before, harness.semantics), function))
        });
    let has_loop_op = |(program, function): (Program<'_>, Op)| {
        let is_loop = |op| {
            program
                .module()
                .def(op)
                .is_some_and(|def| def.loop_like.is_some())
        };
        program.reachable_ops(function).into_iter().any(is_loop)
    };
    let first = versions.next();
    first.is_some_and(|(program, function)| has_cycle(&program, function))
        && versions.any(has_loop_op)
}

/// Whether `function` can reach a cycle of blocks or a recursion.
fn has_cycle(program: &Program<'_>, function: Op) -> bool {
    let module = program.module();
    let has_back_edge = |&region: &Region| {
        let (tree, mut seen) = (DominatorTree::new(module, region), FxHashSet::default());
        tree.reverse_post_order().iter().any(|&block| {
            seen.insert(block);
            (module.block_successors(block).iter()).any(|next| seen.contains(next))
        })
    };
    program.reachable_ops(function).into_iter().any(|op| {
        let mut regions = module
            .regions(op)
            .iter()
            .filter(|&&one| module.entry_block(one).is_some());
        regions.any(has_back_edge)
            || module.has_trait(op, Trait::Function) && program.is_recursive(op)
    })
}

/// Every link from the one side to the other, if there are several and all can be read.
fn links(harness: &Harness<'_>, sides: &Sides) -> Option<Vec<(Pass, [Arc<Module>; 2])>> {
    let history = harness.record_to(sides.before.clone(), &sides.after).ok()?;
    let read = |source: &_| harness.read_version(sides.before.context(), source);
    (history.steps.len() > 1).then_some(())?;
    let links = history.links(read);
    links
        .map(|link| Some((link.pass, link.sides.ok()?)))
        .collect()
}

fn holds(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Proved { .. } | Verdict::Tested { .. })
}

/// Reports that include those on the functions called `names`.
fn check_link(
    harness: &Harness<'_>,
    modules: &[Arc<Module>; 2],
    pairs: &[Pair],
    names: &[&str],
) -> Vec<Report> {
    let mut wanted = pairs.to_vec();
    wanted.retain(|pair| names.contains(&&*pair.name));
    if wanted.is_empty() {
        return Vec::new();
    }
    // A private function is checked through its callers, so none of those may be left out.
    let is_private = |pair: &Pair| pair.before.is_some_and(|op| !modules[0].is_public(op));
    let pairs = if wanted.iter().any(is_private) {
        pairs
    } else {
        &wanted
    };
    let [before, after] =
        (modules.each_ref()).map(|module| Program::new(module, harness.semantics));
    let reports = check_pairs(&before, &after, pairs, &harness.options, &|| ());
    let or_unknown = |(pair, report): (&Pair, Result<Report, _>)| {
        report.unwrap_or_else(|error| Report::new(&pair.name, Verdict::unknown(format!("{error}"))))
    };
    pairs.iter().zip(reports).map(or_unknown).collect()
}

/// Tries the counterexample of the first link that does not hold.
fn try_on_the_ends(
    harness: &Harness<'_>,
    sides: &Sides,
    pair: &Pair,
    whole: &mut Checked,
    (pass, broken): &(&Pass, Report),
) {
    let Some(found) = broken.verdict.counterexample() else {
        return;
    };
    let options = Options {
        try_first: Some(found.arguments.clone()),
        ..harness.options.clone()
    };
    let [before, after] =
        [&sides.before, &sides.after].map(|side| Program::new(side, harness.semantics));
    let retried =
        (whole.report.through.is_none()).then(|| check_pair(&before, &after, pair, &options));
    match retried {
        Some(Ok(report)) if report.verdict.counterexample().is_some() => {
            *whole = Checked::new(report, pair, &sides.before, &sides.after);
        }
        _ if broken.verdict.is_failure() => {
            whole.report.verdict = Verdict::unknown(format!(
                "the pipeline is undecided, but {} is refuted by itself; --each-pass shows how",
                pass.name
            ));
        }
        _ => {}
    }
}

/// Gives the whole the verdict of a chain in which every link is proved or tested.
fn join(whole: &mut Report, chain: &Chain<'_>) {
    let (mut costliest, mut weakest) = (Method::Identity, None);
    let mut joint = Evidence {
        inputs: usize::MAX,
        ..Evidence::default()
    };
    for (pass, link) in chain {
        match &link.verdict {
            Verdict::Proved { method, .. } => costliest = costliest.max(*method),
            Verdict::Tested { evidence, reason } => {
                joint.inputs = joint.inputs.min(evidence.inputs);
                joint.tolerance = joint.tolerance.or(evidence.tolerance.clone());
                weakest.get_or_insert((pass, reason));
            }
            _ => unreachable!("the chain is unbroken"),
        }
    }
    whole.verdict = match (weakest, &whole.verdict) {
        (None, _) => Verdict::Proved {
            method: costliest,
            note: Some("each pass is proved by itself".into()),
        },
        (_, Verdict::Tested { .. } | Verdict::Unknown { lead: Some(_), .. }) => return,
        (Some((pass, reason)), _) => Verdict::Tested {
            evidence: Box::new(joint),
            reason: format!(
                "each pass is proved or tested by itself; in {}, {reason}",
                pass.name
            )
            .into(),
        },
    };
    for (_, link) in chain {
        whole.rests_on_lowering |= link.rests_on_lowering;
        whole.index_width = whole.index_width.or(link.index_width);
        for assumption in &link.assumes {
            if !whole.assumes.contains(assumption) {
                whole.assumes.push(*assumption);
            }
        }
    }
}
