//! Applies the meaning of one op, and records what it does besides giving results.

use foldcheck_ir::Op;

use super::executor::Executor;
use super::{Approximation, Choice, Nondet, Scope};
use crate::datum::{Data, Datum, Lane};
use crate::step::Unknown;
use crate::term::Term;
use crate::{Flow, Layout, Resumed, Step, Unsupported};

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
            with_input = operands.iter().cloned().chain([self.input(op)?]).collect();
            operands = &with_input;
        }
        let mut flow = (meaning.run)(&mut self.new_step(op, operands, resumed))?;
        self.bulk += flow.bulk(operands);
        if !matches!(flow, Flow::Event) {
            self.record_effects(op);
        }
        let mut lanes = operands.iter().flat_map(Datum::lanes);
        if let Flow::Results(results) = &mut flow
            && !operands.is_empty()
            && lanes.all(|lane| self.terms.as_constant(lane.bits).is_some())
        {
            results
                .iter_mut()
                .for_each(|result| *result = self.evaluated(result));
        }
        Ok(flow)
    }

    /// `datum`, with a constant for the bits of each lane that depend on no unknown.
    fn evaluated(&mut self, datum: &Datum) -> Datum {
        let evaluated = |&lane: &Lane| {
            let value = self
                .environment
                .ground
                .value(self.terms, lane.bits)
                .cloned();
            let bits = value.map_or(lane.bits, |value| self.terms.constant(value));
            Lane { bits, ..lane }
        };
        datum.lanes().iter().map(evaluated).collect()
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
            assumptions: self.options.assumptions,
            terms: self.terms,
            effects: &mut self.effects,
            environment: Some(self.environment),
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
        for &(condition, reason) in &effects.approximations {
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
                        scopes: self.scopes_of(op),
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

    /// What may make one execution of `op` stand for many.
    fn scopes_of(&self, op: Op) -> Vec<Scope> {
        let module = self.module();
        let is_for_each_element = module.results(op).any(|result| {
            !self
                .program
                .layout(module.value_type(result), self.options.assumptions)
                .is_ok_and(Layout::is_exact)
        });
        self.scopes
            .iter()
            .copied()
            .chain(is_for_each_element.then_some(Scope::Elements))
            .collect()
    }

    pub fn approximate_shape(&mut self, op: Op, layout: Layout, value: &Datum) {
        let when = layout.has_unusual_shape(self.terms, value);
        if when != Term::FALSE {
            self.run.approximations.push(Approximation {
                when,
                op,
                reason: "gives a dynamic shape",
            });
        }
    }
}
