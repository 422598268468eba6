//! Finds the first of many inputs that a tool dies on, in two runs where halving takes a dozen.

use std::ops::Range;

use super::sift::Chunk;
use super::{Fault, RunError, TimeLimit, Tool};

/// The most groups in one run.
const MAX_GROUPS: usize = 48;

/// A position among the inputs, and how the tool crashed or hung there.
type FatalInput = Option<(usize, Fault)>;

impl Tool {
    /// The first of `inputs` that crashes or hangs the tool by itself. `text` makes one file of
    /// several. A hang is only a suspicion, as with [`TimeLimit::Short`].
    pub fn first_fatal(
        &self,
        mut inputs: Range<usize>,
        text: &dyn Fn(Range<usize>) -> String,
    ) -> Result<FatalInput, RunError> {
        while !inputs.is_empty() {
            let groups = |count: usize| -> Vec<Range<usize>> {
                let length = inputs.len().div_ceil(count);
                let starts = inputs.clone().step_by(length);
                let group = |start: usize| start..inputs.end.min(start + length);
                starts.map(group).collect()
            };
            let mut tried = groups(MAX_GROUPS);
            let fatal = match self.split_run(tried.iter().cloned().map(text).collect())? {
                Some(fatal) => fatal,
                None => {
                    tried = groups(2);
                    self.separate_runs(tried.iter().cloned().map(text))?
                }
            };
            let Some((position, fault)) = fatal else {
                break;
            };
            let group = tried.swap_remove(position);
            if group.len() == 1 {
                return Ok(Some((group.start, fault)));
            }
            inputs.start = group.end;
            if let Some(found) = self.first_fatal(group, text)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Gives `None` if the tool does not split files, or does not quote errors as MLIR does.
    fn split_run(&self, files: Vec<String>) -> Result<Option<FatalInput>, RunError> {
        if files.len() < 2 {
            return Ok(None);
        }
        let chunks = self.run_with_sentinels(&files)?;
        Ok(chunks.map(|mut chunks| match chunks.pop() {
            Some(Chunk::Failed(fault)) if fault.kind.is_fatal() => Some((chunks.len(), fault)),
            _ => None,
        }))
    }

    fn separate_runs(&self, files: impl Iterator<Item = String>) -> Result<FatalInput, RunError> {
        for (position, file) in files.enumerate() {
            if let Err(fault) = self.run(&file, TimeLimit::Short)?
                && fault.kind.is_fatal()
            {
                return Ok(Some((position, fault)));
            }
        }
        Ok(None)
    }
}
