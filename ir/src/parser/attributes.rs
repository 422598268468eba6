//! Attributes, apart from elements, locations, affine structures and those of dialects.

use rustc_hash::FxHashSet;

use super::numbers::LiteralKind;
use crate::{
    AttrKind, Attribute, DYNAMIC, EnumDef, NamedAttr, NamedAttrs, OpParser, OpState, ParseResult,
    Type, TypeKind,
};

impl OpParser<'_> {
    /// An attribute.
    pub fn attribute(&mut self) -> ParseResult<Attribute> {
        self.attribute_of_type(None)
    }

    /// An attribute. If `ty` is given, the attribute has that type and does not write it.
    pub fn attribute_of_type(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        match self.byte_at(0) {
            b'-' | b'0'..=b'9' => self.number_attribute(ty),
            b'"' => {
                let bytes = self.string()?.into();
                let ty = self.trailing_type(ty)?;
                Ok(self.context.intern_attr(AttrKind::String { bytes, ty }))
            }
            b'@' => self.symbol_reference(),
            b'#' => self.nested(|parser| parser.dialect_attribute(ty)),
            b'[' => self.nested(|parser| {
                let elements: Vec<_> = parser.list_of("[", "]", |parser| parser.attribute())?;
                Ok(parser.context.array_attr(&elements))
            }),
            b'{' => {
                let mut entries = NamedAttrs::new();
                self.dictionary(&mut entries)?;
                Ok(self.context.dictionary_attr(&entries))
            }
            _ => self.keyword_attribute(ty),
        }
    }

    fn keyword_attribute(&mut self, ty: Option<Type>) -> ParseResult<Attribute> {
        let word = self.peek_keyword();
        let read: fn(&mut Self, Option<Type>) -> ParseResult<Attribute> = match word {
            "true" => |_, _| Ok(Attribute::TRUE),
            "false" => |_, _| Ok(Attribute::FALSE),
            "unit" => |_, _| Ok(Attribute::UNIT),
            "dense" => Self::dense_elements,
            "dense_resource" => Self::dense_resource,
            "sparse" => Self::sparse_elements,
            "array" => |parser, _| parser.dense_array(),
            "affine_map" => |parser, _| parser.affine_map_attribute(),
            "affine_set" => |parser, _| parser.integer_set_attribute(),
            "strided" => |parser, _| parser.strided_layout(),
            "distinct" => |parser, _| parser.distinct(),
            "loc" => |parser, _| parser.parenthesised_location(),
            _ if self.at_type() => return Ok(self.context.type_attr(self.ty()?)),
            _ => return Err(self.expected("an attribute")),
        };
        self.advance(word.len());
        self.nested(|parser| read(parser, ty))
    }

    /// The type that is implied, or else `: type` if that is next. `none` is the same as no type.
    pub(super) fn trailing_type(&mut self, implied: Option<Type>) -> ParseResult<Option<Type>> {
        let ty = match implied {
            None => self.after(":", Self::ty)?,
            _ => implied,
        };
        Ok(ty.filter(|&ty| ty != Type::NONE))
    }

    fn number_attribute(&mut self, implied: Option<Type>) -> ParseResult<Attribute> {
        let literal = self.number()?;
        let ty = match implied {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if literal.kind == LiteralKind::Float => Type::F64,
            None => Type::I64,
        };
        Ok(self.context.splat_attr(ty, self.literal_bits(literal, ty)?))
    }

    pub(super) fn symbol_reference(&mut self) -> ParseResult<Attribute> {
        let mut path = vec![self.context.ident(&self.symbol_name()?)];
        while self.eat("::") {
            path.push(self.context.ident(&self.symbol_name()?));
        }
        Ok(self.context.intern_attr(AttrKind::SymbolRef(path.into())))
    }

    /// `{name = value, name}`, added to `entries`.
    pub fn dictionary(&mut self, entries: &mut NamedAttrs) -> ParseResult<()> {
        /// Up to here a search of the entries is quicker than a set.
        const FEW: usize = 16;
        let mut later_names = FxHashSet::default();
        self.nested(|parser| {
            parser.list("{", "}", |parser| {
                let (start, text) = (parser.position, parser.keyword_or_string()?);
                let name = parser.context.ident(&text);
                if text.is_empty() {
                    return Err(parser.error_at(start, "the name of an attribute cannot be empty"));
                }
                if entries.iter().take(FEW).any(|entry| entry.name == name)
                    || (entries.len() >= FEW && !later_names.insert(name))
                {
                    let problem = format!("the attribute `{text}` is given twice");
                    return Err(parser.error_at(start, problem));
                }
                let value = parser.after("=", Self::attribute)?;
                let value = value.unwrap_or(Attribute::UNIT);
                entries.push(NamedAttr { name, value });
                Ok(())
            })
        })
    }

    /// `{...}` if it is next, added to the op's attributes.
    pub fn attr_dict(&mut self, state: &mut OpState) -> ParseResult<()> {
        if self.peek("{") && !self.peek("{-#") {
            self.dictionary(&mut state.attributes)
        } else {
            Ok(())
        }
    }

    /// `attributes {...}` if it is next, added to the op's attributes.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> ParseResult<()> {
        if self.eat("attributes") {
            self.dictionary(&mut state.attributes)
        } else {
            Ok(())
        }
    }

    /// A case of an enum, or flags with commas between them.
    pub fn enum_value(&mut self, def: &EnumDef) -> ParseResult<u64> {
        let mut value = 0;
        loop {
            let (start, word) = (self.position, self.keyword_or_string()?);
            value |= def.value_of(&word).ok_or_else(|| {
                let cases: Vec<_> = def.cases.iter().map(|case| case.0).collect();
                self.error_at(
                    start,
                    format!("`{word}` is not one of: {}", cases.join(", ")),
                )
            })?;
            if def.separator.is_none() || !self.eat(",") {
                return Ok(value);
            }
        }
    }

    fn dense_array(&mut self) -> ParseResult<Attribute> {
        self.expect("<")?;
        let (start, element) = (self.position, self.ty()?);
        let width = match self.context.type_kind(element) {
            TypeKind::Index => None,
            _ => self.context.storage_width(element),
        };
        if !width.is_some_and(|width| width == 1 || width.is_multiple_of(8)) {
            let problem = "a dense array holds `i1`, or integers or floats of whole bytes";
            return Err(self.error_at(start, problem));
        }
        let mut values = Vec::new();
        if self.eat(":") {
            self.separated(|parser| {
                parser
                    .number_of_type(element)
                    .map(|value| values.push(value))
            })?;
        }
        self.expect(">")?;
        Ok(self.context.intern_attr(AttrKind::DenseArray {
            element,
            values: values.into(),
        }))
    }

    fn strided_layout(&mut self) -> ParseResult<Attribute> {
        let extent = |parser: &mut Self| {
            if parser.eat("?") {
                Ok(DYNAMIC)
            } else {
                parser.integer()
            }
        };
        self.expect("<")?;
        let (strides, mut offset): (Vec<_>, _) = (self.list_of("[", "]", extent)?, 0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = extent(self)?;
        }
        self.expect(">")?;
        Ok(self.context.intern_attr(AttrKind::Strided {
            strides: strides.into(),
            offset,
        }))
    }

    fn distinct(&mut self) -> ParseResult<Attribute> {
        self.expect("[")?;
        let (start, id) = (self.position, self.unsigned()?);
        self.expect("]")?;
        self.expect("<")?;
        let referenced = if self.peek(">") {
            Attribute::UNIT
        } else {
            self.attribute()?
        };
        self.expect(">")?;
        if *self.aliases.distinct.entry(id).or_insert(referenced) != referenced {
            let problem = format!("`distinct[{id}]` referred to something else before");
            return Err(self.error_at(start, problem));
        }
        Ok(self
            .context
            .intern_attr(AttrKind::Distinct { id, referenced }))
    }
}
