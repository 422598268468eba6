//! The options of one pass.

use std::str::FromStr;

use super::PipelineError;

/// `name=value` pairs, separated by spaces. A name alone means `name=true`.
#[derive(Debug)]
pub struct PassOptions {
    unread: Vec<(String, String)>,
}

impl PassOptions {
    pub(super) fn parse(text: &str) -> Self {
        let pair = |word: &str| {
            let (name, value) = word.split_once('=').unwrap_or((word, "true"));
            (
                name.to_owned(),
                value.trim_matches(['"', '\'', '{', '}']).to_owned(),
            )
        };
        Self {
            unread: text.split_whitespace().map(pair).collect(),
        }
    }

    pub(super) fn unread(self) -> Option<String> {
        self.unread.into_iter().next().map(|(name, _)| name)
    }

    /// Reads an option with `parse`, if it was given. `expected` says what that accepts.
    pub fn read<T>(
        &mut self,
        option: &'static str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, PipelineError> {
        let given = self
            .unread
            .extract_if(.., |(name, _)| name == option)
            .last();
        let parsed = given.map(|(_, value)| {
            parse(&value).ok_or(PipelineError::BadOption {
                option,
                expected,
                value,
            })
        });
        parsed.transpose()
    }

    /// Reads an option that is true or false.
    pub fn flag(&mut self, option: &'static str) -> Result<Option<bool>, PipelineError> {
        self.read(option, "true or false", |value| match value {
            "1" => Some(true),
            "0" => Some(false),
            _ => value.parse().ok(),
        })
    }

    /// Reads an option that is a whole number.
    pub fn number<T: FromStr>(&mut self, option: &'static str) -> Result<Option<T>, PipelineError> {
        self.read(option, "a whole number", |value| value.parse().ok())
    }

    /// Reads an option that lists names, separated by commas.
    pub fn names(&mut self, option: &'static str) -> Result<Option<Vec<String>>, PipelineError> {
        self.read(option, "a list", |value| {
            Some(value.split(',').map(str::to_owned).collect())
        })
    }
}
