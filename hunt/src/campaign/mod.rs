//! Puts a stream of programs through a tool, and keeps one finding for each cause of failure.
//!
//! Work goes in rounds. The jobs of a round run in parallel; then their failures are triaged in
//! order, and what was learnt steers the next round. The size of a round depends only on its
//! number, so the findings do not depend on the number of threads.

mod feedback;
mod fuzz;
mod job;
mod known_failures;
pub mod probe;
mod record;
mod triage;

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use foldcheck_check::{Engine, Options};
use foldcheck_generate::sweep::Sweep;
use foldcheck_ir::Module;
use foldcheck_tool::harness::{self, Harness};
use rayon::prelude::*;

use crate::findings::coverage::Counts;
use crate::findings::{self, Finding, Folder};
use feedback::Feedback;
pub use fuzz::Fuzz;
pub use record::Record;
use triage::Triage;

/// The first rounds are small, because a crash is expensive until it is known and avoided.
const MAX_JOBS_PER_ROUND: u64 = 64;
const MAX_BATCHES_PER_JOB: u64 = 8;

/// In a campaign that screens, one job in this many still gets every rung, for the bugs that show
/// on few inputs.
const THOROUGH_EVERY: u64 = 16;

/// A batch may hold hundreds of programs with one crash. So a job stops at its first, and runs again
/// once that is avoided; only after this many stops are all its crashes isolated.
const MAX_INTERRUPTIONS: u32 = 8;

/// Failures found just in time get this much longer, or a tenth of the campaign, to be reduced.
const MIN_GRACE: Duration = Duration::from_secs(3);

/// How a campaign checks, unless it is told otherwise.
pub fn check_options() -> Options {
    Options {
        // How long a tiny program must keep the tool busy to count as a hang.
        timeout: Duration::from_secs(3),
        // Nearly all that is refuted at all is refuted at once, and a slow proof finds no bug.
        effort: Some(Duration::from_millis(1)),
        ..Options::default()
    }
}

/// A numbered stream of batches, each of a few hundred public functions.
pub trait Programs: Sync {
    /// Appends a batch to `module`, with any private function before its callers, under names that
    /// no other batch uses. Returns false, and appends nothing, past the last batch.
    fn append(&self, batch: u64, module: &mut Module) -> bool;

    /// Hears of a small program that the tool rewrote in a way not seen before.
    fn learn(&mut self, _program: String) {}
}

impl Programs for Sweep {
    fn append(&self, batch: u64, module: &mut Module) -> bool {
        const BATCH: u64 = 250;
        let first = batch.saturating_mul(BATCH);
        let numbers = first..self.count().min(first.saturating_add(BATCH));
        self.append_programs(numbers.clone(), module);
        !numbers.is_empty()
    }
}

/// One of several campaigns that share out the batches of a stream. Written `I/N`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// How many shards there are.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The stream's number for this shard's `nth` batch.
    fn batch(self, nth: u64) -> u64 {
        nth * self.count + self.number % self.count
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// `0/N` is the same shard as `N/N`, so that schedulers may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(i, n)| Some((i.parse::<u32>().ok()?, n.parse::<u32>().ok()?)));
        match parts {
            Some((number, count)) if count > 0 && number <= count => Ok(Self {
                number: number.into(),
                count: count.into(),
            }),
            _ => Err("expected I/N with I at most N, such as 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Hears how a campaign is getting on.
pub trait Observer: Sync {
    /// This many more programs are done. Called from many threads.
    fn programs_done(&self, _count: u64) {}
    /// A finding with a new cause has been saved.
    fn found(&self, _finding: &Finding) {}
}

impl Observer for () {}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Harness(#[from] harness::Error),
    #[error(transparent)]
    Findings(#[from] findings::Error),
}

/// A tool, and where its faults are kept.
pub struct Campaign<'a> {
    pub harness: Harness<'a>,
    pub out: Folder,
    /// Findings whose causes are not reported again. Those in `out` count too.
    pub known: Vec<Finding>,
    /// Recorded in each finding.
    pub seed: u64,
    /// Also recorded: the flags that gave `harness` the meanings of other dialects.
    pub meaning_flags: Vec<String>,
    pub shard: Shard,

    /// When to stop making programs, if the stream has not ended.
    pub time: Option<Duration>,
    /// Whether most batches get only the cheapest rungs. A few programs in a hundred need more, and
    /// would take nine tenths of the time.
    pub screens: bool,
}

impl Campaign<'_> {
    /// An empty record, for [`Self::run`] to fill.
    pub fn record(&self) -> Record {
        let run = format!("{} {}", self.seed, self.shard);
        Record::new(self.out.clone(), self.harness.tool.command(), run)
    }

    pub fn run(
        &self,
        programs: &mut dyn Programs,
        record: &Record,
        observer: &dyn Observer,
    ) -> Result<Counts, Error> {
        let started = Instant::now();
        let deadline = self.time.map(|time| started + time);
        let is_over = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let triage_deadline = self
            .time
            .map(|time| started + time + MIN_GRACE.max(time / 10));
        let mut triage = Triage::new(self, record, observer, triage_deadline)?;
        let mut feedback = Feedback::default();
        let mut next_batch = 0;
        let mut is_last = false;
        for round in 0.. {
            let length = MAX_BATCHES_PER_JOB.min(1 + round);
            let count = MAX_JOBS_PER_ROUND.min(2 + round);
            let mut jobs: Vec<u64> = (0..count).collect();
            let earlier_programs = record.counts().programs;
            for attempt in 0..=MAX_INTERRUPTIONS {
                let run = |&job: &u64| {
                    let first = next_batch + job * length;
                    let batches = (first..first + length).map(|nth| self.shard.batch(nth));
                    let harness = self.harness_for(round + job, attempt);
                    let result = job::run(
                        &harness,
                        programs,
                        batches.take_while(|_| !is_over()),
                        &feedback,
                    )?;
                    let registry = self.harness.semantics.registry();
                    record.update(|coverage| coverage.add(result.counts, &result.pairs, registry));
                    observer.programs_done(result.counts.programs);
                    Ok(result)
                };
                let results: Vec<job::JobResult> =
                    jobs.par_iter().map(run).collect::<Result<_, Error>>()?;
                let mut failures = Vec::new();
                for (job, result) in std::mem::take(&mut jobs).into_iter().zip(results) {
                    jobs.extend(result.is_interrupted.then_some(job));
                    is_last |= !result.is_interrupted && result.batches < length;
                    feedback.avoid_rejected(result.rejected);
                    feedback
                        .novel(result.rewritten)
                        .for_each(|program| programs.learn(program));
                    failures.extend(result.failures);
                }
                triage.process(failures)?;
                triage.known_failures.apply_bans(&mut feedback);
            }
            triage
                .known_failures
                .decay(record.counts().programs - earlier_programs);
            triage.known_failures.apply_bans(&mut feedback);
            next_batch += count * length;
            record.save()?;
            if is_last {
                break;
            }
        }
        Ok(record.counts())
    }

    fn harness_for(&self, turn: u64, attempt: u32) -> Harness<'_> {
        let mut harness = self.harness.for_searching();
        harness.stops_at_fatal = attempt < MAX_INTERRUPTIONS;
        if self.screens && turn % THOROUGH_EVERY != THOROUGH_EVERY - 1 {
            harness.options.engine = Engine::Screening;
        }
        harness
    }
}
