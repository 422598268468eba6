//! Decides a pair of functions that use memory, tensors or other values with an element rule.
//!
//! Their terms stand for many cells at once, so a model of them is only a candidate, which the
//! interpreter must confirm. This file chooses among the ways of looking for a proof: for all
//! sizes, by running a static program in full, and with the ops on memory taken as events.

use foldcheck_semantics::symbolic::{Cut, Loops, Run, Scope};

use super::bounded::Problem;
use super::session::{Request, Runs, Session, Shortcuts, Stop};
use super::{candidate, is_elementwise_on_vectors, loop_forms, proved, trials};
use crate::prover::Answer;
use crate::{Engine, Function, Method, Reason, Unrolled, Verdict};

/// A static program with at most this many terms is run in full before its loops are matched.
const SMALL_RUN_TERMS: usize = 40_000;

/// A function is large if it has more terms than this with its loops cut open.
const LARGE_OUTLINE_TERMS: usize = 100_000;

/// The most terms, and executed ops, of one side that is run in full.
const MAX_FULL_RUN_TERMS: usize = 3_000_000;

/// The trips for which loops are unrolled, once there is no proof for all trips.
const UNROLLED_TRIPS: [usize; 2] = [2, 4];

/// The part of the time limit that each way gets.
const ALL_SIZES_SHARE: u32 = 3;
const SMALL_RUN_SHARE: u32 = 6;
const EVENTS_SHARE: u32 = 10;
const SHORT_TURN_SHARE: u32 = 10;
const UNLIKELY_SHARE: u32 = 30;
const UNROLLING_SHARE: u32 = 50;

/// Whether either side has a value that is more than its lanes.
pub(super) fn is_needed(request: &Request<'_>) -> bool {
    [request.before, request.after]
        .into_iter()
        .any(|Function { program, op }| {
            let module = program.module();
            let is_shaped = |value| {
                let ty = module.value_type(value);
                module.context().storage_width(ty).is_none()
                    && program
                        .layout(ty, request.assumptions)
                        .is_ok_and(|layout| !layout.is_plain())
            };
            program.reachable_ops(op).into_iter().any(|op| {
                let blocks = module
                    .regions(op)
                    .iter()
                    .flat_map(|&region| module.blocks(region));
                let arguments = blocks
                    .flat_map(|block| module.block_arguments(block))
                    .copied();
                module.results(op).chain(arguments).any(is_shaped)
            })
        })
}

/// A way of executing the two sides.
#[derive(Clone, Copy)]
struct Attempt {
    shortcuts: Shortcuts,
    loops: Loops<'static>,
    /// It gets one part in this many of the time limit.
    share: u32,
}

/// How far an attempt got that found no proof.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Executed,
    /// It was too large or too slow, though it may not be with more room.
    TooLarge,
    Impossible,
}

/// The search for a proof. A verdict, a proof included, ends it as a [`Stop`].
#[derive(Default)]
struct Search {
    /// What to say if there is no proof: why a model was not believed, or which limit was reached.
    explained: Option<Verdict>,
    reason: Option<Reason>,
    /// Whether a query had a model, which the interpreter did not confirm.
    has_met_model: bool,
}

pub(super) fn decide(session: &mut Session<'_>) -> Result<Verdict, Stop> {
    session.restart(Shortcuts::default())?;
    let mut search = Search::default();
    // One input needs no search, and testing tries it. Screening does nothing but test.
    if session.request.pinned.is_none() && session.request.options.engine != Engine::Screening {
        let has_finished = trials::first_look(session, None)?;
        if session.request.options.seeks_proofs {
            search.run(session, has_finished)?;
        }
    }
    let Search {
        explained, reason, ..
    } = search;
    Ok(explained.unwrap_or_else(|| Verdict::unknown(reason.unwrap_or(Reason::NoProofForAllSizes))))
}

/// How deeply the loops of a run are nested.
fn depth(run: &Run) -> usize {
    let parent = |&index: &usize| match run.loops[index].parent {
        Some(Scope::Loop(parent)) => Some(parent),
        _ => None,
    };
    let depths =
        (0..run.loops.len()).map(|index| std::iter::successors(Some(index), parent).count());
    depths.max().unwrap_or(0)
}

impl Search {
    /// `has_finished` says that a run of the first look came to its end.
    fn run(&mut self, session: &mut Session<'_>, has_finished: bool) -> Result<(), Stop> {
        let Request { before, after, .. } = session.request;
        let usual = Shortcuts {
            follows_choices: true,
            ..Shortcuts::default()
        };
        let coarse = Shortcuts {
            one_element: is_elementwise_on_vectors(before, after),
            counts_skipped_events: true,
            ..usual
        };
        let for_all_sizes = |shortcuts| Attempt {
            shortcuts,
            loops: Loops::Cut(Cut::default()),
            share: ALL_SIZES_SHARE,
        };
        let in_full = |terms, share| Attempt {
            shortcuts: Shortcuts {
                every_index: Some(terms),
                ..usual
            },
            loops: Loops::Full,
            share,
        };
        let whole = in_full(
            session.request.affordable_terms().min(MAX_FULL_RUN_TERMS),
            1,
        );

        let outline = self.execute(session, for_all_sizes(coarse))?.ok();
        let outline_terms = session.terms.size();
        let repeats = outline.as_ref().is_none_or(Runs::repeat);
        let is_coarse = coarse.one_element
            || outline
                .iter()
                .flat_map(Runs::both)
                .any(|run| run.may_skip_events);
        let has_memory = session.environment.has_memory();
        // Loops that were nested more deeply, as by tiling, are seldom matched, and finding that out takes long.
        let is_deeper = outline.as_ref().is_some_and(|runs| {
            !runs.before.loops.is_empty() && depth(&runs.after) > depth(&runs.before)
        });
        session.has_tried_counters |= is_deeper;
        let mut full_run = Progress::TooLarge;
        match outline {
            Some(runs) if !repeats => {
                self.within_share(session, ALL_SIZES_SHARE, |search, session| {
                    search.prove(session, &runs)
                })?
            }
            // Each way is slow on a large function, so the one that works best gets a short turn first.
            Some(_) if outline_terms > LARGE_OUTLINE_TERMS && !is_deeper => {
                if !has_finished {
                    trials::first_look(session, Some(outline_terms as u64))?;
                }
                self.attempt(
                    session,
                    Attempt {
                        share: SHORT_TURN_SHARE,
                        ..for_all_sizes(coarse)
                    },
                )?;
                full_run = self.attempt(
                    session,
                    Attempt {
                        share: ALL_SIZES_SHARE,
                        ..whole
                    },
                )?;
                if full_run != Progress::Executed {
                    self.attempt(session, for_all_sizes(coarse))?;
                }
            }
            _ => {
                full_run = self.attempt(session, in_full(SMALL_RUN_TERMS, SMALL_RUN_SHARE))?;
                // Cutting the loops open only forgets things, so it seldom rules out a model of the full run.
                let share = if is_deeper || self.has_met_model {
                    UNLIKELY_SHARE
                } else {
                    ALL_SIZES_SHARE
                };
                self.attempt(
                    session,
                    Attempt {
                        share,
                        ..for_all_sizes(coarse)
                    },
                )?;
            }
        }
        if is_coarse {
            self.attempt(session, for_all_sizes(usual))?;
        }
        if has_memory && !is_deeper {
            let shortcuts = Shortcuts {
                memory_as_events: true,
                follows_choices: false,
                ..coarse
            };
            Search::default().attempt(
                session,
                Attempt {
                    share: EVENTS_SHARE,
                    ..for_all_sizes(shortcuts)
                },
            )?;
        }
        if full_run == Progress::TooLarge
            && trials::may_end_within(session, MAX_FULL_RUN_TERMS as u64)
        {
            full_run = self.attempt(session, whole)?;
        }
        if repeats && full_run != Progress::Executed {
            self.within_share(session, UNROLLING_SHARE, |search, session| {
                search.unroll(session, usual)
            })?;
        }
        Ok(())
    }

    fn within_share<T>(
        &mut self,
        session: &mut Session<'_>,
        share: u32,
        work: impl FnOnce(&mut Search, &mut Session<'_>) -> T,
    ) -> T {
        session.within(session.request.options.timeout / share, |session| {
            work(self, session)
        })
    }

    fn execute(
        &mut self,
        session: &mut Session<'_>,
        attempt: Attempt,
    ) -> Result<Result<Runs, Progress>, Stop> {
        let Attempt {
            shortcuts, loops, ..
        } = attempt;
        let is_optional = shortcuts.memory_as_events || !matches!(loops, Loops::Cut(_));
        match session
            .restart(shortcuts)
            .and_then(|()| session.execute(loops))
        {
            Ok(runs) => Ok(Ok(runs)),
            Err(Stop::Verdict(Verdict::Unknown { reason, .. })) => {
                self.reason = self.reason.take().or((!is_optional).then_some(reason));
                let was_large =
                    session.request.is_out_of_time() || session.environment.has_met_size_limit();
                Ok(Err(if was_large {
                    Progress::TooLarge
                } else {
                    Progress::Impossible
                }))
            }
            Err(Stop::Verdict(_)) if is_optional => Ok(Err(Progress::Impossible)),
            Err(stop) => Err(stop),
        }
    }

    fn attempt(&mut self, session: &mut Session<'_>, attempt: Attempt) -> Result<Progress, Stop> {
        if session.request.is_out_of_time() {
            return Ok(Progress::TooLarge);
        }
        self.within_share(session, attempt.share, |search, session| {
            match search.execute(session, attempt)? {
                Ok(runs) => search.prove(session, &runs).map(|()| Progress::Executed),
                Err(progress) => Ok(progress),
            }
        })
    }

    fn prove(&mut self, session: &mut Session<'_>, runs: &Runs) -> Result<(), Stop> {
        let method = if runs.repeat() && session.shortcuts.every_index.is_none() {
            loop_forms::prove(session, runs)?
        } else {
            let problem = Problem::new(session, runs, 2);
            let answer = problem.search(session);
            self.judge(session, runs, &problem, answer)?
        };
        method.map_or(Ok(()), |method| {
            Err(Stop::Verdict(proved(session, &runs.before, method)))
        })
    }

    /// Gives the method if the answer is a proof.
    fn judge(
        &mut self,
        session: &mut Session<'_>,
        runs: &Runs,
        problem: &Problem<'_>,
        answer: Answer,
    ) -> Result<Option<Method>, Stop> {
        let Shortcuts {
            memory_as_events,
            one_element,
            counts_skipped_events,
            ..
        } = session.shortcuts;
        let is_coarse = memory_as_events
            || one_element
            || counts_skipped_events && runs.both().iter().any(|run| run.may_skip_events);
        match answer {
            Answer::Unsatisfiable(method) => return Ok(Some(method)),
            Answer::Satisfiable(..) if is_coarse => {}
            Answer::Satisfiable(model, _) => {
                self.has_met_model = true;
                let lead = candidate::try_model(session, problem, model.clone())?;
                self.explained = problem.explain(session, &model, lead);
            }
            Answer::Unknown(reason) => _ = self.reason.get_or_insert(Reason::GaveUp(reason)),
        }
        Ok(None)
    }

    /// Finds how many trips the two agree for, or that their loops never make more.
    fn unroll(&mut self, session: &mut Session<'_>, shortcuts: Shortcuts) -> Result<(), Stop> {
        let (mut unrolled, earlier) = (Unrolled::Nothing, self.reason.take());
        for trips in UNROLLED_TRIPS {
            let size = session.request.affordable_terms() / (8 * UNROLLING_SHARE) as usize;
            let attempt = Attempt {
                shortcuts,
                loops: Loops::Unroll { trips, size },
                share: UNROLLING_SHARE,
            };
            let Some(runs) = self
                .execute(session, attempt)?
                .ok()
                .filter(|runs| runs.both().iter().all(|run| !run.out_of_budget))
            else {
                break;
            };
            let problem = Problem::new(session, &runs, UNROLLING_SHARE);
            let answer = problem.search_within_bound(session);
            if self.judge(session, &runs, &problem, answer)?.is_none() {
                break;
            }
            unrolled = Unrolled::Trips(trips);
            if let Answer::Unsatisfiable(method) = problem.search(session) {
                return Err(Stop::Verdict(proved(session, &runs.before, method)));
            }
        }
        self.reason = Some(Reason::LoopsUnmatched {
            unrolled,
            then: earlier.map(Box::new),
        });
        Ok(())
    }
}
