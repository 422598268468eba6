//! Runs the prover's model on the reference interpreter, so that no refutation rests on the prover.

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use foldcheck_semantics::symbolic::Run;
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};
use foldcheck_semantics::{Concrete, Execution, InterpretError, Interpreter};

use super::counterexample;
use super::interface::Interface;
use super::session::{Request, Runs, Session, Stop};
use crate::{Binding, Counterexample, Function, Method};

/// A model of two runs, from which concrete values are read.
pub(super) struct Replay<'r> {
    pub request: Request<'r>,
    pub runs: &'r Runs,
    terms: &'r Terms,
    evaluator: Evaluator<'r>,
    interface: &'r Interface,
    arguments: Vec<Concrete>,
}

impl<'r> Replay<'r> {
    pub fn new(session: &'r Session<'_>, runs: &'r Runs, model: &'r Assignment) -> Self {
        let (interface, mut evaluator) = (&session.interface, Evaluator::new(model));
        Replay {
            request: session.request,
            runs,
            terms: session.terms,
            arguments: interface.evaluate(session.terms, &mut evaluator),
            evaluator,
            interface,
        }
    }

    /// Nothing if the model does not give the choices that the interpreter makes. A meaning may skip
    /// work on constant operands, and only the symbolic executor knows which those are.
    pub fn counterexample(mut self, method: Method) -> Result<Option<Counterexample>, Stop> {
        let before = self.interpret(self.request.before, &self.runs.before)?;
        let after = self.interpret(self.request.after, &self.runs.after)?;
        let Some((before, after)) = before.zip(after) else {
            return Ok(None);
        };
        let (bindings, executions) = (self.bindings(), [&before, &after]);
        let results = &self.interface.results;
        counterexample::judge(
            &self.request,
            results,
            (bindings.clone(), None),
            executions,
            method,
        )
        .map(Some)
        .ok_or_else(|| {
            let values: Vec<_> = bindings.iter().map(|binding| &*binding.value).collect();
            let values = values.join(", ");
            Stop::Internal(format!("the counterexample ({values}) does not replay"))
        })
    }

    pub fn holds(&mut self, condition: Term) -> bool {
        self.evaluator.holds(self.terms, condition)
    }

    pub fn bindings(&mut self) -> Vec<Binding> {
        let inputs = self.inputs(self.request.before, &self.runs.before);
        counterexample::bindings(&self.request, &self.arguments, &inputs)
    }

    /// A value for each input op, in the order that `foldcheck run` takes them.
    fn inputs(&mut self, function: Function<'_>, run: &Run) -> Vec<(Op, Concrete)> {
        let module = function.module();
        let mut value = |op: Op| match run.inputs.iter().find(|input| input.op == op) {
            Some(input) => Concrete::evaluate(&input.value, self.terms, &mut self.evaluator),
            // It is on no path, so any value will do.
            None => {
                let ty = module.value_type(module.result(op, 0));
                let layout = function.program.layout(ty, self.request.assumptions);
                let lanes = layout.into_iter().flat_map(|layout| layout.lanes());
                lanes.map(|lane| Some(Bits::zero(lane.width()))).collect()
            }
        };
        let ops = function.program.input_ops(function.op);
        ops.into_iter().map(|op| (op, value(op))).collect()
    }

    fn interpret(&mut self, function: Function<'_>, run: &Run) -> Result<Option<Execution>, Stop> {
        let mut nondets = Vec::new();
        for nondet in &run.nondets {
            if self.holds(nondet.when) {
                nondets.push(self.evaluator.value(self.terms, nondet.value));
            }
        }
        let outcome = Interpreter::new(function.program, self.request.assumptions)
            .with_inputs(self.inputs(function, run))
            .with_nondets(nondets)
            .with_trace()
            .run(function.op, &self.arguments);
        match outcome {
            Err(InterpretError::OutOfChoices) => Ok(None),
            Err(error) => Err(Stop::Internal(format!(
                "a counterexample does not replay: {error}"
            ))),
            Ok(execution) => Ok(Some(execution)),
        }
    }
}
