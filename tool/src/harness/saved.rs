//! A tool's output that was saved to a file.
//!
//! MLIR prints `f80` and `f128` numbers in full, but reads them with the precision of `f64`. Nothing
//! says whether a file was printed or written, so a refutation must hold both ways.

use std::sync::LazyLock;

use foldcheck_check::{Options, Verdict, check_pair, pair_by_name};
use foldcheck_ir::{Module, ParseOptions};
use foldcheck_semantics::{Program, Semantics};

use super::{Checked, Sink, check_modules, read};

/// Checks each function of `before` against that of its name in `after`, which was read with `parse`.
pub fn check_saved(
    semantics: &Semantics,
    [before, after]: [&Module; 2],
    parse: &ParseOptions,
    options: &Options,
    sink: Sink<'_>,
) {
    let as_printed = LazyLock::new(|| {
        let has_wide_floats = |text: &str| text.contains("f80") || text.contains("f128");
        let source = after
            .source()
            .filter(|source| has_wide_floats(source.text()))?;
        let parse = ParseOptions {
            printed_by_mlir: true,
            ..*parse
        };
        read(after.context(), source, &parse).ok()
    });
    let pairs = pair_by_name(before, after);
    let confirm = |index: usize, mut checked: Checked| {
        if checked.report.verdict.counterexample().is_some()
            // The text is the same, so its ops have the same handles.
            && let Some(printed) = &*as_printed
            && let [source, target] = [before, printed].map(|side| Program::new(side, semantics))
            && check_pair(&source, &target, &pairs[index], options)?
                .verdict
                .is_proved()
        {
            checked.traces = None;
            checked.report.verdict = Verdict::unknown(
                "it is right only if its f80 or f128 numbers are read in full, as MLIR prints them; to settle that, name the tool after `--`",
            );
        }
        Ok(checked)
    };
    check_modules(
        semantics,
        before,
        after,
        &pairs,
        options,
        &|index, judged| {
            sink(index, judged.and_then(|checked| confirm(index, checked)));
        },
    );
}
