//! The files that test the parser and verifier, and damaged copies of them. The conformance tests
//! use these too.

use std::sync::Arc;

use foldcheck_ir::{Context, Diagnostic, Module, Source, parse_and_verify, split_input};
use foldcheck_semantics::Semantics;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus");
pub const CMATH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../corpus/irdl/cmath.irdl.mlir"
);

/// The chunks of each file in these folders of the corpus whose name starts with `kind`.
pub fn corpus(folders: &[&str], kind: &str) -> Vec<String> {
    let folders = folders.iter().map(|name| format!("{CORPUS}/{name}"));
    let files = folders.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    let wanted = files
        .map(Result::unwrap)
        .filter(|file| file.file_name().to_string_lossy().starts_with(kind));
    wanted
        .flat_map(|file| chunks(&std::fs::read_to_string(file.path()).unwrap()))
        .collect()
}

pub fn chunks(text: &str) -> Vec<String> {
    let source = Source::new("chunks", text);
    split_input(&source)
        .into_iter()
        .map(|chunk| source.slice(chunk).to_owned())
        .collect()
}

/// The standard dialects and the one in [`CMATH`].
pub fn with_cmath() -> Semantics {
    let mut semantics = foldcheck_dialects::standard();
    foldcheck_irdl::load(
        semantics.registry_mut(),
        &Source::new(CMATH, std::fs::read(CMATH).unwrap()),
        &[],
    )
    .unwrap();
    semantics
}

/// `text` with one word or sign removed, repeated or replaced by another of its own.
pub fn damage(text: &str, random: &mut fastrand::Rng) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "%^_.".contains(c);
    let characters: Vec<char> = text
        .lines()
        .filter(|line| !line.starts_with("//"))
        .flat_map(|line| line.chars().chain(['\n']))
        .collect();
    let mut tokens: Vec<String> = characters
        .chunk_by(|&a, &b| is_word(a) && is_word(b))
        .map(String::from_iter)
        .collect();
    let visible: Vec<usize> = (0..tokens.len())
        .filter(|&index| !tokens[index].trim().is_empty())
        .collect();
    let target = *random.choice(&visible).expect("the text has a token");
    // A token of the same sort is the likeliest to get past the parser and reach the verifier.
    let sort = |token: &str| {
        token
            .chars()
            .next()
            .map(|first| if first.is_ascii_digit() { '0' } else { first })
    };
    let alike: Vec<usize> = visible
        .iter()
        .copied()
        .filter(|&index| {
            sort(&tokens[index]) == sort(&tokens[target]) && tokens[index] != tokens[target]
        })
        .collect();
    tokens[target] = match (random.u8(..8), random.choice(alike)) {
        (0, _) => String::new(),
        (1, _) => format!("{0} {0}", tokens[target]),
        (2, _) | (_, None) => tokens[visible[random.usize(..visible.len())]].clone(),
        (_, Some(other)) => tokens[other].clone(),
    };
    tokens.concat()
}

pub fn read(context: &Arc<Context>, text: &str) -> Result<Module, Diagnostic> {
    parse_and_verify(context, "chunk", text)
}
