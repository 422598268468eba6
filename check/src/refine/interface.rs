//! How the arguments and results of *before* map to those of *after*.
//!
//! The signatures are equal, so both sides get the same arguments and results pair by position.

use foldcheck_semantics::term::{Evaluator, Terms};
use foldcheck_semantics::{Assumptions, Concrete, Datum, Layout, Unsupported};

use super::session::Request;
use crate::{Assumption, Binding, Function, Reason, Verdict};

#[derive(Default)]
pub(super) struct Interface {
    pub parameters: Vec<Layout>,
    /// The unknowns that stand for each parameter.
    pub arguments: Vec<Datum>,
    pub results: Vec<Layout>,
}

impl Interface {
    /// The layouts of `function`, with no arguments yet.
    pub fn of(function: Function<'_>, assumptions: Assumptions) -> Result<Interface, Unsupported> {
        let layouts = |types: &[_]| -> Result<Vec<Layout>, Unsupported> {
            let layout = |&ty| function.program.layout(ty, assumptions);
            types.iter().map(layout).collect()
        };
        Ok(Interface {
            parameters: layouts(&function.module().types_of(function.parameters()))?,
            arguments: Vec::new(),
            results: layouts(function.result_types())?,
        })
    }

    /// Replaces the unknowns by the values that a counterexample gave them.
    pub fn pin(&mut self, terms: &mut Terms, values: &[Binding]) {
        for ((argument, &layout), binding) in
            self.arguments.iter_mut().zip(&self.parameters).zip(values)
        {
            if layout.is_plain()
                && let Ok(value) = Concrete::parse(&binding.value, layout)
            {
                *argument = value.to_datum(layout, terms);
            }
        }
    }

    pub fn arguments_with_layouts(&self) -> impl Iterator<Item = (&Datum, Layout)> {
        self.arguments.iter().zip(self.parameters.iter().copied())
    }

    /// The arguments that a model gives.
    pub fn evaluate(&self, terms: &Terms, evaluator: &mut Evaluator<'_>) -> Vec<Concrete> {
        let value = |datum| Concrete::evaluate(datum, terms, evaluator);
        self.arguments.iter().map(value).collect()
    }
}

/// Whether a proof must allow for poison in the arguments of the function under test.
pub(super) fn arguments_may_be_poison(request: &Request<'_>) -> bool {
    let Function { program, op } = request.before;
    let calls_itself = |call: &_| program.callee(*call) == Some(op);
    // An induction assumes the claim for recursive calls, and those may pass poison.
    !assumes_no_poison(request) || program.reachable_ops(op).iter().any(calls_itself)
}

pub(super) fn assumes_no_poison(request: &Request<'_>) -> bool {
    request
        .options
        .assume
        .contains(&Assumption::NoPoisonArguments)
}

/// Withdraws a counterexample that the user has ruled out, as one for a recursive function may be.
pub(super) fn within_assumptions(request: &Request<'_>, verdict: Verdict) -> Verdict {
    let has_poison = |binding: &Binding| binding.value.contains("poison");
    match verdict {
        Verdict::Refuted(found)
            if assumes_no_poison(request) && found.arguments.iter().any(has_poison) =>
        {
            Verdict::unconfirmed(Reason::OnlyOnPoison, Some(found.arguments))
        }
        verdict => verdict,
    }
}
