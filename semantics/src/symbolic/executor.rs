//! Runs functions, regions and blocks, op by op.

use foldcheck_ir::limits::{MAX_EXECUTION_DEPTH, MAX_TERMS, MAX_UNROLLED_OPS};
use foldcheck_ir::{Block, Module, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::events::Position;
use super::graph::{Arrival, Graph};
use super::schedule::{Item, Schedule};
use super::{Choice, Draw, Input, Kind, Loops, Options, Run, Scope, Shared};
use crate::datum::{Data, Datum};
use crate::step::{Effects, Unknown};
use crate::term::{Term, Terms};
use crate::{Edge, Flow, Layout, Program, Resumed, Step, Target, Unsupported};

pub(super) struct Executor<'a, 't> {
    pub program: &'a Program<'a>,
    pub options: Options,
    pub terms: &'t mut Terms,
    pub shared: &'t mut Shared,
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
    calls: Vec<Op>,
    depth: usize,
    effects: Effects,
    executed_ops: usize,
    /// The size of the graph when this run began.
    earlier_terms: usize,
}

/// A point to which a run can be taken back.
pub(super) struct Mark {
    alive: Term,
    lengths: [usize; 8],
}

impl<'a, 't> Executor<'a, 't> {
    pub fn new(
        program: &'a Program<'a>,
        options: Options,
        terms: &'t mut Terms,
        shared: &'t mut Shared,
    ) -> Self {
        Executor {
            program,
            options,
            position: Position::exactly(terms, 0),
            earlier_terms: terms.size(),
            terms,
            shared,
            run: Run::default(),
            values: FxHashMap::default(),
            guard: Term::TRUE,
            alive: Term::TRUE,
            scopes: Vec::new(),
            unknown_parent: None,
            calls: Vec::new(),
            depth: 0,
            effects: Effects::default(),
            executed_ops: 0,
        }
    }

    pub fn module(&self) -> &'a Module {
        self.program.module()
    }

    pub fn run_function(mut self, function: Op, arguments: &[Datum]) -> Result<Run, Unsupported> {
        if self.module().def(function).is_none() {
            self.unknown_parent = Some(function);
            self.run.doubts.push(super::Doubt {
                when: Term::TRUE,
                op: function,
                reason: "has no known meaning",
            });
        }
        let results = self.inline(function, arguments.into())?;
        self.run.returns = results.map(|results| (self.alive, results));
        self.run.consulted = self.effects.consulted;
        Ok(self.run)
    }

    fn inline(&mut self, function: Op, arguments: Data) -> Result<Option<Data>, Unsupported> {
        let caller_values = std::mem::take(&mut self.values);
        self.calls.push(function);
        let results = self.run_region(self.module().regions(function)[0], arguments)?;
        self.calls.pop();
        self.values = caller_values;
        Ok(results)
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
        if parent == self.unknown_parent {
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
        self.executed_ops += 1;
        if self.terms.size() - self.earlier_terms > MAX_TERMS || self.executed_ops > MAX_TERMS {
            return Err(Unsupported::past_limit(
                "terms once calls are inlined",
                MAX_TERMS,
            ));
        }
        let module = self.module();
        let operands = self.data_of(module.operands(op))?;
        match self.step(op, &operands, None)? {
            Flow::Forward(values) => self.data_of(&values).map(Flow::Results),
            Flow::Call(callee, arguments) => self.call(op, callee, arguments),
            Flow::Event => self.doubtful_event(op, &operands, "has no known meaning"),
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
                Ok(results_or_dead_end(results))
            }
            flow => Ok(flow),
        }
    }

    fn data_of(&self, values: &[Value]) -> Result<Data, Unsupported> {
        let data = values.iter().map(|value| self.values.get(value).cloned());
        data.collect::<Option<_>>()
            .ok_or_else(Unsupported::used_before_definition)
    }

    fn call(&mut self, op: Op, callee: Op, arguments: Data) -> Result<Flow, Unsupported> {
        if self.program.is_declaration(callee) {
            return self.event(op, &arguments);
        }
        let active = self
            .calls
            .iter()
            .filter(|&&caller| caller == callee)
            .count();
        if active > 0 {
            self.run.repeats = true;
            let Loops::Unroll { trips } = self.options.loops else {
                return self.recursive_event(op, callee, &arguments);
            };
            if active > trips || self.depth > MAX_EXECUTION_DEPTH / 2 || self.is_over_budget() {
                self.exhaust(Term::TRUE);
                return Ok(results_or_dead_end(None));
            }
        }
        self.inline(callee, arguments).map(results_or_dead_end)
    }

    fn recursive_event(
        &mut self,
        op: Op,
        callee: Op,
        arguments: &[Datum],
    ) -> Result<Flow, Unsupported> {
        let flow = self.doubtful_event(op, arguments, "is recursive")?;
        if callee == self.calls[0] {
            self.run
                .events
                .last_mut()
                .expect("it was just recorded")
                .kind = Kind::OWN_CALL;
        } else {
            self.run.recursive.push(op);
        }
        Ok(flow)
    }

    fn doubtful_event(
        &mut self,
        op: Op,
        operands: &[Datum],
        reason: &'static str,
    ) -> Result<Flow, Unsupported> {
        let when = self.when(Term::TRUE);
        self.run.doubts.push(super::Doubt { when, op, reason });
        self.event(op, operands)
    }

    /// Applies the meaning of an op, and records its effects.
    pub fn step(
        &mut self,
        op: Op,
        operands: &[Datum],
        resumed: Option<Resumed<'_>>,
    ) -> Result<Flow, Unsupported> {
        let Some(meaning) = self.program.meaning(op)? else {
            return Ok(Flow::Event);
        };
        let with_input: Data;
        let mut operands = operands;
        if meaning.is_input {
            with_input = operands.iter().cloned().chain([self.input(op)?]).collect();
            operands = &with_input;
        }
        let flow = (meaning.run)(&mut self.new_step(op, operands, resumed))?;
        if !matches!(flow, Flow::Event) {
            self.record_effects(op);
        }
        Ok(flow)
    }

    pub fn loop_invariant(
        &mut self,
        op: Op,
        operands: &[Datum],
        state: &[Datum],
    ) -> Result<Term, Unsupported> {
        let invariant = self
            .program
            .meaning(op)?
            .and_then(|meaning| meaning.invariant);
        Ok(invariant.expect("only a loop repeats")(
            &mut self.new_step(op, operands, None),
            state,
        ))
    }

    fn new_step<'s>(
        &'s mut self,
        op: Op,
        operands: &'s [Datum],
        resumed: Option<Resumed<'s>>,
    ) -> Step<'s> {
        self.effects.clear();
        Step {
            program: self.program,
            op,
            operands,
            resumed,
            reading: self.options.reading,
            terms: self.terms,
            effects: &mut self.effects,
            shared: Some(self.shared),
        }
    }

    fn record_effects(&mut self, op: Op) {
        let effects = std::mem::take(&mut self.effects);
        for &(condition, _) in &effects.ub {
            let when = self.when(condition);
            self.run.ub.push(when);
        }
        self.run
            .excluded
            .extend(effects.excluded.iter().map(|&(condition, _)| condition));
        for &(condition, reason) in &effects.doubts {
            let when = self.when(condition);
            self.run.doubts.push(super::Doubt { when, op, reason });
        }
        for &unknown in &effects.unknowns {
            let (value, choice) = match unknown {
                Unknown::Choice(value, key) => (
                    value,
                    Some(Choice {
                        key,
                        scopes: self.scopes_of(op),
                    }),
                ),
                Unknown::Opaque(value, _) => (value, None),
            };
            let when = self.when(Term::TRUE);
            self.run.draws.push(Draw {
                when,
                value,
                choice,
            });
        }
        for &(condition, message) in &effects.aborts {
            let when = self.stop(condition);
            self.run.aborts.push((when, message));
        }
        self.effects = effects;
    }

    /// What may make one execution of `op` stand for many.
    fn scopes_of(&self, op: Op) -> Vec<Scope> {
        let module = self.module();
        let is_for_each_element = module.results(op).any(|result| {
            !self
                .program
                .layout(module.value_type(result), self.options.reading)
                .is_ok_and(Layout::is_exact)
        });
        self.scopes
            .iter()
            .copied()
            .chain(is_for_each_element.then_some(Scope::Elements))
            .collect()
    }

    /// An input has one value, however often its op runs.
    fn input(&mut self, op: Op) -> Result<Datum, Unsupported> {
        if let Some(input) = self.run.inputs.iter().find(|input| input.op == op) {
            return Ok(input.value.clone());
        }
        let module = self.module();
        let layout = self.program.layout(
            module.value_type(module.result(op, 0)),
            self.options.reading,
        )?;
        let kind = self.shared.kind(module, op);
        let number = self
            .run
            .inputs
            .iter()
            .filter(|input| input.kind == kind)
            .count();
        let value = self.shared.input(self.terms, kind, number, layout);
        self.doubt_shape(op, layout, &value);
        self.run.inputs.push(Input {
            op,
            kind,
            value: value.clone(),
        });
        Ok(value)
    }

    pub fn doubt_shape(&mut self, op: Op, layout: Layout, value: &Datum) {
        let when = layout.has_unusual_shape(self.terms, value);
        if when != Term::FALSE {
            self.run.doubts.push(super::Doubt {
                when,
                op,
                reason: "gives a dynamic shape",
            });
        }
    }

    pub fn define(&mut self, values: impl Iterator<Item = Value>, data: Data) {
        self.values.extend(values.zip(data));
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
        let built = self.terms.size() - self.earlier_terms;
        self.run.out_of_budget |= self.executed_ops > MAX_UNROLLED_OPS || built > MAX_TERMS / 4;
        self.run.out_of_budget
    }

    pub fn mark(&self) -> Mark {
        let run = &self.run;
        let lengths = [
            run.ub.len(),
            run.aborts.len(),
            run.excluded.len(),
            run.doubts.len(),
            run.events.len(),
            run.loops.len(),
            run.draws.len(),
            run.inputs.len(),
        ];
        Mark {
            alive: self.alive,
            lengths,
        }
    }

    pub fn roll_back(&mut self, mark: Mark) {
        let [ub, aborts, excluded, doubts, events, loops, draws, inputs] = mark.lengths;
        self.alive = mark.alive;
        self.run.ub.truncate(ub);
        self.run.aborts.truncate(aborts);
        self.run.excluded.truncate(excluded);
        self.run.doubts.truncate(doubts);
        self.run.events.truncate(events);
        self.run.loops.truncate(loops);
        self.run.draws.truncate(draws);
        self.run.inputs.truncate(inputs);
    }
}

fn results_or_dead_end(results: Option<Data>) -> Flow {
    results.map_or(Flow::Branch(Vec::new()), Flow::Results)
}
