//! `foldcheck check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_check::{Options, pair_src_tgt};
use foldcheck_hunt::blame::{self, Blamed};
use foldcheck_ir::Source;
use foldcheck_pdl::Widths;
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::{self, check_modules, check_saved};
use foldcheck_tool::order::InOrder;

use super::prove::check_widths;
use crate::options::Common;
use crate::printer::Printer;
use crate::queries::QueryFiles;
use crate::render::{self, Origin, Tally};
use crate::{Error, Status, input};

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
        let status = match &self.widths {
            Some(widths) => {
                let chunks = self.chunks(&self.file, None)?;
                check_widths(common, semantics, (&self.file, &chunks), widths, &options)?
            }
            None => self.check(common, semantics, options)?,
        };
        queries.map_or(Ok(status), |queries| queries.finish().map(|()| status))
    }

    fn check(
        &self,
        common: &Common,
        semantics: &Semantics,
        options: Options,
    ) -> Result<Status, Error> {
        let printer = Printer::new(common);
        let results = blame::in_order({
            let printer = printer.clone();
            move |(judged, culprit)| match judged {
                Ok(checked) => {
                    let origin = Origin {
                        culprit: culprit.map(|culprit| culprit.to_string()),
                        ..Origin::default()
                    };
                    printer.verdict(
                        &checked.report.verdict,
                        &render::entry(printer.format, &checked, &origin),
                    );
                }
                Err(error) => printer.internal_error(error),
            }
        });
        let work = |results: &InOrder<Blamed>| {
            if self.tool.is_empty() {
                return self.check_files(common, semantics, &options, results);
            }
            let harness = common.harness(semantics, &self.tool, options)?;
            let chunks = self.chunks(&self.file, harness.tool.flag("split-input-file"))?;
            Ok(blame::check_and_blame(
                &harness,
                &chunks,
                !self.no_blame,
                results,
            )?)
        };
        let lack = match self.after.is_some() || !self.tool.is_empty() {
            true => "has no function with a body",
            false => "has no @src and @tgt functions; or give a second file, or a tool after `--`",
        };
        let nothing = format!("nothing to check: {} {lack}", self.file.display());
        printer.run(common, results, work, Tally::to_string, &nothing)
    }

    /// `marker` is given if the tool splits its input, so that we must too.
    fn chunks(&self, path: &Path, marker: Option<Option<&str>>) -> Result<Vec<Arc<Source>>, Error> {
        let source = input::read(path)?;
        Ok(match marker.or(self.split_input_file.then_some(None)) {
            Some(marker) => harness::chunks(&source, marker.unwrap_or_default()),
            None => vec![source],
        })
    }

    fn check_files(
        &self,
        common: &Common,
        semantics: &Semantics,
        options: &Options,
        results: &InOrder<Blamed>,
    ) -> Result<(), Error> {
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
        let (context, parse) = (semantics.context(), common.parse_options());
        let read = |source: &Arc<Source>| harness::read(&context, source, &parse);
        results.run(befores.iter(), |number, before| {
            let (before, after) = rayon::join(
                || read(before),
                || afters.as_ref().map(|all| read(&all[number])),
            );
            let (before, after) = (before?, after.transpose()?);
            let sink = |index, judged| results.put((number, index), (judged, None));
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
}
