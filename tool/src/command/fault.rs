//! The ways a run of a tool goes wrong, and how they are read from what it left.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::python::Exception;
use crate::process::{Caps, Exceeded};

/// The most of a tool's standard error that is kept with a fault.
const KEPT_LOG_BYTES: usize = 8 << 10;

/// The longest message quoted from a tool, in characters.
const MAX_MESSAGE_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Crashed,
    /// It ran past its time, its memory or its output limit.
    Hung,
    /// It exited with an error. [`Tool::diagnose`](super::Tool::diagnose) tells which of the next
    /// three it is.
    Error,
    /// It does not read the input.
    Rejected,
    /// A pass reported that it cannot handle the input.
    Declined,
    /// The output fails verification.
    Invalid,
    /// The tool succeeded, but we cannot read the input or the output.
    Unreadable,
}

impl FaultKind {
    /// Whether the tool ended without saying where.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Crashed | Self::Hung)
    }
}

/// A run that gave no usable output.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// One line that says what happened.
    pub reason: String,
    /// The start of the tool's standard error.
    pub log: String,
    /// The errors that the tool reported at lines of the input.
    pub errors: Vec<(usize, String)>,
    /// What the tool printed before it failed.
    pub printed: Box<str>,
    /// Invalid output, where the tool could be made to print it.
    pub output: Option<String>,
}

impl Fault {
    pub fn new(kind: FaultKind, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into(),
            log: String::new(),
            errors: Vec::new(),
            printed: Box::default(),
            output: None,
        }
    }

    pub(super) fn of_run(status: Result<ExitStatus, Exceeded>, stderr: &[u8], caps: Caps) -> Self {
        let log = String::from_utf8_lossy(stderr);
        let exception = Exception::in_log(&log);
        let (kind, reason) = match status {
            Err(cap) => (FaultKind::Hung, describe_cap(cap, caps)),
            Ok(status) => match (
                crash_reason(status, &log).or_else(|| exception.as_ref()?.crash()),
                &exception,
            ) {
                (Some(reason), _) => (FaultKind::Crashed, reason),
                (None, Some(exception)) => (FaultKind::Error, shorten(exception.message())),
                (None, None) => (FaultKind::Error, error_reason(status, &log)),
            },
        };
        // The frames of a traceback only matter for a crash.
        let exception = exception.filter(|_| kind == FaultKind::Error);
        let log = exception.as_ref().map_or(&*log, |exception| exception.text);
        let raised_at = exception.and_then(|exception| Some((exception.line()?, reason.clone())));
        Self {
            errors: log
                .lines()
                .filter_map(located_error)
                .chain(raised_at)
                .collect(),
            log: log[..log.floor_char_boundary(KEPT_LOG_BYTES)].to_owned(),
            ..Self::new(kind, reason)
        }
    }
}

pub(super) fn describe_cap(cap: Exceeded, caps: Caps) -> String {
    match cap {
        Exceeded::Time => format!("no result after {:.1} s", caps.time.as_secs_f64()),
        Exceeded::Memory => format!("stopped at the memory limit of {} MiB", caps.memory >> 20),
        Exceeded::Output => format!("stopped at the output limit of {} MiB", caps.output >> 20),
    }
}

/// What a dying program prints, even if a wrapper or a sanitizer turns its fatal into an exit code.
const CRASH_MESSAGES: [&str; 5] = [
    "Assertion `",
    "LLVM ERROR:",
    "UNREACHABLE executed",
    "Sanitizer:",
    "panicked at",
];

fn crash_reason(status: ExitStatus, log: &str) -> Option<String> {
    // A shell reports its child's fatal signal as 128 plus the signal's number.
    let from_shell = status.code().filter(|code| (129..160).contains(code));
    let signal = status.signal().or(from_shell.map(|code| code - 128));
    // Indented lines, and lines with a location, quote the input.
    let mut own_lines = log.lines().filter(|line| !line.starts_with([' ', '<']));
    let message = own_lines.find(|line| CRASH_MESSAGES.iter().any(|words| line.contains(words)));
    let how = match signal {
        Some(signal) => format!("died with {}", signal_name(signal)),
        None if message.is_some() || log.contains("\nStack dump") => {
            format!("died with {status}")
        }
        None => return None,
    };
    Some(match (message, crash_site(log)) {
        (Some(message), _) => format!("{how}: {}", shorten(message)),
        (None, Some(site)) => format!("{how} in {site}"),
        (None, None) => how,
    })
}

fn signal_name(signal: i32) -> String {
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("signal {signal} ({name})"),
        None => format!("signal {signal}"),
    }
}

/// The innermost function of the compiler's own on the stack of a crash. LLVM's unsymbolised
/// frames still name exported functions:
/// `8  libMLIR.so 0x7f0e4311b810 mlir::arith::UIToFPOp::fold(...) + 432`.
fn crash_site(log: &str) -> Option<&str> {
    let mut names = log.lines().filter_map(|line| {
        line.split_whitespace().next()?.parse::<u32>().ok()?;
        let (_, symbol) = line.split_once(" 0x")?.1.split_once(' ')?;
        Some(symbol.split_once('(')?.0)
    });
    // Accessors and containers are where bad data is noticed, not where it is made.
    let is_own = |name: &&str| name.starts_with("mlir::") && !name.contains('<');
    let is_in_dialect = |name: &&str| name.matches("::").count() >= 3 && !name.contains("detail::");
    let near_top = names.clone().filter(is_own).take(3).find(is_in_dialect);
    near_top.or_else(|| names.find(is_own))
}

fn error_reason(status: ExitStatus, log: &str) -> String {
    let first_error = log.lines().find_map(|line| line.split_once("error: "));
    let first_line = || log.lines().find(|line| !line.trim().is_empty());
    match first_error.map(|(_, message)| message).or_else(first_line) {
        Some(message) => shorten(message),
        None => format!("it ended with {status} and no message"),
    }
}

/// Reads `<stdin>:3:14: error: ...`, and what old releases say of a chunk of a split file:
/// `within split at <stdin>:2 offset :2:14: error: ...`.
fn located_error(message: &str) -> Option<(usize, String)> {
    let (earlier, message) = match message.strip_prefix("within split at <stdin>:") {
        Some(rest) => {
            let (first_line, rest) = rest.split_once(" offset :")?;
            (first_line.parse::<usize>().ok()?.saturating_sub(1), rest)
        }
        None => (0, message.strip_prefix("<stdin>:")?),
    };
    let (line, rest) = message.split_once(':')?;
    let line = line.parse::<usize>().ok()?.saturating_add(earlier);
    Some((line, shorten(rest.split_once(": error: ")?.1)))
}

fn shorten(message: &str) -> String {
    message.trim().chars().take(MAX_MESSAGE_CHARS).collect()
}
