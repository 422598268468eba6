//! Runs a command inside another program. The Python module and the C library are built on this.
//!
//! A call takes the same path as the command line, so it has the same options and verdicts. It reads
//! files from memory, returns what the command would print, and leaves signals, limits and the
//! panic hook of the process alone.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use foldcheck_check::Stop;
use foldcheck_dialects::passes::standard_passes;
use foldcheck_ir::Position;
use foldcheck_semantics::Semantics;
use foldcheck_tool::ToolFunction;

use crate::host::{self, Host};
use crate::{Error, Status, commands, error};

/// A command, with what it may use of the calling program.
///
/// ```
/// let pair = "func.func @src(%x: i8) -> i8 { return %x : i8 }
///             func.func @tgt(%x: i8) -> i8 { return %x : i8 }";
/// let call = foldcheck::Call {
///     arguments: vec!["check".into(), "<pair>".into()],
///     files: [("<pair>".into(), pair.into())].into(),
///     ..Default::default()
/// };
/// let answer = call.run(foldcheck_dialects::standard());
/// assert_eq!(answer.status, foldcheck::Status::Success);
/// assert!(answer.json.contains(r#""verdict":"proved""#));
/// ```
#[derive(Clone, Default)]
pub struct Call {
    /// The command line without the program's name.
    pub arguments: Vec<OsString>,
    /// Contents that are read in place of the files with these names.
    pub files: HashMap<PathBuf, Vec<u8>>,
    /// Stands in for the tool that is named after `--`.
    pub function: Option<Arc<dyn ToolFunction>>,
    /// Ends the call early, from another thread. Its answer then means nothing.
    pub stop: Stop,
}

/// What a command gave.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The exit code.
    pub status: Status,
    /// The lines of `--format json`. Each verdict also has `text`, which is its form for people.
    pub json: String,
    /// What the command writes to standard error, such as the summary.
    pub notes: String,
    /// There is one whenever the status is [`Status::Usage`] or [`Status::Internal`].
    pub failure: Option<Failure>,
}

/// Why a command ended without all of its results.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// As the command prints it.
    pub message: String,
}

#[derive(Clone, Debug)]
pub enum FailureKind {
    Usage,
    /// A file does not parse or verify. The place is its name and the position in it.
    Input(Option<(String, Position)>),
    /// The tool cannot be started, or does not take the input.
    Tool,
    NothingToCheck,
    Internal,
}

impl Call {
    /// Runs the command on the dialects of `semantics`. It does not panic.
    pub fn run(self, semantics: Semantics) -> Answer {
        self.hosting(|mut words| {
            // It follows the command's name, so that a second format is refused.
            words.insert(words.len().min(2), "--format=json".into());
            commands::run(semantics, &standard_passes(), words)
        })
    }

    /// Takes only options such as `--irdl` and `--semantics`, and adds what they define to
    /// `semantics` for later calls. After a failure, `semantics` is unchanged.
    pub fn load_dialects(self, semantics: &mut Semantics) -> Answer {
        self.hosting(|words| {
            *semantics = commands::with_dialects(semantics.clone(), words)?;
            Ok(Status::Success)
        })
    }

    fn hosting(self, work: impl FnOnce(Vec<OsString>) -> Result<Status, Error>) -> Answer {
        let host = Arc::new(Host::new(self.files, self.function, self.stop));
        let words = [vec!["foldcheck".into()], self.arguments].concat();
        host::set(Some(Arc::clone(&host)));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(words)));
        host::set(None);
        host.join_threads();
        let (json, notes) = host.take_output();
        let noted = |kind| Failure {
            kind,
            message: notes.trim_end().to_owned(),
        };
        let (status, failure) = match outcome {
            Ok(Ok(Status::Usage)) => (Status::Usage, Some(noted(FailureKind::Usage))),
            Ok(Ok(Status::Internal)) => (Status::Internal, Some(noted(FailureKind::Internal))),
            Ok(Ok(status)) => (status, None),
            Ok(Err(error)) => (error.status(), Some(error.into())),
            Err(payload) => (Status::Internal, Some(Failure::of_panic(&*payload))),
        };
        Answer {
            status,
            json,
            notes,
            failure,
        }
    }
}

impl Failure {
    /// The failure that a caught panic stands for.
    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Self {
            kind: FailureKind::Internal,
            message: format!("{} {}", error::INTERNAL, message.unwrap_or("a panic")),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::Usage(_) => FailureKind::Usage,
            Error::Tool(_) => FailureKind::Tool,
            Error::NothingToCheck(_) => FailureKind::NothingToCheck,
            Error::Located(problem) => {
                FailureKind::Input(problem.file().map(String::from).zip(problem.position()))
            }
            Error::Internal(_) => FailureKind::Internal,
        };
        Self {
            kind,
            message: error.to_string(),
        }
    }
}
