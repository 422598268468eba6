//! Comparison of integers.

use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Fold, FoldRule, Op, OpDef, OpView, Pattern, PropertyDef,
    Rewriter, Trait, Type, TypeConstraint,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Meaning;

use super::integer_casts::{extended_alike, extension_of};
use crate::Ops;
use crate::folding::integer::Predicate;
use crate::folding::on_constants;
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
pub const CMPI: OpDef = OpDef::compare("arith.cmpi", &PREDICATES, TypeConstraint::IntegerLike)
    .traits(&[Trait::Pure])
    .folds(&[
        FoldRule::new("with-itself", |op| {
            (op.lhs() == op.rhs()).then(|| op.to_int(predicate(op).equal.into()))?
        }),
        on_constants(|op| {
            op.to_computed(|[lhs, rhs]| Some(Bits::from_bool(predicate(op).holds(lhs, rhs))))
        }),
        FoldRule::new("test-of-bool", test_of_bool),
        FoldRule::new("constant-to-right", constant_to_right),
    ])
    .patterns(&[Pattern::new("before-extension", before_extension)]);

pub(super) const OPS: Ops = &[(
    &CMPI,
    Meaning::new(|step| Comparison::numbered(step.flags(&CMPI_PREDICATE)).flow(step)),
)];

pub(super) fn predicate(comparison: OpView<'_>) -> Predicate {
    Predicate::numbered(comparison.flags(&CMPI_PREDICATE))
}

/// For an `i1`, `x == true`, `x != false` and `ext(x) != 0` are all `x`.
fn test_of_bool(op: OpView<'_>) -> Option<Fold> {
    let (constant, predicate) = (op.rhs().splat()?, predicate(op));
    let tested = match extension_of(op.lhs()) {
        Some(extension) if constant.is_zero() && op.lhs().ty() != op.ty() => extension.operand(0),
        _ => op.lhs(),
    };
    (tested.ty() == op.ty() && predicate.is_equality() && predicate.equal != constant.is_zero())
        .then(|| Fold::to(tested))
}

fn constant_to_right(op: OpView<'_>) -> Option<Fold> {
    (op.lhs().is_constant() && !op.rhs().is_constant()).then(|| {
        let swapped = op
            .context()
            .enum_attr(&PREDICATES, predicate(op).swapped().number());
        Fold::in_place()
            .set_operands([op.rhs(), op.lhs()])
            .set_attr(CMPI_PREDICATE.name, swapped)
    })
}

/// Extending both sides alike keeps them equal, or unequal.
fn before_extension(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let comparison = rewriter.view(op);
    let (_, sources) =
        extended_alike(comparison).filter(|_| predicate(comparison).is_equality())?;
    rewriter.new_op(&CMPI, &sources).attrs_of(op).replacing(op)
}
