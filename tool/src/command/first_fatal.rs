//! Finds the first of many inputs that a tool dies on, in two runs where halving takes a dozen.
//!
//! Groups of inputs become the chunks of a split file. A dying tool loses its buffered output, but
//! not its errors. So a chunk that it cannot parse goes before each group, and the errors count how
//! far it got.

use std::ops::Range;

use foldcheck_ir::SPLIT_MARKER;

use super::{Fault, RunError, TimeLimit, Tool, outcome};

/// The most groups in one run.
const MAX_GROUPS: usize = 48;

/// The tool sets itself up anew for each chunk. This many of them get the time of one start.
const GROUPS_PER_START_UP: u32 = 6;

/// No MLIR starts with this, and the error quotes it on a line of its own.
const SENTINEL: &str = "~";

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
        if files.len() < 2 || self.learnt.cannot_split.get().is_some() {
            return Ok(None);
        }
        let chunks: Vec<&str> = files.iter().flat_map(|file| [SENTINEL, file]).collect();
        let input = chunks.join(&format!("\n{SPLIT_MARKER}\n"));
        let mut caps = self.caps(input.as_bytes(), TimeLimit::Short)?;
        // Sentinels come at least this often, so a hang shows long before the whole time is up.
        let longest = files
            .iter()
            .max_by_key(|file| file.len())
            .map_or("", |file| file);
        caps.silence = self.caps(longest.as_bytes(), TimeLimit::Short)?.time;
        caps.time += self.start_up()?.waited * files.len() as u32 / GROUPS_PER_START_UP;
        let run =
            self.with_more(&["--split-input-file"])
                .start(self.family(), input.as_bytes(), caps)?;
        let log = String::from_utf8_lossy(&run.stderr);
        let reached = log.lines().filter(|&line| line == SENTINEL).count();
        Ok(match outcome(run, caps) {
            Err(fault) if fault.kind.is_fatal() && (1..=files.len()).contains(&reached) => {
                Some(Some((reached - 1, fault)))
            }
            _ if reached == files.len() => Some(None),
            _ => {
                self.learnt.cannot_split.get_or_init(|| ());
                None
            }
        })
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
