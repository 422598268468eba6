//! Recipes that make tensors, and read or replace single elements.

use crate::writing::*;

/// A tensor that is no argument.
pub(crate) fn create(w: &Writer) -> Option<()> {
    let mut ty = match newest(w, Kind::Tensor) {
        Some(other) if w.chance(30) => other.ty,
        _ => shape(w, Kind::Tensor, w.one_of([1, 1, 1, 2, 2, 2, 3, 3, 0])),
    };
    // Unequal sizes tell the strides of a constant apart.
    for size in ty.sizes.iter_mut().skip(1).filter(|_| w.chance(50)) {
        size.value = w.between(1, size.value);
    }
    let (fixed, scalar) = (reshaped(&ty, &ty.shape()), || {
        operand(w, &ty.element_type())
    });
    match w.below(10) {
        0..=2 if element_count(&ty) <= 18 => {
            let elements = list((0..element_count(&ty)).map(|_| scalar()));
            link(
                w,
                &fixed,
                format!("tensor.from_elements {elements} : {fixed}"),
            )
        }
        3 if ty.is_static() => link(w, &ty, format!("tensor.splat {} : {ty}", scalar())),
        3 => link(
            w,
            &ty,
            format!(
                "tensor.splat {}[{}] : {ty}",
                scalar(),
                dynamic_sizes(w, &ty)
            ),
        ),
        4 | 5 => {
            let (sizes, body) = (dynamic_sizes(w, &ty), rule(w, &ty)?);
            link(w, &ty, format!("tensor.generate {sizes} {body} : {ty}"))
        }
        6 => link(
            w,
            &ty,
            format!("tensor.empty({}) : {ty}", dynamic_sizes(w, &ty)),
        ),
        _ => {
            constant(w, &fixed);
            Some(())
        }
    }
}

/// A region that gives an element of `ty` for each position.
pub(super) fn rule(w: &Writer, ty: &Ty) -> Option<String> {
    let position = |size: &Extent| w.fresh(&Ty::INDEX).within(0, size.value - 1);
    let positions = Vec::from_iter(ty.sizes.iter().map(position));
    let body = w.region(&positions, || {
        let other = w.find(|value| value.ty.kind == Kind::Tensor && value.ty.element == ty.element);
        let element = match (w.below(3), other) {
            (0, Some(other)) => element_of(w, &other),
            (0 | 1, _) if let Some(position) = w.pick(&positions) => from_index(w, position, ty),
            _ => operand(w, &ty.element_type()),
        };
        w.op(format!("tensor.yield {element} : {}", ty.element));
        Some(())
    })?;
    Some(format!(
        "{{\n^bb0({}):\n{body}}}",
        list(positions.iter().map(Var::declaration))
    ))
}

/// An index, as an element of `ty`.
pub(crate) fn from_index(w: &Writer, position: &Var, ty: &Ty) -> Var {
    let integer = Ty::scalar(if ty.is_float() { "i32" } else { ty.element });
    let number = w.value(
        &integer,
        format!("arith.index_cast {position} : index to {integer}"),
    );
    match ty.is_float() {
        true => w.value(
            &ty.element_type(),
            format!("arith.sitofp {number} : i32 to {}", ty.element),
        ),
        false => number,
    }
}

pub(crate) fn extract(w: &Writer) -> Option<()> {
    element_of(w, &newest(w, Kind::Tensor)?);
    Some(())
}

/// Replaces an element, and sometimes reads it back from the old tensor or the new.
pub(crate) fn insert(w: &Writer) -> Option<()> {
    let old = current(w, Kind::Tensor, 0..=4)?;
    let (ty, element) = (&old.ty, operand(w, &old.ty.element_type()));
    let position = indices(w, ty);
    let new = w.value(
        ty,
        format!("tensor.insert {element} into {old}[{position}] : {ty}"),
    );
    if w.chance(25) {
        let source = w.one_of([&old, &new]);
        w.value(
            &element.ty,
            format!("tensor.extract {source}[{position}] : {ty}"),
        );
    }
    Some(())
}

pub(crate) fn dim(w: &Writer) -> Option<()> {
    let source = newest(w, Kind::Tensor).filter(|source| !source.ty.is_static())?;
    size_of(w, &source, w.below(source.ty.rank()));
    Some(())
}
