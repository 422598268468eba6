//! The output buffer, with what printing a type or attribute needs.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::parser::is_identifier;
use crate::{Attribute, Context};

/// The attributes of one kind that are printed as `#map`, `#map1` and so on.
#[derive(Default)]
struct AliasGroup {
    numbers: FxHashMap<Attribute, usize>,
    definitions: String,
}

/// Which aliases an attribute is among. They are defined in this order.
#[derive(Clone, Copy)]
pub(super) enum AliasKind {
    Map,
    Set,
}

pub(super) struct Text<'a> {
    pub context: &'a Context,
    out: String,
    aliases: Option<[AliasGroup; 2]>,
}

impl<'a> Text<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            out: String::new(),
            aliases: None,
        }
    }

    pub fn use_aliases(&mut self) {
        self.aliases = Some(Default::default());
    }

    /// The text, after the definitions of the aliases that it uses.
    pub fn finish(mut self) -> String {
        for group in self
            .aliases
            .iter()
            .flatten()
            .rev()
            .filter(|group| !group.definitions.is_empty())
        {
            self.out.insert_str(0, &group.definitions);
        }
        self.out
    }

    #[inline]
    pub fn write(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn display(&mut self, value: impl fmt::Display) {
        write!(self.out, "{value}").expect("writing to a string succeeds");
    }

    pub fn number(&mut self, value: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            each(self, item);
        }
    }

    /// Items with commas between them, inside `open` and `close`.
    pub fn list<I: IntoIterator>(
        &mut self,
        open: &str,
        close: &str,
        items: I,
        each: impl FnMut(&mut Self, I::Item),
    ) {
        self.enclosed(open, close, |text| text.separated(items, each));
    }

    pub fn hex_byte(&mut self, byte: u8) {
        const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
        self.out
            .extend([byte >> 4, byte & 15].map(|digit| char::from(DIGITS[usize::from(digit)])));
    }

    pub fn string(&mut self, bytes: &[u8]) {
        self.write("\"");
        for &byte in bytes {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => {
                    self.write("\\");
                    self.hex_byte(byte);
                }
            }
        }
        self.write("\"");
    }

    pub fn keyword_or_string(&mut self, name: &str) {
        if is_identifier(name) {
            self.write(name)
        } else {
            self.string(name.as_bytes())
        }
    }

    pub fn symbol_name(&mut self, name: &str) {
        self.write("@");
        self.keyword_or_string(name);
    }

    /// Writes the alias of `attr` if aliases are in use, and otherwise its definition.
    pub fn aliased(&mut self, kind: AliasKind, attr: Attribute, define: impl FnOnce(&mut Text)) {
        let Some(groups) = &mut self.aliases else {
            return define(self);
        };
        let group = &mut groups[kind as usize];
        let count = group.numbers.len();
        let number = *group.numbers.entry(attr).or_insert(count);
        let prefix = ["#map", "#set"][kind as usize];
        let name = if number == 0 {
            prefix.to_owned()
        } else {
            format!("{prefix}{number}")
        };
        if number == count {
            let mut definition = Text::new(self.context);
            define(&mut definition);
            group
                .definitions
                .extend([&name, " = ", &definition.out, "\n"]);
        }
        self.write(&name);
    }

    /// `#dialect.body` if that reads back the same, and otherwise `#dialect<body>`.
    pub fn opaque(&mut self, sigil: &str, dialect: &str, body: &str) {
        let after_name =
            body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_pretty = body.starts_with(|c: char| c.is_ascii_alphabetic())
            && (after_name.is_empty() || is_one_bracket(after_name));
        let (open, close) = if is_pretty { (".", "") } else { ("<", ">") };
        self.out.extend([sigil, dialect, open, body, close]);
    }
}

/// Whether `text` is `<...>`, and not two such with something between them.
fn is_one_bracket(text: &str) -> bool {
    let (mut depth, mut previous, mut in_string) = (0, ' ', false);
    let first_close = text.char_indices().find(|&(_, c)| {
        match c {
            '"' if previous != '\\' => in_string = !in_string,
            '<' if !in_string => depth += 1,
            '>' if !in_string && previous != '-' => depth -= 1,
            _ => {}
        }
        previous = if previous == '\\' { ' ' } else { c };
        depth == 0
    });
    text.starts_with('<') && first_close.is_some_and(|(at, _)| at + 1 == text.len())
}
