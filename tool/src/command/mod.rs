//! A compiler under test: a program that reads MLIR on standard input and prints MLIR.

mod batch;
mod each;
mod fault;
mod first_fatal;
pub mod flags;
mod function;
mod nesting;
mod python;
mod reading;
mod script;
mod sift;
mod start_up;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{fs, io};

use foldcheck_check::Stop;

use crate::limits::{MAX_TOOL_MEMORY, MAX_TOOL_OUTPUT, MAX_TOOL_OUTPUT_GROWTH};
use crate::process::{self, Caps, Exceeded, Finished, KEPT_STDERR_BYTES};
use crate::temporary::Temporary;
pub use fault::{Fault, FaultKind};
use flags::{FAMILIES, Family};
pub use function::{FunctionEnd, ToolFunction};
pub use nesting::EMPTY_FUNCTION;
pub(crate) use script::RUNS_ANY_PASS;
pub use script::Script;
pub use sift::Sifted;
use start_up::{StartUp, Throughput};

/// A program that every tool reads. Some refuse an empty file.
pub const EMPTY_MODULE: &str = "module {}\n";

/// Time allowed for each byte of input, on top of the time for a run. `mlir-opt` needs a fiftieth.
const TIME_PER_BYTE: Duration = Duration::from_micros(10);

/// A slower tool gets this many times what it has needed for a byte so far.
const SLOWDOWN_ALLOWED: u32 = 20;

/// The least time that a quick run gets.
const QUICK_TIME: Duration = Duration::from_millis(120);

/// A mistake in how the tool is set up. It says nothing about any function or pass.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot start `{program}`: {source}")]
    Start { program: String, source: io::Error },
    #[error("the tool fails even on an empty module with no pass: {}{}", .0.reason, match .0.kind {
        FaultKind::Hung => "; if it needs more to start, raise --tool-timeout or --tool-memory",
        _ => "",
    })]
    StartUp(Box<Fault>),
    #[error("the tool needs more than {0} MiB for any input; raise --tool-memory")]
    Memory(u64),
    #[error("the tool printed nothing; it must write the program to standard output")]
    NoOutput,
    #[error("the tool printed bytecode; it must print text, so leave out --emit-bytecode")]
    Bytecode,
    #[error("the tool printed text that is no part of the program: `{0}`")]
    StrayText(String),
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
    start_up: OnceLock<Result<StartUp, Box<Fault>>>,
    /// Held while the start-up is measured, so that only one thread does it.
    measuring: Mutex<()>,
    throughput: Throughput,
    reads_each_chunk: OnceLock<bool>,
    has_verifier: OnceLock<bool>,
    /// For the arguments of a reader, whether it runs no pass.
    prints_unchanged: Mutex<rustc_hash::FxHashMap<Vec<String>, bool>>,
    unknown_ops: Mutex<rustc_hash::FxHashMap<String, bool>>,
    has_older_enum_numbers: OnceLock<bool>,
    can_split: OnceLock<bool>,
    version: OnceLock<Option<String>>,
}

/// A command line, and the limits under which it runs.
#[derive(Clone, Debug)]
pub struct Tool {
    program: String,
    arguments: Vec<String>,
    directory: Option<PathBuf>,
    script: Option<Arc<Script>>,
    uses_output_file: bool,
    keeps_whole_log: bool,
    time: Duration,
    memory: u64,
    /// Called in place of the program.
    function: Option<Arc<dyn ToolFunction>>,
    stop: Stop,
    learnt: Arc<Learnt>,
    cache: Option<batch::Cache>,
}

impl Tool {
    /// A tool that gets `time` on the CPU for each run, and more for large inputs.
    pub fn new(program: impl Into<String>, arguments: Vec<String>, time: Duration) -> Self {
        Self {
            program: program.into(),
            arguments,
            directory: None,
            script: None,
            uses_output_file: false,
            keeps_whole_log: false,
            time,
            memory: MAX_TOOL_MEMORY,
            function: None,
            stop: Stop::default(),
            learnt: Arc::default(),
            cache: None,
        }
    }

    /// Sets how many bytes of memory a run may hold.
    pub fn with_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Once `stop` is requested, the program is killed and each run is an error.
    pub fn with_stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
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

    /// [`Self::in_directory`], where arguments that name files here still mean those files.
    pub fn moved_to(&self, directory: &Path) -> io::Result<Self> {
        let anchored = |word: &String| {
            let flag = word.split_once('=').filter(|_| word.starts_with('-'));
            let (flag, path) = word.split_at(flag.map_or(0, |(name, _)| name.len() + 1));
            Ok(match Path::new(path).is_file() {
                true => format!("{flag}{}", std::path::absolute(path)?.display()),
                false => word.clone(),
            })
        };
        let arguments: io::Result<_> = self.arguments.iter().map(anchored).collect();
        self.with_arguments(arguments?).in_directory(directory)
    }

    /// The same command, but the program is taken from `-o FILE` in its
    /// [directory](Self::in_directory). It may then print what it likes.
    pub fn with_output_file(&self) -> Self {
        Self {
            uses_output_file: true,
            ..self.clone()
        }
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
        if let Some(function) = &self.function {
            return function.command();
        }
        let words = std::iter::once(&self.program).chain(&self.arguments);
        words.cloned().collect()
    }

    /// Runs the tool on `input`, asking for generic form where it can give that.
    ///
    /// Until a run fails, the tool is taken to be like `mlir-opt`, and is started for nothing else.
    /// The first failure that could come from our flags or limits has its start-up measured.
    pub fn run(&self, input: &str, time_limit: TimeLimit) -> Result<RunResult, RunError> {
        match self.cached(input) {
            Some(result) => Ok(result),
            None => Ok(self.run_on_bytes(input.as_bytes(), time_limit)?.0),
        }
    }

    /// [`Self::run`], with all that the tool wrote to standard error.
    pub(crate) fn run_for_log(&self, input: &str) -> Result<(RunResult, String), RunError> {
        let tool = Self {
            keeps_whole_log: true,
            ..self.clone()
        };
        tool.run_on_bytes(input.as_bytes(), TimeLimit::Full)
    }

    pub(crate) fn run_on_bytes(
        &self,
        input: &[u8],
        time_limit: TimeLimit,
    ) -> Result<(RunResult, String), RunError> {
        if let Some(function) = &self.function {
            return Ok((self.call(&**function, input, time_limit)?, String::new()));
        }
        let (caps, family) = (self.caps(input, time_limit)?, self.family());
        let run = self.start(family, input, caps)?;
        let status = run.status;
        // A log that was cut off at a limit would end in the wrong pass.
        let log = match self.keeps_whole_log && status != Err(Exceeded::Output) {
            true => String::from_utf8_lossy(&run.stderr).into_owned(),
            false => String::new(),
        };
        let result = outcome(run, caps);
        // An error that points into the input means that the flags got through.
        if result
            .as_ref()
            .is_err_and(|fault| fault.kind.is_fatal() || fault.errors.is_empty())
        {
            let start_up = self.start_up()?;
            if status == Err(Exceeded::Memory) && self.memory < start_up.least_memory() {
                return Err(RunError::Memory(self.memory >> 20));
            }
            let has_more_time = status == Err(Exceeded::Time)
                && self.caps(input, time_limit)?.time > caps.time + caps.time / 4;
            if start_up.family != family || has_more_time {
                return self.run_on_bytes(input, time_limit);
            }
        }
        Ok((result, log))
    }

    fn family(&self) -> &'static Family {
        self.known_start_up()
            .map_or(&FAMILIES[0], |known| known.family)
    }

    fn caps(&self, input: &[u8], time_limit: TimeLimit) -> Result<Caps, RunError> {
        let per_byte = TIME_PER_BYTE.max(self.learnt.throughput.time_per_byte() * SLOWDOWN_ALLOWED);
        let for_input = per_byte.mul_f64(input.len() as f64);
        // A slow launcher must not use up the time that is meant for the passes.
        let to_start = self
            .known_start_up()
            .map(|known| known.waited)
            .filter(|&time| time > self.time / 4);
        let base = self.time.saturating_add(2 * to_start.unwrap_or_default());
        let time = match time_limit {
            TimeLimit::Full => base.saturating_add(for_input),
            TimeLimit::Short => {
                base.min(QUICK_TIME.max(self.start_up()?.waited * 3)) + for_input / 5
            }
        };
        Ok(Caps {
            time,
            silence: time,
            memory: self.memory,
            output: MAX_TOOL_OUTPUT + input.len() * MAX_TOOL_OUTPUT_GROWTH,
        })
    }

    fn start(&self, family: &Family, input: &[u8], caps: Caps) -> Result<Finished, RunError> {
        let scripted = self
            .script_to_add()
            .and_then(|_| str::from_utf8(input).ok());
        let scripted = scripted.map(|text| self.full_input(text));
        let input = scripted.as_ref().map_or(input, String::as_bytes);
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command.args(
            family
                .always
                .iter()
                .filter(|flag| self.flag(&flag[2..]).is_none()),
        );
        // Symbolising a backtrace takes seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.env("LLVM_DISABLE_CRASH_REPORT", "1");
        if let Some(directory) = &self.directory {
            command.current_dir(directory).env("TMPDIR", directory);
        }
        let run = match self.directory.as_ref().filter(|_| self.uses_output_file) {
            Some(directory) => run_with_output_file(command, directory, input, caps),
            None if self.keeps_whole_log => {
                process::run_keeping(command, input, caps, caps.output, &self.stop)
            }
            None => process::run_keeping(command, input, caps, KEPT_STDERR_BYTES, &self.stop),
        };
        let run = run.map_err(|source| RunError::Start {
            program: self.program.clone(),
            source,
        })?;
        if let Some(start_up) = self
            .known_start_up()
            .filter(|_| run.status.is_ok_and(|status| status.success()))
        {
            self.learnt.throughput.add(
                input.len(),
                run.used.time.saturating_sub(start_up.used.time),
            );
        }
        Ok(run)
    }
}

fn run_with_output_file(
    mut command: Command,
    directory: &Path,
    input: &[u8],
    caps: Caps,
) -> io::Result<Finished> {
    let file = Temporary::file_in(directory, "")?;
    command.arg("-o").arg(file.path());
    let mut run = process::run(command, input, caps)?;
    // A tool that fails removes the file.
    run.stdout.clear();
    if let Ok(written) = fs::File::open(file.path()) {
        io::copy(
            &mut io::Read::take(written, caps.output as u64),
            &mut run.stdout,
        )?;
    }
    Ok(run)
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
