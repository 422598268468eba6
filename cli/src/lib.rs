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

mod commands;
mod console;
mod error;
mod input;
mod options;
mod progress;
mod queries;
mod render;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use foldcheck_semantics::Semantics;

use error::{Error, Status};

/// Runs the command that the process was given, on the dialects of `semantics`.
pub fn main(semantics: Semantics) -> ExitCode {
    main_with_arguments(semantics, std::env::args_os())
}

/// Like [`main`], with another command line. Its first word is the program's name.
pub fn main_with_arguments(
    semantics: Semantics,
    arguments: impl IntoIterator<Item = OsString>,
) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        console::note(format_args!("{} {panic}", error::INTERNAL));
        if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
            console::note(backtrace);
        }
    }));
    let run = AssertUnwindSafe(|| commands::run(semantics, arguments));
    let status = match panic::catch_unwind(run) {
        Ok(outcome) => outcome.unwrap_or_else(Error::report),
        Err(_) => Status::Internal,
    };
    ExitCode::from(status as u8)
}
