//! Differential testing: runs both sides on the interpreter, where there is no proof.
//!
//! A difference is a counterexample only if no choice of *before* could explain it, no op on the
//! way has an approximate model, and no error in a transcendental function could either.
//!
//! Agreement proves nothing. It gives the verdict `tested` if some inputs agreed on which *before*
//! is defined and not all poison, those runs reached every op that the rewrite changed, and no input
//! showed a difference that could be neither excused nor confirmed.

mod changes;
mod inputs;
mod tolerance;

use std::collections::BTreeSet;
use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::{
    Concrete, Estimate, Execution, InterpretError, Interpreter, Layout, Signature,
};
use rustc_hash::FxHashSet;

use super::interface::{Interface, assumes_no_poison};
use super::mismatch::Agreement;
use super::session::{Request, Session, Stop};
use super::{counterexample, shrink};
use crate::{Binding, Engine, Evidence, Function, Method, Reason, Unrolled, Verdict};
use changes::Changes;
use inputs::{Input, Sampler};

/// How many inputs are tried before the search for a proof, and after it has failed.
const FIRST_INPUTS: usize = 12;
const MAX_INPUTS: usize = 8192;
/// Judging by a tolerance takes dozens of runs, so it is done for fewer.
const MAX_INEXACT_INPUTS: usize = 512;

/// All runs together get this much fuel for each second of work, and take about a tenth of it.
const FUEL_PER_SECOND: f64 = 5e6;
const MIN_FUEL: u64 = 20_000;

/// What a run costs besides its ops, in fuel: this much, and 1 for each lane of its input.
const FUEL_PER_RUN: u64 = 32;

/// A short run may execute each op about this often, or take [`MIN_SHORT_FUEL`] if that is more.
const SHORT_TRIPS: u64 = 48;
const MIN_SHORT_FUEL: u64 = 2_000;

/// So many inputs may have a long run once a short one was not enough.
const MAX_LONG_RUNS: usize = 128;

/// The search ends after so many inputs in a row that were tried before, or could not be run.
const MAX_FRUITLESS: usize = 64;

/// Testing comes after all else, so it may outlast the time limit by one part in this many.
const OVERTIME_SHARE: u32 = 4;

/// What one input showed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trial {
    Agrees,
    /// The results differ by no more than the tolerance allows.
    Close,
    /// They differ by more, where a transcendental function has an operand that is not ordinary.
    Outlier,
    Refutes,
    /// The two may differ, and that could be neither excused nor confirmed.
    Suspect,
    /// *Before* promises nothing on this input.
    Vacuous,
    OutOfFuel,
    Unsupported,
}

struct Side<'a> {
    function: Function<'a>,
    interpreter: Interpreter<'a>,
    input_ops: Vec<Op>,
}

struct Tester<'a> {
    request: Request<'a>,
    sides: [Side<'a>; 2],
    /// Those of the arguments, then those of the ops that stand for inputs.
    layouts: Vec<Layout>,
    results: Vec<Layout>,
    changes: Option<Changes>,
    /// The formats of the transcendental functions that the rewrite was seen to change.
    estimated_formats: BTreeSet<FloatFormat>,
    /// Whether that was so in any run.
    is_before_estimated: bool,
    is_after_approximate: bool,
    fuel_left: u64,
    deadline: Instant,
}

/// What a search saw, short of a counterexample.
#[derive(Default)]
struct Record {
    agreed: usize,
    /// On how many inputs the two were close, or outliers.
    inexact: usize,
    outliers: usize,
    outlier: Option<Input>,
    suspect: Option<Input>,
    /// The ops of each side that ran on the inputs that agreed.
    reached: [FxHashSet<Op>; 2],
}

/// Tries a few short runs, since most wrong code shows on the first input.
pub(super) fn first_look(session: &mut Session<'_>) -> Result<(), Stop> {
    if session.request.options.engine != Engine::Ladder {
        return Ok(());
    }
    match Tester::new(session) {
        Some(mut tester) => tester.search(session, FIRST_INPUTS, None).map(drop),
        None => Ok(()),
    }
}

/// Gives `verdict` back, unless it is unknown and testing does better.
pub(super) fn last_resort(session: &mut Session<'_>, verdict: Verdict) -> Result<Verdict, Stop> {
    let (reason, lead) = match &verdict {
        _ if session.request.options.engine == Engine::Screening => return Ok(verdict),
        Verdict::Unknown { reason, lead, .. } => (reason, lead.as_deref()),
        _ => return Ok(verdict),
    };
    let Some(mut tester) = Tester::new(session) else {
        return Ok(verdict);
    };
    let parsed = lead.and_then(|lead| tester.parse(lead));
    let record = tester.search(session, MAX_INPUTS, parsed)?;
    // A lead may be a difference that no run can show, such as a flag that moved to another op.
    let is_explained = lead.is_none()
        || matches!(reason, Reason::Approximated { .. })
            && (tester.is_before_estimated || !tester.is_after_approximate);
    if record.agreed > record.outliers
        && record.suspect.is_none()
        && is_explained
        && tester.changes().are_among(&record.reached)
    {
        let proved_up_to_trips = match *reason {
            Reason::LoopsUnmatched {
                unrolled: Unrolled::Trips(trips),
                ..
            } => Some(trips),
            _ => None,
        };
        let evidence = Evidence {
            inputs: record.agreed,
            proved_up_to_trips,
            tolerance: (record.inexact > 0).then(|| tolerance::describe(&tester.estimated_formats)),
            lead: record.outlier.map(|input| tester.bindings(&input)),
        };
        return Ok(Verdict::Tested {
            evidence: Box::new(evidence),
            reason: reason.clone(),
        });
    }
    Ok(match (verdict, record.suspect) {
        (Verdict::Unknown { reason, op, .. }, Some(input)) if is_explained => Verdict::Unknown {
            reason,
            op,
            lead: Some(tester.bindings(&input)),
        },
        (verdict, _) => verdict,
    })
}

impl<'a> Side<'a> {
    fn run(
        &mut self,
        input: &[Concrete],
        fuel: u64,
        on_estimate: &mut dyn FnMut(Estimate) -> f64,
    ) -> Result<Execution, InterpretError> {
        let (arguments, inputs) = input.split_at(input.len() - self.input_ops.len());
        self.interpreter.set_fuel(fuel);
        self.interpreter
            .set_inputs(self.input_ops.iter().copied().zip(inputs.iter().cloned()));
        self.interpreter
            .run_estimating(self.function.op, arguments, on_estimate)
    }
}

impl<'a> Tester<'a> {
    /// Nothing if the two cannot be given the same input.
    fn new(session: &mut Session<'a>) -> Option<Tester<'a>> {
        let request = session.request;
        let Interface {
            parameters: mut layouts,
            results,
            ..
        } = Interface::of(request.before, request.assumptions).ok()?;
        let deadline = request.deadline + request.options.timeout / OVERTIME_SHARE;
        let sides = [request.before, request.after].map(|function| Side {
            function,
            interpreter: Interpreter::new(function.program, request.assumptions).with_limits(
                deadline,
                (request.affordable_terms() / 8).max(MIN_FUEL as usize),
            ),
            input_ops: function.program.input_ops(function.op),
        });
        let [old, new] = sides.each_ref().map(|side| {
            side.input_ops
                .iter()
                .map(|&op| Signature::of(side.function.module(), op))
        });
        if !old.eq(new) {
            return None;
        }
        for &op in &sides[0].input_ops {
            let ty = request.before.module().result_types(op)[0];
            layouts.push(
                request
                    .before
                    .program
                    .layout(ty, request.assumptions)
                    .ok()?,
            );
        }
        let fuel_left = MIN_FUEL.max((request.work().as_secs_f64() * FUEL_PER_SECOND) as u64);
        Some(Tester {
            request,
            sides,
            layouts,
            results,
            changes: None,
            is_before_estimated: false,
            is_after_approximate: false,
            estimated_formats: BTreeSet::new(),
            fuel_left,
            deadline,
        })
    }

    /// Tries up to `count` inputs, starting with `lead`. A counterexample ends the comparison.
    fn search(
        &mut self,
        session: &mut Session<'_>,
        count: usize,
        mut lead: Option<Input>,
    ) -> Result<Record, Stop> {
        let before = self.request.before;
        let short =
            MIN_SHORT_FUEL.max(SHORT_TRIPS * before.program.reachable_ops(before.op).len() as u64);
        let (is_thorough, long) = (count > FIRST_INPUTS, self.fuel_left / 16);
        let may_be_poison = !assumes_no_poison(&self.request);
        let mut sampler = Sampler::new(
            self.layouts.clone(),
            if may_be_poison {
                before.parameters().len()
            } else {
                0
            },
        );
        let pinned = self.request.pinned.and_then(|pinned| self.parse(pinned));
        let count = if pinned.is_some() { 1 } else { count };
        lead = pinned.or(lead);
        let (mut record, mut tried) = (Record::default(), FxHashSet::default());
        let (mut fruitless, mut unfinished, mut finished, mut long_runs) = (0, 0, 0, 0);
        while tried.len() < count
            && record.inexact < MAX_INEXACT_INPUTS
            && fruitless < MAX_FRUITLESS
            && self.has_budget()
        {
            let is_lead = lead.is_some();
            let input = lead.take().unwrap_or_else(|| sampler.next());
            if !tried.insert(inputs::fingerprint(&input)) {
                fruitless += 1;
                continue;
            }
            let mut fuel = short;
            let mut trial = self.trial(&input, fuel);
            // A loop with constant bounds is long on every input, and gets all that there is.
            let is_always_long =
                finished == 0 && (unfinished == 2 || count == 1 || input.is_empty());
            let may_be_long = long_runs < MAX_LONG_RUNS
                && inputs::is_moderate(&input, &self.layouts)
                && self.fuel_left > 6 * long;
            if trial == Trial::OutOfFuel && is_thorough && (is_always_long || may_be_long) {
                long_runs += 1;
                fuel = if is_always_long {
                    self.fuel_left / 2
                } else {
                    long
                };
                trial = self.trial(&input, fuel);
            }
            match trial {
                Trial::Refutes => return Err(self.refute(session, input, fuel)),
                Trial::Agrees | Trial::Close => {
                    record.agreed += 1;
                    let known = record.reached[0].len() + record.reached[1].len();
                    if is_thorough {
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
            unfinished += usize::from(trial == Trial::OutOfFuel);
            finished += usize::from(!matches!(trial, Trial::OutOfFuel | Trial::Vacuous));
            fruitless = if trial == Trial::Unsupported {
                fruitless + 1
            } else {
                0
            };
            // Each side is compiled by its first run, and each callee by its first call.
            if tried.len().is_power_of_two() {
                sampler.learn(
                    self.sides
                        .iter()
                        .flat_map(|side| side.interpreter.constants()),
                );
            }
        }
        Ok(record)
    }

    fn has_budget(&self) -> bool {
        self.fuel_left > 0 && Instant::now() < self.deadline
    }

    fn run(
        &mut self,
        side: usize,
        input: &[Concrete],
        fuel: u64,
        on_estimate: &mut dyn FnMut(Estimate) -> f64,
    ) -> Result<Execution, InterpretError> {
        let execution = self.sides[side].run(input, fuel, on_estimate);
        let lanes: usize = input.iter().map(|value| value.lanes().len()).sum();
        let cost = self.sides[side].interpreter.spent() + FUEL_PER_RUN + lanes as u64;
        self.fuel_left = self.fuel_left.saturating_sub(cost);
        execution
    }

    fn trial(&mut self, input: &[Concrete], fuel: u64) -> Trial {
        let before = match self.run(0, input, fuel, &mut |estimate| estimate.value) {
            Ok(before) => before,
            Err(InterpretError::Unsupported(_)) => return Trial::Unsupported,
            Err(InterpretError::OutOfFuel(_) | InterpretError::TooDeep) => return Trial::OutOfFuel,
        };
        if Agreement::is_vacuous(&before) {
            return Trial::Vacuous;
        }
        let fuel = after_fuel(fuel);
        let after = match self.run(1, input, fuel, &mut |estimate| estimate.value) {
            Ok(after) => after,
            Err(InterpretError::OutOfFuel(spent)) if spent < fuel => return Trial::OutOfFuel,
            // Only *after* runs into something unknown, or may never end.
            Err(_) => return Trial::Suspect,
        };
        let [old, new] = [&before.variation, &after.variation];
        self.is_before_estimated |= old.is_estimated;
        self.is_after_approximate |= new.is_approximate;
        let trial = match Agreement::between(&before, &after, &self.results) {
            Agreement::Agree => Trial::Agrees,
            Agreement::Vacuous => Trial::Vacuous,
            Agreement::Undecided => Trial::Suspect,
            Agreement::Differ if old.is_estimated || new.is_estimated => {
                tolerance::judge(self, input, fuel, [&before, &after])
            }
            Agreement::Differ => Trial::Refutes,
        };
        match trial {
            Trial::Refutes if old.is_approximate || new.is_approximate => Trial::Suspect,
            // *After* has taken a liberty that *before* did not give it.
            Trial::Agrees | Trial::Close if new.is_approximate && !old.is_approximate => {
                Trial::Suspect
            }
            trial => trial,
        }
    }

    /// Leaves each interpreter as [`Tester::trial`] did, so that it says which ops the input reaches.
    fn repeat_usual_runs(&mut self, input: &[Concrete], fuel: u64) {
        for side in [0, 1] {
            let _ = self.run(side, input, fuel, &mut |estimate| estimate.value);
        }
    }

    /// Shrinks a counterexample, and replays it on the reference evaluator.
    fn refute(&mut self, session: &mut Session<'_>, mut input: Input, fuel: u64) -> Stop {
        self.fuel_left = self.fuel_left.max(4 * fuel);
        let layouts = self.layouts.clone();
        shrink::shrink_values(&mut input, &layouts, |candidate| {
            self.has_budget() && self.trial(candidate, fuel) == Trial::Refutes
        });
        let request = self.request;
        let replays = self.sides.each_mut().map(|side| {
            session.consulted = session.consulted.union(side.interpreter.consulted());
            side.interpreter =
                Interpreter::new(side.function.program, request.assumptions).with_trace();
            side.run(&input, after_fuel(fuel), &mut |estimate| estimate.value)
        });
        let found = match &replays {
            [Ok(before), Ok(after)] => counterexample::judge(
                &request,
                &self.results,
                self.bindings(&input),
                [before, after],
                Method::Sampling,
            ),
            _ => None,
        };
        match found {
            Some(found) => Stop::Verdict(Verdict::Refuted(Box::new(found))),
            None => Stop::Internal("a counterexample from testing does not replay".into()),
        }
    }

    fn changes(&mut self) -> &Changes {
        self.changes
            .get_or_insert_with(|| Changes::between(self.request.before, self.request.after))
    }

    fn bindings(&self, input: &[Concrete]) -> Vec<Binding> {
        let ops = &self.sides[0].input_ops;
        let (arguments, inputs) = input.split_at(input.len() - ops.len());
        let inputs: Vec<_> = ops.iter().copied().zip(inputs.iter().cloned()).collect();
        counterexample::bindings(&self.request, arguments, &inputs)
    }

    fn parse(&self, bindings: &[Binding]) -> Option<Input> {
        let values = bindings.iter().zip(&self.layouts);
        values
            .map(|(binding, &layout)| Concrete::parse(&binding.value, layout).ok())
            .collect()
    }
}

/// A lowering may take many ops for one.
fn after_fuel(before_fuel: u64) -> u64 {
    before_fuel.saturating_mul(4).saturating_add(200_000)
}
