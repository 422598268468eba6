//! Differential testing: runs both sides on the interpreter, where there is no proof.
//!
//! A difference is a counterexample only if no choice of *before* could explain it, no op on the
//! way has an approximate model, and no error in a transcendental function could either.
//!
//! Agreement proves nothing. It gives the verdict `tested` if some inputs agreed on which *before*
//! is defined and not all poison, those runs reached every op that the rewrite changed, and no input
//! showed a difference that could be neither excused nor confirmed.

mod arrays;
mod changes;
mod events;
mod inputs;
mod judge;
mod refute;
mod repair;
mod search;
mod smallest;
mod space;
mod tolerance;

use std::collections::BTreeSet;
use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::{
    Concrete, Estimate, Execution, Input, InputTypes, InterpretError, Interpreter, Layout, Owner,
    Signature, Values,
};

use super::interface::Interface;
use super::session::{Request, Session, Stop};
use super::{counterexample, shaped};
use crate::{Binding, Engine, Evidence, Function, Reason, Unrolled, Verdict};
use changes::Changes;
use inputs::Sampler;
use space::Space;

/// How many inputs are tried before the search for a proof, and after it has failed.
const FIRST_INPUTS: usize = 12;
const MAX_INPUTS: usize = 8192;

/// How many are tried when that search turns out slow, or when it is known that they differ.
const FEW_INPUTS: usize = 256;

/// All runs together get this much fuel for each second of work, and take about a tenth of it.
const FUEL_PER_SECOND: f64 = 5e6;
const MIN_FUEL: u64 = 20_000;

/// What a run costs besides its ops, in fuel: this much, 1 for each lane of its input, and more for
/// each tensor or block.
const FUEL_PER_RUN: u64 = 32;
const FUEL_PER_ARRAY: u64 = 64;

/// The fuel of a candidate from the solver.
const CANDIDATE_FUEL: u64 = 2_000_000;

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
    space: Space,
    /// The globals that only one of the two modules defines, and so no other code can read.
    unshared_globals: Vec<Owner>,
    kinds: events::Kinds,
    /// The two runs of the last trial in which they differed, with whether *after* was reversed.
    differing: Option<([Execution; 2], bool)>,
    results: Vec<Layout>,
    changes: Option<Changes>,
    /// The formats of the transcendental functions that the rewrite was seen to change.
    estimated_formats: BTreeSet<FloatFormat>,
    /// Whether that was so in any run.
    is_before_estimated: bool,
    is_after_approximate: bool,
    has_seen_events: bool,
    /// Why the first input that was neither an agreement nor a counterexample was not.
    obstacle: Option<Reason>,
    /// How many runs that did not end have been compared by their events.
    endless_runs: usize,
    /// Whether *after* is running its parallel loops in reverse.
    is_reversed: bool,
    /// The least fuel for each run of the first look.
    first_run_fuel: u64,
    fuel_left: u64,
    deadline: Instant,
}

/// Tries a few short runs, since most wrong code shows on the first input, and says whether any ended.
/// A caller that is about to do much work may give that as `fuel`, for longer runs.
pub(super) fn first_look(session: &mut Session<'_>, fuel: Option<u64>) -> Result<bool, Stop> {
    // For scalars, the other engines find their counterexamples themselves.
    if session.request.options.engine != Engine::Ladder && !shaped::is_needed(&session.request) {
        return Ok(false);
    }
    let Some(mut tester) = Tester::new(session) else {
        return Ok(false);
    };
    tester.first_run_fuel = fuel.unwrap_or(0);
    Ok(tester.search(session, FIRST_INPUTS, None)?.finished > 0)
}

/// Tries some more, before a search that may take all the time.
pub(super) fn second_look(session: &mut Session<'_>) -> Result<(), Stop> {
    match Tester::new(session).filter(|_| session.request.options.engine == Engine::Ladder) {
        Some(mut tester) => tester.search(session, FEW_INPUTS, None).map(drop),
        None => Ok(()),
    }
}

/// Whether *before* does not run out of `fuel` on a small input. If it does, running it in full on
/// unknowns would take longer still.
pub(super) fn may_end_within(session: &Session<'_>, fuel: u64) -> bool {
    Tester::new(session).is_none_or(|mut tester| {
        let input = Sampler::new(tester.space.clone()).next();
        !tester.space.allows(&input)
            || !matches!(
                tester.sides[0].run(&input.values(&tester.space.types), fuel, &mut |estimate| {
                    estimate.value
                }),
                Err(InterpretError::OutOfFuel(_))
            )
    })
}

/// Tries one input. If it is a counterexample, that ends the comparison.
pub(super) fn try_lead(session: &mut Session<'_>, lead: &[Binding]) -> Result<(), Stop> {
    if let Some(mut tester) = Tester::new(session) {
        let input = tester.parse(lead);
        tester.search(session, 1, input)?;
    }
    Ok(())
}

/// An input that the solver suggests.
pub(super) struct Candidate<'a> {
    tester: Tester<'a>,
    sampler: Sampler,
    input: Input,
}

impl<'a> Candidate<'a> {
    /// `edit` gets a small input of the right types to change. Nothing if no caller could pass that.
    pub fn new(
        session: &Session<'a>,
        edit: impl FnOnce(&InputTypes, &mut Input),
    ) -> Option<Candidate<'a>> {
        let tester = Tester::new(session)?;
        let mut sampler = Sampler::new(tester.space.clone());
        let mut input = sampler.next();
        edit(&tester.space.types, &mut input);
        tester.space.settle(&mut input);
        tester.space.allows(&input).then_some(Candidate {
            tester,
            sampler,
            input,
        })
    }

    /// Gives the input unless it is a counterexample. It is repaired if *before* is undefined on it.
    pub fn try_out(self, session: &mut Session<'_>) -> Result<Option<Vec<Binding>>, Stop> {
        let Candidate {
            mut tester,
            mut sampler,
            mut input,
        } = self;
        tester.fuel_left = tester.fuel_left.min(2 * CANDIDATE_FUEL);
        match tester.trial_with_repair(&mut sampler, &mut input, CANDIDATE_FUEL) {
            Trial::Refutes => Err(tester.refute(session, input, CANDIDATE_FUEL)),
            _ => Ok(Some(tester.bindings(&input))),
        }
    }
}

/// Gives `verdict` back, unless it is unknown and testing does better.
pub(super) fn last_resort(session: &mut Session<'_>, verdict: Verdict) -> Result<Verdict, Stop> {
    let (reason, lead) = match &verdict {
        Verdict::Unknown { reason, lead, .. } => (reason, lead.as_deref()),
        _ => return Ok(verdict),
    };
    let inputs = match (session.request.options.engine, reason) {
        (Engine::Screening, Reason::NoProofForAllSizes) => FIRST_INPUTS,
        // Scalars have been sampled already.
        (Engine::Screening, _) => return Ok(verdict),
        _ if session.request.is_unprovable => FEW_INPUTS,
        _ => MAX_INPUTS,
    };
    // The solver may have run far past the limit, which must not take the time for testing too.
    session.request.deadline = session.request.deadline.max(Instant::now());
    let Some(mut tester) = Tester::new(session) else {
        return Ok(verdict);
    };
    let parsed = lead.and_then(|lead| tester.parse(lead));
    let record = tester.search(session, inputs, parsed)?;
    // A lead may be a difference that no run can show, such as a flag that moved to another op.
    let is_explained = lead.is_none()
        || matches!(reason, Reason::Approximated { .. })
            && (tester.is_before_estimated
                || !tester.is_after_approximate && !tester.has_seen_events);
    let unreached = tester.changes().unreached(&record.reached);
    if record.agreed > record.outliers
        && record.suspect.is_none()
        && is_explained
        && unreached.is_none()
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
            lead: record.outlier.map(|input| tester.lead(&input)),
        };
        return Ok(Verdict::Tested {
            evidence: Box::new(evidence),
            reason: reason.clone(),
        });
    }
    let is_late = Instant::now() >= tester.deadline;
    let untested = match (tester.obstacle.take(), unreached) {
        _ if !is_explained => return Ok(verdict),
        _ if !tester.space.is_shaped => None,
        (Some(obstacle), _) => Some(obstacle),
        _ if record.agreed == 0 && record.unfinished > 0 => Some(Reason::NoRunFinished),
        _ if record.agreed == 0 && is_late => None,
        _ if record.agreed == 0 => Some(Reason::NeverDefined),
        (_, unreached) => unreached.map(|(side, op)| {
            Reason::NotReached(tester.sides[side].function.module().op_name(op).into())
        }),
    };
    let reason = match untested {
        Some(untested) => Reason::Untested {
            unproved: Box::new(reason.clone()),
            untested: Box::new(untested),
        },
        None => reason.clone(),
    };
    let lead = record
        .suspect
        .map(|input| tester.lead(&input))
        .or(lead.map(<[_]>::to_vec));
    Ok(match verdict {
        Verdict::Unknown {
            op: op @ Some(_), ..
        } => Verdict::Unknown { reason, lead, op },
        _ => Verdict::unconfirmed(reason, lead),
    })
}

impl<'a> Side<'a> {
    fn new(request: &Request<'_>, function: Function<'a>) -> Side<'a> {
        let Function { program, op } = function;
        let unshared =
            (0..function.parameters().len()).filter(|&argument| program.is_noalias(op, argument));
        let mut assumptions = request.assumptions;
        assumptions.is_under_test =
            op == request.after.op && std::ptr::eq(program, request.after.program);
        Side {
            function,
            interpreter: Interpreter::new(program, assumptions)
                .with_unshared_arguments(unshared.collect()),
            input_ops: program.input_ops(op),
        }
    }

    fn run(
        &mut self,
        values: &Values,
        fuel: u64,
        on_estimate: &mut dyn FnMut(Estimate) -> f64,
    ) -> Result<Execution, InterpretError> {
        self.interpreter.set_fuel(fuel);
        let arguments = self.interpreter.set_values(values, &self.input_ops);
        self.interpreter
            .run_estimating(self.function.op, arguments, on_estimate)
    }
}

impl<'a> Tester<'a> {
    /// Nothing if the two cannot be given the same input.
    fn new(session: &Session<'a>) -> Option<Tester<'a>> {
        let request = session.request;
        let results = Interface::of(request.before, request.assumptions)
            .ok()?
            .results;
        let deadline = request.deadline + request.options.timeout / OVERTIME_SHARE;
        let mut sides = [request.before, request.after].map(|function| {
            let side = Side::new(&request, function);
            let most = (request.affordable_terms() / 8).max(MIN_FUEL as usize);
            Side {
                interpreter: side.interpreter.with_limits(deadline, most),
                ..side
            }
        });
        let [old, new] = sides.each_ref().map(|side| {
            side.input_ops
                .iter()
                .map(|&op| Signature::of(side.function.module(), op))
        });
        if !old.eq(new) {
            return None;
        }
        let (space, unshared_globals) = Space::of(&request, &mut sides)?;
        let fuel_left = MIN_FUEL.max((request.work().as_secs_f64() * FUEL_PER_SECOND) as u64);
        Some(Tester {
            request,
            sides,
            space,
            unshared_globals,
            kinds: events::Kinds::default(),
            differing: None,
            results,
            changes: None,
            is_before_estimated: false,
            is_after_approximate: false,
            has_seen_events: false,
            obstacle: None,
            endless_runs: 0,
            is_reversed: false,
            estimated_formats: BTreeSet::new(),
            first_run_fuel: 0,
            fuel_left,
            deadline,
        })
    }

    fn has_budget(&self) -> bool {
        self.fuel_left > 0 && Instant::now() < self.deadline
    }

    fn run(
        &mut self,
        side: usize,
        values: &Values,
        fuel: u64,
        on_estimate: &mut dyn FnMut(Estimate) -> f64,
    ) -> Result<Execution, InterpretError> {
        self.sides[side]
            .interpreter
            .reverse_parallel_loops(side == 1 && self.is_reversed);
        let mut execution = self.sides[side].run(values, fuel, on_estimate);
        let size = |value: &Concrete| {
            value.lanes().len() as u64 + FUEL_PER_ARRAY * value.referents().len() as u64
        };
        let cost = self.sides[side].interpreter.spent()
            + FUEL_PER_RUN
            + values.values.iter().map(size).sum::<u64>();
        self.fuel_left = self.fuel_left.saturating_sub(cost);
        if let Ok(run) = &mut execution {
            for memory in run
                .calls
                .iter_mut()
                .map(|call| &mut call.memory)
                .chain([&mut run.memory])
            {
                memory.retain(|block| !self.unshared_globals.contains(&block.owner));
            }
        }
        execution
    }

    /// Runs one side with each estimate as the host computes it.
    fn run_usually(
        &mut self,
        side: usize,
        values: &Values,
        fuel: u64,
    ) -> Result<Execution, InterpretError> {
        self.run(side, values, fuel, &mut |estimate| estimate.value)
    }

    fn trial(&mut self, input: &Input, fuel: u64) -> Trial {
        let values = input.values(&self.space.types);
        let before = self.run_usually(0, &values, fuel);
        self.judge(&values, before, fuel)
    }

    /// A lowering may take many ops for one, and tiling a tensor copies it for each tile.
    fn after_fuel(&self, before_fuel: u64) -> u64 {
        let factor = if self.space.is_shaped { 32 } else { 4 };
        before_fuel.saturating_mul(factor).saturating_add(200_000)
    }

    /// Leaves each interpreter as [`Tester::trial`] did, so that it says which ops the input reaches.
    fn repeat_usual_runs(&mut self, input: &Values, fuel: u64) {
        for side in [0, 1] {
            let _ = self.run_usually(side, input, fuel);
        }
    }

    fn changes(&mut self) -> &Changes {
        self.changes
            .get_or_insert_with(|| Changes::between(self.request.before, self.request.after))
    }

    /// A setting such as `vscale=2` has no name but the one in its text.
    fn bindings(&self, input: &Input) -> Vec<Binding> {
        let names = counterexample::input_names(self.request.before, &self.sides[0].input_ops);
        let texts = names
            .chain(std::iter::repeat(String::new()))
            .zip(input.texts(&self.space.types));
        texts.map(|(name, value)| Binding { name, value }).collect()
    }

    /// An input that was not confirmed, with its cells listed if that loses nothing.
    fn lead(&self, input: &Input) -> Vec<Binding> {
        match input.has_gaps(&self.space.types) {
            true => self.bindings(input),
            false => self.bindings(&input.listed(&self.space.types)),
        }
    }

    fn parse(&self, bindings: &[Binding]) -> Option<Input> {
        let mut input = Input::parse(
            bindings.iter().map(|binding| &*binding.value),
            &self.space.types,
        )
        .ok()?;
        input.events = input.events.or(self.space.has_events.then_some(0));
        Some(input)
    }
}
