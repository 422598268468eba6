//! Shares one budget among campaigns against many commands, by what each yields.
//!
//! The commands take turns, each of one job and its triage. Against the clock every thread takes
//! turns of its own, and a turn costs what it took. With a limit on programs the turns come one at
//! a time and cost what was estimated, so that the findings do not depend on the number of threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_tool::{RunError, Tool, harness};
use rustc_hash::FxHashMap;

use super::run::{REDUCTION_COST, Run};
use super::{Campaign, Deadlines, Error, Fuzz, Observer, Record};
use crate::blame::Rule;
use crate::findings::Finding;
use crate::findings::coverage::Counts;
use crate::reduce::{Failing, Symptom};
use crate::shape::{Shape, Similarity};

/// What a wrong result with a new cause is worth, beside the rewards for rewrites.
const WRONG_RESULT_REWARD: f64 = 100.0;

/// What every target is credited with, so that one bad turn does not end it.
const PRIOR_REWARD: f64 = 1.0;

/// The seconds of exploring before any turn, so that there are targets to choose from.
const FIRST_CREDIT: f64 = 2.0;

/// A test pass may not be meant to keep meaning, so it is left alone after this many findings.
const MAX_FINDINGS_OF_TEST_PASS: u64 = 3;

/// A command to fuzz.
pub struct Target {
    pub tool: Tool,
    pub programs: Fuzz,
    /// Targets that run the same passes share their time, and most of their crashes.
    pub passes: Vec<String>,
    /// From 0 to 1. It multiplies what the target yields.
    pub promise: f64,
    /// A test pass expects the input of its tests, so only its wrong results are findings.
    pub is_test: bool,
}

/// What came of looking at one command.
pub struct Explored {
    pub target: Option<Target>,
    /// In estimated seconds.
    pub cost: f64,
}

/// Where targets come from.
pub trait Targets: Sync {
    /// Looks at one more command, if there is one.
    fn explore(&self) -> Result<Option<Explored>, harness::Error>;

    /// The part of the time that exploring may take, below 1.
    fn share_of_time(&self) -> f64 {
        0.5
    }
}

impl Targets for Mutex<std::vec::IntoIter<Target>> {
    fn explore(&self) -> Result<Option<Explored>, harness::Error> {
        let target = self.lock().expect("taking does not panic").next();
        Ok(target.map(|target| Explored {
            target: Some(target),
            cost: 0.0,
        }))
    }
}

/// What became of one target.
#[derive(Debug)]
pub struct TargetReport {
    pub arguments: Vec<String>,
    pub passes: Vec<String>,
    pub counts: Counts,
    /// Why it could not go on.
    pub error: Option<harness::Error>,
}

/// Whether an error is about the tool, and not about one command.
pub(super) fn ends_all_targets(error: &harness::Error) -> bool {
    use RunError::{Bytecode, NoOutput, StrayText};
    !matches!(
        error,
        harness::Error::SetUp(NoOutput | Bytecode | StrayText(_))
            | harness::Error::Refused(_)
            | harness::Error::Rejected { .. }
    )
}

/// A fold that fails. Any pass that folds would fail on the same programs again.
struct FaultyFold {
    shape: Shape,
    verdict: String,
}

type FaultyFolds = Mutex<Vec<FaultyFold>>;

impl FaultyFold {
    /// Other faults leave more to go by than a wrong result does, whose shape must be distinctive.
    fn explains(&self, Failing { specimen, symptom }: &Failing) -> bool {
        let module = &specimen.module;
        !symptom.is_refuted()
            && symptom.verdict() == self.verdict
            && self.shape.is_in(module, module.root(), Similarity::LastOp)
    }
}

/// The campaign against one target, which also hears of its findings.
struct Member<'a> {
    campaign: Campaign<'a>,
    observer: &'a dyn Observer,
    faulty_folds: &'a FaultyFolds,
    wrong_results: AtomicU64,
}

impl Observer for Member<'_> {
    fn programs_done(&self, count: u64) {
        self.observer.programs_done(count);
    }

    fn found(&self, finding: &Finding) {
        let is_wrong = finding.verdict() == Symptom::Refuted(None).verdict();
        (self.wrong_results).fetch_add(is_wrong.into(), Ordering::Relaxed);
        lock(self.faulty_folds).extend(faulty_fold(&self.campaign, finding));
        self.observer.found(finding);
    }
}

fn faulty_fold(campaign: &Campaign<'_>, finding: &Finding) -> Option<FaultyFold> {
    matches!(finding.blame.rule, Rule::Fold(_)).then_some(())?;
    let context = campaign.harness.semantics.context();
    let module = foldcheck_ir::parse_and_verify(&context, "before.mlir", &finding.before).ok()?;
    let main = defined_functions(&module).last()?;
    Some(FaultyFold {
        shape: Shape::of(&Specimen { module, main }),
        verdict: finding.verdict().to_owned(),
    })
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no update panics")
}

/// What a thread takes for a turn.
struct Work<'a> {
    run: Run<'a>,
    programs: Fuzz,
    /// How many of the faulty folds it avoids.
    folds_avoided: usize,
}

struct Entry<'a> {
    member: &'a Member<'a>,
    /// `None` during its turn, and after its last.
    work: Option<Work<'a>>,
    promise: f64,
    is_test: bool,
    reward: f64,
    spent: f64,
    report: TargetReport,
}

#[derive(Default)]
struct Schedule<'a> {
    entries: Vec<Entry<'a>>,
    /// The seconds that exploring may still take.
    credit: f64,
    /// The entries that reduce each kind of crash, hang or invalid output.
    reducers: FxHashMap<Symptom, Vec<usize>>,
}

impl<'a> Schedule<'a> {
    /// Takes the work of the entry that is most behind, if each were to get time in proportion to
    /// the root of its reward.
    fn take_turn(&mut self) -> Option<(usize, Work<'a>)> {
        let mut groups: FxHashMap<&[String], (f64, u64)> = FxHashMap::default();
        let wrong_results = |entry: &Entry<'_>| entry.member.wrong_results.load(Ordering::Relaxed);
        for entry in &self.entries {
            let (size, found) = groups.entry(&entry.report.passes).or_default();
            *size += 1.0;
            *found += wrong_results(entry);
        }
        let claim = |(number, entry): (usize, &Entry<'_>)| {
            let (size, found) = groups[&entry.report.passes[..]];
            let is_done = entry.is_test && found >= MAX_FINDINGS_OF_TEST_PASS;
            let reward = entry.promise * (PRIOR_REWARD + entry.reward) / size
                + WRONG_RESULT_REWARD * wrong_results(entry) as f64;
            (entry.work.is_some() && !is_done).then(|| (number, entry.spent / reward.sqrt()))
        };
        let claims = self.entries.iter().enumerate().filter_map(claim);
        let (number, _) = claims.min_by(|(_, one), (_, other)| one.total_cmp(other))?;
        Some((number, self.entries[number].work.take()?))
    }

    /// Takes the work of an entry whose failures wait to be triaged.
    fn take_held_back(&mut self) -> Option<(usize, Work<'a>)> {
        let mut entries = self.entries.iter_mut().enumerate();
        entries.find_map(|(number, entry)| {
            Some((number, entry.work.take_if(|it| it.run.held_back() > 0)?))
        })
    }

    /// Whether a failure of this entry is worth reducing.
    fn examines(&mut self, number: usize, failing: &Failing) -> bool {
        let entry = &self.entries[number];
        if failing.symptom.is_refuted() || entry.is_test {
            return failing.symptom.is_refuted();
        }
        let reducers = self.reducers.entry(failing.symptom.clone()).or_default();
        let shares_a_pass = |&other: &usize| {
            let mut passes = self.entries[other].report.passes.iter();
            passes.any(|pass| entry.report.passes.contains(pass))
        };
        // A crash in a named function is most likely one fault, whichever pass calls that.
        let is_located = matches!(&failing.symptom, Symptom::Crashed(how) if how.contains("::"));
        if !reducers
            .iter()
            .any(|other| is_located || shares_a_pass(other))
        {
            reducers.push(number);
        }
        reducers.contains(&number)
    }
}

struct Portfolio<'a, 'base> {
    base: &'base Campaign<'base>,
    targets: &'a dyn Targets,
    record: &'a Record,
    observer: &'base dyn Observer,
    deadlines: Deadlines,
    max_programs: Option<u64>,
    members: &'a boxcar::Vec<Member<'base>>,
    faulty_folds: &'base FaultyFolds,
    schedule: Mutex<Schedule<'a>>,
    has_failed: AtomicBool,
}

impl Campaign<'_> {
    /// Runs a campaign like this one against each target, until the time is up or all together
    /// have made `max_programs`. The targets' tools take the place of its own.
    pub fn run_each(
        &self,
        targets: &dyn Targets,
        max_programs: Option<u64>,
        record: &Record,
        observer: &dyn Observer,
    ) -> Result<Vec<TargetReport>, Error> {
        let earlier = self.out.findings()?;
        let earlier = earlier.iter().chain(&self.known);
        let faulty_folds = Mutex::new(earlier.filter_map(|it| faulty_fold(self, it)).collect());
        let members = boxcar::Vec::new();
        let portfolio = Portfolio {
            base: self,
            targets,
            record,
            observer,
            deadlines: Deadlines::after(self.time),
            max_programs,
            members: &members,
            faulty_folds: &faulty_folds,
            schedule: Mutex::new(Schedule {
                credit: FIRST_CREDIT,
                ..Schedule::default()
            }),
            has_failed: AtomicBool::new(false),
        };
        let work = || {
            let result = portfolio.work();
            (portfolio.has_failed).fetch_or(result.is_err(), Ordering::Relaxed);
            result
        };
        match max_programs {
            Some(_) => work()?,
            None => (rayon::broadcast(|_| work()).into_iter()).collect::<Result<(), _>>()?,
        }
        record.save()?;
        let entries = std::mem::take(&mut lock(&portfolio.schedule).entries);
        Ok(entries.into_iter().map(|entry| entry.report).collect())
    }
}

impl<'a> Portfolio<'a, '_> {
    fn work(&self) -> Result<(), Error> {
        while !self.is_over() {
            let may_explore = lock(&self.schedule).credit >= 0.0;
            if may_explore && self.explore()? {
                continue;
            }
            let turn = lock(&self.schedule).take_turn();
            match turn {
                Some((number, work)) => self.play(number, work)?,
                None if self.explore()? => {}
                None => break,
            }
        }
        self.finish()
    }

    /// Triages the failures that the targets have held back, for as long as there is time.
    fn finish(&self) -> Result<(), Error> {
        while !self.has_failed.load(Ordering::Relaxed) {
            let waiting = lock(&self.schedule).take_held_back();
            let Some((number, mut work)) = waiting else {
                break;
            };
            if (self.deadlines.triage).is_some_and(|end| Instant::now() >= end) {
                let count = work.run.held_back() as u64;
                (self.record).update(|coverage| coverage.counts.unexplained += count);
                continue;
            }
            let triaged = work.run.triage_held_back();
            let entry = &mut lock(&self.schedule).entries[number];
            match triaged {
                // Other threads may still be giving turns.
                Ok(_) => entry.work = Some(work),
                Err(Error::Harness(error)) if !ends_all_targets(&error) => {
                    entry.report.error = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
            || self.deadlines.is_search_over()
            || (self.max_programs).is_some_and(|most| self.record.counts().programs >= most)
    }

    fn cost(&self, started: Instant, estimate: f64) -> f64 {
        match self.max_programs {
            Some(_) => estimate,
            None => started.elapsed().as_secs_f64(),
        }
    }

    /// Returns whether there was a command to look at.
    fn explore(&self) -> Result<bool, Error> {
        let started = Instant::now();
        let Some(Explored { target, cost }) = self.targets.explore()? else {
            return Ok(false);
        };
        let entry = target.map(|target| self.entry(target)).transpose()?;
        let mut schedule = lock(&self.schedule);
        schedule.entries.extend(entry);
        schedule.credit -= self.cost(started, cost);
        Ok(true)
    }

    fn entry(&self, target: Target) -> Result<Entry<'a>, Error> {
        let arguments = target.tool.arguments().to_vec();
        let member = &self.members[self.members.push(Member {
            campaign: Campaign {
                harness: self.base.harness.with_tool(target.tool),
                ..self.base.clone()
            },
            observer: self.observer,
            faulty_folds: self.faulty_folds,
            wrong_results: AtomicU64::new(0),
        })];
        Ok(Entry {
            member,
            work: Some(Work {
                run: Run::new(&member.campaign, self.record, member, self.deadlines)?,
                programs: target.programs,
                folds_avoided: 0,
            }),
            promise: target.promise,
            is_test: target.is_test,
            reward: 0.0,
            spent: 0.0,
            report: TargetReport {
                arguments,
                passes: target.passes,
                counts: Counts::default(),
                error: None,
            },
        })
    }

    fn play(&self, number: usize, mut work: Work<'a>) -> Result<(), Error> {
        let started = Instant::now();
        for FaultyFold { shape, .. } in &lock(self.faulty_folds)[work.folds_avoided..] {
            if !shape.is_broad() {
                work.run.feedback.avoid(shape, Similarity::Wiring);
            }
            work.folds_avoided += 1;
        }
        let examines = |failing: &Failing| {
            let is_known = lock(self.faulty_folds)
                .iter()
                .any(|it| it.explains(failing));
            !is_known && lock(&self.schedule).examines(number, failing)
        };
        let round = match work.run.round(&mut work.programs, 1, &examines) {
            Ok(round) => round,
            Err(Error::Harness(error)) if !ends_all_targets(&error) => {
                lock(&self.schedule).entries[number].report.error = Some(error);
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        self.record.save()?;
        let cost = self.cost(
            started,
            round.gained.cost + round.reduced as f64 * REDUCTION_COST,
        );
        let share = self.targets.share_of_time();
        let mut schedule = lock(&self.schedule);
        schedule.credit += cost * share / (1.0 - share);
        let entry = &mut schedule.entries[number];
        entry.work = round.goes_on.then_some(work);
        entry.reward += round.gained.reward;
        entry.spent += cost;
        entry.report.counts += round.counts;
        Ok(())
    }
}
