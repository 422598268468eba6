//! Runs an external compiler, and finds out which functions it fails on.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.
//!
//! A compiler is any program that reads MLIR and prints it. Here `sed` plays one with a bug:
//!
//! ```
//! use std::time::Duration;
//!
//! use foldcheck_check::Options;
//! use foldcheck_tool::{Tool, harness::Harness};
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
//! # Ok::<(), foldcheck_tool::harness::Error>(())
//! ```

pub mod bisect;
mod command;
pub mod harness;
pub mod limits;
pub mod lit;
pub mod meanings;
mod names;
pub mod order;
pub mod outline;
mod output;
pub mod pipeline;
pub mod process;
pub mod temporary;

pub use command::{
    EMPTY_FUNCTION, EMPTY_MODULE, Fault, FaultKind, FunctionEnd, RunError, Script, Sifted,
    TimeLimit, Tool, ToolFunction, flags,
};
pub use names::{file_name, shell_line, stable_hash};
