//! Looks for a way of cutting the loops of the two sides under which they run in step.
//!
//! Every way describes the same two programs, so a proof under any of them is a proof.

use std::time::Instant;

use foldcheck_ir::Block;
use foldcheck_semantics::symbolic::{Cut, Loops, Run, Scope, Split};

use super::bounded::Problem;
use super::counters::Counters;
use super::houdini::{Start, Unproved};
use super::recursion;
use super::session::{Runs, Session, Stop};
use crate::{Engine, Method};

/// Loops of up to this many trips are unrolled in a second try, since a pass may have unrolled or
/// folded them while it kept the others.
const SHORT_LOOP_TRIPS: usize = 16;

/// The largest factor by which a loop is taken to have been unrolled.
const MAX_FACTOR: u128 = 64;

/// In a function with more loops than this, they are split only all at once.
const MAX_LOOPS_SPLIT_ALONE: usize = 6;

/// How far loops are unrolled to see whether the harder proofs are worth trying.
const SCREENED_TRIPS: usize = 6;

/// `plain` has every loop cut at its header.
pub(super) fn prove(session: &mut Session<'_>, plain: &Runs) -> Result<Option<Method>, Stop> {
    let testing_first = plain
        .both()
        .map(|run| run.loops.iter().filter(|each| each.tests_first).count());
    // Where only one side tests first, its loops were most likely lowered or raised.
    let rotations = match testing_first {
        [0, 0] => &[false][..],
        [before, after] if before == after => &[false, true],
        _ => &[true, false],
    };
    let by_equality = prove_whole(session, plain, rotations, Start::BY_EQUALITY)?;
    if by_equality.is_err() && plain.before.is_abstract {
        if let proved @ Some(_) = super::induction::prove_unpartnered(session, plain) {
            return Ok(proved);
        }
    } else if by_equality.is_err() {
        super::trials::first_look(session, None)?;
    }
    // What is left asks harder questions about the same code.
    if by_equality != Err(Unproved::Broken)
        || plain.before.loops.is_empty()
        || std::mem::replace(&mut session.has_tried_counters, true)
        || !plain.before.is_abstract && differ_plainly(session)
    {
        return Ok(by_equality.ok());
    }
    // Part of the time is kept for finding a counterexample. With memory these proofs seldom succeed.
    let left = session
        .request
        .deadline
        .saturating_duration_since(Instant::now());
    let time = if plain.before.is_abstract {
        left / 5
    } else {
        left * 2 / 3
    };
    let outcome = session.within(time, |session| {
        match prove_whole(session, plain, rotations, Start::BY_COUNTERS)? {
            // Peeling and unrolling copy the body.
            Err(_) if plain.after.values.len() > plain.before.values.len() => {
                prove_split(session, plain, rotations[0])
            }
            outcome => Ok(outcome),
        }
    });
    Ok(outcome.ok().and_then(Result::ok))
}

fn differ_plainly(session: &mut Session<'_>) -> bool {
    let (trips, size) = (SCREENED_TRIPS, session.request.affordable_terms() / 1024);
    let counts = std::mem::take(&mut session.shortcuts.counts_skipped_events);
    let engine = std::mem::replace(&mut session.engine, Engine::Screening);
    let runs = session.execute(Loops::Unroll { trips, size });
    let differ = runs.is_ok_and(|runs| Problem::new(session, &runs, 8).differs_plainly(session));
    (session.engine, session.shortcuts.counts_skipped_events) = (engine, counts);
    differ
}

/// Matches each loop with at most one on the other side.
fn prove_whole(
    session: &mut Session<'_>,
    plain: &Runs,
    rotations: &[bool],
    starts: &[Start],
) -> Result<Result<Method, Unproved>, Stop> {
    let loop_counts = |runs: &Runs| runs.both().map(|run| run.loops.len());
    let mut outcome = Err(Unproved::Broken);
    for constant_trips in [0, SHORT_LOOP_TRIPS] {
        for &rotates in rotations {
            let cut = Cut {
                constant_trips,
                rotates,
                split: None,
            };
            let is_plain = constant_trips == 0 && !rotates;
            let recut = (!is_plain).then(|| session.execute(Loops::Cut(cut)));
            let Ok(recut) = recut.transpose() else {
                continue;
            };
            let runs = recut.as_ref().unwrap_or(plain);
            if constant_trips > 0 && loop_counts(runs) == loop_counts(plain) {
                break;
            }
            match recursion::prove_with_callees(session, runs, starts)? {
                Err(Unproved::Broken) => {}
                Err(Unproved::TooHard) => outcome = Err(Unproved::TooHard),
                proved => return Ok(proved),
            }
        }
    }
    Ok(outcome)
}

/// Runs loops of *before* in the stages into which a pass may have peeled or unrolled them.
fn prove_split(
    session: &mut Session<'_>,
    plain: &Runs,
    rotates: bool,
) -> Result<Result<Method, Unproved>, Stop> {
    let counters = Counters::of(session, plain);
    let [old, new] = plain
        .both()
        .map(|run| counters.sample_strides(session.terms, run));
    let ratio = |(&old, &new): (&u128, &u128)| (old > 0 && new % old == 0).then(|| new / old);
    let pairs = old
        .iter()
        .flat_map(|old| new.iter().map(move |new| (old, new)));
    let mut factors: Vec<u128> = pairs.filter_map(ratio).chain([1]).collect();
    factors.retain(|factor| (1..=MAX_FACTOR).contains(factor));
    factors.sort_unstable_by(|first, second| second.cmp(first));
    factors.dedup();

    let mut stages = Vec::new();
    for factor in factors.into_iter().map(|factor| factor as usize) {
        stages.extend([(0, factor, None), (0, factor, Some(factor))]);
    }
    stages.push((1, 0, None));
    let is_nest = plain.before.loops.iter().any(|each| each.parent.is_some());
    for headers in &loops_to_split(&plain.before) {
        for &(peeled, factor, last_trips) in &stages {
            for keeps_rest_whole in [false, true]
                .into_iter()
                .take(1 + usize::from(is_nest && headers.len() > 1))
            {
                let split = Split {
                    headers,
                    peeled,
                    factor,
                    last_trips,
                    keeps_rest_whole,
                };
                let runs = session.execute(Loops::Cut(Cut {
                    constant_trips: 0,
                    rotates,
                    split: Some(split),
                }))?;
                if runs.before.loops.len() == runs.after.loops.len()
                    && let proved @ Ok(_) =
                        recursion::prove_with_callees(session, &runs, Start::BY_COUNTERS)?
                {
                    return Ok(proved);
                }
            }
        }
    }
    Ok(Err(Unproved::Broken))
}

/// The sets of loops that a pass may have split: the innermost, all, or any one.
fn loops_to_split(run: &Run) -> Vec<Vec<Block>> {
    let headers = |keeps: &dyn Fn(usize) -> bool| -> Vec<Block> {
        let kept = (0..run.loops.len()).filter(|&index| keeps(index));
        kept.map(|index| run.loops[index].header).collect()
    };
    let is_innermost = |index| {
        run.loops
            .iter()
            .all(|each| each.parent != Some(Scope::Loop(index)))
    };
    let mut sets = vec![headers(&is_innermost)];
    let alone = (0..run.loops.len()).filter(|_| run.loops.len() <= MAX_LOOPS_SPLIT_ALONE);
    for set in
        std::iter::once(headers(&|_| true)).chain(alone.map(|index| vec![run.loops[index].header]))
    {
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    sets
}
