//! Constants: numbers, and dense, sparse and resource elements of any size.

use std::collections::BTreeMap;

use foldcheck_ir::{AttrKind, Attribute, Context};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Element, Extent, Flow, Lane, Step, Unsupported};

use super::result;

/// Up to so many entries, a sparse constant compares the index with each. With more it is expanded.
const MAX_COMPARED_ENTRIES: usize = 64;
/// The most elements that a sparse constant is expanded to.
const MAX_EXPANDED_ELEMENTS: u64 = 1 << 22;

/// The flow of an op whose one result is the number or the elements in `value`.
pub fn constant(step: &mut Step<'_>, value: Attribute) -> Result<Flow, Unsupported> {
    let (context, layout) = (step.context(), step.result_layout(0)?);
    let ty = step.result_type(0);
    if layout.element == Element::Opaque {
        return Ok(Flow::Event);
    }
    if let (Extent::Scalar, Some(number)) = (layout.extent, context.as_splat(value)) {
        return result(Lane::defined(
            step.constant(number.resize_signed(layout.element.width())),
        ));
    }
    match *context.attr_kind(value) {
        AttrKind::Sparse {
            indices, values, ..
        } => sparse(step, indices, values, layout.element),
        _ => result(step.from_constants(ty, elements(context, value, layout.element)?.into())?),
    }
}

/// The bits of each element of a dense or resource attribute. A splat has one.
pub(crate) fn elements(
    context: &Context,
    value: Attribute,
    element: Element,
) -> Result<Vec<Bits>, Unsupported> {
    let blob = context.resource_elements(value);
    let numbers = context
        .as_elements(value)
        .or(blob.as_deref())
        .ok_or_else(|| {
            Unsupported::new("a constant whose elements are not written out as numbers")
        })?;
    let parts = if let Element::Complex(_) = element {
        2
    } else {
        1
    };
    let bits = |number: &[Bits]| match number {
        [real, imaginary] => imaginary.concat(real),
        // An index attribute is 64 bits wide, whatever the width of `index`.
        _ => number[0].resize_signed(element.width()),
    };
    Ok(numbers.chunks(parts).map(bits).collect())
}

/// An element that is not listed is zero. Of two entries for one index, the first counts.
fn sparse(
    step: &mut Step<'_>,
    indices: Attribute,
    values: Attribute,
    element: Element,
) -> Result<Flow, Unsupported> {
    let (context, ty) = (step.context(), step.result_type(0));
    let malformed = || Unsupported::no_model("has a sparse constant that does not fit its type");
    let (shape, size) = context
        .shape(ty)
        .zip(context.element_count(ty))
        .ok_or_else(malformed)?;
    let count = context
        .attr_type(values)
        .and_then(|ty| context.element_count(ty))
        .ok_or_else(malformed)?;
    let (coordinates, values) = (
        context.as_elements(indices).ok_or_else(malformed)?,
        elements(context, values, element)?,
    );
    let (mut coordinates, mut entries) = (coordinates.iter().cycle(), BTreeMap::new());
    for value in values.iter().cycle().take(count as usize) {
        let coordinate = |&size: &i64| {
            coordinates
                .next()?
                .to_i64()
                .filter(|at| (0..size).contains(at))
        };
        let index: Option<Vec<i64>> = shape.iter().map(coordinate).collect();
        entries
            .entry(index.ok_or_else(malformed)?)
            .or_insert_with(|| value.clone());
    }
    let zero = Bits::zero(element.width());
    if entries.len() <= MAX_COMPARED_ENTRIES {
        let sizes = step.indices(shape);
        return result(step.tabulate(ty, &sizes, move |step, index| {
            let mut chosen = Lane::defined(step.constant(zero.clone()));
            for (at, value) in &entries {
                let at = step.indices(at);
                let (is_here, value) = (
                    step.are_equal(index, &at),
                    Lane::defined(step.constant(value.clone())),
                );
                chosen = step.either(is_here, |_| Ok(value), |_| Ok(chosen))?;
            }
            Ok(chosen)
        })?);
    }
    if size > MAX_EXPANDED_ELEMENTS {
        return Err(Unsupported::no_model(
            "has a sparse constant that is too large to expand",
        ));
    }
    let mut dense = vec![zero; size as usize];
    for (index, value) in entries {
        let position = index
            .iter()
            .zip(shape)
            .fold(0, |outer, (at, size)| outer * size + at);
        dense[position as usize] = value;
    }
    result(step.from_constants(ty, dense.into())?)
}
