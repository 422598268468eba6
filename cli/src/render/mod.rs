//! Verdicts as text and as JSON.

mod findings;
mod passes;
mod rule;
mod tally;
mod text;

use foldcheck_check::Report;
use foldcheck_tool::harness::Checked;
use serde::Serialize;

use crate::options::Format;
use crate::{Error, console};
pub use findings::{finding, ranked};
pub use passes::PassTable;
pub use rule::rule;
pub use tally::{Tally, counted};
pub use text::verdict;

/// What a command knows about a verdict beyond the verdict itself.
#[derive(Default, Serialize)]
pub struct Origin<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass_number: Option<usize>,
    /// The input or the lit test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of the test's `RUN:`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<&'a [String]>,
}

/// One verdict in the chosen format, with its last newline.
pub fn entry(format: Format, checked: &Checked, origin: &Origin<'_>) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(flatten)]
        origin: &'a Origin<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        changed: Option<bool>,
        /// For a calling program, which shows a verdict as well as reads it.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    }
    match format {
        Format::Text => verdict(checked, origin),
        Format::Json => json_line(&Line {
            report: &checked.report,
            origin,
            line: checked.line.filter(|_| origin.file.is_some()),
            changed: checked.changed,
            text: crate::host::current().map(|_| verdict(checked, origin)),
        }),
    }
}

pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("reports have only string keys") + "\n"
}

/// Prints closing lines. They are results in text form, but would break a stream of JSON.
pub fn summary(format: Format, text: impl std::fmt::Display) -> Result<(), Error> {
    match format {
        Format::Text => console::print(console::printable(&format!("{text}\n"))),
        Format::Json => {
            console::note(text);
            Ok(())
        }
    }
}
