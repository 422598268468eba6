//! Just enough lexing to follow brackets and symbols. It accepts any text.

/// A word, a string, a symbol or one byte of punctuation.
pub struct Token<'a> {
    pub text: &'a [u8],
    pub offset: usize,
    pub line: usize,
    /// The number of brackets around it. A bracket does not count itself.
    pub depth: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn is_op(&self, name: &str) -> bool {
        let quoted = self.text.strip_prefix(b"\"");
        let bare = quoted.and_then(|text| text.strip_suffix(b"\""));
        bare.unwrap_or(self.text) == name.as_bytes()
    }

    pub fn symbol(&self) -> Option<String> {
        self.text.strip_prefix(b"@").map(unquote)
    }
}

pub fn tokenize(text: &[u8]) -> Vec<Token<'_>> {
    let is_word =
        |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$".contains(&byte);
    let skip_while = |from: usize, keep: &dyn Fn(u8) -> bool| {
        from + text[from..].iter().take_while(|&&byte| keep(byte)).count()
    };
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let (mut offset, mut line, mut depth) = (0, 1, 0_usize);
    while let Some(&byte) = text.get(offset) {
        let end = match (byte, text.get(offset + 1)) {
            (b' ' | b'\t' | b'\r' | b'\n', _) => {
                line += usize::from(byte == b'\n');
                offset += 1;
                continue;
            }
            (b'/', Some(b'/')) => {
                offset = skip_while(offset, &|byte| byte != b'\n' && byte != b'\r');
                continue;
            }
            (b'"', _) => string_end(text, offset),
            (b'@', Some(b'"')) => string_end(text, offset + 1),
            _ if is_word(byte) || b"@%#!^".contains(&byte) => skip_while(offset + 1, &is_word),
            _ => offset + 1,
        };
        depth = depth.saturating_sub(usize::from(b")]}".contains(&byte)));
        tokens.push(Token {
            text: &text[offset..end],
            offset,
            line,
            depth,
            starts_line: tokens.last().is_none_or(|last| last.line < line),
        });
        depth += usize::from(b"([{".contains(&byte));
        offset = end;
    }
    tokens
}

fn string_end(text: &[u8], quote: usize) -> usize {
    let mut offset = quote + 1;
    loop {
        match text.get(offset) {
            None | Some(b'\n') => return offset,
            Some(b'"') => return offset + 1,
            Some(b'\\') if matches!(text.get(offset + 1), Some(b'"' | b'\\')) => offset += 2,
            Some(_) => offset += 1,
        }
    }
}

pub fn unquote(text: &[u8]) -> String {
    let quoted = text.strip_prefix(b"\"");
    let mut rest = quoted.and_then(|t| t.strip_suffix(b"\"")).unwrap_or(text);
    let mut bytes = Vec::with_capacity(rest.len());
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high, low, ..] if let (Some(h), Some(l)) = (hex(high), hex(low)) => {
                (h * 16 + l, 3)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
