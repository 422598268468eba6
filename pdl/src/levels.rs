//! Checks the widths of a rule in parallel, smallest first, and makes one verdict of theirs.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use foldcheck_check::{InternalError, Options, Pair, Report, Verdict, check_pair};
use foldcheck_ir::{Context, Op, Type};
use foldcheck_semantics::Program;
use rayon::prelude::*;

use super::{Coverage, RuleReport, Witness};

/// Once a width is undecided the rule cannot be proved, and wider ones would only take longer.
/// Their timeout is divided by this, which leaves enough to find most counterexamples.
const SHORT_LEVEL_DIVISOR: u32 = 20;
/// The same for each case of such a width.
const SHORT_CASE_DIVISOR: u32 = 200;

/// The positions of the first level that failed, and of the first that was left undecided.
struct FirstLevels {
    failed: AtomicUsize,
    undecided: AtomicUsize,
}

/// The cases of a rule whose widest type variable has one type.
pub(super) struct Level<'a> {
    pub ty: Type,
    pub name: &'a str,
    position: usize,
    first: &'a FirstLevels,
    options: &'a Options,
    start: Instant,
    /// The worst so far.
    finding: Option<(Report, Option<Witness>)>,
    left_out: Option<String>,
    other_types: BTreeSet<Type>,
}

impl Level<'_> {
    fn has_short_timeout(&self) -> bool {
        self.first.undecided.load(Relaxed) <= self.position
    }

    /// Whether there is reason and time to try another case.
    pub fn goes_on(&mut self) -> bool {
        let is_settled = matches!(&self.finding, Some((report, _)) if matches!(report.verdict, Verdict::Unsupported { .. }));
        if is_settled || self.first.failed.load(Relaxed) <= self.position {
            return false;
        }
        let share = if self.has_short_timeout() {
            SHORT_LEVEL_DIVISOR
        } else {
            1
        };
        let is_late = self.start.elapsed() > self.options.timeout / share;
        if is_late {
            self.conclude(Verdict::unknown("time ran out before every case was tried"));
        }
        !is_late
    }

    /// Two functions, under the rule's name.
    pub fn pair(&self, [before, after]: [Op; 2]) -> Pair {
        Pair {
            name: self.name.to_owned(),
            before: Some(before),
            after: Some(after),
            is_explicit: true,
        }
    }

    /// Checks one pair of functions, without recording the verdict.
    pub fn check(
        &self,
        programs: [&Program<'_>; 2],
        functions: [Op; 2],
    ) -> Result<Report, InternalError> {
        let share = if self.has_short_timeout() {
            SHORT_CASE_DIVISOR
        } else {
            1
        };
        let options = Options {
            timeout: self.options.timeout / share,
            ..self.options.clone()
        };
        check_pair(programs[0], programs[1], &self.pair(functions), &options)
    }

    /// Notes the verdict on one case.
    pub fn record(&mut self, report: Report, witness: Option<Witness>) {
        if report.verdict.is_failure() {
            self.first.failed.fetch_min(self.position, Relaxed);
        } else if report.verdict.is_open() {
            self.first.undecided.fetch_min(self.position, Relaxed);
        }
        keep_worse(&mut self.finding, (report, witness));
    }

    /// Notes a verdict that no check gave.
    pub fn conclude(&mut self, verdict: Verdict) {
        self.record(Report::new(self.name, verdict), None);
    }

    /// Notes that a case could not be stated, so that this level is not covered.
    pub fn leave_out(&mut self, reason: String) {
        self.left_out.get_or_insert(reason);
    }

    /// Notes that a case has a type which is not an integer.
    pub fn involves(&mut self, ty: Type) {
        self.other_types.insert(ty);
    }
}

/// Of two equally bad findings the first stays. A proof keeps its note only if both have one.
fn keep_worse(
    worst: &mut Option<(Report, Option<Witness>)>,
    (mut report, witness): (Report, Option<Witness>),
) {
    let Some((old, _)) = worst else {
        return *worst = Some((report, witness));
    };
    if let (
        Verdict::Proved { method, note },
        Verdict::Proved {
            method: new_method,
            note: new_note,
        },
    ) = (&mut old.verdict, &mut report.verdict)
    {
        *method = (*method).max(*new_method);
        *note = note.take().and(new_note.take());
        old.index_width = old.index_width.or(report.index_width);
        old.rests_on_lowering |= report.rests_on_lowering;
    } else if report.verdict.severity() > old.verdict.severity() {
        *worst = Some((report, witness));
    }
}

/// Has `decide` try the cases of each level in `types`.
pub(super) fn check_levels(
    context: &Context,
    name: &str,
    types: &[Type],
    options: &Options,
    decide: &(dyn Fn(&mut Level<'_>) -> Result<(), InternalError> + Sync),
) -> Result<RuleReport, InternalError> {
    let first = FirstLevels {
        failed: usize::MAX.into(),
        undecided: usize::MAX.into(),
    };
    let run = |(position, &ty)| {
        let (finding, left_out, other_types) = Default::default();
        let mut level = Level {
            ty,
            name,
            position,
            first: &first,
            options,
            start: Instant::now(),
            finding,
            left_out,
            other_types,
        };
        if position < first.failed.load(Relaxed) {
            decide(&mut level)?;
        }
        Ok(level)
    };
    // Unlike a parallel iterator over the slice, a bridge hands out its items in order.
    let mut levels: Vec<Level<'_>> = types
        .iter()
        .enumerate()
        .par_bridge()
        .map(run)
        .collect::<Result<_, _>>()?;
    levels.retain(|level| level.position <= first.failed.load(Relaxed));
    levels.sort_by_key(|level| level.position);
    Ok(summarise(context, name, levels))
}

fn summarise(context: &Context, name: &str, levels: Vec<Level<'_>>) -> RuleReport {
    let coverage = coverage(context, &levels);
    let mut worst = None;
    for level in levels {
        let Some((mut report, witness)) = level.finding else {
            continue;
        };
        if let Verdict::Unknown { reason, .. } | Verdict::Tested { reason, .. } =
            &mut report.verdict
        {
            *reason = format!("at {}: {reason}", context.display_type(level.ty)).into();
        }
        if level.left_out.is_none() || !report.verdict.is_proved() {
            keep_worse(&mut worst, (report, witness));
        }
    }
    let (report, witness) = worst.unwrap_or_else(|| {
        let reason = coverage
            .left_out_reason
            .as_deref()
            .unwrap_or("the pattern matches no valid op at these widths");
        (Report::new(name, Verdict::unsupported(reason)), None)
    });
    RuleReport {
        report,
        witness,
        coverage,
        release: None,
    }
}

fn coverage(context: &Context, levels: &[Level<'_>]) -> Coverage {
    let is_proved = |level: &&Level<'_>| {
        level.left_out.is_none()
            && level
                .finding
                .as_ref()
                .is_some_and(|(report, _)| report.verdict.is_proved())
    };
    let proved = levels.iter().filter(is_proved);
    let left_out = levels.iter().filter(|level| level.left_out.is_some());
    let other_types: BTreeSet<Type> = proved
        .clone()
        .flat_map(|level| level.other_types.iter().copied())
        .collect();
    Coverage {
        widths: proved
            .filter_map(|level| context.int_width(level.ty))
            .collect(),
        other_types: other_types
            .iter()
            .map(|&ty| context.display_type(ty).to_string())
            .collect(),
        left_out: left_out
            .clone()
            .filter_map(|level| context.int_width(level.ty))
            .collect(),
        left_out_reason: left_out.clone().find_map(|level| level.left_out.clone()),
    }
}
