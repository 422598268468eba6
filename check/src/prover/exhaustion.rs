//! Exhaustive enumeration: where few input bits matter, tries every value of them.
//!
//! A variable's bits are left out only if a demanded-bits analysis shows that the condition does not
//! read them, or if a conjunct of the condition confines the variable to a range.

use std::time::Instant;

use foldcheck_numbers::Bits;
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::term::{Evaluator, Prim, Term, Terms};
use rustc_hash::FxHashMap;

use super::sampling::required_ranges;
use super::{Answer, Method};

/// No budget allows more input bits than this.
const MAX_BITS: u32 = 36;

/// The values of a variable that are worth trying: `start + (i << low)`, for each `i` of `bits` bits.
struct Span {
    variable: Term,
    start: u128,
    low: u32,
    bits: u32,
}

/// Decides a condition in normal form, unless that takes more than `budget` evaluations of a term.
pub(super) fn decide(
    terms: &mut Terms,
    condition: Term,
    budget: u64,
    deadline: Instant,
) -> Option<Answer> {
    let reachable = terms.reachable(&[condition]);
    let spans = spans(terms, condition, &reachable);
    let bits = spans.iter().map(|span| u64::from(span.bits)).sum::<u64>();
    if bits > MAX_BITS.into() || cost(terms, condition) > budget >> bits {
        return None;
    }
    let counter = terms.variable(bits as u32);
    let values = values_from(terms, &spans, counter);
    let counted = terms.substitute(&[condition], &values)[0];
    let mut batch = BatchEvaluator::compile(terms, &[counted]);
    for round in 0..(1u64 << bits).div_ceil(LANES as u64) {
        batch.fill_counter(counter, round, 0);
        if !batch.run_until(Some(deadline)) || round % 256 == 255 && Instant::now() > deadline {
            return None;
        }
        if let Some(lane) = batch.first_true(counted) {
            let count = batch.assignment(terms, lane);
            let mut evaluator = Evaluator::new(&count);
            let entry = |(&variable, &value)| {
                Some((terms.as_variable(variable)?, evaluator.value(terms, value)))
            };
            return Some(Answer::Satisfiable(
                values.iter().filter_map(entry).collect(),
                Method::Exhaustion,
            ));
        }
    }
    Some(Answer::Unsatisfiable(Method::Exhaustion))
}

/// Roughly what one evaluation of a term costs, in units of a narrow addition.
pub(super) fn cost(terms: &Terms, term: Term) -> u64 {
    let reachable = terms.reachable(&[term]);
    reachable.iter().map(|&term| node_cost(terms, term)).sum()
}

fn node_cost(terms: &Terms, term: Term) -> u64 {
    let node = terms.node(term);
    let width = node
        .args()
        .iter()
        .map(|&arg| terms.width(arg))
        .fold(node.width, u32::max);
    let units = u64::from(width.div_ceil(16));
    match node.prim {
        _ if width > 128 => 128 * units,
        Prim::Float(_, format) if ![32, 64].contains(&format.width()) => 256,
        Prim::UDiv | Prim::SDiv | Prim::URem | Prim::SRem => 32,
        Prim::Float(..) | Prim::UMulOverflows | Prim::SMulOverflows => 4 * units,
        _ => units,
    }
}

/// Each variable's value, made from its own slice of the counter.
fn values_from(terms: &mut Terms, spans: &[Span], counter: Term) -> FxHashMap<Term, Term> {
    let mut next_bit = 0;
    let value = |span: &Span| {
        let width = terms.width(span.variable);
        let slice = terms.extract(counter, next_bit, span.bits);
        next_bit += span.bits;
        let zeros = terms.int(span.low, 0);
        let offset = terms.concat(slice, zeros);
        let mut value = terms.resize_unsigned(offset, width);
        if span.start != 0 {
            let start = terms.constant(Bits::from_u128(width, span.start));
            value = terms.add(value, start);
        }
        (span.variable, value)
    };
    spans.iter().map(value).collect()
}

fn spans(terms: &Terms, condition: Term, reachable: &[Term]) -> Vec<Span> {
    let demanded = demanded_bits(terms, reachable);
    let ranges = required_ranges(terms, condition);
    let variables = reachable
        .iter()
        .copied()
        .filter(|&term| terms.as_variable(term).is_some());
    let span = |variable| {
        let (low, high) = demanded[&variable];
        let bounded = ranges
            .get(&variable)
            .map(|range| (range.start, u128::BITS - range.span.leading_zeros()));
        match bounded {
            Some((start, bits)) if bits < high - low => Span {
                variable,
                start,
                low: 0,
                bits,
            },
            _ => Span {
                variable,
                start: 0,
                low,
                bits: high - low,
            },
        }
    };
    variables.map(span).collect()
}

/// For each term, bits `low..high` outside which its value does not affect the last one.
fn demanded_bits(terms: &Terms, reachable: &[Term]) -> FxHashMap<Term, (u32, u32)> {
    let mut demanded = FxHashMap::<Term, (u32, u32)>::default();
    for &term in reachable.iter().rev() {
        let node = terms.node(term);
        let (low, high) = *demanded.entry(term).or_insert((0, node.width));
        let constant = node.args().get(1).and_then(|&arg| terms.as_constant(arg));
        let amount = constant
            .and_then(Bits::to_u64)
            .map(|amount| amount.min(node.width.into()) as u32);
        for &arg in node.args() {
            let width = terms.width(arg);
            let (low, high) = match (node.prim, constant, amount) {
                (Prim::And, Some(mask), _) => {
                    (low.max(mask.trailing_zeros()), high.min(mask.active_bits()))
                }
                (
                    Prim::Not
                    | Prim::And
                    | Prim::Or
                    | Prim::Xor
                    | Prim::Ite
                    | Prim::ZExt
                    | Prim::SExt,
                    ..,
                ) => (low, high),
                (Prim::Mul, Some(factor), _) => (0, high.saturating_sub(factor.trailing_zeros())),
                (Prim::Add | Prim::Mul, ..) => (0, high),
                (Prim::LShr | Prim::AShr, _, Some(amount)) => (low + amount, high + amount),
                (Prim::Extract { low: offset }, ..) => (low + offset, high + offset),
                _ => (0, width),
            };
            // At least one bit stays, which is the sign or the condition where that is all there is.
            let low = low.min(width - 1);
            let high = high.clamp(low + 1, width);
            let known = demanded.entry(arg).or_insert((low, high));
            *known = (known.0.min(low), known.1.max(high));
        }
    }
    demanded
}
