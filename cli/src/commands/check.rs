//! `foldcheck check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_check::{Options, pair_src_tgt};
use foldcheck_hunt::blame::{self, Blamed};
use foldcheck_ir::{ParseOptions, Source};
use foldcheck_pdl::Widths;
use foldcheck_semantics::Semantics;
use foldcheck_tool::flags;
use foldcheck_tool::harness::{self, Checked, Judged, check_modules, check_saved};
use foldcheck_tool::order::InOrder;
use foldcheck_tool::pipeline::{Dump, History, count_dumps, dumps_in_folder, dumps_in_log};
use rayon::prelude::*;

use super::each_pass;
use super::prove::check_widths;
use crate::baseline;
use crate::input::Programs;
use crate::options::Common;
use crate::printer::Printer;
use crate::queries::QueryFiles;
use crate::render::{Item, Origin, Tally};
use crate::{Error, Status, input};

/// The fewest chunks that are worth a start of the tool on another thread.
const MIN_BATCH: usize = 16;

/// Prove that each function keeps its meaning, or show an input on which it does not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  foldcheck check before.mlir after.mlir                  pair functions by name
  foldcheck check pairs.mlir                              pair @src with @tgt, @src_x with @tgt_x
  foldcheck check test.mlir -- mlir-opt --canonicalize    run the tool, and check its output
  foldcheck check test.mlir --each-pass -- mlir-opt --cse --canonicalize
  foldcheck check test.mlir passes.log                    check a saved --mlir-print-ir-after-all log")]
pub struct Arguments {
    /// The program before the transformation; `-` is standard input
    file: PathBuf,
    /// The program after it, or a log or a folder of dumps after each pass
    #[arg(conflicts_with = "tool")]
    after: Option<PathBuf>,
    /// A tool that reads MLIR on standard input and prints it, with its arguments
    #[arg(last = true)]
    tool: Vec<String>,
    /// Check the parts between `// -----` lines separately
    #[arg(long)]
    split_input_file: bool,
    /// Give a verdict for each pass of the tool's pipeline, or of a saved log
    #[arg(long)]
    each_pass: bool,
    /// Write each solver query to this folder as SMT-LIB
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Do not rerun the tool to find the pattern or fold at fault
    #[arg(long)]
    no_blame: bool,
    /// Check @src and @tgt with `!T` as each of these integer widths, as in 1..64 or 8,16,32
    #[arg(long, conflicts_with_all = ["after", "tool", "each_pass", "baseline"])]
    widths: Option<Widths>,
    #[command(flatten)]
    baseline: baseline::Flags,
}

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
        let programs = Programs::new(common)?;
        let status = match &self.widths {
            Some(widths) => {
                let chunks = self.chunks(&programs, &self.file, None)?;
                check_widths(common, semantics, (&self.file, &chunks), widths, &options)?
            }
            None if self.tool.is_empty() => {
                self.check_saved(common, semantics, &programs, &options)?
            }
            None => self.check_tool(common, semantics, &programs, options)?,
        };
        queries.map_or(Ok(status), |queries| queries.finish().map(|()| status))
    }

    fn check_tool(
        &self,
        common: &Common,
        semantics: &Semantics,
        programs: &Programs,
        options: Options,
    ) -> Result<Status, Error> {
        let mut harness = common.harness(semantics, &self.tool, options)?;
        let chunks = self.chunks(programs, &self.file, harness.tool.flag("split-input-file"))?;
        harness.parse.older_enum_numbers = programs.parse_options(&chunks).older_enum_numbers;
        let report = self.report(common, input::name(&self.file), self.each_pass)?;
        if self.each_pass {
            let histories = chunks.par_iter().map(|chunk| harness.record(chunk));
            let histories = histories.collect::<Vec<_>>().into_iter();
            let histories = histories.collect::<Result<Vec<_>, _>>()?;
            let recorded = chunks.iter().zip(histories).flat_map(|(chunk, histories)| {
                (histories.into_iter()).map(|history| (Some(Arc::clone(chunk)), history))
            });
            let read = |context: &_, source: &_| harness.read_version(context, source);
            return each_pass::check(
                report,
                semantics,
                &harness.options,
                recorded.collect(),
                &read,
            );
        }
        harness.tries_each_pass = true;
        if chunks.len() > 1 {
            harness.tool = harness.tool.with_cache();
            let size = chunks.len().div_ceil(rayon::current_num_threads());
            (chunks.par_chunks(size.max(MIN_BATCH))).for_each(|some| harness.compile_ahead(some));
        }
        self.print(report, programs, |results| {
            Ok(blame::check_and_blame(
                &harness,
                &chunks,
                !self.no_blame,
                results,
            )?)
        })
    }

    /// Checks files with no tool. The last may hold dumps.
    fn check_saved(
        &self,
        common: &Common,
        semantics: &Semantics,
        programs: &Programs,
        options: &Options,
    ) -> Result<Status, Error> {
        if self.after.as_deref() == Some(Path::new("-")) && self.file == Path::new("-") {
            return Err(Error::usage(
                "only one of the two files can be standard input",
            ));
        }
        let last = self.after.as_ref().unwrap_or(&self.file);
        let name = input::name(last);
        let first = (self.after.as_ref()).map(|_| input::bytes(&self.file));
        let first = first.transpose()?;
        if last.is_dir() {
            let dumps = dumps_in_folder(last)
                .map_err(|error| Error::usage(format_args!("cannot read {name}: {error}")))?;
            return self.check_dumps(common, semantics, programs, options, (name, dumps), first);
        }
        let bytes = input::bytes(last)?;
        if self.each_pass || self.is_log(&String::from_utf8_lossy(&bytes)) {
            let dumps = dumps_in_log(input::text(name.clone(), bytes)?.text());
            return self.check_dumps(common, semantics, programs, options, (name, dumps), first);
        }
        let marker = self.split_input_file.then_some("");
        let first = first.map(|bytes| programs.chunks(input::name(&self.file), bytes, marker));
        let (befores, afters) = match (first.transpose()?, programs.chunks(name, bytes, marker)?) {
            (Some(befores), afters) => (befores, Some(afters)),
            (None, both) => (both, None),
        };
        let parse = programs.parse_options(befores.iter().chain(afters.iter().flatten()));
        let report = self.report(common, input::name(&self.file), false)?;
        self.print(report, programs, |results| {
            check_files(semantics, (befores, afters), parse, options, results)
        })
    }

    /// People keep the header when they copy one dump to a file, or two to make a pair.
    fn is_log(&self, text: &str) -> bool {
        let has_pairs = self.after.is_none() && text.contains("@src") && text.contains("@tgt");
        !self.split_input_file && count_dumps(text) > 1 && !has_pairs
    }

    /// `input` is the contents of the file that the first pass was given.
    fn check_dumps(
        &self,
        common: &Common,
        semantics: &Semantics,
        programs: &Programs,
        options: &Options,
        (name, dumps): (String, Vec<Dump>),
        input: Option<Vec<u8>>,
    ) -> Result<Status, Error> {
        if dumps.is_empty() {
            return Err(Error::usage(format_args!(
                "nothing to check: {name} holds no dump of --mlir-print-ir-after-all"
            )));
        }
        if self.split_input_file {
            return Err(Error::usage(
                "dumps must be of one program, so they cannot be split",
            ));
        }
        let chunks = input.map(|bytes| programs.chunks(input::name(&self.file), bytes, None));
        let chunk = chunks.transpose()?.map(|mut chunks| chunks.remove(0));
        let input = (chunk.as_ref())
            .map(|text| harness::read(&semantics.context(), text, &programs.parse_options([text])));
        let history = History::of_dumps(input.transpose()?, &dumps);
        let read = |context: &_, source: &Arc<Source>| {
            let text =
                (programs.translate(Arc::clone(source))).map_err(|error| error.headline())?;
            let parse = ParseOptions {
                printed_by_mlir: true,
                ..programs.parse_options([&text])
            };
            let module = harness::read(context, &text, &parse);
            module
                .map_err(|problem| format!("cannot read {}: {}", source.name(), problem.message()))
        };
        let report = self.report(common, name, true)?;
        each_pass::check(report, semantics, options, vec![(chunk, history)], &read)
    }

    /// Where the verdicts on `file` go, and what they all have in common.
    fn report(
        &self,
        common: &Common,
        file: String,
        is_by_pass: bool,
    ) -> Result<(Printer, Origin), Error> {
        let mut run = vec!["check".to_owned()];
        run.extend(is_by_pass.then(|| "--each-pass".into()));
        run.extend(flags::passes(self.tool.get(1..).unwrap_or_default()));
        let (run, mut baseline) = (run.join(" "), self.baseline.open()?);
        if let Some(baseline) = &mut baseline {
            baseline.cover_run(&file, &run);
        }
        let origin = Origin {
            file: Some(file),
            run,
            ..Origin::default()
        };
        Ok((Printer::new(common, baseline), origin))
    }

    /// Prints the verdicts that `work` gives, and their summary.
    fn print(
        &self,
        (printer, origin): (Printer, Origin),
        programs: &Programs,
        work: impl FnOnce(&InOrder<Blamed>) -> Result<(), Error>,
    ) -> Result<Status, Error> {
        let results = blame::in_order({
            let printer = printer.clone();
            let keeps_lines = programs.keeps_lines();
            move |(judged, culprit)| match judged {
                Ok(mut checked) => {
                    checked.line = checked.line.filter(|_| keeps_lines);
                    let origin = Origin {
                        culprit: culprit.map(|culprit| culprit.to_string()),
                        ..origin.clone()
                    };
                    printer.add(Item::Verdict {
                        checked: Box::new(checked),
                        origin,
                        is_shown: true,
                    });
                }
                Err(error) => printer.internal_error(error),
            }
        });
        let lack = match self.after.is_some() || !self.tool.is_empty() {
            true => "has no function with a body",
            false => "has no @src and @tgt functions; or give a second file, or a tool after `--`",
        };
        let nothing = format!("nothing to check: {} {lack}", self.file.display());
        printer.run(results, work, Tally::to_string, &nothing)
    }

    /// `marker` is given if the tool splits its input, so that we must too.
    fn chunks(
        &self,
        programs: &Programs,
        path: &Path,
        marker: Option<Option<&str>>,
    ) -> Result<Vec<Arc<Source>>, Error> {
        let marker = marker.or(self.split_input_file.then_some(None));
        let marker = marker.map(Option::unwrap_or_default);
        programs.chunks(input::name(path), input::bytes(path)?, marker)
    }
}

/// Checks each chunk against that of the second file, or else its `@src` against its `@tgt`.
fn check_files(
    semantics: &Semantics,
    (befores, afters): (Vec<Arc<Source>>, Option<Vec<Arc<Source>>>),
    parse: ParseOptions,
    options: &Options,
    results: &InOrder<Blamed>,
) -> Result<(), Error> {
    if let Some(afters) = afters
        .as_ref()
        .filter(|afters| afters.len() != befores.len())
    {
        let (before, after) = (befores.len(), afters.len());
        return Err(Error::usage(format_args!(
            "the files split into {before} and {after} parts"
        )));
    }
    let context = semantics.context();
    let read = |source: &Arc<Source>| harness::read(&context, source, &parse);
    results.run(befores.iter(), |number, chunk| {
        let (before, after) = rayon::join(
            || read(chunk),
            || afters.as_ref().map(|all| read(&all[number])),
        );
        let (before, after) = (before?, after.transpose()?);
        let sink = |index, judged: Judged| {
            let chunk = Some(Arc::clone(chunk));
            let judged = judged.map(|checked| Checked { chunk, ..checked });
            results.put((number, index), (judged, None));
        };
        match &after {
            Some(after) => check_saved(semantics, [&before, after], &parse, options, &sink),
            None => check_modules(
                semantics,
                &before,
                &before,
                &pair_src_tgt(&before),
                options,
                &sink,
            ),
        }
        Ok(())
    })
}
