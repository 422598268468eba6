//! `foldcheck check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use foldcheck_check::{Options, pair_src_tgt};
use foldcheck_hunt::blame::MAX_BLAMED_FUNCTIONS;
use foldcheck_hunt::blame::culprit_in;
use foldcheck_ir::Source;
use foldcheck_pdl::Widths;
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::{self, Checked, Harness, check_modules};
use foldcheck_tool::outline::Outline;
use rayon::prelude::*;

use super::prove::check_widths;
use crate::options::Common;
use crate::progress::Bar;
use crate::queries::QueryFiles;
use crate::render::{self, Origin, Tally};
use crate::{Error, Status, console, input};

/// Prove that each function keeps its meaning, or show an input on which it does not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  foldcheck check before.mlir after.mlir                  pair functions by name
  foldcheck check pairs.mlir                              pair @src with @tgt, @src_x with @tgt_x
  foldcheck check test.mlir -- mlir-opt --canonicalize    run the tool, and check its output")]
pub struct Arguments {
    /// The program before the transformation; `-` is standard input
    file: PathBuf,
    /// The program after it
    #[arg(conflicts_with = "tool")]
    after: Option<PathBuf>,
    /// A tool that reads MLIR on standard input and prints it, with its arguments
    #[arg(last = true)]
    tool: Vec<String>,
    /// Check the parts between `// -----` lines separately
    #[arg(long)]
    split_input_file: bool,
    /// Write each solver query to this folder as SMT-LIB
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Do not rerun the tool to find the pattern or fold at fault
    #[arg(long)]
    no_blame: bool,
    /// Check @src and @tgt with `!T` as each of these integer widths, as in 1..64 or 8,16,32
    #[arg(long, conflicts_with_all = ["after", "tool"])]
    widths: Option<Widths>,
}

/// A verdict and its culprit.
type Entry = (Checked, Option<String>);

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let queries = self
            .emit_smt
            .as_deref()
            .map(QueryFiles::create)
            .transpose()?;
        let options = Options {
            on_query: queries.as_ref().map(QueryFiles::observer),
            ..common.check_options()
        };
        if let Some(widths) = &self.widths {
            let chunks = self.chunks(&self.file, None)?;
            let status = check_widths(common, semantics, (&self.file, &chunks), widths, &options)?;
            return queries.map_or(Ok(status), |queries| queries.finish().map(|()| status));
        }
        let entries = if self.tool.is_empty() {
            self.check_files(common, semantics, &options)?
        } else {
            self.check_tool(&common.harness(semantics, &self.tool, options)?)?
        };
        if entries.is_empty() {
            let lack = match self.after.is_some() || !self.tool.is_empty() {
                true => "has no function with a body",
                false => {
                    "has no @src and @tgt functions; or give a second file, or a tool after `--`"
                }
            };
            return Err(Error::usage(format_args!(
                "nothing to check: {} {lack}",
                self.file.display()
            )));
        }
        let mut tally = Tally::default();
        let mut text = String::new();
        for (checked, culprit) in entries {
            tally.add(&checked.report.verdict);
            text += &render::entry(
                common.format,
                &checked,
                &Origin {
                    culprit,
                    ..Origin::default()
                },
            );
        }
        console::print(text)?;
        render::summary(common.format, &tally)?;
        queries.map_or(Ok(()), |queries| queries.finish())?;
        Ok(tally.status(&common.allow))
    }

    /// `marker` is given if the tool splits its input, so that we must too.
    fn chunks(&self, path: &Path, marker: Option<Option<&str>>) -> Result<Vec<Arc<Source>>, Error> {
        let source = input::read(path)?;
        Ok(match marker.or(self.split_input_file.then_some(None)) {
            Some(marker) => harness::chunks(
                &source,
                marker
                    .filter(|marker| !marker.is_empty())
                    .unwrap_or(foldcheck_ir::SPLIT_MARKER),
            ),
            None => vec![source],
        })
    }

    fn check_files(
        &self,
        common: &Common,
        semantics: &Semantics,
        options: &Options,
    ) -> Result<Vec<Entry>, Error> {
        if self.after.as_deref() == Some(Path::new("-")) && self.file == Path::new("-") {
            return Err(Error::usage(
                "only one of the two files can be standard input",
            ));
        }
        let befores = self.chunks(&self.file, None)?;
        let afters = self
            .after
            .as_ref()
            .map(|path| self.chunks(path, None))
            .transpose()?;
        if let Some(afters) = afters
            .as_ref()
            .filter(|afters| afters.len() != befores.len())
        {
            let (before, after) = (befores.len(), afters.len());
            return Err(Error::usage(format_args!(
                "the files split into {before} and {after} parts"
            )));
        }
        let (context, parse, bar) = (
            semantics.context(),
            common.parse_options(),
            Bar::of_functions(),
        );
        let read = |source: &Arc<Source>| harness::read(&context, source, &parse);
        let check = |(index, before)| {
            let (before, after) = rayon::join(
                || read(before),
                || afters.as_ref().map(|all| read(&all[index])),
            );
            let (before, after) = (before?, after.transpose()?);
            let checked = match &after {
                Some(after) => {
                    harness::check_saved(semantics, [&before, after], &parse, options, &bar)?
                }
                None => check_modules(
                    semantics,
                    &before,
                    &before,
                    &pair_src_tgt(&before),
                    options,
                    &bar,
                )?,
            };
            Ok(checked.into_iter().map(|checked| (checked, None)).collect())
        };
        in_order(befores.par_iter().enumerate().map(check).collect())
    }

    fn check_tool(&self, harness: &Harness<'_>) -> Result<Vec<Entry>, Error> {
        let chunks = self.chunks(&self.file, harness.tool.flag("split-input-file"))?;
        let bar = Bar::of_functions();
        let checked = chunks.par_iter().map(|chunk| harness.check(chunk, &bar));
        let checked = checked
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;

        // The reruns are no business of `--emit-smt`.
        let mut harness = harness.clone();
        harness.options.on_query = None;
        let mut allowance = if self.no_blame {
            0
        } else {
            MAX_BLAMED_FUNCTIONS
        };
        let mut work = Vec::new();
        for (chunk, checked) in chunks.iter().zip(checked) {
            let mut outline = None;
            for checked in checked {
                let is_blamed = allowance > 0 && checked.report.verdict.is_failure();
                allowance -= usize::from(is_blamed);
                let new_outline = || Arc::new(Outline::new(chunk.text()));
                work.push((
                    checked,
                    is_blamed.then(|| outline.get_or_insert_with(new_outline).clone()),
                ));
            }
        }
        let blame = |(checked, outline): (Checked, Option<Arc<Outline<'_>>>)| {
            let deadline = Instant::now() + harness.options.timeout.max(MIN_REDUCTION_TIME);
            let culprit =
                outline.map(|outline| culprit_in(&harness, &outline, &checked.report, deadline));
            Ok((
                checked,
                culprit
                    .transpose()?
                    .flatten()
                    .map(|culprit| culprit.to_string()),
            ))
        };
        work.into_par_iter().map(blame).collect()
    }
}

/// The least time given to finding the op whose fold is at fault.
const MIN_REDUCTION_TIME: std::time::Duration = std::time::Duration::from_secs(20);

/// All the entries, or the error of the first chunk that has one.
fn in_order(chunks: Vec<Result<Vec<Entry>, Error>>) -> Result<Vec<Entry>, Error> {
    let chunks: Vec<Vec<Entry>> = chunks.into_iter().collect::<Result<_, _>>()?;
    Ok(chunks.into_iter().flatten().collect())
}
