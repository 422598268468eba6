//! Events: calls to declarations, and ops with no known meaning.
//!
//! The environment answers by position: the third event of either side gets the same results.
//! That is harmless where the traces agree, and they must be shown to agree.

use foldcheck_ir::{Op, Value};

use super::executor::Executor;
use super::memory::Origin;
use super::{Approximation, Kind, Nondet, Scope};
use crate::datum::{Data, Datum, select_term};
use crate::layout::CONTENTS_WIDTH;
use crate::limits::MAX_OPTIONAL_EVENTS;
use crate::term::{Term, Terms};
use crate::{Edge, Extent, Flow, Lifetime, Target, Unsupported};

const POSITION_WIDTH: u32 = 32;

/// How many events have happened so far: a term, known to lie in `least..=most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub term: Term,
    pub least: u32,
    pub most: u32,
}

impl Position {
    pub(super) fn exactly(terms: &mut Terms, count: u32) -> Position {
        Position {
            term: terms.int(POSITION_WIDTH, count.into()),
            least: count,
            most: count,
        }
    }

    fn next(self, terms: &mut Terms) -> Position {
        if self.least == self.most {
            return Position::exactly(terms, self.least + 1);
        }
        let one = terms.int(POSITION_WIDTH, 1);
        Position {
            term: terms.add(self.term, one),
            least: self.least + 1,
            most: self.most + 1,
        }
    }
}

/// Something that the environment sees.
#[derive(Clone, Debug)]
pub struct Event {
    pub op: Op,
    pub kind: Kind,
    pub when: Term,
    pub position: Position,
    /// What it sees: its operands, then memory.
    pub operands: Data,
    pub results: Data,
    /// Whether control comes back. The environment decides.
    pub returns: Term,
}

/// Hands out the answers to one event, in order.
struct Answers {
    position: Position,
    given: u32,
}

impl Executor<'_, '_> {
    /// Records `op` as an event. Gives its results or, for a terminator, its edges.
    pub(super) fn event(&mut self, op: Op, operands: &[Datum]) -> Result<Flow, Unsupported> {
        let module = self.module();
        let index = self.run.events.len();
        self.expose_captured(op)?;
        let mut answers = self.record_event(op, operands)?;
        if !module.regions(op).is_empty() {
            self.run_unknown_regions(op, &mut answers)?;
        }
        let results = self.answer_values(op, &mut answers, module.results(op))?;
        self.run.events[index].results = results.clone();
        if module.successors(op).is_empty() {
            return Ok(Flow::Results(results));
        }
        self.define(module.results(op), results);
        let mut edges = Vec::new();
        for &block in module.successors(op) {
            let when = self.answer(&mut answers, 1);
            let values = self.answer_values(
                op,
                &mut answers,
                module.block_arguments(block).iter().copied(),
            )?;
            edges.push(Edge {
                when,
                to: Target::Block(block),
                values,
            });
        }
        edges.last_mut().expect("there are successors").when = Term::TRUE;
        Ok(Flow::Branch(edges))
    }

    /// The regions of an unknown op run when the environment pleases, so it is taken to reach the
    /// buffers that they use.
    fn expose_captured(&mut self, op: Op) -> Result<(), Unsupported> {
        let module = self.module();
        if !self.heap.has_blocks() {
            return Ok(());
        }
        for &value in module
            .walk(op)
            .filter(|&inner| inner != op)
            .flat_map(|inner| module.operands(inner))
        {
            let ty = module.value_type(value);
            if let Some(datum) = self.values.get(&value).cloned()
                && let Extent::Buffer(_) | Extent::Pointer(_) =
                    self.program.layout(ty, self.options.assumptions)?.extent
            {
                self.new_step(op, &[], None)
                    .exposure_number(datum.lanes()[0].bits);
                self.record_effects(op);
            }
        }
        Ok(())
    }

    /// An event through which no counterexample is believed, for `reason`.
    pub(super) fn approximate_event(
        &mut self,
        op: Op,
        operands: &[Datum],
        reason: &'static str,
    ) -> Result<Flow, Unsupported> {
        let when = self.when(Term::TRUE);
        self.run
            .approximations
            .push(Approximation { when, op, reason });
        self.event(op, operands)
    }

    /// Shows the environment what a region wrote, if it ends with no terminator to do so.
    pub(super) fn end_unknown_region(&mut self, op: Op) -> Result<(), Unsupported> {
        if self.heap.observed_writes != self.heap.writes {
            self.record_event(op, &[])?;
        }
        Ok(())
    }

    /// Records a terminator that hands `values` to an op which we do not know.
    pub(super) fn yield_event(&mut self, op: Op, values: &[Datum]) -> Result<(), Unsupported> {
        self.record_event(op, values).map(drop)
    }

    fn record_event(&mut self, op: Op, operands: &[Datum]) -> Result<Answers, Unsupported> {
        let position = self.position;
        if (position.most - position.least) as usize > MAX_OPTIONAL_EVENTS {
            return Err(Unsupported::past_limit(
                "events under conditions",
                MAX_OPTIONAL_EVENTS,
            ));
        }
        let mut answers = Answers { position, given: 0 };
        self.heap.expose_addressed();
        let seen = self.observe(op, &self.module().operand_types(op), operands)?;
        let when = self.when(Term::TRUE);
        let returns = self.may_not_return(&mut answers);
        let kind = self.environment.kind(self.module(), op);
        self.run.events.push(Event {
            op,
            kind,
            when,
            position,
            operands: seen,
            results: Data::new(),
            returns,
        });
        self.position = position.next(self.terms);
        if !self.program.is_output(op) {
            self.forget_exposed(&mut answers);
            self.heap.observed_writes = self.heap.writes;
        }
        if self.module().callee(op).is_some() && self.unknown_parent.is_none() {
            self.free_exposed(&mut answers);
        }
        Ok(answers)
    }

    /// A callee may have freed any block on the heap that it can reach.
    fn free_exposed(&mut self, answers: &mut Answers) {
        let visible = self.heap.exposed_storages(self.environment);
        let reachable = self
            .environment
            .entry
            .blocks
            .iter()
            .chain(&self.heap.exposed);
        for block in reachable.copied().collect::<Vec<_>>() {
            // Each block has an answer, so that the two sides count them alike.
            let is_freed = self.answer(answers, 1);
            let own = &self.environment.blocks[block];
            if matches!(own.origin, Origin::Outside | Origin::New(Lifetime::Heap))
                && visible.contains(&own.storage)
            {
                let is_dead = self.terms.any([self.heap.memory.is_dead(block), is_freed]);
                self.heap.memory.set_dead(block, is_dead);
            }
        }
    }

    /// The environment may have written anything to the blocks that it can reach.
    fn forget_exposed(&mut self, answers: &mut Answers) {
        for storage in self.heap.exposed_storages(self.environment) {
            if !self.environment.storages[storage].is_constant {
                let contents = self.answer(answers, CONTENTS_WIDTH);
                self.heap.memory.set_contents(storage, contents);
            }
        }
    }

    /// The position where two paths join, of which the first is taken if `condition` holds.
    pub(super) fn join(
        &mut self,
        condition: Term,
        then: Position,
        otherwise: Position,
    ) -> Position {
        let (least, most) = (
            then.least.min(otherwise.least),
            then.most.max(otherwise.most),
        );
        self.run.may_skip_events |= least != most;
        if self.options.counts_skipped_events {
            return Position::exactly(self.terms, most);
        }
        let term = select_term(self.terms, condition, then.term, otherwise.term);
        Position { term, least, most }
    }

    fn may_not_return(&mut self, answers: &mut Answers) -> Term {
        let stops = self.answer(answers, 1);
        self.stop(stops);
        self.terms.not(stops)
    }

    /// Each region may run on any arguments, or not at all. Its events are counted either way,
    /// which keeps the positions after the op constant.
    fn run_unknown_regions(&mut self, op: Op, answers: &mut Answers) -> Result<(), Unsupported> {
        let module = self.module();
        self.run.has_unknown_regions = true;
        let alive = self.alive;
        // A region may run many times, so all that it writes must be seen by the event that ends it.
        let (blocks, scopes) = (self.heap.exposed_count(), self.heap.scope_count());
        let (outer, known) = (self.unknown_parent.replace(op), self.heap.blocks.clone());
        for &region in module.regions(op) {
            let Some(entry) = module.entry_block(region) else {
                continue;
            };
            let entered = self.answer(answers, 1);
            let arguments =
                self.answer_values(op, answers, module.block_arguments(entry).iter().copied())?;
            self.alive = self.terms.all([alive, entered]);
            self.scopes.push(Scope::Region(entered));
            let memory = self.heap.memory.clone();
            self.run_region(region, arguments)?;
            self.heap.truncate_scopes(scopes);
            if blocks != self.heap.exposed_count()
                || self
                    .heap
                    .changed_in_private(self.environment, &memory, &known)
            {
                return Err(Unsupported::new(
                    "its region changes memory that it is not known to reach",
                )
                .out_of_budget());
            }
            self.forget_exposed(answers);
            self.scopes.pop();
        }
        self.alive = alive;
        self.unknown_parent = outer;
        // Without this, UB after the op would excuse whatever went wrong inside it.
        self.may_not_return(answers);
        Ok(())
    }

    fn answer_values(
        &mut self,
        op: Op,
        answers: &mut Answers,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<Data, Unsupported> {
        let when = self.when(Term::TRUE);
        let mut data = Data::new();
        for value in values {
            let ty = self.module().value_type(value);
            let layout = self.program.layout(ty, self.options.assumptions)?;
            let mut datum = layout.unknown(|width| self.answer(answers, width));
            self.run.nondets.extend(datum.terms().map(|value| Nondet {
                when,
                value,
                choice: None,
            }));
            if !layout.is_plain() {
                let block_bytes = self.answer(answers, self.options.assumptions.index_width);
                let base = self.answer(answers, self.options.assumptions.index_width);
                datum =
                    self.new_step(op, &[], None)
                        .given_by_event(&datum, ty, [base, block_bytes])?;
                self.record_effects(op);
            }
            data.push(datum);
        }
        Ok(data)
    }

    fn answer(&mut self, answers: &mut Answers, width: u32) -> Term {
        let Answers { position, given } = *answers;
        answers.given += 1;
        let mut answer = self
            .environment
            .answer(self.terms, position.most, given, width);
        for count in position.least..position.most {
            let here = self.terms.eq_int(position.term, count.into());
            let there = self.environment.answer(self.terms, count, given, width);
            answer = self.terms.ite(here, there, answer);
        }
        answer
    }
}
