//! Dialects that are defined at run time, in IRDL.
//!
//! ```
//! use foldcheck_ir::{Context, Registry, Source, parse_and_verify};
//!
//! let definitions = "irdl.dialect @toy {
//!   irdl.operation @twice {
//!     %any = irdl.any
//!     irdl.operands(input: %any)
//!     irdl.results(output: %any)
//!   }
//! }";
//! let mut registry = Registry::new();
//! foldcheck_irdl::load(&mut registry, &Source::new("toy.irdl", definitions), &[])?;
//! let context = Context::new(registry);
//! assert!(parse_and_verify(&context, "ok", r#"%a = "toy.twice"(%a) : (i8) -> i8"#).is_ok());
//! assert!(parse_and_verify(&context, "bad", r#""toy.twice"() : () -> i8"#).is_err());
//! # Ok::<(), foldcheck_ir::Diagnostic>(())
//! ```
//!
//! Definitions are leaked, so that they are `'static` like those written in Rust.

mod constraint;
mod cpp;
mod definitions;
mod examples;
mod reader;
mod rules;
mod syntax;
mod traits;

use std::sync::Arc;

use foldcheck_ir::{Context, CustomTrait, Diagnostic, ParseOptions, Registry, Source};

pub use traits::{TraitError, add_custom_trait, add_trait};

/// The attribute of `irdl.operation` that lists its traits, which IRDL itself cannot express.
pub const TRAITS_ATTRIBUTE: &str = "foldcheck.traits";

/// Whether an op's definition came from IRDL.
pub fn defines(def: &foldcheck_ir::OpDef) -> bool {
    def.has_custom_trait(rules::OpRules::NAME)
}

/// Registers the dialects that an IRDL file defines. Its ops may name any of `custom_traits`.
///
/// A dialect that is already registered keeps what it has, and gains the ops that it lacks. After
/// an error the registry is unchanged.
pub fn load(
    registry: &mut Registry,
    source: &Arc<Source>,
    custom_traits: &[&'static dyn CustomTrait],
) -> Result<(), Diagnostic> {
    // Not verified: `tblgen-to-irdl` often writes what IRDL's own verifier refuses.
    let module = foldcheck_ir::parse(
        &Context::new(syntax::registry()),
        source,
        &ParseOptions::default(),
    )?;
    let mut extended = registry.clone();
    definitions::register(&mut extended, &module, custom_traits)?;
    *registry = extended;
    Ok(())
}
