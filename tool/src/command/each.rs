//! Asks which of many inputs a tool accepts, as the chunks of a split file where it can take one.

use foldcheck_ir::SPLIT_MARKER;

use super::{FaultKind, RunError, RunResult, TimeLimit, Tool};
use crate::{bisect, output};

/// Text that a tool prints inside a module, unlike a text filter.
const VALID_PROGRAM: &str = "func.func @f() { return }\n";

impl Tool {
    /// Whether the tool reads each of `inputs`. No two may define the same symbol.
    pub fn reads_each(&self, inputs: &[&str]) -> Result<Vec<bool>, RunError> {
        let reader = self.reader().unwrap_or_else(|| self.clone());
        reader.accepts_each(inputs, inputs.len())
    }

    /// Whether the tool succeeds on each of `inputs`, of which `together` may share a module.
    pub(super) fn accepts_each(
        &self,
        inputs: &[&str],
        together: usize,
    ) -> Result<Vec<bool>, RunError> {
        let mut accepted = self.accepts_chunks(inputs)?;
        // A function cannot run without its passes, so its crashes are left for a campaign to find.
        let is_accepted = |run: RunResult| {
            self.function.is_some() && run.is_err_and(|fault| fault.kind.is_fatal())
        };
        for group in inputs[accepted.len()..].chunks(together.max(1)) {
            let results = bisect::each(group, &mut |batch| match self
                .run(&batch.concat(), TimeLimit::Full)
            {
                Ok(Ok(_)) => Ok(vec![true; batch.len()]),
                failed => Err(failed),
            });
            for result in results {
                accepted.push(result.or_else(|failed| failed.map(is_accepted))?);
            }
        }
        Ok(accepted)
    }

    /// For a tool whose errors have no place: the positions of the inputs that seem to fail. Halving
    /// would find them too, but such tools are slow to start. Empty for any other tool.
    pub fn unlocated_failures(
        &self,
        inputs: impl Iterator<Item = String>,
    ) -> Result<Vec<usize>, RunError> {
        if self.family().locates_errors {
            return Ok(Vec::new());
        }
        let inputs: Vec<String> = inputs.collect();
        let accepted = self.accepts_chunks(&Vec::from_iter(inputs.iter().map(String::as_str)))?;
        Ok((0..accepted.len())
            .filter(|&input| !accepted[input])
            .collect())
    }

    /// The answers for the first chunks: all, unless the tool crashes or does not split files.
    fn accepts_chunks(&self, chunks: &[&str]) -> Result<Vec<bool>, RunError> {
        self.start_up()?;
        if self.learnt.reads_each_chunk.get().is_none() {
            let reader = self.reader().unwrap_or_else(|| self.clone());
            let read = reader.run_chunks(&[VALID_PROGRAM, "~", VALID_PROGRAM])?;
            self.learnt
                .reads_each_chunk
                .get_or_init(|| read == [true, false, true]);
        }
        let mut accepted = Vec::new();
        while self.learnt.reads_each_chunk.get() == Some(&true) && accepted.len() < chunks.len() {
            match self.run_chunks(&chunks[accepted.len()..])? {
                more if more.is_empty() => break,
                more => accepted.extend(more),
            }
        }
        Ok(accepted)
    }

    /// Whether each chunk gave a program, up to one that ended the run. Empty if the tool died in a
    /// way that loses output.
    fn run_chunks(&self, chunks: &[&str]) -> Result<Vec<bool>, RunError> {
        let marker = format!("{SPLIT_MARKER}\n");
        let input = chunks.join(&format!("\n{marker}"));
        let printed = match self
            .with_more(self.family().each_chunk)
            .run(&input, TimeLimit::Full)?
        {
            Ok(printed) => printed,
            Err(fault) if fault.kind == FaultKind::Error => fault.printed.into(),
            Err(_) => return Ok(Vec::new()),
        };
        Ok(printed
            .split(&marker)
            .take(chunks.len())
            .map(output::starts_with_module)
            .collect())
    }
}
