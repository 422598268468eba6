//! Asks another compiler, usually upstream's, whether it has a fault too.

use foldcheck_check::Verdict;
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::{EMPTY_MODULE, RunError, TimeLimit, Tool, flags};
use serde::{Deserialize, Serialize};

use crate::blame::Case;

/// The compiler that findings are compared with.
#[derive(Clone, Debug)]
pub struct Reference {
    tool: Tool,
    version: Option<String>,
}

/// What the reference made of a failing program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub command: Vec<String>,
    pub version: Option<String>,
    /// Absent if it does not take the flags or the program, or its output cannot be judged.
    pub has_fault: Option<bool>,
    /// Its verdict, or why it has none.
    pub outcome: String,
}

impl Comparison {
    /// As a clause.
    pub fn describe(&self) -> String {
        match self.has_fault {
            Some(true) => "the reference has it too".into(),
            Some(false) => format!("the reference does not have it ({})", self.outcome),
            None => format!("the reference cannot tell ({})", self.outcome),
        }
    }
}

/// The words that start `tool`, and its own flags.
fn split(tool: &Tool) -> [Vec<String>; 2] {
    <[_; 2]>::from(flags::after_launcher(tool.arguments())).map(flags::join)
}

impl Reference {
    /// Fails unless `tool` starts, so that a mistake in it shows before the campaign and not after.
    pub fn new(tool: Tool) -> Result<Self, Error> {
        if let Err(fault) = tool.run(EMPTY_MODULE, TimeLimit::Full)? {
            return Err(Error::Refused(Box::new(fault)));
        }
        Ok(Self {
            version: tool.version(),
            tool,
        })
    }

    /// Runs the reference on a failure of `harness`. It gets the same flags, unless it names passes.
    pub fn compare(&self, harness: &Harness<'_>, case: &Case) -> Result<Comparison, Error> {
        let [_, own] = split(&harness.tool);
        let tool = match self.tool.reader() {
            Some(_) => self.tool.clone(),
            None => self
                .tool
                .with_arguments([self.tool.arguments(), &own].concat()),
        };
        let is_itself = tool.command() == harness.tool.command();
        let text = harness.tool.full_input(&case.text);
        let harness = Harness {
            time_limit: TimeLimit::Full,
            ..case.harness(harness, &tool)
        };
        let (has_fault, outcome) = match harness.check_text(text) {
            // A compiler shares every fault with itself, even one that comes and goes.
            _ if is_itself => (Some(true), case.symptom.verdict().to_owned()),
            Ok(checked) => {
                let own = checked
                    .into_iter()
                    .find(|one| one.report.function == case.function);
                match own.map(|one| one.report.verdict) {
                    Some(verdict @ Verdict::Unsupported { .. }) => {
                        (None, verdict.reason().unwrap_or_default())
                    }
                    // Two builds seldom die with the same words, so the kind of failure is enough.
                    Some(verdict) => (
                        Some(verdict.name() == case.symptom.verdict()),
                        verdict.name().to_owned(),
                    ),
                    None => (None, "the function is gone".to_owned()),
                }
            }
            Err(Error::Refused(fault)) => (None, fault.reason),
            Err(Error::SetUp(error @ (RunError::NoOutput | RunError::StrayText(_)))) => {
                (None, error.to_string())
            }
            Err(error) => return Err(error),
        };
        Ok(Comparison {
            command: tool.command(),
            version: self.version.clone(),
            has_fault,
            outcome,
        })
    }
}
