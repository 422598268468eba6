//! The MLIR dialects that foldcheck models.
//!
//! Each op's definition and meaning are registered as a pair, with its folds and patterns beside
//! them. Everything here uses the same public API as an out-of-tree dialect, which starts from
//! [`standard`] and calls [`Semantics::add_dialect`].
//!
//! ```
//! let semantics = foldcheck_dialects::standard();
//! assert!(semantics.registry().kind_named("arith.addi").is_some());
//! ```

pub mod affine;
pub mod arith;
pub mod bounds;
pub mod bufferization;
pub mod builtin;
pub mod cf;
mod checks;
pub mod complex;
mod folding;
pub mod func;
pub mod index;
pub mod linalg;
pub mod llvm;
mod loops;
pub mod math;
pub mod meaning;
pub mod memref;
mod mixed;
pub mod passes;
pub mod pdl;
pub mod reassociation;
mod recipes;
pub mod scf;
mod sizes;
pub mod slices;
pub mod tensor;
pub mod ub;
pub mod vector;
pub mod writing;

use foldcheck_ir::OpDef;
use foldcheck_semantics::{Meaning, Semantics};

/// The ops of one family, each with what it means.
type Ops = &'static [(&'static OpDef, Meaning)];

/// Every dialect of this crate, with its meanings.
pub fn standard() -> Semantics {
    let mut semantics = Semantics::default();
    let dialects = [
        builtin::register,
        ub::register,
        func::register,
        arith::register,
        cf::register,
        scf::register,
        index::register,
        math::register,
        vector::register,
        affine::register,
        linalg::register,
        memref::register,
        complex::register,
        tensor::register,
        bufferization::register,
        bounds::register,
        pdl::register,
        llvm::register,
    ];
    for register in dialects {
        register(&mut semantics).expect("the standard dialects have distinct names");
    }
    semantics
}
