//! `_foldcheck.native`: the command, and [`foldcheck::Call`] for the Python package to build on.

#![cfg(feature = "extension")]

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldcheck::{Failure, FailureKind};
use foldcheck_tool::{FunctionEnd, ToolFunction};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod native {
    #[pymodule_export]
    use super::{Answer, Call, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the command that is in `sys.argv`, and gives its exit code.
#[pyfunction]
fn main(py: Python<'_>) -> PyResult<u8> {
    let mut arguments: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
    // Help names the program after its first word, which `python -m` sets to a file of ours.
    arguments.splice(..arguments.len().min(1), ["foldcheck".into()]);
    let passes = foldcheck_dialects::passes::standard_passes();
    let run = || foldcheck::run_as_program(foldcheck_dialects::standard(), &passes, arguments);
    Ok(py.detach(run) as u8)
}

#[pyclass(frozen, module = "_foldcheck.native")]
struct Call(foldcheck::Call);

#[pymethods]
impl Call {
    #[new]
    fn new(
        arguments: Vec<OsString>,
        files: HashMap<PathBuf, PyBackedBytes>,
        function: Option<(Vec<String>, Py<PyAny>)>,
    ) -> Self {
        let files = files.into_iter().map(|(name, text)| (name, text.to_vec()));
        Self(foldcheck::Call {
            arguments,
            files: files.collect(),
            function: function.map(|(command, call)| Arc::new(Function { command, call }) as _),
            ..Default::default()
        })
    }

    fn run(&self, py: Python<'_>) -> Answer {
        py.detach(|| self.0.clone().run(foldcheck_dialects::standard()).into())
    }

    fn stop(&self) {
        self.0.stop.request();
    }
}

#[pyclass(frozen, get_all, module = "_foldcheck.native")]
struct Answer {
    status: u8,
    json: String,
    notes: String,
    /// Its kind and its message.
    failure: Option<(&'static str, String)>,
    /// The file, line and column of the failure.
    place: Option<(String, usize, usize)>,
}

impl From<foldcheck::Answer> for Answer {
    fn from(answer: foldcheck::Answer) -> Self {
        let mut place = None;
        let failure = answer.failure.map(|Failure { kind, message }| {
            let name = match kind {
                FailureKind::Usage => "usage",
                FailureKind::Input(at) => {
                    place = at.map(|(file, position)| (file, position.line, position.column));
                    "input"
                }
                FailureKind::Tool => "tool",
                FailureKind::NothingToCheck => "nothing",
                FailureKind::Internal => "internal",
            };
            (name, message)
        });
        Self {
            status: answer.status as u8,
            json: answer.json,
            notes: answer.notes,
            failure,
            place,
        }
    }
}

/// `call` takes the input and two limits in seconds. It gives how it ended, the output or the
/// reason, a log, and its CPU time.
#[derive(Debug)]
struct Function {
    command: Vec<String>,
    call: Py<PyAny>,
}

impl ToolFunction for Function {
    fn command(&self) -> Vec<String> {
        self.command.clone()
    }

    fn call(
        &self,
        input: &str,
        cpu_time: Duration,
        wall_time: Duration,
    ) -> io::Result<(FunctionEnd, Duration)> {
        let arguments = (input, cpu_time.as_secs_f64(), wall_time.as_secs_f64());
        let ended: PyResult<(String, String, String, f64)> =
            Python::attach(|py| self.call.bind(py).call1(arguments)?.extract());
        let (how, text, log, seconds) =
            ended.map_err(|error| io::Error::other(error.to_string()))?;
        let end = match how.as_str() {
            "returned" => FunctionEnd::Returned(text),
            "rejected" => FunctionEnd::Rejected(text),
            "crashed" => FunctionEnd::Crashed { reason: text, log },
            "hung" => FunctionEnd::TimedOut,
            _ => return Err(io::ErrorKind::Interrupted.into()),
        };
        Ok((end, Duration::from_secs_f64(seconds)))
    }
}
