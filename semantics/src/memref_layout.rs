//! What the layout in a memref type says about where its elements are.
//!
//! Most layouts are an offset and strides, however they are written. Any other map sends an index to
//! one in a row-major buffer that just holds all its results, as `--normalize-memrefs` makes it, so
//! that a function and its normalized form compute the same addresses.

use foldcheck_ir::{AffineExpr, AffineMap, AffineOp, AttrKind, Context, DYNAMIC, Type, TypeKind};

/// The offset and strides that a memref type fixes, with [`DYNAMIC`] for the others. Nothing if
/// it is unranked, or its layout is not strided.
pub fn strided_layout(context: &Context, ty: Type) -> Option<(i64, Vec<i64>)> {
    let TypeKind::MemRef {
        shape: Some(shape),
        layout,
        ..
    } = context.type_kind(ty)
    else {
        return None;
    };
    if let Some(layout) = layout {
        return match context.attr_kind(*layout) {
            AttrKind::Strided { strides, offset } => Some((*offset, strides.to_vec())),
            AttrKind::AffineMap(AffineMap { results, .. }) if results.len() == 1 => {
                let (mut offset, mut strides) = (0, vec![0; shape.len()]);
                add_terms(&results[0], 1, &mut offset, &mut strides)?;
                Some((offset, strides))
            }
            _ => None,
        };
    }
    let mut strides = vec![1i64; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = if_static(strides[dim], shape[dim], i64::checked_mul)?;
    }
    Some((0, strides))
}

/// `lhs op rhs`, which is dynamic if either is. Nothing if it overflows.
pub fn if_static(lhs: i64, rhs: i64, op: fn(i64, i64) -> Option<i64>) -> Option<i64> {
    if lhs == DYNAMIC || rhs == DYNAMIC {
        Some(DYNAMIC)
    } else {
        op(lhs, rhs)
    }
}

/// Adds `factor * expr` to an offset and strides, if it is linear in the dimensions.
fn add_terms(expr: &AffineExpr, factor: i64, offset: &mut i64, strides: &mut [i64]) -> Option<()> {
    let number = |expr: &AffineExpr| match *expr {
        AffineExpr::Constant(number) => Some(number),
        _ => expr.is_symbolic().then_some(DYNAMIC),
    };
    let scaled = |number| if_static(number, factor, i64::checked_mul);
    match expr {
        AffineExpr::Dim(dim) => {
            let stride = strides.get_mut(*dim as usize)?;
            *stride = if_static(*stride, factor, i64::checked_add)?;
        }
        AffineExpr::Binary(AffineOp::Add, lhs, rhs) => {
            add_terms(lhs, factor, offset, strides)?;
            add_terms(rhs, factor, offset, strides)?;
        }
        AffineExpr::Binary(AffineOp::Mul, lhs, rhs) => {
            let (number, other) = number(rhs)
                .map(|number| (number, lhs))
                .or(number(lhs).map(|number| (number, rhs)))?;
            add_terms(other, scaled(number)?, offset, strides)?;
        }
        _ => *offset = if_static(*offset, scaled(number(expr)?)?, i64::checked_add)?,
    }
    Some(())
}

/// For a memref whose layout is not strided: its map, and the type of the row-major buffer in which
/// it is kept. Nothing unless the sizes are static, and the results are known and not negative.
pub fn mapped_layout(context: &Context, ty: Type) -> Option<(&AffineMap, Type)> {
    let TypeKind::MemRef {
        shape: Some(shape),
        layout: Some(layout),
        element,
        memory_space,
    } = context.type_kind(ty)
    else {
        return None;
    };
    let map = context
        .as_affine_map(*layout)
        .filter(|_| strided_layout(context, ty).is_none())?;
    let extent = |result| {
        bounds(result, shape)
            .filter(|&(least, _)| least >= 0)?
            .1
            .checked_add(1)
    };
    let extents = map.results.iter().map(extent).collect::<Option<_>>()?;
    let (element, memory_space) = (*element, *memory_space);
    let kind = TypeKind::MemRef {
        shape: Some(extents),
        element,
        layout: None,
        memory_space,
    };
    shape
        .iter()
        .all(|&size| size > 0)
        .then(|| (map, context.intern_type(kind)))
}

/// The type of the buffer in which a value of type `ty` is kept. Unless that is a memref with a
/// [mapped layout](mapped_layout), it is `ty` itself.
pub fn stored_type(context: &Context, ty: Type) -> Type {
    mapped_layout(context, ty).map_or(ty, |(_, stored)| stored)
}

/// Bounds on an expression over the indices of `shape`, from below and above.
fn bounds(expr: &AffineExpr, shape: &[i64]) -> Option<(i64, i64)> {
    let (op, (least, most), (low, high)) = match expr {
        AffineExpr::Dim(dim) => return Some((0, shape.get(*dim as usize)?.checked_sub(1)?)),
        AffineExpr::Constant(number) => return Some((*number, *number)),
        AffineExpr::Symbol(_) => return None,
        AffineExpr::Binary(op, lhs, rhs) => (op, bounds(lhs, shape)?, bounds(rhs, shape)?),
    };
    match op {
        AffineOp::Add => Some((least.checked_add(low)?, most.checked_add(high)?)),
        _ if low != high => None,
        AffineOp::Mul => {
            let [first, second] = [least.checked_mul(low)?, most.checked_mul(low)?];
            Some((first.min(second), first.max(second)))
        }
        _ if low <= 0 => None,
        AffineOp::Mod => Some((0, low - 1)),
        AffineOp::FloorDiv => Some((least.div_euclid(low), most.div_euclid(low))),
        AffineOp::CeilDiv => Some((
            -least.checked_neg()?.div_euclid(low),
            -most.checked_neg()?.div_euclid(low),
        )),
    }
}

#[cfg(test)]
mod tests {
    use foldcheck_ir::{Registry, parse_type};

    use super::*;

    #[test]
    fn a_linear_map_is_strided() {
        let context = Context::new(Registry::new());
        let text = "memref<2x3xi8, affine_map<(i, j)[s] -> ((i + 1) * 4 + s * j)>>";
        let ty = parse_type(&context, text).unwrap();
        assert_eq!(strided_layout(&context, ty), Some((4, vec![4, DYNAMIC])));
    }

    #[test]
    fn another_map_is_kept_in_its_normalized_type() {
        let context = Context::new(Registry::new());
        for (shape, results, stored) in [
            (
                "14x70",
                "i floordiv 32, j floordiv 32, i mod 32, j mod 32",
                Some("1x3x32x32"),
            ),
            ("2x3", "j, i + 1", Some("3x3")),
            ("2x3", "j, i - 1", None),
            ("?x3", "j, i", None),
        ] {
            let ty = format!("memref<{shape}xi8, affine_map<(i, j) -> ({results})>>");
            let stored = stored.map_or(ty.clone(), |shape| format!("memref<{shape}xi8>"));
            let [ty, stored] = [ty, stored].map(|text| parse_type(&context, &text).unwrap());
            assert_eq!(stored_type(&context, ty), stored, "{results}");
        }
    }
}
