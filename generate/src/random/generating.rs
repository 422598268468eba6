//! What the generator offers to the recipes of ops.

use foldcheck_ir::{
    Construct, Cursor, Generating, Module, OpDef, PropertyDef, Type, Value, Values,
};
use foldcheck_numbers::Bits;

use super::bias::Distribution;
use super::body::Body;

/// Past this many arguments, a function gets a new one only for a type that it lacks.
const USUAL_ARGUMENTS: usize = 4;

impl Generating for Body<'_, '_, '_> {
    fn module(&mut self) -> &mut Module {
        self.module
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn has(&self, construct: Construct) -> bool {
        self.propose.generator.profile.has(construct)
    }

    fn allows(&self, def: &OpDef) -> bool {
        let kind = self.propose.context().kind_of(def);
        self.propose.generator.profile.allows(kind)
    }

    fn omits(&self, def: &OpDef, property: &PropertyDef) -> bool {
        let kind = self.propose.context().kind_of(def);
        self.propose.generator.profile.omits(kind, property.name)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.propose.entropy.below(bound)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.propose.entropy.chance(percent)
    }

    fn integer_type(&mut self) -> Type {
        let has_index = self.propose.generator.profile.index;
        let drawn = (!has_index || !self.chance(25)).then(|| self.propose.scalar());
        let is_wide_enough = |&ty: &Type| self.propose.context().int_width(ty) >= Some(4);
        let fallback = if has_index { Type::INDEX } else { Type::I32 };
        let ty = drawn.filter(is_wide_enough).unwrap_or(fallback);
        self.propose.scalars.push(ty);
        ty
    }

    fn number(&mut self, ty: Type) -> Bits {
        let (context, domain) = (self.propose.context(), &self.propose.generator.domain);
        let number = domain.number(context, ty, Distribution::Mixed, &[], self.entropy());
        number.expect("an integer type")
    }

    fn favour(&mut self, number: Bits) {
        self.propose.numbers.push(number);
    }

    fn operand(&mut self, ty: Type) -> Value {
        self.operand_beside(ty, None, "")
    }

    fn integer(&mut self, ty: Type, value: i64) -> Value {
        let value = self.propose.context().i64_attr(ty, value);
        self.constant(value, ty, "")
            .unwrap_or_else(|| self.argument(ty))
    }

    fn argument(&mut self, ty: Type) -> Value {
        let arguments = self.module.block_arguments(self.entry);
        let is_full = arguments.len() >= USUAL_ARGUMENTS;
        let existing = self.of_type(arguments, ty);
        match self.entropy().pick(&existing) {
            Some(&value) if is_full || self.chance(25) => value,
            _ => self.module.add_block_argument(self.entry, ty),
        }
    }

    fn variable(&mut self, ty: Type) -> Value {
        match self.earlier(ty) {
            Some(value) if self.chance(60) => value,
            _ => self.operand(ty),
        }
    }

    fn passed(&mut self, ty: Type) -> Value {
        let is_fresh =
            |&&value: &&Value| self.module.value_type(value) == ty && !self.module.has_uses(value);
        match self.cursor.scope.iter().rfind(is_fresh).copied() {
            Some(value) if !self.chance(20) => value,
            _ => self.variable(ty),
        }
    }

    fn any_value(&mut self) -> Value {
        match self.propose.entropy.recent(&self.cursor.scope).copied() {
            Some(value) if self.chance(70) => value,
            _ => {
                let ty = self.propose.scalar();
                self.propose.scalars.push(ty);
                self.operand(ty)
            }
        }
    }

    fn outputs(&mut self, start: usize) -> Values {
        let mut outputs: Values = self.cursor.scope[start..]
            .iter()
            .copied()
            .filter(|&value| !self.module.has_uses(value))
            .collect();
        if outputs.len() > 1 && self.chance(15) {
            // Some rewrites wait for a result to be dead.
            outputs.remove(self.below(outputs.len()));
        }
        if outputs.is_empty() || self.chance(10) {
            outputs.extend(self.propose.entropy.pick(&self.cursor.scope).copied());
        }
        let is_nested = self.cursor.block != self.entry;
        if is_nested && !outputs.is_empty() && self.chance(20) {
            let twice = outputs[self.below(outputs.len())];
            outputs.push(twice);
        }
        outputs
    }

    fn grow_nested(&mut self) {
        let count = self.entropy().one_of([0, 1, 1, 1, 2, 2, 3]);
        // Even the last op of a function should have something in it.
        self.budget = self.budget.max(count.min(1));
        self.depth += 1;
        self.grow(count);
        self.depth -= 1;
    }
}
