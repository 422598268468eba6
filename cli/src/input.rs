//! Reads the files named on the command line.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use foldcheck_ir::limits::MAX_SOURCE_BYTES;
use foldcheck_ir::{Context, Module, ParseOptions, Source};
use foldcheck_tool::{Tool, harness};

use crate::options::Common;
use crate::{Error, host};

/// The name by which messages call a file.
pub fn name(path: &Path) -> String {
    match path == Path::new("-") {
        true => "<stdin>".into(),
        false => path.display().to_string(),
    }
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Arc<Source>, Error> {
    text(name(path), bytes(path)?)
}

pub fn bytes(path: &Path) -> Result<Vec<u8>, Error> {
    if let Some(bytes) = host::current().and_then(|host| host.file(path)) {
        return Ok(bytes);
    }
    let mut bytes = Vec::new();
    // One byte more, so that the parser sees a file past its limit and says so.
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let read = match path == Path::new("-") {
        true => io::stdin().take(limit).read_to_end(&mut bytes),
        false => {
            std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
        }
    };
    read.map_err(|error| Error::usage(format_args!("cannot read {}: {error}", name(path))))?;
    Ok(bytes)
}

pub fn text(name: String, bytes: Vec<u8>) -> Result<Arc<Source>, Error> {
    let source = Source::new(name, bytes);
    foldcheck_ir::check_readable(&source)?;
    Ok(source)
}

/// Reads programs, through the tool of `--read-with` if there is one.
pub struct Programs {
    tool: Option<Tool>,
    parse: ParseOptions,
}

impl Programs {
    pub fn new(common: &Common) -> Result<Self, Error> {
        let command = common.read_with.as_deref();
        let tool = command.map(|command| common.helper("--read-with", command));
        Ok(Self {
            parse: ParseOptions {
                printed_by_mlir: tool.is_some(),
                ..common.parse_options()
            },
            tool: tool.transpose()?,
        })
    }

    /// How `texts`, which it gave, are to be parsed.
    pub fn parse_options<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a Arc<Source>>,
    ) -> ParseOptions {
        let is_older = |text: &Arc<Source>| {
            (self.tool.as_ref()).is_some_and(|tool| tool.has_older_enum_numbers(text.text()))
        };
        ParseOptions {
            older_enum_numbers: texts.into_iter().any(is_older),
            ..self.parse
        }
    }

    /// Whether the lines of the texts that it gives are those of the files.
    pub fn keeps_lines(&self) -> bool {
        self.tool.is_none()
    }

    pub fn text(&self, path: &Path) -> Result<Arc<Source>, Error> {
        Ok(self.chunks(name(path), bytes(path)?, None)?.remove(0))
    }

    pub fn module(&self, context: &Arc<Context>, path: &Path) -> Result<Module, Error> {
        let text = self.text(path)?;
        Ok(harness::read(context, &text, &self.parse_options([&text]))?)
    }

    /// The text of a file, or of each part of it between two of `marker`.
    pub fn chunks(
        &self,
        name: String,
        bytes: Vec<u8>,
        marker: Option<&str>,
    ) -> Result<Vec<Arc<Source>>, Error> {
        if let Some(tool) = &self.tool
            && String::from_utf8_lossy(&bytes).starts_with(foldcheck_ir::BYTECODE_MAGIC)
        {
            return Ok(vec![harness::read_with(tool, &name, 1, &bytes)?]);
        }
        let source = text(name, bytes)?;
        let chunks = match marker {
            Some(marker) => harness::chunks(&source, marker),
            None => vec![source],
        };
        chunks
            .into_iter()
            .map(|chunk| self.translate(chunk))
            .collect()
    }

    /// The text as the tool prints it, if there is a tool.
    pub fn translate(&self, source: Arc<Source>) -> Result<Arc<Source>, Error> {
        let Some(tool) = &self.tool else {
            return Ok(source);
        };
        let line = source.position(source.whole()).line;
        Ok(harness::read_with(
            tool,
            source.name(),
            line,
            source.text().as_bytes(),
        )?)
    }
}
