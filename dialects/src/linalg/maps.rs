//! The indexing maps and iterators of a structured op.

use foldcheck_ir::{
    AffineExpr, AffineMap, AffineOp, AttrKind, Attribute, Context, Module, Op, PropertyDef, Type,
};

use super::table::{
    DILATIONS, DIMENSIONS, ITERATORS, MAPS, PERMUTATION, Row, STRIDES, is_tensor_or_buffer,
};
use crate::checks::{integers, require};
use crate::meaning::{IteratorKind, LoopNest};

/// Each window's capital, with the loops over the output and over the kernel that it adds up.
const WINDOWS: [(char, [char; 2]); 3] = [('D', ['d', 'z']), ('H', ['h', 'y']), ('W', ['w', 'x'])];

/// Where an op's maps come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Maps {
    /// Its `indexing_maps`.
    Given,
    /// Each operand has the output's shape, or is a scalar.
    Identity,
    /// See [`einsum`].
    Einsum(&'static str),
    /// Its `permutation`.
    Transposed,
    /// The input lacks the op's `dimensions`.
    Broadcast,
    /// The outputs lack the op's `dimensions`.
    Reduced,
}

/// The sizes over which an op loops in an operand of this type.
pub(super) fn looped_shape(context: &Context, ty: Type) -> &[i64] {
    let shape = context.shape(ty);
    let shape = shape.filter(|_| is_tensor_or_buffer(context, ty));
    shape.unwrap_or_default()
}

/// The map from `loops` loops to those that are `kept`.
pub(super) fn projection(loops: usize, kept: impl IntoIterator<Item = usize>) -> AffineMap {
    let results = kept.into_iter().map(|dim| AffineExpr::Dim(dim as u32));
    AffineMap {
        dims: loops as u32,
        symbols: 0,
        results: results.collect(),
    }
}

pub(super) fn to_attribute(context: &Context, maps: Vec<AffineMap>) -> Attribute {
    let maps = maps.into_iter().map(AttrKind::AffineMap);
    context.array_attr(&Vec::from_iter(maps.map(|map| context.intern_attr(map))))
}

/// The maps of `indices`, which has one letter for each dimension of each operand, as in
/// `mk,kn,mn`. A capital is a sliding window: `W` is `w * stride + x * dilation`.
///
/// The loops are those of the output and then the others as they appear, unless they are listed
/// before a colon.
pub(super) fn einsum(indices: &str, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
    let window = |letter| WINDOWS.iter().find(|window| window.0 == letter);
    let output = indices.rsplit(',').next().unwrap_or_default();
    let (first, operands) = indices.split_once(':').unwrap_or((output, indices));
    let mut loops: Vec<char> = first.chars().collect();
    for letter in operands.chars().filter(char::is_ascii_alphabetic) {
        let letter = window(letter).map_or(letter, |(_, [_, kernel])| *kernel);
        if !loops.contains(&letter) {
            loops.push(letter);
        }
    }
    let dim = |letter| {
        let position = loops.iter().position(|&other| other == letter);
        AffineExpr::Dim(position.expect("each letter is a loop") as u32)
    };
    let mut factors = [strides, dilations].map(|factors| factors.iter().copied());
    let mut index = |letter| {
        let Some((_, parts)) = window(letter) else {
            return dim(letter);
        };
        let [start, offset] = [0, 1].map(|part| {
            let factor = AffineExpr::Constant(factors[part].next().unwrap_or(1));
            AffineExpr::binary(AffineOp::Mul, dim(parts[part]), factor)
        });
        AffineExpr::binary(AffineOp::Add, start, offset)
    };
    let map = |operand: &str| AffineMap {
        dims: loops.len() as u32,
        symbols: 0,
        results: operand.chars().map(&mut index).collect(),
    };
    operands.split(',').map(map).collect()
}

/// The loops of a structured op. The error says which attribute does not fit its operands.
pub(super) fn loop_nest(module: &Module, op: Op) -> Result<LoopNest, String> {
    let (context, row) = (module.context(), Row::of(module, op));
    let types = module.operand_types(op);
    let ranks = Vec::from_iter(types.iter().map(|&ty| looped_shape(context, ty).len()));
    let inputs = row.input_count(module, op);
    let output_rank = ranks.last().copied().unwrap_or(0);
    let maps = match row.maps {
        Maps::Given => {
            let maps = list(module, op, &MAPS).iter();
            maps.filter_map(|&map| context.as_affine_map(map).cloned())
                .collect()
        }
        Maps::Identity => {
            let kept = |&rank| 0..if rank == 0 { 0 } else { output_rank };
            let map = |rank| projection(output_rank, kept(rank));
            ranks.iter().map(map).collect()
        }
        Maps::Einsum(indices) => {
            let windows = indices.matches(char::is_uppercase).count();
            let [strides, dilations] =
                [&STRIDES, &DILATIONS].map(|property| window_steps(module, op, property, windows));
            einsum(indices, &strides?, &dilations?)
        }
        Maps::Transposed => {
            let order = distinct_dimensions(module, op, &PERMUTATION, output_rank)?;
            let mut inverse = Vec::from_iter(0..order.len());
            inverse.sort_by_key(|&dim| order[dim]);
            require(order.len() == output_rank, "needs a whole permutation")?;
            let identity = projection(output_rank, 0..output_rank);
            vec![projection(output_rank, inverse), identity]
        }
        Maps::Broadcast | Maps::Reduced => {
            let is_broadcast = row.maps == Maps::Broadcast;
            let rank = if is_broadcast { output_rank } else { ranks[0] };
            let dropped = distinct_dimensions(module, op, &DIMENSIONS, rank)?;
            let map = |operand| {
                let is_whole = (operand < inputs) != is_broadcast;
                let kept = (0..rank).filter(|dim| is_whole || !dropped.contains(dim));
                projection(rank, kept)
            };
            (0..ranks.len()).map(map).collect()
        }
    };
    let iterators = match row.def.property_named(ITERATORS.name) {
        Some(_) => {
            let kind = |&kind| match context.as_enum(kind) {
                Some(0) => IteratorKind::Parallel,
                _ => IteratorKind::Reduction,
            };
            list(module, op, &ITERATORS).iter().map(kind).collect()
        }
        None => maps.last().map(iterators_for_output).unwrap_or_default(),
    };
    Ok(LoopNest { maps, iterators })
}

/// A loop is a reduction if it does not index the output.
pub(super) fn iterators_for_output(output: &AffineMap) -> Vec<IteratorKind> {
    let kind = |dim| match output.results.contains(&AffineExpr::Dim(dim)) {
        true => IteratorKind::Parallel,
        false => IteratorKind::Reduction,
    };
    (0..output.dims).map(kind).collect()
}

/// The items of an array property, or of the default that the op's own definition gives it.
fn list<'a>(module: &'a Module, op: Op, property: &PropertyDef) -> &'a [Attribute] {
    let property = Row::of(module, op).def.property_named(property.name);
    let array = property.and_then(|property| module.property(op, property));
    let items = array.and_then(|array| module.context().as_array(array));
    items.expect("a required property")
}

/// The strides or dilations of `count` windows. An op that gives none steps by 1.
fn window_steps(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    count: usize,
) -> Result<Vec<i64>, String> {
    let (context, def) = (module.context(), &Row::of(module, op).def);
    let declared = def.property_named(property.name);
    let Some(steps) = declared.and_then(|property| module.property(op, property)) else {
        return Ok(Vec::new());
    };
    if context.attr_type(steps).and_then(|ty| context.shape(ty)) != Some(&[count as i64]) {
        return Err(format!("needs {count} numbers in `{}`", property.name));
    }
    let numbers = context.as_elements(steps).unwrap_or_default();
    let numbers = numbers.iter().filter_map(|number| number.to_i64());
    Ok(numbers.cycle().take(count).collect())
}

/// The entries of a dense array, each of which must be another dimension below `rank`.
pub(super) fn distinct_dimensions(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    rank: usize,
) -> Result<Vec<usize>, String> {
    let mut is_taken = vec![false; rank];
    let take = |number| {
        let dim = usize::try_from(number).ok()?;
        (!std::mem::replace(is_taken.get_mut(dim)?, true)).then_some(dim)
    };
    let numbers = integers(module, op, property).into_iter();
    let name = property.name;
    (numbers.map(take).collect::<Option<_>>())
        .ok_or_else(|| format!("needs distinct dimensions below {rank} in `{name}`"))
}
