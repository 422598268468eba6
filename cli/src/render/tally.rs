//! Counts of verdicts, and the exit status that they make.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldcheck_check::Verdict;

use crate::Status;

#[derive(Default)]
pub struct Tally {
    /// By severity, so that the order is always the same.
    counts: BTreeMap<(u8, &'static str), usize>,
    /// The verdicts that show a fault.
    failures: BTreeSet<&'static str>,
    /// Whether some code got no verdict at all. No allowance covers that.
    pub has_unchecked: bool,
    pub has_internal_error: bool,
}

impl Tally {
    pub fn add(&mut self, verdict: &Verdict) {
        *self
            .counts
            .entry((verdict.severity(), verdict.name()))
            .or_default() += 1;
        self.failures
            .extend(verdict.is_failure().then(|| verdict.name()));
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    /// Each verdict that occurred, with its count.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.counts.iter().map(|(&(_, name), &count)| (name, count))
    }

    /// The status that the worst verdict gives, of those that are not `allowed`.
    pub fn status(&self, allowed: &[String]) -> Status {
        let names = self.rows().map(|(name, _)| name);
        match names
            .filter(|name| !allowed.iter().any(|allowed| allowed == name))
            .last()
        {
            _ if self.has_internal_error => Status::Internal,
            None | Some("proved") if !self.has_unchecked => Status::Success,
            Some(worst) if self.failures.contains(worst) => Status::Failure,
            _ => Status::Undecided,
        }
    }

    /// As in `2 proved, 1 refuted`.
    pub fn counts(&self) -> String {
        let rows = self.rows().map(|(name, count)| format!("{count} {name}"));
        rows.collect::<Vec<_>>().join(", ")
    }

    /// As in `3 rules: 2 proved, 1 refuted`.
    pub fn of(&self, noun: &str) -> String {
        let colon = if self.counts.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", counted(self.total(), noun), self.counts())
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
