//! The `foldcheck` command line: arguments, progress and reports. It decides no verdict.
//!
//! An out-of-tree tool gets every command for its own dialects by passing them to [`main`]:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let semantics = foldcheck_dialects::standard();
//!     // Call `semantics.add_dialect(..)` for each dialect of your own.
//!     foldcheck::main(semantics)
//! }
//! ```
//!
//! [`main_with_arguments`] takes the passes and the command line too:
//!
//! ```
//! let passes = foldcheck_dialects::passes::standard_passes();
//! let words = ["foldcheck", "opt", "--help"].map(Into::into);
//! let code = foldcheck::main_with_arguments(foldcheck_dialects::standard(), &passes, words);
//! assert_eq!(code, std::process::ExitCode::SUCCESS);
//! ```
//!
//! [`Call`] runs a command on text in memory, and returns its results.

mod baseline;
mod call;
mod commands;
mod console;
mod error;
mod host;
mod input;
mod interrupt;
mod meanings;
mod options;
mod output;
mod printer;
mod progress;
mod queries;
mod render;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use foldcheck_drivers::PassRegistry;
use foldcheck_semantics::Semantics;

pub use call::{Answer, Call, Failure, FailureKind};
use error::Error;
pub use error::Status;

/// Runs the command that the process was given, on the dialects of `semantics`.
pub fn main(semantics: Semantics) -> ExitCode {
    let passes = foldcheck_dialects::passes::standard_passes();
    main_with_arguments(semantics, &passes, std::env::args_os())
}

/// Runs `foldcheck opt` on the arguments that the process was given, which makes it an `*-opt`
/// tool for the dialects of `semantics` with `passes`.
pub fn opt_main(semantics: Semantics, passes: &PassRegistry) -> ExitCode {
    let mut arguments = std::env::args_os();
    let command = [arguments.next().unwrap_or_default(), "opt".into()];
    main_with_arguments(semantics, passes, command.into_iter().chain(arguments))
}

/// Like [`main`], with other passes for `opt` and another command line, whose first word
/// is the program's name.
pub fn main_with_arguments(
    semantics: Semantics,
    passes: &PassRegistry,
    arguments: impl IntoIterator<Item = OsString>,
) -> ExitCode {
    ExitCode::from(run_as_program(semantics, passes, arguments) as u8)
}

/// [`main_with_arguments`], for a caller that exits by itself. It takes over the signals and the
/// panic hook of the process.
pub fn run_as_program(
    semantics: Semantics,
    passes: &PassRegistry,
    arguments: impl IntoIterator<Item = OsString>,
) -> Status {
    panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        console::note(format_args!("{} {panic}", error::INTERNAL));
        if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
            console::note(backtrace);
        }
    }));
    output::survive_size_limits();
    foldcheck_tool::process::prepare_for_children();
    interrupt::listen();
    let run = AssertUnwindSafe(|| commands::run(semantics, passes, arguments));
    match panic::catch_unwind(run) {
        Ok(outcome) => outcome.unwrap_or_else(Error::report),
        Err(_) => Status::Internal,
    }
}
