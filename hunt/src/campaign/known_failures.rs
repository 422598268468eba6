//! The failures that a campaign has reduced, and the programs that it bans so as not to repeat them.
//!
//! A narrow ban lets a crash recur, and a wide one may hide other causes. So each failure has a
//! penalty, which grows whenever it recurs and decays as programs run. It sets the width of the ban.

use super::feedback::Feedback;
use crate::reduce::{Failing, Symptom};
use crate::shape::{Shape, Similarity};

/// The most failures remembered, so that memory stays flat.
const MAX_KNOWN_FAILURES: usize = 2048;

/// What it costs when a known crash gets past its ban: the time of this many programs.
const CRASH_COST: u64 = 2000;
const HANG_COST: u64 = 4 * CRASH_COST;
const INVALID_COST: u64 = CRASH_COST / 2;

/// What it costs to reduce a failure that then gives no finding.
const REDUCTION_COST: u64 = 4 * CRASH_COST;

/// All known failures together may cost one part in this many of a campaign.
const RECURRENCE_SHARE: u64 = 12;

/// A failure with at least this penalty is avoided this widely. At first a program with more constants
/// still runs, as it takes another path through the folds.
const WIDENING: [(u64, Similarity); 5] = [
    (0, Similarity::Constants),
    (CRASH_COST, Similarity::Wiring),
    (2 * CRASH_COST, Similarity::Ops),
    (3 * CRASH_COST, Similarity::LastOpAndInputs),
    (16 * CRASH_COST, Similarity::LastOp),
];

struct KnownFailure {
    shape: Shape,
    symptom: Symptom,
    /// Whether programs have been run since it was seen, so that a ban could have held them back.
    is_banned: bool,
    /// What it has cost beyond its share.
    penalty: u64,
}

#[derive(Default)]
pub struct KnownFailures(Vec<KnownFailure>);

impl KnownFailures {
    /// The shape of an earlier failure that `failing` contains. That one is charged for it.
    pub fn recognise(&mut self, failing: &Failing) -> Option<&Shape> {
        let module = &failing.specimen.module;
        // A crash also has its stack to go by, and its operands often come from other folds.
        let (similarity, cost) = match failing.symptom {
            Symptom::Refuted(_) => (Similarity::Wiring, 0),
            Symptom::Hung => (Similarity::Ops, HANG_COST),
            Symptom::Crashed(_) => (Similarity::LastOp, CRASH_COST),
            Symptom::Invalid(_) => (Similarity::LastOp, INVALID_COST),
        };
        let failure = self.0.iter_mut().find(|seen| {
            seen.symptom == failing.symptom && seen.shape.is_in(module, module.root(), similarity)
        })?;
        failure.penalty += if failure.is_banned { cost } else { 0 };
        Some(&failure.shape)
    }

    /// Remembers a reduced failure. Returns its number, or `None` if its shape settles its cause.
    pub fn add(&mut self, reduced: &Failing) -> Option<usize> {
        let shape = Shape::of(&reduced.specimen);
        let is_same = |seen: &KnownFailure| seen.shape == shape && seen.symptom == reduced.symptom;
        if let Some(number) = self.0.iter().position(is_same) {
            self.charge_for_reduction(number);
            return (reduced.symptom.is_refuted() && shape.is_broad()).then_some(number);
        }
        let number = self.0.len();
        if number < MAX_KNOWN_FAILURES {
            self.0.push(KnownFailure {
                shape,
                symptom: reduced.symptom.clone(),
                is_banned: false,
                penalty: 0,
            });
        }
        Some(number)
    }

    /// Penalises a reduction that gave nothing new. Memory corruption causes many of those, since
    /// it is flaky and shows in many ways.
    pub fn charge_for_reduction(&mut self, number: usize) {
        let failure = self.0.get_mut(number);
        if let Some(failure) = failure.filter(|seen| !seen.symptom.is_refuted()) {
            failure.penalty += REDUCTION_COST;
        }
    }

    /// Lessens the penalties, now that this many more programs have been made.
    pub fn decay(&mut self, programs: u64) {
        let penalised = self.0.iter().filter(|seen| seen.penalty > 0).count() as u64;
        let relief = programs / RECURRENCE_SHARE / penalised.max(1);
        for failure in &mut self.0 {
            failure.penalty = failure.penalty.saturating_sub(relief);
        }
    }

    /// Bans every failure that takes a run down with it. Of two bans on a shape, the wider holds.
    pub fn apply_bans(&mut self, feedback: &mut Feedback) {
        for (penalty, similarity) in WIDENING {
            let banned = self.0.iter_mut().filter(|seen| !seen.symptom.is_refuted());
            for failure in banned.filter(|seen| seen.penalty >= penalty) {
                feedback.avoid(&failure.shape, similarity);
                failure.is_banned = true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use foldcheck_ir::parse_and_verify;

    use super::*;
    use foldcheck_generate::specimen::{Specimen, defined_functions};

    const CRASH: &str = "func.func @crash(%x: i8) -> i8 {
        %k = arith.constant 0 : i8
        %r = arith.remui %x, %k : i8
        return %r : i8 }";
    const OTHER_USE: &str = "func.func @other(%x: i8) -> i8 {
        %r = arith.remui %x, %x : i8
        return %r : i8 }";

    #[test]
    fn a_ban_widens_while_a_crash_recurs_and_then_narrows() {
        let context = foldcheck_dialects::standard().context();
        let module = parse_and_verify(&context, "both", &[CRASH, OTHER_USE].concat()).unwrap();
        let failing = Failing {
            specimen: Specimen::named(&module, "crash").unwrap(),
            symptom: Symptom::Crashed("died".into()),
        };
        let (mut known_failures, mut feedback) = (KnownFailures::default(), Feedback::default());
        let mut let_through = |known_failures: &mut KnownFailures| {
            known_failures.apply_bans(&mut feedback);
            let functions = defined_functions(&module);
            functions
                .filter(|&op| !feedback.avoids(&module, op))
                .count()
        };
        assert_eq!(known_failures.add(&failing), Some(0));
        assert_eq!(let_through(&mut known_failures), 1);
        for _ in 0..20 {
            assert!(known_failures.recognise(&failing).is_some());
        }
        assert_eq!(let_through(&mut known_failures), 0);
        known_failures.decay(20 * CRASH_COST * RECURRENCE_SHARE);
        assert_eq!(let_through(&mut known_failures), 1);
    }
}
