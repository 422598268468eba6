//! `foldcheck prove`, and `foldcheck check --widths`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use foldcheck_check::{InternalError, Options};
use foldcheck_ir::{Release, Source};
use foldcheck_pdl::{GenericPairs, RuleReport, Rules, Widths};
use foldcheck_semantics::Semantics;
use foldcheck_tool::order::InOrder;

use crate::options::Common;
use crate::printer::Printer;
use crate::render::Tally;
use crate::{Error, Status, input};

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
    /// The release whose ops and flags the patterns meet [default: 22, or main if they name an op or
    /// flag that only it has]
    #[arg(long, value_name = "RELEASE", value_parser = release_parser())]
    mlir_release: Option<Release>,
}

fn release_parser() -> impl TypedValueParser<Value = Release> {
    PossibleValuesParser::new(Release::ALL.map(Release::name)).map(|name| {
        let release = Release::ALL
            .into_iter()
            .find(|release| release.name() == name);
        release.expect("the name is a possible value")
    })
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
        let mut rules = Rules::new(semantics, &input::read(&self.rules)?, natives)?;
        if let Some(release) = self.mlir_release {
            rules = rules.for_release(release);
        }
        let options = common.check_options();
        let reports = (0..rules.count()).map(|index| rules.prove(index, &self.widths, &options));
        report(
            common,
            reports,
            &format!(
                "nothing to prove: {file} has no pdl.pattern; for @src and @tgt use `check --widths`"
            ),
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
    let reports = chunks
        .iter()
        .flat_map(|pairs| (0..pairs.count()).map(|index| pairs.check(index, options)));
    report(
        common,
        reports,
        &format!(
            "nothing to check: {} has no @src and @tgt functions",
            file.display()
        ),
    )
}

/// Prints each verdict as it comes, since one rule can take a while.
fn report(
    common: &Common,
    rules: impl Iterator<Item = Result<RuleReport, InternalError>>,
    nothing: &str,
) -> Result<Status, Error> {
    let printer = Printer::new(common, None);
    let results = InOrder::new({
        let printer = printer.clone();
        move |rule: RuleReport| printer.add_rule(&rule)
    });
    let work = |results: &InOrder<RuleReport>| {
        for (index, rule) in rules.enumerate() {
            results.put((0, index), rule?);
        }
        Ok(())
    };
    printer.run(results, work, |tally: &Tally| tally.of("rule"), nothing)
}
