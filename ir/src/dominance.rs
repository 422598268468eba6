//! Which blocks and values are sure to have been reached before others.

use rustc_hash::FxHashMap;

use crate::{Block, Module, Op, Region, Value, ValueOwner};

/// The dominator tree of one region, over the blocks that its entry can reach.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    /// In reverse post-order. The other tables are indexed by position here.
    blocks: Vec<Block>,
    positions: FxHashMap<Block, usize>,
    parents: Vec<usize>,
    /// The pre-order number of each node, and how many nodes its subtree has.
    subtrees: Vec<(usize, usize)>,
}

impl DominatorTree {
    /// Computes the tree by the iteration of Cooper, Harvey and Kennedy.
    pub fn new(module: &Module, region: Region) -> Self {
        let blocks = reverse_post_order(module, region);
        let positions = blocks
            .iter()
            .enumerate()
            .map(|(position, &block)| (block, position))
            .collect();
        let mut tree = Self {
            parents: vec![0; blocks.len()],
            subtrees: vec![(0, 1); blocks.len()],
            blocks,
            positions,
        };
        tree.find_parents(module);
        tree.number_subtrees();
        tree
    }

    fn find_parents(&mut self, module: &Module) {
        let mut is_first_pass = true;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in 1..self.blocks.len() {
                let mut sources: Vec<usize> = module
                    .predecessors(self.blocks[node])
                    .filter_map(|(branch, _)| {
                        self.positions.get(&module.parent_block(branch)?).copied()
                    })
                    .filter(|&source| !is_first_pass || source < node)
                    .collect();
                // Deepest first, so that many exits from one long chain climb it only once.
                sources.sort_unstable_by(|a, b| b.cmp(a));
                let parent = sources
                    .into_iter()
                    .reduce(|a, b| self.common_ancestor(a, b))
                    .unwrap_or(0);
                changed |= std::mem::replace(&mut self.parents[node], parent) != parent;
            }
            changed |= std::mem::take(&mut is_first_pass);
        }
    }

    fn common_ancestor(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            if a > b {
                a = self.parents[a]
            } else {
                b = self.parents[b]
            }
        }
        a
    }

    /// A parent precedes its children in reverse post-order, so two sweeps do.
    fn number_subtrees(&mut self) {
        for node in (1..self.blocks.len()).rev() {
            self.subtrees[self.parents[node]].1 += self.subtrees[node].1;
        }
        let mut used = vec![1; self.blocks.len()];
        for node in 1..self.blocks.len() {
            let parent = self.parents[node];
            self.subtrees[node].0 = self.subtrees[parent].0 + used[parent];
            used[parent] += self.subtrees[node].1;
        }
    }

    /// The reachable blocks in reverse post-order, where each follows its dominators.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.blocks
    }

    /// The reachable blocks in a pre-order of the tree.
    pub fn pre_order(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        for (&block, &(number, _)) in self.blocks.iter().zip(&self.subtrees) {
            order[number] = block;
        }
        order
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions.contains_key(&block)
    }

    /// The parent of a block in the tree. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.positions
            .get(&block)
            .filter(|&&node| node != 0)
            .map(|&node| self.blocks[self.parents[node]])
    }

    /// Whether every path to `below` passes `above`. That holds if there is no such path.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let Some(&below) = self.positions.get(&below) else {
            return true;
        };
        self.positions.get(&above).is_some_and(|&above| {
            let (first, size) = self.subtrees[above];
            (first..first + size).contains(&self.subtrees[below].0)
        })
    }
}

fn reverse_post_order(module: &Module, region: Region) -> Vec<Block> {
    let mut order = Vec::new();
    let mut stack: Vec<_> = module
        .entry_block(region)
        .map(|entry| (entry, module.block_successors(entry).iter()))
        .into_iter()
        .collect();
    let mut seen: rustc_hash::FxHashSet<Block> = module.entry_block(region).into_iter().collect();
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&&next| seen.insert(next)) {
            Some(&next) => stack.push((next, module.block_successors(next).iter())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Dominance across a module. Trees are computed when first needed, and go stale if branches change.
#[derive(Clone, Default, Debug)]
pub struct Dominance {
    trees: FxHashMap<Region, DominatorTree>,
}

impl Dominance {
    /// The tree of one region.
    pub fn tree(&mut self, module: &Module, region: Region) -> &DominatorTree {
        self.trees
            .entry(region)
            .or_insert_with(|| DominatorTree::new(module, region))
    }

    /// Whether a path leads to `block` from the entry of its region.
    pub fn is_reachable(&mut self, module: &Module, block: Block) -> bool {
        module.block_region(block).is_some_and(|region| {
            module.entry_block(region) == Some(block)
                || self.tree(module, region).is_reachable(block)
        })
    }

    /// Whether `user` may have `value` as an operand.
    pub fn is_available(&mut self, module: &Module, value: Value, user: Op) -> bool {
        let Some(home) = module.value_block(value) else {
            return false;
        };
        let Some(region) = module.block_region(home) else {
            return false;
        };
        let Some(outer) = module
            .ancestors(user)
            .find(|&op| module.parent_region(op) == Some(region))
        else {
            return false;
        };
        match (module.parent_block(outer), module.value_owner(value)) {
            (Some(block), _) if block != home => self.tree(module, region).dominates(home, block),
            (_, ValueOwner::Result(op, _)) => {
                module.is_before_in_block(op, outer) || module.is_graph_region(region)
            }
            (_, ValueOwner::Argument(..)) => true,
        }
    }
}
