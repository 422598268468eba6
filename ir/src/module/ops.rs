//! Reading an op.

use std::ops::Range;

use super::handles::ValueRange;
use crate::{Block, Module, Op, OpDef, OpKind, Region, Slot, Span, Trait, Types, Value, Values};

impl Module {
    /// Which op this is, as an index for side tables.
    #[inline]
    pub fn kind(&self, op: Op) -> OpKind {
        self.ops[op].kind
    }

    /// The definition of an op, unless it is unknown.
    #[inline]
    pub fn def(&self, op: Op) -> Option<&'static OpDef> {
        self.context.op_def(self.kind(op))
    }

    /// Whether `def` is the definition of an op.
    #[inline]
    pub fn is(&self, op: Op, def: &OpDef) -> bool {
        self.def(op) == Some(def)
    }

    /// The full name of an op, such as `arith.addi`.
    pub fn op_name(&self, op: Op) -> &str {
        self.context.op_name(self.kind(op))
    }

    /// Whether an op claims a trait. An unknown op claims none.
    #[inline]
    pub fn has_trait(&self, op: Op, member: Trait) -> bool {
        self.def(op).is_some_and(|def| def.has_trait(member))
    }

    /// Whether an op may have any trait, because it is unknown or its definition does not say.
    pub fn has_unknown_traits(&self, op: Op) -> bool {
        self.def(op)
            .is_none_or(|def| def.has_trait(Trait::Unspecified))
    }

    /// Whether an op, or one around it, has been erased.
    #[inline]
    pub fn is_erased(&self, op: Op) -> bool {
        self.ops[op].is_erased
    }

    /// Where an op is written, from its first result to its last token before any `loc`.
    pub fn span(&self, op: Op) -> Span {
        self.ops[op].span
    }

    /// The operands of an op.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        let data = &self.ops[op];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// One operand of an op.
    #[inline]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// The results of an op.
    #[inline]
    pub fn results(&self, op: Op) -> ValueRange {
        let data = &self.ops[op];
        ValueRange(data.first_result..data.first_result + data.result_count)
    }

    /// One result of an op.
    #[inline]
    pub fn result(&self, op: Op, index: usize) -> Value {
        self.results(op)
            .nth(index)
            .expect("the op has that many results")
    }

    /// The types of an op's operands.
    pub fn operand_types(&self, op: Op) -> Types {
        self.types_of(self.operands(op))
    }

    /// The types of an op's results.
    pub fn result_types(&self, op: Op) -> Types {
        self.results(op)
            .map(|result| self.value_type(result))
            .collect()
    }

    /// The positions of the operands or results in one group of an op's definition. `None` if the
    /// op is unknown or does not fit its definition.
    pub fn group_range(&self, op: Op, slot: Slot) -> Option<Range<usize>> {
        let count = match slot {
            Slot::Operand(_) => self.operands(op).len(),
            Slot::Result(_) => self.results(op).len(),
        };
        self.def(op)?
            .group_range(&self.context, slot, count, self.attrs(op))
    }

    /// The positions of the operands in one group of a verified op's definition.
    pub fn operand_range(&self, op: Op, group: usize) -> Range<usize> {
        let range = self.group_range(op, Slot::Operand(group));
        range.expect("the op fits its definition")
    }

    /// The operands in one group of a verified op's definition.
    pub fn operand_group(&self, op: Op, group: usize) -> &[Value] {
        &self.operands(op)[self.operand_range(op, group)]
    }

    /// Whether one of `values` is a result of `op`, as can be in a graph or an unreachable block.
    pub fn defines_any(&self, op: Op, values: &[Value]) -> bool {
        let is_result = |&value| self.defining_op(value) == Some(op);
        values.iter().any(is_result)
    }

    /// The regions of an op.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        &self.extra(op).regions
    }

    /// The blocks that an op may branch to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        &self.extra(op).successors
    }

    /// The operands that an op passes to one successor, if it is a known branch.
    pub fn successor_operands(&self, op: Op, successor: usize) -> Option<&[Value]> {
        let range = (self.def(op)?.branch?.successor_operands)(self, op, successor);
        self.operands(op).get(range)
    }

    /// The operands that an op passes to each successor, if it is a known branch.
    pub fn passed_operands(&self, op: Op) -> Option<Vec<Values>> {
        (0..self.successors(op).len())
            .map(|successor| Some(self.successor_operands(op, successor)?.into()))
            .collect()
    }

    /// The name of the function that an op calls, if it is a known call.
    pub fn callee(&self, op: Op) -> Option<&str> {
        self.context
            .as_symbol(self.attr(op, self.def(op)?.call?.callee)?)
    }
}
