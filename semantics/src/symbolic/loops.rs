//! Loops: unrolled trip by trip, or cut open to stand for any one trip.

use foldcheck_ir::Value;
use rustc_hash::FxHashMap;

use super::executor::Executor;
use super::graph::{Arrival, Graph};
use super::schedule::Cycle;
use super::{Loop, Loops, Scope};
use crate::Unsupported;
use crate::datum::{Data, Datum, Lane};
use crate::term::Term;

/// One pass through a loop's body.
struct Trip {
    again: Option<Arrival>,
    exits: Vec<Arrival>,
}

/// A point to which a run can be taken back.
struct Mark {
    alive: Term,
    lengths: [usize; 8],
}

impl Executor<'_, '_> {
    /// Runs a loop, and gives the edges that leave it.
    pub(super) fn run_loop(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        entry: Arrival,
    ) -> Result<Vec<Arrival>, Unsupported> {
        self.run.repeats = true;
        match self.options.loops {
            Loops::Unroll { trips, .. } => self.unroll(graph, cycle, entry, trips),
            Loops::Cut { constant_trips } => {
                let mark = self.mark();
                if let Some(exits) =
                    self.unroll_constant(graph, cycle, entry.clone(), constant_trips)?
                {
                    return Ok(exits);
                }
                self.roll_back(mark);
                self.cut(graph, cycle, entry)
            }
        }
    }

    fn trip(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        entry: Arrival,
    ) -> Result<Trip, Unsupported> {
        let header = entry.node;
        let arrivals = self.run_items(graph, &cycle.body, vec![entry])?;
        let (back, exits) = arrivals
            .into_iter()
            .partition(|arrival| arrival.node == header);
        Ok(Trip {
            again: self.merge(back),
            exits,
        })
    }

    /// Unrolls until no path goes round again, or `trips` trips could each have been the last.
    fn unroll(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        entry: Arrival,
        trips: usize,
    ) -> Result<Vec<Arrival>, Unsupported> {
        let mut exits = Vec::new();
        let mut escaped = FxHashMap::default();
        let mut undecided_trips = 0;
        let mut next = Some(entry);
        while let Some(entry) = next {
            if undecided_trips >= trips || self.is_over_budget() {
                self.exhaust(entry.path);
                break;
            }
            let path = entry.path;
            let trip = self.trip(graph, cycle, entry)?;
            if !trip.exits.is_empty() {
                undecided_trips += 1;
                self.keep_escaping(cycle, path, &mut escaped);
            }
            exits.extend(trip.exits);
            next = trip.again;
        }
        self.values.extend(escaped);
        Ok(exits)
    }

    /// A value used after the loop is the one from the last trip that was entered.
    fn keep_escaping(&mut self, cycle: &Cycle, path: Term, escaped: &mut FxHashMap<Value, Datum>) {
        for value in &cycle.escaping {
            let Some(latest) = self.values.get(value) else {
                continue;
            };
            let merged = match escaped.get(value) {
                Some(earlier) => Datum::select(self.terms, path, latest, earlier),
                None => latest.clone(),
            };
            escaped.insert(*value, merged);
        }
    }

    /// Unrolls a loop that makes the same number of trips, at most `trips`, on every input.
    fn unroll_constant(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        mut entry: Arrival,
        trips: usize,
    ) -> Result<Option<Vec<Arrival>>, Unsupported> {
        for _ in 0..trips {
            if self.is_over_budget() {
                break;
            }
            let trip = self.trip(graph, cycle, entry)?;
            match trip.again {
                None => return Ok(Some(trip.exits)),
                Some(again) if trip.exits.is_empty() => entry = again,
                Some(_) => break,
            }
        }
        Ok(None)
    }

    /// Runs the body once on unknown values. Paths that would go round again end there.
    fn cut(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        entry: Arrival,
    ) -> Result<Vec<Arrival>, Unsupported> {
        let entered = self.when(entry.path);
        let before_entry = self.run.prefix();
        let mut unknown = |lane: &Lane| Lane {
            bits: self.terms.variable(self.terms.width(lane.bits)),
            poison: self.terms.variable(1),
        };
        let state: Data = entry
            .values
            .iter()
            .map(|datum| datum.lanes().iter().map(&mut unknown).collect())
            .collect();
        if let Graph::Regions(op, operands) = graph {
            let holds = self.loop_invariant(op, operands, &state)?;
            let violated = self.terms.unless(entered, holds);
            self.run.excluded.push(violated);
        }

        let index = self.run.loops.len();
        for (slot, term) in state.iter().flat_map(Datum::terms).enumerate() {
            self.environment.likenesses.declare(term, (index, slot));
        }
        self.run.loops.push(Loop {
            parent: self.scopes.last().copied(),
            entered,
            position: entry.position.term,
            initial: entry.values.clone(),
            state: state.clone(),
            repeats: Term::FALSE,
            next: state.clone(),
            has_events: false,
            before_entry,
            before_repeat: before_entry,
        });
        let events = self.run.events.len();
        self.scopes.push(Scope::Loop(index));
        let trip = self.trip(
            graph,
            cycle,
            Arrival {
                values: state,
                ..entry
            },
        )?;
        self.scopes.pop();

        self.run.loops[index].has_events = self.run.events.len() > events;
        self.run.loops[index].before_repeat = self.run.prefix();
        if let Some(again) = trip.again {
            self.run.loops[index].repeats = self.stop(again.path);
            self.run.loops[index].next = again.values;
        }
        Ok(trip.exits)
    }

    fn mark(&self) -> Mark {
        let run = &self.run;
        let lengths = [
            run.ub.len(),
            run.aborts.len(),
            run.excluded.len(),
            run.approximations.len(),
            run.events.len(),
            run.loops.len(),
            run.nondets.len(),
            run.inputs.len(),
        ];
        Mark {
            alive: self.alive,
            lengths,
        }
    }

    fn roll_back(&mut self, mark: Mark) {
        let [
            ub,
            aborts,
            excluded,
            approximations,
            events,
            loops,
            nondets,
            inputs,
        ] = mark.lengths;
        self.alive = mark.alive;
        self.run.ub.truncate(ub);
        self.run.aborts.truncate(aborts);
        self.run.excluded.truncate(excluded);
        self.run.approximations.truncate(approximations);
        self.run.events.truncate(events);
        self.run.loops.truncate(loops);
        self.run.nondets.truncate(nondets);
        self.truncate_inputs(inputs);
    }
}
