//! Comparison of floats.

use std::cmp::Ordering;

use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Fold, FoldRule, Op, OpDef, OpView, Pattern, PropertyDef,
    Rewriter, Trait, Type, TypeConstraint,
};
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::float_casts::conversion_from_integer;
use super::{CMPI, CMPI_PREDICATE, FAST_MATH};
use crate::Ops;
use crate::folding::integer::Predicate;
use crate::folding::on_constants;
use crate::meaning::FloatOp;

pub(crate) const PREDICATES: EnumDef = EnumDef::cases(
    "arith.cmpf_predicate",
    EnumStorage::Integer(Type::I64),
    &[
        ("false", 0),
        ("oeq", 1),
        ("ogt", 2),
        ("oge", 3),
        ("olt", 4),
        ("ole", 5),
        ("one", 6),
        ("ord", 7),
        ("ueq", 8),
        ("ugt", 9),
        ("uge", 10),
        ("ult", 11),
        ("ule", 12),
        ("une", 13),
        ("uno", 14),
        ("true", 15),
    ],
);

/// Which comparison an `arith.cmpf` makes.
pub const CMPF_PREDICATE: PropertyDef =
    PropertyDef::required("predicate", AttrConstraint::Enum(&PREDICATES));

/// `arith.cmpf`. On a NaN, the predicates that start with `o` are false and those with `u` true.
pub const CMPF: OpDef = OpDef::compare("arith.cmpf", &PREDICATES, TypeConstraint::FloatLike)
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .folds(&[
        on_constants(fold_constants),
        FoldRule::new("with-nan", with_nan),
    ])
    .patterns(&[Pattern::new("of-integer", compare_integer)]);

pub(super) const OPS: Ops = &[(&CMPF, Meaning::new(compare))];

fn compare(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (operation, predicate) = (FloatOp::of(step)?, step.flags(&CMPF_PREDICATE));
    step.lanewise(|step, operands: [Lane; 2]| {
        [operation.apply(step, &operands, &|step, bits| {
            holds(step, operation.from, predicate, bits[0], bits[1])
        })]
    })
}

fn holds(terms: &mut Terms, format: FloatFormat, predicate: u64, lhs: Term, rhs: Term) -> Term {
    let mut test = |prim, operands: &[Term]| terms.float(prim, format, operands);
    let (greater, less) = ([rhs, lhs], [lhs, rhs]);
    let cases = match predicate {
        0 => return Term::FALSE,
        1 => return test(FloatPrim::Eq, &less),
        2 => return test(FloatPrim::Lt, &greater),
        3 => [test(FloatPrim::Lt, &greater), test(FloatPrim::Eq, &less)],
        4 => return test(FloatPrim::Lt, &less),
        5 => [test(FloatPrim::Lt, &less), test(FloatPrim::Eq, &less)],
        6 => [test(FloatPrim::Lt, &less), test(FloatPrim::Lt, &greater)],
        14 => [
            test(FloatPrim::IsNan, &[lhs]),
            test(FloatPrim::IsNan, &[rhs]),
        ],
        // Each of the others is the opposite of one of those.
        _ => {
            let opposite = match predicate {
                7 => 14,
                15 => 0,
                _ => 14 - predicate,
            };
            let opposite = holds(terms, format, opposite, lhs, rhs);
            return terms.not(opposite);
        }
    };
    terms.any(cases)
}

/// Whether the op's predicate holds for operands in this order, or in none.
fn accepts(op: OpView<'_>, order: Option<Ordering>) -> bool {
    let predicate = op.flags(&CMPF_PREDICATE);
    match order {
        Some(Ordering::Less) => matches!(predicate, 4..=7 | 11..=13 | 15),
        Some(Ordering::Equal) => matches!(predicate, 1 | 3 | 5 | 7 | 8 | 10 | 12 | 15),
        Some(Ordering::Greater) => matches!(predicate, 2 | 3 | 6 | 7 | 9 | 10 | 13 | 15),
        None => predicate >= 8,
    }
}

fn fold_constants(op: OpView<'_>) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| {
        Some(Bits::from_bool(accepts(
            op,
            op.lhs().float_format()?.compare(lhs, rhs),
        )))
    })
}

fn with_nan(op: OpView<'_>) -> Option<Fold> {
    let format = op.lhs().float_format()?;
    let has_nan = op
        .operands()
        .filter_map(|operand| operand.splat())
        .any(|constant| format.is_nan(constant));
    has_nan.then(|| op.to_int(accepts(op, None).into()))?
}

/// Compares an integer instead of the float that it was converted to. Conversion keeps order, so
/// the integers fall into three runs: below the constant, equal to it, and above.
fn compare_integer(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let comparison = rewriter.view(op);
    let constant = comparison.rhs().splat()?;
    let (conversion, signed) = conversion_from_integer(comparison.lhs())?;
    let (format, integer) = (conversion.float_format()?, conversion.operand(0));
    let width = integer.width().filter(|width| (1..=64).contains(width))?;
    if !format.has_infinity() || format.is_nan(constant) {
        return None;
    }
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    let end = lowest + (1 << width);
    let order = |value| {
        let float = format.convert_from_int(
            &Bits::from_i128(width, value),
            signed,
            Rounding::NearestEven,
        );
        format.compare(&float.bits, constant)
    };
    let [first_equal, first_above] = [Ordering::Equal, Ordering::Greater]
        .map(|run| first_where(lowest, end, |value| order(value) >= Some(run)));
    let [less, equal, greater] = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .map(|run| accepts(comparison, Some(run)));
    let runs = [
        (less, lowest < first_equal),
        (equal, first_equal < first_above),
        (greater, first_above < end),
    ];
    let (integer, integer_type, ty) = (integer.value(), integer.ty(), comparison.ty());

    for outcome in [false, true] {
        if runs
            .iter()
            .all(|&(accepted, is_inhabited)| accepted == outcome || !is_inhabited)
        {
            let outcome = rewriter.int(ty, outcome.into())?;
            return rewriter.replace(op, &[outcome]);
        }
    }
    let bound = match (less == equal, equal == greater) {
        (true, _) => first_above - 1,
        (_, true) => first_equal,
        _ => Some(first_equal).filter(|_| first_above - first_equal == 1)?,
    };
    let bound = rewriter.splat(integer_type, Bits::from_i128(width, bound))?;
    let predicate = Predicate {
        signed,
        less,
        equal,
        greater,
    };
    rewriter
        .new_op(&CMPI, &[integer, bound])
        .enumerated(&CMPI_PREDICATE, predicate.number())
        .replacing(op)
}

/// The first of `low..high` that passes `test`, as all later ones do; or else `high`.
fn first_where(mut low: i128, mut high: i128, test: impl Fn(i128) -> bool) -> i128 {
    while low < high {
        let middle = low + (high - low) / 2;
        if test(middle) {
            high = middle
        } else {
            low = middle + 1
        }
    }
    low
}
