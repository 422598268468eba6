//! Comparison of floats.

use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, OpDef, PropertyDef, Trait, Type, TypeConstraint,
};
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::FAST_MATH;
use crate::Ops;
use crate::meaning::FloatOp;

const PREDICATES: EnumDef = EnumDef::cases(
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
    .traits(&[Trait::Pure]);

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
