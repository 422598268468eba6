//! The `{-# ... #-}` sections of a file, which hold the data of `dense_resource` attributes.

use rustc_hash::FxHashMap;

use super::elements::decode_hex;
use crate::{Attribute, Ident, OpParser, ParseResult, Resource};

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
        let resources = self.resource_section()?;
        self.module.resources.extend(resources);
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
                let line = self.text[..self.position].rsplit('\n').next();
                if line.is_some_and(|line| line.trim_start().starts_with("//")) {
                    self.position += OPEN.len();
                } else {
                    // This may be inside a string. A real fault is reported when it is reached.
                    self.resource_section().ok();
                }
            }
            (self.position, self.previous_end) = here;
        }
        self.resources.data.get(&key).copied()
    }

    /// `{-# kind: { owner: { key: value } } #-}`.
    fn resource_section(&mut self) -> ParseResult<Vec<Resource>> {
        let mut resources = Vec::new();
        self.list(OPEN, "#-}", |parser| {
            let is_for_dialects = parser.eat("dialect_resources");
            if !is_for_dialects && !parser.eat("external_resources") {
                return Err(parser.expected("`dialect_resources` or `external_resources`"));
            }
            parser.keyed_entries(|parser, owner| {
                parser.keyed_entries(|parser, key| {
                    let [dialect, key] = [owner, key].map(|name| parser.context.ident(name));
                    let data = parser.resource(owner, key)?;
                    resources.extend(is_for_dialects.then_some(Resource { dialect, key, data }));
                    Ok(())
                })
            })
        })?;
        Ok(resources)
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

    fn resource(&mut self, owner: &str, key: Ident) -> ParseResult<Attribute> {
        self.expect(":")?;
        if let Some(word) = ["true", "false"]
            .into_iter()
            .find(|word| owner != "builtin" && self.eat(word))
        {
            return Ok(self.context.bool_attr(word == "true"));
        }
        let start = self.position;
        let text = self.string()?;
        if owner != "builtin" {
            return Ok(self.context.string_attr(text));
        }
        let blob = decode_hex(&self.text[start..self.previous_end]).unwrap_or_default();
        let Some((_, data)) = blob
            .split_first_chunk()
            .filter(|(alignment, _)| u32::from_le_bytes(**alignment).count_ones() <= 1)
        else {
            return Err(self.error_at(start, "expected `0x`, four bytes of alignment (a power of two) and the data, in hexadecimal"));
        };
        let data = self.context.string_attr(data);
        self.resources.data.insert(key, data);
        Ok(data)
    }
}
