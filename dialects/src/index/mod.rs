//! The `index` dialect. Its folds hold whether `index` has 32 bits or 64.

mod arithmetic;
mod casts;
mod compare;
mod constants;

use foldcheck_ir::{Dialect, RegistryError};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{IndexUse, Meaning, MeaningFn, Semantics};

pub use arithmetic::{
    ADD, AND, CEILDIVS, CEILDIVU, DIVS, DIVU, FLOORDIVS, MAXS, MAXU, MINS, MINU, MUL, OR, REMS,
    REMU, SHL, SHRS, SHRU, SUB, XOR,
};
pub use casts::{CASTS, CASTU};
pub use compare::CMP;
pub use constants::{BOOL_CONSTANT, CONSTANT, SIZEOF};

use crate::folding::POISON_OPERAND;

const DIALECT: Dialect = Dialect::new("index")
    .depends_on(&["arith"])
    .enums(&[&compare::PREDICATES])
    .materialize(constants::materialize)
    .folds(&[POISON_OPERAND]);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, constants::OPS)?;
    [arithmetic::OPS, compare::OPS, casts::OPS]
        .into_iter()
        .try_for_each(|ops| semantics.add_ops(ops))
}

const fn portable(run: MeaningFn) -> Meaning {
    Meaning::new(run).index_use(IndexUse::Portable)
}

/// What a constant is where `index` has 32 bits.
fn narrow(value: &Bits) -> Bits {
    value.trunc(32)
}
