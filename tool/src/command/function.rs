//! A tool that is a function of the calling program, such as a pass written in Python.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use super::fault::describe_cap;
use super::flags::FAMILIES;
use super::{Fault, FaultKind, Learnt, RunError, RunResult, TimeLimit, Tool, start_up};
use crate::process::{self, Exceeded};

/// A function from MLIR text to MLIR text. It may be called from several threads at once.
pub trait ToolFunction: fmt::Debug + Send + Sync {
    /// A command that runs the function in a process of its own, with which findings are reproduced.
    fn command(&self) -> Vec<String>;

    /// Gives how the function ended and its CPU time. It should be stopped once it has taken
    /// `cpu_time` or `wall_time`. An error ends all work on the tool.
    fn call(
        &self,
        input: &str,
        cpu_time: Duration,
        wall_time: Duration,
    ) -> io::Result<(FunctionEnd, Duration)>;
}

/// How a call of a [`ToolFunction`] ended.
#[derive(Clone, Debug)]
pub enum FunctionEnd {
    Returned(String),
    /// It does not take this input, for this reason.
    Rejected(String),
    /// Crashes with one `reason` are taken for one fault, so it must not quote the input.
    Crashed {
        reason: String,
        log: String,
    },
    TimedOut,
}

impl Tool {
    /// The same limits, for `function` in place of the program. It takes no flags.
    pub fn calling(self, function: Arc<dyn ToolFunction>) -> Self {
        let without_flags = FAMILIES.last().expect("the last family adds no flag");
        let learnt = Learnt {
            start_up: Ok(start_up::unmeasured(without_flags)).into(),
            reads_each_chunk: false.into(),
            can_split: false.into(),
            ..Learnt::default()
        };
        Self {
            function: Some(function),
            arguments: Vec::new(),
            learnt: Arc::new(learnt),
            ..self
        }
    }

    pub(super) fn call(
        &self,
        function: &dyn ToolFunction,
        input: &[u8],
        time_limit: TimeLimit,
    ) -> Result<RunResult, RunError> {
        if !self.arguments.is_empty() {
            let refusal = Fault::new(FaultKind::Error, "a function takes no flags");
            return Ok(Err(refusal));
        }
        let caps = self.caps(input, time_limit)?;
        let text = String::from_utf8_lossy(input);
        let called = function.call(&text, caps.time, process::wall_time(caps.time));
        let (end, time) = called.map_err(|source| RunError::Start {
            program: self.program.clone(),
            source,
        })?;
        Ok(match end {
            FunctionEnd::Returned(output) => {
                self.learnt.throughput.add(input.len(), time);
                Ok(output)
            }
            FunctionEnd::Rejected(reason) => Err(Fault::new(FaultKind::Error, reason)),
            FunctionEnd::Crashed { reason, log } => Err(Fault {
                log,
                ..Fault::new(FaultKind::Crashed, reason)
            }),
            FunctionEnd::TimedOut => Err(Fault::new(
                FaultKind::Hung,
                describe_cap(Exceeded::Time, caps),
            )),
        })
    }
}
