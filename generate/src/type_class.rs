//! The coarse kinds of type that a tool may accept for one op and refuse for another.

use std::fmt;

use foldcheck_ir::{Context, Type, TypeKind};

/// A type has one class for its elements, and one more if it is shaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TypeClass {
    Integer,
    Index,
    Float,
    Vector,
    /// A vector of rank 2 or more.
    NestedVector,
    Tensor,
}

impl TypeClass {
    pub fn of(context: &Context, ty: Type) -> impl Iterator<Item = Self> + use<> {
        let element = match context.element_type(ty) {
            Type::INDEX => Some(Self::Index),
            element if context.float_format(element).is_some() => Some(Self::Float),
            element => context.int_width(element).map(|_| Self::Integer),
        };
        let container = context
            .shape(ty)
            .and_then(|shape| match context.type_kind(ty) {
                TypeKind::Vector { .. } if shape.len() > 1 => Some(Self::NestedVector),
                TypeKind::Vector { .. } => Some(Self::Vector),
                TypeKind::Tensor { .. } => Some(Self::Tensor),
                _ => None,
            });
        element.into_iter().chain(container)
    }
}

impl fmt::Display for TypeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Integer => "integers",
            Self::Index => "index",
            Self::Float => "floats",
            Self::Vector => "1-D vectors",
            Self::NestedVector => "n-D vectors",
            Self::Tensor => "tensors",
        })
    }
}
