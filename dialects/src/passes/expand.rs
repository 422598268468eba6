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

/// Builds an op's result from its two operands.
type Expand = fn(&mut Rewriter, Value, Value) -> Option<Value>;

/// The name of a pattern, the op that it expands, and how.
pub(super) type Expansion = (&'static str, &'static OpDef, Expand);

const DIVISIONS: [Expansion; 3] = [
    ("expand-ceildivui", &CEILDIVUI, ceil_unsigned),
    ("expand-ceildivsi", &CEILDIVSI, |at, lhs, rhs| {
        round_signed(at, lhs, rhs, 1)
    }),
    ("expand-floordivsi", &FLOORDIVSI, |at, lhs, rhs| {
        round_signed(at, lhs, rhs, -1)
    }),
];

pub(super) const INTEGER_EXTREMA: [Expansion; 4] = [
    ("expand-maxsi", &MAXSI, |at, lhs, rhs| {
        pick(at, "sgt", lhs, rhs)
    }),
    ("expand-minsi", &MINSI, |at, lhs, rhs| {
        pick(at, "slt", lhs, rhs)
    }),
    ("expand-maxui", &MAXUI, |at, lhs, rhs| {
        pick(at, "ugt", lhs, rhs)
    }),
    ("expand-minui", &MINUI, |at, lhs, rhs| {
        pick(at, "ult", lhs, rhs)
    }),
];

const FLOAT_EXTREMA: [Expansion; 6] = [
    ("expand-maximumf", &MAXIMUMF, |at, lhs, rhs| {
        MAX.or_nan(at, lhs, rhs)
    }),
    ("expand-minimumf", &MINIMUMF, |at, lhs, rhs| {
        MIN.or_nan(at, lhs, rhs)
    }),
    ("expand-maxnumf", &MAXNUMF, |at, lhs, rhs| {
        MAX.with_any_zero(at, lhs, rhs)
    }),
    ("expand-minnumf", &MINNUMF, |at, lhs, rhs| {
        MIN.with_any_zero(at, lhs, rhs)
    }),
    ("expand-maximumnumf", &MAXIMUMNUMF, |at, lhs, rhs| {
        MAX.of_numbers(at, lhs, rhs)
    }),
    ("expand-minimumnumf", &MINIMUMNUMF, |at, lhs, rhs| {
        MIN.of_numbers(at, lhs, rhs)
    }),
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
        let result = expand(rewriter, lhs, rhs)?;
        rewriter.replace(op, &[result])
    })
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

fn ceil_unsigned(at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
    let (quotient, is_inexact) = divide(at, &DIVUI, lhs, rhs);
    step_if(at, is_inexact, quotient, 1)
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

fn pick(at: &mut Rewriter, predicate: &str, lhs: Value, rhs: Value) -> Option<Value> {
    let lhs_wins = at.cmpi(predicate, lhs, rhs);
    Some(at.select(lhs_wins, lhs, rhs))
}

/// The tests by which the first operand wins a float minimum or maximum.
struct Extremum {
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
    fn or_nan(&self, at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
        let winner = self.with_ordered_zeros(at, lhs, rhs)?;
        Some(rhs_if_nan(at, rhs, rhs, winner))
    }

    fn of_numbers(&self, at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
        let winner = self.with_ordered_zeros(at, lhs, rhs)?;
        Some(rhs_if_nan(at, lhs, rhs, winner))
    }

    fn with_any_zero(&self, at: &mut Rewriter, lhs: Value, rhs: Value) -> Option<Value> {
        let beats = at.cmpf(self.beats, lhs, rhs);
        let winner = at.select(beats, lhs, rhs);
        Some(rhs_if_nan(at, lhs, rhs, winner))
    }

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

fn rhs_if_nan(at: &mut Rewriter, tested: Value, rhs: Value, otherwise: Value) -> Value {
    let is_nan = at.cmpf("uno", tested, tested);
    at.select(is_nan, rhs, otherwise)
}
