//! Types.

use foldcheck_numbers::FloatFormat;

use crate::limits::MAX_INTEGER_WIDTH;
use crate::{
    AttrKind, Attribute, DYNAMIC, OpParser, ParseResult, Signedness, Type, TypeKind, Types,
};

/// The signedness and the digits of the width, if `word` names an integer type.
fn split_integer_type(word: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', _, ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', _, ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', _, ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    digits
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then_some((signedness, digits))
}

impl OpParser<'_> {
    /// Whether a type is next.
    pub(crate) fn at_type(&self) -> bool {
        let word = self.peek_keyword();
        matches!(self.byte_at(0), b'(' | b'!')
            || matches!(
                word,
                "index" | "none" | "token" | "complex" | "tuple" | "vector" | "tensor" | "memref"
            )
            || split_integer_type(word).is_some()
            || FloatFormat::from_name(word).is_some()
    }

    /// A type.
    pub fn ty(&mut self) -> ParseResult<Type> {
        let word = self.peek_keyword();
        let ty = match word {
            "" if self.peek("(") => return self.nested(Self::function_type),
            "" if self.peek("!") => return self.nested(Self::dialect_type),
            "complex" | "tuple" | "vector" | "tensor" | "memref" => {
                return self.nested(Self::composite_type);
            }
            "index" => Type::INDEX,
            "f32" => Type::F32,
            "f64" => Type::F64,
            "none" => Type::NONE,
            "token" => self.context.intern_type(TypeKind::Token),
            _ => match split_integer_type(word) {
                Some((signedness, digits)) => self.integer_type(signedness, digits)?,
                None => self.context.float_type(
                    FloatFormat::from_name(word).ok_or_else(|| self.expected("a type"))?,
                ),
            },
        };
        self.advance(word.len());
        Ok(ty)
    }

    fn integer_type(&self, signedness: Signedness, digits: &str) -> ParseResult<Type> {
        let Some(width) = digits
            .parse()
            .ok()
            .filter(|&width| width <= MAX_INTEGER_WIDTH)
        else {
            return Err(self.past_limit(
                self.position,
                "this integer type",
                MAX_INTEGER_WIDTH as usize,
                "bits",
            ));
        };
        Ok(match signedness {
            Signedness::Signless => self.context.int_type(width),
            _ => self
                .context
                .intern_type(TypeKind::Integer { width, signedness }),
        })
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> ParseResult<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> ParseResult<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// `-> type` or `-> (types)`. No arrow means no types.
    pub fn optional_arrow_types(&mut self) -> ParseResult<Types> {
        Ok(self.after("->", Self::result_types)?.unwrap_or_default())
    }

    fn result_types(&mut self) -> ParseResult<Types> {
        if self.peek("(") {
            self.list_of("(", ")", Self::ty)
        } else {
            Ok(Types::from_elem(self.ty()?, 1))
        }
    }

    /// A function type, as its inputs and its results.
    pub fn signature(&mut self) -> ParseResult<(Types, Types)> {
        if self.peek("!") {
            let start = self.position;
            let (inputs, results) = self
                .context
                .signature(self.ty()?)
                .ok_or_else(|| self.error_at(start, "expected a function type"))?;
            return Ok((inputs.into(), results.into()));
        }
        let inputs = self.list_of("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    fn function_type(&mut self) -> ParseResult<Type> {
        let (inputs, results) = self.signature()?;
        Ok(self.context.function_type(&inputs, &results))
    }

    fn composite_type(&mut self) -> ParseResult<Type> {
        let word = self.keyword()?;
        if word == "tuple" {
            let elements: Types = self.list_of("<", ">", Self::ty)?;
            return Ok(self
                .context
                .intern_type(TypeKind::Tuple(elements[..].into())));
        }
        self.expect("<")?;
        let kind = match word {
            "complex" => TypeKind::Complex(self.element_type(word)?),
            "vector" => self.vector_body()?,
            "tensor" => self.tensor_body()?,
            _ => self.memref_body()?,
        };
        self.expect(">")?;
        Ok(self.context.intern_type(kind))
    }

    fn element_type(&mut self, container: &str) -> ParseResult<Type> {
        let start = self.position;
        let ty = self.ty()?;
        let is_allowed = match self.context.type_kind(ty) {
            TypeKind::Integer { .. } | TypeKind::Float(_) => true,
            TypeKind::Index | TypeKind::Dialect { .. } | TypeKind::Opaque { .. } => {
                container != "complex"
            }
            TypeKind::Complex(_) | TypeKind::Vector { .. } => {
                matches!(container, "tensor" | "memref")
            }
            TypeKind::MemRef { .. } => container == "memref",
            _ => false,
        };
        if !is_allowed {
            let problem = format!(
                "a {container} cannot hold `{}`",
                self.context.display_type(ty)
            );
            return Err(self.error_at(start, problem));
        }
        Ok(ty)
    }

    /// A size. It is always decimal, since `0x4` is the start of a shape.
    pub fn dimension(&mut self) -> ParseResult<i64> {
        let length = self.scan(0, |byte| byte.is_ascii_digit());
        let size = self.rest()[..length]
            .parse()
            .map_err(|_| self.expected("a dimension that fits in 63 bits"))?;
        self.advance(length);
        Ok(size)
    }

    /// The `x` after a size, which needs no space after it.
    pub fn dimension_separator(&mut self) -> ParseResult<()> {
        if self.byte_at(0) != b'x' {
            return Err(self.expected("`x`"));
        }
        self.advance(1);
        Ok(())
    }

    fn vector_body(&mut self) -> ParseResult<TypeKind> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while matches!(self.byte_at(0), b'[' | b'0'..=b'9') {
            let (start, is_scalable) = (self.position, self.eat("["));
            // MLIR 16 puts a run of scalable dimensions in one pair of brackets.
            loop {
                shape.push(self.dimension()?);
                scalable.push(is_scalable);
                if shape.last() == Some(&0) {
                    return Err(self.error_at(start, "the dimensions of a vector must be positive"));
                }
                let is_last = !is_scalable || self.eat("]");
                self.dimension_separator()?;
                if is_last {
                    break;
                }
            }
        }
        Ok(TypeKind::Vector {
            shape: shape.into(),
            scalable: scalable.into(),
            element: self.element_type("vector")?,
        })
    }

    fn optional_shape(&mut self) -> ParseResult<Option<Box<[i64]>>> {
        if self.eat("*") {
            return self.dimension_separator().map(|()| None);
        }
        let mut shape = Vec::new();
        while matches!(self.byte_at(0), b'?' | b'0'..=b'9') {
            shape.push(if self.eat("?") {
                DYNAMIC
            } else {
                self.dimension()?
            });
            self.dimension_separator()?;
        }
        Ok(Some(shape.into()))
    }

    fn tensor_body(&mut self) -> ParseResult<TypeKind> {
        let shape = self.optional_shape()?;
        let element = self.element_type("tensor")?;
        let encoding = if shape.is_some() && self.eat(",") {
            Some(self.attribute()?)
        } else {
            None
        };
        Ok(TypeKind::Tensor {
            shape,
            element,
            encoding,
        })
    }

    fn memref_body(&mut self) -> ParseResult<TypeKind> {
        let shape = self.optional_shape()?;
        let element = self.element_type("memref")?;
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let (start, attr) = (self.position, self.attribute()?);
            // Only its place tells an unknown layout from an unknown memory space.
            let is_unknown_layout =
                self.peek(",") && matches!(self.context.attr_kind(attr), AttrKind::Opaque { .. });
            let layout_rank = self.layout_rank(attr).or(shape
                .as_ref()
                .filter(|_| is_unknown_layout)
                .map(|shape| shape.len()));
            match layout_rank {
                _ if memory_space.is_some() => {
                    return Err(self.error_at(start, "the memory space must come last"));
                }
                Some(rank) if shape.as_ref().map(|shape| shape.len()) != Some(rank) => {
                    let problem = format!("this layout is for a memref of rank {rank}");
                    return Err(self.error_at(start, problem));
                }
                Some(_) => layout = Some(attr),
                None if self.is_memory_space(attr) => memory_space = Some(attr),
                None => {
                    return Err(self.error_at(start, "this is neither a layout nor a memory space"));
                }
            }
        }
        let context = self.context;
        layout.take_if(|attr| {
            context
                .as_affine_map(*attr)
                .is_some_and(|map| map.is_identity())
        });
        memory_space.take_if(|attr| context.as_i64(*attr) == Some(0));
        Ok(TypeKind::MemRef {
            shape,
            element,
            layout,
            memory_space,
        })
    }

    fn layout_rank(&self, attr: Attribute) -> Option<usize> {
        match self.context.attr_kind(attr) {
            AttrKind::AffineMap(map) => Some(map.dims as usize),
            AttrKind::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        }
    }

    fn is_memory_space(&self, attr: Attribute) -> bool {
        use AttrKind::{Dialect, Dictionary, Enum, Integer, Opaque, String};
        matches!(
            self.context.attr_kind(attr),
            Integer { .. }
                | String { .. }
                | Dictionary(_)
                | Enum { .. }
                | Dialect { .. }
                | Opaque { .. }
        )
    }
}
