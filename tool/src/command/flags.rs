//! What we know about the command lines of `mlir-opt`, the tools built like it, and `xdsl-opt`.

const GENERIC_FORM: &str = "--mlir-print-op-generic";
/// Some crashes come and go with threads.
const NO_THREADS: &str = "--mlir-disable-threading";

/// How a family of tools spells the flags that we add.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Family {
    /// Added to every run.
    pub always: &'static [&'static str],
    /// Prints the output even if it fails verification.
    pub no_verifier: &'static str,
    /// Reads the chunks of a file separately, and goes on after one that has an error.
    pub each_chunk: &'static [&'static str],
    /// Whether an error from a pass or the verifier says where in the input it is.
    pub locates_errors: bool,
}

const fn like_mlir(always: &'static [&'static str]) -> Family {
    Family {
        always,
        no_verifier: "--verify-each=false",
        each_chunk: &["--split-input-file"],
        locates_errors: true,
    }
}

/// A tool belongs to the first family whose flags it takes.
pub(super) const FAMILIES: &[Family] = &[
    like_mlir(&[GENERIC_FORM, NO_THREADS]),
    like_mlir(&[GENERIC_FORM]),
    like_mlir(&[NO_THREADS]),
    Family {
        always: &["--print-op-generic"],
        no_verifier: "--disable-verify",
        each_chunk: &[
            "--split-input-file",
            "--parsing-diagnostics",
            "--verify-diagnostics",
        ],
        locates_errors: false,
    },
    like_mlir(&[]),
];

/// Makes the tool say how many passes it runs.
pub const LIST_PASSES: &str = "--dump-pass-pipeline";

/// Flags that decide how the input is read.
const READING: &[&str] = &[
    "allow-unregistered-dialect",
    "no-implicit-module",
    "irdl-file",
    "load-dialect-plugin",
    "load-pass-plugin",
    "mlir-very-unsafe-disable-verifier-on-parsing",
];

/// Flags whose value may be the next argument.
const WITH_VALUE: &[&str] = &[
    "o",
    "output-file",
    "t",
    "target",
    "passes",
    "debug-only",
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

    /// The same flag, spelt the same way, with another value.
    pub fn with_value(self, value: &str) -> Vec<String> {
        match self.words[0].split_once('=') {
            Some((flag, _)) => vec![format!("{flag}={value}")],
            None => vec![self.words[0].clone(), value.to_owned()],
        }
    }

    pub fn is_for_reading(self) -> bool {
        self.name().is_some_and(|name| READING.contains(&name))
    }

    pub fn is_pipeline(self) -> bool {
        matches!(self.name(), Some("p" | "pass-pipeline" | "passes"))
    }

    /// Whether it controls the driver (printing, verifying, debugging) rather than adds a pass.
    pub fn is_for_driver(self) -> bool {
        // These are narrow, since a pass may be called `elide-copies` or `mlir-to-bgv`.
        const PREFIXES: &[&str] = &[
            "mlir-debug",
            "mlir-diagnostic-",
            "mlir-disable-",
            "mlir-elide-",
            "mlir-enable-",
            "mlir-generate-reproducer",
            "mlir-output-format",
            "mlir-pass-",
            "mlir-pretty-",
            "mlir-print-",
            "mlir-timing",
            "mlir-use-nameloc-",
            "mlir-very-unsafe-",
            "emit-bytecode",
            "debug-counter",
            "remarks-",
            "pass-remarks",
        ];
        const NAMES: &[&str] = &[
            "verify-diagnostics",
            "verify-each",
            "verify-roundtrip",
            "elide-resource-data-from-bytecode",
            "debug",
            "debug-only",
            "log-actions-to",
            "log-mlir-actions-filter",
            "remark-format",
            "remark-policy",
            "load-dialect-plugin",
            "load-pass-plugin",
            "",
            "o",
            "color",
            "split-input-file",
            "output-split-marker",
            "dump-pass-pipeline",
            "show-dialects",
            "list-passes",
            "profile-actions-to",
            "output-file",
            "t",
            "target",
            "disable-verify",
            "parsing-diagnostics",
            "print-op-generic",
            "print-no-properties",
            "print-debuginfo",
            "print-between-passes",
            "time-passes",
            "syntax-highlight",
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

/// The flags that run passes, spelt one way and without the folders of any paths. It is the same on
/// every machine, and baselines store it.
pub fn passes(arguments: &[String]) -> Vec<String> {
    let spell = |flag: Flag<'_>| {
        let name = flag.name().unwrap_or_default();
        let Some(value) = flag.value() else {
            return format!("--{name}");
        };
        let value = Vec::from_iter(value.split_whitespace()).join(" ");
        let pieces = value.split_inclusive(['=', ',', ' ']);
        let pieces = pieces.map(|piece| piece.rsplit('/').next().unwrap_or(piece));
        format!("--{name}={}", String::from_iter(pieces))
    };
    let own = after_launcher(arguments).1.into_iter();
    own.filter(|flag| flag.runs_passes()).map(spell).collect()
}

/// The width of `index` that the passes commit to, if they lower to LLVM and agree on one.
pub fn lowered_index_width(arguments: &[String]) -> Option<u32> {
    let passes = passes(arguments).join(" ").replace(['"', '\''], "");
    let width = |rest: &str| {
        let number = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        let width = match number.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number.parse().ok()?,
        };
        // 0 asks for the default.
        Some(if width == 0 { 64 } else { width }).filter(|width| (8..=64).contains(width))
    };
    let mut widths = passes.split("index-bitwidth=").skip(1).map(width);
    let first = widths.next().unwrap_or(Some(64));
    first.filter(|_| passes.contains("-to-llvm") && widths.all(|other| other == first))
}
