//! Reading MLIR text.
//!
//! There is no separate lexer, since what a token is depends on where it stands (`4x4xi8`,
//! `#dialect<anything>`). The cursor always rests on the first byte of the next token.

mod affine;
mod aliases;
mod attributes;
mod cursor;
mod dialect_symbols;
mod elements;
mod file;
mod format;
mod locations;
mod numbers;
mod operations;
mod regions;
mod resources;
mod types;
mod values;

use std::cell::Cell;
use std::sync::Arc;

pub use affine::AffineOperands;
pub(crate) use cursor::{is_identifier, is_name_byte};
pub use file::{BYTECODE_MAGIC, SPLIT_MARKER, check_readable, split_input, split_input_at};
pub use regions::Argument;
pub use values::{Operands, ParsedOperand};

use crate::{Attribute, Context, Diagnostic, Module, Source, Span, Type};

/// What the parser's methods return.
pub type ParseResult<T> = Result<T, Diagnostic>;

/// How to read a file.
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions {
    /// Whether to put the file's ops in a `builtin.module`, unless they are exactly one. If not,
    /// the file must hold one op. On by default.
    pub implicit_module: bool,
    /// Whether to accept ops, types and attributes of dialects that are not registered. On by default.
    pub allow_unregistered_dialects: bool,
    /// Whether the text is what MLIR printed, and stands for what it had in memory. MLIR prints
    /// `f80` and `f128` in full, but reads a decimal with only the precision of `f64`. Off by default.
    pub printed_by_mlir: bool,
    /// Whether ops in generic form number the cases of enums as MLIR 16 and 19 do, where MLIR 22
    /// has renumbered them. Off by default.
    pub older_enum_numbers: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self {
            implicit_module: true,
            allow_unregistered_dialects: true,
            printed_by_mlir: false,
            older_enum_numbers: false,
        }
    }
}

/// Reads a whole file. The result still has to be [verified](crate::verify).
pub fn parse(
    context: &Arc<Context>,
    source: &Arc<Source>,
    options: &ParseOptions,
) -> ParseResult<Module> {
    parse_chunk(context, source, source.whole(), options)
}

/// Reads a part of a file, such as one from [`split_input`]. Positions are those of the whole file.
pub fn parse_chunk(
    context: &Arc<Context>,
    source: &Arc<Source>,
    chunk: Span,
    options: &ParseOptions,
) -> ParseResult<Module> {
    file::check_readable(source)?;
    OpParser::new(context, source, chunk, *options).file()
}

/// Reads and verifies `text`, with the default options.
pub fn parse_and_verify(context: &Arc<Context>, name: &str, text: &str) -> ParseResult<Module> {
    let module = parse(context, &Source::new(name, text), &ParseOptions::default())?;
    crate::verify(&module)?;
    Ok(module)
}

/// Reads text that is exactly one type.
pub fn parse_type(context: &Arc<Context>, text: &str) -> ParseResult<Type> {
    parse_fragment(context, text, |parser| parser.ty())
}

/// Reads text that is exactly one attribute.
pub fn parse_attribute(context: &Arc<Context>, text: &str) -> ParseResult<Attribute> {
    parse_fragment(context, text, |parser| parser.attribute())
}

/// The symbol references in the text of an attribute or a type that has no definition.
pub(crate) fn symbol_references_in(context: &Arc<Context>, text: &str) -> Vec<Attribute> {
    let mut references = Vec::new();
    if text.contains('@') {
        let source = Source::new("<text>", text);
        let mut parser = OpParser::new(context, &source, source.whole(), ParseOptions::default());
        let mut next = 0;
        while let Some(distance) = source.text()[next..].find('@') {
            parser.position = next + distance;
            next += distance + 1;
            if let Ok(reference) = parser.symbol_reference() {
                references.push(reference);
                // A quoted name may really be the end of one string and the start of the next.
                if !source.text()[next..parser.previous_end].contains('"') {
                    next = parser.previous_end;
                }
            }
        }
    }
    references
}

fn parse_fragment<T>(
    context: &Arc<Context>,
    text: &str,
    read: fn(&mut OpParser) -> ParseResult<T>,
) -> ParseResult<T> {
    let source = Source::new("<text>", text);
    file::check_readable(&source)?;
    let mut parser = OpParser::new(context, &source, source.whole(), ParseOptions::default());
    let value = read(&mut parser)?;
    if parser.at_end() {
        Ok(value)
    } else {
        Err(parser.expected("the end of the text"))
    }
}

/// The parser, as an op's [`Syntax::Custom`](crate::Syntax::Custom) hook sees it.
pub struct OpParser<'a> {
    context: &'a Context,
    source: &'a Arc<Source>,
    options: ParseOptions,
    /// The source up to the end of the chunk.
    text: &'a str,
    position: usize,
    /// Where the last token that was consumed ends.
    previous_end: usize,
    depth: usize,
    /// The greatest depth since the current alias definition began.
    deepest: usize,
    /// How many bits the very wide numbers have taken so far.
    wide_bits: Cell<usize>,
    module: Module,
    aliases: aliases::Aliases<'a>,
    values: values::ValueScope<'a>,
    labels: regions::Labels<'a>,
    resources: resources::Resources,
    default_dialect: &'static str,
    /// Whether the op whose custom form is being read starts a fresh scope of names.
    is_isolated: bool,
}

impl<'a> OpParser<'a> {
    fn new(
        context: &'a Arc<Context>,
        source: &'a Arc<Source>,
        chunk: Span,
        options: ParseOptions,
    ) -> Self {
        let mut parser = Self {
            context,
            source,
            options,
            text: &source.text()[..chunk.end as usize],
            position: chunk.start as usize,
            previous_end: chunk.start as usize,
            depth: 0,
            deepest: 0,
            wide_bits: Cell::new(0),
            module: Module::with_source(context, Some(source.clone())),
            aliases: aliases::Aliases::default(),
            values: values::ValueScope::default(),
            labels: regions::Labels::default(),
            resources: resources::Resources::default(),
            default_dialect: "builtin",
            is_isolated: false,
        };
        parser.advance(0);
        parser
    }

    /// The context in which types and attributes are made.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// The module being built.
    pub fn module(&mut self) -> &mut Module {
        &mut self.module
    }
}
