//! The types and properties of an op, and whether it is valid with them.

use foldcheck_ir::{
    Context, InsertPoint, Module, NamedAttr, OpDef, OpKind, OpState, Presence, Slot, Trait, Type,
    TypeRelation, Types, Value,
};
use smallvec::SmallVec;

/// An op without its operands.
#[derive(Clone, Debug)]
pub(crate) struct Form {
    pub kind: OpKind,
    pub operands: Types,
    pub results: Types,
    pub attributes: SmallVec<[NamedAttr; 2]>,
}

/// Whether a form is all that it takes to build the op anywhere in a function.
pub(crate) fn suffices_for(def: &OpDef) -> bool {
    let special = [Trait::Terminator, Trait::ConstantLike, Trait::Symbol];
    def.regions.is_empty()
        && def.parents.is_empty()
        && def.call.is_none()
        && !special.into_iter().any(|member| def.has_trait(member))
}

impl Form {
    pub fn with_operands(&self, operands: &[Value]) -> OpState {
        OpState::new(self.kind)
            .operands(operands)
            .results(&self.results)
            .attributes(&self.attributes)
    }

    /// Whether the op's own checks pass, given that its values meet their constraints. They need
    /// a real op, which is left in `scratch`.
    pub fn is_valid(
        &self,
        def: &OpDef,
        scratch: &mut Option<Module>,
        context: &std::sync::Arc<Context>,
    ) -> bool {
        let properties_hold = def.properties.iter().all(|property| {
            match context.find_attr(&self.attributes, property.name) {
                Some(value) => property.constraint.accepts(context, value),
                None => !matches!(property.presence, Presence::Required),
            }
        });
        if !properties_hold
            || !(def.generated_if)(context, &[&self.operands[..], &self.results].concat())
            || (def.has_trait(Trait::Elementwise) && !self.has_one_shape(context))
        {
            return false;
        }
        if def.verify.is_none() && def.custom_traits.is_empty() {
            return true;
        }
        let module = scratch.get_or_insert_with(|| Module::new(context));
        let block = module.create_block(&self.operands);
        let state = self.with_operands(module.block_arguments(block));
        let op = module.create_op_at(InsertPoint::End(block), state);
        def.verify.is_none_or(|verify| verify(module, op).is_ok())
            && def
                .custom_traits
                .iter()
                .all(|custom| custom.verify_op(module, op).is_ok())
    }

    /// Whether the results, and every operand that is not a scalar, are shaped alike.
    fn has_one_shape(&self, context: &Context) -> bool {
        let mut shaped = self.operands.iter().filter(|&&ty| context.is_shaped(ty));
        let Some(&first) = shaped.next() else {
            return !self.results.iter().any(|&ty| context.is_shaped(ty));
        };
        shaped
            .chain(&self.results)
            .all(|&ty| context.with_element_type(first, context.element_type(ty)) == ty)
    }
}

/// The type of each group of operands and then of results, while a form is worked out.
pub(crate) struct GroupTypes<'a> {
    pub def: &'a OpDef,
    pub types: SmallVec<[Option<Type>; 8]>,
}

impl GroupTypes<'_> {
    pub fn slot(&mut self, slot: Slot) -> &mut Option<Type> {
        match slot {
            Slot::Operand(index) => &mut self.types[index],
            Slot::Result(index) => &mut self.types[self.def.operands.len() + index],
        }
    }

    /// The type of a group, if it meets its constraint. It follows from the group that its relation
    /// reads, or is set already, or else `choose` gives it.
    pub fn resolve(
        &mut self,
        context: &Context,
        slot: Slot,
        choose: &mut impl FnMut(Slot) -> Option<Type>,
    ) -> Option<Type> {
        let group = *self.def.group(slot);
        let ty = match group
            .relation
            .zip(group.relation.and_then(TypeRelation::source))
        {
            Some((relation, source)) => {
                relation.apply(context, self.resolve(context, source, choose)?)
            }
            None => self.slot(slot).or_else(|| choose(slot))?,
        };
        *self.slot(slot) = Some(ty);
        group.constraint.accepts(context, ty).then_some(ty)
    }
}
