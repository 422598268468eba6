//! Runs the commands that README.md and docs/ show, and compares what they print.
//!
//! In a `console` block, a line that starts with `$ ` is a command, which a final `\` continues.
//! The lines below it are its output, in which `...` stands for any text in a line, and alone on a
//! line for any lines. A block opened as `mlir file=NAME`, or with any other language, is saved as
//! NAME first. Each page has a folder of its own, in which `corpus` and `examples` are the
//! repository's.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// A block with a command that has one of these in it needs LLVM's tools.
const LLVM_TOOLS: [&str; 4] = ["mlir-", "tblgen-", "FileCheck", "heir-opt"];

/// The highest exit code that is an answer. Beyond are crashes and commands that were not found.
const LAST_EXIT_CODE: i32 = 3;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let folders = [repository().to_owned(), repository().join("docs")];
    let files = folders
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

/// The rest of the opening line, and the contents, of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap_or((block, "")))
}

/// Each command of a `console` block, with its output.
fn commands(block: &str) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push((command.to_owned(), String::new())),
            (None, Some((command, _))) if command.ends_with('\\') => command.extend(["\n", line]),
            (None, Some((_, output))) => output.extend([line, "\n"]),
            (None, None) => panic!("a console block must start with `$ `:\n{block}"),
        }
    }
    commands
}

/// A diff, unless `actual` is `expected` but for `...` and space at the ends of lines.
fn difference(expected: &str, actual: &str) -> Option<String> {
    let tidy = |text: &str, dots: &str| -> String {
        let lines = text.trim_end().lines().map(|line| match line.trim_end() {
            "..." => "...\n".into(),
            line => line.replace("...", dots) + "\n",
        });
        lines.collect()
    };
    let (expected, actual) = (tidy(expected, "[..]"), tidy(actual, "..."));
    let assert = snapbox::Assert::new().normalize_paths(false);
    let compared = assert.try_eq(None, actual.into(), expected.into());
    compared.err().map(|diff| diff.to_string())
}

/// Gives the exit code and all the output. `$?` starts as the exit code of the command before.
fn run(command: &str, folder: &Path, previous_code: i32) -> (Option<i32>, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_foldcheck"))
        .parent()
        .unwrap()
        .to_owned();
    let path = env::join_paths(
        [binaries]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )
    .unwrap();
    let script = format!("exec 2>&1; (exit {previous_code}); {command}");
    let output = Command::new("sh")
        .args(["-c", &script])
        .current_dir(folder)
        .env("PATH", path)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8_lossy(&output.stdout).into_owned(),
    )
}

/// Runs every block, or only those that need none of LLVM's tools.
pub fn assert_pages_are_true(has_llvm_tools: bool) {
    let (mut count, mut faults) = (0, Vec::new());
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        for shared in ["corpus", "examples"] {
            std::os::unix::fs::symlink(repository().join(shared), folder.path().join(shared))
                .unwrap();
        }
        for (opening, block) in blocks(&fs::read_to_string(&page).unwrap()) {
            if let Some((_, name)) = opening.split_once(" file=") {
                fs::write(folder.path().join(name), format!("{block}\n")).unwrap();
            }
            let commands = if opening == "console" {
                commands(block)
            } else {
                continue;
            };
            if !has_llvm_tools
                && commands
                    .iter()
                    .any(|(command, _)| LLVM_TOOLS.iter().any(|tool| command.contains(tool)))
            {
                continue;
            }
            let mut previous_code = 0;
            for (command, expected) in commands {
                let (code, actual) = run(&command, folder.path(), previous_code);
                let has_died = code.is_none_or(|code| code > LAST_EXIT_CODE);
                if let Some(fault) = difference(&expected, &actual).or(has_died.then_some(actual)) {
                    faults.push(format!(
                        "{}\n$ {command}\nexit code {code:?}\n{fault}",
                        page.display()
                    ));
                }
                (count, previous_code) = (count + 1, code.unwrap_or_default());
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 0, "no page has a command");
}
