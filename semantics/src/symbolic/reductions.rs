//! Reductions over a range that is not taken step by step.
//!
//! A reduction of *after* gives unknown results, and has its body run at a step of its own: an
//! unknown index, on unknown carried values. One reduction of *before* runs its body at that same
//! step, and gives the same results if the start, the range and that step agree. The goal must hold
//! at every step, so also at one where the bodies differ, if there is any. That is why a step serves
//! one pair only. Where *after* is less poison, *before* goes on with the better value, which is
//! among the things that it may be refined to.
//!
//! Two ranges of different shapes, as when dimensions were collapsed or packed, are matched by the
//! position of a step in row-major order.

use crate::shaped::ReduceFn;
use crate::term::Term;
use crate::{Indices, Lane, Lanes, Step, Unsupported};

#[derive(Clone)]
pub(super) struct Reduction {
    sizes: Indices,
    initial: Lanes,
    index: Indices,
    carried: Lanes,
    next: Lanes,
    results: Lanes,
}

impl Step<'_> {
    pub(crate) fn reduce_symbolic(
        &mut self,
        sizes: &Indices,
        initial: &[Lane],
        body: &mut ReduceFn<'_>,
    ) -> Result<Lanes, Unsupported> {
        let (is_specification, width) = (self.heap().is_specification, self.index_width());
        let partner = is_specification
            .then(|| self.take_partner(sizes, initial))
            .flatten();
        let reshaped = partner
            .as_ref()
            .filter(|partner| self.have_other_shapes(sizes, &partner.sizes));
        let (index, carried) = match &partner {
            Some(partner) if reshaped.is_some() => {
                let position = self.linearize(&partner.index, &partner.sizes);
                (self.delinearize(position, sizes), partner.carried.clone())
            }
            Some(partner) => (partner.index.clone(), partner.carried.clone()),
            None => (
                sizes.iter().map(|_| self.variable(width)).collect(),
                self.lanes_like(initial),
            ),
        };

        let mut is_within = self.is_within(&index, sizes);
        let mut is_compared = is_within;
        if let Some(partner) = reshaped {
            is_compared = self.is_within(&partner.index, &partner.sizes);
            is_within = self.all([is_within, is_compared]);
        }
        let (earlier_ub, was_in_rule) = (
            self.effects.ub.len(),
            std::mem::replace(&mut self.effects.is_in_rule, true),
        );
        self.heap().is_abstract = true;
        self.heap().element_depth += 1;
        let next = self.guarded_by(is_within, |step| body(step, &index, &carried));
        self.heap().element_depth -= 1;
        self.effects.is_in_rule = was_in_rule;
        let next = next?;
        if is_specification {
            // No real step need start from these carried values, so UB that reads them may not be real.
            let mut ub = self.effects.ub.split_off(earlier_ub);
            ub.retain(|&(condition, _)| {
                let read = self.terms.reachable(&[condition]);
                carried
                    .iter()
                    .flat_map(|lane| [lane.bits, lane.poison])
                    .all(|term| read.binary_search(&term).is_err())
            });
            self.effects.ub.extend(ub);
        }

        let results = self.lanes_like(initial);
        let own = Reduction {
            sizes: sizes.clone(),
            initial: initial.into(),
            index,
            carried,
            next,
            results: results.clone(),
        };
        let Some(partner) = partner else {
            self.environment()
                .reductions
                .extend((!is_specification).then_some(own));
            return Ok(results);
        };
        let differ = self.reductions_differ(&own, &partner, is_compared);
        let pairs = results.iter().zip(&partner.results);
        Ok(pairs
            .map(|(&own, &other)| Lane::select(self, differ, own, other))
            .collect())
    }

    /// The first reduction of *after* that is still alone, of those that look most like this one.
    fn take_partner(&mut self, sizes: &Indices, initial: &[Lane]) -> Option<Reduction> {
        let (terms, environment, _) = self.parts();
        let widths =
            |lanes: &[Lane]| Vec::from_iter(lanes.iter().map(|lane| terms.width(lane.bits)));
        let fitting = environment
            .reductions
            .iter()
            .enumerate()
            .filter(|(_, other)| widths(&other.initial) == widths(initial));
        let (position, _) = fitting.min_by_key(|(_, other)| {
            (
                other.initial[..] != *initial,
                other.sizes.len() != sizes.len(),
                other.sizes != *sizes,
            )
        })?;
        Some(environment.reductions.remove(position))
    }

    fn have_other_shapes(&mut self, first: &[Term], second: &[Term]) -> bool {
        let known = self.all_known(first).zip(self.all_known(second));
        first.len() != second.len() || known.is_some_and(|(first, second)| first != second)
    }

    /// How many steps a range has. The conditions under which that wraps go to `overflows`.
    fn steps(&mut self, sizes: &[Term], overflows: &mut Vec<Term>) -> Term {
        let count = sizes.iter().copied().reduce(|count, size| {
            let overflow = self.mul_overflows_unsigned(count, size);
            overflows.push(self.folded(overflow));
            self.product(count, size)
        });
        count.unwrap_or_else(|| self.index(1))
    }

    fn reductions_differ(
        &mut self,
        before: &Reduction,
        after: &Reduction,
        is_within: Term,
    ) -> Term {
        let mut differences = Vec::new();
        let mut ranges = [before, after].map(|side| side.sizes.clone());
        if self.have_other_shapes(&before.sizes, &after.sizes) {
            ranges =
                ranges.map(|sizes| Indices::from_elem(self.steps(&sizes, &mut differences), 1));
        }
        for (&old, &new) in ranges[0].iter().zip(&ranges[1]) {
            let is_same = self.equal(old, new);
            differences.push(self.negation(is_same));
        }
        for (old, &new) in before.initial.iter().zip(&after.initial) {
            differences.push(old.is_not_refined_by(self, new));
        }
        for (old, &new) in before.next.iter().zip(&after.next) {
            let differs = old.is_not_refined_by(self, new);
            differences.extend((differs != Term::FALSE).then(|| self.all([is_within, differs])));
        }
        self.any(differences)
    }
}
