//! Proves a rewrite rule at many widths: a PDL pattern, or `@src` and `@tgt` written over `!T`.
//!
//! `pattern` reads PDL into a list of actions. `case` turns those into a pair of functions for one
//! choice of types and flags, with an unknown for each constant. `levels` checks the widths in
//! parallel, and makes one verdict of theirs.

mod case;
mod generic;
mod levels;
mod natives;
mod pattern;
mod prove;
mod release;
mod report;
mod typings;
mod widths;

pub use generic::GenericPairs;
pub use prove::Rules;
pub use report::{Coverage, RuleReport, Witness};
pub use widths::{Widths, WidthsError};
