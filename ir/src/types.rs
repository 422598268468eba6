//! Types: the handle, what it stands for, and the questions commonly asked of it.

use foldcheck_numbers::{FloatFormat, Signedness};

use crate::{Attribute, Context, Ident};

/// An interned type. [`Context::type_kind`] says what it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Type(u32);

/// The size of a dimension, or a stride or offset, that is written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// How many bits an attribute of type `index` holds.
pub const INDEX_ATTRIBUTE_WIDTH: u32 = 64;

/// The structure of a type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind {
    Integer {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatFormat),
    None,
    /// `token`, which LLVM added after release 22.
    Token,
    Function {
        inputs: Box<[Type]>,
        results: Box<[Type]>,
    },
    Complex(Type),
    Tuple(Box<[Type]>),
    /// `scalable` has one entry for each dimension.
    Vector {
        shape: Box<[i64]>,
        scalable: Box<[bool]>,
        element: Type,
    },
    /// Unranked if it has no shape.
    Tensor {
        shape: Option<Box<[i64]>>,
        element: Type,
        encoding: Option<Attribute>,
    },
    /// Unranked if it has no shape. The identity layout and the default space are `None`.
    MemRef {
        shape: Option<Box<[i64]>>,
        element: Type,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    },
    /// A type with a [`ParametricDef`](crate::ParametricDef). The name includes the dialect.
    Dialect {
        name: Ident,
        parameters: Box<[Attribute]>,
    },
    /// A type without a definition, kept as the text that follows its dialect's name.
    Opaque {
        dialect: Ident,
        body: Box<str>,
    },
}

/// The types that have the same handle in every context.
impl Type {
    pub const I1: Type = Type(0);
    pub const I8: Type = Type(1);
    pub const I16: Type = Type(2);
    pub const I32: Type = Type(3);
    pub const I64: Type = Type(4);
    pub const INDEX: Type = Type(5);
    pub const NONE: Type = Type(6);
    pub const F16: Type = Type(7);
    pub const BF16: Type = Type(8);
    pub const F32: Type = Type(9);
    pub const F64: Type = Type(10);

    /// A small number for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Context {
    pub(crate) fn intern_common_types(&self) {
        for width in [1, 8, 16, 32, 64] {
            self.intern_type(TypeKind::Integer {
                width,
                signedness: Signedness::Signless,
            });
        }
        self.intern_type(TypeKind::Index);
        self.intern_type(TypeKind::None);
        for format in [
            FloatFormat::F16,
            FloatFormat::BF16,
            FloatFormat::F32,
            FloatFormat::F64,
        ] {
            self.float_type(format);
        }
    }

    /// The handle of a type.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        Type(self.types.intern(kind))
    }

    /// The structure of a type.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        self.types.get(ty.0)
    }

    /// The signless integer type of `width` bits.
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeKind::Integer {
                width,
                signedness: Signedness::Signless,
            }),
        }
    }

    /// The float type of a format.
    pub fn float_type(&self, format: FloatFormat) -> Type {
        self.intern_type(TypeKind::Float(format))
    }

    /// `(inputs) -> results`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeKind::Function {
            inputs: inputs.into(),
            results: results.into(),
        })
    }

    /// A vector with no scalable dimension.
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        let scalable = vec![false; shape.len()].into();
        self.intern_type(TypeKind::Vector {
            shape: shape.into(),
            scalable,
            element,
        })
    }

    /// A ranked tensor with no encoding.
    pub fn tensor_type(&self, shape: &[i64], element: Type) -> Type {
        self.intern_type(TypeKind::Tensor {
            shape: Some(shape.into()),
            element,
            encoding: None,
        })
    }

    /// A type that a dialect defines, by its full name.
    pub fn dialect_type(&self, name: &str, parameters: &[Attribute]) -> Type {
        self.intern_type(TypeKind::Dialect {
            name: self.ident(name),
            parameters: parameters.into(),
        })
    }

    /// The width of an integer type of any signedness. `index` has none.
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        match self.type_kind(ty) {
            TypeKind::Integer { width, .. } => Some(*width),
            _ => None,
        }
    }

    /// The format of a float type.
    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        match self.type_kind(ty) {
            TypeKind::Float(format) => Some(*format),
            _ => None,
        }
    }

    /// How many bits an attribute of an integer, index or float type holds.
    pub fn storage_width(&self, ty: Type) -> Option<u32> {
        match self.type_kind(ty) {
            TypeKind::Integer { width, .. } => Some(*width),
            TypeKind::Index => Some(INDEX_ATTRIBUTE_WIDTH),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_kind(ty) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref. Any other type is its own element type.
    pub fn element_type(&self, ty: Type) -> Type {
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => *element,
            _ => ty,
        }
    }

    /// Whether a type is a vector, tensor or memref.
    pub fn is_shaped(&self, ty: Type) -> bool {
        self.element_type(ty) != ty
    }

    /// The dimensions of a vector, or of a ranked tensor or memref.
    pub fn shape(&self, ty: Type) -> Option<&[i64]> {
        match self.type_kind(ty) {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// Whether a type is a vector with a scalable dimension.
    pub fn is_scalable(&self, ty: Type) -> bool {
        matches!(self.type_kind(ty), TypeKind::Vector { scalable, .. } if scalable.contains(&true))
    }

    /// How many elements a shaped type has, if the type alone decides it and the count fits.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        if self.is_scalable(ty) {
            return None;
        }
        static_element_count(self.shape(ty)?)
    }

    /// `ty` with another element type. If `ty` is not shaped, that is `new_element` itself.
    pub fn with_element_type(&self, ty: Type, new_element: Type) -> Type {
        if !self.is_shaped(ty) {
            return new_element;
        }
        let mut kind = self.type_kind(ty).clone();
        if let TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::MemRef { element, .. } = &mut kind
        {
            *element = new_element;
        }
        self.intern_type(kind)
    }
}

/// The product of the dimensions, unless one is dynamic or the product overflows.
pub(crate) fn static_element_count(shape: &[i64]) -> Option<u64> {
    if shape.contains(&0) && !shape.contains(&DYNAMIC) {
        return Some(0);
    }
    shape.iter().try_fold(1u64, |count, &size| {
        count.checked_mul(size.try_into().ok()?)
    })
}
