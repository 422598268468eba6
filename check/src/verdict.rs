//! What a check concludes, and its JSON form.

use std::fmt;

use foldcheck_ir::{Block, Op};
use foldcheck_semantics::OpenPoints;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Assumption, Method, Reason};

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
    /// What the user assumed, and what a proof had to. The verdict says nothing of the cases that this rules out.
    pub assumes: Vec<Assumption>,
}

/// Whether *after* refines *before*.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It does, on every input.
    Proved {
        method: Method,
        note: Option<String>,
    },
    /// There is no proof, but the two agreed on inputs that reached every changed op.
    Tested {
        evidence: Box<Evidence>,
        /// Why there is no proof.
        reason: Reason,
    },
    Refuted(Box<Counterexample>),
    /// Refuted, but not under the alternatives on these points.
    Disputed {
        points: OpenPoints,
        counterexample: Box<Counterexample>,
        /// The name of the verdict under those alternatives.
        otherwise: &'static str,
    },
    Unknown {
        reason: Reason,
        /// An input on which the two may differ, which could not be confirmed.
        lead: Option<Vec<Binding>>,
        /// The name of the op that stood in the way, if one did.
        op: Option<String>,
    },
    Unsupported {
        reason: Reason,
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

/// What a [`Verdict::Tested`] rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Evidence {
    /// On how many different inputs the two agreed, with *before* defined and not all poison.
    pub inputs: usize,
    /// The number of trips up to which every loop is proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proved_up_to_trips: Option<usize>,
    /// Set if results were only close: the difference that was allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<String>,
    /// An input on which they were not close, but gave some function an operand that is not ordinary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<Vec<Binding>>,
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
    /// The function's arguments, the value of each op that stands for an input, and any settings.
    pub arguments: Vec<Binding>,
    pub before: Behaviour,
    pub after: Behaviour,
    /// Set if what differs is shown to this entry of [`Behaviour::calls`], not to the caller.
    pub call: Option<usize>,
    /// Set if what differs is in a tensor or in memory.
    pub difference: Option<Difference>,
    /// Whether two buffers of the input share a block.
    pub has_overlap: bool,
}

/// The first thing about tensors or memory in which the two sides differ.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    #[serde(skip)]
    pub subject: Subject,
    /// As in `%m[1, 2]`.
    pub place: String,
    pub before: String,
    pub after: String,
}

/// What a [`Difference`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// An element of a tensor or buffer that is handed over.
    Element,
    /// A cell of an argument or a global.
    Memory,
    Sizes,
    /// Where a memref or a pointer points.
    Target,
    /// Whether a block is alive.
    Liveness,
}

/// A named value, in the text that `foldcheck run` reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// With its `%`. It is empty for a setting such as `vscale=2`, whose value has its name.
    pub name: String,
    pub value: String,
}

/// What one side did on a counterexample. Its ops belong to that side's module.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub ending: Ending,
    /// The ops that gave results or changed memory.
    pub trace: Vec<TracedOp>,
    /// Whether the trace has only the last of the ops that lead to what went wrong.
    pub is_cut: bool,
    pub calls: Vec<TracedCall>,
    /// The final contents of the memref arguments, if it returned.
    pub memory: Vec<Binding>,
    /// The tensor or buffer that has the first differing cell, with that cell marked.
    pub marked: Option<Binding>,
    /// The op that last stored to that cell.
    pub last_store: Option<Op>,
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
    /// Set if `results` are the arguments with which this block in the op was entered.
    pub block: Option<Block>,
    pub results: Vec<String>,
    /// Why the op itself made poison, if it did.
    pub poison: Option<&'static str>,
    /// Where it loaded or stored, as in `from %m[1]`, if that has a name.
    pub cell: Option<String>,
}

/// A call to a declaration or an unknown op, with the results that the counterexample supposes.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TracedCall {
    /// For an unknown op, its name.
    pub callee: String,
    #[serde(skip)]
    pub is_call: bool,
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
            assumes: Vec::new(),
        }
    }
}

impl Verdict {
    /// Every word that [`Verdict::name`] gives, from the best verdict to the worst.
    pub const NAMES: [&str; 9] = [
        "proved",
        "tested",
        "unsupported",
        "unknown",
        "disputed",
        "hung",
        "crashed",
        "invalid",
        "refuted",
    ];

    /// `proved`, with no search.
    pub(crate) fn identical(note: Option<String>) -> Verdict {
        let method = Method::Identity;
        Verdict::Proved { method, note }
    }

    pub fn unknown(reason: impl Into<Reason>) -> Verdict {
        Verdict::unconfirmed(reason.into(), None)
    }

    /// `unknown`, with an input on which the two may differ.
    pub(crate) fn unconfirmed(reason: Reason, lead: Option<Vec<Binding>>) -> Verdict {
        let op = reason.op().map(str::to_owned);
        Verdict::Unknown { reason, lead, op }
    }

    pub fn unsupported(reason: impl Into<Reason>) -> Verdict {
        let reason = reason.into();
        let op = reason.op().map(str::to_owned);
        Verdict::Unsupported { reason, op }
    }

    /// The word in reports and JSON.
    pub fn name(&self) -> &'static str {
        Verdict::NAMES[usize::from(self.severity())]
    }

    pub fn is_proved(&self) -> bool {
        matches!(self, Verdict::Proved { .. })
    }

    /// Whether it speaks for the rewrite, by a proof or by tests.
    pub(crate) fn is_favourable(&self) -> bool {
        matches!(self, Verdict::Proved { .. } | Verdict::Tested { .. })
    }

    /// Whether the search for a proof and for a counterexample both came to nothing.
    pub fn is_open(&self) -> bool {
        matches!(self, Verdict::Tested { .. } | Verdict::Unknown { .. })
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
            Verdict::Tested { .. } => 1,
            Verdict::Unsupported { .. } => 2,
            Verdict::Unknown { .. } => 3,
            Verdict::Disputed { .. } => 4,
            Verdict::Hung { .. } => 5,
            Verdict::Crashed { .. } => 6,
            Verdict::Invalid { .. } => 7,
            Verdict::Refuted(_) => 8,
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
            Verdict::Disputed {
                points, otherwise, ..
            } => {
                let points: Vec<_> = points.iter().map(|point| point.to_string()).collect();
                Some(format!(
                    "no counterexample is left under {}, where it is {otherwise}",
                    points.join(" and ")
                ))
            }
            Verdict::Tested { reason, .. }
            | Verdict::Unknown { reason, .. }
            | Verdict::Unsupported { reason, .. } => Some(reason.to_string()),
            Verdict::Crashed { reason }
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
        let subject = self
            .difference
            .as_ref()
            .map(|difference| difference.subject);
        match (self.kind, self.call, &self.before.ending) {
            _ if subject == Some(Subject::Liveness) => "a buffer that must stay alive is dead",
            (Fault::Value, None, _) if subject == Some(Subject::Memory) => {
                "the contents of a buffer changed"
            }
            (Fault::Poison, None, _) if subject == Some(Subject::Memory) => {
                "a defined cell of a buffer became poison"
            }
            (_, Some(_), _) if subject == Some(Subject::Memory) => {
                "the memory that a call can see changed"
            }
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

/// As in `agreed on 40 inputs, and for all inputs up to 8 trips`.
impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.inputs == 1 { "" } else { "s" };
        write!(f, "agreed on {} input{plural}", self.inputs)?;
        if let Some(tolerance) = &self.tolerance {
            write!(f, " to within {tolerance}")?;
        }
        match self.proved_up_to_trips {
            Some(trips) => write!(f, ", and for all inputs up to {trips} trips"),
            None => Ok(()),
        }
    }
}

/// As in `%x = 1`.
impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.name {
            "" => f.write_str(&self.value),
            name => write!(f, "{name} = {}", self.value),
        }
    }
}

/// As in `%m[1] is 2 before and 9 after`.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is {} before and {} after",
            self.place, self.before, self.after
        )
    }
}

/// As in `@f(1, 2)`.
impl fmt::Display for TracedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sigil = if self.is_call { "@" } else { "" };
        write!(f, "{sigil}{}({})", self.callee, self.arguments.join(", "))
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
            for (key, side) in [
                ("before_memory", &counterexample.before),
                ("after_memory", &counterexample.after),
            ] {
                optional_entry(
                    &mut map,
                    key,
                    &Some(&side.memory).filter(|memory| !memory.is_empty()),
                )?;
            }
            optional_entry(&mut map, "difference", &counterexample.difference)?;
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
            Verdict::Tested { evidence, .. } => map.serialize_entry("evidence", evidence)?,
            Verdict::Disputed {
                points, otherwise, ..
            } => {
                map.serialize_entry("otherwise", otherwise)?;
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
        if !self.assumes.is_empty() {
            map.serialize_entry("assumes", &self.assumes)?;
        }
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
