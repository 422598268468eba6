//! Reads the `RUN:` lines of a lit test for the flags that they give to a `*-opt`.
//!
//! A test file is data. Nothing in it is run, and only flags that cannot reach outside the tool's
//! scratch directory are passed on.

use super::Skip;
use crate::tool::flags::{self, Flag};

/// Names that load code, start other programs, or take further passes from a file.
const DANGEROUS: [&str; 7] = [
    "plugin",
    "reproducer",
    "module-to-binary",
    "gpu-to-cubin",
    "gpu-to-hsaco",
    "vm-pipeline",
    "snapshot-op-locations",
];

/// What one `RUN:` line does with its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// The flags for reading the input, and the passes.
    pub arguments: Vec<String>,
    /// The line that separates independent chunks, if the file has any.
    pub split_marker: Option<String>,
    pub implicit_module: bool,
}

/// Each `RUN:` line of `text`, by the line on which it starts.
pub fn run_lines(text: &str) -> Vec<(usize, Result<Invocation, Skip>)> {
    let mut substitutions: Vec<(String, String)> = Vec::new();
    let mut lines = Vec::new();
    for (line, keyword, command) in directives(text) {
        if keyword == "RUN:" {
            lines.push((line, invocation(&substitute(command, &substitutions))));
        } else if let Some((name, value)) = command.split_once('=') {
            let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
            match substitutions.iter_mut().find(|(known, _)| *known == name) {
                Some(known) => known.1 = value,
                None => substitutions.push((name, value)),
            }
        }
    }
    lines
}

/// The directives with their continuations joined, up to any `END.`.
fn directives(text: &str) -> Vec<(usize, &'static str, String)> {
    let mut directives: Vec<(usize, &str, String)> = Vec::new();
    let mut is_continued = false;
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim_start_matches(['/', ' ', '\t']).trim_end() == "END." {
            break;
        }
        let found = ["RUN:", "REDEFINE:", "DEFINE:"].into_iter();
        let found = found
            .filter_map(|keyword| Some((line.find(keyword)?, keyword)))
            .min();
        let Some((start, keyword)) = found else {
            continue;
        };
        let rest = line[start + keyword.len()..].trim();
        let part = rest.strip_suffix('\\').unwrap_or(rest);
        match directives.last_mut() {
            Some((_, _, command)) if is_continued => command.push_str(part),
            _ => directives.push((number, keyword, part.to_owned())),
        }
        is_continued = rest.ends_with('\\');
    }
    directives
}

/// Expands `%{name}` as lit does: the latest definition first, so that it may use earlier ones.
fn substitute(mut command: String, substitutions: &[(String, String)]) -> String {
    for (name, value) in substitutions.iter().rev() {
        let growth = command.matches(name.as_str()).count() * value.len();
        if name.starts_with("%{")
            && command.len() + growth <= foldcheck_ir::limits::MAX_RUN_LINE_BYTES
        {
            command = command.replace(name, value);
        }
    }
    command
}

/// Cuts a shell line at each unquoted `|`, `;`, `&` and parenthesis.
fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut previous) = (None, ' ');
    line.split(move |c: char| {
        let is_escaped = previous == '\\' && quote != Some('\'');
        let is_redirection = c == '&' && previous == '>';
        previous = if is_escaped { ' ' } else { c };
        match (quote, c) {
            _ if is_escaped || is_redirection => return false,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && "|;&()".contains(c)
    })
}

fn is_opt(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let unversioned = name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches('-');
    !word.starts_with('-') && !word.contains('=') && unversioned.ends_with("-opt")
}

fn invocation(line: &str) -> Result<Invocation, Skip> {
    let mut commands = simple_commands(line).filter_map(shlex::split);
    let words = commands.find_map(|mut words| {
        let tool = words.iter().position(|word| is_opt(word))?;
        Some(words.split_off(tool + 1))
    });
    let words = words.ok_or(Skip::NoPass)?;
    let all = flags::split(&words);
    let named = |name| all.iter().find(|flag| flag.name() == Some(name));
    let is_wanted = |flag: &&Flag<'_>| flag.runs_passes() || flag.is_for_reading();
    let kept: Vec<Flag<'_>> = all.iter().filter(is_wanted).copied().collect();
    if !kept.iter().any(|flag| flag.runs_passes()) {
        return Err(Skip::NoPass);
    }
    let arguments = flags::join(kept);
    if arguments.iter().any(|word| is_unsafe(word)) {
        return Err(Skip::Unsafe);
    }
    let marker = |flag: &Flag<'_>| {
        flag.value()
            .unwrap_or(foldcheck_ir::SPLIT_MARKER)
            .to_owned()
    };
    Ok(Invocation {
        arguments,
        split_marker: named("split-input-file")
            .map(marker)
            .filter(|marker| !marker.is_empty()),
        implicit_module: named("no-implicit-module").is_none(),
    })
}

/// Whether an argument could name a file outside the working directory, or run foreign code.
/// `%` starts one of lit's paths, and `@` a file of further arguments.
fn is_unsafe(word: &str) -> bool {
    word.contains(['/', '\\', '%', '~'])
        || word.contains("..")
        || word.starts_with('@')
        || DANGEROUS.iter().any(|name| word.contains(name))
}
