//! What a user may assume, to narrow the question that a check answers.

use std::fmt;
use std::str::FromStr;

use foldcheck_semantics::{OpenPoint, OpenPoints};

/// One name of `--assume`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// No two buffers that are passed to the function overlap.
    DistinctArguments,
    /// No two buffers of different element types overlap. Every check takes this for granted.
    DistinctElementTypes,
    /// No element of an argument is poison.
    NoPoisonArguments,
    /// The alternative on this point holds in place of the default.
    Alternative(OpenPoint),
}

/// A name that no [`Assumption`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}", Vec::from_iter(Assumption::all().map(Assumption::name)).join(", "))]
pub struct UnknownAssumption;

impl Assumption {
    pub fn all() -> impl Iterator<Item = Assumption> {
        [
            Assumption::DistinctArguments,
            Assumption::DistinctElementTypes,
            Assumption::NoPoisonArguments,
        ]
        .into_iter()
        .chain(OpenPoint::ALL.map(Assumption::Alternative))
    }

    /// The word on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Assumption::DistinctArguments => "distinct-arguments",
            Assumption::DistinctElementTypes => "distinct-element-types",
            Assumption::NoPoisonArguments => "no-poison-arguments",
            Assumption::Alternative(point) => point.label(),
        }
    }

    /// The open points on which `assumed` takes the alternative.
    pub(crate) fn alternatives(assumed: &[Assumption]) -> OpenPoints {
        let mut points = OpenPoints::default();
        for assumption in assumed {
            match *assumption {
                Assumption::Alternative(point) => points.insert(point),
                Assumption::DistinctArguments => points.insert(OpenPoint::DistinctArguments),
                Assumption::DistinctElementTypes | Assumption::NoPoisonArguments => {}
            }
        }
        points
    }
}

impl FromStr for Assumption {
    type Err = UnknownAssumption;

    fn from_str(name: &str) -> Result<Assumption, UnknownAssumption> {
        Assumption::all()
            .find(|assumption| assumption.name().eq_ignore_ascii_case(name))
            .ok_or(UnknownAssumption)
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl serde::Serialize for Assumption {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
