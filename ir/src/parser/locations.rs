//! Locations. Those that follow an op or an argument are checked and dropped, since an op's place
//! in the file being read says more.

use crate::{AttrKind, Attribute, Location, OpParser, ParseResult};

impl OpParser<'_> {
    /// `loc(...)` if it is next.
    pub fn skip_location(&mut self) -> ParseResult<()> {
        if !self.eat("loc") {
            return Ok(());
        }
        self.expect("(")?;
        let is_alias = self.sigil_name_length(b'#', "").is_ok_and(|length| {
            !self.rest()[..length].contains('.') && self.byte_at(length) != b'<'
        });
        if is_alias {
            // Only here may an alias be used before its definition.
            let use_site = (self.position, self.sigil_name(b'#', "a location")?);
            self.aliases.locations.push(use_site);
        } else {
            self.location()?;
        }
        self.expect(")")
    }

    pub(super) fn parenthesised_location(&mut self) -> ParseResult<Attribute> {
        self.enclosed("(", ")", Self::location)
    }

    /// Whether an attribute is a location, or is unknown and so may be one.
    pub(super) fn is_location(&self, attr: Attribute) -> bool {
        matches!(
            self.context.attr_kind(attr),
            AttrKind::Location(_) | AttrKind::Opaque { .. }
        )
    }

    fn location(&mut self) -> ParseResult<Attribute> {
        if self.peek("#") {
            let (start, attr) = (self.position, self.attribute()?);
            return if self.is_location(attr) {
                Ok(attr)
            } else {
                Err(self.error_at(start, "this is not a location"))
            };
        }
        let location = self.nested(|parser| {
            if parser.eat("unknown") {
                Ok(Location::Unknown)
            } else if parser.eat("callsite") {
                parser.call_site()
            } else if parser.eat("fused") {
                parser.fused_location()
            } else if parser.peek("\"") {
                parser.file_or_name_location()
            } else {
                Err(parser.expected("a location"))
            }
        })?;
        Ok(self.context.intern_attr(AttrKind::Location(location)))
    }

    fn call_site(&mut self) -> ParseResult<Location> {
        self.expect("(")?;
        let callee = self.location()?;
        self.expect("at")?;
        let caller = self.location()?;
        self.expect(")")?;
        Ok(Location::CallSite { callee, caller })
    }

    fn fused_location(&mut self) -> ParseResult<Location> {
        let read_metadata = |parser: &mut Self| parser.enclosed("<", ">", Self::attribute);
        let metadata = self.peek("<").then(|| read_metadata(self)).transpose()?;
        let parts: Vec<_> = self.list_of("[", "]", Self::location)?;
        Ok(Location::Fused {
            metadata,
            parts: parts.into(),
        })
    }

    fn file_or_name_location(&mut self) -> ParseResult<Location> {
        let name = self.context.string_attr(self.string()?);
        if !self.eat(":") {
            let child = if self.peek("(") {
                Some(self.parenthesised_location()?)
            } else {
                None
            };
            let child = child.filter(|&child| {
                *self.context.attr_kind(child) != AttrKind::Location(Location::Unknown)
            });
            return Ok(Location::Name { name, child });
        }
        let line = self.unsigned()?;
        let has_column = self.eat(":");
        let start = (line, if has_column { self.unsigned()? } else { 0 });
        let mut end = start;
        if has_column && self.eat("to") {
            if !self.peek(":") {
                end.0 = self.unsigned()?;
            }
            self.expect(":")?;
            end.1 = self.unsigned()?;
        }
        Ok(Location::File {
            file: name,
            start,
            end,
        })
    }
}
