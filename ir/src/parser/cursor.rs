//! Tokens: punctuation, keywords, names and strings, and errors about them.

use std::borrow::Cow;

use crate::limits::MAX_NESTING_DEPTH;
use crate::{Diagnostic, DiagnosticKind, OpParser, ParseResult, Span};

/// The most characters of a token that an error quotes.
const QUOTED_LENGTH: usize = 40;

const fn byte_class(punctuation: &[u8]) -> [bool; 256] {
    let mut class = [false; 256];
    let mut index = 0;
    while index < 256 {
        class[index] = (index as u8).is_ascii_alphanumeric();
        index += 1;
    }
    let mut rest = punctuation;
    while let [byte, tail @ ..] = rest {
        class[*byte as usize] = true;
        rest = tail;
    }
    class
}

static KEYWORD_BYTES: [bool; 256] = byte_class(b"_$.");
static NAME_BYTES: [bool; 256] = byte_class(b"_$.-");

#[inline]
fn is_keyword_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
fn is_keyword_byte(byte: u8) -> bool {
    KEYWORD_BYTES[byte as usize]
}

/// Whether a byte may be part of what follows `%`, `^`, `#` or `!`.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

/// Whether `text` can be written without quotes.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.bytes().next().is_some_and(is_keyword_start) && text.bytes().all(is_keyword_byte)
}

impl<'a> OpParser<'a> {
    /// The byte `offset` past the cursor, or 0 past the end.
    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.position + offset)
            .copied()
            .unwrap_or(0)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub(super) fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// The first offset from `offset` on whose byte fails `test`, which must fail on 0.
    #[inline]
    pub(super) fn scan(&self, mut offset: usize, test: impl Fn(u8) -> bool) -> usize {
        while test(self.byte_at(offset)) {
            offset += 1;
        }
        offset
    }

    /// Consumes `length` bytes, and the blanks and comments after them.
    pub(super) fn advance(&mut self, length: usize) {
        let bytes = self.text.as_bytes();
        let mut at = self.position + length;
        self.previous_end = at;
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\n' | b'\t' | b'\r' | 0) => at += 1,
                Some(b'/') if bytes.get(at + 1) == Some(&b'/') => {
                    at = memchr::memchr2(b'\n', b'\r', &bytes[at..])
                        .map_or(bytes.len(), |length| at + length);
                }
                _ => break,
            }
        }
        self.position = at;
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.position..self.position + length];
        self.advance(length);
        token
    }

    /// Where the next token starts, for [`OpParser::error_at`].
    pub fn position(&self) -> usize {
        self.position
    }

    /// From `start` to the end of the last token consumed.
    #[inline]
    pub(super) fn span_from(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            end: self.previous_end as u32,
        }
    }

    /// Whether the next token is this punctuation or keyword.
    #[inline]
    pub fn peek(&self, token: &str) -> bool {
        let token = token.as_bytes();
        // Tokens are too short to be worth a call to `memcmp`.
        token
            .iter()
            .enumerate()
            .all(|(offset, &byte)| self.byte_at(offset) == byte)
            && !(token.first().copied().is_some_and(is_keyword_start)
                && is_keyword_byte(self.byte_at(token.len())))
    }

    /// Consumes this punctuation or keyword if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    /// Consumes this punctuation or keyword.
    #[inline]
    pub fn expect(&mut self, token: &str) -> ParseResult<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected_token(token))
        }
    }

    /// The next token if it is a keyword, or else nothing. It is not consumed.
    pub(crate) fn peek_keyword(&self) -> &'a str {
        if !is_keyword_start(self.byte_at(0)) {
            return "";
        }
        &self.rest()[..self.scan(1, is_keyword_byte)]
    }

    /// Any keyword.
    pub fn keyword(&mut self) -> ParseResult<&'a str> {
        match self.peek_keyword() {
            "" => Err(self.expected("a keyword")),
            keyword => Ok(self.take(keyword.len())),
        }
    }

    /// The length of the `%name`, `^name`, `#name` or `!name` at the cursor.
    pub(super) fn sigil_name_length(&self, sigil: u8, what: &str) -> ParseResult<usize> {
        let length = if self.byte_at(1).is_ascii_digit() {
            self.scan(1, |byte| byte.is_ascii_digit())
        } else {
            self.scan(1, is_name_byte)
        };
        if self.byte_at(0) == sigil && length > 1 {
            Ok(length)
        } else {
            Err(self.expected(what))
        }
    }

    /// A name, with its sigil.
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> ParseResult<&'a str> {
        let length = self.sigil_name_length(sigil, what)?;
        Ok(self.take(length))
    }

    /// The length, with both quotes, of the string that starts `offset` past the cursor.
    pub(super) fn string_length(&self, offset: usize) -> ParseResult<usize> {
        let bytes = &self.rest().as_bytes()[offset..];
        let mut at = 1;
        while let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]) {
            at += found;
            match bytes[at..] {
                [b'"', ..] => return Ok(at + 1),
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    at += 3
                }
                [b'\\', ..] => {
                    let problem = "unknown escape in a string";
                    return Err(self.error_at(self.position + offset + at, problem));
                }
                _ => break,
            }
        }
        Err(self.error_at(
            self.position + offset,
            "this string has no closing quote on its line",
        ))
    }

    /// A quoted string, with its escapes undone.
    pub fn string(&mut self) -> ParseResult<Cow<'a, [u8]>> {
        if self.byte_at(0) != b'"' {
            return Err(self.expected("a string"));
        }
        let length = self.string_length(0)?;
        Ok(unescape(&self.take(length)[1..length - 1]))
    }

    /// A name: a keyword, or a string that is UTF-8.
    pub(crate) fn keyword_or_string(&mut self) -> ParseResult<Cow<'a, str>> {
        if self.byte_at(0) != b'"' {
            return self
                .keyword()
                .map(Cow::Borrowed)
                .map_err(|_| self.expected("a name"));
        }
        let start = self.position;
        let text = match self.string()? {
            Cow::Borrowed(_) => Ok(Cow::Borrowed(&self.text[start + 1..self.previous_end - 1])),
            Cow::Owned(bytes) => String::from_utf8(bytes).map(Cow::Owned),
        };
        text.map_err(|_| self.error_at(start, "a name must be UTF-8"))
    }

    /// `@name`, without the `@`.
    pub fn symbol_name(&mut self) -> ParseResult<Cow<'a, str>> {
        if self.byte_at(0) != b'@' {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.position += 1;
        self.keyword_or_string()
    }

    /// One or more items with commas between them.
    pub fn separated(
        &mut self,
        mut item: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of items with commas between them, inside `open` and `close`.
    pub fn list(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        self.expect(open)?;
        if !self.peek(close) {
            self.separated(item)?;
        }
        self.expect(close)
    }

    /// [`OpParser::list`], for items that are kept.
    pub fn list_of<T, C: Default + Extend<T>>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<C> {
        let mut items = C::default();
        self.list(open, close, |this| item(this).map(|it| items.extend([it])))?;
        Ok(items)
    }

    /// One item inside `open` and `close`.
    pub fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.expect(open)?;
        let item = item(self)?;
        self.expect(close).map(|()| item)
    }

    /// `token` and then an item, if `token` is next.
    pub fn after<T>(
        &mut self,
        token: &str,
        item: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Option<T>> {
        self.eat(token).then(|| item(self)).transpose()
    }

    /// Reads something that may contain more of its own kind.
    pub(super) fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.reach_depth(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Notes that something extends `levels` below the current depth.
    pub(super) fn reach_depth(&mut self, levels: usize) -> ParseResult<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.deepest > MAX_NESTING_DEPTH {
            return Err(self.past_limit(self.position, "nesting", MAX_NESTING_DEPTH, "levels"));
        }
        Ok(())
    }

    fn token_at(&self, start: usize) -> &'a str {
        let rest = &self.text[start..];
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let continues =
            rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "%^#!@\"_-".contains(c));
        let more = rest[first..]
            .bytes()
            .take_while(|&byte| continues && is_name_byte(byte));
        &rest[..first + more.take(QUOTED_LENGTH).count()]
    }

    #[cold]
    pub(super) fn diagnostic(
        &self,
        kind: DiagnosticKind,
        start: usize,
        message: impl Into<String>,
    ) -> Diagnostic {
        // An error at the end of the file is shown at its last token, not on a blank line.
        let start = if start == self.text.len() {
            self.previous_end
        } else {
            start
        };
        let span = Span {
            start: start as u32,
            end: (start + self.token_at(start).len()) as u32,
        };
        Diagnostic::new(kind, message, Some(self.source), span)
    }

    /// An error at the token that starts at `start`.
    #[cold]
    pub fn error_at(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(DiagnosticKind::Syntax, start, message)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.position, message)
    }

    /// An error that says what should have come in place of the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        self.error(match self.token_at(self.position) {
            "" => format!("expected {what}, but the input ends here; is it truncated?"),
            found if found.starts_with(char::is_control) => {
                format!("expected {what}, found `{}`", found.escape_debug())
            }
            found => format!("expected {what}, found `{found}`"),
        })
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Diagnostic {
        self.expected(&format!("`{token}`"))
    }

    #[cold]
    pub(super) fn past_limit(
        &self,
        start: usize,
        what: &str,
        limit: usize,
        unit: &str,
    ) -> Diagnostic {
        self.diagnostic(
            DiagnosticKind::Limit,
            start,
            format!("{what} exceeds the limit of {limit} {unit}"),
        )
    }
}

/// Undoes the escapes in the inside of a string, which have been checked.
pub(super) fn unescape(mut text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    while let Some((plain, escape)) = text.split_once('\\') {
        let (byte, length) = match escape.as_bytes()[0] {
            b'n' => (b'\n', 1),
            b't' => (b'\t', 1),
            quoted @ (b'"' | b'\\') => (quoted, 1),
            _ => (
                u8::from_str_radix(&escape[..2], 16).expect("the escape was checked"),
                2,
            ),
        };
        bytes.extend_from_slice(plain.as_bytes());
        bytes.push(byte);
        text = &escape[length..];
    }
    bytes.extend_from_slice(text.as_bytes());
    Cow::Owned(bytes)
}
