//! Rebuilds the whole program after each pass from dumps of its parts.
//!
//! A nested pass manager takes one function through all its passes before it starts on the next,
//! and dumps only that function. Functions do not affect each other there, so their dumps can be
//! regrouped by pass, and put in place of the older versions in the text of the program.

use std::sync::Arc;

use foldcheck_ir::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dumps::{Dump, Moment};
use super::history::{History, Pass, Step};
use crate::outline::Symbol;

/// What is blamed for a change between the end of one dumped pass and the start of the next.
pub(super) const HIDDEN_PASSES: &str = "the passes that were not dumped";

/// A dump, with the pass that made what it shows.
struct Snapshot<'a> {
    dump: &'a Dump,
    pass: &'a str,
    /// The name and the symbol of the op that the pass ran on.
    op: String,
    symbol: String,
}

impl Snapshot<'_> {
    /// Whether it shows a pass at its end. Other dumps get a verdict only if they show a change.
    fn is_result(&self) -> bool {
        self.dump.moment == Moment::After
    }

    fn is_of_module(&self) -> bool {
        self.op == Symbol::MODULE
    }
}

impl History {
    /// The history that `dumps` show. Without the `input`, it starts from the first dump of each op.
    pub fn of_dumps(input: Option<Module>, dumps: &[Dump]) -> History {
        replay(input.map(Arc::new), dumps, true)
    }
}

/// `may_hide_passes` is false if every pass is known to have been dumped.
pub(super) fn replay(input: Option<Arc<Module>>, dumps: &[Dump], may_hide_passes: bool) -> History {
    let (mut snapshots, unfinished) = snapshots(dumps);
    snapshots.retain(|snapshot| may_hide_passes || snapshot.pass != HIDDEN_PASSES);
    let is_same_manager = |a: &Snapshot<'_>, b: &Snapshot<'_>| a.op == b.op && !a.is_of_module();
    let mut replay = Replay {
        text: (input.as_ref()).and_then(|module| Some(module.source()?.text().to_owned())),
        ..Replay::default()
    };
    let mut first_text = None;
    for (position, group) in snapshots.chunk_by(is_same_manager).enumerate() {
        if position == 0 && input.is_none() {
            replay.start_from(group);
            first_text.clone_from(&replay.text);
        }
        replay.add(group);
    }
    History {
        input,
        first_text,
        unfinished: unfinished.map(|name| Pass {
            number: replay.passes + 1,
            name: name.into(),
        }),
        steps: replay.steps,
        ..History::default()
    }
}

/// Gives each dump its pass, and names the pass that failed or never ended. What a dump before a
/// pass shows is the work of the pass around it, as when the inliner runs a pipeline on a callee.
fn snapshots(dumps: &[Dump]) -> (Vec<Snapshot<'_>>, Option<&str>) {
    let shows_ends = dumps.iter().any(|dump| dump.moment != Moment::Before);
    let mut running: Vec<&str> = Vec::new();
    let mut snapshots = Vec::new();
    for dump in dumps {
        let pass = match dump.moment {
            Moment::AfterFailure => return (snapshots, Some(&dump.pass)),
            Moment::Before => {
                let outer = running.last().copied().unwrap_or(HIDDEN_PASSES);
                running.truncate(if shows_ends { usize::MAX } else { 0 });
                running.push(&dump.pass);
                outer
            }
            Moment::After => {
                let started = running.iter().rposition(|&pass| pass == dump.pass);
                started.map_or(&*dump.pass, |position| running.remove(position))
            }
        };
        let (op, symbol) = dump.target.clone().unwrap_or_else(|| {
            let outermost = Symbol::all_in(&dump.text).into_iter().next();
            outermost.map_or_else(Default::default, |symbol| (symbol.op, symbol.name))
        });
        snapshots.push(Snapshot {
            dump,
            pass,
            op,
            symbol,
        });
    }
    (snapshots, running.pop())
}

#[derive(Default)]
struct Replay {
    /// The whole program so far, if it is known.
    text: Option<String>,
    /// The last `text` that was known, while it is not. It tells a dump of the whole from a part.
    outdated: Option<String>,
    steps: Vec<Step>,
    passes: usize,
    /// The symbols for which `text` holds the result of their first pass, and not its input.
    unseen: FxHashSet<String>,
    /// Whether `text` holds only the ops that have been dumped by themselves.
    is_partial: bool,
}

impl Replay {
    fn start_from(&mut self, group: &[Snapshot<'_>]) {
        let first = &group[0];
        if first.is_of_module() && first.is_result() {
            return;
        }
        let is_whole = first.is_of_module() || first.dump.target.is_some();
        self.is_partial = !is_whole;
        let mut seen = FxHashSet::default();
        let firsts = group.iter().take(if is_whole { 1 } else { usize::MAX });
        let text = self.text.insert(String::new());
        for snapshot in firsts.filter(|snapshot| seen.insert(&snapshot.symbol)) {
            text.push_str(&snapshot.dump.text);
            let unseen = snapshot.is_result().then(|| snapshot.symbol.clone());
            self.unseen.extend(unseen);
        }
    }

    /// Adds the dumps of one pass on a module, or of one pass manager on sibling ops.
    fn add(&mut self, group: &[Snapshot<'_>]) {
        let mut numbers = vec![0; group.len()];
        for members in group_by_pass(group) {
            let number = self.passes + 1;
            self.passes += usize::from(group[members[0]].is_result());
            members.iter().for_each(|&member| numbers[member] = number);
            if group[0].dump.target.is_none() {
                let snapshots: Vec<_> = members.iter().map(|&member| &group[member]).collect();
                let text = self.with_parts(&snapshots);
                self.push(number, &snapshots, text);
            }
        }
        // Dumps of the whole program stay in the order in which they were made.
        for (snapshot, number) in group.iter().zip(numbers) {
            if snapshot.dump.target.is_some() {
                self.push(number, &[snapshot], Some(snapshot.dump.text.clone()));
            }
        }
    }

    fn push(&mut self, number: usize, snapshots: &[&Snapshot<'_>], text: Option<String>) {
        let first = snapshots[0];
        if !first.is_result() && text == self.text {
            return;
        }
        let results = snapshots.iter().filter(|snapshot| snapshot.is_result());
        let targets: Vec<String> = results.map(|snapshot| snapshot.symbol.clone()).collect();
        let unseen = targets.iter().filter_map(|name| self.unseen.take(name));
        self.steps.push(Step {
            pass: Pass {
                number,
                name: first.pass.into(),
            },
            text: text.clone(),
            unseen: unseen.collect(),
            reveals_rest: first.is_of_module()
                && std::mem::take(&mut self.is_partial)
                && !first.is_result(),
            targets: Some(targets).filter(|_| !(first.is_of_module() && first.is_result())),
        });
        let last = std::mem::replace(&mut self.text, text);
        self.outdated = (last.or(self.outdated.take())).filter(|_| self.text.is_none());
    }

    /// The program with each dump in place of the op that it shows.
    fn with_parts(&self, snapshots: &[&Snapshot<'_>]) -> Option<String> {
        let first = snapshots[0];
        let Some(text) = self.text.as_ref().or(self.outdated.as_ref()) else {
            return first.is_of_module().then(|| first.dump.text.clone());
        };
        let symbols = Symbol::all_in(text);
        let mut by_name: FxHashMap<(&str, &str), Vec<usize>> = FxHashMap::default();
        for (position, symbol) in symbols.iter().enumerate() {
            let alike = by_name.entry((&symbol.op, &symbol.name));
            alike.or_default().push(position);
        }
        let mut edits = Vec::new();
        for snapshot in snapshots {
            let alike = by_name.get(&(&snapshot.op, &snapshot.symbol));
            let mut candidates = alike.cloned().unwrap_or_default();
            let folders = snapshot.dump.folders.as_deref();
            if let (2.., Some(folders @ [_, ..])) = (candidates.len(), folders) {
                candidates.retain(|&position| is_in_folders(&symbols, position, folders));
            }
            if snapshot.is_of_module() {
                let fitting = fitting_modules(&symbols, &candidates, snapshot.dump);
                let [only] = fitting[..] else { return None };
                let Some(nested) = only else {
                    return Some(snapshot.dump.text.clone());
                };
                candidates = vec![nested];
            }
            let [position] = candidates[..] else {
                return None;
            };
            edits.push((&symbols[position].bytes, snapshot.dump.text.trim_end()));
        }
        if self.outdated.is_some() {
            return None;
        }
        edits.sort_by_key(|(bytes, _)| bytes.start);
        let (mut edited, mut copied) = (String::new(), 0);
        for (bytes, new) in edits {
            edited.extend([text.get(copied..bytes.start)?, new]);
            copied = bytes.end;
        }
        Some(edited + &text[copied..])
    }
}

/// Sorts the dumps of a pass manager into one list for each pass, keeping the order of each op's.
/// With `--mlir-print-ir-after-change`, an op may skip any pass.
fn group_by_pass(group: &[Snapshot<'_>]) -> Vec<Vec<usize>> {
    let mut passes: Vec<Vec<usize>> = Vec::new();
    // For each op, the first dump of the pass that it has reached.
    let mut reached = FxHashMap::default();
    for (member, snapshot) in group.iter().enumerate() {
        let key = (&snapshot.symbol, &snapshot.dump.folders);
        let last = reached.get(&key);
        let last = passes.iter().position(|pass| Some(&pass[0]) == last);
        let next = last.map_or(0, |last| last + 1);
        let is_same = |pass: &Vec<usize>| {
            let other = &group[pass[0]];
            (other.pass, other.is_result()) == (snapshot.pass, snapshot.is_result())
        };
        let position = match passes[next..].iter().position(is_same) {
            Some(later) => next + later,
            None => {
                passes.insert(next, Vec::new());
                next
            }
        };
        passes[position].push(member);
        reached.insert(key, passes[position][0]);
    }
    passes
}

/// Whether `position` is the module around the whole program.
fn is_root(symbols: &[Symbol], position: usize) -> bool {
    let is_only = symbols[1..].iter().all(|symbol| symbol.parent.is_some());
    position == 0 && is_only && symbols[0].op == Symbol::MODULE
}

/// Those of `candidates` that the dump of a module fits best, with `None` for the whole program.
/// Modules often have no name, so they are told apart by the symbols that they hold.
fn fitting_modules(symbols: &[Symbol], candidates: &[usize], dump: &Dump) -> Vec<Option<usize>> {
    if symbols.is_empty() || dump.folders.as_ref().is_some_and(Vec::is_empty) {
        return vec![None];
    }
    let root = is_root(symbols, 0).then_some(0);
    let mut modules: Vec<_> = candidates.iter().map(|&one| Some(one)).collect();
    modules.retain(|&module| module != root);
    let root_name = root.map_or("", |root| &symbols[root].name);
    let has_name_of_root = candidates
        .first()
        .is_none_or(|&one| symbols[one].name == root_name);
    if has_name_of_root && dump.folders.is_none() {
        modules.push(None);
    }
    if modules.len() < 2 {
        return modules;
    }
    let dumped = Symbol::all_in(&dump.text);
    let held = dumped.iter().filter(|symbol| symbol.parent == Some(0));
    let names: FxHashSet<&str> = held.map(|symbol| &*symbol.name).collect();
    let shared = |module: &Option<usize>| {
        let held = symbols
            .iter()
            .filter(|symbol| symbol.parent == module.or(root));
        held.filter(|symbol| names.contains(&*symbol.name)).count()
    };
    let most = modules.iter().map(shared).max();
    modules.retain(|module| Some(shared(module)) == most);
    modules
}

/// Whether the symbols around `position` have the names that end those of `folders`.
fn is_in_folders(symbols: &[Symbol], position: usize, folders: &[String]) -> bool {
    let around = std::iter::successors(symbols[position].parent, |&inner| symbols[inner].parent);
    let around: Vec<_> = around.filter(|&outer| !is_root(symbols, outer)).collect();
    let mut pairs = around.iter().zip(folders.iter().rev());
    !is_root(symbols, position)
        && around.len() + 1 == folders.len()
        && pairs.all(|(&outer, folder)| {
            folder.ends_with(&format!("_{}", symbols[outer].name)) || symbols[outer].name.is_empty()
        })
}
