//! Proves every firing of every rule, and every fact, on all inputs of small random terms.

use std::collections::BTreeSet;

use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_semantics::batch::BatchEvaluator;
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};

use super::{Range, Simplifier, rules};
use crate::primitives::{ARITHMETIC, PREDICATES};
use crate::random_terms::{Generator, float_operations, holds_somewhere, seeds, show};

/// One use of a rule.
pub(super) struct Firing {
    pub rule: &'static str,
    pub before: Term,
    pub after: Term,
}

/// Something the simplifier relied on, as a condition that must never hold.
struct Obligation {
    rule: &'static str,
    subject: Term,
    violated: Term,
}

/// Normalises `roots` under `assumptions`, and lists all that the simplifier claimed on the way.
fn obligations(terms: &mut Terms, assumptions: &[Term], roots: &[Term]) -> Vec<Obligation> {
    let mut simplifier = Simplifier::default();
    for &assumption in assumptions {
        let normal = simplifier.normalise(terms, assumption);
        simplifier.assume(terms, normal);
        simplifier.refresh();
    }
    let mut firings: Vec<Firing> = roots
        .iter()
        .map(|&root| Firing {
            rule: "normalise",
            before: root,
            after: simplifier.normalise(terms, root),
        })
        .collect();
    let normal_forms: Vec<Term> = firings.iter().map(|firing| firing.after).collect();
    firings.splice(
        ..0,
        simplifier
            .firings
            .drain(..)
            .filter(|firing| firing.before != firing.after),
    );
    let mut found = Vec::new();
    for Firing {
        rule,
        before,
        after,
    } in firings
    {
        found.push(Obligation {
            rule,
            subject: before,
            violated: terms.ne(before, after),
        });
    }
    for term in terms.reachable(&normal_forms) {
        let Some(facts) = simplifier.facts(terms, term) else {
            continue;
        };
        let [known, ones, start, span] = [
            facts.zeros | facts.ones,
            facts.ones,
            facts.range.start,
            facts.range.span,
        ]
        .map(|value| terms.constant(Bits::from_u128(facts.range.width, value)));
        let (masked, offset) = (terms.and(term, known), terms.sub(term, start));
        let wrong = [terms.ne(masked, ones), terms.ult(span, offset)];
        found.push(Obligation {
            rule: "facts",
            subject: term,
            violated: terms.any(wrong),
        });
    }
    let assumed = terms.all(assumptions.iter().copied());
    for obligation in &mut found {
        obligation.violated = terms.all([assumed, obligation.violated]);
    }
    found
}

/// Panics on the first obligation that `can_hold` finds violated.
fn discharge(
    terms: &mut Terms,
    obligations: &[Obligation],
    seed: u64,
    can_hold: fn(&Terms, Term) -> bool,
) {
    let any = terms.any(obligations.iter().map(|obligation| obligation.violated));
    if can_hold(terms, any) {
        let wrong = obligations
            .iter()
            .find(|obligation| can_hold(terms, obligation.violated))
            .unwrap();
        let (subject, violated) = (show(terms, wrong.subject), show(terms, wrong.violated));
        panic!(
            "seed {seed}: {} is wrong on {subject}\nthis can hold: {violated}",
            wrong.rule
        );
    }
}

fn integer_obligations(seed: u64, width: u32) -> (Terms, Vec<Obligation>) {
    let mut generator = Generator::new(seed, width);
    let mut roots: Vec<Term> = (0..6).map(|_| generator.integer()).collect();
    let assumptions: Vec<Term> = (0..generator.random.u8(..6).saturating_sub(2))
        .map(|_| generator.condition())
        .collect();
    roots.extend((0..10).map(|_| generator.integer()));
    let found = obligations(&mut generator.terms, &assumptions, &roots);
    (generator.terms, found)
}

fn float_obligations(seed: u64, format: FloatFormat) -> (Terms, Vec<Obligation>) {
    let mut generator = Generator::new(seed, format.width());
    let roots: Vec<Term> = (0..10).map(|_| generator.float(format)).collect();
    let found = obligations(&mut generator.terms, &[], &roots);
    (generator.terms, found)
}

/// Whether a condition holds on one of a thousand inputs, most of them corners.
fn holds_on_corners(terms: &Terms, condition: Term) -> bool {
    let mut lanes = BatchEvaluator::compile(terms, &[condition]);
    (0..4).any(|round| {
        for (position, variable) in lanes.variables().to_vec().into_iter().enumerate() {
            let width = terms.width(variable);
            let mut pool = Bits::corners(width);
            let formats = FloatFormat::ALL
                .into_iter()
                .filter(|format| width > 8 && format.width() == width);
            pool.extend(formats.flat_map(FloatFormat::corners));
            lanes.fill_mixed(variable, &pool, 208, round << 8 | position as u64);
        }
        lanes.run();
        lanes.first_true(condition).is_some()
    })
}

/// The names of the rules for these primitives.
fn rule_names(prims: &[Prim]) -> BTreeSet<&'static str> {
    let lists = prims
        .iter()
        .flat_map(|&prim| [true, false].map(|on_one_bit| rules::for_prim(prim, on_one_bit)));
    lists.flatten().map(|rule| rule.name).collect()
}

#[test]
fn every_integer_rule_fires_and_is_proved_at_widths_1_to_5() {
    use Prim::*;
    let others = [Ite, ZExt, SExt, Extract { low: 0 }, Concat];
    let mut unfired = rule_names(&[&ARITHMETIC[..], &PREDICATES, &others].concat());
    unfired.remove("float::truncate_float");
    unfired.extend(["general::fold_constants", "general::tabulate"]);
    for seed in seeds(6000) {
        let (mut terms, found) =
            integer_obligations(seed, [1, 2, 3, 3, 4, 4, 5][seed as usize % 7]);
        discharge(&mut terms, &found, seed, holds_somewhere);
        unfired.retain(|&rule| found.iter().all(|obligation| obligation.rule != rule));
    }
    assert!(unfired.is_empty(), "never fired: {unfired:?}");
}

#[test]
fn integer_rules_hold_on_the_corners_of_wide_types() {
    for seed in seeds(600) {
        let (mut terms, found) = integer_obligations(
            seed,
            [8, 16, 32, 33, 63, 64, 64, 127, 128][seed as usize % 9],
        );
        discharge(&mut terms, &found, seed, holds_on_corners);
    }
}

/// The number of input bits that a condition depends on.
fn input_bits(terms: &Terms, condition: Term) -> u32 {
    let variables = terms
        .reachable(&[condition])
        .into_iter()
        .filter(|&term| terms.as_variable(term).is_some());
    variables.map(|variable| terms.width(variable)).sum()
}

#[test]
fn every_float_rule_fires_and_is_proved_on_8_bit_formats() {
    use FloatPrim::*;
    let (rounding, signed) = (Default::default(), true);
    let conversions = [
        Convert(FloatFormat::F32, rounding),
        FromInteger { signed },
        ToInteger { signed },
    ];
    let prims = float_operations(rounding, signed, 8)
        .into_iter()
        .chain(conversions);
    let prims: Vec<_> = prims
        .map(|prim| Prim::Float(prim, FloatFormat::F32))
        .collect();
    let mut unproved = rule_names(&prims);
    unproved.insert("float::truncate_float");
    let formats: Vec<FloatFormat> = FloatFormat::ALL
        .into_iter()
        .filter(|format| format.width() <= 8)
        .collect();
    for seed in seeds(600) {
        let (mut terms, mut found) =
            float_obligations(seed, formats[seed as usize % formats.len()]);
        // Soft floats are slow, so two inputs are tried in full only for a rule's first firing.
        found.retain(|obligation| {
            unproved.remove(obligation.rule) || input_bits(&terms, obligation.violated) <= 10
        });
        for obligation in found.chunks(1) {
            discharge(&mut terms, obligation, seed, holds_somewhere);
        }
    }
    assert!(unproved.is_empty(), "never fired: {unproved:?}");
}

#[test]
fn float_rules_hold_on_the_corners_of_every_format() {
    for seed in seeds(360) {
        let (mut terms, found) = float_obligations(
            seed,
            FloatFormat::ALL[seed as usize % FloatFormat::ALL.len()],
        );
        discharge(&mut terms, &found, seed, holds_on_corners);
    }
}

#[test]
fn ranges_agree_with_sets() {
    let ranges: Vec<Range> = (0..64)
        .map(|ends| Range::between(3, ends / 8, ends % 8))
        .collect();
    let set = |range: Range| {
        (0..=range.span).fold(0u8, |set, step| set | 1 << ((range.start + step) % 8))
    };
    for &a in &ranges {
        assert_eq!(a.complement().map_or(0, set), !set(a));
        for &b in &ranges {
            let common = set(a) & set(b);
            assert_eq!(a.covers(b), common == set(b));
            assert_eq!(a.overlaps(b), common != 0);
            assert_eq!(
                a.common_pieces(b)
                    .into_iter()
                    .flatten()
                    .map(set)
                    .sum::<u8>(),
                common
            );
            assert_eq!(
                a.intersect(b).map(|range| set(range) & common),
                (common != 0).then_some(common)
            );
            assert!(a.hull(b).covers(a) && a.hull(b).covers(b));
        }
    }
}
