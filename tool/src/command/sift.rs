//! Compiles many inputs of which some fail, with about two more starts of the tool for each crash.
//!
//! Groups of inputs become the chunks of a split file, and a group that fails is tried again one
//! input at a time. A dying tool loses its buffered output, but not its errors. So a chunk that it
//! cannot parse goes before each group, and the errors count how far it got.

use std::collections::VecDeque;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use foldcheck_ir::SPLIT_MARKER;

use super::{Fault, FaultKind, RunError, TimeLimit, Tool};
use crate::output;

/// The tool sets itself up anew for each chunk. This many of them get the time of one start.
const GROUPS_PER_START_UP: u32 = 6;

/// After a second crash, this many of the inputs that follow are tried alone.
const CLUSTER: usize = 24;

/// No MLIR starts with this, and the error quotes it on a line of its own.
const SENTINEL: &str = "~";

/// What [`Tool::sift`] found. Inputs are known by their positions.
#[derive(Debug, Default)]
pub struct Sifted {
    /// What the tool printed for each group of inputs that it did not fail on.
    pub outputs: Vec<(Range<usize>, String)>,
    /// The lines of errors count from the start of their input. `Declined` also stands for
    /// `Rejected`, and a hang is only a suspicion, as with [`TimeLimit::Short`].
    pub faults: Vec<(usize, Fault)>,
    /// The inputs that were not reached.
    pub untried: Vec<usize>,
}

/// What became of one chunk of a split file.
pub(super) enum Chunk {
    Printed(String),
    Failed(Fault),
    /// The tool died later, with this output still in its buffer.
    Lost,
}

impl Tool {
    /// Compiles the inputs, and finds the fault of each that fails by itself, until `max_fatal` have crashed or hung.
    /// No two inputs may define the same symbol. `None` if the tool does not split files.
    pub fn sift(&self, inputs: &[String], max_fatal: usize) -> Result<Option<Sifted>, RunError> {
        // A failing group costs a chunk for each of its inputs, and any group costs one.
        let length = (inputs.len().isqrt() / 2).max(1);
        let group = |start: usize| start..inputs.len().min(start + length);
        let mut groups: VecDeque<Range<usize>> =
            (0..inputs.len()).step_by(length).map(group).collect();
        let (mut outputs, mut fatal, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        while !groups.is_empty() && fatal.len() < max_fatal {
            let files = groups.iter().map(|group| inputs[group.clone()].concat());
            let Some(chunks) = self.run_with_sentinels(&files.collect::<Vec<_>>())? else {
                return Ok(None);
            };
            let has_died = matches!(chunks.last(), Some(Chunk::Failed(it)) if it.kind.is_fatal());
            let tried: Vec<_> = groups.drain(..chunks.len()).zip(chunks).collect();
            if has_died && !fatal.is_empty() {
                // Crashes come in clusters, and one in a group of its own takes one start less.
                let mut next = Vec::new();
                while next.len() < CLUSTER
                    && let Some(group) = groups.pop_front()
                {
                    next.extend(group);
                }
                next.into_iter()
                    .rev()
                    .for_each(|one| groups.push_front(one..one + 1));
            }
            for (group, chunk) in tried.into_iter().rev() {
                match chunk {
                    Chunk::Printed(output) => outputs.push((group, output)),
                    Chunk::Lost => groups.push_back(group),
                    Chunk::Failed(_) if group.len() > 1 => {
                        group.rev().for_each(|one| groups.push_front(one..one + 1));
                    }
                    Chunk::Failed(fault) if fault.kind.is_fatal() => {
                        fatal.push((group.start, fault))
                    }
                    Chunk::Failed(fault) => errors.push((group.start, fault)),
                }
            }
        }
        self.diagnose_each(inputs, &mut errors)?;
        Ok(Some(Sifted {
            outputs,
            faults: fatal.into_iter().chain(errors).collect(),
            untried: groups.into_iter().flatten().collect(),
        }))
    }

    /// An error that goes away with the verifier was about the output.
    fn diagnose_each(
        &self,
        inputs: &[String],
        errors: &mut [(usize, Fault)],
    ) -> Result<(), RunError> {
        if errors.is_empty() {
            return Ok(());
        }
        let files: Vec<String> = errors.iter().map(|&(at, _)| inputs[at].clone()).collect();
        let unverified = self.with_more(&[self.family().no_verifier]);
        let again = unverified.run_with_sentinels(&files)?.unwrap_or_default();
        for (position, (_, fault)) in errors.iter_mut().enumerate() {
            fault.kind = match again.get(position) {
                Some(Chunk::Printed(_) | Chunk::Lost) => FaultKind::Invalid,
                _ => FaultKind::Declined,
            };
        }
        Ok(())
    }

    /// What becomes of each file, up to the first that crashes or hangs the tool. `None`
    /// if the tool does not split files, or does not quote errors as MLIR does.
    pub(super) fn run_with_sentinels(
        &self,
        files: &[String],
    ) -> Result<Option<Vec<Chunk>>, RunError> {
        if self.learnt.can_split.get() == Some(&false) {
            return Ok(None);
        }
        let marker = format!("{SPLIT_MARKER}\n");
        let chunks: Vec<&str> = files.iter().flat_map(|file| [SENTINEL, file]).collect();
        let input = chunks.join(&format!("\n{marker}"));
        let mut caps = self.caps(input.as_bytes(), TimeLimit::Short)?;
        // Sentinels come at least this often, so a hang shows long before the whole time is up.
        let longest = files.iter().max_by_key(|file| file.len());
        let longest = longest.map_or(&[][..], String::as_bytes);
        caps.silence = self.caps(longest, TimeLimit::Short)?.time;
        caps.time += self.start_up()?.waited * files.len() as u32 / GROUPS_PER_START_UP;
        let splitting = Self {
            keeps_whole_log: true,
            ..self.with_more(&["--split-input-file"])
        };
        let run = splitting.start(self.family(), input.as_bytes(), caps)?;

        let log = String::from_utf8_lossy(&run.stderr);
        let separator = format!("\n{SENTINEL}\n");
        let logs: Vec<&str> = log.split(&separator).skip(1).collect();
        let last = logs.last().map(|log| log.as_bytes());
        let ending = last.map(|log| Fault::of_run(run.status, log, caps));
        let fatal = ending.filter(|fault| fault.kind.is_fatal());
        let printed = String::from_utf8_lossy(&run.stdout);
        let mut printed: Vec<&str> = printed.split(&marker).collect();
        let is_split = match fatal {
            Some(_) => logs.len() <= files.len(),
            None => logs.len() == files.len() && printed.len() == chunks.len(),
        };
        self.learnt.can_split.get_or_init(|| is_split);
        if !is_split {
            return Ok(None);
        }
        if fatal.is_some() {
            // The last output may be cut short.
            printed.pop();
        }

        let (mut results, mut earlier_lines) = (Vec::new(), 0);
        for (position, (mut log, file)) in logs.iter().copied().zip(files).enumerate() {
            if position + 1 < logs.len() {
                // Its last line is the error about the next sentinel.
                log = log.rsplit_once('\n').map_or("", |(own, _)| own);
            }
            earlier_lines += 2;
            results.push(match printed.get(2 * position + 1) {
                Some(&output) if output::has_code(output) => Chunk::Printed(output.to_owned()),
                None if !log.contains(" error: ") => Chunk::Lost,
                _ => {
                    let failure = Ok(ExitStatus::from_raw(1 << 8));
                    let mut fault = Fault::of_run(failure, log.as_bytes(), caps);
                    // A script in each chunk moves the lines of those that follow.
                    fault.errors.retain(|_| self.script_to_add().is_none());
                    for (line, _) in &mut fault.errors {
                        *line = line.saturating_sub(earlier_lines);
                    }
                    Chunk::Failed(fault)
                }
            });
            earlier_lines += file.matches('\n').count() + 2;
        }
        if let (Some(last), Some(fatal)) = (results.last_mut(), fatal) {
            *last = Chunk::Failed(fatal);
        }
        Ok(Some(results))
    }
}
