//! A verdict as a compiler would word it.

use foldcheck_check::Verdict;
use foldcheck_check::trace::one_line;
use foldcheck_tool::harness::Checked;
use foldcheck_tool::shell_line;

use super::Origin;
use crate::baseline::Standing;
use crate::console::printable;

pub fn verdict(checked: &Checked, origin: &Origin) -> String {
    let report = &checked.report;
    let name = report.function.escape_debug();
    if !report.verdict.is_proved() && origin.standing.as_ref().is_some_and(Standing::is_excused) {
        return printable(&format!("known: @{name}: {}\n", report.verdict.name()));
    }
    let reason = one_line(&report.verdict.reason().unwrap_or_default());
    let mut lines = vec![match &report.verdict {
        Verdict::Proved { method, .. } => format!("proved: @{name} ({})", method.name()),
        Verdict::Tested { evidence, .. } => format!("tested: @{name}: {evidence}"),
        Verdict::Refuted(found) => format!("error: @{name} is miscompiled: {}", found.headline()),
        Verdict::Disputed { counterexample, .. } => {
            format!(
                "disputed: @{name}: {}, but {reason}",
                counterexample.headline()
            )
        }
        Verdict::Crashed { .. } => format!("error: the tool crashed on @{name}: {reason}"),
        Verdict::Hung { .. } => format!("error: the tool hung on @{name}: {reason}"),
        Verdict::Invalid { .. } => format!("error: the tool made invalid IR of @{name}: {reason}"),
        other => format!("{}: @{name}: {reason}", other.name()),
    }];
    if let Some(traces) = &checked.traces {
        lines.extend(
            traces
                .location
                .iter()
                .map(|location| format!("  at: {location}")),
        );
        lines.push(traces.to_string());
    }
    let mut detail = |label: &str, text: Option<String>| {
        lines.extend(text.map(|text| format!("  {label}: {}", one_line(&text))))
    };
    match &report.verdict {
        Verdict::Proved { note, .. } => detail("note", note.clone()),
        Verdict::Tested { evidence, .. } => {
            detail("no proof", Some(reason));
            detail("not close on", evidence.lead.as_deref().map(listed));
        }
        Verdict::Unknown {
            lead: Some(lead), ..
        } if !lead.is_empty() => detail("lead", Some(listed(lead))),
        _ => {}
    }
    if let Some(found) = report.verdict.counterexample() {
        for (side, behaviour) in [("before", &found.before), ("after", &found.after)] {
            let call = found.call.and_then(|index| behaviour.calls.get(index));
            detail(side, call.map(ToString::to_string));
        }
    }
    detail(
        "index width",
        report.index_width.map(|bits| bits.to_string()),
    );
    detail(
        "checked through",
        report.through.as_ref().map(|caller| format!("@{caller}")),
    );
    detail(
        "assumes",
        (!report.assumes.is_empty()).then(|| listed(&report.assumes)),
    );
    detail("pass", origin.pass.clone());
    detail("culprit", origin.culprit.clone());
    let test = origin
        .file
        .as_ref()
        .zip(origin.run_line)
        .zip(origin.command.as_ref());
    detail(
        "run",
        test.map(|((file, line), command)| format!("{file}:{line}: {}", shell_line(command))),
    );
    let standing = origin
        .standing
        .as_ref()
        .and_then(|standing| match standing {
            Standing::New if !report.verdict.is_proved() => {
                Some("the function is new, or was edited".into())
            }
            Standing::Worse(was) | Standing::Better(was) => Some(format!("it was {was}")),
            _ => None,
        });
    detail("baseline", standing);
    if report.verdict.is_failure() || checked.traces.is_some() {
        lines.push(String::new());
    }
    printable(&(lines.join("\n") + "\n"))
}

fn listed(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
}
