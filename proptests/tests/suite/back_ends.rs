//! The interpreter, the lanes and the solver agree on every op, and on whole programs.

use std::cell::Cell;

use foldcheck_check::smt::{self, Answer};
use foldcheck_dialects::standard;
use foldcheck_generate::Profile;
use foldcheck_ir::Trait;
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_proptests::{Generated, cases, config, programs, seed};
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::symbolic::{self, Environment, Loops, Options, Run};
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use foldcheck_semantics::{
    Assumptions, Concrete, Datum, Element, Interpreter, Outcome, Program, Semantics,
};
use proptest::prelude::*;

use crate::solver::AMPLE;

/// How many lanes the interpreter follows when there are too many inputs to try them all.
const SAMPLES: usize = 24;
/// The solver is asked about one lane, unless the circuit has more terms or products than this.
const SOLVER_TERMS: usize = 3000;
const SOLVER_PRODUCTS: usize = 24;

/// How the names of the exactly defined `math` ops start.
const EXACT_MATH: [&str; 11] = [
    "abs", "ct", "copysign", "ceil", "floor", "trunc", "round", "sqrt", "fma", "is", "ipowi",
];

/// A function, executed on unknowns, with its terms compiled for lanes.
struct Symbolic {
    terms: Terms,
    arguments: Vec<Datum>,
    /// The element of each argument's variables.
    elements: Vec<(Term, Element)>,
    run: Run,
    roots: Vec<Term>,
    lanes: BatchEvaluator,
}

fn terms_of(datum: &Datum) -> impl Iterator<Item = Term> {
    datum
        .lanes()
        .iter()
        .flat_map(|lane| [lane.bits, lane.poison])
}

impl Symbolic {
    /// Nothing for a `test.with_bounds` whose bounds contradict each other, which has no run.
    fn new(
        program: &Program<'_>,
        generated: &Generated,
        assumptions: Assumptions,
    ) -> Option<Symbolic> {
        let (mut terms, mut arguments, mut elements) = (Terms::new(), Vec::new(), Vec::new());
        for &ty in generated
            .module
            .function_signature(generated.function)
            .unwrap()
            .0
        {
            let layout = program.layout(ty, assumptions).unwrap();
            let datum = layout.unknown(|width| terms.variable(width));
            elements.extend(
                datum
                    .lanes()
                    .iter()
                    .map(|lane| lane.bits)
                    .zip(layout.lanes()),
            );
            arguments.push(datum);
        }
        let (trips, size) = (4, usize::MAX);
        let options = Options::new(assumptions, Loops::Unroll { trips, size });
        let run = symbolic::execute(
            program,
            generated.function,
            &arguments,
            options,
            &mut terms,
            &mut Environment::default(),
        );
        let run = match run {
            Err(error) if error.reason == "bounds that allow no value" => return None,
            run => run.unwrap(),
        };

        let mut roots = [&run.ub[..], &run.exhausted, &run.excluded].concat();
        roots.extend(
            run.aborts.iter().map(|abort| abort.0).chain(
                run.approximations
                    .iter()
                    .map(|approximation| approximation.when),
            ),
        );
        roots.extend(
            run.nondets
                .iter()
                .flat_map(|nondet| [nondet.when, nondet.value]),
        );
        roots.extend(
            arguments
                .iter()
                .chain(run.inputs.iter().map(|input| &input.value))
                .flat_map(terms_of),
        );
        if let Some((when, results)) = &run.returns {
            roots.extend(results.iter().flat_map(terms_of).chain([*when]));
        }
        let lanes = BatchEvaluator::compile(&terms, &roots);
        Some(Symbolic {
            terms,
            arguments,
            elements,
            run,
            roots,
            lanes,
        })
    }

    /// Counts through every input if there are few; else samples. Gives the lanes to look at.
    fn fill(&mut self, batch: u64) -> std::ops::Range<usize> {
        let variables = self.lanes.variables().to_vec();
        let bits: u32 = variables
            .iter()
            .map(|&variable| self.terms.width(variable))
            .sum();
        // A long run also covers two 8-bit operands and their poison.
        let exhaustive = bits <= if cases(1) > 1 { 18 } else { 10 };
        let mut low_bit = 0;
        for variable in variables {
            let width = self.terms.width(variable);
            let (pool, share) = match self.elements.iter().find(|(term, _)| *term == variable) {
                Some((_, Element::Float(format))) => (format.corners(), 190),
                None if width == 1 => (vec![Bits::from_bool(false)], 220),
                _ => (Bits::corners(width), 190),
            };
            match exhaustive {
                true => self.lanes.fill_counter(variable, batch, low_bit),
                false => {
                    self.lanes
                        .fill_mixed(variable, &pool, share, seed() << 32 ^ u64::from(low_bit))
                }
            }
            low_bit += width;
        }
        let total: usize = if exhaustive { 1 << bits } else { SAMPLES };
        0..total.saturating_sub(batch as usize * LANES).min(LANES)
    }

    fn any(&self, conditions: impl IntoIterator<Item = Term>, lane: usize) -> bool {
        conditions
            .into_iter()
            .any(|condition| self.lanes.get(condition, lane).is_one())
    }

    fn concrete(&self, datum: &Datum, lane: usize) -> Concrete {
        let elements = datum.lanes().iter();
        elements
            .map(|element| {
                (!self.any([element.poison], lane)).then(|| self.lanes.get(element.bits, lane))
            })
            .collect()
    }

    /// Runs the interpreter on one lane's input and choices. False if the terms do not cover it.
    fn check_interpreter(
        &self,
        interpreter: Interpreter<'_>,
        generated: &Generated,
        lane: usize,
    ) -> bool {
        let run = &self.run;
        let approximations = run
            .approximations
            .iter()
            .map(|approximation| approximation.when);
        if self.any(
            run.exhausted
                .iter()
                .chain(&run.excluded)
                .copied()
                .chain(approximations),
            lane,
        ) {
            return false;
        }
        let inputs: Vec<_> = run
            .inputs
            .iter()
            .map(|input| (input.op, self.concrete(&input.value, lane)))
            .collect();
        if inputs.iter().any(|(op, value)| {
            inputs
                .iter()
                .any(|(other, differs)| op == other && value != differs)
        }) {
            // The interpreter takes one value for an op, however often it runs.
            return false;
        }
        let nondets = run
            .nondets
            .iter()
            .filter(|nondet| self.any([nondet.when], lane));
        let nondets = nondets
            .map(|nondet| self.lanes.get(nondet.value, lane))
            .collect();
        let arguments: Vec<_> = self
            .arguments
            .iter()
            .map(|datum| self.concrete(datum, lane))
            .collect();
        let execution = interpreter
            .with_inputs(inputs)
            .with_nondets(nondets)
            .run(generated.function, &arguments)
            .unwrap();

        let has_ub = self.any(run.ub.iter().copied(), lane);
        let aborts = !has_ub && self.any(run.aborts.iter().map(|abort| abort.0), lane);
        let returned = run
            .returns
            .as_ref()
            .filter(|(when, _)| !has_ub && self.any([*when], lane));
        let results = returned.map(|(_, results)| {
            results
                .iter()
                .map(|datum| self.concrete(datum, lane))
                .collect()
        });
        let interpreted = match execution.outcome {
            Outcome::Ub { .. } => (true, false, None),
            Outcome::Aborted { .. } => (false, true, None),
            Outcome::Returned(results) => (false, false, Some(results)),
        };
        assert_eq!(interpreted, (has_ub, aborts, results), "on {arguments:?}");
        true
    }

    /// Asks whether any root can differ from its value in a lane, given that lane's input.
    fn check_solver(&mut self, lane: usize) {
        let mut is_as_in_lane = |term| {
            let value = self.terms.constant(self.lanes.get(term, lane));
            self.terms.eq(term, value)
        };
        let given: Vec<Term> = self
            .lanes
            .variables()
            .iter()
            .copied()
            .map(&mut is_as_in_lane)
            .collect();
        let expected: Vec<Term> = self.roots.iter().copied().map(is_as_in_lane).collect();
        let (given, expected) = (self.terms.all(given), self.terms.all(expected));
        let goal = self.terms.unless(given, expected);
        let products = |term| match self.terms.node(term).prim {
            Prim::Mul => 1,
            // Z3 5 builds all of this circuit before it looks at the inputs, which passes its memory limit.
            Prim::Float(FloatPrim::Fma(_), format) if format.width() > 32 => SOLVER_PRODUCTS + 1,
            _ => 0,
        };
        if self
            .terms
            .reachable(&[goal])
            .into_iter()
            .map(products)
            .sum::<usize>()
            <= SOLVER_PRODUCTS
            && smt::lower(&self.terms, goal).terms.size() <= SOLVER_TERMS
        {
            assert_eq!(smt::solve(&self.terms, goal, &AMPLE), Answer::Unsat);
        }
    }
}

/// Checks some programs of a profile, and gives how many inputs the interpreter was held to.
fn check_programs(semantics: &Semantics, profile: &Profile, usual_cases: u32) -> usize {
    // The elements of a tensor are not among the terms of a run.
    let profile = &Profile {
        tensors: false,
        ..profile.clone()
    };
    let compared = Cell::new(0);
    proptest!(config(usual_cases), |(generated in programs(&semantics.context(), profile), narrow: bool)| {
        let assumptions = Assumptions::with_index_width(if narrow { 32 } else { 64 });
        let program = Program::new(&generated.module, semantics);
        let Some(mut symbolic) = Symbolic::new(&program, &generated, assumptions) else {
            return Ok(());
        };
        for batch in 0.. {
            let lanes = symbolic.fill(batch);
            if lanes.is_empty() {
                break;
            }
            symbolic.lanes.run();
            if batch == 0 {
                symbolic.check_solver(lanes.end / 2);
            }
            let agreed = lanes.filter(|&lane| symbolic.check_interpreter(Interpreter::new(&program, assumptions), &generated, lane));
            compared.set(compared.get() + agreed.count());
        }
    });
    compared.get()
}

#[test]
fn back_ends_agree_on_each_op_at_the_smallest_types() {
    let semantics = standard();
    let mut profile = Profile::new(&semantics);
    profile.widths = (1..=4).map(|width| (width, 4)).collect();
    profile.formats = FloatFormat::ALL
        .into_iter()
        .filter(|format| format.width() <= 8)
        .map(|format| (format, 1))
        .collect();
    profile.max_ops = 1;
    for (kind, def) in semantics
        .registry()
        .ops()
        .filter(|&(kind, def)| profile.allows(kind) && !def.has_trait(Trait::Terminator))
    {
        let alone = Profile {
            ops: vec![(kind, 1)],
            ..profile.clone()
        };
        let is_compared = |programs| check_programs(&semantics, &alone, programs) > 0;
        // A transcendental function has no exact meaning for the interpreter to give.
        let is_inexact = def.dialect() == "math"
            && !EXACT_MATH
                .iter()
                .any(|name| def.name[5..].starts_with(name));
        assert!(
            is_compared(8) || is_inexact || is_compared(64),
            "{} was never compared",
            def.name
        );
    }
}

#[test]
fn back_ends_agree_on_programs() {
    let semantics = standard();
    assert!(check_programs(&semantics, &Profile::new(&semantics), 300) > 300 * SAMPLES / 2);
}
