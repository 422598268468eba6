//! The order in which programs count as smaller. Every accepted edit goes down in it.

use foldcheck_ir::{AffineExpr, AttrKind, Attribute, Context, Trait, Type};
use foldcheck_numbers::Bits;

use super::edit::plainest_op;
use crate::specimen::{Specimen, is_significant};

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    structure: usize,
    constants: usize,
    unusual_ops: usize,
    uses: usize,
    types: usize,
    attributes: usize,
    arguments: usize,
}

impl Size {
    pub fn of(specimen: &Specimen) -> Self {
        let (module, context) = (&specimen.module, specimen.context());
        let mut size = Size {
            structure: specimen.blocks().len(),
            types: specimen
                .value_types()
                .iter()
                .map(|&ty| type_cost(context, ty))
                .sum(),
            arguments: module.block_arguments(specimen.entry()).len(),
            ..Size::default()
        };
        let plainest = plainest_op(context);
        for op in module.walk(module.root()) {
            size.structure += usize::from(is_significant(module, op));
            size.constants += usize::from(module.has_trait(op, Trait::ConstantLike));
            size.unusual_ops += usize::from(module.def(op) != plainest);
            size.uses += module.operands(op).len() + module.successors(op).len();
            let costs = module
                .attrs(op)
                .iter()
                .map(|entry| attribute_cost(context, entry.value));
            size.attributes += costs.sum::<usize>();
        }
        size
    }
}

fn type_cost(context: &Context, ty: Type) -> usize {
    let element = match context.element_type(ty) {
        Type::I8 | Type::F32 => 1,
        Type::I1 | Type::I16 | Type::F16 => 2,
        Type::I32 | Type::F64 => 3,
        Type::I64 | Type::INDEX => 4,
        _ => 5,
    };
    element + 8 * usize::from(context.is_shaped(ty))
}

fn expression_cost(expression: &AffineExpr) -> usize {
    match expression {
        AffineExpr::Binary(_, lhs, rhs) => 1 + expression_cost(lhs) + expression_cost(rhs),
        _ => 1,
    }
}

fn attribute_cost(context: &Context, attr: Attribute) -> usize {
    let format = context
        .attr_type(attr)
        .and_then(|ty| context.float_format(context.element_type(ty)));
    let number_cost = |bits: &Bits| match format {
        Some(format) => format.display(bits).len(),
        None => 2 * bits.wrapping_abs().active_bits() as usize + usize::from(bits.is_negative()),
    };
    1 + match (context.attr_kind(attr), context.as_elements(attr)) {
        (AttrKind::Enum { value, .. }, _) => value.count_ones() as usize,
        (AttrKind::AffineMap(map), _) => map.results.iter().map(expression_cost).sum(),
        (_, Some(numbers)) => numbers.iter().map(|bits| 1 + number_cost(bits)).sum(),
        _ => 0,
    }
}
