//! `#name = attribute` and `!name = type`.

use rustc_hash::FxHashMap;

use crate::limits::{MAX_ALIAS_EXPANSION, MAX_ALIAS_USE_GROWTH, MAX_ALIAS_USES};
use crate::{Attribute, OpParser, ParseResult};

#[derive(Clone, Copy)]
struct Alias {
    /// For a type alias, the type as an attribute.
    value: Attribute,
    depth: usize,
    /// The length of its text with every alias in it written out.
    size: usize,
}

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// By name, with the sigil.
    defined: FxHashMap<&'a str, Alias>,
    /// While an alias is being defined, how much text the aliases in it stand for.
    in_definition: Option<usize>,
    /// How much text the aliases used anywhere else stand for.
    in_ops: usize,
    /// How much text has been made by writing out aliases inside unknown types and attributes.
    pub written_out: usize,
    /// Uses of location aliases, which are checked at the end of the file.
    pub locations: Vec<(usize, &'a str)>,
    /// What each `distinct[id]` refers to.
    pub distinct: FxHashMap<u64, Attribute>,
}

impl<'a> OpParser<'a> {
    pub(super) fn alias_definition(&mut self) -> ParseResult<()> {
        let (start, sigil) = (self.position, self.byte_at(0));
        let name = self.sigil_name(sigil, "the name of an alias")?;
        if name.contains('.') {
            let problem = "a name with `.` in it belongs to a dialect, and cannot be an alias";
            return Err(self.error_at(start, problem));
        }
        self.expect("=")?;
        (self.deepest, self.aliases.in_definition) = (0, Some(0));
        let value = if sigil == b'!' {
            self.context.type_attr(self.ty()?)
        } else {
            self.attribute()?
        };
        let expanded = self.aliases.in_definition.take().unwrap_or_default();
        if expanded > MAX_ALIAS_EXPANSION {
            return Err(self.past_limit(
                start,
                "the expansion of this alias",
                MAX_ALIAS_EXPANSION,
                "bytes",
            ));
        }
        let alias = Alias {
            value,
            depth: self.deepest,
            size: expanded + self.previous_end - start,
        };
        match self.aliases.defined.insert(name, alias) {
            Some(_) => Err(self.error_at(start, format!("the alias `{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    /// What the alias that is written at `start` stands for, if it is defined.
    pub(super) fn use_alias(&mut self, start: usize, name: &str) -> ParseResult<Option<Attribute>> {
        let Some(&alias) = self.aliases.defined.get(name) else {
            return Ok(None);
        };
        // The use itself has been counted as one level, but adds none to what it stands for.
        self.reach_depth(alias.depth.saturating_sub(1))?;
        let aliases = &mut self.aliases;
        let expanded = aliases
            .in_definition
            .as_mut()
            .unwrap_or(&mut aliases.in_ops);
        *expanded = expanded.saturating_add(alias.size);
        let limit = MAX_ALIAS_USES.max(self.text.len().saturating_mul(MAX_ALIAS_USE_GROWTH));
        if aliases.in_ops > limit {
            return Err(self.past_limit(start, "the expansion of aliases", limit, "bytes"));
        }
        Ok(Some(alias.value))
    }

    pub(super) fn check_location_aliases(&self) -> ParseResult<()> {
        for &(start, name) in &self.aliases.locations {
            if !self
                .aliases
                .defined
                .get(name)
                .is_some_and(|alias| self.is_location(alias.value))
            {
                let problem = format!("`{name}` is never defined as a location");
                return Err(self.error_at(start, problem));
            }
        }
        Ok(())
    }
}
