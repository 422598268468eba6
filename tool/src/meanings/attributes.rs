//! Accounts for every attribute of an op: as an argument of its function, as a pattern that it
//! matches, or as one that the function ignores. Any other might change its meaning unseen.

use std::sync::Arc;

use foldcheck_ir::{
    AttrKind, Attribute, Context, Module, Op, Signedness, Type, TypeKind, parse_attribute,
};
use foldcheck_numbers::Bits;

use super::header::{Header, Parameter};
use super::variables::{self, Bindings};
use super::{SEGMENT_SIZES, pattern};

/// The value for each of `parameters`, in the type that the attribute has. A problem is worded to
/// follow the name of the function.
pub(super) fn bind(
    module: &Module,
    op: Op,
    header: &Header,
    parameters: &[Parameter],
    bindings: &mut Bindings,
) -> Result<Vec<Attribute>, String> {
    let (context, all) = (module.context(), module.all_attributes(op));
    if let Some([(name, _), _]) = all.array_windows().find(|[one, next]| one.0 == next.0) {
        return Err(format!(
            "cannot tell the attribute `{name}` from the property"
        ));
    }
    for (name, value) in module.own_attributes(op) {
        let is_accounted_for = SEGMENT_SIZES.contains(&name)
            || parameters.iter().any(|parameter| parameter.name == name)
            || header.matches.iter().any(|(matched, _)| matched == name)
            || header.ignores.iter().any(|ignored| ignored == name)
            || matches!(context.attr_kind(value), AttrKind::Enum { def, value: 0 } if def.separator.is_some());
        if !is_accounted_for {
            return Err(format!(
                "has no argument `%{name}` for the attribute `{name}`, and neither `matches` nor `ignores` it"
            ));
        }
    }
    let value_of = |name: &str| {
        all.iter()
            .find(|(own, _)| *own == name)
            .map(|entry| entry.1)
    };
    let parsed = |text: &str, bindings: &Bindings| {
        parse_attribute(context, &variables::substitute(context, text, bindings))
    };
    for (name, wanted) in &header.matches {
        let fits = value_of(name).is_some_and(|value| {
            let mut text = context.display_attr(value).to_string();
            // An empty `array<i64>` is printed with no colon, and must fit `array<i64: #list...>`.
            if text.starts_with("array<") && !text.contains(':') {
                text.insert(text.len() - 1, ':');
            }
            parsed(wanted, bindings).is_ok_and(|wanted| wanted == value)
                || pattern::bind(wanted, &text, bindings)
        });
        if !fits {
            return Err(format!("serves only `{name} = {wanted}`"));
        }
    }
    let argument = |parameter: &Parameter| {
        let name = &parameter.name;
        let value = match (value_of(name), &parameter.default) {
            (Some(value), _) => value,
            (None, Some(default)) => parsed(default, bindings)
                .map_err(|error| format!("has a bad default for `%{name}`: {}", error.message()))?,
            (None, None) => {
                return Err(format!("takes `%{name}`, and the op has no such attribute"));
            }
        };
        let Some(cases) = &parameter.cases else {
            return numbers(context, value).ok_or_else(|| {
                format!(
                    "needs `foldcheck.cases` for `%{name}`, since the attribute holds no numbers"
                )
            });
        };
        let text = context.display_attr(value).to_string();
        let word = keyword(&text);
        let is_case = |case| case == value || word.is_some() && context.as_str(case) == word;
        match cases
            .iter()
            .position(|case| parsed(case, bindings).is_ok_and(is_case))
        {
            Some(position) => Ok(context.i64_attr(Type::I64, position as i64)),
            None => Err(format!("does not have {text} among the cases of `%{name}`")),
        }
    };
    parameters.iter().map(argument).collect()
}

/// The `EQ` in `#toy.order<EQ>` or `#toy<order EQ>`.
fn keyword(text: &str) -> Option<&str> {
    let (head, body) = text.strip_prefix('#')?.strip_suffix('>')?.split_once('<')?;
    match head.contains('.') {
        true => Some(body.trim()),
        false => Some(body.trim().split_once(' ')?.1.trim()),
    }
}

/// The attribute as a number, or as the dense elements of a shaped type.
fn numbers(context: &Arc<Context>, value: Attribute) -> Option<Attribute> {
    let list = |element, values: Vec<_>| {
        context.dense_attr(context.tensor_type(&[values.len() as i64], element), values)
    };
    match context.attr_kind(value) {
        AttrKind::Unit => Some(Attribute::TRUE),
        AttrKind::Integer { .. } | AttrKind::Float { .. } | AttrKind::Dense { .. } => Some(value),
        AttrKind::DenseResource { ty, .. } => {
            Some(context.dense_attr(*ty, context.resource_elements(value)?))
        }
        AttrKind::DenseArray { element, values } => Some(list(*element, values.to_vec())),
        AttrKind::Array(items) => {
            let element = items
                .first()
                .map_or(Some(Type::I64), |&first| context.attr_type(first))?;
            context.storage_width(element)?;
            let number = |&item| {
                context
                    .as_splat(item)
                    .filter(|_| context.attr_type(item) == Some(element))
            };
            Some(list(
                element,
                items
                    .iter()
                    .map(|item| number(item).cloned())
                    .collect::<Option<_>>()?,
            ))
        }
        _ => None,
    }
}

/// As [`attribute_argument`], for a number or for each of some dense elements. Each is converted
/// to the type `written`, and then keeps its bits as an `element`, which represents that type.
pub(super) fn with_element_type(
    context: &Context,
    value: Attribute,
    written: Type,
    element: Type,
) -> Option<Attribute> {
    let ty = context.attr_type(value)?;
    let own = context.element_type(ty);
    if own == written && own == element {
        return Some(value);
    }
    context
        .storage_width(own)
        .and(context.storage_width(element))?;
    let converted = |bits: &Bits| {
        let number = attribute_argument(context, context.splat_attr(own, bits.clone()), written)?;
        context.as_splat(number).cloned()
    };
    let AttrKind::Dense { values, .. } = context.attr_kind(value) else {
        return Some(context.splat_attr(element, converted(context.as_splat(value)?)?));
    };
    let values = values.iter().map(converted).collect::<Option<Vec<_>>>()?;
    Some(context.dense_attr(context.with_element_type(ty, element), values))
}

/// The same number as an attribute of type `ty`, if that can hold it. So one function serves an
/// op whose attribute is `i64` at every width.
///
/// A signless integer is read as signed, as MLIR prints it. So `i8` does not hold `200 : ui8`, nor
/// does `ui8` hold -56, and no two numbers become one argument.
pub fn attribute_argument(context: &Context, value: Attribute, ty: Type) -> Option<Attribute> {
    let is_unsigned = |ty| {
        matches!(
            context.type_kind(ty),
            TypeKind::Integer {
                signedness: Signedness::Unsigned,
                ..
            }
        )
    };
    match context.attr_kind(value) {
        _ if context.attr_type(value) == Some(ty) => Some(value),
        AttrKind::Integer { ty: from, value } if context.float_format(ty).is_none() => {
            let width = context.storage_width(ty)?;
            let resize = |bits: &Bits, ty, width| match is_unsigned(ty) {
                true => bits.resize_unsigned(width),
                false => bits.resize_signed(width),
            };
            let (resized, wide) = (resize(value, *from, width), width.max(value.width()) + 1);
            // An `i1` may be 1 or -1.
            let is_exact = (value.width() > 1 || is_unsigned(*from))
                && resize(&resized, ty, wide) == resize(value, *from, wide);
            is_exact.then(|| context.int_attr(ty, resized))
        }
        AttrKind::Float { ty: from, bits } => {
            let (from, to) = (context.float_format(*from)?, context.float_format(ty)?);
            let converted = from.convert(bits, to, Default::default()).if_exact()?;
            // A conversion counts as exact even if it changes a NaN.
            let is_exact = to.convert(&converted, from, Default::default()).bits == *bits;
            is_exact.then(|| context.float_attr(ty, converted))
        }
        _ => None,
    }
}
