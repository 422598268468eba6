//! Reads the `RUN:` lines of a lit test for what each `*-opt` in them is given: flags and input.
//!
//! A test file is data. Nothing in it is run, and only flags that cannot write outside the tool's
//! scratch directory are passed on.

use rustc_hash::FxHashMap;

use super::shell::{self, Command};
use super::{Skip, script};
use crate::flags::{self, Flag};

/// Names that load code, start other programs, or take further passes from a file.
const DANGEROUS: [&str; 7] = [
    "plugin",
    "reproducer",
    "module-to-binary",
    "gpu-to-cubin",
    "gpu-to-hsaco",
    "vm-pipeline",
    "snapshot-op-locations",
];

/// Flags that only read files, each with what stands before its list of paths.
const READ_FILES: [(&str, &str); 2] = [
    ("transform-preload-library", "transform-library-paths="),
    ("irdl-file", ""),
];

/// A `*-opt` command that runs passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// The flags for reading the input, and the passes.
    pub arguments: Vec<String>,
    /// The files that those flags read, as they are written there.
    pub reads: Vec<String>,
    pub implicit_module: bool,
    /// Whether it is under `not`.
    pub expects_failure: bool,
    pub verifies_diagnostics: bool,
}

/// A file, and the stages that it goes through. The last is the one to check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline {
    /// `%s`, or a path that starts with `%S/` or `%p/`.
    pub input: String,
    /// What separates independent chunks, if the file has any.
    pub split_marker: Option<String>,
    pub stages: Vec<Stage>,
}

impl Pipeline {
    /// What tells it from the others of its file, wherever its line stands: its passes, stage by
    /// stage, and its input if that is another file.
    pub fn passes(&self) -> String {
        let stages = (self.stages.iter()).map(|stage| flags::passes(&stage.arguments).join(" "));
        let passes = Vec::from_iter(stages).join(" | ");
        match self.input.split_once('/') {
            Some((_, other)) => format!("{passes} < {other}"),
            None => passes,
        }
    }
}

/// What is in a pipe or a temporary file, or why that is not known.
type Contents = Result<Pipeline, Skip>;

/// Each `*-opt` command of `text` that runs a pass, by the line on which its `RUN:` starts. A line
/// that has none comes once, with the reason.
pub fn run_lines(text: &str) -> Vec<(usize, Contents)> {
    let mut lines = Vec::new();
    let mut files = FxHashMap::default();
    for (line, variants) in script::commands(text) {
        let mut found = Vec::new();
        for pipeline in variants
            .iter()
            .flat_map(|variant| pipelines(variant, &mut files))
        {
            if !found.contains(&pipeline) {
                found.push(pipeline);
            }
        }
        found.extend(found.is_empty().then_some(Err(Skip::NoPass)));
        lines.extend(found.into_iter().map(|pipeline| (line, pipeline)));
    }
    lines
}

/// Follows the data through one line. `files` holds what earlier commands wrote.
fn pipelines(line: &str, files: &mut FxHashMap<String, Contents>) -> Vec<Contents> {
    let Some(commands) = shell::commands(line) else {
        return Vec::from_iter(line.contains("-opt").then_some(Err(Skip::OpenQuote)));
    };
    let mut found = Vec::new();
    let mut pipe = Err(Skip::NoInput);
    for Command {
        words,
        is_piped,
        input,
        mut output,
    } in commands
    {
        let open = |name: &str| match files.get(name) {
            Some(contents) => contents.clone(),
            None if is_test_file(name) => Ok(Pipeline {
                input: name.to_owned(),
                split_marker: None,
                stages: Vec::new(),
            }),
            None => Err(Skip::UnknownInput(name.to_owned())),
        };
        let stdin = match input {
            Some(name) => open(&name),
            None if is_piped => pipe,
            None => Err(Skip::NoInput),
        };
        pipe = match (words.iter().position(|word| is_opt(word)), &words[..]) {
            (Some(program), _) => {
                let all = flags::split(&words[program + 1..]);
                let positional = all
                    .iter()
                    .filter(|flag| flag.name().is_none())
                    .map(|flag| &flag.words[0]);
                let file = { positional }
                    .find(|word| word.contains(['%', '/', '.']) && !word.starts_with('@'));
                output = named(&all, "o")
                    .and_then(Flag::value)
                    .filter(|&name| name != "-")
                    .map(String::from)
                    .or(output);
                let input = file.map_or(stdin, |name| open(name));
                let stage = stage(&words[..program], &all);
                let runs_passes = stage.is_some();
                let result = extended(input, &all, stage);
                found.extend(runs_passes.then(|| result.clone()));
                result
            }
            (None, [cat]) if cat == "cat" => stdin,
            (None, [cat, name]) if cat == "cat" => open(name),
            (None, _) => Err(Skip::UnknownInput(
                words.first().cloned().unwrap_or_default(),
            )),
        };
        if let Some(name) = output {
            files.insert(name, pipe.clone());
        }
    }
    found
}

fn extended(input: Contents, flags: &[Flag<'_>], stage: Option<Result<Stage, Skip>>) -> Contents {
    let (stage, mut pipeline) = (stage.transpose()?, input?);
    // A marker is a comment, so it only reaches a later stage if the first one splits.
    if pipeline.stages.is_empty() && pipeline.split_marker.is_none() {
        let split = named(flags, "split-input-file");
        pipeline.split_marker = split.map(|flag| flag.value().unwrap_or_default().to_owned());
    }
    pipeline.stages.extend(stage);
    Ok(pipeline)
}

fn named<'a>(flags: &[Flag<'a>], name: &str) -> Option<Flag<'a>> {
    flags.iter().copied().find(|flag| flag.name() == Some(name))
}

fn is_test_file(word: &str) -> bool {
    let path = word.strip_prefix("%S/").or(word.strip_prefix("%p/"));
    let is_plain = |c: char| c.is_alphanumeric() || "_-./+".contains(c);
    word == "%s" || path.is_some_and(|path| path.chars().all(is_plain))
}

fn is_opt(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let unversioned = name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches('-');
    !word.starts_with('-') && !word.contains('=') && unversioned.ends_with("-opt")
}

/// `None` if the command runs no pass.
fn stage(launcher: &[String], all: &[Flag<'_>]) -> Option<Result<Stage, Skip>> {
    let is_response_file = |flag: &Flag<'_>| flag.words[0].starts_with('@');
    let adds_passes = |flag: &Flag<'_>| flag.runs_passes() || is_response_file(flag);
    all.iter().find(|flag| adds_passes(flag))?;
    if launcher.windows(2).any(|pair| pair == ["not", "--crash"]) {
        return Some(Err(Skip::ExpectsCrash));
    }
    let kept = all
        .iter()
        .copied()
        .filter(|flag| adds_passes(flag) || flag.is_for_reading());
    let mut reads = Vec::new();
    for flag in kept.clone() {
        match (
            files_read(flag),
            flag.words.iter().find(|word| is_unsafe(word)),
        ) {
            (Some(files), _) => reads.extend(files),
            (None, Some(word)) => return Some(Err(Skip::Unsafe(word.clone()))),
            (None, None) => {}
        }
    }
    Some(Ok(Stage {
        arguments: flags::join(kept),
        reads,
        implicit_module: named(all, "no-implicit-module").is_none(),
        expects_failure: launcher.iter().any(|word| word == "not"),
        verifies_diagnostics: named(all, "verify-diagnostics").is_some(),
    }))
}

fn files_read(flag: Flag<'_>) -> Option<Vec<String>> {
    let (_, prefix) = READ_FILES
        .iter()
        .find(|(name, _)| flag.name() == Some(name))?;
    let files = flag.value()?.strip_prefix(prefix)?.split(',');
    files
        .map(|file| is_test_file(file).then(|| file.to_owned()))
        .collect()
}

/// Whether an argument could name a file outside the working directory, or run foreign code.
/// `%` starts one of lit's paths, and `@` a file of further arguments.
fn is_unsafe(word: &str) -> bool {
    word.contains(['/', '\\', '%', '~'])
        || word.contains("..")
        || word.starts_with('@')
        || DANGEROUS.iter().any(|name| word.contains(name))
}
