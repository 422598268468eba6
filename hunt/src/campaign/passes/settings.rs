//! The values that are worth giving the options of a pass. Only their names are there to go by.

use super::listing::{PassOption, Takes};

/// Options with these words allow a pass to change what a program means, or only make it talk.
const LEFT_ALONE: [&str; 16] = [
    "index-bitwidth",
    "32bit",
    "32-bit",
    "index32",
    "reassociate",
    "approximate",
    "unsafe",
    "finite",
    "assume",
    "alignment",
    "analysis-only",
    "annotate",
    "debug",
    "dump",
    "print",
    "convergence",
];

/// The first row with a word in an option's name gives its values. Sizes are small, as loops are.
const INTEGERS: [(&[&str], &[&str]); 7] = [
    (&["bitwidths"], &["8", "8,16,32"]),
    (&["bitwidth", "widest"], &["8", "32"]),
    (&["space"], &["0"]),
    (&["permutation", "order"], &["1,0", "2,0,1"]),
    (&["indices", "dimensions"], &["0,1"]),
    (
        &["sizes", "factors", "vector-size"],
        &["2", "4", "2,3", "2,2,2"],
    ),
    (&["size", "factor", "multiplier"], &["2", "3"]),
];
const OTHER_INTEGERS: &[&str] = &["1", "2"];

/// Other text may name a file or a command, and is never guessed.
const TEXTS: [(&[&str], &[&str]); 1] = [(&["source-types"], &["bf16,f16"])];

/// Settings such as `size=2`. The help gives no defaults, so one of them may change nothing.
pub fn settings(option: &PassOption) -> Vec<String> {
    let has_word = |words: &[&str]| words.iter().any(|&word| option.name.contains(word));
    let look_up = |rows: &[(&[&str], &'static [&'static str])]| {
        let row = rows.iter().find(|(words, _)| has_word(words));
        row.map(|&(_, values)| values)
    };
    let values: Vec<&str> = match &option.takes {
        _ if has_word(&LEFT_ALONE) => Vec::new(),
        Takes::Boolean => vec!["true", "false"],
        Takes::Integer => look_up(&INTEGERS).unwrap_or(OTHER_INTEGERS).into(),
        Takes::OneOf(values) => values.iter().map(String::as_str).collect(),
        Takes::Text => look_up(&TEXTS).unwrap_or_default().into(),
    };
    let setting = |value| format!("{}={value}", option.name);
    values.into_iter().map(setting).collect()
}
