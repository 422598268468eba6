//! `foldcheck lit`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use foldcheck_check::Verdict;
use foldcheck_check::trace::one_line;
use foldcheck_semantics::Semantics;
use foldcheck_tool::FaultKind;
use foldcheck_tool::harness::Checked;
use foldcheck_tool::lit::{self, Event, Line, Skip};
use foldcheck_tool::order::InOrder;

use crate::baseline::{self, LIT};
use crate::options::Common;
use crate::printer::Printer;
use crate::render::{Item, Origin, Problem, Tally, counted};
use crate::{Error, Status};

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
    /// The program that stands in for each `*-opt` of the RUN lines
    #[arg(long)]
    tool: String,
    /// Print every verdict, not only those with a fault or a counterexample
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    baseline: baseline::Flags,
    /// Arguments that go before each line's own; paths in them must be absolute
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let command = [std::slice::from_ref(&self.tool), &self.arguments].concat();
        let harness = common.harness(semantics, &command, common.check_options())?;
        let (mut files, mut baseline) = (lit::find_files(&self.paths)?, self.baseline.open()?);
        if let Some(baseline) = &mut baseline {
            baseline.cover_tests(&self.paths, &mut files);
        }
        let printer = Printer::new(common, baseline);
        let totals = Arc::new(Mutex::new(Totals {
            files: files.len(),
            ..Totals::default()
        }));
        let results = InOrder::new({
            let (printer, totals, verbose) = (printer.clone(), Arc::clone(&totals), self.verbose);
            move |(line, event)| {
                totals
                    .lock()
                    .expect("printing does not panic")
                    .take(line, event, &printer, verbose)
            }
        });
        printer.run(
            results,
            |results| Ok(lit::check_files(&harness, &files, results)?),
            move |tally| {
                totals
                    .lock()
                    .expect("printing does not panic")
                    .tables(tally)
            },
            "nothing to check: no RUN line runs a pass on a function",
        )
    }
}

/// What the closing tables count, beside verdicts.
#[derive(Default)]
struct Totals {
    files: usize,
    lines: usize,
    last_line: Option<Arc<Line>>,
    /// Chunk after chunk may fail for one reason, which is counted once.
    last_problem: String,
    not_checked: usize,
    skipped: BTreeMap<String, usize>,
    obstacles: BTreeMap<String, usize>,
}

impl Totals {
    fn take(&mut self, line: Arc<Line>, event: Event, printer: &Printer, verbose: bool) {
        let last = self.last_line.replace(Arc::clone(&line));
        let is_same_line =
            last.is_some_and(|last| (&last.file, last.number) == (&line.file, line.number));
        self.lines += usize::from(line.number.is_some() && !is_same_line);
        match event {
            Event::Started(chunks) => printer.add(Item::Started(chunks, origin(&line))),
            Event::Skipped(skip) if skip.is_harmless() => {
                *self.skipped.entry(skip.to_string()).or_default() += 1
            }
            Event::Skipped(skip) => self.take_problem(&line, &skip, printer),
            Event::Checked(judged) => match *judged {
                Ok(checked) => self.take_verdict(&line, checked, printer, verbose),
                Err(error) => printer.internal_error(error),
            },
        }
    }

    fn take_problem(&mut self, line: &Line, skip: &Skip, printer: &Printer) {
        let problem = match line.number {
            Some(number) => format!("{}:{number}: {skip}", line.file.display()),
            None => skip.to_string(),
        };
        let (message, kind) = (one_line(&problem), skip.kind());
        printer.add(Item::NotChecked(Problem { message, kind }, origin(line)));
        if problem != self.last_problem {
            self.not_checked += 1;
            self.last_problem = problem;
        }
    }

    fn take_verdict(&mut self, line: &Line, checked: Checked, printer: &Printer, verbose: bool) {
        let verdict = &checked.report.verdict;
        let obstacle = match (verdict, checked.fault.as_ref().map(|fault| fault.kind)) {
            (Verdict::Unsupported { op, .. } | Verdict::Unknown { op, .. }, None) => op.as_deref(),
            (_, Some(FaultKind::Rejected)) => Some("(rejected by the tool)"),
            (_, Some(FaultKind::Declined)) => Some("(declined by the pass)"),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            *self.obstacles.entry(obstacle.to_owned()).or_default() += 1;
        }
        let is_notable = verdict.is_failure() || verdict.counterexample().is_some();
        printer.add(Item::Verdict {
            checked: Box::new(checked),
            origin: origin(line),
            is_shown: is_notable || verbose,
        });
    }

    fn tables(&self, tally: &Tally) -> String {
        let mut text = String::new();
        for (title, rows) in [
            ("Verdicts", tally.rows().collect()),
            ("Skipped", ranked(&self.skipped)),
            ("Most often in the way", ranked(&self.obstacles)),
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
        text += &format!(
            "{}, {}, {tally}",
            counted(self.files, "file"),
            counted(self.lines, "RUN line")
        );
        match self.not_checked {
            0 => text,
            count => format!("{text}; lines or files not checked: {count}"),
        }
    }
}

fn origin(line: &Line) -> Origin {
    Origin {
        file: Some(line.file.display().to_string()),
        run_line: line.number,
        command: Some(line.command.clone()),
        run: (line.passes.as_ref()).map_or(LIT.into(), |passes| format!("{LIT} {passes}")),
        ..Origin::default()
    }
}

fn ranked(counts: &BTreeMap<String, usize>) -> Vec<(&str, usize)> {
    let mut rows: Vec<_> = counts
        .iter()
        .map(|(name, &count)| (name.as_str(), count))
        .collect();
    rows.sort_by_key(|&(_, count)| Reverse(count));
    rows
}
