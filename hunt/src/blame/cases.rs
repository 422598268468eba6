//! Asks the same question about many failing programs in one run of the tool.
//!
//! The programs are the chunks of a split file, for each of which MLIR starts its debug counter and
//! its action log anew. A tool that cannot split files is run on each program alone.

use std::ops::Range;

use foldcheck_check::{Binding, Verdict, check_pair, pair_by_name};
use foldcheck_ir::Source;
use foldcheck_semantics::Program;
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::{RunError, TimeLimit, Tool};
use rayon::prelude::*;

use super::actions::Actions;
use super::large::is_too_large;
use crate::reduce::{self, Reduced, Symptom};

const LOG_ACTIONS: &str = "--log-actions-to=-";

/// A function that fails, in a text that holds little else.
pub struct Case {
    pub text: String,
    pub function: String,
    pub symptom: Symptom,
    /// The input that shows the failure of the whole spares each prefix a search that may not succeed.
    pub witness: Option<Vec<Binding>>,
}

impl From<&Reduced> for Case {
    fn from(reduced: &Reduced) -> Self {
        Self {
            text: reduced.failing.specimen.text(),
            function: reduced.failing.specimen.name().to_owned(),
            symptom: reduced.failing.symptom.clone(),
            witness: reduced.witness.clone(),
        }
    }
}

impl Case {
    pub fn harness<'a>(&self, harness: &Harness<'a>, tool: &Tool) -> Harness<'a> {
        let mut harness = harness.for_searching().with_tool(tool.clone());
        harness.options.try_first.clone_from(&self.witness);
        harness
    }

    fn is_failure(&self, verdict: &Verdict) -> Option<bool> {
        let has_no_meaning = matches!(
            verdict,
            Verdict::Unsupported { .. } | Verdict::Invalid { .. }
        );
        let is_opaque = self.symptom.is_refuted() && has_no_meaning;
        (!is_opaque).then(|| self.symptom.clone().of_any_kind().is_shown_by(verdict))
    }

    fn fails_alone(&self, harness: &Harness<'_>) -> Result<Option<bool>, Error> {
        let checked = match harness.check_text(&*self.text) {
            Ok(checked) => checked,
            Err(Error::Refused(_) | Error::SetUp(RunError::NoOutput | RunError::StrayText(_))) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let own = checked
            .iter()
            .filter(|one| one.report.function == self.function);
        let answers = Vec::from_iter(own.map(|one| self.is_failure(&one.report.verdict)));
        let fails = answers.contains(&Some(true));
        Ok((fails || !answers.contains(&None)).then_some(fails))
    }

    /// `output` is what the tool printed for it among others. If that is unclear, it is run alone.
    fn fails_with(
        &self,
        harness: &Harness<'_>,
        output: Option<&str>,
    ) -> Result<Option<bool>, Error> {
        let Some(output) = output else {
            return self.fails_alone(harness);
        };
        // The tool gave an error on it, which hides whether it had gone wrong by then.
        if output.trim().is_empty() && self.symptom.is_refuted() {
            return Ok(None);
        }
        let context = harness.semantics.context();
        let after = harness.read_output(&context, &Source::new("the tool's output", output));
        let before = harness.read_input(&context, &Source::new("before.mlir", &*self.text))?;
        let (Ok(before), Ok(after)) = (before, after) else {
            return self.fails_alone(harness);
        };
        let mut pairs = pair_by_name(&before, &after).into_iter();
        match pairs.find(|pair| pair.name == self.function && pair.after.is_some()) {
            None => self.fails_alone(harness),
            Some(_) if !self.symptom.is_refuted() => Ok(Some(false)),
            Some(pair) => {
                let [before, after] =
                    [&before, &after].map(|side| Program::new(side, harness.semantics));
                Ok(self.is_failure(&check_pair(&before, &after, &pair, &harness.options)?.verdict))
            }
        }
    }

    /// Empty if the tool has no action log.
    fn actions_alone(&self, tool: &Tool) -> Result<Actions, Error> {
        let time_limit = match self.symptom {
            Symptom::Hung => return Ok(Actions::default()),
            _ if is_too_large(&self.text) => return Ok(Actions::default()),
            // A crash that overwrites memory may turn into a hang.
            Symptom::Crashed(_) => TimeLimit::Short,
            _ => TimeLimit::Full,
        };
        let logged = tool.run(&self.text, time_limit)?;
        Ok(Actions::parse(
            &logged.unwrap_or_else(|fault| fault.printed.into()),
        ))
    }
}

/// What one run prints for each of the cases that `joins`. There is nothing for the others, nor for
/// any if the run goes wrong.
fn outputs(
    tool: &Tool,
    cases: &[&Case],
    joins: impl Fn(&Case) -> bool,
) -> Result<Vec<Option<String>>, Error> {
    let joined = cases.iter().filter(|case| joins(case));
    let texts = Vec::from_iter(joined.map(|case| case.text.as_str()));
    // A hang would hold up the others for the whole time limit.
    let may_hang = cases
        .iter()
        .any(|case| joins(case) && case.symptom == Symptom::Hung);
    let printed = (texts.len() > 1 && !may_hang).then(|| reduce::outputs(tool, &texts));
    let mut chunks = printed.transpose()?.flatten().into_iter().flatten();
    let own = |case: &&Case| joins(case).then(|| chunks.next())?;
    Ok(cases.iter().map(own).collect())
}

/// Whether each case fails under `tool`. `None` if the tool does not take this command line, or we
/// cannot tell what its output does.
pub fn fail_under(
    harness: &Harness<'_>,
    tool: &Tool,
    cases: &[&Case],
) -> Result<Vec<Option<bool>>, Error> {
    // One that may take the run down is kept from those that cannot.
    let [safe, fatal] = [false, true]
        .map(|is_fatal| outputs(tool, cases, |case| case.symptom.is_fatal() == is_fatal));
    let outputs = safe?
        .into_par_iter()
        .zip(fatal?)
        .map(|(safe, fatal)| safe.or(fatal));
    let judge = |(case, output): (&&Case, Option<String>)| {
        case.fails_with(&case.harness(harness, tool), output.as_deref())
    };
    cases.par_iter().zip(outputs).map(judge).collect()
}

/// What `tool` logs for each case.
pub fn actions(tool: &Tool, cases: &[&Case]) -> Result<Vec<Actions>, Error> {
    let tool = tool.with_more(&[LOG_ACTIONS]);
    let logs = outputs(&tool, cases, |case| {
        case.symptom.is_refuted() && !is_too_large(&case.text)
    })?;
    let read = |(case, log): (&&Case, Option<String>)| match log {
        Some(log) => Ok(Actions::parse(&log)),
        None => case.actions_alone(&tool),
    };
    cases.par_iter().zip(logs).map(read).collect()
}

/// Bisects many cases at once. Each has its own rising `points`, and fails at the last of them; a
/// number between two points does for it what the lower one does. `fail_at` is asked about one
/// number and some cases. Gives the position of the first point at which each fails.
pub fn bisect_all(
    points: &[Vec<usize>],
    mut fail_at: impl FnMut(usize, &[usize]) -> Result<Vec<bool>, Error>,
) -> Result<Vec<usize>, Error> {
    let whole = |points: &Vec<usize>| 0..points.len().saturating_sub(1);
    let mut ranges: Vec<Range<usize>> = points.iter().map(whole).collect();
    loop {
        let open = ranges
            .iter()
            .zip(points)
            .filter(|(range, _)| !range.is_empty());
        let mut middles =
            Vec::from_iter(open.map(|(range, points)| points[range.start.midpoint(range.end)]));
        middles.sort_unstable();
        let Some(&number) = middles.get(middles.len() / 2) else {
            return Ok(ranges.into_iter().map(|range| range.end).collect());
        };
        let position = |case: usize| {
            let below = points[case].partition_point(|&point| point <= number);
            Some((
                case,
                below
                    .checked_sub(1)
                    .filter(|position| ranges[case].contains(position))?,
            ))
        };
        let (asked, positions): (Vec<_>, Vec<_>) = (0..points.len()).filter_map(position).unzip();
        for ((&case, position), fails) in asked.iter().zip(positions).zip(fail_at(number, &asked)?)
        {
            match fails {
                true => ranges[case].end = position,
                false => ranges[case].start = position + 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_bisections_share_their_runs() {
        let points = Vec::from_iter((0..40).map(|case| vec![0, 1 + case % 3, 5, 6 + case % 2, 9]));
        let first = |case: usize| case % 5;
        let mut runs = 0;
        let found = bisect_all(&points, |number, asked| {
            runs += 1;
            Ok(Vec::from_iter(
                asked
                    .iter()
                    .map(|&case| number >= points[case][first(case)]),
            ))
        });
        assert_eq!(found.unwrap(), Vec::from_iter((0..40).map(first)));
        assert!(runs <= 8, "{runs}");
    }
}
