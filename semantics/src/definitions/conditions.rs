//! The preconditions of defined ops, and the invariants of defined types.
//!
//! A precondition is an op inside a definition. An invariant holds wherever a value crosses the
//! boundary of the function under test, so a copy of the module gets guard ops there. The copy is made
//! once for all functions, and a [`Guard`] says what its ops do in one check.

use std::sync::{Arc, OnceLock};

use foldcheck_ir::{InsertPoint, Module, Op, OpState, Trait, Type, TypeKind, Value};
use rustc_hash::FxHashSet;

use super::{Invariant, Links};
use crate::term::Term;
use crate::{Data, Datum, Element, Extent, Flow, Lane, Meaning, Program, Step, Unsupported};

/// The op with which a definition states a precondition. With only an `i1`, it is UB unless that is
/// true. With further operands it gives those, which are poison unless it is true.
pub const REQUIRE: &str = "foldcheck.require";

pub(super) const REQUIRE_MEANING: Meaning = Meaning::new(require);

/// The name of every guard op.
const GUARD: &str = "the invariant of a type";

/// What the guards of a function do, beyond taking its inputs to meet their invariants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Nothing,
    /// It is UB to return a value that breaks its invariant, or to pass one to a call.
    Outputs,
    /// Inputs whose invariant is [unknown](Invariant::Unknown) are 0 or 1, which nearly all types have.
    PlainInputs,
    /// It is UB to return anything but poison. The function then differs from its unguarded self
    /// exactly if some input gives a result.
    AnyResult,
    /// As [`Guard::AnyResult`], for returning `true`.
    TrueResult,
}

/// A function that may rule out every input: an invariant, or a definition with a precondition.
#[derive(Debug)]
pub struct Condition {
    pub function: Op,
    /// The op or the type that it belongs to.
    pub owner: String,
    /// The guard under which it has UB on the inputs that meet it.
    pub witness: Guard,
    /// Whether some input meets it, once a check has found out.
    pub is_satisfiable: OnceLock<bool>,
}

impl Condition {
    pub(super) fn new(function: Op, owner: String, witness: Guard) -> Arc<Condition> {
        Arc::new(Condition {
            function,
            owner,
            witness,
            is_satisfiable: OnceLock::new(),
        })
    }
}

/// What narrows the inputs of some code.
#[derive(Default)]
pub struct Conditions<'a> {
    pub stated: Vec<&'a Condition>,
    /// The type of an input whose invariant is [unknown](Invariant::Unknown).
    pub unknown: Option<Type>,
}

impl Program<'_> {
    /// The conditions of `ops`, of the definitions that they use and of the types of their values.
    pub fn conditions(&self, ops: &[Op]) -> Conditions<'_> {
        let (module, links, mut found) = (self.module(), self.links(), Conditions::default());
        if links.by_op.is_empty() && links.types.is_empty() {
            return found;
        }
        let (mut pending, mut seen) = (ops.to_vec(), FxHashSet::default());
        while let Some(op) = pending.pop() {
            if let Some(Ok(linked)) = self.link(op)
                && let Some(function) = linked.function.filter(|&function| seen.insert(function))
            {
                found.stated.extend(linked.precondition.as_deref());
                pending.extend(self.reachable_ops(function));
            }
            let regions = module.regions(op).iter();
            let parameters = regions.flat_map(|&region| module.entry_arguments(region));
            for value in parameters.copied().chain(module.results(op)) {
                let ty = module.value_type(value);
                match self.invariant(ty) {
                    Some(Invariant::Function(condition)) if seen.insert(condition.function) => {
                        found.stated.push(condition);
                    }
                    Some(Invariant::Unknown) if module.is_function(op) || self.gives_inputs(op) => {
                        found.unknown = Some(ty);
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// The invariant of `ty` or of its elements.
    fn invariant(&self, ty: Type) -> Option<&Invariant<Arc<Condition>>> {
        let element = self.module().context().element_type(ty);
        let linked = self.links().types.get(&element)?.as_ref().ok()?;
        linked.invariant.as_ref()
    }

    /// Whether the results of `op` come from outside the module.
    fn gives_inputs(&self, op: Op) -> bool {
        let meaning = self.semantics().meaning(self.module().kind(op));
        meaning.is_some_and(|meaning| meaning.is_input)
            || self.callee(op).is_some() && self.inlined_callee(op).is_none()
    }

    /// A copy of the module with guard ops in every function.
    pub(crate) fn with_guards(&self) -> (Module, Arc<Links>) {
        let (original, mut links) = (self.module(), self.links().clone());
        let mut module = original.clone();
        let kind = module.context().op_kind(GUARD);
        let mut add = |next: Op, operands: &[Value], run| {
            let state = OpState::new(kind).operands(operands);
            let op = module.create_op_at(InsertPoint::Before(next), state.at(original.span(next)));
            links.own.insert(op, run);
        };
        const ENTRY: &Meaning = &Meaning::new(|step| in_subject(step, assume));
        const INPUT: &Meaning = &Meaning::new(assume);
        const OUTPUT: &Meaning = &Meaning::new(check);
        const FINAL_MEMORY: &Meaning = &Meaning::new(|step| in_subject(step, check));
        const EXIT: &Meaning = &Meaning::new(|step| in_subject(step, exit));

        let constrained = |values: &[Value]| {
            let has_invariant = |&value: &_| self.invariant(original.value_type(value)).is_some();
            Vec::from_iter(values.iter().copied().filter(has_invariant))
        };
        let is_buffer = |&value: &Value| {
            let kind = original.context().type_kind(original.value_type(value));
            matches!(kind, TypeKind::MemRef { .. })
        };
        let roots = [original.root()].into_iter();
        let roots = roots.chain(self.links().roots.iter().copied());
        for op in roots.flat_map(|root| original.walk(root)) {
            let (operands, results) = (original.operands(op), original.results(op));
            let function = original.parent_op(op);
            if let Some(function) = function.filter(|&op| original.is_function(op)) {
                let body = original.regions(function)[0];
                let mut parameters = constrained(original.entry_arguments(body));
                let first = (original.entry_block(body)).and_then(|entry| original.first_op(entry));
                if first == Some(op) && !parameters.is_empty() {
                    add(op, &parameters, ENTRY);
                }
                if original.has_trait(op, Trait::ReturnLike) || self.is_return(op) {
                    parameters.retain(is_buffer);
                    if !parameters.is_empty() {
                        add(op, &parameters, FINAL_MEMORY);
                    }
                    add(op, operands, EXIT);
                }
            }
            if self.callee(op).is_some()
                && let passed @ [_, ..] = &constrained(operands)[..]
            {
                add(op, passed, OUTPUT);
            }
            if let Some(next) = original.next_op(op).filter(|_| self.gives_inputs(op)) {
                let buffers = operands.iter().copied().filter(is_buffer);
                let given = constrained(&Vec::from_iter(results.chain(buffers)));
                if !given.is_empty() {
                    add(next, &given, INPUT);
                }
            }
        }
        (module, Arc::new(links))
    }
}

type Outcome = Result<Flow, Unsupported>;

fn nothing() -> Outcome {
    Ok(Flow::Results(Data::new()))
}

fn require(step: &mut Step<'_>) -> Outcome {
    const REASON: &str = "a precondition does not hold";
    let (condition, values) = (step.operand(0).scalar(), &step.operands()[1..]);
    let is_false = step.negation(condition.bits);
    let fails = step.any([condition.poison, is_false]);
    if values.is_empty() {
        step.ub_if(fails, REASON);
    }
    let mut results = Data::new();
    for value in values {
        let mut lanes = value.lanes().to_vec();
        for lane in &mut lanes {
            step.poison_if(lane, fails, REASON);
        }
        results.push(lanes.into_iter().collect());
    }
    Ok(Flow::Results(results))
}

/// Runs `meaning` only in the function under test, and not in those that it calls.
fn in_subject(step: &mut Step<'_>, meaning: fn(&mut Step<'_>) -> Outcome) -> Outcome {
    match step.program.guard().map(|(subject, _)| subject) == step.module().parent_op(step.op()) {
        true => meaning(step),
        false => nothing(),
    }
}

fn guard(step: &Step<'_>) -> Guard {
    step.program.guard().expect("the program has guards").1
}

fn assume(step: &mut Step<'_>) -> Outcome {
    demand_invariants(step, "an input breaks the invariant of its type")
}

fn check(step: &mut Step<'_>) -> Outcome {
    match guard(step) {
        Guard::Outputs => {
            let has_invariant =
                |ty| matches!(step.program.invariant(ty), Some(Invariant::Function(_)));
            let types = step.module().operand_types(step.op());
            if types
                .into_iter()
                .any(|ty| has_invariant(ty) && is_opaque(step, ty))
            {
                return Err(Unsupported::new(format!(
                    "{GUARD}, in a value whose elements have no model"
                )));
            }
            demand_invariants(step, "a value breaks the invariant of its type")
        }
        _ => nothing(),
    }
}

fn exit(step: &mut Step<'_>) -> Outcome {
    const REASON: &str = "the function gives a result";
    match guard(step) {
        Guard::AnyResult if step.operands().is_empty() => step.ub_if(Term::TRUE, REASON),
        Guard::AnyResult => {
            for position in 0..step.operands().len() {
                let ty = step.program.representation(step.operand_type(position));
                let has_elements = step.context().element_count(ty) != Some(0)
                    && matches!(
                        step.layout(ty)?.extent,
                        Extent::Scalar | Extent::Fixed(_) | Extent::Rule(_)
                    );
                match has_elements {
                    true => ub_if_any(step, position, ty, REASON, |step, lane| {
                        Ok(step.negation(lane.poison))
                    })?,
                    false => step.ub_if(Term::TRUE, REASON),
                }
            }
        }
        Guard::TrueResult => {
            let result = step.operand(0).scalar();
            let is_true = step.unless(result.bits, result.poison);
            step.ub_if(is_true, REASON);
        }
        _ => return check(step),
    }
    nothing()
}

/// Whether the values of `ty` are only handles, as a memref is where accesses are taken as events.
fn is_opaque(step: &Step<'_>, ty: Type) -> bool {
    step.layout(ty)
        .is_ok_and(|layout| layout.element == Element::Opaque)
}

/// It is UB for an operand, or an element of one, to break its invariant. Poison breaks none.
fn demand_invariants(step: &mut Step<'_>, reason: &'static str) -> Outcome {
    let count = step.operands().len();
    let demand = |position| {
        let ty = step.operand_type(position);
        let represented = step.program.representation(ty);
        match step.program.invariant(ty) {
            _ if is_opaque(step, ty) => Ok(()),
            Some(Invariant::Function(condition)) => {
                let body = step.body(step.module().regions(condition.function)[0])?;
                let breaks = move |step: &mut Step<'_>, value: Datum| {
                    let holds = body.run(step, [value].into_iter().collect(), &[])?[0].scalar();
                    let is_false = step.negation(holds.bits);
                    Ok(step.unless(is_false, holds.poison))
                };
                if step.context().is_shaped(ty) {
                    return ub_if_any(step, position, ty, reason, move |step, lane| {
                        breaks(step, lane.into())
                    });
                }
                let value = step.operand(position).clone();
                let is_broken = breaks(step, value)?;
                step.ub_if(is_broken, reason);
                Ok(())
            }
            Some(Invariant::Unknown) if guard(step) == Guard::PlainInputs => {
                let is_integer = matches!(step.layout(ty)?.element, Element::Integer(_));
                ub_if_any(step, position, represented, reason, move |step, lane| {
                    let most = step.int_like(lane.bits, is_integer.into());
                    let is_larger = step.ult(most, lane.bits);
                    Ok(step.unless(is_larger, lane.poison))
                })
            }
            _ => Ok(()),
        }
    };
    match (0..count).try_for_each(demand) {
        Ok(()) => nothing(),
        Err(lack) => Err(lack.without_event(GUARD)),
    }
}

/// It is UB for `test` to hold of any element of the operand at `position`.
fn ub_if_any(
    step: &mut Step<'_>,
    position: usize,
    ty: Type,
    reason: &'static str,
    test: impl Fn(&mut Step<'_>, Lane) -> Result<Term, Unsupported> + 'static,
) -> Result<(), Unsupported> {
    let visit = move |step: &mut Step<'_>, lane| {
        let holds = test(step, lane)?;
        step.ub_if(holds, reason);
        Ok(())
    };
    let value = step.operand(position);
    if step.layout(ty)?.is_exact() {
        return value.lanes().iter().try_for_each(|&lane| visit(step, lane));
    }
    let shaped = step.shaped_as(value, ty)?;
    let sizes = shaped.sizes.clone();
    step.tabulate_shaped(Element::Integer(1), &sizes, move |step, index| {
        let lane = step.element(&shaped, index)?;
        visit(step, lane).map(|()| Lane::defined(Term::TRUE))
    })
    .map(drop)
}
