//! Checks a pipeline pass by pass.
//!
//! A [`History`] holds the program after each pass. It comes from a tool, or from the dumps in a
//! saved log. Its [links](History::links) are the pairs of neighbouring versions, and each is
//! checked like any two files.

mod chain;
mod dumps;
mod first_failure;
mod history;
mod links;
mod record;
mod replay;
mod stages;

pub(crate) use chain::settle_by_chain;
pub use dumps::{Dump, count_dumps, dumps_in_folder, dumps_in_log};
pub use history::{History, Pass};
pub use links::Link;
pub use stages::{NO_PASS, Stage, program_name, stages};
