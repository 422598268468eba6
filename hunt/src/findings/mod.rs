//! Findings, and the folders that keep them.

pub mod coverage;
mod folder;
mod html;
mod reference;
mod write_up;

use foldcheck_check::trace::Traces;
use foldcheck_generate::specimen::{Specimen, text_of};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::{self, Harness, Part};
use serde::{Deserialize, Serialize};

use crate::blame::Culprit;
use crate::reduce::{Reduced, is_ordinary};
use crate::runner::{self, Reproducer};
pub use folder::{Error, Folder};
pub use html::page;
pub use reference::{Comparison, Reference};

/// Raised when a field of `finding.json` changes its meaning or goes. A field that was added later
/// is optional.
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
        self.verdict == other.verdict
            && self
                .culprit
                .explains(&other.culprit, self.verdict == "refuted")
    }
}

/// How much a finding matters, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    OrdinaryInputs,
    ExtremeValues,
    ToolFailure,
}

impl Category {
    /// As a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::OrdinaryInputs => "Wrong results on ordinary inputs",
            Self::ExtremeValues => "Wrong results that need extreme values or unusual types",
            Self::ToolFailure => "Crashes, hangs and invalid IR",
        }
    }
}

/// Sorts findings by [rank](Finding::rank), and gives those of each category.
pub fn by_category(findings: &mut [Finding]) -> impl Iterator<Item = (Category, &[Finding])> {
    findings.sort_by_cached_key(Finding::rank);
    let groups = findings.chunk_by(|one, next| one.rank().0 == next.rank().0);
    groups.map(|group| (group[0].rank().0, group))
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
    /// Absent in a finding from an earlier release, until [`Self::classify`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<Category>,
    /// False if time ran out before the program was fully reduced. Earlier releases did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reduced: Option<bool>,
    /// What the tool says to `--version`.
    #[serde(default)]
    pub tool_version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Comparison>,
    /// A shell line that shows the wrong result under `mlir-runner`, from inside the folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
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
    #[serde(skip)]
    pub reproducer: Option<Reproducer>,
}

impl Finding {
    /// Runs a reduced program once more, alone and under the full time limit. `None` if it then passes.
    pub(crate) fn confirm(
        harness: &Harness<'_>,
        reduced: &Reduced,
        cause: &Cause,
        seed: u64,
        meaning_flags: &[String],
    ) -> Result<Option<Self>, harness::Error> {
        let (failing, specimen) = (&reduced.failing, &reduced.failing.specimen);
        let before = specimen.text();
        let harness = Harness {
            tolerates_rejection: true,
            ..reduced.with_witness(harness)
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
        // The runner compiles for this machine, on which `index` has 64 bits.
        let found = verdict
            .counterexample()
            .filter(|_| checked.report.index_width != Some(32));
        let reproducer = found.zip(after.as_ref()).and_then(|(found, after)| {
            Reproducer::new(harness.semantics, specimen, found, &harness.tool, after)
        });
        let width = harness
            .options
            .index_width
            .map_or(String::new(), |bits| format!(" --index-width {bits}"));
        let mut finding = Self {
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
            category: None,
            reduced: Some(reduced.is_finished),
            tool_version: harness.tool.version(),
            reference: None,
            run: (reproducer.is_some()).then(|| format!("sh {}", runner::SCRIPT)),
            reproducer,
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
        };
        finding.category = Some(finding.category_given(Some(specimen)));
        Ok(Some(finding))
    }

    fn field(&self, name: &str) -> &str {
        let value = self.report.get(name).and_then(|value| value.as_str());
        value.unwrap_or_default()
    }

    fn category_given(&self, specimen: Option<&Specimen>) -> Category {
        let inputs = self
            .report
            .get("arguments")
            .and_then(|list| list.as_array());
        let inputs = Vec::from_iter(
            inputs
                .into_iter()
                .flatten()
                .filter_map(|input| input.as_str()),
        );
        match specimen {
            _ if self.verdict() != "refuted" => Category::ToolFailure,
            Some(specimen) if !is_ordinary(specimen, &inputs) => Category::ExtremeValues,
            _ => Category::OrdinaryInputs,
        }
    }

    /// Works out the category of a finding that was saved without one.
    pub fn classify(&mut self, semantics: &Semantics) {
        if self.category.is_none() {
            let module =
                foldcheck_ir::parse_and_verify(&semantics.context(), &self.id, &self.before);
            let specimen =
                (module.ok()).and_then(|module| Specimen::named(&module, self.field("function")));
            self.category = Some(self.category_given(specimen.as_ref()));
        }
    }

    /// Sorts the findings that matter most first: by category, and a wrong value before poison or
    /// undefined behaviour.
    pub fn rank(&self) -> (Category, bool, String) {
        let category = self.category.unwrap_or_else(|| self.category_given(None));
        let is_lesser = self.field("kind") != "value" && self.verdict() != "crashed";
        (category, is_lesser, self.id.clone())
    }

    /// Whether the reference has the same fault.
    pub fn is_shared(&self) -> bool {
        (self.reference.iter()).any(|reference| reference.has_fault == Some(true))
    }

    /// What a reader should know before acting on it, as clauses.
    pub fn remarks(&self) -> Vec<String> {
        let remarks = [
            (self.reduced == Some(false))
                .then(|| "not fully reduced, since time ran out".to_owned()),
            (self.blame.assumes_64_bits).then(|| {
                "right if an index has 64 bits, and stands for all such faults".to_owned()
            }),
            self.reference.as_ref().map(Comparison::describe),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// `refuted`, `crashed`, `hung` or `invalid`.
    pub fn verdict(&self) -> &str {
        self.field("verdict")
    }

    pub fn cause(&self) -> Cause {
        Cause {
            verdict: self.verdict().to_owned(),
            culprit: self.blame.clone(),
        }
    }
}
