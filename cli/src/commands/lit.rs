//! `foldcheck lit`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldcheck_check::Verdict;
use foldcheck_semantics::Semantics;
use foldcheck_tool::FaultKind;
use foldcheck_tool::lit::{self, LineResult};

use crate::options::{Common, Format};
use crate::progress::Bar;
use crate::render::{self, Origin, Tally, counted};
use crate::{Error, Status, console};

/// How many of the ops that stood in the way are listed.
const LISTED_OPS: usize = 12;

/// Check what existing lit tests run, without editing or running them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  foldcheck lit mlir/test/Dialect/Arith --tool build/bin/mlir-opt"
)]
pub struct Arguments {
    /// Test files, or folders of `.mlir` files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// The program that stands in for each RUN line's first `*-opt`
    #[arg(long)]
    tool: String,
    /// Print every verdict, not only those with a fault or a counterexample
    #[arg(long, short)]
    verbose: bool,
    /// Arguments that go before each line's own; paths in them must be absolute
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let command = [std::slice::from_ref(&self.tool), &self.arguments].concat();
        let harness = common.harness(semantics, &command, common.check_options())?;
        let files = lit::find_files(&self.paths)?;
        let lines = lit::check_files(&harness, &files, &Bar::of_functions())?;

        let mut tally = Tally::default();
        let mut text = String::new();
        for line in &lines {
            let origin = Origin {
                culprit: None,
                file: Some(line.file.display().to_string()),
                run_line: Some(line.line),
                command: Some(&line.command),
            };
            for checked in &line.checked {
                let verdict = &checked.report.verdict;
                tally.add(verdict);
                let is_notable = verdict.is_failure() || verdict.counterexample().is_some();
                if is_notable || self.verbose || common.format == Format::Json {
                    text += &render::entry(common.format, checked, &origin);
                }
            }
        }
        console::print(text)?;
        render::summary(common.format, tables(files.len(), &lines, &tally))?;
        if tally.total() == 0 {
            return Err(Error::usage(
                "nothing to check: no RUN line runs a pass on a function",
            ));
        }
        Ok(tally.status(&common.allow))
    }
}

fn tables(files: usize, lines: &[LineResult], tally: &Tally) -> String {
    let checked = || lines.iter().flat_map(|line| &line.checked);
    let skips = lines
        .iter()
        .flat_map(|line| &line.skipped)
        .map(ToString::to_string);
    let obstacles = checked().filter_map(|one| match (&one.report.verdict, &one.fault) {
        (Verdict::Unsupported { op, .. } | Verdict::Unknown { op, .. }, None) => op.clone(),
        (_, Some(fault)) if fault.kind == FaultKind::Rejected => {
            Some("(rejected by the tool)".into())
        }
        (_, Some(fault)) if fault.kind == FaultKind::Declined => {
            Some("(declined by the pass)".into())
        }
        _ => None,
    });
    let verdicts = tally
        .rows()
        .map(|(name, count)| (name.to_owned(), count))
        .collect();
    let mut text = String::new();
    for (title, rows) in [
        ("Verdicts", verdicts),
        ("Skipped", ranked(skips)),
        ("Most often in the way", ranked(obstacles)),
    ] {
        if !rows.is_empty() {
            text += &format!("{title}\n");
            text.extend(
                rows.iter()
                    .take(LISTED_OPS)
                    .map(|(name, count)| format!("{count:>7}  {name}\n")),
            );
        }
    }
    text + &format!(
        "{}, {}, {tally}",
        counted(files, "file"),
        counted(lines.len(), "RUN line")
    )
}

fn ranked(names: impl Iterator<Item = String>) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|&(_, count)| Reverse(count));
    rows
}
