//! Where operands come from: earlier values, their twins, constants and new arguments.

use foldcheck_ir::{Attribute, Generating, OpState, Type, Value, Values};

use super::body::Body;
use crate::form::suffices_for;

impl Body<'_, '_, '_> {
    /// Operands of these types. The one at `position` is `anchor`, or else starts a chain.
    pub fn operands(
        &mut self,
        types: &[Type],
        position: Option<usize>,
        anchor: Option<Value>,
        dialect: &str,
    ) -> Values {
        let lead = position.map(|position| match anchor {
            Some(value) if self.module.value_type(value) == types[position] => value,
            _ if self.propose.entropy.chance(self.propose.bias.folding_share) => {
                self.operand_beside(types[position], None, dialect)
            }
            _ => self.argument(types[position]),
        });
        let operand = |(index, &ty)| match lead {
            Some(lead) if position == Some(index) => lead,
            _ => self.operand_beside(ty, lead, dialect),
        };
        types.iter().enumerate().map(operand).collect()
    }

    /// A value of type `ty`, often one that is related to `beside`, another operand of its user.
    pub fn operand_beside(&mut self, ty: Type, beside: Option<Value>, dialect: &str) -> Value {
        let bias = self.propose.bias;
        // A constant condition mostly makes the rest of an op dead.
        let constant_share = bias.constant_share
            / if ty == Type::I1 && bias.folding_share < 100 {
                3
            } else {
                1
            };
        let found = if self.chance(3) {
            self.placeholder(ty)
        } else if self.chance(constant_share) {
            self.propose
                .literal(ty)
                .and_then(|value| self.constant(value, ty, dialect))
        } else {
            match self.below(8) {
                0 | 1 => None,
                2 | 3 => beside.and_then(|value| self.operand_of_producer(value, ty)),
                4 => beside.and_then(|value| self.twin(value, ty)),
                _ => self.earlier(ty),
            }
        };
        found.unwrap_or_else(|| self.argument(ty))
    }

    pub fn of_type(&self, values: &[Value], ty: Type) -> Values {
        values
            .iter()
            .copied()
            .filter(|&value| self.module.value_type(value) == ty)
            .collect()
    }

    pub fn earlier(&mut self, ty: Type) -> Option<Value> {
        let mut values = self.of_type(self.module.block_arguments(self.entry), ty);
        values.extend(self.of_type(&self.cursor.scope, ty));
        self.entropy().recent(&values).copied()
    }

    pub fn constant(&mut self, value: Attribute, ty: Type, dialect: &str) -> Option<Value> {
        let scaffold = &self.propose.generator.scaffold;
        Some(self.build(scaffold.constant(value, ty, dialect)?))
    }

    fn placeholder(&mut self, ty: Type) -> Option<Value> {
        let scaffold = &self.propose.generator.scaffold;
        let states: Vec<OpState> = scaffold.placeholders_of(ty).collect();
        let state = self.entropy().pick(&states)?.clone();
        Some(self.build(state))
    }

    /// The `y` of `(x + y) - y`.
    fn operand_of_producer(&mut self, value: Value, ty: Type) -> Option<Value> {
        let operands = self.of_type(self.module.operands(self.module.defining_op(value)?), ty);
        self.entropy().pick(&operands).copied()
    }

    /// The op that made `value`, once more with an operand changed: the `f(y)` of `f(x) + f(y)`.
    fn twin(&mut self, value: Value, ty: Type) -> Option<Value> {
        let op = self.module.defining_op(value)?;
        let index = self.module.results(op).position(|result| result == value)?;
        if self.module.value_type(value) != ty || !suffices_for(self.module.def(op)?) {
            return None;
        }
        let mut operands = Values::from_slice(self.module.operands(op));
        let position = self.below(operands.len() + 1);
        let types = self.module.operand_types(op);
        match types[..] {
            _ if position < types.len() => operands[position] = self.operand(types[position]),
            [lhs, rhs] if lhs == rhs => operands.reverse(),
            _ => {}
        }
        let state = self.module.state_like(op);
        let twin = self.insert(OpState { operands, ..state });
        Some(self.module.result(twin, index))
    }
}
