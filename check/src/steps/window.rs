//! Finds the few ops that one step replaced, so that checking it costs what it changed.
//!
//! A window is a run of neighbouring ops in one block, with all that is nested in them. Outside it,
//! the step may only have made, moved or erased constants, and pointed the users of the window's
//! old results at other values. Constants have no effects, so they belong to no place: a window
//! skips them, and the mirror keeps new ones at the start of their function.

use foldcheck_ir::{
    Block, Change, Dominance, InsertPoint, Module, Op, RewriteStep, Trait, Value, verify_op,
};
use foldcheck_semantics::Semantics;
use rustc_hash::FxHashSet;

use super::mirror::Mirror;
use crate::equivalence::is_same_op;

/// A window before and after a step. Everything in it belongs to the mirror.
pub(super) struct Window {
    pub old: Vec<Op>,
    /// These are in no block until the step is accepted.
    pub new: Vec<Op>,
    /// What the users outside the window had, and what they have now.
    pub outputs: Vec<[Value; 2]>,
    /// The op after the window, unless the step changed only constants.
    pub next: Option<Op>,
    old_constants: Vec<Op>,
    /// Each operand outside the window that changes, with its new value.
    rewired: Vec<(Op, usize, Value)>,
}

/// What a step changed, by the handles of the module that is being rewritten.
struct Changes<'a> {
    live: &'a Module,
    semantics: &'a Semantics,
    /// The ops that must be in the window. Some are new and some are erased.
    inside: Vec<Op>,
    constants: Vec<Op>,
}

/// The place of a window: its ops in the mirror, its ops in the live module, and the live op after them.
type Range = (Vec<Op>, Vec<Op>, Option<Op>);

impl Window {
    /// The window of a step that left valid IR in and around it, if it has one.
    ///
    /// This may add unused constants to the mirror. Unless the window is then accepted, the mirror
    /// still means what it did, but no longer follows the live module.
    pub fn find(
        mirror: &mut Mirror,
        live: &Module,
        semantics: &Semantics,
        step: &RewriteStep<'_>,
    ) -> Option<Window> {
        let changes = Changes::sort(mirror, live, semantics, step)?;
        let (old, new, next) = changes.range(mirror)?;
        let in_old: FxHashSet<Op> = old.iter().flat_map(|&op| mirror.module.walk(op)).collect();
        let in_new: FxHashSet<Op> = new.iter().flat_map(|&op| live.walk(op)).collect();
        let copies = changes
            .constants
            .iter()
            .filter_map(|op| mirror.copies.get(op).copied());
        let old_constants: Vec<Op> = copies.filter(|op| !in_old.contains(op)).collect();
        let mut constants = changes.constants.clone();
        constants.retain(|op| !live.is_erased(*op) && !in_new.contains(op));

        let mut users = Vec::new();
        let mut dominance = Dominance::default();
        for &op in old.iter().chain(&old_constants) {
            for value in mirror.module.results(op) {
                for used in mirror.module.uses(value) {
                    let (user, index) =
                        (mirror.module.user(used), mirror.module.operand_index(used));
                    if in_old.contains(&user) {
                        continue;
                    }
                    let now = *live.operands(*mirror.originals.get(&user)?).get(index)?;
                    let source = live
                        .defining_op(now)
                        .filter(|&op| changes.is_constant(live, op));
                    let is_sound = match (changes.is_constant(&mirror.module, op), source) {
                        // Such a user need not follow the window, so nothing there can excuse a change.
                        (true, source) => source
                            .is_some_and(|source| is_same_op([&mirror.module, live], [op, source])),
                        (false, Some(_)) => true,
                        (false, None) => dominance.is_available(live, now, next?),
                    };
                    if !is_sound || mirror.module.value_type(value) != live.value_type(now) {
                        return None;
                    }
                    users.push((user, index, value, now));
                }
            }
        }

        let outside = users.iter().map(|(user, ..)| mirror.originals[user]);
        let to_verify = FxHashSet::from_iter(outside.chain(new.iter().chain(&constants).copied()));
        let is_known = |value: &Value| {
            let holder = live
                .defining_op(*value)
                .or_else(|| live.block_op(live.value_block(*value)?));
            mirror.map.values.contains_key(value)
                || holder.is_some_and(|op| in_new.contains(&op) || constants.contains(&op))
        };
        let operands = in_new.iter().flat_map(|&op| live.operands(op));
        if to_verify.into_iter().any(|op| verify_op(live, op).is_err())
            || !operands
                .chain(users.iter().map(|(.., now)| now))
                .all(is_known)
        {
            return None;
        }

        for &constant in &constants {
            let function = live
                .ancestors(constant)
                .find(|&op| live.has_trait(op, Trait::Function))?;
            let entry = *mirror
                .map
                .blocks
                .get(&live.entry_block(live.regions(function)[0])?)?;
            let copy = mirror.copy(live, constant);
            mirror.module.insert_op(copy, InsertPoint::Start(entry));
        }
        let new = new.iter().map(|&op| mirror.copy(live, op)).collect();
        let (mut outputs, mut rewired, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (user, index, was, now) in users {
            let pair = [was, mirror.map.values[&now]];
            let is_result = mirror
                .module
                .defining_op(was)
                .is_some_and(|op| in_old.contains(&op));
            outputs.extend((is_result && seen.insert(pair)).then_some(pair));
            rewired.push((user, index, pair[1]));
        }
        let next = next.map(|op| mirror.copies[&op]);
        Some(Window {
            old,
            new,
            outputs,
            next,
            old_constants,
            rewired,
        })
    }

    /// Makes the step in the mirror.
    pub fn accept(self, mirror: &mut Module) {
        for (op, next) in self.new.into_iter().zip(self.next.iter().cycle()) {
            mirror.insert_op(op, InsertPoint::Before(*next));
        }
        for (user, index, value) in self.rewired {
            mirror.set_operand(user, index, value);
        }
        for op in self.old.into_iter().chain(self.old_constants) {
            mirror.erase_op_unchecked(op);
        }
    }

    pub fn discard(self, mirror: &mut Module) {
        self.new
            .into_iter()
            .for_each(|op| mirror.erase_op_unchecked(op));
    }
}

impl<'a> Changes<'a> {
    fn sort(
        mirror: &Mirror,
        live: &'a Module,
        semantics: &'a Semantics,
        step: &RewriteStep<'_>,
    ) -> Option<Self> {
        let mut changes = Changes {
            live,
            semantics,
            inside: Vec::new(),
            constants: Vec::new(),
        };
        let mut ops = Vec::new();
        for change in step.changes {
            match *change {
                Change::Modified(op)
                    if let Some(sources) = replaced_operands(mirror, live, op, step.op) =>
                {
                    ops.extend(sources)
                }
                Change::Block(block) => {
                    let copy = mirror.map.blocks.get(&block);
                    let old_parent = copy.and_then(|&copy| mirror.module.block_op(copy));
                    ops.extend(live.block_op(block));
                    if let Some(parent) = old_parent {
                        ops.push(*mirror.originals.get(&parent)?);
                    }
                }
                _ => ops.extend(changed_op(change)),
            }
        }
        ops.sort_unstable();
        ops.dedup();
        ops.retain(|op| !live.is_erased(*op) || mirror.copies.contains_key(op));
        (changes.constants, changes.inside) = ops
            .into_iter()
            .partition(|&op| changes.is_constant(live, op));
        Some(changes)
    }

    fn is_constant(&self, module: &Module, op: Op) -> bool {
        module.has_trait(op, Trait::ConstantLike)
            && module.operands(op).is_empty()
            && self.semantics.meaning(module.kind(op)).is_some()
    }

    /// The smallest window that holds all of `inside`.
    fn range(&self, mirror: &Mirror) -> Option<Range> {
        let (live, copy) = (self.live, &mirror.module);
        let old: Vec<Op> = self
            .inside
            .iter()
            .filter_map(|op| mirror.copies.get(op).copied())
            .collect();
        let new: Vec<Op> = self
            .inside
            .iter()
            .copied()
            .filter(|&op| !live.is_erased(op))
            .collect();
        let known = |&op: &Op| {
            live.ancestors(op)
                .find_map(|op| mirror.map.blocks.get(&live.parent_block(op)?).copied())
        };
        let innermost = match (old.first(), new.first()) {
            (Some(&op), _) => copy.parent_block(op)?,
            (None, Some(op)) => known(op)?,
            (None, None) => return Some(Range::default()),
        };
        let mut block = innermost;
        loop {
            let parent = copy.block_op(block)?;
            let is_here = |other: Block| other == block;
            let is_copied_here = |other: Block| mirror.map.blocks.get(&other) == Some(&block);
            if let (Some(old), Some(new)) = (
                holders(copy, &old, is_here),
                holders(live, &new, is_copied_here),
            ) {
                return self
                    .align(mirror, block, &old, &new)
                    .filter(|(.., next)| next.is_some_and(|next| runs_in_order(live, next)));
            }
            block = copy
                .parent_block(parent)
                .filter(|_| !copy.has_trait(parent, Trait::Function))?;
        }
    }

    /// Widens two sets of neighbours to runs of ops that stand in the same gap of their block.
    fn align(&self, mirror: &Mirror, block: Block, old: &[Op], new: &[Op]) -> Option<Range> {
        let (live, copy) = (self.live, &mirror.module);
        let is_here = |op: &Op| {
            live.parent_block(*op)
                .is_some_and(|home| mirror.map.blocks.get(&home) == Some(&block))
        };
        let (mut old, mut new) = (self.run_through(copy, old), self.run_through(live, new));
        let mut sizes = None;
        while sizes.replace((old.len(), new.len())) != Some((old.len(), new.len())) {
            let kept = old
                .iter()
                .filter_map(|op| mirror.originals.get(op).copied());
            new.extend(kept.filter(is_here));
            new = self.run_through(live, &new);
            let kept = new.iter().filter_map(|op| mirror.copies.get(op).copied());
            old.extend(kept.filter(|&op| copy.parent_block(op) == Some(block)));
            old = self.run_through(copy, &old);
        }
        let after = |module, run: &[Op]| self.ops_from(module, *run.last()?).nth(1);
        let old_next = after(copy, &old).and_then(|op| mirror.originals.get(&op).copied());
        let next = after(live, &new).or(old_next.filter(|_| new.is_empty()))?;
        let is_aligned = mirror.copies.contains_key(&next)
            && is_here(&next)
            && (old.is_empty() || old_next == Some(next));
        is_aligned.then_some((old, new, Some(next)))
    }

    /// The ops from the first of some neighbours to the last.
    fn run_through(&self, module: &Module, ops: &[Op]) -> Vec<Op> {
        let earlier = |a: Op, b: Op| {
            if module.is_before_in_block(a, b) {
                a
            } else {
                b
            }
        };
        let later = |a: Op, b: Op| {
            if module.is_before_in_block(a, b) {
                b
            } else {
                a
            }
        };
        let ends = ops
            .iter()
            .copied()
            .reduce(earlier)
            .zip(ops.iter().copied().reduce(later));
        let run = |(first, last)| {
            self.ops_from(module, first)
                .take_while(move |&op| op != last)
                .chain([last])
        };
        ends.into_iter().flat_map(run).collect()
    }

    fn ops_from<'m>(&'m self, module: &'m Module, first: Op) -> impl Iterator<Item = Op> + 'm {
        let ops = std::iter::successors(Some(first), |&op| module.next_op(op));
        ops.filter(|&op| !self.is_constant(module, op))
    }
}

pub(super) fn changed_op(change: &Change) -> Option<Op> {
    match *change {
        Change::Created(op) | Change::Modified(op) | Change::Moved(op) | Change::Erased(op) => {
            Some(op)
        }
        Change::Released(_) | Change::Block(_) => None,
    }
}

/// If all that changed in `op` is that it uses other values in place of the results of `root` or of
/// erased ops, gives those ops.
fn replaced_operands(mirror: &Mirror, live: &Module, op: Op, root: Op) -> Option<Vec<Op>> {
    let (copy, old) = (&mirror.module, *mirror.copies.get(&op)?);
    let blocks = |module: &Module, op| -> Vec<Option<Block>> {
        let entries = module
            .regions(op)
            .iter()
            .map(|&region| module.entry_block(region));
        entries
            .chain(module.successors(op).iter().copied().map(Some))
            .collect()
    };
    let mapped = blocks(live, op)
        .into_iter()
        .map(|block| mirror.map.blocks.get(&block?).copied());
    let is_alike = is_same_op([copy, live], [old, op])
        && copy.result_types(old) == live.result_types(op)
        && copy.operands(old).len() == live.operands(op).len()
        && copy.regions(old).len() == live.regions(op).len()
        && mapped.eq(blocks(copy, old));
    let operands = copy.operands(old).iter().zip(live.operands(op));
    let changed = operands.filter(|(was, now)| mirror.map.values.get(now) != Some(was));
    let source = |(&was, _)| {
        let source = *mirror.originals.get(&copy.defining_op(was)?)?;
        (source == root || live.is_erased(source)).then_some(source)
    };
    is_alike.then(|| changed.map(source).collect())?
}

/// For each of `ops`, the op around it in the wanted block. `None` if one has none, or has the terminator.
fn holders(module: &Module, ops: &[Op], is_wanted: impl Fn(Block) -> bool) -> Option<Vec<Op>> {
    let holder = |&op: &Op| {
        let holder = module
            .ancestors(op)
            .find(|&op| module.parent_block(op).is_some_and(&is_wanted))?;
        module.next_op(holder).and(Some(holder))
    };
    ops.iter().map(holder).collect()
}

/// Whether `op` is in a function, at a place where each value is defined before it is used.
fn runs_in_order(module: &Module, op: Op) -> bool {
    let mut dominance = Dominance::default();
    for inner in module.ancestors(op) {
        if module.has_trait(inner, Trait::Function) {
            return inner != op;
        }
        let place = module.parent_block(inner).zip(module.parent_region(inner));
        if !place.is_some_and(|(block, region)| {
            !module.is_graph_region(region) && dominance.is_reachable(module, block)
        }) {
            return false;
        }
    }
    false
}
