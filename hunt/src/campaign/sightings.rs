//! The failures that a campaign has reduced, and how widely it steers around each.
//!
//! A narrow ban lets a crash recur, and a wide one may hide other causes. So a ban widens as its
//! crash costs time, and narrows again as the campaign goes on.

use super::steering::Steering;
use crate::reduce::{Failing, Symptom};
use crate::shape::{Likeness, Shape};

/// The most failures remembered, so that memory stays flat.
const MAX_SIGHTINGS: usize = 2048;

/// What it costs when a known crash gets past the steering: the time of this many programs.
const CRASH_COST: u64 = 2000;
const HANG_COST: u64 = 4 * CRASH_COST;
const INVALID_COST: u64 = CRASH_COST / 2;

/// What it costs to reduce a failure that then gives no finding.
const REDUCTION_COST: u64 = 4 * CRASH_COST;

/// All known failures together may cost one part in this many of a campaign.
const RECURRENCE_SHARE: u64 = 12;

/// A failure with at least this debt is avoided this widely. At first a program with more constants
/// still runs, as it takes another path through the folds.
const WIDENING: [(u64, Likeness); 5] = [
    (0, Likeness::Constants),
    (CRASH_COST, Likeness::Wiring),
    (2 * CRASH_COST, Likeness::Ops),
    (3 * CRASH_COST, Likeness::LastOpAndInputs),
    (16 * CRASH_COST, Likeness::LastOp),
];

struct Sighting {
    shape: Shape,
    symptom: Symptom,
    /// Whether programs have been run since it was seen, so that a ban could have held them back.
    is_banned: bool,
    /// What it has cost beyond its share.
    debt: u64,
}

#[derive(Default)]
pub struct Sightings(Vec<Sighting>);

impl Sightings {
    /// The shape of an earlier failure that `failing` contains. That one is charged for it.
    pub fn recognise(&mut self, failing: &Failing) -> Option<&Shape> {
        let module = &failing.specimen.module;
        // A crash also has its stack to go by, and its operands often come from other folds.
        let (likeness, cost) = match failing.symptom {
            Symptom::Refuted(_) => (Likeness::Wiring, 0),
            Symptom::Hung => (Likeness::Ops, HANG_COST),
            Symptom::Crashed(_) => (Likeness::LastOp, CRASH_COST),
            Symptom::Invalid(_) => (Likeness::LastOp, INVALID_COST),
        };
        let sighting = self.0.iter_mut().find(|seen| {
            seen.symptom == failing.symptom && seen.shape.is_in(module, module.root(), likeness)
        })?;
        sighting.debt += if sighting.is_banned { cost } else { 0 };
        Some(&sighting.shape)
    }

    /// Remembers a reduced failure. Returns its number, or `None` if it is no news.
    pub fn add(&mut self, reduced: &Failing) -> Option<usize> {
        let shape = Shape::of(&reduced.specimen);
        let is_same = |seen: &Sighting| seen.shape == shape && seen.symptom == reduced.symptom;
        if let Some(number) = self.0.iter().position(is_same) {
            self.charge_for_reduction(number);
            return None;
        }
        let number = self.0.len();
        if number < MAX_SIGHTINGS {
            self.0.push(Sighting {
                shape,
                symptom: reduced.symptom.clone(),
                is_banned: false,
                debt: 0,
            });
        }
        Some(number)
    }

    /// A fault that overwrites memory comes and goes, and shows in many ways. Each is reduced in
    /// vain.
    pub fn charge_for_reduction(&mut self, number: usize) {
        let sighting = self.0.get_mut(number);
        if let Some(sighting) = sighting.filter(|seen| !seen.symptom.is_refuted()) {
            sighting.debt += REDUCTION_COST;
        }
    }

    /// Lessens the debts, now that this many more programs have been made.
    pub fn repay(&mut self, programs: u64) {
        let debtors = self.0.iter().filter(|seen| seen.debt > 0).count() as u64;
        let repaid = programs / RECURRENCE_SHARE / debtors.max(1);
        for sighting in &mut self.0 {
            sighting.debt = sighting.debt.saturating_sub(repaid);
        }
    }

    /// Bans every failure that takes a run down with it. Of two bans on a shape, the wider holds.
    pub fn steer(&mut self, steering: &mut Steering) {
        for (debt, likeness) in WIDENING {
            let banned = self.0.iter_mut().filter(|seen| !seen.symptom.is_refuted());
            for sighting in banned.filter(|seen| seen.debt >= debt) {
                steering.avoid(&sighting.shape, likeness);
                sighting.is_banned = true;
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
        let (mut sightings, mut steering) = (Sightings::default(), Steering::default());
        let mut let_through = |sightings: &mut Sightings| {
            let mut module = module.clone();
            sightings.steer(&mut steering);
            steering.remove_avoided(&mut module);
            defined_functions(&module).count()
        };
        assert_eq!(sightings.add(&failing), Some(0));
        assert_eq!(let_through(&mut sightings), 1);
        for _ in 0..20 {
            assert!(sightings.recognise(&failing).is_some());
        }
        assert_eq!(let_through(&mut sightings), 0);
        sightings.repay(20 * CRASH_COST * RECURRENCE_SHARE);
        assert_eq!(let_through(&mut sightings), 1);
    }
}
