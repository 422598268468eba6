//! `--arith-expand`: rounding divisions, minima and maxima, written in simpler ops.

use foldcheck_drivers::PassDef;
use foldcheck_drivers::conversion::{
    Conversion, ConversionError, ConversionPattern, Legality, Mode, Target,
};
use foldcheck_ir::{Op, OpDef, Rewriter, Value};

use super::emit::Emit;
use crate::arith::*;

pub(super) const PASS: PassDef = PassDef {
    name: "arith-expand",
    summary: "Expand rounding divisions, minima and maxima into simpler arith ops",
    build: |_, options| {
        let rollback = options.flag("allow-pattern-rollback")?.unwrap_or(true);
        Ok(Box::new(move |rewriter, root| {
            Ok(expand_arith(rewriter, root, rollback)?)
        }))
    },
};

/// How an op's result is built from its two operands.
#[derive(Clone, Copy)]
pub(super) enum Expand {
    CeilUnsigned,
    RoundSigned(i64),
    Pick(&'static str),
    OrNan(Extremum),
    WithAnyZero(Extremum),
    OfNumbers(Extremum),
}

/// The name of a pattern, the op that it expands, and how.
pub(super) type Expansion = (&'static str, &'static OpDef, Expand);

const DIVISIONS: [Expansion; 3] = [
    ("expand-ceildivui", &CEILDIVUI, Expand::CeilUnsigned),
    ("expand-ceildivsi", &CEILDIVSI, Expand::RoundSigned(1)),
    ("expand-floordivsi", &FLOORDIVSI, Expand::RoundSigned(-1)),
];

pub(super) const INTEGER_EXTREMA: [Expansion; 4] = [
    ("expand-maxsi", &MAXSI, Expand::Pick("sgt")),
    ("expand-minsi", &MINSI, Expand::Pick("slt")),
    ("expand-maxui", &MAXUI, Expand::Pick("ugt")),
    ("expand-minui", &MINUI, Expand::Pick("ult")),
];

const FLOAT_EXTREMA: [Expansion; 6] = [
    ("expand-maximumf", &MAXIMUMF, Expand::OrNan(MAX)),
    ("expand-minimumf", &MINIMUMF, Expand::OrNan(MIN)),
    ("expand-maxnumf", &MAXNUMF, Expand::WithAnyZero(MAX)),
    ("expand-minnumf", &MINNUMF, Expand::WithAnyZero(MIN)),
    ("expand-maximumnumf", &MAXIMUMNUMF, Expand::OfNumbers(MAX)),
    ("expand-minimumnumf", &MINIMUMNUMF, Expand::OfNumbers(MIN)),
];

/// Expands the rounding divisions, minima and maxima inside `root`.
pub fn expand_arith(
    rewriter: &mut Rewriter,
    root: Op,
    rollback: bool,
) -> Result<(), ConversionError> {
    let expansions = || {
        DIVISIONS
            .into_iter()
            .chain(INTEGER_EXTREMA)
            .chain(FLOAT_EXTREMA)
    };
    let target = Target::default().otherwise(Legality::Legal);
    let target = expansions().fold(target, |target, (_, def, _)| {
        target.op(def, Legality::Illegal)
    });
    let conversion = Conversion::new(target, expansions().map(pattern)).with_rollback(rollback);
    conversion.apply(rewriter, root, Mode::Full).map(drop)
}

pub(super) fn pattern<'a>((name, root, expand): Expansion) -> ConversionPattern<'a> {
    ConversionPattern::new(name, root, move |rewriter, op| {
        let (lhs, rhs) = (rewriter.operand(op, 0), rewriter.operand(op, 1));
        let result = expand.build(rewriter, lhs, rhs)?;
        rewriter.replace(op, &[result])
    })
}

impl Expand {
    fn build(self, at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
        let (winner, tested) = match self {
            Expand::CeilUnsigned => {
                let (quotient, is_inexact) = divide(at, &DIVUI, lhs, rhs);
                return step_if(at, is_inexact, quotient, 1);
            }
            Expand::RoundSigned(step) => return round_signed(at, lhs, rhs, step),
            Expand::Pick(predicate) => {
                let lhs_wins = at.cmpi(predicate, lhs, rhs);
                return Some(at.select(lhs_wins, lhs, rhs));
            }
            Expand::OrNan(end) => (end.with_ordered_zeros(at, lhs, rhs)?, rhs),
            Expand::OfNumbers(end) => (end.with_ordered_zeros(at, lhs, rhs)?, lhs),
            Expand::WithAnyZero(end) => {
                let beats = at.cmpf(end.beats, lhs, rhs);
                (at.select(beats, lhs, rhs), lhs)
            }
        };
        // The winner so far is `lhs` if either is a NaN.
        let is_nan = at.cmpf("uno", tested, tested);
        Some(at.select(is_nan, rhs, winner))
    }
}

/// The quotient rounded toward zero, and whether that dropped a remainder. It has undefined
/// behaviour exactly where the rounding division does.
fn divide(at: &mut Rewriter, division: &OpDef, lhs: Value, rhs: Value) -> (Value, Value) {
    let quotient = at.build(division, &[lhs, rhs]);
    let product = at.build(&MULI, &[quotient, rhs]);
    (quotient, at.cmpi("ne", lhs, product))
}

fn step_if(at: &mut Rewriter, condition: Value, quotient: Value, step: i64) -> Option<Value> {
    let step = at.int_like(quotient, step)?;
    let stepped = at.build(&ADDI, &[quotient, step]);
    Some(at.select(condition, stepped, quotient))
}

/// Rounds up if `step` is 1, and down if it is -1. Truncation has already done that for the
/// quotients on the other side of zero.
fn round_signed(at: &mut Rewriter, lhs: Value, rhs: Value, step: i64) -> Option<Value> {
    let zero = at.int_like(lhs, 0)?;
    let (quotient, is_inexact) = divide(at, &DIVSI, lhs, rhs);
    let [lhs_negative, rhs_negative] = [lhs, rhs].map(|each| at.cmpi("slt", each, zero));
    let is_on_that_side = at.cmpi(
        if step > 0 { "eq" } else { "ne" },
        lhs_negative,
        rhs_negative,
    );
    let needs_step = at.build(&ANDI, &[is_inexact, is_on_that_side]);
    step_if(at, needs_step, quotient, step)
}

/// The tests by which the first operand wins a float minimum or maximum.
#[derive(Clone, Copy)]
pub(super) struct Extremum {
    /// On the two floats. It also holds if either is a NaN.
    beats: &'static str,
    /// On its bits and 0, when the two are equal: it decides between the zeros.
    wins_tie: &'static str,
}

const MAX: Extremum = Extremum {
    beats: "ugt",
    wins_tie: "sge",
};
const MIN: Extremum = Extremum {
    beats: "ult",
    wins_tie: "slt",
};

impl Extremum {
    /// Gives `lhs` if either is a NaN. No float comparison tells -0 from +0, so the sign bit does.
    fn with_ordered_zeros(&self, at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
        let (context, ty) = (at.context(), at.value_type(lhs));
        let integer = context.with_element_type(ty, context.int_type(context.element_width(ty)?));
        let bits = at.cast(&BITCAST, lhs, integer);
        let zero = at.int_like(bits, 0)?;
        let wins_tie = at.cmpi(self.wins_tie, bits, zero);
        let is_tie = at.cmpf("oeq", lhs, rhs);
        let beats = at.cmpf(self.beats, lhs, rhs);
        let wins = at.select(is_tie, wins_tie, beats);
        Some(at.select(wins, lhs, rhs))
    }
}
