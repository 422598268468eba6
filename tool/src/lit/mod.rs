//! Checks what existing lit tests run, without running them.

mod run;
mod run_lines;
mod script;
mod shell;

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_ir::Source;

use crate::harness::{self, Harness, Judged, VerdictCache};
use crate::order::InOrder;
use crate::temporary::Temporary;
use run::Run;
pub use run_lines::{Pipeline, Stage, run_lines};

/// Why a file, a `RUN:` line or a chunk was not checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("files with no RUN line")]
    NoRunLine,
    #[error("RUN lines that run no pass")]
    NoPass,
    #[error("RUN lines that give the tool no input")]
    NoInput,
    #[error("RUN lines that expect a crash")]
    ExpectsCrash,
    #[error("chunks that expect an error")]
    ExpectsError,

    #[error("a quote is not closed")]
    OpenQuote,
    #[error("`{0}` could write files or load code")]
    Unsafe(String),
    #[error("its input comes from `{0}`, which foldcheck cannot follow")]
    UnknownInput(String),
    #[error("{0}")]
    Unreadable(String),
    #[error("the tool rejects its flags: {0}")]
    FlagsRejected(String),
    #[error("{0}")]
    ToolFailed(String),
}

impl Skip {
    /// The reason without what differs from machine to machine, such as paths and a tool's words.
    pub fn kind(&self) -> String {
        match self {
            Self::Unreadable(_) => "a file cannot be read".into(),
            Self::FlagsRejected(_) => "the tool rejects its flags".into(),
            Self::ToolFailed(_) => "the tool gives no program".into(),
            _ => self.to_string(),
        }
    }

    /// Whether there was nothing to check. Otherwise a pass has gone unchecked.
    pub fn is_harmless(&self) -> bool {
        matches!(
            self,
            Self::NoRunLine
                | Self::NoPass
                | Self::NoInput
                | Self::ExpectsCrash
                | Self::ExpectsError
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot make a scratch directory: {0}")]
    Scratch(io::Error),
    #[error(transparent)]
    Harness(#[from] harness::Error),
}

/// A `RUN:` line, or a whole file.
#[derive(Debug)]
pub struct Line {
    pub file: PathBuf,
    pub number: Option<usize>,
    /// The tool's command line. Empty if it did not come to that.
    pub command: Vec<String>,
    /// See [`Pipeline::passes`]. There are none if the line could not be followed.
    pub passes: Option<String>,
}

/// What a line gave.
#[derive(Debug)]
pub enum Event {
    /// It is run on these chunks, though they may have no function.
    Started(Vec<Arc<Source>>),
    Checked(Box<Judged>),
    Skipped(Skip),
}

/// The files given, and the `.mlir` files below the folders given, in a fixed order.
pub fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        for entry in walkdir::WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
        {
            let is_test = |path: &Path| path.extension().is_some_and(|end| end == "mlir");
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 || is_test(entry.path()) => {
                    files.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) if error.depth() == 0 => {
                    let source = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    return Err(Error::Read {
                        path: path.clone(),
                        source,
                    });
                }
                Err(error) if error.loop_ancestor().is_some() => {}
                // Reading it will fail too, and say why.
                Err(error) => files.extend(
                    error
                        .path()
                        .filter(|path| is_test(path) || path.is_dir())
                        .map(PathBuf::from),
                ),
            }
        }
    }
    Ok(files)
}

/// Reads a regular file of UTF-8 text.
pub fn read_file(path: &Path) -> Result<Arc<Source>, Error> {
    let read = || {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other(
                "it is not a regular file that can be opened",
            ));
        }
        let source = Source::new(path.display().to_string(), std::fs::read(path)?);
        // ASCII has a zero byte beside it in UTF-16, and bytecode starts with one after its version.
        if source.text().chars().take(16).any(|c| c == '\0') {
            return Err(io::Error::other(
                "it is UTF-16 or binary; save it as UTF-8 text",
            ));
        }
        Ok(source)
    };
    read().map_err(|source| Error::Read {
        path: path.to_owned(),
        source,
    })
}

/// A line to run, or one to skip.
type Planned<'a> = Result<Arc<Run<'a>>, (Arc<Line>, Skip)>;

enum Job<'a> {
    Skip(Arc<Line>, Skip),
    Prepare(Arc<Run<'a>>),
    /// A chunk, by its number.
    Check(Arc<Run<'a>>, usize),
}

/// Checks each `RUN:` line of each file. The flags of a line follow those that the tool has.
pub fn check_files(
    harness: &Harness<'_>,
    files: &[PathBuf],
    results: &InOrder<(Arc<Line>, Event)>,
) -> Result<(), Error> {
    // Whatever a flag makes the tool write lands here.
    let scratch = Temporary::folder_in(&std::env::temp_dir()).map_err(Error::Scratch)?;
    let tool = harness
        .tool
        .in_directory(scratch.path())
        .map_err(Error::Scratch)?;
    let harness = Harness {
        tolerates_rejection: true,
        ..harness.with_tool(tool)
    };
    let lines = files.iter().flat_map(|file| lines_of(&harness, file));
    let jobs = jobs_of(lines, rayon::current_num_threads() - 1);
    results.run(jobs, |number, job| {
        match job {
            Job::Skip(line, skip) => results.put((number, 0), (line, Event::Skipped(skip))),
            Job::Prepare(run) => _ = run.prepare(),
            Job::Check(run, chunk) => run.check(chunk, &|index, event| {
                results.put((number, index), (Arc::clone(&run.line), event));
            })?,
        }
        Ok(())
    })
}

/// The jobs for each line. It is prepared `ahead` lines before its chunks are checked, so that the
/// other threads do not wait for the tool.
fn jobs_of<'a>(
    mut lines: impl Iterator<Item = Planned<'a>>,
    ahead: usize,
) -> impl Iterator<Item = Job<'a>> {
    let mut prepared = VecDeque::new();
    let next_jobs = move || {
        let mut jobs = Vec::new();
        for line in lines.by_ref().take(ahead + 1 - prepared.len()) {
            jobs.extend(line.as_ref().ok().cloned().map(Job::Prepare));
            prepared.push_back(line);
        }
        match prepared.pop_front()? {
            Ok(run) => {
                jobs.extend((0..run.chunks.len()).map(|chunk| Job::Check(Arc::clone(&run), chunk)))
            }
            Err((line, skip)) => jobs.push(Job::Skip(line, skip)),
        }
        Some(jobs)
    };
    std::iter::from_fn(next_jobs).flatten()
}

fn lines_of<'a>(harness: &Harness<'a>, file: &Path) -> Vec<Planned<'a>> {
    let skipped = |number, passes, skip| {
        let (file, command) = (file.to_owned(), Vec::new());
        let line = Line {
            file,
            number,
            command,
            passes,
        };
        Err((Arc::new(line), skip))
    };
    let lines = match read_file(file) {
        Ok(source) => run_lines(source.text()),
        Err(error) => return vec![skipped(None, None, Skip::Unreadable(error.to_string()))],
    };
    let harness = &Harness {
        verdict_cache: (lines.len() > 1).then(VerdictCache::default),
        ..harness.clone()
    };
    let mut planned = Vec::from_iter(
        lines
            .is_empty()
            .then(|| skipped(None, None, Skip::NoRunLine)),
    );
    for (position, (number, pipeline)) in lines.iter().enumerate() {
        // Lines often differ only in what they tell FileCheck.
        if pipeline.is_ok()
            && lines[..position]
                .iter()
                .any(|(_, earlier)| earlier == pipeline)
        {
            continue;
        }
        let run =
            (pipeline.clone()).and_then(|pipeline| Run::new(harness, file, *number, &pipeline));
        planned.push(run.map_or_else(
            |skip| {
                skipped(
                    Some(*number),
                    pipeline.as_ref().ok().map(Pipeline::passes),
                    skip,
                )
            },
            |run| Ok(Arc::new(run)),
        ));
    }
    planned
}
