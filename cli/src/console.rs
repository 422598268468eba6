//! Standard output and standard error, which may be closed or full.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::{Error, host};

/// Writes results. A reader that has left, such as `head`, is no error: the exit code still counts.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    if let Some(host) = host::current() {
        host.print(&String::from_utf8_lossy(text.as_ref()));
        return Ok(());
    }
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::usage(format_args!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}

/// Writes a line of progress or a diagnostic.
pub fn note(text: impl Display) {
    let line = printable(&text.to_string());
    match host::current() {
        Some(host) => host.note(&line),
        // There is nowhere left to report a failure to.
        None => drop(writeln!(io::stderr().lock(), "{line}")),
    }
}

/// Names and messages come from files and tools, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    let is_harmless = |c: char| !c.is_control() || matches!(c, '\n' | '\t');
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_harmless(c) {
            safe.push(c);
        } else {
            safe.extend(c.escape_default());
        }
    }
    safe
}
