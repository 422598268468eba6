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
mod repair;
mod search;
mod smallest;
mod tolerance;

use std::collections::BTreeSet;
use std::time::Instant;

use foldcheck_ir::Op;
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::{
    Estimate, EventStyle, Execution, Input, InputTypes, InterpretError, Interpreter, Layout,
    OpenPoint, Owner, Signature, ValueType, Values,
};

use super::interface::{Interface, assumes_no_poison};
use super::mismatch::Agreement;
use super::session::{Request, Session, Stop};
use super::{counterexample, shaped};
use crate::{Binding, Engine, Evidence, Function, Method, Reason, Unrolled, Verdict};
use arrays::Space;
use changes::Changes;
use inputs::Sampler;

/// How many inputs are tried before the search for a proof, and after it has failed.
const FIRST_INPUTS: usize = 12;
const MAX_INPUTS: usize = 8192;

/// All runs together get this much fuel for each second of work, and take about a tenth of it.
const FUEL_PER_SECOND: f64 = 5e6;
const MIN_FUEL: u64 = 20_000;

/// What a run costs besides its ops, in fuel: this much, 1 for each lane of its input, and more for
/// each tensor or block.
const FUEL_PER_RUN: u64 = 32;
const FUEL_PER_ARRAY: u64 = 64;

/// The fuel of a candidate from the solver, and of shrinking a counterexample with tensors or memory.
const CANDIDATE_FUEL: u64 = 2_000_000;
const SHRINKING_FUEL: u64 = 4_000_000;

/// A counterexample with tensors or memory that takes more fuel is not run again for a trace.
const MAX_TRACED_FUEL: u64 = 200_000;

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
    /// Whether *after* is running its parallel loops in reverse.
    is_reversed: bool,
    fuel_left: u64,
    deadline: Instant,
}

/// Tries a few short runs, since most wrong code shows on the first input.
pub(super) fn first_look(session: &mut Session<'_>) -> Result<(), Stop> {
    // For scalars, the other engines find their counterexamples themselves.
    if session.request.options.engine != Engine::Ladder && !shaped::is_needed(&session.request) {
        return Ok(());
    }
    match Tester::new(session) {
        Some(mut tester) => tester.search(session, FIRST_INPUTS, None).map(drop),
        None => Ok(()),
    }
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
            && (tester.is_before_estimated
                || !tester.is_after_approximate && !tester.has_seen_events);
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
            lead: record.outlier.map(|input| tester.lead(&input)),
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
            lead: Some(tester.lead(&input)),
        },
        (verdict, _) => verdict,
    })
}

impl<'a> Side<'a> {
    fn new(request: &Request<'_>, function: Function<'a>) -> Side<'a> {
        let Function { program, op } = function;
        let unshared =
            (0..function.parameters().len()).filter(|&argument| program.is_noalias(op, argument));
        let mut assumptions = request.assumptions;
        assumptions.always_fuses =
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
        let (space, unshared_globals) = space(&request, &mut sides)?;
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
            is_reversed: false,
            estimated_formats: BTreeSet::new(),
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
        let size = |value: &foldcheck_semantics::Concrete| {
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

    /// Runs *after*, and compares it with the run of *before* that has just been made.
    fn judge(
        &mut self,
        input: &Values,
        before: Result<Execution, InterpretError>,
        fuel: u64,
    ) -> Trial {
        let before = match before {
            Ok(before) => before,
            Err(InterpretError::Unsupported(lack)) if !lack.is_out_of_budget => {
                return Trial::Unsupported;
            }
            Err(_) => return Trial::OutOfFuel,
        };
        if Agreement::is_vacuous(&before) {
            return Trial::Vacuous;
        }
        let fuel = self.after_fuel(fuel);
        self.is_reversed = false;
        let mut after = self.run_usually(1, input, fuel);
        // Where a race only leaves the order open, another order may show that it matters.
        if let Ok(run) = &after
            && run.variation.has_raced
            && run.calls.is_empty()
            && Agreement::between(&before, run, &self.results) == Agreement::Undecided
        {
            self.is_reversed = true;
            after = self.run_usually(1, input, fuel);
        }
        let after = match after {
            Ok(after) => after,
            Err(InterpretError::OutOfFuel(spent)) if spent < fuel => return Trial::OutOfFuel,
            Err(InterpretError::Unsupported(lack)) if lack.is_out_of_budget => {
                return Trial::OutOfFuel;
            }
            // Only *after* runs into something unknown, or may never end.
            Err(_) => return Trial::Suspect,
        };
        self.has_seen_events |= !before.calls.is_empty();
        if !self.kinds.are_in_step(&self.request, [&before, &after]) {
            return Trial::Suspect;
        }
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
        let style = EventStyle(input.events.unwrap_or_default());
        match trial {
            Trial::Refutes if old.is_approximate || new.is_approximate => Trial::Suspect,
            Trial::Refutes
                if !before.calls.is_empty()
                    && !self.kinds.confirm(
                        &self.request,
                        [&before, &after],
                        &self.results,
                        style,
                    ) =>
            {
                Trial::Suspect
            }
            Trial::Refutes
                if old.has_new_addresses && self.depends_on_addresses(input, &before, fuel) =>
            {
                Trial::Suspect
            }
            Trial::Refutes => {
                self.differing = Some(([before, after], self.is_reversed));
                Trial::Refutes
            }
            // *After* has taken a liberty that *before* did not give it.
            Trial::Agrees | Trial::Close if new.is_approximate && !old.is_approximate => {
                Trial::Suspect
            }
            trial => trial,
        }
    }

    /// A lowering may take many ops for one, and tiling a tensor copies it for each tile.
    fn after_fuel(&self, before_fuel: u64) -> u64 {
        let factor = if self.space.is_shaped { 32 } else { 4 };
        before_fuel.saturating_mul(factor).saturating_add(200_000)
    }

    /// Whether *before* does something else once its own blocks lie elsewhere.
    fn depends_on_addresses(&mut self, input: &Values, before: &Execution, fuel: u64) -> bool {
        self.sides[0].interpreter.move_new_blocks(true);
        let moved = self.run_usually(0, input, fuel);
        self.sides[0].interpreter.move_new_blocks(false);
        !moved.is_ok_and(|moved| {
            moved.calls.len() == before.calls.len()
                && Agreement::between(before, &moved, &self.results) == Agreement::Agree
        })
    }

    /// Leaves each interpreter as [`Tester::trial`] did, so that it says which ops the input reaches.
    fn repeat_usual_runs(&mut self, input: &Values, fuel: u64) {
        for side in [0, 1] {
            let _ = self.run_usually(side, input, fuel);
        }
    }

    /// Shrinks the counterexample of the last trial, and replays it on the reference evaluator.
    fn refute(&mut self, session: &mut Session<'_>, input: Input, fuel: u64) -> Stop {
        let (space, request) = (self.space.clone(), self.request);
        let mut spent = self
            .sides
            .iter()
            .map(|side| side.interpreter.spent())
            .max()
            .unwrap_or(0);
        self.fuel_left = match space.is_shaped {
            true if spent > SHRINKING_FUEL || request.pinned.is_some() => 0,
            true => SHRINKING_FUEL,
            false => self.fuel_left.max(4 * fuel),
        };
        let mut still_fails = |candidate: &Input| {
            let fails = self.has_budget() && self.trial(candidate, fuel) == Trial::Refutes;
            if fails {
                spent = self
                    .sides
                    .iter()
                    .map(|side| side.interpreter.spent())
                    .max()
                    .unwrap_or(0);
            }
            fails
        };
        let mut input = smallest::shrink(&space, input, &mut still_fails);
        // A list leaves out the cells of a block that are in no view, which may matter.
        let listed = input.listed(&space.types);
        if listed != input
            && (!input.has_gaps(&space.types)
                || spent <= SHRINKING_FUEL && self.trial(&listed, fuel) == Trial::Refutes)
        {
            input = listed;
        }
        for side in &self.sides {
            session.consulted = session.consulted.union(side.interpreter.consulted());
        }
        if input.has_shared_block() {
            session.consulted.insert(OpenPoint::DistinctArguments);
        }
        let (values, is_traced) = (
            input.values(&space.types),
            !space.is_shaped || spent <= MAX_TRACED_FUEL,
        );
        let (mut runs, is_reversed) = self.differing.take().unzip();
        self.is_reversed = is_reversed == Some(true);
        if is_traced {
            let [before, after] = [0, 1].map(|side| {
                let traced = Side::new(&request, self.sides[side].function);
                self.sides[side] = Side {
                    interpreter: traced.interpreter.with_trace(),
                    ..traced
                };
                self.run_usually(side, &values, self.after_fuel(fuel)).ok()
            });
            runs = before.zip(after).map(Into::into);
        }
        let given = (self.bindings(&input), Some(&values));
        match runs.and_then(|[before, after]| {
            counterexample::judge(
                &request,
                &self.results,
                given,
                [&before, &after],
                Method::Sampling,
            )
        }) {
            Some(mut found) => {
                found.before.is_cut |= !is_traced;
                found.after.is_cut |= !is_traced;
                Stop::Verdict(Verdict::Refuted(Box::new(found)))
            }
            None => Stop::Internal("a counterexample from testing does not replay".into()),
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

/// The inputs that the two sides can be given, and the mutable globals that only one module has.
fn space(request: &Request<'_>, sides: &mut [Side<'_>; 2]) -> Option<(Space, Vec<Owner>)> {
    let Function { program, op } = request.before;
    let mut types = InputTypes::of(program, op, request.assumptions).ok()?;
    let needs = sides
        .each_mut()
        .map(|side| side.interpreter.needs(side.function.op).clone());
    let mut unshared = Vec::new();
    for (name, ty) in needs.iter().flat_map(|needs| &needs.globals) {
        let is_defined = |side: &Side<'_>| {
            let module = side.function.module();
            module
                .ancestors(side.function.op)
                .flat_map(|scope| module.child_ops(scope))
                .any(|op| module.symbol_name(op) == Some(name))
        };
        let mut uses = needs.iter().flat_map(|needs| &needs.globals);
        match sides.iter().all(is_defined) && uses.all(|other| other.0 != *name || other.1 == *ty) {
            true => types.add_global(name, ty),
            false => unshared.push(Owner::Global(name.clone())),
        }
    }
    let arguments = types.values[..request.before.parameters().len()]
        .iter()
        .enumerate();
    let is_noalias = Vec::from_iter(
        arguments
            .flat_map(|(argument, ty)| vec![program.is_noalias(op, argument); ty.leaves().len()]),
    );
    let may_overlap = |[first, second]: &[usize; 2]| {
        let cells = |ty: &ValueType| (ty.kind(), ty.element(), ty.inner);
        types.leaves[*first]
            .kind()
            .is_some_and(|kind| kind != foldcheck_semantics::Kind::Tensor)
            && cells(&types.leaves[*first]) == cells(&types.leaves[*second])
            && is_noalias.get(*first) == Some(&false)
            && is_noalias.get(*second) != Some(&true)
    };
    let (count, are_distinct) = (
        types.leaves.len(),
        request
            .assumptions
            .alternatives
            .contains(OpenPoint::DistinctArguments),
    );
    let firsts = (0..count).filter(|&leaf| !are_distinct && types.leaves[leaf].kind().is_some());
    let pairs = firsts.flat_map(|first| (first + 1..count).map(move |second| [first, second]));
    let space = Space {
        overlaps: pairs.filter(may_overlap).collect(),
        poisonable: if assumes_no_poison(request) {
            0
        } else {
            is_noalias.len()
        },
        uses_vscale: needs.iter().any(|needs| needs.uses_vscale)
            || types.leaves.iter().any(ValueType::is_scalable),
        has_events: needs.iter().any(|needs| needs.has_events),
        is_shaped: shaped::is_needed(request) || needs.iter().any(|needs| needs.uses_vscale),
        index_width: request.assumptions.index_width,
        types,
    };
    Some((space, unshared))
}
