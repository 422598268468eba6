//! Checks what existing lit tests run, without running them.

mod run_lines;
mod script;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_ir::{ParseOptions, Source};
use rayon::prelude::*;

use crate::TimeLimit;
use crate::harness::{self, Checked, Harness, Progress};
use crate::outline::Outline;
pub use run_lines::{Invocation, run_lines};

/// Why a `RUN:` line or a chunk was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Skip {
    #[error("RUN lines that run no pass")]
    NoPass,
    #[error("RUN lines whose flags the tool rejects")]
    FlagsRejected,
    #[error("RUN lines that expect a crash")]
    ExpectsCrash,
    #[error("RUN lines or chunks that could write files or load code")]
    Unsafe,
    #[error("chunks that expect diagnostics")]
    ExpectsDiagnostics,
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

/// What one `RUN:` line gave.
#[derive(Debug)]
pub struct LineResult {
    pub file: PathBuf,
    pub line: usize,
    /// The tool's command line. Empty if the line was skipped unread.
    pub command: Vec<String>,
    pub checked: Vec<Checked>,
    pub skipped: Vec<Skip>,
}

/// The files given, and the `.mlir` files below the folders given, in a fixed order.
pub fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry.map_err(|error| Error::Read {
                path: error.path().unwrap_or(path).to_owned(),
                source: error.into_io_error().unwrap_or(io::ErrorKind::Other.into()),
            })?;
            let is_test =
                entry.depth() == 0 || entry.path().extension().is_some_and(|end| end == "mlir");
            if is_test && entry.path().is_file() {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

pub fn read_file(path: &Path) -> Result<Arc<Source>, Error> {
    let bytes = std::fs::read(path).map_err(|source| Error::Read {
        path: path.to_owned(),
        source,
    })?;
    Ok(Source::new(path.display().to_string(), bytes))
}

/// Checks each `RUN:` line of each file. The flags of a line follow those that the tool has.
pub fn check_files(
    harness: &Harness<'_>,
    files: &[PathBuf],
    progress: &dyn Progress,
) -> Result<Vec<LineResult>, Error> {
    // Whatever a flag makes the tool write lands here.
    let scratch = tempfile::tempdir().map_err(Error::Scratch)?;
    let tool = harness
        .tool
        .in_directory(scratch.path())
        .map_err(Error::Scratch)?;
    let harness = Harness {
        tolerates_rejection: true,
        ..harness.with_tool(tool)
    };
    let check_file = |file: &PathBuf| {
        let source = read_file(file)?;
        let mut lines = run_lines(source.text());
        // Lines often differ only in what they tell FileCheck.
        let mut seen = Vec::new();
        lines.retain(|(_, line)| {
            line.is_err()
                || !seen.contains(line) && {
                    seen.push(line.clone());
                    true
                }
        });
        let check = |(line, invocation): (usize, Result<Invocation, Skip>)| {
            let mut result = LineResult {
                file: file.clone(),
                line,
                command: Vec::new(),
                checked: Vec::new(),
                skipped: Vec::new(),
            };
            match invocation {
                Ok(invocation) => {
                    check_line(&harness, &source, &invocation, progress, &mut result)?
                }
                Err(skip) => result.skipped.push(skip),
            }
            Ok(result)
        };
        lines
            .into_par_iter()
            .map(check)
            .collect::<Result<Vec<_>, Error>>()
    };
    let results: Result<Vec<_>, Error> = files.par_iter().map(check_file).collect();
    Ok(results?.into_iter().flatten().collect())
}

fn check_line(
    harness: &Harness<'_>,
    source: &Arc<Source>,
    invocation: &Invocation,
    progress: &dyn Progress,
    result: &mut LineResult,
) -> Result<(), harness::Error> {
    let tool = harness
        .tool
        .with_arguments([harness.tool.arguments(), &invocation.arguments].concat());
    result.command = tool.command();
    // Without an implicit module, a tool rejects empty input.
    let nothing = if invocation.implicit_module {
        ""
    } else {
        "module {}"
    };
    if tool
        .run(nothing, TimeLimit::Full)?
        .is_err_and(|fault| fault.errors.is_empty())
    {
        result.skipped.push(Skip::FlagsRejected);
        return Ok(());
    }
    let harness = Harness {
        parse: ParseOptions {
            implicit_module: invocation.implicit_module,
            ..ParseOptions::default()
        },
        ..harness.with_tool(tool)
    };
    let chunks = match &invocation.split_marker {
        Some(marker) => harness::chunks(source, marker),
        None => vec![Arc::clone(source)],
    };
    let check = |chunk: &Arc<Source>| match reason_to_skip(chunk.text()) {
        Some(skip) => Ok(Err(skip)),
        None if Outline::new(chunk.text()).roots().is_empty() => Ok(Ok(Vec::new())),
        None => harness.check(chunk, progress).map(Ok),
    };
    for outcome in chunks.par_iter().map(check).collect::<Vec<_>>() {
        match outcome {
            Ok(Ok(checked)) => result.checked.extend(checked),
            Ok(Err(skip)) => result.skipped.push(skip),
            Err(harness::Error::Refused(_)) => result.skipped.push(Skip::FlagsRejected),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn reason_to_skip(chunk: &str) -> Option<Skip> {
    let diagnostics = [
        "expected-error",
        "expected-warning",
        "expected-remark",
        "expected-note",
    ];
    if diagnostics.iter().any(|word| chunk.contains(word)) {
        Some(Skip::ExpectsDiagnostics)
    } else {
        // This transform op runs any pass with any options, from inside the file.
        chunk
            .contains("apply_registered_pass")
            .then_some(Skip::Unsafe)
    }
}
