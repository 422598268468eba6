//! Generates MLIR programs, runs compilers on them and reduces what fails.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.
//!
//! A compiler is any program that reads MLIR and prints it. Here `sed` plays one with a bug:
//!
//! ```
//! use std::time::Duration;
//!
//! use foldcheck_check::Options;
//! use foldcheck_hunt::{harness::Harness, tool::Tool};
//!
//! let semantics = foldcheck_dialects::standard();
//! let tool = Tool::new("sed", vec!["s/subi/addi/".into()], Duration::from_secs(5));
//! let checked = Harness::new(&semantics, tool, Options::default()).check_text(
//!     "func.func @f(%x: i8, %y: i8) -> i8 {
//!        %r = arith.subi %x, %y : i8
//!        return %r : i8
//!      }",
//! )?;
//! assert_eq!(checked[0].report.verdict.name(), "refuted");
//! # Ok::<(), foldcheck_hunt::harness::Error>(())
//! ```

pub mod blame;
pub mod campaign;
pub mod findings;
pub mod generate;
pub mod harness;
pub mod lit;
pub mod meanings;
mod names;
pub mod outline;
pub mod process;
pub mod reduce;
pub mod rules;
pub mod specimen;
pub mod sweep;
pub mod tool;
pub mod trace;

use names::stable_hash;
pub use names::{file_name, one_line, shell_line};
