//! What the solver module promises, and the known faults of Z3 that it has to avoid.

use std::time::Duration;

use foldcheck_check::smt::{self, Answer, Limits, Undecided};
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{Assignment, Evaluator, FloatPrim, Term, Terms};

pub const AMPLE: Limits = Limits {
    resources: u32::MAX,
    time: Duration::from_secs(120),
};
const NEAREST: Rounding = Rounding::NearestEven;

/// A model of `goal`, confirmed by the reference evaluation.
fn model(terms: &Terms, goal: Term) -> Assignment {
    let answer = smt::solve(terms, goal, &AMPLE);
    let Answer::Sat(model) = answer else {
        panic!("expected a model, not {answer:?}")
    };
    assert!(
        Evaluator::new(&model).holds(terms, goal),
        "{model:?} is no model"
    );
    model
}

fn assert_equal(terms: &mut Terms, lhs: Term, rhs: Term) {
    let differ = terms.ne(lhs, rhs);
    assert_eq!(smt::solve(terms, differ, &AMPLE), Answer::Unsat);
}

/// Asks for the factors of a product of two 64-bit primes.
fn factoring(terms: &mut Terms) -> Term {
    let [x, y] = [(); 2].map(|()| {
        let factor = terms.variable(64);
        terms.resize_unsigned(factor, 128)
    });
    let product = terms.mul(x, y);
    let semiprime = terms.constant(Bits::from_u128(
        128,
        0xD6E8_FEB8_6659_FD93 * 0xA076_1D64_78BD_642F,
    ));
    terms.eq(product, semiprime)
}

#[test]
fn the_expected_version_is_loaded() {
    let version = smt::version();
    let numbers: Vec<u32> = version
        .split(['.', ' '])
        .map_while(|part| part.parse().ok())
        .collect();
    assert!(numbers >= vec![4, 8, 12], "Z3 {version} is too old");
    let expected = std::env::var("FOLDCHECK_EXPECT_Z3").unwrap_or_default();
    assert!(
        version.starts_with(&expected),
        "Z3 {version} is loaded, not {expected}"
    );
}

#[test]
fn signed_multiplication_overflows_exactly_when_the_wide_product_does_not_fit() {
    for width in 1..=6 {
        let mut terms = Terms::new();
        let (x, y) = (terms.variable(width), terms.variable(width));
        let narrow = terms.mul(x, y);
        let [wide_x, wide_y, narrow] =
            [x, y, narrow].map(|term| terms.resize_signed(term, 2 * width));
        let exact = terms.mul(wide_x, wide_y);
        let (expected, actual) = (terms.ne(exact, narrow), terms.mul_overflows_signed(x, y));
        assert_equal(&mut terms, expected, actual);
        model(&terms, actual);
    }
}

#[test]
fn floats_are_interpreted_in_every_format() {
    for format in FloatFormat::ALL {
        let mut terms = Terms::new();
        let x = terms.variable(format.width());
        let below_itself = terms.float(FloatPrim::Lt, format, &[x, x]);
        assert_eq!(
            smt::solve(&terms, below_itself, &AMPLE),
            Answer::Unsat,
            "{format}"
        );

        let [one, two] =
            [1.0, 2.0].map(|value| terms.constant(format.convert_from_f64(value).bits));
        let sum = terms.float(FloatPrim::Add(NEAREST), format, &[x, one]);
        let is_two = terms.eq(sum, two);
        model(&terms, is_two);
    }
}

#[test]
fn rounding_a_bf16_to_an_integer_twice_changes_nothing() {
    let mut terms = Terms::new();
    let x = terms.variable(16);
    let once = terms.float(FloatPrim::RoundToIntegral(NEAREST), FloatFormat::BF16, &[x]);
    let twice = terms.float(
        FloatPrim::RoundToIntegral(Rounding::Upward),
        FloatFormat::BF16,
        &[once],
    );
    assert_equal(&mut terms, once, twice);
}

#[test]
fn a_float_converts_to_a_signed_bit() {
    let mut terms = Terms::new();
    let x = terms.variable(32);
    let minus_one = terms.float_to_integer(FloatFormat::F32, x, true, 1);
    let value = Evaluator::new(&model(&terms, minus_one)).value(&terms, x);
    assert_eq!(FloatFormat::F32.to_f64(&value).trunc(), -1.0);
}

#[test]
fn float_addition_and_multiplication_commute() {
    for prim in [FloatPrim::Add(NEAREST), FloatPrim::Mul(NEAREST)] {
        let mut terms = Terms::new();
        let (x, y) = (terms.variable(64), terms.variable(64));
        let [lhs, rhs] = [[x, y], [y, x]].map(|args| terms.float(prim, FloatFormat::F64, &args));
        assert_equal(&mut terms, lhs, rhs);
    }
}

#[test]
fn models_keep_every_bit_of_negative_and_wide_values() {
    for width in [1, 8, 63, 64, 65, 200] {
        let mut terms = Terms::new();
        let x = terms.variable(width);
        let is_minus_three = terms.eq_int(x, -3);
        let value = Evaluator::new(&model(&terms, is_minus_three)).value(&terms, x);
        assert_eq!(value, Bits::from_i64(width, -3));
    }
}

#[test]
fn each_limit_stops_a_hard_query_and_leaves_the_solver_usable() {
    let mut terms = Terms::new();
    let hard = factoring(&mut terms);
    let x = terms.variable(8);
    let easy = terms.eq_int(x, 5);
    let limited = [
        (
            Limits {
                resources: 0,
                ..AMPLE
            },
            Undecided::Resources,
        ),
        (
            Limits {
                resources: 500_000,
                ..AMPLE
            },
            Undecided::Resources,
        ),
        (
            Limits {
                time: Duration::ZERO,
                ..AMPLE
            },
            Undecided::Time,
        ),
        (
            Limits {
                time: Duration::from_millis(30),
                ..AMPLE
            },
            Undecided::Time,
        ),
    ];
    for (limits, reason) in limited {
        assert_eq!(smt::solve(&terms, hard, &limits), Answer::Unknown(reason));
        model(&terms, easy);
    }
}

/// With no cap, Z3 takes over 3 GB to turn this into clauses.
#[test]
fn a_huge_circuit_runs_out_of_memory_and_leaves_the_solver_usable() {
    let mut terms = Terms::new();
    let [x, y] = [(); 2].map(|()| terms.variable(128));
    let remainder = terms.float(FloatPrim::Rem, FloatFormat::F128, &[x, y]);
    let (huge, easy) = (terms.eq_int(remainder, 12345), terms.eq_int(x, 5));
    assert_eq!(
        smt::solve(&terms, huge, &AMPLE),
        Answer::Unknown(Undecided::Memory)
    );
    model(&terms, easy);
}

#[test]
fn a_script_declares_its_logic_and_variables() {
    let mut terms = Terms::new();
    let (x, y) = (terms.variable(8), terms.variable(8));
    let goal = terms.ult(x, y);
    let script = smt::smtlib(&terms, goal);
    assert!(
        script.starts_with("(set-logic QF_BV)\n")
            && script.contains("(declare-fun v0 () (_ BitVec 8))"),
        "{script}"
    );
    assert!(
        script.contains("(assert (bvult v0 v1))") && script.ends_with("(check-sat)\n"),
        "{script}"
    );
}
