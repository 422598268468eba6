//! How many of the faults in `corpus/miscompiles` a campaign finds unaided, and how soon.
//!
//! Each pass gets one campaign with every dialect, on the newest release that has the fault. The
//! cases only serve as the answer: a finding counts if its verdict and culprit are those of the
//! reduced case, whichever loop holds the blamed ops, or if both crash at the same place.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::Parser;
use foldcheck_check::Options;
use foldcheck_generate::Profile;
use foldcheck_hunt::blame::culprit_of;
use foldcheck_hunt::campaign::{self, Campaign, Fuzz, Lesson, Observer, Programs, Shard, probe};
use foldcheck_hunt::findings::{Cause, Finding, Folder};
use foldcheck_hunt::reduce::{Failing, Symptom, reduce};
use foldcheck_ir::Module;
use foldcheck_semantics::Semantics;
use foldcheck_tool::Tool;
use foldcheck_tool::harness::Harness;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    /// Run only the campaigns whose command contains one of these; `$` marks its end.
    only: Vec<String>,
    /// For each campaign. One ends sooner if it has found all its cases.
    #[arg(long, default_value_t = 120)]
    seconds: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Keep the findings here.
    #[arg(long)]
    out: Option<PathBuf>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

/// A tool, its flag, and the width of `index`.
type Target = (String, String, Option<u32>);

/// A known fault, as foldcheck describes it.
struct Case {
    name: String,
    cause: Cause,
    /// How and where the tool dies, if it names a place.
    crash: Option<String>,
    found_after: Option<Duration>,
}

impl Case {
    /// `None` for a case in a dialect that is not modelled.
    fn read(harness: &Harness<'_>, folder: &Path) -> Result<Option<Self>> {
        let text = std::fs::read_to_string(folder.join("before.mlir"))?;
        let reports = harness.check_text(&text)?.into_iter().map(|one| one.report);
        let Some(report) = { reports }.find(|report| report.verdict.is_failure()) else {
            return Ok(None);
        };
        let symptom = Symptom::of(&report.verdict)
            .ok_or("a failure has a symptom")?
            .of_any_kind();
        let failing = Failing::read(harness, &text, &report.function, symptom.clone())?;
        let Some(reduced) = reduce(harness, failing.into_iter().collect(), None)?.pop() else {
            return Ok(None);
        };
        let verdict = report.verdict.name().to_owned();
        let has_place = |reason: &String| verdict == "crashed" && reason.contains(" in ");
        Ok(Some(Self {
            name: folder.file_name().unwrap_or_default().display().to_string(),
            crash: report.verdict.reason().filter(has_place),
            cause: Cause {
                verdict,
                culprit: culprit_of(harness, &reduced)?,
            },
            found_after: None,
        }))
    }

    fn is_shown_by(&self, finding: &Finding) -> bool {
        self.cause.explains(&finding.cause()) || self.crash.as_ref() == Some(&finding.headline)
    }
}

struct Score {
    cases: Mutex<Vec<Case>>,
    started: Instant,
}

impl Observer for Score {
    fn found(&self, finding: &Finding) {
        for case in self.cases.lock().unwrap().iter_mut() {
            if case.found_after.is_none() && case.is_shown_by(finding) {
                case.found_after = Some(self.started.elapsed());
            }
        }
    }
}

/// The programs of `foldcheck fuzz`, until nothing is left to find.
struct UntilAllFound<'a>(Fuzz, &'a Score);

impl Programs for UntilAllFound<'_> {
    fn append(&self, batch: u64, module: &mut Module) -> bool {
        let is_missing = |case: &Case| case.found_after.is_none();
        let goes_on = self.1.cases.lock().unwrap().iter().any(is_missing);
        goes_on && self.0.append(batch, module)
    }

    fn family_of(&self, function: &str) -> Option<usize> {
        self.0.family_of(function)
    }

    fn learn(&mut self, lessons: BTreeMap<usize, Lesson>) {
        self.0.learn(lessons);
    }
}

fn targets(corpus: &Path) -> Result<BTreeMap<Target, Vec<PathBuf>>> {
    let mut targets: BTreeMap<Target, Vec<PathBuf>> = BTreeMap::new();
    for line in std::fs::read_to_string(corpus.join("index.tsv"))?
        .lines()
        .skip(1)
    {
        let fields: Vec<&str> = line.split('\t').collect();
        let newest = fields[2].rsplit(',').next().unwrap_or_default();
        let width = fields[5].parse().ok().filter(|&width| width != 64);
        let target = (format!("mlir-opt-{newest}"), fields[1].to_owned(), width);
        targets
            .entry(target)
            .or_default()
            .push(corpus.join(fields[0]));
    }
    Ok(targets)
}

fn hunt(
    semantics: &Semantics,
    (tool, flag, index_width): &Target,
    folders: &[PathBuf],
    out: &Path,
    arguments: &Arguments,
) -> Result<(Vec<Case>, u64)> {
    let options = Options {
        index_width: *index_width,
        ..campaign::check_options()
    };
    let tool = Tool::new(tool, vec![flag.clone()], options.timeout);
    let harness = Harness::new(semantics, tool, options);
    let mut cases = Vec::new();
    for folder in folders {
        let mut patient = harness.clone();
        patient.options.effort = None;
        cases.extend(Case::read(&patient, folder)?);
    }
    let score = Score {
        cases: Mutex::new(cases),
        started: Instant::now(),
    };
    let profile = probe::accepted(&harness, Profile::for_fuzzing(semantics))?;
    let fuzz = Fuzz::new(
        semantics.registry(),
        &profile,
        arguments.seed,
        u64::MAX,
        Vec::new(),
    );
    let fuzz = fuzz.favouring(harness.tool.arguments());
    let campaign = Campaign {
        harness,
        out: Folder::create(out)?,
        known: Vec::new(),
        reference: None,
        seed: arguments.seed,
        meaning_flags: Vec::new(),
        shard: Shard::WHOLE,
        time: Some(Duration::from_secs(arguments.seconds)),
        screens: true,
    };
    let counts = campaign.run(&mut UntilAllFound(fuzz, &score), &campaign.record(), &score)?;
    Ok((score.cases.into_inner()?, counts.programs))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let semantics = foldcheck_dialects::standard();
    let scratch = tempfile::tempdir()?;
    let out = arguments.out.as_deref().unwrap_or(scratch.path());
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/miscompiles");
    let (mut found, mut total) = (0, 0);
    for (target, folders) in targets(&corpus)? {
        let width = target.2.map(|width| format!(" at index width {width}"));
        let command = format!("{} {}{}", target.0, target.1, width.unwrap_or_default());
        let is_chosen = |part: &String| format!("{command}$").contains(part);
        if !arguments.only.is_empty() && !arguments.only.iter().any(is_chosen) {
            continue;
        }
        let out = out.join(foldcheck_tool::file_name(&command));
        let (cases, programs) = hunt(&semantics, &target, &folders, &out, &arguments)?;
        println!("{command}: {programs} programs");
        for case in cases {
            let when = case
                .found_after
                .map(|time| format!("{:.0} s", time.as_secs_f64()));
            let when = when.as_deref().unwrap_or("missed");
            println!("  {when:>6}  {}: {}", case.name, case.cause.culprit);
            found += usize::from(case.found_after.is_some());
            total += 1;
        }
    }
    println!("found {found} of {total}");
    Ok(())
}
