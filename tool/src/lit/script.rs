//! The script of a lit test: its `RUN:` lines, joined and with their substitutions made.

use crate::limits::MAX_RUN_LINE_BYTES;

/// Only the first of these on a line counts, wherever it stands.
const KEYWORDS: [&str; 8] = [
    "RUN:",
    "DEFINE:",
    "REDEFINE:",
    "END.",
    "REQUIRES:",
    "UNSUPPORTED:",
    "XFAIL:",
    "ALLOW_RETRIES:",
];

struct Directive {
    line: usize,
    keyword: &'static str,
    text: String,
}

/// Each `RUN:` line, by the line on which it starts. Which features a build has is not known, so
/// it is given twice: as if every `%if` held, and as if none did.
pub fn commands(text: &str) -> Vec<(usize, [String; 2])> {
    let mut substitutions: Vec<(String, String)> = Vec::new();
    let mut commands = Vec::new();
    for directive in directives(text) {
        if directive.keyword == "RUN:" {
            let command = substitute(directive.text, &substitutions);
            let variants = [true, false].map(|holds| take_branches(&command, holds));
            commands.push((directive.line, variants));
        } else if let Some((name, value)) = directive.text.split_once('=') {
            let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
            match substitutions.iter_mut().find(|(known, _)| *known == name) {
                Some(known) => known.1 = value,
                None => substitutions.push((name, value)),
            }
        }
    }
    commands
}

/// The commands and definitions with their continuations joined, up to any `END.`.
fn directives(text: &str) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::new();
    // In MLIR a lone carriage return ends a comment too.
    let lines = (1..).zip(text.lines());
    for (number, line) in
        lines.flat_map(|(number, line)| line.split('\r').map(move |part| (number, part)))
    {
        let found = KEYWORDS.into_iter();
        let found = found.filter_map(|keyword| Some((line.find(keyword)?, keyword)));
        let Some((start, keyword)) = found.min() else {
            continue;
        };
        let rest = line[start + keyword.len()..].trim_end();
        let continued = directives
            .last_mut()
            .filter(|last| last.keyword == keyword && last.text.ends_with('\\'));
        match (keyword, continued) {
            ("END.", _) if rest.is_empty() => break,
            // A command keeps the space on either side of the break. A definition gets one.
            ("RUN:", Some(Directive { text, .. })) => {
                text.pop();
                text.push_str(rest);
            }
            (_, Some(Directive { text, .. })) => {
                text.pop();
                text.truncate(text.trim_end().len());
                text.extend([" ", rest.trim_start()]);
            }
            ("RUN:" | "DEFINE:" | "REDEFINE:", None) => directives.push(Directive {
                line: number,
                keyword,
                text: rest.to_owned(),
            }),
            _ => {}
        }
    }
    directives
}

/// Expands `%{name}` as lit does: the latest definition first, so that it may use earlier ones.
fn substitute(mut command: String, substitutions: &[(String, String)]) -> String {
    for (name, value) in substitutions.iter().rev() {
        let growth = command.matches(name.as_str()).count() * value.len();
        if name.starts_with("%{") && command.len() + growth <= MAX_RUN_LINE_BYTES {
            command = command.replace(name, value);
        }
    }
    command
}

/// Resolves each `%if CONDITION %{ ... %} %else %{ ... %}`, as if the condition `holds` or not.
fn take_branches(mut rest: &str, holds: bool) -> String {
    let mut kept = String::new();
    // For each open branch, whether it and all those around it are taken.
    let mut open: Vec<bool> = Vec::new();
    while let Some(next) = rest.chars().next() {
        let is_taken = |open: &[bool]| open.last().copied().unwrap_or(true);
        if let Some(condition) = rest.strip_prefix("%if ") {
            open.push(is_taken(&open) && holds);
            rest = condition.split_once("%{").map_or("", |(_, branch)| branch);
        } else if let Some(after) = rest.strip_prefix("%}") {
            open.pop();
            let branch = after.trim_start().strip_prefix("%else");
            let branch = branch.and_then(|branch| branch.trim_start().strip_prefix("%{"));
            open.extend(branch.map(|_| is_taken(&open) && !holds));
            rest = branch.unwrap_or(after);
        } else {
            kept.extend(is_taken(&open).then_some(next));
            rest = &rest[next.len_utf8()..];
        }
    }
    kept
}
