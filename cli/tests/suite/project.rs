//! A scratch folder in which foldcheck runs.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub const FOLDCHECK: &str = env!("CARGO_BIN_EXE_foldcheck");

pub struct Project(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `tool.sh`, which runs `body` if it is given `--pass` and otherwise only copies its
    /// input. `body` finds the input in `$input`, and can ask `has TEXT` or `emit` it.
    pub fn tool(&self, body: &str) -> &Self {
        let prelude = r#"input=$(cat)
has() { case "$input" in *"$1"*) true;; *) false;; esac; }
emit() { printf '%s\n' "$input"; }
error_at() { emit | grep -n "$1" | sed "s/:.*/:1: error: $2/; s/^/<stdin>:/" >&2; exit 1; }
has unparsable && error_at unparsable 'no such op'
case " $* " in *" --pass "*) ;; *) emit; exit;; esac
"#;
        self.write("tool.sh", format!("{prelude}{body}\n"))
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(FOLDCHECK);
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().expect("foldcheck exits by itself"),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Asserts exit code 2, and an error that has `words` in it.
    #[track_caller]
    pub fn refuses(self, words: &str) {
        let run = self.exits(2);
        assert!(run.err.contains(words), "no `{words}` in: {}", run.err);
    }

    pub fn json(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// `f:proved g:refuted`.
    pub fn verdicts(&self) -> String {
        let word = |line: &Value| {
            format!(
                "{}:{}",
                line["function"].as_str().unwrap(),
                line["verdict"].as_str().unwrap()
            )
        };
        self.json().iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

/// A function that applies one op to its two arguments.
pub fn function(name: &str, op: &str) -> String {
    format!(
        "func.func @{name}(%x: i8, %y: i8) -> i8 {{\n  %r = arith.{op} %x, %y : i8\n  return %r : i8\n}}\n"
    )
}

/// A function for each op, named after it.
pub fn functions(ops: &str) -> String {
    ops.split(' ').map(|op| function(op, op)).collect()
}
