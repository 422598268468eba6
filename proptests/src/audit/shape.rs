//! The claims that are about what an op gives, and not about a rewrite.

use foldcheck_ir::{Module, Op};
use foldcheck_semantics::symbolic::{self, Cut, Environment, Loops};
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Assumptions, Extent, Interpreter, Outcome, Program, Unsupported};

use super::claims::Decision;

/// The op just before a function's return.
pub(super) fn last_op(module: &Module, function: Op) -> Op {
    let terminator = module.child_ops(function).last();
    terminator
        .and_then(|terminator| module.previous_op(terminator))
        .expect("the function runs an op")
}

/// Whether the op's meaning gives each result as many lanes, of as many bits, as its type has.
pub(super) fn fits_result_types(program: &Program<'_>, function: Op) -> Decision {
    misfit(program, function).map_or(Decision::Undecided, |reason| {
        reason.map_or(Decision::Proved, Decision::Refuted)
    })
}

fn misfit(program: &Program<'_>, function: Op) -> Result<Option<String>, Unsupported> {
    let (module, assumptions, terms) =
        (program.module(), Assumptions::default(), &mut Terms::new());
    let (context, op) = (module.context(), last_op(module, function));
    let (_, types) = module.function_signature(function).expect("a function");
    let inferred = module.def(op).and_then(|def| {
        def.infer_result_types(context, &module.operand_types(op), module.attrs(op))
    });
    if inferred.is_some_and(|inferred| inferred[..] != *types) {
        return Ok(Some("it is valid with others than it infers".into()));
    }
    let environment = &mut Environment::default();
    let (arguments, _) =
        symbolic::declare_arguments(program, function, assumptions, true, terms, environment)?;
    let options = symbolic::Options::new(assumptions, Loops::Cut(Cut::default()));
    let run = symbolic::execute(program, function, &arguments, options, terms, environment)?;
    let (_, results) = run
        .returns
        .ok_or_else(|| Unsupported::new("it never returns"))?;
    for (position, (datum, &ty)) in results.iter().zip(types).enumerate() {
        let layout = program.layout(ty, assumptions)?;
        // Of a value with an element rule, the run shows the sizes, one element and its index.
        let (lanes, wanted): (_, Vec<_>) = match layout.extent {
            Extent::Rule(rank) => (
                &datum.lanes()[rank.dims() + usize::from(!rank.is_known)..][..1],
                vec![layout.element],
            ),
            _ if layout.is_plain() => (datum.lanes(), layout.lanes().collect()),
            _ => continue,
        };
        let given: Vec<u32> = lanes.iter().map(|lane| terms.width(lane.bits)).collect();
        if !wanted
            .into_iter()
            .map(|lane| lane.width())
            .eq(given.iter().copied())
        {
            let ty = context.display_type(ty);
            return Ok(Some(format!(
                "its meaning gives result {position}, of type {ty}, lanes of {given:?} bits"
            )));
        }
    }
    Ok(None)
}

/// Whether the op always gives one value, which is the one that folds read from its attribute.
pub(super) fn gives_its_constant(program: &Program<'_>, function: Op) -> Decision {
    let (module, op) = (program.module(), last_op(program.module(), function));
    let constant = module
        .results(op)
        .next()
        .and_then(|result| module.constant_value(result));
    let (Some(constant), [], 1) = (constant, module.operands(op), module.results(op).len()) else {
        return Decision::Refuted("it needs a property, one result and no operands".into());
    };
    let Ok(execution) = Interpreter::new(program, Assumptions::default()).run(function, &[]) else {
        return Decision::Undecided;
    };
    let (Outcome::Returned(results), false) = (execution.outcome, execution.is_one_of_several)
    else {
        return Decision::Refuted("it does not always give the same value".into());
    };
    let (context, lanes) = (module.context(), results[0].lanes());
    let agrees = match context.as_elements(constant) {
        // An attribute of another size or kind is in a notation that only its dialect knows.
        Some(numbers)
            if lanes.iter().flatten().all(|lane| {
                numbers
                    .first()
                    .is_some_and(|number| lane.width() == number.width())
            }) =>
        {
            lanes
                .iter()
                .zip(numbers.iter().cycle())
                .all(|(lane, number)| lane.as_ref() == Some(number))
        }
        _ => lanes
            .iter()
            .all(|lane| lane.is_none() == context.is_poison(constant)),
    };
    if agrees {
        Decision::Proved
    } else {
        Decision::Refuted("its value is not the one in its attribute".into())
    }
}
