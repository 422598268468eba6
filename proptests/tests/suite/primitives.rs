//! The reference evaluation, the lanes and the solver agree on every primitive.

use foldcheck_check::smt::{self, Answer};
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::term::{ARITHMETIC, PREDICATES};
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms, evaluate_prim};
use smallvec::SmallVec;

use crate::solver::AMPLE;

type Input = SmallVec<[Bits; 3]>;

/// Each side of every lane type's edge, and the widths that are tried in full.
const WIDTHS: [u32; 18] = [
    1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 33, 53, 64, 65, 127, 128, 129, 200,
];

/// A primitive at particular widths.
#[derive(Debug)]
struct Case {
    prim: Prim,
    operands: Vec<u32>,
    result: u32,
}

impl Case {
    /// How many batches of inputs make one step. To stay quick, a usual run thins out the 16-bit
    /// floats, and the pairs of 8-bit floats under a rounding other than nearest-even.
    fn stride(&self) -> usize {
        use FloatPrim::*;
        let is_directed = matches!(self.prim, Prim::Float(Add(mode) | Sub(mode) | Mul(mode) | Div(mode), _) if mode != Rounding::NearestEven);
        let is_long = matches!(self.prim, Prim::Float(..)) && self.operands == [16];
        if cases(1) == 1 && (is_long || is_directed && self.result == 8) {
            37
        } else {
            1
        }
    }
}

fn integer_cases(width: u32) -> Vec<Case> {
    use Prim::*;
    let uniform = |prim: Prim, result| Case {
        prim,
        operands: vec![width; prim.arity()],
        result,
    };
    let mut all = Vec::from(ARITHMETIC.map(|prim| uniform(prim, width)));
    all.extend(PREDICATES.map(|prim| uniform(prim, 1)));
    all.push(Case {
        prim: Ite,
        operands: vec![1, width, width],
        result: width,
    });
    for other in [1, 3, 8, 16, 31, 64, 100, 130] {
        all.push(Case {
            prim: Concat,
            operands: vec![width, other],
            result: width + other,
        });
        if other > width {
            all.extend([ZExt, SExt].map(|prim| uniform(prim, other)));
        } else if other < width {
            all.extend([0, width - other].map(|low| uniform(Extract { low }, other)));
        }
    }
    all
}

fn float_cases(format: FloatFormat) -> Vec<Case> {
    use FloatPrim::*;
    let width = format.width();
    let case = |prim: FloatPrim, operand, result| Case {
        prim: Prim::Float(prim, format),
        operands: vec![operand; prim.arity()],
        result,
    };
    let mut all =
        Vec::from([Rem, Sqrt, Neg, Abs, Canonical, WithNan].map(|prim| case(prim, width, width)));
    all.extend([Eq, Lt, IsNan, IsInfinite].map(|prim| case(prim, width, 1)));
    for rounding in Rounding::ALL {
        all.extend(
            [Add, Sub, Mul, Div, Fma, RoundToIntegral]
                .map(|prim| case(prim(rounding), width, width)),
        );
        all.extend(FloatFormat::ALL.map(|to| case(Convert(to, rounding), width, to.width())));
    }
    for signed in [false, true] {
        all.push(case(FitsInteger { signed, width: 0 }, width, 1));
        for integer in [1, 2, 8, 32, 64, 128, 1100] {
            all.push(case(FromInteger { signed }, integer, width));
            all.push(case(ToInteger { signed }, width, integer));
            all.push(case(
                FitsInteger {
                    signed,
                    width: integer,
                },
                width,
                1,
            ));
        }
    }
    all
}

/// A case applied to variables, with lanes that evaluate it.
struct Subject<'a> {
    case: &'a Case,
    terms: Terms,
    variables: Vec<Term>,
    root: Term,
    lanes: BatchEvaluator,
}

impl Subject<'_> {
    fn new(case: &Case) -> Subject<'_> {
        let mut terms = Terms::new();
        let variables: Vec<Term> = case
            .operands
            .iter()
            .map(|&width| terms.variable(width))
            .collect();
        let root = terms.apply(case.prim, &variables, case.result);
        let lanes = BatchEvaluator::compile(&terms, &[root]);
        Subject {
            case,
            terms,
            variables,
            root,
            lanes,
        }
    }

    fn corners(&self, width: u32) -> Vec<Bits> {
        match self.case.prim {
            Prim::Float(FloatPrim::FromInteger { .. }, format) => {
                // Just past a tie, by a bit so low that rounding twice would lose it.
                let bit =
                    |below_top| Bits::power_of_two(width, (width - 1).saturating_sub(below_top));
                let past_tie = bit(1)
                    .or(&bit(1 + format.precision()))
                    .or(&Bits::one(width));
                [Bits::corners(width), vec![past_tie]].concat()
            }
            Prim::Float(_, format) => format.corners(),
            _ => Bits::corners(width),
        }
    }

    fn sample(&mut self, batch: u64) {
        for (index, &variable) in self.variables.iter().enumerate() {
            let pool = self.corners(self.terms.width(variable));
            self.lanes.fill_mixed(
                variable,
                &pool,
                170,
                seed() << 32 ^ batch << 2 ^ index as u64,
            );
        }
    }

    fn count(&mut self, batch: u64) {
        let mut low_bit = 0;
        for &variable in &self.variables {
            self.lanes.fill_counter(variable, batch, low_bit);
            low_bit += self.terms.width(variable);
        }
    }

    fn input(&self, lane: usize) -> Input {
        self.variables
            .iter()
            .map(|&variable| self.lanes.get(variable, lane))
            .collect()
    }

    fn reference(&self, input: &[Bits]) -> Bits {
        evaluate_prim(
            self.case.prim,
            &input.iter().collect::<SmallVec<[_; 3]>>(),
            self.case.result,
        )
    }

    /// Runs the lanes, and the solver's circuit on lanes too, which is far quicker than asking Z3.
    fn check_lanes_and_circuit(&mut self) {
        let circuit = smt::lower(&self.terms, self.root);
        let mut circuit_lanes = BatchEvaluator::compile(&circuit.terms, &[circuit.root]);
        let input_bits: u32 = self.case.operands.iter().sum();
        let exhaustive = input_bits <= 16;
        let batches = if exhaustive {
            (1usize << input_bits).div_ceil(LANES) as u32
        } else {
            cases(2)
        };
        for batch in (0..batches.into()).rev().step_by(self.case.stride()) {
            if exhaustive {
                self.count(batch)
            } else {
                self.sample(batch)
            }
            for &(var, copy) in &circuit.variables {
                let original = self.terms.variable_term(var);
                circuit_lanes.fill_with(copy, |lane| self.lanes.get(original, lane));
            }
            self.lanes.run();
            circuit_lanes.run();
            for lane in 0..LANES {
                let (case, input) = (self.case, self.input(lane));
                let expected = self.reference(&input);
                assert_eq!(
                    self.lanes.get(self.root, lane),
                    expected,
                    "lanes: {case:?} of {input:?}"
                );
                assert_eq!(
                    circuit_lanes.get(circuit.root, lane),
                    expected,
                    "circuit: {case:?} of {input:?}"
                );
            }
        }
    }

    /// Asks Z3 whether the primitive can differ from the reference on any of some inputs.
    fn check_solver(&mut self, inputs: Vec<Input>) {
        let mut mismatches = Vec::new();
        for input in inputs {
            let expected = self.terms.constant(self.reference(&input));
            let args: Vec<Term> = input
                .into_iter()
                .map(|value| self.terms.constant(value))
                .collect();
            let actual = self.terms.apply(self.case.prim, &args, self.case.result);
            mismatches.push(self.terms.ne(actual, expected));
        }
        let any = self.terms.any(mismatches);
        assert_eq!(
            smt::solve(&self.terms, any, &AMPLE),
            Answer::Unsat,
            "{:?}",
            self.case
        );
    }

    fn check_solver_on_samples(&mut self, count: usize) {
        self.sample(0);
        self.check_solver((0..count.min(LANES)).map(|lane| self.input(lane)).collect());
    }

    /// Asks Z3 whether the primitive, on unknowns, can differ from its whole truth table.
    fn check_solver_on_every_input(&mut self) {
        let inputs = 1usize << self.case.operands.iter().sum::<u32>();
        let all = self
            .variables
            .iter()
            .copied()
            .reduce(|low, high| self.terms.concat(high, low))
            .unwrap();
        let mut table = self.terms.int(self.case.result, 0);
        for index in 0..inputs {
            self.count((index / LANES) as u64);
            let expected = self
                .terms
                .constant(self.reference(&self.input(index % LANES)));
            let here = self.terms.eq_int(all, index as i64);
            table = self.terms.ite(here, expected, table);
        }
        let differs = self.terms.ne(self.root, table);
        assert_eq!(
            smt::solve(&self.terms, differs, &AMPLE),
            Answer::Unsat,
            "{:?}",
            self.case
        );
    }
}

#[test]
fn lanes_and_circuits_match_the_reference_on_integers() {
    for case in WIDTHS.into_iter().flat_map(integer_cases) {
        Subject::new(&case).check_lanes_and_circuit();
    }
}

#[test]
fn lanes_and_circuits_match_the_reference_on_floats() {
    for case in FloatFormat::ALL.into_iter().flat_map(float_cases) {
        Subject::new(&case).check_lanes_and_circuit();
    }
}

#[test]
fn the_solver_matches_the_reference_on_every_small_input() {
    let smallest_float = float_cases(FloatFormat::F4E2M1FN);
    for case in (1..=4).flat_map(integer_cases).chain(smallest_float) {
        if case.operands.iter().sum::<u32>() <= 9 && case.result <= 16 {
            Subject::new(&case).check_solver_on_every_input();
        }
    }
}

#[test]
fn the_solver_matches_the_reference_on_corners() {
    for case in [8, 33, 64, 129].into_iter().flat_map(integer_cases) {
        Subject::new(&case).check_solver_on_samples(cases(24) as usize);
    }
    // Circuits are large, and the tests above cover each; this takes turns through them.
    let floats = FloatFormat::ALL.into_iter().flat_map(float_cases);
    let stride = (13 / cases(1) as usize).max(1);
    for case in floats.skip(seed() as usize % stride).step_by(stride) {
        Subject::new(&case).check_solver_on_samples(3);
    }
}
