//! Comparison of integers.

use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, OpDef, PropertyDef, Trait, Type, TypeConstraint,
};
use foldcheck_semantics::Meaning;

use crate::Ops;
use crate::meaning::Comparison;

const PREDICATES: EnumDef = EnumDef::cases(
    "arith.cmpi_predicate",
    EnumStorage::Integer(Type::I64),
    Comparison::CASES,
);

/// Which comparison an `arith.cmpi` makes.
pub const CMPI_PREDICATE: PropertyDef =
    PropertyDef::required("predicate", AttrConstraint::Enum(&PREDICATES));

/// `arith.cmpi`.
pub const CMPI: OpDef =
    OpDef::compare("arith.cmpi", &PREDICATES, TypeConstraint::IntegerLike).traits(&[Trait::Pure]);

pub(super) const OPS: Ops = &[(
    &CMPI,
    Meaning::new(|step| Comparison::numbered(step.flags(&CMPI_PREDICATE)).flow(step)),
)];
