//! Turns failures into findings: one for each cause.
//!
//! Reducing and blaming a failure costs as much as trying a thousand programs. So a failure that
//! contains the shape of an earlier one is put down to the same cause, unexamined.

use std::time::Instant;

use foldcheck_generate::specimen::{Specimen, is_significant};
use foldcheck_ir::Source;
use foldcheck_tool::Tool;
use foldcheck_tool::harness::Part;
use rustc_hash::{FxHashMap, FxHashSet};

use super::known_failures::KnownFailures;
use super::{Campaign, Error, Observer, Record};
use crate::blame::{self, Bisection, Case, Culprit};
use crate::findings::{Cause, Finding};
use crate::reduce::{Failing, Reduced, confirm, reduce};

/// How many failures are reduced side by side.
const WAVE: usize = 16;

/// A shape as broad as "any loop" could hide other causes. So each round this many failures that
/// have such a shape are examined all the same, and as many again whenever that finds a cause.
const AUDITS_PER_ROUND: usize = 8;

/// With at most this many ops, a program is worth reporting even if its reduction was cut short.
const SMALL_PROGRAM: usize = 8;

/// The most failures without a finding that one campaign saves.
const MAX_SAVED_UNEXPLAINED: u64 = 16;

pub struct Triage<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    /// How many failures with a broad shape had each set of ops.
    passed_over: FxHashMap<Vec<String>, u64>,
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
        let mut causes = record.causes();
        for cause in earlier.iter().chain(&campaign.known).map(Finding::cause) {
            if causes.iter().all(|(known, _)| *known != cause) {
                causes.push((cause, false));
            }
        }
        Ok(Self {
            campaign,
            observer,
            deadline,
            passed_over: FxHashMap::default(),
            known_failures: KnownFailures::default(),
            record,
        })
    }

    /// Deals with the failures of one round. Gives how many of them it reduced.
    pub fn process(&mut self, mut failures: Vec<Failing>) -> Result<usize, Error> {
        failures.sort_by_cached_key(|failing| {
            (!failing.symptom.is_refuted(), failing.specimen.ops().len())
        });
        let (mut reduced, mut audits, mut to_audit) = (0, AUDITS_PER_ROUND, Vec::new());
        loop {
            let (mut wave, mut later, mut in_wave) = (Vec::new(), Vec::new(), FxHashSet::default());
            for failing in failures {
                let is_refuted = failing.symptom.is_refuted();
                if let Some(shape) = self.known_failures.recognise(&failing) {
                    if shape.is_broad() && is_refuted && self.is_worth_auditing(&failing) {
                        to_audit.push(failing);
                    }
                    continue;
                }
                // Only one of each kind is reduced at a time, as the others likely share its cause.
                let kind = || {
                    (
                        failing.symptom.clone(),
                        is_refuted.then(|| roles_in(&failing.specimen)),
                    )
                };
                let has_room = in_wave.len() < WAVE && in_wave.insert(kind());
                if has_room { &mut wave } else { &mut later }.push(failing);
            }
            if !self.is_late() {
                let count = audits.min(to_audit.len());
                wave.extend(to_audit.drain(..count));
                audits -= count;
            }
            if wave.is_empty() {
                break;
            }
            reduced += wave.len();
            if self.examine(wave)? {
                audits = AUDITS_PER_ROUND;
            }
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
        Ok(reduced)
    }

    /// Failures with the same ops are examined ever more seldom: the first, second, fourth and so on.
    fn is_worth_auditing(&mut self, failing: &Failing) -> bool {
        let count = self
            .passed_over
            .entry(roles_in(&failing.specimen))
            .or_default();
        *count += 1;
        count.is_power_of_two()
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

    /// Reduces and blames some failures. Says whether it met a cause for the first time.
    fn examine(&mut self, wave: Vec<Failing>) -> Result<bool, Error> {
        let reduced = reduce(&self.campaign.harness, wave, self.deadline)?.into_iter();
        let (numbers, mut new): (Vec<usize>, Vec<Reduced>) = reduced
            .filter_map(|reduced| Some((self.known_failures.add(&reduced.failing)?, reduced)))
            .unzip();
        let (mut culprits, bisections) = self.blame(&mut new)?;

        // The ops that a later pass of a pipeline needs are those that the earlier ones hand it.
        let (mut positions, mut handed_on) = (Vec::new(), Vec::new());
        for (position, bisection) in bisections.iter().enumerate() {
            if let Some(earlier) = &bisection.earlier_passes
                && culprits[position].rests_on_ops()
                && !self.is_late()
                && let Some(failing) = self.handed_on(earlier, &new[position].failing)?
            {
                positions.push(position);
                handed_on.push(failing);
            }
        }
        let mut again = reduce(&self.campaign.harness, handed_on, self.deadline)?;
        let (better, _) = self.blame(&mut again)?;
        for ((position, reduced), culprit) in positions.into_iter().zip(again).zip(better) {
            if reduced.is_finished {
                (new[position], culprits[position]) = (reduced, culprit);
            }
        }

        let mut has_met_cause = false;
        for ((number, reduced), culprit) in numbers.into_iter().zip(new).zip(culprits) {
            let is_first = self.save_if_new(&reduced, culprit)?;
            if is_first.is_none() {
                self.leave_unexplained(&reduced.failing)?;
            }
            match is_first {
                Some(true) => has_met_cause = true,
                _ => self.known_failures.charge_for_reduction(number),
            }
        }
        Ok(has_met_cause)
    }

    fn blame(&self, programs: &mut [Reduced]) -> Result<(Vec<Culprit>, Vec<Bisection>), Error> {
        let harness = &self.campaign.harness;
        (programs.iter_mut()).for_each(|reduced| reduced.failing.specimen.rename("f"));
        let bisections = Bisection::run(harness, &Vec::from_iter(programs.iter().map(Case::from)))?;
        Ok((blame::culprits(harness, programs, &bisections)?, bisections))
    }

    /// What `earlier` makes of a program, if that differs and fails in the same way.
    fn handed_on(&self, earlier: &Tool, failing: &Failing) -> Result<Option<Failing>, Error> {
        let (harness, text) = (
            self.campaign.harness.for_searching(),
            failing.specimen.text(),
        );
        let parts = harness
            .with_tool(earlier.clone())
            .compile(&Source::new("before.mlir", &*text))?;
        let [Part::Compiled { sides, .. }] = &parts[..] else {
            return Ok(None);
        };
        let output = Specimen::named(&sides.after, failing.specimen.name());
        let Some(specimen) = output.filter(|output| output.text() != text) else {
            return Ok(None);
        };
        let symptom = failing.symptom.clone();
        Ok(confirm(&harness, &specimen, &symptom)?.map(|_| Failing { specimen, symptom }))
    }

    /// If `cause` is among `causes`, counts it, and says whether the campaign meets it only now.
    fn meet(&self, causes: &mut [(Cause, bool)], cause: &Cause) -> Option<bool> {
        let (_, is_met) = causes.iter_mut().find(|(known, _)| known.explains(cause))?;
        let is_first = !std::mem::replace(is_met, true);
        self.record
            .update(|coverage| coverage.counts.known_findings += u64::from(is_first));
        Some(is_first)
    }

    /// Saves a finding if the cause is new. Says whether the campaign meets that cause only now,
    /// unless it cannot be settled.
    fn save_if_new(&self, reduced: &Reduced, culprit: Culprit) -> Result<Option<bool>, Error> {
        let cause = Cause {
            verdict: reduced.failing.symptom.verdict().to_owned(),
            culprit,
        };
        if let Some(is_first) = self.meet(&mut self.record.causes(), &cause) {
            return Ok(Some(is_first));
        }
        // An unfinished reduction cannot tell this cause from earlier ones in the same code.
        let is_peer = |(known, _): &(Cause, bool)| {
            known.verdict == cause.verdict && known.culprit.shares_code_with(&cause.culprit)
        };
        let is_clear =
            cause.culprit.is_pattern() && reduced.failing.specimen.ops().len() <= SMALL_PROGRAM;
        if !reduced.is_finished && !is_clear && self.record.causes().iter().any(is_peer) {
            return Ok(None);
        }
        let Campaign {
            harness,
            seed,
            meaning_flags,
            reference,
            out,
            ..
        } = self.campaign;
        let Some(mut finding) = Finding::confirm(harness, reduced, &cause, *seed, meaning_flags)?
        else {
            return Ok(None);
        };
        let compare =
            |reference: &crate::findings::Reference| reference.compare(harness, &reduced.into());
        finding.reference = reference.as_ref().map(compare).transpose()?;

        // The campaign of another pass may have met it meanwhile.
        let mut causes = self.record.causes();
        if let Some(is_first) = self.meet(&mut causes, &cause) {
            return Ok(Some(is_first));
        }
        causes.push((cause, true));
        drop(causes);
        let is_new = out.save(&finding)?;
        self.record.update(|coverage| {
            coverage.counts.new_findings += u64::from(is_new);
            coverage.counts.shared_findings += u64::from(is_new && finding.is_shared());
            coverage.counts.known_findings += u64::from(!is_new);
        });
        if is_new {
            self.observer.found(&finding);
        }
        Ok(Some(true))
    }
}

/// The roles of the ops in a program. With tensors or buffers, those of plain arithmetic are left out.
fn roles_in(specimen: &Specimen) -> Vec<String> {
    let (module, has_arrays, mut ops) = (&specimen.module, specimen.has_arrays(), specimen.ops());
    let is_arithmetic = |op| module.has_trait(op, foldcheck_ir::Trait::Elementwise);
    ops.retain(|&op| is_significant(module, op) && !(has_arrays && is_arithmetic(op)));
    let names = Vec::from_iter(ops.into_iter().map(|op| module.op_name(op)));
    blame::roles(&names)
        .into_iter()
        .map(str::to_owned)
        .collect()
}
