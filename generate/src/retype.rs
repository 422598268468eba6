//! Changes types throughout a program, constants included.

use foldcheck_ir::{AttrKind, Attribute, Context, DYNAMIC, Module, Op, Trait, Type};
use foldcheck_numbers::{Bits, Rounding};

/// How many times as many elements a constant may get.
const MAX_GROWTH: u64 = 16;

/// What an integer constant keeps when its width changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constants {
    /// Its low bits, or its signed value.
    Value,
    /// Its high bits, unless it is small: a number near a limit stays near that limit.
    Magnitude,
    /// Its value, unless it is the smallest or largest signed number, which it stays.
    ValueOrLimit,
}

/// Replaces the element type `from` by `to`, which is of the same class.
pub fn element_type(context: &Context, from: Type, to: Type) -> impl Fn(Type) -> Type {
    move |ty| match context.element_type(ty) == from {
        true => context.with_element_type(ty, to),
        false => ty,
    }
}

/// Maps the type of each value, constant and signature in `root`. The result may be invalid, as
/// when a cast no longer changes the width.
pub fn map_types(module: &mut Module, root: Op, constants: Constants, map: impl Fn(Type) -> Type) {
    let context = module.context().clone();
    for value in module.walk_values(root).collect::<Vec<_>>() {
        module.set_value_type(value, map(module.value_type(value)));
    }
    let signature = |attr| {
        let (inputs, results) = context.signature(context.as_type(attr)?)?;
        let [inputs, results] =
            [inputs, results].map(|types| Vec::from_iter(types.iter().map(|&ty| map(ty))));
        Some(context.type_attr(context.function_type(&inputs, &results)))
    };
    let constant = |attr| {
        let old = context.attr_type(attr).filter(|&ty| map(ty) != ty)?;
        convert(&context, attr, map(old), constants)
    };
    for op in module.walk(root).collect::<Vec<_>>() {
        let is_constant = module.has_trait(op, Trait::ConstantLike);
        for entry in module.attrs(op).to_vec() {
            let constant = is_constant.then_some(entry.value).and_then(constant);
            if let Some(new) = constant.or_else(|| signature(entry.value)) {
                module.set_attr(op, context.ident_str(entry.name), new);
            }
        }
    }
}

fn convert(
    context: &Context,
    attr: Attribute,
    to: Type,
    constants: Constants,
) -> Option<Attribute> {
    let source = context.element_type(context.attr_type(attr)?);
    let target = context.element_type(to);
    let width = context.storage_width(target)?;
    if context.is_shaped(to) && context.shape(to)?.contains(&DYNAMIC) {
        return None;
    }
    let convert = |bits: &Bits| match context
        .float_format(source)
        .zip(context.float_format(target))
    {
        _ if source == target => bits.clone(),
        Some((from, to)) => from.convert(bits, to, Rounding::NearestEven).bits,
        None => resize(bits, width, constants),
    };
    let values = context.as_elements(attr)?;
    match context.attr_kind(attr) {
        AttrKind::Dense { .. } if context.is_shaped(to) && values.len() > 1 => {
            // Under another shape, the elements are cut short or repeated.
            let count = context.element_count(to)?;
            (count <= MAX_GROWTH * values.len() as u64).then_some(())?;
            let elements = values.iter().cycle().take(count as usize);
            Some(context.dense_attr(to, elements.map(convert).collect::<Vec<_>>()))
        }
        _ => Some(context.splat_attr(to, convert(values.first()?))),
    }
}

fn resize(bits: &Bits, width: u32, constants: Constants) -> Bits {
    let is_small = bits.to_i64().is_some_and(|value| value.unsigned_abs() <= 8);
    match (constants, bits.width()) {
        (Constants::ValueOrLimit, 2..) if bits.is_signed_min() => Bits::signed_min(width),
        (Constants::ValueOrLimit, 3..) if bits.not().is_signed_min() => Bits::signed_max(width),
        (Constants::Magnitude, old) if !is_small => match width.checked_sub(old) {
            None | Some(0) => bits.extract(old - width, width),
            // The lowest bit is repeated, so that the largest number stays the largest.
            Some(extra) => bits.concat(&bits.extract(0, 1).resize_signed(extra)),
        },
        _ => bits.resize_signed(width),
    }
}
