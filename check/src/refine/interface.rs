//! How the arguments and results of *before* map to those of *after*.
//!
//! The signatures are equal, so both sides get the same arguments and results pair by position.

use foldcheck_semantics::term::{Evaluator, Terms};
use foldcheck_semantics::{Assumptions, Concrete, Datum, Layout, Unsupported};

use crate::{Binding, Function};

#[derive(Default)]
pub(super) struct Interface {
    pub parameters: Vec<Layout>,
    /// The unknowns that stand for each parameter.
    pub arguments: Vec<Datum>,
    pub results: Vec<Layout>,
}

impl Interface {
    /// Makes an unknown for each argument of `function`.
    pub fn declare(
        terms: &mut Terms,
        function: Function<'_>,
        assumptions: Assumptions,
    ) -> Result<Interface, Unsupported> {
        let layouts = |types: &[_]| -> Result<Vec<Layout>, Unsupported> {
            let layout = |&ty| function.program.layout(ty, assumptions);
            types.iter().map(layout).collect()
        };
        let parameters = layouts(&function.module().types_of(function.parameters()))?;
        let unknown = |layout: &Layout| layout.unknown(|width| terms.variable(width));
        Ok(Interface {
            arguments: parameters.iter().map(unknown).collect(),
            parameters,
            results: layouts(function.result_types())?,
        })
    }

    /// Replaces the unknowns by the values that a counterexample gave them.
    pub fn pin(&mut self, terms: &mut Terms, values: &[Binding]) {
        for ((argument, &layout), binding) in
            self.arguments.iter_mut().zip(&self.parameters).zip(values)
        {
            if let Ok(value) = Concrete::parse(&binding.value, layout) {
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
