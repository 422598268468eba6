//! A compiler under test: a program that reads MLIR on standard input and prints MLIR.

mod fault;
mod first_fatal;
pub(crate) mod flags;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldcheck_ir::limits::{MAX_TOOL_MEMORY, MAX_TOOL_OUTPUT, MAX_TOOL_OUTPUT_GROWTH};

use crate::process::{self, Caps, Finished};
pub use fault::{Fault, FaultKind};

use flags::{GENERIC_FORM, LIST_PASSES, NO_THREADS};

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

/// Text that every tool with a verifier rejects.
const INVALID_PROGRAM: &str = "func.func @f(%x: i8) -> i16 { return %x : i8 }\n";

/// The tool could not be run at all.
#[derive(Debug, thiserror::Error)]
#[error("cannot start `{program}`: {source}")]
pub struct StartError {
    pub program: String,
    pub source: io::Error,
}

/// What a run printed, or what went wrong.
pub type Outcome = Result<String, Fault>;

/// How long to wait before calling a run hung.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// The tool's time limit. Only this is grounds for a verdict.
    Full,
    /// A few times what the tool needs to start: enough to search for the input that hangs.
    Quick,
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

    /// The command with only its dialect, plugin and parsing flags, which prints its input
    /// unchanged. There is none if no pass flag can be dropped: the passes may then be built into
    /// a script, and taking its output for its input would prove anything.
    pub fn reader(&self) -> Option<Self> {
        let (launcher, own) = flags::after_launcher(&self.arguments);
        own.iter().find(|flag| flag.runs_passes())?;
        let reading = own.into_iter().filter(|flag| flag.is_for_reading());
        Some(self.with_arguments(flags::join(launcher.into_iter().chain(reading))))
    }

    /// What the [reader](Self::reader) prints, if it is known to run no pass. Neither its flags nor
    /// its name can tell that, since a script may add passes, so the tool is asked.
    pub fn print_unchanged(&self, input: &str) -> Result<Option<Outcome>, StartError> {
        let Some(reader) = self.reader() else {
            return Ok(None);
        };
        let caps = self.caps(input, Patience::Full)?;
        let extra = self
            .learnt
            .extra_flags
            .get()
            .copied()
            .unwrap_or(EXTRA_FLAGS[0]);
        let run = reader.with_more(&[LIST_PASSES]).start(extra, input, caps)?;
        let log = String::from_utf8_lossy(&run.stderr);
        let mut counts = log
            .lines()
            .filter_map(|line| line.strip_prefix("Pass Manager with "));
        Ok(match counts.next() {
            Some(count) => count.starts_with("0 ").then(|| outcome(run, caps)),
            // Before the launcher ends, a flag may be the tool's own, and a word its value.
            None if flags::after_launcher(&self.arguments)
                .0
                .iter()
                .any(|flag| flag.runs_passes()) =>
            {
                None
            }
            None => Some(reader.run(input, Patience::Full)?),
        })
    }

    /// Runs the tool on `input`, asking for generic form where it can give that.
    ///
    /// The first run is also the probe for the flags that we add, so a tool that takes them is
    /// never started just to find that out.
    pub fn run(&self, input: &str, patience: Patience) -> Result<Outcome, StartError> {
        let caps = self.caps(input, patience)?;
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

    /// Whether the tool fails to read `input` even when it runs no pass.
    pub fn rejects(&self, input: &str) -> Result<bool, StartError> {
        let read = self
            .reader()
            .map(|reader| reader.run(input, Patience::Full));
        Ok(read.transpose()?.is_some_and(|outcome| outcome.is_err()))
    }

    /// Whether the tool has a verifier, and that accepts `text`. Its release of MLIR may allow
    /// what ours does not.
    pub fn vouches_for(&self, text: &str) -> Result<bool, StartError> {
        let reader = self.reader().unwrap_or_else(|| self.clone());
        let accepts = |text| Ok(reader.run(text, Patience::Full)?.is_ok());
        if self.learnt.has_verifier.get().is_none() {
            let has_verifier = !accepts(INVALID_PROGRAM)?;
            self.learnt.has_verifier.get_or_init(|| has_verifier);
        }
        Ok(self.learnt.has_verifier.get() == Some(&true) && accepts(text)?)
    }

    /// Finds out why the tool exited with an error on `input`. Other faults are returned as given.
    pub fn diagnose(&self, input: &str, mut fault: Fault) -> Result<Fault, StartError> {
        if fault.kind != FaultKind::Error {
            return Ok(fault);
        }
        if self.rejects(input)? {
            fault.kind = FaultKind::Rejected;
            return Ok(fault);
        }
        let unverified = self.with_more(&["--verify-each=false"]);
        fault.kind = match unverified.run(input, Patience::Full)? {
            Ok(output) => {
                fault.output = Some(output);
                FaultKind::Invalid
            }
            // The verifier had stopped the run before a later pass could trip over the damage.
            Err(later) if later.kind != FaultKind::Error => FaultKind::Invalid,
            Err(_) if self.reader().is_some() => FaultKind::Declined,
            Err(_) => FaultKind::Rejected,
        };
        Ok(fault)
    }

    fn caps(&self, input: &str, patience: Patience) -> Result<Caps, StartError> {
        let for_input = TIME_PER_BYTE.mul_f64(input.len() as f64);
        let time = match patience {
            Patience::Full => self.time.saturating_add(for_input),
            Patience::Quick => self.time.min(QUICK_TIME.max(self.start_up()? * 3)) + for_input / 5,
        };
        Ok(Caps {
            time,
            silence: time,
            memory: self.memory,
            output: MAX_TOOL_OUTPUT + input.len() * MAX_TOOL_OUTPUT_GROWTH,
        })
    }

    fn start_up(&self) -> Result<Duration, StartError> {
        if let Some(&time) = self.learnt.start_up.get() {
            return Ok(time);
        }
        let started = Instant::now();
        self.start(&[], "", self.caps("", Patience::Full)?)?;
        Ok(*self.learnt.start_up.get_or_init(|| started.elapsed()))
    }

    fn start(&self, extra: &[&str], input: &str, caps: Caps) -> Result<Finished, StartError> {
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
        process::run(command, input.as_bytes(), caps).map_err(|source| StartError {
            program: self.program.clone(),
            source,
        })
    }
}

fn outcome(run: Finished, caps: Caps) -> Outcome {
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
