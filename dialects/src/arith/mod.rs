//! The `arith` dialect of MLIR 22, with the ops and flags that LLVM has added since.

mod bitwise;
mod compare;
mod constant;
mod division;
mod extended;
mod flags;
mod float;
mod float_casts;
mod float_compare;
mod float_extrema;
mod integer_casts;
mod integer_extrema;
mod select;
mod shifts;
mod wrapping;

use foldcheck_ir::{Dialect, FoldRule, RegistryError};
use foldcheck_semantics::Semantics;

pub(crate) use bitwise::complemented;
pub use bitwise::{ANDI, ORI, XORI};
pub use compare::{CMPI, CMPI_PREDICATE};
pub use constant::{CONSTANT, materialize};
pub use division::{CEILDIVSI, CEILDIVUI, DIVSI, DIVUI, FLOORDIVSI, REMSI, REMUI};
pub use extended::{ADDUI_EXTENDED, MULSI_EXTENDED, MULUI_EXTENDED, SUBUI_EXTENDED};
pub(crate) use flags::rounding;
pub use flags::{EXACT, FAST_MATH, FastMath, NON_NEGATIVE, OVERFLOW, Overflow, ROUNDING};
pub(crate) use float::representable;
pub use float::{ADDF, DIVF, FLUSH_DENORMALS, MULF, NEGF, REMF, SUBF};
pub use float_casts::{
    BITCAST, CONVERTF, EXTF, FPTOSI, FPTOUI, SCALING_EXTF, SCALING_TRUNCF, SITOFP, TRUNCF, UITOFP,
};
pub(crate) use float_compare::PREDICATES as FLOAT_PREDICATES;
pub use float_compare::{CMPF, CMPF_PREDICATE};
pub use float_extrema::{MAXIMUMF, MAXIMUMNUMF, MAXNUMF, MINIMUMF, MINIMUMNUMF, MINNUMF};
pub use integer_casts::{EXTSI, EXTUI, INDEX_CAST, INDEX_CASTUI, TRUNCI};
pub(crate) use integer_casts::{resize, verify_index_cast, verify_width};
pub use integer_extrema::{MAXSI, MAXUI, MINSI, MINUI};
pub use select::SELECT;
pub(crate) use select::select;
pub use shifts::{SHLI, SHRSI, SHRUI};
pub use wrapping::{ADDI, MULI, SUBI};

use crate::folding;

/// Only `select` may ignore a poison operand.
const POISON_OPERAND: FoldRule = FoldRule::new(folding::POISON_OPERAND.name, |op| {
    (folding::POISON_OPERAND.apply)(op).filter(|_| !op.is(&SELECT))
});

const DIALECT: Dialect = Dialect::new("arith")
    .depends_on(&["ub"])
    .enums(flags::ENUMS)
    .materialize(materialize)
    .folds(&[POISON_OPERAND]);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, constant::OPS)?;
    [
        wrapping::OPS,
        extended::OPS,
        division::OPS,
        bitwise::OPS,
        shifts::OPS,
        integer_extrema::OPS,
        compare::OPS,
        select::OPS,
        integer_casts::OPS,
        float::OPS,
        float_extrema::OPS,
        float_compare::OPS,
        float_casts::OPS,
    ]
    .into_iter()
    .try_for_each(|ops| semantics.add_ops(ops))
}
