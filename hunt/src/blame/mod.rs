//! Names the pass, and the pattern or fold in it, that makes a program fail.
//!
//! This works on a stock release build. The pass is the first after which the failure shows. The
//! pattern is found by letting only the first N attempts at a pattern run, with MLIR's debug
//! counter, and reading the name of attempt N from its action log.

mod actions;
mod cases;
mod culprit;
mod large;
mod needs;
mod schedule;

use std::time::Instant;

use foldcheck_check::Report;
use foldcheck_generate::specimen::is_significant;
use foldcheck_ir::Trait;
use foldcheck_semantics::{IndexUse, Program};
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::outline::Outline;
use foldcheck_tool::pipeline::{self, NO_PASS, Stage};
use foldcheck_tool::{EMPTY_MODULE, Tool};

use crate::reduce::{Failing, Reduced, Symptom, reduce};
pub use cases::Case;
use cases::{bisect_all, fail_under};
use culprit::CANONICALIZE;
pub use culprit::{Culprit, Rule};
pub(crate) use needs::roles;
pub use schedule::{Blamed, MAX_BLAMED_FUNCTIONS, check_and_blame, in_order};

/// What bisecting the passes, and then the attempts at patterns, shows about a failure.
pub struct Bisection {
    pass: String,
    /// The command that runs the passes before the guilty one, if there are any.
    pub earlier_passes: Option<Tool>,
    /// Whether the failure shows with no pass flag, so that no other pass can be tried.
    needs_no_flag: bool,
    pattern: Option<Rule>,
    pass_folds: bool,
    /// Whether the command up to the guilty flag runs more than one pass.
    runs_several_passes: bool,
    /// Whether the pattern serves so many ops that its name alone would lump their faults together.
    is_for_any_op: bool,
}

/// `tool`, which gives up on patterns after this many attempts.
fn with_attempts(tool: &Tool, count: usize) -> Tool {
    tool.with_more(&[&format!(
        "--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}"
    )])
}

fn pick<'a, T>(all: &'a [T], positions: &[usize]) -> Vec<&'a T> {
    positions.iter().map(|&position| &all[position]).collect()
}

impl Bisection {
    /// Bisects each failure. They share the runs of the tool.
    pub fn run(harness: &Harness<'_>, cases: &[Case]) -> Result<Vec<Self>, Error> {
        let stages = pipeline::stages(&harness.tool);
        // A stage that could not be tried may be the guilty one as well as any after it.
        let mut untried = Vec::new();
        let points = vec![Vec::from_iter(0..stages.len()); cases.len()];
        let guilty = bisect_all(&points, |stage, asked| {
            let answers = fail_under(harness, &stages[stage].tool, &pick(cases, asked))?;
            let unclear = asked
                .iter()
                .zip(&answers)
                .filter(|(_, fails)| fails.is_none());
            untried.extend(unclear.map(|(&case, _)| (case, stage)));
            Ok(answers.iter().map(|&fails| fails == Some(true)).collect())
        })?;
        let mut done = Vec::new();
        for stage in 0..stages.len() {
            let group = Vec::from_iter((0..cases.len()).filter(|&case| guilty[case] == stage));
            if !group.is_empty() {
                let found = Self::within(harness, &stages[..=stage], &pick(cases, &group))?;
                done.extend(group.into_iter().zip(found));
            }
        }
        done.sort_by_key(|&(case, _)| case);
        for (case, bisection) in &mut done {
            let earlier = (1..guilty[*case]).rev();
            for earlier in earlier.take_while(|&stage| untried.contains(&(*case, stage))) {
                bisection.pass = format!("{} or {}", stages[earlier].pass, bisection.pass);
                bisection.runs_several_passes = false;
            }
        }
        Ok(done.into_iter().map(|(_, bisection)| bisection).collect())
    }

    /// Finds the patterns, for cases that first fail at the last of `stages`.
    fn within(
        harness: &Harness<'_>,
        stages: &[Stage],
        cases: &[&Case],
    ) -> Result<Vec<Self>, Error> {
        let (Stage { pass, tool }, earlier) = stages.split_last().expect("one stage is guilty");
        let earlier = earlier.last().filter(|stage| stage.pass != NO_PASS);
        let pass = match pass == NO_PASS && harness.tool.print_unchanged(EMPTY_MODULE)?.is_none() {
            true => pipeline::program_name(tool),
            false => pass,
        };
        let logs = cases::actions(tool, cases)?;
        let is_bisected =
            |case: usize| !cases[case].symptom.is_fatal() && !logs[case].attempts.is_empty();
        let bisected = Vec::from_iter((0..cases.len()).filter(|&case| is_bisected(case)));
        let among = |positions: &[usize]| Vec::from_iter(positions.iter().map(|&case| cases[case]));
        let earlier_logs = earlier.map(|stage| cases::actions(&stage.tool, &among(&bisected)));
        let earlier_logs = earlier_logs.transpose()?.unwrap_or_default();
        // How many attempts are let run: none of this pass, or up to one that may match.
        let mut counts = vec![Vec::new(); cases.len()];
        for (number, &case) in bisected.iter().enumerate() {
            let first = earlier_logs.get(number).map_or(0, |log| log.attempts.len());
            let matches = logs[case].possible_matches().into_iter();
            counts[case].push(first);
            counts[case].extend(
                matches
                    .filter(|&attempt| attempt >= first)
                    .map(|attempt| attempt + 1),
            );
        }
        // The highest count at which each case is known not to fail.
        let mut cleared = vec![0; cases.len()];
        let needed = bisect_all(&counts, |count, asked| {
            let answers = fail_under(harness, &with_attempts(tool, count), &among(asked))?;
            for (&case, &fails) in asked.iter().zip(&answers) {
                if fails == Some(false) {
                    cleared[case] = cleared[case].max(count);
                }
            }
            Ok(answers.iter().map(|&fails| fails == Some(true)).collect())
        })?;
        let conclude = |case: usize| {
            let log = &logs[case];
            let attempt = match cases[case].symptom {
                Symptom::Crashed(_) => log.attempts.last().filter(|_| log.ends_in_attempt),
                // A conversion that is cut short gives an error, which clears none of its patterns.
                _ if needed[case] > 1 && cleared[case] < counts[case][needed[case] - 1] => None,
                _ => (needed[case] > 0).then(|| &log.attempts[counts[case][needed[case]] - 1]),
            };
            let pattern = attempt.map(|attempt| match attempt.pattern.is_empty() {
                true => Rule::PatternOn(attempt.op.clone()),
                false => Rule::Pattern(attempt.pattern.clone()),
            });
            Self {
                pass: pass.to_owned(),
                earlier_passes: earlier.map(|stage| stage.tool.clone()),
                needs_no_flag: stages.len() == 1,
                is_for_any_op: matches!(&pattern, Some(Rule::Pattern(name)) if log.is_for_any_op(name)),
                pattern,
                pass_folds: log.last_pass_folds,
                runs_several_passes: log.passes > 1,
            }
        };
        Ok((0..cases.len()).map(conclude).collect())
    }

    /// The culprit, as far as it can be named without a reduced program.
    pub fn culprit(&self) -> Culprit {
        Culprit {
            pass: self.pass.clone(),
            rule: self.pattern.clone().unwrap_or(Rule::Ops(Vec::new())),
            details: Vec::new(),
            is_canonicalization: false,
            assumes_64_bits: false,
        }
    }

    /// The culprit. Without a pattern it is read from the ops that reduction has left.
    fn culprit_of(&self, reduced: &Reduced, is_canonicalization: Option<bool>) -> Culprit {
        let mut culprit = self.culprit();
        let folds = is_canonicalization.unwrap_or(self.pass_folds);
        let names = needs::op_names(reduced);
        match (&self.pattern, folded_op(reduced).filter(|_| folds)) {
            _ if !reduced.is_finished => {}
            (Some(Rule::Pattern(name)), _) if self.is_for_any_op => {
                culprit.rule = Rule::Pattern(format!("{name} on {}", names.join(" with ")));
            }
            (Some(_), _) => {}
            (None, Some(op)) => culprit.rule = Rule::Fold(op),
            (None, None) => {
                culprit.details = needs::details(reduced, &names);
                culprit.rule = Rule::Ops(names);
            }
        }
        culprit.is_canonicalization =
            is_canonicalization == Some(true) && !matches!(culprit.rule, Rule::Fold(_));
        culprit
    }
}

/// The op whose fold is at fault, if any is.
fn folded_op(reduced: &Reduced) -> Option<String> {
    let (module, mut ops) = (
        &reduced.failing.specimen.module,
        reduced.failing.specimen.ops(),
    );
    ops.retain(|&op| is_significant(module, op));
    let has_branch = ops.iter().any(|&op| !module.successors(op).is_empty());
    let changed = reduced
        .change
        .as_ref()
        .map_or(&[][..], |change| &change.changed);
    if !changed.is_empty() {
        ops.retain(|&op| changed.iter().any(|name| name == module.op_name(op)));
    }
    let is_straight =
        |&op: &_| module.regions(op).is_empty() && !module.has_trait(op, Trait::Terminator);
    // Had an earlier op been folded wrongly, its result would have shown that without the last.
    let last = ops
        .last()
        .filter(|_| !has_branch && ops.iter().all(is_straight))?;
    Some(module.op_name(*last).to_owned())
}

/// The culprit of each reduced program, given its bisection.
///
/// Many passes also fold, or canonicalize. So a failure that no named pattern explains is tried
/// under `--canonicalize` too, and if it shows there, it is one cause under all of those passes.
pub fn culprits(
    harness: &Harness<'_>,
    programs: &[Reduced],
    bisections: &[Bisection],
) -> Result<Vec<Culprit>, Error> {
    let cases = Vec::from_iter(programs.iter().map(Case::from));
    let those =
        |test: &dyn Fn(usize) -> bool| Vec::from_iter((0..cases.len()).filter(|&case| test(case)));
    let mut is_canonicalization = vec![None; cases.len()];
    if let Some(reader) = harness.tool.reader() {
        let whole = reader.with_more(&[&format!("--{CANONICALIZE}")]);
        for (tool, has_pattern) in [(with_attempts(&whole, 0), false), (whole, true)] {
            let asked = those(&|case| {
                let Bisection {
                    pass,
                    pattern,
                    needs_no_flag,
                    ..
                } = &bisections[case];
                let is_open =
                    pass != CANONICALIZE && !needs_no_flag && cases[case].symptom != Symptom::Hung;
                is_open
                    && pattern.is_some() == has_pattern
                    && !matches!(pattern, Some(Rule::Pattern(_)))
            });
            for (&case, fails) in
                asked
                    .iter()
                    .zip(fail_under(harness, &tool, &pick(&cases, &asked))?)
            {
                is_canonicalization[case] = fails;
            }
        }
    }
    let name =
        |case: usize| bisections[case].culprit_of(&programs[case], is_canonicalization[case]);
    let mut culprits = Vec::from_iter((0..cases.len()).map(name));

    // The `index` dialect promises folds that are right at either width, so each of its faults counts.
    let asked = those(&|case| {
        let specimen = &programs[case].failing.specimen;
        let has_portable_op = || {
            let program = Program::new(&specimen.module, harness.semantics);
            let mut ops = specimen
                .ops()
                .into_iter()
                .filter(|&op| is_significant(&specimen.module, op));
            ops.any(|op| program.index_use(op) == IndexUse::Portable)
        };
        harness.options.index_width == Some(32)
            && cases[case].symptom.is_refuted()
            && !has_portable_op()
    });
    let mut wide = harness.clone();
    wide.options.index_width = Some(64);
    for (&case, fails) in asked
        .iter()
        .zip(fail_under(&wide, &wide.tool, &pick(&cases, &asked))?)
    {
        culprits[case].assumes_64_bits = fails == Some(false);
    }
    Ok(culprits)
}

/// The culprit of a reduced program.
pub fn culprit_of(harness: &Harness<'_>, reduced: &Reduced) -> Result<Culprit, Error> {
    let bisections = Bisection::run(harness, &[reduced.into()])?;
    Ok(culprits(harness, std::slice::from_ref(reduced), &bisections)?.remove(0))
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
    let case = Case {
        text,
        function: name.clone(),
        symptom,
        witness: (report.verdict.counterexample()).map(|found| found.arguments.clone()),
    };
    let mut bisection = Bisection::run(harness, std::slice::from_ref(&case))?.remove(0);
    let mut with_input = harness.clone();
    with_input.options.try_first = case.witness;
    if case.symptom.is_refuted()
        && bisection.runs_several_passes
        && let Some(inner) = with_input.first_failure_within(&bisection.pass, &case.text, name)?
    {
        bisection.pass = format!("{inner} of {}", bisection.pass);
    }
    let is_named = bisection.pattern.is_some() && !bisection.is_for_any_op;
    if is_named || case.symptom == Symptom::Hung || large::is_too_large(&case.text) {
        return Ok(Some(bisection.culprit()));
    }
    let failing = Failing::read(
        &harness.for_searching(),
        &case.text,
        name,
        case.symptom.of_any_kind(),
    )?;
    let reduced = reduce(harness, failing.into_iter().collect(), Some(deadline))?;
    let plain = bisection.culprit();
    Ok(culprits(harness, &reduced, &[bisection])?
        .pop()
        .or(Some(plain)))
}
