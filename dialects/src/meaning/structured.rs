//! The one meaning of all structured ops: a nest of loops that runs a body on elements of the
//! operands, and writes what it yields to the outputs.
//!
//! It is stated as a gather. An element of an output fixes the loops that index it, and is a fold
//! in index order over the other loops, which are called free. Where the output's map has a result
//! that is not a loop of its own, only the iterations that reach the element take part.

use std::rc::Rc;

use foldcheck_ir::{AffineExpr, Type, TypeKind};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Datum, Element, Indices, Lane, Lanes, OpenPoint, Shaped, Step, Unsupported, View,
};

use super::loop_nest::{IterationSpace, OUT_OF_BOUNDS, contains, is_linear};
use super::{Computation, IteratorKind, LoopNest, OpenOrder};

const RACE: &str = "two iterations of a parallel loop write one element";

/// A structured op, ready to run.
pub struct Structured {
    pub nest: LoopNest,
    /// The inputs and then the outputs, each with its type. A scalar has rank 0.
    pub operands: Vec<(Datum, Type)>,
    pub body: Computation,
}

struct Operand {
    sizes: Indices,
    element: Element,
    /// Absent for a buffer that need not be read.
    contents: Option<Shaped>,
    view: Option<View>,
}

/// How the iterations reach the elements of one output.
struct Placement {
    /// Each loop that a dimension of the output fixes, with that dimension.
    fixed: Vec<(usize, usize)>,
    /// The other loops. Those with one iteration are in neither list, and stay at 0.
    free: Vec<usize>,
    /// The dimensions along which an iteration may miss a given element.
    guarded: Vec<usize>,
}

/// One execution of a structured op.
struct Execution {
    nest: LoopNest,
    body: Computation,
    operands: Vec<Operand>,
    inputs: usize,
    space: IterationSpace,
    placements: Vec<Placement>,
}

/// The rule for the elements of one output.
struct Gather {
    execution: Rc<Execution>,
    /// That output, and then the others that must be accumulated along with it.
    carried: Vec<usize>,
    /// For each of those, set if the order of its reduction is open.
    orders: Vec<Option<OpenOrder>>,
    /// Whether an element that no iteration writes is lost (O22).
    is_uninitialised: bool,
    /// The free parallel loops that the output's map uses, so that they need not race.
    may_race: Vec<usize>,
    race_is_ub: bool,
}

impl Structured {
    /// Runs the op. It writes the outputs that are buffers, and gives the others.
    pub fn run(self, step: &mut Step<'_>) -> Result<Data, Unsupported> {
        let types = Vec::from_iter(self.operands.iter().map(|&(_, ty)| ty));
        let execution = Rc::new(self.prepare(step)?);
        execution.note_overlaps(step)?;
        let (mut results, mut writes) = (Data::new(), Vec::new());
        for (position, output) in execution.operands.iter().enumerate().skip(execution.inputs) {
            let gather = Gather::new(step, &execution, position - execution.inputs)?;
            let rule = move |step: &mut Step<'_>, index: &[Term]| gather.element(step, index);
            let sizes = &output.sizes;
            match &output.view {
                Some(view) => {
                    writes.push((view, step.tabulate_shaped(output.element, sizes, rule)?))
                }
                None => results.push(step.tabulate(types[position], sizes, rule)?),
            }
        }
        for (view, contents) in writes {
            step.write_view(view, &contents)?;
        }
        Ok(results)
    }

    fn prepare(self, step: &mut Step<'_>) -> Result<Execution, Unsupported> {
        let (nest, body) = (self.nest, self.body);
        let operands = self.operands.iter();
        let operands = operands.map(|(datum, ty)| Operand::new(step, datum, *ty));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        let sizes = Vec::from_iter(operands.iter().map(|operand| operand.sizes.clone()));
        let space = nest.space(step, &sizes)?;
        if body.outputs.is_empty() {
            return Err(Unsupported::no_model(
                "has no output for its body to compute",
            ));
        }
        let inputs = operands.len() - body.outputs.len();
        if space.is_unchecked[inputs..].contains(&true) {
            return Err(Unsupported::no_model("has an output map with no model"));
        }
        let placement = |output: usize| {
            let results = &nest.maps[output].results;
            Placement::new(step, results, &sizes[output], &space.trips)
        };
        let placements = Vec::from_iter((inputs..operands.len()).map(placement));
        for (position, operand) in operands.iter_mut().enumerate() {
            let may_be_kept = position >= inputs && !placements[position - inputs].is_one_to_one();
            if let Some(view) = &operand.view
                && (may_be_kept || !body.unread.contains(&position))
            {
                operand.contents = Some(step.read_view(view)?);
            }
        }
        Ok(Execution {
            nest,
            body,
            operands,
            inputs,
            space,
            placements,
        })
    }
}

impl Operand {
    fn new(step: &mut Step<'_>, datum: &Datum, ty: Type) -> Result<Self, Unsupported> {
        if let TypeKind::MemRef { .. } = step.context().type_kind(ty) {
            let view = step.view_as(datum, ty)?;
            return Ok(Self {
                sizes: view.sizes.clone(),
                element: view.element.element,
                contents: None,
                view: Some(view),
            });
        }
        let shaped = step.shaped_as(datum, ty)?;
        Ok(Self {
            sizes: shaped.sizes.clone(),
            element: shaped.element,
            contents: Some(shaped),
            view: None,
        })
    }

    fn poison(&self, step: &mut Step<'_>) -> Lane {
        Lane::poison(step, self.element.width())
    }

    fn at(&self, step: &mut Step<'_>, index: &[Term]) -> Result<Lane, Unsupported> {
        match &self.contents {
            Some(contents) => step.element(contents, index),
            None => Ok(self.poison(step)),
        }
    }
}

impl Placement {
    fn new(step: &mut Step<'_>, map: &[AffineExpr], sizes: &[Term], trips: &[Term]) -> Self {
        let (mut fixed, mut free) = (Vec::new(), Vec::new());
        for (dim, &count) in trips.iter().enumerate() {
            let own = AffineExpr::Dim(dim as u32);
            match map.iter().position(|index| *index == own) {
                _ if step.known(count) == Some(1) => {}
                Some(position) => fixed.push((dim, position)),
                None => free.push(dim),
            }
        }
        let may_miss = |&position: &usize| {
            let is_first = !map[..position].contains(&map[position]);
            let is_own_loop = matches!(map[position], AffineExpr::Dim(_)) && is_first;
            !is_own_loop && step.known(sizes[position]) != Some(1)
        };
        Self {
            fixed,
            free,
            guarded: (0..map.len()).filter(may_miss).collect(),
        }
    }

    /// Whether each element is written by exactly one iteration.
    fn is_one_to_one(&self) -> bool {
        self.free.is_empty() && self.guarded.is_empty()
    }
}

/// Notes a race, which is UB unless the alternative lets the iterations run in any order (O21).
fn note_race(step: &mut Step<'_>, is_ub: bool, races: Term, reason: &'static str) {
    if is_ub {
        step.ub_if(races, reason);
    } else {
        step.approximate_if(races, "has iterations that may run in any order");
    }
}

impl Execution {
    /// Notes a race that any iteration has.
    fn note_race(&self, step: &mut Step<'_>, races: Term, reason: &'static str) {
        let races = step.unless(races, self.space.is_empty);
        let races = step.folded(races);
        if races != Term::FALSE {
            let is_ub = !step.takes_alternative(OpenPoint::AnyOrder);
            note_race(step, is_ub, races, reason);
        }
    }

    fn note_overlaps(&self, step: &mut Step<'_>) -> Result<(), Unsupported> {
        let operands = self.operands.iter().enumerate();
        let buffers = operands.filter_map(|(position, each)| Some((position, each.view.as_ref()?)));
        for output in buffers.clone().filter(|buffer| buffer.0 >= self.inputs) {
            for other in buffers.clone().take_while(|other| other.0 < output.0) {
                if other.0 < self.inputs && self.body.unread.contains(&other.0) {
                    continue;
                }
                let overlaps = step.overlap(output.1, other.1)?;
                if overlaps != Term::FALSE {
                    let is_in_place = self.is_in_place(step, [output, other]);
                    let races = step.unless(overlaps, is_in_place);
                    self.note_race(step, races, "an output overlaps another operand");
                    self.promise_apart(step, [output, other], is_in_place != Term::FALSE)?;
                }
            }
            // The body sees memory as it was before the op, which is wrong for a cell of an output.
            for captured in &self.body.captured {
                let overlaps = step.overlap(output.1, captured)?;
                let reason = "may load from one of its outputs";
                let is_ub = step.opaque(0, &[], 1, overlaps, reason);
                let is_ub = step.and(overlaps, is_ub);
                step.ub_if(is_ub, "the body loads from an output");
            }
        }
        Ok(())
    }

    /// Tells proofs of an overlap that is certain to be UB, so that they need not allow for it.
    fn promise_apart(
        &self,
        step: &mut Step<'_>,
        [output, other]: [(usize, &View); 2],
        may_be_in_place: bool,
    ) -> Result<(), Unsupported> {
        let first_iteration = step.indices(&vec![0; self.space.trips.len()]);
        let starts_at_origin = [output.0, other.0].into_iter().all(|position| {
            let index = self.nest.index(step, position, &first_iteration);
            index.into_iter().all(|part| step.known(part) == Some(0))
        });
        if self.space.is_empty == Term::FALSE
            && starts_at_origin
            && !step.takes_alternative(OpenPoint::AnyOrder)
        {
            step.promise_apart([output.1, other.1], may_be_in_place)?;
        }
        Ok(())
    }

    /// Whether each iteration uses the same cell of two operands, and no other iteration uses it.
    fn is_in_place(&self, step: &mut Step<'_>, pair: [(usize, &View); 2]) -> Term {
        let may_be = |(position, _): (usize, _)| match position.checked_sub(self.inputs) {
            Some(output) => self.placements[output].is_one_to_one(),
            None => self.nest.maps[position].results.iter().all(is_linear),
        };
        if !pair.into_iter().all(may_be) || pair[0].1.element_bytes() != pair[1].1.element_bytes() {
            return Term::FALSE;
        }
        // Both addresses are linear in the loops, so one step along each loop decides.
        let trips = &self.space.trips;
        let mut conditions = Vec::new();
        for moved in 0..=trips.len() {
            let iteration = Vec::from_iter((0..trips.len()).map(|dim| i64::from(dim == moved)));
            let iteration = step.indices(&iteration);
            let [first, second] = pair.map(|(position, view)| {
                let index = self.nest.index(step, position, &iteration);
                step.address(view, &index)
            });
            let is_same = step.same_address(first, second);
            let runs = step.is_within(&iteration, trips);
            let is_skipped = step.negation(runs);
            conditions.push(step.any([is_skipped, is_same]));
        }
        step.all(conditions)
    }

    /// An output, and the others whose running totals it needs.
    fn carried_with(&self, output: usize) -> Result<Vec<usize>, Unsupported> {
        let (mut carried, own) = (vec![output], &self.placements[output]);
        let is_missing = |carried: &[usize], other: usize| {
            let needed_by = &self.body.outputs[other].needed_by;
            !carried.contains(&other)
                && !self.placements[other].free.is_empty()
                && needed_by.iter().any(|user| carried.contains(user))
        };
        while let Some(other) = (0..self.placements.len()).find(|&each| is_missing(&carried, each))
        {
            let theirs = &self.placements[other];
            if theirs.free != own.free || !(own.guarded.is_empty() && theirs.guarded.is_empty()) {
                return Err(Unsupported::no_model(
                    "has an output that depends on one with other loops",
                ));
            }
            carried.push(other);
        }
        Ok(carried)
    }
}

impl Gather {
    fn new(
        step: &mut Step<'_>,
        execution: &Rc<Execution>,
        output: usize,
    ) -> Result<Self, Unsupported> {
        let (nest, trips) = (&execution.nest, &execution.space.trips);
        let (position, placement) = (execution.inputs + output, &execution.placements[output]);
        let mut may_race = Vec::new();
        for &dim in &placement.free {
            let is_dim = |expr: &AffineExpr| *expr == AffineExpr::Dim(dim as u32);
            let uses_dim = |&at: &usize| contains(&nest.maps[position].results[at], &is_dim);
            match nest.iterators[dim] {
                IteratorKind::Reduction => {}
                IteratorKind::Parallel if placement.guarded.iter().any(uses_dim) => {
                    may_race.push(dim)
                }
                IteratorKind::Parallel => {
                    let second = step.index(1);
                    let repeats = step.is_within(&[second], &[trips[dim]]);
                    execution.note_race(step, repeats, RACE);
                }
            }
        }
        let carried = execution.carried_with(output)?;
        let free: Indices = placement.free.iter().map(|&dim| trips[dim]).collect();
        let count = step.element_count(&free);
        let reduces = nest.iterators.contains(&IteratorKind::Reduction);
        let order = |&output: &usize| {
            let accumulation = execution.body.outputs[output].accumulation;
            accumulation.filter(|_| reduces)?.open_order(step, count)
        };
        let orders = carried.iter().map(order).collect();
        let may_be_unwritten =
            !placement.guarded.is_empty() || step.known(count).is_none_or(|count| count == 0);
        Ok(Self {
            is_uninitialised: may_be_unwritten
                && execution.body.unread.contains(&position)
                && execution.operands[position].view.is_none()
                && step.takes_alternative(OpenPoint::UnwrittenOutputs),
            race_is_ub: may_race.is_empty() || !step.takes_alternative(OpenPoint::AnyOrder),
            execution: execution.clone(),
            carried,
            orders,
            may_race,
        })
    }

    fn element(&self, step: &mut Step<'_>, index: &[Term]) -> Result<Lane, Unsupported> {
        let Execution { nest, space, .. } = &*self.execution;
        let (inputs, operands) = (self.execution.inputs, &self.execution.operands);
        let (own, placement) = (self.carried[0], &self.execution.placements[self.carried[0]]);
        let mut iteration = step.indices(&vec![0; space.trips.len()]);
        for &(dim, position) in &placement.fixed {
            iteration[dim] = index[position];
        }
        let is_overwritten =
            placement.is_one_to_one() && self.execution.body.unread.contains(&(inputs + own));
        let mut start = Lanes::new();
        for &output in &self.carried {
            let operand = &operands[inputs + output];
            start.push(match output == own {
                true if is_overwritten || self.is_uninitialised => operand.poison(step),
                true if !placement.guarded.is_empty() => operand.at(step, index)?,
                _ => {
                    let index = nest.index(step, inputs + output, &iteration);
                    operand.at(step, &index)?
                }
            });
        }
        if placement.free.is_empty() {
            return Ok(self.visit(step, index, &iteration, &start)?[0]);
        }
        if !self.may_race.is_empty() {
            start.push(Lane::defined(step.index(-1)));
        }
        let sizes: Indices = placement.free.iter().map(|&dim| space.trips[dim]).collect();
        let totals = step.reduce(&sizes, &start, |step, free, totals| {
            for (&dim, &value) in placement.free.iter().zip(free) {
                iteration[dim] = value;
            }
            self.visit(step, index, &iteration, totals)
        })?;
        Ok(totals[0])
    }

    /// What is carried for the element at `index` after an iteration, which may miss it.
    fn visit(
        &self,
        step: &mut Step<'_>,
        index: &[Term],
        iteration: &[Term],
        totals: &[Lane],
    ) -> Result<Lanes, Unsupported> {
        let (execution, own) = (&*self.execution, self.carried[0]);
        let guarded = &execution.placements[own].guarded;
        if guarded.is_empty() {
            return self.iterate(step, iteration, totals);
        }
        let written = (execution.nest).index(step, execution.inputs + own, iteration);
        let hits = Vec::from_iter(guarded.iter().map(|&at| step.equal(written[at], index[at])));
        let hits = step.all(hits);
        let value = step.either(
            hits,
            |step| Ok(self.iterate(step, iteration, &totals[..1])?[0]),
            |_| Ok(totals[0]),
        )?;
        let mut next = Lanes::from_elem(value, 1);
        // The position in the parallel loops of the last iteration that hit, or else -1.
        if let Some(&last) = totals.get(1) {
            let position = self.may_race.iter().fold(step.index(0), |outer, &dim| {
                let outer = step.product(outer, execution.space.trips[dim]);
                step.sum(outer, iteration[dim])
            });
            let is_harmless = [step.eq_int(last.bits, -1), step.equal(last.bits, position)];
            let is_harmless = step.any(is_harmless);
            let races = step.unless(hits, is_harmless);
            note_race(step, self.race_is_ub, races, RACE);
            next.push(Lane::select(step, hits, Lane::defined(position), last));
        }
        Ok(next)
    }

    /// Runs the body once, and gives the next total of each carried output.
    fn iterate(
        &self,
        step: &mut Step<'_>,
        iteration: &[Term],
        totals: &[Lane],
    ) -> Result<Lanes, Unsupported> {
        let execution = &*self.execution;
        let (mut elements, mut read) = (Vec::new(), Vec::new());
        for (position, operand) in execution.operands.iter().enumerate() {
            let output = position.checked_sub(execution.inputs);
            let index = execution.nest.index(step, position, iteration);
            if execution.space.is_unchecked[position] {
                let is_within = step.is_within(&index, &operand.sizes);
                let is_outside = step.negation(is_within);
                step.ub_if(is_outside, OUT_OF_BOUNDS);
            }
            let total = self.carried.iter().position(|&each| Some(each) == output);
            // An output that accumulates and is not carried has no bearing on those that are.
            let is_ignored = execution.body.unread.contains(&position)
                || output.is_some_and(|output| !execution.placements[output].free.is_empty());
            elements.push(match total {
                Some(slot) => totals[slot],
                None if is_ignored => operand.poison(step),
                None => {
                    let element = operand.at(step, &index)?;
                    read.extend(output.is_none().then_some((operand.element, element)));
                    element
                }
            });
        }
        let yielded = (execution.body.run)(step, &elements, iteration)?;
        for ((&output, order), &total) in self.carried.iter().zip(&self.orders).zip(totals) {
            if let Some(order) = order {
                let element = execution.operands[execution.inputs + output].element;
                order.note(step, element, [total, yielded[output]], &read);
            }
        }
        Ok(self.carried.iter().map(|&output| yielded[output]).collect())
    }
}
