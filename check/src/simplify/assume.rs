//! Assumptions: what a condition that is taken to hold says about the terms in it.

use foldcheck_semantics::term::{Prim, Term, Terms};
use smallvec::{SmallVec, smallvec};

use super::{Facts, MAX_RULE_DEPTH, MAX_TRACKED_WIDTH, Range, Rewriter};

/// The most separate ranges that are kept for one term.
const MAX_PIECES: usize = 8;

/// What is assumed of one term.
#[derive(Default)]
pub(super) struct Assumed {
    /// An older term, or a constant, with the same value.
    equal: Option<Term>,
    /// The value lies in one of these, if there are any.
    pieces: SmallVec<[Range; 2]>,
}

/// Reads a condition as "this term lies in this range".
pub fn range_check(terms: &Terms, condition: Term) -> Option<(Term, Range)> {
    let node = terms.node(condition);
    let (Prim::Eq | Prim::Ult, &[subject, bound]) = (node.prim, node.args()) else {
        return None;
    };
    let bound = terms
        .as_constant(bound)
        .filter(|bound| bound.width() <= MAX_TRACKED_WIDTH)?;
    let (width, bound) = (bound.width(), bound.low_u128());
    let range = match node.prim {
        Prim::Eq => Range::single(width, bound),
        _ => Range::between(width, 0, bound.checked_sub(1)?),
    };
    let sum = terms.node(subject);
    if let (Prim::Add, &[subject, offset]) = (sum.prim, sum.args())
        && let Some(offset) = terms.as_constant(offset)
    {
        return Some((subject, range.shifted(offset.low_u128().wrapping_neg())));
    }
    Some((subject, range))
}

impl Rewriter<'_> {
    pub(super) fn assume(&mut self, condition: Term) {
        let (atom, holds) = self.literal(condition);
        for (term, range) in self.bounds_given(atom, holds) {
            let pieces = &mut self.state.assumed.entry(term).or_default().pieces;
            if pieces.is_empty() {
                pieces.push(range);
            } else if pieces.len() < MAX_PIECES {
                *pieces = pieces
                    .iter()
                    .flat_map(|piece| piece.common_pieces(range))
                    .flatten()
                    .collect();
            }
            self.remember(term, self.state.normal(term).unwrap_or(term));
        }
        if holds && let Some([lhs, rhs]) = self.binary(atom, Prim::Eq) {
            let keeps_rhs = self.value(rhs).is_some() || rhs < lhs;
            let (replaced, kept) = if keeps_rhs { (lhs, rhs) } else { (rhs, lhs) };
            self.state.assumed.entry(replaced).or_default().equal = Some(kept);
        }
        let truth = self.boolean(holds);
        self.state.assumed.entry(atom).or_default().equal = Some(truth);
        self.state.entry_mut(atom).normal = truth;
    }

    /// The ranges that terms lie in when `condition` has the value `holds`.
    fn bounds_given(&self, condition: Term, holds: bool) -> SmallVec<[(Term, Range); 2]> {
        if let Some((subject, range)) = range_check(self.terms, condition) {
            let range = if holds {
                Some(range)
            } else {
                range.complement()
            };
            return range.map(|range| (subject, range)).into_iter().collect();
        }
        let node = self.terms.node(condition);
        let (Prim::Ult | Prim::Slt, &[lhs, rhs]) = (node.prim, node.args()) else {
            return SmallVec::new();
        };
        let (small, large) = if holds { (lhs, rhs) } else { (rhs, lhs) };
        let (Some(below), Some(above)) = (self.facts(small), self.facts(large)) else {
            return SmallVec::new();
        };
        // Adding the sign bit turns the signed order into the unsigned one, and back.
        let width = below.range.width;
        let bias = if node.prim == Prim::Slt {
            1 << (width - 1)
        } else {
            0
        };
        let min = below.range.shifted(bias).unsigned_bounds().0;
        let max = above.range.shifted(bias).unsigned_bounds().1;
        let gap = u128::from(holds);
        smallvec![
            (
                small,
                Range::between(width, 0, max.wrapping_sub(gap)).shifted(bias)
            ),
            (
                large,
                Range::between(width, min.wrapping_add(gap), !0).shifted(bias)
            ),
        ]
    }

    /// The facts of `term` on the inputs where `condition` has the value `holds`.
    pub(super) fn facts_given(&self, term: Term, condition: Term, holds: bool) -> Option<Facts> {
        let bounds = self.bounds_given(condition, holds).into_iter();
        let ranges = bounds.filter(|&(subject, _)| subject == term);
        Some(ranges.fold(self.facts(term)?, |facts, (_, range)| facts.within(range)))
    }

    /// Whether facts and assumptions leave room for `term` to lie in `range`.
    pub(super) fn may_lie_in(&self, term: Term, facts: Facts, range: Range) -> bool {
        if range.span == 0 && facts.excludes(range.start) {
            return false;
        }
        let assumed = self
            .state
            .assumed
            .get(&term)
            .map_or(&[][..], |assumed| &assumed.pieces);
        let mut common = facts.range.common_pieces(range).into_iter().flatten();
        common
            .any(|common| assumed.is_empty() || assumed.iter().any(|piece| piece.overlaps(common)))
    }

    /// Improves `normal`, the normal form of `term`, by what is assumed of `term`.
    pub(super) fn under_assumptions(&mut self, term: Term, normal: Term) -> Term {
        let Some(assumed) = self.state.assumed.get(&term) else {
            return normal;
        };
        if self.value(normal).is_some() {
            return normal;
        }
        let hull = assumed.pieces.iter().copied().reduce(Range::hull);
        let mut normal = normal;
        if let Some(equal) = assumed.equal
            && self.depth < MAX_RULE_DEPTH
        {
            // Recorded first, in case the other term's normal form leads back to this one.
            self.state.entry_mut(term).normal = normal;
            self.depth += 1;
            normal = self.normalise(equal);
            self.depth -= 1;
        }
        if let (Some(hull), Some(facts)) = (hull, self.facts(normal)) {
            let facts = facts.within(hull);
            if let Some(value) = facts.value() {
                return self.int(hull.width, value);
            }
            self.state.set_facts(normal, facts);
        }
        normal
    }
}
