//! Values, and the list of uses that each one keeps.

use std::iter::successors;

use super::UseData;
use crate::{Block, Module, Op, Span, Type, Types, Use, Value, ValueOwner};

impl Module {
    /// The type of a value.
    #[inline]
    pub fn value_type(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The types of some values.
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.value_type(value)).collect()
    }

    /// Changes the type of a value.
    pub fn set_value_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    /// What defines a value.
    #[inline]
    pub fn value_owner(&self, value: Value) -> ValueOwner {
        self.values[value].owner
    }

    /// The op that a value is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.value_owner(value) {
            ValueOwner::Result(op, _) => Some(op),
            ValueOwner::Argument(..) => None,
        }
    }

    /// The block in which a value is defined, unless its op is in none.
    #[inline]
    pub fn value_block(&self, value: Value) -> Option<Block> {
        match self.value_owner(value) {
            ValueOwner::Result(op, _) => self.parent_block(op),
            ValueOwner::Argument(block, _) => Some(block),
        }
    }

    /// Whether a value is defined in a region of `op`, at any depth.
    pub fn is_defined_in(&self, op: Op, value: Value) -> bool {
        let block = self.value_block(value);
        let holder = block.and_then(|block| self.block_op(block));
        holder.is_some_and(|holder| self.is_ancestor(op, holder))
    }

    /// The name that a value has in the source, such as `%x` or `%pair#1`.
    pub fn value_name(&self, value: Value) -> Option<String> {
        let span = self.values[value].name;
        let name = self.text_at(span)?;
        let Some(op) = self.defining_op(value) else {
            return Some(name.to_owned());
        };
        let mut pack = self
            .results(op)
            .filter(|&result| self.values[result].name == span);
        let position = pack.position(|result| result == value)?;
        Some(if position == 0 && pack.next().is_none() {
            name.to_owned()
        } else {
            format!("{name}#{position}")
        })
    }

    pub(crate) fn set_value_name(&mut self, value: Value, name: Span) {
        self.values[value].name = name;
    }

    /// The uses of a value, most recent first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        successors(self.values[value].first_use.expand(), |&current| {
            self.uses[current].next.expand()
        })
    }

    /// The ops that use a value, once for each use.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.uses(value).map(|each| self.user(each))
    }

    /// The op that a use belongs to.
    #[inline]
    pub fn user(&self, used: Use) -> Op {
        self.uses[used].user
    }

    /// The position of a use among its op's operands.
    pub fn operand_index(&self, used: Use) -> usize {
        used.index() - self.ops[self.user(used)].first_operand as usize
    }

    /// Whether anything uses a value.
    #[inline]
    pub fn has_uses(&self, value: Value) -> bool {
        self.values[value].first_use.is_some()
    }

    /// Whether a value has exactly one use.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses(value).take(2).count() == 1
    }

    /// Whether anything uses a result of an op.
    pub fn has_used_results(&self, op: Op) -> bool {
        self.results(op).any(|result| self.has_uses(result))
    }

    /// Points one use at another value.
    pub(crate) fn set_use(&mut self, used: Use, value: Value) {
        self.unlink_use(used);
        self.link_use(used, value);
    }

    /// Changes one operand of an op.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        assert!(
            index < self.operands(op).len(),
            "the op has no operand {index}"
        );
        self.set_use(
            Use::from_u32(self.ops[op].first_operand + index as u32),
            value,
        );
    }

    /// Replaces all the operands of an op. Segment sizes are the caller's to update.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let (mut first, old_count) = (self.ops[op].first_operand, self.ops[op].operand_count);
        for index in first..first + old_count {
            self.unlink_use(Use::from_u32(index));
        }
        if values.len() > old_count as usize {
            first = self.operands.len() as u32;
            for &value in values {
                self.operands.push(value);
                self.uses.push(UseData {
                    user: op,
                    previous: None.into(),
                    next: None.into(),
                });
            }
        }
        self.ops[op].first_operand = first;
        self.ops[op].operand_count = values.len() as u32;
        for (index, &value) in (first..).zip(values) {
            self.link_use(Use::from_u32(index), value);
        }
    }

    /// Points every use of `old` at `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old != new {
            while let Some(used) = self.values[old].first_use.expand() {
                self.set_use(used, new);
            }
        }
    }

    fn link_use(&mut self, used: Use, value: Value) {
        let next = std::mem::replace(&mut self.values[value].first_use, used.into());
        self.operands[used.index()] = value;
        self.uses[used].previous = None.into();
        self.uses[used].next = next;
        if let Some(next) = next.expand() {
            self.uses[next].previous = used.into();
        }
    }

    fn unlink_use(&mut self, used: Use) {
        let UseData { previous, next, .. } = self.uses[used];
        match previous.expand() {
            Some(previous) => self.uses[previous].next = next,
            None => self.values[self.operands[used.index()]].first_use = next,
        }
        if let Some(next) = next.expand() {
            self.uses[next].previous = previous;
        }
    }
}
