//! What we know about `mlir-opt`'s command line.

pub const GENERIC_FORM: &str = "--mlir-print-op-generic";
/// Some crashes come and go with threads.
pub const NO_THREADS: &str = "--mlir-disable-threading";

/// Makes the tool say how many passes it runs.
pub const LIST_PASSES: &str = "--dump-pass-pipeline";

/// Flags that decide how the input is read.
const READING: [&str; 6] = [
    "allow-unregistered-dialect",
    "no-implicit-module",
    "irdl-file",
    "load-dialect-plugin",
    "load-pass-plugin",
    "mlir-very-unsafe-disable-verifier-on-parsing",
];

/// Flags whose value may be the next argument.
const WITH_VALUE: [&str; 10] = [
    "o",
    "log-actions-to",
    "profile-actions-to",
    "output-split-marker",
    "mlir-debug-counter",
    "p",
    "pass-pipeline",
    "irdl-file",
    "load-dialect-plugin",
    "load-pass-plugin",
];

/// One argument, or a flag and the argument that is its value.
#[derive(Clone, Copy, Debug)]
pub struct Flag<'a> {
    pub words: &'a [String],
}

impl<'a> Flag<'a> {
    /// `cse` for `-cse` and `--cse=...`. A positional argument has no name.
    pub fn name(self) -> Option<&'a str> {
        let word = self.words[0].strip_prefix('-')?;
        let word = word.strip_prefix('-').unwrap_or(word);
        Some(word.split_once('=').map_or(word, |(name, _)| name))
    }

    pub fn value(self) -> Option<&'a str> {
        let attached = self.words[0].split_once('=').map(|(_, value)| value);
        attached.or(self.words.get(1).map(String::as_str))
    }

    pub fn is_for_reading(self) -> bool {
        self.name().is_some_and(|name| READING.contains(&name))
    }

    pub fn is_pipeline(self) -> bool {
        matches!(self.name(), Some("p" | "pass-pipeline"))
    }

    /// Whether it controls the driver (printing, verifying, debugging) rather than adds a pass.
    pub fn is_for_driver(self) -> bool {
        const PREFIXES: [&str; 9] = [
            "mlir-",
            "verify-",
            "emit-",
            "elide-",
            "debug",
            "log-",
            "remark",
            "pass-remarks",
            "load-",
        ];
        const NAMES: [&str; 9] = [
            "",
            "o",
            "color",
            "split-input-file",
            "output-split-marker",
            "dump-pass-pipeline",
            "show-dialects",
            "list-passes",
            "profile-actions-to",
        ];
        self.name().is_some_and(|name| {
            NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        })
    }

    pub fn runs_passes(self) -> bool {
        self.name().is_some() && !self.is_for_reading() && !self.is_for_driver()
    }
}

pub fn split(mut words: &[String]) -> Vec<Flag<'_>> {
    let mut flags = Vec::new();
    while !words.is_empty() {
        let first = Flag { words: &words[..1] };
        let takes_next =
            first.value().is_none() && first.name().is_some_and(|name| WITH_VALUE.contains(&name));
        let length = words.len().min(1 + usize::from(takes_next));
        flags.push(Flag {
            words: &words[..length],
        });
        words = &words[length..];
    }
    flags
}

/// Splits arguments into those that launch the tool and the tool's own. The tool reads standard
/// input, so a positional argument belongs to a launcher, as in `docker run -i image mlir-opt`.
pub fn after_launcher(words: &[String]) -> (Vec<Flag<'_>>, Vec<Flag<'_>>) {
    let mut launcher = split(words);
    let ends_launcher = |flag: &Flag<'_>| flag.name().is_none() || flag.words[0] == "--";
    let length = launcher
        .iter()
        .rposition(ends_launcher)
        .map_or(0, |last| last + 1);
    let own = launcher.split_off(length);
    (launcher, own)
}

pub fn join<'a>(flags: impl IntoIterator<Item = Flag<'a>>) -> Vec<String> {
    let words = flags.into_iter().flat_map(|flag| flag.words);
    words.cloned().collect()
}
