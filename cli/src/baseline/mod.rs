//! `--baseline`: only what is worse than a recorded run sets the exit code.

mod file;
mod matching;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldcheck_ir::Source;
use foldcheck_tool::outline::Fingerprints;

use crate::render::{Item, NOT_CHECKED, Origin, Problem, counted};
use crate::{Error, output};
use file::Entry;
use matching::Matching;
pub use matching::Standing;

/// What the `run` of a lit test starts with. It is all of it if the line's passes are not known.
pub const LIT: &str = "lit";

/// The problem of a function that is in the baseline and in its test, but got no verdict.
const NO_VERDICT: &str = "it no longer gets a verdict";

#[derive(clap::Args)]
pub struct Flags {
    /// Only what is worse than this file records sets the exit code
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record this run in the baseline, and keep what that has on other files
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl Flags {
    /// Reads the baseline, if one was asked for. It covers nothing yet.
    pub fn open(&self) -> Result<Option<Baseline>, Error> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        if path == Path::new("-") {
            return Err(Error::usage("the baseline must be a file"));
        }
        let entries = file::read(path, self.update_baseline)?;
        let folder = folder_of(path).map_err(|error| {
            Error::usage(format_args!(
                "cannot find the folder of {}: {error}",
                path.display()
            ))
        })?;
        Ok(Some(Baseline {
            path: path.clone(),
            folder,
            updates: self.update_baseline,
            entries,
            scope: Scope::default(),
            recorded: Vec::new(),
        }))
    }
}

/// The entries that a run answers for.
#[derive(Default)]
struct Scope {
    files: BTreeSet<String>,
    /// The folders that were searched for tests.
    folders: Vec<PathBuf>,
    /// The one run of `check`. Without it, every run of `lit` is meant.
    run: Option<String>,
}

impl Scope {
    fn has_run(&self, entry: &Entry) -> bool {
        match &self.run {
            Some(run) => entry.run == *run,
            None => entry.run.split(' ').next() == Some(LIT),
        }
    }
}

pub struct Baseline {
    path: PathBuf,
    /// The folder that files are named from.
    folder: PathBuf,
    pub updates: bool,
    /// Sorted.
    entries: Vec<Entry>,
    scope: Scope,
    /// What an update puts in place of the entries in scope.
    recorded: Vec<Entry>,
}

fn folder_of(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.parent().unwrap_or(&path).canonicalize()
}

fn code(fingerprint: u32) -> Option<String> {
    Some(format!("{fingerprint:08x}"))
}

impl Baseline {
    /// Says that `check` is given `file`, as messages name it.
    pub fn cover_run(&mut self, file: &str, run: &str) {
        self.scope.files.insert(self.name_of(file));
        self.scope.run = Some(run.into());
    }

    /// Says that `lit` found `files` in `paths`. A file that is there twice is dropped once.
    pub fn cover_tests(&mut self, paths: &[PathBuf], files: &mut Vec<PathBuf>) {
        self.scope.folders = Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize()));
        files.retain(|file| {
            let name = self.name_of(&file.display().to_string());
            self.scope.files.insert(name)
        });
    }

    /// The same name from any working directory, and in any checkout.
    fn name_of(&self, file: &str) -> String {
        let path = Path::new(file);
        let relative = (folder_of(path).ok().zip(path.file_name()))
            .filter(|_| path.symlink_metadata().is_ok())
            .and_then(|(folder, name)| pathdiff::diff_paths(folder.join(name), &self.folder));
        relative.map_or(file.into(), |path| path.display().to_string())
    }

    /// Gives each of `items`, which are about one file, its standing. If they are all that there is
    /// to say about it, a problem is added for each function that has dropped out of the run.
    pub fn compare(&mut self, items: &mut Vec<Item>, is_whole_file: bool) {
        let Some(shown) = items.first().and_then(|item| item.origin().file.clone()) else {
            return;
        };
        let file = self.name_of(&shown);
        let first = self.entries.partition_point(|entry| entry.file < file);
        let own = self.entries[first..]
            .iter()
            .take_while(|entry| entry.file == file);
        let mut chunks = Chunks::default();
        let new = items
            .iter()
            .filter_map(|item| entry_of(item, &file, &mut chunks));
        let mut matching = Matching {
            old: own
                .filter(|entry| self.scope.has_run(entry))
                .cloned()
                .collect(),
            new: new.map(|entry| (entry, None)).collect(),
        };
        matching.pair_by_code();
        let lost = match is_whole_file {
            true => take_lost(items, &mut matching, &mut chunks),
            false => Vec::new(),
        };
        for (entry, origin) in lost {
            let name = entry.function.as_deref().unwrap_or_default();
            let problem = Problem {
                message: format!(
                    "{shown}:{}: @{name} was {}, but {NO_VERDICT}",
                    origin.run_line.unwrap_or(1),
                    entry.verdict
                ),
                kind: NO_VERDICT.into(),
            };
            let unchecked = Entry {
                problem: Some(problem.kind.clone()),
                verdict: NOT_CHECKED.into(),
                ..entry.clone()
            };
            matching.new.push((unchecked, None));
            items.push(Item::NotChecked(problem, origin));
            self.recorded.push(entry);
        }
        matching.pair_by_code();
        matching.pair_by_name();
        let is_kept = |old: &Entry| old.problem.is_none() && could_not_run(items, &old.run);
        self.recorded
            .extend(matching.old.into_iter().filter(is_kept));
        let results = items
            .iter_mut()
            .filter(|item| !matches!(item, Item::Started(..)));
        for (item, (entry, standing)) in results.zip(matching.new) {
            item.origin_mut().standing = Some(standing.unwrap_or(Standing::New));
            self.recorded.push(entry);
        }
    }

    /// Writes the run into the file, and says so.
    pub fn update(&mut self) -> Result<String, Error> {
        // Other runs may be updating it for other files, so it is read again under a lock. The lock
        // is on the folder, since the file is replaced. Not every file system has locks.
        let _lock = File::open(&self.folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut entries = file::read(&self.path, true)?;
        entries.retain(|entry| !self.answers_for(entry));
        entries.append(&mut self.recorded);
        let count = entries.len();
        output::write(&self.path, &file::text(entries))?;
        Ok(format!(
            "wrote {}: {}",
            self.path.display(),
            counted(count, "result")
        ))
    }

    fn answers_for(&self, entry: &Entry) -> bool {
        let is_deleted = || {
            let path = self.folder.join(&entry.file);
            let is_searched = |folder: &PathBuf| {
                let below = pathdiff::diff_paths(folder, &self.folder).unwrap_or_default();
                let rest = Path::new(&entry.file).strip_prefix(below);
                rest.is_ok_and(|rest| !rest.starts_with(".."))
            };
            self.scope.folders.iter().any(is_searched) && matches!(path.try_exists(), Ok(false))
        };
        self.scope.has_run(entry) && (self.scope.files.contains(&entry.file) || is_deleted())
    }
}

/// The fingerprints of each chunk, by its address. The items keep the chunks alive.
#[derive(Default)]
struct Chunks(HashMap<*const Source, Fingerprints>);

impl Chunks {
    fn fingerprints(&mut self, chunk: &Arc<Source>) -> &Fingerprints {
        (self.0.entry(Arc::as_ptr(chunk))).or_insert_with(|| Fingerprints::new(chunk))
    }
}

fn entry_of(item: &Item, file: &str, chunks: &mut Chunks) -> Option<Entry> {
    let origin = item.origin();
    let mut entry = Entry {
        file: file.into(),
        run: origin.run.clone(),
        pass: origin.numbered_pass(),
        ..Entry::default()
    };
    match item {
        Item::Started(..) => return None,
        Item::NotChecked(problem, _) => {
            (entry.problem, entry.verdict) = (Some(problem.kind.clone()), NOT_CHECKED.into());
        }
        Item::Verdict { checked, .. } => {
            let name = &checked.report.function;
            entry.code = (checked.chunk.as_ref())
                .and_then(|chunk| code(chunks.fingerprints(chunk).of(name, checked.line)));
            entry.function = Some(name.clone());
            entry.verdict = checked.report.verdict.name().into();
        }
    }
    Some(entry)
}

/// Takes out the entries of functions that are still in the input of their run, but got no verdict.
fn take_lost(items: &[Item], matching: &mut Matching, chunks: &mut Chunks) -> Vec<(Entry, Origin)> {
    let mut by_code = BTreeMap::<_, Vec<(String, &Origin)>>::new();
    for item in items {
        let Item::Started(input, origin) = item else {
            continue;
        };
        for chunk in input {
            for (name, function) in chunks.fingerprints(chunk).of_functions() {
                let key = (origin.run.clone(), code(function));
                by_code.entry(key).or_default().push((name.into(), origin));
            }
        }
    }
    let mut take_by_code = |entry: &Entry| {
        let alike = by_code.get_mut(&(entry.run.clone(), entry.code.clone()))?;
        Some(alike.pop()?.1)
    };
    for (new, _) in &matching.new {
        take_by_code(new);
    }
    let mut lost = take_from(&mut matching.old, take_by_code);
    // A function that was also edited has only its name in common with its entry.
    matching.pair_by_name();
    let mut by_name = BTreeMap::<_, Vec<&Origin>>::new();
    for (name, origin) in by_code.into_values().flatten() {
        let key = (origin.run.clone(), Some(name));
        by_name.entry(key).or_default().push(origin);
    }
    lost.extend(take_from(&mut matching.old, |entry| {
        (by_name.get_mut(&(entry.run.clone(), entry.function.clone()))?).pop()
    }));
    lost
}

/// Takes out the verdicts for which `find` gives a place in the run.
fn take_from<'a>(
    entries: &mut Vec<Entry>,
    mut find: impl FnMut(&Entry) -> Option<&'a Origin>,
) -> Vec<(Entry, Origin)> {
    let mut taken = Vec::new();
    entries.retain(|entry| {
        let origin = entry.problem.is_none().then(|| find(entry)).flatten();
        taken.extend(origin.map(|origin| (entry.clone(), origin.clone())));
        origin.is_none()
    });
    taken
}

/// Whether a RUN line that may be `run` has a problem in place of its verdicts.
fn could_not_run(items: &[Item], run: &str) -> bool {
    let has_started = |item: &Item| matches!(item, Item::Started(_, origin) if origin.run == run);
    let has_failed = |item: &Item| matches!(item, Item::NotChecked(_, origin) if origin.run == run || origin.run == LIT);
    items.iter().any(has_failed) && !items.iter().any(has_started)
}
