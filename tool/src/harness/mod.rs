//! Puts a file through a tool, and gives a verdict for each of its functions.

mod isolate;
mod saved;

use std::sync::Arc;

use foldcheck_check::trace::Traces;
use foldcheck_check::{InternalError, Options, Pair, Report, Verdict};
use foldcheck_ir::{Context, Diagnostic, Module, ParseOptions, Source};
use foldcheck_semantics::{Program, Semantics};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::outline::Outline;
use crate::{Fault, FaultKind, RunError, TimeLimit, Tool};
pub use saved::check_saved;

/// Why there are no verdicts.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Start(#[from] RunError),
    /// The tool fails even when it is given no function.
    #[error("the tool fails whatever functions it is given: {}", .0.reason)]
    Refused(Box<Fault>),
    #[error("{place}: the tool rejects the input: {}", fault.reason)]
    Rejected { place: String, fault: Box<Fault> },
    #[error(transparent)]
    Internal(#[from] InternalError),
}

/// Hears how a check is getting on. It is called from many threads.
pub trait Progress: Sync {
    /// This many more functions are about to be checked.
    fn expect(&self, _functions: usize) {}
    /// One function has been checked.
    fn advance(&self) {}
}

impl Progress for () {}

/// A module and what became of it.
pub struct Sides {
    pub before: Module,
    pub after: Module,
}

/// A verdict, with what is needed to show it.
#[derive(Clone, Debug)]
pub struct Checked {
    pub report: Report,
    /// What ran on the counterexample, if there is one.
    pub traces: Option<Box<Traces>>,
    /// What the tool did, if it gave no usable output for this function.
    pub fault: Option<Arc<Fault>>,
}

impl Checked {
    /// Traces any counterexample in the report on `pair`, while its modules are at hand.
    pub fn new(report: Report, pair: &Pair, before: &Module, after: &Module) -> Self {
        let counterexample = report
            .verdict
            .counterexample()
            .filter(|_| report.through.is_none());
        Self {
            traces: counterexample.map(|found| Box::new(Traces::new(found, pair, before, after))),
            report,
            fault: None,
        }
    }
}

/// What became of some of a file's functions.
pub enum Part {
    Compiled {
        sides: Box<Sides>,
        /// Functions that are only here as callees. Their verdicts come from other parts.
        checked_elsewhere: FxHashSet<String>,
    },
    Failed {
        functions: Vec<String>,
        /// The private functions that those call, which share their verdict.
        callees: Vec<String>,
        fault: Fault,
    },
}

impl Part {
    /// Whether the tool crashed or hung on it.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Failed { fault, .. } if fault.kind.is_fatal())
    }
}

/// A tool, and how its work is judged.
#[derive(Clone)]
pub struct Harness<'a> {
    pub semantics: &'a Semantics,
    pub tool: Tool,
    pub options: Options,
    pub parse: ParseOptions,
    /// With [`TimeLimit::Short`], a `hung` verdict is only a suspicion.
    pub time_limit: TimeLimit,
    /// Whether input that the tool rejects costs only the functions at fault, and is no error.
    pub tolerates_rejection: bool,
    /// Whether to give up on the other functions once one is found to crash or hang the tool.
    pub stops_at_fatal: bool,
}

impl<'a> Harness<'a> {
    pub fn new(semantics: &'a Semantics, tool: Tool, options: Options) -> Self {
        Self {
            semantics,
            tool,
            options,
            parse: ParseOptions::default(),
            time_limit: TimeLimit::Full,
            tolerates_rejection: false,
            stops_at_fatal: false,
        }
    }

    /// The same, for searching among many programs: no one of them may hold up the rest.
    pub fn for_searching(&self) -> Self {
        Self {
            time_limit: TimeLimit::Short,
            tolerates_rejection: true,
            ..self.clone()
        }
    }

    pub fn with_tool(&self, tool: Tool) -> Self {
        Self {
            tool,
            ..self.clone()
        }
    }

    /// A verdict for each function of `source`, in order.
    pub fn check(
        &self,
        source: &Arc<Source>,
        progress: &dyn Progress,
    ) -> Result<Vec<Checked>, Error> {
        let parts = self.compile(source)?;
        let checked = self.judge(&parts, progress)?;
        Ok(if parts.len() > 1 {
            in_source_order(source, checked)
        } else {
            checked
        })
    }

    /// [`Self::check`] for text that has no file.
    pub fn check_text(&self, text: impl Into<String>) -> Result<Vec<Checked>, Error> {
        self.check(&Source::new("before.mlir", text.into()), &())
    }

    /// Runs the tool. If that fails, it is run on parts, until each fault is pinned to a function.
    pub fn compile(&self, source: &Arc<Source>) -> Result<Vec<Part>, Error> {
        isolate::compile(self, source, None)
    }

    /// [`Self::compile`] for text that was just printed from `module`, and need not be read back.
    pub fn compile_printed(
        &self,
        source: &Arc<Source>,
        module: &Module,
    ) -> Result<Vec<Part>, Error> {
        isolate::compile(self, source, Some(module))
    }

    /// Checks each part. A private function may get a verdict from several.
    pub fn judge(&self, parts: &[Part], progress: &dyn Progress) -> Result<Vec<Checked>, Error> {
        let mut all = Vec::new();
        for part in parts {
            match part {
                Part::Compiled {
                    sides,
                    checked_elsewhere,
                } => {
                    let Sides { before, after } = &**sides;
                    let pairs = foldcheck_check::pair_by_name(before, after);
                    let checked = check_modules(
                        self.semantics,
                        before,
                        after,
                        &pairs,
                        &self.options,
                        progress,
                    )?;
                    all.extend(
                        checked
                            .into_iter()
                            .filter(|one| !checked_elsewhere.contains(&one.report.function)),
                    );
                }
                Part::Failed {
                    functions,
                    callees,
                    fault,
                } => {
                    let fault = Arc::new(fault.clone());
                    let own = functions.iter().map(|function| (function, None));
                    let called = callees
                        .iter()
                        .map(|callee| (callee, functions.first().cloned()));
                    all.extend(own.chain(called).map(|(function, through)| Checked {
                        report: Report {
                            through,
                            ..Report::new(function, verdict_of(&fault))
                        },
                        traces: None,
                        fault: Some(Arc::clone(&fault)),
                    }));
                }
            }
        }
        Ok(all)
    }

    /// Reads what the tool printed.
    pub fn read_output(
        &self,
        context: &Arc<Context>,
        source: &Arc<Source>,
    ) -> Result<Module, Diagnostic> {
        read(
            context,
            source,
            &ParseOptions {
                printed_by_mlir: true,
                ..self.parse
            },
        )
    }

    /// Reads an input of the tool. Syntax that only the tool knows is read through the tool.
    pub fn read_input(
        &self,
        context: &Arc<Context>,
        source: &Arc<Source>,
    ) -> Result<Result<Module, Fault>, RunError> {
        let problem = match read(context, source, &self.parse) {
            Ok(module) => return Ok(Ok(module)),
            Err(problem) => problem,
        };
        let Some(printed) = self.tool.print_unchanged(source.text())? else {
            return Ok(Err(unreadable("input", &problem)));
        };
        Ok(printed.and_then(|generic| {
            let generic = Source::new(format!("{} (in generic form)", source.name()), generic);
            self.read_output(context, &generic)
                .map_err(|problem| unreadable("input", &problem))
        }))
    }
}

/// The parts of a file between markers, each with its line numbers.
pub fn chunks(source: &Source, marker: &str) -> Vec<Arc<Source>> {
    let spans = foldcheck_ir::split_input_at(source, marker).into_iter();
    spans
        .map(|span| source.excerpt(span, source.slice(span)))
        .collect()
}

/// Parses and verifies.
pub fn read(
    context: &Arc<Context>,
    source: &Arc<Source>,
    options: &ParseOptions,
) -> Result<Module, Diagnostic> {
    let module = foldcheck_ir::parse(context, source, options)?;
    foldcheck_ir::verify(&module)?;
    Ok(module)
}

/// Checks pairs of functions, and traces each counterexample.
pub fn check_modules(
    semantics: &Semantics,
    before: &Module,
    after: &Module,
    pairs: &[Pair],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Checked>, InternalError> {
    progress.expect(pairs.len());
    let (source, target) = (
        Program::new(before, semantics),
        Program::new(after, semantics),
    );
    let reports =
        foldcheck_check::check_pairs(&source, &target, pairs, options, &|| progress.advance());
    let trace = |(report, pair): (Result<Report, InternalError>, &Pair)| {
        Ok(Checked::new(report?, pair, before, after))
    };
    reports.into_iter().zip(pairs).map(trace).collect()
}

fn unreadable(what: &str, problem: &Diagnostic) -> Fault {
    let reason = format!(
        "foldcheck cannot read the tool's {what}: {}",
        problem.message()
    );
    Fault {
        log: problem.render(false),
        ..Fault::new(FaultKind::Unreadable, reason)
    }
}

pub fn verdict_of(fault: &Fault) -> Verdict {
    let reason = fault.reason.clone();
    match fault.kind {
        FaultKind::Crashed => Verdict::Crashed { reason },
        FaultKind::Hung => Verdict::Hung { reason },
        FaultKind::Invalid => Verdict::Invalid { reason },
        FaultKind::Rejected => Verdict::unsupported(format!("the tool rejects it: {reason}")),
        FaultKind::Declined | FaultKind::Error => {
            Verdict::unsupported(format!("the pass declined it: {reason}"))
        }
        FaultKind::Unreadable => Verdict::unsupported(reason),
    }
}

/// Keeps the worst verdict of each private function, and restores the order of the file.
fn in_source_order(source: &Source, mut checked: Vec<Checked>) -> Vec<Checked> {
    let outline = Outline::new(source.text());
    let names = outline.items().iter().flat_map(|item| &item.functions);
    let mut places: FxHashMap<&String, (usize, usize)> = FxHashMap::default();
    for (position, name) in names.enumerate() {
        places.entry(name).or_insert((position, 0)).1 += 1;
    }
    let place = |one: &Checked| {
        places
            .get(&one.report.function)
            .copied()
            .unwrap_or((usize::MAX, 1))
    };
    checked.sort_by_cached_key(|one| {
        let report = &one.report;
        (
            place(one),
            report.function.clone(),
            std::cmp::Reverse(report.verdict.severity()),
        )
    });
    // Functions of unnamed modules may share a name.
    checked
        .dedup_by(|next, kept| next.report.function == kept.report.function && place(kept).1 == 1);
    checked
}
