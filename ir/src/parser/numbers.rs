//! Number literals, and their conversion to a type.

use foldcheck_numbers::{Bits, FloatFormat};

use crate::limits::{MAX_CHECKED_WIDTH, MAX_LITERAL_DIGITS, MAX_WIDE_LITERAL_BITS};
use crate::{INDEX_ATTRIBUTE_WIDTH, OpParser, ParseResult, Signedness, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LiteralKind {
    Integer,
    Float,
    Bool,
    String,
}

/// A token whose type is not known yet. A sign is not part of the text.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub kind: LiteralKind,
    pub text: &'a str,
    pub start: u32,
    pub is_negative: bool,
}

impl<'a> OpParser<'a> {
    /// Whether a number is next.
    pub fn at_number(&self) -> bool {
        self.byte_at(0).is_ascii_digit() || (self.byte_at(0) == b'-' && self.byte_at(1) != b'>')
    }

    pub(super) fn number(&mut self) -> ParseResult<Literal<'a>> {
        let start = self.position;
        let is_negative = self.eat("-");
        let (kind, length) = self.number_extent();
        if length == 0 {
            return Err(self.expected("a number"));
        }
        if length > MAX_LITERAL_DIGITS {
            return Err(self.past_limit(start, "this number", MAX_LITERAL_DIGITS, "digits"));
        }
        Ok(Literal {
            kind,
            text: self.take(length),
            start: start as u32,
            is_negative,
        })
    }

    fn number_extent(&self) -> (LiteralKind, usize) {
        let digits_from = |offset| self.scan(offset, |byte| byte.is_ascii_digit());
        if self.peek("0x") && self.byte_at(2).is_ascii_hexdigit() {
            return (
                LiteralKind::Integer,
                self.scan(2, |byte| byte.is_ascii_hexdigit()),
            );
        }
        let whole = digits_from(0);
        if whole == 0 || self.byte_at(whole) != b'.' {
            return (LiteralKind::Integer, whole);
        }
        let fraction = digits_from(whole + 1);
        let exponent =
            fraction + 1 + usize::from(matches!(self.byte_at(fraction + 1), b'+' | b'-'));
        let has_exponent = matches!(self.byte_at(fraction), b'e' | b'E')
            && self.byte_at(exponent).is_ascii_digit();
        (
            LiteralKind::Float,
            if has_exponent {
                digits_from(exponent)
            } else {
                fraction
            },
        )
    }

    /// A number, `true` or `false`.
    pub(super) fn number_or_bool(&mut self) -> ParseResult<Literal<'a>> {
        let start = self.position as u32;
        match self.peek_keyword() {
            word @ ("true" | "false") => Ok(Literal {
                kind: LiteralKind::Bool,
                text: self.take(word.len()),
                start,
                is_negative: false,
            }),
            _ => self.number(),
        }
    }

    /// An integer that fits in 64 bits, signed.
    pub fn integer(&mut self) -> ParseResult<i64> {
        let literal = self.number()?;
        let bits = self.literal_bits(literal, Type::INDEX)?;
        Ok(bits.to_i64().expect("an index has 64 bits"))
    }

    /// An integer that is not negative and fits in `T`.
    pub(super) fn unsigned<T: TryFrom<i64>>(&mut self) -> ParseResult<T> {
        let start = self.position;
        T::try_from(self.integer()?)
            .map_err(|_| self.error_at(start, "this number is out of range"))
    }

    /// A number, `true` or `false`, as a value of the integer, index or float type `ty`.
    pub fn number_of_type(&mut self, ty: Type) -> ParseResult<Bits> {
        let literal = self.number_or_bool()?;
        self.literal_bits(literal, ty)
    }

    /// `-1` takes two bytes to write, and megabytes to hold in the widest type.
    fn count_wide_bits(&self, literal: Literal<'_>, width: usize) -> ParseResult<()> {
        if width > MAX_CHECKED_WIDTH {
            self.wide_bits.update(|bits| bits + width);
            if self.wide_bits.get() > MAX_WIDE_LITERAL_BITS {
                let what = "the total size of very wide numbers";
                return Err(self.past_limit(
                    literal.start as usize,
                    what,
                    MAX_WIDE_LITERAL_BITS,
                    "bits",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn literal_bits(&self, literal: Literal<'_>, ty: Type) -> ParseResult<Bits> {
        let bits = match (literal.kind, self.context.type_kind(ty)) {
            (LiteralKind::Bool, TypeKind::Integer { width: 1, .. }) => {
                Ok(Bits::from_bool(literal.text == "true"))
            }
            (LiteralKind::Integer, TypeKind::Integer { width, signedness }) => {
                self.count_wide_bits(literal, *width as usize)?;
                integer_bits(literal, *width, *signedness)
            }
            (LiteralKind::Integer, TypeKind::Index) => {
                integer_bits(literal, INDEX_ATTRIBUTE_WIDTH, Signedness::Signed)
            }
            (LiteralKind::Integer | LiteralKind::Float, TypeKind::Float(format)) => {
                float_bits(literal, *format, self.options.printed_by_mlir)
            }
            _ => Err("this literal cannot have the type"),
        };
        bits.map_err(|problem| {
            self.error_at(
                literal.start as usize,
                format!("{problem} `{}`", self.context.display_type(ty)),
            )
        })
    }
}

fn integer_bits(
    literal: Literal<'_>,
    width: u32,
    signedness: Signedness,
) -> Result<Bits, &'static str> {
    const OUT_OF_RANGE: &str = "this integer is out of range for";
    if !literal.is_negative {
        return Bits::parse(width, literal.text, signedness).map_err(|_| OUT_OF_RANGE);
    }
    // MLIR refuses `-0`, as does this test of the sign.
    let value = Bits::parse(width, literal.text, Signedness::Unsigned)
        .map_err(|_| OUT_OF_RANGE)?
        .wrapping_neg();
    if value.is_negative() && signedness != Signedness::Unsigned {
        Ok(value)
    } else {
        Err(OUT_OF_RANGE)
    }
}

fn float_bits(
    literal: Literal<'_>,
    format: FloatFormat,
    in_full: bool,
) -> Result<Bits, &'static str> {
    match literal.kind {
        LiteralKind::Float => {
            let sign = if literal.is_negative { "-" } else { "" };
            let text = [sign, literal.text].concat();
            let bits = if in_full && format.width() > 64 {
                format.parse(&text)
            } else {
                format.parse_mlir(&text)
            };
            bits.map_err(|_| "this is not a value of")
        }
        _ if !literal.text.starts_with("0x") => Err("add a decimal point to make this a value of"),
        _ if literal.is_negative => Err("a minus sign cannot precede the bits of"),
        _ => Bits::parse(format.width(), literal.text, Signedness::Unsigned)
            .map_err(|_| "these are too many bits for"),
    }
}
