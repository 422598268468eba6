//! Which bits a NaN result may have (O4): any sign, and the canonical payload or an operand's,
//! quieted or not. Choice 0 is a NaN operand unchanged, or else the canonical NaN.

use foldcheck_numbers::{FloatFormat, NonFinite};
use foldcheck_semantics::Step;
use foldcheck_semantics::term::{FloatPrim, Term, Terms};

const FLIPS_SIGN: u32 = 0;
const QUIETS: u32 = 1;
const DROPS_PAYLOAD: u32 = 2;
/// From here on there is one bit for each operand but the first.
const PREFERS_OTHER: u32 = 3;

/// `exact`, with any NaN that `operands` allow in place of the canonical one. The order of the
/// first two operands does not matter.
pub(super) fn with_any_nan(
    step: &mut Step<'_>,
    from: FloatFormat,
    operands: &[Term],
    to: FloatFormat,
    exact: Term,
) -> Term {
    let (Some(canonical), NonFinite::Ieee | NonFinite::AllOnesIsNan, true) =
        (to.nan(), to.non_finite(), to.has_sign())
    else {
        return exact;
    };
    let canonical = step.constant(canonical);
    let choice = step.choose(
        PREFERS_OTHER + operands.len().saturating_sub(1) as u32,
        exact,
    );

    let mut nan = canonical;
    if let [first, rest @ ..] = operands {
        let mut source = *first;
        for (&operand, bit) in rest.iter().zip(PREFERS_OTHER..) {
            let prefers_other = step.extract(choice, bit, 1);
            source = either_nan(step, from, source, operand, prefers_other);
        }
        let (is_nan, drops) = (
            step.float(FloatPrim::IsNan, from, &[source]),
            step.extract(choice, DROPS_PAYLOAD, 1),
        );
        let keeps_payload = step.unless(is_nan, drops);
        let unchanged = move_payload(step, from, source, to, canonical);
        let quiets = step.extract(choice, QUIETS, 1);
        // A format with one NaN has no payload to hand on, and MLIR's own expansion gives all ones.
        let quieted = match from != to && !from.has_negative_zero() {
            true => step.int_like(canonical, -1),
            false => step.or(unchanged, canonical),
        };
        let kept = step.ite(quiets, quieted, unchanged);
        nan = step.ite(keeps_payload, kept, canonical);
    }
    let (flips, flipped) = (
        step.extract(choice, FLIPS_SIGN, 1),
        step.float(FloatPrim::Neg, to, &[nan]),
    );
    let nan = step.ite(flips, flipped, nan);
    let result = step.float(FloatPrim::WithNan, to, &[exact, nan]);
    if from == to && to.has_infinity() && !to.stores_integer_bit() {
        step.promise_any_nan(result, operands);
    }
    result
}

/// A NaN among `lhs` and `rhs`, if there is one. Two are told apart by their bits, not their places.
fn either_nan(
    terms: &mut Terms,
    format: FloatFormat,
    lhs: Term,
    rhs: Term,
    prefers_other: Term,
) -> Term {
    let is_nan = [lhs, rhs].map(|operand| terms.float(FloatPrim::IsNan, format, &[operand]));
    // Signs are chosen apart, and have no say. So a rewrite that moves a negation, or drops a
    // canonical NaN operand, keeps the payload under the same choice.
    let canonical = terms.constant(format.nan().unwrap_or_else(|| format.zero(false)));
    let [left, right] = [lhs, rhs].map(|operand| {
        let oddness = terms.xor(operand, canonical);
        terms.extract(oddness, 0, format.width() - 1)
    });
    let is_odder = terms.ult(right, left);
    let is_preferred = terms.xor(is_odder, prefers_other);
    let (same_payload, merged) = (terms.eq(left, right), terms.or(lhs, rhs));
    let preferred = terms.ite(is_preferred, lhs, rhs);
    let of_two = terms.ite(same_payload, merged, preferred);
    let with_lhs = terms.ite(is_nan[1], of_two, lhs);
    terms.ite(is_nan[0], with_lhs, rhs)
}

/// The NaN `source` in another format: the same sign, and the same high bits of the fraction.
fn move_payload(
    terms: &mut Terms,
    from: FloatFormat,
    source: Term,
    to: FloatFormat,
    canonical: Term,
) -> Term {
    if from == to {
        return source;
    }
    if !to.has_infinity() || !from.has_negative_zero() {
        return canonical;
    }
    let kept = from.fraction_bits().min(to.fraction_bits());
    let sign = terms.extract(source, from.width() - 1, 1);
    let exponent = terms.int(to.width() - 1 - to.fraction_bits(), -1);
    let payload = terms.extract(source, from.fraction_bits() - kept, kept);
    let padding = terms.int(to.fraction_bits() - kept, 0);
    [exponent, payload, padding]
        .into_iter()
        .fold(sign, |high, low| terms.concat(high, low))
}

/// Whether `value` is a NaN whose quiet bit is clear.
pub(crate) fn is_signaling(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
    if !format.has_infinity() {
        return Term::FALSE;
    }
    let is_nan = terms.float(FloatPrim::IsNan, format, &[value]);
    let is_quiet = terms.extract(value, format.fraction_bits() - 1, 1);
    terms.unless(is_nan, is_quiet)
}
