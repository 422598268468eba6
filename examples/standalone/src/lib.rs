//! A small dialect that lives outside foldcheck's crates, and uses only their public API.

pub mod half_add;
pub mod saturating;
pub mod to_arith;

use foldcheck_drivers::PassRegistry;
use foldcheck_ir::Dialect;
use foldcheck_semantics::Semantics;

/// It has no constant op of its own, so its folds borrow the one of `arith`.
const DIALECT: Dialect = Dialect::new("standalone")
    .depends_on(&["arith"])
    .types(&[saturating::TYPE])
    .materialize(|_, _, _| Some(&foldcheck_dialects::arith::CONSTANT));

/// The standard dialects and this one.
pub fn semantics() -> Semantics {
    let mut semantics = foldcheck_dialects::standard();
    semantics
        .add_dialect(DIALECT, &[half_add::OPS, saturating::OPS].concat())
        .expect("its names are its own");
    semantics.add_types(saturating::element);
    semantics
}

/// The standard passes and this dialect's conversion.
pub fn passes() -> PassRegistry {
    let mut passes = foldcheck_dialects::passes::standard_passes();
    passes
        .register(to_arith::PASS)
        .expect("its name is its own");
    passes
}
