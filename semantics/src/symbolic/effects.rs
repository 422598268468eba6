//! Applies the meaning of one op, and records what it does besides giving results.

use foldcheck_ir::{Op, Type};

use super::executor::Executor;
use super::{Approximation, Choice, Nondet, Scope, Symbolic};
use crate::datum::{Data, Datum};
use crate::step::Unknown;
use crate::term::Term;
use crate::{Flow, Resumed, Step, Unsupported};

impl Executor<'_, '_> {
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
            let ty = self.module().result_types(op)[0];
            if !self
                .program
                .layout(ty, self.options.assumptions)?
                .is_exact()
            {
                return Ok(Flow::Event);
            }
            with_input = operands.iter().cloned().chain([self.input(op)?]).collect();
            operands = &with_input;
        }
        let writes = self.heap.writes;
        let mut flow = match (meaning.run)(&mut self.new_step(op, operands, resumed)) {
            // An op that has begun to act cannot be taken back.
            Err(error) if error.is_event && resumed.is_none() && writes == self.heap.writes => {
                Flow::Event
            }
            flow => flow?,
        };
        self.heap.budget.ops += flow.bulk(operands);
        if matches!(flow, Flow::Event) {
            self.effects.clear();
        }
        self.record_effects(op);
        let mut lanes = operands.iter().flat_map(Datum::lanes);
        if !operands.is_empty() && lanes.all(|lane| self.terms.as_constant(lane.bits).is_some()) {
            let data: &mut dyn Iterator<Item = &mut Datum> = match &mut flow {
                Flow::Results(results) => &mut results.iter_mut(),
                Flow::Branch(edges) => &mut edges.iter_mut().flat_map(|edge| &mut edge.values),
                _ => &mut std::iter::empty(),
            };
            data.for_each(|datum| *datum = datum.folded(self.terms));
        }
        Ok(flow)
    }

    /// What the environment sees of some values and, after them, of memory.
    pub fn observe(
        &mut self,
        op: Op,
        types: &[Type],
        values: &[Datum],
    ) -> Result<Data, Unsupported> {
        let mut step = self.new_step(op, &[], None);
        let mut seen = values
            .iter()
            .enumerate()
            .map(|(index, value)| match types.get(index) {
                Some(&ty) => step.observe(value, ty),
                None => Ok(value.clone()),
            })
            .collect::<Result<Data, _>>()?;
        if !step.program.is_output(op) {
            seen.extend(step.observe_memory(None)?);
        }
        self.record_effects(op);
        Ok(seen)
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

    pub fn new_step<'s>(
        &'s mut self,
        op: Op,
        operands: &'s [Datum],
        resumed: Option<Resumed<'s>>,
    ) -> Step<'s> {
        self.effects.clear();
        self.heap.when = [self.alive, self.guard];
        self.heap.is_in_scope = !self.scopes.is_empty();
        Step {
            resumed,
            symbolic: Some(Symbolic {
                environment: self.environment,
                heap: &mut self.heap,
            }),
            values: Some(&self.values),
            ..Step::new(
                self.program,
                op,
                operands,
                self.options.assumptions,
                self.terms,
                &mut self.effects,
            )
        }
    }

    pub fn record_effects(&mut self, op: Op) {
        let effects = std::mem::take(&mut self.effects);
        // What follows an access with no model is not to be trusted, and that includes its UB.
        for when in std::mem::take(&mut self.heap.unmodelled) {
            self.alive = self.terms.unless(self.alive, when);
            self.run.exhausted.push(when);
        }
        for when in std::mem::take(&mut self.heap.ub) {
            let when = self.terms.all([self.alive, when]);
            self.run.ub.push(when);
        }
        self.run.excluded.append(&mut self.heap.excluded);
        self.run.values.extend(&effects.values);
        for &(condition, _) in &effects.ub {
            if self.terms.folded(condition) != Term::FALSE {
                let when = self.when(condition);
                self.run.ub.push(when);
            }
        }
        self.run
            .excluded
            .extend(effects.excluded.iter().map(|&(condition, _)| condition));
        for &(condition, reason) in &effects.approximations {
            if self.terms.folded(condition) == Term::FALSE {
                continue;
            }
            let when = self.when(condition);
            self.run
                .approximations
                .push(Approximation { when, op, reason });
        }
        for &unknown in &effects.unknowns {
            let (value, choice) = match unknown {
                Unknown::Choice(value, key) => (
                    value,
                    Some(Choice {
                        key,
                        scopes: self
                            .scopes
                            .iter()
                            .copied()
                            .chain(key.is_for_each_element.then_some(Scope::Elements))
                            .collect(),
                    }),
                ),
                Unknown::Opaque(value, _) => (value, None),
            };
            let when = self.when(Term::TRUE);
            self.run.nondets.push(Nondet {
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
}
