//! Reads the `RUN:` lines of a lit test for the flags that they give to a `*-opt`.
//!
//! A test file is data. Nothing in it is run, and only flags that cannot reach outside the tool's
//! scratch directory are passed on.

use super::{Skip, script};
use crate::flags::{self, Flag};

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

/// Each `RUN:` line of `text`, by the line on which it starts. One with an `%if` may come twice.
pub fn run_lines(text: &str) -> Vec<(usize, Result<Invocation, Skip>)> {
    let mut lines = Vec::new();
    for (line, variants) in script::commands(text) {
        match variants.map(|command| invocation(&command)) {
            [Err(Skip::NoPass), only] | [only, Err(Skip::NoPass)] => lines.push((line, only)),
            [first, second] if first == second => lines.push((line, first)),
            both => lines.extend(both.map(|variant| (line, variant))),
        }
    }
    lines
}

/// Cuts a shell line at each unquoted `|`, `;` and `&`, and around a subshell. A redirection is set
/// apart from the word before it. Other parentheses belong to their word, as in lit's own shell.
fn simple_commands(line: &str) -> Vec<String> {
    let (mut commands, mut command) = (Vec::new(), String::new());
    let (mut quote, mut previous, mut nesting) = (None, ' ', 0_usize);
    for c in line.chars() {
        let is_escaped = previous == '\\' && quote != Some('\'');
        let is_redirection = c == '&' && previous == '>';
        previous = if is_escaped { ' ' } else { c };
        match (quote, c) {
            _ if is_escaped || is_redirection => {}
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '<' | '>') => command.push(' '),
            (None, '(') if !command.trim_start().is_empty() => nesting += 1,
            (None, ')') if nesting > 0 => nesting -= 1,
            (None, '|' | ';' | '&' | '(' | ')') => {
                commands.push(std::mem::take(&mut command));
                continue;
            }
            _ => {}
        }
        command.push(c);
    }
    commands.push(command);
    commands
}

fn is_opt(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let unversioned = name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches('-');
    !word.starts_with('-') && !word.contains('=') && unversioned.ends_with("-opt")
}

fn invocation(line: &str) -> Result<Invocation, Skip> {
    let commands = simple_commands(line);
    let words = commands.iter().find_map(|command| {
        let mut launcher = shlex::split(command)?;
        let own = launcher.split_off(launcher.iter().position(|word| is_opt(word))? + 1);
        Some((launcher, own))
    });
    let (launcher, words) = words.ok_or(Skip::NoPass)?;
    if launcher.windows(2).any(|pair| pair == ["not", "--crash"]) {
        return Err(Skip::ExpectsCrash);
    }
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
