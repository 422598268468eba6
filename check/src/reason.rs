//! Why a check ended with neither a proof nor a refutation.

/// The reason of a verdict that is `unknown`, `unsupported` or `tested`. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    // The two sides cannot be compared.
    #[error("@{function} has no @{wanted} function to go with it")]
    NoCounterpart {
        function: String,
        wanted: &'static str,
    },
    #[error("@{0} is missing from the transformed module, or has no body there")]
    Missing(String),
    #[error("only the transformed module has @{0}, so there is nothing to compare it with")]
    Added(String),
    #[error("it uses a value that is defined outside it")]
    UsesOuterValues,
    #[error("the function has no body")]
    NoBody,
    #[error("{old} became {new}")]
    OpChanged { old: String, new: String },
    #[error("the signature changed from {old} to {new}")]
    SignatureChanged { old: String, new: String },
    #[error("its signature changed, and it calls itself")]
    RecursionConverted,
    #[error("it does not pass its descriptors and results as a C interface does")]
    NotACInterface,
    #[error("the attributes of an argument or result changed")]
    ValueAttributesChanged,
    #[error("its attribute `{0}` changed")]
    AttributeChanged(String),
    #[error("its visibility changed")]
    VisibilityChanged,
    #[error("its regions changed")]
    RegionsChanged,
    #[error("the symbols that it holds were moved")]
    SymbolsMoved,
    #[error("the width of index in the data layout changed")]
    IndexWidthChanged,
    #[error("the step changed code outside any function")]
    StepOutsideFunction,

    // The code agrees, but something that it names does not.
    #[error("it calls @{callee}, whose attribute `{attribute}` changed")]
    CalleeAttributeChanged { callee: String, attribute: String },
    #[error("it depends on @{0}, which changed")]
    DependencyChanged(String),
    #[error("it depends on @{0}, which changed and is not proved")]
    DependencyUnproved(String),
    #[error("it names {0}, which only one side defines")]
    DependencyMissing(String),
    #[error("the resource `{0}` changed")]
    ResourceChanged(String),

    // The model does not cover what changed.
    /// The executor refused an op, a type or a size, in these words.
    #[error("{0}")]
    NotModelled(String),
    #[error(
        "{0} was rewritten, and has no meaning here; --semantics or --lower-with can give it one"
    )]
    NoMeaning(String),
    #[error("{op} was rewritten, and {limit}")]
    TooLarge { op: String, limit: &'static str },
    #[error("the events differ: {0}")]
    EventsDiffer(EventChange),
    #[error("the two agree, but a call to @{callee} may now break what {attribute} promises")]
    PromiseUnchecked { callee: String, attribute: String },
    #[error("the two agree, but an access may now break what `{0}` promises")]
    AccessPromiseUnchecked(String),
    #[error("the verdict may rest on {attribute} of {op}, which the lowering discards")]
    DiscardedByLowering { op: String, attribute: String },
    #[error("the two agree, but may give a value that breaks the invariant of its type")]
    InvariantBroken,
    #[error("nothing was found that meets {0}, so a proof would say nothing")]
    ConditionNeverMet(String),
    #[error(
        "no input was found that meets all invariants and preconditions and gives a result, so a proof would say nothing"
    )]
    ConditionsLeaveNoInput,

    // The two differ on some input, but that may not count against the rewrite.
    #[error("the two may differ, but {op} {why}")]
    Approximated { op: String, why: &'static str },
    #[error("the two differ if a call does not return")]
    CallMayNotReturn,
    #[error("the two may differ, but the ops that stand for inputs could not be matched")]
    InputsUnmatched,
    #[error("the two may differ, but the interpreter could not repeat the choices that show it")]
    ChoicesNotReplayed,
    #[error("the two differ, but `{0}` may rule that out")]
    RuledOutByAttribute(String),
    #[error(
        "the two differ, but the lowering does not say which values {0} has; --semantics can give its invariant"
    )]
    InvariantUnknown(String),
    #[error("the two differ on a poison argument, which a recursive call may pass")]
    OnlyOnPoison,
    #[error(
        "the two differ, but it is private, and the ops that may call it need not pass this input"
    )]
    CallersUnknown,
    #[error("the two differ, but nothing calls it, so @{0} may be fitted to other callers")]
    DeadCaller(String),

    #[error("no proof was found for all sizes and contents")]
    NoProofForAllSizes,

    // A limit was reached.
    /// The prover gave up, and says which of its limits was reached.
    #[error("{0}")]
    GaveUp(String),
    #[error(
        "the loops or recursion could not be matched; {unrolled}{}",
        then.as_ref().map_or(String::new(), |reason| format!("; then: {reason}"))
    )]
    LoopsUnmatched {
        unrolled: Unrolled,
        /// Why unrolling further decided nothing.
        then: Option<Box<Reason>>,
    },

    // Testing decided nothing either.
    #[error("{unproved}; in testing, {untested}")]
    Untested {
        unproved: Box<Reason>,
        untested: Box<Reason>,
    },
    #[error("before was undefined, or all poison, on every input")]
    NeverDefined,
    #[error("no run finished")]
    NoRunFinished,
    #[error("no run reached a {0} that was changed")]
    NotReached(String),
    #[error(
        "the two differ after an event, which may have moved or which the compiler may know more of"
    )]
    EventsUnconfirmed,
    #[error("the two differ only where one has a choice, or in where a new buffer lies")]
    OnlyInChoices,

    /// A reason that arose outside the checker, as when a tool rejects its input.
    #[error("{0}")]
    Other(String),
}

/// The first difference between the events of two runs. Each names ops.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EventChange {
    #[error("{0} has other attributes or types")]
    Altered(String),
    #[error("{new} runs in place of {old}")]
    Replaced { old: String, new: String },
    #[error("{0} no longer runs")]
    Removed(String),
    #[error("{0} now runs")]
    Added(String),
    #[error("a failing assertion has another message")]
    Message,
}

/// How far two sides were shown to agree by unrolling their loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unrolled {
    #[error("no unrolling was decided")]
    Nothing,
    #[error("they agree for up to {0} trips")]
    Trips(usize),
    #[error("they agree as far as the size limit lets them be unrolled")]
    ToSizeLimit,
}

impl EventChange {
    /// From the name of the op that each side has where their events first differ, if it has one.
    pub(crate) fn between(names: [Option<String>; 2]) -> Option<EventChange> {
        Some(match names {
            [Some(old), Some(new)] if old == new => EventChange::Altered(old),
            [Some(old), Some(new)] => EventChange::Replaced { old, new },
            [Some(old), None] => EventChange::Removed(old),
            [None, Some(new)] => EventChange::Added(new),
            [None, None] => return None,
        })
    }
}

impl Reason {
    /// The name of the op that stood in the way, if the reason is about one.
    pub(crate) fn op(&self) -> Option<&str> {
        match self {
            Reason::NoMeaning(op)
            | Reason::TooLarge { op, .. }
            | Reason::DiscardedByLowering { op, .. }
            | Reason::Approximated { op, .. }
            | Reason::EventsDiffer(
                EventChange::Altered(op)
                | EventChange::Replaced { old: op, .. }
                | EventChange::Removed(op)
                | EventChange::Added(op),
            ) => Some(op),
            Reason::Untested { unproved, untested } => unproved.op().or(untested.op()),
            _ => None,
        }
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Reason {
        Reason::Other(text)
    }
}

impl From<&str> for Reason {
    fn from(text: &str) -> Reason {
        Reason::Other(text.to_owned())
    }
}
