//! The passes that know particular dialects.

mod emit;
mod expand;
mod resolve_dims;
mod wide_int;
mod wide_ops;

use foldcheck_drivers::PassRegistry;

pub use expand::expand_arith;
pub use resolve_dims::resolve_result_dims;
pub use wide_int::emulate_wide_integers;

/// The passes of this crate, after those that work on any dialect.
pub fn standard_passes() -> PassRegistry {
    let mut passes = PassRegistry::default();
    for pass in [expand::PASS, wide_int::PASS, resolve_dims::PASS] {
        passes
            .register(pass)
            .expect("the standard passes have distinct names");
    }
    passes
}
