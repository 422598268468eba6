//! The text that a module was read from, and positions in it.

use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of something that was not read from text.
    pub const NONE: Span = Span {
        start: u32::MAX,
        end: u32::MAX,
    };
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A named piece of MLIR text.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    /// How many lines of the file come before the text.
    lines_before: usize,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Takes the contents of a file. Bytes that are not UTF-8 become U+FFFD, and a byte order
    /// mark is dropped.
    pub fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Arc<Self> {
        let mut text = String::from_utf8(contents.into())
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Arc::new(Self {
            name: name.into(),
            text,
            lines_before: 0,
            line_starts: OnceLock::new(),
        })
    }

    /// Other text under the same name, whose first line has the number of the line at `start`.
    pub fn excerpt(&self, start: Span, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: self.name.clone(),
            text: text.into(),
            lines_before: self.position(start).line - 1,
            line_starts: OnceLock::new(),
        })
    }

    /// The name shown in diagnostics.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of the whole text, or of as much as a span can cover.
    pub fn whole(&self) -> Span {
        Span {
            start: 0,
            end: self
                .text
                .floor_char_boundary(crate::limits::MAX_SOURCE_BYTES) as u32,
        }
    }

    /// The text that `span` covers.
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The line and column at which `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let offset = span.start as usize;
        let starts = self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        Position {
            line: self.lines_before + line,
            column: self.text[starts[line - 1]..offset].chars().count() + 1,
        }
    }
}
