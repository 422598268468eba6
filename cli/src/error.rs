//! Exit codes, and the errors that end a command.

use std::fmt::Display;

use foldcheck_check::InternalError;
use foldcheck_hunt::{campaign, findings};
use foldcheck_ir::Diagnostic;
use foldcheck_tool::{RunError, harness, lit};

use crate::console;

pub const INTERNAL: &str = "internal error (this is a bug in foldcheck):";

/// The exit code of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A transformation or a tool is at fault.
    Failure = 1,
    /// Bad usage or input.
    Usage = 2,
    /// Nothing failed, but not everything was proved.
    Undecided = 3,
    Internal = 70,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("error: {0}")]
    Usage(String),
    #[error("error: {0}")]
    Tool(String),
    #[error("error: {0}")]
    NothingToCheck(String),
    #[error("{}", .0.render(false))]
    Located(#[from] Diagnostic),
    #[error("{INTERNAL} {0}")]
    Internal(#[from] InternalError),
}

impl Error {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    /// What went wrong, without what it quotes.
    pub fn headline(&self) -> String {
        let text = self.to_string();
        let first = text.lines().next().unwrap_or_default();
        first.trim_start_matches("error: ").to_owned()
    }

    /// Prints the error, and gives the status to exit with.
    pub fn report(self) -> Status {
        console::note(&self);
        self.status()
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Internal(_) => Status::Internal,
            _ => Status::Usage,
        }
    }
}

impl From<harness::Error> for Error {
    fn from(error: harness::Error) -> Self {
        match error {
            harness::Error::Internal(error) => Self::Internal(error),
            harness::Error::Refused(ref fault)
            | harness::Error::Rejected { ref fault, .. }
            | harness::Error::SetUp(RunError::StartUp(ref fault)) => {
                let quoted = fault
                    .log
                    .lines()
                    .take(12)
                    .map(|line| format!("\n  | {line}"));
                Self::Tool(format!("{error}{}", quoted.collect::<String>()))
            }
            harness::Error::SetUp(_) => Self::Tool(error.to_string()),
        }
    }
}

impl From<findings::Error> for Error {
    fn from(error: findings::Error) -> Self {
        Self::usage(error)
    }
}

impl From<campaign::Error> for Error {
    fn from(error: campaign::Error) -> Self {
        match error {
            campaign::Error::Harness(error) => error.into(),
            campaign::Error::Findings(error) => error.into(),
        }
    }
}

impl From<lit::Error> for Error {
    fn from(error: lit::Error) -> Self {
        match error {
            lit::Error::Harness(error) => error.into(),
            _ => Self::usage(error),
        }
    }
}
