//! What a type says about the concrete values that it allows.

use foldcheck_ir::{DYNAMIC, Type, TypeKind};

use super::{Grid, Kind};
use crate::memref_layout::{stored_type, strided_layout};
use crate::{Assumptions, Element, Extent, Layout, Program, Rank, Unsupported};

/// One size of a shaped type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dim {
    Static(u64),
    /// This many times `vscale`.
    Scalable(u64),
    Dynamic,
}

/// A layout, with the sizes and strides that its type fixes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueType {
    pub layout: Layout,
    /// Absent if the type is unranked, or keeps its elements in lanes.
    pub shape: Option<Vec<Dim>>,
    /// The offset and strides of a memref, with [`DYNAMIC`] for those that are open. Absent if its
    /// elements follow one another.
    pub strided: Option<(i64, Vec<i64>)>,
    /// How many cells an element has, if it is a vector.
    pub inner: Option<u64>,
}

impl Dim {
    /// The size, unless it is dynamic.
    pub fn size(self, vscale: u64) -> Option<u64> {
        match self {
            Dim::Static(size) => Some(size),
            Dim::Scalable(size) => Some(size.saturating_mul(vscale)),
            Dim::Dynamic => None,
        }
    }
}

/// The type that leaves open all that the layout does. What a pointer points to is a list of bytes.
impl From<Layout> for ValueType {
    fn from(layout: Layout) -> ValueType {
        let dims = match layout.extent {
            Extent::Rule(rank) | Extent::Buffer(rank) => rank.is_known.then(|| rank.dims()),
            Extent::Pointer(_) => Some(1),
            _ => None,
        };
        let shape = dims.map(|dims| vec![Dim::Dynamic; dims]);
        ValueType {
            layout,
            shape,
            strided: None,
            inner: None,
        }
    }
}

impl ValueType {
    pub fn of(
        program: &Program<'_>,
        ty: Type,
        assumptions: Assumptions,
    ) -> Result<ValueType, Unsupported> {
        let context = program.module().context();
        let ty = stored_type(context, program.representation(ty));
        let mut own = ValueType::from(program.layout(ty, assumptions)?);
        let (Some(Kind::Tensor | Kind::Buffer), kind) = (own.kind(), context.type_kind(ty)) else {
            return Ok(own);
        };
        let dim = |(dim, &size): (usize, &i64)| match kind {
            TypeKind::Vector { scalable, .. } if scalable[dim] => Dim::Scalable(size as u64),
            _ if size == DYNAMIC => Dim::Dynamic,
            _ => Dim::Static(size as u64),
        };
        own.shape = context
            .shape(ty)
            .map(|shape| shape.iter().enumerate().map(dim).collect());
        if let TypeKind::MemRef {
            layout, element, ..
        } = kind
        {
            own.strided = layout.and_then(|_| strided_layout(context, ty));
            let element = program.layout(*element, assumptions)?;
            own.layout.element = element.element;
            own.inner =
                matches!(element.extent, Extent::Fixed(_)).then(|| element.elements() as u64);
        }
        Ok(own)
    }

    /// A buffer of so many cells in a row, as a global is.
    pub fn cells(element: Element, count: u64) -> ValueType {
        let extent = Extent::Buffer(Rank::new(Some(&[DYNAMIC]), u64::BITS));
        ValueType {
            shape: Some(vec![Dim::Static(count)]),
            ..Layout { element, extent }.into()
        }
    }

    /// Nothing if the whole value is in its lanes, or in its fields.
    pub fn kind(&self) -> Option<Kind> {
        match self.layout.extent {
            Extent::Rule(_) => Some(Kind::Tensor),
            Extent::Buffer(_) => Some(Kind::Buffer),
            Extent::Pointer(_) => Some(Kind::Pointer),
            _ => None,
        }
    }

    /// Whether a size depends on `vscale`.
    pub fn is_scalable(&self) -> bool {
        self.shape
            .iter()
            .flatten()
            .any(|dim| matches!(dim, Dim::Scalable(_)))
    }

    /// What one cell holds.
    pub fn element(&self) -> Element {
        match self.kind() {
            Some(Kind::Pointer) => Element::Integer(8),
            _ => self.layout.element,
        }
    }

    /// The type itself or, for a struct, each field that is no struct.
    pub fn leaves(&self) -> Vec<ValueType> {
        match self.layout.extent {
            Extent::Fields(fields) => fields
                .iter()
                .flat_map(|&field| ValueType::from(field).leaves())
                .collect(),
            _ => vec![self.clone()],
        }
    }

    /// How many bytes one element takes.
    pub fn element_bytes(&self) -> i64 {
        i64::from(self.element().bytes()) * self.inner.unwrap_or(1) as i64
    }

    /// The cells of a view. `base` is in bytes, and `offset` and `strides` are in elements.
    pub(crate) fn grid(&self, base: i64, offset: i64, sizes: &[u64], strides: &[i64]) -> Grid {
        let in_bytes = |elements: i64| elements.wrapping_mul(self.element_bytes());
        let inner_stride = self.inner.map(|_| self.element().bytes().into());
        Grid {
            base,
            origin: base.wrapping_add(in_bytes(offset)),
            sizes: sizes.iter().copied().chain(self.inner).collect(),
            strides: strides
                .iter()
                .copied()
                .map(in_bytes)
                .chain(inner_stride)
                .collect(),
        }
    }

    /// The grid of a value whose lanes hold `numbers`, where `None` is poison. Nothing if its shape is.
    pub(crate) fn grid_of_lanes(&self, numbers: &[Option<i64>], vscale: u64) -> Option<Grid> {
        let (rank, first_size) = match self.layout.extent {
            Extent::Rule(rank) => (rank, 1),
            Extent::Buffer(rank) => (rank, 3),
            _ => return Some(self.grid(numbers[1]?, 0, &[], &[])),
        };
        let dims = match rank.is_known {
            true => rank.dims(),
            false => rank.dims().min((*numbers.last()?)? as usize),
        };
        let size = |dim: usize| {
            let fixed = self
                .shape
                .as_ref()
                .and_then(|shape| shape[dim].size(vscale));
            fixed.or(numbers[first_size + dim].map(|size| size.max(0) as u64))
        };
        let sizes: Vec<u64> = (0..dims).map(size).collect::<Option<_>>()?;
        if first_size == 1 {
            return Some(self.grid(0, 0, &sizes, &row_major(&sizes)));
        }
        let strides = &numbers[first_size + rank.dims()..][..dims];
        let strides: Vec<i64> = strides.iter().copied().collect::<Option<_>>()?;
        Some(self.grid(numbers[1]?, numbers[2]?, &sizes, &strides))
    }
}

/// The strides under which the elements of these sizes follow one another.
pub(crate) fn row_major(sizes: &[u64]) -> Vec<i64> {
    let mut strides = vec![1i64; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = strides[dim].saturating_mul(sizes[dim] as i64);
    }
    strides
}
