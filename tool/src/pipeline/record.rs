//! Gets the program after each pass from a tool.

use std::sync::Arc;

use foldcheck_ir::{Module, Source};
use rustc_hash::FxHashSet;

use super::dumps::{Dump, dumps_in_folder, dumps_in_log};
use super::history::{History, Pass, Step};
use super::replay::replay;
use super::stages::{NO_PASS, stages};
use crate::harness::{Error, Harness, Part, collect};
use crate::outline::{Outline, Symbol};
use crate::temporary::Temporary;
use crate::{RunError, TimeLimit, Tool, output};

/// The dumps before each pass show which passes run inside others, and in which one a run ended.
const DUMP_FLAGS: [&str; 2] = ["--mlir-print-ir-before-all", "--mlir-print-ir-after-all"];

/// From this size on, a program is dumped to files. MLIR writes a log token by token, which takes
/// several times as long as the passes.
const LARGE_PROGRAM_BYTES: usize = 32 << 10;

/// A nested pass writes files for each function, and LLVM's time grows with the square of their number.
const MAX_SYMBOLS_IN_FILES: usize = 1000;

/// Two symbols that MLIR or the file system give the same folder would overwrite each other's dumps.
fn suits_files(symbols: &[Symbol]) -> bool {
    let folder = |symbol: &Symbol| symbol.name.to_lowercase().replace(['/', '\\'], "_");
    let folders = FxHashSet::from_iter(symbols.iter().map(folder));
    symbols.len() <= MAX_SYMBOLS_IN_FILES && folders.len() == symbols.len()
}

/// The output and the dumps of a large program. There are none if anything goes wrong, as with a
/// release that cannot dump to files; the log then tells what.
fn run_for_files(tool: &Tool, text: &str) -> Option<(String, Vec<Dump>)> {
    if text.len() < LARGE_PROGRAM_BYTES || !suits_files(&Symbol::all_in(text)) {
        return None;
    }
    let folder = Temporary::folder_in(&std::env::temp_dir()).ok()?;
    let flag = format!("--mlir-print-ir-tree-dir={}", folder.path().display());
    let (result, log) = tool.with_more(&[&flag]).run_for_log(text).ok()?;
    let (printed, dumps) = (result.ok()?, dumps_in_folder(folder.path()).ok()?);
    // A file that could not be written shows only in the log.
    (log.is_empty() && !dumps.is_empty()).then_some((printed, dumps))
}

impl Harness<'_> {
    /// The history of `source`. If the tool fails on some functions, each of those has a history of
    /// its own, which ends at the pass that failed.
    pub fn record(&self, source: &Arc<Source>) -> Result<Vec<History>, Error> {
        let context = self.semantics.context();
        if let Ok(input) = self.read_input(&context, source)?
            && let Some(history) = self.record_dumps(&Arc::new(input))?
            && history.unfinished.is_none()
        {
            return Ok(vec![history]);
        }
        let outline = Outline::new(source.text());
        let mut histories = Vec::new();
        for part in self.compile(source)? {
            histories.push(match part {
                Part::Compiled {
                    sides,
                    checked_elsewhere,
                } => History {
                    checked_elsewhere: checked_elsewhere.into_iter().collect(),
                    ..self.record_to(sides.before, &sides.after)?
                },
                Part::Failed { ref functions, .. } => {
                    let item = functions.first().and_then(|name| outline.item_with(name));
                    let text = item.map_or(source.text().into(), |item| outline.part(&[item]));
                    let own = source.excerpt(source.whole(), text);
                    let history = match self.read_input(&context, &own)? {
                        Ok(input) => self.record_any_way(&Arc::new(input))?,
                        Err(_) => History::default(),
                    };
                    let failures = collect(|sink| self.judge(source, &[part], sink))?;
                    self.ending_in(history, failures)
                }
            });
        }
        Ok(histories)
    }

    /// A history that is certain to end in `after`, even if the tool does not repeat itself.
    pub(super) fn record_to(&self, before: Module, after: &Module) -> Result<History, RunError> {
        let mut history = self.record_any_way(&Arc::new(before))?;
        let last = (history.unfinished.take()).or_else(|| Some(history.steps.pop()?.pass));
        let text = after.source().map_or("", |source| source.text());
        let pass = last.unwrap_or_else(|| self.whole_command());
        history.steps.push(Step::whole(pass, text.into()));
        Ok(history)
    }

    fn ending_in(&self, mut history: History, failures: Vec<crate::harness::Checked>) -> History {
        let last = (history.unfinished.take()).or_else(|| Some(history.steps.pop()?.pass));
        History {
            unfinished: last.or_else(|| Some(self.whole_command())),
            failures,
            ..history
        }
    }

    fn whole_command(&self) -> Pass {
        let name = super::program_name(&self.tool).into();
        Pass { number: 1, name }
    }

    fn record_any_way(&self, input: &Arc<Module>) -> Result<History, RunError> {
        match self.record_dumps(input)? {
            Some(history) => Ok(history),
            None => self.record_prefixes(input),
        }
    }

    /// Runs the tool once. There is no history if it does not dump the program in a way we can follow.
    pub(super) fn record_dumps(&self, input: &Arc<Module>) -> Result<Option<History>, RunError> {
        let text = input.source().map_or("", |source| source.text());
        let tool = self.tool.with_more(&DUMP_FLAGS);
        let (result, dumps) = match run_for_files(&tool, text) {
            Some((printed, dumps)) => (Ok(printed), dumps),
            None => (tool.run_for_log(text)).map(|(result, log)| (result, dumps_in_log(&log)))?,
        };
        let mut history = replay(Some(Arc::clone(input)), &dumps, false);
        if history.steps.iter().any(|step| step.text.is_none()) {
            return Ok(None);
        }
        let is_complete = match (result, history.steps.last_mut()) {
            // Whatever the dumps say, the last version is the one that the user gets.
            (Ok(printed), Some(last)) if output::check(text, &printed).is_ok() => {
                (last.text, history.unfinished) = (Some(printed), None);
                true
            }
            (Ok(_), _) => false,
            (Err(_), _) => history.unfinished.is_some(),
        };
        Ok(is_complete.then_some(history))
    }

    /// Runs the tool once for each pass, with the command cut short after it.
    fn record_prefixes(&self, input: &Arc<Module>) -> Result<History, RunError> {
        let text = input.source().map_or("", |source| source.text());
        let mut history = History {
            input: Some(Arc::clone(input)),
            ..History::default()
        };
        let stages = stages(&self.tool);
        let passes = stages.into_iter().filter(|stage| stage.pass != NO_PASS);
        for (number, stage) in (1..).zip(passes) {
            let name = stage.pass;
            let result = stage.tool.run(text, TimeLimit::Full)?.ok();
            let printed = result.filter(|printed| output::check(text, printed).is_ok());
            let pass = Pass { number, name };
            // A tool may refuse a prefix and take the whole, so the later ones are still tried.
            history.unfinished = match printed {
                Some(_) => None,
                None => history.unfinished.or(Some(pass.clone())),
            };
            history.steps.push(Step {
                text: printed,
                ..Step::whole(pass, String::new())
            });
        }
        while history.steps.pop_if(|step| step.text.is_none()).is_some() {}
        Ok(history)
    }
}
