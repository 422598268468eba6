//! Pairs each version of a program with the one before, and checks the pair.

use std::sync::Arc;

use foldcheck_check::{Options, Report, Verdict, functions, pair_by_name};
use foldcheck_ir::{Context, Module, Source};
use foldcheck_semantics::Semantics;

use super::history::{History, Pass, Step};
use super::replay::HIDDEN_PASSES;
use crate::harness::{Checked, Judged, WHOLE_FILE, check_modules, collect_all};

const NO_INPUT: &str =
    "the dumps do not show what this pass was given; name the input file before the log";
const NO_RESULT: &str = "the dumps do not show a result of this pass";
const AMBIGUOUS: &str =
    "a dump fits no one op of the program; make the log with --mlir-print-ir-module-scope";

/// What one pass did.
pub struct Link {
    pub pass: Pass,
    /// The program before and after it, or the verdicts if there is nothing to compare.
    pub(super) sides: Result<[Arc<Module>; 2], Vec<Checked>>,
    targets: Option<Vec<String>>,
    unseen: Vec<String>,
    reveals_rest: bool,
    checked_elsewhere: Vec<String>,
}

impl History {
    /// The context of the input, which every version must be read in.
    pub fn context(&self) -> Option<&Arc<Context>> {
        self.input.as_ref().map(|input| input.context())
    }

    /// Reads the versions one by one. A pass whose result `read` refuses, with a reason, shares the
    /// link of the next.
    pub fn links(
        self,
        read: impl Fn(&Arc<Source>) -> Result<Module, String>,
    ) -> impl Iterator<Item = Link> {
        let first = |text| {
            read(&Source::new("the first dumps", text))
                .ok()
                .map(Arc::new)
        };
        let mut before = self.input.or_else(|| first(self.first_text?));
        let mut steps = self.steps.into_iter();
        let (mut unfinished, mut failures) = (self.unfinished, self.failures);
        std::iter::from_fn(move || {
            let Some((step, after)) = next_readable(&mut steps, before.as_ref(), &read) else {
                let verdicts = match std::mem::take(&mut failures) {
                    none if none.is_empty() => unchecked(before.as_deref(), NO_RESULT),
                    failures => failures,
                };
                return Some(Link {
                    pass: unfinished.take()?,
                    sides: Err(verdicts),
                    targets: None,
                    unseen: Vec::new(),
                    reveals_rest: false,
                    checked_elsewhere: Vec::new(),
                });
            };
            let sides = match after {
                Ok(after) => match before.replace(Arc::clone(&after)) {
                    Some(before) => Ok([before, after]),
                    None => Err(unchecked(Some(&after), NO_INPUT)),
                },
                Err(reason) => Err(unchecked(before.as_deref(), &reason)),
            };
            Some(Link {
                pass: step.pass,
                sides,
                targets: step.targets,
                unseen: step.unseen,
                reveals_rest: step.reveals_rest,
                checked_elsewhere: self.checked_elsewhere.clone(),
            })
        })
    }
}

/// The next step that can be read, or else the last, named after all the passes up to it.
fn next_readable(
    steps: &mut impl ExactSizeIterator<Item = Step>,
    before: Option<&Arc<Module>>,
    read: &impl Fn(&Arc<Source>) -> Result<Module, String>,
) -> Option<(Step, Result<Arc<Module>, String>)> {
    let (mut skipped, mut unseen) = (Vec::new(), Vec::new());
    loop {
        let mut step = steps.next()?;
        let is_same =
            |module: &&Arc<Module>| module.source().map(|s| s.text()) == step.text.as_deref();
        let after = match (before.filter(is_same), step.text.take()) {
            (_, None) => Err(AMBIGUOUS.to_owned()),
            (Some(same), _) => Ok(Arc::clone(same)),
            (None, Some(text)) => read(&Source::new(
                format!("the program after {}", step.pass.name),
                text,
            ))
            .map(Arc::new),
        };
        unseen.append(&mut step.unseen);
        if after.is_ok() || steps.len() == 0 {
            step.unseen = unseen;
            if !skipped.is_empty() {
                skipped.push(step.pass.name);
                (step.pass.name, step.targets) = (skipped.join(" or "), None);
            }
            return Some((step, after));
        }
        if step.pass.name != HIDDEN_PASSES && !skipped.contains(&step.pass.name) {
            skipped.push(step.pass.name);
        }
    }
}

/// An `unsupported` verdict for each function of `module`, or one for the file.
fn unchecked(module: Option<&Module>, reason: &str) -> Vec<Checked> {
    let functions = module.into_iter().flat_map(functions);
    let mut names: Vec<String> = functions.map(|function| function.name).collect();
    names.extend(names.is_empty().then(|| WHOLE_FILE.into()));
    let verdict = |name| Checked::from(Report::new(name, Verdict::unsupported(reason)));
    names.into_iter().map(verdict).collect()
}

impl Link {
    /// A verdict for each function that the pass ran on, and for whatever else it affected.
    pub fn check(self, semantics: &Semantics, options: &Options) -> Vec<Judged> {
        let [before, after] = match self.sides {
            Ok(sides) => sides,
            Err(verdicts) => return verdicts.into_iter().map(Ok).collect(),
        };
        let mut pairs = pair_by_name(&before, &after);
        pairs.retain(|pair| pair.before.is_some() || !self.reveals_rest);
        let mut all =
            collect_all(|sink| check_modules(semantics, &before, &after, &pairs, options, sink));
        let is_among = |symbols: &[String], name: &str| {
            let mut path = name.split("::").chain([name]);
            path.any(|part| symbols.iter().any(|symbol| symbol == part))
        };
        all.retain_mut(|judged| {
            let Ok(checked) = judged else { return true };
            let name = &checked.report.function;
            if is_among(&self.unseen, name) {
                *checked = Report::new(name, Verdict::unsupported(NO_INPUT)).into();
                return true;
            }
            let is_affected = checked.changed == Some(true) || !checked.report.verdict.is_proved();
            !self.checked_elsewhere.contains(name)
                && (is_affected || self.targets.as_ref().is_none_or(|all| is_among(all, name)))
        });
        all
    }
}
