//! The edits that make tensors, vectors and buffers smaller, with the bounds that go with them.

use foldcheck_ir::{AffineExpr, AttrKind, Attribute, Context, DYNAMIC, Type, TypeKind};
use foldcheck_numbers::Bits;

use super::edit::drop_operand;
use super::maps::substitute_in;
use crate::specimen::Specimen;

/// Which numbers change along with a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    /// Equal sizes in types.
    Types,
    /// Also equal bounds, offsets and constants.
    Equal,
    /// Also those that seem to be made from it, as `n - 1`, `n + 1` and `2 * n` are from `n`.
    Derived,
}

/// `ty` after `change` has had its sizes, and its strides and offset if it states them.
fn reshape(
    context: &Context,
    ty: Type,
    change: &dyn Fn(&mut Vec<i64>),
    offset: &dyn Fn(i64) -> i64,
) -> Type {
    let changed = |numbers: &[i64]| {
        let mut numbers = numbers.to_vec();
        change(&mut numbers);
        Box::<[i64]>::from(numbers)
    };
    let mut kind = context.type_kind(ty).clone();
    match &mut kind {
        TypeKind::Vector {
            shape, scalable, ..
        } => {
            *shape = changed(shape);
            if shape.len() != scalable.len() {
                *scalable = vec![false; shape.len()].into();
            }
        }
        TypeKind::Tensor {
            shape: Some(shape), ..
        } => *shape = changed(shape),
        TypeKind::MemRef {
            shape: Some(shape),
            layout,
            ..
        } => {
            let rank = shape.len();
            *shape = changed(shape);
            match layout.map(|layout| context.attr_kind(layout)) {
                Some(AttrKind::Strided {
                    strides,
                    offset: old,
                }) => {
                    let (strides, offset) = (changed(strides), offset(*old));
                    *layout = Some(context.intern_attr(AttrKind::Strided { strides, offset }));
                }
                Some(_) if rank != shape.len() => *layout = None,
                _ => {}
            }
        }
        _ => return ty,
    }
    context.intern_type(kind)
}

pub fn without_dimensions(context: &Context, ty: Type, is_dropped: &dyn Fn(usize) -> bool) -> Type {
    let drop_some = |numbers: &mut Vec<i64>| {
        let mut dims = 0..;
        numbers.retain(|_| !dims.next().is_some_and(is_dropped));
    };
    reshape(context, ty, &drop_some, &|offset| offset)
}

/// `ty` with another size in one dimension, and the same strides if it states them.
pub fn with_size(context: &Context, ty: Type, dim: usize, size: i64) -> Type {
    let mut kind = context.type_kind(ty).clone();
    if let TypeKind::Vector { shape, .. }
    | TypeKind::Tensor {
        shape: Some(shape), ..
    }
    | TypeKind::MemRef {
        shape: Some(shape), ..
    } = &mut kind
    {
        shape[dim] = size;
    }
    context.intern_type(kind)
}

/// `ty` without a layout, a memory space, an encoding or scalable dimensions.
pub fn plain(context: &Context, ty: Type) -> Type {
    let mut kind = context.type_kind(ty).clone();
    match &mut kind {
        TypeKind::Vector { scalable, .. } => scalable.fill(false),
        TypeKind::Tensor { encoding, .. } => *encoding = None,
        TypeKind::MemRef {
            layout,
            memory_space,
            ..
        } => (*layout, *memory_space) = (None, None),
        _ => {}
    }
    context.intern_type(kind)
}

pub fn resize(s: &mut Specimen, from: i64, to: i64, along: Along) {
    let context = s.context().clone();
    let number = |old: i64| match along {
        _ if old == from => to,
        // Its digits in base `from` are read in base `to`. A 1 is seldom derived from a size.
        Along::Derived if old != DYNAMIC && old.abs() > 1 => {
            old.signum() * (old.abs() / from * to + (old.abs() % from).min(to - 1))
        }
        _ => old,
    };
    let each = |numbers: &mut Vec<i64>| {
        numbers
            .iter_mut()
            .for_each(|one| *one = number(*one).max(if *one > 0 { 1 } else { DYNAMIC }))
    };
    let elsewhere = |old| {
        if along == Along::Types {
            old
        } else {
            number(old)
        }
    };
    remap(s, &|ty| reshape(&context, ty, &each, &number), &elsewhere);
}

pub fn replace_type(s: &mut Specimen, from: Type, to: Type) {
    remap(s, &|ty| if ty == from { to } else { ty }, &|number| number);
}

/// Takes a dimension out of every value of type `from`, and its subscript out of each access to one.
pub fn drop_dimension(s: &mut Specimen, from: Type, dim: usize) -> Option<()> {
    let context = s.context().clone();
    let rank = context.shape(from)?.len();
    for op in s.ops() {
        let types = s.module.operand_types(op);
        let Some(position) = types.iter().position(|&ty| ty == from) else {
            continue;
        };
        let subscripts = s.module.attrs(op).iter().find_map(|entry| {
            let map = context.as_affine_map(entry.value)?;
            (map.results.len() == rank).then(|| (entry.name, map.clone()))
        });
        if let Some((name, mut map)) = subscripts {
            map.results.remove(dim);
            let map = context.intern_attr(AttrKind::AffineMap(map));
            s.module.set_attr(op, context.ident_str(name), map);
        } else if types[position + 1..] == *vec![Type::INDEX; rank] {
            drop_operand(s, op, position + 1 + dim)?;
        }
    }
    replace_type(
        s,
        from,
        without_dimensions(&context, from, &|one| one == dim),
    );
    Some(())
}

/// Whether an attribute with this name numbers dimensions, so that its numbers are no sizes.
pub fn names_dimensions(name: &str) -> bool {
    name.contains("perm") || name.contains("dim")
}

/// Maps every type, in values and attributes, and every number that may be a size or an index.
fn remap(s: &mut Specimen, ty: &dyn Fn(Type) -> Type, number: &dyn Fn(i64) -> i64) {
    let (context, root) = (s.context().clone(), s.module.root());
    for value in Vec::from_iter(s.module.walk_values(root)) {
        s.module
            .set_value_type(value, ty(s.module.value_type(value)));
    }
    for op in Vec::from_iter(s.module.walk(root)) {
        for entry in s.module.attrs(op).to_vec() {
            let name = context.ident_str(entry.name);
            let new = remap_attribute(&context, entry.value, ty, number);
            if let Some(new) = new.filter(|&new| new != entry.value && !names_dimensions(name)) {
                s.module.set_attr(op, name, new);
            }
        }
    }
}

fn remap_attribute(
    context: &Context,
    attr: Attribute,
    map: &dyn Fn(Type) -> Type,
    number: &dyn Fn(i64) -> i64,
) -> Option<Attribute> {
    Some(match context.attr_kind(attr) {
        &AttrKind::Type(ty) => context.type_attr(match context.signature(ty) {
            Some((inputs, results)) => {
                let each = |types: &[Type]| Vec::from_iter(types.iter().map(|&ty| map(ty)));
                context.function_type(&each(inputs), &each(results))
            }
            None => map(ty),
        }),
        AttrKind::Dense { ty, values } if map(*ty) != *ty => {
            let (old, new) = (
                context.element_count(*ty)?,
                context.element_count(map(*ty))?,
            );
            // A splat keeps its one element.
            let kept = match values.len() as u64 {
                length if length >= old => (length.checked_div(old)? * new) as usize,
                _ => values.len(),
            };
            context.dense_attr(map(*ty), Vec::<Bits>::from(values.get(..kept)?))
        }
        AttrKind::Integer {
            ty: Type::INDEX,
            value,
        } => context.i64_attr(Type::INDEX, number(value.to_i64()?)),
        AttrKind::DenseArray {
            element: Type::I64, ..
        } => {
            let numbers = context.as_int_array(attr)?.into_iter().map(number);
            context.int_array_attr(Type::I64, &Vec::from_iter(numbers))
        }
        kind @ (AttrKind::AffineMap(_) | AttrKind::IntegerSet(_)) => {
            context.intern_attr(substitute_in(kind, &|leaf| match *leaf {
                AffineExpr::Constant(old) => AffineExpr::Constant(number(old)),
                _ => leaf.clone(),
            }))
        }
        _ => return None,
    })
}
