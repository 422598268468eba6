//! Runs a tool on many inputs in one start, as the chunks of a split file, and caches its outputs.
//!
//! Starting `mlir-opt` costs ten times what compiling a test does. Only successes are taken from a
//! batch. An input that fails is left out of the cache, so it is later run alone, and its fault is
//! the same as if there had been no batch.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use foldcheck_ir::SPLIT_MARKER;
use rustc_hash::FxHashMap;

use super::{RunError, RunResult, TimeLimit, Tool};
use crate::{FaultKind, bisect, output};

/// The tool sets itself up anew for each chunk, and gets this long for that.
const TIME_PER_CHUNK: Duration = Duration::from_millis(10);

/// So many runs of one batch may end early, and one more for each [`INPUTS_PER_FAILURE`] inputs that
/// it has compiled. Past that, running each input alone is cheaper.
const MIN_FAILURES: usize = 6;
const INPUTS_PER_FAILURE: usize = 4;

/// Results by input, for each list of arguments, with and without an output file.
type Results = FxHashMap<(Vec<String>, bool), FxHashMap<String, RunResult>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Cache(Arc<Mutex<Results>>);

impl Cache {
    fn results(&self) -> MutexGuard<'_, Results> {
        self.0.lock().expect("no insertion panics")
    }
}

impl Tool {
    /// The same command with an empty cache for batches, which the commands made from it share.
    pub fn with_cache(&self) -> Self {
        Self {
            cache: Some(Cache::default()),
            ..self.clone()
        }
    }

    pub(crate) fn cached(&self, input: &str) -> Option<RunResult> {
        let results = self.cache.as_ref()?.results();
        let key = (self.arguments.clone(), self.uses_output_file);
        results.get(&key)?.get(input).cloned()
    }

    fn remember(&self, input: &str, result: RunResult) {
        if let Some(cache) = &self.cache {
            let key = (self.arguments.clone(), self.uses_output_file);
            (cache.results().entry(key).or_default()).insert(input.to_owned(), result);
        }
    }

    /// Fills the cache, so that [`Self::run`] need not start the tool for most of `inputs`. A mistake
    /// in set-up is left for such a run to meet.
    pub(crate) fn run_ahead(&self, inputs: &[&str]) {
        if let [only] = inputs {
            self.fails_alone(only);
        } else if self.function.is_none() && self.flag("split-input-file").flatten().is_none() {
            let mut inputs = inputs.to_vec();
            inputs.retain(|input| !input.contains(SPLIT_MARKER));
            let _ = self.run_batch(inputs);
        }
    }

    /// The result is cached, so asking costs no start beyond the one that a failure needs anyway.
    fn fails_alone(&self, input: &str) -> bool {
        self.run(input, TimeLimit::Full).is_ok_and(|result| {
            let has_failed = result.is_err();
            self.remember(input, result);
            has_failed
        })
    }

    fn run_batch(&self, mut inputs: Vec<&str>) -> Result<(), RunError> {
        let (total, mut failures) = (inputs.len(), 0);
        while inputs.len() > 1
            && failures <= MIN_FAILURES + (total - inputs.len()) / INPUTS_PER_FAILURE
        {
            let (printed, mut fault) = match self.run_split(&inputs)? {
                Ok(printed) => (printed, None),
                Err(mut fault) => (std::mem::take(&mut fault.printed).into(), Some(fault)),
            };
            let outputs = split(&printed);
            let has_died = fault.as_ref().is_some_and(|fault| fault.kind.is_fatal());
            if outputs.len() == inputs.len() && !has_died {
                // An error that no missing output accounts for may belong to any input.
                let is_explained = self.flag("verify-diagnostics").is_none()
                    && !outputs.iter().all(|printed| output::has_code(printed));
                let last_missing = outputs
                    .iter()
                    .rposition(|printed| !output::has_code(printed));
                let is_in_step = |at: usize| self.fails_alone(inputs[at]);
                if fault.is_none() || is_explained && last_missing.is_some_and(is_in_step) {
                    self.remember_programs(&inputs, &outputs);
                }
                break;
            }
            // The tool does not split files, or a pass prints markers of its own.
            let Some(fault) = fault.take_if(|_| outputs.len() <= inputs.len()) else {
                break;
            };
            // An output is whole if a marker follows it.
            let whole = outputs[..outputs.len() - 1].iter();
            let done = whole
                .take_while(|printed| output::has_module(printed))
                .count();
            // A tool that goes on after an error may leave no trace of that input in what it prints.
            let has_stopped = || !output::has_code(outputs[done]) && self.fails_alone(inputs[done]);
            if !has_died && done > 0 && !has_stopped() {
                break;
            }
            if self.flag("verify-diagnostics").is_none() {
                self.remember_programs(&inputs[..done], &outputs);
            }
            inputs.drain(..done);
            failures += 1;
            let culprit = match fault.kind {
                // The flags are at fault.
                FaultKind::Error if done == 0 && fault.errors.is_empty() => break,
                // Some tools stop at the first error.
                FaultKind::Error => Some(0),
                // A tool that dies loses the output that it had buffered.
                _ => (self.first_fatal(0..inputs.len(), &|some| join(&inputs[some]))?)
                    .map(|(position, _)| position),
            };
            match culprit {
                Some(position) => drop(inputs.remove(position)),
                // They are too slow together, or die only together.
                None => {
                    return bisect::halves(&inputs)
                        .try_for_each(|half| self.run_batch(half.into()));
                }
            }
        }
        Ok(())
    }

    fn run_split(&self, inputs: &[&str]) -> Result<RunResult, RunError> {
        let mut tool = match self.flag("split-input-file") {
            Some(_) => self.clone(),
            None => self.with_more(&["--split-input-file"]),
        };
        tool.time += TIME_PER_CHUNK * inputs.len() as u32;
        tool.run(&join(inputs), TimeLimit::Full)
    }

    /// A text filter copies the markers too, but may treat a whole file unlike its parts. It is told
    /// apart in that it puts no module around what it prints.
    fn remember_programs(&self, inputs: &[&str], outputs: &[&str]) {
        for (input, &printed) in inputs.iter().zip(outputs) {
            if output::has_module(printed) {
                self.remember(input, Ok(printed.to_owned()));
            }
        }
    }
}

fn join(inputs: &[&str]) -> String {
    inputs.join(&format!("\n{SPLIT_MARKER}\n"))
}

fn split(printed: &str) -> Vec<&str> {
    printed.split(&format!("{SPLIT_MARKER}\n")).collect()
}
