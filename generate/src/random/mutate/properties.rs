//! Small changes to the properties of an op: its offsets, sizes, permutations, maps and kinds.

use foldcheck_ir::{AffineExpr, AffineOp, AttrKind, Attribute, Context, DYNAMIC, Module, Op, Type};
use foldcheck_numbers::Bits;

use super::shapes;
use crate::random::entropy::Entropy;
use crate::random::propose::Proposer;

/// Changes one property a little, and gives the ops that follow the types that they then need.
pub(super) fn change_property(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let (context, def) = (propose.context(), module.def(op)?);
    let mut present = Vec::from_iter(def.properties.iter());
    present.retain(|each| each.enum_def().is_none() && module.attr(op, each.name).is_some());
    let name = propose.entropy.pick(&present)?.name;
    let old = module.attr(op, name)?;
    let new = match context.as_i64(old).zip(context.attr_type(old)) {
        // It may be an alignment, which must stay a power of two.
        Some((number @ 2.., ty)) if ty != Type::INDEX && number.count_ones() == 1 => {
            context.i64_attr(ty, number / 2)
        }
        _ => nearby_attribute(propose, old).filter(|&new| new != old)?,
    };
    module.set_attr(op, name, new);
    shapes::repair_from(propose, module, op)
}

/// A number that is one or two off, doubled, halved, 0 or 1.
pub(super) fn nearby_number(entropy: &mut Entropy, number: i64) -> i64 {
    let step = |step| number.saturating_add(step);
    let doubled = number.saturating_mul(2);
    let (up, down) = (step(1), step(-1));
    entropy.one_of([up, down, up, down, step(2), doubled, number / 2, 0, 1])
}

fn nearby_attribute(propose: &mut Proposer, attr: Attribute) -> Option<Attribute> {
    let context = propose.context();
    let mut kind = context.attr_kind(attr).clone();
    match &mut kind {
        AttrKind::Integer { value, .. } => *value = nearby_bits(propose.entropy, value)?,
        AttrKind::Enum { def, value } => *value = propose.enum_value(def),
        AttrKind::Dense { values, .. } | AttrKind::DenseArray { values, .. } => {
            change_list(propose, values, |propose, bits| {
                nearby_bits(propose.entropy, bits)
            })?;
        }
        AttrKind::Array(elements) => {
            change_list(propose, elements, |propose, &element| {
                nearby_attribute(propose, element)
            })?;
        }
        AttrKind::AffineMap(map) => {
            let dims = map.dims;
            change_list(propose, &mut map.results, |propose, expr| {
                Some(nearby_expr(propose.entropy, expr, dims))
            })?;
        }
        AttrKind::IntegerSet(set) => {
            let position = propose.entropy.below(set.constraints.len());
            let constraint = set.constraints.get_mut(position)?;
            match propose.entropy.chance(25) {
                true => constraint.is_equality ^= true,
                false => constraint.expr = nearby_expr(propose.entropy, &constraint.expr, set.dims),
            }
        }
        _ => return None,
    }
    Some(context.intern_attr(kind))
}

/// Swaps two entries, or changes one.
fn change_list<T>(
    propose: &mut Proposer,
    list: &mut [T],
    change: impl FnOnce(&mut Proposer, &T) -> Option<T>,
) -> Option<()> {
    let [first, second] = [(); 2].map(|()| propose.entropy.below(list.len()));
    if first != second && propose.entropy.chance(50) {
        list.swap(first, second);
    } else {
        list[first] = change(propose, list.get(first)?)?;
    }
    Some(())
}

fn nearby_bits(entropy: &mut Entropy, bits: &Bits) -> Option<Bits> {
    if bits.width() == 1 {
        return Some(bits.not());
    }
    // That entry stands for an operand.
    let number = bits.to_i64().filter(|&number| number != DYNAMIC)?;
    Some(Bits::from_i64(bits.width(), nearby_number(entropy, number)))
}

fn nearby_expr(entropy: &mut Entropy, expr: &AffineExpr, dims: u32) -> AffineExpr {
    use AffineExpr::{Binary, Constant, Dim};
    use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
    match (expr, entropy.below(8)) {
        (Constant(number), _) => Constant(nearby_number(entropy, *number)),
        (Binary(FloorDiv | CeilDiv | Mod, lhs, rhs), 0 | 1) => {
            let op = entropy.one_of([FloorDiv, CeilDiv, Mod]);
            AffineExpr::binary(op, (**lhs).clone(), (**rhs).clone())
        }
        (Binary(op, lhs, rhs), 2..=4) => {
            AffineExpr::binary(*op, nearby_expr(entropy, lhs, dims), (**rhs).clone())
        }
        (Binary(op, lhs, rhs), 5 | 6) if *op == Add || matches!(**rhs, Constant(3..)) => {
            AffineExpr::binary(*op, (**lhs).clone(), nearby_expr(entropy, rhs, dims))
        }
        (Dim(_), 0..=3) => Dim(entropy.below(dims as usize) as u32),
        (_, 4) => Constant(0),
        _ => {
            let (op, number) =
                entropy.one_of([(Add, 1), (Add, -1), (Mul, 2), (FloorDiv, 2), (Mod, 2)]);
            AffineExpr::binary(op, expr.clone(), Constant(number))
        }
    }
}

/// `attr` with `map` applied to the numbers in it that may be sizes, offsets or bounds.
pub(super) fn map_numbers(
    context: &Context,
    attr: Attribute,
    map: &dyn Fn(i64) -> i64,
) -> Attribute {
    let map_bits = |bits: &mut Bits| {
        if let Some(number) = bits.to_i64().filter(|_| bits.width() == 64) {
            *bits = Bits::from_i64(64, map(number));
        }
    };
    let mut kind = context.attr_kind(attr).clone();
    match &mut kind {
        AttrKind::Integer { value, .. } => map_bits(value),
        AttrKind::DenseArray { values, .. } => values.iter_mut().for_each(map_bits),
        AttrKind::Array(elements) => {
            for element in elements {
                *element = map_numbers(context, *element, map);
            }
        }
        AttrKind::AffineMap(affine) => {
            for result in &mut affine.results {
                *result = map_constants(result, map);
            }
        }
        AttrKind::IntegerSet(set) => {
            for constraint in &mut set.constraints {
                constraint.expr = map_constants(&constraint.expr, map);
            }
        }
        AttrKind::Strided { strides, offset } => {
            for number in strides.iter_mut().chain([offset]) {
                *number = map(*number);
            }
        }
        _ => return attr,
    }
    context.intern_attr(kind)
}

fn map_constants(expr: &AffineExpr, map: &dyn Fn(i64) -> i64) -> AffineExpr {
    match expr {
        AffineExpr::Constant(number) => AffineExpr::Constant(map(*number)),
        AffineExpr::Binary(op, lhs, rhs) => {
            AffineExpr::binary(*op, map_constants(lhs, map), map_constants(rhs, map))
        }
        other => other.clone(),
    }
}
