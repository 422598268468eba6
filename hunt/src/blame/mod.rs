//! Names the pass, and the pattern or fold in it, that makes a program fail.
//!
//! This works on a stock release build. The pass is the first after which the failure shows. The
//! pattern is found by letting only the first N attempts at a pattern run, with MLIR's debug
//! counter, and reading the name of attempt N from its action log.

mod actions;
mod large;
mod schedule;

use std::fmt;
use std::time::Instant;

use foldcheck_check::{Report, Verdict};
use foldcheck_generate::reduce::plainest_op;
use foldcheck_generate::specimen::{Specimen, is_significant};
use foldcheck_ir::Trait;
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::outline::Outline;
use foldcheck_tool::pipeline::{self, NO_PASS, Stage};
use foldcheck_tool::{EMPTY_MODULE, RunError, TimeLimit, Tool, bisect};
use serde::{Deserialize, Serialize};

use crate::reduce::{Failing, Symptom, reduce};
use actions::Actions;
pub use schedule::{Blamed, MAX_BLAMED_FUNCTIONS, check_and_blame, in_order};

/// A pass, and the rule in it that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Culprit {
    pub pass: String,
    pub rule: Rule,
}

/// What went wrong inside a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Pattern(String),
    /// A pattern without a name, on this op.
    PatternOn(String),
    /// The fold of this op.
    Fold(String),
    /// The pass says nothing of its steps. These are the ops that the failure needs.
    Ops(Vec<String>),
}

impl Culprit {
    pub fn is_pattern(&self) -> bool {
        matches!(self.rule, Rule::Pattern(_) | Rule::PatternOn(_))
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Rule::Pattern(name) => write!(f, "pattern {name} in ")?,
            Rule::PatternOn(op) => write!(f, "pattern on {op} in ")?,
            Rule::Fold(op) => write!(f, "fold of {op} in ")?,
            Rule::Ops(ops) if ops.is_empty() => {}
            Rule::Ops(ops) => write!(f, "{} in ", ops.join(" with "))?,
        }
        f.write_str(&self.pass)
    }
}

/// What bisecting the passes, and then the attempts at patterns, shows about a failure.
pub struct Bisection {
    pass: String,
    pattern: Option<Rule>,
    pass_folds: bool,
    /// Whether the command up to the guilty flag runs more than one pass.
    runs_several_passes: bool,
    /// Whether the pattern serves so many ops that its name alone would lump their faults together.
    is_for_any_op: bool,
}

impl Bisection {
    /// Bisects the failure of `function` in `text`, which should hold little else.
    pub fn run(
        harness: &Harness<'_>,
        text: &str,
        function: &str,
        symptom: &Symptom,
    ) -> Result<Self, Error> {
        let case = Case {
            harness: harness.for_searching(),
            text,
            function,
            symptom,
        };
        let mut stages = pipeline::stages(&harness.tool);
        // A stage that could not be tried may be the guilty one as well as any after it.
        let mut untried = Vec::new();
        let guilty = bisect::first(0..stages.len() - 1, |stage| {
            let fails = case.fails_under(&stages[stage].tool)?;
            untried.extend(fails.is_none().then_some(stage));
            Ok::<_, Error>(fails == Some(true))
        })?;
        let Stage { mut pass, tool } = stages.remove(guilty);
        if pass == NO_PASS && harness.tool.print_unchanged(EMPTY_MODULE)?.is_none() {
            pass = pipeline::program_name(&tool).to_owned();
        }
        for earlier in (1..guilty)
            .rev()
            .take_while(|stage| untried.contains(stage))
        {
            pass = format!("{} or {pass}", stages[earlier].pass);
        }
        let actions = case.actions(&tool)?;
        let attempt = match symptom {
            Symptom::Crashed(_) => actions
                .attempts
                .len()
                .checked_sub(1)
                .filter(|_| actions.ends_in_attempt),
            Symptom::Hung => None,
            _ => {
                let earlier = guilty
                    .checked_sub(1)
                    .filter(|&previous| stages[previous].pass != NO_PASS)
                    .map(|previous| case.actions(&stages[previous].tool));
                let earlier = earlier
                    .transpose()?
                    .map_or(0, |actions| actions.attempts.len());
                // How many attempts are let run: none of this pass, or up to one that may match.
                let matches = actions.possible_matches().into_iter();
                let ends = matches
                    .filter(|&number| number >= earlier)
                    .map(|number| number + 1);
                let counts: Vec<usize> = [earlier].into_iter().chain(ends).collect();
                let needed = bisect::first(0..counts.len() - 1, |position| {
                    let counter = format!(
                        "--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={}",
                        counts[position]
                    );
                    Ok::<_, Error>(case.fails_under(&tool.with_more(&[&counter]))? == Some(true))
                })?;
                (needed > 0).then(|| counts[needed] - 1)
            }
        };
        let pattern = attempt.map(|attempt| match &actions.attempts[attempt] {
            unnamed if unnamed.pattern.is_empty() => Rule::PatternOn(unnamed.op.clone()),
            named => Rule::Pattern(named.pattern.clone()),
        });
        Ok(Self {
            is_for_any_op: matches!(&pattern, Some(Rule::Pattern(name)) if actions.is_for_any_op(name)),
            pattern,
            pass_folds: actions.last_pass_folds,
            runs_several_passes: actions.passes > 1 && !pass.contains(" or "),
            pass,
        })
    }

    /// The culprit. Without a pattern it is read from the ops that reduction has left, if any.
    pub fn culprit(self, reduced: Option<&Specimen>) -> Culprit {
        let from_ops = || {
            reduced.map_or(Rule::Ops(Vec::new()), |reduced| {
                rule_from_ops(reduced, self.pass_folds)
            })
        };
        Culprit {
            rule: match (self.pattern, reduced.filter(|_| self.is_for_any_op)) {
                (Some(Rule::Pattern(name)), Some(reduced)) => {
                    Rule::Pattern(format!("{name} on {}", op_names(reduced).join(" with ")))
                }
                (pattern, _) => pattern.unwrap_or_else(from_ops),
            },
            pass: self.pass,
        }
    }
}

fn rule_from_ops(reduced: &Specimen, pass_folds: bool) -> Rule {
    let module = &reduced.module;
    let mut ops = reduced.ops();
    ops.retain(|&op| is_significant(module, op));
    let is_straight =
        |&op: &_| module.regions(op).is_empty() && !module.has_trait(op, Trait::Terminator);
    // Had an earlier op been folded wrongly, its result would have shown that without the last.
    if let Some(&last) = ops
        .last()
        .filter(|_| pass_folds && ops.iter().all(is_straight))
    {
        return Rule::Fold(module.op_name(last).to_owned());
    }
    Rule::Ops(op_names(reduced))
}

/// The distinct ops that a reduced program needs.
fn op_names(reduced: &Specimen) -> Vec<String> {
    let module = &reduced.module;
    let mut ops = reduced.ops();
    ops.retain(|&op| is_significant(module, op));
    let mut names: Vec<String> = ops
        .iter()
        .map(|&op| module.op_name(op).to_owned())
        .collect();
    names.sort();
    names.dedup();
    if names.len() > 1 {
        let plainest = plainest_op(reduced.context());
        names.retain(|name| plainest.is_none_or(|def| def.name != name));
    }
    names
}

struct Case<'a> {
    harness: Harness<'a>,
    text: &'a str,
    function: &'a str,
    symptom: &'a Symptom,
}

impl Case<'_> {
    /// `None` if the tool does not take this command line, or we cannot tell what its output does.
    fn fails_under(&self, tool: &Tool) -> Result<Option<bool>, Error> {
        match self.harness.with_tool(tool.clone()).check_text(self.text) {
            Ok(mut checked) => {
                checked.retain(|one| one.report.function == self.function);
                let symptom = self.symptom.clone().of_any_kind();
                let fails = (checked.iter()).any(|one| symptom.is_shown_by(&one.report.verdict));
                let is_opaque = checked.iter().any(|one| {
                    one.fault.is_none() && matches!(one.report.verdict, Verdict::Unsupported { .. })
                });
                Ok((fails || !(is_opaque && symptom.is_refuted())).then_some(fails))
            }
            Err(Error::Refused(_) | Error::SetUp(RunError::NoOutput | RunError::StrayText(_))) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Empty if the tool has no action log.
    fn actions(&self, tool: &Tool) -> Result<Actions, Error> {
        if *self.symptom == Symptom::Hung || large::is_too_large(self.text) {
            return Ok(Actions::default());
        }
        // A crash that overwrites memory may turn into a hang.
        let time_limit = if self.symptom.is_fatal() {
            TimeLimit::Short
        } else {
            TimeLimit::Full
        };
        let logged = tool
            .with_more(&["--log-actions-to=-"])
            .run(self.text, time_limit)?;
        Ok(Actions::parse(
            &logged.unwrap_or_else(|fault| fault.printed.into()),
        ))
    }
}

/// The culprit of one failing function of `source`. The function is reduced only if no pattern is
/// to blame, and only until `deadline`.
pub fn culprit_in(
    harness: &Harness<'_>,
    source: &Outline<'_>,
    report: &Report,
    deadline: Instant,
) -> Result<Option<Culprit>, Error> {
    let name = report.through.as_ref().unwrap_or(&report.function);
    let (Some(symptom), Some(item)) = (Symptom::of(&report.verdict), source.item_with(name)) else {
        return Ok(None);
    };
    let text = source.part(&[item]);
    let halved = large::halved(harness, &text, name, &symptom)?;
    let (text, report) = halved.unwrap_or_else(|| (text, report.clone()));
    // The input that shows the failure of the whole spares each prefix a search that may not succeed.
    let mut with_input = harness.clone();
    with_input.options.try_first =
        (report.verdict.counterexample()).map(|found| found.arguments.clone());
    let mut bisection = Bisection::run(&with_input, &text, name, &symptom)?;
    if symptom.is_refuted()
        && bisection.runs_several_passes
        && let Some(inner) = with_input.first_failure_within(&bisection.pass, &text, name)?
    {
        bisection.pass = format!("{inner} of {}", bisection.pass);
    }
    let is_named = bisection.pattern.is_some() && !bisection.is_for_any_op;
    if is_named || symptom == Symptom::Hung || large::is_too_large(&text) {
        return Ok(Some(bisection.culprit(None)));
    }
    let failing = Failing::read(&harness.for_searching(), &text, name, symptom.of_any_kind())?;
    let reduced = reduce(harness, failing.into_iter().collect(), Some(deadline))?;
    let finished = reduced.first().filter(|_| Instant::now() < deadline);
    Ok(Some(
        bisection.culprit(finished.map(|reduced| &reduced.specimen)),
    ))
}
