//! Errors that point at a place in the source.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{Module, Op, Position, Source, Span};

/// How many bytes of a line are shown on either side of the place of an error.
const CONTEXT_BYTES: usize = 4096;

/// What sort of thing went wrong.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DiagnosticKind {
    /// The text is not MLIR, or not what the op's syntax allows.
    Syntax,
    /// An op is in a custom form that is not known. Its generic form would be readable.
    UnknownCustomOp,
    /// The input is MLIR bytecode.
    Bytecode,
    /// The input is past one of the [`limits`](crate::limits).
    Limit,
    /// The IR breaks a rule of the verifier.
    Invalid,
}

/// An error from the parser or verifier. It displays as `file:line:column: message`.
#[derive(Clone, thiserror::Error)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: DiagnosticKind,
    message: String,
    place: Option<(Arc<Source>, Span)>,
}

impl Diagnostic {
    /// An error at `span` of `source`. Without either, it has no place.
    pub fn new(
        kind: DiagnosticKind,
        message: impl Into<String>,
        source: Option<&Arc<Source>>,
        span: Span,
    ) -> Self {
        let place = source
            .filter(|_| span != Span::NONE)
            .map(|source| (source.clone(), span));
        Self(Box::new(Details {
            kind,
            message: message.into(),
            place,
        }))
    }

    /// The error that `op` is invalid. `problem` is worded to follow the op's name.
    #[cold]
    pub fn invalid_op(module: &Module, op: Op, problem: &str) -> Self {
        let message = format!("`{}` {problem}", module.op_name(op));
        let (source, span) = (module.source(), module.span(op));
        Self::new(DiagnosticKind::Invalid, message, source, span)
    }

    /// What sort of error it is.
    pub fn kind(&self) -> DiagnosticKind {
        self.0.kind
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the file in which it is.
    pub fn file(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(source, _)| source.name())
    }

    /// The line and column at which it is.
    pub fn position(&self) -> Option<Position> {
        self.0
            .place
            .as_ref()
            .map(|(source, span)| source.position(*span))
    }

    /// The error as a compiler shows it: `error:`, the message, the place and the source line.
    pub fn render(&self, use_colour: bool) -> String {
        let renderer = if use_colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let title = Level::ERROR.primary_title(self.message());
        let Some((source, span)) = &self.0.place else {
            return renderer.render(&[annotate_snippets::Group::with_title(title)]);
        };
        let (text, start) = (source.text(), span.start as usize);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..]
            .find(['\r', '\n'])
            .map_or(text.len(), |length| start + length);
        let Position { line, column } = source.position(*span);
        if start - line_start > CONTEXT_BYTES {
            let origin = annotate_snippets::Origin::path(source.name())
                .line(line)
                .char_column(column);
            return renderer.render(&[title.element(origin)]);
        }
        let line_end = text.floor_char_boundary(line_end.min(start + CONTEXT_BYTES));
        let marked = start - line_start..line_end.min(span.end as usize) - line_start;
        let snippet = Snippet::source(&text[line_start..line_end])
            .line_start(line)
            .path(source.name())
            .annotation(AnnotationKind::Primary.span(marked));
        renderer.render(&[title.element(snippet)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((source, span)) = &self.0.place {
            let Position { line, column } = source.position(*span);
            write!(f, "{}:{line}:{column}: ", source.name())?;
        }
        f.write_str(self.message())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
