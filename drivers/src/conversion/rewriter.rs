//! The rewriter that conversion patterns get, which knows what each value has become.

use std::ops::{Deref, DerefMut};

use foldcheck_ir::{Context, InsertPoint, Op, Rewriter, Type, Types, Value, ValueOwner};
use rustc_hash::FxHashMap;

use crate::Values;
use crate::side_table::SideTable;

/// Says what each type becomes, and builds the ops that lead from one form to the other.
///
/// Those ops count as legal. They must be new, and have no effects.
pub trait TypeConverter {
    /// The types, of any number, that stand for `ty`. `None` if it stays as it is.
    fn convert(&self, context: &Context, ty: Type) -> Option<Types>;

    /// Builds values of the converted `types` from a value of the original type.
    fn materialize_target(
        &self,
        rewriter: &mut Rewriter,
        value: Value,
        types: &[Type],
    ) -> Option<Values>;

    /// Builds a value of the original type `ty` from the values that stand for it.
    fn materialize_source(
        &self,
        rewriter: &mut Rewriter,
        parts: &[Value],
        ty: Type,
    ) -> Option<Value>;
}

/// What stands for each value whose type changes.
#[derive(Default)]
pub(super) struct Remapping {
    parts: FxHashMap<Value, Values>,
    /// The keys of `parts`, oldest first.
    keys: Vec<Value>,
    pub is_materialization: SideTable<Op, bool>,
    pub materializations: Vec<Op>,
}

impl Remapping {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Forgets the entries made since there were `len`.
    pub fn truncate(&mut self, len: usize) {
        for key in self.keys.drain(len..) {
            self.parts.remove(&key);
        }
    }

    fn insert(&mut self, value: Value, parts: Values) {
        if self.parts.insert(value, parts).is_none() {
            self.keys.push(value);
        }
    }
}

/// A [`Rewriter`] for a conversion pattern.
pub struct ConversionRewriter<'r, 'm> {
    pub(super) rewriter: &'r mut Rewriter<'m>,
    pub(super) types: Option<&'r dyn TypeConverter>,
    pub(super) remapping: &'r mut Remapping,
}

impl<'m> Deref for ConversionRewriter<'_, 'm> {
    type Target = Rewriter<'m>;

    fn deref(&self) -> &Rewriter<'m> {
        self.rewriter
    }
}

impl DerefMut for ConversionRewriter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rewriter
    }
}

impl ConversionRewriter<'_, '_> {
    /// The types that stand for `ty`, which is just `ty` if it stays.
    pub fn convert_type(&self, ty: Type) -> Types {
        let converted = self
            .types
            .and_then(|types| types.convert(self.context(), ty));
        converted.unwrap_or_else(|| Types::from_slice(&[ty]))
    }

    /// The values that stand for `value`: itself if its type stays, else what it was converted
    /// to, else a materialisation just after its definition. `None` if that cannot be built.
    pub fn remapped(&mut self, value: Value) -> Option<Values> {
        let ty = self.value_type(value);
        let types = self.convert_type(ty);
        if types[..] == [ty] {
            return Some(Values::from_slice(&[value]));
        }
        if let Some(parts) = self.remapping.parts.get(&value) {
            return Some(parts.clone());
        }
        let point = match self.value_owner(value) {
            ValueOwner::Result(op, _) => InsertPoint::After(op),
            ValueOwner::Argument(block, _) => InsertPoint::Start(block),
        };
        let parts = self.materialize(point, |converter, at| {
            converter.materialize_target(at, value, &types)
        })?;
        self.remapping.insert(value, parts.clone());
        Some(parts)
    }

    /// The values that stand for all of `values`, in one list.
    pub fn remapped_all(&mut self, values: &[Value]) -> Option<Vec<Value>> {
        let mut all = Vec::new();
        for &value in values {
            all.extend(self.remapped(value)?);
        }
        Some(all)
    }

    /// Replaces each result of an op by the values that stand for it, and erases the op.
    pub fn replace_with_parts(&mut self, op: Op, parts: &[&[Value]]) -> Option<()> {
        assert_eq!(
            self.results(op).len(),
            parts.len(),
            "one list for each result"
        );
        let mut joined = Values::new();
        for (result, parts) in self.results(op).zip(parts) {
            joined.push(self.join(InsertPoint::Before(op), result, parts)?);
        }
        if self.defines_any(op, &joined) {
            return None;
        }
        for ((result, parts), joined) in self.results(op).zip(parts).zip(joined) {
            self.redirect(result, joined, parts);
        }
        self.erase(op);
        Some(())
    }

    /// A value with the type of `old`, built from `parts` at `point` if need be.
    pub(super) fn join(
        &mut self,
        point: InsertPoint,
        old: Value,
        parts: &[Value],
    ) -> Option<Value> {
        let ty = self.value_type(old);
        if let [only] = *parts
            && self.value_type(only) == ty
        {
            return Some(only);
        }
        let joined = self.materialize(point, |converter, at| {
            converter.materialize_source(at, parts, ty)
        })?;
        self.remapping.insert(joined, parts.into());
        Some(joined)
    }

    /// Points the uses of `old` at `joined`. Users that were converted earlier go straight to `parts`.
    pub(super) fn redirect(&mut self, old: Value, joined: Value, parts: &[Value]) {
        let earlier = self.remapping.parts.get(&old).cloned().unwrap_or_default();
        if self.types_of(&earlier) == self.types_of(parts) {
            for (&stand_in, &part) in earlier.iter().zip(parts) {
                if self
                    .defining_op(stand_in)
                    .is_some_and(|op| self.remapping.is_materialization.get(op))
                {
                    self.replace_all_uses(stand_in, part);
                }
            }
        }
        self.replace_all_uses(old, joined);
    }

    fn materialize<T>(
        &mut self,
        point: InsertPoint,
        build: impl FnOnce(&dyn TypeConverter, &mut Rewriter) -> Option<T>,
    ) -> Option<T> {
        let (converter, first_new) = (self.types?, self.op_capacity());
        let built = self.rewriter.at(point, |at| build(converter, at));
        for op in self.rewriter.ops_since(first_new) {
            self.remapping.is_materialization.set(op, true);
            self.remapping.materializations.push(op);
        }
        built
    }
}
