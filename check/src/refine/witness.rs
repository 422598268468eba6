//! Replays a counterexample on the reference interpreter, and judges it afresh.

use foldcheck_ir::{Op, Value};
use foldcheck_semantics::symbolic::Run;
use foldcheck_semantics::term::{Assignment, Evaluator};
use foldcheck_semantics::{
    Assumptions, Concrete, Element, Execution, Interpreter, Layout, Outcome,
};

use super::{Comparison, Runs, Stop};
use crate::{
    Behaviour, Binding, Counterexample, Ending, Fault, Function, Method, TracedCall, TracedOp,
};

impl Comparison<'_> {
    pub(super) fn replay(
        &mut self,
        runs: &Runs,
        model: &Assignment,
        method: Method,
    ) -> Result<Counterexample, Stop> {
        let evaluator = &mut Evaluator::new(model);
        let arguments = self.argument_values(evaluator);
        let before = self.interpret(self.request.before, &runs.before, &arguments, evaluator)?;
        let after = self.interpret(self.request.after, &runs.after, &arguments, evaluator)?;
        let bindings = self.bindings(
            &arguments,
            &self.input_values(self.request.before, &runs.before, evaluator),
        );
        self.judge(bindings.clone(), &before, &after, method)
            .ok_or_else(|| {
                let values: Vec<_> = bindings.iter().map(|binding| &*binding.value).collect();
                Stop::Internal(format!(
                    "the counterexample ({}) does not replay",
                    values.join(", ")
                ))
            })
    }

    pub(super) fn argument_values(&self, evaluator: &mut Evaluator<'_>) -> Vec<Concrete> {
        self.arguments
            .iter()
            .map(|(_, datum)| Concrete::evaluate(datum, self.terms, evaluator))
            .collect()
    }

    /// A value for each input op, in the order that `foldcheck run` takes them.
    pub(super) fn input_values(
        &self,
        function: Function<'_>,
        run: &Run,
        evaluator: &mut Evaluator<'_>,
    ) -> Vec<(Op, Concrete)> {
        let value = |op: Op| match run.inputs.iter().find(|input| input.op == op) {
            Some(input) => Concrete::evaluate(&input.value, self.terms, evaluator),
            // It is on no path, so any value will do.
            None => layout(
                function,
                function.module().result(op, 0),
                self.request.assumptions,
            )
            .map_or_else(
                || Concrete::from_iter([]),
                |layout| {
                    layout
                        .lanes()
                        .map(|lane| Some(foldcheck_numbers::Bits::zero(lane.width())))
                        .collect()
                },
            ),
        };
        let ops = function.program.input_ops(function.op);
        ops.iter()
            .copied()
            .zip(ops.iter().copied().map(value))
            .collect()
    }

    pub(super) fn bindings(
        &self,
        arguments: &[Concrete],
        inputs: &[(Op, Concrete)],
    ) -> Vec<Binding> {
        let function = self.request.before;
        let module = function.module();
        let inputs = inputs
            .iter()
            .map(|(op, value)| (module.result(*op, 0), value));
        let binding = |(number, (value, contents)): (usize, (Value, &Concrete))| Binding {
            name: module
                .value_name(value)
                .unwrap_or_else(|| format!("%arg{number}")),
            value: text(function, value, contents, self.request.assumptions),
        };
        function
            .parameters()
            .iter()
            .copied()
            .zip(arguments)
            .chain(inputs)
            .enumerate()
            .map(binding)
            .collect()
    }

    fn interpret(
        &self,
        function: Function<'_>,
        run: &Run,
        arguments: &[Concrete],
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Execution, Stop> {
        let mut nondets = Vec::new();
        for nondet in &run.nondets {
            if evaluator.holds(self.terms, nondet.when) {
                nondets.push(evaluator.value(self.terms, nondet.value));
            }
        }
        Interpreter::new(function.program, self.request.assumptions)
            .with_inputs(self.input_values(function, run, evaluator))
            .with_nondets(nondets)
            .with_trace()
            .run(function.op, arguments)
            .map_err(|error| Stop::Internal(format!("a counterexample does not replay: {error}")))
    }

    /// The counterexample that two executions make, if they make one.
    pub(super) fn judge(
        &self,
        arguments: Vec<Binding>,
        before: &Execution,
        after: &Execution,
        method: Method,
    ) -> Option<Counterexample> {
        let calls = before.calls.iter().zip(&after.calls).enumerate();
        let mut wrong_calls = calls.filter_map(|(number, (old, new))| {
            let faults = old
                .arguments
                .iter()
                .zip(&new.arguments)
                .filter_map(|(old, new)| fault(old, new, None));
            Some((faults.min()?, Some(number)))
        });
        let (kind, call) = match (&before.outcome, &after.outcome) {
            (Outcome::Ub { .. }, _) => return None,
            (_, Outcome::Ub { .. }) => (Fault::Ub, None),
            (Outcome::Aborted { .. }, Outcome::Aborted { .. }) => wrong_calls.next()?,
            (Outcome::Aborted { .. }, _) | (_, Outcome::Aborted { .. }) => (Fault::Abort, None),
            (Outcome::Returned(old), Outcome::Returned(new)) => {
                let results = old.iter().zip(new).zip(&self.results);
                let worst = results
                    .filter_map(|((old, new), layout)| fault(old, new, Some(layout.element)))
                    .min();
                wrong_calls.next().or(worst.map(|kind| (kind, None)))?
            }
        };
        let (before, after) = (
            self.behaviour(self.request.before, before),
            self.behaviour(self.request.after, after),
        );
        Some(Counterexample {
            kind,
            method,
            arguments,
            before,
            after,
            call,
        })
    }

    fn behaviour(&self, function: Function<'_>, execution: &Execution) -> Behaviour {
        let module = function.module();
        let texts = |values: &mut dyn Iterator<Item = Value>,
                     contents: &[Concrete]|
         -> Vec<String> {
            values
                .zip(contents)
                .map(|(value, contents)| text(function, value, contents, self.request.assumptions))
                .collect()
        };
        let ending = match execution.outcome {
            Outcome::Returned(ref results) => Ending::Returned(
                results
                    .iter()
                    .zip(&self.results)
                    .map(|(result, &layout)| result.display(layout))
                    .collect(),
            ),
            Outcome::Ub { op, reason } => Ending::Ub { op, reason },
            Outcome::Aborted { op, message } => Ending::Aborted {
                op,
                message: module.context().as_str(message).unwrap_or_default().into(),
            },
        };
        let trace = execution.trace.iter().map(|line| TracedOp {
            op: line.op,
            results: texts(&mut module.results(line.op), &line.results),
            poison: line.poison,
        });
        let calls = execution.calls.iter().map(|call| TracedCall {
            callee: module.callee(call.op).unwrap_or_default().into(),
            arguments: texts(
                &mut module.operands(call.op).iter().copied(),
                &call.arguments,
            ),
            results: texts(&mut module.results(call.op), &call.results),
        });
        Behaviour {
            ending,
            trace: trace.collect(),
            calls: calls.collect(),
        }
    }
}

/// How `after` fails to refine `before`, if it does. With an `element`, its NaNs count as one.
fn fault(before: &Concrete, after: &Concrete, element: Option<Element>) -> Option<Fault> {
    let lane_fault = |lanes| match lanes {
        (&None, _) => None,
        (Some(_), &None) => Some(Fault::Poison),
        (Some(old), Some(new)) => (old != new
            && !element.is_some_and(|element| element.is_same_value(old, new)))
        .then_some(Fault::Value),
    };
    before
        .lanes()
        .iter()
        .zip(after.lanes())
        .filter_map(lane_fault)
        .min()
}

fn layout(function: Function<'_>, value: Value, assumptions: Assumptions) -> Option<Layout> {
    function
        .program
        .layout(function.module().value_type(value), assumptions)
        .ok()
}

fn text(
    function: Function<'_>,
    value: Value,
    contents: &Concrete,
    assumptions: Assumptions,
) -> String {
    layout(function, value, assumptions)
        .map_or_else(|| "poison".to_owned(), |layout| contents.display(layout))
}
