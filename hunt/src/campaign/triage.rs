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

/// The most shapes remembered, so that memory stays flat.
const MAX_SIGHTINGS: usize = 2048;

/// After so many recurrences despite steering, a crash is avoided this much more widely.
const WIDENING: [(u32, Likeness); 3] = [
    (2, Likeness::Ops),
    (6, Likeness::LastOpAndTypes),
    (24, Likeness::LastOp),
];

/// A reduced failure whose cause is settled.
struct Sighting {
    shape: Shape,
    symptom: Symptom,
    /// The round in which it was first seen; later failures got past the steering.
    round: u64,
    recurrences: u32,
}

pub struct Triage<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    /// Each cause, and whether this campaign has met it.
    causes: Vec<(Cause, bool)>,
    sightings: Vec<Sighting>,
    round: u64,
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
                    if audits > 0
                        && sighting.shape.is_broad()
                        && matches!(failing.symptom, Symptom::Refuted(_))
                    {
                        audits -= 1;
                        wave.push(failing);
                    }
                    continue;
                }
                // One of a kind: the others will most likely turn out to share its cause.
                let is_refuted = matches!(failing.symptom, Symptom::Refuted(_));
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
                self.counts.unexplained += failures.len() as u64;
                break;
            }
        }
        Ok(std::mem::take(&mut self.counts))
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
        if sighting.round < self.round && likeness != Likeness::Wiring {
            sighting.recurrences += 1;
            for (_, wider) in WIDENING
                .into_iter()
                .filter(|&(after, _)| after == sighting.recurrences)
            {
                steering.avoid(&sighting.shape, wider);
            }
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
            if !self.record(&failing, culprit, is_minimal)? {
                self.counts.unexplained += 1;
                continue;
            }
            let shape = Shape::of(&failing.specimen);
            if !matches!(failing.symptom, Symptom::Refuted(_)) {
                steering.avoid(&shape, Likeness::Wiring);
            }
            if self.sightings.len() < MAX_SIGHTINGS {
                self.sightings.push(Sighting {
                    shape,
                    symptom: failing.symptom,
                    round: self.round,
                    recurrences: 0,
                });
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
        let Some(finding) = Finding::confirm(
            &campaign.harness,
            failing,
            &cause,
            campaign.seed,
            pairs.collect(),
        )?
        else {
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
