//! The verdict on a rule over all its widths.

use foldcheck_check::Verdict;
use foldcheck_check::trace::one_line;
use foldcheck_pdl::{Coverage, RuleReport};
use foldcheck_tool::harness::Checked;

use super::{Origin, json_line, verdict};
use crate::console::printable;
use crate::options::Format;

/// One rule in the chosen format, with its last newline.
pub fn rule(format: Format, rule: &RuleReport) -> String {
    if format == Format::Json {
        return json_line(rule);
    }
    let (report, witness) = (rule.report.clone(), rule.witness.as_ref());
    let name = report.function.escape_debug().to_string();
    let text = match &report.verdict {
        Verdict::Invalid { reason } => format!("error: @{name}: {}", one_line(reason)),
        _ => {
            let traces = witness.and_then(|witness| witness.traces.clone());
            verdict(
                &Checked {
                    traces,
                    ..report.into()
                },
                &Origin::default(),
            )
        }
    };
    let mut lines = vec![text.trim_end().to_owned()];
    let mut detail = |label: &str, text: String| {
        if !text.is_empty() {
            lines.push(format!("  {label}: {text}"));
        }
    };
    detail(
        "smallest case",
        witness.map(ToString::to_string).unwrap_or_default(),
    );
    detail("proved at", covered(&rule.coverage));
    let left_out = rule
        .coverage
        .left_out_reason
        .as_ref()
        .filter(|_| !rule.coverage.left_out.is_empty());
    detail(
        "left out",
        left_out
            .map(|reason| format!("widths {} ({reason})", rule.coverage.left_out))
            .unwrap_or_default(),
    );
    detail(
        "assumes",
        rule.release
            .map(|name| format!("the ops of MLIR {name}"))
            .unwrap_or_default(),
    );
    if witness.is_some() {
        lines.push(String::new());
    }
    printable(&(lines.join("\n") + "\n"))
}

fn covered(coverage: &Coverage) -> String {
    let noun = if coverage.widths.iter().count() == 1 {
        "width"
    } else {
        "widths"
    };
    let widths = (!coverage.widths.is_empty()).then(|| format!("{noun} {}", coverage.widths));
    widths
        .into_iter()
        .chain(coverage.other_types.iter().cloned())
        .collect::<Vec<_>>()
        .join(", ")
}
