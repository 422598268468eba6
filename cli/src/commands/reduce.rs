//! `foldcheck reduce`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldcheck_generate::specimen::Specimen;
use foldcheck_hunt::blame::{Bisection, Case, culprit_of};
use foldcheck_hunt::findings::Comparison;
use foldcheck_hunt::reduce::{Failing, Reduced, Symptom, confirm, reduce_reporting};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::{Checked, Harness};
use foldcheck_tool::outline::Outline;
use serde::Serialize;

use crate::options::{Common, Format, duration};
use crate::progress::Bar;
use crate::render::{self, Origin};
use crate::{Error, Status, console, input, interrupt};

/// Print the smallest program that still fails in the same way
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  foldcheck reduce big.mlir -- mlir-opt --canonicalize > small.mlir"
)]
pub struct Arguments {
    /// A file with a function that the tool miscompiles, or crashes or hangs on
    file: PathBuf,
    /// The function to reduce [default: the first that fails]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Stop after this long, and print the smallest so far
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// Ask this compiler, with the same flags, whether it has the fault too
    #[arg(long, value_name = "TOOL")]
    reference: Option<String>,
    /// The tool and its arguments
    #[arg(last = true, required = true)]
    tool: Vec<String>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    report: &'a foldcheck_check::Report,
    culprit: &'a str,
    program: &'a str,
    reduced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<Comparison>,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let harness = common.harness(semantics, &self.tool, common.check_options())?;
        let reference = common.reference(self.reference.as_deref())?;
        let source = input::Programs::new(common)?.text(&self.file)?;
        let bar = Bar::of_rounds();
        let wanted = self
            .function
            .as_deref()
            .map(|name| name.trim_start_matches('@'));
        let mut checked = harness.check(&source)?;
        checked.retain(|one| wanted.is_none_or(|name| name == one.report.function));
        let outline = Outline::new(source.text());
        let failure = checked.iter().find_map(|one| {
            let name = one.report.through.as_ref().unwrap_or(&one.report.function);
            Some((
                one,
                name,
                Symptom::of(&one.report.verdict)?,
                outline.item_with(name)?,
            ))
        });
        let Some((original, name, symptom, item)) = failure else {
            let subject = wanted.map_or("no function".into(), |name| {
                format!("no function called @{name}")
            });
            return Err(Error::usage(format_args!(
                "nothing to reduce: {subject} of {} fails with this tool",
                source.name()
            )));
        };

        let alone = outline.extract(&[item]);
        let best = Arc::new(Mutex::new(alone.clone()));
        let guard = interrupt::on_interrupt({
            let (best, bar) = (Arc::clone(&best), bar.clone());
            let (format, report) = (common.format, original.report.clone());
            move || {
                bar.clear();
                console::note("interrupted: this is the smallest program so far");
                let program = &*best.lock().expect("no assignment panics");
                // The counterexample belongs to the original, so only the verdict is given.
                let text = match format {
                    Format::Json => render::json_line(&serde_json::json!({
                        "function": report.function, "verdict": report.verdict.name(), "program": program, "reduced": false
                    })),
                    Format::Text => program.clone(),
                };
                console::print(text).unwrap_or_else(console::note);
            }
        });
        let on_smaller = |smaller: &Specimen, name: &str| {
            let mut smaller = smaller.clone();
            smaller.rename(name);
            *best.lock().expect("no assignment panics") = smaller.text();
            bar.add(1);
        };
        let reduced = self.reduce(&harness, &alone, name, &symptom, &on_smaller)?;
        let (case, culprit) = match &reduced {
            Some((reduced, _)) => (reduced.into(), culprit_of(&harness, reduced)?),
            None => {
                let case = Case {
                    text: alone,
                    function: name.clone(),
                    symptom,
                    witness: None,
                };
                let culprit = Bisection::run(&harness, std::slice::from_ref(&case))?[0].culprit();
                (case, culprit)
            }
        };
        let culprit = culprit.to_string();
        let reference = reference
            .map(|reference| reference.compare(&harness, &case))
            .transpose()?;
        let is_finished = reduced
            .as_ref()
            .is_some_and(|(reduced, _)| reduced.is_finished);
        drop(guard);
        bar.clear();

        if reduced.is_none() {
            console::note(
                "note: the failure does not survive reprinting, so the function is only cut out of its file",
            );
        } else if !is_finished {
            console::note("note: time ran out, so the program is not fully reduced");
        }
        let checked = reduced.as_ref().map_or(original, |(_, checked)| checked);
        match common.format {
            Format::Json => console::print(render::json_line(&Line {
                report: &checked.report,
                culprit: &culprit,
                program: &case.text,
                reduced: is_finished,
                reference,
            }))?,
            Format::Text => {
                console::print(case.text)?;
                let origin = Origin {
                    culprit: Some(culprit),
                    ..Origin::default()
                };
                console::note(render::verdict(checked, &origin).trim_end());
                if let Some(reference) = reference {
                    console::note(format_args!("  note: {}", reference.describe()));
                }
            }
        }
        Ok(Status::Success)
    }

    fn reduce(
        &self,
        harness: &Harness<'_>,
        text: &str,
        name: &str,
        symptom: &Symptom,
        on_smaller: &dyn Fn(&Specimen, &str),
    ) -> Result<Option<(Reduced, Checked)>, Error> {
        let deadline = self.time.map(|time| Instant::now() + time);
        // A function of a nested module is moved to the top.
        let failing = Failing::read(&harness.for_searching(), text, name, symptom.clone())?;
        let Some(reduced) =
            reduce_reporting(harness, failing.into_iter().collect(), deadline, on_smaller)?.pop()
        else {
            return Ok(None);
        };
        let checked = confirm(
            &reduced.with_witness(harness),
            &reduced.failing.specimen,
            symptom,
        )?;
        Ok(checked.map(|checked| (reduced, checked)))
    }
}
