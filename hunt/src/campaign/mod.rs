//! Puts a stream of programs through a tool, and keeps one finding for each cause of failure.

mod bandit;
mod fate;
mod feedback;
mod fuzz;
mod job;
mod known_failures;
pub mod passes;
pub mod portfolio;
pub mod probe;
mod record;
mod rewrites;
mod run;
mod triage;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use foldcheck_check::Options;
use foldcheck_generate::sweep::Sweep;
use foldcheck_ir::Module;
use foldcheck_tool::harness::{self, Harness};

use crate::findings::coverage::Counts;
use crate::findings::{self, Finding, Folder};
pub use bandit::Yield;
pub use fuzz::Fuzz;
pub use record::Record;
use run::Run;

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

    /// The number of the family that a public function is from, if the stream has families.
    fn family_of(&self, _function: &str) -> Option<usize> {
        None
    }

    /// Hears what came of the latest programs of each family.
    fn learn(&mut self, _lessons: BTreeMap<usize, Lesson>) {}
}

/// What came of some programs of one family.
#[derive(Default)]
pub struct Lesson {
    pub gained: Yield,
    /// Small programs that the tool rewrote in a way that is still new.
    pub examples: Vec<String>,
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
#[derive(Clone)]
pub struct Campaign<'a> {
    pub harness: Harness<'a>,
    pub out: Folder,
    /// Findings whose causes are not reported again. Those in `out` count too.
    pub known: Vec<Finding>,
    /// Is asked whether it has each new fault too.
    pub reference: Option<findings::Reference>,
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
        let mut run = Run::new(self, record, observer, Deadlines::after(self.time))?;
        while run.round(programs, run.growing_round(), &|_| true)?.goes_on {
            record.save()?;
        }
        record.save()?;
        Ok(record.counts())
    }
}

/// When a campaign stops making programs, and when it stops reducing them.
#[derive(Clone, Copy)]
struct Deadlines {
    search: Option<Instant>,
    triage: Option<Instant>,
}

impl Deadlines {
    fn after(time: Option<Duration>) -> Self {
        let now = Instant::now();
        Self {
            search: time.map(|time| now + time),
            triage: time.map(|time| now + time + MIN_GRACE.max(time / 10)),
        }
    }

    fn is_search_over(self) -> bool {
        self.search.is_some_and(|end| Instant::now() >= end)
    }
}
