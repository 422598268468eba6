//! What starts with `#` or `!`: aliases, and the attributes and types of dialects.

use std::fmt::Write;

use super::cursor::is_name_byte;
use crate::limits::{MAX_ALIAS_EXPANSION, MAX_WRITTEN_OUT_GROWTH};
use crate::{
    AttrKind, Attribute, EnumDef, EnumStorage, Ident, OpParser, ParametricDef, ParseResult, Type,
    TypeKind, TypeSyntax,
};

/// The start of `#dialect.mnemonic<...>` or `#dialect<mnemonic ...>`.
struct Head<'a> {
    start: usize,
    /// The first token, with its sigil.
    token: &'a str,
    /// Whether `<` follows with no space before it.
    has_body: bool,
}

impl<'a> Head<'a> {
    fn is_alias(&self) -> bool {
        !self.has_body && !self.token.contains('.')
    }

    fn dialect_and_mnemonic(&self) -> (&'a str, Option<&'a str>) {
        let name = &self.token[1..];
        name.split_once('.')
            .map_or((name, None), |(dialect, mnemonic)| {
                (dialect, Some(mnemonic))
            })
    }
}

impl<'a> OpParser<'a> {
    fn head(&mut self, sigil: u8) -> ParseResult<Head<'a>> {
        let (start, length) = (self.position, self.sigil_name_length(sigil, "a name")?);
        let has_body = self.byte_at(length) == b'<';
        Ok(Head {
            start,
            token: self.take(length),
            has_body,
        })
    }

    fn alias_value(&mut self, head: &Head<'a>) -> ParseResult<Attribute> {
        self.use_alias(head.start, head.token)?.ok_or_else(|| {
            self.error_at(
                head.start,
                format!("the alias `{}` is not defined", head.token),
            )
        })
    }

    /// Reads a type or attribute that `find` has a definition of, in either spelling.
    fn defined<D, T>(
        &mut self,
        head: &Head<'a>,
        find: impl FnOnce(&str) -> Option<D>,
        read: impl FnOnce(&mut Self, D) -> ParseResult<T>,
    ) -> ParseResult<Option<T>> {
        let (dialect, None) = head.dialect_and_mnemonic() else {
            return find(&head.token[1..])
                .map(|def| read(self, def))
                .transpose();
        };
        let before = (self.position, self.previous_end);
        self.expect("<")?;
        let Some(def) = find(&format!("{dialect}.{}", self.peek_keyword())) else {
            (self.position, self.previous_end) = before;
            return Ok(None);
        };
        self.keyword()?;
        let value = read(self, def)?;
        self.expect(">")?;
        Ok(Some(value))
    }

    pub(super) fn dialect_type(&mut self) -> ParseResult<Type> {
        let (head, context) = (self.head(b'!')?, self.context);
        if head.is_alias() {
            return Ok(context
                .as_type(self.alias_value(&head)?)
                .expect("a type alias holds a type"));
        }
        let (dialect, mnemonic) = head.dialect_and_mnemonic();
        if self.type_syntax(dialect).is_some() {
            return match mnemonic {
                Some(mnemonic) => self.custom_type(dialect, mnemonic),
                None => self.enclosed("<", ">", |parser| parser.type_in_dialect(dialect)),
            };
        }
        let read = |parser: &mut Self, def: &ParametricDef| {
            Ok(context.dialect_type(def.name, &parser.parameters(def, &head)?))
        };
        if let Some(ty) = self.defined(&head, |name| context.registry().type_def(name), read)? {
            return Ok(ty);
        }
        let (dialect, body) = self.opaque(&head)?;
        Ok(context.intern_type(TypeKind::Opaque { dialect, body }))
    }

    fn type_syntax(&self, dialect: &str) -> Option<TypeSyntax> {
        self.context.registry().dialect(dialect)?.type_syntax
    }

    /// A type that needs no prefix if it is of `dialect`, which has a [`TypeSyntax`].
    pub fn type_in_dialect(&mut self, dialect: &str) -> ParseResult<Type> {
        // `token` was a dialect's type before it was a builtin one.
        if self.peek_keyword().is_empty() || self.at_type() && !self.peek("token") {
            return self.ty();
        }
        let mnemonic = self.keyword()?;
        self.nested(|parser| parser.custom_type(dialect, mnemonic))
    }

    fn custom_type(&mut self, dialect: &str, mnemonic: &str) -> ParseResult<Type> {
        if let Some(syntax) = self.type_syntax(dialect)
            && let Some(ty) = (syntax.parse)(self, mnemonic)?
        {
            return Ok(ty);
        }
        let mut body = mnemonic.to_owned();
        if self.peek("<") {
            body += &self.opaque_body()?;
        }
        let (dialect, body) = (self.context.ident(dialect), body.into());
        Ok(self.context.intern_type(TypeKind::Opaque { dialect, body }))
    }

    pub(super) fn dialect_attribute(&mut self, implied: Option<Type>) -> ParseResult<Attribute> {
        let (head, context) = (self.head(b'#')?, self.context);
        if head.is_alias() {
            return self.alias_value(&head);
        }
        let read_other = |parser: &mut Self, def: &ParametricDef| {
            Ok(context.dialect_attr(def.name, &parser.parameters(def, &head)?))
        };
        let known = match self.defined(
            &head,
            |name| context.registry().enum_def(name),
            Self::enum_attribute,
        )? {
            Some(attr) => Some(attr),
            None => self.defined(
                &head,
                |name| context.registry().attribute_def(name),
                read_other,
            )?,
        };
        if let Some(attr) = known {
            self.trailing_type(implied)?;
            return Ok(attr);
        }
        let (dialect, body) = self.opaque(&head)?;
        let ty = self.trailing_type(implied)?;
        Ok(context.intern_attr(AttrKind::Opaque { dialect, body, ty }))
    }

    /// An enum without its name: `<value>` if it is bracketed, and otherwise the bare value.
    pub(crate) fn enum_attribute(&mut self, def: &'static EnumDef) -> ParseResult<Attribute> {
        let value = match def.storage {
            EnumStorage::Bracketed => self.enclosed("<", ">", |it| it.enum_value(def))?,
            _ => self.enum_value(def)?,
        };
        Ok(self.context.enum_attr(def, value))
    }

    fn parameters(&mut self, def: &ParametricDef, head: &Head<'a>) -> ParseResult<Vec<Attribute>> {
        let mut parameters = Vec::new();
        if head.has_body && self.peek("<") {
            parameters = self.list_of("<", ">", Self::attribute)?;
        }
        def.check(self.context, &parameters)
            .map_err(|problem| self.error_at(head.start, format!("`{}` {problem}", def.name)))?;
        Ok(parameters)
    }

    fn opaque(&mut self, head: &Head<'a>) -> ParseResult<(Ident, Box<str>)> {
        let (dialect, mnemonic) = head.dialect_and_mnemonic();
        self.check_dialect_allowed(dialect, head.start)?;
        let bracketed = if head.has_body {
            self.opaque_body()?
        } else {
            String::new()
        };
        let body = match mnemonic {
            Some(mnemonic) => [mnemonic, &bracketed].concat().into(),
            None => bracketed[1..bracketed.len() - 1].into(),
        };
        Ok((self.context.ident(dialect), body))
    }

    pub(super) fn check_dialect_allowed(&self, dialect: &str, start: usize) -> ParseResult<()> {
        if self.options.allow_unregistered_dialects
            || self.context.registry().dialect(dialect).is_some()
        {
            return Ok(());
        }
        Err(self.error_at(start, format!("the dialect `{dialect}` is not registered, and unregistered dialects are not allowed")))
    }

    /// Balanced text in `<>`. Aliases in it are written out: two files may give one alias
    /// different values, and equal text has to mean an equal attribute.
    fn opaque_body(&mut self) -> ParseResult<String> {
        let (mut body, mut closers) = (String::new(), Vec::new());
        let (mut at, mut copied) = (0, 0);
        loop {
            let byte = self.byte_at(at);
            let mut length = 1;
            match byte {
                _ if self.position + at == self.text.len() => {
                    return Err(self.error("this `<` is never closed"));
                }
                b'<' | b'[' | b'{' => closers.push(byte + 2),
                b'(' => closers.push(b')'),
                b'-' if self.byte_at(at + 1) == b'>' => length = 2,
                // `>=` is a relation unless a `<` waits for it.
                b'>' if self.byte_at(at + 1) == b'=' && closers.last() != Some(&b'>') => {}
                b'>' | b']' | b'}' | b')' if closers.pop() != Some(byte) => {
                    return Err(self.error_at(self.position + at, "this bracket matches nothing"));
                }
                b'"' => length = self.string_length(at)?,
                b'\r' => {
                    body.push_str(&self.rest()[copied..at]);
                    copied = at + 1;
                }
                b'#' | b'!' => {
                    length = self.scan(at + 1, is_name_byte) - at;
                    let name = &self.rest()[at..at + length];
                    if self.byte_at(at + length) != b'<'
                        && let Some(value) = self.use_alias(self.position + at, name)?
                    {
                        body.push_str(&self.rest()[copied..at]);
                        self.write_out(value, &mut body)?;
                        copied = at + length;
                    }
                }
                _ => {}
            }
            at += length;
            if closers.is_empty() {
                body.push_str(&self.take(at)[copied..]);
                return Ok(body);
            }
        }
    }

    fn write_out(&mut self, value: Attribute, body: &mut String) -> ParseResult<()> {
        let before = body.len();
        write!(body, "{}", self.context.display_attr(value)).expect("writing to a string succeeds");
        self.aliases.written_out += body.len() - before;
        let limit = MAX_ALIAS_EXPANSION.max(self.text.len().saturating_mul(MAX_WRITTEN_OUT_GROWTH));
        if self.aliases.written_out > limit {
            return Err(self.past_limit(self.position, "the expansion of aliases", limit, "bytes"));
        }
        Ok(())
    }
}
