//! How lowerings represent a value of one type by values of others.
//!
//! This is the meaning of the casts that a partial conversion leaves behind, and of the boundary of
//! a function whose signature was converted. The encoding follows from the types alone.

use foldcheck_ir::{Context, DYNAMIC, Signedness, Type, TypeKind};

use crate::term::Term;
use crate::{
    Datum, Element, Extent, Lane, Layout, Pointer, Step, Unsupported, View, stored_type,
    strided_layout,
};

/// A way to represent a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The same elements in the same order: `index` as an integer, an n-D vector as arrays.
    Elements,
    /// Each element as two, the low one first: a complex number, or an emulated wide integer.
    Halves,
    /// A memref as its allocated and aligned pointers, offset, sizes and strides.
    Descriptor,
    /// A memref whose type fixes all the rest, as its aligned pointer.
    BarePointer,
    /// A memref as another on the same bytes: with its layout normalised, or its integers split.
    SameBytes,
}

/// A value that encodes another. A field of a struct has a layout, but no type at hand.
#[derive(Clone, Copy, Debug)]
pub struct Carrier {
    pub ty: Option<Type>,
    pub layout: Layout,
}

impl Carrier {
    /// The fields of a struct or an array.
    pub fn fields(self) -> Option<Vec<Carrier>> {
        let Extent::Fields(fields) = self.layout.extent else {
            return None;
        };
        Some(
            fields
                .iter()
                .map(|&layout| Carrier { ty: None, layout })
                .collect(),
        )
    }

    fn add_leaves(self, leaves: &mut Vec<Layout>) {
        match self.fields() {
            Some(fields) => fields.iter().for_each(|field| field.add_leaves(leaves)),
            None => leaves.push(self.layout),
        }
    }
}

impl Encoding {
    /// How `carriers` represent a value of type `ty` with this `layout`, if they do.
    pub fn of(
        context: &Context,
        (ty, layout): (Type, Layout),
        carriers: &[Carrier],
        index_width: u32,
    ) -> Option<Encoding> {
        let mut leaves = Vec::new();
        carriers.iter().for_each(|one| one.add_leaves(&mut leaves));
        if let Extent::Buffer(_) = layout.extent {
            return Encoding::of_memref(context, ty, carriers, &leaves, index_width);
        }
        let &[carrier] = carriers else { return None };
        let is_aggregate = matches!(carrier.layout.extent, Extent::Fields(_));
        let shape = |ty| context.shape(ty).unwrap_or_default();
        let element = context.element_type(ty);
        let keeps_elements = match (context.type_kind(ty), carrier.ty) {
            (TypeKind::Complex(part), _) => {
                let part = Element::Float(context.float_format(*part)?);
                let is_part = |leaf: &Layout| (leaf.element, leaf.extent) == (part, Extent::Scalar);
                let is_pair = leaves.len() == 2 && leaves.iter().all(is_part);
                return is_pair.then_some(Encoding::Halves);
            }
            (TypeKind::Tensor { .. }, _) => false,
            (TypeKind::Vector { shape, .. }, _) if is_aggregate => {
                let row = Extent::Fixed(*shape.last()? as usize);
                layout.is_exact()
                    && leaves.iter().all(|leaf| leaf.extent == row)
                    && layout.lanes().eq(carrier.layout.lanes())
            }
            (_, None) => layout == carrier.layout,
            (_, Some(low)) if is_split(context, ty, low) => {
                return (layout.is_exact() && carrier.layout.is_exact())
                    .then_some(Encoding::Halves);
            }
            (kind, Some(low)) => {
                let is_vector = |ty| matches!(context.type_kind(ty), TypeKind::Vector { .. });
                let was_0d = matches!(kind, TypeKind::Vector { shape, .. } if shape.is_empty());
                layout == carrier.layout
                    && is_vector(ty) == is_vector(low)
                    && (shape(ty) == shape(low) || was_0d)
                    && lowers_to(context, element, context.element_type(low))
            }
        };
        keeps_elements.then_some(Encoding::Elements)
    }

    fn of_memref(
        context: &Context,
        ty: Type,
        carriers: &[Carrier],
        leaves: &[Layout],
        index_width: u32,
    ) -> Option<Encoding> {
        let shape = context.shape(ty)?;
        let is_pointer = |leaf: &Layout| matches!(leaf.extent, Extent::Pointer(_));
        let is_index = |leaf: &Layout| {
            (leaf.element, leaf.extent) == (Element::Integer(index_width), Extent::Scalar)
        };
        match (carriers, leaves) {
            ([Carrier { ty: Some(low), .. }], [leaf])
                if matches!(leaf.extent, Extent::Buffer(_)) =>
            {
                has_same_bytes(context, ty, *low).then_some(Encoding::SameBytes)
            }
            _ if !is_dense_in_llvm(context, context.element_type(ty)) => None,
            ([carrier], _) if is_pointer(&carrier.layout) => {
                let (offset, strides) = strided_layout(context, ty)?;
                let mut numbers = shape.iter().chain(&strides).chain([&offset]);
                numbers
                    .all(|&number| number != DYNAMIC)
                    .then_some(Encoding::BarePointer)
            }
            (_, [allocated, aligned, rest @ ..]) => (is_pointer(allocated)
                && is_pointer(aligned)
                && rest.len() == 1 + 2 * shape.len()
                && rest.iter().all(is_index)
                && strided_layout(context, ty).is_some())
            .then_some(Encoding::Descriptor),
            _ => None,
        }
    }
}

/// Whether LLVM puts the cells of an element where we do. It pads each row of a vector to a power of
/// two, and packs elements that do not fill their bytes.
fn is_dense_in_llvm(context: &Context, element: Type) -> bool {
    let TypeKind::Vector { shape, element, .. } = context.type_kind(element) else {
        return true;
    };
    let fills_bytes = context
        .storage_width(*element)
        .is_some_and(|width| width >= 8 && width.is_power_of_two());
    fills_bytes
        && shape
            .last()
            .is_none_or(|&row| (row as u64).is_power_of_two())
}

/// Whether a scalar type becomes `low` when nothing but its name changes.
fn lowers_to(context: &Context, ty: Type, low: Type) -> bool {
    let is_signless = matches!(
        context.type_kind(low),
        TypeKind::Integer {
            signedness: Signedness::Signless,
            ..
        }
    );
    ty == low
        || is_signless
            && matches!(
                context.type_kind(ty),
                TypeKind::Index | TypeKind::Integer { .. }
            )
}

/// Whether `low` has two integers of half the width for each of `ty`, in a last dimension.
fn is_split(context: &Context, ty: Type, low: Type) -> bool {
    let width = |ty| context.int_width(context.element_type(ty));
    let TypeKind::Vector { shape, .. } = context.type_kind(low) else {
        return false;
    };
    width(low).is_some_and(|half| half > 0 && width(ty) == Some(2 * half))
        && shape.split_last() == Some((&2, context.shape(ty).unwrap_or_default()))
}

/// Whether the memref type `low` is `ty` with its elements split, or with its layout applied to its
/// indices, as `--normalize-memrefs` does.
fn has_same_bytes(context: &Context, ty: Type, low: Type) -> bool {
    let parts = |ty| match context.type_kind(ty) {
        TypeKind::MemRef {
            shape: Some(shape),
            element,
            layout,
            memory_space,
        } => Some((shape, *element, *layout, *memory_space)),
        _ => None,
    };
    let (
        Some((shape, element, layout, space)),
        Some((low_shape, low_element, low_layout, low_space)),
    ) = (parts(ty), parts(low))
    else {
        return false;
    };
    if space != low_space || element != low_element {
        return (shape, layout, space) == (low_shape, low_layout, low_space)
            && is_split(context, element, low_element);
    }
    let Some((offset, strides)) = strided_layout(context, ty) else {
        return ty != low && stored_type(context, ty) == low;
    };
    let has_room = || {
        let spans = (shape.iter().zip(&strides))
            .map(|(&size, &stride)| (size - 1).saturating_mul(stride).max(0));
        shape.contains(&0) || spans.fold(offset, i64::saturating_add) < low_shape[0]
    };
    !strides.contains(&DYNAMIC)
        && offset != DYNAMIC
        && (layout.is_some(), low_layout, low_shape.len()) == (true, None, 1)
        && shape != low_shape
        && !shape.contains(&DYNAMIC)
        && !low_shape.contains(&DYNAMIC)
        && has_room()
}

impl Step<'_> {
    /// The carriers that are values of these types.
    pub fn carriers(&self, types: &[Type]) -> Result<Vec<Carrier>, Unsupported> {
        let carrier = |&ty| {
            Ok(Carrier {
                ty: Some(ty),
                layout: self.layout(ty)?,
            })
        };
        types.iter().map(carrier).collect()
    }

    /// How `carriers` represent a value of type `ty`, if they do.
    pub fn encoding(&self, ty: Type, carriers: &[Carrier]) -> Option<Encoding> {
        let layout = self.layout(ty).ok()?;
        if let &[Carrier { ty: Some(low), .. }] = carriers
            && !matches!(layout.extent, Extent::Buffer(_))
            && self.is_carried_by(ty, low)
        {
            return Some(Encoding::Elements);
        }
        Encoding::of(self.context(), (ty, layout), carriers, self.index_width())
    }

    /// The lanes of `carriers`, one after another, that represent `value`.
    pub fn encode(
        &mut self,
        value: &Datum,
        ty: Type,
        carriers: &[Carrier],
    ) -> Result<Vec<Lane>, Unsupported> {
        let poison = value
            .lanes()
            .first()
            .map_or(Term::FALSE, |lane| lane.poison);
        let terms: Vec<Term> = match self.known_encoding(ty, carriers)? {
            Encoding::Elements => return Ok(value.lanes().into()),
            Encoding::Halves => {
                let mut halves = Vec::new();
                for lane in value.lanes() {
                    let half = self.width(lane.bits) / 2;
                    let part = |low| Lane {
                        bits: self.extract(lane.bits, low, half),
                        ..*lane
                    };
                    halves.extend([0, half].map(part));
                }
                return Ok(halves);
            }
            Encoding::SameBytes => {
                let low = carriers[0].ty.expect("a memref has a type");
                return Ok(self.same_bytes(value, ty, low)?.lanes().into());
            }
            Encoding::BarePointer => {
                self.pass_as_bare_pointer(Pointer::of(value));
                return Ok(value.lanes()[..2].into());
            }
            Encoding::Descriptor => {
                let View {
                    base,
                    offset,
                    sizes,
                    strides,
                    ..
                } = self.unchecked_view(value, ty)?;
                let allocated = self.allocated_pointer(base);
                let pointers = [
                    allocated.block,
                    allocated.offset,
                    base.block,
                    base.offset,
                    offset,
                ];
                pointers.into_iter().chain(sizes).chain(strides).collect()
            }
        };
        Ok(terms
            .into_iter()
            .map(|bits| Lane { bits, poison })
            .collect())
    }

    /// The value of type `ty` that the `lanes` of `carriers` represent. A descriptor that
    /// contradicts the type represents poison.
    pub fn decode(
        &mut self,
        lanes: &[Lane],
        ty: Type,
        carriers: &[Carrier],
    ) -> Result<Datum, Unsupported> {
        let as_datum = |lanes: &[Lane]| Datum::from_iter(lanes.iter().copied());
        match self.known_encoding(ty, carriers)? {
            Encoding::Elements => Ok(as_datum(lanes)),
            Encoding::Halves => {
                let whole = |halves: &[Lane]| {
                    Lane::defined(self.concat(halves[1].bits, halves[0].bits))
                        .tainted_by(self, halves)
                };
                Ok(lanes.chunks(2).map(whole).collect())
            }
            Encoding::SameBytes => {
                let low = carriers[0].ty.expect("a memref has a type");
                self.same_bytes(&as_datum(lanes), low, ty)
            }
            Encoding::BarePointer => self.fixed_view(&as_datum(lanes), ty),
            Encoding::Descriptor => {
                let (allocated, fields) = lanes.split_at(2);
                let view = self.unchecked_view(&as_datum(fields), ty)?;
                let memref = view.to_datum(self, ty)?;
                let mut faults: Vec<Term> = fields.iter().map(|lane| lane.poison).collect();
                for (field, fixed) in fields.iter().zip(memref.lanes()).skip(2) {
                    let agrees = self.equal(field.bits, fixed.bits);
                    faults.push(self.negation(agrees));
                }
                self.reinterpret(view.base);
                let poison = self.any(faults);
                let is_defined = self.negation(poison);
                self.guarded_by(is_defined, |step| {
                    step.require_allocated(allocated, view.base)
                });
                Ok(memref
                    .lanes()
                    .iter()
                    .map(|lane| Lane { poison, ..*lane })
                    .collect())
            }
        }
    }

    fn known_encoding(&self, ty: Type, carriers: &[Carrier]) -> Result<Encoding, Unsupported> {
        self.encoding(ty, carriers).ok_or_else(|| {
            Unsupported::new(format!(
                "a conversion of {}",
                self.context().display_type(ty)
            ))
        })
    }

    /// The memref of type `to` on the bytes of `value`.
    fn same_bytes(&mut self, value: &Datum, from: Type, to: Type) -> Result<Datum, Unsupported> {
        let context = self.context();
        if stored_type(context, from) == stored_type(context, to) {
            return Ok(value.clone());
        }
        if context.element_type(from) == context.element_type(to) {
            return self.fixed_view(value, to);
        }
        self.reinterpret(Pointer::of(value));
        Ok(value.clone())
    }

    /// The memref of a static type `ty` whose base is the pointer that `start` begins with.
    fn fixed_view(&mut self, start: &Datum, ty: Type) -> Result<Datum, Unsupported> {
        let sizes = self.static_sizes(ty)?;
        let (offset, strides) = strided_layout(self.context(), ty).expect("the type is strided");
        let (offset, strides) = (self.index(offset), self.indices(&strides));
        let (base, poison) = (Pointer::of(start), start.lanes()[0].poison);
        self.reinterpret(base);
        let terms = [base.block, base.offset, offset]
            .into_iter()
            .chain(sizes)
            .chain(strides);
        Ok(terms.map(|bits| Lane { bits, poison }).collect())
    }
}

/// Deals `lanes` out to `carriers`, in order.
pub fn split_among(mut lanes: &[Lane], carriers: &[Carrier]) -> Vec<Datum> {
    let mut take = |carrier: &Carrier| {
        let own = lanes.split_off(..carrier.layout.lanes().count());
        own.expect("there is a lane for each")
            .iter()
            .copied()
            .collect()
    };
    carriers.iter().map(&mut take).collect()
}
