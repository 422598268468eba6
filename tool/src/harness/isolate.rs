//! Finds which functions a tool fails on, and compiles the rest.

use std::sync::Arc;

use foldcheck_ir::{Context, Module, Source};
use rayon::prelude::*;

use super::{Error, Harness, Part, Sides, WHOLE_FILE, unreadable};
use crate::outline::Outline;
use crate::{EMPTY_MODULE, Fault, FaultKind, RunError, TimeLimit, bisect, output};

/// A parser reports one error a run. Past this many functions the rest is halved as well, so that
/// many errors do not take quadratic time.
const MAX_UNSPLIT_REST: usize = 64;

/// How many unreadable functions are looked for in one output. Each costs reading it again.
const MAX_OUTPUT_ERRORS: usize = 48;

type Attempt = Result<Box<Sides>, Fault>;

/// `printed` is the module that `source` was printed from, if it is at hand.
pub fn compile(
    harness: &Harness<'_>,
    source: &Arc<Source>,
    printed: Option<&Module>,
) -> Result<Vec<Part>, Error> {
    let context = printed.map_or_else(
        || harness.semantics.context(),
        |module| module.context().clone(),
    );
    let fault = match attempt(harness, &context, source, printed, harness.time_limit)? {
        Ok(sides) => {
            let checked_elsewhere = Default::default();
            return Ok(vec![Part::Compiled {
                sides,
                checked_elsewhere,
            }]);
        }
        Err(fault) => fault,
    };
    let search = Search {
        harness,
        context,
        source,
        outline: Outline::new(source.text()),
    };
    search.start(fault)
}

/// Runs the tool once, and reads both sides.
pub fn attempt(
    harness: &Harness<'_>,
    context: &Arc<Context>,
    source: &Arc<Source>,
    printed: Option<&Module>,
    time_limit: TimeLimit,
) -> Result<Attempt, RunError> {
    let output = match harness.tool.run(source.text(), time_limit)? {
        Ok(output) => Source::new("the tool's output", output),
        Err(fault) => return Ok(Err(fault)),
    };
    match output::check(source.text(), output.text()) {
        // With this flag, a tool succeeds by failing as the input says it should.
        Err(RunError::NoOutput)
            if harness.tool.flag("verify-diagnostics").is_some()
                && source.text().contains("expected-error") =>
        {
            return Ok(Err(Fault::new(
                FaultKind::Declined,
                "it gave the error that the input expects",
            )));
        }
        checked => checked?,
    }
    let (before, after) = rayon::join(
        || match printed {
            Some(module) => Ok(Ok(module.clone())),
            None => harness.read_input(context, source),
        },
        || harness.read_output(context, &output),
    );
    Ok(match (before?, after) {
        (Ok(before), Ok(after)) => Ok(Box::new(Sides { before, after })),
        (Err(fault), _) => Err(fault),
        (Ok(_), Err(problem)) => {
            if let Some(position) = problem.position() {
                output::check_error_is_in_op(output.text(), position.line)?;
            }
            Err(Fault {
                output: Some(output.text().to_owned()),
                ..unreadable("output", &problem)
            })
        }
    })
}

struct Search<'a> {
    harness: &'a Harness<'a>,
    context: Arc<Context>,
    source: &'a Source,
    outline: Outline<'a>,
}

impl Search<'_> {
    /// `fault` is what the whole file gave.
    fn start(&self, fault: Fault) -> Result<Vec<Part>, Error> {
        let roots = self.outline.roots();
        let tool = &self.harness.tool;
        if fault.kind == FaultKind::Declined {
            return self.attribute(&roots, fault);
        }
        if self.harness.stops_at_fatal && fault.kind.is_fatal() {
            return self.narrow(&roots, fault, self.harness.time_limit);
        }
        let is_error = fault.kind == FaultKind::Error;
        if self.suspects(&roots, &fault).is_empty()
            && (is_error || roots.len() > 1)
            && let Err(general) =
                tool.run(&self.without_functions(), self.time_limit_after(&fault))?
        {
            return match general.kind {
                FaultKind::Error if general.errors.is_empty() => {
                    Err(Error::Refused(Box::new(general)))
                }
                // Halving would only show that every function fails.
                _ if general.kind != FaultKind::Hung || fault.kind == FaultKind::Hung => {
                    self.attribute(&roots, fault)
                }
                _ => self.narrow(&roots, fault, self.harness.time_limit),
            };
        }
        if is_error && !self.harness.tolerates_rejection && tool.rejects(self.source.text())? {
            return Err(self.rejection(fault));
        }
        self.narrow(&roots, fault, self.harness.time_limit)
    }

    fn without_functions(&self) -> String {
        let rest = self.outline.part(&[]);
        if output::has_code(&rest) {
            rest
        } else {
            EMPTY_MODULE.into()
        }
    }

    /// Blames the first of `roots` that crashes or hangs the tool by itself, if one does.
    fn first_fatal(&self, roots: &[usize]) -> Result<Option<Vec<Part>>, Error> {
        let text = |some| self.outline.extract(&roots[some]);
        let found = self.harness.tool.first_fatal(0..roots.len(), &text)?;
        found
            .map(|(position, fault)| self.attribute(&roots[position..=position], fault))
            .transpose()
    }

    fn rejection(&self, fault: Fault) -> Error {
        let (name, first) = (
            self.source.name(),
            self.source.position(self.source.whole()).line,
        );
        Error::rejection(name, first, fault)
    }

    fn time_limit_after(&self, fault: &Fault) -> TimeLimit {
        match fault.kind {
            FaultKind::Hung => TimeLimit::Short,
            _ => self.harness.time_limit,
        }
    }

    fn attempt(&self, roots: &[usize], time_limit: TimeLimit) -> Result<Attempt, RunError> {
        let part = self
            .source
            .excerpt(self.source.whole(), self.outline.part(roots));
        attempt(self.harness, &self.context, &part, None, time_limit)
    }

    fn compile(&self, roots: &[usize], time_limit: TimeLimit) -> Result<Vec<Part>, Error> {
        match self.attempt(roots, time_limit)? {
            Ok(sides) => {
                let checked_elsewhere = self.needed_by(roots, false).into_iter().collect();
                Ok(vec![Part::Compiled {
                    sides,
                    checked_elsewhere,
                }])
            }
            Err(fault) => self.narrow(roots, fault, time_limit),
        }
    }

    fn compile_all(&self, groups: &[&[usize]], time_limit: TimeLimit) -> Result<Vec<Part>, Error> {
        if !self.harness.stops_at_fatal {
            let compile = |group: &&[usize]| self.compile(group, time_limit);
            let parts: Result<Vec<_>, _> = groups.par_iter().map(compile).collect();
            return Ok(parts?.into_iter().flatten().collect());
        }
        let mut parts = Vec::new();
        for group in groups {
            parts.extend(self.compile(group, time_limit)?);
            if parts.iter().any(Part::is_fatal) {
                break;
            }
        }
        Ok(parts)
    }

    /// `roots` gave `fault` when run with `time_limit`.
    fn narrow(
        &self,
        roots: &[usize],
        mut fault: Fault,
        time_limit: TimeLimit,
    ) -> Result<Vec<Part>, Error> {
        if let (FaultKind::Unreadable, Some(output), 2..) = (fault.kind, &fault.output, roots.len())
        {
            fault.errors = self.errors_in_output(output);
        }
        let mut suspects = self.suspects(roots, &fault);
        // For a verdict, the tool is asked about each unreadable function alone.
        if fault.kind == FaultKind::Unreadable
            && suspects.len() == roots.len()
            && self.harness.time_limit == TimeLimit::Full
        {
            suspects.clear();
        }
        if roots.len() <= 1 || suspects.len() == roots.len() {
            return match fault.kind {
                FaultKind::Hung if time_limit != self.harness.time_limit => {
                    self.compile(roots, self.harness.time_limit)
                }
                _ => self.attribute(roots, fault),
            };
        }
        if self.harness.stops_at_fatal
            && fault.kind.is_fatal()
            && let Some(parts) = self.first_fatal(roots)?
        {
            return Ok(parts);
        }
        let mut unlocated = Vec::new();
        if fault.kind == FaultKind::Error && suspects.is_empty() {
            let alone = roots.iter().map(|&root| self.outline.extract(&[root]));
            unlocated.extend(
                self.harness
                    .tool
                    .unlocated_failures(alone)?
                    .iter()
                    .map(|&position| roots[position]),
            );
        }
        let mut rest = roots.to_vec();
        rest.retain(|root| {
            [&suspects, &unlocated]
                .iter()
                .all(|list| list.binary_search(root).is_err())
        });
        let is_halved =
            unlocated.is_empty() && (suspects.is_empty() || rest.len() > MAX_UNSPLIT_REST);
        let mut groups: Vec<&[usize]> = match is_halved {
            true => bisect::halves(&rest).collect(),
            false => Vec::from_iter(Some(&rest[..]).filter(|rest| !rest.is_empty())),
        };
        groups.extend(unlocated.chunks(1));
        // In a search, the error locations are trusted and the suspects are not run alone.
        let is_settled =
            fault.kind == FaultKind::Error && self.harness.time_limit == TimeLimit::Short;
        groups.extend((!suspects.is_empty() && !is_settled).then_some(&suspects[..]));

        let time_limit = self.time_limit_after(&fault);
        let mut parts = self.compile_all(&groups, time_limit)?;
        if is_settled && !suspects.is_empty() {
            parts.extend(self.attribute(&suspects, fault)?);
            return Ok(parts);
        }
        // Functions that are each quick enough may well be too slow together.
        if fault.kind != FaultKind::Hung
            && parts
                .iter()
                .all(|part| matches!(part, Part::Compiled { .. }))
        {
            parts.extend(self.attribute_joint(roots, fault)?);
        }
        Ok(parts)
    }

    /// What we cannot read in each function of `output`, at that function's line of the input.
    fn errors_in_output(&self, output: &str) -> Vec<(usize, String)> {
        let printed = Outline::new(output);
        let mut readable = printed.roots();
        let next_error = || {
            let rest = Source::new("the tool's output", printed.part(&readable));
            let problem = self.harness.read_output(&self.context, &rest).err()?;
            let item = printed.item_at_line(problem.position()?.line)?;
            readable.remove(readable.binary_search(&item).ok()?);
            let own = self
                .outline
                .item_with(printed.items()[item].functions.first()?)?;
            Some((self.outline.line_of(own), problem.message().to_owned()))
        };
        std::iter::from_fn(next_error)
            .take(MAX_OUTPUT_ERRORS)
            .collect()
    }

    /// The roots at which errors were reported, in order.
    fn suspects(&self, roots: &[usize], fault: &Fault) -> Vec<usize> {
        let errors = fault
            .errors
            .iter()
            .filter(|_| matches!(fault.kind, FaultKind::Error | FaultKind::Unreadable));
        let items = errors.filter_map(|(line, _)| self.outline.item_at_line(*line));
        let mut suspects: Vec<usize> = items
            .filter(|item| roots.binary_search(item).is_ok())
            .collect();
        suspects.sort_unstable();
        suspects.dedup();
        suspects
    }

    /// Blames each of `roots` for `fault`.
    fn attribute(&self, roots: &[usize], fault: Fault) -> Result<Vec<Part>, Error> {
        let fault = self.explain(roots, fault)?;
        if roots.is_empty() {
            let (functions, callees) = (vec![WHOLE_FILE.into()], Vec::new());
            return Ok(vec![Part::Failed {
                functions,
                callees,
                fault,
            }]);
        }
        let part = |&root: &usize| {
            let mut errors = fault.errors.iter();
            let own = errors.find(|(line, _)| self.outline.item_at_line(*line) == Some(root));
            let own = own.filter(|_| fault.kind != FaultKind::Crashed);
            Part::Failed {
                functions: self.outline.items()[root].functions.clone(),
                callees: self.needed_by(&[root], true),
                fault: Fault {
                    errors: own.into_iter().cloned().collect(),
                    output: fault.output.clone().filter(|_| roots.len() == 1),
                    log: fault.log.clone(),
                    ..Fault::new(
                        fault.kind,
                        own.map_or(&fault.reason, |(_, message)| message),
                    )
                },
            }
        };
        Ok(roots.iter().map(part).collect())
    }

    /// The functions fail together, but not in parts. Blames the first that makes them fail.
    fn attribute_joint(&self, roots: &[usize], mut fault: Fault) -> Result<Vec<Part>, Error> {
        let last = bisect::first(0..roots.len() - 1, |last| {
            let attempt = self.attempt(&roots[..=last], self.harness.time_limit)?;
            Ok::<_, RunError>(attempt.map_err(|smaller| fault = smaller).is_err())
        })?;
        let mut fault = self.explain(&roots[..=last], fault)?;
        fault
            .reason
            .push_str(" (only together with the functions before it)");
        let functions = self.outline.items()[roots[last]].functions.clone();
        Ok(vec![Part::Failed {
            functions,
            callees: Vec::new(),
            fault,
        }])
    }

    /// Settles what kind of fault `roots` gave.
    fn explain(&self, roots: &[usize], fault: Fault) -> Result<Fault, Error> {
        let mut fault = self
            .harness
            .tool
            .diagnose(&self.outline.part(roots), fault)?;
        if fault.kind == FaultKind::Rejected && !self.harness.tolerates_rejection {
            return Err(self.rejection(fault));
        }
        if let (FaultKind::Unreadable, Some(output)) = (fault.kind, &fault.output)
            && !self.harness.tool.verifies(output)?
        {
            fault.kind = FaultKind::Invalid;
            let (_, problem) = fault.reason.split_once(": ").unwrap_or_default();
            fault.reason = problem.to_owned();
        }
        Ok(fault)
    }

    /// The other functions, private or public, in the part for `roots`.
    fn needed_by(&self, roots: &[usize], is_private: bool) -> Vec<String> {
        let items = self
            .outline
            .items()
            .iter()
            .enumerate()
            .zip(self.outline.closure(roots));
        let chosen = items.filter(|&((index, item), is_present)| {
            is_present && item.is_private == is_private && roots.binary_search(&index).is_err()
        });
        chosen
            .flat_map(|((_, item), _)| item.functions.clone())
            .collect()
    }
}
