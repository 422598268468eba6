//! Attributes as the numbers that functions take and give.

use foldcheck_ir::{AttrConstraint, AttrKind, Attribute, Context, PropertyDef, Type, TypeKind};
use foldcheck_numbers::Bits;
use foldcheck_semantics::limits::MAX_LANES;
use foldcheck_semantics::{Concrete, Layout};
use foldcheck_tool::meanings::attribute_argument;

/// The number of a flag, an enum or an integer. A unit attribute is 1.
fn number(context: &Context, attr: Attribute) -> Option<i64> {
    match context.attr_kind(attr) {
        AttrKind::Unit => Some(1),
        AttrKind::Integer { ty, .. } if *ty != Type::I1 => {
            context.as_i64(attribute_argument(context, attr, context.int_type(128))?)
        }
        _ => context.as_enum(attr)?.try_into().ok(),
    }
}

/// `number` as an attribute of an integer type, if it fits as a literal would.
pub(super) fn integer(context: &Context, ty: Type, number: i64) -> Option<Attribute> {
    let width = if ty == Type::INDEX {
        i64::BITS
    } else {
        context.int_width(ty)?
    };
    let fits = width >= i64::BITS
        || width > 0 && (-(1 << (width - 1))..1 << width).contains(&i128::from(number));
    fits.then(|| context.i64_attr(ty, number))
}

/// `attr` as an argument of type `ty`. A number that is an op's attribute converts as it does in
/// `foldcheck check`.
pub(super) fn convert(
    context: &Context,
    attr: Attribute,
    ty: Type,
    is_of_op: bool,
) -> Option<Attribute> {
    if context.attr_type(attr) == Some(ty) || is_of_op && context.as_elements(attr).is_some() {
        return context
            .as_elements(attr)
            .and(attribute_argument(context, attr, ty));
    }
    integer(context, ty, number(context, attr)?)
}

/// Each value of a property that has only a few, with the number by which a function gives it.
pub(super) fn numbered_values(
    context: &Context,
    property: &PropertyDef,
) -> Option<Vec<(i64, Option<Attribute>)>> {
    let numbered = |value: Option<Attribute>| match value {
        Some(attr) => Some((number(context, attr)?, value)),
        None => matches!(property.constraint, AttrConstraint::Unit).then_some((0, None)),
    };
    Some(
        property
            .all_values(context)?
            .into_iter()
            .filter_map(numbered)
            .collect(),
    )
}

/// The value of a constant.
pub(super) fn concrete(context: &Context, attr: Attribute, layout: Layout) -> Concrete {
    let elements = context.as_elements(attr).expect("a number").iter().cycle();
    elements
        .take(layout.elements())
        .map(|bits| Some(bits.resize_signed(layout.element.width())))
        .collect()
}

/// The constant that has a value, if none of it is poison.
pub(super) fn constant(context: &Context, value: &Concrete, ty: Type) -> Option<Attribute> {
    let width = context.storage_width(context.element_type(ty))?;
    let lanes = value.lanes().iter();
    let elements = lanes.map(|lane| Some(lane.as_ref()?.resize_signed(width)));
    Some(context.elements_attr(ty, elements.collect::<Option<_>>()?))
}

/// The constant that a counterexample spells out.
pub(crate) fn parse_constant(
    context: &Context,
    text: &str,
    ty: Type,
    layout: Layout,
) -> Option<Attribute> {
    constant(context, &Concrete::parse(text, layout).ok()?, ty)
}

/// Whether every value of a type that is not poison can be written as a constant.
pub(super) fn has_constants(context: &Context, ty: Type) -> bool {
    let is_memory = matches!(context.type_kind(ty), TypeKind::MemRef { .. });
    let is_whole = !context.is_shaped(ty)
        || !is_memory
            && context
                .element_count(ty)
                .is_some_and(|count| count <= MAX_LANES as u64);
    is_whole && context.storage_width(context.element_type(ty)).is_some()
}

/// Some constant of a type that [has them](has_constants).
pub(super) fn zero(context: &Context, ty: Type) -> Attribute {
    let width = context
        .storage_width(context.element_type(ty))
        .expect("a type of numbers");
    context.splat_attr(ty, Bits::zero(width))
}
