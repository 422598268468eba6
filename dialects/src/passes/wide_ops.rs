//! Integer ops on a low and a high half.
//!
//! Flags are dropped, which only removes poison. No half is poison unless the whole value was.

use foldcheck_drivers::conversion::{ConversionPattern, ConversionRewriter};
use foldcheck_ir::{Op, OpDef, Rewriter, Value};

use super::emit::Emit;
use crate::arith::*;
use crate::ub::POISON;

/// The low half, then the high one.
type Pair = [Value; 2];

/// Rewrites an op, given the width of a half.
type Rewrite = fn(&mut ConversionRewriter, Op, u32) -> Option<()>;

const REWRITES: [(&str, &OpDef, Rewrite); 16] = [
    ("split-constant", &CONSTANT, constant),
    ("split-poison", &POISON, poison),
    ("split-addi", &ADDI, |at, op, _| binary(at, op, add)),
    ("split-subi", &SUBI, |at, op, _| binary(at, op, subtract)),
    ("split-muli", &MULI, |at, op, _| binary(at, op, multiply)),
    ("split-andi", &ANDI, bitwise),
    ("split-ori", &ORI, bitwise),
    ("split-xori", &XORI, bitwise),
    ("split-shli", &SHLI, shift),
    ("split-shrui", &SHRUI, shift),
    ("split-shrsi", &SHRSI, shift),
    ("split-cmpi", &CMPI, compare),
    ("split-select", &SELECT, select),
    ("split-extui", &EXTUI, extend),
    ("split-extsi", &EXTSI, extend),
    ("split-trunci", &TRUNCI, truncate),
];

pub(super) fn patterns<'a>(width: u32) -> impl Iterator<Item = ConversionPattern<'a>> {
    let pattern = move |(name, root, rewrite): (_, _, Rewrite)| {
        ConversionPattern::new(name, root, move |at, op| rewrite(at, op, width))
    };
    REWRITES.into_iter().map(pattern)
}

fn halves(at: &mut ConversionRewriter, op: Op, operand: usize) -> Option<Pair> {
    let value = at.operand(op, operand);
    at.remapped(value)?[..].try_into().ok()
}

fn half_of_result(at: &ConversionRewriter, op: Op) -> Option<foldcheck_ir::Type> {
    match at.convert_type(at.view(op).ty())[..] {
        [half, _] => Some(half),
        _ => None,
    }
}

fn constant(at: &mut ConversionRewriter, op: Op, width: u32) -> Option<()> {
    let value = at.constant_value(at.result(op, 0))?;
    let half = half_of_result(at, op)?;
    let part = |low| {
        at.context()
            .map_elements(half, [value], |[bits]| Some(bits.extract(low, width)))
    };
    let parts = [part(0)?, part(width)?].map(|part| at.number(part));
    at.replace_with_parts(op, &[&parts])
}

fn poison(at: &mut ConversionRewriter, op: Op, _: u32) -> Option<()> {
    let half = half_of_result(at, op).filter(|_| at.view_value(at.result(op, 0)).is_poison())?;
    let poison = at.new_op(&POISON, &[]).results(&[half]).value();
    at.replace_with_parts(op, &[&[poison; 2]])
}

fn binary(
    at: &mut ConversionRewriter,
    op: Op,
    compute: impl FnOnce(&mut Rewriter, Pair, Pair) -> Option<Pair>,
) -> Option<()> {
    let (lhs, rhs) = (halves(at, op, 0)?, halves(at, op, 1)?);
    let result = compute(at, lhs, rhs)?;
    at.replace_with_parts(op, &[&result])
}

fn both_results(at: &mut Rewriter, def: &OpDef, lhs: Value, rhs: Value) -> Pair {
    let op = at.new_op(def, &[lhs, rhs]).op();
    [at.result(op, 0), at.result(op, 1)]
}

/// `lhs def rhs def carry`, where `carry` is a bit.
fn with_carry(at: &mut Rewriter, def: &OpDef, lhs: Value, rhs: Value, carry: Value) -> Value {
    let carry = at.cast(&EXTUI, carry, at.value_type(lhs));
    let plain = at.build(def, &[lhs, rhs]);
    at.build(def, &[plain, carry])
}

fn add(at: &mut Rewriter, lhs: Pair, rhs: Pair) -> Option<Pair> {
    let [low, carry] = both_results(at, &ADDUI_EXTENDED, lhs[0], rhs[0]);
    Some([low, with_carry(at, &ADDI, lhs[1], rhs[1], carry)])
}

fn subtract(at: &mut Rewriter, lhs: Pair, rhs: Pair) -> Option<Pair> {
    let low = at.build(&SUBI, &[lhs[0], rhs[0]]);
    let borrow = at.cmpi("ult", lhs[0], rhs[0]);
    Some([low, with_carry(at, &SUBI, lhs[1], rhs[1], borrow)])
}

fn multiply(at: &mut Rewriter, lhs: Pair, rhs: Pair) -> Option<Pair> {
    let [low, mut high] = both_results(at, &MULUI_EXTENDED, lhs[0], rhs[0]);
    for cross in [[lhs[0], rhs[1]], [lhs[1], rhs[0]]] {
        let product = at.build(&MULI, &cross);
        high = at.build(&ADDI, &[high, product]);
    }
    Some([low, high])
}

fn bitwise(at: &mut ConversionRewriter, op: Op, _: u32) -> Option<()> {
    let def = at.def(op)?;
    binary(at, op, |at, lhs, rhs| {
        Some([0, 1].map(|half| at.build(def, &[lhs[half], rhs[half]])))
    })
}

/// Bits leave one half, the giver, for the other. An amount that needs its high half makes poison,
/// so only the low half counts.
fn shift(at: &mut ConversionRewriter, op: Op, width: u32) -> Option<()> {
    let def = at.def(op)?;
    let (giver, onward, backward) = if *def == SHLI {
        (0, &SHLI, &SHRUI)
    } else {
        (1, &SHRUI, &SHLI)
    };
    binary(at, op, |at, value, [amount, _]| {
        let one = at.int_like(amount, 1)?;
        let last = at.int_like(amount, i64::from(width) - 1)?;
        let within = at.build(&ANDI, &[amount, last]);
        let is_past_half = at.cmpi("ugt", amount, last);
        let shifted = at.build(def, &[value[giver], within]);
        // Two shifts, since one by the whole width would be poison.
        let rest = at.build(&XORI, &[within, last]);
        let given = at.build(backward, &[value[giver], one]);
        let given = at.build(backward, &[given, rest]);
        let kept = at.build(onward, &[value[1 - giver], within]);
        let merged = at.build(&ORI, &[kept, given]);
        let fill = if *def == SHRSI {
            at.build(&SHRSI, &[value[giver], last])
        } else {
            at.int_like(amount, 0)?
        };
        let mut result = [at.select(is_past_half, fill, shifted); 2];
        result[1 - giver] = at.select(is_past_half, shifted, merged);
        Some(result)
    })
}

/// The high halves decide, unless they are equal. The low ones have no sign.
fn compare(at: &mut ConversionRewriter, op: Op, _: u32) -> Option<()> {
    let predicate = CMPI_PREDICATE
        .enum_def()?
        .keyword_of(at.enum_property(op, &CMPI_PREDICATE)?)?;
    let (lhs, rhs) = (halves(at, op, 0)?, halves(at, op, 1)?);
    let by_low = at.cmpi(&predicate.replacen('s', "u", 1), lhs[0], rhs[0]);
    let by_high = at.cmpi(predicate, lhs[1], rhs[1]);
    let is_tie = at.cmpi("eq", lhs[1], rhs[1]);
    let result = at.select(is_tie, by_low, by_high);
    at.replace(op, &[result])
}

fn select(at: &mut ConversionRewriter, op: Op, _: u32) -> Option<()> {
    let (condition, then, otherwise) = (at.operand(op, 0), halves(at, op, 1)?, halves(at, op, 2)?);
    let result = [0, 1].map(|half| at.select(condition, then[half], otherwise[half]));
    at.replace_with_parts(op, &[&result])
}

fn extend(at: &mut ConversionRewriter, op: Op, width: u32) -> Option<()> {
    let (def, half, mut low) = (at.def(op)?, half_of_result(at, op)?, at.operand(op, 0));
    if at.view_value(low).width().filter(|&from| from <= width)? < width {
        low = at.cast(def, low, half);
    }
    let high = if *def == EXTSI {
        let last = at.int_like(low, i64::from(width) - 1)?;
        at.build(&SHRSI, &[low, last])
    } else {
        at.int_like(low, 0)?
    };
    at.replace_with_parts(op, &[&[low, high]])
}

fn truncate(at: &mut ConversionRewriter, op: Op, width: u32) -> Option<()> {
    let to = at.view(op).width().filter(|&to| to <= width)?;
    let ty = at.view(op).ty();
    let [mut low, _] = halves(at, op, 0)?;
    if to < width {
        low = at.cast(&TRUNCI, low, ty);
    }
    at.replace(op, &[low])
}
