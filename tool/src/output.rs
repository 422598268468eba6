//! Tells a program from the other things that a tool may write to standard output.
//!
//! Stray text must not pass for invalid IR, which would accuse the tool. Nor may it pass for the
//! result: a pass that prints the module before it changes it would be proved right.

use crate::RunError;
use crate::outline::Outline;

/// The longest stray line that is quoted, in characters.
const MAX_QUOTED_CHARS: usize = 200;

/// The lines that are neither blank nor comments.
pub fn code(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
}

pub fn has_code(text: &str) -> bool {
    code(text).next().is_some()
}

fn opens_module(line: &str) -> bool {
    let custom = line
        .strip_prefix("builtin.")
        .unwrap_or(line)
        .strip_prefix("module ");
    line.starts_with("\"builtin.module\"(")
        || custom.is_some_and(|rest| rest.starts_with(['{', '@']) || rest.starts_with("attributes"))
}

fn is_alias(line: &str) -> bool {
    line.starts_with(['#', '!']) && line.split(' ').nth(1) == Some("=")
}

pub fn has_module(text: &str) -> bool {
    code(text).any(opens_module)
}

pub fn starts_with_module(text: &str) -> bool {
    code(text)
        .find(|line| !is_alias(line))
        .is_some_and(opens_module)
}

/// A tool prints one module, with aliases and resources around it. This gives the first line that
/// is none of those, with the line that opens the last module.
fn beside_module(text: &str) -> Option<[&str; 2]> {
    let lines: Vec<&str> = code(text).collect();
    let first = lines.iter().rposition(|line| opens_module(line))?;
    let length = match lines[first].trim_end().ends_with('{') {
        true => {
            1 + lines[first..]
                .iter()
                .rposition(|line| line.starts_with('}'))?
        }
        false => 1,
    };
    let mut is_in_resources = false;
    let mut outside = lines[..first].iter().chain(&lines[first + length..]);
    let stray = outside.find(|line| {
        is_in_resources |= line.starts_with("{-#");
        let is_stray = !is_in_resources && !is_alias(line);
        is_in_resources &= !line.trim_end().ends_with("#-}");
        is_stray
    });
    Some([stray?, lines[first]])
}

/// Refuses output that is empty, is bytecode, or has text beside its module.
pub fn check(input: &str, output: &str) -> Result<(), RunError> {
    if !has_code(output) && has_code(input) {
        return Err(RunError::NoOutput);
    }
    if output.starts_with(foldcheck_ir::BYTECODE_MAGIC) {
        return Err(RunError::Bytecode);
    }
    // A text filter such as `sed` keeps the layout of its input, whatever that is.
    let layout = |lines: [&str; 2]| lines.map(|line| line.split(' ').next().map(String::from));
    match beside_module(output)
        .filter(|&lines| beside_module(input).map(layout) != Some(layout(lines)))
    {
        Some([line, _]) => Err(stray_text(line)),
        None => Ok(()),
    }
}

/// For output that does not parse at `line`: refuses it if that is outside of any op.
pub fn check_error_is_in_op(output: &str, line: usize) -> Result<(), RunError> {
    let is_in_op = starts_with_module(output) || Outline::new(output).item_at_line(line).is_some();
    match output
        .lines()
        .nth(line - 1)
        .filter(|line| !is_in_op && !is_alias(line))
    {
        Some(line) => Err(stray_text(line)),
        None => Ok(()),
    }
}

fn stray_text(line: &str) -> RunError {
    RunError::StrayText(line.chars().take(MAX_QUOTED_CHARS).collect())
}
