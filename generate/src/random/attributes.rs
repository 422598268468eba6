//! Proposals for the properties of an op.

use foldcheck_ir::{
    AffineExpr, AffineMap, AffineOp, Arity, AttrConstraint, AttrKind, Attribute, DYNAMIC, EnumDef,
    Presence, PropertyDef, Slot, Type,
};
use foldcheck_numbers::Bits;

use super::propose::Proposer;
use crate::Construct;
use crate::form::Form;

impl Proposer<'_, '_, '_> {
    /// A constant of type `ty`, or `None` if that holds no numbers.
    pub fn literal(&mut self, ty: Type) -> Option<Attribute> {
        let context = self.context();
        let element = context.element_type(ty);
        let count = if context.is_shaped(ty) && self.entropy.chance(40) {
            context.element_count(ty)?
        } else {
            1
        };
        let mut numbers = Vec::new();
        for _ in 0..count.max(1) {
            let number = self.generator.domain.number(
                context,
                element,
                self.bias.distribution,
                &self.numbers,
                self.entropy,
            )?;
            self.numbers.push(number.clone());
            numbers.push(number);
        }
        Some(context.elements_attr(ty, numbers))
    }

    /// A value for a property of `form`, whose types are settled. `None` leaves it out.
    pub fn property(
        &mut self,
        property: &PropertyDef,
        form: &Form,
        near: Type,
    ) -> Option<Attribute> {
        let is_flag = matches!(
            property.constraint,
            AttrConstraint::Unit | AttrConstraint::Enum(_)
        );
        let is_set = match property.presence {
            Presence::Required => true,
            _ if !is_flag || self.generator.profile.omits(form.kind, property.name) => false,
            _ if property
                .enum_def()
                .is_some_and(|def| def.separator.is_none()) =>
            {
                self.entropy.chance(self.bias.flag_share / 2)
            }
            _ => self.entropy.chance(self.bias.flag_share),
        };
        if is_set {
            self.attribute(&property.constraint, form, near)
        } else {
            None
        }
    }

    fn attribute(
        &mut self,
        constraint: &AttrConstraint,
        form: &Form,
        near: Type,
    ) -> Option<Attribute> {
        let context = self.context();
        Some(match constraint {
            AttrConstraint::Unit => Attribute::UNIT,
            AttrConstraint::Enum(def) => context.enum_attr(def, self.enum_value(def)),
            AttrConstraint::Integer(types) | AttrConstraint::Typed(types) => {
                let ty = self.free_type(types, near, false)?;
                self.literal(ty)?
            }
            AttrConstraint::Type(types) => context.type_attr(self.free_type(types, near, false)?),
            AttrConstraint::String => context.string_attr("text"),
            AttrConstraint::DenseArray(element) => {
                let width = context.storage_width(*element)?;
                let values = self
                    .positions(form, near)
                    .into_iter()
                    .map(|value| Bits::from_i64(width, value));
                context.intern_attr(AttrKind::DenseArray {
                    element: *element,
                    values: values.collect(),
                })
            }
            AttrConstraint::Array(each) => {
                let elements = (0..self.entropy.below(4)).map(|_| self.attribute(each, form, near));
                context.array_attr(&elements.collect::<Option<Vec<_>>>()?)
            }
            AttrConstraint::AffineMap => {
                context.intern_attr(AttrKind::AffineMap(self.affine_map(form.operands.len())))
            }
            AttrConstraint::DialectAttr(name) => {
                let parameters = context.registry().attribute_def(name)?.parameters.iter();
                let parameters = parameters.map(|each| self.attribute(each, form, near));
                context.dialect_attr(name, &parameters.collect::<Option<Vec<_>>>()?)
            }
            AttrConstraint::Symbol | AttrConstraint::Dictionary => return None,
            AttrConstraint::Dynamic(predicate)
                if let Some(&example) = self
                    .entropy
                    .pick(&predicate.examples(&self.generator.scaffold.context)) =>
            {
                example
            }
            // These say nothing of what they take, so guess; the form is checked afterwards.
            AttrConstraint::Any | AttrConstraint::Where(..) | AttrConstraint::Dynamic(_) => {
                let ty = self
                    .entropy
                    .one_of([near, Type::I64, Type::I32, Type::INDEX]);
                self.literal(ty)?
            }
        })
    }

    /// A case, or a set of flags. Rewrites often need neighbours to agree, so values recur.
    pub fn enum_value(&mut self, def: &'static EnumDef) -> u64 {
        let earlier = self
            .enums
            .iter()
            .rfind(|(earlier, _)| *earlier == def)
            .map(|&(_, value)| value);
        if let Some(value) = earlier.filter(|_| self.entropy.chance(50)) {
            return value;
        }
        let draws = if def.separator.is_some() {
            1 + self.entropy.below(3)
        } else {
            1
        };
        let value = (0..draws)
            .filter_map(|_| self.entropy.pick(def.cases))
            .fold(0, |all, case| all | case.1);
        self.enums.push((def, value));
        value
    }

    /// Small integers, as in a position, a permutation, a mask or a basis. Where the op ends in a
    /// list of indices, that many entries stand for those.
    fn positions(&mut self, form: &Form, near: Type) -> Vec<i64> {
        let rank = self.context().shape(near).map_or(2, <[i64]>::len);
        let dynamic = self.trailing_indices(form);
        if dynamic == 0 && self.entropy.chance(25) {
            let mut order: Vec<i64> = (0..rank as i64).collect();
            (1..rank).for_each(|last| order.swap(last, self.entropy.below(last + 1)));
            return order;
        }
        let most = if self.entropy.chance(50) { 4 } else { rank };
        let length = most - self.entropy.skewed(most + 1);
        let odd = if self.generator.profile.has(Construct::NegativePosition) {
            -1
        } else {
            7
        };
        let entry = |_| match self.entropy.below(16) {
            0..=14 => self.entropy.skewed(6) as i64,
            _ => self.entropy.one_of([odd, 8, 16]),
        };
        let mut entries: Vec<i64> = (dynamic..length).map(entry).collect();
        for _ in 0..dynamic {
            entries.insert(self.entropy.below(entries.len() + 1), DYNAMIC);
        }
        entries
    }

    /// How many operands the last group has, if it is a list of indices.
    fn trailing_indices(&self, form: &Form) -> usize {
        let context = self.context();
        let range = context.op_def(form.kind).and_then(|def| {
            let last = def
                .operands
                .last()
                .filter(|last| last.arity == Arity::Variadic)?;
            (last.constraint.only_type(context) == Some(Type::INDEX)).then_some(())?;
            let slot = Slot::Operand(def.operands.len() - 1);
            def.group_range(context, slot, form.operands.len(), &form.attributes)
        });
        range.map_or(0, |range| range.len())
    }

    fn affine_map(&mut self, inputs: usize) -> AffineMap {
        let symbols = self.entropy.below(inputs + 1) as u32;
        let mut map = AffineMap {
            dims: inputs as u32 - symbols,
            symbols,
            results: Vec::new(),
        };
        for _ in 0..=self.entropy.skewed(3) {
            let depth = self.entropy.one_of([1, 1, 2, 2, 3, 3, 4, 5]);
            let result = self.affine_expr(&map, depth);
            map.results.push(result);
        }
        map
    }

    fn affine_expr(&mut self, map: &AffineMap, depth: usize) -> AffineExpr {
        use AffineOp::*;
        if depth == 0 {
            let input = self.entropy.below((map.dims + map.symbols) as usize) as u32;
            return match input.checked_sub(map.dims) {
                _ if map.dims + map.symbols == 0 || self.entropy.chance(15) => {
                    AffineExpr::Constant(self.entropy.between(-4, 8))
                }
                None => AffineExpr::Dim(input),
                Some(symbol) => AffineExpr::Symbol(symbol),
            };
        }
        let op = self
            .entropy
            .one_of([Add, Add, Mul, Mul, FloorDiv, CeilDiv, Mod]);
        let lhs = self.affine_expr(map, depth - 1);
        let rhs = if op == Add {
            let depth = self.entropy.below(depth);
            self.affine_expr(map, depth)
        } else if map.symbols > 0 && self.entropy.chance(35) {
            AffineExpr::Symbol(self.entropy.below(map.symbols as usize) as u32)
        } else {
            AffineExpr::Constant(self.entropy.one_of([
                2,
                4,
                3,
                8,
                1,
                6,
                2,
                4,
                if op == Mul { -1 } else { 16 },
            ]))
        };
        AffineExpr::binary(op, lhs, rhs)
    }
}
