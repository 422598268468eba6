//! Verdicts as text, as JSON and for CI systems.

mod case;
mod findings;
mod passes;
mod rule;
mod tally;
mod text;

use std::sync::Arc;

use foldcheck_check::Report;
use foldcheck_ir::Source;
use foldcheck_tool::harness::Checked;
use serde::Serialize;

use crate::baseline::Standing;
use crate::options::Format;
use crate::{Error, console};
pub use case::{Case, Outcome, junit, without_commands};
pub use findings::{finding, ranked};
pub use passes::PassTable;
pub use rule::rule;
pub use tally::{Tally, counted};
pub use text::verdict;

/// What a command knows about a verdict beyond the verdict itself.
#[derive(Clone, Default, Serialize)]
pub struct Origin {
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
    pub command: Option<Vec<String>>,
    /// The command and the passes, as a baseline names them.
    #[serde(skip)]
    pub run: String,
    #[serde(flatten)]
    pub standing: Option<Standing>,
}

impl Origin {
    /// A pipeline may run a pass twice.
    pub fn numbered_pass(&self) -> Option<String> {
        Some(format!("{} {}", self.pass_number?, self.pass.as_ref()?))
    }
}

/// What stands in the place of a verdict for code that should have got one.
pub const NOT_CHECKED: &str = "not checked";

/// Why some code was not checked.
pub struct Problem {
    /// With its place.
    pub message: String,
    /// The same on every machine.
    pub kind: String,
}

/// What `check` and `lit` have to report.
pub enum Item {
    /// A RUN line is run on these chunks.
    Started(Vec<Arc<Source>>, Origin),
    Verdict {
        checked: Box<Checked>,
        origin: Origin,
        /// Whether text has it even if it needs no attention.
        is_shown: bool,
    },
    NotChecked(Problem, Origin),
}

impl Item {
    pub fn origin(&self) -> &Origin {
        let (Self::Started(_, origin) | Self::Verdict { origin, .. } | Self::NotChecked(_, origin)) =
            self;
        origin
    }

    pub fn origin_mut(&mut self) -> &mut Origin {
        let (Self::Started(_, origin) | Self::Verdict { origin, .. } | Self::NotChecked(_, origin)) =
            self;
        origin
    }
}

/// One verdict in the chosen format, with its last newline.
pub fn entry(format: Format, checked: &Checked, origin: &Origin) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(flatten)]
        origin: &'a Origin,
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
