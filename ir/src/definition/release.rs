//! The releases of MLIR in which ops differ.

use std::fmt;

/// A release of MLIR. Each has the ops and properties of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Release {
    /// The one that definitions and meanings follow unless they say otherwise.
    #[default]
    Mlir22,
    /// LLVM's main branch.
    Main,
}

impl Release {
    pub const ALL: [Release; 2] = [Release::Mlir22, Release::Main];

    /// `22` or `main`.
    pub fn name(self) -> &'static str {
        match self {
            Release::Mlir22 => "22",
            Release::Main => "main",
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MLIR {}", self.name())
    }
}
