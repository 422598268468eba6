//! A compiler under test: a program that reads MLIR on standard input and prints MLIR.

mod fault;
mod first_fatal;
pub mod flags;
mod reading;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::limits::{MAX_TOOL_MEMORY, MAX_TOOL_OUTPUT, MAX_TOOL_OUTPUT_GROWTH};
use crate::process::{self, Caps, Finished};
pub use fault::{Fault, FaultKind};
use flags::{GENERIC_FORM, NO_THREADS};

/// The flags that we would like to add, best first.
const EXTRA_FLAGS: [&[&str]; 4] = [
    &[GENERIC_FORM, NO_THREADS],
    &[GENERIC_FORM],
    &[NO_THREADS],
    &[],
];

/// Time allowed for each byte of input, on top of the time for a run. `mlir-opt` needs a fiftieth.
const TIME_PER_BYTE: Duration = Duration::from_micros(10);

/// The least time that a quick run gets.
const QUICK_TIME: Duration = Duration::from_millis(120);

/// The tool could not be run at all.
#[derive(Debug, thiserror::Error)]
#[error("cannot start `{program}`: {source}")]
pub struct RunError {
    pub program: String,
    pub source: io::Error,
}

/// What a run printed, or what went wrong.
pub type RunResult = Result<String, Fault>;

/// How long to wait before calling a run hung.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLimit {
    /// The tool's time limit. Only this is grounds for a verdict.
    Full,
    /// A few times what the tool needs to start: enough to search for the input that hangs.
    Short,
}

/// What is learnt about a program once, whichever passes it runs.
#[derive(Debug, Default)]
struct Learnt {
    extra_flags: OnceLock<&'static [&'static str]>,
    start_up: OnceLock<Duration>,
    has_verifier: OnceLock<bool>,
    cannot_split: OnceLock<()>,
}

/// A command line, and the limits under which it runs.
#[derive(Clone, Debug)]
pub struct Tool {
    program: String,
    arguments: Vec<String>,
    directory: Option<PathBuf>,
    time: Duration,
    memory: u64,
    learnt: Arc<Learnt>,
}

impl Tool {
    /// A tool that gets `time` on the CPU for each run, and more for large inputs.
    pub fn new(program: impl Into<String>, arguments: Vec<String>, time: Duration) -> Self {
        Self {
            program: program.into(),
            arguments,
            directory: None,
            time,
            memory: MAX_TOOL_MEMORY,
            learnt: Arc::default(),
        }
    }

    /// Sets how many bytes of memory a run may hold.
    pub fn with_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// The same program with other arguments.
    pub fn with_arguments(&self, arguments: Vec<String>) -> Self {
        Self {
            arguments,
            ..self.clone()
        }
    }

    /// The same command with more arguments.
    pub fn with_more(&self, more: &[&str]) -> Self {
        let more = more.iter().map(|&word| word.to_owned());
        self.with_arguments(self.arguments.iter().cloned().chain(more).collect())
    }

    /// The same command, run in another working directory.
    pub fn in_directory(&self, directory: &Path) -> io::Result<Self> {
        let mut tool = self.clone();
        if self.program.contains('/') {
            tool.program = std::path::absolute(&self.program)?.display().to_string();
        }
        tool.directory = Some(directory.to_owned());
        Ok(tool)
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// Whether the command has the flag `name`, and with which value.
    pub fn flag(&self, name: &str) -> Option<Option<&str>> {
        let mut given = flags::split(&self.arguments).into_iter();
        given
            .find(|flag| flag.name() == Some(name))
            .map(flags::Flag::value)
    }

    /// The program and its arguments, without the flags that we add.
    pub fn command(&self) -> Vec<String> {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        words.cloned().collect()
    }

    /// Runs the tool on `input`, asking for generic form where it can give that.
    ///
    /// The first run is also the probe for the flags that we add, so a tool that takes them is
    /// never started just to find that out.
    pub fn run(&self, input: &str, time_limit: TimeLimit) -> Result<RunResult, RunError> {
        let caps = self.caps(input, time_limit)?;
        if let Some(extra) = self.learnt.extra_flags.get() {
            return Ok(outcome(self.start(extra, input, caps)?, caps));
        }
        let mut refused: Vec<&str> = Vec::new();
        let mut last = None;
        for extra in EXTRA_FLAGS {
            if extra.iter().any(|flag| refused.contains(flag)) {
                continue;
            }
            match outcome(self.start(extra, input, caps)?, caps) {
                // An error that points into the input means that the flags got through.
                Err(fault) if fault.kind == FaultKind::Error && fault.errors.is_empty() => {
                    refused.extend(extra.iter().filter(|&&flag| fault.reason.contains(flag)));
                    last = Some(fault);
                }
                accepted => {
                    self.learnt.extra_flags.get_or_init(|| extra);
                    return Ok(accepted);
                }
            }
        }
        Ok(Err(last.expect("the last choice adds no flag")))
    }

    fn caps(&self, input: &str, time_limit: TimeLimit) -> Result<Caps, RunError> {
        let for_input = TIME_PER_BYTE.mul_f64(input.len() as f64);
        let time = match time_limit {
            TimeLimit::Full => self.time.saturating_add(for_input),
            TimeLimit::Short => self.time.min(QUICK_TIME.max(self.start_up()? * 3)) + for_input / 5,
        };
        Ok(Caps {
            time,
            silence: time,
            memory: self.memory,
            output: MAX_TOOL_OUTPUT + input.len() * MAX_TOOL_OUTPUT_GROWTH,
        })
    }

    fn start_up(&self) -> Result<Duration, RunError> {
        if let Some(&time) = self.learnt.start_up.get() {
            return Ok(time);
        }
        let started = Instant::now();
        self.start(&[], "", self.caps("", TimeLimit::Full)?)?;
        Ok(*self.learnt.start_up.get_or_init(|| started.elapsed()))
    }

    fn start(&self, extra: &[&str], input: &str, caps: Caps) -> Result<Finished, RunError> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command.args(
            extra
                .iter()
                .filter(|extra| self.flag(&extra[2..]).is_none()),
        );
        // Symbolising a backtrace takes seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.env("LLVM_DISABLE_CRASH_REPORT", "1");
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        process::run(command, input.as_bytes(), caps).map_err(|source| RunError {
            program: self.program.clone(),
            source,
        })
    }
}

fn outcome(run: Finished, caps: Caps) -> RunResult {
    let text = |bytes| match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    };
    match run.status {
        Ok(status) if status.success() => Ok(text(run.stdout)),
        Ok(_) => Err(Fault {
            printed: text(run.stdout).into(),
            ..Fault::of_run(run.status, &run.stderr, caps)
        }),
        Err(_) => Err(Fault::of_run(run.status, &run.stderr, caps)),
    }
}
