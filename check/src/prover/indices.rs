//! The rung for goals about tensors and memory, whose logic is mostly arithmetic on indices.
//!
//! As circuits, 64-bit bounds and positions are slow to prove. As [linear arithmetic](crate::smt::linear)
//! they are easy, but that encoding leaves out what the elements are. So its models only suggest
//! indices, and sampling then looks for elements to go with them.

use foldcheck_semantics::term::{Assignment, Evaluator, Prim, Term};
use rustc_hash::FxHashMap;

use super::cuts::is_hard;
use super::ladder::Ladder;
use super::{Answer, Method, sampling};

/// How many bits an index has while a small assignment is sought.
const SMALL_INDEX_WIDTH: u32 = 5;

impl Ladder<'_> {
    /// Decides a condition in normal form, if its indices do. `work` is for each query.
    pub(super) fn decide_by_indices(
        &mut self,
        condition: Term,
        width: u32,
        work: u64,
    ) -> Option<Answer> {
        let mut indices = self.terms.reachable(&[condition]);
        indices.retain(|&term| {
            self.terms.width(term) == width && self.terms.as_variable(term).is_some()
        });
        if indices.is_empty() {
            return None;
        }
        let small = |ladder: &mut Self, _| {
            let narrow = ladder.terms.variable(SMALL_INDEX_WIDTH.min(width));
            ladder.terms.resize_unsigned(narrow, width)
        };
        let suggested = match self.ask_linear(condition, width, work) {
            Answer::Satisfiable(suggested, _) => suggested,
            Answer::Unknown(_) => return self.sample_with(condition, &indices, small),
            proof => return Some(proof),
        };
        if Evaluator::new(&suggested).holds(self.terms, condition) {
            return Some(Answer::Satisfiable(suggested, Method::Smt));
        }
        let pinned = |ladder: &mut Self, index| {
            let value = Evaluator::new(&suggested).value(ladder.terms, index);
            ladder.terms.constant(value)
        };
        self.sample_with(condition, &indices, pinned)
            .or_else(|| self.sample_with(condition, &indices, small))
    }

    /// Whether a condition multiplies or divides unknown indices. If linear arithmetic did not decide
    /// it, a long query will not either.
    pub(super) fn has_hard_indices(&self, condition: Term) -> bool {
        let is_hard_index = |term| {
            let node = self.terms.node(term);
            is_hard(self.terms, term)
                && !matches!(node.prim, Prim::Float(..))
                && Some(self.terms.width(node.args()[0])) == self.prover.index_width
                && node
                    .args()
                    .iter()
                    .all(|&arg| self.terms.as_constant(arg).is_none())
        };
        self.prover.index_width.is_some()
            && self
                .terms
                .reachable(&[condition])
                .into_iter()
                .any(is_hard_index)
    }

    /// Samples `condition` with a narrower term in the place of each of `indices`.
    fn sample_with(
        &mut self,
        condition: Term,
        indices: &[Term],
        narrower: impl Fn(&mut Self, Term) -> Term,
    ) -> Option<Answer> {
        let replacements =
            FxHashMap::from_iter(indices.iter().map(|&index| (index, narrower(self, index))));
        let narrowed = self.terms.substitute(&[condition], &replacements)[0];
        let narrowed = self.prover.normalise(self.terms, narrowed);
        let found = sampling::search(
            self.terms,
            narrowed,
            sampling::QUICK_ROUNDS,
            self.effort.deadline,
        )?;
        let mut evaluator = Evaluator::new(&found);
        let value = |term| {
            let variable = self.terms.as_variable(term)?;
            Some((
                variable,
                evaluator.value(self.terms, *replacements.get(&term).unwrap_or(&term)),
            ))
        };
        let whole: Assignment = self
            .terms
            .reachable(&[condition])
            .into_iter()
            .filter_map(value)
            .collect();
        Some(Answer::Satisfiable(whole, Method::Smt))
    }
}
