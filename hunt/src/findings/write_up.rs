//! A finding as a lit test, and as a bug report.

use foldcheck_check::trace::one_line;
use foldcheck_tool::shell_line;

use super::Finding;
use crate::runner::{self, Reproducer};

/// How many lines of the tool's standard error a report quotes.
const LOG_LINES: usize = 24;

/// Flags for a shell line, each after a space.
pub fn more_flags(flags: &[String]) -> String {
    flags
        .chunks(1)
        .map(|flag| format!(" {}", shell_line(flag)))
        .collect()
}

/// A test that fails until the bug is fixed.
pub fn lit_test(finding: &Finding) -> String {
    let for_lit = |words: String| one_line(&words).replace('%', "%%");
    let command = for_lit(shell_line(&finding.command));
    let flags = for_lit(more_flags(&finding.meaning_flags));
    let width = finding
        .report
        .get("index_width")
        .map_or(String::new(), |bits| format!(" --index-width {bits}"));
    let about = one_line(&format!("{}: {}", finding.culprit, finding.headline));
    format!(
        "// RUN: {command} < %s | foldcheck check{width}{flags} %s -\n// END.\n\n// {about}\n{}",
        finding.before
    )
}

pub fn markdown(finding: &Finding) -> String {
    let what = match finding.verdict() {
        "refuted" => "Miscompilation",
        "crashed" => "Crash",
        "hung" => "Hang",
        _ => "Invalid IR",
    };
    let mut parts = vec![
        format!("# {what}: {}", code(&finding.culprit)),
        format!(
            "Running {}{} on",
            code(&shell_line(&finding.command)),
            in_brackets(&finding.tool_version)
        ),
        block("mlir", &finding.before),
    ];
    if let Some(after) = &finding.after {
        parts.extend(["gives".into(), block("mlir", after)]);
    }
    match &finding.traces {
        Some(traces) => parts.extend([
            format!("Here {}:", finding.headline),
            block("text", &traces.to_string()),
        ]),
        None => parts.push(format!("fails: {}", code(&finding.headline))),
    }
    if let Some(log) = &finding.log {
        parts.push(block(
            "text",
            &log.lines().take(LOG_LINES).collect::<Vec<_>>().join("\n"),
        ));
    }
    if let Some(Reproducer {
        program,
        expected,
        commands: Some(commands),
        ..
    }) = &finding.reproducer
    {
        parts.extend([
            format!(
                "To see it without foldcheck, save this as {}:",
                code(runner::PROGRAM)
            ),
            block("mlir", program),
            "and run it without and with the pass:".into(),
            block("sh", commands),
            "Both must print:".into(),
            block("text", expected),
        ]);
    }
    if let Some(reference) = &finding.reference {
        let command = code(&shell_line(&reference.command));
        parts.push(format!(
            "The reference is {command}{}.",
            in_brackets(&reference.version)
        ));
    }
    parts.extend(
        finding
            .remarks()
            .iter()
            .map(|remark| format!("Note: {}.", code_if_needed(remark))),
    );
    parts.push(format!(
        "Found by foldcheck. To check it again: {}",
        code(&finding.reproduce)
    ));
    parts.join("\n\n") + "\n"
}

fn in_brackets(version: &Option<String>) -> String {
    (version.as_ref()).map_or(String::new(), |version| format!(" ({})", code(version)))
}

/// A remark may quote a tool's message, which must stay text.
fn code_if_needed(text: &str) -> String {
    match text
        .chars()
        .all(|c| c.is_alphanumeric() || " ,()".contains(c))
    {
        true => text.to_owned(),
        false => code(text),
    }
}

/// More backticks than any run in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", one_line(text))
}

fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_its_code_span_or_block() {
        assert_eq!(code("a `b`\n# c"), "`` a `b`\\n# c ``");
        assert_eq!(block("mlir", "```\nx"), "````mlir\n```\nx\n````");
    }
}
