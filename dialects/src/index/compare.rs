//! `index.cmp`.

use foldcheck_ir::TypeConstraint::{Bool, Index};
use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Fold, FoldRule, OpDef, OpView, PropertyDef, Trait,
    ValueDef, assembly_format,
};
use foldcheck_numbers::Bits;

use super::{SUB, narrow, portable};
use crate::Ops;
use crate::folding::integer::Predicate;
use crate::folding::on_constants;
use crate::meaning::Comparison;

pub(super) const PREDICATES: EnumDef = EnumDef::cases(
    "index.cmp_predicate",
    EnumStorage::Spaced,
    Comparison::CASES,
);
const PREDICATE: PropertyDef = PropertyDef::required("pred", AttrConstraint::Enum(&PREDICATES));

/// `index.cmp`.
pub const CMP: OpDef = OpDef::new("index.cmp")
    .operand(ValueDef::single("lhs", Index))
    .operand(ValueDef::single("rhs", Index))
    .result(ValueDef::single("result", Bool))
    .property(PREDICATE)
    .traits(&[Trait::Pure])
    .syntax(assembly_format! { Property(0), "(", Operands, ")", AttrDict })
    .folds(&[
        FoldRule::new("with-itself", |op| {
            (op.lhs() == op.rhs()).then(|| op.to_int(predicate(op).equal.into()))?
        }),
        on_constants(fold_constants),
        FoldRule::new("difference-with-zero", difference_with_zero),
    ]);

pub(super) const OPS: Ops = &[(
    &CMP,
    portable(|step| Comparison::numbered(step.flags(&PREDICATE)).flow(step)),
)];

fn predicate(op: OpView<'_>) -> Predicate {
    Predicate::numbered(op.flags(&PREDICATE))
}

fn fold_constants(op: OpView<'_>) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| {
        let holds = predicate(op).holds(lhs, rhs);
        (holds == predicate(op).holds(&narrow(lhs), &narrow(rhs))).then(|| Bits::from_bool(holds))
    })
}

/// `x - y == 0` is `x == y`. No ordering survives the wrapping.
fn difference_with_zero(op: OpView<'_>) -> Option<Fold> {
    let difference = [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())]
        .into_iter()
        .find_map(|(difference, zero)| difference.defined_by(&SUB).filter(|_| zero.is_zero()))?;
    predicate(op)
        .is_equality()
        .then(|| Fold::in_place().set_operands(difference.operands()))
}
