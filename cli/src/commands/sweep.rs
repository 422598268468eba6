//! `foldcheck sweep`.

use foldcheck_generate::Profile;
use foldcheck_generate::sweep::{Bounds, Sweep};
use foldcheck_semantics::Semantics;

use super::campaign::{CampaignArguments, Plan};
use crate::options::Common;
use crate::render::counted;
use crate::{Error, Status, console};

/// About what one core does with `mlir-opt --canonicalize`, which is all that an estimate needs.
const PROGRAMS_PER_SECOND: u64 = 5000;

/// Hunt for bugs with every small program; each distinct cause is reduced, blamed and saved
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  foldcheck sweep --dialects arith,ub --types i2,i8 -- mlir-opt --canonicalize"
)]
pub struct Arguments {
    /// The most ops in a program, apart from constants
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=8))]
    ops: u8,
    /// Use only these ops, such as arith.addi,arith.subi [default: all of the dialects']
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    only: Vec<String>,
    /// The types of operands and results
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "A,B",
        default_value = "i1,i2,i8,index"
    )]
    types: Vec<String>,
    /// How many corner constants to try in types of more than 4 bits
    #[arg(long, value_name = "N", default_value_t = 7)]
    corners: usize,
    /// Only say what would be covered, and how long it would take
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    campaign: CampaignArguments,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let harness = self.campaign.harness(common, semantics)?;
        let scalar = Profile {
            allowed_families: Vec::new(),
            ..Profile::new(semantics)
        };
        let mut profile = self.campaign.narrow(scalar, &harness)?;
        let registry = semantics.registry();
        let is_listed = |name: &String| {
            registry
                .kind_named(name)
                .is_some_and(|kind| profile.allows(kind))
        };
        if let Some(name) = self.only.iter().find(|name| !is_listed(name)) {
            return Err(Error::usage(format_args!(
                "--only: `{name}` is not an op of these dialects that the tool reads"
            )));
        }
        if !self.only.is_empty() {
            profile = profile.only_ops(registry, |def| {
                self.only.iter().any(|name| name == def.name)
            });
        }
        let bounds = Bounds {
            ops: self.ops.into(),
            types: self.types.clone(),
            corners: self.corners,
        };
        let mut sweep = Sweep::new(&semantics.context(), profile, bounds).map_err(Error::usage)?;

        let workers = self.campaign.shard.count() * rayon::current_num_threads() as u64;
        let minutes = sweep.count().div_ceil(workers * PROGRAMS_PER_SECOND * 60);
        console::note(format_args!(
            "sweeping {}\nThat is {}; at a usual speed, shard {} takes up to {}.",
            sweep.coverage(),
            counted(sweep.count() as usize, "program"),
            self.campaign.shard,
            counted(minutes as usize, "minute"),
        ));
        if self.dry_run {
            return Ok(Status::Success);
        }
        let plan = Plan {
            seed: 0,
            time: None,
            may_screen: false,
            programs: Some(sweep.count()),
        };
        self.campaign
            .run(common, harness, plan, |campaign, record, observer| {
                Ok(campaign.run(&mut sweep, record, observer).map(drop)?)
            })
    }
}
