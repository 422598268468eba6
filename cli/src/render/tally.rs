//! Counts of verdicts, and the exit status that they make.

use std::collections::BTreeMap;
use std::fmt;

use foldcheck_check::Verdict;

use crate::Status;

#[derive(Default)]
pub struct Tally {
    /// By severity, so that the order is always the same.
    counts: BTreeMap<(u8, &'static str), usize>,
    has_failure: bool,
    has_undecided: bool,
}

impl Tally {
    pub fn add(&mut self, verdict: &Verdict) {
        *self
            .counts
            .entry((verdict.severity(), verdict.name()))
            .or_default() += 1;
        self.has_failure |= verdict.is_failure();
        self.has_undecided |= !verdict.is_proved();
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    /// Each verdict that occurred, with its count.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.counts.iter().map(|(&(_, name), &count)| (name, count))
    }

    pub fn status(&self) -> Status {
        match (self.has_failure, self.has_undecided) {
            (true, _) => Status::Failure,
            (_, true) => Status::Undecided,
            _ => Status::Success,
        }
    }

    /// As in `3 rules: 2 proved, 1 refuted`.
    pub fn of(&self, noun: &str) -> String {
        let rows: Vec<String> = self
            .rows()
            .map(|(name, count)| format!("{count} {name}"))
            .collect();
        format!("{}: {}", counted(self.total(), noun), rows.join(", "))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.of("function"))
    }
}

/// `1 function`, `2 functions`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
