//! A tool's output that was saved to a file.
//!
//! MLIR prints `f80` and `f128` numbers in full, but reads them with the precision of `f64`. Nothing
//! says whether a file was printed or written, so a refutation must hold both ways.

use foldcheck_check::{InternalError, Options, Verdict, check_pair, pair_by_name};
use foldcheck_ir::{Module, ParseOptions};
use foldcheck_semantics::{Program, Semantics};

use super::{Checked, Progress, check_modules, read};

/// Checks each function of `before` against that of its name in `after`, which was read with `parse`.
pub fn check_saved(
    semantics: &Semantics,
    [before, after]: [&Module; 2],
    parse: &ParseOptions,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Checked>, InternalError> {
    let pairs = pair_by_name(before, after);
    let mut checked = check_modules(semantics, before, after, &pairs, options, progress)?;
    let is_refuted = |one: &Checked| one.report.verdict.counterexample().is_some();
    let has_wide_floats = |text: &str| text.contains("f80") || text.contains("f128");
    let source = after
        .source()
        .filter(|source| checked.iter().any(is_refuted) && has_wide_floats(source.text()));
    let as_printed = ParseOptions {
        printed_by_mlir: true,
        ..*parse
    };
    let Some(printed) = source.and_then(|source| read(after.context(), source, &as_printed).ok())
    else {
        return Ok(checked);
    };
    let (source, target) = (
        Program::new(before, semantics),
        Program::new(&printed, semantics),
    );
    // The text is the same, so its ops have the same handles.
    for (one, pair) in checked.iter_mut().zip(pairs) {
        if is_refuted(one)
            && check_pair(&source, &target, &pair, options)?
                .verdict
                .is_proved()
        {
            one.traces = None;
            one.report.verdict = Verdict::unknown(
                "it is right only if its f80 or f128 numbers are read in full, as MLIR prints them; to settle that, name the tool after `--`",
            );
        }
    }
    Ok(checked)
}
