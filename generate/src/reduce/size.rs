//! The order in which programs count as smaller. Every accepted edit goes down in it.

use foldcheck_ir::{AffineExpr, AttrKind, Attribute, Context, DYNAMIC, Trait, Type};
use foldcheck_numbers::Bits;

use super::edit::plainest_op;
use super::{maps, shapes};
use crate::specimen::{Specimen, is_significant};

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    structure: usize,
    open_indices: usize,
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
            open_indices: specimen.open_indices().len(),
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
    if !context.is_shaped(ty) {
        return element;
    }
    let dimension = |&size: &i64| 1 + magnitude_cost(if size == DYNAMIC { 5 } else { size });
    let shape = context.shape(ty).unwrap_or_default();
    let is_plain = shapes::plain(context, ty) == ty;
    element + 8 + shape.iter().map(dimension).sum::<usize>() + usize::from(!is_plain)
}

/// Among small numbers each step counts, and among large ones each halving.
fn magnitude_cost(number: i64) -> usize {
    let magnitude = number.unsigned_abs();
    (magnitude.min(16) + u64::from(u64::BITS - magnitude.leading_zeros())) as usize
}

fn expression_cost(expression: &AffineExpr) -> usize {
    match expression {
        AffineExpr::Binary(_, lhs, rhs) => 1 + expression_cost(lhs) + expression_cost(rhs),
        &AffineExpr::Constant(number) => magnitude_cost(number),
        _ => 8,
    }
}

fn attribute_cost(context: &Context, attr: Attribute) -> usize {
    let format = context
        .attr_type(attr)
        .and_then(|ty| context.float_format(context.element_type(ty)));
    let number_cost = |bits: &Bits| match format {
        Some(format) => format.display(bits).len(),
        None => {
            let large = || 16 + bits.wrapping_abs().active_bits() as usize;
            2 * bits.to_i64().map_or_else(large, magnitude_cost) + usize::from(bits.is_negative())
        }
    };
    1 + match (context.attr_kind(attr), context.as_elements(attr)) {
        (AttrKind::Enum { value, .. }, _) => value.count_ones() as usize,
        (kind @ (AttrKind::AffineMap(_) | AttrKind::IntegerSet(_)), _) => {
            let costs = maps::expressions(kind).into_iter().map(expression_cost);
            costs.map(|cost| 1 + cost).sum()
        }
        (AttrKind::Array(list), _) => list.iter().map(|&one| attribute_cost(context, one)).sum(),
        (
            AttrKind::DenseArray {
                element: Type::I64,
                values,
            },
            _,
        ) => values.iter().map(number_cost).sum(),
        (_, Some(numbers)) => numbers.iter().map(|bits| 1 + number_cost(bits)).sum(),
        _ => 0,
    }
}
