//! The C++ of `irdl.c_pred`, which is how `tblgen-to-irdl` writes most of TableGen's constraints.
//!
//! The predicates of MLIR's common constraints are understood. Any other has no answer, and so has
//! a combination that depends on it.

use foldcheck_ir::limits::MAX_NESTING_DEPTH;
use foldcheck_ir::{AttrKind, Context, DYNAMIC, Signedness, Type, TypeKind};

use super::constraint::Subject;

/// An expression about `$_self`, without blanks and namespaces.
pub struct Predicate(String);

impl Predicate {
    pub fn new(cpp: &str) -> Self {
        let compact: String = cpp.split_whitespace().collect();
        Self(
            ["::mlir::", "::llvm::", "mlir::", "llvm::"]
                .iter()
                .fold(compact, |text, namespace| text.replace(namespace, "")),
        )
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn evaluate(&self, context: &Context, subject: Subject) -> Option<bool> {
        // Each level of recursion uses up one of these.
        if self.0.matches(['(', '!', '.']).count() > MAX_NESTING_DEPTH {
            return None;
        }
        Scope { context, subject }.condition(&self.0)
    }
}

/// Where `separator` occurs in `text` outside all brackets.
fn top_level<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    text.char_indices().filter_map(move |(at, c)| {
        let is_match = depth == 0 && text[at..].starts_with(separator);
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        is_match.then_some(at)
    })
}

/// `callee(argument)`, split at the last pair of parentheses. The callee may be empty.
fn split_call(text: &str) -> Option<(&str, &str)> {
    let open = top_level(text, "(").last()?;
    let argument = text[open + 1..].strip_suffix(')')?;
    Some((&text[..open], argument))
}

/// `receiver.method(argument)`.
fn split_method(text: &str) -> Option<(&str, &str, &str)> {
    let (callee, argument) = split_call(text)?;
    let dot = top_level(callee, ".").last()?;
    Some((&callee[..dot], &callee[dot + 1..], argument))
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    context: &'a Context,
    /// `$_self`, or the parameter of the lambda being read.
    subject: Subject,
}

impl Scope<'_> {
    fn condition(self, text: &str) -> Option<bool> {
        for (operator, deciding) in [("||", true), ("&&", false)] {
            let mut start = 0;
            let ends = top_level(text, operator).chain([text.len()]);
            let parts: Vec<_> = ends
                .map(|end| text.get(std::mem::replace(&mut start, end + operator.len())..end))
                .collect::<Option<_>>()?;
            if parts.len() > 1 {
                let answers: Vec<_> = parts.into_iter().map(|part| self.condition(part)).collect();
                return if answers.contains(&Some(deciding)) {
                    Some(deciding)
                } else {
                    (!answers.contains(&None)).then_some(!deciding)
                };
            }
        }
        match text {
            "true" | "false" => Some(text == "true"),
            _ if let Some(inner) = text.strip_prefix('!') => {
                self.condition(inner).map(|holds| !holds)
            }
            _ if let Some((receiver, bound)) = text
                .rsplit_once(".getRank()")
                .filter(|(_, bound)| !bound.contains(')')) =>
            {
                self.rank(receiver, bound)
            }
            _ => self.call(text),
        }
    }

    fn rank(self, receiver: &str, bound: &str) -> Option<bool> {
        let Subject::Type(ty) = self.object(receiver)? else {
            return None;
        };
        let (relation, number) = bound.split_at(bound.find(|c: char| c.is_ascii_digit())?);
        let order = self.context.shape(ty)?.len().cmp(&number.parse().ok()?);
        match relation {
            "==" => Some(order.is_eq()),
            ">=" => Some(order.is_ge()),
            "<=" => Some(order.is_le()),
            ">" => Some(order.is_gt()),
            _ => None,
        }
    }

    fn call(self, text: &str) -> Option<bool> {
        let (callee, argument) = split_call(text)?;
        if callee.is_empty() {
            return self.condition(argument);
        }
        if let Some(body) = callee.strip_prefix("[](TypeelementType){return") {
            return Self {
                subject: self.object(argument)?,
                ..self
            }
            .condition(body.strip_suffix(";}")?);
        }
        if let Some(classes) = callee
            .strip_prefix("isa<")
            .and_then(|rest| rest.strip_suffix('>'))
        {
            let subject = self.object(argument)?;
            return classes.split(',').try_fold(false, |found, class| {
                Some(found | is_instance(self.context, subject, class)?)
            });
        }
        let (receiver, method, argument) = split_method(text)?;
        match self.object(receiver)? {
            Subject::Type(ty) => type_method(self.context, ty, method, argument),
            Subject::Attr(attr) => {
                let value = self.context.as_int(attr)?;
                match method {
                    "isNegative" => Some(value.is_negative()),
                    "isStrictlyPositive" => Some(!value.is_negative() && !value.is_zero()),
                    _ => None,
                }
            }
        }
    }

    /// The type or attribute that an expression gives.
    fn object(self, text: &str) -> Option<Subject> {
        if matches!(text, "$_self" | "elementType") {
            return Some(self.subject);
        }
        let Some((receiver, method, _)) = split_method(text) else {
            let (callee, argument) = split_call(text)?;
            return (callee.is_empty() || callee.starts_with("cast<"))
                .then(|| self.object(argument))?;
        };
        match (self.object(receiver)?, method) {
            (subject, "getValue") => Some(subject),
            (Subject::Attr(attr), "getType") => self.context.attr_type(attr).map(Subject::Type),
            (Subject::Type(ty), "getElementType") => match self.context.type_kind(ty) {
                TypeKind::Complex(part) => Some(Subject::Type(*part)),
                _ => self
                    .context
                    .is_shaped(ty)
                    .then(|| Subject::Type(self.context.element_type(ty))),
            },
            _ => None,
        }
    }
}

fn is_instance(context: &Context, subject: Subject, class: &str) -> Option<bool> {
    let (ty, attr) = match subject {
        Subject::Type(ty) => (Some(context.type_kind(ty)), None),
        Subject::Attr(attr) => (None, Some(context.attr_kind(attr))),
    };
    let is_array_of =
        |wanted| matches!(attr, Some(&AttrKind::DenseArray { element, .. }) if element == wanted);
    Some(match class {
        "IntegerType" => matches!(ty, Some(TypeKind::Integer { .. })),
        "IndexType" => matches!(ty, Some(TypeKind::Index)),
        "FloatType" => matches!(ty, Some(TypeKind::Float(_))),
        "ComplexType" => matches!(ty, Some(TypeKind::Complex(_))),
        "FunctionType" => matches!(ty, Some(TypeKind::Function { .. })),
        "TupleType" => matches!(ty, Some(TypeKind::Tuple(_))),
        "VectorType" => matches!(ty, Some(TypeKind::Vector { .. })),
        "TensorType" => matches!(ty, Some(TypeKind::Tensor { .. })),
        "RankedTensorType" => matches!(ty, Some(TypeKind::Tensor { shape: Some(_), .. })),
        "UnrankedTensorType" => matches!(ty, Some(TypeKind::Tensor { shape: None, .. })),
        "BaseMemRefType" => matches!(ty, Some(TypeKind::MemRef { .. })),
        "MemRefType" => matches!(ty, Some(TypeKind::MemRef { shape: Some(_), .. })),
        "UnrankedMemRefType" => matches!(ty, Some(TypeKind::MemRef { shape: None, .. })),
        "ShapedType" => {
            use TypeKind::{MemRef, Tensor, Vector};
            let is_shaped =
                |kind: &_| matches!(kind, Vector { .. } | Tensor { .. } | MemRef { .. });
            return is_shaped_as(ty, is_shaped);
        }
        "TypeAttr" => ty.is_some(),
        "UnitAttr" => matches!(attr, Some(AttrKind::Unit)),
        "BoolAttr" => matches!(attr, Some(AttrKind::Integer { ty: Type::I1, .. })),
        "IntegerAttr" => matches!(attr, Some(AttrKind::Integer { .. })),
        "FloatAttr" => matches!(attr, Some(AttrKind::Float { .. })),
        "StringAttr" => matches!(attr, Some(AttrKind::String { .. })),
        "ArrayAttr" => matches!(attr, Some(AttrKind::Array(_))),
        "DictionaryAttr" => matches!(attr, Some(AttrKind::Dictionary(_))),
        "AffineMapAttr" => matches!(attr, Some(AttrKind::AffineMap(_))),
        "IntegerSetAttr" => matches!(attr, Some(AttrKind::IntegerSet(_))),
        "LocationAttr" => matches!(attr, Some(AttrKind::Location(_))),
        "DenseStringElementsAttr" => matches!(attr, Some(AttrKind::DenseStrings { .. })),
        "SymbolRefAttr" => matches!(attr, Some(AttrKind::SymbolRef(_))),
        "FlatSymbolRefAttr" => matches!(attr, Some(AttrKind::SymbolRef(path)) if path.len() == 1),
        "DenseI32ArrayAttr" => is_array_of(Type::I32),
        "DenseI64ArrayAttr" => is_array_of(Type::I64),
        _ => return None,
    })
}

/// A test of an interface, which the type of a dialect may implement without our knowing.
fn is_shaped_as(kind: Option<&TypeKind>, test: fn(&TypeKind) -> bool) -> Option<bool> {
    kind.filter(|kind| !matches!(kind, TypeKind::Dialect { .. } | TypeKind::Opaque { .. }))
        .map(test)
}

fn type_method(context: &Context, ty: Type, method: &str, argument: &str) -> Option<bool> {
    let kind = context.type_kind(ty);
    let wanted_width = if argument.is_empty() {
        None
    } else {
        Some(argument.parse().ok()?)
    };
    let is_integer = |wanted: Option<Signedness>| {
        matches!(kind, TypeKind::Integer { width, signedness }
            if wanted.is_none_or(|wanted| wanted == *signedness) && wanted_width.is_none_or(|wanted: u32| wanted == *width))
    };
    let is_signless = is_integer(Some(Signedness::Signless));
    let is_index = ty == Type::INDEX;
    let is_float = matches!(kind, TypeKind::Float(_));
    Some(match method {
        "isInteger" => is_integer(None),
        "isSignlessInteger" => is_signless,
        "isSignedInteger" => is_integer(Some(Signedness::Signed)),
        "isUnsignedInteger" => is_integer(Some(Signedness::Unsigned)),
        "isIndex" => is_index,
        "isIntOrIndex" => is_integer(None) || is_index,
        "isIntOrFloat" => is_integer(None) || is_float,
        "isSignlessIntOrIndex" => is_signless || is_index,
        "isSignlessIntOrFloat" => is_signless || is_float,
        "isSignlessIntOrIndexOrFloat" => is_signless || is_index || is_float,
        "isF16" => ty == Type::F16,
        "isBF16" => ty == Type::BF16,
        "isF32" => ty == Type::F32,
        "isF64" => ty == Type::F64,
        "isScalable" => context.is_scalable(ty),
        "hasTrait<ValueSemantics>" => {
            return is_shaped_as(Some(kind), |kind| {
                matches!(kind, TypeKind::Vector { .. } | TypeKind::Tensor { .. })
            });
        }
        "hasRank" if context.is_shaped(ty) => context.shape(ty).is_some(),
        "hasStaticShape" if context.is_shaped(ty) => context
            .shape(ty)
            .is_some_and(|shape| !shape.contains(&DYNAMIC)),
        _ => return None,
    })
}
