//! When two failures count as the same.

use foldcheck_check::Verdict;

/// What must stay the same about a failure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// A counterexample of this kind, or of any.
    Refuted(Option<foldcheck_check::Fault>),
    /// How and where the tool died.
    Crashed(String),
    Hung,
    /// The op that the verifier names first.
    Invalid(String),
}

impl Symptom {
    pub fn of(verdict: &Verdict) -> Option<Self> {
        Some(match verdict {
            Verdict::Refuted(found) => Self::Refuted(Some(found.kind)),
            Verdict::Crashed { reason } => Self::Crashed(without_numbers(reason)),
            Verdict::Hung { .. } => Self::Hung,
            Verdict::Invalid { reason } => {
                let op = reason
                    .strip_prefix('\'')
                    .and_then(|rest| rest.split_once("' op"));
                Self::Invalid(op.unwrap_or_default().0.to_owned())
            }
            _ => return None,
        })
    }

    /// The same, but any counterexample will do. Poison that reaches a division shows as undefined
    /// behaviour, and has the same cause without the division.
    pub fn of_any_kind(self) -> Self {
        match self {
            Self::Refuted(_) => Self::Refuted(None),
            other => other,
        }
    }

    /// The name of the verdict that shows it.
    pub fn verdict(&self) -> &'static str {
        match self {
            Self::Refuted(_) => "refuted",
            Self::Crashed(_) => "crashed",
            Self::Hung => "hung",
            Self::Invalid(_) => "invalid",
        }
    }

    pub fn is_shown_by(&self, verdict: &Verdict) -> bool {
        Self::of(verdict).is_some_and(|shown| shown == *self || shown.of_any_kind() == *self)
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self, Self::Refuted(_))
    }

    /// Whether one such function takes the whole run down with it.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::Crashed(_) | Self::Hung)
    }
}

/// A crash message may quote addresses and process ids.
fn without_numbers(reason: &str) -> String {
    let words = reason
        .split(' ')
        .filter(|word| word.matches(char::is_numeric).count() < 3);
    words.collect::<Vec<_>>().join(" ")
}
