//! The targets of `fuzz --all-passes`: each pass that a tool lists and that changes our programs,
//! with its options, and then short pipelines of those.

mod listing;
mod settings;
mod survey;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard};

use foldcheck_tool::harness::{self, Harness};
use foldcheck_tool::{TimeLimit, Tool};
use rustc_hash::FxHashSet;

use super::Fuzz;
use super::portfolio::{Explored, Target, Targets, ends_all_targets};
use listing::{Listing, Syntax};
use survey::{Effect, Survey};

/// The pass that applies every fold.
const FOLDING_PASS: &str = "canonicalize";

/// How many options of a pass are set at once.
const MAX_SETTINGS: usize = 2;

const MAX_PIPELINES: usize = 4096;
const PIPELINE_LENGTHS: std::ops::RangeInclusive<usize> = 2..=3;

/// Once each likely pass has been surveyed, one command in this many is a pipeline.
const PIPELINE_EVERY: usize = 6;

/// The part of the time that surveys may take while passes wait, and when only pipelines are left.
const SHARE_FOR_PASSES: f64 = 1.0 / 2.0;
const SHARE_FOR_PIPELINES: f64 = 1.0 / 32.0;

/// The estimated seconds of one run in a survey.
const RUN_COST: f64 = 0.06;

/// How promising a command or a family is if the survey saw nothing, but has a reason to doubt that.
const DOUBTFUL: f64 = 1.0 / 16.0;

/// The same without such a reason.
const UNLIKELY: f64 = 1.0 / 256.0;

/// A test pass is taken to be wrong on purpose if this many samples are refuted, and half of all.
const MIN_REFUTED_ON_PURPOSE: usize = 3;

/// The order in which commands are surveyed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Pass,
    OptionOfActivePass,
    OptionOfIdlePass,
    /// Its name has a dialect that we do not know.
    ForeignPass,
    SecondOption,
}

/// A pass and the options that are set, by their numbers in the listing.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Invocation {
    pass: usize,
    settings: Vec<(usize, String)>,
}

/// How far the passes have been surveyed.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub listed: usize,
    pub surveyed: usize,
    /// Commands with options, and pipelines, that have been surveyed.
    pub settings: usize,
    pub pipelines: usize,
    /// Test passes that are refuted on most programs which they change, and were not fuzzed.
    pub wrong_on_purpose: BTreeSet<String>,
}

struct Agenda {
    waiting: BTreeMap<Rank, VecDeque<Invocation>>,
    /// What pipelines start with: commands that change programs, and were not seen to be wrong.
    active: Vec<Invocation>,
    /// Passes that did nothing, but may act on what another leaves.
    idle: Vec<Invocation>,
    pipelines: FxHashSet<Vec<Invocation>>,
    random: fastrand::Rng,
    tally: Tally,
}

pub struct AllPasses<'a> {
    harness: Harness<'a>,
    listing: Listing,
    programs: Fuzz,
    survey: Survey<'a>,
    agenda: Mutex<Agenda>,
}

impl<'a> AllPasses<'a> {
    /// Each pass is surveyed on some `batches` of `programs`. `None` if the tool lists no pass.
    pub fn new(
        harness: &Harness<'a>,
        programs: Fuzz,
        batches: u64,
        seed: u64,
    ) -> Result<Option<Self>, harness::Error> {
        let asking = harness.tool.with_more(&["--help"]);
        let mut listing = Listing::parse(&asking.run("", TimeLimit::Full)?.unwrap_or_default());
        if listing.passes.is_empty() {
            return Ok(None);
        }
        // General passes have short names. They go first, so that folds are blamed on them.
        (listing.passes).sort_by_key(|pass| (is_test(&pass.name), words(&pass.name).count()));
        let folding = (listing.passes.iter()).position(|pass| pass.name == FOLDING_PASS);
        let plain = |pass| Invocation {
            pass,
            settings: Vec::new(),
        };
        let folder = command(&harness.tool, &listing, folding.map(plain).as_slice());
        let mut waiting: BTreeMap<Rank, VecDeque<_>> = BTreeMap::new();
        for (number, pass) in listing.passes.iter().enumerate() {
            let rank = match is_foreign(harness, &listing, &pass.name) {
                true => Rank::ForeignPass,
                false => Rank::Pass,
            };
            waiting.entry(rank).or_default().push_back(plain(number));
        }
        Ok(Some(Self {
            survey: Survey::new(harness, &folder, &programs, batches)?,
            agenda: Mutex::new(Agenda {
                waiting,
                active: Vec::new(),
                idle: Vec::new(),
                pipelines: FxHashSet::default(),
                random: fastrand::Rng::with_seed(seed),
                tally: Tally {
                    listed: listing.passes.len(),
                    ..Tally::default()
                },
            }),
            harness: harness.clone(),
            listing,
            programs,
        }))
    }

    pub fn tally(&self) -> Tally {
        self.agenda().tally.clone()
    }

    fn agenda(&self) -> MutexGuard<'_, Agenda> {
        self.agenda.lock().expect("no update panics")
    }

    fn name(&self, invocation: &Invocation) -> &str {
        &self.listing.passes[invocation.pass].name
    }

    /// The command for `passes`, what it does to each family, and the runs that it took to find out.
    fn try_out(&self, passes: &[Invocation]) -> Result<(Tool, Vec<Effect>, usize), harness::Error> {
        let survey = |tool: &Tool| match passes {
            [only] => self.survey.of_pass(tool, only.pass),
            _ => self.survey.of_pipeline(tool, passes[passes.len() - 1].pass),
        };
        let mut tool = command(&self.harness.tool, &self.listing, passes);
        let mut surveyed = survey(&tool)?;
        if surveyed.effects.is_empty()
            && let Some(nested) = tool.nested_in_functions()?
        {
            surveyed = survey(&nested)?;
            tool = nested;
        }
        Ok((tool, surveyed.effects, surveyed.runs))
    }

    /// Plans what follows from the survey of one pass. Returns whether the pass is to be fuzzed.
    fn follow_up(&self, invocation: &Invocation, effects: &[Effect]) -> bool {
        let total = |count: fn(&Effect) -> usize| effects.iter().map(count).sum::<usize>();
        let (judged, refuted) = (total(|it| it.judged), total(|it| it.refuted));
        let (name, is_plain) = (self.name(invocation), invocation.settings.is_empty());
        let is_foreign = is_foreign(&self.harness, &self.listing, name);
        let mut agenda = self.agenda();
        let is_wrong = refuted >= MIN_REFUTED_ON_PURPOSE && 2 * refuted >= judged;
        if is_wrong && is_test(name) {
            agenda.tally.wrong_on_purpose.insert(name.to_owned());
        } else if !is_test(name) && judged > 0 && refuted == 0 {
            agenda.active.push(invocation.clone());
        } else if !is_test(name) && !is_foreign && is_plain && total(|it| it.changed) == 0 {
            agenda
                .idle
                .extend((!effects.is_empty()).then(|| invocation.clone()));
        }

        let rank = match (is_plain, judged > 0) {
            (true, true) => Some(Rank::OptionOfActivePass),
            (true, false) => (!is_foreign).then_some(Rank::OptionOfIdlePass),
            (false, true) => {
                (invocation.settings.len() < MAX_SETTINGS).then_some(Rank::SecondOption)
            }
            (false, false) => None,
        };
        if let Some(rank) = rank {
            let options = self.listing.passes[invocation.pass].options.iter();
            let is_set = |option| invocation.settings.iter().any(|(set, _)| *set == option);
            for (number, option) in options.enumerate().filter(|&(number, _)| !is_set(number)) {
                for setting in settings::settings(option) {
                    let mut next = invocation.clone();
                    next.settings.push((number, setting));
                    next.settings.sort();
                    let waiting = agenda.waiting.entry(rank).or_default();
                    if !waiting.contains(&next) {
                        waiting.push_back(next);
                    }
                }
            }
        }
        !(is_wrong && is_test(name))
    }

    /// How promising each family is. The samples are few, and miss what is rare. So a pass that
    /// changed none still gets the families that it failed on, or that have a dialect in its name.
    fn priors(&self, passes: &[Invocation], effects: &[Effect]) -> Vec<f64> {
        let doubted = match passes {
            [only] if only.settings.is_empty() => Some(self.name(only)),
            _ => None,
        };
        let doubted = doubted.filter(|name| !is_foreign(&self.harness, &self.listing, name));
        let dialects = Vec::from_iter(doubted.into_iter().flat_map(words));
        let prior = |(effect, share): (&Effect, f64)| match effect {
            Effect { judged: 1.., .. } => 1.0,
            Effect { changed: 1.., .. } => UNLIKELY,
            Effect { unseen: 1.., .. } if doubted.is_some_and(|name| !is_test(name)) => DOUBTFUL,
            _ if share > 0.5 => DOUBTFUL,
            _ => UNLIKELY,
        };
        let shares = self.survey.shares_with(&dialects);
        effects.iter().zip(shares).map(prior).collect()
    }
}

impl Targets for AllPasses<'_> {
    fn explore(&self) -> Result<Option<Explored>, harness::Error> {
        let Some(passes) = self.agenda().next() else {
            return Ok(None);
        };
        let (tool, effects, runs) = match self.try_out(&passes) {
            Ok(tried) => tried,
            Err(error) if ends_all_targets(&error) => return Err(error),
            Err(_) => (self.harness.tool.clone(), Vec::new(), 1),
        };
        let is_wanted = match &passes[..] {
            [only] => self.follow_up(only, &effects),
            _ => true,
        };
        let priors = self.priors(&passes, &effects);
        let best = priors.iter().copied().fold(UNLIKELY, f64::max);
        let names: Vec<String> = passes.iter().map(|it| self.name(it).to_owned()).collect();
        let target = (is_wanted && best > UNLIKELY).then(|| Target {
            programs: self.programs.aimed(priors, tool.arguments()),
            tool,
            promise: if names.len() > 1 { DOUBTFUL } else { best },
            is_test: names.iter().any(|name| is_test(name)),
            passes: names,
        });
        Ok(Some(Explored {
            target,
            cost: runs as f64 * RUN_COST,
        }))
    }

    fn share_of_time(&self) -> f64 {
        match self.agenda().waiting.values().all(VecDeque::is_empty) {
            true => SHARE_FOR_PIPELINES,
            false => SHARE_FOR_PASSES,
        }
    }
}

impl Agenda {
    fn next(&mut self) -> Option<Vec<Invocation>> {
        self.waiting.retain(|_, waiting| !waiting.is_empty());
        let tally = &self.tally;
        let turn = tally.surveyed + tally.settings + tally.pipelines;
        let is_pipeline = self.waiting.is_empty()
            || !self.waiting.contains_key(&Rank::Pass) && turn.is_multiple_of(PIPELINE_EVERY);
        if is_pipeline && let Some(pipeline) = self.new_pipeline() {
            self.tally.pipelines += 1;
            return Some(pipeline);
        }
        let invocation = self.waiting.first_entry()?.get_mut().pop_front()?;
        match invocation.settings.is_empty() {
            true => self.tally.surveyed += 1,
            false => self.tally.settings += 1,
        }
        Some(vec![invocation])
    }

    fn new_pipeline(&mut self) -> Option<Vec<Invocation>> {
        const DRAWS: usize = 32;
        for _ in (0..DRAWS).filter(|_| self.pipelines.len() < MAX_PIPELINES) {
            let mut pipeline = vec![self.random.choice(&self.active)?.clone()];
            for _ in 1..self.random.usize(PIPELINE_LENGTHS) {
                let is_idle = !self.idle.is_empty() && self.random.u8(..3) == 0;
                let pool = if is_idle { &self.idle } else { &self.active };
                pipeline.extend(self.random.choice(pool).cloned());
            }
            pipeline.dedup_by_key(|invocation| invocation.pass);
            if pipeline.len() > 1 && !self.pipelines.contains(&pipeline) {
                self.pipelines.insert(pipeline.clone());
                return Some(pipeline);
            }
        }
        None
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['-', '_'])
}

fn is_test(pass: &str) -> bool {
    words(pass).any(|word| word == "test")
}

/// Whether the name of a pass has a dialect of the tool's that we do not know.
fn is_foreign(harness: &Harness<'_>, listing: &Listing, pass: &str) -> bool {
    let is_unknown = |name: &&String| harness.semantics.registry().dialect(name).is_none();
    let unknown = listing.dialects.iter().filter(is_unknown);
    let mut prefixes = unknown.filter_map(|dialect| words(dialect).next());
    prefixes.any(|prefix| !is_test(prefix) && words(pass).any(|word| word == prefix))
}

fn command(tool: &Tool, listing: &Listing, passes: &[Invocation]) -> Tool {
    let name = |invocation: &Invocation| &*listing.passes[invocation.pass].name;
    let flag = |invocation: &Invocation| {
        let settings = invocation.settings.iter().map(|(_, setting)| &**setting);
        match Vec::from_iter(settings).join(" ") {
            options if options.is_empty() => format!("--{}", name(invocation)),
            options => format!("--{}={options}", name(invocation)),
        }
    };
    let flags: Vec<String> = match listing.syntax {
        Syntax::List if !passes.is_empty() => {
            vec![
                "-p".into(),
                Vec::from_iter(passes.iter().map(name)).join(","),
            ]
        }
        _ => passes.iter().map(flag).collect(),
    };
    tool.with_arguments([tool.arguments(), &flags].concat())
}
