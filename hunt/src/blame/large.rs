//! Halves a large function while it still fails, before it is blamed.
//!
//! Blame runs the tool a dozen times, and MLIR numbers all the values of a function for each line of
//! its action log. Halving costs about three checks of the whole, whatever its size.

use foldcheck_check::Report;
use foldcheck_generate::reduce::halves;
use foldcheck_generate::specimen::Specimen;
use foldcheck_ir::Source;
use foldcheck_tool::harness::{Error, Harness};

use crate::reduce::{Symptom, confirm};

/// A program with more ops is halved, down to [`SMALL_OPS`] if it keeps failing.
const LARGE_OPS: usize = 1000;
const SMALL_OPS: usize = 200;

/// With more ops than this, only the pass is named.
const MAX_LOGGED_OPS: usize = 2000;

/// A half gets this part of the work of a check, since a proof of it is of no use.
const HALF_SHARE: u32 = 16;

fn count_ops(text: &str) -> usize {
    let lines = text.lines().map(str::trim_start);
    (lines.filter(|line| !line.is_empty() && !line.starts_with("//"))).count()
}

pub fn is_too_large(text: &str) -> bool {
    count_ops(text) > MAX_LOGGED_OPS
}

/// A smaller form of the function `name` that shows `symptom`, and its report, if `text` is large.
pub fn halved(
    harness: &Harness<'_>,
    text: &str,
    name: &str,
    symptom: &Symptom,
) -> Result<Option<(String, Report)>, Error> {
    // Each half that hangs would cost the time limit, and a hang names no pattern anyway.
    if count_ops(text) <= LARGE_OPS || *symptom == Symptom::Hung {
        return Ok(None);
    }
    let mut harness = harness.for_searching();
    harness.options.effort = Some(harness.options.timeout / HALF_SHARE);
    let source = Source::new("before.mlir", text);
    let module = harness.read_input(&harness.semantics.context(), &source)?;
    let Some(mut specimen) = (module.ok()).and_then(|module| Specimen::named(&module, name)) else {
        return Ok(None);
    };
    let mut report = None;
    while let size @ SMALL_OPS.. = specimen.ops().len() {
        // Callees and constants may be most of it.
        let mut smaller = halves(&specimen).filter(|half| half.ops().len() < size - size / 8);
        let check = |half| match confirm(&harness, &half, symptom) {
            Ok(checked) => checked.map(|checked| Ok((half, checked))),
            Err(error) => Some(Err(error)),
        };
        let Some((half, checked)) = smaller.find_map(check).transpose()? else {
            break;
        };
        drop(smaller);
        (specimen, report) = (half, Some(checked.report));
    }
    Ok(report.map(|report| (specimen.text(), report)))
}
