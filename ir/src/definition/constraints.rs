//! Which types and attributes an op accepts.

use std::fmt;
use std::sync::Arc;

use crate::{AttrKind, Attribute, Context, EnumDef, EnumStorage, Signedness, Type, TypeKind};

/// A test of types that is built at run time. It displays as what it accepts.
pub trait TypePredicate: Sync + fmt::Display {
    fn accepts(&self, context: &Context, ty: Type) -> bool;

    /// Some types that it accepts, for a generator that is unlikely to guess them.
    fn examples(&self, _context: &Arc<Context>) -> Vec<Type> {
        Vec::new()
    }
}

/// A test of attributes that is built at run time. It displays as what it accepts.
pub trait AttrPredicate: Sync + fmt::Display {
    fn accepts(&self, context: &Context, attr: Attribute) -> bool;

    /// Some attributes that it accepts, for a generator that is unlikely to guess them.
    fn examples(&self, _context: &Arc<Context>) -> Vec<Attribute> {
        Vec::new()
    }
}

/// A set of types. Integers are signless unless a variant says otherwise, and a name that ends
/// in `Like` also takes vectors and tensors of its scalars.
#[derive(Clone, Copy)]
pub enum TypeConstraint {
    Any,
    Bool,
    Index,
    Integer,
    /// An integer of exactly this width.
    IntegerOfWidth(u32),
    /// Signless, signed or unsigned.
    AnyInteger,
    IntegerOrIndex,
    Float,
    BoolLike,
    /// An integer or `index`.
    IntegerLike,
    /// An integer, but not `index`.
    FixedIntegerLike,
    FloatLike,
    /// The given scalars, and vectors and tensors of them.
    Like(&'static TypeConstraint),
    Vector(&'static TypeConstraint),
    Tensor(&'static TypeConstraint),
    MemRef(&'static TypeConstraint),
    Complex(&'static TypeConstraint),
    /// The dialect type with this full name, whatever its parameters.
    DialectType(&'static str),
    AnyOf(&'static [TypeConstraint]),
    /// A description such as "a vector of rank 1", and the test.
    Where(&'static str, fn(&Context, Type) -> bool),
    Dynamic(&'static dyn TypePredicate),
}

impl TypeConstraint {
    /// Whether `ty` is in the set.
    pub fn accepts(&self, context: &Context, ty: Type) -> bool {
        let kind = context.type_kind(ty);
        let like = |scalar: &Self| match kind {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } => {
                scalar.accepts(context, *element)
            }
            _ => scalar.accepts(context, ty),
        };
        let is_integer = matches!(
            kind,
            TypeKind::Integer {
                signedness: Signedness::Signless,
                ..
            }
        );
        match (self, kind) {
            (Self::Any, _)
            | (Self::AnyInteger, TypeKind::Integer { .. })
            | (Self::Float, TypeKind::Float(_)) => true,
            (Self::Bool, _) => ty == Type::I1,
            (Self::Index, _) => ty == Type::INDEX,
            (Self::Integer, _) => is_integer,
            (Self::IntegerOfWidth(wanted), TypeKind::Integer { width, .. }) => {
                is_integer && width == wanted
            }
            (Self::IntegerOrIndex, _) => is_integer || ty == Type::INDEX,
            (Self::BoolLike, _) => like(&Self::Bool),
            (Self::IntegerLike, _) => like(&Self::IntegerOrIndex),
            (Self::FixedIntegerLike, _) => like(&Self::Integer),
            (Self::FloatLike, _) => like(&Self::Float),
            (Self::Like(scalar), _) => like(scalar),
            (Self::Vector(scalar), TypeKind::Vector { element, .. })
            | (Self::Tensor(scalar), TypeKind::Tensor { element, .. })
            | (Self::MemRef(scalar), TypeKind::MemRef { element, .. })
            | (Self::Complex(scalar), TypeKind::Complex(element)) => {
                scalar.accepts(context, *element)
            }
            (Self::DialectType(wanted), TypeKind::Dialect { name, .. }) => {
                context.ident_str(*name) == *wanted
            }
            (Self::AnyOf(choices), _) => choices.iter().any(|choice| choice.accepts(context, ty)),
            (Self::Where(_, test), _) => test(context, ty),
            (Self::Dynamic(predicate), _) => predicate.accepts(context, ty),
            _ => false,
        }
    }

    /// The one type in the set, if the constraint names it. Such a type need not be written.
    pub fn only_type(&self, context: &Context) -> Option<Type> {
        match self {
            Self::Bool => Some(Type::I1),
            Self::Index => Some(Type::INDEX),
            Self::IntegerOfWidth(width) => Some(context.int_type(*width)),
            _ => None,
        }
    }
}

impl fmt::Display for TypeConstraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any type"),
            Self::Bool => f.write_str("i1"),
            Self::Index => f.write_str("index"),
            Self::Integer => f.write_str("a signless integer"),
            Self::IntegerOfWidth(width) => write!(f, "i{width}"),
            Self::AnyInteger => f.write_str("an integer"),
            Self::IntegerOrIndex => f.write_str("a signless integer or index"),
            Self::Float => f.write_str("a float"),
            Self::BoolLike => Self::Like(&Self::Bool).fmt(f),
            Self::IntegerLike => Self::Like(&Self::IntegerOrIndex).fmt(f),
            Self::FixedIntegerLike => Self::Like(&Self::Integer).fmt(f),
            Self::FloatLike => Self::Like(&Self::Float).fmt(f),
            Self::Like(scalar) => write!(f, "{scalar} (or a vector or tensor of that)"),
            Self::Vector(scalar) => write!(f, "a vector of {scalar}"),
            Self::Tensor(scalar) => write!(f, "a tensor of {scalar}"),
            Self::MemRef(scalar) => write!(f, "a memref of {scalar}"),
            Self::Complex(scalar) => write!(f, "a complex of {scalar}"),
            Self::DialectType(name) => write!(f, "!{name}"),
            Self::AnyOf(choices) => {
                let choices: Vec<_> = choices.iter().map(Self::to_string).collect();
                f.write_str(&choices.join(" or "))
            }
            Self::Where(description, _) => f.write_str(description),
            Self::Dynamic(predicate) => predicate.fmt(f),
        }
    }
}

/// A set of attributes.
#[derive(Clone, Copy)]
pub enum AttrConstraint {
    Any,
    Unit,
    /// An integer attribute whose type is in the set.
    Integer(TypeConstraint),
    /// Any attribute that has a type in the set.
    Typed(TypeConstraint),
    /// A type in the set, as an attribute.
    Type(TypeConstraint),
    String,
    /// A symbol reference that is not nested.
    Symbol,
    Enum(&'static EnumDef),
    /// `array<T: ...>` of this element type.
    DenseArray(Type),
    Array(&'static AttrConstraint),
    Dictionary,
    AffineMap,
    /// The dialect attribute with this full name, whatever its parameters.
    DialectAttr(&'static str),
    /// A description such as "a positive integer", and the test.
    Where(&'static str, fn(&Context, Attribute) -> bool),
    Dynamic(&'static dyn AttrPredicate),
}

impl AttrConstraint {
    /// Whether `attr` is in the set.
    pub fn accepts(&self, context: &Context, attr: Attribute) -> bool {
        match (self, context.attr_kind(attr)) {
            (Self::Any, _)
            | (Self::Unit, AttrKind::Unit)
            | (Self::String, AttrKind::String { .. })
            | (Self::Dictionary, AttrKind::Dictionary(_))
            | (Self::AffineMap, AttrKind::AffineMap(_)) => true,
            (Self::Integer(types), AttrKind::Integer { ty, .. })
            | (Self::Type(types), AttrKind::Type(ty)) => types.accepts(context, *ty),
            (Self::Typed(types), _) => context
                .attr_type(attr)
                .is_some_and(|ty| types.accepts(context, ty)),
            (Self::Symbol, AttrKind::SymbolRef(path)) => path.len() == 1,
            (Self::Enum(wanted), AttrKind::Enum { def, value }) => {
                wanted == def && def.is_valid(*value)
            }
            (Self::Enum(def), AttrKind::Integer { ty, value }) => {
                def.storage == EnumStorage::Integer(*ty)
                    && value.to_u64().is_some_and(|value| def.is_valid(value))
            }
            (Self::DenseArray(wanted), AttrKind::DenseArray { element, .. }) => wanted == element,
            (Self::Array(each), AttrKind::Array(elements)) => elements
                .iter()
                .all(|&element| each.accepts(context, element)),
            (Self::DialectAttr(name), _) => context.as_dialect_attr(attr, name).is_some(),
            (Self::Where(_, test), _) => test(context, attr),
            (Self::Dynamic(predicate), _) => predicate.accepts(context, attr),
            _ => false,
        }
    }
}

impl fmt::Display for AttrConstraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any attribute"),
            Self::Unit => f.write_str("a unit attribute"),
            Self::Integer(types) => write!(f, "an integer whose type is {types}"),
            Self::Typed(types) => write!(f, "a constant whose type is {types}"),
            Self::Type(types) => write!(f, "a type that is {types}"),
            Self::String => f.write_str("a string"),
            Self::Symbol => f.write_str("a symbol reference that is not nested"),
            Self::Enum(def) => write!(f, "a value of `{}`", def.name),
            Self::DenseArray(Type::I32) => f.write_str("a dense array of i32"),
            Self::DenseArray(Type::I64) => f.write_str("a dense array of i64"),
            Self::DenseArray(_) => f.write_str("a dense array of the declared element type"),
            Self::Array(each) => write!(f, "an array in which each element is {each}"),
            Self::Dictionary => f.write_str("a dictionary"),
            Self::AffineMap => f.write_str("an affine map"),
            Self::DialectAttr(name) => write!(f, "#{name}"),
            Self::Where(description, _) => f.write_str(description),
            Self::Dynamic(predicate) => predicate.fmt(f),
        }
    }
}
