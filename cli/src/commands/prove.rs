//! `foldcheck prove`, and `foldcheck check --widths`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_check::{InternalError, Options};
use foldcheck_ir::Source;
use foldcheck_pdl::{GenericPairs, RuleReport, Rules, Widths};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::Progress;

use crate::options::Common;
use crate::progress::Bar;
use crate::render::{self, Tally};
use crate::{Error, Status, console, input};

/// Prove PDL rewrite patterns for all constants and flags, at every integer width
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  foldcheck prove rules.mlir --semantics natives.mlir
  mlir-pdll -x mlir rules.pdll | foldcheck prove - --widths 1..16")]
pub struct Arguments {
    /// The patterns, as `mlir-pdll -x mlir` writes them; `-` is standard input
    rules: PathBuf,
    /// The integer widths, as in 1..8,16,32; the timeout is for each
    #[arg(long, default_value = "1..64")]
    widths: Widths,
}

impl Arguments {
    pub fn run(
        &self,
        common: &Common,
        semantics: &Semantics,
        natives: Option<&Arc<Source>>,
    ) -> Result<Status, Error> {
        let file = self.rules.display();
        if self
            .rules
            .extension()
            .is_some_and(|extension| extension == "pdll")
        {
            let quoted = foldcheck_tool::shell_line(&[file.to_string()]);
            return Err(Error::usage(format_args!(
                "{file} is PDLL; use `mlir-pdll -x mlir {quoted} | foldcheck prove -`"
            )));
        }
        let rules = Rules::new(semantics, &input::read(&self.rules)?, natives)?;
        if rules.count() == 0 {
            return Err(Error::usage(format_args!(
                "nothing to prove: {file} has no pdl.pattern; for @src and @tgt use `check --widths`"
            )));
        }
        let options = common.check_options();
        report(
            common,
            rules.count(),
            (0..rules.count()).map(|index| rules.prove(index, &self.widths, &options)),
        )
    }
}

/// Checks the pairs in the chunks of `file` at each width.
pub fn check_widths(
    common: &Common,
    semantics: &Semantics,
    (file, chunks): (&Path, &[Arc<Source>]),
    widths: &Widths,
    options: &Options,
) -> Result<Status, Error> {
    let chunks = chunks
        .iter()
        .map(|chunk| GenericPairs::new(semantics, chunk, widths));
    let chunks: Vec<GenericPairs<'_>> = chunks.collect::<Result<_, _>>()?;
    let count = chunks.iter().map(GenericPairs::count).sum();
    if count == 0 {
        return Err(Error::usage(format_args!(
            "nothing to check: {} has no @src and @tgt functions",
            file.display()
        )));
    }
    report(
        common,
        count,
        chunks
            .iter()
            .flat_map(|pairs| (0..pairs.count()).map(|index| pairs.check(index, options))),
    )
}

/// Prints each verdict as it comes, since one rule can take a while.
fn report(
    common: &Common,
    count: usize,
    rules: impl Iterator<Item = Result<RuleReport, InternalError>>,
) -> Result<Status, Error> {
    let (bar, mut tally) = (Bar::of_functions(), Tally::default());
    bar.expect(count);
    for rule in rules {
        let rule = rule?;
        tally.add(&rule.report.verdict);
        bar.aside(|| console::print(render::rule(common.format, &rule)))?;
        bar.advance();
    }
    drop(bar);
    render::summary(common.format, tally.of("rule"))?;
    Ok(tally.status(&common.allow))
}
