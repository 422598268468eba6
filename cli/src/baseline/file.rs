//! The baseline on disk: a line with the version of the format, and then a JSON object for each
//! entry, sorted.

use std::path::Path;

use foldcheck_check::Verdict;
use foldcheck_ir::Source;
use serde::{Deserialize, Serialize};

use crate::render::{NOT_CHECKED, json_line};
use crate::{Error, input};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    foldcheck_baseline: u32,
}

/// A verdict, or something that was not checked. No field holds a line number, a program or a path
/// outside the project.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// From the folder of the baseline.
    pub file: String,
    /// The command and the passes, as in `lit --cse`.
    pub run: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The function's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub verdict: String,
}

/// The entries, sorted. A file that is missing or empty has none if it `may_be_new`.
pub fn read(path: &Path, may_be_new: bool) -> Result<Vec<Entry>, Error> {
    let name = path.display();
    let is_missing = matches!(path.try_exists(), Ok(false));
    let bytes = if is_missing {
        Vec::new()
    } else {
        input::bytes(path)?
    };
    let source = Source::new("", bytes);
    let mut lines = (1..).zip(source.text().lines());
    let damaged = |number: usize, why: &dyn std::fmt::Display| {
        Error::usage(format_args!(
            "{name}:{number}: this is no baseline, or a damaged one: {why}"
        ))
    };
    let Some((number, header)) = lines.find(|(_, line)| !line.trim().is_empty()) else {
        let state = if is_missing {
            "does not exist"
        } else {
            "is empty"
        };
        return match may_be_new {
            true => Ok(Vec::new()),
            false => Err(Error::usage(format_args!(
                "the baseline {name} {state}; make it with --update-baseline"
            ))),
        };
    };
    let header: Header = serde_json::from_str(header)
        .map_err(|_| damaged(number, &"it does not start with `foldcheck_baseline`"))?;
    if header.foldcheck_baseline != VERSION {
        return Err(Error::usage(format_args!(
            "the baseline {name} has format {}, and this foldcheck reads only {VERSION}",
            header.foldcheck_baseline
        )));
    }
    let mut entries = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let entry: Entry = serde_json::from_str(line).map_err(|error| {
            let message = error.to_string();
            damaged(
                number,
                &message.split(" at line ").next().unwrap_or_default(),
            )
        })?;
        if !Verdict::NAMES.contains(&&*entry.verdict) && entry.verdict != NOT_CHECKED {
            return Err(damaged(
                number,
                &format_args!("`{}` is no verdict", entry.verdict),
            ));
        }
        entries.push(entry);
    }
    entries.sort();
    Ok(entries)
}

pub fn text(mut entries: Vec<Entry>) -> String {
    entries.sort();
    let header = json_line(&Header {
        foldcheck_baseline: VERSION,
    });
    [header]
        .into_iter()
        .chain(entries.iter().map(json_line))
        .collect()
}
