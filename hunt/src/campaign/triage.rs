//! Turns failures into findings: one for each cause.
//!
//! Reducing and blaming a failure costs as much as trying a thousand programs. So a failure that
//! contains the shape of an earlier one is put down to the same cause, unexamined.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::known_failures::KnownFailures;
use super::{Campaign, Error, Observer, Record};
use crate::blame::{Bisection, Culprit};
use crate::findings::{Cause, Finding};
use crate::reduce::{Failing, reduce};
use crate::shape::Shape;

/// How many failures are reduced side by side.
const WAVE: usize = 12;

/// A shape as broad as "any loop" could hide other causes. So each round this many failures that
/// have such a shape are examined all the same.
const AUDITS_PER_ROUND: usize = 6;

/// With at most this many ops, a program is worth reporting even if its reduction was cut short.
const SMALL_PROGRAM: usize = 8;

/// The most failures without a finding that one campaign saves.
const MAX_SAVED_UNEXPLAINED: u64 = 16;

pub struct Triage<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    /// Each cause, and whether this campaign has met it.
    causes: Vec<(Cause, bool)>,
    pub known_failures: KnownFailures,
    record: &'a Record,
}

impl<'a> Triage<'a> {
    pub fn new(
        campaign: &'a Campaign<'a>,
        record: &'a Record,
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
            known_failures: KnownFailures::default(),
            record,
        })
    }

    /// Deals with the failures of one round, and counts what they came to.
    pub fn process(&mut self, mut failures: Vec<Failing>) -> Result<(), Error> {
        failures.sort_by_cached_key(|failing| failing.specimen.ops().len());
        let mut wave = Vec::new();
        let mut audits = AUDITS_PER_ROUND;
        loop {
            let mut in_wave = FxHashSet::default();
            let mut later = Vec::new();
            for failing in failures {
                if let Some(shape) = self.known_failures.recognise(&failing) {
                    if audits > 0 && shape.is_broad() && failing.symptom.is_refuted() {
                        audits -= 1;
                        wave.push(failing);
                    }
                    continue;
                }
                // Only one of each kind is reduced at a time, as the others likely share its cause.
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
            self.examine(std::mem::take(&mut wave))?;
            failures = later;
            if self.is_late() {
                for failing in &failures {
                    if self.known_failures.recognise(failing).is_none() {
                        self.leave_unexplained(failing)?;
                    }
                }
                break;
            }
        }
        Ok(())
    }

    /// Keeps a failure that has no finding, for `foldcheck reduce`.
    fn leave_unexplained(&mut self, failing: &Failing) -> Result<(), Error> {
        self.record
            .update(|coverage| coverage.counts.unexplained += 1);
        if self.record.counts().unexplained <= MAX_SAVED_UNEXPLAINED {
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

    fn examine(&mut self, wave: Vec<Failing>) -> Result<(), Error> {
        let harness = &self.campaign.harness;
        let reduced = reduce(harness, wave, self.deadline)?.into_iter();
        let is_minimal = !self.is_late();
        let mut new: Vec<(usize, Failing)> = reduced
            .filter_map(|failing| Some((self.known_failures.add(&failing)?, failing)))
            .collect();

        let blame = |(_, failing): &mut (usize, Failing)| {
            failing.specimen.rename("f");
            let lead = Bisection::run(harness, &failing.specimen.text(), "f", &failing.symptom)?;
            Ok(lead.culprit(is_minimal.then_some(&failing.specimen)))
        };
        let culprits: Vec<Culprit> = new
            .par_iter_mut()
            .map(blame)
            .collect::<Result<_, Error>>()?;
        let causes_met =
            |record: &Record| record.counts().new_findings + record.counts().known_findings;
        for ((failure, failing), culprit) in new.into_iter().zip(culprits) {
            let earlier = causes_met(self.record);
            if !self.save_if_new(&failing, culprit, is_minimal)? {
                self.leave_unexplained(&failing)?;
            }
            if causes_met(self.record) == earlier {
                self.known_failures.charge_for_reduction(failure);
            }
        }
        Ok(())
    }

    /// Saves a finding if the cause is new. Returns whether the cause is settled.
    fn save_if_new(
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
            let is_first = !std::mem::replace(is_met, true);
            self.record
                .update(|coverage| coverage.counts.known_findings += u64::from(is_first));
            return Ok(true);
        }
        // An unfinished reduction cannot tell this cause from earlier ones with the same verdict.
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
        let (seed, flags) = (campaign.seed, &campaign.meaning_flags);
        let Some(finding) = Finding::confirm(&campaign.harness, failing, &cause, seed, flags)?
        else {
            return Ok(false);
        };
        if campaign.out.save(&finding)? {
            self.record
                .update(|coverage| coverage.counts.new_findings += 1);
            self.observer.found(&finding);
        } else {
            self.record
                .update(|coverage| coverage.counts.known_findings += 1);
        }
        self.causes.push((cause, true));
        Ok(true)
    }
}
