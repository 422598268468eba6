//! What `fuzz` and `sweep` share: their options, their progress and their results.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use foldcheck_check::Options;
use foldcheck_generate::Profile;
use foldcheck_hunt::campaign::{self, Campaign, Observer, Record, Shard, probe};
use foldcheck_hunt::findings::{Finding, Folder, coverage::Counts};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::Harness;

use crate::options::{Common, Format, duration};
use crate::progress::Bar;
use crate::render::{self, counted};
use crate::{Error, Status, console, interrupt};

#[derive(clap::Args)]
pub struct CampaignArguments {
    /// Use only ops of these dialects [default: all]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    dialects: Vec<String>,
    /// The folder that findings are added to
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// A folder of findings whose causes are not reported again; may be repeated
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Ask this compiler, with the same flags, whether it has each fault too; those that it has do not set the exit code
    #[arg(long, value_name = "TOOL")]
    reference: Option<String>,
    /// Do the I-th of N equal shares of the work
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    pub shard: Shard,
    /// Give every proof about this much work [default: 1ms; in fuzz, most programs are only sampled]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    effort: Option<Duration>,
    /// The tool and its arguments
    #[arg(last = true, required = true)]
    tool: Vec<String>,
}

impl CampaignArguments {
    pub fn harness<'a>(
        &self,
        common: &Common,
        semantics: &'a Semantics,
    ) -> Result<Harness<'a>, Error> {
        let usual = campaign::check_options();
        let options = Options {
            timeout: common.timeout.unwrap_or(usual.timeout),
            effort: self.effort.or(usual.effort),
            ..common.check_options()
        };
        let harness = common.harness(semantics, &self.tool, options)?;
        let nested = harness.tool.nested_in_functions();
        let Some(nested) = nested.map_err(foldcheck_tool::harness::Error::from)? else {
            return Ok(harness);
        };
        console::note(format_args!(
            "a pass does not run on a module, so the command is {}",
            foldcheck_tool::shell_line(&nested.command())
        ));
        Ok(harness.with_tool(nested))
    }

    /// The ops of `profile` that were asked for and that the tool can read.
    pub fn narrow(&self, mut profile: Profile, harness: &Harness<'_>) -> Result<Profile, Error> {
        let registry = harness.semantics.registry();
        let is_in_seeds = |name: &str| profile.seed_ops.iter().any(|op| op.dialect == name);
        if let Some(unknown) = self
            .dialects
            .iter()
            .find(|name| registry.dialect(name).is_none() && !is_in_seeds(name))
        {
            let names: Vec<_> = registry.dialects().map(|dialect| dialect.name).collect();
            return Err(Error::usage(format_args!(
                "there is no dialect `{unknown}`; choose from {}, or show its ops with --irdl or --seeds",
                names.join(", ")
            )));
        }

        if !self.dialects.is_empty() {
            profile = profile.only_dialects(registry, &self.dialects);
        }
        let wanted = profile;
        let profile = probe::accepted(harness, wanted.clone())?;
        let left_out = probe::left_out(harness, &wanted, &profile);
        if !left_out.is_empty() {
            let lists = left_out
                .iter()
                .map(|(title, names)| format!("\n  {title}: {}", names.join(", ")));
            console::note(format_args!(
                "left out, since the tool refuses them:{}",
                lists.collect::<String>()
            ));
        }
        if profile.families(registry).is_empty() {
            return Err(Error::usage(
                "nothing to try: the tool reads no op of these dialects",
            ));
        }
        Ok(profile)
    }

    pub fn run(
        &self,
        common: &Common,
        harness: Harness<'_>,
        plan: Plan,
        hunt: impl FnOnce(&Campaign<'_>, &Record, &dyn Observer) -> Result<(), Error>,
    ) -> Result<Status, Error> {
        let mut known = Vec::new();
        for folder in &self.known {
            known.extend(Folder::at(folder).findings()?);
        }
        let campaign = Campaign {
            harness,
            reference: common.reference(self.reference.as_deref())?,
            out: Folder::create(&self.out)?,
            known,
            seed: plan.seed,
            meaning_flags: common.meaning_flags.clone(),
            shard: self.shard,
            time: plan.time,
            screens: plan.may_screen && self.effort.is_none(),
        };
        let started = Instant::now();
        let found = Arc::new(Mutex::new(Vec::new()));
        let printer = FindingPrinter {
            bar: Bar::of_programs(
                plan.programs
                    .map(|count| count.div_ceil(self.shard.count())),
            ),
            format: common.format,
            out: &campaign.out,
            found: Arc::clone(&found),
            first_error: OnceLock::new(),
        };
        let record = Arc::new(campaign.record());
        let guard = interrupt::on_interrupt({
            let (record, bar) = (Arc::clone(&record), printer.bar.clone());
            let (format, out, found) = (common.format, campaign.out.clone(), Arc::clone(&found));
            move || {
                bar.clear();
                console::note("interrupted");
                let printed = render::summary(
                    format,
                    summary(record.counts(), started.elapsed(), &out, &found),
                );
                printed
                    .and(record.save().map_err(Error::from))
                    .unwrap_or_else(console::note);
            }
        });
        hunt(&campaign, &record, &printer)?;
        let counts = record.counts();
        drop(guard);
        printer.into_result()?;
        render::summary(
            common.format,
            summary(counts, started.elapsed(), &campaign.out, &found),
        )?;
        if let Some(error) = record.internal_error() {
            return Err(Error::Internal(error.clone()));
        }
        let has_verdict = counts.proved
            + counts.tested
            + counts.disputed
            + counts.failed
            + counts.new_findings
            + counts.known_findings
            > 0;
        if counts.programs > 0 && !has_verdict {
            return Err(Error::usage(
                "no program got a verdict; `foldcheck check` on one will say why",
            ));
        }
        Ok(if counts.new_findings > counts.shared_findings {
            Status::Failure
        } else {
            Status::Success
        })
    }
}

/// How long a campaign goes on.
pub struct Plan {
    pub seed: u64,
    pub time: Option<Duration>,
    /// How many programs all shards have together, if that is known.
    pub programs: Option<u64>,
    /// Whether trying more programs matters more than proving each.
    pub may_screen: bool,
}

struct FindingPrinter<'a> {
    bar: Bar,
    format: Format,
    out: &'a Folder,
    found: Arc<Mutex<Vec<Finding>>>,
    first_error: OnceLock<Error>,
}

impl FindingPrinter<'_> {
    fn into_result(self) -> Result<(), Error> {
        self.first_error.into_inner().map_or(Ok(()), Err)
    }
}

impl Observer for FindingPrinter<'_> {
    fn programs_done(&self, count: u64) {
        self.bar.add(count);
    }

    fn found(&self, finding: &Finding) {
        self.found
            .lock()
            .expect("no push panics")
            .push(finding.clone());
        let text = match self.format {
            Format::Json => render::json_line(finding),
            Format::Text => console::printable(&render::finding(finding, self.out.path())),
        };
        if let Err(error) = self.bar.aside(|| console::print(text)) {
            self.first_error.get_or_init(|| error);
        }
    }
}

fn summary(counts: Counts, time: Duration, out: &Folder, found: &Mutex<Vec<Finding>>) -> String {
    let outcomes = [
        (counts.proved, "proved"),
        (counts.tested, "tested"),
        (counts.disputed, "disputed"),
        (counts.failed, "failed"),
        (counts.undecided, "undecided"),
        (counts.rejected, "rejected by the tool"),
        (
            counts.avoided,
            "not run, being like one that it crashes on or rejects",
        ),
        (
            counts.unexplained,
            "failures left unexplained, of which the first are saved as unexplained-*.mlir",
        ),
    ];
    let outcomes = outcomes.iter().filter(|(count, _)| *count > 0);
    let outcomes: Vec<String> = outcomes
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let shared = match counts.shared_findings {
        0 => String::new(),
        count => format!("; the reference has {count} of the new ones too"),
    };
    render::ranked(&mut found.lock().expect("no push panics"))
        + &format!(
            "{} in {:.1} s, of which the tool changed {}: {}\n{} in {}, and {} known{shared}",
            counted(counts.programs as usize, "program"),
            time.as_secs_f64(),
            counts.changed,
            outcomes.join("; "),
            counted(counts.new_findings as usize, "new finding"),
            out.path().display(),
            counts.known_findings
        )
}
