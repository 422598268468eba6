//! Takes the chunks of a file through the stages of one pipeline, and checks the last stage.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use foldcheck_ir::{ParseOptions, Source};

use super::{Event, Line, Pipeline, Skip, Stage, read_file};
use crate::command::RUNS_ANY_PASS;
use crate::harness::{self, Error, Harness, Part};
use crate::{EMPTY_MODULE, FaultKind, RunError, TimeLimit, output};

/// An input, and what became of it.
type Compiled = (Arc<Source>, Vec<Part>);

pub struct Run<'a> {
    pub line: Arc<Line>,
    pub chunks: Vec<Arc<Source>>,
    /// The stages that only make the input of `last`.
    earlier: Vec<Harness<'a>>,
    last: Harness<'a>,
    expects_failure: bool,
    verifies_diagnostics: bool,
    /// The tool's error, if it does not take the flags of some stage. It is set by [`Run::prepare`].
    refusal: OnceLock<Option<String>>,
}

impl<'a> Run<'a> {
    pub fn new(
        harness: &Harness<'a>,
        file: &Path,
        number: usize,
        pipeline: &Pipeline,
    ) -> Result<Self, Skip> {
        let source = read(file, &pipeline.input)?;
        let stages = pipeline
            .stages
            .iter()
            .map(|stage| harness_for(harness, file, stage));
        let mut earlier: Vec<_> = stages.collect::<Result<_, _>>()?;
        let last = earlier.pop().ok_or(Skip::NoPass)?;
        let line = Line {
            file: file.to_owned(),
            number: Some(number),
            command: last.tool.command(),
            passes: Some(pipeline.passes()),
        };
        Ok(Self {
            line: Arc::new(line),
            chunks: match &pipeline.split_marker {
                Some(marker) => harness::chunks(&source, marker),
                None => vec![source],
            },
            earlier,
            last,
            expects_failure: pipeline.stages.iter().any(|stage| stage.expects_failure),
            verifies_diagnostics: pipeline
                .stages
                .iter()
                .any(|stage| stage.verifies_diagnostics),
            refusal: OnceLock::new(),
        })
    }

    /// Takes all the chunks through each stage together, once. Gives the tool's error if it does not
    /// take the flags of one.
    pub fn prepare(&self) -> Option<&String> {
        let prepare = || {
            let mut inputs = self.chunks.clone();
            inputs.retain(|chunk| output::has_code(chunk.text()) && self.skip(chunk).is_none());
            self.earlier.iter().chain([&self.last]).find_map(|stage| {
                inputs = compile_ahead(stage, &inputs);
                inputs.is_empty().then(|| refusal(stage))?
            })
        };
        self.refusal.get_or_init(prepare).as_ref()
    }

    /// Why the tool is not given a chunk, if it is not.
    fn skip(&self, chunk: &Source) -> Option<Skip> {
        let text = chunk.text();
        if self.verifies_diagnostics && text.contains("expected-error") {
            return Some(Skip::ExpectsError);
        }
        text.contains(RUNS_ANY_PASS)
            .then(|| Skip::Unsafe(RUNS_ANY_PASS.into()))
    }

    /// Gives `sink` each event of one chunk, with its number among them.
    pub fn check(&self, chunk: usize, sink: &(dyn Fn(usize, Event) + Sync)) -> Result<(), Error> {
        let count = AtomicUsize::new(0);
        let append = |event| sink(count.fetch_add(1, Ordering::Relaxed), event);
        let refusal = self.prepare();
        if chunk == 0 {
            match refusal.filter(|_| !self.expects_failure) {
                Some(error) => append(Event::Skipped(Skip::FlagsRejected(error.clone()))),
                None => append(Event::Started(self.chunks.clone())),
            }
            if refusal.is_some() && self.expects_failure {
                append(Event::Skipped(Skip::ExpectsError));
            }
        }
        let text = self.chunks[chunk].text();
        if refusal.is_some() || !output::has_code(text) {
            return Ok(());
        }
        let compiled = if let Some(skip) = self.skip(&self.chunks[chunk]) {
            Err(skip)
        } else {
            match self.compile(&self.chunks[chunk]) {
                Ok(compiled) => Ok(compiled),
                Err(Error::Refused(_)) if self.expects_failure => Err(Skip::ExpectsError),
                Err(
                    error @ (Error::Refused(_)
                    | Error::SetUp(
                        RunError::NoOutput | RunError::Bytecode | RunError::StrayText(_),
                    )),
                ) => Err(Skip::ToolFailed(error.to_string())),
                Err(error) => return Err(error),
            }
        };
        let chunk = &self.chunks[chunk];
        let lines = LazyLock::new(|| harness::lines_of_symbols(chunk));
        let is_in_test = self.line.file.display().to_string() == chunk.name();
        for (input, mut parts) in compiled
            .map_err(|skip| append(Event::Skipped(skip)))
            .unwrap_or_default()
        {
            let is_expected = |part: &mut Part| {
                self.expects_failure
                    && matches!(part, Part::Failed { fault, .. } if !fault.kind.is_fatal())
            };
            if parts.extract_if(.., is_expected).count() > 0 {
                append(Event::Skipped(Skip::ExpectsError));
            }
            let first = count.load(Ordering::Relaxed);
            self.last.judge(&input, &parts, &|index, mut judged| {
                if let Ok(checked) = &mut judged {
                    checked.chunk = Some(Arc::clone(chunk));
                    checked.line = match self.earlier.is_empty() {
                        _ if !is_in_test => None,
                        true => checked.line,
                        false => lines.get(&checked.report.function).copied(),
                    };
                }
                count.fetch_add(1, Ordering::Relaxed);
                sink(first + index, Event::Checked(Box::new(judged)));
            });
        }
        Ok(())
    }

    /// Runs all the stages. What an earlier one fails on is left out, since that stage is checked
    /// in its own right.
    fn compile(&self, chunk: &Arc<Source>) -> Result<Vec<Compiled>, Error> {
        let mut inputs = vec![Arc::clone(chunk)];
        for (number, stage) in (1..).zip(&self.earlier) {
            let name = format!("{} (after stage {number})", chunk.name());
            for input in std::mem::take(&mut inputs) {
                inputs.extend(
                    compile(stage, &input)?
                        .iter()
                        .filter_map(|part| match part {
                            Part::Compiled { sides, .. } => {
                                Some(Source::new(&name, sides.after.source()?.text()))
                            }
                            Part::Failed { .. } => None,
                        }),
                );
            }
        }
        let with_parts = |input| compile(&self.last, &input).map(|parts| (input, parts));
        inputs.into_iter().map(with_parts).collect()
    }
}

/// Tests often have a pass print for FileCheck. The program is then taken from a file.
fn compile(harness: &Harness<'_>, input: &Arc<Source>) -> Result<Vec<Part>, Error> {
    match harness.compile(input) {
        Err(stray @ Error::SetUp(RunError::StrayText(_))) => {
            let to_file = harness.with_tool(harness.tool.with_output_file());
            to_file.compile(input).map_err(|_| stray)
        }
        compiled => compiled,
    }
}

/// Fills the cache for [`compile`], and gives the programs that came out.
fn compile_ahead(harness: &Harness<'_>, inputs: &[Arc<Source>]) -> Vec<Arc<Source>> {
    harness.compile_ahead(inputs);
    let mut texts = Vec::from_iter(inputs.iter().map(|input| input.text()));
    texts.retain(|text| match harness.tool.cached(text) {
        Some(Ok(printed)) => matches!(output::check(text, &printed), Err(RunError::StrayText(_))),
        _ => false,
    });
    let to_file = harness.tool.with_output_file();
    to_file.run_ahead(&texts);
    let program = |input: &Arc<Source>| {
        let result = (to_file.cached(input.text())).or_else(|| harness.tool.cached(input.text()));
        Some(Source::new(input.name(), result?.ok()?))
    };
    inputs.iter().filter_map(program).collect()
}

/// An error in starting the tool is left for the run of a chunk to meet.
fn refusal(harness: &Harness<'_>) -> Option<String> {
    let fault = harness
        .tool
        .run(EMPTY_MODULE, TimeLimit::Full)
        .ok()?
        .err()?;
    (fault.kind == FaultKind::Error && fault.errors.is_empty()).then_some(fault.reason)
}

fn harness_for<'a>(harness: &Harness<'a>, file: &Path, stage: &Stage) -> Result<Harness<'a>, Skip> {
    let mut arguments = stage.arguments.clone();
    for name in &stage.reads {
        if read(file, name)?.text().contains(RUNS_ANY_PASS) {
            return Err(Skip::Unsafe(RUNS_ANY_PASS.into()));
        }
        let path = std::path::absolute(resolve(file, name))
            .map_err(|error| Skip::Unreadable(error.to_string()))?;
        for word in &mut arguments {
            *word = word.replace(name, &path.to_string_lossy());
        }
    }
    let tool = harness
        .tool
        .with_arguments([harness.tool.arguments(), &arguments].concat())
        .with_cache();
    Ok(Harness {
        parse: ParseOptions {
            implicit_module: stage.implicit_module,
            ..ParseOptions::default()
        },
        // The first stage has no pass.
        tries_each_pass: crate::pipeline::stages(&tool).len() > 2,
        ..harness.with_tool(tool)
    })
}

/// The path that `%s`, or a name below `%S` or `%p`, stands for in the test `file`.
fn resolve(file: &Path, name: &str) -> PathBuf {
    match name.split_once('/') {
        Some((_, below)) => file.with_file_name(below.trim_start_matches('/')),
        None => file.to_owned(),
    }
}

fn read(file: &Path, name: &str) -> Result<Arc<Source>, Skip> {
    read_file(&resolve(file, name)).map_err(|error| Skip::Unreadable(error.to_string()))
}
