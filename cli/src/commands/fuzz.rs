//! `foldcheck fuzz`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use foldcheck_generate::{Profile, SeedOp};
use foldcheck_hunt::campaign::passes::{AllPasses, Tally};
use foldcheck_hunt::campaign::portfolio::{Target, TargetReport, Targets};
use foldcheck_hunt::campaign::{Campaign, Fuzz, Observer, Record};
use foldcheck_hunt::seeds::{self, Suite};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::Harness;
use foldcheck_tool::shell_line;
use foldcheck_tool::temporary::Temporary;

use super::campaign::{CampaignArguments, Plan};
use crate::options::{Common, duration};
use crate::render::counted;
use crate::{Error, Status, console};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// Passes are surveyed on one more batch of programs for each such part of the budget.
const SECONDS_PER_SURVEY_BATCH: u64 = 600;
const PROGRAMS_PER_SURVEY_BATCH: u64 = 500_000;
const MAX_SURVEY_BATCHES: u64 = 4;

/// Hunt for bugs with generated programs; each distinct cause is reduced, blamed and saved
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  foldcheck fuzz --time 25s -- mlir-opt --affine-loop-fusion\n  foldcheck fuzz --all-passes --time 20m -- mlir-opt"
)]
pub struct Arguments {
    /// Stop after this long [default: 60s, unless --programs is given]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// Stop after this many programs. With one seed, the findings are always the same
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    programs: Option<u64>,
    /// Chooses the programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also mutate the functions in this test file or folder, and combine their ops anew; may be repeated
    #[arg(long, value_name = "PATH")]
    pub seeds: Vec<PathBuf>,
    /// Try each pass that the tool lists and that changes the programs, then short pipelines
    #[arg(long)]
    all_passes: bool,
    #[command(flatten)]
    campaign: CampaignArguments,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let harness = self.campaign.harness(common, semantics)?;
        let mut suites = self.read_seeds(&harness)?;
        let tests = suites.iter().flat_map(|suite| &suite.programs);
        let wanted = Profile {
            seed_ops: SeedOp::all_in(semantics, tests).into(),
            ..Profile::for_fuzzing(semantics)
        };
        let profile = self.campaign.narrow(wanted, &harness)?;
        let programs =
            |total, seeds| Fuzz::new(semantics.registry(), &profile, self.seed, total, seeds);
        if self.all_passes {
            let seeds = suites.into_iter().flat_map(|suite| suite.programs);
            return self.run_all_passes(common, harness, programs(u64::MAX, seeds.collect()));
        }
        let tool_for = |suite: &Suite| match &suite.script {
            Some(script) => harness.tool.with_script(script),
            None => harness.tool.clone(),
        };
        if suites.len() > 1 {
            let target = |(number, suite): (usize, Suite)| Target {
                tool: tool_for(&suite),
                programs: programs(u64::MAX, suite.programs),
                passes: vec![format!("script {number}")],
                promise: 1.0,
                is_test: false,
            };
            let targets = Vec::from_iter(suites.into_iter().enumerate().map(target));
            let targets = Mutex::new(targets.into_iter());
            return self.run_each(common, harness, &targets, |_| String::new());
        }
        let (harness, seeds) = match suites.pop() {
            Some(suite) => (harness.with_tool(tool_for(&suite)), suite.programs),
            None => (harness, Vec::new()),
        };
        let mut programs =
            programs(self.programs.unwrap_or(u64::MAX), seeds).favouring(harness.tool.arguments());
        let hunt = |campaign: &Campaign<'_>, record: &Record, observer: &dyn Observer| {
            Ok(campaign.run(&mut programs, record, observer).map(drop)?)
        };
        self.campaign.run(common, harness, self.plan(), hunt)
    }

    fn plan(&self) -> Plan {
        Plan {
            seed: self.seed,
            time: self
                .time
                .or(self.programs.is_none().then_some(DEFAULT_TIME)),
            programs: self.programs,
            may_screen: true,
        }
    }

    fn read_seeds(&self, harness: &Harness<'_>) -> Result<Vec<Suite>, Error> {
        if self.seeds.is_empty() {
            return Ok(Vec::new());
        }
        let suites = seeds::read(harness, &self.seeds)?;
        match suites.iter().map(|suite| suite.programs.len()).sum() {
            0 => Err(Error::usage(
                "--seeds: found no function that the tool reads",
            )),
            count => {
                let functions = counted(count, "function");
                console::note(format_args!("mutating {functions} from --seeds"));
                Ok(suites)
            }
        }
    }

    fn run_all_passes(
        &self,
        common: &Common,
        harness: Harness<'_>,
        programs: Fuzz,
    ) -> Result<Status, Error> {
        // Some passes write files.
        let unusable = |error| Error::usage(format_args!("cannot use a temporary folder: {error}"));
        let scratch = Temporary::folder_in(&std::env::temp_dir()).map_err(unusable)?;
        let harness = harness.with_tool(harness.tool.moved_to(scratch.path()).map_err(unusable)?);
        let batches = match (self.programs, self.plan().time) {
            (Some(programs), _) => programs / PROGRAMS_PER_SURVEY_BATCH,
            (None, time) => {
                let threads = rayon::current_num_threads() as u64;
                time.unwrap_or_default().as_secs() * threads / SECONDS_PER_SURVEY_BATCH
            }
        };
        let batches = (1 + batches).min(MAX_SURVEY_BATCHES);
        let passes = AllPasses::new(&harness, programs, batches, self.seed)?;
        let passes =
            passes.ok_or_else(|| Error::usage("--all-passes: the tool's --help lists no pass"))?;
        self.run_each(common, harness, &passes, |reports| {
            passes_summary(&passes.tally(), reports)
        })
    }

    fn run_each(
        &self,
        common: &Common,
        harness: Harness<'_>,
        targets: &dyn Targets,
        describe: impl FnOnce(&[TargetReport]) -> String,
    ) -> Result<Status, Error> {
        let shards = self.campaign.shard.count();
        let most = self.programs.map(|programs| programs.div_ceil(shards));
        let hunt = |campaign: &Campaign<'_>, record: &Record, observer: &dyn Observer| {
            let reports = campaign.run_each(targets, most, record, observer)?;
            let stopped = reports.iter().filter_map(|report| {
                let command = shell_line(&report.arguments);
                Some(format!("stopped {command}: {}\n", report.error.as_ref()?))
            });
            let text = stopped.collect::<String>() + &describe(&reports);
            if !text.is_empty() {
                console::note(console::printable(text.trim_end()));
            }
            match record.counts().programs {
                0 => Err(Error::usage(
                    "no pass was found that changes a program in a way that can be judged",
                )),
                _ => Ok(()),
            }
        };
        self.campaign.run(common, harness, self.plan(), hunt)
    }
}

/// What was surveyed, and how many programs each pass changed.
fn passes_summary(tally: &Tally, reports: &[TargetReport]) -> String {
    let mut changed: BTreeMap<&str, u64> = BTreeMap::new();
    let mut pipelines = 0;
    for report in reports.iter().filter(|report| report.counts.programs > 0) {
        match &report.passes[..] {
            [pass] => *changed.entry(pass).or_default() += report.counts.changed,
            _ => pipelines += 1,
        }
    }
    let mut text = format!(
        "surveyed {} of the {} passes that the tool lists, {} of their options and {}\n\
         fuzzed {} and these {} passes, each with the number of programs that it changed:",
        tally.surveyed,
        tally.listed,
        counted(tally.settings, "setting"),
        counted(tally.pipelines, "pipeline"),
        counted(pipelines, "pipeline"),
        changed.len(),
    );
    let changed = changed
        .iter()
        .map(|(pass, count)| format!("{pass} {count}"));
    text += &format!("\n  {}", Vec::from_iter(changed).join(", "));
    if !tally.wrong_on_purpose.is_empty() {
        let names = Vec::from_iter(tally.wrong_on_purpose.iter().cloned()).join(", ");
        text += "\nleft out, as test passes that are wrong on most programs that they change:";
        text += &format!("\n  {names}");
    }
    text
}
