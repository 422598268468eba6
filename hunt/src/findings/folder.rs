//! A folder of findings. Everything appears in it by renaming, so a kill leaves no half of one,
//! and several campaigns can share it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use foldcheck_tool::stable_hash;
use foldcheck_tool::temporary::Temporary;
use serde::de::DeserializeOwned;

use super::coverage::Coverage;
use super::{FORMAT_VERSION, Finding, write_up};
use crate::runner::{self, Reproducer};

const FINDING: &str = "finding.json";
const COVERAGE_PREFIX: &str = "coverage-";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        source: io::Error,
    },
    #[error("{} is damaged: {source}", path.display())]
    Damaged {
        path: PathBuf,
        source: serde_json::Error,
    },
    #[error("{} has format version {version}, and this foldcheck reads {FORMAT_VERSION}", path.display())]
    Version { path: PathBuf, version: u64 },
}

fn failed<'a>(action: &'static str, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
    move |source| Error::Io {
        action,
        path: path.to_owned(),
        source,
    }
}

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// A folder to read.
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// A folder to add to, made if it is missing.
    pub fn create(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(failed("create", path))?;
        Ok(Self::at(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The findings in it, at any depth.
    pub fn findings(&self) -> Result<Vec<Finding>, Error> {
        let read = |path: PathBuf| {
            let json: serde_json::Value = read_json(&path)?;
            if let Some(version) = json["format_version"]
                .as_u64()
                .filter(|&v| v != u64::from(FORMAT_VERSION))
            {
                return Err(Error::Version { path, version });
            }
            let before = path.with_file_name("before.mlir");
            let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
            let beside = |name| fs::read(path.with_file_name(name)).map(text).ok();
            let reproducer = || {
                Some(Reproducer {
                    program: beside(runner::PROGRAM)?,
                    expected: beside(runner::EXPECTED)?,
                    script: beside(runner::SCRIPT)?,
                    commands: None,
                })
            };
            Ok(Finding {
                reproducer: reproducer(),
                before: fs::read(&before)
                    .map(text)
                    .map_err(failed("read", &before))?,
                after: beside("after.mlir"),
                ..serde_json::from_value(json).map_err(|source| Error::Damaged { path, source })?
            })
        };
        self.files(|name| name == FINDING)?
            .into_iter()
            .map(read)
            .collect()
    }

    /// What each campaign that wrote to it tried.
    pub fn coverage(&self) -> Result<Vec<Coverage>, Error> {
        let files =
            self.files(|name| name.starts_with(COVERAGE_PREFIX) && name.ends_with(".json"))?;
        files.iter().map(|path| read_json(path)).collect()
    }

    fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, Error> {
        let walk = walkdir::WalkDir::new(&self.0)
            .sort_by_file_name()
            .into_iter();
        // What is still being written is hidden.
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut files = Vec::new();
        for entry in walk.filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_name().to_str().is_some_and(&is_wanted) => {
                    files.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) => {
                    let (is_below, source) = (
                        error.depth() > 0,
                        error.into_io_error().unwrap_or(io::ErrorKind::Other.into()),
                    );
                    // Another campaign may just have renamed what it was writing.
                    if !is_below || source.kind() != io::ErrorKind::NotFound {
                        return Err(failed("read", &self.0)(source));
                    }
                }
            }
        }
        Ok(files)
    }

    /// Returns false if the folder has a finding with this id already.
    pub fn save(&self, finding: &Finding) -> Result<bool, Error> {
        let target = self.0.join(&finding.id);
        let write = || {
            let draft = Temporary::folder_in(&self.0)?;
            let json = serde_json::to_string_pretty(finding)? + "\n";
            fs::write(draft.path().join("before.mlir"), &finding.before)?;
            if let Some(after) = &finding.after {
                fs::write(draft.path().join("after.mlir"), after)?;
            }
            if let Some(reproducer) = &finding.reproducer {
                reproducer.save(draft.path())?;
            }
            fs::write(draft.path().join("test.mlir"), write_up::lit_test(finding))?;
            fs::write(draft.path().join("report.md"), write_up::markdown(finding))?;
            fs::write(draft.path().join(FINDING), json)?;
            draft.rename(&target)
        };
        match write() {
            Ok(()) => Ok(true),
            Err(_) if target.join(FINDING).exists() => Ok(false),
            Err(error) => Err(failed("write", &target)(error)),
        }
    }

    /// Starts a file for the coverage of one campaign, under a name that no other has.
    pub(crate) fn add_coverage(&self, coverage: &Coverage, run: &str) -> Result<PathBuf, Error> {
        let hash = stable_hash(&format!("{:?} {run}", coverage.command));
        let name = |number| {
            self.0
                .join(format!("{COVERAGE_PREFIX}{hash:08x}-{number}.json"))
        };
        let mut number = 1;
        loop {
            let target = name(number);
            match self
                .draft(coverage)
                .and_then(|draft| draft.rename_to_new(&target))
            {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                saved => {
                    return saved
                        .map(|()| name(number))
                        .map_err(failed("write", &target));
                }
            }
        }
    }

    /// Updates a file from [`Self::add_coverage`].
    pub(crate) fn save_coverage(&self, coverage: &Coverage, target: &Path) -> Result<(), Error> {
        self.draft(coverage)
            .and_then(|draft| draft.rename(target))
            .map_err(failed("write", target))
    }

    fn draft(&self, coverage: &Coverage) -> io::Result<Temporary> {
        Temporary::file_in(&self.0, serde_json::to_vec(coverage)?)
    }

    /// Keeps a failing program that no finding accounts for.
    pub(crate) fn save_unexplained(&self, program: &str) -> Result<(), Error> {
        let target = self
            .0
            .join(format!("unexplained-{:08x}.mlir", stable_hash(program)));
        let saved = Temporary::file_in(&self.0, program).and_then(|draft| draft.rename(&target));
        saved.map_err(failed("write", &target))
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(failed("read", path))?;
    serde_json::from_slice(&bytes).map_err(|source| Error::Damaged {
        path: path.to_owned(),
        source,
    })
}
