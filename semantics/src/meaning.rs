//! The table of meanings by op.

use std::sync::Arc;

use foldcheck_ir::{
    Block, Context, Dialect, Op, OpDef, OpKind, Registry, RegistryError, Trait, Type, Value,
};

use crate::datum::{Data, Datum};
use crate::limits::ELEMENTS_PER_OP;
use crate::term::Term;
use crate::{Assumptions, Definitions, Element, Layout, Program, Step};

/// Why something has no meaning here. It completes "unsupported: ...".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Unsupported {
    pub reason: String,
    /// The op at fault, which the executors fill in.
    pub op: Option<Op>,
    /// Whether the code has a meaning, and only the room or the time to execute it ran out.
    pub is_out_of_budget: bool,
    /// See [`Unsupported::no_model`].
    pub(crate) is_event: bool,
}

impl Unsupported {
    pub fn new(reason: impl Into<String>) -> Unsupported {
        Unsupported {
            reason: reason.into(),
            op: None,
            is_out_of_budget: false,
            is_event: false,
        }
    }

    /// Makes this form of the op an unknown op, as [`Flow::Event`] does. `reason` follows its name.
    pub fn no_model(reason: &'static str) -> Unsupported {
        Unsupported {
            is_event: true,
            ..Unsupported::new(reason)
        }
    }

    /// The same problem, as one that no event can stand in for. `subject` comes before a reason of
    /// [`Unsupported::no_model`].
    pub fn without_event(self, subject: &str) -> Unsupported {
        match self.is_event {
            true => Unsupported::new(format!("{subject} {}", self.reason)),
            false => self,
        }
    }

    pub(crate) fn past_limit(what: &str, limit: usize) -> Unsupported {
        Unsupported::new(format!("past the limit of {limit} {what}"))
    }

    pub(crate) fn out_of_budget(self) -> Unsupported {
        Unsupported {
            is_out_of_budget: true,
            ..self
        }
    }

    pub(crate) fn used_before_definition() -> Unsupported {
        Unsupported::new("a value used before its definition, in a graph region")
    }

    pub(crate) fn at(self, op: Op) -> Unsupported {
        Unsupported {
            op: self.op.or(Some(op)),
            ..self
        }
    }
}

/// What happens once an op has run.
#[derive(Clone, Debug)]
pub enum Flow {
    /// The op gives these results, and the next op runs.
    Results(Data),
    /// The op's results are these values, from which a chain of casts leads to its operands.
    Forward(Vec<Value>),
    /// Control takes the first edge whose condition holds. The last edge's must be `TRUE`.
    /// With no edges, control goes nowhere, which is right only after UB.
    Branch(Vec<Edge>),
    /// The region ends, and hands the terminator's operands, in order, to its op or its caller.
    Yield(Data),
    /// This function runs on these arguments, and gives the op's results. If it is a declaration,
    /// the call is an event.
    Call(Op, Data),
    /// This form of the op has no model, and is treated as an unknown op.
    Event,
}

impl Flow {
    /// How many further ops a step counts as, for the elements that it read and gave.
    pub(crate) fn bulk(&self, operands: &[Datum]) -> usize {
        let results = match self {
            Flow::Results(results) => &results[..],
            _ => &[],
        };
        let lanes = operands
            .iter()
            .chain(results)
            .map(|datum| datum.lanes().len());
        lanes.sum::<usize>() / ELEMENTS_PER_OP
    }
}

/// One way for control to go on.
#[derive(Clone, Debug)]
pub struct Edge {
    pub when: Term,
    pub to: Target,
    pub values: Data,
}

impl Edge {
    pub fn always(to: Target, values: Data) -> Edge {
        Edge {
            when: Term::TRUE,
            to,
            values,
        }
    }
}

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// One of a terminator's successors.
    Block(Block),
    /// The op's region at this position. When it yields, the meaning runs again, with
    /// [`Step::resumed`] set. From a region, control may go only to a later one, or to region 0
    /// of a [loop](Meaning::looping). Values beyond the region's arguments are the op's own state,
    /// and come back in [`Resumed::arguments`](crate::Resumed::arguments). If there are as many as
    /// the op has results, the last of them must have the types of those.
    Region(usize),
    /// Out of the op; the values are its results.
    Exit,
}

/// Builds the terms for one execution of an op.
pub type MeaningFn = fn(&mut Step<'_>) -> Result<Flow, Unsupported>;

/// A condition that the arguments of a loop's region 0 meet on every trip.
pub type InvariantFn = fn(&mut Step<'_>, arguments: &[Datum]) -> Term;

/// What an op does.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub(crate) run: MeaningFn,
    pub(crate) invariant: Option<InvariantFn>,
    pub(crate) is_input: bool,
    pub(crate) is_counted: bool,
    pub(crate) is_output: bool,
    pub(crate) is_parallel: bool,
    pub(crate) repeats_results: bool,
    pub(crate) takes_any_shape: bool,
    pub(crate) index_use: IndexUse,
    /// See [`Semantics::add_lowered`].
    pub(crate) original: Option<OpKind>,
    pub(crate) covers_references: fn(&Program<'_>, Op) -> bool,
}

/// What an op assumes about the width of `index`, if it has an operand or result of that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexUse {
    /// Its folds may assume 64 bits. This is the default.
    Fixed,
    /// It only passes such values on or steers by them: constants, `select`, calls, control flow.
    Neutral,
    /// Its folds must hold at both 32 and 64 bits.
    Portable,
}

impl Meaning {
    pub const fn new(run: MeaningFn) -> Meaning {
        Meaning {
            run,
            invariant: None,
            is_input: false,
            is_counted: false,
            is_output: false,
            is_parallel: false,
            repeats_results: false,
            takes_any_shape: false,
            index_use: IndexUse::Fixed,
            original: None,
            covers_references: |_, _| false,
        }
    }

    /// An op that only shows its operands and attributes to the world. It is an event, but one that
    /// neither sees nor changes memory, and a counterexample may go through it.
    pub const fn output() -> Meaning {
        Meaning {
            is_output: true,
            ..Meaning::new(|_| Ok(Flow::Event))
        }
    }

    /// Marks an op whose region 0 may run again. Proofs trust `invariant`.
    pub const fn looping(self, invariant: InvariantFn) -> Meaning {
        Meaning {
            invariant: Some(invariant),
            ..self
        }
    }

    /// Marks a [loop](Meaning::looping) that always ends, unless it has UB. Proofs trust this.
    pub const fn counted(self) -> Meaning {
        Meaning {
            is_counted: true,
            ..self
        }
    }

    /// Marks a [counted](Meaning::counted) loop whose trips may run in any order, or at once. They are run in
    /// order, and it is UB for two to race (O21).
    pub const fn parallel(self) -> Meaning {
        Meaning {
            is_counted: true,
            is_parallel: true,
            ..self
        }
    }

    /// Marks a loop whose private state is several lists of values, each with the types of its results.
    pub const fn repeating_results(self) -> Meaning {
        Meaning {
            repeats_results: true,
            ..self
        }
    }

    /// Marks an op that stands for an input of the program. Its meaning gets that input, which has
    /// the type of its one result and is never poison, as one more operand.
    pub const fn input(self) -> Meaning {
        Meaning {
            is_input: true,
            ..self
        }
    }

    /// Marks an op that is not elementwise, but whose meaning is right for every [`Extent`](crate::Extent).
    pub const fn on_any_shape(self) -> Meaning {
        Meaning {
            takes_any_shape: true,
            ..self
        }
    }

    /// Says for which ops the meaning is all that matters of the symbols they name, as for a call
    /// of `malloc`. The other side need not have those symbols.
    pub const fn covers_references_if(
        self,
        covers_references: fn(&Program<'_>, Op) -> bool,
    ) -> Meaning {
        Meaning {
            covers_references,
            ..self
        }
    }

    pub const fn index_use(self, index_use: IndexUse) -> Meaning {
        Meaning { index_use, ..self }
    }
}

/// Says what the values of a dialect's own type hold, or `None` if the type is not its own.
pub type ElementFn = fn(&Context, Type) -> Option<Element>;

/// Gives the layout of a dialect's own type that is not one scalar, such as a pointer or a struct.
pub type LayoutFn = fn(&Program<'_>, Type, Assumptions) -> Option<Layout>;

/// A registry of dialects, with the meaning of their ops and types.
#[derive(Clone, Default)]
pub struct Semantics {
    registry: Registry,
    meanings: Vec<Option<Meaning>>,
    elements: Vec<ElementFn>,
    pub(crate) layouts: Vec<LayoutFn>,
    definitions: Vec<Arc<dyn Definitions>>,
}

impl Semantics {
    /// Registers a dialect, and each of its ops with what it means.
    pub fn add_dialect(
        &mut self,
        dialect: Dialect,
        ops: &[(&'static OpDef, Meaning)],
    ) -> Result<(), RegistryError> {
        self.registry.add_dialect(dialect)?;
        self.add_ops(ops)
    }

    /// Registers more ops of a dialect that is registered already.
    pub fn add_ops(&mut self, ops: &[(&'static OpDef, Meaning)]) -> Result<(), RegistryError> {
        for &(def, meaning) in ops {
            let kind = self.registry.add_op(def)?;
            self.meanings.resize(self.registry.op_count(), None);
            self.meanings[kind.index()] = Some(meaning);
        }
        Ok(())
    }

    /// Registers an op to which the op called `original` is lowered. It has the same meaning, unless
    /// it is given its own. The two share their choices and their opaque functions.
    pub fn add_lowered(
        &mut self,
        def: &'static OpDef,
        original: &'static str,
        own: Option<Meaning>,
    ) -> Result<(), RegistryError> {
        let kind = self.registry.kind_named(original);
        let meaning = kind.and_then(|kind| own.or(self.meaning(kind).copied()));
        let mut meaning = meaning.ok_or(RegistryError::MissingOp(original))?;
        meaning.original = kind;
        self.add_ops(&[(def, meaning)])
    }

    /// Whether a source of definitions overrides the meaning that the op of this name has in Rust.
    pub fn is_redefined(&self, name: &str) -> bool {
        self.definitions
            .iter()
            .any(|source| source.covers(name, true))
    }

    /// Gives a dialect's types a layout. Without one, their values are opaque handles.
    pub fn add_types(&mut self, element: ElementFn) {
        self.elements.push(element);
    }

    /// As [`Semantics::add_types`], for types whose values have several lanes.
    pub fn add_layouts(&mut self, layout: LayoutFn) {
        self.layouts.push(layout);
    }

    /// Gives ops the meaning of MLIR functions. Sources that were added earlier are asked first.
    pub fn add_definitions(&mut self, definitions: Arc<dyn Definitions>) {
        self.definitions.push(definitions);
    }

    /// Whether ops of this kind have a meaning, in Rust or perhaps from a source of definitions.
    pub fn may_have_meaning(&self, kind: OpKind) -> bool {
        let is_covered = |def: &OpDef| {
            let is_plain = def.regions.is_empty() && !def.has_trait(Trait::Terminator);
            is_plain
                && self
                    .definitions
                    .iter()
                    .any(|source| source.covers(def.name, false))
        };
        self.meaning(kind).is_some() || self.registry.def(kind).is_some_and(is_covered)
    }

    pub(crate) fn definitions(&self) -> &[Arc<dyn Definitions>] {
        &self.definitions
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// For ops that have a definition and no meaning. They are events.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// A new context for these dialects. Only modules of such a context have these meanings.
    pub fn context(&self) -> Arc<Context> {
        Context::new(self.registry.clone())
    }

    pub fn meaning(&self, kind: OpKind) -> Option<&Meaning> {
        self.meanings.get(kind.index())?.as_ref()
    }

    pub(crate) fn custom_element(&self, context: &Context, ty: Type) -> Option<Element> {
        self.elements
            .iter()
            .find_map(|element| element(context, ty))
    }
}
