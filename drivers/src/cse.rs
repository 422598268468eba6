//! Common subexpression elimination.

use std::hash::{Hash, Hasher};

use foldcheck_ir::{
    Block, DominatorTree, Module, Op, Region, Rewriter, StepKind, Stopped, Trait, Value,
};
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::Values;
use crate::folder::erase_if_dead;
use crate::scope::may_be_isolated;

/// Replaces each op inside `root` by an equal one that dominates it, and erases unused ops.
///
/// It merges ops that touch no memory, and reads in one block with nothing between them that may
/// write or free any memory. It merges no allocations, and does not compare ops that have regions.
pub fn eliminate_common_subexpressions(rewriter: &mut Rewriter, root: Op) -> Result<(), Stopped> {
    Available::default().visit_regions(rewriter, root)?;
    let mut pending: Vec<Op> = rewriter.walk(root).skip(1).collect();
    let mut producers = Vec::new();
    while let Some(op) = pending.pop() {
        if rewriter.is_erased(op) || rewriter.has_used_results(op) {
            continue;
        }
        let operands = rewriter.operands(op).iter();
        producers.extend(operands.filter_map(|&value| rewriter.defining_op(value)));
        if erase_if_dead(rewriter, op)? {
            // Blocks are in no order, so a producer may have had its turn already.
            pending.extend(
                producers
                    .iter()
                    .filter(|&&op| op != root && rewriter.is_ancestor(root, op)),
            );
        }
        producers.clear();
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    hash: u32,
    op: Op,
    /// For a read, the state of memory that it saw. Otherwise 0.
    epoch: u32,
}

impl Entry {
    /// The table reads both ends of a hash.
    fn table_hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

/// The ops that dominate the place being visited.
#[derive(Default)]
struct Available {
    table: HashTable<Entry>,
    /// The entries in the order of their making, so that leaving a block can forget its own.
    stack: Vec<Entry>,
    /// How many states of memory have been told apart.
    epochs: u32,
}

impl Available {
    fn visit_regions(&mut self, rewriter: &mut Rewriter, holder: Op) -> Result<(), Stopped> {
        for index in 0..rewriter.regions(holder).len() {
            let outer = self.stack.len();
            self.visit_region(rewriter, rewriter.regions(holder)[index])?;
            self.forget_from(outer);
        }
        Ok(())
    }

    fn visit_region(&mut self, rewriter: &mut Rewriter, region: Region) -> Result<(), Stopped> {
        if let Some(block) = rewriter.single_block(region) {
            return self.visit_block(rewriter, block);
        }
        let tree = DominatorTree::new(rewriter, region);
        let mut path: Vec<(Block, usize)> = Vec::new();
        for block in tree.pre_order() {
            let parent = tree.immediate_dominator(block);
            while let Some((_, first)) = path.pop_if(|(open, _)| Some(*open) != parent) {
                self.forget_from(first);
            }
            path.push((block, self.stack.len()));
            self.visit_block(rewriter, block)?;
        }
        Ok(())
    }

    fn forget_from(&mut self, first: usize) {
        if first == 0 {
            // Dropping the table costs less than emptying it one entry at a time.
            self.table = HashTable::new();
            self.stack.clear();
        }
        for entry in self.stack.drain(first..) {
            if let Ok(found) = self
                .table
                .find_entry(entry.table_hash(), |other| *other == entry)
            {
                found.remove();
            }
        }
    }

    fn visit_block(&mut self, rewriter: &mut Rewriter, block: Block) -> Result<(), Stopped> {
        // The state of memory that the latest read saw, unless it may have changed since.
        let mut epoch = None;
        let mut next = rewriter.first_op(block);
        while let Some(op) = next {
            next = rewriter.next_op(op);
            if !rewriter.regions(op).is_empty() {
                if may_be_isolated(rewriter, op) || rewriter.has_trait(op, Trait::Masking) {
                    Self::default().visit_regions(rewriter, op)?;
                } else {
                    self.visit_regions(rewriter, op)?;
                }
            } else if is_mergeable(rewriter, op) {
                let seen = match rewriter.is_memory_effect_free(op) {
                    true => 0,
                    false => *epoch.get_or_insert_with(|| self.new_epoch()),
                };
                self.visit_op(rewriter, op, seen)?;
                continue;
            }
            epoch = epoch.filter(|_| !rewriter.may_change_memory(op));
        }
        Ok(())
    }

    fn new_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    fn visit_op(&mut self, rewriter: &mut Rewriter, op: Op, epoch: u32) -> Result<(), Stopped> {
        let identity = Identity::of(rewriter, op);
        let mut hasher = FxHasher::default();
        (&identity, epoch).hash(&mut hasher);
        let entry = Entry {
            hash: hasher.finish() as u32,
            op,
            epoch,
        };
        let is_twin = |other: &Entry| {
            (other.hash, other.epoch) == (entry.hash, epoch)
                && Identity::of(rewriter, other.op) == identity
        };
        if let Some(twin) = self.table.find(entry.table_hash(), is_twin) {
            let values: Values = rewriter.results(twin.op).collect();
            rewriter.replace(op, &values);
            return rewriter.finish_step(StepKind::Driver, "merge-equal-ops", op);
        }
        self.table
            .insert_unique(entry.table_hash(), entry, Entry::table_hash);
        self.stack.push(entry);
        Ok(())
    }
}

fn is_mergeable(module: &Module, op: Op) -> bool {
    !module.has_trait(op, Trait::Terminator)
        && !module.has_trait(op, Trait::Symbol)
        && module.is_read_only(op)
}

/// All that decides what an op without regions computes.
#[derive(PartialEq, Hash)]
struct Identity {
    kind: foldcheck_ir::OpKind,
    attributes: foldcheck_ir::Attribute,
    operands: SmallVec<[Value; 4]>,
    result_types: foldcheck_ir::Types,
}

impl Identity {
    fn of(module: &Module, op: Op) -> Self {
        let mut operands = SmallVec::from_slice(module.operands(op));
        if module.has_trait(op, Trait::Commutative) {
            operands.sort_unstable();
        }
        Self {
            kind: module.kind(op),
            attributes: module.attr_dictionary(op),
            operands,
            result_types: module.result_types(op),
        }
    }
}
