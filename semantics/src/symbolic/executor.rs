//! Runs functions, regions and blocks, op by op.

use foldcheck_ir::{Block, Module, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::carried::Plan;
use super::events::Position;
use super::graph::{Arrival, Graph};
use super::heap::Heap;
use super::inputs::InputIndex;
use super::schedule::{Item, Schedule};
use super::{Approximation, Environment, Loops, Options, Run, Scope};
use crate::datum::{Data, Datum};
use crate::limits::{MAX_EXECUTION_DEPTH, MAX_TERMS, MAX_UNROLLED_OPS, OPS_PER_EVENT};
use crate::step::Effects;
use crate::term::{Term, Terms};
use crate::{Edge, Flow, Program, Target, Unsupported};

pub(super) struct Executor<'a, 't> {
    pub program: &'a Program<'a>,
    pub options: Options<'a>,
    pub terms: &'t mut Terms,
    pub environment: &'t mut Environment,
    pub run: Run,
    /// The values of the function that is running.
    pub values: FxHashMap<Value, Datum>,
    /// When the branches lead to the code that is running.
    pub guard: Term,
    /// When no path has stopped so far. Paths are exclusive, so one term serves them all.
    pub alive: Term,
    pub position: Position,
    pub scopes: Vec<Scope>,
    /// The innermost unknown op whose region is running.
    pub unknown_parent: Option<Op>,
    /// The functions that are running, outermost first.
    pub calls: Vec<Op>,
    pub depth: usize,
    pub effects: Effects,
    pub inputs: InputIndex,
    pub heap: Heap,
    /// By the header of a loop, what it is known to change.
    pub plans: FxHashMap<Block, Plan>,
}

impl<'a, 't> Executor<'a, 't> {
    pub fn new(
        program: &'a Program<'a>,
        options: Options<'a>,
        terms: &'t mut Terms,
        environment: &'t mut Environment,
    ) -> Self {
        Executor {
            program,
            options,
            position: Position::exactly(terms, 0),
            heap: Heap::new(&options, terms, environment),
            plans: FxHashMap::default(),
            terms,
            environment,
            run: Run::default(),
            values: FxHashMap::default(),
            guard: Term::TRUE,
            alive: Term::TRUE,
            scopes: Vec::new(),
            unknown_parent: None,
            calls: Vec::new(),
            depth: 0,
            effects: Effects::default(),
            inputs: InputIndex::default(),
        }
    }

    pub fn module(&self) -> &'a Module {
        self.program.module()
    }

    pub fn run_function(mut self, function: Op, arguments: &[Datum]) -> Result<Run, Unsupported> {
        if self.program.result_types(function).is_none() {
            self.unknown_parent = Some(function);
            self.run.approximations.push(Approximation {
                when: Term::TRUE,
                op: function,
                reason: "has no known meaning",
            });
        }
        self.run.excluded.extend(&self.environment.entry.excluded);
        let returns = self.run_to_return(function, arguments);
        self.environment.has_met_size_limit |= self.heap.budget.is_past_size_limit(self.terms);
        self.run.returns = returns?;
        self.run.is_abstract = self.heap.is_abstract;
        self.run.needs_types_apart = self.heap.needs_types_apart(self.environment);
        self.run.consulted = self.effects.consulted;
        Ok(self.run)
    }

    fn run_to_return(
        &mut self,
        function: Op,
        arguments: &[Datum],
    ) -> Result<Option<(Term, Data)>, Unsupported> {
        let Some(results) = self.inline(function, arguments.into(), true)? else {
            return Ok(None);
        };
        let types = self.program.result_types(function).unwrap_or_default();
        let seen = self.observe(function, types, &results)?;
        Ok(Some((self.alive, seen)))
    }

    /// Gives what the region yields, unless no path gets that far.
    pub fn run_region(
        &mut self,
        region: Region,
        arguments: Data,
    ) -> Result<Option<Data>, Unsupported> {
        let module = self.module();
        if self.depth >= MAX_EXECUTION_DEPTH {
            return Err(Unsupported::past_limit(
                "nested regions and calls",
                MAX_EXECUTION_DEPTH,
            ));
        }
        self.depth += 1;
        let yielded = match module.single_block(region) {
            Some(block) if module.block_successors(block).is_empty() => self
                .run_block(block, arguments)?
                .pop()
                .map(|exit| exit.values),
            _ => {
                let schedule = Schedule::new(module, region)?;
                let entry = Arrival {
                    node: 0,
                    path: Term::TRUE,
                    position: self.position,
                    memory: self.heap.memory.clone(),
                    values: arguments,
                };
                self.run_graph(
                    Graph::Blocks(&schedule.blocks, &schedule.index),
                    &schedule.items,
                    vec![entry],
                )?
            }
        };
        self.depth -= 1;
        Ok(yielded)
    }

    /// Gives the edges that leave the block.
    pub fn run_block(&mut self, block: Block, arguments: Data) -> Result<Vec<Edge>, Unsupported> {
        let module = self.module();
        self.define(module.block_arguments(block).iter().copied(), arguments);
        for op in module.ops(block) {
            match self.run_op(op).map_err(|unsupported| unsupported.at(op))? {
                Flow::Results(results) => self.define(module.results(op), results),
                Flow::Branch(edges) => return Ok(edges),
                Flow::Yield(values) if module.parent_op(op) == self.unknown_parent => {
                    self.yield_event(op, &values)?;
                    return Ok(vec![Edge::always(Target::Exit, Data::new())]);
                }
                Flow::Yield(values) => return Ok(vec![Edge::always(Target::Exit, values)]),
                Flow::Forward(_) | Flow::Call(..) | Flow::Event => {
                    unreachable!("`run_op` carries these out")
                }
            }
        }
        self.end_without_known_terminator(block)
    }

    fn end_without_known_terminator(&mut self, block: Block) -> Result<Vec<Edge>, Unsupported> {
        let parent = self.module().block_op(block);
        if let Some(parent) = parent.filter(|_| parent == self.unknown_parent) {
            self.end_unknown_region(parent)?;
            return Ok(vec![Edge::always(Target::Exit, Data::new())]);
        }
        if self.depth == 1 {
            // The event has taken the place of a return.
            self.stop(Term::TRUE);
            return Ok(Vec::new());
        }
        let last = self
            .module()
            .last_op(block)
            .or(parent)
            .expect("the block is inside an op");
        Err(Unsupported::new(format!("{} as a terminator", self.module().op_name(last))).at(last))
    }

    /// Runs an op, with its regions or its callee.
    fn run_op(&mut self, op: Op) -> Result<Flow, Unsupported> {
        self.heap.budget.charge(self.terms)?;
        let scopes = self.heap.scope_count();
        let module = self.module();
        let operands = self.data_of(module.operands(op))?;
        match self.step(op, &operands, None)? {
            Flow::Forward(values) => self.data_of(&values).map(Flow::Results),
            Flow::Call(callee, arguments) => self.call(op, callee, arguments),
            Flow::Event if self.program.is_output(op) => self.event(op, &operands),
            Flow::Event => self.approximate_event(op, &operands, self.program.why_event(op)),
            Flow::Branch(edges) if !module.regions(op).is_empty() => {
                let repeats = self
                    .program
                    .meaning(op)?
                    .is_some_and(|meaning| meaning.invariant.is_some());
                let graph = Graph::Regions(op, &operands);
                let entries = self.follow(graph, Term::TRUE, edges);
                let results = self.run_graph(
                    graph,
                    &Item::regions(module.regions(op).len(), repeats),
                    entries,
                )?;
                self.heap.truncate_scopes(scopes);
                Ok(results_or_dead_end(results))
            }
            flow => Ok(flow),
        }
    }

    pub fn data_of(&self, values: &[Value]) -> Result<Data, Unsupported> {
        let data = values.iter().map(|value| self.values.get(value).cloned());
        data.collect::<Option<_>>()
            .ok_or_else(Unsupported::used_before_definition)
    }

    pub fn define(&mut self, values: impl Iterator<Item = Value>, data: Data) {
        for (value, datum) in values.zip(data) {
            if self.run.values.len() < MAX_TERMS {
                let lanes = datum.lanes().iter().map(|lane| (value, lane.bits));
                self.run.values.extend(lanes);
            }
            self.values.insert(value, datum);
        }
    }

    /// When control is here and `condition` holds.
    pub fn when(&mut self, condition: Term) -> Term {
        self.terms.all([self.alive, self.guard, condition])
    }

    /// Ends the paths that are here with `condition`, and gives when that happens.
    pub fn stop(&mut self, condition: Term) -> Term {
        let when = self.when(condition);
        let here = self.terms.all([self.guard, condition]);
        self.alive = self.terms.unless(self.alive, here);
        when
    }

    pub fn exhaust(&mut self, condition: Term) {
        let when = self.stop(condition);
        self.run.exhausted.push(when);
    }

    pub fn is_over_budget(&mut self) -> bool {
        let budget = &self.heap.budget;
        let size = match self.options.loops {
            Loops::Unroll { size, .. } => size,
            Loops::Cut(_) => usize::MAX,
            Loops::Full => return false,
        };
        let cost = budget.ops + OPS_PER_EVENT * self.run.events.len();
        self.run.out_of_budget |= cost > size.min(MAX_UNROLLED_OPS)
            || budget.built(self.terms) > size.min(self.options.max_terms / 2);
        self.run.out_of_budget
    }
}

pub(super) fn results_or_dead_end(results: Option<Data>) -> Flow {
    results.map_or(Flow::Branch(Vec::new()), Flow::Results)
}
