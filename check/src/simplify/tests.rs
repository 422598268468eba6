//! Proves every firing of every rule, and every fact, on all inputs of small random terms.

use std::collections::BTreeSet;

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::batch::BatchEvaluator;
use foldcheck_semantics::term::{ARITHMETIC, PREDICATES};
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use rustc_hash::FxHashSet;

use super::{Range, Simplifier, rules};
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

fn narrow_formats() -> impl Iterator<Item = FloatFormat> {
    FloatFormat::ALL
        .into_iter()
        .filter(|format| format.width() <= 8)
}

/// Every float primitive on `format`, in every rounding mode.
fn float_prims(format: FloatFormat) -> Vec<FloatPrim> {
    let mut prims = Vec::new();
    for (rounding, signed) in Rounding::ALL
        .into_iter()
        .zip([true, false].into_iter().cycle())
    {
        for prim in float_operations(rounding, signed, 4) {
            if !prims.contains(&prim) {
                prims.push(prim);
            }
        }
        prims.push(FloatPrim::Convert(format, rounding));
    }
    prims
}

/// Every float primitive of `format`, applied to each kind of operand that a rule looks for.
fn float_shapes(terms: &mut Terms, format: FloatFormat) -> Vec<Term> {
    use FloatPrim::*;
    let width = format.width();
    let (x, y, condition) = (
        terms.variable(width),
        terms.variable(width),
        terms.variable(1),
    );
    let constants = [false, true].into_iter().flat_map(|negative| {
        let zero = format.has_zero().then(|| format.zero(negative));
        [
            zero,
            Some(format.one(negative)),
            format.infinity(negative),
            format.nan(),
        ]
    });
    let constants: Vec<Term> = constants
        .flatten()
        .map(|bits| terms.constant(bits))
        .collect();
    let negated = terms.float(Neg, format, &[x]);
    let mut operands = vec![x, terms.ite(condition, negated, x)];
    for prim in float_prims(format) {
        let result = terms.float(prim, format, &[x, negated, x][..prim.arity()]);
        operands.extend((terms.width(result) == width).then_some(result));
    }
    for (bits, signed) in (1..=9).flat_map(|bits| [(bits, false), (bits, true)]) {
        let integer = terms.variable(bits);
        let integers = [
            integer,
            terms.resize_signed(integer, 10),
            terms.resize_unsigned(integer, 10),
        ];
        operands.extend(
            integers.map(|integer| terms.float(FromInteger { signed }, format, &[integer])),
        );
    }

    let mut shapes = Vec::new();
    let mut pairs = vec![[x, x], [x, y], [y, x], [negated, y], [y, negated]];
    pairs.extend(
        constants
            .iter()
            .flat_map(|&constant| [[x, constant], [constant, x]]),
    );
    for (bits, signed) in [(1, true), (3, false), (3, true), (9, true)] {
        let integer = terms.variable(bits);
        let converted = terms.float(FromInteger { signed }, format, &[integer]);
        for &constant in &constants {
            let tests = [
                (Eq, [converted, constant]),
                (Lt, [converted, constant]),
                (Lt, [constant, converted]),
            ];
            shapes.extend(tests.map(|(prim, pair)| terms.float(prim, format, &pair)));
        }
    }
    for prim in float_prims(format) {
        if prim.arity() == 1 {
            shapes.extend(
                operands
                    .iter()
                    .map(|&operand| terms.float(prim, format, &[operand])),
            );
        } else {
            shapes.extend(
                pairs
                    .iter()
                    .map(|&[lhs, rhs]| terms.float(prim, format, &[lhs, rhs, x][..prim.arity()])),
            );
        }
    }
    for inner in [
        negated,
        terms.float(Abs, format, &[x]),
        terms.float(WithNan, format, &[x, y]),
    ] {
        shapes.extend(
            [(0, width - 1), (1, width - 1), (1, 2)]
                .map(|(low, bits)| terms.extract(inner, low, bits)),
        );
    }
    for middle in narrow_formats().chain([FloatFormat::F16, FloatFormat::BF16]) {
        let converted = terms.float(Convert(middle, Rounding::NearestEven), format, &[x]);
        for (last, rounding) in narrow_formats().zip(Rounding::ALL.into_iter().cycle()) {
            shapes.push(terms.float(Convert(last, rounding), middle, &[converted]));
        }
    }
    shapes
}

/// A rule can be right on most formats and wrong on one, so no format is left to chance.
#[test]
fn every_float_rule_is_proved_on_every_format_of_8_bits_or_fewer() {
    let prims = float_prims(FloatFormat::F32)
        .into_iter()
        .chain([FloatPrim::FromInteger { signed: true }]);
    let prims: Vec<_> = prims
        .map(|prim| Prim::Float(prim, FloatFormat::F32))
        .collect();
    let mut rules = rule_names(&prims);
    rules.insert("float::truncate_float");
    for format in narrow_formats() {
        let mut terms = Terms::new();
        let shapes = float_shapes(&mut terms, format);
        let mut found = obligations(&mut terms, &[], &shapes);
        // Whole normal forms follow from the firings.
        found.retain(|obligation| obligation.rule != "normalise");
        if format.has_infinity() {
            let fired = found.iter().map(|obligation| obligation.rule).collect();
            let unfired: Vec<_> = rules.difference(&fired).collect();
            assert!(unfired.is_empty(), "never fired on {format:?}: {unfired:?}");
        }
        // Two inputs are tried in full once for each rule and primitive, and after that on corners.
        let mut tried = FxHashSet::default();
        for obligation in found.chunks(1) {
            let Obligation {
                rule,
                subject,
                violated,
            } = obligation[0];
            let in_full = input_bits(&terms, violated) <= 10
                || tried.insert((rule, terms.node(subject).prim));
            discharge(
                &mut terms,
                obligation,
                0,
                if in_full {
                    holds_somewhere
                } else {
                    holds_on_corners
                },
            );
        }
    }
}

#[test]
fn float_rules_hold_on_random_terms_of_narrow_formats() {
    for (seed, format) in seeds(330).zip(narrow_formats().collect::<Vec<_>>().into_iter().cycle()) {
        let (mut terms, mut found) = float_obligations(seed, format);
        found.retain(|obligation| input_bits(&terms, obligation.violated) <= 10);
        for obligation in found.chunks(1) {
            discharge(&mut terms, obligation, seed, holds_somewhere);
        }
    }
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
