//! Attributes that hold the elements of a vector or tensor.

use foldcheck_numbers::Bits;

use super::cursor::unescape;
use super::numbers::{Literal, LiteralKind};
use crate::limits::{MAX_DENSE_BITS, MAX_DENSE_ELEMENTS, MAX_LITERAL_DIGITS};
use crate::types::static_element_count;
use crate::{AttrKind, Attribute, DYNAMIC, OpParser, ParseResult, Type, TypeKind};

/// Elements as they are written, before their type has been read.
#[derive(Default)]
struct Elements<'a> {
    start: usize,
    /// Empty for a splat.
    shape: Vec<i64>,
    literals: Vec<Literal<'a>>,
    /// How many of the elements are written `(real, imaginary)`.
    pairs: usize,
}

/// The bytes of `"0x..."`, given with its quotes.
pub(super) fn decode_hex(quoted: &str) -> Option<Vec<u8>> {
    let (pairs, odd) = quoted
        .strip_prefix("\"0x")?
        .strip_suffix('"')?
        .as_bytes()
        .as_chunks();
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let bytes = pairs
        .iter()
        .map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8));
    odd.is_empty().then(|| bytes.collect())?
}

impl<'a> OpParser<'a> {
    pub(super) fn dense_elements(&mut self, implied: Option<Type>) -> ParseResult<Attribute> {
        let elements = self.enclosed("<", ">", Self::elements)?;
        let ty = self.elements_type(implied)?;
        self.typed_elements(&elements, ty)
    }

    pub(super) fn dense_resource(&mut self, implied: Option<Type>) -> ParseResult<Attribute> {
        self.expect("<")?;
        let key = self.context.ident(&self.keyword_or_string()?);
        self.expect(">")?;
        let ty = self.shaped_type(implied)?;
        let data = self.resource_data(key);
        Ok(self
            .context
            .intern_attr(AttrKind::DenseResource { ty, key, data }))
    }

    pub(super) fn sparse_elements(&mut self, implied: Option<Type>) -> ParseResult<Attribute> {
        self.expect("<")?;
        let indices = self.elements()?;
        if !self.peek(">") {
            self.expect(",")?;
        }
        let values = self.elements()?;
        self.expect(">")?;
        let ty = self.elements_type(implied)?;
        let (context, start) = (self.context, indices.start);
        let shape = context.shape(ty).unwrap_or_default();
        let index_shape = match &indices.shape[..] {
            [] => vec![i64::from(!indices.literals.is_empty()), shape.len() as i64],
            written => written.to_vec(),
        };
        if index_shape[1..] != [shape.len() as i64] && (index_shape.len(), shape.len()) != (1, 1) {
            let problem = format!("each index must have {} coordinates", shape.len());
            return Err(self.error_at(start, problem));
        }
        let indices =
            self.typed_elements(&indices, context.tensor_type(&index_shape, Type::I64))?;
        let values = self.typed_elements(
            &values,
            context.tensor_type(&index_shape[..1], context.element_type(ty)),
        )?;
        let coordinates = context.as_elements(indices).unwrap_or_default();
        let is_inside = |(coordinate, &size): (&Bits, &i64)| {
            coordinate
                .to_i64()
                .is_some_and(|at| (0..size).contains(&at))
        };
        if !coordinates
            .iter()
            .cycle()
            .zip(shape.iter().cycle())
            .take(coordinates.len().max(shape.len()))
            .all(is_inside)
        {
            return Err(self.error_at(start, "an index lies outside the shape"));
        }
        Ok(context.intern_attr(AttrKind::Sparse {
            ty,
            indices,
            values,
        }))
    }

    fn shaped_type(&mut self, implied: Option<Type>) -> ParseResult<Type> {
        let start = self.position;
        let ty = implied.map_or_else(|| self.colon_type(), Ok)?;
        if self.context.is_shaped(ty) {
            Ok(ty)
        } else {
            Err(self.error_at(start, "elements need a vector, tensor or memref type"))
        }
    }

    fn elements_type(&mut self, implied: Option<Type>) -> ParseResult<Type> {
        let (start, ty) = (self.position, self.shaped_type(implied)?);
        if self
            .context
            .shape(ty)
            .is_none_or(|shape| shape.contains(&DYNAMIC))
        {
            return Err(self.error_at(start, "elements need a type with a static shape"));
        }
        // However they were written, they are printed with a list for each dimension.
        self.reach_depth(self.context.shape(ty).map_or(0, <[i64]>::len))?;
        Ok(ty)
    }

    fn elements(&mut self) -> ParseResult<Elements<'a>> {
        let mut elements = Elements {
            start: self.position,
            ..Elements::default()
        };
        if !self.peek(">") {
            elements.shape = self.element_or_list(&mut elements)?;
            elements.shape.reverse();
        }
        Ok(elements)
    }

    /// Returns the shape of what it read, innermost dimension first.
    fn element_or_list(&mut self, elements: &mut Elements<'a>) -> ParseResult<Vec<i64>> {
        if !self.peek("[") {
            return self.element(elements).map(|()| Vec::new());
        }
        let (mut inner, mut count) = (None, 0);
        self.nested(|parser| {
            parser.list("[", "]", |parser| {
                let (start, shape) = (parser.position, parser.element_or_list(elements)?);
                count += 1;
                if inner.as_ref().is_some_and(|first| *first != shape) {
                    let problem = "this differs in shape from the elements before it";
                    return Err(parser.error_at(start, problem));
                }
                inner = Some(shape);
                Ok(())
            })
        })?;
        let mut shape = inner.unwrap_or_default();
        shape.push(count);
        Ok(shape)
    }

    fn element(&mut self, elements: &mut Elements<'a>) -> ParseResult<()> {
        if elements.literals.len() >= MAX_DENSE_ELEMENTS {
            return Err(self.past_limit(
                elements.start,
                "this attribute",
                MAX_DENSE_ELEMENTS,
                "elements",
            ));
        }
        if self.peek("\"") {
            let (start, length) = (self.position as u32, self.string_length(0)?);
            elements.literals.push(Literal {
                kind: LiteralKind::String,
                text: self.take(length),
                start,
                is_negative: false,
            });
        } else if self.eat("(") {
            elements.literals.push(self.number_or_bool()?);
            self.expect(",")?;
            elements.literals.push(self.number_or_bool()?);
            self.expect(")")?;
            elements.pairs += 1;
        } else {
            elements.literals.push(self.number_or_bool()?);
        }
        Ok(())
    }

    fn typed_elements(&self, elements: &Elements<'a>, ty: Type) -> ParseResult<Attribute> {
        let context = self.context;
        let fail = |problem: &str| {
            Err(self.error_at(
                elements.start,
                format!("{problem} `{}`", context.display_type(ty)),
            ))
        };
        let shape = context.shape(ty).unwrap_or_default();
        let is_splat = elements.shape.is_empty() && !elements.literals.is_empty();
        let fits = if elements.shape.is_empty() {
            is_splat || shape.contains(&0)
        } else {
            elements.shape == shape
        };
        if !fits {
            return fail("these elements do not have the shape of");
        }
        let (scalar, is_complex) = match context.type_kind(context.element_type(ty)) {
            TypeKind::Complex(part) => (*part, true),
            _ => (context.element_type(ty), false),
        };
        let Some(width) = context.storage_width(scalar) else {
            if elements
                .literals
                .iter()
                .any(|literal| literal.kind != LiteralKind::String)
            {
                return fail("only strings can be elements of");
            }
            let values = elements
                .literals
                .iter()
                .map(|literal| unescape(&literal.text[1..literal.text.len() - 1]).into());
            return Ok(context.intern_attr(AttrKind::DenseStrings {
                ty,
                values: values.collect(),
            }));
        };
        if is_splat && elements.literals[0].kind == LiteralKind::String {
            return Ok(context.dense_attr(ty, self.hex_elements(elements.literals[0], ty, width)?));
        }
        if elements.pairs * 2
            != if is_complex {
                elements.literals.len()
            } else {
                0
            }
        {
            return fail(
                "pairs in parentheses are for complex elements, and only for those; the type is",
            );
        }
        if elements.literals.len().saturating_mul(width as usize) > MAX_DENSE_BITS {
            return Err(self.past_limit(elements.start, "this attribute", MAX_DENSE_BITS, "bits"));
        }
        let values: ParseResult<Vec<_>> = elements
            .literals
            .iter()
            .map(|&literal| self.literal_bits(literal, scalar))
            .collect();
        Ok(context.dense_attr(ty, values?))
    }

    fn hex_elements(&self, blob: Literal<'a>, ty: Type, width: u32) -> ParseResult<Vec<Bits>> {
        let (context, start) = (self.context, blob.start as usize);
        let bytes = decode_hex(blob.text)
            .ok_or_else(|| self.error_at(start, "expected `0x` and pairs of hexadecimal digits"))?;
        let per_element = context.numbers_per_element(ty);
        let count = context
            .shape(ty)
            .and_then(static_element_count)
            .map_or(usize::MAX, |count| count as usize)
            .saturating_mul(per_element);
        let stride = width.div_ceil(8) as usize;
        if 2 * stride > MAX_LITERAL_DIGITS {
            return Err(self.past_limit(start, "each element", MAX_LITERAL_DIGITS, "digits"));
        }
        let is_bool = width == 1 && per_element == 1;
        if is_bool && matches!(bytes[..], [0x00 | 0xff]) {
            return Ok(vec![Bits::from_bool(bytes[0] != 0)]);
        }
        // Up to release 22 booleans are packed eight to a byte. Later ones give each its own.
        let is_packed = is_bool && bytes.len() == count.div_ceil(8);
        if !is_packed && bytes.len() == stride * per_element {
            return Ok((0..per_element)
                .map(|part| Bits::from_le_bytes(width, &bytes[part * stride..][..stride]))
                .collect());
        }
        if !is_packed && bytes.len() != count.saturating_mul(stride) {
            let problem = format!(
                "{} bytes are not the size of `{}`",
                bytes.len(),
                context.display_type(ty)
            );
            return Err(self.error_at(start, problem));
        }
        if count > MAX_DENSE_ELEMENTS {
            return Err(self.past_limit(start, "this attribute", MAX_DENSE_ELEMENTS, "elements"));
        }
        let number = |index: usize| match is_packed {
            true => Bits::from_bool(bytes[index / 8] >> (index % 8) & 1 == 1),
            false => Bits::from_le_bytes(width, &bytes[index * stride..][..stride]),
        };
        Ok((0..count).map(number).collect())
    }
}
