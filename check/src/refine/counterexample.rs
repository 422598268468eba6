//! Puts inputs and executions into the words of a report.

use foldcheck_ir::{Op, Value};
use foldcheck_semantics::{Concrete, Execution, Layout, Outcome};

use super::mismatch::Mismatch;
use super::session::Request;
use crate::{Behaviour, Binding, Counterexample, Ending, Function, Method, TracedCall, TracedOp};

/// The counterexample that two executions make, if they make one.
pub(super) fn judge(
    request: &Request<'_>,
    results: &[Layout],
    arguments: Vec<Binding>,
    [before, after]: [&Execution; 2],
    method: Method,
) -> Option<Counterexample> {
    let Mismatch { kind, call } = Mismatch::between(before, after)?;
    Some(Counterexample {
        kind,
        method,
        arguments,
        before: behaviour(request, request.before, results, before),
        after: behaviour(request, request.after, results, after),
        call,
    })
}

/// The arguments and inputs of *before*, each with its name.
pub(super) fn bindings(
    request: &Request<'_>,
    arguments: &[Concrete],
    inputs: &[(Op, Concrete)],
) -> Vec<Binding> {
    let function = request.before;
    let module = function.module();
    let inputs = inputs
        .iter()
        .map(|(op, value)| (module.result(*op, 0), value));
    let binding = |(number, (value, contents)): (usize, (Value, &Concrete))| Binding {
        name: module
            .value_name(value)
            .unwrap_or_else(|| format!("%arg{number}")),
        value: text(request, function, value, contents),
    };
    let parameters = function.parameters().iter().copied().zip(arguments);
    parameters.chain(inputs).enumerate().map(binding).collect()
}

fn behaviour(
    request: &Request<'_>,
    function: Function<'_>,
    layouts: &[Layout],
    execution: &Execution,
) -> Behaviour {
    let module = function.module();
    let texts = |values: &mut dyn Iterator<Item = Value>, contents: &[Concrete]| -> Vec<String> {
        let text = |(value, contents)| text(request, function, value, contents);
        values.zip(contents).map(text).collect()
    };
    let ending = match execution.outcome {
        Outcome::Returned(ref results) => {
            let text = |(result, &layout): (&Concrete, _)| result.display(layout);
            Ending::Returned(results.iter().zip(layouts).map(text).collect())
        }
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

fn text(
    request: &Request<'_>,
    function: Function<'_>,
    value: Value,
    contents: &Concrete,
) -> String {
    let ty = function.module().value_type(value);
    let layout = function.program.layout(ty, request.assumptions);
    layout.map_or_else(|_| "poison".to_owned(), |layout| contents.display(layout))
}
