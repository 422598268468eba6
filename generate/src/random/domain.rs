//! The types of a profile, and numbers worth trying in each.

use foldcheck_ir::{AttrConstraint, Attribute, Context, ParametricDef, Type, TypeKind};
use foldcheck_numbers::{Bits, FloatFormat};
use rustc_hash::FxHashMap;

use super::bias::Distribution;
use super::entropy::{Entropy, Weighted};
use crate::Profile;

const INDEX_WEIGHT: u32 = 16;
const DIALECT_TYPE_WEIGHT: u32 = 16;

/// How far reshaping may take a vector.
const MAX_RANK: usize = 3;
const MAX_ELEMENTS: i64 = 12;

pub(super) struct Domain {
    scalars: Weighted<Type>,
    shapes: Vec<Vec<i64>>,
    tensors: bool,
    corners: FxHashMap<Type, Vec<Bits>>,
}

impl Domain {
    pub fn new(context: &Context, profile: &Profile) -> Domain {
        let integers = profile
            .widths
            .iter()
            .map(|&(width, weight)| (context.int_type(width), weight));
        let floats = profile
            .formats
            .iter()
            .map(|&(format, weight)| (context.float_type(format), weight));
        let index = profile.index.then_some((Type::INDEX, INDEX_WEIGHT));
        let registry = context.registry();
        let in_use = |name| {
            profile
                .ops
                .iter()
                .any(|&(kind, _)| registry.def(kind).is_some_and(|def| def.dialect() == name))
        };
        let defined = registry
            .dialects()
            .filter(|dialect| !dialect.types.is_empty() && in_use(dialect.name));
        let defined = defined
            .flat_map(|dialect| dialect.types)
            .flat_map(|def| instances(context, def));
        let scalars: Weighted<Type> = integers
            .chain(index)
            .chain(floats)
            .chain(defined.map(|ty| (ty, DIALECT_TYPE_WEIGHT)))
            .collect();
        let corners = scalars
            .iter()
            .map(|&ty| (ty, corners(context, ty)))
            .collect();
        Domain {
            scalars,
            shapes: profile.shapes.clone(),
            tensors: profile.tensors,
            corners,
        }
    }

    pub fn scalar(&self, entropy: &mut Entropy) -> Type {
        *self.scalars.pick(entropy).unwrap_or(&Type::I1)
    }

    /// A vector or tensor of `element`, or else `element` itself.
    pub fn shaped(&self, context: &Context, element: Type, entropy: &mut Entropy) -> Type {
        // MLIR has no vectors of `i0`, nor of most dialects' types.
        let is_element = context
            .storage_width(element)
            .is_some_and(|width| width > 0);
        match entropy.pick(&self.shapes) {
            Some(shape) if is_element && self.tensors && entropy.chance(12) => {
                context.tensor_type(shape, element)
            }
            Some(shape) if is_element => context.vector_type(shape, element),
            _ => element,
        }
    }

    /// A vector whose shape is one step from that of `near`, as reshaping ops and broadcasts need.
    pub fn reshaped(&self, context: &Context, near: Type, entropy: &mut Entropy) -> Type {
        let is_vector = matches!(context.type_kind(near), TypeKind::Vector { .. });
        let Some(mut shape) = context
            .shape(near)
            .filter(|_| is_vector)
            .map(<[i64]>::to_vec)
        else {
            return self.shaped(context, context.element_type(near), entropy);
        };
        let at = entropy.below(shape.len());
        match (entropy.below(5), shape.len()) {
            (0, _) | (_, 0) => shape.insert(entropy.below(shape.len() + 1), 1),
            (1, _) => shape.insert(0, 2),
            (2, _) if shape.contains(&1) => shape.iter_mut().for_each(|size| *size = 2.max(*size)),
            (2 | 3, 2..) => {
                let merged = shape.remove(at);
                shape[at.saturating_sub(1)] *= merged;
            }
            (_, 2..) => shape.rotate_left(1),
            _ => shape.push(2),
        }
        if shape.len() > MAX_RANK || shape.iter().product::<i64>() > MAX_ELEMENTS {
            return near;
        }
        context.vector_type(&shape, context.element_type(near))
    }

    /// A number of a scalar type, often related to one of the `earlier` ones.
    pub fn number(
        &self,
        context: &Context,
        ty: Type,
        distribution: Distribution,
        earlier: &[Bits],
        entropy: &mut Entropy,
    ) -> Option<Bits> {
        let width = context.storage_width(ty)?;
        let format = context.float_format(ty);
        if distribution == Distribution::Uniform && format.is_none() {
            return Some(entropy.bits(width));
        }
        if !earlier.is_empty() && entropy.chance(25) {
            return Some(related(entropy.recent(earlier)?, width, format, entropy));
        }
        if distribution == Distribution::Mixed
            && format.is_none()
            && entropy.chance(if ty == Type::INDEX { 25 } else { 8 })
        {
            // Rewrites look for zero most of all, and positions must be small.
            return Some(Bits::from_u64(width, entropy.one_of([0, 0, 0, 1, 2])));
        }
        if distribution != Distribution::Corners && entropy.chance(60) {
            return Some(match format {
                Some(format) => float(format, entropy),
                None => integer(width, entropy),
            });
        }
        let uncached;
        let corners = match self.corners.get(&ty) {
            Some(corners) => corners,
            None => {
                uncached = corners(context, ty);
                &uncached
            }
        };
        Some(corners[entropy.skewed(corners.len())].clone())
    }
}

/// The interesting numbers of a scalar type, simplest first.
fn corners(context: &Context, ty: Type) -> Vec<Bits> {
    match context.float_format(ty) {
        Some(format) => format.corners(),
        None => context
            .storage_width(ty)
            .map(Bits::corners)
            .unwrap_or_default(),
    }
}

/// Up to this width, every constant of a type is tried.
pub(crate) const EXHAUSTIVE_WIDTH: u32 = 4;

/// Every number of a narrow scalar type, or else up to `limit` of its corners.
pub fn numbers_to_try(context: &Context, ty: Type, limit: usize) -> Vec<Bits> {
    match context.storage_width(ty) {
        Some(width @ ..=EXHAUSTIVE_WIDTH) => {
            Vec::from_iter((0..1 << width).map(|n| Bits::from_u64(width, n)))
        }
        _ => corners(context, ty).into_iter().take(limit).collect(),
    }
}

/// A few types of a dialect's definition, if its parameters are numbers or types.
fn instances<'a>(context: &'a Context, def: &'a ParametricDef) -> impl Iterator<Item = Type> + 'a {
    [(8, Type::I8), (3, Type::I32), (16, Type::F32)]
        .into_iter()
        .filter_map(|(number, ty)| {
            let options = [
                context.i64_attr(Type::I64, number),
                context.i64_attr(Type::I32, number),
                context.type_attr(ty),
            ];
            let parameter = |wanted: &AttrConstraint| {
                options
                    .into_iter()
                    .find(|&option| wanted.accepts(context, option))
            };
            let parameters: Option<Vec<Attribute>> = def.parameters.iter().map(parameter).collect();
            Some(context.dialect_type(def.name, &parameters?))
        })
}

fn integer(width: u32, entropy: &mut Entropy) -> Bits {
    let position = entropy.below(width as usize) as u32;
    let power = Bits::power_of_two(width, position);
    match entropy.below(8) {
        0 => Bits::from_i64(width, entropy.between(0, 2)),
        1 => Bits::from_i64(width, entropy.between(-8, 8)),
        2 => Bits::from_u64(width, position.into()),
        3 => power,
        4 => power.wrapping_sub(&Bits::one(width)),
        5 => power.wrapping_neg(),
        _ => entropy.bits(width),
    }
}

fn float(format: FloatFormat, entropy: &mut Entropy) -> Bits {
    if entropy.chance(30) {
        // Through a conversion, because not every pattern of `f80` is a number that MLIR keeps.
        let bits = entropy.bits(format.width());
        return format.convert(&bits, format, Default::default()).bits;
    }
    let denominator = entropy.one_of([1.0, 2.0, 4.0, 10.0]);
    format
        .convert_from_f64(entropy.between(-16, 16) as f64 / denominator)
        .bits
}

fn related(other: &Bits, width: u32, format: Option<FloatFormat>, entropy: &mut Entropy) -> Bits {
    let same = if entropy.chance(50) {
        other.resize_unsigned(width)
    } else {
        other.resize_signed(width)
    };
    if let Some(format) = format {
        let nearest = Default::default();
        let same = format.convert(&same, format, nearest).bits;
        let reciprocal = format.div(&format.one(false), &same, nearest).bits;
        return entropy.one_of([same.clone(), format.negate(&same), reciprocal]);
    }
    let one = Bits::one(width);
    match entropy.below(8) {
        0..=2 => same,
        3 => same.wrapping_neg(),
        4 => same.not(),
        5 => same.wrapping_add(&one),
        6 => same.wrapping_sub(&one),
        _ => Bits::from_u64(width, width.into()).wrapping_sub(&same),
    }
}
