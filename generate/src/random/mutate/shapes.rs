//! Changes to sizes and shapes, which keep a function consistent.
//!
//! No op says how its types follow from its operands and properties. So either a number changes
//! wherever it stands, or one thing changes and the types after it are searched for, with the
//! verifier as the judge.

use foldcheck_ir::{
    AttrKind, Attribute, Context, DYNAMIC, Module, Op, Type, TypeKind, Value, verify_op,
};

use super::properties::{map_numbers, nearby_number};
use crate::random::entropy::Entropy;
use crate::random::propose::Proposer;
use crate::retype::{self, Constants};

/// Sizes up to this are small enough to check in full.
const SMALL_SIZE: i64 = 8;

/// How many types are tried for the results of an op that no longer verifies.
const REPAIRS: usize = 24;

/// Replaces one size by another, throughout.
pub(super) fn change_size(propose: &mut Proposer, module: &mut Module, function: Op) -> Option<()> {
    let old = *propose.entropy.pick(&sizes_in(module, function))?;
    let new = match propose.entropy.chance(50) {
        true => nearby_number(propose.entropy, old),
        false => propose.entropy.between(1, 5),
    };
    (new != old && new > 0).then_some(())?;
    let replace = |number| if number == old { new } else { number };
    match propose.entropy.below(4) {
        0 => resize_types(module, function, &replace),
        // Multiples of a size are often its products with others.
        1 if old > 1 => resize(module, function, &|number| match number % old {
            0 if number > 0 => (number / old).saturating_mul(new),
            _ => number,
        }),
        _ => resize(module, function, &replace),
    }
    repair_from(propose, module, function)
}

pub(super) fn has_large_size(module: &Module, function: Op) -> bool {
    let types = module
        .walk_values(function)
        .map(|value| module.value_type(value));
    let mut sizes = types.flat_map(|ty| module.context().shape(ty).unwrap_or_default());
    sizes.any(|&size| size > SMALL_SIZE)
}

/// Makes every large size small.
pub(super) fn shrink(propose: &mut Proposer, module: &mut Module, function: Op) -> Option<()> {
    let mut sizes = sizes_in(module, function);
    sizes.sort_unstable();
    sizes.dedup();
    let largest = *sizes.last().filter(|&&size| size > SMALL_SIZE)?;
    if propose.entropy.chance(50) {
        // Dividing keeps sums, and what divides what.
        let divisor = (largest / SMALL_SIZE).cast_unsigned().next_power_of_two() as i64;
        let divisor = (divisor >> propose.entropy.skewed(4)).max(2);
        resize(module, function, &|number| match number > divisor {
            true => number / divisor + i64::from(number % divisor != 0),
            false => number,
        });
    } else {
        // Numbering keeps which is larger.
        let kept = propose.entropy.between(2, 4);
        sizes.retain(|&size| size > kept);
        resize(module, function, &|number| match number > kept {
            true => kept + 1 + sizes.partition_point(|&size| size < number) as i64,
            false => number,
        });
    }
    repair_from(propose, module, function)
}

/// Changes the shape or layout of one argument, or of all the values of its type.
pub(super) fn change_argument(
    propose: &mut Proposer,
    module: &mut Module,
    function: Op,
) -> Option<()> {
    let arguments = module.entry_arguments(module.regions(function)[0]);
    let argument = *propose.entropy.pick(arguments)?;
    let old = module.value_type(argument);
    let new = nearby_type(propose.context(), propose.entropy, old, &[])?;
    (new != old).then_some(())?;
    match propose.entropy.chance(50) {
        true => module.set_value_type(argument, new),
        false => map_types(module, function, |ty| if ty == old { new } else { ty }),
    }
    repair_from(propose, module, function)
}

/// Searches for result types with which `first` and the ops in and after it verify. The function
/// around them keeps its signature, and may be left invalid.
pub(super) fn repair_from(propose: &mut Proposer, module: &mut Module, first: Op) -> Option<()> {
    let function = module.ancestors(first).find(|&op| module.is_function(op));
    let ops = module.walk(function.unwrap_or(first));
    for op in Vec::from_iter(ops.skip_while(|&op| op != first)) {
        let is_invalid = |module: &Module| verify_op(module, op).is_err();
        if module.results(op).is_empty() || !is_invalid(module) {
            continue;
        }
        let result = module.result(op, 0);
        let old = module.value_type(result);
        let is_mended = (0..REPAIRS).any(|_| {
            let new = plausible_type(propose, module, op, result);
            module.set_value_type(result, new.unwrap_or(old));
            let is_mended = new.is_some_and(|new| new != old) && !is_invalid(module);
            if !is_mended {
                module.set_value_type(result, old);
            }
            is_mended
        });
        // What is wrong with an op that has a body may be mended further in.
        (is_mended || !module.regions(op).is_empty()).then_some(())?;
    }
    Some(())
}

/// A guess at the type of `result`, from the types and numbers that `op` has.
fn plausible_type(propose: &mut Proposer, module: &Module, op: Op, result: Value) -> Option<Type> {
    let (context, entropy) = (propose.context(), &mut *propose.entropy);
    let operands = module.operand_types(op);
    if let Some(infer) = module.def(op)?.infer {
        return infer(context, &operands, module.attrs(op))?
            .first()
            .copied();
    }
    let old = module.value_type(result);
    let shapes = operands.iter().filter_map(|&ty| context.shape(ty));
    let mut lists = Vec::from_iter(shapes.map(<[i64]>::to_vec));
    let attributes = module.attrs(op).iter();
    lists.extend(attributes.filter_map(|entry| context.as_int_array(entry.value)));
    match entropy.below(4) {
        0 => entropy.pick(&operands).copied(),
        1 => with_shape(context, old, entropy.pick(&lists)?),
        _ => nearby_type(context, entropy, old, &lists.concat()),
    }
}

/// `ty` with one size changed, perhaps to one of `numbers`, with two swapped, or another layout.
fn nearby_type(
    context: &Context,
    entropy: &mut Entropy,
    ty: Type,
    numbers: &[i64],
) -> Option<Type> {
    let mut shape = context.shape(ty)?.to_vec();
    let [first, second] = [(); 2].map(|()| entropy.below(shape.len()));
    let size = *shape.get(first)?;
    match entropy.below(6) {
        0 | 1 if let TypeKind::MemRef { .. } = context.type_kind(ty) => {
            return Some(with_nearby_layout(context, entropy, ty, shape.len()));
        }
        0 => shape.swap(first, second),
        1 | 2 if let Some(&number) = entropy.pick(numbers) => shape[first] = number,
        _ if size == DYNAMIC => shape[first] = entropy.between(1, 5),
        2 | 3 => shape[first] = DYNAMIC,
        _ => shape[first] = nearby_number(entropy, size),
    }
    with_shape(context, ty, &shape)
}

fn with_nearby_layout(context: &Context, entropy: &mut Entropy, ty: Type, rank: usize) -> Type {
    let mut kind = context.type_kind(ty).clone();
    if let TypeKind::MemRef { layout, .. } = &mut kind {
        let (mut strides, mut offset) = match layout.map(|layout| context.attr_kind(layout)) {
            Some(AttrKind::Strided { strides, offset }) => (strides.clone(), *offset),
            _ => (vec![DYNAMIC; rank].into(), DYNAMIC),
        };
        let stride = &mut strides[entropy.below(rank)];
        match (*stride, offset) {
            (DYNAMIC, _) if entropy.chance(50) => *stride = 1,
            (DYNAMIC, _) | (_, DYNAMIC) => {}
            _ if entropy.chance(30) => *stride = nearby_number(entropy, *stride),
            _ => offset = offset.saturating_add(stride.saturating_mul(entropy.between(-1, 2))),
        }
        *layout = Some(context.intern_attr(AttrKind::Strided { strides, offset }));
    }
    context.intern_type(kind)
}

/// `None` if no type of its kind has that shape.
fn with_shape(context: &Context, ty: Type, sizes: &[i64]) -> Option<Type> {
    let mut kind = context.type_kind(ty).clone();
    let (shape, is_vector) = match &mut kind {
        TypeKind::Vector { shape, .. } => (shape, true),
        TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => (shape.as_mut()?, false),
        _ => return None,
    };
    let is_allowed = |&size: &i64| size > 0 || !is_vector && matches!(size, 0 | DYNAMIC);
    (shape.len() == sizes.len() && sizes.iter().all(is_allowed)).then_some(())?;
    *shape = sizes.into();
    Some(context.intern_type(kind))
}

/// The static sizes of each value, and the positive constants of type `index`.
fn sizes_in(module: &Module, function: Op) -> Vec<i64> {
    let context = module.context();
    let mut sizes = Vec::new();
    for value in module.walk_values(function) {
        let ty = module.value_type(value);
        sizes.extend(context.shape(ty).unwrap_or_default());
        let constant = module.constant_value(value).filter(|_| ty == Type::INDEX);
        sizes.extend(constant.and_then(|constant| context.as_i64(constant)));
    }
    // Anything larger is there for its own sake, as the limits of a type are.
    sizes.retain(|&size| (1..1 << 24).contains(&size));
    sizes
}

/// Applies `map` to the sizes in types, and to the numbers in properties and `index` constants.
fn resize(module: &mut Module, function: Op, map: &dyn Fn(i64) -> i64) {
    resize_types(module, function, map);
    let context = module.context().clone();
    for op in Vec::from_iter(module.walk(function).skip(1)) {
        let properties = module.def(op).into_iter();
        for property in properties.flat_map(|def| def.properties.iter()) {
            // A lone number of another type is data, an axis or an alignment.
            let is_size =
                |&attr: &Attribute| context.attr_type(attr).is_none_or(|ty| ty == Type::INDEX);
            if let Some(old) = module.attr(op, property.name).filter(is_size) {
                module.set_attr(op, property.name, map_numbers(&context, old, map));
            }
        }
    }
}

fn resize_types(module: &mut Module, function: Op, map: &dyn Fn(i64) -> i64) {
    let context = module.context().clone();
    let resized = |ty| {
        let sizes = Vec::from_iter(context.shape(ty)?.iter().map(|&size| map(size)));
        let mut kind = context.type_kind(with_shape(&context, ty, &sizes)?).clone();
        if let TypeKind::MemRef { layout, .. } = &mut kind {
            *layout = layout.map(|layout| map_numbers(&context, layout, map));
        }
        Some(context.intern_type(kind))
    };
    map_types(module, function, |ty| resized(ty).unwrap_or(ty));
}

fn map_types(module: &mut Module, function: Op, map: impl Fn(Type) -> Type) {
    retype::map_types(module, function, Constants::Value, map);
}
