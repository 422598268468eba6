//! The top level of a file.

use std::sync::Arc;

use crate::limits::MAX_SOURCE_BYTES;
use crate::{Diagnostic, DiagnosticKind, Module, OpParser, ParseResult, Source, Span, builtin};

pub const SPLIT_MARKER: &str = "// -----";

/// These bound the room that is made for ops before any is read.
const SHORT_LINE: usize = 24;
const MAX_RESERVED_OPS: usize = 1 << 20;

/// The magic number of bytecode, `ML\xefR`, after decoding as UTF-8.
pub const BYTECODE_MAGIC: &str = "ML\u{fffd}R";

/// The parts of a file between `// -----` markers, as `--split-input-file` divides it.
pub fn split_input(source: &Source) -> Vec<Span> {
    split_input_at(source, SPLIT_MARKER)
}

/// [`split_input`] with another marker, which must not be empty.
pub fn split_input_at(source: &Source, separator: &str) -> Vec<Span> {
    let Span { mut start, end } = source.whole();
    let mut chunks = Vec::new();
    let text = &source.text().as_bytes()[..end as usize];
    for marker in memchr::memmem::find_iter(text, separator) {
        // As in MLIR, only a `0` after it cancels a marker. Further dashes start the next chunk.
        if text
            .get(marker + separator.len())
            .is_some_and(|&next| next != b'0')
        {
            chunks.push(Span {
                start,
                end: marker as u32,
            });
            start = (marker + separator.len()) as u32;
        }
    }
    chunks.push(Span { start, end });
    chunks
}

/// Refuses bytecode, and text past the size limit.
pub fn check_readable(source: &Arc<Source>) -> ParseResult<()> {
    let refuse = |kind, problem: &str| {
        Err(Diagnostic::new(
            kind,
            format!("{} {problem}", source.name()),
            None,
            Span::NONE,
        ))
    };
    if source.text().starts_with(BYTECODE_MAGIC) {
        return refuse(
            DiagnosticKind::Bytecode,
            "is MLIR bytecode, not text; convert it with `mlir-opt FILE -o FILE.mlir`, or pass `--read-with mlir-opt`",
        );
    }
    if source.text().len() > MAX_SOURCE_BYTES {
        return refuse(
            DiagnosticKind::Limit,
            &format!("exceeds the limit of {MAX_SOURCE_BYTES} bytes"),
        );
    }
    Ok(())
}

impl OpParser<'_> {
    pub(super) fn file(mut self) -> ParseResult<Module> {
        let (start, body) = (self.position, self.module.body());
        // Arenas that grow by doubling touch twice the memory. Most lines hold one op.
        let text = self.rest().as_bytes();
        let lines = memchr::memchr_iter(b'\n', text).count();
        self.module
            .reserve(lines.min(text.len() / SHORT_LINE).min(MAX_RESERVED_OPS));
        while !self.at_end() {
            match self.byte_at(0) {
                b'#' | b'!' => self.alias_definition()?,
                b'{' => self.file_metadata()?,
                _ => self.operation(body)?,
            }
        }
        self.check_all_values_defined()?;
        self.check_all_labels_defined()?;
        self.check_location_aliases()?;
        let only_op = self
            .module
            .first_op(body)
            .filter(|&op| self.module.next_op(op).is_none());
        match only_op {
            Some(op) if !self.options.implicit_module || self.module.is(op, &builtin::MODULE) => {
                self.module.detach_op(op);
                self.module.erase_op(self.module.root());
                self.module.set_root(op);
            }
            _ if self.options.implicit_module => {}
            _ => {
                let count = self.module.ops(body).count();
                let problem =
                    format!("without an implicit module the file must hold one op, not {count}");
                return Err(self.error_at(start, problem));
            }
        }
        Ok(self.module)
    }
}
