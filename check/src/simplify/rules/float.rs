//! Float primitives.
//!
//! Whatever reads all NaNs alike is given `Canonical` operands, and `Canonical` dissolves
//! `WithNan`. So the choice of a NaN's bits survives only where it can be observed.

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Node, Prim, Term, evaluate_prim};
use smallvec::SmallVec;

use super::{Rule, general, rules};
use crate::simplify::Rewriter;
use crate::simplify::build::operands;

pub fn for_prim(prim: FloatPrim) -> &'static [Rule] {
    use FloatPrim::*;
    match prim {
        Canonical => rules![already_canonical, canonical_inside],
        WithNan => rules![same_nan],
        Neg | Abs => rules![sign_twice],
        Add(_) => rules![
            canonical_operands,
            general::order_operands,
            nan_operand,
            neutral_operand
        ],
        Sub(_) => rules![subtract_as_add, canonical_operands],
        Mul(_) => {
            rules![
                canonical_operands,
                general::order_operands,
                nan_operand,
                sign_outside,
                neutral_operand
            ]
        }
        Div(_) => rules![
            canonical_operands,
            nan_operand,
            sign_outside,
            neutral_operand
        ],
        Rem | Fma(_) => rules![canonical_operands, nan_operand],
        Eq => rules![
            canonical_operands,
            general::order_operands,
            nan_operand,
            compare_with_itself,
            compare_converted_integer
        ],
        Lt => rules![
            canonical_operands,
            nan_operand,
            compare_with_itself,
            beyond_infinity,
            compare_converted_integer
        ],
        IsNan | IsInfinite => rules![canonical_operands, class_of_operand],
        Convert(..) => rules![canonical_operands, convert_widened],
        Sqrt | RoundToIntegral(_) | ToInteger { .. } | FitsInteger { .. } => {
            rules![canonical_operands]
        }
        FromInteger { .. } => rules![from_narrow_integer],
    }
}

fn float_prim(node: Node) -> Option<(FloatPrim, FloatFormat)> {
    let Prim::Float(prim, format) = node.prim else {
        return None;
    };
    Some((prim, format))
}

/// Like [`float_prim`], for formats with infinities, two zeros and one encoding of each number.
fn ieee_prim(node: Node) -> Option<(FloatPrim, FloatFormat)> {
    float_prim(node).filter(|&(_, format)| is_ieee(format))
}

fn is_ieee(format: FloatFormat) -> bool {
    format.has_infinity() && !format.stores_integer_bit()
}

impl Rewriter<'_> {
    fn float(&mut self, prim: FloatPrim, format: FloatFormat, value: Term) -> Term {
        let width = if matches!(prim, FloatPrim::IsNan | FloatPrim::IsInfinite) {
            1
        } else {
            format.width()
        };
        self.apply(Prim::Float(prim, format), &[value], width)
    }

    fn canonical(&mut self, format: FloatFormat, value: Term) -> Term {
        self.float(FloatPrim::Canonical, format, value)
    }

    fn under_canonical(&self, format: FloatFormat, value: Term) -> Term {
        self.unary(value, Prim::Float(FloatPrim::Canonical, format))
            .unwrap_or(value)
    }
}

fn canonical_operands(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (_, format) = float_prim(node)?;
    let args: SmallVec<[Term; 3]> = node
        .args()
        .iter()
        .map(|&arg| rw.canonical(format, arg))
        .collect();
    (args[..] != *node.args()).then(|| rw.apply(node.prim, &args, node.width))
}

fn already_canonical(rw: &mut Rewriter, node: Node) -> Option<Term> {
    use FloatPrim::*;
    let ((_, format), [value]) = (float_prim(node)?, operands(node));
    let made_in = float_prim(rw.terms.node(value)).and_then(|(prim, format)| match prim {
        Add(_)
        | Sub(_)
        | Mul(_)
        | Div(_)
        | Rem
        | Fma(_)
        | Sqrt
        | RoundToIntegral(_)
        | Canonical
        | FromInteger { .. } => Some(format),
        Convert(to, _) => Some(to),
        _ => None,
    });
    (!format.has_nan() || made_in == Some(format)).then_some(value)
}

fn canonical_inside(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((_, format), [value]) = (float_prim(node)?, operands(node));
    if let Some([condition, then, otherwise]) = rw.choice(value) {
        let [then, otherwise] = [then, otherwise].map(|arm| rw.canonical(format, arm));
        return Some(rw.ite(condition, then, otherwise));
    }
    let inner = rw.terms.node(value);
    let (prim, _) = float_prim(inner).filter(|&(_, inner_format)| inner_format == format)?;
    let operand = inner.args()[0];
    match prim {
        FloatPrim::WithNan => Some(rw.canonical(format, operand)),
        FloatPrim::Neg | FloatPrim::Abs => {
            let canonical = rw.canonical(format, operand);
            let bare = rw.under_canonical(format, canonical);
            (bare != operand).then(|| {
                let signed = rw.float(prim, format, bare);
                rw.canonical(format, signed)
            })
        }
        _ => None,
    }
}

fn same_nan(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((_, format), [value, nan]) = (float_prim(node)?, operands(node));
    let is_number = |term| rw.value(term).is_some_and(|value| !format.is_nan(value));
    (value == nan || is_number(value) || is_number(nan)).then_some(value)
}

/// The bits below the sign, which a negation does not touch.
pub fn truncate_float(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let Prim::Extract { low } = node.prim else {
        return None;
    };
    let inner = rw.terms.node(node.args()[0]);
    let (prim, format) = ieee_prim(inner).filter(|_| low + node.width < inner.width)?;
    match (prim, inner.args()) {
        (FloatPrim::Neg | FloatPrim::Abs, &[value]) => Some(rw.extract(value, low, node.width)),
        (FloatPrim::WithNan, &[value, nan]) => {
            let infinity = rw.constant(format.infinity(false)?);
            let [infinity, magnitude] =
                [infinity, nan].map(|arg| rw.truncate(arg, inner.width - 1));
            let are_nan = [
                rw.float(FloatPrim::IsNan, format, value),
                rw.test(Prim::Ult, infinity, magnitude),
            ];
            let replaces = rw.op(Prim::And, are_nan[0], are_nan[1]);
            let [nan, value] = [nan, value].map(|arg| rw.extract(arg, low, node.width));
            Some(rw.ite(replaces, nan, value))
        }
        _ => None,
    }
}

fn sign_twice(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((outer, format), [value]) = (float_prim(node)?, operands(node));
    if let Some(inner) = rw.unary(value, Prim::Float(FloatPrim::Neg, format)) {
        return Some(if outer == FloatPrim::Neg {
            inner
        } else {
            rw.float(outer, format, inner)
        });
    }
    (outer == FloatPrim::Abs && rw.unary(value, node.prim).is_some()).then_some(value)
}

fn nan_operand(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (prim, format) = float_prim(node)?;
    node.args()
        .iter()
        .find(|&&arg| rw.value(arg).is_some_and(|value| format.is_nan(value)))?;
    if matches!(prim, FloatPrim::Eq | FloatPrim::Lt) {
        return Some(Term::FALSE);
    }
    Some(rw.constant(format.nan()?))
}

fn neutral_operand(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((prim, format), [value, operand]) = (ieee_prim(node)?, operands(node));
    let neutral = match prim {
        FloatPrim::Add(rounding) => format.zero(rounding != Rounding::Downward),
        _ => format.one(false),
    };
    (*rw.value(operand)? == neutral).then_some(value)
}

fn subtract_as_add(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (FloatPrim::Sub(rounding), format) = ieee_prim(node)? else {
        return None;
    };
    let [lhs, rhs] = operands(node);
    let negated = rw.float(FloatPrim::Neg, format, rhs);
    Some(rw.op(Prim::Float(FloatPrim::Add(rounding), format), lhs, negated))
}

/// Rounding that treats both signs alike lets a negation leave a product or a quotient.
fn sign_outside(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (FloatPrim::Mul(rounding) | FloatPrim::Div(rounding), format) = ieee_prim(node)? else {
        return None;
    };
    if matches!(rounding, Rounding::Upward | Rounding::Downward) {
        return None;
    }
    let is_negated = |rw: &Rewriter, arg| {
        let negation = rw.unary(
            rw.under_canonical(format, arg),
            Prim::Float(FloatPrim::Neg, format),
        );
        negation.is_some() || rw.value(arg).is_some_and(Bits::is_negative)
    };
    let mut args: [Term; 2] = operands(node);
    let negated = args.iter_mut().find(|arg| is_negated(rw, **arg))?;
    *negated = rw.float(FloatPrim::Neg, format, rw.under_canonical(format, *negated));
    let opposite = rw.apply(node.prim, &args, node.width);
    let result = rw.float(FloatPrim::Neg, format, opposite);
    Some(rw.canonical(format, result))
}

fn compare_with_itself(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((prim, format), [lhs, rhs]) = (float_prim(node)?, operands(node));
    (lhs == rhs).then(|| {
        if prim == FloatPrim::Lt {
            return Term::FALSE;
        }
        let is_nan = rw.float(FloatPrim::IsNan, format, lhs);
        rw.not(is_nan)
    })
}

fn beyond_infinity(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((_, format), [lhs, rhs]) = (float_prim(node)?, operands(node));
    let is_extreme = rw.value(lhs) == Some(&format.infinity(false)?)
        || rw.value(rhs) == Some(&format.infinity(true)?);
    is_extreme.then_some(Term::FALSE)
}

/// Converting an integer keeps order and gives no fraction, which may decide a comparison with a constant.
fn compare_converted_integer(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((prim, format), args): (_, [Term; 2]) = (ieee_prim(node)?, operands(node));
    let side = args.iter().position(|&arg| rw.value(arg).is_none())?;
    let (inner, constant) = (rw.terms.node(args[side]), rw.value(args[1 - side])?);
    let (FloatPrim::FromInteger { signed }, _) =
        float_prim(inner).filter(|made| made.1 == format)?
    else {
        return None;
    };
    let width = rw.width(inner.args()[0]);
    let least = if signed {
        Bits::signed_min(width)
    } else {
        Bits::zero(width)
    };
    let ends = [least.not(), least].map(|end| evaluate_prim(inner.prim, &[&end], inner.width));
    let holds = |prim, lhs: &Bits, rhs: &Bits| {
        evaluate_prim(Prim::Float(prim, format), &[lhs, rhs], 1).is_one()
    };
    let [at_top, at_bottom] = ends.each_ref().map(|end| match side {
        0 => holds(FloatPrim::Lt, end, constant),
        _ => holds(FloatPrim::Lt, constant, end),
    });
    if prim == FloatPrim::Lt {
        return (at_top == at_bottom).then_some(if at_top { Term::TRUE } else { Term::FALSE });
    }
    let whole = Prim::Float(FloatPrim::RoundToIntegral(Rounding::NearestEven), format);
    let is_whole = holds(
        FloatPrim::Eq,
        constant,
        &evaluate_prim(whole, &[constant], inner.width),
    );
    let is_outside =
        holds(FloatPrim::Lt, &ends[0], constant) || holds(FloatPrim::Lt, constant, &ends[1]);
    (is_outside || !is_whole).then_some(Term::FALSE)
}

/// Whether a float is NaN or infinite, from how it was made.
fn class_of_operand(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let ((class, format), [value]) = (ieee_prim(node)?, operands(node));
    let inner = rw.terms.node(rw.under_canonical(format, value));
    match float_prim(inner)
        .filter(|&(_, inner_format)| inner_format == format)?
        .0
    {
        // Where the largest number has a fraction, rounding it to an integer can overflow.
        FloatPrim::RoundToIntegral(_)
            if class == FloatPrim::IsInfinite
                && format.max_exponent() < format.fraction_bits() as i32 =>
        {
            None
        }
        FloatPrim::Neg | FloatPrim::Abs | FloatPrim::RoundToIntegral(_) => {
            Some(rw.float(class, format, inner.args()[0]))
        }
        FloatPrim::FromInteger { .. } => {
            let is_small = i64::from(rw.width(inner.args()[0])) <= format.max_exponent().into();
            (class == FloatPrim::IsNan || is_small).then_some(Term::FALSE)
        }
        _ => None,
    }
}

/// A conversion that loses nothing need not be made before another.
fn convert_widened(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (FloatPrim::Convert(to, rounding), wide) = ieee_prim(node)? else {
        return None;
    };
    let inner = rw.terms.node(node.args()[0]);
    let (FloatPrim::Convert(middle, _), narrow) = ieee_prim(inner)? else {
        return None;
    };
    let is_exact =
        narrow.exponent_bits() <= wide.exponent_bits() && narrow.precision() <= wide.precision();
    (middle == wide && is_exact).then(|| {
        if to == narrow {
            return rw.canonical(narrow, inner.args()[0]);
        }
        rw.apply(
            Prim::Float(FloatPrim::Convert(to, rounding), narrow),
            inner.args(),
            node.width,
        )
    })
}

fn from_narrow_integer(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (FloatPrim::FromInteger { signed }, format) = float_prim(node)? else {
        return None;
    };
    let [integer] = operands(node);
    let (narrow, narrow_signed) = match rw.extension(integer) {
        Some((narrow, narrow_signed)) if signed || !narrow_signed => (narrow, narrow_signed),
        _ if signed && rw.is_non_negative(integer) => (integer, false),
        _ => return None,
    };
    Some(rw.float(
        FloatPrim::FromInteger {
            signed: narrow_signed,
        },
        format,
        narrow,
    ))
}
