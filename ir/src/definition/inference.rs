//! Dividing values into their groups, and working out types from a definition.

use std::ops::Range;

use crate::{
    Arity, AttrKind, Context, NamedAttr, OPERAND_SEGMENT_SIZES, OpDef, RESULT_SEGMENT_SIZES, Slot,
    Type, TypeRelation, Types,
};

impl TypeRelation {
    /// The group that the relation reads.
    pub fn source(self) -> Option<Slot> {
        match self {
            Self::SameAs(slot) | Self::BoolOfShape(slot) | Self::ElementOf(slot) => Some(slot),
            Self::OfProperty(_) => None,
        }
    }

    /// The type that follows from `source`, the type of the group or property that it reads.
    pub fn apply(self, context: &Context, source: Type) -> Type {
        match self {
            Self::SameAs(_) | Self::OfProperty(_) => source,
            Self::BoolOfShape(_) => context.with_element_type(source, Type::I1),
            Self::ElementOf(_) => context.element_type(source),
        }
    }
}

impl OpDef {
    /// Which of an op's `count` operands or results are in the group `slot`. `None` if the count
    /// or the segment sizes do not fit the definition.
    pub fn group_range(
        &self,
        context: &Context,
        slot: Slot,
        count: usize,
        attributes: &[NamedAttr],
    ) -> Option<Range<usize>> {
        let (groups, index, sizes_name) = match slot {
            Slot::Operand(index) => (&*self.operands, index, OPERAND_SEGMENT_SIZES),
            Slot::Result(index) => (&*self.results, index, RESULT_SEGMENT_SIZES),
        };
        let mut flexible = (0..groups.len()).filter(|&group| groups[group].arity != Arity::Single);
        let Some(first_flexible) = flexible.next() else {
            return (count == groups.len()).then_some(index..index + 1);
        };
        if flexible.next().is_none() {
            let size = (count + 1).checked_sub(groups.len())?;
            let start = |group| {
                if group > first_flexible {
                    group + size - 1
                } else {
                    group
                }
            };
            return Some(start(index)..start(index + 1));
        }
        let sizes = context.find_attr(attributes, sizes_name)?;
        let has_one_each = matches!(context.attr_kind(sizes), AttrKind::DenseArray { element: Type::I32, values } if values.len() == groups.len());
        if !has_one_each || context.segment(sizes, groups.len() - 1)?.end != count {
            return None;
        }
        context.segment(sizes, index)
    }

    /// The result types of an op with these operand types and attributes, if they decide them.
    pub fn infer_result_types(
        &self,
        context: &Context,
        operand_types: &[Type],
        attributes: &[NamedAttr],
    ) -> Option<Types> {
        if let Some(infer) = self.infer {
            return infer(context, operand_types, attributes);
        }
        let mut types = Types::new();
        for group in self.results.iter() {
            match group.relation.map(|relation| (relation, relation.source())) {
                Some((TypeRelation::OfProperty(name), _)) => {
                    types.push(context.attr_type(context.find_attr(attributes, name)?)?)
                }
                Some((relation, Some(slot @ Slot::Operand(_)))) => {
                    let range = self.group_range(context, slot, operand_types.len(), attributes)?;
                    if group.arity != self.group(slot).arity {
                        return None;
                    }
                    types.extend(
                        operand_types[range]
                            .iter()
                            .map(|&ty| relation.apply(context, ty)),
                    );
                }
                _ if group.arity != Arity::Single => return None,
                Some((relation, Some(Slot::Result(earlier)))) => {
                    types.push(relation.apply(context, *types.get(earlier)?))
                }
                _ => types.push(group.constraint.only_type(context)?),
            }
        }
        Some(types)
    }
}
