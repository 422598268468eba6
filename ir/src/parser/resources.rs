//! The `{-# ... #-}` sections of a file, which hold the data of `dense_resource` attributes.

use rustc_hash::FxHashMap;

use super::elements::decode_hex;
use crate::{Attribute, Ident, OpParser, ParseResult};

const OPEN: &str = "{-#";

#[derive(Default)]
pub(super) struct Resources {
    /// The bytes of each builtin resource, as a string attribute.
    data: FxHashMap<Ident, Attribute>,
    has_looked_ahead: bool,
}

impl OpParser<'_> {
    /// A section, which is kept so that it can be printed back.
    pub(super) fn file_metadata(&mut self) -> ParseResult<()> {
        let start = self.position;
        self.resource_section()?;
        self.module
            .file_metadata
            .push(self.text[start..self.previous_end].replace('\r', "").into());
        Ok(())
    }

    /// The data of a resource. Sections follow the ops that use them, so this reads ahead.
    pub(super) fn resource_data(&mut self, key: Ident) -> Option<Attribute> {
        if !std::mem::replace(&mut self.resources.has_looked_ahead, true) {
            let here = (self.position, self.previous_end);
            while let Some(distance) = self.rest().find(OPEN) {
                self.position += distance;
                // This may be inside a comment. A real fault is reported when it is reached.
                self.resource_section().ok();
            }
            (self.position, self.previous_end) = here;
        }
        self.resources.data.get(&key).copied()
    }

    /// `{-# kind: { owner: { key: value } } #-}`.
    fn resource_section(&mut self) -> ParseResult<()> {
        self.list(OPEN, "#-}", |parser| {
            if !(parser.eat("dialect_resources") || parser.eat("external_resources")) {
                return Err(parser.expected("`dialect_resources` or `external_resources`"));
            }
            parser.keyed_entries(|parser, owner| {
                parser.keyed_entries(|parser, key| parser.resource(owner, key))
            })
        })
    }

    /// `: { key ..., key ... }`.
    fn keyed_entries(
        &mut self,
        mut entry: impl FnMut(&mut Self, &str) -> ParseResult<()>,
    ) -> ParseResult<()> {
        self.expect(":")?;
        self.list("{", "}", |parser| {
            let key = parser.keyword_or_string()?;
            entry(parser, &key)
        })
    }

    fn resource(&mut self, owner: &str, key: &str) -> ParseResult<()> {
        self.expect(":")?;
        if owner != "builtin" {
            return if self.eat("true") || self.eat("false") {
                Ok(())
            } else {
                self.string().map(drop)
            };
        }
        let start = self.position;
        self.string()?;
        let blob = decode_hex(&self.text[start..self.previous_end]).unwrap_or_default();
        let Some((_, data)) = blob
            .split_first_chunk()
            .filter(|(alignment, _)| u32::from_le_bytes(**alignment).count_ones() <= 1)
        else {
            return Err(self.error_at(start, "expected `0x`, four bytes of alignment (a power of two) and the data, in hexadecimal"));
        };
        self.resources
            .data
            .insert(self.context.ident(key), self.context.string_attr(data));
        Ok(())
    }
}
