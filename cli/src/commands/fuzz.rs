//! `foldcheck fuzz`.

use std::path::PathBuf;
use std::time::Duration;

use foldcheck_generate::Profile;
use foldcheck_hunt::campaign::Fuzz;
use foldcheck_hunt::seeds;
use foldcheck_semantics::Semantics;

use super::campaign::{CampaignArguments, Plan};
use crate::options::{Common, duration};
use crate::render::counted;
use crate::{Error, Status, console};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// Hunt for bugs with generated programs; each distinct cause is reduced, blamed and saved
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  foldcheck fuzz --time 40s --dialects arith,ub -- mlir-opt --canonicalize"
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
    /// Also mutate the functions in this test file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    #[command(flatten)]
    campaign: CampaignArguments,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let harness = self.campaign.harness(common, semantics)?;
        let profile = self
            .campaign
            .narrow(Profile::for_fuzzing(semantics), &harness)?;
        let suites = seeds::read(&harness, &self.seeds)?;
        let harness = match suites.first().and_then(|suite| suite.script.as_ref()) {
            Some(script) => harness.with_tool(harness.tool.with_script(script)),
            None => harness,
        };
        let seeds = suites
            .into_iter()
            .next()
            .map_or(Vec::new(), |suite| suite.programs);
        if !self.seeds.is_empty() {
            if seeds.is_empty() {
                return Err(Error::usage(
                    "--seeds: found no function that the tool reads",
                ));
            }
            console::note(format_args!(
                "mutating {} from --seeds",
                counted(seeds.len(), "function")
            ));
        }
        let mut programs = Fuzz::new(profile, self.seed, self.programs.unwrap_or(u64::MAX), seeds);
        let plan = Plan {
            seed: self.seed,
            time: self
                .time
                .or(self.programs.is_none().then_some(DEFAULT_TIME)),
            programs: self.programs,
            may_screen: true,
        };
        self.campaign.run(common, harness, &mut programs, plan)
    }
}
