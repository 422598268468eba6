//! Proofs that need no search, because a pass left the function alone, or all that it returns.

use foldcheck_ir::{Block, Module, Op, Value};
use foldcheck_semantics::symbolic::{Loops, Run};
use foldcheck_semantics::term::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::choices;
use super::{Comparison, Runs, Stop, goal};
use crate::Function;

/// Whether two functions are the same op for op, and call nothing that could differ.
pub(super) fn is_unchanged(before: Function<'_>, after: Function<'_>) -> bool {
    let (old, new) = (before.module(), after.module());
    let mut new_ops = new.walk(after.op).skip(1);
    let mut pairs = vec![(before.op, after.op)];
    for op in old.walk(before.op).skip(1) {
        match new_ops.next() {
            Some(other) if is_same_op(old, op, new, other) => pairs.push((op, other)),
            _ => return false,
        }
    }
    new_ops.next().is_none() && is_wired_alike(old, new, &pairs)
}

fn is_same_op(old: &Module, op: Op, new: &Module, other: Op) -> bool {
    old.kind(op) == new.kind(other)
        && old.attrs(op) == new.attrs(other)
        && old.unknown_properties(op) == new.unknown_properties(other)
        && old.def(op).is_none_or(|def| def.call.is_none())
}

/// Whether paired ops sit in paired blocks, use paired values and branch to paired blocks.
fn is_wired_alike(old: &Module, new: &Module, pairs: &[(Op, Op)]) -> bool {
    let mut values: FxHashMap<Value, Value> = FxHashMap::default();
    let mut blocks: FxHashMap<Block, Block> = FxHashMap::default();
    let mut pair_values = |own: Value, other: Value| {
        values.insert(own, other);
        old.value_type(own) == new.value_type(other)
    };
    let declare_alike = pairs.iter().all(|&(op, other)| {
        all_paired(old.results(op), new.results(other), &mut pair_values)
            && all_paired(old.regions(op), new.regions(other), |&own, &other| {
                all_paired(old.blocks(own), new.blocks(other), |own, other| {
                    blocks.insert(own, other);
                    let arguments = (old.block_arguments(own), new.block_arguments(other));
                    all_paired(arguments.0, arguments.1, |&own, &other| {
                        pair_values(own, other)
                    })
                })
            })
    });
    let are_partners = |own: &Block, other: &Block| blocks.get(own) == Some(other);
    declare_alike
        && pairs[1..].iter().all(|&(op, other)| {
            all_paired(
                &old.parent_block(op),
                &new.parent_block(other),
                are_partners,
            ) && all_paired(old.successors(op), new.successors(other), are_partners)
                && all_paired(old.operands(op), new.operands(other), |own, other| {
                    values.get(own) == Some(other)
                })
        })
}

/// Whether two lists are equally long, and `holds` at each position.
fn all_paired<T>(
    first: impl IntoIterator<Item = T>,
    second: impl IntoIterator<Item = T>,
    mut holds: impl FnMut(T, T) -> bool,
) -> bool {
    let mut second = second.into_iter();
    let mut first = first.into_iter();
    first.all(|own| second.next().is_some_and(|other| holds(own, other))) && second.next().is_none()
}

impl Comparison<'_> {
    /// Gives `before` back if normalising alone gives a proof, once each op that *after* shares
    /// with it makes the same choice on both sides.
    ///
    /// Tying choices afterwards comes too late for an opaque function of a chosen value, which by
    /// then is a comparison with each earlier use. This is sound because the choices of *after* are
    /// still distinct unknowns, so they are only renamed.
    pub(super) fn agrees_when_choosing_alike(&mut self, before: Run) -> Result<Option<Run>, Stop> {
        self.environment.offer_choices(self.terms, &before);
        let after = self.execute_side(self.request.after, Loops::Cut { constant_trips: 0 })?;
        let own: FxHashSet<Term> = choices(&before).map(|(unknown, _)| unknown).collect();
        let stands_for_many = choices(&after)
            .any(|(unknown, choice)| !choice.scopes.is_empty() && own.contains(&unknown));
        if after.repeats || stands_for_many {
            return Ok(None);
        }
        let runs = Runs { before, after };
        let differences = self.differences(&runs);
        let differs = differences.any(self.terms);
        let defined = goal::is_defined(self.terms, &runs.before);
        let unproved = goal::when(self.terms, defined, differs);
        Ok((self.prover.normalise(self.terms, unproved) == Term::FALSE).then_some(runs.before))
    }
}
