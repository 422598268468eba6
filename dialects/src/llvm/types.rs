//! LLVM's types: pointers, structs, arrays and functions. Any other is kept as text.

use foldcheck_ir::{
    AttrKind, Attribute, Context, OpParser, ParseResult, Type, TypeConstraint, TypeKind, TypeSyntax,
};

/// Its parameters are the address space and, as release 16 prints it, the type pointed to.
const POINTER: &str = "llvm.ptr";
/// Its parameters are the length and the element type.
const ARRAY: &str = "llvm.array";
/// Its parameters are the name, whether it is packed, and the fields. What is absent is a unit.
const STRUCT: &str = "llvm.struct";
/// Its parameters are a builtin function type, and whether it takes further arguments.
const FUNCTION: &str = "llvm.func";
const VOID: &str = "llvm.void";

pub(super) const FUNCTION_TYPE: TypeConstraint =
    TypeConstraint::Where("an LLVM function type", |context, ty| {
        let signature = parameters(context, ty, FUNCTION)
            .and_then(|all| context.signature(context.as_type(all[0])?));
        signature.is_some_and(|(_, results)| results.len() <= 1)
    });

pub(super) const SYNTAX: TypeSyntax = TypeSyntax { parse, print };

fn inner(parser: &mut OpParser) -> ParseResult<Type> {
    parser.type_in_dialect("llvm")
}

fn parse(parser: &mut OpParser, mnemonic: &str) -> ParseResult<Option<Type>> {
    let context = parser.context();
    let body = match mnemonic {
        "void" => return Ok(Some(context.dialect_type(VOID, &[]))),
        "ptr" if !parser.peek("<") => return Ok(Some(pointer(context, 0, None))),
        "ptr" => parse_pointer,
        "array" => parse_array,
        "struct" => parse_struct,
        "func" => parse_function,
        "vec" => parse_vector,
        _ => return Ok(None),
    };
    parser.enclosed("<", ">", body).map(Some)
}

pub(super) fn pointer(context: &Context, space: i64, pointee: Option<Type>) -> Type {
    let pointee = pointee.map_or(Attribute::UNIT, |ty| context.type_attr(ty));
    context.dialect_type(POINTER, &[context.i64_attr(Type::I64, space), pointee])
}

fn parse_pointer(parser: &mut OpParser) -> ParseResult<Type> {
    if parser.at_number() {
        return Ok(pointer(parser.context(), parser.integer()?, None));
    }
    let pointee = inner(parser)?;
    let space = parser.after(",", OpParser::integer)?.unwrap_or(0);
    Ok(pointer(parser.context(), space, Some(pointee)))
}

fn sized_element(parser: &mut OpParser) -> ParseResult<(i64, Type)> {
    let length = parser.dimension()?;
    parser.dimension_separator()?;
    Ok((length, inner(parser)?))
}

fn parse_array(parser: &mut OpParser) -> ParseResult<Type> {
    let (context, (length, element)) = (parser.context(), sized_element(parser)?);
    Ok(array(context, length, element))
}

fn array(context: &Context, length: i64, element: Type) -> Type {
    let parameters = [
        context.i64_attr(Type::I64, length),
        context.type_attr(element),
    ];
    context.dialect_type(ARRAY, &parameters)
}

/// `!llvm.vec<4 x ptr>` is how releases before 21 write a builtin vector of pointers.
fn parse_vector(parser: &mut OpParser) -> ParseResult<Type> {
    let is_scalable = parser.eat("?");
    if is_scalable {
        parser.dimension_separator()?;
    }
    let (start, (length, element)) = (parser.position(), sized_element(parser)?);
    if length == 0 || parser.context().is_shaped(element) {
        return Err(parser.error_at(start, "a vector needs a positive number of scalars"));
    }
    Ok(parser.context().intern_type(TypeKind::Vector {
        shape: [length].into(),
        scalable: [is_scalable].into(),
        element,
    }))
}

fn parse_struct(parser: &mut OpParser) -> ParseResult<Type> {
    let context = parser.context();
    let [mut name, mut is_packed, mut fields] = [Attribute::UNIT; 3];
    if parser.peek("\"") {
        name = context.string_attr(parser.string()?);
    }
    // A recursive struct mentions itself by name alone.
    if name == Attribute::UNIT || parser.eat(",") {
        is_packed = context.bool_attr(parser.eat("packed"));
        if name == Attribute::UNIT || !parser.eat("opaque") {
            let field = |parser: &mut OpParser| Ok(context.type_attr(inner(parser)?));
            let types: Vec<_> = parser.list_of("(", ")", field)?;
            fields = context.array_attr(&types);
        }
    }
    Ok(context.dialect_type(STRUCT, &[name, is_packed, fields]))
}

fn parse_function(parser: &mut OpParser) -> ParseResult<Type> {
    let (context, result) = (parser.context(), inner(parser)?);
    let (mut inputs, mut is_variadic) = (Vec::new(), false);
    parser.list("(", ")", |parser| {
        if is_variadic {
            return Err(parser.error("`...` must come last"));
        }
        is_variadic = parser.eat("...");
        if !is_variadic {
            inputs.push(inner(parser)?);
        }
        Ok(())
    })?;
    let result = Some(result).filter(|&ty| ty != context.dialect_type(VOID, &[]));
    let signature = context.type_attr(context.function_type(&inputs, result.as_slice()));
    Ok(context.dialect_type(FUNCTION, &[signature, context.bool_attr(is_variadic)]))
}

fn print(context: &Context, name: &str, parameters: &[Attribute]) -> String {
    let text = |ty| {
        let full = context.display_type(ty).to_string();
        full.strip_prefix("!llvm.").unwrap_or(&full).to_owned()
    };
    let type_text = |&attr: &Attribute| context.as_type(attr).map(text);
    let number = |attr| context.as_i64(attr).unwrap_or(0);
    let mut parts: Vec<String> = Vec::new();
    match (name, parameters) {
        (POINTER, &[space, pointee]) => {
            parts.extend(type_text(&pointee));
            parts.extend((number(space) != 0).then(|| number(space).to_string()));
        }
        (ARRAY, &[length, element]) => {
            parts.extend(type_text(&element).map(|ty| format!("{} x {ty}", number(length))));
        }
        (STRUCT, &[name, is_packed, fields]) => {
            parts.extend((name != Attribute::UNIT).then(|| context.display_attr(name).to_string()));
            if let Some(fields) = context.as_array(fields) {
                let fields: Vec<_> = fields.iter().filter_map(type_text).collect();
                let packed = if is_packed == Attribute::TRUE {
                    "packed "
                } else {
                    ""
                };
                parts.push(format!("{packed}({})", fields.join(", ")));
            } else if is_packed != Attribute::UNIT {
                parts.push("opaque".into());
            }
        }
        (FUNCTION, &[signature, is_variadic]) => {
            let signature = context
                .as_type(signature)
                .and_then(|ty| context.signature(ty));
            let (inputs, results) = signature.unwrap_or_default();
            let mut inputs: Vec<_> = inputs.iter().copied().map(text).collect();
            inputs.extend((is_variadic == Attribute::TRUE).then(|| "...".into()));
            let result = results.first().copied().map_or("void".into(), text);
            parts.push(format!("{result} ({})", inputs.join(", ")));
        }
        _ => {}
    }
    match parts.is_empty() {
        true => String::new(),
        false => format!("<{}>", parts.join(", ")),
    }
}

/// An integer, or a vector of integers.
pub(super) const INTEGERS: TypeConstraint =
    TypeConstraint::Where("an integer (or a vector of that)", |context, ty| {
        context.int_width(scalar_of(context, ty)).is_some()
    });

/// A float, or a vector of floats. `!llvm.ppc_fp128` is one, with no model.
pub(super) const FLOATS: TypeConstraint =
    TypeConstraint::Where("a float (or a vector of that)", |context, ty| {
        let kind = context.type_kind(scalar_of(context, ty));
        matches!(kind, TypeKind::Float(_) | TypeKind::Opaque { .. })
    });

/// LLVM has no vectors of rank 0.
fn scalar_of(context: &Context, ty: Type) -> Type {
    match context.type_kind(ty) {
        TypeKind::Vector { element, shape, .. } if !shape.is_empty() => *element,
        _ => ty,
    }
}

/// The function type with a builtin `signature`, which may have at most one result.
pub(super) fn function(context: &Context, signature: Type, is_variadic: bool) -> Option<Type> {
    let parameters = [context.type_attr(signature), context.bool_attr(is_variadic)];
    (context.signature(signature)?.1.len() <= 1)
        .then(|| context.dialect_type(FUNCTION, &parameters))
}

/// The struct of these fields, with no name.
pub(super) fn literal_struct(context: &Context, fields: &[Type]) -> Type {
    let fields: Vec<_> = fields.iter().map(|&ty| context.type_attr(ty)).collect();
    context.dialect_type(
        STRUCT,
        &[
            Attribute::UNIT,
            Attribute::FALSE,
            context.array_attr(&fields),
        ],
    )
}

/// The array that holds the bytes of a string attribute.
pub(super) fn of_string(context: &Context, value: Attribute) -> Option<Type> {
    match context.attr_kind(value) {
        AttrKind::String { bytes, .. } => Some(array(context, bytes.len() as i64, Type::I8)),
        _ => None,
    }
}

/// A vector of one dimension, with another length.
pub(super) fn with_length(context: &Context, vector: Type, length: i64) -> Option<Type> {
    let mut kind = context.type_kind(vector).clone();
    match &mut kind {
        TypeKind::Vector { shape, .. } if shape.len() == 1 && length > 0 => shape[0] = length,
        _ => return None,
    }
    Some(context.intern_type(kind))
}

fn parameters<'c>(context: &'c Context, ty: Type, wanted: &str) -> Option<&'c [Attribute]> {
    match context.type_kind(ty) {
        TypeKind::Dialect { name, parameters } if context.ident_str(*name) == wanted => {
            Some(parameters)
        }
        _ => None,
    }
}

pub(super) fn address_space(context: &Context, pointer: Type) -> Option<i64> {
    context.as_i64(parameters(context, pointer, POINTER)?[0])
}

/// What a pointer type of release 16 points to.
pub(super) fn pointee(context: &Context, pointer: Type) -> Option<Type> {
    context.as_type(parameters(context, pointer, POINTER)?[1])
}

/// The length and the element type of an array.
pub(super) fn as_array(context: &Context, ty: Type) -> Option<(u64, Type)> {
    let parameters = parameters(context, ty, ARRAY)?;
    Some((
        context.as_enum(parameters[0])?,
        context.as_type(parameters[1])?,
    ))
}

/// The fields of a struct, and whether it is packed.
pub(super) fn as_struct(context: &Context, ty: Type) -> Option<(Vec<Type>, bool)> {
    let parameters = parameters(context, ty, STRUCT)?;
    let fields = context.as_array(parameters[2])?.iter();
    Some((
        fields.filter_map(|&field| context.as_type(field)).collect(),
        parameters[1] == Attribute::TRUE,
    ))
}

/// The type at a position in nested structs and arrays.
pub(super) fn part(context: &Context, whole: Type, position: &[i64]) -> Option<Type> {
    position
        .iter()
        .try_fold(whole, |ty, &index| match as_array(context, ty) {
            Some((length, element)) => (u64::try_from(index).ok()? < length).then_some(element),
            None => as_struct(context, ty)?
                .0
                .get(usize::try_from(index).ok()?)
                .copied(),
        })
}

pub(super) fn is_pointer(context: &Context, ty: Type) -> bool {
    parameters(context, ty, POINTER).is_some()
}
