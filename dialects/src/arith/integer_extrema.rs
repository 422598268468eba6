//! The minimum and maximum of integers.

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{Fold, FoldRule, OpDef, OpView, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Meaning;

use crate::Ops;
use crate::folding::{
    ONES_ABSORB, ONES_ARE_NEUTRAL, ZERO_ABSORBS, ZERO_IS_NEUTRAL, integer, on_constants, total,
};
use crate::meaning::Comparison;

const SIGNED_LIMIT: &str = "signed-limit";

const fn extremum(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike).traits(&[Pure, Commutative, Idempotent])
}

/// `arith.maxsi`: the signed maximum.
pub const MAXSI: OpDef = extremum("arith.maxsi").folds(&[
    FoldRule::new(SIGNED_LIMIT, |op| {
        fold_limit(op, Bits::signed_min, Bits::signed_max)
    }),
    on_constants(|op| total(op, integer::max_signed)),
]);
/// `arith.minsi`: the signed minimum.
pub const MINSI: OpDef = extremum("arith.minsi").folds(&[
    FoldRule::new(SIGNED_LIMIT, |op| {
        fold_limit(op, Bits::signed_max, Bits::signed_min)
    }),
    on_constants(|op| total(op, integer::min_signed)),
]);
/// `arith.maxui`: the unsigned maximum.
pub const MAXUI: OpDef = extremum("arith.maxui").folds(&[
    ZERO_IS_NEUTRAL,
    ONES_ABSORB,
    on_constants(|op| total(op, integer::max_unsigned)),
]);
/// `arith.minui`: the unsigned minimum.
pub const MINUI: OpDef = extremum("arith.minui").folds(&[
    ONES_ARE_NEUTRAL,
    ZERO_ABSORBS,
    on_constants(|op| total(op, integer::min_unsigned)),
]);

pub(super) const OPS: Ops = &[
    (&MAXSI, Meaning::new(|step| Comparison::Sgt.pick_flow(step))),
    (&MINSI, Meaning::new(|step| Comparison::Slt.pick_flow(step))),
    (&MAXUI, Meaning::new(|step| Comparison::Ugt.pick_flow(step))),
    (&MINUI, Meaning::new(|step| Comparison::Ult.pick_flow(step))),
];

/// One end of the range always loses, and the other always wins.
fn fold_limit(op: OpView<'_>, loser: fn(u32) -> Bits, winner: fn(u32) -> Bits) -> Option<Fold> {
    let limit = op.rhs().splat()?;
    if *limit == loser(limit.width()) {
        return Some(Fold::to(op.lhs()));
    }
    (*limit == winner(limit.width())).then(|| op.to_splat(limit.clone()))?
}
