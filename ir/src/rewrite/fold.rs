//! What a fold may decide.

use smallvec::SmallVec;

use crate::{Attribute, InsertPoint, Module, Op, OpView, Operand, Rewriter, Value, ValueOwner};

/// A named way to simplify an op without making new ones.
///
/// The rule only reads the IR, so it cannot create ops, redirect uses or change its op behind the
/// driver's back. That also makes it safe to run on constants that are only guessed.
#[derive(Clone, Copy, Debug)]
pub struct FoldRule {
    /// Distinct among the rules of one op. Several ops may share a rule.
    pub name: &'static str,
    pub apply: fn(OpView<'_>) -> Option<Fold>,
}

impl FoldRule {
    /// A rule that gives `None` where it does not apply.
    pub const fn new(name: &'static str, apply: fn(OpView<'_>) -> Option<Fold>) -> Self {
        Self { name, apply }
    }
}

/// What becomes of one result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Replacement {
    /// The op goes on computing it.
    Keep,
    /// A value of the result's type that is available where the op is.
    Value(Value),
    /// A constant, which the driver materialises.
    Constant(Attribute),
}

/// One entry for each result of an op, or none at all.
pub type Replacements = SmallVec<[Replacement; 2]>;

impl From<Value> for Replacement {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Operand<'_>> for Replacement {
    fn from(operand: Operand<'_>) -> Self {
        Self::Value(operand.value())
    }
}

impl From<Attribute> for Replacement {
    fn from(constant: Attribute) -> Self {
        Self::Constant(constant)
    }
}

impl<T: Into<Replacement>> From<Option<T>> for Replacement {
    fn from(replacement: Option<T>) -> Self {
        replacement.map_or(Self::Keep, Into::into)
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
enum Edit {
    Operand(usize, Value),
    Operands(SmallVec<[Value; 4]>),
    Attr(&'static str, Option<Attribute>),
    SwapRegions(usize, usize),
    MoveOut(Op),
}

/// A fold's decision: replacements for results, changes to the op in place, or both.
///
/// A driver may take the changes without the replacements or the other way round, so each must
/// be right alone.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Fold {
    pub(super) replacements: Replacements,
    edits: Vec<Edit>,
}

impl Fold {
    /// Replaces the only result by a value, an operand or a constant.
    #[inline]
    pub fn to(replacement: impl Into<Replacement>) -> Self {
        Self::results([replacement])
    }

    /// Replaces each result, but for those whose entry is [`Replacement::Keep`].
    #[inline]
    pub fn results(entries: impl IntoIterator<Item = impl Into<Replacement>>) -> Self {
        Self {
            replacements: entries.into_iter().map(Into::into).collect(),
            edits: Vec::new(),
        }
    }

    /// Replaces each of two results, unless its entry is [`Replacement::Keep`].
    pub fn pair(first: impl Into<Replacement>, second: impl Into<Replacement>) -> Self {
        Self::results([first.into(), second.into()])
    }

    /// Replaces nothing. The `set_` methods say what changes.
    pub fn in_place() -> Self {
        Self::default()
    }

    /// Also changes one operand.
    pub fn set_operand(self, index: usize, value: impl Into<Value>) -> Self {
        self.with(Edit::Operand(index, value.into()))
    }

    /// Also changes all the operands, perhaps to another number of them.
    pub fn set_operands(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.with(Edit::Operands(values.into_iter().map(Into::into).collect()))
    }

    /// Also sets a property or other attribute, or removes it if `value` is `None`.
    pub fn set_attr(self, name: &'static str, value: impl Into<Option<Attribute>>) -> Self {
        self.with(Edit::Attr(name, value.into()))
    }

    /// Also exchanges two regions.
    pub fn swap_regions(self, first: usize, second: usize) -> Self {
        self.with(Edit::SwapRegions(first, second))
    }

    /// Also moves an op that is inside one of its regions to just before it.
    pub fn move_out(self, inner: Op) -> Self {
        self.with(Edit::MoveOut(inner))
    }

    fn with(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// What becomes of each result. Once normalised, it is empty if all are kept.
    pub fn replacements(&self) -> &[Replacement] {
        &self.replacements
    }

    /// Whether the op itself changes.
    pub fn is_in_place(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Takes out whatever would do nothing to `op`, and gives `None` if that is everything.
    ///
    /// Where an op can use its own results, an entry may name a sibling that is kept. If that
    /// sibling is replaced too, the outcome would depend on the order, so no entry stands.
    ///
    /// # Panics
    /// If there are entries, but not one for each result.
    pub fn normalised(mut self, module: &Module, op: Op) -> Option<Self> {
        let entries = &mut self.replacements;
        assert!(
            entries.is_empty() || entries.len() == module.results(op).len(),
            "a fold of `{}` must give one entry for each result",
            module.op_name(op)
        );
        let sibling = |entry: Replacement| match entry {
            Replacement::Value(value) => match module.value_owner(value) {
                ValueOwner::Result(owner, index) if owner == op => Some(index as usize),
                _ => None,
            },
            _ => None,
        };
        for (index, entry) in entries.iter_mut().enumerate() {
            if sibling(*entry) == Some(index) {
                *entry = Replacement::Keep;
            }
        }
        let mut named = entries.iter().filter_map(|&entry| sibling(entry));
        if named.any(|index| entries[index] != Replacement::Keep)
            || entries.iter().all(|&entry| entry == Replacement::Keep)
        {
            entries.clear();
        }
        if !self.edits.iter().any(|edit| edit.changes(module, op)) {
            self.edits.clear();
        }
        (self.is_in_place() || !self.replacements.is_empty()).then_some(self)
    }

    pub(super) fn edit(&self, rewriter: &mut Rewriter<'_>, op: Op) {
        rewriter.modify(op, |module| {
            for edit in &self.edits {
                match *edit {
                    Edit::Operand(index, value) => module.set_operand(op, index, value),
                    Edit::Operands(ref values) => module.set_operands(op, values),
                    Edit::Attr(name, Some(value)) => module.set_attr(op, name, value),
                    Edit::Attr(name, None) => module.remove_attr(op, name),
                    Edit::SwapRegions(first, second) => module.swap_regions(op, first, second),
                    Edit::MoveOut(_) => {}
                }
            }
        });
        // The rewriter keeps its own account of each op that moves.
        for edit in &self.edits {
            if let Edit::MoveOut(inner) = *edit {
                rewriter.move_op(inner, InsertPoint::Before(op));
            }
        }
    }
}

impl Edit {
    fn changes(&self, module: &Module, op: Op) -> bool {
        match *self {
            Self::Operand(index, value) => module.operands(op).get(index) != Some(&value),
            Self::Operands(ref values) => module.operands(op) != &values[..],
            Self::Attr(name, value) => {
                let default = || {
                    let property = module.def(op)?.property_named(name)?;
                    property.default_attr(module.context())
                };
                module.attr(op, name).or_else(default) != value.or_else(default)
            }
            Self::SwapRegions(first, second) => first != second,
            Self::MoveOut(_) => true,
        }
    }
}
