//! Decides a pair of functions that use memory, tensors or other values with an element rule.
//!
//! Their terms stand for many cells at once, so a model of them is only a candidate, which the
//! interpreter must confirm. This file chooses among the ways of looking for a proof: for all
//! sizes, by running a static program in full, and with the ops on memory taken as events.

use foldcheck_semantics::symbolic::{Cut, Loops};

use super::bounded::Problem;
use super::session::{Request, Runs, Session, Shortcuts, Stop};
use super::{is_elementwise_on_vectors, loop_forms, proved, trials};
use crate::prover::Answer;
use crate::{Function, Reason, Unrolled, Verdict};

/// A static program with at most this many terms is run in full before its loops are matched.
const SMALL_RUN_TERMS: usize = 40_000;

/// The most terms, and executed ops, of one side that is run in full.
const MAX_FULL_RUN_TERMS: usize = 3_000_000;

/// The trips for which loops are unrolled, once there is no proof for all trips.
const UNROLLED_TRIPS: [usize; 2] = [2, 4];

/// The part of the time limit that each way gets.
const ALL_SIZES_SHARE: u32 = 3;
const SMALL_RUN_SHARE: u32 = 6;
const EVENTS_SHARE: u32 = 10;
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

/// The search for a proof, and why it has none so far.
struct Search<'s, 'a> {
    session: &'s mut Session<'a>,
    reason: Option<Reason>,
}

pub(super) fn decide(session: &mut Session<'_>) -> Result<Verdict, Stop> {
    session.restart(Shortcuts::default())?;
    // One input needs no search, and testing tries it.
    if session.request.pinned.is_some() {
        return Ok(Verdict::unknown(Reason::NoProofForAllSizes));
    }
    trials::first_look(session)?;
    let mut search = Search {
        session,
        reason: None,
    };
    search.run()?;
    Ok(Verdict::unknown(
        search.reason.unwrap_or(Reason::NoProofForAllSizes),
    ))
}

impl Search<'_, '_> {
    /// A verdict, a proof included, ends the search as a [`Stop`].
    fn run(&mut self) -> Result<(), Stop> {
        let Request {
            before,
            after,
            options,
            ..
        } = self.session.request;
        let usual = Shortcuts {
            follows_choices: true,
            ..Shortcuts::default()
        };
        let coarse = Shortcuts {
            one_element: is_elementwise_on_vectors(before, after),
            counts_skipped_events: true,
            ..usual
        };
        let plain = Loops::Cut(Cut::default());
        let in_full = |terms| Shortcuts {
            every_index: Some(terms),
            ..usual
        };

        let first = self.execute(coarse, plain)?;
        let repeats = first.as_ref().is_none_or(Runs::repeat);
        let may_skip_events = first
            .iter()
            .flat_map(Runs::both)
            .any(|run| run.may_skip_events);
        let mut has_run_in_full = false;
        if repeats {
            has_run_in_full =
                self.attempt(in_full(SMALL_RUN_TERMS), Loops::Full, SMALL_RUN_SHARE)?;
            self.attempt(coarse, plain, ALL_SIZES_SHARE)?;
        } else if let Some(runs) = first {
            self.session
                .within(options.timeout / ALL_SIZES_SHARE, |session| {
                    Search {
                        session,
                        reason: None,
                    }
                    .prove(&runs)
                })?;
        }
        if may_skip_events || coarse.one_element {
            self.attempt(usual, plain, ALL_SIZES_SHARE)?;
        }
        if self.session.environment.has_memory() {
            let reason = self.reason.take();
            self.attempt(
                Shortcuts {
                    memory_as_events: true,
                    follows_choices: false,
                    ..coarse
                },
                plain,
                EVENTS_SHARE,
            )?;
            self.reason = reason;
        }
        if !has_run_in_full {
            let terms = self
                .session
                .request
                .affordable_terms()
                .min(MAX_FULL_RUN_TERMS);
            has_run_in_full = self.attempt(in_full(terms), Loops::Full, 1)?;
        }
        if repeats && !has_run_in_full {
            self.unroll(usual)?;
        }
        Ok(())
    }

    /// The two runs, unless they take too long or are too large.
    fn execute(&mut self, shortcuts: Shortcuts, loops: Loops<'_>) -> Result<Option<Runs>, Stop> {
        match self
            .session
            .restart(shortcuts)
            .and_then(|()| self.session.execute(loops))
        {
            Ok(runs) => Ok(Some(runs)),
            Err(Stop::Verdict(Verdict::Unknown { reason, .. })) => {
                self.reason = self
                    .reason
                    .take()
                    .or((!matches!(loops, Loops::Full)).then_some(reason));
                Ok(None)
            }
            Err(Stop::Verdict(_))
                if shortcuts.memory_as_events || shortcuts.every_index.is_some() =>
            {
                Ok(None)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Looks for a proof with one part in `share` of the time limit. Says whether the two could be executed.
    fn attempt(
        &mut self,
        shortcuts: Shortcuts,
        loops: Loops<'_>,
        share: u32,
    ) -> Result<bool, Stop> {
        if self.session.request.is_out_of_time() {
            return Ok(false);
        }
        let (time, reason) = (
            self.session.request.options.timeout / share,
            &mut self.reason,
        );
        self.session.within(time, |session| {
            let mut search = Search {
                session,
                reason: reason.take(),
            };
            let runs = search.execute(shortcuts, loops)?;
            let outcome = runs.as_ref().map(|runs| search.prove(runs)).transpose()?;
            *reason = search.reason;
            Ok(outcome.is_some())
        })
    }

    fn prove(&mut self, runs: &Runs) -> Result<(), Stop> {
        let session = &mut *self.session;
        let is_cut = runs.repeat() && session.shortcuts.every_index.is_none();
        let method = match is_cut {
            true => loop_forms::prove(session, runs)?,
            false => match Problem::new(session, runs, 2).search(session) {
                Answer::Unsatisfiable(method) => Some(method),
                Answer::Satisfiable(..) => None,
                Answer::Unknown(reason) => {
                    self.reason.get_or_insert(Reason::GaveUp(reason));
                    None
                }
            },
        };
        match method {
            Some(method) => Err(Stop::Verdict(proved(session, &runs.before, method))),
            None => Ok(()),
        }
    }

    /// Finds how many trips the two agree for, or that their loops never make more.
    fn unroll(&mut self, shortcuts: Shortcuts) -> Result<(), Stop> {
        let mut unrolled = Unrolled::Nothing;
        let time = self.session.request.options.timeout / UNROLLING_SHARE;
        self.session.within(time, |session| {
            for trips in UNROLLED_TRIPS {
                let size = session.request.affordable_terms() / (8 * UNROLLING_SHARE) as usize;
                let loops = Loops::Unroll { trips, size };
                let Ok(runs) = session
                    .restart(shortcuts)
                    .and_then(|()| session.execute(loops))
                else {
                    break;
                };
                if runs.both().iter().any(|run| run.out_of_budget) {
                    break;
                }
                let problem = Problem::new(session, &runs, UNROLLING_SHARE);
                match problem.search_within_bound(session) {
                    Answer::Unsatisfiable(_) => unrolled = Unrolled::Trips(trips),
                    Answer::Satisfiable(..) | Answer::Unknown(_) => break,
                }
                if let Answer::Unsatisfiable(method) = problem.search(session) {
                    return Err(Stop::Verdict(proved(session, &runs.before, method)));
                }
            }
            Ok(())
        })?;
        let then = self.reason.take().map(Box::new);
        self.reason = Some(Reason::LoopsUnmatched { unrolled, then });
        Ok(())
    }
}
