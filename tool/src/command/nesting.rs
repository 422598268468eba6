//! Runs passes that the tool will not schedule on a module, such as those for any kind of function.

use super::flags::{self, Flag};
use super::{Fault, RunError, TimeLimit, Tool};

/// A program that gives a pass on functions something to be scheduled on.
pub const EMPTY_FUNCTION: &str = "func.func @f() {\n  return\n}\n";

/// How MLIR says that a pass cannot run on the op that it was given.
const SCHEDULING_WORDS: [&str; 3] = [
    "unable to schedule pass",
    "trying to schedule",
    "did you intend to nest",
];

fn is_about_scheduling(fault: &Fault) -> bool {
    SCHEDULING_WORDS.iter().any(|&say| fault.log.contains(say))
}

fn pipeline_flag(passes: &[String]) -> String {
    format!("--pass-pipeline=builtin.module({})", passes.join(","))
}

impl Tool {
    /// The same passes as a `--pass-pipeline` that nests some of them in `func.func`. `None` if the
    /// tool runs them as they are, or would not run them that way either.
    pub fn nested_in_functions(&self) -> Result<Option<Self>, RunError> {
        let is_unscheduled = |tool: &Self| {
            let result = tool.run(EMPTY_FUNCTION, TimeLimit::Short)?;
            Ok::<_, RunError>(result.is_err_and(|fault| is_about_scheduling(&fault)))
        };
        let (launcher, own) = flags::after_launcher(&self.arguments);
        let (passes, others): (Vec<Flag<'_>>, Vec<_>) =
            own.into_iter().partition(|flag| flag.runs_passes());
        if passes.is_empty() || passes.iter().any(|flag| flag.is_pipeline()) {
            return Ok(None);
        }
        if !is_unscheduled(self)? {
            return Ok(None);
        }
        let base = self.with_arguments(flags::join(launcher.into_iter().chain(others)));
        let mut pipeline = Vec::new();
        for flag in &passes {
            let name = flag.name().unwrap_or_default();
            let pass = [match flag.value() {
                Some(options) => format!("{name}{{{options}}}"),
                None => name.to_owned(),
            }];
            let nests =
                passes.len() == 1 || is_unscheduled(&base.with_more(&[&pipeline_flag(&pass)]))?;
            pipeline.extend(pass.map(|pass| match nests {
                true => format!("func.func({pass})"),
                false => pass,
            }));
        }
        let nested = base.with_more(&[&pipeline_flag(&pipeline)]);
        Ok((!is_unscheduled(&nested)?).then_some(nested))
    }
}
