//! A PDL pattern as a list of actions, with its ranges spread out and its types unified.

mod operation;
mod read;
mod types;

use foldcheck_ir::{Attribute, OpDef, PropertyDef, Trait, Type, TypeConstraint};

pub(super) use read::read;

/// A value that the pattern matches or makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ValueId(pub usize);

/// An attribute that the pattern matches or makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct AttrId(pub usize);

/// The type of something that the pattern matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TypeId(pub usize);

/// What the pattern and the ops' definitions say about a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Typing {
    Fixed(Type),
    /// The position of a type variable.
    Variable(usize),
}

#[derive(Default)]
pub(super) struct Pattern {
    /// By [`TypeId`].
    pub types: Vec<Typing>,
    /// What the ops ask of each type variable.
    pub variables: Vec<Vec<TypeConstraint>>,
    pub value_count: usize,
    /// The values that come from outside the match.
    pub inputs: Vec<(ValueId, TypeId)>,
    /// By [`AttrId`].
    pub attributes: Vec<Attr>,
    /// The matched ops, each after those that it uses. The last is the root.
    pub matched: Vec<Operation>,
    /// The constraints, then the rewrite.
    pub actions: Vec<Action>,
    /// What takes the place of the root's results.
    pub replacement: Vec<ValueId>,
}

/// Where an attribute comes from.
pub(super) enum Attr {
    Literal(Attribute),
    /// Any number of a type. The name is the pattern's.
    Constant(String, TypeId),
    /// Any of a few values, perhaps only those of one type. `None` is absence.
    OneOf(Vec<Option<Attribute>>, Option<TypeId>),
    /// A number that a native function gives.
    Computed,
}

/// What says which operands and results an op has, and what it does.
#[derive(Clone)]
pub(super) enum OpName {
    Defined(&'static OpDef),
    /// A function of the semantics file, which takes the attributes after the operands.
    Function(String),
}

pub(super) struct Operation {
    pub name: OpName,
    pub operands: Vec<ValueId>,
    pub attributes: Vec<(String, AttrId)>,
    pub results: Vec<ValueId>,
    /// `None` if the op infers them.
    pub result_types: Option<Vec<TypeId>>,
}

pub(super) enum Action {
    Constraint {
        call: Call,
        is_negated: bool,
    },
    /// A native rewrite that gives attributes, and so runs inside the compiler.
    Compute(Call),
    /// A native rewrite that gives values, and so stands for the ops that it builds.
    Build(Call, Vec<ValueId>),
    Create(Operation),
}

/// A use of a native constraint or rewrite.
pub(super) struct Call {
    pub function: String,
    pub arguments: Vec<Argument>,
    /// The attributes that it gives.
    pub results: Vec<AttrId>,
}

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Value(ValueId),
    Attr(AttrId),
    Type(TypeId),
}

impl Pattern {
    pub fn root(&self) -> &Operation {
        self.matched.last().expect("a pattern has a root")
    }

    /// Whether it matches or makes an op with this name.
    pub fn has_op(&self, name: &str) -> bool {
        let is_named = |op: &Operation| op.name.as_str() == name;
        self.matched.iter().any(is_named)
            || self
                .actions
                .iter()
                .any(|action| matches!(action, Action::Create(op) if is_named(op)))
    }

    /// A type, given one for each variable.
    pub fn resolve(&self, id: TypeId, variables: &[Type]) -> Type {
        match self.types[id.0] {
            Typing::Fixed(ty) => ty,
            Typing::Variable(position) => variables[position],
        }
    }
}

impl OpName {
    pub fn as_str(&self) -> &str {
        match self {
            OpName::Defined(def) => def.name,
            OpName::Function(name) => name,
        }
    }

    pub fn property(&self, name: &str) -> Option<&'static PropertyDef> {
        match *self {
            OpName::Defined(def) => def.property_named(name),
            OpName::Function(_) => None,
        }
    }
}

impl Operation {
    /// What a function that defines the op takes.
    pub fn arguments(&self) -> Vec<Argument> {
        let attributes = self
            .attributes
            .iter()
            .map(|&(_, attr)| Argument::Attr(attr));
        self.operands
            .iter()
            .copied()
            .map(Argument::Value)
            .chain(attributes)
            .collect()
    }

    fn is_removable_if_unused(&self) -> bool {
        matches!(self.name, OpName::Defined(def) if def.has_trait(Trait::NoMemoryEffect))
    }
}

impl Call {
    /// Whether it looks at values that exist only when the program runs.
    pub fn takes_values(&self) -> bool {
        self.arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Value(_)))
    }
}
