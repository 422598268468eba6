//! Puts a file through a tool, and gives a verdict for each of its functions.

mod isolate;
mod judge;
mod saved;
mod verdict_cache;

use std::sync::Arc;

use foldcheck_check::{InternalError, Options};
use foldcheck_ir::{Context, Diagnostic, Module, ParseOptions, Source};
use foldcheck_semantics::Semantics;
use rustc_hash::FxHashSet;

use crate::{Fault, FaultKind, RunError, TimeLimit, Tool, flags};
pub use judge::{Checked, Judged, Sink, check_modules, collect, verdict_of};
pub(crate) use judge::{collect_all, lines_of_symbols};
pub use saved::check_saved;
pub use verdict_cache::VerdictCache;

/// What a verdict is reported under in a file that has no function.
pub(crate) const WHOLE_FILE: &str = "<module>";

/// Why there are no verdicts.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    SetUp(#[from] RunError),
    /// The tool fails even when it is given no function.
    #[error("the tool fails whatever functions it is given: {}", .0.reason)]
    Refused(Box<Fault>),
    #[error("{place}: the tool rejects the input: {}", fault.reason)]
    Rejected { place: String, fault: Box<Fault> },
    #[error(transparent)]
    Internal(#[from] InternalError),
}

impl Error {
    /// The tool did not read a text that starts at `first_line` of the file `name`.
    fn rejection(name: &str, first_line: usize, fault: Fault) -> Self {
        let line = fault
            .errors
            .first()
            .map(|(line, _)| line)
            .filter(|&&line| line > 0);
        Self::Rejected {
            place: line.map_or(name.into(), |line| {
                format!("{name}:{}", first_line + line - 1)
            }),
            fault: Box::new(fault),
        }
    }
}

/// A module and what became of it.
pub struct Sides {
    pub before: Module,
    pub after: Module,
}

/// What became of some of a file's functions.
pub enum Part {
    Compiled {
        sides: Box<Sides>,
        /// Functions that are only here as callees. Their verdicts come from other parts.
        checked_elsewhere: FxHashSet<String>,
    },
    Failed {
        functions: Vec<String>,
        /// The private functions that those call, which share their verdict.
        callees: Vec<String>,
        fault: Fault,
    },
}

impl Part {
    /// Whether the tool crashed or hung on it.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Failed { fault, .. } if fault.kind.is_fatal())
    }
}

/// A tool, and how its work is judged.
#[derive(Clone)]
pub struct Harness<'a> {
    pub semantics: &'a Semantics,
    pub tool: Tool,
    pub options: Options,
    pub parse: ParseOptions,
    /// With [`TimeLimit::Short`], a `hung` verdict is only a suspicion.
    pub time_limit: TimeLimit,
    /// Whether input that the tool rejects costs only the functions at fault, and is no error.
    pub tolerates_rejection: bool,
    /// Whether to give up on the other functions once one is found to crash or hang the tool.
    pub stops_at_fatal: bool,
    /// Whether a function that is left open is tried again pass by pass.
    pub tries_each_pass: bool,
    pub verdict_cache: Option<VerdictCache>,
}

impl<'a> Harness<'a> {
    pub fn new(semantics: &'a Semantics, tool: Tool, options: Options) -> Self {
        Self {
            semantics,
            options: for_tool(&tool, options),
            tool,
            parse: ParseOptions::default(),
            time_limit: TimeLimit::Full,
            tolerates_rejection: false,
            stops_at_fatal: false,
            tries_each_pass: false,
            verdict_cache: None,
        }
    }

    /// The same, for searching among many programs: no one of them may hold up the rest.
    pub fn for_searching(&self) -> Self {
        Self {
            time_limit: TimeLimit::Short,
            tolerates_rejection: true,
            ..self.clone()
        }
    }

    pub fn with_tool(&self, tool: Tool) -> Self {
        Self {
            options: for_tool(&tool, self.options.clone()),
            tool,
            ..self.clone()
        }
    }

    /// A verdict for each function of `source`, in order.
    pub fn check(&self, source: &Arc<Source>) -> Result<Vec<Checked>, Error> {
        let parts = self.compile(source)?;
        Ok(collect(|sink| self.judge(source, &parts, sink))?)
    }

    /// [`Self::check`] for text that has no file.
    pub fn check_text(&self, text: impl Into<String>) -> Result<Vec<Checked>, Error> {
        self.check(&Source::new("before.mlir", text.into()))
    }

    /// Runs the tool. If that fails, it is run on parts, until each fault is pinned to a function.
    pub fn compile(&self, source: &Arc<Source>) -> Result<Vec<Part>, Error> {
        isolate::compile(self, source, None)
    }

    /// Does in a few starts of the tool what [`Self::compile`] would start it for on each of `chunks`,
    /// if the tool has a [cache](Tool::with_cache).
    pub fn compile_ahead(&self, chunks: &[Arc<Source>]) {
        let mut texts = Vec::from_iter(chunks.iter().map(|chunk| chunk.text()));
        self.tool.run_ahead(&texts);
        if chunks.len() > 1 {
            let context = self.semantics.context();
            let needs_reader = |chunk: &&Arc<Source>| {
                matches!(self.tool.cached(chunk.text()), Some(Ok(_)))
                    && !read(&context, chunk, &self.parse).is_ok_and(|own| self.is_plain(&own))
            };
            texts = Vec::from_iter(chunks.iter().filter(needs_reader).map(|chunk| chunk.text()));
            self.tool.print_unchanged_ahead(&texts);
        }
    }

    /// [`Self::compile`] for text that was just printed from `module`, and need not be read back.
    pub fn compile_printed(
        &self,
        source: &Arc<Source>,
        module: &Module,
    ) -> Result<Vec<Part>, Error> {
        isolate::compile(self, source, Some(module))
    }

    /// [`Self::compile_printed`] in a single run, whose fault is pinned to no function.
    pub fn attempt_printed(
        &self,
        source: &Arc<Source>,
        module: &Module,
    ) -> Result<Result<Box<Sides>, Fault>, RunError> {
        let context = module.context();
        isolate::attempt(self, context, source, Some(module), self.time_limit)
    }

    /// Reads what the tool printed.
    pub fn read_output(
        &self,
        context: &Arc<Context>,
        source: &Arc<Source>,
    ) -> Result<Module, Diagnostic> {
        read(
            context,
            source,
            &ParseOptions {
                printed_by_mlir: true,
                older_enum_numbers: self.tool.has_older_enum_numbers(source.text()),
                ..self.parse
            },
        )
    }

    /// Reads what the tool printed after some pass, or says why it cannot.
    pub fn read_version(
        &self,
        context: &Arc<Context>,
        source: &Arc<Source>,
    ) -> Result<Module, String> {
        let module = self.read_output(context, source);
        module.map_err(|problem| unreadable("output", &problem).reason)
    }

    /// Reads an input of the tool. Syntax that only the tool knows is read through the tool.
    pub fn read_input(
        &self,
        context: &Arc<Context>,
        source: &Arc<Source>,
    ) -> Result<Result<Module, Fault>, RunError> {
        let own = read(context, source, &self.parse);
        if own.as_ref().is_ok_and(|module| self.is_plain(module)) {
            return Ok(own.map_err(|problem| unreadable("input", &problem)));
        }
        let Some(printed) = self.tool.print_unchanged(source.text())? else {
            return Ok(own.map_err(|problem| unreadable("input", &problem)));
        };
        Ok(printed.and_then(|generic| {
            let generic = in_generic_form(source.name(), generic);
            self.read_output(context, &generic)
                .map_err(|problem| unreadable("input", &problem))
        }))
    }

    /// Only the tool knows whether an attribute that we do not is discardable.
    fn is_plain(&self, module: &Module) -> bool {
        module.walk(module.root()).all(|op| {
            module.undeclared_attribute(op).is_none()
                || module.is_function(op)
                || self.semantics.meaning(module.kind(op)).is_none()
        })
    }
}

/// `options`, with what depends on `tool`: which ops it does not know, and how it lowers `index`.
fn for_tool(tool: &Tool, options: Options) -> Options {
    let lowered_index_width = flags::lowered_index_width(tool.arguments());
    let tool = tool.clone();
    let is_unknown_to_tool = Some(Arc::new(move |name: &str| tool.does_not_know(name)) as _);
    Options {
        is_unknown_to_tool,
        lowered_index_width,
        ..options
    }
}

/// The parts of a file between markers, each with its line numbers. As for `--split-input-file`, an
/// empty marker stands for the usual one.
pub fn chunks(source: &Source, marker: &str) -> Vec<Arc<Source>> {
    let marker = if marker.is_empty() {
        foldcheck_ir::SPLIT_MARKER
    } else {
        marker
    };
    let spans = foldcheck_ir::split_input_at(source, marker).into_iter();
    spans
        .map(|span| source.excerpt(span, source.slice(span)))
        .collect()
}

/// Parses and verifies.
pub fn read(
    context: &Arc<Context>,
    source: &Arc<Source>,
    options: &ParseOptions,
) -> Result<Module, Diagnostic> {
    let module = foldcheck_ir::parse(context, source, options)?;
    foldcheck_ir::verify(&module)?;
    Ok(module)
}

/// What `tool` prints for text or bytecode, which starts at `first_line` of the file `name`.
pub fn read_with(
    tool: &Tool,
    name: &str,
    first_line: usize,
    bytes: &[u8],
) -> Result<Arc<Source>, Error> {
    let (result, _) = tool.run_on_bytes(bytes, TimeLimit::Full)?;
    let printed = result.map_err(|fault| Error::rejection(name, first_line, fault))?;
    crate::output::check(&String::from_utf8_lossy(bytes), &printed)?;
    Ok(in_generic_form(name, printed))
}

fn in_generic_form(name: &str, text: String) -> Arc<Source> {
    Source::new(format!("{name} (in generic form)"), text)
}

fn unreadable(what: &str, problem: &Diagnostic) -> Fault {
    let reason = format!(
        "foldcheck cannot read the tool's {what}: {}",
        problem.message()
    );
    Fault {
        log: problem.render(false),
        ..Fault::new(FaultKind::Unreadable, reason)
    }
}
