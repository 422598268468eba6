//! Families of generated programs on memory and shaped values.
//!
//! Such a program is only defined if its indices are in bounds and its sizes agree, which no op
//! definition can arrange. So a dialect brings [`Recipe`]s, which write MLIR text through a
//! [`Writer`]. That knows what each value in scope will hold when the program runs.

mod values;
mod writer;

pub use values::{Extent, Kind, Layout, Role, Ty, Var, list, types_of};
pub use writer::{Callee, Settings, Writer};

/// Writes a few ops. One that gives `None` declines, and all that it wrote is taken back.
pub type Recipe = fn(&Writer) -> Option<()>;

/// A named kind of program, which a [`Dialect`](crate::Dialect) lists.
#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    /// The dialects that a user must have chosen to get these programs.
    pub dialects: &'static [&'static str],
    /// Each recipe after its weight.
    pub recipes: &'static [(u32, Recipe)],
    /// The fewest and the most recipes at the top of a function.
    pub length: (usize, usize),
}
