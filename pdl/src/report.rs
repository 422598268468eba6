//! The verdict on a rule over all its widths.

use std::fmt;

use foldcheck_check::trace::Traces;
use foldcheck_check::{Binding, Report};
use serde::Serialize;

use super::Widths;

/// The conclusion about one rule. Its JSON is that of a [`Report`], with more fields.
#[derive(Clone, Serialize)]
pub struct RuleReport {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub witness: Option<Witness>,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The name of the MLIR release whose flags a pattern was tried with. Functions spell theirs out.
    #[serde(rename = "mlir_release", skip_serializing_if = "Option::is_none")]
    pub release: Option<&'static str>,
}

/// Where a rule was proved, whatever the verdict on the whole.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// With several type variables, a width is that of the widest. The others took every width
    /// up to it that was asked for.
    pub widths: Widths,
    /// The types other than integers that were covered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_types: Vec<String>,
    /// The widths at which a function is not valid, as when a literal does not fit.
    #[serde(skip_serializing_if = "Widths::is_empty")]
    pub left_out: Widths,
    /// Why the first of those was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out_reason: Option<String>,
}

/// The smallest instance of a rule that goes wrong.
#[derive(Clone, Serialize)]
pub struct Witness {
    /// That of the widest type variable, unless none is an integer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// The type of each type variable.
    pub types: Vec<String>,
    /// The value of each constant that the pattern matches.
    pub constants: Vec<Binding>,
    /// A pattern's instance as text, with the functions `@src` and `@tgt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// What ran on the counterexample, if there is one.
    #[serde(skip)]
    pub traces: Option<Box<Traces>>,
}

impl From<Report> for RuleReport {
    /// The report on a rule that was tried at no width.
    fn from(report: Report) -> RuleReport {
        RuleReport {
            report,
            witness: None,
            coverage: Coverage::default(),
            release: None,
        }
    }
}

impl fmt::Display for Witness {
    /// As in `at i2, with %a = 1, %b = -2`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constants: Vec<_> = self.constants.iter().map(ToString::to_string).collect();
        let parts = [("at", &self.types), ("with", &constants)]
            .into_iter()
            .filter(|(_, list)| !list.is_empty());
        let parts: Vec<_> = parts
            .map(|(word, list)| format!("{word} {}", list.join(", ")))
            .collect();
        f.write_str(&parts.join(", "))
    }
}
