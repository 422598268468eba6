//! The types of PDL's values.

use foldcheck_ir::{Context, Type, TypeConstraint, TypeKind};

/// What a PDL value refers to. A range's element is a bare keyword, which no defined type's
/// parameter can be, so all of these are kept as their text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Attribute,
    Operation,
    Type,
    Value,
    Attributes,
    Operations,
    Types,
    Values,
}

const NAMES: [(Handle, &str); 8] = [
    (Handle::Attribute, "attribute"),
    (Handle::Operation, "operation"),
    (Handle::Type, "type"),
    (Handle::Value, "value"),
    (Handle::Attributes, "range<attribute>"),
    (Handle::Operations, "range<operation>"),
    (Handle::Types, "range<type>"),
    (Handle::Values, "range<value>"),
];

impl Handle {
    /// What a value of type `ty` refers to, if that is one of PDL's types.
    pub fn of(context: &Context, ty: Type) -> Option<Handle> {
        match context.type_kind(ty) {
            TypeKind::Opaque { dialect, body } if context.ident_str(*dialect) == "pdl" => NAMES
                .iter()
                .find(|(_, name)| *name == &**body)
                .map(|&(handle, _)| handle),
            _ => None,
        }
    }

    pub(super) fn ty(self, context: &Context) -> Type {
        context.intern_type(TypeKind::Opaque {
            dialect: context.ident("pdl"),
            body: NAMES[self as usize].1.into(),
        })
    }

    /// The range whose elements are like these.
    pub(super) fn range(self) -> Handle {
        match self {
            Handle::Attribute | Handle::Attributes => Handle::Attributes,
            Handle::Operation | Handle::Operations => Handle::Operations,
            Handle::Type | Handle::Types => Handle::Types,
            Handle::Value | Handle::Values => Handle::Values,
        }
    }

    /// The first handle that a constraint accepts.
    pub(super) fn first_of(context: &Context, constraint: TypeConstraint) -> Type {
        let mut types = NAMES.iter().map(|(handle, _)| handle.ty(context));
        types
            .find(|&ty| constraint.accepts(context, ty))
            .expect("a constraint on handles")
    }
}

macro_rules! handles {
    ($description:literal, $accepted:pat) => {
        TypeConstraint::Where($description, |context, ty| {
            matches!(Handle::of(context, ty), Some($accepted))
        })
    };
}

pub(super) const ANY_HANDLE: TypeConstraint =
    TypeConstraint::Where("a PDL handle", |context, ty| {
        Handle::of(context, ty).is_some()
    });
pub(super) const ATTRIBUTE_HANDLE: TypeConstraint = handles!("!pdl.attribute", Handle::Attribute);
pub(super) const OPERATION_HANDLE: TypeConstraint = handles!("!pdl.operation", Handle::Operation);
pub(super) const TYPE_HANDLE: TypeConstraint = handles!("!pdl.type", Handle::Type);
pub(super) const TYPES_HANDLE: TypeConstraint = handles!("!pdl.range<type>", Handle::Types);
pub(super) const VALUE_HANDLE: TypeConstraint = handles!("!pdl.value", Handle::Value);
pub(super) const VALUES_HANDLE: TypeConstraint = handles!("!pdl.range<value>", Handle::Values);
pub(super) const TYPE_OR_TYPES: TypeConstraint =
    TypeConstraint::AnyOf(&[TYPE_HANDLE, TYPES_HANDLE]);
pub(super) const VALUE_OR_VALUES: TypeConstraint =
    TypeConstraint::AnyOf(&[VALUE_HANDLE, VALUES_HANDLE]);
pub(super) const RANGE_HANDLE: TypeConstraint =
    TypeConstraint::AnyOf(&[TYPES_HANDLE, VALUES_HANDLE]);
