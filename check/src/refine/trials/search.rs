//! Tries input after input, within a budget, and keeps a record of what they showed.

use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_semantics::{Execution, Input, InterpretError, Outcome};
use rustc_hash::FxHashSet;

use super::super::session::{Session, Stop};
use super::inputs::{self, Sampler};
use super::{FIRST_INPUTS, Tester, Trial, repair};
use crate::Engine;

/// Judging by a tolerance takes dozens of runs, so it is done for fewer.
const MAX_INEXACT_INPUTS: usize = 512;

/// A short run may execute each op about this often, or take [`MIN_SHORT_FUEL`] if that is more.
const SHORT_TRIPS: u64 = 48;
const MIN_SHORT_FUEL: u64 = 2_000;

/// So many inputs may have a long run once a short one was not enough.
const MAX_LONG_RUNS: usize = 128;

/// The search ends after so many inputs in a row that were tried before, or could not be run.
const MAX_FRUITLESS: usize = 64;

/// With tensors or memory, the fuel of one run and of all runs before the search for a proof.
const FIRST_RUN_FUEL: u64 = 20_000;
const FIRST_LOOK_FUEL: u64 = 60_000;

/// The same after it, and how many inputs are tried then.
const SHAPED_RUN_FUEL: u64 = 400_000;
const SHAPED_SEARCH_FUEL: u64 = 8_000_000;
const MAX_SHAPED_INPUTS: usize = 1024;

/// Once every changed op has been reached, the search ends after so many inputs, or so much fuel.
const ENOUGH_INPUTS: usize = 192;
const ENOUGH_FUEL: u64 = 2_000_000;

/// Inputs that have cost less than this together are never enough.
const LEAST_FUEL: u64 = 300_000;

/// Where every run is long, it gets this much fuel for each second of work, if the clock allows.
const LONGEST_FUEL_PER_SECOND: f64 = 6e7;

/// It has this part of the time limit, however much the search for a proof has left.
const LONGEST_TIME_SHARE: f64 = 0.75;

/// So many more inputs follow it, if its fuel was at most one part in that many of the limit.
const INPUTS_AFTER_LONGEST: u64 = 8;

/// How many runs of *before* may go into making it defined on one input.
const MAX_REPAIR_RUNS: usize = 48;

/// What a search saw, short of a counterexample.
#[derive(Default)]
pub(super) struct Record {
    pub agreed: usize,
    /// On how many inputs the two were close, or outliers.
    pub inexact: usize,
    pub outliers: usize,
    pub outlier: Option<Input>,
    pub suspect: Option<Input>,
    /// The ops of each side that ran on the inputs that agreed.
    pub reached: [FxHashSet<Op>; 2],
    pub unfinished: usize,
    pub finished: usize,
    long_runs: usize,
}

/// The fuel that runs get.
struct Budget {
    short: u64,
    /// For a run of scalar code that outlasts a short one.
    long: u64,
    is_thorough: bool,
    /// Once less than this is left, the search ends as soon as it has reached every changed op.
    enough_at: u64,
}

impl Tester<'_> {
    /// Tries up to `count` inputs, starting with `lead`. A counterexample ends the comparison.
    pub(super) fn search(
        &mut self,
        session: &mut Session<'_>,
        count: usize,
        mut lead: Option<Input>,
    ) -> Result<Record, Stop> {
        let mut budget = self.budget(count > FIRST_INPUTS);
        let mut sampler = Sampler::new(self.space.clone());
        let pinned = self.request.pinned.and_then(|pinned| self.parse(pinned));
        let count = match self.space.is_shaped {
            _ if pinned.is_some() => 1,
            true => count.min(MAX_SHAPED_INPUTS),
            false => count,
        };
        lead = pinned.or(lead);
        let (mut record, mut tried, mut fruitless) = (Record::default(), FxHashSet::default(), 0);
        while tried.len() < count
            && record.inexact < MAX_INEXACT_INPUTS
            && fruitless < MAX_FRUITLESS
            && self.has_budget()
        {
            let is_lead = lead.is_some();
            let mut input = lead.take().unwrap_or_else(|| sampler.next());
            if !tried.insert(inputs::fingerprint(&input)) || !self.space.allows(&input) {
                fruitless += 1;
                continue;
            }
            let mut fuel = budget.short;
            let mut trial = if self.space.is_shaped && !is_lead {
                let drawn = inputs::fingerprint(&input);
                let trial = self.trial_with_repair(&mut sampler, &mut input, fuel);
                let repaired = inputs::fingerprint(&input);
                if repaired != drawn && !tried.insert(repaired) {
                    continue;
                }
                trial
            } else {
                self.trial(&input, fuel)
            };
            if trial == Trial::OutOfFuel && budget.is_thorough {
                (trial, fuel) = self
                    .long_trial(&input, &mut record, &mut budget, count == 1)
                    .unwrap_or((trial, fuel));
            }
            match trial {
                Trial::Refutes => return Err(self.refute(session, input, fuel)),
                Trial::Agrees | Trial::Close => {
                    record.agreed += 1;
                    let known = record.reached[0].len() + record.reached[1].len();
                    if budget.is_thorough || self.request.options.engine == Engine::Screening {
                        for (reached, side) in record.reached.iter_mut().zip(&self.sides) {
                            reached.extend(side.interpreter.reached());
                        }
                    }
                    sampler.keep(
                        input,
                        record.reached[0].len() + record.reached[1].len() > known,
                    );
                }
                Trial::Outlier => {
                    record.outliers += 1;
                    record.outlier.get_or_insert(input);
                }
                Trial::Suspect => _ = record.suspect.get_or_insert(input),
                Trial::Unsupported if is_lead => record.suspect = Some(input),
                Trial::Vacuous | Trial::OutOfFuel | Trial::Unsupported => {}
            }
            record.inexact += usize::from(matches!(trial, Trial::Close | Trial::Outlier));
            record.unfinished += usize::from(trial == Trial::OutOfFuel);
            record.finished += usize::from(!matches!(trial, Trial::OutOfFuel | Trial::Vacuous));
            fruitless = if trial == Trial::Unsupported {
                fruitless + 1
            } else {
                0
            };
            // There may be more constants than the sampler keeps at a time.
            if tried.len().is_power_of_two() {
                sampler.learn(
                    self.sides
                        .iter()
                        .flat_map(|side| side.interpreter.constants()),
                );
            }
            let has_enough = tried.len() >= ENOUGH_INPUTS
                && self.fuel_left < budget.enough_at + (ENOUGH_FUEL - LEAST_FUEL)
                || self.fuel_left < budget.enough_at && tried.len() >= FIRST_INPUTS;
            if self.space.is_shaped
                && has_enough
                && (record.suspect.is_some() || self.changes().unreached(&record.reached).is_none())
            {
                break;
            }
        }
        Ok(record)
    }

    fn budget(&mut self, is_thorough: bool) -> Budget {
        let before = self.request.before;
        let mut short =
            MIN_SHORT_FUEL.max(SHORT_TRIPS * before.program.reachable_ops(before.op).len() as u64);
        short = short.max(self.first_run_fuel);
        if self.space.is_shaped {
            let (one, all) = if is_thorough {
                (SHAPED_RUN_FUEL, SHAPED_SEARCH_FUEL)
            } else {
                (FIRST_RUN_FUEL, FIRST_LOOK_FUEL)
            };
            self.fuel_left = self.fuel_left.min(all.max(3 * short));
            short = short.max(one.min(self.fuel_left / 8 + FIRST_RUN_FUEL));
        }
        Budget {
            short,
            long: self.fuel_left / 16,
            is_thorough,
            enough_at: self.fuel_left.saturating_sub(ENOUGH_FUEL),
        }
    }

    /// Gives an input more fuel, if that is worth it. Returns what it showed, and that fuel.
    fn long_trial(
        &mut self,
        input: &Input,
        record: &mut Record,
        budget: &mut Budget,
        is_only: bool,
    ) -> Option<(Trial, u64)> {
        let has_choice = inputs::has_bounds(&self.space, input);
        // A loop with constant bounds is long on every input, and gets all that there is.
        let is_always_long = record.finished == 0
            && (record.unfinished == 2 && has_choice
                || is_only
                || !has_choice && record.long_runs == 0);
        let may_be_long = !self.space.is_shaped
            && record.long_runs < MAX_LONG_RUNS
            && inputs::is_moderate(input, &self.space)
            && self.fuel_left > 6 * budget.long;
        if !is_always_long && !may_be_long {
            return None;
        }
        record.long_runs += 1;
        if !self.space.is_shaped {
            let fuel = if is_always_long {
                self.fuel_left / 2
            } else {
                budget.long
            };
            return Some((self.trial(input, fuel), fuel));
        }
        // The search for a proof may have used the time up, and this one run is all the evidence.
        self.deadline = self
            .deadline
            .max(Instant::now() + self.request.options.timeout.mul_f64(LONGEST_TIME_SHARE));
        self.sides
            .iter_mut()
            .for_each(|side| side.interpreter.set_deadline(self.deadline));
        let fuel = (self.request.work().as_secs_f64() * LONGEST_FUEL_PER_SECOND) as u64;
        let trial = self.trial(input, fuel);
        let spent = self.sides[0].interpreter.spent();
        let is_affordable = trial != Trial::OutOfFuel && spent <= fuel / (2 * INPUTS_AFTER_LONGEST);
        self.fuel_left = if is_affordable {
            (2 * spent * INPUTS_AFTER_LONGEST).min(4 * SHAPED_SEARCH_FUEL)
        } else {
            0
        };
        (budget.short, budget.enough_at) = (budget.short.max(2 * spent), self.fuel_left);
        Some((trial, fuel))
    }

    /// Tries `input`, or else one near it on which *before* is defined, which then takes its place.
    pub(super) fn trial_with_repair(
        &mut self,
        sampler: &mut Sampler,
        input: &mut Input,
        fuel: u64,
    ) -> Trial {
        let mut values = input.values(&self.space.types);
        let mut before = self.run_usually(0, &values, fuel);
        let (mut runs, mut sites) = (0, Vec::new());
        'repairs: while let Ok(
            failed @ Execution {
                outcome: Outcome::Ub { .. },
                ..
            },
        ) = &before
        {
            let ((spent, site), obstacles) =
                (self.sides[0].interpreter.progress(), failed.obstacles.len());
            sites.push(site);
            for change in repair::changes(sampler.random(), &self.space, input, &failed.obstacles) {
                let Some(changed) = change.apply(&self.space, input) else {
                    continue;
                };
                runs += 1;
                if runs > MAX_REPAIR_RUNS || !self.has_budget() {
                    break;
                }
                let changed_values = changed.values(&self.space.types);
                let run = self.run_usually(0, &changed_values, fuel);
                let (now_spent, now_site) = self.sides[0].interpreter.progress();
                let is_better = match &run {
                    Ok(
                        run @ Execution {
                            outcome: Outcome::Ub { .. },
                            ..
                        },
                    ) => {
                        // A longer run that fails in the same way only shows that the input has grown.
                        now_spent > spent && (now_site != site || run.obstacles != failed.obstacles)
                            || !sites.contains(&now_site)
                            || now_site == site && run.obstacles.len() < obstacles
                    }
                    Ok(_) => true,
                    Err(InterpretError::OutOfFuel(_)) => obstacles > 0,
                    Err(_) => false,
                };
                if is_better {
                    (*input, values, before) = (changed, changed_values, run);
                    continue 'repairs;
                }
            }
            return Trial::Vacuous;
        }
        self.judge(&values, before, fuel)
    }
}
