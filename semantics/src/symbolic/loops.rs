//! Loops: unrolled trip by trip, or cut open to stand for any one trip.
//!
//! A cycle of blocks and an op whose regions repeat are one kind of thing here. Rotating, peeling
//! and splitting only change where the trips of a loop are taken to begin, never what it does.

use foldcheck_ir::{Block, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::environment::EnvironmentMark;
use super::executor::Executor;
use super::graph::{Arrival, Graph};
use super::heap::HeapMark;
use super::races::Iterations;
use super::schedule::{Cycle, Item};
use super::{Cut, Loop, Loops, Phase, Scope, Split};
use crate::Unsupported;
use crate::datum::Datum;
use crate::term::Term;

/// One loop while it runs.
struct Trips<'g> {
    graph: Graph<'g>,
    cycle: &'g Cycle,
    /// Whether a trip ends with the header, instead of starting with it. The values of the header
    /// that the rest reads then travel with each [`Arrival`], after its own.
    is_rotated: bool,
    exits: Vec<Arrival>,
    /// What each value that is used after the loop held when the loop was left.
    escaped: FxHashMap<Value, Datum>,
    /// Set if it is a parallel loop.
    iterations: Option<Iterations>,
}

/// A point to which a run can be taken back.
struct Mark {
    alive: Term,
    lengths: [usize; 10],
    heap: HeapMark,
    environment: EnvironmentMark,
}

impl<'a> Executor<'a, '_> {
    /// Runs a loop, and gives the edges that leave it.
    pub(super) fn run_loop(
        &mut self,
        graph: Graph<'_>,
        cycle: &Cycle,
        entry: Arrival,
    ) -> Result<Vec<Arrival>, Unsupported> {
        self.run.repeats = true;
        let mut trips = Trips {
            graph,
            cycle,
            is_rotated: false,
            exits: Vec::new(),
            escaped: FxHashMap::default(),
            iterations: self.begin_iterations(graph)?,
        };
        match self.options.loops {
            Loops::Unroll { trips: count, .. } => self.unroll(&mut trips, Some(entry), count)?,
            Loops::Full => {
                if !self.unroll_constant(&mut trips, entry, usize::MAX)? {
                    let reason = "the number of trips is not a constant";
                    return Err(Unsupported::new(reason).out_of_budget());
                }
            }
            Loops::Cut(cut) => {
                let mark = self.mark();
                if !self.unroll_constant(&mut trips, entry.clone(), cut.constant_trips)? {
                    self.roll_back(mark);
                    trips.exits.clear();
                    trips.escaped.clear();
                    trips.iterations.iter_mut().for_each(Iterations::clear);
                    self.cut_as_asked(&mut trips, entry, cut)?;
                }
            }
        }
        if let Some(iterations) = trips.iterations {
            self.end_iterations(iterations)?;
        }
        self.values.extend(trips.escaped);
        Ok(trips.exits)
    }

    /// Runs one trip, and gives the edge into the next.
    fn trip(
        &mut self,
        trips: &mut Trips<'_>,
        mut entry: Arrival,
    ) -> Result<Option<Arrival>, Unsupported> {
        let cycle = trips.cycle;
        let header = cycle.body[0].node;
        if let Some(iterations) = &mut trips.iterations {
            iterations.begin_trip(&self.heap);
        }
        if !trips.is_rotated {
            return self.run_part(trips, &cycle.body, entry, header);
        }
        let own = entry.values.len() - cycle.header_values.len();
        let carried = entry.values.drain(own..).collect();
        self.define(cycle.header_values.iter().copied(), carried);
        match self.run_part(trips, &cycle.body[1..], entry, header)? {
            Some(entry) => self.run_header(trips, entry),
            None => Ok(None),
        }
    }

    /// Runs the header of a rotated loop, and gives the edge into the rest.
    fn run_header(
        &mut self,
        trips: &mut Trips<'_>,
        entry: Arrival,
    ) -> Result<Option<Arrival>, Unsupported> {
        let cycle = trips.cycle;
        let mut next = self.run_part(trips, &cycle.body[..1], entry, cycle.body[1].node)?;
        if trips
            .exits
            .iter()
            .any(|exit| exit.node == cycle.body[0].node)
        {
            return Err(Unsupported::new(
                "a loop whose first region repeats by itself",
            ));
        }
        if let Some(next) = &mut next {
            next.values.extend(self.data_of(&cycle.header_values)?);
        }
        Ok(next)
    }

    /// Runs `items`, and gives the edge to the node `until`. All other edges leave the loop.
    fn run_part(
        &mut self,
        trips: &mut Trips<'_>,
        items: &[Item],
        entry: Arrival,
        until: usize,
    ) -> Result<Option<Arrival>, Unsupported> {
        let path = entry.path;
        let arrivals = self.run_items(trips.graph, items, vec![entry])?;
        let (onward, exits): (_, Vec<_>) =
            arrivals.into_iter().partition(|edge| edge.node == until);
        // A value used after the loop is the one from the last part that was entered.
        for value in trips.cycle.escaping.iter().filter(|_| !exits.is_empty()) {
            let Some(latest) = self.values.get(value) else {
                continue;
            };
            let merged = match trips.escaped.get(value) {
                Some(earlier) => Datum::select(self.terms, path, latest, earlier),
                None => latest.clone(),
            };
            trips.escaped.insert(*value, merged);
        }
        trips.exits.extend(exits);
        Ok(self.merge(onward))
    }

    /// Runs this many trips, or fewer if no path goes on.
    fn repeat(
        &mut self,
        trips: &mut Trips<'_>,
        entry: Option<Arrival>,
        count: usize,
    ) -> Result<Option<Arrival>, Unsupported> {
        (0..count).try_fold(entry, |entry, _| {
            entry.map_or(Ok(None), |entry| self.trip(trips, entry))
        })
    }

    /// Unrolls until no path goes round again, or `count` trips could each have been the last.
    fn unroll(
        &mut self,
        trips: &mut Trips<'_>,
        mut next: Option<Arrival>,
        count: usize,
    ) -> Result<(), Unsupported> {
        let mut undecided_trips = 0;
        while let Some(entry) = next {
            if undecided_trips >= count || self.is_over_budget() {
                self.exhaust(entry.path);
                break;
            }
            let exits = trips.exits.len();
            next = self.trip(trips, entry)?;
            undecided_trips += usize::from(trips.exits.len() > exits);
        }
        Ok(())
    }

    /// Whether the loop ended after the same number of trips, at most `count`, on every input.
    fn unroll_constant(
        &mut self,
        trips: &mut Trips<'_>,
        mut entry: Arrival,
        count: usize,
    ) -> Result<bool, Unsupported> {
        for _ in 0..count {
            if self.is_over_budget() {
                break;
            }
            match self.trip(trips, entry)? {
                None => return Ok(true),
                Some(next) if trips.exits.is_empty() => entry = next,
                Some(_) => break,
            }
        }
        Ok(false)
    }

    fn cut_as_asked(
        &mut self,
        trips: &mut Trips<'_>,
        entry: Arrival,
        cut: Cut<'a>,
    ) -> Result<(), Unsupported> {
        let header = self.header_block(trips);
        let mut next = Some(entry.clone());
        if cut.rotates && self.tests_first(trips) {
            trips.is_rotated = true;
            next = self.run_header(trips, entry)?;
        }
        let split = cut
            .split
            .filter(|split| split.headers.contains(&header) && trips.iterations.is_none());
        let Split {
            peeled,
            factor,
            last_trips,
            keeps_rest_whole,
            ..
        } = split.unwrap_or_default();
        next = self.repeat(trips, next, peeled)?;
        if factor > 0 {
            next = self.cut(trips, next, Some(factor))?;
        }
        if keeps_rest_whole {
            self.options.loops = Loops::Cut(Cut { split: None, ..cut });
        }
        match last_trips {
            Some(count) => self.unroll(trips, next, count)?,
            None => drop(self.cut(trips, next, None)?),
        }
        self.options.loops = Loops::Cut(cut);
        Ok(())
    }

    /// Runs one trip on unknown values. Paths that would go round again end there.
    ///
    /// With a `factor`, this is a [`Phase`] of that many trips, and it gives the edge into the rest
    /// of the loop.
    fn cut(
        &mut self,
        trips: &mut Trips<'_>,
        entry: Option<Arrival>,
        factor: Option<usize>,
    ) -> Result<Option<Arrival>, Unsupported> {
        let Some(entry) = entry else {
            return Ok(None);
        };
        // What a trip changes is found by running one, which is taken back if it changed more.
        loop {
            let (mark, exits, escaped) = (self.mark(), trips.exits.len(), trips.escaped.clone());
            if let Some(rest) = self.cut_by_plan(trips, entry.clone(), factor)? {
                return Ok(self.merge(rest));
            }
            self.roll_back(mark);
            trips.exits.truncate(exits);
            trips.escaped = escaped;
            trips.iterations.iter_mut().for_each(Iterations::clear);
        }
    }

    /// Gives the edges into the rest of the loop, or nothing if the loop's plan had to grow.
    fn cut_by_plan(
        &mut self,
        trips: &mut Trips<'_>,
        mut entry: Arrival,
        factor: Option<usize>,
    ) -> Result<Option<Vec<Arrival>>, Unsupported> {
        let phase = factor.map(|_| Phase {
            enters: self.terms.variable(1),
            goes_on: self.terms.variable(1),
        });
        let mut rest = Vec::from_iter(phase.map(|phase| self.divert(&mut entry, phase.enters)));

        let (header, index) = (self.header_block(trips), self.run.loops.len());
        let op: Op = self
            .module()
            .block_op(header)
            .expect("the loop is in a function");
        let types = self.carried_types(trips, entry.values.len());
        let opened = self.open(op, (header, index), &types, &mut entry)?;
        let entered = self.when(entry.path);
        let before_entry = self.run.prefix();
        let state = entry.values.clone();
        let invariant = match trips.graph {
            Graph::Regions(op, operands) if !trips.is_rotated => {
                self.loop_invariant(op, operands, &state)?
            }
            _ => Term::TRUE,
        };
        let violated = self.terms.unless(entered, invariant);
        self.run
            .excluded
            .extend((invariant != Term::TRUE).then_some(violated));

        let position = entry.position.term;
        self.run.loops.push(Loop {
            header,
            is_structured: matches!(trips.graph, Graph::Regions(..)),
            is_counted: matches!(trips.graph, Graph::Regions(..))
                && self
                    .program
                    .meaning(op)?
                    .is_some_and(|meaning| meaning.is_counted),
            tests_first: self.tests_first(trips),
            parent: self.scopes.last().copied(),
            entered,
            position,
            initial: opened.initial.clone(),
            state: opened.state.clone(),
            invariant,
            repeats: Term::FALSE,
            next: opened.state.clone(),
            contents: Vec::new(),
            left_behind: Default::default(),
            parallel: None,
            phase,
            has_events: false,
            before_entry,
            before_repeat: before_entry,
        });
        let events = self.run.events.len();
        self.scopes.push(Scope::Loop(index));
        self.heap.cut_depth += 1;
        let mut again = self.repeat(trips, Some(entry), factor.unwrap_or(1))?;
        if self.run.events.len() > events {
            self.heap.expose_addressed();
        }
        let has_grown = again
            .as_ref()
            .is_some_and(|again| self.grow_plan(header, &opened, again));
        if let Some(again) = again.as_mut().filter(|_| !has_grown) {
            rest.extend(phase.map(|phase| self.divert(again, phase.goes_on)));
            self.close(op, index, &opened, again)?;
        }
        self.heap.cut_depth -= 1;
        self.scopes.pop();
        if has_grown {
            return Ok(None);
        }
        if let Some(iterations) = &mut trips.iterations {
            let counters = &state[..self.module().block_arguments(header).len()];
            self.run.loops[index].parallel =
                Some(self.cut_iterations(iterations, counters, before_entry));
        }
        self.run.loops[index].has_events = self.run.events.len() > events;
        self.run.loops[index].before_repeat = self.run.prefix();
        if let Some(again) = again {
            self.run.loops[index].repeats = self.stop(again.path);
        }
        Ok(Some(rest))
    }

    /// The type of each of the `count` values that a trip starts with, where it has one.
    fn carried_types(&self, trips: &Trips<'_>, count: usize) -> Vec<Option<Type>> {
        let (module, first) = (
            self.module(),
            trips.cycle.body[usize::from(trips.is_rotated)].node,
        );
        let own = module.block_arguments(self.block_of(trips, first));
        let header_values = trips
            .cycle
            .header_values
            .iter()
            .filter(|_| trips.is_rotated);
        let mut types: Vec<_> = own
            .iter()
            .chain(header_values)
            .map(|&value| Some(module.value_type(value)))
            .collect();
        let results = match trips.graph {
            Graph::Regions(op, _) => module.result_types(op),
            Graph::Blocks(..) => Default::default(),
        };
        if let Graph::Regions(op, _) = trips.graph
            && matches!(self.program.meaning(op), Ok(Some(meaning)) if meaning.repeats_results)
        {
            types.extend(
                results
                    .iter()
                    .copied()
                    .cycle()
                    .take(count - types.len())
                    .map(Some),
            );
        } else if types.len() + results.len() <= count {
            types.resize(count - results.len(), None);
            types.extend(results.into_iter().map(Some));
        }
        types.resize(count, None);
        types
    }

    /// Narrows `edge` to where `keeps` holds, and gives the remainder.
    fn divert(&mut self, edge: &mut Arrival, keeps: Term) -> Arrival {
        let diverted = Arrival {
            path: self.terms.unless(edge.path, keeps),
            ..edge.clone()
        };
        edge.path = self.terms.all([edge.path, keeps]);
        diverted
    }

    /// The first block of a node of the loop's graph.
    fn block_of(&self, trips: &Trips<'_>, node: usize) -> Block {
        match trips.graph {
            Graph::Blocks(blocks, _) => blocks[node],
            Graph::Regions(op, _) => {
                let module = self.module();
                let entry = module.entry_block(module.regions(op)[node]);
                entry.expect("a region of a loop has a block")
            }
        }
    }

    fn header_block(&self, trips: &Trips<'_>) -> Block {
        self.block_of(trips, trips.cycle.body[0].node)
    }

    /// Whether the header only decides between leaving and a body that does the rest of the work.
    fn tests_first(&self, trips: &Trips<'_>) -> bool {
        let does_work = |item: &Item| {
            let block = self.block_of(trips, item.node);
            item.cycle.is_some() || self.module().ops(block).nth(1).is_some()
        };
        trips.cycle.header_has_one_successor && trips.cycle.body[1..].iter().any(does_work)
    }

    fn mark(&self) -> Mark {
        let run = &self.run;
        let lengths = [
            run.ub.len(),
            run.aborts.len(),
            run.exhausted.len(),
            run.excluded.len(),
            run.approximations.len(),
            run.events.len(),
            run.loops.len(),
            run.nondets.len(),
            run.values.len(),
            run.inputs.len(),
        ];
        Mark {
            alive: self.alive,
            lengths,
            heap: self.heap.mark(),
            environment: self.environment.mark(),
        }
    }

    fn roll_back(&mut self, mark: Mark) {
        let (run, lengths) = (&mut self.run, mark.lengths);
        self.alive = mark.alive;
        self.heap.roll_back(mark.heap);
        self.environment.roll_back(mark.environment);
        run.ub.truncate(lengths[0]);
        run.aborts.truncate(lengths[1]);
        run.exhausted.truncate(lengths[2]);
        run.excluded.truncate(lengths[3]);
        run.approximations.truncate(lengths[4]);
        run.events.truncate(lengths[5]);
        run.loops.truncate(lengths[6]);
        run.nondets.truncate(lengths[7]);
        run.values.truncate(lengths[8]);
        self.truncate_inputs(lengths[9]);
    }
}
