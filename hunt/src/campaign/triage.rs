//! Turns failures into findings: one for each cause.
//!
//! Reducing and blaming a failure costs as much as trying a thousand programs. So a failure that
//! contains the shape of an earlier one is put down to the same cause, unexamined.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::{names, pairs_in};
use super::steering::Steering;
use super::{Campaign, Counts, Error, Observer};
use crate::blame::{Culprit, Lead};
use crate::findings::{Cause, Finding};
use crate::reduce::{Failing, Symptom, reduce};
use crate::specimen::{Likeness, Shape};

/// How many failures are reduced side by side.
const WAVE: usize = 12;

/// A shape as broad as "any loop" could hide other causes. So each round this many failures that
/// have such a shape are examined all the same.
const AUDITS_PER_ROUND: usize = 6;

/// With at most this many ops, a program is worth reporting even if its reduction was cut short.
const SMALL_PROGRAM: usize = 8;

/// The most failures without a finding that one campaign saves.
const MAX_SAVED_UNEXPLAINED: usize = 16;

/// The most shapes remembered, so that memory stays flat.
const MAX_SIGHTINGS: usize = 2048;

/// What it costs when a known crash, or hang, gets past the steering: the time of this many programs.
const CRASH_COST: u64 = 2000;
const HANG_COST: u64 = 4 * CRASH_COST;

/// What it costs to reduce a failure that then gives no finding.
const REDUCTION_COST: u64 = 4 * CRASH_COST;

/// All known failures together may cost one part in this many of a campaign.
const RECURRENCE_SHARE: u64 = 12;

/// While one has cost this much more than its part of that, it is avoided this widely. So a wide ban, which
/// could hide other causes, is lifted from time to time.
const WIDENING: [(u64, Likeness); 3] = [
    (16 * CRASH_COST, Likeness::LastOp),
    (3 * CRASH_COST, Likeness::LastOpAndInputs),
    (CRASH_COST, Likeness::Ops),
];

/// A reduced failure.
struct Sighting {
    shape: Shape,
    symptom: Symptom,
    /// The round in which it was first seen; later failures got past the steering.
    round: u64,
    /// What its recurrences have cost, beyond their share.
    debt: u64,
}

impl Sighting {
    fn steer(&self, steering: &mut Steering) {
        if !self.symptom.is_refuted() {
            let wider = WIDENING.into_iter().find(|&(debt, _)| self.debt >= debt);
            steering.avoid(&self.shape, wider.map_or(Likeness::Wiring, |wider| wider.1));
        }
    }
}

pub struct Triage<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    /// Each cause, and whether this campaign has met it.
    causes: Vec<(Cause, bool)>,
    sightings: Vec<Sighting>,
    round: u64,
    /// In all rounds, unlike `counts`.
    unexplained: usize,
    counts: Counts,
}

impl<'a> Triage<'a> {
    pub fn new(
        campaign: &'a Campaign<'a>,
        observer: &'a dyn Observer,
        deadline: Option<Instant>,
    ) -> Result<Self, Error> {
        let earlier = campaign.out.findings()?;
        let causes = earlier
            .iter()
            .chain(&campaign.known)
            .map(|finding| (finding.cause(), false));
        Ok(Self {
            campaign,
            observer,
            deadline,
            causes: causes.collect(),
            sightings: Vec::new(),
            round: 0,
            unexplained: 0,

            counts: Counts::default(),
        })
    }

    /// Deals with the failures of one round, and counts what they came to.
    pub fn sort_out(
        &mut self,
        mut failures: Vec<Failing>,
        steering: &mut Steering,
    ) -> Result<Counts, Error> {
        self.round += 1;
        failures.sort_by_cached_key(|failing| failing.specimen.ops().len());
        let mut wave = Vec::new();
        let mut audits = AUDITS_PER_ROUND;
        loop {
            let mut in_wave = FxHashSet::default();
            let mut later = Vec::new();
            for failing in failures {
                if let Some(sighting) = self.sighting_of(&failing, steering) {
                    if audits > 0 && sighting.shape.is_broad() && failing.symptom.is_refuted() {
                        audits -= 1;
                        wave.push(failing);
                    }
                    continue;
                }
                // One of a kind: the others will most likely turn out to share its cause.
                let is_refuted = failing.symptom.is_refuted();
                let kind = || {
                    (
                        failing.symptom.clone(),
                        is_refuted.then(|| Shape::of(&failing.specimen)),
                    )
                };
                let has_room = in_wave.len() < WAVE && in_wave.insert(kind());
                if has_room { &mut wave } else { &mut later }.push(failing);
            }
            if wave.is_empty() {
                break;
            }
            self.examine(std::mem::take(&mut wave), steering)?;
            failures = later;
            if self.is_late() {
                for failing in &failures {
                    if self.sighting_of(failing, steering).is_none() {
                        self.leave_unexplained(failing)?;
                    }
                }

                break;
            }
        }
        Ok(std::mem::take(&mut self.counts))
    }

    /// Narrows the bans on known failures, now that this many more programs have been made.
    pub fn relent(&mut self, programs: u64, steering: &mut Steering) {
        let debtors = self.sightings.iter().filter(|seen| seen.debt > 0).count() as u64;
        let repaid = programs / RECURRENCE_SHARE / debtors.max(1);
        for sighting in &mut self.sightings {
            sighting.debt = sighting.debt.saturating_sub(repaid);
            sighting.steer(steering);
        }
    }

    /// Keeps a failure that has no finding, for `foldcheck reduce`.
    fn leave_unexplained(&mut self, failing: &Failing) -> Result<(), Error> {
        self.counts.unexplained += 1;
        self.unexplained += 1;
        if self.unexplained <= MAX_SAVED_UNEXPLAINED {
            self.campaign
                .out
                .save_unexplained(&failing.specimen.text())?;
        }
        Ok(())
    }

    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn sighting_of(&mut self, failing: &Failing, steering: &mut Steering) -> Option<&Sighting> {
        let specimen = &failing.specimen;
        // A crash also has its stack to go by, and its operands often come from other folds.
        let likeness = match failing.symptom {
            Symptom::Refuted(_) => Likeness::Wiring,
            Symptom::Hung => Likeness::Ops,
            _ => Likeness::LastOp,
        };
        let sighting = self.sightings.iter_mut().find(|sighting| {
            sighting.symptom == failing.symptom
                && sighting
                    .shape
                    .is_in(&specimen.module, specimen.module.root(), likeness)
        })?;
        if sighting.round < self.round && !failing.symptom.is_refuted() {
            sighting.debt += match failing.symptom {
                Symptom::Hung => HANG_COST,
                _ => CRASH_COST,
            };
            sighting.steer(steering);
        }
        Some(sighting)
    }

    fn examine(&mut self, wave: Vec<Failing>, steering: &mut Steering) -> Result<(), Error> {
        let harness = &self.campaign.harness;
        let mut reduced = reduce(harness, wave, self.deadline)?;
        let is_minimal = !self.is_late();
        let seen = self
            .sightings
            .iter()
            .map(|seen| (seen.shape.clone(), seen.symptom.clone()));
        let mut seen: FxHashSet<_> = seen.collect();
        reduced
            .retain(|failing| seen.insert((Shape::of(&failing.specimen), failing.symptom.clone())));

        let blame = |failing: &mut Failing| {
            failing.specimen.rename("f");
            let lead = Lead::follow(harness, &failing.specimen.text(), "f", &failing.symptom)?;
            Ok(lead.culprit(is_minimal.then_some(&failing.specimen)))
        };
        let culprits: Vec<Culprit> = reduced
            .par_iter_mut()
            .map(blame)
            .collect::<Result<_, Error>>()?;
        for (failing, culprit) in reduced.into_iter().zip(culprits) {
            let findings = self.counts.new_findings + self.counts.known_findings;
            if !self.record(&failing, culprit, is_minimal)? {
                self.leave_unexplained(&failing)?;
            }
            // A fault that overwrites memory comes and goes, and shows in many ways.
            let was_in_vain = findings == self.counts.new_findings + self.counts.known_findings;
            let is_refuted = failing.symptom.is_refuted();
            let sighting = Sighting {
                shape: Shape::of(&failing.specimen),
                symptom: failing.symptom,
                round: self.round,
                debt: if was_in_vain && !is_refuted {
                    REDUCTION_COST
                } else {
                    0
                },
            };
            sighting.steer(steering);
            if self.sightings.len() < MAX_SIGHTINGS {
                self.sightings.push(sighting);
            }
        }
        Ok(())
    }

    /// Saves a finding if the cause is new. Returns whether the cause is settled.
    fn record(
        &mut self,
        failing: &Failing,
        culprit: Culprit,
        is_minimal: bool,
    ) -> Result<bool, Error> {
        let cause = Cause {
            verdict: failing.symptom.verdict().to_owned(),
            culprit,
        };
        if let Some((_, is_met)) = self
            .causes
            .iter_mut()
            .find(|(known, _)| known.explains(&cause))
        {
            self.counts.known_findings += u64::from(!std::mem::replace(is_met, true));
            return Ok(true);
        }
        // Cut short, it cannot be told apart from the findings that there are.
        let has_peer = || {
            self.causes
                .iter()
                .any(|(known, _)| known.verdict == cause.verdict)
        };
        let is_clear = cause.culprit.is_pattern() && failing.specimen.ops().len() <= SMALL_PROGRAM;
        if !is_minimal && !is_clear && has_peer() {
            return Ok(false);
        }
        let campaign = self.campaign;
        let specimen = &failing.specimen;
        let pairs = pairs_in(&specimen.module, specimen.main).into_iter();
        let pairs = pairs.filter_map(|pair| names(pair, specimen.context().registry()));
        let Some(finding) = Finding::confirm(campaign, failing, &cause, pairs.collect())? else {
            return Ok(false);
        };
        if campaign.out.save(&finding)? {
            self.counts.new_findings += 1;
            self.observer.found(&finding);
        } else {
            self.counts.known_findings += 1;
        }
        self.causes.push((cause, true));
        Ok(true)
    }
}
