//! Parallel loops. They run in row-major order, while the engines watch for races (O21).

use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Datum, Edge, Flow, Lane, Resumed, Step, Target, Unsupported};

use super::{Accumulation, CountedLoop, Wrapping, steer};
use foldcheck_ir::Type;

/// A nest of loops with one region, which takes the induction variables first.
pub struct ParallelLoop(pub Vec<CountedLoop>);

impl ParallelLoop {
    /// What a trip was given besides the induction variables.
    pub fn state<'a>(&self, trip: Resumed<'a>) -> &'a [Datum] {
        &trip.arguments[self.0.len()..]
    }

    /// The flow into the first or the next trip, which gets `state`, or else out with `results`.
    pub fn flow(
        &self,
        step: &mut Step<'_>,
        state: &[Datum],
        results: &[Datum],
    ) -> Result<Flow, Unsupported> {
        let (counters, when) = match step.resumed() {
            Some(trip) => self.advance(step, trip.arguments),
            None => self.start(step),
        };
        let counters = counters
            .into_iter()
            .map(|counter| Lane::defined(counter).into());
        let values: Data = counters.chain(state.iter().cloned()).collect();
        let edges = vec![
            Edge {
                when,
                to: Target::Region(0),
                values,
            },
            Edge::always(Target::Exit, results.into()),
        ];
        if step.resumed().is_some() {
            return Ok(Flow::Branch(edges));
        }
        let steering = self
            .0
            .iter()
            .flat_map(|range| [range.lower, range.upper, range.stride]);
        steer(step, &Vec::from_iter(steering), edges)
    }

    /// Notes a step of a float reduction, whose order may be open (O20): `total` and `value`, which
    /// are of type `ty`, gave `next`.
    pub fn note_rounding(
        &self,
        step: &mut Step<'_>,
        accumulation: Accumulation,
        ty: Type,
        [total, value, next]: [&Datum; 3],
    ) -> Result<(), Unsupported> {
        let spans = self
            .0
            .iter()
            .map(|range| step.difference(range.upper.bits, range.lower.bits));
        let spans = Vec::from_iter(spans);
        let (most_trips, layout) = (step.element_count(&spans), step.layout(ty)?);
        let Some(order) = accumulation.open_order(step, most_trips) else {
            return Ok(());
        };
        if !layout.is_exact() {
            step.approximate_if(Term::TRUE, "may round in another order");
            return Ok(());
        }
        for ((&total, &value), &next) in total.lanes().iter().zip(value.lanes()).zip(next.lanes()) {
            order.note(
                step,
                layout.element,
                [total, next],
                &[(layout.element, value)],
            );
        }
        Ok(())
    }

    /// On every trip, each induction variable is defined and within its bounds.
    pub fn invariant(&self, step: &mut Step<'_>, arguments: &[Datum]) -> Term {
        let ranges = self.0.iter().enumerate();
        let each =
            Vec::from_iter(ranges.map(|(depth, range)| range.invariant(step, &arguments[depth..])));
        step.all(each)
    }

    /// The first values of the induction variables, and whether there is a trip with them.
    fn start(&self, step: &mut Step<'_>) -> (Vec<Term>, Term) {
        let mut tests = Vec::new();
        for range in &self.0 {
            range.require_positive_step(step);
            tests.push(step.slt(range.lower.bits, range.upper.bits));
        }
        (
            self.0.iter().map(|range| range.lower.bits).collect(),
            step.all(tests),
        )
    }

    /// As [`Self::start`], for the trip after the one that had these arguments.
    fn advance(&self, step: &mut Step<'_>, arguments: &[Datum]) -> (Vec<Term>, Term) {
        let mut counters = Vec::from_iter(
            arguments[..self.0.len()]
                .iter()
                .map(|counter| counter.scalar().bits),
        );
        // Whether one of the loops inside the one at `depth` has another trip.
        let mut goes_on = Term::FALSE;
        for (depth, range) in self.0.iter().enumerate().rev() {
            let (counter, stride) = (counters[depth], range.stride.bits);
            let overflows = Wrapping::Add.overflows(step, true, counter, stride);
            let overflows = step.unless(overflows, goes_on);
            step.ub_if(overflows, "the induction variable overflows");
            let mut next = step.add(counter, stride);
            let is_within = step.slt(next, range.upper.bits);
            if depth > 0 {
                next = step.ite(is_within, next, range.lower.bits);
            }
            if goes_on != Term::FALSE {
                next = step.ite(goes_on, counter, next);
            }
            counters[depth] = next;
            goes_on = step.any([goes_on, is_within]);
        }
        (counters, goes_on)
    }
}
