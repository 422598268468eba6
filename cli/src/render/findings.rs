//! The findings of a campaign, one by one and as a list.

use std::path::Path;

use foldcheck_check::trace::one_line;
use foldcheck_hunt::findings::{Finding, by_category};
use foldcheck_hunt::runner::SCRIPT;
use foldcheck_tool::shell_line;

/// A finding, as it is announced.
pub fn finding(finding: &Finding, folder: &Path) -> String {
    let (verdict, folder) = (finding.verdict(), folder.join(&finding.id));
    let mut lines = vec![format!(
        "{verdict}: {}: {}",
        finding.culprit, finding.headline
    )];
    match &finding.traces {
        Some(traces) => lines.push(traces.to_string()),
        None => lines.extend(finding.before.lines().map(|line| format!("  {line}"))),
    }
    lines.extend(
        finding
            .remarks()
            .iter()
            .map(|remark| format!("  note: {}", one_line(remark))),
    );
    lines.push(format!("  saved: {}", folder.display()));
    if finding.run.is_some() {
        let script = folder.join(SCRIPT).display().to_string();
        lines.push(format!("  run: {}", shell_line(&["sh".into(), script])));
    }
    lines.join("\n") + "\n\n"
}

/// A line for each finding, those that matter most first.
pub fn ranked(findings: &mut [Finding]) -> String {
    let mut text = String::new();
    for (category, group) in by_category(findings) {
        text += &format!("{}:\n", category.title());
        for finding in group {
            let mut clauses = vec![format!("{}: {}", finding.culprit, finding.headline)];
            clauses.extend(finding.remarks());
            text += &format!("  {}\n", one_line(&clauses.join("; ")));
        }
    }
    text
}
