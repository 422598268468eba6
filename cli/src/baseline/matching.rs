//! Pairs the results of a run with the entries of a baseline. Each entry excuses one result at most.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Serialize;

use super::file::Entry;

/// How a result compares with the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "baseline", content = "was", rename_all = "snake_case")]
pub enum Standing {
    New,
    /// Each of these holds the verdict in the baseline.
    Worse(String),
    Better(String),
    Known,
}

impl Standing {
    /// Whether the result is kept out of the exit code.
    pub fn is_excused(&self) -> bool {
        matches!(self, Self::Known | Self::Better(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Proved,
    Tested,
    Undecided,
    Disputed,
    Fault,
}

fn rank(entry: &Entry) -> Rank {
    match &*entry.verdict {
        "proved" => Rank::Proved,
        "tested" => Rank::Tested,
        "disputed" => Rank::Disputed,
        "refuted" | "crashed" | "hung" | "invalid" => Rank::Fault,
        _ => Rank::Undecided,
    }
}

fn standing(old: &Entry, new: &Entry) -> Standing {
    let was = old.verdict.clone();
    match (rank(old), rank(new)) {
        _ if old == new => Standing::Known,
        // An edited function cannot be told from another of its name, whose fault would be hidden.
        (Rank::Fault, Rank::Fault) if old.code != new.code => Standing::New,
        (Rank::Fault, Rank::Fault | Rank::Undecided) => Standing::Worse(was),
        (old, new) => match new.cmp(&old) {
            Ordering::Less => Standing::Better(was),
            Ordering::Equal => Standing::Known,
            Ordering::Greater => Standing::Worse(was),
        },
    }
}

/// The results for one file, and the entries for it that none of them has taken yet.
pub struct Matching {
    pub old: Vec<Entry>,
    pub new: Vec<(Entry, Option<Standing>)>,
}

impl Matching {
    /// Pairs functions that have not been edited.
    pub fn pair_by_code(&mut self) {
        self.pair(Entry::clone);
        self.pair(|entry| Entry {
            verdict: String::new(),
            ..entry.clone()
        });
    }

    pub fn pair_by_name(&mut self) {
        self.pair(|entry| Entry {
            verdict: String::new(),
            code: None,
            ..entry.clone()
        });
    }

    fn pair(&mut self, key: impl Fn(&Entry) -> Entry) {
        let mut groups = BTreeMap::<Entry, (Vec<Entry>, Vec<usize>)>::new();
        for old in self.old.drain(..) {
            groups.entry(key(&old)).or_default().0.push(old);
        }
        for (position, (new, standing)) in self.new.iter().enumerate() {
            if standing.is_none()
                && let Some((_, positions)) = groups.get_mut(&key(new))
            {
                positions.push(position);
            }
        }
        for (mut old, mut positions) in groups.into_values() {
            // Where functions were removed, the strictest entries are kept. Where some were added,
            // those are taken to be the best.
            old.sort_by_key(rank);
            positions.sort_by_key(|&position| rank(&self.new[position].0));
            let paired = old.len().min(positions.len());
            for (old, &position) in old
                .drain(..paired)
                .zip(&positions[positions.len() - paired..])
            {
                let (new, found) = &mut self.new[position];
                *found = Some(standing(&old, new));
            }
            self.old.append(&mut old);
        }
    }
}
