//! The cases in `corpus/miscompiles`, and the reported rewrites in `corpus/not-miscompiles` that are
//! right or rest on an open point, for the tests with and without the real compiler.

use std::path::{Path, PathBuf};

use foldcheck_tool::harness::Checked;

pub struct Case {
    pub folder: PathBuf,
    /// The command line of each release that has the fault.
    pub commands: Vec<[String; 2]>,
    pub index_width: Option<u32>,
    /// The worst verdict, with each kind that it may have, as in `refuted value`.
    expected: Vec<String>,
}

impl Case {
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap()
    }
}

pub fn all() -> Vec<Case> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    let folders = ["miscompiles", "not-miscompiles"].into_iter();
    folders
        .flat_map(|folder| listed_in(&corpus.join(folder)))
        .collect()
}

fn listed_in(root: &Path) -> Vec<Case> {
    let index = std::fs::read_to_string(root.join("index.tsv")).unwrap();
    let case = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let command = |version| [format!("mlir-opt-{version}"), fields[1].to_owned()];
        Case {
            folder: root.join(fields[0]),
            commands: fields[2].split(',').map(command).collect(),
            index_width: fields[5].parse().ok(),
            expected: fields[4]
                .split(',')
                .map(|kind| format!("{} {kind}", fields[3]))
                .collect(),
        }
    };
    index.lines().skip(1).map(case).collect()
}

/// `check` gives the verdicts of each way of checking a case.
pub fn assert_verdicts(cases: &[Case], check: impl Fn(&Case) -> Vec<Vec<Checked>>) {
    assert!(cases.len() > 30);
    let mut wrong = Vec::new();
    for case in cases {
        for checked in check(case) {
            let verdicts = checked.iter().map(|one| &one.report.verdict);
            let worst = verdicts.max_by_key(|verdict| verdict.severity()).unwrap();
            let kind = worst
                .counterexample()
                .map_or("-", |found| found.kind.name());
            if !case.expected.contains(&format!("{} {kind}", worst.name())) {
                let (name, reason) = (
                    case.folder.file_name().unwrap().display(),
                    worst.reason().unwrap_or_default(),
                );
                wrong.push(format!(
                    "{name} {:?}: {} {kind}, not {:?}. {reason}",
                    case.commands,
                    worst.name(),
                    case.expected
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
