//! IRDL's constraints, and what they say about a type or attribute.

use std::fmt;

use foldcheck_ir::{AttrKind, Attribute, Context, Location, Type, TypeKind};

use super::cpp::Predicate;

/// What a constraint is asked about. A type attribute counts as its type, as it does in IRDL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Type(Type),
    Attr(Attribute),
}

impl Subject {
    pub fn of_attr(context: &Context, attr: Attribute) -> Self {
        context.as_type(attr).map_or(Self::Attr(attr), Self::Type)
    }

    pub fn text(self, context: &Context) -> String {
        match self {
            Self::Type(ty) => context.display_type(ty).to_string(),
            Self::Attr(attr) => context.display_attr(attr).to_string(),
        }
    }

    /// Its name with a sigil, as `irdl.base` writes it, and its parameters if they are known.
    fn base(self, context: &Context) -> (String, Option<&[Attribute]>) {
        let opaque = |sigil, dialect, body: &str| {
            let mnemonic = body
                .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'))
                .next()
                .unwrap_or_default();
            (
                format!("{sigil}{}.{mnemonic}", context.ident_str(dialect)),
                None,
            )
        };
        match self {
            Self::Type(ty) => match context.type_kind(ty) {
                TypeKind::Dialect { name, parameters } => {
                    (format!("!{}", context.ident_str(*name)), Some(parameters))
                }
                TypeKind::Opaque { dialect, body } => opaque('!', *dialect, body),
                kind => (format!("!builtin.{}", builtin_type_name(kind)), None),
            },
            Self::Attr(attr) => match context.attr_kind(attr) {
                AttrKind::Dialect { name, parameters } => {
                    (format!("#{}", context.ident_str(*name)), Some(parameters))
                }
                AttrKind::Opaque { dialect, body, .. } => opaque('#', *dialect, body),
                AttrKind::Enum { def, .. } => (format!("#{}", def.name), None),
                kind => (format!("#builtin.{}", builtin_attr_name(kind)), None),
            },
        }
    }

    fn has_base(self, context: &Context, name: &str) -> bool {
        let (own, _) = self.base(context);
        // `tblgen-to-irdl` writes `!builtin.string` and `!builtin.integer` for attributes too.
        own == name
            || (own.starts_with("#builtin.") && name.strip_prefix('!') == Some(&own[1..]))
            || self.has_other_base(context, name)
    }

    /// Whether `name` is a builtin kind that it belongs to besides its own.
    fn has_other_base(self, context: &Context, name: &str) -> bool {
        match (self, name) {
            (Self::Type(_), "#builtin.type") => true,
            // What a dialect that is not loaded owns is opaque.
            (Self::Type(ty), "!builtin.opaque") => {
                matches!(context.type_kind(ty), TypeKind::Opaque { .. })
            }
            (Self::Attr(attr), "#builtin.opaque") => {
                matches!(context.attr_kind(attr), AttrKind::Opaque { .. })
            }
            // This is the name after MLIR 22.
            (Self::Attr(attr), "#builtin.dense_typed_elements") => {
                matches!(context.attr_kind(attr), AttrKind::Dense { .. })
            }
            _ => false,
        }
    }
}

fn builtin_type_name(kind: &TypeKind) -> &'static str {
    match kind {
        TypeKind::Integer { .. } => "integer",
        TypeKind::Index => "index",
        TypeKind::Float(format) => format.name(),
        TypeKind::None => "none",
        TypeKind::Token => "token",
        TypeKind::Function { .. } => "function",
        TypeKind::Complex(_) => "complex",
        TypeKind::Tuple(_) => "tuple",
        TypeKind::Vector { .. } => "vector",
        TypeKind::Tensor { shape: None, .. } => "unranked_tensor",
        TypeKind::Tensor { .. } => "tensor",
        TypeKind::MemRef { shape: None, .. } => "unranked_memref",
        TypeKind::MemRef { .. } => "memref",
        TypeKind::Dialect { .. } | TypeKind::Opaque { .. } => "opaque",
    }
}

fn builtin_attr_name(kind: &AttrKind) -> &'static str {
    match kind {
        AttrKind::Unit => "unit",
        AttrKind::Integer { .. } => "integer",
        AttrKind::Float { .. } => "float",
        AttrKind::String { .. } => "string",
        AttrKind::Type(_) => "type",
        AttrKind::Array(_) => "array",
        AttrKind::Dictionary(_) => "dictionary",
        AttrKind::SymbolRef(_) => "symbol_ref",
        AttrKind::Dense { .. } => "dense_int_or_fp_elements",
        AttrKind::DenseStrings { .. } => "dense_string_elements",
        AttrKind::DenseArray { .. } => "dense_array",
        AttrKind::DenseResource { .. } => "dense_resource_elements",
        AttrKind::Sparse { .. } => "sparse_elements",
        AttrKind::AffineMap(_) => "affine_map",
        AttrKind::IntegerSet(_) => "integer_set",
        AttrKind::Strided { .. } => "strided_layout",
        AttrKind::Distinct { .. } => "distinct",
        AttrKind::Location(Location::Unknown) => "unknown_loc",
        AttrKind::Location(Location::File { .. }) => "file_line_range",
        AttrKind::Location(Location::Name { .. }) => "name_loc",
        AttrKind::Location(Location::CallSite { .. }) => "call_site_loc",
        AttrKind::Location(Location::Fused { .. }) => "fused_loc",
        AttrKind::Enum { .. } | AttrKind::Dialect { .. } | AttrKind::Opaque { .. } => "opaque",
    }
}

/// One constraint of a definition.
pub struct Constraint {
    pub kind: ConstraintKind,
    /// Set if it is used in more than one place, where it must stand for the same thing.
    pub variable: Option<usize>,
}

pub enum ConstraintKind {
    Any,
    /// Kept as text, since it was read in another context than the one it is used in.
    Is(String),
    /// A name with its sigil.
    Base(String),
    Parametric(String, Vec<&'static Constraint>),
    AnyOf(Vec<&'static Constraint>),
    AllOf(Vec<&'static Constraint>),
    Cpp(Predicate),
}

/// What each variable stands for in the op, type or attribute being checked.
pub type Bindings = Vec<(usize, Subject)>;

impl Constraint {
    /// Whether `subject` may meet the constraint. C++ that is not understood rules nothing out.
    pub fn admits(&self, context: &Context, subject: Subject, bindings: &mut Bindings) -> bool {
        if let Some(&(_, bound)) = bindings
            .iter()
            .find(|(variable, _)| Some(*variable) == self.variable)
        {
            return bound == subject;
        }
        let before = bindings.len();
        let holds = match &self.kind {
            ConstraintKind::Any => true,
            ConstraintKind::Is(text) => *text == subject.text(context),
            ConstraintKind::Base(name) => subject.has_base(context, name),
            ConstraintKind::Parametric(name, constraints) => {
                let (own, parameters) = subject.base(context);
                own == *name
                    && parameters.is_none_or(|parameters| {
                        admit_each(context, constraints, parameters, bindings)
                    })
            }
            ConstraintKind::AnyOf(choices) => choices
                .iter()
                .any(|choice| choice.admits(context, subject, bindings)),
            ConstraintKind::AllOf(parts) => parts
                .iter()
                .all(|part| part.admits(context, subject, bindings)),
            ConstraintKind::Cpp(predicate) => predicate.evaluate(context, subject) != Some(false),
        };
        if holds {
            bindings.extend(self.variable.map(|variable| (variable, subject)));
        } else {
            bindings.truncate(before);
        }
        holds
    }
}

/// Whether there is one attribute for each constraint, and each may meet its own.
pub fn admit_each(
    context: &Context,
    constraints: &[&Constraint],
    attrs: &[Attribute],
    bindings: &mut Bindings,
) -> bool {
    constraints.len() == attrs.len()
        && constraints.iter().zip(attrs).all(|(constraint, &attr)| {
            constraint.admits(context, Subject::of_attr(context, attr), bindings)
        })
}

pub fn join(constraints: &[&Constraint], separator: &str) -> String {
    constraints
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(separator)
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ConstraintKind::Any => f.write_str("anything"),
            ConstraintKind::Is(text) => write!(f, "`{text}`"),
            ConstraintKind::Base(name) => write!(f, "any {name}"),
            ConstraintKind::Parametric(name, parameters) => {
                write!(f, "{name}<{}>", join(parameters, ", "))
            }
            ConstraintKind::AnyOf(choices) => write!(f, "({})", join(choices, " or ")),
            ConstraintKind::AllOf(parts) => write!(f, "({})", join(parts, " and ")),
            ConstraintKind::Cpp(predicate) => write!(f, "such that `{}`", predicate.text()),
        }
    }
}
