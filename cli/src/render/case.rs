//! A result as a CI system shows it: a GitHub annotation, or a test in a JUnit report.

use std::collections::HashMap;
use std::env;
use std::path::Path;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::console::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Proved,
    /// It is not proved, but the baseline or `--allow` keeps it out of the exit code.
    Excused,
    Undecided,
    Fault,
}

pub struct Case {
    /// The function and its passes. It has no line number, so that CI systems can follow it.
    pub name: String,
    pub verdict: &'static str,
    pub outcome: Outcome,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// As it is printed for people.
    pub text: String,
}

impl Case {
    /// A workflow command, with its newline, if the case sets the exit code.
    pub fn annotation(&self) -> Option<String> {
        let level = match self.outcome {
            Outcome::Fault => "error",
            Outcome::Undecided => "warning",
            Outcome::Proved | Outcome::Excused => return None,
        };
        let properties = [
            ("file", self.file.as_deref().map(from_workspace)),
            ("line", self.line.map(|line| line.to_string())),
            ("title", Some(format!("foldcheck: {}", self.verdict))),
        ];
        let properties = properties.into_iter().filter_map(|(key, value)| {
            let value = escape(&value?).replace(':', "%3A").replace(',', "%2C");
            Some(format!("{key}={value}"))
        });
        let properties = Vec::from_iter(properties).join(",");
        Some(format!(
            "::{level} {properties}::{}\n",
            escape(self.text.trim_end())
        ))
    }
}

fn escape(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}

/// Text for the log of a GitHub job, in which no name from a test can pass for a workflow command.
pub fn without_commands(text: &str) -> String {
    let plain = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", ": :", 1),
        false => line.into(),
    };
    (text.replace("##[", "## [").split_inclusive('\n'))
        .map(plain)
        .collect()
}

/// GitHub looks for a file from the root of the checkout, wherever the step runs.
fn from_workspace(file: &str) -> String {
    let below = env::var_os("GITHUB_WORKSPACE").and_then(|root| {
        let [root, file] = [Path::new(&root), Path::new(file)].map(Path::canonicalize);
        Some(
            file.ok()?
                .strip_prefix(root.ok()?)
                .ok()?
                .display()
                .to_string(),
        )
    });
    below.unwrap_or_else(|| file.trim_start_matches("./").into())
}

/// A report with a suite for each file.
pub fn junit(cases: &[Case]) -> String {
    // The library drops control characters, but XML has no way to write these two either.
    let xml = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let mut report = Report::new("foldcheck");
    for cases in cases.chunk_by(|case, next| case.file == next.file) {
        let file = xml(cases[0].file.as_deref().unwrap_or("foldcheck"));
        let (mut suite, mut seen) = (TestSuite::new(&file), HashMap::new());
        for case in cases {
            let mut status = match case.outcome {
                Outcome::Proved => TestCaseStatus::success(),
                Outcome::Excused => TestCaseStatus::skipped(),
                Outcome::Undecided => TestCaseStatus::non_success(NonSuccessKind::Error),
                Outcome::Fault => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            status.set_message(xml(case.text.lines().next().unwrap_or_default()));
            if matches!(case.outcome, Outcome::Undecided | Outcome::Fault) {
                status
                    .set_type(case.verdict)
                    .set_description(xml(case.text.trim_end()));
            }
            // CI systems merge tests of one name.
            let name = match *seen
                .entry(&case.name)
                .and_modify(|count| *count += 1)
                .or_insert(1)
            {
                1 => case.name.clone(),
                count => format!("{} #{count}", case.name),
            };
            let mut test = TestCase::new(xml(&name), status);
            test.set_classname(&file);
            test.extra
                .extend(case.file.as_ref().map(|_| ("file".into(), (&file).into())));
            test.extra.extend(
                case.line
                    .map(|line| ("line".into(), line.to_string().into())),
            );
            suite.add_test_case(test);
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("a string takes any text")
}
