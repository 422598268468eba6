//! Where operands come from: earlier values, their twins, constants and new arguments.

use foldcheck_ir::{Attribute, OpKind, OpState, Type, Value};
use foldcheck_numbers::Bits;

use super::body::{Body, Recipe, Values};
use super::style::Taste;
use crate::form::suffices_for;

pub(super) const RECIPES: &[(&str, Recipe)] = &[("test.with_bounds", bounded_input)];

/// Past this many arguments, a function gets a new one only for a type that it lacks.
const USUAL_ARGUMENTS: usize = 4;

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
            _ if self.propose.dice.chance(self.propose.style.folding_share) => {
                self.operand(types[position], None, dialect)
            }
            _ => self.argument(types[position]),
        });
        let operand = |(index, &ty)| match lead {
            Some(lead) if position == Some(index) => lead,
            _ => self.operand(ty, lead, dialect),
        };
        types.iter().enumerate().map(operand).collect()
    }

    /// A value of type `ty`, often one that is related to `beside`, another operand of its user.
    pub fn operand(&mut self, ty: Type, beside: Option<Value>, dialect: &str) -> Value {
        let style = self.propose.style;
        // A constant condition mostly makes the rest of an op dead.
        let constant_share = style.constant_share
            / if ty == Type::I1 && style.folding_share < 100 {
                3
            } else {
                1
            };
        let found = if self.dice().chance(3) {
            self.placeholder(ty)
        } else if self.dice().chance(constant_share) {
            self.propose
                .literal(ty)
                .and_then(|value| self.constant(value, ty, dialect))
        } else {
            match self.dice().below(8) {
                0 | 1 => None,
                2 | 3 => beside.and_then(|value| self.operand_of_producer(value, ty)),
                4 => beside.and_then(|value| self.twin(value, ty)),
                _ => self.earlier(ty),
            }
        };
        found.unwrap_or_else(|| self.argument(ty))
    }

    /// A value for a terminator to pass on: by preference the newest one that nothing uses.
    pub fn passed(&mut self, ty: Type) -> Value {
        let is_fresh =
            |&&value: &&Value| self.module.value_type(value) == ty && !self.module.has_uses(value);
        match self.scope.iter().rfind(is_fresh).copied() {
            Some(value) if !self.dice().chance(20) => value,
            _ => self.variable(ty),
        }
    }

    pub fn all_passed(&mut self, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.passed(ty)).collect()
    }

    /// An operand that is less often a constant than usual.
    pub fn variable(&mut self, ty: Type) -> Value {
        match self.earlier(ty) {
            Some(value) if self.dice().chance(60) => value,
            _ => self.operand(ty, None, ""),
        }
    }

    /// An earlier value of any type, or else a new one.
    pub fn any_value(&mut self) -> Value {
        match self.propose.dice.recent(&self.scope).copied() {
            Some(value) if self.dice().chance(70) => value,
            _ => {
                let ty = self.propose.scalar();
                self.propose.scalars.push(ty);
                self.operand(ty, None, "")
            }
        }
    }

    fn of_type(&self, values: &[Value], ty: Type) -> Values {
        values
            .iter()
            .copied()
            .filter(|&value| self.module.value_type(value) == ty)
            .collect()
    }

    fn earlier(&mut self, ty: Type) -> Option<Value> {
        let mut values = self.of_type(self.module.block_arguments(self.entry), ty);
        values.extend(self.of_type(&self.scope, ty));
        self.dice().recent(&values).copied()
    }

    pub fn argument(&mut self, ty: Type) -> Value {
        let arguments = self.module.block_arguments(self.entry);
        let (is_full, existing) = (
            arguments.len() >= USUAL_ARGUMENTS,
            self.of_type(arguments, ty),
        );
        match self.dice().pick(&existing) {
            Some(&value) if is_full || self.dice().chance(25) => value,
            _ => self.module.add_block_argument(self.entry, ty),
        }
    }

    fn constant(&mut self, value: Attribute, ty: Type, dialect: &str) -> Option<Value> {
        let op = self.insert(
            self.propose
                .generator
                .scaffold
                .constant(value, ty, dialect)?,
        );
        Some(self.module.result(op, 0))
    }

    /// The integer `value`, as a constant if some op can hold it.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        let value = self.propose.context().i64_attr(ty, value);
        self.constant(value, ty, "")
            .unwrap_or_else(|| self.argument(ty))
    }

    fn placeholder(&mut self, ty: Type) -> Option<Value> {
        let states: Vec<OpState> = self
            .propose
            .generator
            .scaffold
            .placeholders_of(ty)
            .collect();
        let state = self.dice().pick(&states)?.clone();
        let op = self.insert(state);
        Some(self.module.result(op, 0))
    }

    /// The `y` of `(x + y) - y`.
    fn operand_of_producer(&mut self, value: Value, ty: Type) -> Option<Value> {
        let operands = self.of_type(self.module.operands(self.module.defining_op(value)?), ty);
        self.dice().pick(&operands).copied()
    }

    /// The op that made `value`, once more with an operand changed: the `f(y)` of `f(x) + f(y)`.
    fn twin(&mut self, value: Value, ty: Type) -> Option<Value> {
        let op = self.module.defining_op(value)?;
        let index = self.module.results(op).position(|result| result == value)?;
        if self.module.value_type(value) != ty || !suffices_for(self.module.def(op)?) {
            return None;
        }
        let mut operands = Values::from_slice(self.module.operands(op));
        let position = self.dice().below(operands.len() + 1);
        let types = self.module.operand_types(op);
        match types[..] {
            _ if position < types.len() => {
                operands[position] = self.operand(types[position], None, "")
            }
            [lhs, rhs] if lhs == rhs => operands.reverse(),
            _ => {}
        }
        let state = OpState::new(self.module.kind(op)).operands(&operands);
        let twin = self.insert(
            state
                .results(&self.module.result_types(op))
                .attributes(self.module.attrs(op)),
        );
        Some(self.module.result(twin, index))
    }
}

/// An input within a range. Its four bounds must describe one range, which no definition says.
fn bounded_input(body: &mut Body, kind: OpKind) -> Option<()> {
    let (context, palette) = (body.propose.context(), &body.propose.generator.palette);
    let ty = body.integer_type();
    let mut ends = [(); 2].map(|()| {
        palette
            .number(context, ty, Taste::Mixed, &[], body.dice())
            .expect("an integer type")
    });
    let (width, signed) = (ends[0].width(), body.dice().chance(50));
    ends.sort_by(if signed { Bits::scmp } else { Bits::ucmp });
    let one_sign = ends[0].is_negative() == ends[1].is_negative();
    let unsigned_range = if one_sign || !signed {
        ends.clone()
    } else {
        [Bits::zero(width), Bits::ones(width)]
    };
    let signed_range = if one_sign || signed {
        ends.clone()
    } else {
        [Bits::signed_min(width), Bits::signed_max(width)]
    };
    body.propose.numbers.extend(ends);
    let bounds = ["umin", "umax", "smin", "smax"]
        .into_iter()
        .zip(unsigned_range.into_iter().chain(signed_range));
    let bounds: Vec<_> = bounds
        .map(|(name, bound)| context.named(name, context.int_attr(ty, bound)))
        .collect();
    body.define(OpState::new(kind).results(&[ty]).attributes(&bounds));
    Some(())
}
