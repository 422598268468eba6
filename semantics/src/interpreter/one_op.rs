//! Builds the meaning of one op on constants, and evaluates it.

use foldcheck_ir::{Op, Value};

use super::{Action, Interpreter, Outcome, Yielded};
use crate::datum::{Data, Datum};
use crate::step::Unknown;
use crate::term::{Assignment, Evaluator, Term, Terms};
use crate::{Concrete, Flow, Resumed, Step, Target, Unsupported};

impl Interpreter<'_> {
    pub(super) fn step(
        &mut self,
        op: Op,
        yielded: Option<&Yielded>,
    ) -> Result<Action, Unsupported> {
        let flow = self
            .build(op, yielded)
            .map_err(|unsupported| unsupported.at(op))?;
        self.evaluate(op, flow)
            .map_err(|unsupported| unsupported.at(op))
    }

    /// Builds the meaning of `op` on the values that its operands have now.
    fn build(&mut self, op: Op, yielded: Option<&Yielded>) -> Result<Flow, Unsupported> {
        let (program, module, assumptions) = (self.program, self.module(), self.assumptions);
        let Some(meaning) = program.meaning(op)? else {
            return Ok(Flow::Event);
        };
        self.terms.clear();
        self.effects.clear();
        let mut datum = |value: Value, contents: &Concrete| {
            Ok::<Datum, Unsupported>(contents.to_datum(
                program.layout(module.value_type(value), assumptions)?,
                &mut self.terms,
            ))
        };

        let frame = self.frames.last().expect("a function is running");
        let mut operands = Data::new();
        for &value in module.operands(op) {
            operands.push(datum(
                value,
                frame
                    .get(&value)
                    .ok_or_else(Unsupported::used_before_definition)?,
            )?);
        }
        if meaning.is_input {
            let input = self
                .inputs
                .get(&op)
                .ok_or_else(|| Unsupported::new("an input that was given no value"))?;
            operands.push(datum(module.result(op, 0), input)?);
        }
        let mut data = |values: &[Value], contents: &[Concrete]| -> Result<Data, Unsupported> {
            values
                .iter()
                .zip(contents)
                .map(|(&value, contents)| datum(value, contents))
                .collect()
        };
        let (arguments, values);
        let resumed = match yielded {
            None => None,
            Some(yielded) => {
                let entry = module
                    .entry_block(module.regions(op)[yielded.region])
                    .expect("the region ran");
                arguments = data(module.block_arguments(entry), &yielded.arguments)?;
                values = data(module.operands(yielded.terminator), &yielded.values)?;
                Some(Resumed {
                    region: yielded.region,
                    arguments: &arguments,
                    yielded: &values,
                })
            }
        };
        let (terms, effects) = (&mut self.terms, &mut self.effects);
        let flow = (meaning.run)(&mut Step {
            program,
            op,
            operands: &operands,
            resumed,
            assumptions,
            terms,
            effects,
            environment: None,
        })?;
        self.spent += flow.bulk(&operands) as u64;
        Ok(flow)
    }

    /// Gives values to the unknowns of the step that was just built.
    fn nondet(&mut self) -> Result<Assignment, Unsupported> {
        let mut assignment = Assignment::default();
        self.is_one_of_several |=
            !self.effects.unknowns.is_empty() || !self.effects.approximations.is_empty();
        let Some(nondets) = &mut self.nondets else {
            return Ok(assignment);
        };
        for &(Unknown::Choice(unknown, _) | Unknown::Opaque(unknown, _)) in &self.effects.unknowns {
            let value = nondets
                .next()
                .filter(|value| value.width() == self.terms.width(unknown));
            let value =
                value.ok_or_else(|| Unsupported::new("the replay left the recorded path"))?;
            if let Some(var) = self.terms.as_variable(unknown) {
                assignment.set(var, value);
            }
        }
        Ok(assignment)
    }

    fn evaluate(&mut self, op: Op, flow: Flow) -> Result<Action, Unsupported> {
        let name = self.module().op_name(op);
        if matches!(flow, Flow::Event) {
            let reason = self.program.why_event(op);
            return Err(Unsupported::new(format!("{name} {reason}")));
        }
        let assignment = self.nondet()?;
        let (terms, effects) = (&self.terms, &self.effects);
        let evaluator = &mut Evaluator::new(&assignment);

        let is_used = |unknown: &Unknown| matches!(*unknown, Unknown::Opaque(_, used) if evaluator.holds(terms, used));
        if self.nondets.is_none() && effects.unknowns.iter().any(is_used) {
            let reason = first_that_holds(&effects.approximations, terms, evaluator)
                .expect("an opaque result is an approximation");
            return Err(Unsupported::new(format!("{name} {reason}")));
        }
        let ub = first_that_holds(&effects.excluded, terms, evaluator);
        if let Some(reason) = ub.or_else(|| first_that_holds(&effects.ub, terms, evaluator)) {
            return Ok(Action::End(Outcome::Ub { op, reason }));
        }
        if let Some(message) = first_that_holds(&effects.aborts, terms, evaluator) {
            return Ok(Action::End(Outcome::Aborted { op, message }));
        }

        let poison = first_that_holds(&effects.poison, terms, evaluator);
        let (target, data) = match flow {
            Flow::Results(results) => (Target::Exit, results),
            Flow::Branch(edges) => {
                let taken = edges
                    .into_iter()
                    .find(|edge| evaluator.holds(terms, edge.when));
                let taken = taken.ok_or_else(|| {
                    Unsupported::new(format!("the meaning of {name} takes no edge"))
                })?;
                (taken.to, taken.values)
            }
            Flow::Yield(values) => {
                return Ok(Action::Yield(evaluate_all(&values, terms, evaluator)));
            }
            Flow::Call(callee, values) => {
                return Ok(Action::Call(
                    callee,
                    evaluate_all(&values, terms, evaluator),
                ));
            }
            Flow::Forward(values) => {
                let frame = self.frames.last().expect("a function is running");
                let results: Option<_> = values
                    .iter()
                    .map(|value| frame.get(value).cloned())
                    .collect();
                return Ok(Action::Results(
                    results.ok_or_else(Unsupported::used_before_definition)?,
                    None,
                ));
            }
            Flow::Event => unreachable!("refused above"),
        };
        let values = evaluate_all(&data, terms, evaluator);
        Ok(match target {
            Target::Exit => Action::Results(values, poison),
            Target::Block(block) => Action::Jump(block, values),
            Target::Region(region) => Action::Enter(region, values),
        })
    }
}

fn evaluate_all(data: &[Datum], terms: &Terms, evaluator: &mut Evaluator<'_>) -> Vec<Concrete> {
    data.iter()
        .map(|datum| Concrete::evaluate(datum, terms, evaluator))
        .collect()
}

fn first_that_holds<T: Copy>(
    notes: &[(Term, T)],
    terms: &Terms,
    evaluator: &mut Evaluator<'_>,
) -> Option<T> {
    notes
        .iter()
        .find(|(condition, _)| evaluator.holds(terms, *condition))
        .map(|&(_, note)| note)
}
