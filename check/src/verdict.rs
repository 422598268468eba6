//! What a check concludes, and its JSON form.

use std::fmt;

use foldcheck_ir::Op;
use foldcheck_semantics::OpenPoints;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Method;

/// The conclusion about one function.
#[derive(Clone, Debug)]
pub struct Report {
    pub function: String,
    pub verdict: Verdict,
    /// The width of `index` under which the verdict was reached, if another might change it.
    pub index_width: Option<u32>,
    /// For a private function, the caller whose verdict it takes.
    pub through: Option<String>,
    /// Whether some op took its meaning from a lowering, which may define more than the op does.
    pub rests_on_lowering: bool,
}

/// Whether *after* refines *before*.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It does, on every input.
    Proved {
        method: Method,
        note: Option<String>,
    },
    Refuted(Box<Counterexample>),
    /// Refuted, but not under the alternatives on these points.
    Disputed {
        points: OpenPoints,
        counterexample: Box<Counterexample>,
    },
    Unknown {
        reason: String,
        /// An input on which the two may differ, which could not be confirmed.
        lead: Option<Vec<Binding>>,
        /// The name of the op that stood in the way, if one did.
        op: Option<String>,
    },
    Unsupported {
        reason: String,
        /// The name of the op at fault, if one is.
        op: Option<String>,
    },
    /// The tool died on this function.
    Crashed {
        reason: String,
    },
    /// The tool ran out of time on this function.
    Hung {
        reason: String,
    },
    /// The tool's output for this function fails verification.
    Invalid {
        reason: String,
    },
}

/// What went wrong in *after*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fault {
    /// A defined value changed.
    Value,
    /// A defined value became poison.
    Poison,
    /// It has undefined behaviour where *before* has none.
    Ub,
    /// One side aborts and the other does not.
    Abort,
}

/// An input on which the reference interpreter saw *after* go wrong.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub kind: Fault,
    pub method: Method,
    /// The function's arguments, then the value of each op that stands for an input.
    pub arguments: Vec<Binding>,
    pub before: Behaviour,
    pub after: Behaviour,
    /// Set if what differs is an argument of this entry of [`Behaviour::calls`], not a result.
    pub call: Option<usize>,
}

/// A named value, in the text that `foldcheck run` reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// With its `%`.
    pub name: String,
    pub value: String,
}

/// What one side did on a counterexample. Its ops belong to that side's module.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub ending: Ending,
    /// The first ops that gave results.
    pub trace: Vec<TracedOp>,
    pub calls: Vec<TracedCall>,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Vec<String>),
    Ub { op: Op, reason: &'static str },
    Aborted { op: Op, message: String },
}

/// An executed op and its results.
#[derive(Clone, Debug)]
pub struct TracedOp {
    pub op: Op,
    pub results: Vec<String>,
    /// Why the op itself made poison, if it did.
    pub poison: Option<&'static str>,
}

/// A call to a declaration, with the results that the counterexample supposes.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TracedCall {
    pub callee: String,
    pub arguments: Vec<String>,
    pub results: Vec<String>,
}

/// The checker contradicted itself. This is a fault of foldcheck, and never a verdict.
#[derive(Clone, Debug, thiserror::Error)]
#[error("while checking @{function}: {reason}")]
pub struct InternalError {
    pub function: String,
    pub reason: String,
}

impl Report {
    pub fn new(function: impl Into<String>, verdict: Verdict) -> Report {
        Report {
            function: function.into(),
            verdict,
            index_width: None,
            through: None,
            rests_on_lowering: false,
        }
    }
}

impl Verdict {
    pub fn unknown(reason: impl Into<String>) -> Verdict {
        Verdict::Unknown {
            reason: reason.into(),
            lead: None,
            op: None,
        }
    }

    pub fn unsupported(reason: impl Into<String>) -> Verdict {
        Verdict::Unsupported {
            reason: reason.into(),
            op: None,
        }
    }

    /// The word in reports and JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Proved { .. } => "proved",
            Verdict::Refuted(_) => "refuted",
            Verdict::Disputed { .. } => "disputed",
            Verdict::Unknown { .. } => "unknown",
            Verdict::Unsupported { .. } => "unsupported",
            Verdict::Crashed { .. } => "crashed",
            Verdict::Hung { .. } => "hung",
            Verdict::Invalid { .. } => "invalid",
        }
    }

    pub fn is_proved(&self) -> bool {
        matches!(self, Verdict::Proved { .. })
    }

    /// Whether the transformation or its tool was shown to be at fault.
    pub fn is_failure(&self) -> bool {
        matches!(
            self,
            Verdict::Refuted(_)
                | Verdict::Crashed { .. }
                | Verdict::Hung { .. }
                | Verdict::Invalid { .. }
        )
    }

    /// Larger for a worse verdict.
    pub fn severity(&self) -> u8 {
        match self {
            Verdict::Proved { .. } => 0,
            Verdict::Unsupported { .. } => 1,
            Verdict::Unknown { .. } => 2,
            Verdict::Disputed { .. } => 3,
            Verdict::Hung { .. } => 4,
            Verdict::Crashed { .. } => 5,
            Verdict::Invalid { .. } => 6,
            Verdict::Refuted(_) => 7,
        }
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        match self {
            Verdict::Refuted(counterexample) | Verdict::Disputed { counterexample, .. } => {
                Some(counterexample)
            }
            _ => None,
        }
    }

    /// Why there is neither a proof nor a refutation.
    pub fn reason(&self) -> Option<String> {
        match self {
            Verdict::Proved { .. } | Verdict::Refuted(_) => None,
            Verdict::Disputed { points, .. } => {
                let points: Vec<_> = points.iter().map(|point| point.to_string()).collect();
                Some(format!(
                    "no counterexample is left under {}",
                    points.join(" and ")
                ))
            }
            Verdict::Unknown { reason, .. }
            | Verdict::Unsupported { reason, .. }
            | Verdict::Crashed { reason }
            | Verdict::Hung { reason }
            | Verdict::Invalid { reason } => Some(reason.clone()),
        }
    }
}

impl Fault {
    /// The word in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Fault::Value => "value",
            Fault::Poison => "poison",
            Fault::Ub => "ub",
            Fault::Abort => "abort",
        }
    }
}

impl Counterexample {
    /// What went wrong, as a clause.
    pub fn headline(&self) -> &'static str {
        match (self.kind, self.call, &self.before.ending) {
            (Fault::Value, None, _) => "a result changed",
            (Fault::Poison, None, _) => "a defined result became poison",
            (Fault::Value, Some(_), _) => "an argument of a call changed",
            (Fault::Poison, Some(_), _) => "a defined argument of a call became poison",
            (Fault::Ub, ..) => "undefined behaviour was introduced",
            (Fault::Abort, _, Ending::Aborted { .. }) => "a failing assertion was lost",
            (Fault::Abort, ..) => "a failing assertion was introduced",
        }
    }
}

/// As in `%x = 1`.
impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

impl Serialize for Ending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Ending::Returned(results) => results.serialize(serializer),
            Ending::Ub { .. } => "ub".serialize(serializer),
            Ending::Aborted { .. } => "abort".serialize(serializer),
        }
    }
}

impl Serialize for Binding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("function", &self.function)?;
        map.serialize_entry("verdict", self.verdict.name())?;
        if let Some(counterexample) = self.verdict.counterexample() {
            map.serialize_entry("kind", counterexample.kind.name())?;
            map.serialize_entry("method", counterexample.method.name())?;
            map.serialize_entry("arguments", &counterexample.arguments)?;
            map.serialize_entry("before", &counterexample.before.ending)?;
            map.serialize_entry("after", &counterexample.after.ending)?;
            if !counterexample.before.calls.is_empty() {
                map.serialize_entry("before_calls", &counterexample.before.calls)?;
                map.serialize_entry("after_calls", &counterexample.after.calls)?;
            }
        }
        match &self.verdict {
            Verdict::Proved { method, note } => {
                map.serialize_entry("method", method.name())?;
                optional_entry(&mut map, "note", note)?;
            }
            Verdict::Disputed { points, .. } => {
                map.serialize_entry(
                    "points",
                    &points.iter().map(|point| point.label()).collect::<Vec<_>>(),
                )?;
            }
            Verdict::Unknown { lead, .. } => optional_entry(&mut map, "lead", lead)?,
            _ => {}
        }
        optional_entry(&mut map, "reason", &self.verdict.reason())?;
        optional_entry(&mut map, "index_width", &self.index_width)?;
        optional_entry(&mut map, "through", &self.through)?;
        optional_entry(
            &mut map,
            "meaning",
            &self.rests_on_lowering.then_some("lowering"),
        )?;
        map.end()
    }
}

fn optional_entry<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: &Option<impl Serialize>,
) -> Result<(), M::Error> {
    value
        .iter()
        .try_for_each(|value| map.serialize_entry(key, value))
}
