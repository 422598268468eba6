//! A campaign against one command, a round at a time.
//!
//! The jobs of a round run in parallel; then their failures are triaged in order, and what was
//! learnt steers the next round. The size of a round depends only on the programs before it, so
//! the findings do not depend on the number of threads.

use std::collections::BTreeMap;

use foldcheck_check::Engine;
use foldcheck_tool::harness::{self, Harness};
use rayon::prelude::*;

use super::feedback::Feedback;
use super::job::{CRASH_COST, HANG_COST, Job, JobResult, Outcome};
use super::rewrites::Novelty;
use super::triage::Triage;
use super::{Campaign, Deadlines, Error, Lesson, Observer, Programs, Record, Yield};
use crate::findings::coverage::Counts;
use crate::reduce::{Failing, Symptom};

/// The first rounds are small, so that the campaign soon knows what to aim at and what to avoid.
const MAX_JOBS_PER_ROUND: u64 = 64;
const MAX_BATCHES_PER_JOB: u64 = 12;

/// The estimated seconds of a job: enough to make up for starting the tool, and little enough for a
/// campaign to end on time.
const JOB_COST: f64 = 0.6;

/// In a campaign that screens, one job in this many still gets every rung, for the bugs that show
/// on few inputs.
const THOROUGH_EVERY: u64 = 16;

/// With a tool that cannot split files, each crash takes many runs to find. So a job stops at its
/// first, and runs again once that is avoided; only after this many stops are all isolated.
const MAX_INTERRUPTIONS: u32 = 8;

/// The estimated seconds for reducing and blaming a failure.
pub const REDUCTION_COST: f64 = 0.4;
const HANG_REDUCTION_COST: f64 = 2.0;

/// Wrong results matter most, and other faults are slow to reduce. So those wait until the search
/// has had this many estimated seconds, and after that get about as much time as the search.
const HEAD_START: f64 = 3.0;

/// The most failures with one symptom that wait. They most likely have few causes.
const MAX_HELD_BACK_ALIKE: usize = 32;

pub struct Run<'a> {
    campaign: &'a Campaign<'a>,
    record: &'a Record,
    observer: &'a dyn Observer,
    deadlines: Deadlines,
    triage: Triage<'a>,
    held_back: Vec<Failing>,
    /// The estimated seconds of search before those are triaged.
    debt: f64,
    pub feedback: Feedback,
    novelty: Novelty,
    rounds: u64,
    jobs: u64,
    next_batch: u64,
    /// What a batch of the last round cost.
    batch_cost: f64,
    /// Whether the tool failed on some program in a third of its jobs or more.
    expects_faults: bool,
}

/// What a round came to.
#[derive(Default)]
pub struct Round {
    /// Whether there are more programs, and time for them.
    pub goes_on: bool,
    pub counts: Counts,
    pub gained: Yield,
    /// How many failures were reduced.
    pub reduced: usize,
}

impl<'a> Run<'a> {
    pub fn new(
        campaign: &'a Campaign<'a>,
        record: &'a Record,
        observer: &'a dyn Observer,
        deadlines: Deadlines,
    ) -> Result<Self, Error> {
        Ok(Self {
            campaign,
            record,
            observer,
            deadlines,
            triage: Triage::new(campaign, record, observer, deadlines.triage)?,
            held_back: Vec::new(),
            debt: HEAD_START,
            feedback: Feedback::default(),
            novelty: Novelty::default(),
            rounds: 0,
            jobs: 0,
            next_batch: 0,
            batch_cost: 0.0,
            expects_faults: false,
        })
    }

    /// How many jobs the next round has, if the campaign has the machine to itself.
    pub fn growing_round(&self) -> u64 {
        MAX_JOBS_PER_ROUND.min(2 + self.rounds)
    }

    /// Runs `count` jobs, and triages the failures that it `examines`.
    pub fn round(
        &mut self,
        programs: &mut dyn Programs,
        count: u64,
        examines: &dyn Fn(&Failing) -> bool,
    ) -> Result<Round, Error> {
        let longest = MAX_BATCHES_PER_JOB.min(1 + self.rounds);
        let length = ((JOB_COST / self.batch_cost) as u64).clamp(1, longest);
        let mut round = Round {
            goes_on: true,
            ..Round::default()
        };
        let mut jobs: Vec<u64> = (0..count).collect();
        let mut faulty_jobs = 0;
        for attempt in 0..=MAX_INTERRUPTIONS {
            let run = |&job: &u64| self.run_job(programs, job, length, attempt);
            let results: Vec<JobResult> = jobs.par_iter().map(run).collect::<Result<_, _>>()?;
            let (mut failures, mut outcomes) = (Vec::new(), Vec::new());
            for (job, result) in std::mem::take(&mut jobs).into_iter().zip(results) {
                jobs.extend(result.is_interrupted.then_some(job));
                round.goes_on &= result.is_interrupted || result.batches == length;
                faulty_jobs += u64::from(result.has_sifted_out);
                if let Some((error, program)) = result.internal_error {
                    self.record.note_internal_error(error, Some(&program))?;
                }
                round.counts += result.counts;
                self.feedback.avoid_rejected(result.rejected);
                failures.extend(result.failures.into_iter().filter(examines));
                outcomes.extend(result.outcomes);
            }
            let (wrong, others) = failures.into_iter().partition(|it| it.symptom.is_refuted());
            round.reduced += self.triage(wrong)?;
            self.hold_back(others);
            self.debt -= outcomes
                .iter()
                .map(|it| it.cost + it.fault_cost)
                .sum::<f64>();
            let newly_banned = match self.debt <= 0.0 || !round.goes_on || !jobs.is_empty() {
                true => self.triage_held_back()?,
                false => self.triage_frequent()?,
            };
            round.reduced += newly_banned;
            programs.learn(self.lessons(outcomes, newly_banned > 0, &mut round.gained));
            if jobs.is_empty() {
                break;
            }
            self.triage.known_failures.apply_bans(&mut self.feedback);
        }
        self.triage.known_failures.decay(round.counts.programs);
        self.triage.known_failures.apply_bans(&mut self.feedback);
        self.batch_cost = round.gained.cost / (count * length) as f64;
        self.expects_faults = 3 * faulty_jobs >= count;
        self.rounds += 1;
        self.jobs += count;
        self.next_batch += count * length;
        Ok(round)
    }

    /// Adds up what the programs gained, in `total` and by family. With new bans, the faults so far
    /// say little about what a family is going to cost.
    fn lessons(
        &mut self,
        outcomes: Vec<Outcome>,
        has_new_bans: bool,
        total: &mut Yield,
    ) -> BTreeMap<usize, Lesson> {
        let mut lessons: BTreeMap<usize, Lesson> = BTreeMap::new();
        for outcome in outcomes {
            let rewrite = outcome.rewrite.as_ref();
            let (reward, is_new) = rewrite.map_or((0.0, false), |it| self.novelty.add(it));
            let gained = |fault_cost: f64| Yield {
                programs: 1.0,
                reward,
                cost: outcome.cost + fault_cost,
            };
            *total += gained(outcome.fault_cost);
            if let Some(family) = outcome.family {
                let lesson = lessons.entry(family).or_default();
                lesson.gained += gained(if has_new_bans {
                    0.0
                } else {
                    outcome.fault_cost
                });
                lesson.examples.extend(outcome.example.filter(|_| is_new));
            }
        }
        lessons
    }

    /// Gives how many of the failures were reduced.
    fn triage(&mut self, failures: Vec<Failing>) -> Result<usize, Error> {
        match self.triage.process(failures) {
            Err(Error::Harness(harness::Error::Internal(error))) => {
                self.record.note_internal_error(error, None)?;
                Ok(0)
            }
            reduced => reduced,
        }
    }

    fn hold_back(&mut self, failures: Vec<Failing>) {
        for failing in failures {
            let alike = self
                .held_back
                .iter()
                .filter(|it| it.symptom == failing.symptom);
            if self.triage.known_failures.recognise(&failing).is_none()
                && alike.count() < MAX_HELD_BACK_ALIKE
            {
                self.held_back.push(failing);
            }
        }
    }

    /// Triages the crashes, hangs and invalid outputs that wait. Gives how many were reduced.
    pub fn triage_held_back(&mut self) -> Result<usize, Error> {
        let failures = std::mem::take(&mut self.held_back);
        let reduced = self.triage(failures)?;
        self.debt = self.debt.max(0.0) + reduced as f64 * REDUCTION_COST;
        Ok(reduced)
    }

    /// The same for the crashes and hangs that have recurred until a ban would have been cheaper.
    fn triage_frequent(&mut self) -> Result<usize, Error> {
        let count = |symptom: &Symptom| {
            self.held_back
                .iter()
                .filter(|it| it.symptom == *symptom)
                .count()
        };
        let is_frequent = |Failing { symptom, .. }: &Failing| match symptom {
            Symptom::Crashed(_) => count(symptom) as f64 * CRASH_COST >= REDUCTION_COST,
            Symptom::Hung => count(symptom) as f64 * HANG_COST >= HANG_REDUCTION_COST,
            _ => false,
        };
        let mut chosen = Vec::from_iter(self.held_back.iter().map(is_frequent)).into_iter();
        let failures = self
            .held_back
            .extract_if(.., |_| chosen.next() == Some(true));
        let failures = failures.collect();
        self.triage(failures)
    }

    /// How many failures wait for [`Self::triage_held_back`].
    pub fn held_back(&self) -> usize {
        self.held_back.len()
    }

    fn run_job(
        &self,
        programs: &dyn Programs,
        job: u64,
        length: u64,
        attempt: u32,
    ) -> Result<JobResult, Error> {
        let first = self.next_batch + job * length;
        let batches = (first..first + length).map(|nth| self.campaign.shard.batch(nth));
        let harness = self.harness_for(self.jobs + job, attempt);
        let job = Job {
            harness: &harness,
            programs,
            feedback: &self.feedback,
            novelty: &self.novelty,
            is_repeat: attempt > 0,
            expects_faults: self.expects_faults,
        };
        let result = job.run(batches.take_while(|_| !self.deadlines.is_search_over()))?;
        let registry = harness.semantics.registry();
        self.record
            .update(|coverage| coverage.add(result.counts, &result.pairs, registry));
        self.observer.programs_done(result.counts.programs);
        Ok(result)
    }

    fn harness_for(&self, job: u64, attempt: u32) -> Harness<'_> {
        let mut harness = self.campaign.harness.for_searching();
        harness.stops_at_fatal = attempt < MAX_INTERRUPTIONS;
        if self.campaign.screens && job % THOROUGH_EVERY != THOROUGH_EVERY - 1 {
            harness.options.engine = Engine::Screening;
        }
        harness
    }
}
