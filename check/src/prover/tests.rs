//! Holds each rung to the truth on small goals, and the whole ladder to the solver on larger ones.

use std::time::Duration;

use foldcheck_semantics::term::{Evaluator, Prim, Term, Terms};

use super::cuts::Abstractions;
use super::ladder::Ladder;
use super::{Answer, Effort, Engine, Method, Prover, bdd, exhaustion};
use crate::random_terms::{Generator, holds_somewhere, seeds, show};
use crate::smt::{self, Limits, integers, linear};

const SMALL_WIDTHS: [u32; 5] = [1, 2, 3, 4, 5];

/// The limits on work are those of a one-second timeout, and the clock is not to interfere.
fn effort(engine: Engine) -> Effort<'static> {
    Effort {
        timeout: Duration::from_secs(1),
        ..Effort::new(engine, Duration::from_secs(600))
    }
}

/// A goal shaped like a refinement: under some assumptions, a condition holds or two terms differ.
fn random_goal(seed: u64, width: u32) -> (Terms, Term) {
    let mut generator = Generator::new(seed, width);
    let condition = |generator: &mut Generator| {
        for _ in 0..generator.random.u8(..4) {
            generator.integer();
        }
        generator.condition()
    };
    let [assumed, other, test, then, otherwise] = [(); 5].map(|()| condition(&mut generator));
    let before = generator.integer();
    let after = generator.mutation(before);
    let terms = &mut generator.terms;
    let (differ, chosen) = (terms.ne(before, after), terms.ite(test, then, otherwise));
    let claim = match seed % 4 {
        0 => terms.any([differ, chosen]),
        1 => terms.all([test, then]),
        _ => differ,
    };
    let goal = terms.all([assumed, other, claim]);
    (generator.terms, goal)
}

fn small_goals(count: u64) -> impl Iterator<Item = (u64, Terms, Term)> {
    seeds(count).map(|seed| {
        let (terms, goal) = random_goal(seed, SMALL_WIDTHS[seed as usize % SMALL_WIDTHS.len()]);
        (seed, terms, goal)
    })
}

fn assert_equivalent(terms: &mut Terms, lhs: Term, rhs: Term, seed: u64) {
    let differ = terms.ne(lhs, rhs);
    assert!(
        !holds_somewhere(terms, differ),
        "seed {seed}: {}",
        show(terms, differ)
    );
}

fn is_satisfiable(answer: &Answer) -> Option<bool> {
    match answer {
        Answer::Unsatisfiable(_) => Some(false),
        Answer::Satisfiable(..) => Some(true),
        Answer::Unknown(_) => None,
    }
}

#[test]
fn cases_and_sweeps_keep_the_meaning_of_a_goal() {
    for (seed, mut terms, goal) in small_goals(3000) {
        let mut prover = Prover::default();
        let cases = prover.open_cases(&mut terms, goal);
        let any = terms.any(cases.iter().map(|case| case.residual));
        assert_equivalent(&mut terms, any, goal, seed);
        for case in &cases {
            let swept =
                Ladder::new(&mut prover, &mut terms, &effort(Engine::Ladder)).sat_sweep(case, true);
            assert_equivalent(&mut terms, swept.residual, case.residual, seed);
        }
    }
}

#[test]
fn no_abstraction_of_a_possible_case_is_impossible() {
    let mut tried = 0;
    for (seed, mut terms, goal) in small_goals(1500) {
        let mut prover = Prover::default();
        let mut cases = prover.open_cases(&mut terms, goal);
        cases.retain(|case| holds_somewhere(&terms, case.residual));
        for case in cases {
            let mut abstractions =
                Abstractions::new(&mut prover, &mut terms, &case.assumptions, case.claim);
            loop {
                let residual = abstractions.current(&mut prover, &mut terms).residual;
                let answer = exhaustion::decide(
                    &mut terms,
                    residual,
                    1 << 24,
                    effort(Engine::Ladder).deadline,
                );
                assert!(
                    !matches!(answer, Some(Answer::Unsatisfiable(_))),
                    "seed {seed}"
                );
                tried += usize::from(answer.is_some());
                if !abstractions.refine(&terms) {
                    break;
                }
            }
        }
    }
    assert!(tried > 0);
}

#[test]
fn exhaustion_agrees_with_trying_every_input() {
    for (seed, mut terms, goal) in small_goals(3000) {
        for case in Prover::default().open_cases(&mut terms, goal) {
            let answer = exhaustion::decide(
                &mut terms,
                case.residual,
                u64::MAX,
                effort(Engine::Ladder).deadline,
            );
            match answer.expect("the inputs are few") {
                Answer::Satisfiable(found, _) => {
                    assert!(Evaluator::new(&found).holds(&terms, goal), "seed {seed}")
                }
                _ => assert!(!holds_somewhere(&terms, case.residual), "seed {seed}"),
            }
        }
    }
}

/// The goals are not normalised, so that every primitive is met.
#[test]
fn diagrams_agree_with_the_evaluator() {
    for seed in seeds(1500) {
        let mut generator = Generator::new(seed, SMALL_WIDTHS[seed as usize % SMALL_WIDTHS.len()]);
        let root = (0..6).map(|_| generator.integer()).last().unwrap();
        let input = generator.input();
        let terms = &mut generator.terms;
        let value = Evaluator::new(&input).value(terms, root);
        let value = terms.constant(value);
        for goal in [terms.eq(root, value), terms.ne(root, value)] {
            match bdd::decide(terms, goal, u64::MAX).expect("the inputs are few") {
                Answer::Satisfiable(found, _) => {
                    assert!(Evaluator::new(&found).holds(terms, goal), "seed {seed}")
                }
                _ => assert!(!holds_somewhere(terms, goal), "seed {seed}"),
            }
        }
    }
}

/// Pins the inputs and denies the right result, so that a wrong encoding has nowhere to hide.
fn assert_agrees_with_the_evaluator(solve: impl Fn(&Terms, Term, u32, &Limits) -> smt::Answer) {
    let limits = Limits {
        resources: 200_000,
        time: Duration::from_secs(600),
    };
    let mut exact = 0;
    for seed in seeds(300) {
        let width = [2, 3, 5, 8, 64][seed as usize % 5];
        let mut generator = Generator::new(seed, width);
        let roots: Vec<Term> = (0..8).map(|_| generator.integer()).collect();
        let input = generator.input();
        let terms = &mut generator.terms;
        let mut prover = Prover::default();
        let mut pin = |terms: &mut Terms, term| {
            let (value, normal) = (
                Evaluator::new(&input).value(terms, term),
                prover.normalise(terms, term),
            );
            let value = terms.constant(value);
            terms.eq(normal, value)
        };
        let pinned: Vec<Term> = input
            .iter()
            .map(|(var, _)| pin(terms, terms.variable_term(var)))
            .collect();
        let right: Vec<Term> = roots.iter().map(|&root| pin(terms, root)).collect();
        let (pinned, right) = (terms.all(pinned), terms.all(right));
        let (possible, wrong) = (terms.all([pinned, right]), terms.unless(pinned, right));
        assert_ne!(
            solve(terms, possible, width, &limits),
            smt::Answer::Unsat,
            "seed {seed}"
        );
        exact += u64::from(solve(terms, wrong, width, &limits) == smt::Answer::Unsat);
    }
    assert!(
        exact > seeds(300).end / 4,
        "only {exact} terms were encoded exactly"
    );
}

#[test]
fn the_integer_encoding_agrees_with_the_evaluator() {
    assert_agrees_with_the_evaluator(|terms, goal, _, limits| integers::solve(terms, goal, limits));
}

#[test]
fn the_linear_encoding_agrees_with_the_evaluator() {
    assert_agrees_with_the_evaluator(linear::solve);
}

#[test]
fn the_rung_for_indices_agrees_with_trying_every_input() {
    let (mut prover, mut proved) = (Prover::default(), 0);
    for (seed, mut terms, goal) in small_goals(1000) {
        prover.reset();
        let (width, effort) = (
            SMALL_WIDTHS[seed as usize % SMALL_WIDTHS.len()],
            effort(Engine::Ladder),
        );
        let normal = prover.normalise(&mut terms, goal);
        match Ladder::new(&mut prover, &mut terms, &effort)
            .decide_by_indices(normal, width, 200_000)
        {
            Some(Answer::Satisfiable(found, _)) => {
                assert!(Evaluator::new(&found).holds(&terms, goal), "seed {seed}")
            }
            Some(_) => {
                assert!(!holds_somewhere(&terms, goal), "seed {seed}");
                proved += 1;
            }
            None => {}
        }
    }
    assert!(proved > 0);
}

/// A position in row-major order is below the count of elements, and gives its index back.
#[test]
fn positions_under_unknown_sizes_are_decided_as_linear_arithmetic() {
    let mut terms = Terms::new();
    let [rows, columns, row, column] = [(); 4].map(|()| terms.variable(64));
    let faults = [
        terms.is_negative(rows),
        terms.is_negative(columns),
        terms.mul_overflows_signed(rows, columns),
    ];
    let (bounds, fault) = (
        [terms.ult(row, rows), terms.ult(column, columns)],
        terms.any(faults),
    );
    let is_within = terms.all(bounds);
    let given = terms.unless(is_within, fault);
    let (count, start) = (terms.mul(rows, columns), terms.mul(row, columns));
    let position = terms.add(start, column);
    let (quotient, remainder) = (terms.sdiv(position, columns), terms.urem(position, columns));
    for (claim, is_true) in [
        (terms.ult(position, count), true),
        (terms.eq(quotient, row), true),
        (terms.eq(remainder, column), true),
        (terms.ult(position, columns), false),
    ] {
        let (mut prover, goal) = (Prover::default(), terms.unless(given, claim));
        prover.expect_indices(64);
        let answer = prover.solve(&mut terms, goal, &effort(Engine::Ladder));
        assert_eq!(
            is_satisfiable(&answer),
            Some(!is_true),
            "{}",
            show(&terms, claim)
        );
    }
}

#[test]
fn the_ladder_agrees_with_trying_every_input() {
    let mut prover = Prover::default();
    for (seed, mut terms, goal) in small_goals(3000) {
        prover.reset();
        let answer = prover.solve(&mut terms, goal, &effort(Engine::Ladder));
        assert_eq!(
            is_satisfiable(&answer),
            Some(holds_somewhere(&terms, goal)),
            "seed {seed}"
        );
    }
}

#[test]
fn the_ladder_agrees_with_the_solver_alone() {
    let (mut prover, mut compared) = (Prover::default(), [0, 0]);
    let brief = |engine| Effort {
        timeout: Duration::from_millis(50),
        ..effort(engine)
    };
    for seed in seeds(200) {
        let (mut terms, goal) = random_goal(seed, [9, 12, 16][seed as usize % 3]);
        prover.reset();
        let answers = [Engine::Ladder, Engine::Smt]
            .map(|engine| prover.solve(&mut terms, goal, &brief(engine)));
        if let [Some(ladder), Some(solver)] = answers.each_ref().map(is_satisfiable) {
            assert_eq!(ladder, solver, "seed {seed}");
            compared[usize::from(ladder)] += 1;
        }
    }
    assert!(compared.iter().all(|&count| count > 0), "{compared:?}");
}

fn solve(terms: &mut Terms, goal: Term) -> Answer {
    Prover::default().solve(terms, goal, &effort(Engine::Ladder))
}

#[test]
fn rounding_up_by_decrement_is_proved_at_64_bits() {
    let mut terms = Terms::new();
    let (x, y) = (terms.variable(64), terms.variable(64));
    let (one, zero) = (terms.int(64, 1), terms.int(64, 0));
    let (quotient, remainder) = (terms.udiv(x, y), terms.urem(x, y));
    let (is_exact, next) = (terms.eq(remainder, zero), terms.add(quotient, one));
    let rounded = terms.ite(is_exact, quotient, next);
    let less = terms.sub(x, one);
    let below = terms.udiv(less, y);
    let (is_zero, above) = (terms.eq(x, zero), terms.add(below, one));
    let expanded = terms.ite(is_zero, zero, above);
    let conditions = [terms.ne(y, zero), terms.ne(rounded, expanded)];
    let goal = terms.all(conditions);
    assert_eq!(solve(&mut terms, goal), Answer::Unsatisfiable(Method::Smt));
}

#[test]
fn dividing_a_product_needs_its_flag() {
    for (overflows, division) in [
        (Prim::UMulOverflows, Prim::UDiv),
        (Prim::SMulOverflows, Prim::SDiv),
    ] {
        let mut terms = Terms::new();
        let (x, y, zero) = (terms.variable(64), terms.variable(64), terms.int(64, 0));
        let product = terms.mul(x, y);
        let quotient = terms.apply(division, &[product, y], 64);
        let (divides, differs) = (terms.ne(y, zero), terms.ne(quotient, x));
        let overflows = terms.apply(overflows, &[x, y], 1);
        let flagged = terms.unless(divides, overflows);
        let [with_flag, without] = [flagged, divides].map(|assumed| terms.all([assumed, differs]));
        assert_eq!(
            solve(&mut terms, with_flag),
            Answer::Unsatisfiable(Method::Identity)
        );
        assert_eq!(is_satisfiable(&solve(&mut terms, without)), Some(true));
    }
}

/// `x + y` is `(x | y) + (x & y)`, which no rule knows, under and over products that no solver could.
#[test]
fn a_rewrite_deep_in_a_long_function_is_proved_where_it_is() {
    let mut terms = Terms::new();
    let (x, y) = (terms.variable(32), terms.variable(32));
    let scramble = |terms: &mut Terms, start| {
        (0..25_000).fold(start, |value, _| {
            let product = terms.mul(value, x);
            terms.xor(product, y)
        })
    };
    let shared = scramble(&mut terms, y);
    let (either, both) = (terms.or(shared, y), terms.and(shared, y));
    let sums = [terms.add(shared, y), terms.add(either, both)];
    let [before, after] = sums.map(|sum| scramble(&mut terms, sum));
    let goal = terms.ne(before, after);
    assert_eq!(is_satisfiable(&solve(&mut terms, goal)), Some(false));
}

#[test]
fn no_chain_of_one_primitive_overflows_the_stack() {
    use Prim::*;
    for prim in [Add, Mul, And, Or, Xor, Ite] {
        let mut terms = Terms::new();
        let mut chain = terms.variable(64);
        for _ in 0..30_000 {
            let (next, condition) = (terms.variable(64), terms.variable(1));
            chain = terms.apply(prim, &[condition, chain, next][3 - prim.arity()..], 64);
        }
        let low_byte = terms.extract(chain, 0, 8);
        let normal = Prover::default().normalise(&mut terms, low_byte);
        assert_eq!(terms.width(normal), 8);
    }
}
