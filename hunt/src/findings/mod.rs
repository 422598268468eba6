//! Findings, and the folders that keep them.

pub mod coverage;
mod folder;
mod html;
mod write_up;

use foldcheck_check::trace::Traces;
use foldcheck_generate::specimen::text_of;
use foldcheck_tool::harness::{self, Harness, Part};
use serde::{Deserialize, Serialize};

use crate::blame::{Culprit, Rule};
use crate::reduce::Failing;
pub use folder::{Error, Folder};
pub use html::page;

/// Raised when a field of `finding.json` changes its meaning or goes.
pub const FORMAT_VERSION: u32 = 1;

/// What two findings share if they are the same bug.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub verdict: String,
    pub culprit: Culprit,
}

impl Cause {
    /// Whether `other` is this cause, perhaps with ops that reduction could not get rid of.
    pub fn explains(&self, other: &Cause) -> bool {
        let has_rule = match (&self.culprit.rule, &other.culprit.rule) {
            (Rule::Ops(own), Rule::Ops(more)) if !own.is_empty() => {
                own.iter().all(|op| more.contains(op))
            }
            (own, other) => own == other,
        };
        has_rule && self.verdict == other.verdict && self.culprit.pass == other.culprit.pass
    }
}

/// A reduced failure. All but the programs is `finding.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The fields that `check` prints.
    #[serde(flatten)]
    pub report: serde_json::Map<String, serde_json::Value>,
    pub culprit: String,
    /// The tool and its arguments.
    pub command: Vec<String>,
    pub seed: u64,
    /// The flags that gave foldcheck the meaning of the program's ops.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meaning_flags: Vec<String>,

    pub format_version: u32,
    /// The name of its folder.
    pub id: String,
    /// What went wrong, as a clause.
    pub headline: String,
    /// A shell line that shows the failure again, from inside the folder.
    pub reproduce: String,
    /// The parts of `culprit`.
    pub blame: Culprit,
    /// Each op of the program, after an op that feeds it.
    pub pairs: Vec<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<Traces>,
    /// What the tool wrote to standard error, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(skip)]
    pub before: String,
    #[serde(skip)]
    pub after: Option<String>,
}

impl Finding {
    /// Runs a reduced program once more, alone and under the full time limit. `None` if it then passes.
    pub(crate) fn confirm(
        harness: &Harness<'_>,
        failing: &Failing,
        cause: &Cause,
        seed: u64,
        meaning_flags: &[String],
    ) -> Result<Option<Self>, harness::Error> {
        let specimen = &failing.specimen;
        let before = specimen.text();
        let harness = Harness {
            tolerates_rejection: true,
            ..harness.clone()
        };
        let source = foldcheck_ir::Source::new("before.mlir", before.as_str());
        let parts = harness.compile(&source)?;
        let mut checked =
            harness::collect(|sink| harness.judge(&source, &parts, sink))?.into_iter();
        let Some(checked) = checked.find(|one| {
            one.report.through.is_none() && failing.symptom.is_shown_by(&one.report.verdict)
        }) else {
            return Ok(None);
        };
        let after = parts.iter().find_map(|part| match part {
            Part::Compiled { sides, .. } => Some(text_of(&sides.after)),
            Part::Failed { fault, .. } => fault.output.clone(),
        });
        let verdict = &checked.report.verdict;
        let headline = match verdict.counterexample() {
            Some(found) => found.headline().to_owned(),
            None => verdict.reason().unwrap_or_default(),
        };
        let Ok(serde_json::Value::Object(report)) = serde_json::to_value(&checked.report) else {
            unreachable!("a report is a JSON object");
        };
        let command = harness.tool.command();
        let width = harness
            .options
            .index_width
            .map_or(String::new(), |bits| format!(" --index-width {bits}"));
        Ok(Some(Self {
            report,
            culprit: cause.culprit.to_string(),
            reproduce: format!(
                "foldcheck check before.mlir{width}{} -- {}",
                write_up::more_flags(meaning_flags),
                foldcheck_tool::shell_line(&command)
            ),
            command,
            seed,
            meaning_flags: meaning_flags.to_vec(),
            format_version: FORMAT_VERSION,
            id: foldcheck_tool::file_name(
                &format!("{}-{}", cause.verdict, cause.culprit).replace(' ', "-"),
            ),
            headline,
            blame: cause.culprit.clone(),
            pairs: coverage::pairs_in(&specimen.module, specimen.main)
                .into_iter()
                .filter_map(|pair| coverage::names(pair, specimen.context().registry()))
                .map(|pair| pair.map(String::from))
                .collect(),
            traces: checked.traces.map(|traces| *traces),
            log: checked
                .fault
                .map(|fault| fault.log.clone())
                .filter(|log| !log.is_empty()),
            before: harness.tool.full_input(&before),
            after,
        }))
    }

    /// `refuted`, `crashed`, `hung` or `invalid`.
    pub fn verdict(&self) -> &str {
        self.report
            .get("verdict")
            .and_then(|verdict| verdict.as_str())
            .unwrap_or_default()
    }

    pub fn cause(&self) -> Cause {
        Cause {
            verdict: self.verdict().to_owned(),
            culprit: self.blame.clone(),
        }
    }
}
