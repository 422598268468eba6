//! A set of integer widths, and its text.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use foldcheck_ir::limits::MAX_CHECKED_WIDTH;

/// Widths in ascending order. It is written as in `1..8,16,32`, where a range includes both ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Widths(BTreeSet<u32>);

/// Why text is not a set of widths.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WidthsError {
    #[error("`{0}` is not a width from 1 to {MAX_CHECKED_WIDTH}; write widths as in 1..8,16,32")]
    NotAWidth(String),
    #[error("the range {0}..{1} is empty")]
    EmptyRange(u32, u32),
}

impl Widths {
    /// The widths, smallest first.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<u32> for Widths {
    fn from_iter<I: IntoIterator<Item = u32>>(widths: I) -> Widths {
        Widths(widths.into_iter().collect())
    }
}

impl FromStr for Widths {
    type Err = WidthsError;

    fn from_str(text: &str) -> Result<Widths, WidthsError> {
        let width = |text: &str| {
            let width = text.trim().parse().ok();
            width
                .filter(|&width| (1..=MAX_CHECKED_WIDTH as u32).contains(&width))
                .ok_or_else(|| WidthsError::NotAWidth(text.to_owned()))
        };
        let mut widths = BTreeSet::new();
        for part in text.split(',') {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            let (first, last) = (width(first)?, width(last.trim_start_matches('='))?);
            if first > last {
                return Err(WidthsError::EmptyRange(first, last));
            }
            widths.extend(first..=last);
        }
        Ok(Widths(widths))
    }
}

impl fmt::Display for Widths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<u32> = self.iter().collect();
        let runs = widths.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}..{last}"),
            _ => run[0].to_string(),
        });
        f.write_str(&runs.collect::<Vec<_>>().join(","))
    }
}
