//! The points on which MLIR's documents, folders and lowerings disagree.

use std::fmt;

/// A question about meaning that has a default answer and an alternative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenPoint {
    /// O1. By default a poison divisor, or signed poison / -1, is UB. Alternative: poison.
    PoisonDivision,
    /// O2. By default the signed remainder of MIN and -1 is UB. Alternative: 0.
    RemainderOverflow,
    /// O6. By default `nsz` may flip the sign of zero operands. Alternative: of results too.
    SignedZeroResults,
    /// O10. By default a poison condition or loop bound is UB. Alternative: poison results.
    PoisonControl,
    /// O12. By default the step of an unsigned loop is unsigned. Alternative: signed.
    UnsignedStep,
    /// O17. By default buffers of one element type that come from outside may overlap.
    DistinctArguments,
    /// O18. By default what is uninitialised is poison. Alternative: any fixed value.
    FixedUninitialised,
    /// O19. By default a tensor or vector access out of bounds is UB. Alternative: poison.
    PoisonOutOfBounds,
    /// O20. By default floats are reduced in index order, unfused. Alternative: in any way.
    ReductionOrder,
    /// O21. By default a race in a parallel loop is UB. Alternative: any order.
    AnyOrder,
    /// O22. By default an output element that nothing writes is kept. Alternative: as O18.
    UnwrittenOutputs,
    /// O23. By default the stride of a unit dimension has no bearing on a collapse. Alternative: UB.
    StridedUnitCollapse,
}

impl OpenPoint {
    pub const ALL: [OpenPoint; 12] = [
        OpenPoint::PoisonDivision,
        OpenPoint::RemainderOverflow,
        OpenPoint::SignedZeroResults,
        OpenPoint::PoisonControl,
        OpenPoint::UnsignedStep,
        OpenPoint::DistinctArguments,
        OpenPoint::FixedUninitialised,
        OpenPoint::PoisonOutOfBounds,
        OpenPoint::ReductionOrder,
        OpenPoint::AnyOrder,
        OpenPoint::UnwrittenOutputs,
        OpenPoint::StridedUnitCollapse,
    ];

    /// The point's label in the manual.
    pub fn label(self) -> &'static str {
        match self {
            OpenPoint::PoisonDivision => "O1",
            OpenPoint::RemainderOverflow => "O2",
            OpenPoint::SignedZeroResults => "O6",
            OpenPoint::PoisonControl => "O10",
            OpenPoint::UnsignedStep => "O12",
            OpenPoint::DistinctArguments => "O17",
            OpenPoint::FixedUninitialised => "O18",
            OpenPoint::PoisonOutOfBounds => "O19",
            OpenPoint::ReductionOrder => "O20",
            OpenPoint::AnyOrder => "O21",
            OpenPoint::UnwrittenOutputs => "O22",
            OpenPoint::StridedUnitCollapse => "O23",
        }
    }

    /// Whether the alternative changes only runs that have undefined behaviour by default.
    pub fn only_defines_more(self) -> bool {
        use OpenPoint::*;
        matches!(
            self,
            PoisonDivision | RemainderOverflow | PoisonControl | PoisonOutOfBounds | AnyOrder
        )
    }

    /// The alternative, as a clause.
    pub fn alternative(self) -> &'static str {
        match self {
            OpenPoint::PoisonDivision => "dividing with poison gives poison, not UB",
            OpenPoint::RemainderOverflow => "the signed remainder of MIN and -1 is 0, not UB",
            OpenPoint::SignedZeroResults => "nsz may also flip the sign of a zero result",
            OpenPoint::PoisonControl => "an scf op with a poison condition gives poison, not UB",
            OpenPoint::UnsignedStep => "the step of an unsigned loop is read as signed",
            OpenPoint::DistinctArguments => "buffers from outside the function do not overlap",
            OpenPoint::FixedUninitialised => "what is uninitialised is some value, not poison",
            OpenPoint::PoisonOutOfBounds => "an access out of bounds gives poison, not UB",
            OpenPoint::ReductionOrder => "floats may be reduced in any order",
            OpenPoint::AnyOrder => "iterations that race run in any order, without UB",
            OpenPoint::UnwrittenOutputs => "output elements that nothing writes are lost",
            OpenPoint::StridedUnitCollapse => {
                "collapsing a unit dimension whose stride does not fit is UB"
            }
        }
    }
}

impl fmt::Display for OpenPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.label(), self.alternative())
    }
}

/// A set of open points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpenPoints(u16);

impl OpenPoints {
    pub fn contains(self, point: OpenPoint) -> bool {
        self.0 & 1 << point as u8 != 0
    }

    pub fn insert(&mut self, point: OpenPoint) {
        self.0 |= 1 << point as u8;
    }

    pub fn union(self, other: OpenPoints) -> OpenPoints {
        OpenPoints(self.0 | other.0)
    }

    pub fn without(self, other: OpenPoints) -> OpenPoints {
        OpenPoints(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = OpenPoint> {
        OpenPoint::ALL
            .into_iter()
            .filter(move |&point| self.contains(point))
    }

    /// Every non-empty subset, smallest first.
    pub fn subsets(self) -> Vec<OpenPoints> {
        let mut subsets: Vec<_> = (1..=self.0)
            .filter(|subset| subset & !self.0 == 0)
            .map(OpenPoints)
            .collect();
        subsets.sort_by_key(|subset| subset.0.count_ones());
        subsets
    }
}

/// The answers under which a program is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumptions {
    /// The width of `index`.
    pub index_width: u32,
    /// The points on which the alternative replaces the default.
    pub alternatives: OpenPoints,
    /// Whether every vector is treated as a tensor is, however small it is.
    pub one_element: bool,
    /// Whether memrefs are opaque handles, and the ops on them unknown ops.
    pub memory_as_events: bool,
    /// Whether this is the *after* of a test. It then fuses each multiply-add that may be fused, and
    /// excludes no input.
    pub is_under_test: bool,
}

impl Assumptions {
    /// The default answers, with `index` of this width.
    pub fn with_index_width(index_width: u32) -> Assumptions {
        Assumptions {
            index_width,
            alternatives: OpenPoints::default(),
            one_element: false,
            memory_as_events: false,
            is_under_test: false,
        }
    }
}

impl Default for Assumptions {
    fn default() -> Assumptions {
        Assumptions::with_index_width(64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subsets_come_smallest_first() {
        let mut points = OpenPoints::default();
        points.insert(OpenPoint::PoisonControl);
        points.insert(OpenPoint::PoisonDivision);
        let labels = |subset: OpenPoints| Vec::from_iter(subset.iter().map(OpenPoint::label));
        let subsets = Vec::from_iter(points.subsets().into_iter().map(labels));
        assert_eq!(subsets, [vec!["O1"], vec!["O10"], vec!["O1", "O10"]]);
    }
}
